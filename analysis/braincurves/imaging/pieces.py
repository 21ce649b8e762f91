"""The connected pieces of every label at once, found on runs of equal voxels."""

import numpy as np

from braincurves.core.compiling import njit


class Pieces:
    """Voxels of one label above 0 that join by their faces, in the order that they are stored."""

    def __init__(self, labels: np.ndarray) -> None:
        self._shape = nx, ny, _ = labels.shape
        flat = labels.ravel("F")
        begins = np.ones(len(flat) + 1, bool)
        np.not_equal(flat[1:], flat[:-1], out=begins[1:-1])
        begins[::nx] = True
        starts = np.flatnonzero(begins)
        self._lengths, values = np.diff(starts), flat[starts[:-1]].astype(np.int32)
        first = _first_runs(starts, values, nx, ny)
        is_first = (first == np.arange(len(first))) & (values > 0)
        self._numbers = is_first.cumsum()[first] * (values > 0)
        self.labels = values[is_first]
        self.sizes = np.bincount(self._numbers, self._lengths)[1:]

    def numbered(self, numbers: np.ndarray) -> np.ndarray:
        """The volume with `numbers[i]` throughout piece i."""
        table = np.append(0, numbers).astype(np.min_scalar_type(int(numbers.max())))
        return table[self._numbers].repeat(self._lengths).reshape(self._shape, order="F")


@njit()
def _first_runs(starts: np.ndarray, values: np.ndarray, nx: int, ny: int) -> np.ndarray:
    """For each run, the first of its piece: union-find over the line and the plane before."""
    first = np.arange(len(values))
    for step, period in ((nx, nx * ny), (nx * ny, starts[-1])):
        other = 0
        for run in range(len(values)):
            if not values[run] or starts[run] % period < step:
                continue
            while starts[other + 1] <= starts[run] - step:
                other += 1
            while True:
                if values[other] == values[run]:
                    a, b = _root(first, run), _root(first, other)
                    first[max(a, b)] = min(a, b)
                if starts[other + 1] >= starts[run + 1] - step:
                    break
                other += 1
    for run in range(len(first)):
        first[run] = first[first[run]]
    return first


@njit(inline="always")
def _root(first: np.ndarray, run: int) -> int:
    while first[run] != run:
        first[run] = first[first[run]]
        run = first[run]
    return run
