"""The one gate through which a researcher's tables become a `Dataset`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError, listing
from braincurves.core.study import ExternalStudy, Study
from braincurves.data.dataset import Dataset, Note, finest_site, with_gaps
from braincurves.data.files.reading import open_tables
from braincurves.data.tables import ids, names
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
from braincurves.data.tables.joining import join
from braincurves.data.tables.links import find_link
from braincurves.data.tables.matrices import Block
from braincurves.data.tables.relatives import find_relatives
from braincurves.data.tables.reshaping import in_usual_shape
from braincurves.data.tables.roster import Cohort
from braincurves.data.tables.runs import by_kind
from braincurves.data.tables.stacking import stack_alike, with_absent_columns, with_rows_for_all
from braincurves.data.tables.table import Table
from braincurves.data.tables.variables import make_target, read_variable, target_name


def read_cohort(
    sources: Sequence[Path | Table], study: Study, *, name: str | None = None
) -> Dataset:
    """Join tables by participant id, and take from them what `study` asks for."""
    choose = partial(columns_to_read, study=study, alone=len(sources) == 1)
    tables = in_usual_shape(open_tables(sources, choose, study.visit), study)
    tables = stack_alike(tables, study)
    if isinstance(study, ExternalStudy):
        tables = with_absent_columns(tables, study)
    tables = _target_first(tables, study)
    scanned = [table for table in tables if table.has_measures] or tables[1:] or tables
    if study.keeps_unlabelled and tables[0] not in scanned:
        link = find_link(*(ids.candidates(table, study) for table in (tables[0], scanned[0])))
        tables[0] = with_rows_for_all(link, study) if link else tables[0]
    targets = [find_one(wanted, tables, study.visit) for wanted in study.target]
    group = find_one(study.group_column, tables, study.visit) if study.group_column else None
    confounds = _find_confounds(tables, study, targets)
    controls = [*([group] if group else []), *confounds]
    codes = Codes(tables, study)

    cohort = join(tables, study, scanned, [tables[0], *scanned, *(c.table for c in confounds)])
    _note_columns(cohort, targets, confounds)
    as_classes = study.task == "classification"
    variables = {c: read_variable(cohort, c, codes, words=as_classes) for c in targets}
    variables |= {c: read_variable(cohort, c, codes) for c in confounds}
    groups = read_variable(cohort, group, codes, levels=True) if group else None
    required = [variables[c] for c in (confounds if study.keeps_unlabelled else variables)]
    for values in [*required, *([] if groups is None else [groups])]:
        cohort.exclude(_current(cohort, values).isna().to_numpy(), f"with no {values.name}")

    known_targets = {c: _current(cohort, variables[c]) for c in targets}
    block, column_uses = read_features(cohort, study, codes, known_targets, controls)
    block = _without_empty_rows(cohort, block)
    parts = [_current(cohort, variables[column]) for column in targets]
    known = np.all([part.notna() for part in parts], axis=0)
    y, classes = make_target([part[known] for part in parts], study)
    site_name, site = _site(cohort, study, targets, codes)
    taken = {column.name for column in (*targets, *confounds)} | set(block.names)
    tied, group_name, labels = find_relatives(cohort, study, taken)
    has_ids = tied or bool(cohort.id_columns)
    if group and groups is not None:
        group_name, labels = group.name, _current(cohort, groups).to_numpy(str)

    return Dataset(
        name=name or tables[0].stem,
        X=block.X,
        y=with_gaps(y, classes, known),
        classes=classes,
        target=target_name(parts),
        representation=block.representation,
        ids=cohort.rows["id"].to_numpy(str) if has_ids or cohort.excluded else None,
        keys=cohort.rows["key"].to_numpy(str) if has_ids else None,
        visits=cohort.rows.get("visit", cohort.rows["id"]).to_numpy(str),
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
        column_uses=column_uses,
        excluded=pd.concat(
            cohort.excluded or [pd.DataFrame(columns=["id", "reason"])], ignore_index=True
        ),
    )


def _current(cohort: Cohort, values: pd.Series) -> pd.Series:
    return values.loc[cohort.rows.index]


def _target_first(tables: list[Table], study: Study) -> list[Table]:
    """Of several tables with the target, as NDA's all have age, the one with least else."""
    if not tables:
        raise InputError("No data was given. Name one or more tables.")
    tables = sorted(tables, key=lambda table: (table.has_measures, len(table.columns), table.name))
    if not study.target:
        choices = by_kind([name for table in tables for name in table.columns])
        raise InputError(f"Say which column to predict with --target: {choices}.")
    first = find_all(study.target[0], tables, study.visit)[0].table
    return [first, *sorted(set(tables) - {first}, key=lambda t: (t.name, tables.index(t)))]


def _find_confounds(tables: list[Table], study: Study, targets: list[Column]) -> list[Column]:
    found = [c for wanted in study.confounds for c in find_each(wanted, tables, study.visit)]
    for column in set(found) & set(targets):
        raise InputError(
            f"'{column.name}' is both the target and a confound, which would leave nothing to "
            "predict. Take it out of --confounds."
        )
    return list(dict.fromkeys(found))


def _note_columns(cohort: Cohort, targets: list[Column], confounds: list[Column]) -> None:
    for column in targets:
        cohort.note(f"The target {column.name} is from {column.table.name}.")
    for column in [*targets, *confounds]:
        for source in column.table.sources:
            for pattern, caution in source.cautions.items():
                if names.fit(pattern, [column.name])[0]:
                    cohort.note(f"{column.name} {caution}.")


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
        cohort.note(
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
    if any(names.kind(name) != "batch" for name in find_sites(predicted, study.visit)):
        return "site", None
    columns = [
        read_variable(cohort, Column(table, name), codes, levels=True).fillna("unknown")
        for table in cohort.tables
        for name in find_sites(table.columns, study.visit)
        # Beside the target COHORT_DEFINITION, COHORT is its code.
        if not any(names.normalised(name) in names.normalised(each) for each in predicted)
    ]
    return finest_site({str(column.name): column.to_numpy(str) for column in columns})


def _summary(cohort: Cohort, block: Block) -> list[Note]:
    n_rows, n_people = len(cohort.rows), cohort.rows["key"].nunique()
    visits = f" ({n_rows:,} rows, with repeat visits)" if n_rows > n_people else ""
    count = f"{block.X.shape[1]:,}"
    kind = "without names" if block.representation == "features" else f"({block.representation})"
    which = by_kind(block.names) if block.names else f"{count} values {kind}"
    total = "" if which.startswith(f"{count} ") else f" ({count} in all)"
    files = listing((table.name for table in cohort.tables), 4)
    return [
        Note(f"Used {n_people:,} participants{visits}, from these tables: {files}.", "people"),
        Note(f"Features: {which}{total}.", "features"),
    ]
