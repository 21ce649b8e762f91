"""Delimited text, Excel and Parquet files as data frames whose index is the row number."""

import csv
import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from braincurves.data import biobank
from braincurves.data.cells import MISSING, is_number
from braincurves.data.layout import SAMPLE_ROWS, Layout, find_layout, find_separator, split_lines
from braincurves.errors import InputError

_BLOCK_BYTES = 2**23
_CELLS_AT_ONCE = 10_000_000
_NULLS = sorted({form(word) for word in MISSING for form in (str.lower, str.upper)} | {"NaN"})
_OTHER_FORMATS = (".xls", ".ods", ".sav", ".dta", ".rds", ".mat", ".zip", ".json", ".npy", ".pkl")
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

    stored = pq.read_schema(path).names
    names = tidy_names(stored)
    wanted, _ = choose(names)
    columns = [column for column, name in zip(stored, names, strict=True) if name in wanted]
    frame = numbered(pd.read_parquet(path, columns=columns))
    return Sheet(frame, notes=tuple(_note_on_unread(path, names, wanted)))


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """A data frame with any ids in its index as columns, and its rows numbered from 1."""
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if (name is not None or pd.api.types.is_string_dtype(values)) and name not in frame:
            frame = pd.concat([pd.DataFrame({name or "": values}, frame.index), frame], axis=1)
    frame = frame.set_axis(tidy_names(frame.columns), axis=1)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def _read_workbook(path: Path, choose: Chooser) -> Sheet:
    import openpyxl

    with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
        sheets = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs record them wrongly
            sheets[sheet.title] = list(sheet.values)
    # A cover sheet or a dictionary of the columns may come first.
    title = max(sheets, key=lambda title: sum(map(is_number, map(str, chain(*sheets[title])))))
    rows = [["" if cell is None else str(cell) for cell in row] for row in sheets[title]]
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows]
    layout = find_layout(rows[:SAMPLE_ROWS], str(path))
    read = _gather(path, layout, choose, lambda at: _row_blocks(path, rows, layout, at))
    note = f"Of the sheets in {path.name}, only '{title}', which holds the most numbers, is used."
    which = [note] * (len(sheets) > 1)
    return Sheet(read.frame, read.decimal, (*which, *read.notes))


def _read_text(path: Path, choose: Chooser) -> Sheet:
    packed = path.suffix.lower() == ".gz"
    # Bytes that are not UTF-8 pass for now, as they matter only in the columns that are read.
    opener: Any = gzip.open if packed else open
    with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
        head = list(islice(file, SAMPLE_ROWS))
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
            every_row = split_lines(chain(head, file), separator)
            return _gather(
                path, layout, choose, lambda at: _row_blocks(path, every_row, layout, at)
            )
    return _gather(path, layout, choose, lambda at: _arrow_blocks(path, packed, layout, at))


def _ragged(path: Path, row: int, cells: int, layout: Layout) -> InputError:
    return InputError(
        f"In {path}, row {row} has {cells:,} of the header's {len(layout.names):,} cells. "
        "Remove the row if it is not a participant's, or look for a stray separator or quote."
    )


def _row_blocks(
    path: Path, rows: Iterable[Sequence[str]], layout: Layout, positions: list[int]
) -> Iterator[pa.Table]:
    body = islice(enumerate(rows, 1), layout.rows_above, None)
    while block := list(islice(body, 1 + _CELLS_AT_ONCE // 10 // len(layout.names))):
        for number, row in block:
            if len(row) != len(layout.names) and "".join(row).strip():
                raise _ragged(path, number, len(row), layout)
        cells = [[row[at] if at < len(row) else "" for _, row in block] for at in positions]
        columns = [pa.array(column, mask=np.isin(column, _NULLS)) for column in cells]
        yield pa.table(columns, names=list(map(str, positions)))


def _arrow_blocks(
    path: Path, packed: bool, layout: Layout, positions: list[int]
) -> Iterator[pa.Table]:
    ragged: list[InputError] = []

    def skip_if_blank(row: Any) -> str:
        if not row.text.replace(layout.separator, "").strip():
            return "skip"
        ragged.append(_ragged(path, row.number, row.actual_columns, layout))
        return "error"

    wanted = list(map(str, positions))
    reading = arrow_csv.ReadOptions(
        use_threads=False,
        block_size=_BLOCK_BYTES,
        skip_rows=layout.rows_above,
        column_names=list(map(str, range(len(layout.names)))),
    )
    parsing = arrow_csv.ParseOptions(
        delimiter=layout.separator,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=skip_if_blank,
    )
    converting = arrow_csv.ConvertOptions(
        include_columns=wanted,
        column_types=dict.fromkeys(wanted, pa.string()),
        null_values=_NULLS,
        strings_can_be_null=True,
    )
    try:
        with pa.input_stream(path, compression="gzip" if packed else None) as stream:
            batches = []
            for batch in arrow_csv.open_csv(stream, reading, parsing, converting):
                batches.append(batch)
                if sum(map(len, batches)) * len(wanted) > _CELLS_AT_ONCE:
                    yield pa.Table.from_batches(batches)
                    batches = []
            if batches:
                yield pa.Table.from_batches(batches)
    except pa.ArrowInvalid:
        if ragged:
            raise ragged[0] from None
        raise


def _gather(
    path: Path, layout: Layout, choose: Chooser, blocks: Callable[[list[int]], Iterator[pa.Table]]
) -> Sheet:
    """Text becomes float32 a block at a time, so that a large file is never whole in memory."""
    names = tidy_names(layout.names)
    wanted, verbatim = choose(names)
    positions = [at for at, name in enumerate(names) if name in wanted]
    pieces: dict[int, list[Any]] = {at: [] for at in positions}
    for block in blocks(positions):
        for at, text in zip(positions, block.columns, strict=True):
            pieces[at].append(text if names[at] in verbatim else _narrow(text, layout.decimal))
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
