"""Kernel matrices from dot products, accurate in float32 at any gamma.

At a small gamma a kernel is nearly constant, and rounding would erase all that tells one row from
another. So the matrices here hold each kernel *less a constant*, by formulas that never form the
sum. A model with an intercept ignores that constant, and one without adds it back in float64.
"""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy import float32, int32

from braincurves.core.compiling import njit

KernelName = Literal["rbf", "poly", "sigmoid"]

compiled = njit(error_model="numpy", fastmath={"contract"})
inlined = njit(inline="always", error_model="numpy", fastmath={"contract"})

# Smaller exponentials count as zero, which keeps slow subnormal numbers out of the solvers.
LOWEST_EXPONENT = -50.0
TAYLOR_TERMS = tuple(np.float32(1 / math.factorial(power)) for power in range(7, 0, -1))
LN2_HIGH = 0.693359375  # Few enough digits that its multiples are exact in float32.
LN2_LOW = math.log(2) - LN2_HIGH


class Kernel(NamedTuple):
    """As in scikit-learn. The polynomial has degree 2."""

    name: KernelName
    gamma: float
    coef0: float = 0.0


Paths = Sequence[tuple[Kernel, np.ndarray]]
"""Each kernel with its rising values of C."""


class Products(NamedTuple):
    """Dot products (r, c) of two sets of rows, and each set's squared lengths, all float32."""

    dots: np.ndarray
    row_norms: np.ndarray
    column_norms: np.ndarray

    def among(self, rows: np.ndarray) -> Products:
        """Of some rows with each other, where the columns are the rows."""
        norms = self.row_norms[rows]
        return Products(_square_part(self.dots, rows), norms, norms)


class Features(NamedTuple):
    """Rows whose dot products are too many to hold, and are made for a few rows at a time."""

    X: np.ndarray

    def products(self, other: Features) -> Products:
        norms = (np.einsum("ij,ij->i", each.X, each.X) for each in (self, other))
        return Products(self.X @ other.X.T, *norms)


@compiled
def _square_part(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    part = np.empty((rows.size, rows.size), matrix.dtype)
    for r in range(rows.size):
        for c in range(rows.size):
            part[r, c] = matrix[rows[r], rows[c]]
    return part


def fill_kernel(
    kernel: Kernel, products: Products, out: np.ndarray, usual_norm: float | None = None
) -> float:
    """Writes the kernel less a constant into `out[:, :c]`, and returns that constant.

    The constant depends on the kernel and on the rows' mean squared length, or `usual_norm`.
    """
    if kernel.name == "poly":
        _fill_poly(products.dots, float32(kernel.gamma), float32(kernel.coef0), out)
        return kernel.coef0**2
    if kernel.name == "sigmoid":
        constant = math.tanh(kernel.coef0)
        _fill_sigmoid(products.dots, float32(kernel.gamma), float32(constant), out)
        return constant
    usual_norm = products.row_norms.mean() if usual_norm is None else usual_norm
    constant = float(kernel.gamma * usual_norm < 0.5)
    _fill_rbf(*products, float32(kernel.gamma), float32(constant), out)
    return constant


@inlined
def _exp_minus(x: Any, constant: float32) -> float32:
    """exp(x) − constant, as exact near 0 as expm1. Unlike the C library's, it vectorises."""
    bounded = min(max(x, float32(LOWEST_EXPONENT)), float32(-LOWEST_EXPONENT))
    doublings = np.rint(bounded * float32(1 / math.log(2)))
    rest = bounded - doublings * float32(LN2_HIGH) - doublings * float32(LN2_LOW)
    series = float32(0)
    for term in TAYLOR_TERMS:
        series = series * rest + term
    power = np.int32((int32(doublings) + 127) << 23).view(float32)
    power = power if x > float32(LOWEST_EXPONENT) else float32(0)
    return power * rest * series + (power - constant)


@compiled
def _fill_rbf(
    dots: np.ndarray,
    row_norms: np.ndarray,
    column_norms: np.ndarray,
    gamma: float32,
    constant: float32,
    out: np.ndarray,
) -> None:
    for r in range(dots.shape[0]):
        source, target, norm = dots[r], out[r], row_norms[r]
        for c in range(source.size):
            distance = max(norm + column_norms[c] - float32(2) * source[c], float32(0))
            target[c] = _exp_minus(-gamma * distance, constant)


@compiled
def _fill_poly(dots: np.ndarray, gamma: float32, coef0: float32, out: np.ndarray) -> None:
    for r in range(dots.shape[0]):
        source, target = dots[r], out[r]
        for c in range(source.size):
            scaled = gamma * source[c]
            target[c] = scaled * (scaled + float32(2) * coef0)


@compiled
def _fill_sigmoid(dots: np.ndarray, gamma: float32, constant: float32, out: np.ndarray) -> None:
    """tanh(x + coef0) − t = (1 − t²) e / (2 + (1 + t) e), for t = tanh(coef0), e = expm1(2x)."""
    one, two = float32(1), float32(2)
    for r in range(dots.shape[0]):
        source, target = dots[r], out[r]
        for c in range(source.size):
            e = _exp_minus(two * gamma * source[c], one)
            target[c] = (one - constant * constant) * e / (two + (one + constant) * e)
