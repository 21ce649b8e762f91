"""Files that list participants: those who withdrew, and the sets of a fixed split."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from braincurves.core import limits
from braincurves.core.errors import InputError
from braincurves.core.study import Study
from braincurves.data.files.text import decoded
from braincurves.data.tables import names
from braincurves.data.tables.ids import id_keys


def read_withdrawn(study: Study, known: set[str]) -> set[str]:
    withdrawn: set[str] = set()
    for path in study.exclude_ids:
        if not (listed := read_id_list(Path(path), known, "--exclude-ids")):
            raise InputError(
                f"{path} lists nobody, as after a failed download. Get the list again, or leave "
                "out --exclude-ids."
            )
        withdrawn |= listed
    return withdrawn


def read_id_list(path: Path, known: set[str], option: str, *, or_first: bool = False) -> set[str]:
    """The keys in a file's only column, or in the one that its header names as the id.

    `known` are the data's keys. With `or_first`, any other table gives its first column.
    """
    remedy = f"{option} takes one id a line, or a table with a column such as participant_id."
    try:
        limits.LIST_BYTES.check(path.expanduser().stat().st_size, path)
        with path.expanduser().open("rb") as file:
            lines = decoded(file).read().splitlines()
    except OSError, UnicodeError:
        raise InputError(f"{path} is absent or is not text. {remedy}") from None
    limits.ROWS.check(len(lines), path)
    split = (re.split(r"[,;\t]", line.rstrip(",;\t ")) for line in lines)
    rows = [[cell.strip(" \"'") for cell in row] for row in split if any(row)]

    column = None
    if rows and not re.search(r"\d", rows[0][0]) and known.isdisjoint(_keys(rows[0][:1])):
        header, *rows = rows
        numbered = all(len(row) == len(header) + 1 and row[0].isdigit() for row in rows)
        if numbered and any("\t" in line for line in lines):
            header = ["", *header]  # R writes no heading over its row numbers
        if not (or_first and names.kind(header[0]) in names.LEVELS):
            column = _id_column(header, rows, known)
    listed = [row[column or 0] for row in rows]
    keys = _keys(listed)
    several = column is None and not or_first and any(any(row[1:]) for row in rows)
    # An id may hold a space, so only the data can tell that spaces divide a line.
    if several or (known.isdisjoint(keys) and known & _keys(" ".join(listed).split())):
        raise InputError(f"{path} has several columns. {remedy}")
    return keys


def _keys(cells: Iterable[str]) -> set[str]:
    return set(id_keys(pd.Series(list(cells), dtype="str")).dropna().tolist())


def _id_column(header: list[str], rows: list[list[str]], known: set[str]) -> int | None:
    """Row numbers, which R and pandas write first, could pass for the ids sub-01, sub-02, ..."""
    if any(len(row) > len(header) for row in rows):
        return None  # a separator within a cell, as in "1,000,001"
    named = [at for at, name in enumerate(header) if names.kind(name) in names.IDS]
    # A bare list has no name, so R calls it x and pandas 0.
    for at in [1] if header in (["", "x"], ["", "0"]) else named:
        if all(at < len(row) for row in rows) and known & _keys(row[at] for row in rows):
            return at
    return 0 if 0 in named else None
