"""A kernel's Taylor series to degree 2, which is the whole of the polynomial kernel.

It multiplies a vector through the products of the p features, for n × p² operations in place of
the n² × p that making the kernel takes.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from braincurves.solvers.kernels import Kernel

_ROWS_AT_A_TIME = 1024


class Quadratic(NamedTuple):
    """K(x, z) = exp(−decay (x·x + z·z)) (constant + linear x·z + square (x·z)²)."""

    constant: float
    linear: float
    square: float
    decay: float = 0.0

    @classmethod
    def of(cls, kernel: Kernel) -> Self:
        name, gamma, coef0 = kernel
        if name == "rbf":
            return cls(1.0, 2 * gamma, 2 * gamma**2, decay=gamma)
        if name == "poly":
            return cls(coef0**2, 2 * gamma * coef0, gamma**2)
        level = math.tanh(coef0)
        slope = gamma * (1 - level**2)
        return cls(level, slope, -level * gamma * slope)

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        dots = (rows @ columns.T).astype(float)
        series = self.constant + dots * (self.linear + dots * self.square)
        return self._scales(rows) * series * self._scales(columns).T

    def apply(self, rows: np.ndarray, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
        """K(rows, columns) @ values, where `values` is (columns, k)."""
        values = values * self._scales(columns)
        total = np.tile(self.constant * values.sum(axis=0), (len(rows), 1))
        for k, vector in enumerate(values.T.astype(np.float32)):
            first, second = np.zeros(rows.shape[1]), np.zeros((rows.shape[1],) * 2)
            for part in parts(columns):
                first += vector[part] @ columns[part]
                second += (columns[part].T * vector[part]) @ columns[part]
            first, second = (self.linear * first).astype("f4"), (self.square * second).astype("f4")
            for part in parts(rows):
                total[part, k] += np.vecdot(rows[part] @ second + first, rows[part])
        return total * self._scales(rows)

    def _scales(self, rows: np.ndarray) -> np.ndarray:
        return np.exp(-self.decay * np.vecdot(rows, rows).astype(float))[:, None]


def parts(rows: np.ndarray) -> list[slice]:
    return [slice(at, at + _ROWS_AT_A_TIME) for at in range(0, len(rows), _ROWS_AT_A_TIME)]
