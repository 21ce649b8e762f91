"""The lasso along a path of alpha, as scikit-learn's `Lasso`. For weights of mean 1 it minimises

    mean_i weights[i] * (y[i] - x[i] @ w - b)² / 2 + alpha * |w|₁

Coordinate descent runs on the covariance of a working set of features, with Anderson's
extrapolation. Each round starts from correlations that are computed afresh from the residual.
"""

from collections.abc import Sequence

import numpy as np

from braincurves.core.compiling import njit
from braincurves.solvers.ridge import centred

TOLERANCE = 1e-5
"""On the duality gap, relative to the target's variance. scikit-learn's is 1e-4."""
EPOCHS = 1000
EPOCHS_TO_FINISH = 20_000
EPOCHS_PER_ROUND = 100
EPOCHS_PER_EXTRAPOLATION = 10
LEAST_NEW_FEATURES = 100


class Lasso:
    def __init__(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
        self.rows, self.target, self.row_mean, self.target_mean = centred(X, y, weights)
        self.tolerance = TOLERANCE * float(np.mean(self.target**2))
        self.covariance = _covariance(self.rows) if X.shape[1] <= len(X) else None

    def path(self, alphas: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
        """Coefficients (alphas, p), and whether each converged."""
        coefs = [np.zeros(self.rows.shape[1])]
        converged: list[bool] = []
        for alpha in alphas:
            # Past a point that stopped short, few warm epochs do as well as 1,000 cold ones.
            coef, solved = self.fit(coefs[-1], alpha, EPOCHS if all(converged) else EPOCHS // 5)
            coefs.append(coef)
            converged.append(solved)
        return np.array(coefs[1:]), np.array(converged)

    def predict(self, queries: np.ndarray, coef: np.ndarray) -> np.ndarray:
        intercept = self.target_mean - coef @ self.row_mean
        return coef.astype(np.float32) @ queries.T + intercept[..., None]

    def fit(
        self, start: np.ndarray, alpha: float, epochs: int = EPOCHS_TO_FINISH
    ) -> tuple[np.ndarray, bool]:
        coef, n = start.copy(), len(self.rows)
        while True:
            residual = self.target - self.rows @ coef.astype(np.float32)
            correlations = (residual @ self.rows).astype(float) / n
            error = float(residual @ residual) / n
            solved = _gap(coef, correlations, error, alpha) <= self.tolerance
            if solved or epochs <= 0:
                return coef, solved
            if self.covariance is None:
                chosen = _working_set(coef, correlations)
                covariance = _covariance(self.rows.take(chosen, axis=1))
            else:
                chosen, covariance = np.arange(len(coef)), self.covariance
            state = np.array([coef[chosen], correlations[chosen]])
            coef[chosen], used = _descend(covariance, state, error, alpha, self.tolerance / 2)
            epochs -= used


def _covariance(rows: np.ndarray) -> np.ndarray:
    products = rows.T @ rows
    products /= len(rows)
    return products


@njit()
def _gap(coef: np.ndarray, correlations: np.ndarray, error: float, alpha: float) -> float:
    """The duality gap at the residual, of mean square `error`, shrunk until it is feasible."""
    largest, overlap = alpha, 0.0
    for j in range(len(coef)):
        largest = max(largest, abs(correlations[j]))
        overlap += coef[j] * correlations[j]
    shrink = alpha / largest
    return (1 - shrink) * (1 - shrink) * error / 2 + alpha * _norm(coef) - shrink * overlap


@njit(fastmath=True)
def _norm(coef: np.ndarray) -> float:
    total = 0.0
    for value in coef:
        total += abs(value)
    return total


def _working_set(coef: np.ndarray, correlations: np.ndarray) -> np.ndarray:
    """The features in use, and those that are most correlated with the residual."""
    in_use = int(np.count_nonzero(coef))
    priority = np.where(coef != 0, np.inf, abs(correlations))
    return np.sort(np.argsort(-priority)[: in_use + max(LEAST_NEW_FEATURES, in_use // 2)])


@njit()
def _descend(
    covariance: np.ndarray, start: np.ndarray, error: float, alpha: float, tolerance: float
) -> tuple[np.ndarray, int]:
    """One round from coefficients and correlations: the new coefficients, and its epochs."""
    state, epochs = start, 0
    while epochs < EPOCHS_PER_ROUND:
        states = _epochs(covariance, state, alpha)
        epochs += EPOCHS_PER_EXTRAPOLATION
        state = states[-1]
        if _gap(state[0], state[1], error + _change(start, state), alpha) <= tolerance:
            break
        mixed = _extrapolated(states)
        penalties = alpha * (_norm(mixed[0]) - _norm(state[0]))
        if (_change(start, mixed) - _change(start, state)) / 2 + penalties < 0:
            state = mixed
    return state[0], epochs


@njit()
def _extrapolated(states: np.ndarray) -> np.ndarray:
    """The mix of the later states, with shares that sum to 1, whose moves cancel best."""
    moves = states[1:, 0] - states[:-1, 0]
    overlaps = moves @ moves.T
    ridge = 1e-10 * np.trace(overlaps) + 1e-100
    for k in range(len(moves)):
        overlaps[k, k] += ridge
    mix = np.linalg.inv(overlaps) @ np.ones(len(moves))
    return ((mix / mix.sum()) @ states[1:].reshape(len(mix), -1)).reshape(2, -1)


@njit(fastmath=True)
def _change(start: np.ndarray, state: np.ndarray) -> float:
    """In the mean squared error, between two pairs of coefficients and correlations."""
    total = 0.0
    for j in range(start.shape[1]):
        total -= (state[0, j] - start[0, j]) * (state[1, j] + start[1, j])
    return total


@njit(fastmath=True)
def _epochs(covariance: np.ndarray, start: np.ndarray, alpha: float) -> np.ndarray:
    """Coefficients and correlations (2, features) at the start and after each epoch."""
    states = np.empty((EPOCHS_PER_EXTRAPOLATION + 1, *start.shape))
    _keep(states[0], start[0], start[1])
    coef, correlations = start[0].copy(), start[1].astype(np.float32)
    for epoch in range(1, len(states)):
        for j in range(len(coef)):
            variance = covariance[j, j]
            alone = coef[j] * variance + correlations[j]
            new = (alone - np.sign(alone) * alpha) / variance if abs(alone) > alpha else 0.0
            change, coef[j] = new - coef[j], new
            if change != 0:
                for other in range(len(coef)):
                    correlations[other] -= np.float32(change) * covariance[j, other]
        _keep(states[epoch], coef, correlations)
    return states


@njit(inline="always")
def _keep(state: np.ndarray, coef: np.ndarray, correlations: np.ndarray) -> None:
    for j in range(len(coef)):
        state[0, j], state[1, j] = coef[j], correlations[j]
