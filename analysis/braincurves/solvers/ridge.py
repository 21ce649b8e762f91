"""Ridge regression along a path of alpha, as scikit-learn's `Ridge`. It minimises

    sum_i weights[i] * (y[i] - x[i] @ w - b)² + alpha * |w|²

Reducing the normal equations to tridiagonal form once leaves almost no work for each alpha, at a
third of the cost of an eigendecomposition.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal, lapack

LAPACK_BLOCK = 32


def ridge_path(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray, alphas: Sequence[float]
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients (alphas, p) and intercepts (alphas,), from the p × p equations."""
    rows, target, row_mean, target_mean = centred(X, y, weights)
    coef = _shifted_solve(rows.T @ rows, target @ rows, alphas)
    return coef, target_mean - coef @ row_mean


def ridge_path_from_gram(
    gram: np.ndarray, y: np.ndarray, weights: np.ndarray, alphas: Sequence[float]
) -> tuple[np.ndarray, np.ndarray]:
    """The same from dot products (n, n), with coefficients (alphas, n) on those of a query."""
    roots = np.sqrt(weights).astype(np.float32)
    matrix, target, row_mean, target_mean = centred(gram, y, weights)
    # The target has nothing along the constant, so any eigenvalue will do there but 0.
    matrix -= np.average(matrix, axis=1, weights=roots**2)[:, None]
    matrix += roots[:, None] * (gram.diagonal().mean() / weights.sum()).astype(np.float32)
    matrix *= roots
    coef = _shifted_solve(matrix, target, alphas) * roots
    coef -= coef.sum(axis=1, keepdims=True) * (weights / weights.sum())
    return coef, target_mean - coef @ row_mean


def centred(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Rows and a target whose plain least squares is the weighted one, and the means removed."""
    shares, roots = weights / weights.sum(), np.sqrt(weights).astype(np.float32)
    row_mean, target_mean = shares.astype(np.float32) @ X, float(shares @ y)
    rows = X - row_mean
    if (roots != 1).any():
        rows *= roots[:, None]
    return rows, ((y - target_mean) * roots).astype(np.float32), row_mean, target_mean


def _shifted_solve(matrix: np.ndarray, right: np.ndarray, alphas: Sequence[float]) -> np.ndarray:
    """Solves (matrix + alpha·I) x = right for each alpha. Overwrites the float32 matrix."""
    size = len(matrix)
    if size == 1:
        return (right / (matrix + np.array(alphas)[:, None])).astype(np.float32)
    packed, diagonal, beside, factors, _ = lapack.ssytrd(
        matrix.T, lower=True, lwork=LAPACK_BLOCK * size, overwrite_a=True
    )
    reflectors = np.asfortranarray(packed[1:, :-1])

    def reflect(columns: np.ndarray, transpose: str) -> np.ndarray:
        # The least work space picks LAPACK's unblocked code, the faster for so few columns.
        rest, _, _ = lapack.sormqr(
            "L", transpose, reflectors, factors, columns[1:], columns.shape[1]
        )
        return np.vstack([columns[:1], rest], dtype=np.float32)

    diagonal, beside = diagonal.astype(float), beside.astype(float)
    least = eigvalsh_tridiagonal(diagonal, beside, select="i", select_range=(0, 0))[0]
    # Where the matrix is singular, an alpha below its rounding error would only magnify that.
    shifts = np.maximum(alphas, np.finfo(np.float32).eps * diagonal.mean() - 2 * least)
    reflected = reflect(right[:, None], "T")
    solutions = [lapack.dptsv(diagonal + shift, beside, reflected)[2] for shift in shifts]
    return reflect(np.hstack(solutions), "N").T
