"""The cells of an Excel workbook, as text."""

import zipfile
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

from braincurves.core import limits
from braincurves.core.errors import InputError
from braincurves.data.tables.cells import is_number


def read_workbook(path: Path) -> tuple[list[list[str]], list[str]]:
    """The rows of the sheet with the data, all of one length, and a note if there was a choice."""
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        limits.WORKBOOK_BYTES.check(sum(part.file_size for part in archive.infolist()), path)
    try:
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            sheets = {sheet.title: _filled_rows(sheet, path) for sheet in book.worksheets}
        title, *others = sheets
    except InputError:
        raise
    except (LookupError, SyntaxError, TypeError, ValueError):
        raise InputError(f"{path} is damaged or is no Excel workbook. Save it again.") from None
    notes = []
    if others:
        # A cover sheet or a dictionary of the columns may come first.
        title = max(sheets, key=lambda title: sum(map(is_number, chain(*sheets[title]))))
        notes.append(
            f"Of the sheets in {path.name}, only '{title}', which holds the most numbers, is used."
        )
    rows = sheets[title]
    width = max(map(len, rows), default=0)
    limits.UNPACKED_BYTES.check(8 * len(rows) * width, path)
    for row in rows:
        row += [""] * (width - len(row))
    return rows, notes


def _filled_rows(sheet: Any, path: Path) -> list[list[str]]:
    """A format applied to whole rows or columns stores empty cells far beyond the table."""
    sheet.reset_dimensions()  # some programs record them wrongly
    rows: list[list[str]] = []
    n_cells = 0
    for values in sheet.values:
        row = ["" if cell is None else str(cell) for cell in values]
        while row and not row[-1]:
            row.pop()
        rows.append(row)
        n_cells += len(row)
        limits.ROWS.check(len(rows), path)
        limits.UNPACKED_BYTES.check(8 * n_cells, path)
    while rows and not rows[-1]:
        rows.pop()
    return rows
