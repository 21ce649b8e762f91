"""What `learning_curves` is given in memory, as a `Dataset`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from braincurves.core.errors import InputError
from braincurves.core.study import Study
from braincurves.data.arrays import as_column, from_arrays, read_given
from braincurves.data.dataset import Dataset, check_lengths
from braincurves.data.tables import names
from braincurves.data.tables.cohort import read_cohort
from braincurves.data.tables.table import Table


def from_memory(X: Any, columns: Mapping[str, Any], study: Study, name: str) -> Dataset:
    """`X` is an array, a data frame or a list of frames. `columns` are values given beside it."""
    frames = X if isinstance(X, list | tuple) else [X]
    if not frames or not all(isinstance(frame, pd.DataFrame) for frame in frames):
        return from_arrays(X, columns, study, name)
    if len(frames) > 1:
        if columns:
            raise InputError("With several data frames, give the target and the rest by name.")
        tables = [Table(f"data frame {n}", frame) for n, frame in enumerate(frames, start=1)]
        return read_cohort(tables, study, name=name)

    frame = frames[0].set_axis([_column_name(label) for label in frames[0]], axis="columns")
    for key in columns.keys() & set(frame):
        if not isinstance(columns[key], pd.Series) or columns[key].name != key:
            raise InputError(f"X has a column called '{key}' already. Rename it, or give its name.")
    frame = frame.assign(**{key: _aligned(key, values, frame) for key, values in columns.items()})
    repeats = "ids" in columns and frame["ids"].duplicated().any()
    if repeats and not names.of_kind(list(frame), "visit"):
        # Numbered by their contents, so that the order of rows decides nothing.
        contents = pd.util.hash_pandas_object(frame, index=False)
        frame["visit"] = contents.groupby(frame["ids"].to_numpy()).rank("dense").astype(int)
    return read_given(Table(name, frame), columns.keys(), study)


def _column_name(label: Any) -> str:
    if isinstance(label, tuple):
        return "_".join(map(str, label))
    return label if isinstance(label, str) else f"feature_{label}"


def _aligned(name: str, values: Any, frame: pd.DataFrame) -> Any:
    """A series is matched by its index, and anything else by position."""
    if not isinstance(values, pd.Series) or values.index.equals(frame.index):
        column = as_column(name, values)
        check_lengths(len(frame), {name: column})
        return column.array if isinstance(column, pd.Series) else column
    if values.index.has_duplicates or not frame.index.isin(values.index).all():
        raise InputError(
            f"The index of '{name}' does not match that of X, so their rows cannot be paired. "
            "Index both by participant id, or pass .to_numpy() to pair them by position."
        )
    return values.reindex(frame.index)
