"""Arrays, from Python or from an .npz file, as a `Dataset`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from braincurves.data import names
from braincurves.data.columns import find_sites
from braincurves.data.dataset import (
    Dataset,
    are_crops,
    check_lengths,
    encode_target,
    finest_site,
    with_gaps,
)
from braincurves.data.id_lists import read_withdrawn
from braincurves.data.ids import among, id_keys
from braincurves.data.mapped import MappedMatrix
from braincurves.data.npz import read_arrays
from braincurves.data.relatives import families_in, without_time_points
from braincurves.data.variables import refuse_gross_errors
from braincurves.errors import InputError, unknown_name
from braincurves.study import Study, flag

_FOR_TABLES_ONLY = ("id", "features", "exclude", "visit")


def read_npz(path: Path, study: Study) -> Dataset:
    """`X`, `y` and optionally `ids`. Further arrays can be named as target, group or confounds."""
    named = {*filter(None, [study.group_column]), *study.target, *study.confounds}
    _, held = read_arrays(path, set())
    found = [*find_sites(held, None), *(n for n in held if names.is_a(names.FAMILIES, n))]
    columns, _ = read_arrays(path, {"X", "y", "ids", *found, *named})
    if "X" not in columns:
        raise InputError(f"{path} has no array X. Save it with numpy.savez(path, X=X, y=y).")
    X, present = columns.pop("X"), [name for name in held if name != "X"]
    try:
        for name in named.difference(present):
            raise unknown_name("array", name, present) if "y" in present else InputError(_NO_TARGET)
        return from_arrays(X, columns, study, name=path.stem)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def from_arrays(X: Any, columns: Mapping[str, Any], study: Study, name: str) -> Dataset:
    """`columns` holds `y`, and any `ids`, group and confounds, each with a value for every row."""
    for option in _FOR_TABLES_ONLY:
        if getattr(study, option):
            raise InputError(f"{flag(option)} applies to tables, not to arrays. Leave it out.")
    if len(study.target) > 1:
        raise InputError("Arrays have one target. Cross the columns first, or give a table.")
    (target,) = study.target or ("y",)
    for wanted in filter(None, (target, study.group_column, *study.confounds)):
        if wanted not in columns:
            raise unknown_name("array", wanted, columns) if columns else InputError(_NO_TARGET)
    X, image_shape = _as_matrix(X)
    columns = {key: as_column(key, values) for key, values in columns.items()}
    check_lengths(X.shape[0], columns)
    table = pd.DataFrame(columns).infer_objects()
    trusted = _trusted(study, list(columns))
    for key in {"ids", study.group_column, *study.confounds}.intersection(table.columns):
        if table[key].replace([np.inf, -np.inf], np.nan).isna().any():
            raise InputError(f"'{key}' has missing values. Remove those rows.")

    keys = id_keys(table["ids"]).fillna("") if "ids" in table else None
    withdrawn = _withdrawn(keys, len(table), study)
    excluded = pd.DataFrame(
        {"id": table.get("ids", table.index)[withdrawn], "reason": "listed in --exclude-ids"}
    )
    if withdrawn.any():
        kept, table = np.flatnonzero(~withdrawn), table[~withdrawn]
        X = X.subset(kept) if isinstance(X, MappedMatrix) else X[kept]
    known = table[target].notna().to_numpy() | (not study.split_ids)
    y, classes = encode_target(table[target][known], target, study.task, codes_are_classes=True)
    levels = {key: str for key in study.confounds if names.holds_levels(key)}
    amounts = table[[*study.confounds, *([] if classes else [target])]].astype(levels)
    for key, values in amounts.select_dtypes("number").items():
        if key not in trusted:
            refuse_gross_errors(values, lambda wrong: f"Row {wrong.index[0]} of '{wrong.name}'")
    others = table.drop(columns=target)
    sites = {key: others[key].to_numpy(str) for key in find_sites(list(others), None)}
    site_name, site = finest_site({} if target == "site" else sites)
    if study.group_column:
        group_name, groups = study.group_column, table[study.group_column].to_numpy(str)
    else:
        group_name, groups = families_in({} if study.group else dict(others.items()))
    dataset = Dataset(
        name,
        X,
        with_gaps(y, classes, known),
        classes,
        target,
        ids=None if keys is None else table["ids"].to_numpy(str),
        keys=None
        if keys is None
        else id_keys(without_time_points(table["ids"])).fillna("").to_numpy(str),
        groups=groups,
        group_name=group_name,
        confounds=table[list(study.confounds)].astype(levels) if study.confounds else None,
        site=site,
        site_name=site_name,
        trusted_features=tuple(range(X.shape[1])) if "X" in trusted else (),
        image_shape=image_shape,
        notes=(f"Left out by --exclude-ids: {len(excluded):,}.",) if study.exclude_ids else (),
        excluded=excluded,
    )
    _check_finite(dataset)
    return dataset


_NO_TARGET = "There is no array y. Add it, or name a table of participants and a --target."


def _trusted(study: Study, arrays: list[str]) -> list[str]:
    """The arrays whose every value is declared to be real."""
    declared = [pair.rsplit("=", 1) for pair in study.missing]
    for name, code in declared:
        if code != "none":
            raise InputError(
                f"With arrays, --missing takes only NAME=none. Remove the rows where {name} is "
                f"{code}, or give a table."
            )
        if name not in ("X", *arrays):
            raise unknown_name("array", name, ["X", *arrays])
    return [name for name, _ in declared]


def _as_matrix(X: Any) -> tuple[np.ndarray | MappedMatrix, tuple[int, ...] | None]:
    """A row of features for each participant, and their shape as an image if they are one."""
    if not isinstance(X, MappedMatrix):
        X = X.toarray() if hasattr(X, "toarray") else X
        try:
            X = np.ma.filled(X.astype(float), np.nan) if np.ma.isMA(X) else np.asarray(X)
            X = X.astype(float) if X.dtype == object else X
        except (ValueError, TypeError):
            X = np.array("")
        if X.dtype.kind not in "biuf":
            raise InputError("X must hold only numbers, equally many in each row. Remove any text.")
    shape = X.stored_shape if isinstance(X, MappedMatrix) else X.shape
    if len(shape) < 2 or 0 in shape:
        raise InputError(
            f"X has the shape {shape}. Give a row per participant and a column per feature."
        )
    image = tuple(length for length in shape[1:] if length > 1)
    flat = X if isinstance(X, MappedMatrix) else X.reshape(len(X), -1)
    if are_crops(shape[1:]):
        return flat, shape[1:]
    return flat, image if len(image) == 2 else None


def as_column(name: str, values: Any) -> Any:
    if isinstance(values, pd.Series):
        return values.reset_index(drop=True)
    column = np.asarray(values)
    if column.ndim == 0 or column.size != len(column):
        raise InputError(f"{name} has the shape {column.shape}. Give one value for each row of X.")
    return column.ravel().astype(str) if column.dtype.kind == "S" else column.ravel()


def _withdrawn(keys: pd.Series | None, n_rows: int, study: Study) -> np.ndarray:
    if not study.exclude_ids:
        return np.zeros(n_rows, bool)
    if keys is None:
        raise InputError("--exclude-ids needs ids. Add an array called ids.")
    return among(keys, pd.Series(list(read_withdrawn(study, set(keys.tolist()))), dtype="str"))


def _check_finite(dataset: Dataset) -> None:
    with np.errstate(over="ignore"):
        finite = np.concatenate([np.isfinite(block).all(axis=1) for block in dataset.blocks()])
    if not finite.all():
        raise InputError(
            f"X holds NaN or infinity in {(~finite).sum():,} of its rows, first in row "
            f"{finite.argmin()}. Remove those rows, or give a table, whose gaps are imputed."
        )
