"""Each file by its format, to a table with tidy names and only participants' rows."""

import csv
import lzma
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from braincurves.core import limits
from braincurves.core.errors import InputError
from braincurves.data.files import folders, typed
from braincurves.data.files.blocks import Chooser
from braincurves.data.files.npz import read_arrays
from braincurves.data.files.text import read_text
from braincurves.data.files.workbooks import read_workbook
from braincurves.data.tables.cells import as_text
from braincurves.data.tables.table import Table, numbered

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_READERS = {
    **dict.fromkeys([".parquet", ".pq"], typed.read_parquet),
    **dict.fromkeys([".feather", ".arrow"], typed.read_feather),
    **dict.fromkeys(typed.STATISTICS, typed.read_statistics),
}
_OTHER_FORMATS = {
    (".nii", ".nii.gz", ".mgz"): "is an image. Make features of it with 'braincurves extract'",
    (".npy",): "is a lone array. Save it with numpy.savez(path, X=X, ids=ids)",
    (".mat",): "is MATLAB's. Give one person's matrix to 'braincurves extract connectomes', or "
    "save a table with writetable",
    (".rds", ".rdata", ".rda"): "is R's. Save the table with write.csv",
    (".pkl", ".pickle", ".joblib"): "is a pickle, which is not safe to load. Save it with to_csv",
    (".h5", ".hdf5", ".json", ".numbers", ".zst", ".tar", ".tar.gz", ".7z", ".pdf", ".docx"): "is "
    "in a format that is not read. Export the table as CSV",
}
_SUMMARY = r"((grand )?totals?|sum|mean|average|sd|std|median|min|max)[ :]*"
_MOST_SUMMARIES = 6


def open_tables(sources: Sequence[Path | Table], choose: Chooser, visit: str | None) -> list[Table]:
    tables, personal = [], []
    for source in dict.fromkeys(sources):
        if isinstance(source, Table):
            tables.append(replace(source, frame=numbered(source.frame)))
        elif source.is_dir():
            personal += folders.files_in(source)
        elif folders.is_one_persons(source):
            personal.append(source)
        else:
            tables += [replace(t, path=t.path or str(source)) for t in _read(source, choose)]
    return [_checked(table) for table in tables + folders.read_people(personal, visit)]


def _read(path: Path, choose: Chooser) -> list[Table]:
    for endings, remedy in _OTHER_FORMATS.items():
        if path.name.lower().endswith(endings):
            raise InputError(f"{path} {remedy}.")
    if path.suffix.lower() == ".npz":
        return [_read_features(path)]
    try:
        if path.suffix.lower() in _WORKBOOKS:
            return read_workbook(path, choose)
        return [_READERS.get(path.suffix.lower(), read_text)(path, choose)]
    except InputError:
        raise
    except UnicodeError:
        raise InputError(f"{path} is not text in a known encoding. Save it as CSV UTF-8.") from None
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror or 'it is damaged'}. Check the path and file."
        ) from None
    except ValueError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, csv.Error:
        # The libraries' own messages quote cells.
        raise InputError(
            f"{path} is damaged, or is not what its name says. Export it again."
        ) from None


def _read_features(path: Path) -> Table:
    """An .npz file such as `braincurves extract` writes."""
    stored, _ = read_arrays(path, {"X", "ids", "columns", "representation"})
    if not {"X", "ids"} <= stored.keys():
        raise InputError(
            f"{path} needs the arrays 'X' and 'ids' to be joined to a table. "
            "Rows are never matched by position."
        )
    return Table(
        path.name,
        numbered(pd.DataFrame({"participant_id": stored["ids"].ravel().astype(str)})),
        stored["X"],
        stored["columns"].ravel().astype(str).tolist() if "columns" in stored else (),
        "+".join(np.ravel(stored.get("representation", "features")).astype(str)),
    )


def _checked(table: Table) -> Table:
    limits.ROWS.check(len(table.frame), table.name)
    table = _without_repeated_columns(table)
    if table.matrix is None:
        table = _without_summaries(_without_empty_rows(table))
    else:
        _check_matrix(table)
    if len(table.frame) == 0:
        raise InputError(f"{table.name} has no rows. Export it again.")
    return table


def _check_matrix(table: Table) -> None:
    matrix = table.matrix
    if matrix is None or matrix.dtype.kind not in "biuf" or len(matrix.shape) < 2:
        raise InputError(f"In {table.name}, X must be numbers, with a row for each participant.")
    for what, given, expected in (
        ("ids", len(table.frame), matrix.shape[0]),
        ("column names", len(table.matrix_columns), int(np.prod(matrix.shape[1:]))),
    ):
        if given not in (0, expected):
            raise InputError(
                f"{table.name} has {given:,} {what}, but X needs {expected:,}. Write it again."
            )


def _without_repeated_columns(table: Table) -> Table:
    frame = table.frame
    repeats = frame.columns.duplicated()
    for name in frame.columns[repeats]:
        first, *others = (as_text(column) for _, column in frame[name].items())
        if not all(first.equals(other) for other in others):
            raise InputError(
                f"{table.name} has two different columns named '{name}'. Rename or remove one."
            )
    return replace(table, frame=frame.loc[:, ~repeats]) if repeats.any() else table


def _without_empty_rows(table: Table) -> Table:
    frame = table.frame
    empty = frame.index[frame.iloc[:, table.holds_numbers].isna().all(axis=1)]
    for at in np.flatnonzero(~table.holds_numbers):
        if not empty.empty:
            empty = empty[as_text(frame.iloc[:, at][empty]).isna()]
    return table if empty.empty else replace(table, frame=frame.drop(index=empty))


def _without_summaries(table: Table) -> Table:
    """Spreadsheets often end in a row of totals or means."""
    last = table.frame.iloc[-_MOST_SUMMARIES:, ~table.holds_numbers].astype("str")
    words = pd.Series(last.to_numpy().ravel(), dtype="str").str.strip().str.lower()
    rows = []
    for at in np.flatnonzero(words.str.fullmatch(_SUMMARY)):
        row, column = divmod(at, last.shape[1])
        if (table.frame[last.columns[column]] == last.iloc[row, column]).sum() == 1:
            rows.append(last.index[row])
    if not rows or min(rows) != last.index[-len(set(rows))]:
        return table
    note = f"From row {min(rows)}, {table.name} holds totals or means, which were skipped."
    return replace(table, frame=table.frame.drop(index=rows), notes=(*table.notes, note))
