"""Kernel SVMs over a grid of kernels and C, as scikit-learn's `SVC`: one vote per pair of classes.

Pairs are the outer loop, so that a pair's matrices stay in the processor's cache for all kernels.
"""

from itertools import combinations

import numpy as np

from braincurves.core import limits
from braincurves.solvers.kernels import Features, Kernel, Paths, Products, compiled, fill_kernel
from braincurves.solvers.large_svm import LargePair
from braincurves.solvers.smo import solve_path, workspace

# Iterations times rows in one compiled call: a second or two, since Ctrl-C waits for it.
WORK_PER_CALL = 4 * 10**9
CAPS_TO_FINISH = 300


def iteration_cap(n_rows: int) -> int:
    """What each C may spend on a pair of classes with this many rows."""
    return max(1000, 2 * n_rows)


def svm_paths(
    train: Products | Features,
    queries: Products | Features,
    y: np.ndarray,
    weights: np.ndarray,
    paths: Paths,
    finish: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Outputs (points, m) and convergence (points,) for each kernel at each of its rising C.

    `train` is (n, n), `queries` is (n, m) and `y` holds class codes. An output is the margin of
    class 1 with two classes, and a class code with more. `finish` lifts the cap on each last C.
    """
    n_classes = y.max() + 1
    ends = np.cumsum([len(path) for _, path in paths])
    shape = (ends[-1], len(queries.X) if isinstance(queries, Features) else queries.dots.shape[1])
    outputs = np.zeros(shape, np.float32)
    converged, failed = np.ones(shape[0], bool), np.zeros(shape[0], bool)
    votes = np.zeros((n_classes, *shape), np.min_scalar_type(n_classes))
    for first, second in combinations(range(n_classes), 2):
        rows = np.flatnonzero((y == first) | (y == second))
        pair = machine(train, queries, rows, np.where(y[rows] == second, 1.0, -1.0), weights[rows])
        for (kernel, path), end in zip(paths, ends, strict=True):
            points = slice(end - len(path), end)
            margins, solved = pair.fit(kernel, path, finish)
            _vote(
                margins, solved, votes[first, points], votes[second, points],
                converged[points], failed[points],
            )  # fmt: skip
            if n_classes == 2:
                outputs[points] = margins[np.minimum(np.arange(len(path)), len(margins) - 1)]
    if n_classes > 2:
        for point in range(len(outputs)):
            outputs[point] = votes[:, point].argmax(axis=0)  # As libsvm, a tie goes to the first.
    outputs[failed] = np.nan
    return outputs, converged & ~failed


def machine(
    train: Products | Features,
    queries: Products | Features,
    rows: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
) -> Pair | LargePair:
    """For some of the training rows, with their `y` and `weights`."""
    if isinstance(train, Products) and isinstance(queries, Products):
        if len(rows) < len(train.dots):
            train = train.among(rows)
            queries = Products(queries.dots[rows], train.row_norms, queries.column_norms)
        return Pair(train, queries, y, weights)
    assert isinstance(train, Features) and isinstance(queries, Features)
    own = Features(train.X[rows])
    if len(rows) > limits.ALL_AT_ONCE:
        return LargePair(own.X, queries.X, y, weights)
    return Pair(own.products(own), own.products(queries), y, weights)


class Pair:
    """The rows of two classes, and memory for one kernel on them.

    `y` is ±1, or (n, 2) for the ends of each row's interval.
    """

    def __init__(
        self, train: Products, queries: Products, y: np.ndarray, weights: np.ndarray
    ) -> None:
        self.train, self.queries, self.y, self.weights = train, queries, y, weights
        self.memory = workspace(len(y))
        self.query_kernel = np.empty_like(queries.dots)

    def fit(self, kernel: Kernel, path: np.ndarray, finish: bool) -> tuple[np.ndarray, np.ndarray]:
        """Margins and convergence along the path, as far as a larger C changes them."""
        n = len(self.y)
        fill_kernel(kernel, self.train, self.memory)
        cap, alpha = iteration_cap(n), np.zeros(n)
        per_call = max(1, WORK_PER_CALL // (n * cap))

        def solve(piece: np.ndarray, last_C: float) -> tuple[np.ndarray, ...]:
            return solve_path(self.memory, self.y, self.weights, piece, cap, alpha, last_C)

        pieces = []
        for start in range(0, len(path), per_call):
            piece = path[start : start + per_call]
            pieces.append(solve(piece, path[start - 1] if start else 0.0))
            if len(pieces[-1][0]) < len(piece):
                break
        coefficients, intercepts, converged = map(np.concatenate, zip(*pieces, strict=True))

        caps_per_call = min(per_call, CAPS_TO_FINISH)
        for _ in range(CAPS_TO_FINISH // caps_per_call if finish else 0):
            if converged[-1]:
                break
            further = solve(np.full(caps_per_call, path[-1]), path[-1])
            coefficients[-1], intercepts[-1], converged[-1] = (part[-1] for part in further)

        fill_kernel(kernel, self.queries, self.query_kernel)
        margins = coefficients @ self.query_kernel
        margins += intercepts.astype(np.float32)[:, None]
        return margins, converged


@compiled
def _vote(
    margins: np.ndarray,
    solved: np.ndarray,
    first_votes: np.ndarray,
    second_votes: np.ndarray,
    converged: np.ndarray,
    failed: np.ndarray,
) -> None:
    """Adds one pair's results to a path's. Its last margins hold for every larger C."""
    for point in range(len(converged)):
        last = min(point, len(margins) - 1)
        finite = True
        for query in range(margins.shape[1]):
            margin = margins[last, query]
            first_votes[point, query] += margin < 0
            second_votes[point, query] += margin >= 0
            finite &= abs(margin) < np.inf
        converged[point] &= solved[last]
        failed[point] |= not finite
