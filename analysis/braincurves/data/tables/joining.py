"""Matching the rows of tables by id and visit, and keeping account of who is left out."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError, listing, unknown_name
from braincurves.core.study import Study
from braincurves.data.sources import biobank
from braincurves.data.tables import ids
from braincurves.data.tables.cells import as_text
from braincurves.data.tables.columns import matching
from braincurves.data.tables.id_lists import read_withdrawn
from braincurves.data.tables.table import Table


@dataclass
class Cohort:
    """The rows still in the study. The first table holds the target."""

    tables: list[Table]
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    """`id`, `key`, `visit`, and under each table's number the row's position in that table."""
    id_columns: dict[Table, set[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    excluded: list[pd.DataFrame] = field(default_factory=list)
    exclusion_notes: list[str] = field(default_factory=list)
    """Those of the notes that say who was left out."""

    def positions(self, table: Table) -> np.ndarray:
        return self.rows[self.tables.index(table)].to_numpy()

    def column(self, table: Table, name: str) -> pd.Series:
        return table.frame[name].take(self.positions(table))

    def record(self, left_out: pd.Series, reason: str, unit: str = "row") -> None:
        if count := len(left_out):
            self.excluded.append(pd.DataFrame({"id": left_out.to_numpy(), "reason": reason}))
            note = f"Left out {count:,} {unit}{'s' if count > 1 else ''} {reason}."
            self.notes.append(note)
            self.exclusion_notes.append(note)

    def exclude(self, unwanted: np.ndarray, reason: str) -> None:
        unit = "participant" if self.rows["key"].is_unique else "row"
        self.record(self.rows["id"][unwanted], reason, unit)
        self.rows = self.rows[~unwanted]
        self.require_rows()

    def require_rows(self) -> None:
        if self.rows.empty:
            reasons = " ".join(self.exclusion_notes)
            raise InputError(
                f"Nobody in {self.tables[0].name} is left to study. {reasons} "
                "Check the tables and the options."
            )


def join(tables: list[Table], study: Study, feature_tables: list[Table]) -> Cohort:
    """Rows that every table has. `feature_tables` are the tables that may supply features."""
    cohort = Cohort(tables, notes=[note for table in tables for note in table.notes])
    candidates = ids.find_candidates(tables, study)
    anchor = tables[0]
    if len(tables) == 1 and (own := ids.own_id(anchor, candidates[anchor], study)) is None:
        return _without_ids(cohort, study)
    links = {table: ids.find_link(anchor, table, candidates) for table in tables[1:]}
    if links:
        used = Counter(link[0] for link in links.values())
        own = max(candidates[anchor], key=used.__getitem__)
    assert own is not None
    columns = {anchor: own} | {table: link[1] for table, link in links.items()}
    cohort.id_columns = {
        table: {columns[table], *(name for name, rank in found.items() if rank < ids.GUESS)}
        for table, found in candidates.items()
    }
    cohort.notes.append(f"Ids are from {listing(dict.fromkeys(columns.values()), 4)}.")

    sides = [_side(table, column) for table, column in columns.items()]
    sides[0] = _with_people(sides[0], anchor, candidates[anchor], own, study)
    for side, (through, _) in zip(sides[1:], links.values(), strict=True):
        if through != own:
            side["key"] = _translated(side["key"], anchor.frame[through], sides[0]["key"])
    sides = _with_ids(cohort, sides)
    sides = _without_withdrawn(cohort, sides, study)
    sides = _at_visit(cohort, sides, study.visit)
    sides = _in_every_table(cohort, sides)
    _require_visit(cohort, sides, feature_tables)
    # Rows of a lone table may share a value that is a group, or that only looks like an id.
    is_group = own in matching(study.group_column or "", anchor.columns)
    if links or not (is_group or candidates[anchor][own] == ids.GUESS):
        sides = _without_repeats(cohort, sides)
    cohort.rows = _merge(cohort, sides)
    cohort.require_rows()
    cohort.rows["key"] = cohort.rows.pop("person")
    cohort.rows = cohort.rows.sort_values(["key", "visit", "id"], ignore_index=True)
    return cohort


def _without_ids(cohort: Cohort, study: Study) -> Cohort:
    table = cohort.tables[0]
    if study.exclude_ids:
        raise InputError(f"{table.name} has no id column for --exclude-ids. Name it with --id.")
    numbers = np.arange(len(table.frame))
    side = pd.DataFrame({"id": numbers.astype(str), "key": numbers, "row": numbers})
    if (visits := ids.find_visits(table, None)) is not None:
        side["visit"], side["visit_name"] = ids.visit_keys(visits).to_numpy(), visits.to_numpy()
        if study.visit is None and not study.group_column and side["visit"].nunique() > 1:
            raise InputError(
                f"{table.name} has several visits, but no column that is plainly the participant's "
                "id, so one person could land in both training and test. Name the id with --id, "
                "or choose one visit with --visit."
            )
    cohort.notes.append(f"{table.name} has no id column, so each row counts as a participant.")
    cohort.rows = _at_visit(cohort, [side], study.visit)[0].rename(columns={"row": 0})
    return cohort


def _side(table: Table, column: str) -> pd.DataFrame:
    spelt = as_text(table.frame[column])
    side = pd.DataFrame({"id": spelt, "key": ids.id_keys(spelt), "row": np.arange(len(spelt))})
    if (visits := ids.find_visits(table, column)) is not None:
        side["visit"], side["visit_name"] = ids.visit_keys(visits), visits
    return side


def _translated(keys: pd.Series, through: pd.Series, own: pd.Series) -> pd.Series:
    """Keys of one of the first table's id columns as keys of another. Strangers match nobody."""
    pairs = pd.DataFrame({"from": ids.id_keys(through), "to": own}).dropna().drop_duplicates()
    certain = pairs.drop_duplicates("from", keep=False).set_index("from")["to"]
    return keys.map(certain).fillna("?" + keys)


def _with_ids(cohort: Cohort, sides: list[pd.DataFrame]) -> list[pd.DataFrame]:
    for table, side in zip(cohort.tables, sides, strict=True):
        numbers = side.index[side["key"].isna()].to_series()
        cohort.record("row " + numbers.astype("str"), f"with no id in {table.name}")
    return [side.dropna(subset="key") for side in sides]


def _drop_people(
    cohort: Cohort, sides: list[pd.DataFrame], keys: pd.Series, reason: str
) -> list[pd.DataFrame]:
    if keys.empty:
        return sides
    unwanted = [ids.among(side["key"], keys) for side in sides]
    gone = pd.concat([side[drop] for side, drop in zip(sides, unwanted, strict=True)])
    cohort.record(gone.drop_duplicates("key")["id"], reason, "participant")
    return [side[~drop] for side, drop in zip(sides, unwanted, strict=True)]


def _without_withdrawn(
    cohort: Cohort, sides: list[pd.DataFrame], study: Study
) -> list[pd.DataFrame]:
    if not study.exclude_ids:
        return sides
    spellings = [
        (side["key"], ids.id_keys(table.frame[name])[side.index])
        for table, side in zip(cohort.tables, sides, strict=True)
        for name in cohort.id_columns[table]
    ]
    listed = read_withdrawn(study, {key for _, spelt in spellings for key in spelt.tolist()})
    keys = pd.concat(keys[spelt.isin(listed)] for keys, spelt in spellings)
    if keys.empty:
        cohort.notes.append(f"None of the {len(listed):,} ids to exclude is in the tables.")
    return _drop_people(cohort, sides, keys, "listed in --exclude-ids")


def _at_visit(cohort: Cohort, sides: list[pd.DataFrame], visit: str | None) -> list[pd.DataFrame]:
    if visit is None:
        return sides
    if not any("visit" in side for side in sides):
        if any(biobank.is_export(t.columns) or "eid" in t.columns for t in cohort.tables):
            return sides
        raise InputError(
            "--visit needs a column of visits, and no table has one. "
            "Name that column session_id, eventname or visit."
        )
    wanted = ids.visit_keys(pd.Series([visit])).iloc[0]
    absent = []
    for side in sides:
        if "visit" in side:
            if not (side["visit"] == wanted).any():
                raise unknown_name("visit", visit, side["visit_name"].dropna().unique())
            present = side["key"][side["visit"] == wanted]
            absent.append(side["key"][~ids.among(side["key"], present)])
    cohort.notes.append(f"Only visit {visit} is used.")
    sides = _drop_people(cohort, sides, pd.concat(absent), f"with no visit {visit}")
    return [side[side["visit"] == wanted] if "visit" in side else side for side in sides]


def _in_every_table(cohort: Cohort, sides: list[pd.DataFrame]) -> list[pd.DataFrame]:
    for at, table in enumerate(cohort.tables if len(sides) > 1 else []):
        keys = pd.concat([side["key"] for side in sides]).drop_duplicates()
        absent = keys[~ids.among(keys, sides[at]["key"])]
        sides = _drop_people(cohort, sides, absent, f"with no row in {table.name}")
    return sides


def _require_visit(cohort: Cohort, sides: list[pd.DataFrame], feature_tables: list[Table]) -> None:
    """One scan cannot be paired with the targets of several visits."""
    first = sides[0]
    dated = (t for t, side in zip(cohort.tables, sides, strict=True) if "visit" in side)
    if "visit" not in first or any(table in feature_tables for table in dated):
        return
    if first.drop_duplicates(["key", "visit"])["key"].duplicated().any():
        raise InputError(
            f"{cohort.tables[0].name} has several visits for each participant, but the features "
            "do not say which visit they are from. Choose one with --visit: "
            f"{listing(sorted(first['visit_name'].dropna().unique()))}."
        )


def _without_repeats(cohort: Cohort, sides: list[pd.DataFrame]) -> list[pd.DataFrame]:
    for at, table in enumerate(cohort.tables):
        side = sides[at]
        by = ["key", "visit"] if "visit" in side else ["key"]
        repeats = side[side.duplicated(by, keep=False)]
        if repeats.empty:
            continue
        contents = table.digests(repeats["row"].to_numpy(), cohort.id_columns[table])
        versions = repeats.assign(contents=contents).drop_duplicates([*by, "contents"])
        if copies := len(repeats) - len(versions):
            cohort.notes.append(f"Rows of {table.name} that repeat another count once: {copies:,}.")
        sides[at] = side.sort_values("id").drop_duplicates(by)
        reason = f"whose rows in {table.name} disagree, with no visit to tell them apart"
        sides = _drop_people(cohort, sides, versions["key"][versions.duplicated(by)], reason)
    return sides


def _merge(cohort: Cohort, sides: list[pd.DataFrame]) -> pd.DataFrame:
    rows = sides[0].rename(columns={"row": 0})
    for at, side in enumerate(sides[1:], 1):
        side = side.rename(columns={"row": at})
        if "visit" not in rows or "visit" not in side:
            rows = rows.merge(side.drop(columns="id"), on="key")
            continue
        name = cohort.tables[at].name
        if len(rows) and not ids.among(rows["visit"], side["visit"]).any():
            raise InputError(
                f"The visits in {name} ({listing(side['visit_name'].unique(), 4)}) match none of "
                f"the others ({listing(rows['visit_name'].unique(), 4)}). Spell them alike."
            )
        side = side.drop(columns="visit_name").rename(columns={"id": "their_id"})
        rows = rows.merge(side, how="outer", on=["key", "visit"])
        cohort.record(rows["id"][rows[at].isna()], f"at a visit that {name} lacks")
        cohort.record(rows["their_id"][rows[0].isna()], f"at a visit that only {name} has")
        rows = rows.dropna(subset=[0, at]).drop(columns="their_id")
    if "visit" not in sides[0] and "visit" in rows and rows["key"].duplicated().any():
        cohort.notes.append(f"{cohort.tables[0].name} has no visits, so its values apply to all.")
    rows = rows if "visit" in rows else rows.assign(visit="")
    return rows.astype(dict.fromkeys(range(len(sides)), int))


def _with_people(
    side: pd.DataFrame, table: Table, candidates: dict[str, int], joined: str, study: Study
) -> pd.DataFrame:
    """Where tables are joined by the id of a scan, a person's scans must still share a key."""
    column = next(iter(candidates))
    spelt = as_text(table.frame[column])
    if candidates[column] >= min(ids.SCAN, candidates[joined]) or spelt.isna().any():
        return side.assign(person=side["key"])
    side = side.assign(person=ids.id_keys(spelt))
    # What several people share, as they do ABIDE's no_filename, names no scan.
    shared = side.groupby("key")["person"].transform("nunique").ne(1)
    return side.assign(
        id=spelt if study.id else side["id"].mask(shared, spelt),
        key=side["key"].mask(shared, "?" + side["person"]),
    )
