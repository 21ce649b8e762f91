"""The one gate through which a researcher's tables become a `Dataset`."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError, listing
from braincurves.core.study import Study
from braincurves.data.dataset import Dataset, finest_site, with_gaps
from braincurves.data.sources import biobank
from braincurves.data.tables import cells, names
from braincurves.data.tables.codes import Codes
from braincurves.data.tables.columns import (
    Column,
    columns_to_read,
    find_all,
    find_each,
    find_one,
    find_sites,
)
from braincurves.data.tables.features import read_features
from braincurves.data.tables.joining import Cohort, join
from braincurves.data.tables.matrices import Block
from braincurves.data.tables.relatives import find_families, tie_people
from braincurves.data.tables.stacking import stack_alike, with_rows_for_all
from braincurves.data.tables.table import Table, holds_matrix, open_tables
from braincurves.data.tables.variables import make_target, read_variable, target_name


def read_cohort(
    sources: Sequence[Path | Table], study: Study, *, name: str | None = None
) -> Dataset:
    """Join tables by participant id, and take from them what `study` asks for."""
    has_matrix = any(map(holds_matrix, sources))
    choose = partial(columns_to_read, study=study, alone=len(sources) == 1, has_matrix=has_matrix)
    tables, feature_tables = _arrange(
        stack_alike(open_tables(sources, choose, study.visit), study), study
    )
    if study.split_ids and feature_tables and tables[0] not in feature_tables:
        tables = [with_rows_for_all(tables, feature_tables[0], study), *tables[1:]]
    targets = [find_one(wanted, tables, study.visit) for wanted in study.target]
    group = find_one(study.group_column, tables, study.visit) if study.group_column else None
    confounds = _find_confounds(tables, study, targets)
    controls = [*([group] if group else []), *confounds]
    codes = Codes(tables, study)

    cohort = join(tables, study, feature_tables)
    cohort.notes += _notes_on_columns(targets, confounds)
    as_classes = study.task == "classification"
    variables = {c: read_variable(cohort, c, codes, words=as_classes) for c in targets}
    variables |= {c: read_variable(cohort, c, codes) for c in confounds}
    groups = read_variable(cohort, group, codes, levels=True) if group else None
    # In a fixed split, people with no target stay, to be predicted.
    required = [variables[c] for c in (confounds if study.split_ids else variables)]
    for values in [*required, *([] if groups is None else [groups])]:
        cohort.exclude(_current(cohort, values).isna().to_numpy(), f"with no {values.name}")

    known_targets = {c: _as_numbers(_current(cohort, variables[c])) for c in targets}
    block = read_features(cohort, study, codes, feature_tables, known_targets, controls)
    block = _without_empty_rows(cohort, block)
    parts = [_current(cohort, variables[column]) for column in targets]
    known = np.all([part.notna() for part in parts], axis=0)
    y, classes = make_target([part[known] for part in parts], study.task)
    site_name, site = _site(cohort, study, targets, codes)
    has_ids = tie_people(cohort) or bool(cohort.id_columns)
    if group and groups is not None:
        group_name, labels = group.name, _current(cohort, groups).to_numpy(str)
    else:
        group_name, labels = find_families(cohort, study, [*targets, *confounds])

    return Dataset(
        name=name or tables[0].stem,
        X=block.X,
        y=with_gaps(y, classes, known),
        classes=classes,
        target=target_name(parts),
        representation=block.representation,
        ids=cohort.rows["id"].to_numpy(str) if has_ids or cohort.excluded else None,
        keys=cohort.rows["key"].to_numpy(str) if has_ids else None,
        groups=labels,
        group_name=group_name,
        confounds=pd.DataFrame(
            {c.name: _current(cohort, variables[c]) for c in confounds}
        ).reset_index(drop=True)
        if confounds
        else None,
        site=site,
        site_name=site_name,
        feature_names=block.names,
        trusted_features=_trusted_features(block, codes),
        image_shape=block.image_shape,
        notes=tuple(dict.fromkeys([*_summary(cohort, block), *cohort.notes])),
        excluded=pd.concat(
            cohort.excluded or [pd.DataFrame(columns=["id", "reason"])], ignore_index=True
        ),
    )


def _current(cohort: Cohort, values: pd.Series) -> pd.Series:
    return values.loc[cohort.rows.index]


def _as_numbers(values: pd.Series) -> pd.Series:
    """Levels as codes, in which a gap stays a gap."""
    if cells.is_numeric(values):
        return values
    return pd.Series(pd.factorize(values)[0], values.index).where(values.notna())


def _arrange(tables: list[Table], study: Study) -> tuple[list[Table], list[Table]]:
    """The tables with the target's first, and those among them that supply features."""
    if not tables:
        raise InputError("No data was given. Name one or more tables.")
    measures = {table: _count_brain_measures(table) for table in tables}
    tables = sorted(tables, key=lambda table: (measures[table], len(table.columns), table.name))
    if not study.target:
        choices = (n for t in tables for n in t.columns if not names.may_name_rows(n))
        raise InputError(f"Say which column to predict with --target: {listing(choices, 25)}.")
    holders = [[c.table for c in find_all(wanted, tables, study.visit)] for wanted in study.target]
    anchor = holders[0][0]
    tables = [anchor, *sorted(set(tables) - {anchor}, key=lambda t: (t.name, tables.index(t)))]
    if len(tables) == 1:
        return tables, tables
    featureless = {found[0] for found in holders if len(found) == 1 or not measures[found[0]]}
    if any(measures.values()):
        # NDA repeats age and sex in every table, so it is the measures that tell them apart.
        featureless |= {table for found in holders for table in found if not measures[table]}
    others = [name for table in tables[1:] for name in table.columns]
    only_one_has_measures = measures[anchor] == sum(measures.values())
    if only_one_has_measures and measures[anchor] > sum(not names.is_background(n) for n in others):
        featureless.discard(anchor)  # the other tables only add a confound or a group
    return tables, [
        table for table in tables if table not in featureless or table.matrix is not None
    ]


def _count_brain_measures(table: Table) -> int:
    if table.matrix is not None:
        return math.prod(table.matrix.shape[1:])
    # Head size often stands among the demographics.
    return sum(
        names.is_brain_measure(name) and not names.is_a(names.HEAD_SIZE, name)
        for name in table.columns
    )


def _find_confounds(tables: list[Table], study: Study, targets: list[Column]) -> list[Column]:
    found = [c for wanted in study.confounds for c in find_each(wanted, tables, study.visit)]
    for column in set(found) & set(targets):
        raise InputError(
            f"'{column.name}' is both the target and a confound, which would leave nothing to "
            "predict. Take it out of --confounds."
        )
    return list(dict.fromkeys(found))


def _notes_on_columns(targets: list[Column], confounds: list[Column]) -> list[str]:
    notes = [f"The target {column.name} is from {column.table.name}." for column in targets]
    for column in [*targets, *confounds]:
        if biobank.is_age_before_imaging(column.name):
            notes.append(f"{column.name} is not the age at the scan, which is 21003-2.0.")
        if names.normalised(column.name) == "interview_age":
            notes.append(f"{column.name} is in months.")
    return notes


def _without_empty_rows(cohort: Cohort, block: Block) -> Block:
    missing, infinite = block.count_missing_and_infinite()
    if infinite.any():
        raise InputError(
            f"The matrix of {block.representation} holds infinite values in "
            f"{np.count_nonzero(infinite):,} of its rows, first in row "
            f"{cohort.rows['id'][infinite > 0].iloc[0]}. Write NaN for a missing value."
        )
    empty = missing == block.X.shape[1]
    cohort.exclude(empty, "with no value for any feature")
    if gaps := missing[~empty].sum():
        cohort.notes.append(
            f"Missing feature values, which are imputed from each training set: {gaps:,}, "
            f"in {np.count_nonzero(missing[~empty]):,} of the rows."
        )
    return block.rows(np.flatnonzero(~empty)) if empty.any() else block


def _trusted_features(block: Block, codes: Codes) -> tuple[int, ...]:
    labels = block.names or ["X"] * block.X.shape[1]
    return tuple(at for at, name in enumerate(labels) if name in codes.trusted)


def _site(
    cohort: Cohort, study: Study, targets: list[Column], codes: Codes
) -> tuple[str, np.ndarray | None]:
    """The finest column of sites, and its name."""
    predicted = [column.name for column in targets]
    if any(not names.is_a(names.BATCHES, name) for name in find_sites(predicted, study.visit)):
        return "site", None
    columns = [
        read_variable(cohort, Column(table, name), codes, levels=True).fillna("unknown")
        for table in cohort.tables
        for name in find_sites(table.columns, study.visit)
        if name not in predicted
    ]
    return finest_site({str(column.name): column.to_numpy(str) for column in columns})


def _summary(cohort: Cohort, block: Block) -> list[str]:
    n_rows, n_people = len(cohort.rows), cohort.rows["key"].nunique()
    visits = f" ({n_rows:,} rows, with repeat visits)" if n_rows > n_people else ""
    which = listing(block.names) if block.names else block.representation
    files = listing((table.name for table in cohort.tables), 4)
    return [
        f"Used {n_people:,} participants{visits} from {files}.",
        f"Features ({block.X.shape[1]:,}): {which}.",
    ]
