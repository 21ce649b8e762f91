"""Arrays, from Python or from an .npz file. They pass the gate as a table with a matrix."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError, unknown_name
from braincurves.core.study import ExternalStudy, Study
from braincurves.data.dataset import (
    Dataset,
    check_lengths,
    encode_target,
)
from braincurves.data.files.npz import read_arrays
from braincurves.data.mapped import MappedMatrix
from braincurves.data.tables import names
from braincurves.data.tables.cohort import read_cohort
from braincurves.data.tables.columns import find_sites
from braincurves.data.tables.ids import id_keys
from braincurves.data.tables.table import Table


def read_npz(path: Path, study: Study) -> Dataset:
    """`X`, `y` and optionally `ids`. Further arrays can be named as target, group or confounds."""
    named = {*filter(None, [study.group_column]), *study.target, *study.confounds}
    _, held = read_arrays(path, set())
    found = [*find_sites(held, None), *names.of_kind(held, "family")]
    columns, _ = read_arrays(path, {"X", "y", "ids", *found, *named})
    if "X" not in columns:
        raise InputError(f"{path} has no array X. Save it with numpy.savez(path, X=X, y=y).")
    X, present = columns.pop("X"), [name for name in held if name != "X"]
    try:
        for name in named.difference(present, study.target if study.keeps_unlabelled else ()):
            raise unknown_name("array", name, present) if "y" in present else InputError(_NO_TARGET)
        return from_arrays(X, columns, study, name=path.stem)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def from_arrays(X: Any, columns: Mapping[str, Any], study: Study, name: str) -> Dataset:
    """`columns` holds `y`, and any `ids`, group and confounds, each with a value for every row."""
    study = study.model_copy(update={"target": study.target or ("y",)})
    if isinstance(study, ExternalStudy):
        columns = {name: np.full(np.shape(X)[0], np.nan) for name in study.target} | dict(columns)
    for wanted in filter(None, (*study.target, study.group_column, *study.confounds)):
        if wanted not in columns:
            raise unknown_name("array", wanted, columns) if columns else InputError(_NO_TARGET)
    X = _as_matrix(X)
    columns = {key: as_column(key, values) for key, values in columns.items()}
    check_lengths(X.shape[0], columns)
    frame = pd.DataFrame({key: columns[key] for key in (*study.target, *columns)}).infer_objects()
    # Unlike a file's, an array's text is meant as text, even if it spells numbers.
    levels = frame[list(study.confounds)].select_dtypes(exclude="number")
    frame = frame.astype(dict.fromkeys(levels, "category"))
    if "ids" in frame and (keys := id_keys(frame["ids"])).duplicated().any():
        frame["visit"] = keys.groupby(keys).cumcount() + 1
    return read_given(Table(name, frame, X), columns.keys(), study)


def read_given(table: Table, given: Collection[str], study: Study) -> Dataset:
    """A table of which some columns were given as arrays, whose `ids` and codes are settled."""
    settled: dict[str, Any] = {"id": "ids"} if "ids" in given else {}
    is_first = not isinstance(study, ExternalStudy)
    if is_first and len(study.target) == 1 and (target := study.target[0]) in given:
        y = table.frame[target].dropna()
        _, classes = encode_target(y, target, study.task, codes_are_classes=True)
        settled["task"] = "classification" if classes else "regression"
    return read_cohort([table], study.model_copy(update=settled), name=table.name)


_NO_TARGET = "There is no array y. Add it, or name a table of participants and a --target."


def _as_matrix(X: Any) -> np.ndarray | MappedMatrix:
    if not isinstance(X, MappedMatrix):
        X = X.toarray() if hasattr(X, "toarray") else X
        try:
            X = np.ma.filled(X.astype(float), np.nan) if np.ma.isMA(X) else np.asarray(X)
            X = X.astype(float) if X.dtype == object else X
        except ValueError, TypeError:
            X = np.array("")
        if X.dtype.kind not in "biuf":
            raise InputError("X must hold only numbers, equally many in each row. Remove any text.")
    shape = X.stored_shape if isinstance(X, MappedMatrix) else X.shape
    if len(shape) < 2 or 0 in shape:
        raise InputError(
            f"X has the shape {shape}. Give a row per participant and a column per feature."
        )
    return X


def as_column(name: str, values: Any) -> Any:
    if isinstance(values, pd.Series):
        return values.reset_index(drop=True)
    column = np.asarray(values)
    if column.ndim == 0 or column.size != len(column):
        raise InputError(f"{name} has the shape {column.shape}. Give one value for each row of X.")
    return column.ravel().astype(str) if column.dtype.kind == "S" else column.ravel()
