"""Support vector machines with no n × n matrix. They solve the problem of `smo`.

A round takes the few thousand rows that most need it, solves for those alone by `smo`, and then
makes only the kernel's columns whose coefficients changed.
"""

import numpy as np

from braincurves.solvers.kernel_blocks import SIDE, KernelBlocks
from braincurves.solvers.kernels import Kernel
from braincurves.solvers.smo import NEAR_LIMIT, TOLERANCE, interval_ends, solve_part, workspace

FEWEST_ROWS, MOST_ROWS = 3072, 12_288
"""In a round. It converges far sooner if it holds all the rows on the margin."""
PASSES, PASSES_TO_FINISH = 12, 30
"""How many times n columns of the kernel each C may make."""
_ITERATIONS_A_ROW = 10


class LargePair:
    """As `Pair`. `y` is ±1, or (n, 2) for the ends of each row's interval."""

    def __init__(
        self, X: np.ndarray, queries: np.ndarray, y: np.ndarray, weights: np.ndarray
    ) -> None:
        self.X, self.queries, self.y, self.weights = X, queries, y, weights

    def fit(self, kernel: Kernel, path: np.ndarray, finish: bool) -> tuple[np.ndarray, np.ndarray]:
        y, blocks = self.y, KernelBlocks(kernel, self.X)
        ends = interval_ends(y)
        beta, fitted, last_C = np.zeros(len(y)), np.zeros(len(y)), path[0]
        coefficients, intercepts, converged = [], [], []
        for C in path:
            # Multipliers at their limit tend to stay there.
            pressed = np.where(beta > 0, ends[:, 0], np.where(beta < 0, ends[:, 1], 0))
            if 2 * beta @ pressed > (1 + C / last_C) * beta @ fitted:
                beta, fitted = beta * C / last_C, fitted * C / last_C
            most = PASSES_TO_FINISH if finish and path[-1] == C else PASSES
            intercept, solved = _optimise(blocks, ends, C * self.weights, beta, fitted, most)
            coefficients.append(beta.copy())
            intercepts.append(intercept)
            converged.append(solved)
            last_C = C
        used = np.flatnonzero(np.any(coefficients, axis=0))
        margins = blocks.apply(self.queries, used, np.array(coefficients).T[used]) + intercepts
        return margins.T.astype(np.float32), np.array(converged)


def _optimise(
    blocks: KernelBlocks,
    ends: np.ndarray,
    limits: np.ndarray,
    beta: np.ndarray,
    fitted: np.ndarray,
    most_passes: int,
) -> tuple[float, bool]:
    """Updates `beta` and `fitted`, which is Kβ. Returns the intercept, and whether it converged."""
    rng, budget = np.random.default_rng(0), most_passes * len(beta)
    (lower, upper), X = ends.T, blocks.X
    while True:
        floors = np.where(beta < 0, upper, np.where(beta < NEAR_LIMIT * limits, lower, -np.inf))
        ceilings = np.where(beta > 0, lower, np.where(-beta < NEAR_LIMIT * limits, upper, np.inf))
        is_free = floors == ceilings
        floors, ceilings = floors - fitted, ceilings - fitted
        floor, ceiling = floors.max(), ceilings.min()
        intercept = floors[is_free].mean() if is_free.any() else (floor + ceiling) / 2
        solved = floor - ceiling <= 2 * TOLERANCE
        if solved or budget <= 0 or not np.isfinite(fitted).all():
            return intercept, bool(solved)

        violation = np.maximum(floors - intercept, intercept - ceilings)
        size = min(max(FEWEST_ROWS, round(1.4 * is_free.sum())), MOST_ROWS, len(beta))
        rows = _working_set(violation, is_free, [floors.argmax(), ceilings.argmin()], size, rng)
        memory = workspace(size)
        for at in range(0, size, SIDE):
            blocks.fill(X[rows[at : at + SIDE]], X[rows], memory[at:])
        part = beta[rows]
        solve_part(memory, ends[rows], limits[rows], part, fitted[rows], _ITERATIONS_A_ROW * size)
        changed = part != beta[rows]
        fitted += blocks.apply(X, rows[changed], (part - beta[rows])[changed, None])[:, 0]
        beta[rows] = part
        budget -= max(changed.sum(), size // 8)


def _working_set(
    violation: np.ndarray, is_free: np.ndarray, worst: list, size: int, rng: np.random.Generator
) -> np.ndarray:
    """The `worst` pair, rows on the margin, and others that are wrong. Those are drawn at random:
    the worst alone would be outliers, and pull the fit to and fro."""
    priority = np.where(violation > TOLERANCE, rng.random(len(violation)), violation - 1)
    free = np.flatnonzero(is_free)
    priority[free[np.argsort(-violation[free])[: size * 3 // 4]]] = 2
    priority[worst] = 3
    return np.argsort(priority)[-size:]
