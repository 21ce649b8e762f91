"""The way in from Python."""

import inspect
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from textwrap import fill
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd

from braincurves.core.contract import Model
from braincurves.core.errors import InputError
from braincurves.core.study import Study, make_study
from braincurves.data.dataset import Dataset
from braincurves.data.external import aligned, external_study
from braincurves.data.frames import from_memory
from braincurves.data.opening import open_dataset, open_external
from braincurves.engine.comparing import MemberStudy, PlannedComparison, paired_datasets
from braincurves.engine.run import Run
from braincurves.models.registry import check_names
from braincurves.results.comparison import Comparison
from braincurves.results.results import Results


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
    permutations: Any
    external: Any
    profile: Any
    network_profile: Any
    jobs: Any
    scheduler: Any


def _with_study_options[Function: Callable[..., Any]](function: Function) -> Function:
    """Show the fields of `Study` in the signature and the docstring, in place of **options."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    fields = {
        name: field for name, field in Study.model_fields.items() if name in Options.__annotations__
    }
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
        The target, or the name of its column. `group` and `confounds` take either form too,
        and `external` may be data frames, or a pair of features and target.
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
    if options.keys() & {"targets", "feature_sets"}:
        raise InputError("For several targets or feature sets, call braincurves.compare.")
    given = _Given(X, {**options, "target": y} if y is not None else dict(options), ids, name)
    if given.study.is_comparison:
        raise InputError(
            "This study has several targets or feature sets. Call braincurves.compare."
        )
    dataset = given.open(given.study)
    external = given.open_external(given.study, dataset)
    return Run(dataset, given.study, _path(out), given.models, client, external).complete()


@_with_study_options
def compare(
    X: Any,
    targets: Any = None,
    feature_sets: Any = None,
    *,
    ids: Any = None,
    name: str = "data",
    out: str | os.PathLike[str] | None = None,
    client: Any = None,
    **options: Unpack[Options],
) -> Comparison:
    """Run a study for each target and feature set. A target's sets share participants and splits.

    Parameters
    ----------
    X : array, data frame, list of data frames, path, list of paths or catalog name
        As in `learning_curves`. A study file may name the targets and the sets.
    targets : list of str, or data frame, optional
        The columns to predict, or their values.
    feature_sets : dict, optional
        For each name: columns or globs, further files or data frames to join, or a dict with
        ``features`` and ``data``.
    ids, name, out, client
        As in `learning_curves`. ``out`` gets a folder for each run, and one report.
    {options}

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import braincurves
    >>> from sklearn.datasets import load_diabetes
    >>> table = load_diabetes(as_frame=True).frame
    >>> sets = {"blood": "s?", "body": "bmi,bp"}
    >>> print(braincurves.compare(table, "target", sets, models="ridge", profile="quick"))
    It is not clear which set predicts target best. ...
    """
    further = {}
    if isinstance(feature_sets, dict):
        further = {
            key: each for key, each in feature_sets.items() if isinstance(each, pd.DataFrame)
        }
        feature_sets = feature_sets | {key: {"data": f"frame {key}"} for key in further}
    given = _Given(X, {**options, "targets": targets, "feature_sets": feature_sets}, ids, name)

    def open_set(study: Study, key: str) -> Dataset:
        return given.open(study, further.get(key))

    return PlannedComparison(
        given.study, open_set, given.open_external, _path(out), given.models, client
    ).complete()


class _Given:
    """Python's arguments, sorted into options and data."""

    def __init__(self, X: Any, options: dict[str, Any], ids: Any, name: str) -> None:
        self._X, self._name = X, name
        self.models, options["models"] = _own_models(options.get("models"))
        self._columns = {} if ids is None else {"ids": ids}
        labels = {"target": "y", "targets": "y", "group": "group", "confounds": "confound"}
        for option, label in labels.items():
            if given := _as_columns(options.get(option), label):
                self._columns |= given
                options[option] = next(iter(given)) if option == "group" else list(given)
        self._on_disk = X is None or _is_text(X, most=None)
        if self._on_disk and self._columns:
            raise InputError("With files or a catalog name, give the target and the rest by name.")
        external = options.get("external")
        self._external = (
            None if external is None or _is_text(external, None) else options.pop("external")
        )
        self.study = make_study(**options, **({"data": X} if self._on_disk else {}))
        check_names(self.study.models, self.models)

    def open(self, study: Study, further: pd.DataFrame | None = None) -> Dataset:
        if self._on_disk and further is None:
            return open_dataset(study)
        if further is None and not study.data:
            return from_memory(self._X, self._columns, study, self._name)
        frames = self._X if isinstance(self._X, list | tuple) else [self._X]
        if further is None or not all(isinstance(each, pd.DataFrame) for each in frames):
            raise InputError("Give the data and the feature sets all as files, or all as frames.")
        return from_memory([*frames, further], self._columns, study, self._name)

    def open_external(self, study: Study, first: Dataset) -> Dataset | None:
        if self._external is None:
            return open_external(study, first)
        X, columns, reading = self._external, {}, external_study(study, first)
        if isinstance(X, tuple) and not isinstance(X[-1], pd.DataFrame):
            X, columns = X[0], dict(zip(reading.target, X[1:], strict=False))
        return aligned(from_memory(X, columns, reading, "external"), first)


def _path(out: str | os.PathLike[str] | None) -> Path | None:
    return Path(out).expanduser() if out else None


def _own_models(models: Any) -> tuple[list[Model], Any]:
    """The user's own among them, and the option with names in their place."""
    several = (
        isinstance(models, Iterable) and not isinstance(models, str) and not hasattr(models, "fit")
    )
    given, models = models, list(models or ()) if several else [models]
    if bare := [type(model).__name__ for model in models if hasattr(model, "fit")]:
        raise InputError(
            f"A {bare[0]} needs a name, a grid and a family. Make a model of it with "
            "braincurves.from_estimator, or of a network with from_keras."
        )
    own = [model for model in models if isinstance(model, Model)]
    return own, [getattr(model, "name", model) for model in models] if several or own else given


def open_run(study: Study, out: Path | None) -> Run:
    """Read a study's data and plan its cells."""
    check_names(study.models)
    if isinstance(study, MemberStudy):
        dataset = paired_datasets(study.sets, _open_set)[study.name]
    else:
        dataset = open_dataset(study)
    return Run(dataset, study, out, external=open_external(study, dataset))


def open_comparison(study: Study, out: Path | None) -> PlannedComparison:
    check_names(study.models)
    return PlannedComparison(study, _open_set, open_external, out)


def _open_set(study: Study, name: str) -> Dataset:
    return open_dataset(study)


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
