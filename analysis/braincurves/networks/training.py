"""Training a network at each point of a grid, with early stopping."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from keras import ops, tree

from braincurves.core.contract import Grid, Problem, Sweep, class_outputs, grid_points
from braincurves.core.schedule import Schedule
from braincurves.networks.backend import ON_GPU
from braincurves.networks.program import Epoch, Program, Rows, State

Variables = tuple[list[Any], list[Any]]
"""A model's trainable and non-trainable values."""

Prepare = Callable[[dict[str, Any], np.random.Generator], tuple[Program, Variables]]
"""From a builder's options and a source of chance to a program and the values to start from."""

# Each new shape is compiled anew. So rows are evaluated in equal chunks (six hold the published
# 650), and small training sets are padded to one length with rows that no batch names.
_LONGEST_CHUNK, _CHUNK_STEP = 112, 16
_PADDED_ROWS, _PADDED_VALUES = 8192, 2**23


class Fit(NamedTuple):
    best: Variables | None
    """None if no epoch had a finite validation loss."""
    updates: int
    stopped_early: bool


def sweep_network(prepare: Prepare, problem: Problem, grid: Grid) -> Sweep:
    n_train, n_features = problem.X.shape
    length = max(n_train, min(_PADDED_ROWS, _PADDED_VALUES // n_features))
    training = _on_device(Rows(problem.X, _targets(problem.y, problem), problem.weights), length)
    n_validation = len(problem.validation_y)
    chunk = min(_LONGEST_CHUNK, -(-n_validation // _CHUNK_STEP) * _CHUNK_STEP)
    # Rows past validation have no target and no weight.
    answers = _targets(problem.validation_y, problem), problem.validation_weights
    queries = [
        _on_device(Rows(*(a[start : start + chunk] for a in (problem.queries, *answers))), chunk)
        for start in range(0, len(problem.queries), chunk)
    ]
    validation = queries[: -(-n_validation // chunk)]

    outputs, fits = [], []
    for point in grid_points(grid):
        schedule = Schedule(**{axis: point.pop(axis) for axis in Schedule._fields})
        # Every point starts from the same weights and sees the same batches and masks.
        for_start, for_order = np.random.default_rng(problem.seed).spawn(2)
        program, start = prepare(point, for_start)
        order = _batches(n_train, schedule, for_order)
        best, *fit = fit_network(program, start, training, order, validation, schedule)
        fits.append(fit)
        outputs.append(np.full(len(problem.queries), np.nan))
        if best is not None:
            scores = [program.evaluate(*best, rows)[0] for rows in queries]
            outputs[-1][:] = class_outputs(np.concatenate(scores)[: len(problem.queries)])
    updates, converged = zip(*fits, strict=True)
    return Sweep(
        np.array(outputs),
        np.array(converged),
        updates=sum(updates),
        device="gpu" if ON_GPU else "cpu",
    )


def fit_network(
    program: Program,
    start: Variables,
    training: Rows,
    order: Iterator[np.ndarray],
    validation: list[Rows],
    schedule: Schedule,
) -> Fit:
    """As in Keras, the validation loss that steers the schedule includes the L2 penalty."""
    weights, untrained = tree.map_structure(ops.convert_to_tensor, start)
    zeros = [ops.convert_to_tensor(np.zeros(weight.shape, np.float32)) for weight in weights]
    state = State(weights, untrained, zeros, zeros, _scalar(0))
    total_weight = sum(np.asarray(chunk.weights).mean() for chunk in validation)
    rate, l2 = schedule.learning_rate, _scalar(schedule.l2)
    best, lowest, stale, updates = None, np.inf, 0, 0
    for batches in islice(order, schedule.epochs):
        padded = ops.convert_to_tensor(_pad(batches, schedule.most_updates, np.int32))
        count = ops.convert_to_tensor(np.int32(len(batches)))
        state = program.train(count, state, Epoch(training, padded, _scalar(rate), l2))
        updates += len(batches)
        losses = [program.evaluate(*state[:2], chunk)[1] for chunk in validation]
        squares = program.kernel_squares(state.weights)
        loss = sum(map(float, losses)) / total_weight + schedule.l2 * float(squares)
        if loss < lowest:
            best, lowest, stale = (state.weights, state.untrained), loss, 0
            continue
        stale += 1
        if stale == schedule.stop_after:
            return Fit(best, updates, stopped_early=True)
        if stale % schedule.halve_after == 0:
            rate = min(rate, max(rate / 2, schedule.least_learning_rate))
    return Fit(best, updates, stopped_early=False)


def _batches(n_train: int, schedule: Schedule, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Each epoch's (updates, batch size) rows, cut from an endless run of shuffled passes."""
    needed = schedule.epoch_updates(n_train) * schedule.batch_size
    waiting = np.empty(0, int)
    while True:
        passes = -((len(waiting) - needed) // n_train)
        waiting = np.concatenate([waiting, *(rng.permutation(n_train) for _ in range(passes))])
        yield waiting[:needed].reshape(-1, schedule.batch_size)
        waiting = waiting[needed:]


def _targets(y: np.ndarray, problem: Problem) -> np.ndarray:
    return np.eye(problem.n_classes)[y] if problem.n_classes else y[:, None]


def _on_device(rows: Rows, length: int) -> Rows:
    return Rows(*(ops.convert_to_tensor(_pad(values, length, np.float32)) for values in rows))


def _pad(values: np.ndarray, length: int, dtype: type) -> np.ndarray:
    if len(values) == length:
        return np.asarray(values, dtype)
    padded: np.ndarray = np.zeros((length, *values.shape[1:]), dtype)
    padded[: len(values)] = values
    return padded


def _scalar(value: float) -> Any:
    return ops.convert_to_tensor(np.float32(value))
