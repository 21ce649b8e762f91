"""The way in from Python."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from braincurves.data.frames import from_memory
from braincurves.data.sources import open_dataset
from braincurves.engine import Run
from braincurves.errors import InputError
from braincurves.models.contract import Model
from braincurves.models.registry import check_names
from braincurves.results import Results
from braincurves.study import Study, make_study


def learning_curves(
    X: Any,
    y: Any = None,
    *,
    ids: Any = None,
    name: str = "data",
    out: str | os.PathLike[str] | None = None,
    client: Any = None,
    **options: Any,
) -> Results:
    """Tune and score each model at each training size.

    `X` is an array with a row per participant (three axes mean images), a data frame, a list of
    frames to join by id, or what the command line takes: a catalog name, or paths.
    `y`, `group` and `confounds` are values with a row per participant, or names of columns.
    `models` may hold your own, from `from_estimator` and `from_keras`.
    With `out`, the cells and the report are kept in that folder, and a second call resumes.
    With `client`, a `dask.distributed.Client`, its workers compute the cells.
    The other options are those of `braincurves run`, with `_` for `-`.
    """
    models = options.get("models")
    models = [models] if isinstance(models, str | Model | None) else list(models)
    own = [model for model in models if isinstance(model, Model)]
    if own:
        options["models"] = [getattr(model, "name", model) for model in models]
    if y is not None:
        options["target"] = y
    columns = {} if ids is None else {"ids": ids}
    for option, label in (("target", "y"), ("group", "group"), ("confounds", "confound")):
        if given := _as_columns(options.get(option), label):
            columns |= given
            options[option] = next(iter(given)) if option == "group" else list(given)

    on_disk = _is_text(X, most=None)
    if on_disk and columns:
        raise InputError("With files or a catalog name, give the target and the rest by name.")
    study = make_study(**options, **({"data": X} if on_disk else {}))
    check_names(study.models, own)
    dataset = open_dataset(study) if on_disk else from_memory(X, columns, study, name)
    return Run(dataset, study, Path(out).expanduser() if out else None, own, client).complete()


def open_run(study: Study, out: Path | None) -> Run:
    """Read a study's data and plan its cells."""
    check_names(study.models)
    return Run(open_dataset(study), study, out)


def _is_text(value: Any, most: int | None) -> bool:
    """Whether this is a name or a path, or a list of at most so many."""
    if isinstance(value, list | tuple):
        few = most is None or len(value) <= most
        return few and all(isinstance(item, str | os.PathLike) for item in value)
    return isinstance(value, str | os.PathLike)


def _as_columns(value: Any, label: str) -> dict[str, Any]:
    """Values by name, or nothing where `value` names columns of the data."""
    # No study has under 20 rows, so a shorter list of words is one of names.
    if value is None or _is_text(value, most=19):
        return {}
    if isinstance(value, pd.DataFrame | dict):
        return {str(name): value[name] for name in value}
    if isinstance(value, pd.Series):
        return {value.name if isinstance(value.name, str) else label: value}
    if label == "confound" and np.ndim(value) == 2:
        several = isinstance(value, list | tuple) and len(value) < len(value[0])
        columns = value if several else np.transpose(value)
        return {f"{label}_{number}": column for number, column in enumerate(columns, start=1)}
    return {label: value}
