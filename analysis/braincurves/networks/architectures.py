"""The three networks of Schulz et al. (2019). Each returns raw scores: the loss has the softmax."""

from collections.abc import Callable
from functools import partial

import keras
import numpy as np

from braincurves.core.errors import InputError
from braincurves.networks.layers import Convolutions, HalfDropout


def is_slice(input_shape: tuple[int, ...]) -> bool:
    """Whether an image is as large as a brain slice, and so gets two more blocks."""
    return min(input_shape[:2]) >= 64


def mlp(input_shape: tuple[int, ...], n_outputs: int) -> keras.Model:
    return keras.Sequential(
        [
            keras.Input(input_shape),
            keras.layers.Dense(800, activation="relu"),
            HalfDropout(),
            keras.layers.Dense(800, activation="relu"),
            HalfDropout(),
            keras.layers.Dense(n_outputs),
        ]
    )


def cnn(input_shape: tuple[int, ...], n_outputs: int, average: bool = False) -> keras.Model:
    if len(input_shape) != 3:
        raise InputError(
            f"cnn and cnn-gap take two-dimensional images, and these are {input_shape[:-1]}. "
            "Extract slices, or choose mlp."
        )
    filters = (16, 32, 64, 128) if is_slice(input_shape) else (16, 32)
    return keras.Sequential(
        [
            keras.Input(input_shape),
            Convolutions(filters, average),
            HalfDropout(),
            keras.layers.Dense(128, activation="relu"),
            HalfDropout(),
            keras.layers.Dense(n_outputs),
        ]
    )


PUBLISHED: dict[str, Callable] = {"mlp": mlp, "cnn": cnn, "cnn-gap": partial(cnn, average=True)}


def draw_variables(model: keras.Model, rng: np.random.Generator) -> tuple[list, list]:
    """Keras's default start, Glorot kernels and zero biases, and the dropout counters.

    NumPy draws them, so that a fit starts from the same point on every back end.
    """

    def draw(shape: tuple[int, ...]) -> np.ndarray:
        if len(shape) == 1:
            return np.zeros(shape, np.float32)
        limit = np.sqrt(6 / (np.prod(shape[:-2]) * (shape[-2] + shape[-1])))
        return (2 * rng.random(shape, np.float32) - 1) * np.float32(limit)

    weights = [draw(tuple(variable.shape)) for variable in model.trainable_variables]
    return weights, [rng.integers(2**32, dtype=np.uint32) for _ in model.non_trainable_variables]
