"""Features that come as a matrix, which stays on disk for as long as it is used whole."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from braincurves.data.dataset import image_shape_of
from braincurves.data.mapped import MappedMatrix
from braincurves.data.tables.table import Table

_VALUES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Block:
    """Features, with a row for each row of the cohort."""

    X: np.ndarray | MappedMatrix
    names: tuple[str, ...]
    """Empty where they have none, as with voxels."""
    representation: str = "features"
    image_shape: tuple[int, ...] | None = None

    def rows(self, rows: np.ndarray) -> Block:
        return replace(
            self, X=self.X.subset(rows) if isinstance(self.X, MappedMatrix) else self.X[rows]
        )

    def pieces(self) -> Iterator[np.ndarray]:
        n_rows, width = self.X.shape
        yield from (
            self.X[rows].astype(np.float32, copy=False)
            for rows in np.array_split(np.arange(n_rows), 1 + n_rows * width // _VALUES_AT_ONCE)
        )

    def count_missing_and_infinite(self) -> np.ndarray:
        """(2, rows): how many of each row's features are missing, and how many are infinite."""
        with np.errstate(over="ignore"):
            counts = [[kind(p).sum(axis=1) for kind in (np.isnan, np.isinf)] for p in self.pieces()]
        return np.hstack(counts)


def matrix_names(table: Table) -> list[str]:
    assert table.matrix is not None
    width = math.prod(table.matrix.shape[1:])
    return list(table.matrix_columns) or [f"{table.representation}_{at}" for at in range(width)]


def matrix_block(table: Table, rows: np.ndarray, keep: np.ndarray) -> Block:
    """Some rows of a table's matrix, and the columns marked in `keep`. One mark may serve all."""
    matrix = table.matrix
    assert matrix is not None
    X: np.ndarray | MappedMatrix
    if isinstance(matrix, MappedMatrix):
        X, shape = matrix.subset(rows), matrix.stored_shape[1:]
    else:
        in_order = np.array_equal(rows, np.arange(len(matrix)))  # then it needs no copy
        X, shape = (matrix if in_order else matrix[rows]).reshape(len(rows), -1), matrix.shape[1:]
    block = Block(X, tuple(table.matrix_columns), table.representation, image_shape_of(shape))
    if keep.all():
        return block
    kept = tuple(np.array(matrix_names(table))[keep].tolist())
    return Block(
        np.vstack([piece[:, keep] for piece in block.pieces()]), kept, block.representation
    )


def side_by_side(blocks: list[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    every_row = np.arange(blocks[0].X.shape[0])
    names = [
        block.names or [f"{block.representation}_{at}" for at in range(block.X.shape[1])]
        for block in blocks
    ]
    return Block(
        np.hstack([block.X[every_row] for block in blocks]),
        tuple(name for some in names for name in some),
        "+".join(dict.fromkeys(block.representation for block in blocks)),
    )
