"""Partial correlations between parcels."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from braincurves.errors import InputError
from braincurves.imaging import drawing
from braincurves.imaging.rows import Check, Row

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": r"\s+", ".1d": r"\s+"}
_LEAST_TIME_POINTS = 10
_MOST_PARCELS = 2000


@dataclass(frozen=True)
class Connectomes:
    representation = "connectomes"

    def measure(self, path: Path, work: Path) -> Row:
        table, names = _read(path)
        if not np.isfinite(table).all():
            raise InputError("has missing values. Remove those parcels from every file.")
        if 1 in table.shape:
            return _ready_made(table.ravel())
        n_times, n_parcels = table.shape
        if n_times == n_parcels and np.allclose(table, table.T, atol=1e-5):
            return _row(table, names, "a matrix")
        if n_times < _LEAST_TIME_POINTS or n_parcels > _MOST_PARCELS:
            raise InputError(
                f"has {n_times:,} rows and {n_parcels:,} columns. Give a row per time point "
                f"({_LEAST_TIME_POINTS} or more) and a column per parcel."
            )
        if flat := np.count_nonzero(np.ptp(table, axis=0) == 0):
            raise InputError(
                f"has no signal in {flat} of its {n_parcels} parcels, whose correlations are "
                "undefined. To keep it, remove those parcels from every file."
            )
        row = _row(partial_correlations(table), names, "time series")
        # One person's partial correlations look like noise. Artefacts show in the full ones.
        return replace(row, picture=drawing.heat_map(np.corrcoef(table.T)))


def partial_correlations(series: np.ndarray) -> np.ndarray:
    """Fisher's z of each pair given all others, from (time, parcels), shrunk by Ledoit-Wolf."""
    from sklearn.covariance import ledoit_wolf

    precision = np.linalg.inv(ledoit_wolf(series / series.std(axis=0))[0])
    scale = np.sqrt(np.diag(precision))
    partial = -precision / np.outer(scale, scale)
    np.fill_diagonal(partial, 0)
    return np.arctanh(partial)


def as_matrix(edges: np.ndarray) -> np.ndarray:
    """The symmetric matrix whose upper triangle, row by row, is `edges`."""
    from scipy.spatial.distance import squareform

    return squareform(edges)


def _row(matrix: np.ndarray, names: list[str], form: str) -> Row:
    first, second = np.triu_indices(len(matrix), 1)
    labels = np.array(names or [str(number + 1) for number in range(len(matrix))])
    # Named parcels must come in one order, so the names are part of the layout.
    layout = f"{form} of {len(matrix)} parcels" + (f" named {', '.join(names)}" if names else "")
    edges = matrix[first, second]
    columns = np.strings.add(np.strings.add(labels[first], "__"), labels[second])
    return Row(Check(layout=layout), drawing.heat_map(as_matrix(edges)), edges, columns)


def _ready_made(edges: np.ndarray) -> Row:
    """A triangle on one line, as UK Biobank gives it. Its order is the publisher's."""
    if math.isqrt(8 * len(edges) + 1) ** 2 != 8 * len(edges) + 1:
        raise InputError(
            f"has one line of {len(edges):,} numbers, which are not all pairs of any number of "
            "parcels. Check that it is complete."
        )
    return Row(Check(layout=f"{len(edges):,} edges"), drawing.heat_map(as_matrix(edges)), edges)


def _read(path: Path) -> tuple[np.ndarray, list[str]]:
    """The numbers, and the parcels' names if there is a header."""
    suffix = path.suffix.lower()
    if suffix != ".npy" and suffix not in _SEPARATORS:
        raise InputError(
            "is not a table of parcel time series. Give .1D, .txt, .tsv, .csv or .npy files."
        )
    try:
        if suffix == ".npy":
            table = np.atleast_2d(np.load(path, mmap_mode="r")).astype(float)
            if table.ndim > 2 or not table.size:
                raise ValueError("not a table")
            return table, []
        cells = pd.read_csv(path, sep=_SEPARATORS[suffix], header=None, comment="#", dtype=str)
        cells = cells.dropna(axis="columns", how="all")
        if not _is_header(cells.iloc[0]):
            return cells.to_numpy(float), []
        # A first column with no name holds the rows' names or numbers.
        cells = cells.iloc[:, 1:] if pd.isna(cells.iat[0, 0]) else cells
        return cells.iloc[1:].to_numpy(float), [str(name) for name in cells.iloc[0]]
    except (OSError, EOFError, ValueError, TypeError, IndexError) as error:
        cause = getattr(error, "strerror", None) or "it is not a table of numbers"
        raise InputError(
            f"cannot be read: {cause}. Give a row per time point and a column per parcel."
        ) from None


def _is_header(line: pd.Series) -> bool:
    """Words, or the rising whole numbers of an atlas's labels."""
    cells = line.dropna()
    numbers = pd.to_numeric(cells, errors="coerce")
    labels = cells.str.fullmatch(r"\d+(\.0)?").all() and (np.diff(numbers) > 0).all()
    return bool(numbers.isna().all() or labels)
