"""Making tables longer before they are joined: a file for each set, and people with no target."""

from collections import defaultdict
from dataclasses import replace

import pandas as pd

from braincurves.core.study import Study
from braincurves.data.tables import ids, names
from braincurves.data.tables.cells import as_text
from braincurves.data.tables.table import Table


def stack_alike(tables: list[Table], study: Study) -> list[Table]:
    """Tables with the same columns and different people become one."""
    alike = defaultdict(list)
    for table in tables:
        form = (frozenset(table.columns), table.decimal) if table.matrix is None else table
        alike[form].append(table)
    if len(alike) == len(tables):
        return tables
    candidates = ids.find_candidates(tables, study)
    result = []
    for same in alike.values():
        column = next(iter(candidates[same[0]]), None)
        if len(same) > 1 and column and _hold_different_people(same, column, study):
            same = [_stacked(sorted(same, key=lambda table: table.name))]
        result += same
    return result


def _hold_different_people(tables: list[Table], column: str, study: Study) -> bool:
    people = [set(ids.id_keys(table.frame[column]).dropna()) for table in tables]
    repeats = sum(map(len, people)) - len(set().union(*people))
    # In a fixed split, a few people in two sets' files are a leak, which is then reported as one.
    return repeats <= (min(map(len, people)) / 2 if study.split_ids else 0)


def _stacked(tables: list[Table]) -> Table:
    files = [table.name for table in tables]
    if len(set(files)) < len(files):
        files = [f"file {number}" for number in range(1, len(files) + 1)]
    # Messages give a row's label, so it says where the row came from.
    frames = [
        table.frame.set_axis([f"{row} ({file})" for row in table.frame.index])
        for table, file in zip(tables, files, strict=True)
    ]
    # The files' names stay out of what is shared: with a file for each person, they hold ids.
    name = f"{len(tables):,} stacked tables"
    notes = [note.replace(t.name, "one of the stacked tables") for t in tables for note in t.notes]
    notes.append(f"Stacked {len(tables):,} tables that hold the same columns for different people.")
    return Table(name, pd.concat(frames), decimal=tables[0].decimal, notes=tuple(notes))


def with_rows_for_all(tables: list[Table], features: Table, study: Study) -> Table:
    """The first table, of targets, with an empty row for each person whom only `features` has."""
    candidates = ids.find_candidates(tables, study)
    targets = tables[0]
    ours, theirs = ids.find_link(targets, features, candidates)
    keys = ids.id_keys(features.frame[theirs])
    absent = features.frame[keys.notna() & ~ids.among(keys, ids.id_keys(targets.frame[ours]))]
    id_columns = {ours, *(name for name, rank in candidates[targets].items() if rank < ids.GUESS)}
    added = pd.DataFrame(dict.fromkeys(id_columns, as_text(absent[theirs])))
    visit, their_visit = (names.first_of(names.VISITS, t.columns) for t in (targets, features))
    if visit:
        added[visit] = as_text(absent[their_visit]) if their_visit else study.visit
    added = added.drop_duplicates().rename(index=lambda row: f"{row} ({features.name})")
    if added.empty:
        return targets
    return replace(targets, frame=pd.concat([targets.frame.rename(index=str), added]))
