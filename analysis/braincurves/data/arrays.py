"""Arrays, from Python or from an .npz file, as a `Dataset`."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from braincurves.data import names
from braincurves.data.dataset import Dataset, are_crops, check_lengths, encode_target, with_gaps
from braincurves.data.ids import id_keys, read_id_list
from braincurves.data.mapped import MappedMatrix, map_member
from braincurves.errors import InputError, unknown_name
from braincurves.study import Study, flag

_FOR_TABLES_ONLY = ("id", "features", "exclude", "missing", "visit")


def read_npz(path: Path, study: Study) -> Dataset:
    """`X`, `y` and optionally `ids`. Further arrays can be named as target, group or confounds."""
    named = {*filter(None, [study.group]), *study.target, *study.confounds}
    wanted = {"y", "ids", "site", *named}
    try:
        with np.load(path, allow_pickle=False) as archive:
            X = map_member(path, "X") or archive["X"]
            present = [name for name in archive if name != "X"]
            columns = {name: archive[name] for name in archive if name in wanted}
    except (KeyError, ValueError, EOFError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is not an .npz file with plain arrays X and y ({error}). Save one with "
            "numpy.savez(path, X=X, y=y), with any text converted by .astype(str)."
        ) from None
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
    for wanted in filter(None, (target, study.group, *study.confounds)):
        if wanted not in columns:
            raise unknown_name("array", wanted, columns) if columns else InputError(_NO_TARGET)
    X, image_shape = _as_matrix(X)
    columns = {key: as_column(key, values) for key, values in columns.items()}
    check_lengths(X.shape[0], columns)
    table = pd.DataFrame(columns).infer_objects()
    for key in table.columns.drop(target):
        if table[key].replace([np.inf, -np.inf], np.nan).isna().any():
            raise InputError(f"'{key}' has missing values. Remove those rows.")

    keys = id_keys(table["ids"]).fillna("") if "ids" in table else None
    withdrawn = _withdrawn(keys, len(table), study)
    excluded = pd.DataFrame({"id": table.get("ids", table.index)[withdrawn], "reason": "withdrew"})
    if withdrawn.any():
        kept, table = np.flatnonzero(~withdrawn), table[~withdrawn]
        X = X.subset(kept) if isinstance(X, MappedMatrix) else X[kept]
    known = table[target].notna().to_numpy() | (not study.split_ids)
    y, classes = encode_target(table[target][known], target, study.task, codes_are_classes=True)
    sites = {key: str for key in study.confounds if names.holds_levels(key)}
    dataset = Dataset(
        name,
        X,
        with_gaps(y, classes, known),
        classes,
        target,
        ids=None if keys is None else table["ids"].to_numpy(str),
        keys=None if keys is None else keys[~withdrawn].to_numpy(str),
        groups=table[study.group].to_numpy(str) if study.group else None,
        confounds=table[list(study.confounds)].astype(sites) if study.confounds else None,
        site=table["site"].to_numpy(str) if "site" in table and target != "site" else None,
        image_shape=image_shape,
        notes=(f"Left out by --exclude-ids: {len(excluded):,}.",) if study.exclude_ids else (),
        excluded=excluded,
    )
    _check_finite(dataset)
    return dataset


_NO_TARGET = "There is no array y. Add it, or name a table of participants and a --target."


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
    listed = set().union(*(read_id_list(Path(path)) for path in study.exclude_ids))
    return keys.isin(listed).to_numpy()


def _check_finite(dataset: Dataset) -> None:
    with np.errstate(over="ignore"):
        finite = np.concatenate([np.isfinite(block).all(axis=1) for block in dataset.blocks()])
    if not finite.all():
        raise InputError(
            f"X holds NaN or infinity in {(~finite).sum():,} of its rows, first in row "
            f"{finite.argmin()}. Remove those rows, or give a table, whose gaps are imputed."
        )
