"""Simulated cohorts whose truth is known."""

from typing import Any

import numpy as np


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
    n: int, linear: float, nonlinear: float, n_features: int = 10, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Measures, and a target with these shares of its variance linear and nonlinear in them.

    The rest is noise. The nonlinear part is a product of two measures, which no linear model sees.
    """
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, n_features))
    parts = [X.sum(axis=1) / np.sqrt(n_features), X[:, 0] * X[:, 1], rng.standard_normal(n)]
    return X, np.sqrt([linear, nonlinear, 1 - linear - nonlinear]) @ np.array(parts)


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
