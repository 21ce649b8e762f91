"""One stored cell against its recomputation."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from braincurves.core.contract import Grid, Problem, Sweep, as_json, grid_points
from braincurves.core.threads import one_thread
from braincurves.engine.evaluate import Evaluator, Failure, Outcome
from braincurves.engine.plan import Cell
from braincurves.engine.run import Run
from braincurves.protocol.steps import SlopePerLevel

TOLERANCE, NETWORK_TOLERANCE = 0.005, 0.02
_MOST_RESTARTS = 9
_SCORES = {"val_score": "validation", "test_score": "test"}
Row = Mapping[str, Any]


def check_cell(run: Run, stored: Row) -> tuple[bool, str]:
    """Whether a row of scores.csv comes out again, and what was seen."""
    # Not by key, which changes with the last bit of the data.
    cells = {(cell.model.name, cell.n_train, cell.split): cell for cell in run.cells}
    cell = cells.get((stored["model"], stored["n_train"], stored["split"]))
    if cell is None:
        return False, "the study has no such fit."
    tolerance = NETWORK_TOLERANCE if cell.model.family == "deep" else TOLERANCE
    fresh = _fit(run, cell)
    if isinstance(fresh, Failure):
        return False, fresh.reason
    if not _differs(stored, [fresh], tolerance):
        return True, _side_by_side(stored, fresh)
    if cell.model.is_network:
        # Over a long fit, another processor's rounding grows to matter as another start does.
        fits = [fresh]
        for restart in range(1, _MOST_RESTARTS + 1):
            fit = _fit(run, _restarted(cell, restart))
            fits += [] if isinstance(fit, Failure) else [fit]
            if not _differs(stored, fits, tolerance):
                chance = f"within the range of {len(fits)} starts of this network"
                return True, f"{_side_by_side(stored, fresh)}, {chance}"
    elif fresh["params"] != stored["params"] and _ties(run, cell, stored["params"]):
        # Rounding can tip a near-tie on validation to a point with quite another test score.
        # The stored point is then as good a choice, but it must still give the stored scores.
        held = _fit(run, _held_to(cell, stored["params"]))
        if not isinstance(held, Failure) and not _differs(stored, [held], tolerance):
            tie = f"at the stored point, which ties on validation with {fresh['params']}"
            return True, f"{_side_by_side(stored, held)} {tie}"
    points = f"stored at {stored['params']}, now at {fresh['params']}"
    return False, f"{_side_by_side(stored, fresh)}, beyond {tolerance}; {points}"


def _fit(run: Run, cell: Cell) -> Row | Failure:
    parts: dict[str, Outcome] = {}
    evaluate = Evaluator(run.dataset, run.design, run.study.seed, parts)
    with one_thread():
        for each in (*cell.parts, cell):
            outcome = evaluate(each, run.splits[cell.split])
            if isinstance(outcome, Failure):
                return Failure(f"{each.model.name} failed: {outcome.reason}")
            parts[each.key] = outcome
    return parts[cell.key].row


def _ties(run: Run, cell: Cell, params: str) -> bool:
    """Whether that point is as good as today's choice, which is made before any site's slope."""
    cell = replace(cell, steps=tuple(s for s in cell.steps if not isinstance(s, SlopePerLevel)))
    chosen, held = _fit(run, cell), _fit(run, _held_to(cell, params))
    if isinstance(chosen, Failure) or isinstance(held, Failure):
        return False
    return abs(chosen["val_score"] - held["val_score"]) <= TOLERANCE


def _differs(stored: Row, fits: list[Row], tolerance: float) -> bool:
    """Whether a score is outside the fits' range. A fixed split may have no test score."""

    def nearest(name: str) -> float:
        scores = [fit.get(name, np.nan) for fit in fits]
        # Clipped as it is, a missing score would stay missing, and so match any fit.
        return np.clip(np.nan_to_num(stored[name]), min(scores), max(scores))

    return not all(
        np.isclose(stored[name], nearest(name), 0, tolerance, equal_nan=True) for name in _SCORES
    )


def _side_by_side(stored: Row, fresh: Row) -> str:
    return ", ".join(
        f"{label} {stored[name]:.4f} -> {fresh[name]:.4f}"
        for name, label in _SCORES.items()
        if name in fresh
    )


def _restarted(cell: Cell, restart: int) -> Cell:
    """The cell on the same rows and features, with other initial weights, batches and masks."""

    def sweep(problem: Problem, grid: Grid) -> Sweep:
        seed = int(np.random.default_rng([problem.seed, restart]).integers(2**30))
        return cell.model.sweep(replace(problem, seed=seed), grid)

    parts = tuple(_restarted(part, restart) for part in cell.parts)
    return replace(cell, model=replace(cell.model, sweep=sweep), parts=parts)


def _held_to(cell: Cell, params: str) -> Cell:
    """The cell with one point to choose. The whole grid is swept, as fits start from each other."""

    def sweep(problem: Problem, grid: Grid) -> Sweep:
        whole = cell.model.sweep(problem, grid)
        width = {"components": problem.X.shape[1]}  # an axis where a reduction has several sizes
        chosen = [params in map(as_json, (point, width | point)) for point in grid_points(grid)]
        return replace(whole, outputs=np.where(np.array(chosen)[:, None], whole.outputs, np.nan))

    stored = json.loads(params)
    if any(stored[axis] not in cell.grid[axis] for axis in cell.open_axes):  # the grid had grown
        return replace(cell, grid={axis: [stored[axis]] for axis in cell.grid}, open_axes=())
    return replace(cell, model=replace(cell.model, sweep=sweep, screened_sweep=None), open_axes=())
