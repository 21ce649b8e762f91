"""A table, whether it came from a file, from Python or from the catalog."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from braincurves.core import limits
from braincurves.core.errors import InputError
from braincurves.data.mapped import MappedMatrix
from braincurves.data.npz import read_arrays
from braincurves.data.sources import biobank
from braincurves.data.tables import names
from braincurves.data.tables.cells import as_text, is_numeric
from braincurves.data.tables.sheets import Chooser, numbered, read_sheet

_BULK_FILE = re.compile(r"(\d+)_(\d{5})_(\d)_\d+\.txt")
_SUMMARY = r"(grand )?totals?|sum|mean|average"


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    """Shown in notes and messages, so it must hold no id."""
    frame: pd.DataFrame
    """The id is a column or the index."""
    matrix: np.ndarray | MappedMatrix | None = None
    """Features, with a row for each row of `frame`. Shape (n, height, width) means images."""
    matrix_columns: Sequence[str] = ()
    representation: str = "features"
    decimal: str = "."
    """The decimal mark of numbers that `frame` holds as text."""
    notes: tuple[str, ...] = ()

    @cached_property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    @property
    def stem(self) -> str:
        return re.sub(
            r"(\.(csv|tsv|txt|tab|xls[xm]|parquet|npz))?(\.gz)?$", "", self.name, flags=re.I
        )

    def digests(self, rows: np.ndarray, id_columns: set[str]) -> np.ndarray:
        """A hash of what some rows say, apart from ids, visits and bookkeeping."""
        aside = "|".join([names.BOOKKEEPING, *names.VISITS])
        cells = [
            column if is_numeric(column) else as_text(column).str.removesuffix(".0")
            for name, column in self.frame.take(rows).items()
            if name not in id_columns and not names.is_a(aside, name)
        ]
        matrix = np.zeros(len(self.frame)) if self.matrix is None else self.matrix
        features = [hash(matrix[row].tobytes()) for row in rows[:, None]]
        frame = pd.concat([*cells, pd.Series(features, self.frame.index[rows])], axis=1)
        return pd.util.hash_pandas_object(frame, index=False).to_numpy()


def holds_matrix(source: Path | Table) -> bool:
    if isinstance(source, Table):
        return source.matrix is not None
    is_bulk = source.is_dir() or _BULK_FILE.fullmatch(source.name) is not None
    return is_bulk or source.suffix.lower() == ".npz"


def open_tables(
    sources: Sequence[Path | Table], choose: Chooser, visit: str | None = None
) -> list[Table]:
    """Each source as a table with tidy names and no empty rows, indexed by row number."""
    tables, bulk = [], []
    for source in dict.fromkeys(sources):
        if isinstance(source, Table):
            tables.append(replace(source, frame=numbered(source.frame)))
        elif source.is_dir():
            bulk += _bulk_files_in(source)
        elif _BULK_FILE.fullmatch(source.name):
            bulk.append(source)
        elif source.suffix.lower() == ".npz":
            tables.append(_read_features(source))
        else:
            sheet = read_sheet(source, choose)
            tables.append(Table(source.name, sheet.frame, decimal=sheet.decimal, notes=sheet.notes))
    return [_checked(table) for table in tables + _read_bulk(bulk, visit)]


def _checked(table: Table) -> Table:
    frame = _without_repeated_columns(table)
    if table.matrix is None:
        frame = _without_empty_rows(frame)
    else:
        _check_matrix(table, table.matrix)
    if len(frame) == 0:
        raise InputError(f"{table.name} has no rows. Export it again.")
    for name, cell in frame.iloc[-1].items():
        summary = isinstance(cell, str) and re.fullmatch(_SUMMARY, cell.strip(" :").lower())
        if summary and (frame[name] == cell).sum() == 1:
            raise InputError(
                f"In {table.name}, row {frame.index[-1]} is a '{cell}' row, not a participant. "
                "Remove it."
            )
    return replace(table, frame=frame)


def _check_matrix(table: Table, matrix: np.ndarray | MappedMatrix) -> None:
    if matrix.dtype.kind not in "biuf" or len(matrix.shape) < 2:
        raise InputError(f"In {table.name}, X must be numbers, with a row for each participant.")
    for what, given, expected in (
        ("ids", len(table.frame), matrix.shape[0]),
        ("column names", len(table.matrix_columns), int(np.prod(matrix.shape[1:]))),
    ):
        if given not in (0, expected):
            raise InputError(
                f"{table.name} has {given:,} {what}, but X needs {expected:,}. Write it again."
            )


def _without_repeated_columns(table: Table) -> pd.DataFrame:
    frame = table.frame
    repeats = frame.columns.duplicated()
    for name in frame.columns[repeats]:
        first, *others = (as_text(column) for _, column in frame[name].items())
        if not all(first.equals(other) for other in others):
            raise InputError(
                f"{table.name} has two different columns named '{name}'. Rename or remove one."
            )
    return frame.loc[:, ~repeats] if repeats.any() else frame


def _without_empty_rows(frame: pd.DataFrame) -> pd.DataFrame:
    empty = frame.index
    for _, column in frame.items():
        cells = column[empty]
        empty = empty[(cells if is_numeric(cells) else as_text(cells)).isna()]
        if empty.empty:
            return frame
    return frame.drop(index=empty)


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


def _bulk_files_in(folder: Path) -> list[Path]:
    files = [path for path in folder.iterdir() if _BULK_FILE.fullmatch(path.name)]
    if not files:
        raise InputError(
            f"{folder} is a folder, and holds no UK Biobank files named like "
            f"EID_25753_2_0.txt. Name the tables in it, as in {folder / '*.tsv'}."
        )
    return files


def _read_bulk(files: list[Path], visit: str | None) -> list[Table]:
    """UK Biobank's files of one person each, as a table for each field."""
    by_field: dict[str, list[Path]] = defaultdict(list)
    for path in sorted(files):
        _, field, instance, _ = path.name.split("_")
        if int(instance) == biobank.instance(visit):
            by_field[field].append(path)
    if files and not by_field:
        raise InputError(
            f"None of the UK Biobank files is of visit {biobank.instance(visit)}. "
            "Give --visit the number that follows the field in their names."
        )
    return [_read_field(field, paths) for field, paths in by_field.items()]


def _read_field(field: str, paths: list[Path]) -> Table:
    name = f"UK Biobank field {field}"
    limits.ROWS.check(len(paths), name)
    rows = [_read_numbers(path, name) for path in paths]
    widths = Counter(len(row) for row in rows if len(row))
    if not widths:
        raise InputError(f"No file of {name} can be read as numbers. Download them again.")
    width = max(widths, key=lambda width: (widths[width], width))
    limits.UNPACKED_BYTES.check(4 * len(rows) * width, name)
    matrix = np.full((len(rows), width), np.nan, np.float32)
    for at, row in enumerate(rows):
        if len(row) == width:
            matrix[at] = row
    damaged = len(rows) - widths[width]
    note = f"Files of {name} that do not hold {width:,} numbers, and count as empty: {damaged:,}."
    return Table(
        name,
        numbered(pd.DataFrame({"eid": [path.name.split("_")[0] for path in paths]})),
        matrix,
        [f"{field}_{at}" for at in range(width)],
        "connectomes" if 25750 <= int(field) <= 25753 else "features",
        notes=(note,) * bool(damaged),
    )


def _read_numbers(path: Path, field: str) -> np.ndarray:
    try:
        # The file's name holds an id, so the message does without it.
        limits.LIST_BYTES.check(path.stat().st_size, f"A file of {field}")
        words = pc.ascii_split_whitespace(pa.array([path.read_bytes().strip()], pa.string()))
        return words.flatten().cast(pa.float64()).to_numpy().astype(np.float32)
    except (OSError, pa.ArrowInvalid):
        return np.empty(0, np.float32)
