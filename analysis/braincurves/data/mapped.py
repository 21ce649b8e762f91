"""A matrix that stays on disk, inside an uncompressed .npz file."""

import math
import struct
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

_BYTES_PER_MAP = 2**26


@dataclass(frozen=True, eq=False)
class MappedMatrix:
    """Rows are read on demand, and workers receive the path instead of the values."""

    path: Path
    offset: int
    dtype: np.dtype
    stored_shape: tuple[int, ...]
    """As saved. Axes after the first are flattened into features."""
    rows: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), math.prod(self.stored_shape[1:])

    def subset(self, rows: np.ndarray) -> MappedMatrix:
        return replace(self, rows=self.rows[rows])

    def __getitem__(self, index: np.ndarray | tuple[np.ndarray, slice]) -> np.ndarray:
        rows, columns = index if isinstance(index, tuple) else (index, slice(None))
        stored_rows, width = self.rows[rows], self.shape[1]
        values = np.empty((len(stored_rows), len(range(width)[columns])), np.float32)
        step = max(1, _BYTES_PER_MAP // (width * self.dtype.itemsize))
        for start in range(0, len(values), step):
            # A fresh map for each block: pages count as our memory for as long as they are mapped.
            stored = np.memmap(
                self.path, self.dtype, "r", self.offset, (self.stored_shape[0], width)
            )
            values[start : start + step] = stored[stored_rows[start : start + step], columns]
        return values


def map_member(path: Path, name: str) -> MappedMatrix | None:
    """An .npz file's array, or None if it is stored in a way that cannot be mapped."""
    with zipfile.ZipFile(path) as archive:
        member = archive.getinfo(f"{name}.npy")
    if member.compress_type != zipfile.ZIP_STORED:
        return None
    with path.open("rb") as file:
        # A zip member's local header is 30 bytes, and ends with the lengths of two more fields.
        file.seek(member.header_offset + 26)
        file.seek(sum(struct.unpack("<HH", file.read(4))), 1)
        if np.lib.format.read_magic(file) != (1, 0):
            return None
        shape, column_major, dtype = np.lib.format.read_array_header_1_0(file)
        if column_major or dtype.kind not in "biuf" or len(shape) < 2:
            return None
        if math.prod(shape) * dtype.itemsize > member.file_size:
            raise ValueError(f"{name} is shorter than its header says")
        return MappedMatrix(path.resolve(), file.tell(), dtype, shape, np.arange(shape[0]))
