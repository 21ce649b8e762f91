"""A kernel that is too large to hold, made a block at a time from the features."""

import numpy as np

from braincurves.core import limits
from braincurves.solvers.kernels import Kernel, Products, fill_kernel
from braincurves.solvers.quadratic import Quadratic

SIDE = 512
"""Of a block, which then stays in the processor's cache while it is used."""


class KernelBlocks:
    """Like every matrix of `kernels`, its blocks hold the kernel less `constant`."""

    def __init__(self, kernel: Kernel, X: np.ndarray) -> None:
        self.kernel, self.X = kernel, X
        self._usual_norm = float(np.einsum("ij,ij->", X, X, dtype=float) / len(X))
        self._kept: dict[tuple[int, int], np.ndarray] = {}
        self.constant = self.fill(X[:1], X[:1], np.empty((1, 1), np.float32))

    def fill(self, rows: np.ndarray, columns: np.ndarray, out: np.ndarray) -> float:
        """Writes the kernel between two sets of features into the corner of `out`."""
        norms = (np.einsum("ij,ij->i", each, each) for each in (rows, columns))
        return fill_kernel(self.kernel, Products(rows @ columns.T, *norms), out, self._usual_norm)

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        block = np.empty((len(rows), len(columns)), np.float32)
        self.fill(rows, columns, block)
        return block

    def apply(self, rows: np.ndarray, chosen: np.ndarray, values: np.ndarray) -> np.ndarray:
        """K(rows, X[chosen]) @ values, without the constant. `values` is (chosen, k)."""
        if polynomial := self._shortcut(len(rows), *values.shape):
            return polynomial.apply(rows, self.X[chosen], values)
        total = np.zeros((len(rows), values.shape[1]))
        for start in range(0, len(chosen), SIDE):
            columns = self.X[chosen[start : start + SIDE]]
            part = values[start : start + SIDE].astype(np.float32)
            for at in range(0, len(rows), SIDE):
                total[at : at + SIDE] += self.between(rows[at : at + SIDE], columns) @ part
        return total

    def multiply(self, values: np.ndarray) -> np.ndarray:
        """K @ values (n, k), with the constant. Each block serves both triangles, and as many as
        fit are kept for the next call."""
        total = np.tile(self.constant * values.sum(axis=0), (len(values), 1))
        if polynomial := self._shortcut(len(values), *values.shape):
            return total + polynomial.apply(self.X, self.X, values)
        values = values.astype(np.float32)
        for i in range(0, len(values), SIDE):
            for j in range(0, i + 1, SIDE):
                rows, columns = slice(i, i + SIDE), slice(j, j + SIDE)
                if (block := self._kept.get((i, j))) is None:
                    block = self.between(self.X[rows], self.X[columns])
                    if len(self._kept) * 4 * SIDE**2 < limits.KEPT_BYTES:
                        self._kept[i, j] = block
                total[rows] += block @ values[columns]
                if j < i:
                    total[columns] += block.T @ values[rows]
        return total

    @property
    def is_worth_a_copy(self) -> bool:
        """Whether the kernel is near its series to degree 2, and far slower to multiply by."""
        is_near = self.kernel.name != "poly" and self.kernel.gamma * self._usual_norm < 0.5
        return is_near and limits.are_passes_slow(*self.X.shape)

    def _shortcut(self, n_rows: int, n_columns: int, n_vectors: int) -> Quadratic | None:
        is_faster = n_vectors * self.X.shape[1] * (n_rows + n_columns) < n_rows * n_columns
        if self.kernel.name == "poly" and is_faster:
            return Quadratic.of(self.kernel)._replace(constant=0)
        return None
