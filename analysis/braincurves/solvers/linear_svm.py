"""The loss of scikit-learn's `LinearSVC`: max(0, 1 - margin)², with the intercept penalised."""

import numpy as np

from braincurves.solvers.one_vs_rest import Loss, Progress


def _terms(excess: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`excess` is the margin minus 1."""
    curvature = (excess < 0) * (2 * weights)
    pull = -excess * curvature
    return -np.vecdot(pull, excess) / 2, pull, curvature


def _is_solved(progress: Progress) -> np.ndarray:
    # Near a hard margin L-BFGS can stall, and only the gap tells that from convergence.
    return (progress.decrease <= 1e-8 * progress.objective) & (
        progress.gap <= 1e-3 * progress.objective
    )


SQUARED_HINGE = Loss(_terms, _is_solved, max_iterations=300, penalises_intercept=True, origin=1.0)
