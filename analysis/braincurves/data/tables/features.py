"""Which columns are features, and their values as one matrix."""

import hashlib
import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError, listing, unknown_name
from braincurves.core.study import Study
from braincurves.data.sources import biobank
from braincurves.data.tables import cells, ids, names
from braincurves.data.tables.codes import Codes
from braincurves.data.tables.columns import Column, is_glob, matching, named_exactly
from braincurves.data.tables.copies import is_copy, originals_of
from braincurves.data.tables.joining import Cohort
from braincurves.data.tables.matrices import Block, matrix_block, matrix_names, side_by_side
from braincurves.data.tables.table import Table
from braincurves.data.tables.variables import uncapped


@dataclass
class _Choice:
    """The columns still in the running, and why the others are not."""

    named: set[Column]
    """Asked for by name, which overrides the rules that protect against accidents."""
    left_out: dict[str, list[str]]
    missing: dict[str, list[str]]


def read_features(
    cohort: Cohort,
    study: Study,
    codes: Codes,
    feature_tables: list[Table],
    targets: dict[Column, pd.Series],
    controls: list[Column],
) -> Block:
    """The features of the cohort's rows, in an order that no file or header decides."""
    choice = _Choice(set(), defaultdict(list), defaultdict(list))
    columns, blocks = _by_name(cohort, study, feature_tables, list(targets), controls, choice)
    originals = originals_of(cohort, list(targets.values()))
    positions = {table: cohort.positions(table) for table in cohort.tables}
    values = {}
    for column in columns:
        # Most columns are clean numbers already, and pandas is slow for thousands of them.
        held = column.table.frame[column.name]
        plain = held.dtype == np.float32 and not codes.any_declared(column)
        numbers = held.to_numpy()[positions[column.table]] if plain else None
        if numbers is None or np.isinf(numbers).any():
            numbers = _parsed(cohort, column, codes, column in choice.named)
        if numbers is None:
            choice.left_out["text"].append(column.name)
            continue
        _blank_codes(numbers, column, codes, choice)
        if not np.fmin.reduce(numbers) < np.fmax.reduce(numbers):
            choice.left_out["constant or empty"].append(column.name)
        elif column not in choice.named and is_copy(numbers, originals):
            choice.left_out["copies of the target or the id"].append(column.name)
        else:
            values[column] = numbers
    if not study.features:
        _keep_brain_measures_apart(values, bool(blocks), choice)
    named = _each_once(values, choice)

    unused = [
        f"Not features, being {reason} ({len(set(found)):,}): {listing(sorted(set(found)), 30)}."
        for reason, found in choice.left_out.items()
    ]
    cohort.notes += unused
    cohort.notes += [f"{what}: {listing(found)}." for what, found in choice.missing.items()]
    if named:
        blocks.insert(0, Block(_stack(list(named.values())), tuple(named)))
    if not blocks:
        reasons = "".join(f"{note} " for note in unused)
        raise InputError(
            f"No column of {listing(table.name for table in cohort.tables)} is a feature. "
            f"{reasons}Add a table of measures, or name the columns with --features."
        )
    return side_by_side(blocks)


def _by_name(
    cohort: Cohort,
    study: Study,
    feature_tables: list[Table],
    targets: list[Column],
    controls: list[Column],
    choice: _Choice,
) -> tuple[list[Column], list[Block]]:
    """What the names of columns and the options decide, before any value is seen."""
    target_names = {names.normalised(column.name) for column in targets}
    control_names = {names.normalised(column.name) for column in controls}

    def objection(column: Column) -> str | None:
        if names.normalised(column.name) in control_names:
            return "a group or a confound"
        if column.table not in feature_tables:
            return f"beside the target in {column.table.name}"
        if column.table.matrix is not None:
            return f"beside the matrix in {column.table.name}"
        if names.is_a(names.UNNAMED, column.name) or ids.is_row_counter(column.table, column.name):
            return "an index"
        if names.is_background(column.name):
            return "demographics, bookkeeping or quality"
        if biobank.is_of_another_visit(column.name, study.visit):
            return "from another visit"
        return None

    everything = [Column(table, name) for table in cohort.tables for name in table.columns]
    objections = {
        column: objection(column)
        for column in everything
        if column.name not in cohort.id_columns.get(column.table, ())
        and names.normalised(column.name) not in target_names
    }
    in_matrices = {
        table: matrix_names(table) for table in cohort.tables if table.matrix is not None
    }
    known = [column.name for column in everything]
    if study.features or study.exclude:
        known = list(dict.fromkeys(known + [n for found in in_matrices.values() for n in found]))

    asked: set[str] = set()
    for wanted in study.features:
        found = _meant(wanted, known, study, required=True)
        asked |= found
        reached = [column for column in objections if column.name in found]
        unopposed = any(objections[column] is None for column in reached)
        # A glob passes over what the rules protect, unless it can mean nothing else.
        if not is_glob(wanted) or named_exactly(wanted, known):
            choice.named.update(reached)
        elif not unopposed and all(map(found.isdisjoint, in_matrices.values())):
            for column in reached:
                if not names.is_background(column.name) or names.is_background(wanted):
                    objections[column] = None
    # Of an export, the excluded fields were never read.
    export = biobank.is_export(known)
    unwanted = set().union(*(_meant(w, known, study, required=not export) for w in study.exclude))

    columns = []
    for column, reason in objections.items():
        if column.name in unwanted:
            reason = "named in --exclude"
        elif study.features and column.name not in asked:
            reason = "outside --features"
        elif column in choice.named:
            reason = None
        if reason:
            choice.left_out[reason].append(column.name)
        else:
            columns.append(column)
    blocks = []
    for table, held in in_matrices.items():
        keep = np.array([n not in unwanted and (n in asked or not study.features) for n in held])
        if keep.any():
            blocks.append(matrix_block(table, cohort.positions(table), keep))
    return columns, sorted(blocks, key=lambda block: (block.representation, block.names[:1]))


def _meant(wanted: str, known: Sequence[str], study: Study, *, required: bool) -> set[str]:
    found = matching(wanted, known, study.visit)
    if required and not found:
        raise unknown_name("column", wanted, known)
    return set(found)


def _parsed(cohort: Cohort, column: Column, codes: Codes, named: bool) -> np.ndarray | None:
    """A column's cells as float32, or None if they are words."""
    table, name = column.table, column.name
    raw = codes.without_declared(column, uncapped(cohort.column(table, name), cohort.notes))
    if not cells.is_numeric(raw):
        truth = cells.as_text(raw).str.lower().map({"true": 1.0, "false": 0.0})
        raw = truth if truth.count() == raw.count() else raw
    parsed = cells.as_numbers(raw, table.name, table.decimal, required=names.is_brain_measure(name))
    if parsed is None and named:
        raise InputError(
            f"In {table.name}, column '{name}' holds text, and features are numbers. "
            "Code it as numbers, or take it out of --features."
        )
    if parsed is None:
        return None
    cells.refuse_infinity(parsed, table.name)
    return parsed.to_numpy(np.float32, copy=True)


def _blank_codes(numbers: np.ndarray, column: Column, codes: Codes, choice: _Choice) -> None:
    name = column.name
    known, suspect = codes.find(column, numbers)
    for code in known:
        numbers[numbers == code] = np.nan
        choice.missing[f"{code} is read as missing in"].append(name)
    for code in suspect:
        what = f"{code} may be a code that needs --missing, in"
        choice.missing[what].append(name)
    if names.is_a(names.THICKNESS, name) and numbers.any() and (zero := numbers == 0).any():
        numbers[zero] = np.nan
        choice.missing["A thickness of 0 is read as missing in"].append(name)


def _keep_brain_measures_apart(
    values: dict[Column, np.ndarray], has_matrix: bool, choice: _Choice
) -> None:
    others = [column for column in values if not names.is_brain_measure(column.name)]
    if not others:
        return
    if has_matrix or len(others) < len(values):
        unknown = list(dict.fromkeys(column.name for column in others))
        # Options are split at commas, and ? matches one.
        option = shlex.quote(",".join(name.replace(",", "?") for name in unknown))
        raise InputError(
            f"In {listing(dict.fromkeys(column.table.name for column in others))}, these columns "
            f"stand beside brain measures but are not known as such: {listing(unknown, 12)}. "
            "They could give the target away. To use them too, add --features '*'. "
            f"To leave them out, add --exclude {option}"
        )
    for column in others:
        if names.is_a(names.TEST_SCORES, column.name):
            choice.left_out["test scores"].append(column.name)
            del values[column]


def _each_once(values: dict[Column, np.ndarray], choice: _Choice) -> dict[str, np.ndarray]:
    """Columns in the order of their names. A name with different values in two tables is two."""
    uses = Counter(names.normalised(column.name) for column in values)
    distinct: dict[tuple[str, bytes], Column] = {}
    for column, numbers in values.items():
        name = names.normalised(column.name)
        digest = hashlib.sha256(numbers.tobytes()).digest() if uses[name] > 1 else b""
        if distinct.setdefault((name, digest), column) != column:
            choice.left_out["repeats of a column that is kept once"].append(column.name)
    versions = Counter(column.name for column in distinct.values())
    named: dict[str, np.ndarray] = {}
    for _, column in sorted(distinct.items()):
        label = (
            column.name if versions[column.name] == 1 else f"{column.name} ({column.table.stem})"
        )
        while label in named:
            label += "'"
        named[label] = values[column]
    return named


def _stack(columns: list[np.ndarray]) -> np.ndarray:
    X = np.empty((len(columns[0]), len(columns)), np.float32)
    for start in range(0, len(columns), 64):  # one column at a time would miss the cache
        X[:, start : start + 64] = np.array(columns[start : start + 64]).T
    return X
