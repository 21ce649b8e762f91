"""Linear discriminant analysis, shrunk as scikit-learn's `shrinkage="auto"` does it."""

import numpy as np
from scipy.linalg import solve

# Classes of one or two rows get no shrinkage, which can leave the covariance singular.
LEAST_VARIANCE = 1e-6
BLOCK_ROWS = 2048


def lda(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients (classes, p) and intercepts (classes,) for scaled features X (n, p).

    Means, covariances and priors are all weighted. Each class's covariance is shrunk toward its
    diagonal, so the pooled one is `residuals.T @ residuals + diag(diagonal)`.
    """
    priors = np.bincount(y, weights, n_classes) / weights.sum()
    means = np.empty((n_classes, X.shape[1]))
    diagonal = np.zeros(X.shape[1])
    order = np.argsort(y, kind="stable")
    residuals = X[order]
    ends = np.cumsum(np.bincount(y, minlength=n_classes))[:-1]
    classes = zip(np.split(residuals, ends), np.split(weights[order], ends), strict=True)
    for k, (rows, row_weights) in enumerate(classes):
        shares = row_weights / row_weights.sum()
        means[k] = np.einsum("i,ij->j", shares, rows)
        rows -= means[k].astype(X.dtype)
        rows *= np.sqrt(shares).astype(X.dtype)[:, None]
        variances = np.einsum("ij,ij->j", rows, rows)
        varies = variances > 1e-20
        deviations = np.sqrt(np.where(varies, variances, 1))
        rows /= deviations
        shrinkage = _ledoit_wolf(rows, shares)
        rows *= deviations * float(np.sqrt(priors[k] * (1 - shrinkage)))
        diagonal += priors[k] * shrinkage * varies.mean() * deviations**2
    scale = np.sqrt(np.maximum(diagonal, LEAST_VARIANCE)).astype(X.dtype)
    residuals /= scale
    coef = _solve_shrunk(residuals, means / scale) / scale
    return coef, np.log(priors) - 0.5 * np.vecdot(coef, means)


def _ledoit_wolf(rows: np.ndarray, shares: np.ndarray) -> float:
    """The shrinkage of `rows.T @ rows`, each row being scaled by the root of its share."""
    n, p = rows.shape
    products = rows.T @ rows if n > p else rows @ rows.T
    squared_norm = np.einsum("ij,ij->", products, products, dtype=float)
    lengths = np.vecdot(rows, rows).astype(float)
    distance_to_target = squared_norm - lengths.sum() ** 2 / p
    sampling_error = ((lengths**2 / shares).sum() - squared_norm) * (shares @ shares)
    if p == 1 or distance_to_target <= 0:
        return 0.0
    return float(np.clip(sampling_error / distance_to_target, 0, 1))


def _solve_shrunk(residuals: np.ndarray, means: np.ndarray) -> np.ndarray:
    """`means @ inv(I + residuals.T @ residuals)`, by Woodbury's identity where p > n."""
    wide = residuals.shape[1] > residuals.shape[0]
    tall = residuals.T if wide else residuals
    # Woodbury's subtraction needs double precision. Blocks spare a double copy of the data.
    blocks = [slice(start, start + BLOCK_ROWS) for start in range(0, len(tall), BLOCK_ROWS)]
    system = np.eye(tall.shape[1])
    for block in blocks:
        rows = tall[block].astype(float)
        system += rows.T @ rows
    right = sum(means[:, block] @ tall[block] for block in blocks) if wide else means
    solution = solve(system.T, np.transpose(right), assume_a="pos", overwrite_a=True).T
    if wide:
        return means - np.hstack([solution @ tall[block].T for block in blocks])
    return solution
