"""Layers that compute what Keras's own do, in forms that XLA compiles well.

Inside `Convolutions`, images are (channels, height, width, batch). With the batch last, every
shift, maximum and mask runs over whole vectors, and a convolution is one matrix product.
"""

from typing import Any

import keras
import numpy as np
from keras import ops

Tensor = Any
_CORNERS = ((0, 0), (0, 1), (1, 0), (1, 1))

# Winograd's F(2×2, 3×3): what a window's pixels, a kernel and their products are multiplied by.
_ALONG_A_LINE = (
    np.array([[1, 0, -1, 0], [0, 1, 1, 0], [0, -1, 1, 0], [0, 1, 0, -1]]),
    np.array([[2, 0, 0], [1, 1, 1], [1, -1, 1], [0, 0, 2]]) / 2,
    np.array([[1, 1, 1, 0], [0, 1, -1, -1]]),
)
_PIXELS, _KERNEL, _PRODUCTS = (np.kron(line, line).astype(np.float32) for line in _ALONG_A_LINE)
_PIXELS = _PIXELS.reshape(16, 2, 2, 2, 2).swapaxes(2, 3).reshape(16, 16)  # corner by corner


class HalfDropout(keras.Layer):
    """Dropout at a rate of 0.5. A mask is a hash of a counter, and the same on every back end."""

    def build(self, input_shape: tuple[int, ...]) -> None:
        self.counter = self.add_weight(
            shape=(), initializer="zeros", dtype="uint32", trainable=False, name="counter"
        )

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return input_shape

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        if not training:
            return inputs
        size = int(np.prod(inputs.shape))
        places = ops.reshape(ops.cast(ops.arange(size), "uint32"), inputs.shape)
        bits = places * np.uint32(0x9E3779B9) + _scramble(ops.convert_to_tensor(self.counter))
        self.counter.assign_add(np.uint32(1))
        return ops.where(_scramble(bits) < np.uint32(2**31), 2 * inputs, 0.0)


def _scramble(bits: Tensor) -> Tensor:
    """MurmurHash3's finaliser: each bit that goes in changes half of those that come out."""
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        bits = ops.bitwise_xor(bits, bits // np.uint32(2**shift)) * np.uint32(factor)
    return bits


class Convolutions(keras.Layer):
    """Blocks of an unpadded 3×3 convolution, ReLU and 2×2 max pooling, flattened.

    With `average`, the last block ends in a global average instead. Images have one channel.
    """

    def __init__(self, filters: tuple[int, ...], average: bool) -> None:
        super().__init__()
        self.filters, self.average = filters, average

    def build(self, input_shape: tuple[int, ...]) -> None:
        self.blocks = [
            (self.add_weight((3, 3, before, after)), self.add_weight((after,), "zeros"))
            for before, after in zip((1, *self.filters), self.filters, strict=False)
        ]

    def sides(self, side: int) -> tuple[int, int]:
        """How many pixels along one side of an image reach the output, and that side's size there.

        Pooling drops an odd row, so a border goes unseen. A side under 16 would leave next to
        nothing, and counts as padded with three zeros at each end.
        """
        scale = 2 ** (len(self.filters) - self.average)
        border = 2 * (scale - 1) + 2 * scale * self.average
        last = max(1, (side + 6 * (side < 16) - border) // scale)
        return last * scale + border, last

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        places = self.sides(input_shape[1])[1] * self.sides(input_shape[2])[1]
        return input_shape[0], self.filters[-1] * (1 if self.average else places)

    def call(self, inputs: Tensor) -> Tensor:
        height, width = (self.sides(side)[0] for side in inputs.shape[1:3])
        images = ops.transpose(_centre(inputs, height, width), (3, 1, 2, 0))
        for block, (kernel, bias) in enumerate(self.blocks, start=1):
            offset = ops.reshape(bias, (-1, 1, 1, 1))
            if self.average and block == len(self.blocks):
                images = ops.relu(_convolve(images, kernel) + offset)
                return ops.transpose(ops.mean(images, axis=(1, 2)))
            # The bias and ReLU keep order, so they can follow the pooling, on a quarter as much.
            images = ops.relu(_largest_corner(_convolve_corners(images, kernel)) + offset)
        return ops.reshape(ops.transpose(images, (3, 1, 2, 0)), (inputs.shape[0], -1))


def _centre(inputs: Tensor, height: int, width: int) -> Tensor:
    """The middle of each image, so that an unseen border is shared between both sides."""
    rows, columns = max(0, height - inputs.shape[1]), max(0, width - inputs.shape[2])
    padding = [(0, 0), *((extra // 2, extra - extra // 2) for extra in (rows, columns)), (0, 0)]
    padded = ops.pad(inputs, padding)
    top, left = (padded.shape[1] - height) // 2, (padded.shape[2] - width) // 2
    return padded[:, top : top + height, left : left + width]


def _convolve(images: Tensor, kernel: Tensor) -> Tensor:
    channels, height, width, batch = images.shape
    shifted = [images[:, i : i + height - 2, j : j + width - 2] for i in range(3) for j in range(3)]
    patches = ops.reshape(ops.stack(shifted), (9 * channels, -1))
    product = ops.matmul(ops.transpose(ops.reshape(kernel, (9 * channels, -1))), patches)
    return ops.reshape(product, (-1, height - 2, width - 2, batch))


def _corners(images: Tensor) -> Tensor:
    """(4, channels, height / 2, width / 2, batch): each corner of every pooling window."""
    channels, height, width, batch = images.shape
    windows = ops.reshape(images, (channels, height // 2, 2, width // 2, 2, batch))
    corners = ops.transpose(windows, (2, 4, 0, 1, 3, 5))
    return ops.reshape(corners, (4, channels, height // 2, width // 2, batch))


def _convolve_corners(images: Tensor, kernel: Tensor) -> Tensor:
    """`_corners(_convolve(images, kernel))`, in 16 products for each pooling window instead of 36.

    A window sees 4×4 pixels.
    """
    pixels = _corners(images)
    _, channels, height, width, batch = pixels.shape
    windows = ops.stack([pixels[:, :, i : i + height - 1, j : j + width - 1] for i, j in _CORNERS])
    windows = ops.reshape(windows, (16, -1))
    kernels = ops.matmul(_KERNEL, ops.reshape(ops.swapaxes(kernel, 2, 3), (9, -1)))
    if channels == 1:  # copying is the main cost, so the three products become one
        corners = ops.einsum("cp,pf,pq->cfq", _PRODUCTS, kernels, _PIXELS)
        corners = ops.matmul(ops.reshape(corners, (-1, 16)), windows)
    else:
        windows = ops.reshape(ops.matmul(_PIXELS, windows), (16, channels, -1))
        products = ops.matmul(ops.reshape(kernels, (16, -1, channels)), windows)
        corners = ops.matmul(_PRODUCTS, ops.reshape(products, (16, -1)))
    return ops.reshape(corners, (4, -1, height - 1, width - 1, batch))


@ops.custom_gradient
def _largest_corner(corners: Tensor) -> Any:
    a, b, c, d = (corners[corner] for corner in range(4))
    largest = ops.maximum(ops.maximum(a, b), ops.maximum(c, d))

    def backward(upstream: Tensor) -> Tensor:
        first = ops.where(
            a == largest, 0, ops.where(b == largest, 1, ops.where(c == largest, 2, 3))
        )
        chosen = first[None] == ops.reshape(ops.arange(4), (4, 1, 1, 1, 1))
        return ops.where(chosen, upstream[None], 0.0)

    return largest, backward
