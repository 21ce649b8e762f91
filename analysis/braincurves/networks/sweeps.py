"""From a builder to a sweep: build its model, check it, and keep what was compiled."""

import pickle
import random
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import keras
import numpy as np

from braincurves.core.contract import Grid, Problem, Sweep
from braincurves.core.errors import InputError
from braincurves.networks.architectures import PUBLISHED, draw_variables, is_slice
from braincurves.networks.backend import ON_GPU
from braincurves.networks.program import Program
from braincurves.networks.training import Variables, sweep_network

_PROGRAMS_KEPT = 8
_programs: dict[Hashable, Program] = {}


def sweep_published(name: str, images: bool, problem: Problem, grid: Grid) -> Sweep:
    shape, n_outputs = _signature(name, images, problem)
    # A whole batch of brain slices overflows a processor's cache.
    parts = 4 if images and is_slice(shape) and not ON_GPU else 1

    def prepare(options: dict[str, Any], rng: np.random.Generator) -> tuple[Program, Variables]:
        program = _kept(
            (name, shape, n_outputs),
            lambda: Program(PUBLISHED[name](shape, n_outputs), shape, fuse=True, parts=parts),
        )
        return program, draw_variables(program.model, rng)

    return sweep_network(prepare, problem, grid)


def sweep_builder(
    name: str, images: bool, packed: bytes, version: str, problem: Problem, grid: Grid
) -> Sweep:
    shape, n_outputs = _signature(name, images, problem)
    build = pickle.loads(packed)

    def prepare(options: dict[str, Any], rng: np.random.Generator) -> tuple[Program, Variables]:
        # A fresh model starts as its own initialisers say. The program that trains it is built
        # from one fixed seed, so that any random constant in it is the same whatever ran before.
        builder = partial(build, shape, n_outputs, **options)
        model = _seeded(builder, int(rng.integers(2**31)))
        _check(name, model, shape, n_outputs)
        key = version, shape, n_outputs, repr(options)
        weights = [variable.numpy() for variable in model.trainable_variables]
        untrained = [variable.numpy() for variable in model.non_trainable_variables]
        program = _kept(key, lambda: Program(_seeded(builder, 0), shape, fuse=False))
        return program, (weights, untrained)

    return sweep_network(prepare, problem, grid)


def _signature(name: str, images: bool, problem: Problem) -> tuple[tuple[int, ...], int]:
    """The shape of one input, and the number of outputs."""
    n_outputs = problem.n_classes or 1
    if not images:
        return problem.X.shape[1:], n_outputs
    if problem.image_shape is None:
        raise InputError(f"{name} needs images, and these data are a table. Choose mlp instead.")
    return (*problem.image_shape, 1), n_outputs


def _kept(key: Hashable, make: Callable[[], Program]) -> Program:
    _programs[key] = _programs.pop(key) if key in _programs else make()  # the last used goes last
    if len(_programs) > _PROGRAMS_KEPT:
        del _programs[next(iter(_programs))]
    return _programs[key]


def _seeded(build: Callable[[], Any], seed: int) -> Any:
    """Keras seeds itself from Python's and NumPy's global generators, which are the user's."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        keras.utils.set_random_seed(seed)
        return build()
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def _check(name: str, model: Any, shape: tuple[int, ...], n_outputs: int) -> None:
    if not isinstance(model, keras.Model) or not model.built:
        raise InputError(
            f"The builder of {name} must return a Keras model that starts with "
            "keras.Input(input_shape)."
        )
    scores = model(keras.KerasTensor((None, *shape)))
    if getattr(scores, "shape", None) != (None, n_outputs):
        raise InputError(
            f"{name} must give {n_outputs} values for each row, as one output. "
            "End it with keras.layers.Dense(n_outputs)."
        )
    last = model.layers[-1] if model.layers else model
    squashing = keras.activations.softmax, keras.activations.sigmoid
    if isinstance(last, keras.layers.Softmax) or getattr(last, "activation", None) in squashing:
        raise InputError(
            f"{name} ends in a softmax or sigmoid, but the loss takes raw scores. "
            "End it with keras.layers.Dense(n_outputs), with no activation."
        )
