"""Simulated cohorts whose truth is known."""

from typing import Any

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError

_STRUCTURES = "Thalamus Caudate Putamen Pallidum Hippocampus Amygdala Lateral-Ventricle"


def correlated_features(n: int, n_features: int, rng: np.random.Generator) -> np.ndarray:
    """Unit-variance measures that share a few factors, as the regions of a brain do."""
    n_factors = max(1, n_features // 8)
    loadings = rng.standard_normal((n_factors, n_features)) / np.arange(1, n_factors + 1)[:, None]
    shared = rng.standard_normal((n, n_factors)) @ loadings
    return (shared + rng.standard_normal((n, n_features))) / np.sqrt(1 + (loadings**2).sum(axis=0))


def brain_like(n: int, n_features: int = 164, seed: int = 0) -> tuple[np.ndarray, ...]:
    """Correlated measures, a standardised age, and ten overlapping classes of sex and age."""
    rng = np.random.default_rng(seed)
    age, sex = rng.standard_normal(n), rng.integers(2, size=n)
    effects = rng.standard_normal((2, n_features)) * np.array([[1.0], [2.0]]) / np.sqrt(n_features)
    X = correlated_features(n, n_features, rng) + np.column_stack([age, sex]) @ effects
    quintile = np.searchsorted(np.quantile(age, [0.2, 0.4, 0.6, 0.8]), age)
    return X, age, 5 * sex + quintile


def partly_nonlinear(
    n: int, linear: float, nonlinear: float, n_features: int = 10, seed: int = 0, noise: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Measures, and a target with these shares of its variance linear and nonlinear in them.

    The rest is noise. The nonlinear part is a product of two measures, which no linear model sees.
    `noise` is the deviation of an error in measuring, added after the target is made.
    """
    if min(linear, nonlinear, 1 - linear - nonlinear) < 0:
        raise InputError(
            f"The shares linear={linear} and nonlinear={nonlinear} leave no valid rest. "
            "Give two numbers from 0 up that sum to less than 1."
        )
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, n_features))
    parts = [X.sum(axis=1) / np.sqrt(n_features), X[:, 0] * X[:, 1], rng.standard_normal(n)]
    y = np.sqrt([linear, nonlinear, 1 - linear - nonlinear]) @ np.array(parts)
    return X + noise * rng.standard_normal(X.shape), y


def factor_cohort(n: int, seed: int, curved: bool) -> tuple[np.ndarray, np.ndarray]:
    """100 measures of 12 factors, and a target of three. A kernel gains 0.04 if it is `curved`."""
    rng = np.random.default_rng(seed)
    factors = rng.standard_normal((n, 12))
    loadings = rng.standard_normal((12, 100)) / np.sqrt(np.arange(1, 13))[:, None] / 1.5
    X = factors @ loadings + rng.standard_normal((n, 100))
    y = factors[:, [0, 1, 4]] @ [0.6, 0.35, 0.3] + 0.55 * rng.standard_normal(n)
    return X, y + curved * (0.17 * (factors[:, 0] ** 2 - 1) + 0.15 * factors[:, 0] * factors[:, 1])


def pure_noise(n: int, rng: np.random.Generator) -> dict[str, Any]:
    """Many measures and an unrelated target: some measures correlate with it by chance."""
    return {"X": rng.standard_normal((n, 2000)), "y": rng.standard_normal(n)}


def lookalikes(n: int, rng: np.random.Generator, per_set: int, spread: float) -> dict[str, Any]:
    """Sets of rows with like measures and a like target, such as relatives or repeat visits.

    Nothing links measures to target, so a model gains only by recognising the set.
    """
    sets = np.arange(n) // per_set
    shared = rng.standard_normal((sets[-1] + 1, 31))[sets]
    values = shared + spread * rng.standard_normal(shared.shape)
    return {"X": values[:, 1:], "y": values[:, 0], "sets": sets}


def three_scanners(n: int, rng: np.random.Generator) -> dict[str, Any]:
    """Measures whose mean and spread depend on the site, and targets that depend on it alone."""
    site = rng.integers(3, size=n)
    spread = np.array([0.6, 1.0, 1.6])[site, None]
    return {
        "X": rng.standard_normal((3, 30))[site] + spread * rng.standard_normal((n, 30)),
        "y": site + 0.3 * rng.standard_normal(n),
        "classes": rng.random(n) < np.array([0.2, 0.5, 0.8])[site],
        "site": np.array(["a", "b", "c"])[site],
    }


def invented_cohort(n: int, seed: int = 0) -> list[pd.DataFrame]:
    """A BIDS table of pairs of siblings at three sites, and their volumes as FreeSurfer's."""
    rng = np.random.default_rng(seed)
    family = np.arange(n) // 2
    site = rng.integers(3, size=n)[family]
    age = rng.uniform(20, 60, n)[family] + 8 * site + rng.normal(0, 2, n)
    regions = [f"{side}-{name}" for side in ("Left", "Right") for name in _STRUCTURES.split()]
    ageing = np.array([0.8 if "Ventricle" in region else -0.5 for region in regions])
    scaled = (
        np.outer((age - 48) / 13, ageing)
        + 0.5 * rng.standard_normal((3, len(regions)))[site]
        + 0.7 * correlated_features(n, len(regions), rng)[family]
        + 0.7 * rng.standard_normal((n, len(regions)))
    )
    ids = [f"sub-{number:04}" for number in range(1, n + 1)]
    people = {"participant_id": ids, "age": age.round(1), "sex": rng.choice(["F", "M"], n)}
    people |= {"site": np.array(["north", "south", "west"])[site], "family": family + 1}
    volumes = pd.DataFrame((4000 + 400 * scaled).round(1), columns=regions)
    volumes.insert(0, "Measure:volume", ids)
    return [pd.DataFrame(people), volumes]
