"""Delimited text, Excel and Parquet files as data frames whose index is the row number."""

import csv
import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from braincurves.core import limits
from braincurves.core.errors import InputError
from braincurves.data.sources import biobank
from braincurves.data.tables.blocks import arrow_blocks, row_blocks
from braincurves.data.tables.layout import (
    SAMPLE_ROWS,
    Layout,
    find_layout,
    find_separator,
    first_lines,
    lines_within_limits,
    split_lines,
)
from braincurves.data.tables.workbooks import read_workbook

_OTHER_FORMATS = (
    *(".xls", ".ods", ".sav", ".dta", ".rds", ".rdata", ".mat", ".h5", ".feather", ".json"),
    *(".zip", ".bz2", ".xz", ".zst", ".pkl", ".pickle", ".joblib"),
)
_IMAGES = (".nii", ".nii.gz", ".mgz")

Chooser = Callable[[list[str]], tuple[set[str], set[str]]]
"""From a header: the columns to read, and those among them to keep exactly as they are written."""


@dataclass(frozen=True)
class Sheet:
    frame: pd.DataFrame
    decimal: str = "."
    notes: tuple[str, ...] = ()


def read_sheet(path: Path, choose: Chooser) -> Sheet:
    name = path.name.lower()
    if name.endswith(_IMAGES):
        raise InputError(f"{path} is an image. Make features of it with 'braincurves extract'.")
    if name.endswith(".npy"):
        raise InputError(f"{path} is a lone array. Save it with numpy.savez(path, X=X, ids=ids).")
    if name.endswith(_OTHER_FORMATS):
        raise InputError(f"{path} is not in a format for tables. Save it as CSV, xlsx or Parquet.")
    try:
        if name.endswith((".parquet", ".pq")):
            return _read_parquet(path, choose)
        if name.endswith((".xlsx", ".xlsm")):
            return _read_workbook(path, choose)
        return _read_text(path, choose)
    except UnicodeError:
        raise _not_utf8(path) from None
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror or 'it is damaged'}. Check the path and file."
        ) from None
    except (EOFError, zlib.error, zipfile.BadZipFile, csv.Error, pa.ArrowInvalid) as error:
        # The libraries' own messages quote cells.
        if "UTF8" in str(error):
            raise _not_utf8(path) from None
        raise InputError(
            f"{path} is empty, damaged, or has a quote that is never closed. Export it again."
        ) from None


def tidy_names(names: Iterable[object]) -> list[str]:
    tidy = [" ".join(str(name).split()) or f"(column {at + 1})" for at, name in enumerate(names)]
    return biobank.standard_names(tidy)


def _not_utf8(path: Path) -> InputError:
    return InputError(f"{path} is not UTF-8 text. Save it with that encoding ('CSV UTF-8').")


def _read_parquet(path: Path, choose: Chooser) -> Sheet:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        stored, about = file.schema_arrow.names, file.metadata
    limits.ROWS.check(about.num_rows, path)
    limits.COLUMNS.check(len(stored), path)
    names = tidy_names(stored)
    wanted, _ = choose(names)
    columns = [column for column, name in zip(stored, names, strict=True) if name in wanted]
    limits.UNPACKED_BYTES.check(_unpacked_size(about, set(columns)), path)
    frame = numbered(pd.read_parquet(path, columns=columns))
    return Sheet(frame, notes=tuple(_note_on_unread(path, names, wanted)))


def _unpacked_size(about: Any, columns: set[str]) -> int:
    """By a Parquet file's footer. Repeated values take a few bytes there, so values count too."""
    owners = (
        about.schema.column(at).path.partition(".list.")[0] for at in range(about.num_columns)
    )
    parts = [at for at, owner in enumerate(owners) if owner in columns]
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = (group.column(at) for group in groups for at in parts)
    return sum(max(chunk.total_uncompressed_size, 4 * chunk.num_values) for chunk in chunks)


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """A data frame with any ids in its index as columns, and its rows numbered from 1."""
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if (name is not None or pd.api.types.is_string_dtype(values)) and name not in frame:
            frame = pd.concat([pd.DataFrame({name or "": values}, frame.index), frame], axis=1)
    frame = frame.set_axis(tidy_names(frame.columns), axis=1)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def _read_workbook(path: Path, choose: Chooser) -> Sheet:
    rows, notes = read_workbook(path)
    layout = find_layout(rows[:SAMPLE_ROWS], str(path))
    read = _gather(path, layout, choose, lambda at: row_blocks(path, rows, layout, at))
    return Sheet(read.frame, read.decimal, (*notes, *read.notes))


def _read_text(path: Path, choose: Chooser) -> Sheet:
    packed = path.suffix.lower() == ".gz"
    limits.TEXT_BYTES.check(path.stat().st_size, path)
    # Bytes that are not UTF-8 pass for now, as they matter only in the columns that are read.
    opener: Any = gzip.open if packed else open
    with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
        lines = lines_within_limits(file, path)
        head = first_lines(lines)
        if head and head[0].count("\0") > len(head[0]) / 4:
            raise _not_utf8(path)
        separator = find_separator(head)
        rows = list(split_lines(head, separator))
        layout = find_layout(rows, str(path), separator)
        "".join(layout.names).encode()  # raises if the header is not UTF-8
        # Arrow is many times faster, but knows nothing of padding or of line breaks in a header.
        padded = separator == " " or any(f'{separator} "' in line for line in head)
        above = (cell for row in rows[: layout.rows_above] for cell in row)
        if padded or any("\n" in cell for cell in above):
            every_row = split_lines(chain(head, lines), separator)
            return _gather(path, layout, choose, lambda at: row_blocks(path, every_row, layout, at))
    longest = max(map(len, head))
    return _gather(path, layout, choose, lambda at: arrow_blocks(path, packed, longest, layout, at))


def _gather(
    path: Path, layout: Layout, choose: Chooser, blocks: Callable[[list[int]], Iterator[pa.Table]]
) -> Sheet:
    """Text becomes float32 a block at a time, so that a large file is never whole in memory."""
    names = tidy_names(layout.names)
    wanted, verbatim = choose(names)
    positions = [at for at, name in enumerate(names) if name in wanted]
    pieces: dict[int, list[Any]] = {at: [] for at in positions}
    n_bytes = 0
    for block in blocks(positions):
        for at, text in zip(positions, block.columns, strict=True):
            pieces[at].append(text if names[at] in verbatim else _narrow(text, layout.decimal))
        n_bytes += sum(held[-1].nbytes for held in pieces.values())
        limits.UNPACKED_BYTES.check(n_bytes, path)
    frame = pd.DataFrame(
        {at: _whole(pieces.pop(at), layout.decimal) for at in positions}, copy=False
    )
    frame.columns = [names[at] for at in positions]
    frame.index += layout.rows_above + 1
    pa.default_memory_pool().release_unused()
    _refuse_swallowed_rows(path, frame, layout)
    skipped = f"Row {layout.rows_above} of {path.name} describes the columns, and was skipped."
    notes = [skipped] * layout.has_descriptions + _note_on_unread(path, names, wanted)
    return Sheet(frame, layout.decimal, tuple(notes))


def _refuse_swallowed_rows(path: Path, frame: pd.DataFrame, layout: Layout) -> None:
    """A stray quote makes one cell of the rows that follow it, and parsers do not object."""
    if not layout.separator.strip(" "):
        return
    for name, column in frame.select_dtypes("str").items():
        for row, cell in column[column.str.contains("\n", regex=False)].items():
            if cell.split("\n", 1)[1].count(layout.separator) >= len(layout.names) - 1:
                raise InputError(
                    f"In {path}, row {row} of column '{name}' opens a quote that takes in the "
                    "rows below. Close or remove the quote."
                )


def _note_on_unread(path: Path, names: list[str], wanted: set[str]) -> list[str]:
    note = f"Of the {len(names):,} columns of {path.name}, only {len(wanted):,} had to be read."
    return [note] * (len(wanted) < len(set(names)))


def _narrow(text: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    """Numbers if every cell is plainly one. Anything else is judged later, if it is needed."""
    written = text
    if decimal == ",":
        written = pc.replace_substring(pc.replace_substring(text, ".", "!"), ",", ".")
    try:
        return written.combine_chunks().cast(pa.float64()).cast(pa.float32())
    except pa.ArrowInvalid:
        return text


def _whole(pieces: list[Any], decimal: str) -> pd.Series:
    if all(piece.type == pa.float32() for piece in pieces):
        return pd.Series(pa.chunked_array(pieces, pa.float32()).to_numpy(), copy=False)
    texts = [
        piece
        if piece.type == pa.string()
        else pc.replace_substring(piece.cast("str"), ".", decimal)
        for piece in pieces
    ]
    return pd.concat([text.to_pandas() for text in texts], ignore_index=True).astype("str")
