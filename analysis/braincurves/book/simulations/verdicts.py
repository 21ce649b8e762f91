"""How often the verdict's interval holds the truth, and how often it finds a gain."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from braincurves.api import learning_curves
from braincurves.book.simulations.populations import rbc_volumes
from braincurves.data.simulate import factor_cohort
from braincurves.protocol.intervals import mean_interval
from braincurves.results.scores import by_split, fold_scores

N_PEOPLE = 500
_REGRESSORS, _CLASSIFIERS = "ridge,krr-rbf", "logistic,svm-rbf"


def _number(seed: int, curved: bool) -> dict[str, Any]:
    X, y = factor_cohort(N_PEOPLE, seed, curved)
    return {"X": X, "y": y, "models": _REGRESSORS}


def _two_classes(seed: int, curved: bool) -> dict[str, Any]:
    X, y = factor_cohort(N_PEOPLE, seed, curved)
    return {"X": X, "y": y > np.median(y), "models": _CLASSIFIERS}


def _ten_classes(seed: int, curved: bool) -> dict[str, Any]:
    """Classes around ten centres. If curved, a quarter of each lies opposite its centre."""
    rng = np.random.default_rng(seed)
    y = np.arange(N_PEOPLE) % 10
    sides = np.where(curved & (rng.random((N_PEOPLE, 1)) < 0.25), -1, 1)
    X = 2.5 * sides * np.eye(10, 12)[y] + rng.standard_normal((N_PEOPLE, 12))
    return {"X": X, "y": y, "models": _CLASSIFIERS}


def _families(seed: int, curved: bool) -> dict[str, Any]:
    """Pairs of siblings, who share most of their measures and of their target."""
    X, y = factor_cohort(N_PEOPLE // 2, seed, curved)
    family, rng = np.arange(N_PEOPLE) // 2, np.random.default_rng([seed, 1])
    X = X[family] + 0.7 * rng.standard_normal((N_PEOPLE, X.shape[1]))
    y = y[family] + 0.3 * rng.standard_normal(N_PEOPLE)
    return {"X": X, "y": y, "group": family, "models": _REGRESSORS}


def _rbc(seed: int, curved: bool) -> dict[str, Any]:
    """Real volumes, with the real age, or with a target that is made linear in them."""
    X, age = rbc_volumes("age")
    rng = np.random.default_rng(seed)
    rows = rng.choice(len(age), N_PEOPLE, replace=False)
    if curved:
        return {"X": X[rows], "y": age[rows], "models": _REGRESSORS}
    scaled = (X[rows] - np.nanmean(X, axis=0)) / np.nanstd(X, axis=0)
    signal = np.nansum(scaled * np.random.default_rng(0).normal(0.1, 1, X.shape[1]), axis=1)
    return {"X": X[rows], "y": signal + rng.normal(0, 25, N_PEOPLE), "models": _REGRESSORS}


def _networks(seed: int, curved: bool) -> dict[str, Any]:
    options = {"models": "ridge,mlp", "network_profile": "quick", "splits": 10}
    return _number(seed, curved) | options


SETTINGS: dict[str, tuple[Callable[[int, bool], dict[str, Any]], int]] = {
    "a number": (_number, 200),
    "two classes": (_two_classes, 100),
    "ten classes": (_ten_classes, 100),
    "families": (_families, 100),
    "drawn from RBC": (_rbc, 100),
    "a number, with networks": (_networks, 10),
}
"""Each with how many cohorts it has of either truth."""


def trials() -> Iterator[tuple[str, partial]]:
    for setting, (_, n_cohorts) in SETTINGS.items():
        for truth in ("curved", "linear"):
            for seed in range(n_cohorts):
                yield f"{setting}, {truth} {seed}", partial(_trial, setting, truth, seed)


def _trial(setting: str, truth: str, seed: int) -> list[dict[str, Any]]:
    cohort = SETTINGS[setting][0](2 * seed + (truth == "curved"), truth == "curved")
    results = learning_curves(**cohort, single_size=True, missing="y=none", explain="never", jobs=1)
    verdict, folds = results.verdict().iloc[0], fold_scores(results.scores)
    plain = mean_interval(by_split(folds[verdict.family] - folds["linear"]), test_share=0)
    found = verdict[["difference", "low", "high", "verdict"]]
    return [
        {
            "setting": setting,
            "truth": truth,
            **found,
            "plain_low": plain.low,
            "plain_high": plain.high,
        }
    ]


def summary(trials: pd.DataFrame) -> pd.DataFrame:
    """For each setting, the share of intervals that hold the truth, and of wins.

    Nobody who is scored has a part in a fit or a choice, so the mean difference over all cohorts
    of a kind estimates its true gain.
    """
    gain = trials.groupby(["setting", "truth"]).difference.transform("mean")
    better, curved = trials.verdict == "better", trials.truth == "curved"
    shares = {
        "coverage": gain.between(trials.low, trials.high),
        "coverage of a plain t interval": gain.between(trials.plain_low, trials.plain_high),
        "false better": better.astype(float).where(~curved),
        "true gain, if curved": gain.where(curved),
        "found": better.astype(float).where(curved),
    }
    table = pd.DataFrame(shares).groupby(trials.setting, sort=False).mean()
    return table.assign(cohorts=trials.setting.value_counts())[["cohorts", *shares]]
