"""The one gate for files of parcels: text, NumPy, MATLAB and CIFTI, as numbers and labels."""

import re
import zlib
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from xml.parsers.expat import ExpatError

import nibabel as nib
import numpy as np
import pandas as pd
from nibabel.cifti2 import BrainModelAxis, Cifti2HeaderError, ParcelsAxis, SeriesAxis
from nibabel.filebasedimages import ImageFileError
from nibabel.spatialimages import HeaderDataError
from scipy import sparse
from scipy.io.matlab import MatReadError, loadmat, whosmat

from braincurves.core.errors import InputError, listing
from braincurves.core.limits import Limit

REMEDY = "Give a row per time point and a column per parcel, or add --parcels rows."
PARCELS = Limit(2000, "parcels", REMEDY)
PAIRS = Limit(2_000_000, "pairs of parcels", REMEDY)
TIME_POINTS = Limit(200_000, "time points", REMEDY)
# Four hours of 1,000 parcels, one volume in 0.72 s, are 500 MB as text with every digit.
SERIES_BYTES = Limit(10**9, "bytes a time series", REMEDY)
_TEXT_SUFFIXES = (".1d", ".txt", ".tsv", ".csv")
_UNREADABLE = (
    OSError, EOFError, ValueError, TypeError, IndexError, zlib.error,
    MatReadError, ImageFileError, HeaderDataError, Cifti2HeaderError, ExpatError,
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class ParcelTable:
    values: np.ndarray
    columns: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()
    """Labels of parcels, on whichever sides the file has them. Time points have none."""


def read_parcels(path: Path, variable: str | None, in_rows: bool) -> ParcelTable:
    """An InputError's message follows the file's name. `in_rows` says which limits apply."""
    suffix = path.suffix.lower()
    if suffix not in (*_TEXT_SUFFIXES, ".npy", ".mat", ".nii"):
        raise InputError(
            "is not a table of parcels. Export time series or a matrix as .1D, .txt, .tsv, .csv, "
            ".npy, .mat, .ptseries.nii or .pconn.nii."
        )
    try:
        if suffix == ".nii":
            return _read_cifti(path)
        SERIES_BYTES.check(path.stat().st_size, "is so large that it")
        if suffix == ".mat":
            return _read_matlab(path, variable, in_rows)
        if suffix == ".npy":
            mapped = np.atleast_2d(np.load(path, mmap_mode="r"))
            _check_size(mapped.shape, in_rows)
            return ParcelTable(_as_numbers(mapped))
        return _labelled(_read_cells(path, in_rows))
    except InputError:
        raise
    except _UNREADABLE as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or not a table of numbers"
        raise InputError(f"cannot be read: {cause}. Export it again.") from None


def _check_size(shape: tuple[int, ...], in_rows: bool) -> None:
    n_times, n_parcels = reversed(shape) if in_rows else shape
    if min(shape) <= 1:
        PAIRS.check(max(shape), "is so long that it")
    else:
        PARCELS.check(n_parcels, "has so many parcels that it")
        TIME_POINTS.check(n_times, "has so many time points that it")


def _as_numbers(array: np.ndarray) -> np.ndarray:
    if not array.size or array.dtype.kind not in "biuf":
        raise ValueError("not a table")
    return np.array(array, float)


def _read_cifti(path: Path) -> ParcelTable:
    image = nib.load(path)
    if not isinstance(image, nib.Cifti2Image):
        raise InputError(
            "holds voxels, not parcels. Average them in each parcel of an atlas first, as "
            "nilearn's NiftiLabelsMasker does."
        )
    axes = [image.header.get_axis(number) for number in range(image.ndim)]
    if any(isinstance(axis, BrainModelAxis) for axis in axes):
        raise InputError(
            "is dense CIFTI, with a value for each vertex and not for each parcel. Run wb_command "
            "-cifti-parcellate IN.dtseries.nii ATLAS.dlabel.nii COLUMN OUT.ptseries.nii first."
        )
    if len(axes) != 2 or not all(isinstance(axis, ParcelsAxis | SeriesAxis) for axis in axes):
        raise InputError("is CIFTI with no time series or matrix. Give .ptseries or .pconn files.")
    rows, columns = (tuple(a.name.tolist()) if isinstance(a, ParcelsAxis) else () for a in axes)
    _check_size(image.shape, not columns)
    SERIES_BYTES.check(path.stat().st_size, "is so large that it")
    return ParcelTable(image.get_fdata(), columns, rows)


def _read_matlab(path: Path, variable: str | None, in_rows: bool) -> ParcelTable:
    """The variable of numbers, with labels if one cell array has a text for each parcel."""
    try:
        held = whosmat(str(path))
    except NotImplementedError:
        raise InputError(
            "is a MATLAB v7.3 file. Load it in MATLAB, and export it with save(file, '-v7')."
        ) from None
    arrays = {
        name: shape
        for name, shape, kind in held
        if len(shape) == 2 and max(shape) > 1 and kind not in ("cell", "char", "struct")
    }
    variable = _chosen_variable(arrays, variable)
    shape = arrays[variable]
    _check_size(shape, in_rows)
    lists = [
        name
        for name, size, kind in held
        if kind == "cell" and min(size) == 1 < max(size) and max(size) in shape
    ]
    content = loadmat(str(path), variable_names=[variable, *lists], squeeze_me=True, spmatrix=False)
    array = content[variable]
    values = _as_numbers(array.toarray() if sparse.issparse(array) else array).reshape(shape)
    texts = [tuple(content[n]) for n in lists if all(isinstance(t, str) for t in content[n])]
    # Beside the parcels' names there may be those of their networks, which repeat.
    labels = next((names for names in texts if len(set(names)) == len(names)), ())
    if len(labels) == shape[1]:
        return ParcelTable(values, columns=labels)
    return ParcelTable(values, rows=labels)


def _chosen_variable(shapes: dict[str, tuple[int, ...]], wanted: str | None) -> str:
    if not shapes:
        raise InputError("has no variable that is a table of numbers. Save one outside any struct.")
    tables = [name for name, shape in shapes.items() if min(shape) > 1] or list(shapes)
    if wanted in shapes or (wanted is None and len(tables) == 1):
        return wanted or tables[0]
    raise InputError(
        f"holds {listing(map(repr, tables), 5)}. Choose one, as in --variable {tables[0]!r}."
    )


def _read_cells(path: Path, in_rows: bool) -> pd.DataFrame:
    with path.open(encoding="utf-8-sig") as file:
        lines = (text for line in file if (text := line.partition("#")[0].strip(" \n")).strip())
        first = next(lines, "")
        n_lines = sum(1 for _ in islice(lines, PAIRS.most + 1))
    # The ending alone does not tell: XCP-D has written commas into .tsv files.
    tabbed = path.suffix.lower() == ".tsv" and "\t" in first
    separator = "\t" if tabbed else "," if "," in first else r"\s+"
    width = len(re.split(separator, first.strip(" ,\t"), maxsplit=PAIRS.most))
    _check_size((n_lines, width), in_rows)
    cells = pd.read_csv(path, sep=separator, header=None, comment="#", dtype=str)
    # A closing separator leaves an empty column. So does a triangle, but that is square.
    closed = first.endswith(separator) and len(cells) != cells.shape[1]
    return cells.iloc[:, :-1] if closed and cells.iloc[:, -1].isna().all() else cells


def _labelled(cells: pd.DataFrame) -> ParcelTable:
    corner, top, side = cells.iloc[:1, 0], cells.iloc[0, 1:], cells.iloc[1:, 0]
    has_heading = _are_words(corner) or corner.isna().all()
    if has_heading and len(top) and _are_labels(top) and set(top) == set(side):
        return ParcelTable(np.array(cells.iloc[1:, 1:], float), tuple(top), tuple(side))
    has_header = _are_labels(top if has_heading and len(top) else cells.iloc[0])
    if len(top) and _are_words(side) and not _are_words(top):
        named = cells.iloc[1:] if has_header else cells
        return ParcelTable(np.array(named.iloc[:, 1:], float), rows=tuple(named.iloc[:, 0]))
    # The first line of a triangle of counts can rise as labels do, but only zeros follow below.
    if not has_header or (len(side) == len(top) > 0 and side.str.fullmatch(r"0(\.0)?").all()):
        return ParcelTable(np.array(cells, float))
    # A first column with no name holds the time points' names or numbers.
    cells = cells.iloc[:, 1:] if corner.isna().all() else cells
    return ParcelTable(np.array(cells.iloc[1:], float), tuple(map(str, cells.iloc[0])))


def _are_words(cells: pd.Series) -> bool:
    return bool(cells.count() and pd.to_numeric(cells, errors="coerce").isna().all())


def _are_labels(cells: pd.Series) -> bool:
    """Words, or the rising whole numbers of an atlas."""
    whole = cells.notna().all() and cells.str.fullmatch(r"\d+(\.0)?").all()
    return _are_words(cells) or bool(whole and (np.diff(cells.astype(float)) > 0).all())
