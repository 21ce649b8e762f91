"""Choosing a point of a model's grid, which grows where the winner lies on its edge."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from braincurves.core.contract import Grid, Problem, Sweep, grid_points

_MOST_FINISHES = 3
_MOST_EXTENSIONS = 8
_LEAST_GAIN = 0.001

Judge = Callable[[np.ndarray], np.ndarray]
"""Scores outputs, along their last axis, on the rows that make a choice."""


class Choice(NamedTuple):
    point: dict[str, Any]
    outputs: np.ndarray
    score: float
    converged: bool
    at_edge: tuple[str, ...]
    """The axes on which nothing beyond the point was tried."""
    held_out: np.ndarray | None = None


class Tuner:
    """A model on one training set. Several judges can choose, and share the fits.

    What one judge chooses never depends on what another has asked for.
    """

    def __init__(
        self,
        sweep: Callable[[Problem, Grid], Sweep],
        problem: Problem,
        grid: Grid,
        open_axes: Sequence[str] = (),
    ) -> None:
        self._sweep, self._problem, self._grid, self._open_axes = sweep, problem, grid, open_axes
        self.sweep = sweep(problem, grid)
        self._points = grid_points(grid)
        self._solved = np.isfinite(self.sweep.outputs).all(axis=1)
        self._outputs = self.sweep.outputs[self._solved]
        self._finish = cache(self.sweep.finish) if self.sweep.finish else None
        self._beyond: dict[tuple, Tuner] = {}

    @property
    def updates(self) -> int:
        return self.sweep.updates + sum(tuner.updates for tuner in self._beyond.values())

    def choose(self, judge: Judge) -> Choice | None:
        """The best point, unless every one failed. A tie goes to the first."""
        scores = np.full(len(self._points), np.nan)
        scores[self._solved] = judge(self._outputs)
        if (best := self._best(scores.copy(), judge)) is None:
            return None
        choice = best
        for axis in self._open_axes:
            values, value = self._grid[axis], best.point[axis]
            if len(values) > 1 and value in (values[0], values[-1]):
                inside = scores[[point[axis] != value for point in self._points]]
                factor = values[0] / values[1] if value == values[0] else values[1] / values[0]
                choice = self._extended(choice, axis, factor, np.fmax.reduce(inside), judge)
        return choice

    def _best(self, scores: np.ndarray, judge: Judge) -> Choice | None:
        """A winner that stopped at its cap is fitted on. That may cost it the lead, so the choice
        is made again, and in the end only among points that are not half fitted.
        """
        sweep = self.sweep
        converged = (
            np.ones(len(scores), bool) if sweep.converged is None else sweep.converged.copy()
        )
        finished: dict[int, np.ndarray] = {}
        if self._finish is not None:
            while len(finished) < _MOST_FINISHES and not np.isnan(scores).all():
                best = int(np.nanargmax(scores))
                if converged[best] or best in finished:
                    break
                finished[best], converged[best] = self._finish(best)
                scores[best] = judge(finished[best])
            scores[~converged & ~np.isin(np.arange(len(scores)), list(finished))] = np.nan
        if not np.isfinite(scores).any():
            return None
        best = int(np.nanargmax(scores))
        point = self._points[best]
        # An axis of up to three values is a set of choices, with no range beyond it to explore.
        at_edge = tuple(
            axis
            for axis, values in self._grid.items()
            if len(values) > 3 and any(point[axis] is values[end] for end in (0, -1))
        )
        held_out = None if sweep.held_out is None else sweep.held_out[best]
        outputs = finished.get(best, sweep.outputs[best])
        return Choice(point, outputs, float(scores[best]), bool(converged[best]), at_edge, held_out)

    def _extended(
        self, choice: Choice, axis: str, factor: float, before: float, judge: Judge
    ) -> Choice:
        """Step on along one axis for as long as the last step gained."""
        for _ in range(_MOST_EXTENSIONS):
            if not choice.score > before + _LEAST_GAIN:
                break
            value = choice.point[axis]
            further = round(value * factor) if isinstance(value, int) else value * factor
            trial = self._alone(choice.point | {axis: further or value}).choose(judge)
            if trial is None:
                break
            if trial.score <= choice.score:
                return choice._replace(at_edge=tuple(a for a in choice.at_edge if a != axis))
            before, choice = choice.score, trial._replace(at_edge=choice.at_edge)
        return choice

    def _alone(self, point: dict[str, Any]) -> Tuner:
        key = tuple(point.values())
        if key not in self._beyond:
            grid = {axis: [value] for axis, value in point.items()}
            self._beyond[key] = Tuner(self._sweep, self._problem, grid)
        return self._beyond[key]
