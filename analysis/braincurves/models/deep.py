"""Keras networks as models: their grids, schedules and costs. Keras loads only when one runs."""

import inspect
from collections.abc import Callable
from functools import partial
from pickle import PicklingError
from typing import Any

import numpy as np

from braincurves.core.contract import Cost, Grid, Model, Shape, Sweep, grid_points
from braincurves.core.errors import InputError
from braincurves.core.schedule import Schedule
from braincurves.core.study import Profile, Task
from braincurves.models.code_hash import code_hash

_VERSION = "1"
_BUILDER_VERSION = "2"  # of the way in which a user's network is built and trained
_TASKS: tuple[Task, ...] = ("classification", "regression")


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
    """Make a deep model of a Keras network. It is trained as `cnn` is.

    Parameters
    ----------
    name : str
        What the model is called in scores and charts.
    build : callable
        ``build(input_shape, n_outputs)`` returns a new Keras model whose last layer has no
        activation. Do not compile or fit it.
    grid : dict of lists, optional
        The values to try. An axis of the training schedule, such as ``l2`` or ``epochs``, replaces
        the profile's. Any other goes to `build` as a keyword.
    images : bool, default False
        Whether the input is an image with one channel, and not a row of features.

    Returns
    -------
    Model
        To be listed in the ``models`` of `learning_curves`.

    Examples
    --------
    >>> import braincurves
    >>> def build(input_shape, n_outputs, width):
    ...     import keras
    ...     hidden = keras.layers.Dense(width, activation="relu")
    ...     last = keras.layers.Dense(n_outputs)
    ...     return keras.Sequential([keras.Input(input_shape), hidden, last])
    >>> braincurves.from_keras("shallow", build, {"width": [32, 256]}).family
    'deep'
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
    except NameError as error:
        raise InputError(
            f"The builder of {name} has a type annotation whose {error}. Put it in quotes."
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
    version = f"{_VERSION}.{_BUILDER_VERSION}-{code_hash(build)}" + "-images" * images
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


def _published(name: str, description: str, images: bool) -> Model:
    return Model(
        name,
        "deep",
        _TASKS,
        sweep=partial(_sweep, "sweep_published", name, images),
        grid=partial(_grid, _CONVOLUTIONAL_L2 if images else _DENSE_L2, {}),
        cost=partial(_cost, _convolutional_update if images else _dense_update),
        version=_VERSION,
        description=description,
        image_axes=2,
        needs_images=images,
        is_network=True,
        open_axes={"l2": 0},
    )


MODELS: list[Model] = [
    _published("mlp", "a fully connected network", images=False),
    _published("cnn", "a convolutional network", images=True),
    _published("cnn-gap", "a convolutional network with global average pooling", images=True),
]
