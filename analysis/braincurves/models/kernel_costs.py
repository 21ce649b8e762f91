"""What a kernel model's sweep will take. The constants are fitted to timings of one core."""

from collections.abc import Callable
from functools import partial

from braincurves.core import limits
from braincurves.core.contract import FEWEST_SCREENED, Cost, Grid, Shape, count_points
from braincurves.models.screening import MOST_JUDGES, SHARE, most_kernels

PathCost = Callable[[Shape, int, bool], Cost]
"""Of one kernel along so many C. The last says whether those are a screen's survivors."""


def _ridge_path(shape: Shape, n_points: int, survives: bool) -> Cost:
    n, m, p = shape[:3]
    if n > limits.ALL_AT_ONCE:
        kept = min(2 * n * n, limits.KEPT_BYTES)
        made = 1 + (3 if limits.are_passes_slow(n, p) else 12) * (1 - kept / (2 * n * n))
        seconds = n * (made * n / 2 + m) * _entry_seconds(p) + 4e-9 * kept + 2e-4 * n
        return Cost(seconds * (1 if survives else 2), kept + 13_000 * n)
    per_entry = 6.5e-9 if n < 2500 else 1.2e-8  # once the kernel outgrows the processor's cache
    return Cost(2e-4 + n * (8e-10 * m + per_entry * n), 4 * n * (n + m) + 16_000 * n)


def _svm_path(shape: Shape, n_points: int, survives: bool) -> Cost:
    n, m, p, k = shape[:4]
    pairs, rows, most = (k * (k - 1) / 2, 2 * n / k, n * shape.pair_share) if k else (1, n, n)
    if most > limits.ALL_AT_ONCE:
        passes = n_points * (3 if k else 6) / pairs**0.5
        seconds = pairs * rows * (passes * rows + m) * _entry_seconds(p)
        return Cost(
            seconds, 4 * limits.ALL_AT_ONCE * (limits.ALL_AT_ONCE + m) * 2 * (k > 2) + 1.3e9
        )
    # Classes overlap where rows far outnumber features, and more fits then run to their cap.
    per_entry = 1.2e-10 * min(max(rows / (4 * p), 1), 3.5) if k else 6e-10
    n_points = 32 if survives and k else 12 if survives else n_points
    seconds = n_points * pairs * (1e-6 + rows * (2e-8 + 2e-11 * m + per_entry * rows))
    # Of a pair's rows: products and kernel, for this pair and the last.
    return Cost(seconds, 4 * (4 if k > 2 else 1) * most * (most + m))


def _entry_seconds(n_features: int) -> float:
    return 2e-11 * n_features + 5e-10


def _sweep_cost(path_cost: PathCost, shape: Shape, grid: Grid, most: int | None = None) -> Cost:
    n, m, p, k = shape[:4]
    n_points = len(grid["C" if "C" in grid else "alpha"])
    n_kernels, pilot = count_points(grid) / n_points, Cost(0, 0)
    screened = shape.screened and n >= FEWEST_SCREENED
    if screened:
        most = most or most_kernels(n)
        smaller = shape._replace(n_train=n // SHARE, n_queries=min(n - n // SHARE, MOST_JUDGES))
        pilot = _sweep_cost(path_cost, smaller, grid, SHARE * most)
        # The smaller the validation set, the more kernels it may favour by luck.
        n_kernels, n_points = min(most, 3 + n_kernels * max(0.1, 600 / n)), 3
    path = path_cost(shape, n_points, screened)
    seconds, memory = n_kernels * path.seconds, path.bytes + count_points(grid) * m * (32 + k)
    if n <= limits.ALL_AT_ONCE or k > 2:
        seconds += 1e-11 * n * (n + 2 * m) * p
    if n <= limits.ALL_AT_ONCE:
        memory += 4 * n * (n + m)
    return Cost(seconds + pilot.seconds, max(memory, pilot.bytes) + 8 * n * p)


ridge_cost = partial(_sweep_cost, _ridge_path)
svm_cost = partial(_sweep_cost, _svm_path)
