"""The two-class SVM along a path of C, by sequential minimal optimisation.

It maximises Σα − ½ (yα)ᵀ K (yα), with 0 ≤ α ≤ C·weight and Σ yα = 0. Pairs are chosen by the
second-order rule, and the stopping rule is libsvm's.

Each row asks for the intercept that would put it on the margin, y − K(yα). A row whose yα can
rise sets a floor under the intercept, and one whose yα can fall sets a ceiling. The solution is
optimal once no floor is above a ceiling.

An iteration is two passes over the rows. So that both vectorise, each finds its best row as the
largest of 32-bit keys, which hold a score in their high bits and the row's number in the low.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32, int32

from braincurves.solvers.kernels import compiled, inlined

TOLERANCE = 1e-3
LEAST_CURVATURE = 1e-12  # As libsvm, for twin rows and indefinite kernels.
NEAR_LIMIT = 1 - 1e-9
NO_KEY = -(2**31)
PADDING = 64


class Workspace(NamedTuple):
    """Rows of float32, padded so that no loop has a scalar remainder."""

    kernel: np.ndarray
    diagonal: np.ndarray
    fitted: np.ndarray
    """K(yα)."""
    floors: np.ndarray
    """y where yα can rise, otherwise −∞."""
    ceilings: np.ndarray
    """y where yα can fall, otherwise +∞."""


def workspace(n: int) -> np.ndarray:
    """Memory for a `Workspace`, aligned to cache lines. The caller fills in `[:n, :n]` with K."""
    width = -(-n // PADDING) * PADDING
    memory = np.zeros((n + 4) * width + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + (n + 4) * width].reshape(n + 4, width)


@compiled
def solve_path(
    memory: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    path: np.ndarray,
    cap: int,
    alpha: np.ndarray,
    last_C: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """yα (points, n), intercepts and convergence at each C of the rising `path`.

    `y` is ±1. Each point gets `cap` iterations, so repeat a C to give it more. `alpha` holds the
    solution at `last_C` (0 for none) and is updated. The results end early where a larger C would
    change nothing.
    """
    n = y.size
    work = Workspace(memory[:n], memory[n], memory[n + 1], memory[n + 2], memory[n + 3])
    for t in range(n):
        work.diagonal[t] = work.kernel[t, t]
    work.floors[n:], work.ceilings[n:] = -np.inf, np.inf
    coefficients = np.empty((path.size, n), np.float32)
    intercepts, converged = np.empty(path.size), np.empty(path.size, np.bool_)

    if last_C == 0:
        _fill_to_limits(y, path[0] * weights, alpha)
    _refresh(work, y, alpha)
    rounding = 0.0
    for point, C in enumerate(path):
        # Multipliers at their limit tend to stay there, so scale them with C if that beats
        # leaving them. At the first C, the choice is between the limits and zero.
        linear, quadratic = alpha.sum(), (y * alpha * work.fitted[:n]).sum()
        stay, grow = (1.0, C / last_C) if last_C else (0.0, 1.0)
        scale = grow if 2 * linear > (stay + grow) * quadratic else stay
        alpha *= scale
        work.fitted[:] *= float32(scale)
        # Rounding errors gather in K(yα) with each iteration, and scaling magnifies them.
        size = np.abs(work.fitted).mean()
        rounding = scale * rounding + 1e-6 * size
        if rounding > max(TOLERANCE / 10, 2e-5 * size):
            _refresh(work, y, alpha)
            rounding = 0.0

        limits = C * weights
        converged[point] = _optimise(work, y, limits, alpha, cap)
        if not converged[point]:
            rounding += 1e-8 * cap * size
        intercepts[point] = _intercept(work, y)
        at_limit = False
        for t in range(n):
            coefficients[point, t] = y[t] * alpha[t]
            at_limit |= alpha[t] >= NEAR_LIMIT * limits[t]
        if converged[point] and not at_limit:
            break
        last_C = C
    return coefficients[: point + 1], intercepts[: point + 1], converged[: point + 1]


@compiled
def _fill_to_limits(y: np.ndarray, limits: np.ndarray, alpha: np.ndarray) -> None:
    """The solution as C tends to 0: as many multipliers at their limit as Σ yα = 0 allows."""
    share = (limits.sum() - abs((y * limits).sum())) / 2
    for label in (-1, 1):
        left = share
        for t in range(y.size):
            if y[t] == label:
                alpha[t] = min(limits[t], left)
                left -= alpha[t]


@compiled
def _refresh(work: Workspace, y: np.ndarray, alpha: np.ndarray) -> None:
    total = np.zeros(work.fitted.size)
    for s in range(y.size):
        if alpha[s]:
            row, coefficient = work.kernel[s], y[s] * alpha[s]
            for t in range(total.size):
                total[t] += coefficient * row[t]
    for t in range(total.size):
        work.fitted[t] = total[t]


@compiled
def _optimise(
    work: Workspace, y: np.ndarray, limits: np.ndarray, alpha: np.ndarray, cap: int
) -> bool:
    kernel, diagonal, fitted, floors, ceilings = work
    for t in range(y.size):
        _mark(floors, ceilings, t, y[t], alpha[t], limits[t])
    row_bits = int32(PADDING - 1)
    while row_bits < fitted.size - 1:
        row_bits = int32(2 * row_bits + 1)

    i = _highest_floor(floors, fitted[: y.size])
    for _ in range(cap):
        floor = floors[i] - fitted[i]
        tolerance = float32(max(TOLERANCE, 1e-6 * abs(floor)))  # No finer than float32 can tell.

        best, own_diagonal = int32(NO_KEY), diagonal[i]
        for t in range(fitted.size):
            gap = floor - (ceilings[t] - fitted[t])
            curvature = own_diagonal + diagonal[t] - float32(2) * kernel[i, t]
            # A float's bits are close to its logarithm, so this ranks gap² / curvature.
            gain = _bits(gap) - (max(_bits(curvature), _bits(LEAST_CURVATURE)) >> 1)
            key = int32(gain & ~row_bits | t) if gap > tolerance else int32(NO_KEY)
            best = max(best, key)
        if best == NO_KEY:
            # Keys are rounded, so make sure of the highest floor before stopping.
            i, tried = _highest_floor(floors, fitted[: y.size]), i
            if i == tried:
                return True
            continue
        j = best & row_bits

        gap = floor - (ceilings[j] - fitted[j])
        curvature = max(own_diagonal + diagonal[j] - 2.0 * kernel[i, j], LEAST_CURVATURE)
        room_i = limits[i] - alpha[i] if y[i] > 0 else alpha[i]
        room_j = alpha[j] if y[j] > 0 else limits[j] - alpha[j]
        step = min(gap / curvature, room_i, room_j)
        alpha[i] += y[i] * step
        alpha[j] -= y[j] * step
        _mark(floors, ceilings, i, y[i], alpha[i], limits[i])
        _mark(floors, ceilings, j, y[j], alpha[j], limits[j])

        # Row j now sets a floor. Heights above it are positive, so their bits sort as they do.
        change = float32(step)
        base = float32(y[j] - fitted[j] - change * (kernel[i, j] - kernel[j, j]))
        base -= tolerance + float32(1e-5) * abs(base)
        best = int32(NO_KEY)
        for t in range(fitted.size):
            value = fitted[t] + change * (kernel[i, t] - kernel[j, t])
            fitted[t] = value
            best = max(best, int32(_bits(floors[t] - value - base) & ~row_bits | t))
        i = min(best & row_bits, y.size - 1)  # Never padding, even after an overflow.
    return False


@inlined
def _bits(value: float) -> int:
    return np.float32(value).view(int32)


@inlined
def _mark(
    floors: np.ndarray, ceilings: np.ndarray, t: int, label: float, alpha: float, limit: float
) -> None:
    can_grow, can_shrink = alpha < NEAR_LIMIT * limit, alpha > 0
    floors[t] = label if (can_grow if label > 0 else can_shrink) else -np.inf
    ceilings[t] = label if (can_shrink if label > 0 else can_grow) else np.inf


@compiled
def _highest_floor(floors: np.ndarray, fitted: np.ndarray) -> int:
    row, highest = 0, float32(-np.inf)
    for t in range(fitted.size):
        if floors[t] - fitted[t] >= highest:
            row, highest = t, floors[t] - fitted[t]
    return row


@compiled
def _intercept(work: Workspace, y: np.ndarray) -> float:
    """As libsvm: the mean over rows on the margin, or else midway from floor to ceiling."""
    floor, ceiling, total, count = -np.inf, np.inf, 0.0, 0
    for t in range(y.size):
        fitted = np.float64(work.fitted[t])
        floor = max(floor, work.floors[t] - fitted)
        ceiling = min(ceiling, work.ceilings[t] - fitted)
        if work.floors[t] == work.ceilings[t]:
            total += y[t] - fitted
            count += 1
    return total / count if count else (floor + ceiling) / 2
