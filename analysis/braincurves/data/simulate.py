"""Simulated cohorts whose truth is known."""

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
