"""Simulated cohorts with a linear truth, each spoilt as real cohorts are."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from braincurves.api import learning_curves

N_SCANS, N_MEASURES = 900, 24
N_COHORTS = {0.0: 100, 0.1: 40}
"""Of each flaw, by the share of the target's variance that is an interaction."""
_N_FACTORS = 4
_SITES = np.array(["north", "south", "west"])

Flaw = Callable[[np.ndarray, np.ndarray, np.random.Generator], dict[str, Any]]
"""From volumes and ages to the changes to both, and any further columns or options."""


def flawed_cohort(
    flaw: str, n: int, seed: int, interaction: float = 0, classes: bool = False
) -> dict[str, Any]:
    """Arguments of `learning_curves`, for `n` scans whose volumes share a few factors.

    Half of the variance of age is linear in the factors, and the share `interaction` is the
    product of two of them. With `classes`, the target is whether age is above its median.
    """
    rng = np.random.default_rng(seed)
    factors = rng.standard_normal((n, _N_FACTORS))
    loadings = rng.standard_normal((_N_FACTORS, N_MEASURES)) / np.sqrt(_N_FACTORS)
    parts = [factors.sum(axis=1) / np.sqrt(_N_FACTORS), factors[:, 0] * factors[:, 1]]
    parts.append(rng.standard_normal(n))
    age = 50 + 10 * np.sqrt([0.5, interaction, 0.5 - interaction]) @ np.array(parts)
    volumes = 4000 + 360 * (factors @ loadings + 0.4 * rng.standard_normal((n, N_MEASURES)))

    columns = {"volumes": volumes, "age": age} | FLAWS[flaw](volumes, age, rng)
    table = pd.DataFrame(columns.pop("volumes")).rename(columns="lh_region{}_volume".format)
    if classes:
        columns["age"] = np.where(columns["age"] > np.median(columns["age"]), "older", "younger")
    return {
        "X": table.assign(**columns),
        "y": "age",
        "confounds": "site" if "site" in columns else None,
    }


def _scans_of(people: np.ndarray, volumes: np.ndarray, age: np.ndarray, noise: np.ndarray) -> Any:
    return {"volumes": volumes[people] + noise, "age": age[people]}


def _rescans(volumes: np.ndarray, age: np.ndarray, rng: np.random.Generator) -> Any:
    """A quarter of the scans repeat another, under a new id."""
    people = np.arange(len(age)) % (3 * len(age) // 4)
    return _scans_of(people, volumes, age, rng.normal(0, 60, volumes.shape))


def _twins(volumes: np.ndarray, age: np.ndarray, rng: np.random.Generator) -> Any:
    """Half of the cohort are pairs of one age and of like volumes. A column names the families."""
    pairs = np.arange(len(age)) % (3 * len(age) // 4)
    return _scans_of(pairs, volumes, age, rng.normal(0, 120, volumes.shape)) | {"family_id": pairs}


def _replaced(share: float, value: Callable[[np.ndarray], Any]) -> Flaw:
    def flaw(volumes: np.ndarray, age: np.ndarray, rng: np.random.Generator) -> Any:
        return {"volumes": np.where(rng.random(volumes.shape) < share, value(volumes), volumes)}

    return flaw


def _missing_block(volumes: np.ndarray, age: np.ndarray, rng: np.random.Generator) -> Any:
    """Two in five lack the same half of the measures."""
    lacking = (rng.random((len(age), 1)) < 0.4) & (np.arange(N_MEASURES) < N_MEASURES / 2)
    return {"volumes": np.where(lacking, np.nan, volumes)}


def _skewed(volumes: np.ndarray, age: np.ndarray, rng: np.random.Generator) -> Any:
    """A third of the measures gain a log-normal part, which adds to age in proportion."""
    lesions = rng.lognormal(size=(len(age), N_MEASURES // 3))
    added = np.column_stack([volumes[:, : -lesions.shape[1]], 400 * lesions])
    return {"volumes": added, "age": age + 0.6 * lesions.sum(axis=1)}


def _bad_scans(volumes: np.ndarray, age: np.ndarray, rng: np.random.Generator) -> Any:
    """In one scan of 25, every measure is off at random."""
    failed = rng.random((len(age), 1)) < 0.04
    return {"volumes": np.abs(volumes + failed * rng.normal(0, 1800, volumes.shape))}


def _mixed_units(volumes: np.ndarray, age: np.ndarray, rng: np.random.Generator) -> Any:
    """One scan in 20 is in millilitres."""
    return {"volumes": volumes / np.where(rng.random((len(age), 1)) < 0.05, 1000, 1)}


def _scanner_gain(volumes: np.ndarray, age: np.ndarray, rng: np.random.Generator) -> Any:
    site = rng.integers(3, size=len(age))
    return {"volumes": volumes * np.array([0.6, 1, 1.6])[site, None], "site": _SITES[site]}


def _scanner_noise(volumes: np.ndarray, age: np.ndarray, rng: np.random.Generator) -> Any:
    site = rng.integers(3, size=len(age))
    noise = np.array([0, 150, 400])[site, None] * rng.standard_normal(volumes.shape)
    return {"volumes": volumes + noise, "site": _SITES[site]}


def _one_sided_site(volumes: np.ndarray, age: np.ndarray, rng: np.random.Generator) -> Any:
    """One site recruited from the older half alone: with classes, it has only one."""
    site = rng.integers(2, size=len(age))
    site[(age > np.median(age)) & (rng.random(len(age)) < 0.4)] = 2
    return {"volumes": volumes + rng.normal(0, 300, (3, N_MEASURES))[site], "site": _SITES[site]}


FLAWS: dict[str, Flaw] = {
    "rescans under new ids": _rescans,
    "twins": _twins,
    "volumes of 0": _replaced(0.01, lambda volumes: 0),
    "an undeclared −999": _replaced(0.02, lambda volumes: -999),
    "lost decimal points": _replaced(0.003, lambda volumes: 1000 * volumes),
    "a missing block": _missing_block,
    "skewed measures": _skewed,
    "bad scans": _bad_scans,
    "mixed units": _mixed_units,
    "scanners of unequal gain": _scanner_gain,
    "scanners of unequal noise": _scanner_noise,
    "a site with one class": _one_sided_site,
}
_OF_CLASSES = "a site with one class"


def trials() -> Iterator[tuple[str, partial]]:
    for interaction, n_cohorts in N_COHORTS.items():
        for flaw in FLAWS:
            for seed in range(n_cohorts):
                yield f"{flaw}, {interaction} {seed}", partial(_trial, flaw, interaction, seed)


def _trial(flaw: str, interaction: float, seed: int) -> list[dict[str, Any]]:
    # An interaction of 0.1 hardly moves accuracy, so it is sought in age itself.
    classes = flaw == _OF_CLASSES and not interaction
    cohort = flawed_cohort(flaw, N_SCANS, seed, interaction, classes)
    models = "logistic,svm-rbf" if classes else "ridge,krr-rbf"
    results = learning_curves(**cohort, models=models, single_size=True, explain="never", jobs=1)
    found = results.verdict().iloc[0][["difference", "low", "high", "verdict"]]
    return [{"flaw": flaw, "interaction": interaction, **found}]


def summary(trials: pd.DataFrame) -> pd.DataFrame:
    """For each flaw, how often a kernel wins where the truth is linear, and where it is not."""
    linear, better = trials.interaction == 0, (trials.verdict == "better").astype(float)
    shares = {
        "kernel's gain, if linear": trials.difference.where(linear),
        "false wins": better.where(linear),
        "interaction found": better.where(~linear),
    }
    return pd.DataFrame(shares).groupby(trials.flaw, sort=False).mean()
