"""Rows on their principal axes, which leaves every L2-penalised linear fit unchanged.

There the features are uncorrelated, so a diagonal preconditions well, and they are never more
than the rows.
"""

import numpy as np
from numba.extending import register_jitable
from scipy.linalg import eigh

from braincurves.core.compiling import njit

CACHE_LINE = 16  # float32 values
BLOCK = 256  # rows


class PrincipalAxes:
    """`rows` is (n, r), float32: the rotated training rows, some padding, and a column of ones.

    `data` is X (n, p), or with `is_gram` its dot products (n, n).
    """

    def __init__(self, data: np.ndarray, *, is_gram: bool = False) -> None:
        if is_gram:
            values, vectors = eigh(data.astype(float).T, driver="evd", overwrite_a=True)
            # Smaller eigenvalues are the rounding error of the dot products.
            kept = values > np.finfo(np.float32).eps * values[-1]
            self.axes = (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)
        else:
            products = data.T @ data
            # A feature that is always 0, as at an image's border, needs no axis.
            used = np.flatnonzero(products.diagonal())
            self.axes = np.zeros((len(products), len(used)), products.dtype)
            self.axes[used] = eigh(products[np.ix_(used, used)], driver="evd", overwrite_a=True)[1]
        count = self.axes.shape[1]
        self.rows = _aligned_zeros(len(data), CACHE_LINE * (count // CACHE_LINE + 1))
        if is_gram:
            self.rows[:, :count] = self.axes * values[kept].astype(np.float32)
        else:
            np.matmul(data, self.axes, out=self.rows[:, :count])
        self.rows[:, -1] = 1
        self.variances = np.einsum("ij,ij->j", self.rows, self.rows) / len(data)

    def scores(self, queries: np.ndarray, coef: np.ndarray) -> np.ndarray:
        """(..., m, k) scores of coef (..., k, r), for queries in the form that `data` had."""
        flat = coef.reshape(-1, coef.shape[-1])
        scores = flat[:, : self.axes.shape[1]] @ self.axes.T @ queries.T
        # At a tiny C, the intercept would swamp the rest in float32.
        scores = scores + flat[:, -1:].astype(float)
        return scores.reshape(*coef.shape[:-1], len(queries)).swapaxes(-1, -2)


@register_jitable
def _aligned_zeros(n: int, width: int) -> np.ndarray:
    """Rows that fill whole cache lines make the two products below about 1.5 times as fast."""
    buffer = np.zeros(n * width + CACHE_LINE, np.float32)
    start = -np.int64(buffer.ctypes.data // buffer.itemsize) % CACHE_LINE
    return buffer[start : start + n * width].reshape(n, width)


# BLAS repacks the large matrix for each product, which with so few classes costs more than the
# arithmetic. These read it once, in place, and are two to four times as fast.


@njit(fastmath=True)
def row_dots(coef: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`coef @ rows.T`, two by four at a time. At an edge, the last row is repeated."""
    aligned = _aligned_zeros(len(coef), rows.shape[1])
    aligned += coef
    out = np.empty((len(coef), len(rows)), np.float32)
    # Memory delivers four long streams faster than one.
    last, step = len(rows) - 1, (len(rows) + 3) // 4
    for i0 in range(step):
        i1, i2, i3 = min(i0 + step, last), min(i0 + 2 * step, last), min(i0 + 3 * step, last)
        for k0 in range(0, len(coef), 2):
            k1 = min(k0 + 1, len(coef) - 1)
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = np.float32(0)
            for j in range(rows.shape[1]):
                a, b = aligned[k0, j], aligned[k1, j]
                x0, x1, x2, x3 = rows[i0, j], rows[i1, j], rows[i2, j], rows[i3, j]
                a0, a1, a2, a3 = a0 + a * x0, a1 + a * x1, a2 + a * x2, a3 + a * x3
                b0, b1, b2, b3 = b0 + b * x0, b1 + b * x1, b2 + b * x2, b3 + b * x3
            out[k0, i0], out[k0, i1], out[k0, i2], out[k0, i3] = a0, a1, a2, a3
            out[k1, i0], out[k1, i1], out[k1, i2], out[k1, i3] = b0, b1, b2, b3
    return out


@njit(fastmath=True)
def row_sums(amounts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`amounts @ rows`, two by eight at a time, passing over rows whose two amounts are 0."""
    n, width = rows.shape
    out = _aligned_zeros(len(amounts) + 1, width)
    # Where many classes use each row, a block must stay in the fastest cache between them.
    block = 8 if np.count_nonzero(amounts[:, :BLOCK]) > 3 * BLOCK else BLOCK
    used = np.zeros(block, np.int64)
    firsts, seconds = np.zeros(block, np.float32), np.zeros(block, np.float32)
    for start in range(0, n, block):
        for k0 in range(0, len(amounts), 2):
            k1, count = min(k0 + 1, len(amounts) - 1), 0
            for i in range(start, min(start + block, n)):
                used[count], firsts[count], seconds[count] = i, amounts[k0, i], amounts[k1, i]
                count += (amounts[k0, i] != 0) | (amounts[k1, i] != 0)
            for spare in range(count, count + -count % 8):
                used[spare], firsts[spare], seconds[spare] = start, 0, 0
            for i in range(0, count, 8):
                at, a, b = _eight(used, i), _eight(firsts, i), _eight(seconds, i)
                for j in range(width):
                    first, second = out[k0, j], out[k0 + 1, j]
                    for place in range(8):
                        first += a[place] * rows[at[place], j]
                        second += b[place] * rows[at[place], j]
                    out[k0, j], out[k0 + 1, j] = first, second
    return out[:-1]


@njit(inline="always")
def _eight(a: np.ndarray, i: int) -> tuple:
    """As a tuple, they stay in registers."""
    return a[i], a[i + 1], a[i + 2], a[i + 3], a[i + 4], a[i + 5], a[i + 6], a[i + 7]
