"""A 3D ResNet (Hara et al., 2018) that sees a region in both hemispheres."""

import math
from functools import lru_cache
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from braincurves.core.contract import Grid, Problem, Sweep
from braincurves.networks.program import Program
from braincurves.networks.training import Variables, sweep_network

Tensor = Any


def sweep_resnet(problem: Problem, grid: Grid) -> Sweep:
    def prepare(options: dict[str, Any], rng: np.random.Generator) -> tuple[Program, Variables]:
        program = _program(problem.image_shape, **options)
        weights = [_draw(variable, rng) for variable in program.model.trainable_variables]
        untrained = [_draw(variable, rng) for variable in program.model.non_trainable_variables]
        return program, (weights, untrained)

    return sweep_network(prepare, problem, grid)


@lru_cache(maxsize=2)
def _program(shape: tuple[int, ...], width: int, stages: int, blocks: int) -> Program:
    """One compilation serves every region."""
    return Program(paired_resnet(shape, width, stages, blocks), shape, fuse=False)


def paired_resnet(shape: tuple[int, ...], width: int, stages: int, blocks: int) -> keras.Model:
    """Each of two crops goes through the same ResNet, and a dense layer joins them.

    A width of 64 with 4 stages of 2 blocks is ResNet-18. All three axes are space, so all have the
    same strides, where the original spares time.
    """
    pair = keras.Input(shape)
    crops = ops.reshape(pair, (-1, *shape[1:], 1))
    x = _max_pool(ops.relu(_convolution(crops, width, size=7, stride=2)))
    for stage in range(stages):
        for block in range(blocks):
            x = _residual_block(x, width * 2**stage, stride=2 if stage and not block else 1)
    both = ops.reshape(ops.mean(x, axis=(1, 2, 3)), (-1, shape[0] * x.shape[-1]))
    joined = layers.Dense(x.shape[-1], activation="relu")(both)
    return keras.Model(pair, layers.Dense(1)(joined))


class Convolution3D(keras.Layer):
    """What `Conv3D(padding="same", use_bias=False)` computes, as a 2D convolution.

    The third axis joins the channels, and the kernel becomes a band. JAX on a CPU runs this about
    ten times as fast as a 3D convolution, for all the products with zeros.
    """

    def __init__(self, filters: int, size: int, stride: int) -> None:
        super().__init__()
        self.filters, self.size, self.stride = filters, size, stride

    def build(self, input_shape: tuple[int, ...]) -> None:
        shape = (*[self.size] * 3, input_shape[-1], self.filters)
        self.kernel = self.add_weight(shape, name="kernel")

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        sides = (-(-side // self.stride) for side in input_shape[1:4])
        return input_shape[0], *sides, self.filters

    def call(self, inputs: Tensor) -> Tensor:
        _, height, width, depth, channels = inputs.shape
        sides = self.compute_output_shape(inputs.shape)[1:]
        margin = max((sides[2] - 1) * self.stride + self.size - depth, 0) // 2
        source, result, tap = np.indices((depth, sides[2], self.size))
        band = (source == result * self.stride + tap - margin).astype(np.float32)
        kernel = ops.einsum("srk,ijkcf->ijscrf", band, self.kernel)
        outputs = ops.conv(
            ops.reshape(inputs, (-1, height, width, depth * channels)),
            ops.reshape(kernel, (self.size, self.size, depth * channels, -1)),
            strides=self.stride,
            padding="same",
            data_format="channels_last",
        )
        return ops.reshape(outputs, (-1, *sides))


def _convolution(x: Tensor, filters: int, size: int, stride: int) -> Tensor:
    x = Convolution3D(filters, size, stride)(x)
    # Keras's momentum of 0.99 would lag behind for most of a short schedule.
    return layers.BatchNormalization(momentum=0.9, epsilon=1e-5)(x)


def _residual_block(x: Tensor, filters: int, stride: int) -> Tensor:
    branch = _convolution(ops.relu(_convolution(x, filters, 3, stride)), filters, 3, 1)
    return ops.relu(branch + (x if stride == 1 else _convolution(x, filters, 1, stride)))


def _max_pool(x: Tensor) -> Tensor:
    """Windows of 3×3×3, two apart, over values that are not negative.

    The gradient of a pooling layer is a scatter, which a GPU does not add up in a fixed order.
    """
    shape = list(x.shape[1:])
    for axis, length in enumerate(shape[:3]):
        inner, shape[axis] = math.prod(shape[axis + 1 :]), -(-length // 2)
        lines = ops.pad(ops.reshape(x, (-1, length, inner)), [(0, 0), (0, length % 2), (0, 0)])
        even, odd = ops.split(ops.reshape(lines, (-1, shape[axis], 2 * inner)), 2, axis=2)
        before = ops.pad(odd, [(0, 0), (1, 0), (0, 0)])[:, :-1]
        x = ops.maximum(ops.maximum(before, even), odd)
    return ops.reshape(x, (-1, *shape))


def _draw(variable: keras.Variable, rng: np.random.Generator) -> np.ndarray:
    """He's start, drawn by NumPy so that it is the same on every back end.

    The output starts at 0, which is the training mean.
    """
    shape = tuple(variable.shape)
    if variable.name == "kernel" and shape[-1] > 1:
        return rng.standard_normal(shape, np.float32) * np.float32(np.sqrt(2 / np.prod(shape[:-1])))
    return np.full(shape, variable.name in ("gamma", "moving_variance"), np.float32)
