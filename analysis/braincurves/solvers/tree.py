"""Shallow regression trees with exact splits, as scikit-learn's `DecisionTreeRegressor`.

Features are sorted once, for all the trees of an ensemble. One pass down a sorted feature then
tries each of its splits in every node of a level.
"""

import numpy as np

from braincurves.solvers.kernels import compiled

LEAST_GAP = np.float32(1e-7)  # As scikit-learn: values this close are never parted.
TIE = 1 + 1e-10  # Gains that differ by rounding alone are equal.


class SortedFeatures:
    """Training rows (n, p) and queries (m, p), both float32."""

    def __init__(self, X: np.ndarray, queries: np.ndarray) -> None:
        self.rows = np.vstack([X, queries])
        self._order = np.argsort(X.T, axis=1).astype(np.uint32, order="C")
        self._values = np.ascontiguousarray(np.take_along_axis(X.T, self._order, axis=1))

    def tree(self, y: np.ndarray, weights: np.ndarray, depth: int, seed: int) -> np.ndarray:
        """One least-squares tree's predictions (n + m,), for training rows and then queries.

        Rows of weight 0 take no part. `seed` chooses between features that split equally well.
        """
        features = np.random.default_rng(seed).permutation(len(self._order))
        return _grow(self.rows, self._order, self._values, features, y, weights, depth)


@compiled
def _grow(
    rows: np.ndarray,
    order: np.ndarray,
    values: np.ndarray,
    features: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    depth: int,
) -> np.ndarray:
    """The children of a level's node k are the next level's 2k and 2k + 1."""
    nodes = np.zeros(len(rows), np.uint32)
    for level in range(depth + 1):
        totals, means = np.zeros(2**level), np.zeros(2**level)
        for row in range(y.size):
            totals[nodes[row]] += weights[row]
            means[nodes[row]] += weights[row] * y[row]
        means /= totals  # NaN in an empty node, which no row reaches.
        if level < depth:
            residuals = weights * (y - means[nodes[: y.size]])
            chosen, thresholds = _best_splits(
                order, values, features, nodes, residuals, weights, totals
            )
            for row in range(len(rows)):
                node = nodes[row]
                nodes[row] = 2 * node + (rows[row, chosen[node]] > thresholds[node])
    return means[nodes]


@compiled
def _best_splits(
    order: np.ndarray,
    values: np.ndarray,
    features: np.ndarray,
    nodes: np.ndarray,
    residuals: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's feature and threshold, which is +∞ where nothing parts its rows.

    A node's weighted residuals add up to 0. So where those on the left add up to s, a split lowers
    the squared error in proportion to s² / (weight on the left · weight on the right).
    """
    # Rows of weight 0 go to a spare node that never splits: a branch to skip them is slower.
    spare = totals.size
    nodes = np.where(weights > 0, nodes[: weights.size], np.uint32(spare))
    totals = np.append(totals, 0.0)
    chosen, thresholds = np.zeros(spare + 1, np.intp), np.full(spare + 1, np.inf)
    gains, previous = np.full(spare + 1, -1.0), np.zeros(spare + 1, np.float32)
    left_sums, left_weights = np.empty(spare + 1), np.empty(spare + 1)
    for feature in features:
        left_sums[:], left_weights[:] = 0, 0
        for rank in range(weights.size):
            row, value = order[feature, rank], values[feature, rank]
            node = nodes[row]
            left_sum, left_weight = left_sums[node], left_weights[node]
            balance = left_weight * (totals[node] - left_weight)
            if left_sum**2 > gains[node] * balance and value > previous[node] + LEAST_GAP:
                gains[node], chosen[node] = TIE * left_sum**2 / balance, feature
                thresholds[node] = (np.float64(previous[node]) + value) / 2
            left_sums[node] = left_sum + residuals[row]
            left_weights[node] = left_weight + weights[row]
            previous[node] = value
    return chosen, thresholds
