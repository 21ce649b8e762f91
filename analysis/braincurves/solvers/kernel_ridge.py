"""Kernel ridge regression over a grid of kernels and alpha, as scikit-learn's `KernelRidge`.

It solves (S K S + alpha·I) x = S y, where S holds the square roots of the weights. Every alpha
has the same Krylov space, so one Lanczos run serves them all. Each takes the vector in that space
with the least residual (MINRES), which also suits kernels that are not positive definite.
"""

import numpy as np

from braincurves.core.compiling import njit
from braincurves.solvers.kernels import Paths, Products, compiled, fill_kernel

TOLERANCE = 1e-3
"""On the residual, relative to the target."""
ROUNDING_TOLERANCE = 2e-2
"""On the noise that a float32 kernel adds to predictions, relative to the target: 0.0004 of R²."""
STEPS = 200
STEPS_TO_FINISH = 2000

summing = njit(error_model="numpy", fastmath={"contract", "reassoc"})


def ridge_paths(
    train: Products,
    queries: Products,
    y: np.ndarray,
    weights: np.ndarray,
    paths: Paths,
    finish: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Predictions (points, m) and convergence (points,) for each kernel at each C = 1 / alpha.

    `train` is (n, n) and `queries` is (n, m). `finish` allows ten times the steps.
    """
    roots = np.sqrt(weights)
    matrix, query_matrix = np.empty_like(train.dots), np.empty_like(queries.dots)
    basis = np.empty((min(len(y), STEPS_TO_FINISH if finish else STEPS) + 1, len(y)))
    outputs, converged = [], []
    for kernel, path in paths:
        constant = fill_kernel(kernel, train, matrix)
        solutions, residuals = _solve(matrix, constant, roots, roots * y, 1 / path, basis)
        coefficients = solutions * roots
        fill_kernel(kernel, queries, query_matrix)
        predictions = coefficients.astype(np.float32) @ query_matrix
        outputs.append(predictions + constant * coefficients.sum(axis=1, keepdims=True))

        # A tiny alpha on a kernel of low rank gives huge coefficients, which magnify rounding.
        entry = np.abs(matrix[:: max(1, len(y) // 16)]).mean()
        noise = np.finfo(np.float32).eps * entry * np.linalg.norm(coefficients, axis=1)
        converged.append((residuals <= TOLERANCE) & (noise <= ROUNDING_TOLERANCE * y.std()))
    joined = np.concatenate(outputs)
    failed = ~np.isfinite(joined).all(axis=1)
    joined[failed] = np.nan
    return joined, np.concatenate(converged) & ~failed


def _solve(
    matrix: np.ndarray,
    constant: float,
    roots: np.ndarray,
    target: np.ndarray,
    alphas: np.ndarray,
    basis: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Solutions (alphas, n) and relative residuals, within as many steps as `basis` can hold."""
    most, length = len(basis) - 1, np.linalg.norm(target)
    basis[0] = target / (length or 1)
    diagonal, beside = np.empty(most), np.empty(most)
    between_checks = max(2, 8000 // len(target))  # A check costs the same at any n; a step not.
    steps = 0
    while True:
        stop = min(steps + between_checks, most)
        steps = _lanczos(matrix, constant, roots, basis, diagonal, beside, steps, stop)
        coordinates, residuals = _least_residuals(diagonal[:steps], beside[:steps], alphas)
        if steps == most or beside[steps - 1] == 0 or not (residuals > TOLERANCE).any():
            return length * coordinates @ basis[:steps], residuals


@summing
def _lanczos(
    matrix: np.ndarray,
    constant: float,
    roots: np.ndarray,
    basis: np.ndarray,
    diagonal: np.ndarray,
    beside: np.ndarray,
    start: int,
    stop: int,
) -> int:
    """Extends an orthonormal basis in which S K S is tridiagonal, and returns the steps so far."""
    for step in range(start, stop):
        new = basis[step + 1]
        _multiply(matrix, constant, roots * basis[step], new)
        new *= roots
        before = np.sqrt((new * new).sum())
        diagonal[step] = _remove(basis[step], new)
        # In exact arithmetic only the last two overlap. Rounding makes all of them do.
        _remove(basis[max(step - 1, 0)], new)
        for earlier in range(step + 1):
            _remove(basis[earlier], new)
        beside[step] = np.sqrt((new * new).sum())
        if not beside[step] > 1e-14 * before:  # The space already holds every solution.
            beside[step] = 0
            return step + 1
        new /= beside[step]
    return stop


@summing
def _multiply(matrix: np.ndarray, constant: float, vector: np.ndarray, out: np.ndarray) -> None:
    """(matrix + constant) @ vector in float64. Memory is the limit, so it reads one triangle."""
    out[:] = constant * vector.sum()
    in_fours = vector.size - vector.size % 4
    for r in range(0, in_fours, 4):  # Four rows share each pass over `vector` and `out`.
        v0, v1, v2, v3 = vector[r], vector[r + 1], vector[r + 2], vector[r + 3]
        sum0 = sum1 = sum2 = sum3 = 0.0
        for c in range(r):
            m0, m1, m2, m3 = matrix[r, c], matrix[r + 1, c], matrix[r + 2, c], matrix[r + 3, c]
            v = vector[c]
            sum0, sum1, sum2, sum3 = sum0 + m0 * v, sum1 + m1 * v, sum2 + m2 * v, sum3 + m3 * v
            out[c] += m0 * v0 + m1 * v1 + m2 * v2 + m3 * v3
        for offset, total in enumerate((sum0, sum1, sum2, sum3)):
            out[r + offset] += total
    for r in range(vector.size):  # What is left: the blocks on the diagonal, and the last rows.
        out[r] += matrix[r, r] * vector[r]
        for c in range(r - r % 4 if r < in_fours else 0, r):
            out[r] += matrix[r, c] * vector[c]
            out[c] += matrix[r, c] * vector[r]


@summing
def _remove(direction: np.ndarray, vector: np.ndarray) -> float:
    overlap = 0.0
    for t in range(vector.size):
        overlap += direction[t] * vector[t]
    for t in range(vector.size):
        vector[t] -= overlap * direction[t]
    return overlap


@compiled
def _least_residuals(
    diagonal: np.ndarray, beside: np.ndarray, alphas: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Minimises |(T + alpha·I) z − e₁| for the (k + 1, k) tridiagonal T, by Givens rotations."""
    k = diagonal.size
    coordinates, residuals = np.zeros((alphas.size, k + 2)), np.empty(alphas.size)
    pivots, first_band, second_band = np.empty(k), np.zeros(k + 2), np.zeros(k + 2)
    for point, alpha in enumerate(alphas):
        z = coordinates[point]
        cosine, sine, above, residual = 1.0, 0.0, 0.0, 1.0
        for step in range(k):
            shifted = diagonal[step] + alpha
            first_band[step] = cosine * above + sine * shifted
            pivot = cosine * shifted - sine * above
            second_band[step + 1], above = sine * beside[step], cosine * beside[step]
            pivots[step] = np.sqrt(pivot**2 + beside[step] ** 2)
            cosine, sine = pivot / pivots[step], beside[step] / pivots[step]
            z[step], residual = cosine * residual, -sine * residual
        for step in range(k - 1, -1, -1):
            known = first_band[step + 1] * z[step + 1] + second_band[step + 2] * z[step + 2]
            z[step] = (z[step] - known) / pivots[step]
        residuals[point] = abs(residual)
    return coordinates[:, :k], residuals
