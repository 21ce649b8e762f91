"""The whole pipeline on simulated cohorts, where the right answer is known."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from braincurves.api import learning_curves
from braincurves.data import simulate
from braincurves.stats.intervals import mean_interval
from braincurves.stats.verdict import family_scores

N_COHORTS, N_PEOPLE = 100, 1000
LINEAR_SHARE = 0.4
NONLINEAR_SHARES = {"linear": 0.0, "partly nonlinear": 0.14}
"""A kernel recovers only part of that share from 700 people, so the true gain is near 0.1."""

Trial = Callable[[], list[dict[str, Any]]]


def verdict_trials() -> Iterator[tuple[str, Trial]]:
    """The headline verdict of one cohort after another."""
    for number, truth in enumerate(NONLINEAR_SHARES):
        for cohort in range(N_COHORTS):
            yield f"{truth} {cohort}", partial(_verdict, truth, number * N_COHORTS + cohort)


def _verdict(truth: str, seed: int) -> list[dict[str, Any]]:
    X, y = simulate.partly_nonlinear(N_PEOPLE, LINEAR_SHARE, NONLINEAR_SHARES[truth], seed=seed)
    results = learning_curves(X, y, sizes=700, models="ridge,krr-rbf", jobs=1)
    best = family_scores(results.scores)
    plain = mean_interval(best["kernel"] - best["linear"], test_share=0)
    verdict = results.verdict().iloc[0][["difference", "low", "high", "verdict"]]
    return [{"truth": truth, **verdict, "plain_low": plain.low, "plain_high": plain.high}]


def verdict_summary(trials: pd.DataFrame) -> pd.DataFrame:
    """For each kind of cohort, the share of each verdict and of intervals that hold the truth.

    Test rows never reach a model, so the mean difference over all cohorts estimates the true gain.
    """
    gain = trials.groupby("truth").difference.transform("mean")
    shares = {
        "true gain": gain,
        "coverage": gain.between(trials.low, trials.high),
        "coverage of a plain t interval": gain.between(trials.plain_low, trials.plain_high),
        **{v: trials.verdict == v for v in ("better", "equivalent", "inconclusive", "worse")},
    }
    return pd.DataFrame(shares).groupby(trials.truth).mean()


def traps(n: int, seed: int = 0) -> dict[str, tuple[dict[str, Any], dict[str, Any]]]:
    """Cohorts with nothing to learn: arguments of `learning_curves`, and those that guard it."""
    rng = np.random.default_rng(seed)
    relatives = simulate.lookalikes(n, rng, per_set=4, spread=0.5)
    visits = simulate.lookalikes(n, rng, per_set=2, spread=0.1)
    scanners = simulate.three_scanners(n, rng)
    families, people = relatives.pop("sets"), visits.pop("sets")
    site = {"confounds": {"site": scanners["site"]}}
    return {
        "noise, with feature selection": (
            simulate.pure_noise(n, rng) | {"reduce": "f-test:20"},
            {},
        ),
        "relatives": (relatives, {"group": families}),
        "repeat visits": (visits, {"ids": people}),
        "a number that is only site": ({"X": scanners["X"], "y": scanners["y"]}, site),
        "a class that is only site": ({"X": scanners["X"], "y": scanners["classes"]}, site),
    }


def trap_trials() -> Iterator[tuple[str, Trial]]:
    """Each trap with its guard, and without where there is a way to leave it out."""
    for name, (arguments, guard) in traps(N_PEOPLE).items():
        yield f"{name}, guarded", partial(_trap, name, True, arguments | guard)
        if guard:
            yield f"{name}, unguarded", partial(_trap, name, False, arguments)


def _trap(name: str, guarded: bool, arguments: dict[str, Any]) -> list[dict[str, Any]]:
    scores = learning_curves(**arguments, models="linear,kernel,boosting", jobs=1).scores
    means = scores.groupby(["metric", "family", "model", "n_train"]).test_score.mean()
    return means.reset_index().assign(trap=name, guarded=guarded).to_dict("records")


def trap_summary(trials: pd.DataFrame) -> pd.DataFrame:
    """Each trap's highest mean score, over all models and sizes, without and with its guard."""
    best = trials.pivot_table("test_score", "trap", "guarded", aggfunc="max", sort=False)
    in_r2 = trials.groupby("trap").metric.first() == "r2"
    chance = in_r2.map({True: 0.0, False: 0.5})
    return pd.DataFrame({"chance": chance, "unguarded": best[False], "guarded": best[True]})


SIMULATIONS = {"simulated-verdicts": verdict_trials, "simulated-traps": trap_trials}
