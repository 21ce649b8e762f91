"""Partial correlations between parcels."""

import math
import re
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError
from braincurves.core.limits import Limit
from braincurves.imaging import drawing
from braincurves.imaging.rows import Check, Row

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": r"\s+", ".1d": r"\s+"}
_LEAST_TIME_POINTS = 10
_REMEDY = "Give a row per time point and a column per parcel."
PARCELS = Limit(2000, "parcels", _REMEDY)
PAIRS = Limit(2_000_000, "pairs of parcels", _REMEDY)
TIME_POINTS = Limit(200_000, "time points", _REMEDY)
# Four hours of 1,000 parcels, one volume in 0.72 s, are 500 MB as text with every digit.
SERIES_BYTES = Limit(10**9, "bytes a time series", _REMEDY)


@dataclass(frozen=True)
class Connectomes:
    representation = "connectomes"

    def measure(self, path: Path, work: Path) -> Row:
        table, names = _read(path)
        n_times, n_parcels = table.shape
        # A finished matrix of Fisher's z has infinity or NaN on its diagonal, which is not used.
        is_matrix = n_times == n_parcels > 1 and np.allclose(
            table, table.T, atol=1e-5, equal_nan=True
        )
        if is_matrix:
            np.fill_diagonal(table, 0)
        if not np.isfinite(table).all():
            raise InputError("has missing values. Remove those parcels from every file.")
        if min(table.shape) == 1:
            return _ready_made(table.ravel())
        if is_matrix:
            return _row(table, names, "a matrix")
        if n_times < _LEAST_TIME_POINTS:
            raise InputError(
                f"has {n_times:,} rows and {n_parcels:,} columns. Give a row per time point "
                f"({_LEAST_TIME_POINTS} or more) and a column per parcel."
            )
        if (steps := np.diff(table[:, 0])).min() > 0.9 * steps.max() > 0:
            raise InputError(
                "has a first column that rises evenly, as the time does. Remove it from every file."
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
    check = Check(layout=f"{form} of {len(matrix)} parcels", parcels=", ".join(names or ()))
    edges = matrix[first, second]
    columns = np.strings.add(np.strings.add(labels[first], "__"), labels[second])
    return Row(check, drawing.heat_map(as_matrix(edges)), edges, columns)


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
        SERIES_BYTES.check(path.stat().st_size, "is so large that it")
        if suffix == ".npy":
            table = np.atleast_2d(np.load(path, mmap_mode="r"))
            if table.ndim > 2 or not table.size or table.dtype.kind not in "biuf":
                raise ValueError("not a table")
            _check_size(*table.shape)
            return np.array(table, float), []
        _check_size(*_text_shape(path, _SEPARATORS[suffix]))
        cells = pd.read_csv(path, sep=_SEPARATORS[suffix], header=None, comment="#", dtype=str)
        # Only a closing separator leaves an empty column. Any other is a missing parcel.
        cells = cells.iloc[:, :-1] if cells.iloc[:, -1].isna().all() else cells
        if not _is_header(cells.iloc[0]):
            return np.array(cells, float), []
        # A first column with no name holds the rows' names or numbers.
        cells = cells.iloc[:, 1:] if pd.isna(cells.iat[0, 0]) else cells
        return np.array(cells.iloc[1:], float), [str(name) for name in cells.iloc[0]]
    except InputError:
        raise
    except (OSError, EOFError, ValueError, TypeError, IndexError, StopIteration) as error:
        cause = getattr(error, "strerror", None) or "it is not a table of numbers"
        raise InputError(f"cannot be read: {cause}. {_REMEDY}") from None


def _text_shape(path: Path, separator: str) -> tuple[int, int]:
    """The lines after the first, and the cells of the first, counted only as far as any limit."""
    with path.open(encoding="utf-8") as file:
        lines = filter(None, (line.partition("#")[0].strip(" ,\t\n") for line in file))
        width = len(re.split(separator, next(lines), maxsplit=PAIRS.most))
        return sum(1 for _ in islice(lines, PAIRS.most + 1)), width


def _check_size(n_rows: int, n_columns: int) -> None:
    if min(n_rows, n_columns) <= 1:
        PAIRS.check(max(n_rows, n_columns), "is so long that it")
    else:
        PARCELS.check(n_columns, "has so many columns that it")
        TIME_POINTS.check(n_rows, "has so many rows that it")


def _is_header(line: pd.Series) -> bool:
    """Words, or the rising whole numbers of an atlas's labels."""
    cells = line.dropna()
    numbers = pd.to_numeric(cells, errors="coerce")
    labels = cells.str.fullmatch(r"\d+(\.0)?").all() and (np.diff(numbers) > 0).all()
    return bool(len(cells) and (numbers.isna().all() or labels))
