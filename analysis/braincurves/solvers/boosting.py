"""Two ways to boost regression trees, with scikit-learn's defaults.

Each fits once, and returns the queries' predictions after each number of `stages`.
"""

from collections.abc import Sequence

import numpy as np

from braincurves.solvers.tree import SortedFeatures

LEARNING_RATE = 0.1
SEEDS = np.iinfo(np.int32).max


def gradient_boosting(
    features: SortedFeatures,
    y: np.ndarray,
    weights: np.ndarray,
    stages: Sequence[int],
    seed: int,
    depth: int,
) -> list[np.ndarray]:
    """As `GradientBoostingRegressor`: each tree fits what the earlier ones left."""
    n, rng, staged = len(y), np.random.RandomState(seed), {}
    fitted = np.full(len(features.rows), np.average(y, weights=weights))
    for stage in range(1, max(stages) + 1):
        fitted += LEARNING_RATE * features.tree(y - fitted[:n], weights, depth, rng.randint(SEEDS))
        if stage in stages:
            staged[stage] = fitted[n:].copy()
    return [staged[stage] for stage in stages]


def adaboost(
    features: SortedFeatures,
    y: np.ndarray,
    weights: np.ndarray,
    stages: Sequence[int],
    seed: int,
    depth: int,
) -> list[np.ndarray]:
    """As `AdaBoostRegressor` (AdaBoost.R2 with linear loss), whose resamples a seed reproduces."""
    n, rng = len(y), np.random.RandomState(seed)
    predictions: list[np.ndarray] = []
    votes = []
    for _ in range(max(stages)):
        weights = np.maximum(weights / weights.sum(), np.finfo(float).eps)
        tree_seed = rng.randint(SEEDS)
        counts = np.bincount(rng.choice(n, n, p=weights), minlength=n).astype(float)
        fitted = features.tree(y, counts, depth, tree_seed)
        errors = np.abs(fitted[:n] - y)
        errors /= errors.max() or 1
        loss = weights @ errors
        if loss >= 0.5 and predictions:
            break
        predictions.append(fitted[n:].copy())
        if not 0 < loss < 0.5:  # A perfect tree is the last, and a poor first tree stands alone.
            votes.append(1.0)
            break
        odds = loss / (1 - loss)
        votes.append(-np.log(odds))
        weights *= odds ** (1 - errors)
    return [_weighted_median(predictions[:stage], votes[:stage]) for stage in stages]


def _weighted_median(predictions: list[np.ndarray], votes: list[float]) -> np.ndarray:
    by_query = np.column_stack(predictions)
    order = by_query.argsort(axis=1)
    cumulative = np.array(votes)[order].cumsum(axis=1)
    middle = (cumulative >= cumulative[:, -1:] / 2).argmax(axis=1)
    queries = np.arange(len(by_query))
    return by_query[queries, order[queries, middle]]
