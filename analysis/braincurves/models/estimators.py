"""Any scikit-learn estimator as a model: a cold fit for each point of its grid."""

import warnings
from functools import partial
from typing import Any

import numpy as np

from braincurves.core.contract import (
    Family,
    Grid,
    Model,
    Problem,
    Sweep,
    class_outputs,
    grid_points,
)
from braincurves.core.errors import unknown_name
from braincurves.models.code_hash import code_hash


def from_estimator(name: str, estimator: Any, grid: Grid | None = None, *, family: Family) -> Model:
    """Make a model of a scikit-learn estimator or pipeline.

    Parameters
    ----------
    name : str
        What the model is called in scores and charts.
    estimator : estimator
        A regressor or a classifier. It is cloned for each fit.
    grid : dict of lists, optional
        The values to try for each parameter, from the strongest regularisation to the weakest.
    family : {"linear", "kernel", "trees", "deep"}
        The side of the verdict that the model is on.

    Returns
    -------
    Model
        To be listed in the ``models`` of `learning_curves`.

    Examples
    --------
    >>> import braincurves
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.neighbors import KNeighborsRegressor
    >>> grid = {"n_neighbors": [40, 10]}
    >>> near = braincurves.from_estimator("near", KNeighborsRegressor(), grid, family="kernel")
    >>> X, y = load_diabetes(return_X_y=True)
    >>> results = braincurves.learning_curves(X, y, models=["ridge", near], sizes=100, splits=2)
    >>> list(results.scores.model.unique())
    ['baseline', 'ridge', 'near']
    """
    from sklearn.base import clone, is_classifier

    axes = {axis: list(values) for axis, values in (grid or {}).items()}
    for axis in axes.keys() - estimator.get_params().keys():
        raise unknown_name(f"parameter of {name}", axis, estimator.get_params())
    return Model(
        name,
        family,
        tasks=("classification" if is_classifier(estimator) else "regression",),
        sweep=partial(sweep_estimator, clone(estimator)),
        grid=lambda profile: axes,
        version=code_hash(clone(estimator)),
    )


def sweep_estimator(estimator: Any, problem: Problem, grid: Grid) -> Sweep:
    from sklearn.exceptions import ConvergenceWarning

    outputs, converged = [], []
    for point in grid_points(grid):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            fitted = fit_estimator(estimator, point, problem)
        outputs.append(estimator_outputs(fitted, problem))
        converged.append(not any(issubclass(w.category, ConvergenceWarning) for w in caught))
    return Sweep(np.array(outputs), np.array(converged))


def fit_estimator(estimator: Any, point: dict[str, Any], problem: Problem) -> Any:
    """A seeded, weighted fit of a fresh copy."""
    from sklearn.base import clone
    from sklearn.utils.validation import has_fit_parameter

    fresh = clone(estimator).set_params(**point)
    unseeded = [
        name
        for name, value in fresh.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    fresh.set_params(**dict.fromkeys(unseeded, problem.seed))
    if (problem.weights == 1).all():
        return fresh.fit(problem.X, problem.y)
    step, final = fresh.steps[-1] if hasattr(fresh, "steps") else ("", fresh)
    if not has_fit_parameter(final, "sample_weight"):
        rows = _resampled(problem.weights, problem.seed)
        return fresh.fit(problem.X[rows], problem.y[rows])
    keyword = f"{step}__sample_weight" if step else "sample_weight"
    return fresh.fit(problem.X, problem.y, **{keyword: problem.weights})


def _resampled(weights: np.ndarray, seed: int) -> np.ndarray:
    """Rows in proportion to their weights, for an estimator that takes none."""
    marks = np.arange(len(weights)) + np.random.default_rng(seed).random()
    return np.searchsorted(np.cumsum(weights / weights.mean()), marks).clip(max=len(weights) - 1)


def estimator_outputs(fitted: Any, problem: Problem) -> np.ndarray:
    if problem.n_classes != 2:
        return np.ravel(fitted.predict(problem.queries)).astype(float)
    if hasattr(fitted, "decision_function"):
        return fitted.decision_function(problem.queries)
    if hasattr(fitted, "predict_proba"):
        return class_outputs(fitted.predict_proba(problem.queries))
    return fitted.predict(problem.queries) - 0.5
