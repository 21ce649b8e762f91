"""Participant ids and visits: which column holds them, and when two spellings are one."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from braincurves.data import names
from braincurves.data.cells import as_text, is_numeric, parse_numbers
from braincurves.data.tables import Table
from braincurves.errors import InputError

PERSON, SCAN, GUESS = range(3)
"""How sure a column's name makes it that the column names the participant."""

_BIDS_TAIL = r"(_(ses|run|acq|task|rec|space|desc)-.*|_t1w.*)$"


def id_keys(ids: pd.Series) -> pd.Series:
    """One text for `50772`, `0050772` and `sub-0050772`, or for `NDAR_INVX` and `sub-NDARINVX`."""
    text = as_text(ids).str.lower().str.rstrip("/")
    for pattern, replacement in (
        (_BIDS_TAIL, ""),
        (r"^(.*/)?sub[-_]", ""),
        # BIDS drops separators from labels. Between digits they stay: 1-11 is not 11-1.
        (r"([a-z])[-_ ]+", r"\1"),
        (r"[-_ ]+([a-z])", r"\1"),
        (r"^0*(\d+?)(\.0+)?$", r"\1"),
    ):
        text = text.str.replace(pattern, replacement, regex=True)
    return text.mask(text == "")


def visit_keys(visits: pd.Series) -> pd.Series:
    """One text for `ses-01`, `01` and `1`. A missing visit is the empty text."""
    text = as_text(visits).str.lower().str.removeprefix("ses-")
    text = text.str.replace(r"^0*(\d+?)(\.0+)?$", r"\1", regex=True)
    return text.str.replace(r"[-_ ]", "", regex=True).fillna("")


def find_visits(table: Table, id_column: str | None) -> pd.Series | None:
    """Each row's visit as it is spelt, from a column or from ids such as `sub-01_ses-2`."""
    if column := names.first_of(names.VISITS, table.columns):
        visits = as_text(table.frame[column])
        if visits.notna().any():
            return visits
    if id_column is not None:
        ids = as_text(table.frame[id_column])
        if ids.str.contains("_ses-", regex=False).any():
            return ids.str.extract(r"_ses-([A-Za-z0-9]+)")[0]
    return None


def id_candidates(table: Table) -> dict[str, int]:
    """The columns that could be the id, the likeliest first, each with how sure that is."""
    found: dict[str, int] = {}
    for kind in (*names.PERSON_IDS, names.SCAN_IDS):
        for name in sorted(table.columns):
            if names.is_a(kind, name) and _could_be_ids(table, name):
                found.setdefault(name, SCAN if kind == names.SCAN_IDS else PERSON)
    for at, name in enumerate(table.columns):
        if name not in found and _looks_like_ids(table, name, at == 0):
            found[name] = GUESS
    return found


def is_text(table: Table, name: str) -> bool:
    numbers, words = parse_numbers(table.frame[name], table.decimal)
    return len(words) > numbers.count()


def counts_rows(numbers: pd.Series) -> bool:
    return bool(numbers.iloc[0] in (0, 1) and (np.diff(numbers) == 1).all())


def _could_be_ids(table: Table, name: str) -> bool:
    numbers, words = parse_numbers(table.frame[name], table.decimal)
    return len(words) > 0 or (numbers.count() > 0 and bool((numbers.dropna() % 1 == 0).any()))


def _looks_like_ids(table: Table, name: str, is_first: bool) -> bool:
    column = table.frame[name]
    named = is_first or names.may_name_rows(name)
    if (is_numeric(column) and not named) or names.is_brain_measure(name):
        return False
    if names.is_background(name) and not names.is_a(names.BOOKKEEPING, name):
        return False
    if column.nunique() <= column.count() / (10 if is_first else 2):
        return False
    if is_text(table, name):
        return True
    numbers, _ = parse_numbers(column, table.decimal)
    # An index that a program wrote, even one since filtered, would join rows by position.
    is_index = counts_rows(numbers) or (names.is_a(names.UNNAMED, name) and numbers.min() < 1000)
    return named and not is_index and bool((numbers.dropna() % 1 == 0).all())


def read_id_list(path: Path) -> set[str]:
    """The keys in a file of one id a line, such as a withdrawal list."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError):
        raise InputError(
            f"{path} is absent or is not UTF-8 text. --exclude-ids takes a file of one id a line."
        ) from None
    cells = [cell.strip(" \"'") for line in lines for cell in re.split(r"[,;\t]", line)[:1]]
    if any(re.search(r"[,;\t]\s*[^,;\s]", line) for line in lines):
        raise InputError(f"{path} has several columns. --exclude-ids takes one id a line.")
    return set(id_keys(pd.Series(cells, dtype="str")).dropna())
