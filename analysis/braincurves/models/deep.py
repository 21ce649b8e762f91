"""Keras networks as models: their grids, schedules and costs. Keras loads only when one runs."""

import inspect
from collections.abc import Callable
from functools import partial
from pickle import PicklingError
from typing import Any, NamedTuple

import numpy as np

from braincurves.errors import InputError
from braincurves.models.contract import Cost, Grid, Model, Shape, Sweep, grid_points
from braincurves.models.fingerprint import fingerprint
from braincurves.study import Profile, Task

_VERSION = "1"
_BUILDER_VERSION = "2"  # of the way in which a user's network is built and trained
_TASKS: tuple[Task, ...] = ("classification", "regression")


class Schedule(NamedTuple):
    """How one network is trained. Each field is an axis of its grid, and so in its cell's key."""

    l2: float = 0.0
    epochs: int = 160
    least_updates: int = 500
    most_updates: int = 500
    batch_size: int = 32
    learning_rate: float = 1e-3
    least_learning_rate: float = 1e-6
    halve_after: int = 3
    """Epochs without a better validation loss until the learning rate halves."""
    stop_after: int = 10

    def epoch_updates(self, n_train: int) -> int:
        """One pass over the training set, within the bounds."""
        return min(max(-(-n_train // self.batch_size), self.least_updates), self.most_updates)


_SCHEDULES = {
    "quick": Schedule(epochs=10, least_updates=40, most_updates=200, stop_after=3),
    "standard": Schedule(epochs=60, least_updates=50),
    "paper": Schedule(),
}
# The standard subsets are a factor of 10 or 100 apart, and leave out the values that tell least:
# 10^-0.5 shrinks the dense network to a constant, and 1e-7 differs from 1e-5 by less than a seed.
_DENSE_L2 = {
    "quick": [1e-3],
    "standard": [1e-1, 1e-2, 1e-3, 1e-4],
    "paper": [10 ** (-quarters / 4) for quarters in range(2, 17)],
}
_CONVOLUTIONAL_L2 = {"quick": [1e-5], "standard": [1e-3, 1e-5], "paper": [1e-3, 1e-5, 1e-7, 0.0]}


def from_keras(
    name: str, build: Callable[..., Any], grid: Grid | None = None, *, images: bool = False
) -> Model:
    """A deep model from `build(input_shape, n_outputs)`, which returns a Keras model of raw scores.

    It is trained as `cnn` is. An axis of `grid` that names a field of `Schedule`, such as `l2`,
    replaces the profile's, and any other goes to `build` as a keyword. With `images`, the input
    shape is the image's and then one channel; otherwise it is the number of features.
    """
    axes = {axis: _axis(name, axis, values) for axis, values in (grid or {}).items()}
    options = [axis for axis in axes if axis not in Schedule._fields]
    try:
        if hasattr(build, "layers"):
            raise TypeError("it is a model, and each fit needs a new one")
        inspect.signature(build).bind((), 1, **dict.fromkeys(options))
    except TypeError as error:
        arguments = ", ".join(["input_shape", "n_outputs", *options])
        raise InputError(
            f"The builder of {name} must be a function of ({arguments}): {error}."
        ) from None
    import cloudpickle

    # As bytes, the builder stays as its version describes it, and loads no Keras until it runs.
    try:
        packed = cloudpickle.dumps(build)
    except (TypeError, PicklingError) as error:
        raise InputError(
            f"The builder of {name} cannot be sent to a worker: {error}. "
            "Create that object inside the builder."
        ) from None
    version = f"{_VERSION}.{_BUILDER_VERSION}-{fingerprint(build)}" + "-images" * images
    return Model(
        name,
        "deep",
        _TASKS,
        sweep=partial(_sweep, "sweep_builder", name, images, packed, version),
        grid=partial(_grid, _CONVOLUTIONAL_L2, axes),
        cost=partial(_cost, _convolutional_update if images else _dense_update),
        version=version,
        needs_images=images,
        is_network=True,
        open_axes={} if "l2" in axes else {"l2": 0},
    )


def _axis(name: str, axis: str, values: Any) -> list[Any]:
    if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
        raise InputError(f"The grid of {name} needs a list of values for '{axis}'.")
    plain = [value.item() if isinstance(value, np.generic) else value for value in values]
    if axis in Schedule._fields:
        whole = isinstance(Schedule._field_defaults[axis], int)
        kinds = int if whole else (int, float)
        if not all(isinstance(value, kinds) and whole <= value < np.inf for value in plain):
            kind = "whole numbers from 1" if whole else "numbers from 0"
            raise InputError(f"In the grid of {name}, '{axis}' takes {kind}, not {plain}.")
    return plain


def _grid(l2: dict[str, list[float]], own_axes: Grid, profile: Profile) -> Grid:
    schedule = {axis: [value] for axis, value in _SCHEDULES[profile.name]._asdict().items()}
    return {**schedule, "l2": l2[profile.name], **own_axes}


def _sweep(function: str, *arguments: Any) -> Sweep:
    from braincurves.networks import sweeps

    return getattr(sweeps, function)(*arguments)


def _dense_update(n_features: int) -> Cost:
    n_weights = 800 * (n_features + 800)
    return Cost(1.6e-9 * n_weights, 50 * n_weights)


def _convolutional_update(n_pixels: int) -> Cost:
    return Cost((1.8e-6 if n_pixels < 64**2 else 5e-6) * n_pixels, 4e4 * n_pixels)


def _cost(update: Callable[[int], Cost], shape: Shape, grid: Grid) -> Cost:
    one = update(shape.n_features)
    updates = 0.0
    for point in grid_points(grid):
        schedule = Schedule(*(point[axis] for axis in Schedule._fields))
        validation = shape.n_queries / 2 / schedule.batch_size / 3  # a third of the work a row
        epochs = min(schedule.epochs, 4 * schedule.stop_after)
        updates += epochs * (schedule.epoch_updates(shape.n_train) + validation)
    data = 8 * (shape.n_train + shape.n_queries) * shape.n_features
    return Cost(updates * one.seconds, 9e8 + one.bytes + data)  # TensorFlow itself is most of it


def _published(name: str, images: bool) -> Model:
    return Model(
        name,
        "deep",
        _TASKS,
        sweep=partial(_sweep, "sweep_published", name, images),
        grid=partial(_grid, _CONVOLUTIONAL_L2 if images else _DENSE_L2, {}),
        cost=partial(_cost, _convolutional_update if images else _dense_update),
        version=_VERSION,
        needs_images=images,
        is_network=True,
        open_axes={"l2": 0},
    )


MODELS: list[Model] = [
    _published("mlp", images=False),
    _published("cnn", images=True),
    _published("cnn-gap", images=True),
]
