"""Resampling between grids that are turned against each other.

The values are those of SciPy's `affine_transform` with the mode 'grid-constant', to the last bit,
which is why sums and products keep its order.
"""

import math

import numpy as np

from braincurves.core.compiling import njit


@njit()
def resample_oblique(
    values: np.ndarray, to_voxels: np.ndarray, shape: tuple[int, int, int], nearest: bool
) -> np.ndarray:
    """`to_voxels` takes the indices of the result to those of `values`."""
    out = np.zeros(shape[::-1], np.float32)  # files store the first axis fastest
    nx, ny, nz = values.shape
    (xi, xj, xk, x0), (yi, yj, yk, y0), (zi, zj, zk, z0) = to_voxels[:3]
    for k, j in np.ndindex(shape[2], shape[1]):
        for i in range(shape[0]):
            x = x0 + i * xi + j * xj + k * xk
            y = y0 + i * yi + j * yj + k * yk
            z = z0 + i * zi + j * zj + k * zk
            if not (-1 < x < nx and -1 < y < ny and -1 < z < nz):
                continue
            if nearest:
                a, b, c = math.floor(x + 0.5), math.floor(y + 0.5), math.floor(z + 0.5)
                if 0 <= a < nx and 0 <= b < ny and 0 <= c < nz:
                    out[k, j, i] = values[a, b, c]
                continue
            total = 0.0
            for a, across in _neighbours(x):
                for b, along in _neighbours(y):
                    for c, up in _neighbours(z):
                        if 0 <= a < nx and 0 <= b < ny and 0 <= c < nz:
                            total += values[a, b, c] * across * along * up
            out[k, j, i] = total
    return out.T


@njit()
def _neighbours(position: float) -> tuple[tuple[int, float], ...]:
    """The index on either side, with its weight."""
    below = math.floor(position)
    weight = 1 - (position - below)
    return (below, weight), (below + 1, 1 - weight)
