"""Participant ids and visits: which column holds them, and when two spellings are one."""

from decimal import Decimal

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError, listing, unknown_name
from braincurves.core.study import Study
from braincurves.data.tables import names
from braincurves.data.tables.cells import as_text, is_numeric, parse_numbers
from braincurves.data.tables.columns import matching
from braincurves.data.tables.table import Table

PERSON, SCAN, GUESS = range(3)
"""How sure a column's name makes it that the column names the participant."""

_MOST_LEVELS = 20
_BIDS_TAIL = r"(_(ses|run|acq|task|rec|space|desc)-.*|_t1w.*)$"
# Folders and hand-made names: sub-01/ses-2, sub01_ses2.
_LOOSE_SESSION = r"^((?:.*/)?sub[-_]?[a-z0-9]+)[-_/. ]ses(?:sion)?[-_]?(\d+)/?$"


def id_keys(ids: pd.Series) -> pd.Series:
    """One text for `50772`, `0050772` and `sub-0050772`, or for `NDAR_INVX` and `sub-NDARINVX`."""
    text = as_text(ids).str.lower().str.rstrip("/")
    # R writes 3000000 as 3e+06, and numpy.savetxt writes every number in that way.
    if (exponents := text.str.fullmatch(r"\d(\.\d+)?e\+\d\d")).any():
        text = text.mask(exponents, text[exponents].map(lambda id_: f"{Decimal(id_):f}"))
    for pattern, replacement in (
        (_BIDS_TAIL, ""),
        (_LOOSE_SESSION, r"\1"),
        (r"^(.*/)?sub[-_]", ""),
        (r"^sub(\d)", r"\1"),
        # BIDS drops separators from labels. Between digits they stay: 1-11 is not 11-1.
        (r"([a-z])[-_ ]+", r"\1"),
        (r"[-_ ]+([a-z])", r"\1"),
        (r"^0*(\d+?)(\.0+)?$", r"\1"),
    ):
        text = text.str.replace(pattern, replacement, regex=True)
    return text.mask(text == "")


def among(keys: pd.Series, others: pd.Series) -> np.ndarray:
    """As `keys.isin(others)`, which for text converts the others one at a time."""
    return pd.Index(others).unique().get_indexer(pd.Index(keys)) >= 0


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
        for entity in ("_ses-", "_run-"):
            if ids.str.contains(entity, regex=False).any():
                return ids.str.extract(f"{entity}([A-Za-z0-9]+)")[0]
        if ids.str.lower().str.match(_LOOSE_SESSION).any():
            return ids.str.lower().str.extract(_LOOSE_SESSION)[1]
    return None


def _candidates_in(table: Table) -> dict[str, int]:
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


def is_row_counter(table: Table, name: str) -> bool:
    """R names an unnamed index `X` or `V1`, but so might a measure be named."""
    if not names.is_a(r"x(\.\d)?|v1|n[or]?\.?|num(ber)?|#", name):
        return False
    return _counts_rows(parse_numbers(table.frame[name])[0].sort_values())


def _counts_rows(numbers: pd.Series) -> bool:
    return bool(numbers.iloc[0] in (0, 1) and (np.diff(numbers) == 1).all())


def _could_be_ids(table: Table, name: str) -> bool:
    numbers, words = parse_numbers(table.frame[name], table.decimal)
    return len(words) > 0 or (numbers.count() > 0 and bool((numbers.dropna() % 1 == 0).any()))


def _looks_like_ids(table: Table, name: str, is_first: bool) -> bool:
    column = table.frame[name]
    named = is_first or names.may_name_rows(name)
    if (is_numeric(column) and not named) or names.is_brain_measure(name):
        return False
    if names.is_a(f"{names.GROUP_IDS}|{names.NDA_BOOKKEEPING}", name):
        return False
    if names.is_background(name) and not names.is_a(f"{names.UNNAMED}|.*_id", name):
        return False
    if column.nunique() <= column.count() / (10 if is_first else 2):
        return False
    if is_text(table, name):
        return True
    numbers, _ = parse_numbers(column, table.decimal)
    # An index that a program wrote, even one since filtered, would join rows by position.
    is_index = _counts_rows(numbers) or (names.is_a(names.UNNAMED, name) and numbers.min() < 1000)
    return named and not is_index and bool((numbers.dropna() % 1 == 0).all())


def find_candidates(tables: list[Table], study: Study) -> dict[Table, dict[str, int]]:
    found = {table: _candidates_in(table) for table in tables}
    for table in tables:
        for name in {name for wanted in study.target for name in matching(wanted, table.columns)}:
            found[table].pop(name, None)
    if study.id is not None:
        named = {table: matching(study.id, table.columns)[:1] for table in tables}
        if not any(named.values()):
            raise unknown_name("id column", study.id, (n for t in tables for n in t.columns))
        for table in tables:
            for name in named[table]:
                others = {other: rank for other, rank in found[table].items() if other != name}
                found[table] = {name: PERSON - 1} | others
    return found


def own_id(table: Table, candidates: dict[str, int], study: Study) -> str | None:
    """With no other table to compare, only a name or a first column of text is evidence."""
    named = [name for name, rank in candidates.items() if rank < GUESS]
    if named and (study.id or table.frame[named[0]].is_unique):
        return named[0]
    for name in named:
        # People repeat, and the id of each scan tells their rows apart.
        numbers, _ = parse_numbers(table.frame[name])
        if candidates[name] == SCAN and table.frame[name].is_unique and not _counts_rows(numbers):
            return name
    if named:
        return named[0]
    first = table.frame.iloc[:, 0]
    varied = first.notna().all() and (first.is_unique or first.nunique() > _MOST_LEVELS)
    name = table.columns[0]
    return name if name in candidates and varied and is_text(table, name) else None


def find_link(
    anchor: Table, table: Table, candidates: dict[Table, dict[str, int]]
) -> tuple[str, str]:
    """The column of each table by which the two are joined."""
    for each in (anchor, table):
        if not candidates[each]:
            raise InputError(
                f"{each.name} has no column of participant ids, and rows are never matched by "
                "position. Add one, or name it with --id."
            )
    ours, theirs = (
        {name: set(id_keys(each.frame[name]).dropna().tolist()) for name in candidates[each]}
        for each in (anchor, table)
    )
    shared = {(a, b): len(ours[a] & theirs[b]) for a in ours for b in theirs}

    def doubt(pair: tuple[str, str]) -> int:
        return candidates[anchor][pair[0]] + candidates[table][pair[1]]

    for a, b in shared:
        # Two columns of numbers can overlap by chance, so a guess must have more in its favour.
        guessed = GUESS in (candidates[anchor][a], candidates[table][b])
        by_chance = shared[a, b] <= min(len(ours[a]), len(theirs[b])) / 2
        unrelated = doubt((a, b)) == 2 * GUESS and a != b and not is_text(table, b)
        if guessed and (by_chance or unrelated):
            shared[a, b] = 0
    most = max(shared.values())
    if most == 0:
        raise InputError(
            f"{anchor.name} ({listing(ours, 3)}) and {table.name} ({listing(theirs, 3)}) have no "
            "id in common. Spell the ids alike or name their column with --id. If the files "
            "hold different people, put their rows in one file."
        )
    plausible = [pair for pair, count in shared.items() if count > most / 2]
    return min(plausible, key=lambda pair: (doubt(pair), -shared[pair]))
