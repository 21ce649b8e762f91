"""The way in from Python."""

import inspect
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from textwrap import fill
from typing import Any, TypedDict, TypeVar, Unpack

import numpy as np
import pandas as pd

from braincurves.core.contract import Model
from braincurves.core.errors import InputError
from braincurves.core.study import Study, make_study
from braincurves.data.frames import from_memory
from braincurves.data.opening import open_dataset
from braincurves.engine.run import Run
from braincurves.models.registry import check_names
from braincurves.results.results import Results

Function = TypeVar("Function", bound=Callable[..., Any])


class Options(TypedDict, total=False):
    """The names of `Study`'s fields, for editors that read code without running it."""

    target: Any
    id: Any
    features: Any
    exclude: Any
    missing: Any
    visit: Any
    exclude_ids: Any
    task: Any
    group: Any
    likeness: Any
    confounds: Any
    models: Any
    reduce: Any
    sizes: Any
    single_size: Any
    split_ids: Any
    splits: Any
    holdout: Any
    pool: Any
    seed: Any
    clip: Any
    margin: Any
    explain: Any
    permute: Any
    profile: Any
    network_profile: Any
    jobs: Any
    scheduler: Any


def _with_study_options(function: Function) -> Function:
    """Show the fields of `Study` in the signature and the docstring, in place of **options."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    fields = {name: field for name, field in Study.model_fields.items() if name != "data"}
    keyword = inspect.Parameter.KEYWORD_ONLY
    added = [inspect.Parameter(name, keyword, default=f.default) for name, f in fields.items()]
    function.__signature__ = signature.replace(parameters=[*own, *added])  # type: ignore[attr-defined]
    lines = [
        f"{name} : {f'default {field.default!r}' if field.default else 'optional'}\n"
        + fill(
            _in_python(field.description or ""), 96, initial_indent="    ", subsequent_indent="    "
        )
        for name, field in fields.items()
    ]
    function.__doc__ = inspect.cleandoc(function.__doc__ or "").replace(
        "{options}", "\n".join(lines)
    )
    return function


def _in_python(description: str) -> str:
    return re.sub(r"--([a-z-]+)", lambda flag: f"`{flag[1].replace('-', '_')}`", description)


@_with_study_options
def learning_curves(
    X: Any,
    y: Any = None,
    *,
    ids: Any = None,
    name: str = "data",
    out: str | os.PathLike[str] | None = None,
    client: Any = None,
    **options: Unpack[Options],
) -> Results:
    """Tune and score each model at each training size.

    Parameters
    ----------
    X : array, data frame, list of data frames, path, list of paths or catalog name
        The features, with a row for each participant. An array with more than two axes holds
        images. Several frames or files are joined by participant id.
    y : array, series or str, optional
        The target, or the name of its column. `group` and `confounds` take either form too.
    ids : array, optional
        Participant ids. Rows that share one are repeat visits.
    name : str, default "data"
        What reports and charts call the data.
    out : str or path, optional
        A folder that keeps the fits and the report, so that a second call resumes.
    client : dask.distributed.Client, optional
        A cluster whose workers compute the fits.
    {options}

    Returns
    -------
    Results

    Raises
    ------
    InputError
        For bad input, before any work starts.

    Examples
    --------
    >>> import braincurves
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> results = braincurves.learning_curves(X, y, models=["ridge", "krr-rbf"], profile="quick")
    >>> print(results)
    At a training size of 310, linear models predict y with R² ...
    """
    models = options.get("models")
    several = (
        isinstance(models, Iterable) and not isinstance(models, str) and not hasattr(models, "fit")
    )
    models = list(models or ()) if several else [models]
    if bare := [type(model).__name__ for model in models if hasattr(model, "fit")]:
        raise InputError(
            f"A {bare[0]} needs a name, a grid and a family. Make a model of it with "
            "braincurves.from_estimator, or of a network with from_keras."
        )
    own = [model for model in models if isinstance(model, Model)]
    chosen: dict[str, Any] = dict(options)
    if several or own:
        chosen["models"] = [getattr(model, "name", model) for model in models]
    if y is not None:
        chosen["target"] = y
    columns = {} if ids is None else {"ids": ids}
    for option, label in (("target", "y"), ("group", "group"), ("confounds", "confound")):
        if given := _as_columns(chosen.get(option), label):
            columns |= given
            chosen[option] = next(iter(given)) if option == "group" else list(given)

    on_disk = _is_text(X, most=None)
    if on_disk and columns:
        raise InputError("With files or a catalog name, give the target and the rest by name.")
    study = make_study(**chosen, **({"data": X} if on_disk else {}))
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
