"""Simulated cohorts in which there is nothing to learn, but which invite a leak."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from braincurves.api import learning_curves
from braincurves.data import simulate

_N_PEOPLE = 1000


def traps(n: int, seed: int = 0) -> dict[str, tuple[dict[str, Any], dict[str, Any]]]:
    """Cohorts with nothing to learn: arguments of `learning_curves`, and those that guard it."""
    rng = np.random.default_rng(seed)
    relatives = simulate.lookalikes(n, rng, per_set=4, spread=0.5)
    visits = simulate.lookalikes(n, rng, per_set=2, spread=0.1)
    scanners = simulate.three_scanners(n, rng)
    families, unguarded = relatives.pop("sets"), {"likeness": "off"}
    del visits["sets"]
    site = {"confounds": {"site": scanners["site"]}}
    return {
        "noise, with feature selection": (
            simulate.pure_noise(n, rng) | {"reduce": "f-test:20"},
            {},
        ),
        "relatives": (relatives | unguarded, {"group": families}),
        "repeat visits": (visits | unguarded, {"likeness": "on"}),
        "a number that is only site": ({"X": scanners["X"], "y": scanners["y"]}, site),
        "a class that is only site": ({"X": scanners["X"], "y": scanners["classes"]}, site),
    }


def trials() -> Iterator[tuple[str, partial]]:
    """Each trap with its guard, and without where there is a way to leave it out."""
    for name, (arguments, guard) in traps(_N_PEOPLE).items():
        yield f"{name}, guarded", partial(_trap, name, True, arguments | guard)
        if guard:
            yield f"{name}, unguarded", partial(_trap, name, False, arguments)


def _trap(name: str, guarded: bool, arguments: dict[str, Any]) -> list[dict[str, Any]]:
    options: dict[str, Any] = {
        "sizes": (100, 300, 650),
        "splits": 10,
        "explain": "never",
        "jobs": 1,
    }
    scores = learning_curves(**arguments, **options, models="linear,kernel,boosting").scores
    means = scores.groupby(["metric", "family", "model", "n_train"]).test_score.mean()
    return means.reset_index().assign(trap=name, guarded=guarded).to_dict("records")


def summary(trials: pd.DataFrame) -> pd.DataFrame:
    """Each trap's highest mean score, over all models and sizes, without and with its guard."""
    best = trials.pivot_table("test_score", "trap", "guarded", aggfunc="max", sort=False)
    in_r2 = trials.groupby("trap").metric.first() == "r2"
    chance = in_r2.map({True: 0.0, False: 0.5})
    return pd.DataFrame({"chance": chance, "unguarded": best[False], "guarded": best[True]})
