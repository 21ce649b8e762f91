"""What `learning_curves` is given in memory, as a `Dataset`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from braincurves.data.arrays import from_arrays
from braincurves.data.cohort import read_cohort
from braincurves.data.dataset import Dataset, check_lengths, encode_target
from braincurves.data.tables import Table
from braincurves.errors import InputError
from braincurves.study import Study


def from_memory(X: Any, columns: Mapping[str, Any], study: Study, name: str) -> Dataset:
    """`X` is an array, a data frame or a list of frames. `columns` are values given beside it."""
    frames = X if isinstance(X, list | tuple) else [X]
    if not frames or not all(isinstance(frame, pd.DataFrame) for frame in frames):
        return from_arrays(X, columns, study, name)
    if len(frames) > 1:
        if columns:
            raise InputError("With several data frames, give the target and the rest by name.")
        tables = [Table(f"frame {number}", frame) for number, frame in enumerate(frames, start=1)]
        return read_cohort(tables, study, name=name)

    frame = frames[0].rename(columns=lambda c: c if isinstance(c, str) else f"feature_{c}")
    frame = frame.assign(**{key: _aligned(key, values, frame) for key, values in columns.items()})
    settled: dict[str, Any] = {"id": "ids"} if "ids" in columns else {}
    if len(study.target) == 1 and (target := study.target[0]) in columns:
        y = frame[target].dropna()
        _, classes = encode_target(y, target, study.task, codes_are_classes=True)
        settled["task"] = "classification" if classes else "regression"
    return read_cohort([Table(name, frame)], study.model_copy(update=settled), name=name)


def _aligned(name: str, values: Any, frame: pd.DataFrame) -> Any:
    """A series is matched by its index, and anything else by position."""
    if not isinstance(values, pd.Series) or values.index.equals(frame.index):
        check_lengths(len(frame), {name: values})
        return values.array if isinstance(values, pd.Series) else values
    if values.index.has_duplicates or not frame.index.isin(values.index).all():
        raise InputError(
            f"The index of '{name}' does not match that of X, so their rows cannot be paired. "
            "Index both by participant id, or pass .to_numpy() to pair them by position."
        )
    return values.reindex(frame.index)
