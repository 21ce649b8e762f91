"""Cohorts in which a kernel wins for a planted reason, and whether the run names it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from braincurves.api import learning_curves

N_PEOPLE, N_COHORTS, N_MEASURES = 1500, 30, 12
CAUSES = {
    "scanners of unequal gain": "site",
    "a curved target": "curved target",
    "curved measures": "curved measures",
    "an interaction": "",
    "a curve, at sites of different ages": "curved target",
}
"""What is planted, and the control that should explain it."""


def planted_cohort(cause: str, n: int, seed: int) -> pd.DataFrame:
    """Measures, a `site` and a `score`. Sites are alike, unless they are the cause."""
    rng = np.random.default_rng(seed)
    site, latent = rng.integers(3, size=n), rng.standard_normal(n)
    if cause == "a curve, at sites of different ages":
        latent = 1.1 * (site - 1) + 0.4 * latent
    X = np.outer(latent, rng.choice([-0.8, 0.8], N_MEASURES)) + rng.standard_normal((n, N_MEASURES))
    score = latent
    match cause:
        case "scanners of unequal gain":
            X = (X + 10) * np.array([0.6, 1, 1.6])[site, None]
        case "a curved target" | "a curve, at sites of different ages":
            score = np.exp(0.6 * latent)
        case "curved measures":
            X[:, :3] = rng.standard_normal((n, 3))
            score = latent + 0.2 * (X[:, :3] ** 2).sum(axis=1)
        case "an interaction":
            X[:, :2] = rng.standard_normal((n, 2))
            score = latent + 0.5 * X[:, 0] * X[:, 1]
    table = pd.DataFrame(X).rename(columns="lh_region{}_volume".format)
    return table.assign(site=np.array(["north", "south", "west"])[site], score=score)


def trials() -> Iterator[tuple[str, partial]]:
    for cause in CAUSES:
        for seed in range(N_COHORTS):
            yield f"{cause} {seed}", partial(_trial, cause, seed)


def _trial(cause: str, seed: int) -> list[dict[str, Any]]:
    cohort = planted_cohort(cause, N_PEOPLE, seed)
    results = learning_curves(cohort, "score", models="ridge,krr-rbf", single_size=True, jobs=1)
    return [
        {"cause": cause, **results.verdict().iloc[0][["difference", "verdict", "explained_by"]]}
    ]


def summary(trials: pd.DataFrame) -> pd.DataFrame:
    """For each cause, the share of cohorts in which a win is put down to it."""
    named, won = trials.explained_by.fillna(""), trials.verdict == "better"
    right = np.array(
        [
            CAUSES[cause] in names.split(",")
            for cause, names in zip(trials.cause, named, strict=True)
        ]
    )
    shares = {
        "mean gain": trials.difference,
        "named rightly": won & right,
        "named with others": won & right & named.str.contains(","),
        "site named alone": named == "site",
    }
    return pd.DataFrame(shares).groupby(trials.cause, sort=False).mean()
