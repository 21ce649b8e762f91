"""Support vector machines along a path of C, by sequential minimal optimisation.

Each row has an interval in which its output costs nothing: from 1 up or from −1 down for two
classes, and a tube around the target in regression. Its coefficient β is positive where it presses
on the lower end, and negative on the upper. We maximise Σ β·end − ½ βᵀKβ, with |β| ≤ C·weight and
Σβ = 0. Pairs are chosen by the second-order rule, and the stopping rule is libsvm's.

Each row asks for the intercept that would put it on an end, end − Kβ. A row whose β can rise sets
a floor under the intercept, and one whose β can fall sets a ceiling. The solution is optimal once
no floor is above a ceiling.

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
    """Kβ."""
    floors: np.ndarray
    """The end that a rise in β would press on, or −∞ where it cannot rise."""
    ceilings: np.ndarray
    """The end that a fall in β would press on, or +∞ where it cannot fall."""


def workspace(n: int) -> np.ndarray:
    """Memory for a `Workspace`, aligned to cache lines. The caller fills in `[:n, :n]` with K."""
    width = -(-n // PADDING) * PADDING
    memory = np.zeros((n + 4) * width + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + (n + 4) * width].reshape(n + 4, width)


def interval_ends(y: np.ndarray) -> np.ndarray:
    """(n, 2), from labels of ±1 or from the ends themselves."""
    if y.ndim == 2:
        return y
    return np.where(y[:, None] > 0, (1.0, np.inf), (-np.inf, -1.0))


def solve_path(
    memory: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    path: np.ndarray,
    cap: int,
    beta: np.ndarray,
    last_C: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """β (points, n), intercepts and convergence at each C of the rising `path`.

    `y` is ±1, or (n, 2) for the ends of each row's interval. Each point gets `cap` iterations, so
    repeat a C to give it more. `beta` holds the solution at `last_C` (0 for none) and is updated.
    The results end early where a larger C would change nothing.
    """
    if y.ndim == 1 and last_C == 0:
        _fill_to_limits(y, path[0] * weights, beta)
    return _solve_path(memory, interval_ends(y), weights, path, cap, beta, last_C)


@compiled
def _solve_path(
    memory: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    path: np.ndarray,
    cap: int,
    beta: np.ndarray,
    last_C: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n = len(ends)
    work = _opened(memory, n)
    coefficients = np.empty((path.size, n), np.float32)
    intercepts, converged = np.empty(path.size), np.empty(path.size, np.bool_)

    _refresh(work, beta)
    rounding = 0.0
    for point, C in enumerate(path):
        # Multipliers at their limit tend to stay there, so scale them with C if that beats
        # leaving them. At the first C, the choice is between the limits and zero.
        linear = quadratic = size = 0.0
        for t in range(n):
            linear += beta[t] * ends[t, int(beta[t] < 0)] if beta[t] else 0.0
            quadratic += beta[t] * work.fitted[t]
        stay, grow = (1.0, C / last_C) if last_C else (0.0, 1.0)
        scale = grow if 2 * linear > (stay + grow) * quadratic else stay
        for t in range(n):
            beta[t] *= scale
            work.fitted[t] *= float32(scale)
            size += abs(work.fitted[t])
        size /= work.fitted.size
        # Rounding errors gather in Kβ with each iteration, and scaling magnifies them.
        rounding = scale * rounding + 1e-6 * size
        if rounding > max(TOLERANCE / 10, 2e-5 * size):
            _refresh(work, beta)
            rounding = 0.0

        limits = C * weights
        converged[point] = _optimise(work, ends, limits, beta, cap)
        if not converged[point]:
            rounding += 1e-8 * cap * size
        intercepts[point] = _intercept(work, n)
        at_limit = False
        for t in range(n):
            coefficients[point, t] = beta[t]
            at_limit |= abs(beta[t]) >= NEAR_LIMIT * limits[t]
        if converged[point] and not at_limit:
            break
        last_C = C
    return coefficients[: point + 1], intercepts[: point + 1], converged[: point + 1]


@compiled
def solve_part(
    memory: np.ndarray,
    ends: np.ndarray,
    limits: np.ndarray,
    beta: np.ndarray,
    fitted: np.ndarray,
    cap: int,
) -> None:
    """Updates `beta` for some rows of a larger problem, whose other rows add to `fitted`."""
    n = len(beta)
    work = _opened(memory, n)
    for t in range(n):
        work.fitted[t] = fitted[t]
    _optimise(work, ends, limits, beta, cap)


@compiled
def _opened(memory: np.ndarray, n: int) -> Workspace:
    work = Workspace(memory[:n], memory[n], memory[n + 1], memory[n + 2], memory[n + 3])
    for t in range(n):
        work.diagonal[t] = work.kernel[t, t]
    work.floors[n:], work.ceilings[n:] = -np.inf, np.inf
    return work


@compiled
def _fill_to_limits(y: np.ndarray, limits: np.ndarray, beta: np.ndarray) -> None:
    """The solution as C tends to 0: as many multipliers at their limit as Σβ = 0 allows."""
    share = (limits.sum() - abs((y * limits).sum())) / 2
    for label in (-1, 1):
        left = share
        for t in range(y.size):
            if y[t] == label:
                beta[t] = label * min(limits[t], left)
                left -= abs(beta[t])


@compiled
def _refresh(work: Workspace, beta: np.ndarray) -> None:
    total = np.zeros(work.fitted.size)
    for s in range(beta.size):
        if beta[s]:
            row, coefficient = work.kernel[s], beta[s]
            for t in range(total.size):
                total[t] += coefficient * row[t]
    for t in range(total.size):
        work.fitted[t] = total[t]


@compiled
def _optimise(
    work: Workspace, ends: np.ndarray, limits: np.ndarray, beta: np.ndarray, cap: int
) -> bool:
    kernel, diagonal, fitted, floors, ceilings = work
    for t in range(beta.size):
        _mark(floors, ceilings, ends, t, beta[t], limits[t])
    row_bits = int32(PADDING - 1)
    while row_bits < fitted.size - 1:
        row_bits = int32(2 * row_bits + 1)

    i = _highest_floor(floors, fitted[: beta.size])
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
            i, tried = _highest_floor(floors, fitted[: beta.size]), i
            if i == tried:
                return True
            continue
        j = int(best & row_bits)

        gap = floor - (ceilings[j] - fitted[j])
        curvature = max(own_diagonal + diagonal[j] - 2.0 * kernel[i, j], LEAST_CURVATURE)
        # A step stops at 0, where a row turns to the other end of its interval.
        room_i = limits[i] - beta[i] if beta[i] >= 0 else -beta[i]
        room_j = beta[j] if beta[j] > 0 else limits[j] + beta[j]
        step = min(gap / curvature, room_i, room_j)
        beta[i] += step
        beta[j] -= step
        _mark(floors, ceilings, ends, i, beta[i], limits[i])
        _mark(floors, ceilings, ends, j, beta[j], limits[j])

        # Row j now sets a floor. Heights above it are positive, so their bits sort as they do.
        change, end = float32(step), ends[j, 0] if beta[j] >= 0 else ends[j, 1]
        base = float32(end - fitted[j] - change * (kernel[i, j] - kernel[j, j]))
        base -= tolerance + float32(1e-5) * abs(base)
        best = int32(NO_KEY)
        for t in range(fitted.size):
            value = fitted[t] + change * (kernel[i, t] - kernel[j, t])
            fitted[t] = value
            best = max(best, int32(_bits(floors[t] - value - base) & ~row_bits | t))
        i = min(int(best & row_bits), beta.size - 1)  # Never padding, even after an overflow.
    return False


@inlined
def _bits(value: float) -> int32:
    return np.float32(value).view(int32)


@inlined
def _mark(
    floors: np.ndarray, ceilings: np.ndarray, ends: np.ndarray, t: int, beta: float, limit: float
) -> None:
    lower, upper = ends[t, 0], ends[t, 1]
    floors[t] = upper if beta < 0 else lower if beta < NEAR_LIMIT * limit else -np.inf
    ceilings[t] = lower if beta > 0 else upper if -beta < NEAR_LIMIT * limit else np.inf


@compiled
def _highest_floor(floors: np.ndarray, fitted: np.ndarray) -> int:
    row, highest = 0, float32(-np.inf)
    for t in range(fitted.size):
        if floors[t] - fitted[t] >= highest:
            row, highest = t, floors[t] - fitted[t]
    return row


@compiled
def _intercept(work: Workspace, n: int) -> float:
    """As libsvm: the mean over rows on the margin, or else midway from floor to ceiling."""
    floor, ceiling, total, count = -np.inf, np.inf, 0.0, 0
    for t in range(n):
        fitted = np.float64(work.fitted[t])
        floor = max(floor, work.floors[t] - fitted)
        ceiling = min(ceiling, work.ceilings[t] - fitted)
        if work.floors[t] == work.ceilings[t]:
            total += work.floors[t] - fitted
            count += 1
    return total / count if count else (floor + ceiling) / 2
