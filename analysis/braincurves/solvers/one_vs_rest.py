"""L2-penalised linear classifiers along a path of C, by L-BFGS on all classes at once.

For each class, with signs s of +1 for its rows and -1 for the rest, minimise

    sum_i weights[i] * loss(s[i] * (x[i] @ w + b)) + |w|² / (2 C)

Two classes need only the fit for class 1. Every array of a fit has a row for each class.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from braincurves.core.compiling import njit
from braincurves.solvers.principal_axes import PrincipalAxes, row_dots, row_sums

MEMORY = 10
FINISH_ITERATIONS = 10_000
LINE_SEARCH_STEPS = 40


class Progress(NamedTuple):
    """What a stopping rule can look at, for each class."""

    objective: np.ndarray
    decrease: np.ndarray
    """What a full quasi-Newton step would still gain."""
    decrease_per_gradient: np.ndarray
    """What it would gain if the mean loss had a gradient of 1 along each axis."""
    gap: np.ndarray
    """The duality gap, where the intercept is penalised."""


@dataclass(frozen=True)
class Loss:
    terms: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]
    """From margins and weights: the total loss (a close lower bound will do), and each row's
    pull (minus its derivative) and curvature."""
    is_solved: Callable[[Progress], np.ndarray]
    max_iterations: int
    penalises_intercept: bool
    origin: float = 0.0
    """Margins are measured from here, where float32 is finest."""


class _Point(NamedTuple):
    coef: np.ndarray
    margins: np.ndarray
    loss: np.ndarray
    pull: np.ndarray
    curvature: np.ndarray


class OneVsRest:
    """Fits of one loss to class codes y (n,). Coefficients are (classes, r), intercept last."""

    def __init__(self, loss: Loss, data: PrincipalAxes, y: np.ndarray, weights: np.ndarray) -> None:
        classes = np.arange(y.max() + 1) if y.max() > 1 else np.array([1])
        self.signs = np.where(y == classes[:, None], np.float32(1), np.float32(-1))
        self.loss, self.data, self.weights = loss, data, weights.astype(np.float32)

    def path(self, Cs: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients at each C, and whether all classes converged there."""
        coef = np.zeros((len(self.signs), self.data.rows.shape[1]), np.float32)
        if not self.loss.penalises_intercept:
            inside, outside = (self.signs > 0) @ self.weights, (self.signs < 0) @ self.weights
            coef[:, -1] = np.log(inside / outside)
        point = self._at(coef)
        coefs, converged = [coef], []
        for C in Cs:
            penalty = self._penalty(C)
            if len(coefs) > 1:
                # The path bends little, above all once the classes are separated.
                onward = coefs[-1] - coefs[-2]
                point, _ = self._line_search(point, onward, self.signs, penalty, flatness=0.01)
            point, solved = self._minimise(point, penalty, self.loss.max_iterations)
            coefs.append(point.coef)
            converged.append(solved)
        return np.array(coefs[1:]), np.array(converged)

    def finish(self, coef: np.ndarray, C: float) -> tuple[np.ndarray, bool]:
        """Carries on from a point where the path stopped short."""
        point, solved = self._minimise(self._at(coef), self._penalty(C), FINISH_ITERATIONS)
        return point.coef, solved

    def _penalty(self, C: float) -> np.ndarray:
        penalty = np.full(self.data.rows.shape[1], 1 / C, np.float32)
        penalty[-1] *= self.loss.penalises_intercept
        return penalty

    def _at(self, coef: np.ndarray) -> _Point:
        margins = row_dots(coef, self.data.rows) * self.signs - self.loss.origin
        return _Point(coef, margins, *self.loss.terms(margins, self.weights))

    def _minimise(self, point: _Point, penalty: np.ndarray, limit: int) -> tuple[_Point, bool]:
        """A class leaves the arrays once it is solved."""
        rows, variances = self.data.rows, self.data.variances
        result = _Point(*map(np.empty_like, point))
        live, signs = np.arange(len(self.signs)), self.signs
        steps, changes = np.zeros((2, len(live), MEMORY, len(penalty)), np.float32)
        previous = np.zeros_like(point.coef)
        spread = np.minimum(variances, 1) * len(rows) ** 2
        for iteration in range(limit + 1):
            shrink = penalty * point.coef
            gradient = shrink - row_sums(point.pull * signs, rows)
            changes[live, (iteration - 1) % MEMORY] = gradient - previous
            scales = 1 / (penalty + point.curvature.sum(axis=1, keepdims=True) * variances)
            direction = _direction(gradient, scales, steps, changes, live, iteration)
            solved = self.loss.is_solved(
                Progress(
                    objective=point.loss + np.vecdot(shrink, point.coef) / 2,
                    decrease=-np.vecdot(gradient, direction) / 2,
                    decrease_per_gradient=scales @ spread / 2,
                    gap=np.vecdot(gradient, gradient) / (2 * penalty[0]),
                )
            )
            # At a tiny C, zero is as good as solved, but it ranks no row above another.
            leaving = (solved & (iteration > 0)) | (iteration == limit)
            if leaving.any():
                for kept, values in zip(result, point, strict=True):
                    kept[live[leaving]] = values[leaving]
                if leaving.all():
                    break
                point = _Point(*(values[~leaving] for values in point))
                live, signs, gradient, direction = (
                    values[~leaving] for values in (live, signs, gradient, direction)
                )
            point, step = self._line_search(point, direction, signs, penalty, flatness=0.5)
            steps[live, iteration % MEMORY], previous = step, gradient
        return result, bool(solved.all())

    def _line_search(
        self,
        start: _Point,
        direction: np.ndarray,
        signs: np.ndarray,
        penalty: np.ndarray,
        flatness: float,
    ) -> tuple[_Point, np.ndarray]:
        """Bracketed Newton steps along a line, until the slope is `flatness` of what it was."""
        shift = row_dots(direction, self.data.rows) * signs
        shift_squared = shift * shift
        shrink = penalty * direction
        penalty_slope = np.vecdot(shrink, start.coef)
        penalty_curvature = np.vecdot(shrink, direction) + np.finfo(np.float32).tiny
        _, margins, loss, pull, curvature = start
        slope = penalty_slope - np.vecdot(pull, shift)
        searching, flat = slope < 0, flatness * abs(slope)
        length = low = np.zeros_like(slope)
        high = np.full_like(slope, np.inf)
        for _ in range(LINE_SEARCH_STEPS):
            if not searching.any():
                break
            newton = length - slope / (penalty_curvature + np.vecdot(curvature, shift_squared))
            trial = np.where((low <= newton) & (newton < high), newton, (low + high) / 2)
            length = np.where(searching, trial, length)
            margins = start.margins + length[:, None] * shift
            loss, pull, curvature = self.loss.terms(margins, self.weights)
            slope = penalty_slope + length * penalty_curvature - np.vecdot(pull, shift)
            searching &= abs(slope) > flat
            low, high = np.where(slope < 0, length, low), np.where(slope > 0, length, high)
        step = length[:, None] * direction
        return _Point(start.coef + step, margins, loss, pull, curvature), step


@njit(fastmath=True)
def _direction(
    gradients: np.ndarray,
    scales: np.ndarray,
    steps: np.ndarray,
    changes: np.ndarray,
    live: np.ndarray,
    count: int,
) -> np.ndarray:
    """The two-loop recursion over the last of `count` steps and their changes of gradient."""
    directions = -gradients
    slots = np.arange(max(0, count - MEMORY), count) % MEMORY
    inverses, amounts = np.zeros(MEMORY), np.zeros(MEMORY)
    for row, k in enumerate(live):
        direction, size = directions[row], 0.0
        for slot in slots[::-1]:
            step, change = steps[k, slot], changes[k, slot]
            bend = _dot(step, change)
            inverses[slot] = 1 / bend if bend > 0 else 0
            amounts[slot] = inverses[slot] * _dot(step, direction)
            _add(direction, -amounts[slot], change)
            if size == 0 and bend > 0:
                size = bend / _dot(change, change * scales[row])
        direction *= scales[row] * np.float32(size if size else 1)
        for slot in slots:
            back = inverses[slot] * _dot(changes[k, slot], direction)
            _add(direction, amounts[slot] - back, steps[k, slot])
    return directions


@njit(fastmath=True)
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for j in range(len(a)):
        total += np.float64(a[j]) * b[j]
    return total


@njit(fastmath=True)
def _add(target: np.ndarray, amount: float, values: np.ndarray) -> None:
    for j in range(len(target)):
        target[j] += np.float32(amount) * values[j]
