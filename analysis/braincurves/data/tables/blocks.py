"""The rows below a header, as blocks of text that hold only the columns in use."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from braincurves.core import limits
from braincurves.core.errors import InputError
from braincurves.data.tables.cells import MISSING
from braincurves.data.tables.layout import Layout

_BLOCK_BYTES = 2**23
_CELLS_AT_ONCE = 10_000_000
_NULLS = sorted({form(word) for word in MISSING for form in (str.lower, str.upper)} | {"NaN"})


def _ragged(path: Path, row: int, cells: int, layout: Layout) -> InputError:
    return InputError(
        f"In {path}, row {row} has {cells:,} of the header's {len(layout.names):,} cells. "
        "Remove the row if it is not a participant's, or look for a stray separator or quote."
    )


def row_blocks(
    path: Path, rows: Iterable[Sequence[str]], layout: Layout, positions: list[int]
) -> Iterator[pa.Table]:
    body = islice(enumerate(rows, 1), layout.rows_above, None)
    while block := list(islice(body, 1 + _CELLS_AT_ONCE // 10 // len(layout.names))):
        limits.ROWS.check(block[-1][0] - layout.rows_above, path)
        for number, row in block:
            if len(row) != len(layout.names) and "".join(row).strip():
                raise _ragged(path, number, len(row), layout)
        blank = [""] * len(layout.names)
        whole = [row if len(row) == len(blank) else blank for _, row in block]
        cells = pa.array([row[at] for at in positions for row in whole], pa.string())
        cells = pc.if_else(pc.is_in(cells, pa.array(_NULLS)), None, cells)
        columns = [cells.slice(start, len(whole)) for start in range(0, len(cells), len(whole))]
        yield pa.table(columns, names=list(map(str, positions)))


def arrow_blocks(
    path: Path, packed: bool, longest_line: int, layout: Layout, positions: list[int]
) -> Iterator[pa.Table]:
    ragged: list[tuple[int, int]] = []

    def skip_if_blank(row: Any) -> str:
        if row.number <= limits.ROWS.most and not row.text.replace(layout.separator, "").strip():
            return "skip"
        ragged.append((row.number, row.actual_columns))
        return "error"

    wanted = list(map(str, positions))
    block_bytes = max(_BLOCK_BYTES, 4 * longest_line)  # a row must fit in a block
    reading = arrow_csv.ReadOptions(
        use_threads=False,
        block_size=block_bytes,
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
            n_rows = 0
            for n_blocks, batch in enumerate(
                arrow_csv.open_csv(stream, reading, parsing, converting)
            ):
                n_rows += len(batch)
                limits.ROWS.check(n_rows, path)
                limits.TEXT_BYTES.check(n_blocks * block_bytes, path)
                batches.append(batch)
                if sum(map(len, batches)) * len(wanted) > _CELLS_AT_ONCE:
                    yield pa.Table.from_batches(batches)
                    batches = []
            if batches:
                yield pa.Table.from_batches(batches)
    except pa.ArrowInvalid:
        if ragged:
            limits.ROWS.check(ragged[0][0], path)
            raise _ragged(path, *ragged[0], layout) from None
        raise
