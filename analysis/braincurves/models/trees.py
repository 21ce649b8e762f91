"""Boosted trees."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from braincurves.models.contract import Cost, Grid, Model, Problem, Shape, Sweep, class_outputs
from braincurves.models.estimators import fit_estimator
from braincurves.study import Profile

STAGES = (15, 45, 100, 200)
DEPTHS = (2, 3)


def _grid(profile: Profile) -> Grid:
    return {"stages": STAGES, "depth": DEPTHS}


def _sweep_stages(staged: Callable[[int], Iterable[np.ndarray]], grid: Grid) -> Sweep:
    """One fit for each depth: its first stages are the shorter ensembles.

    `staged` takes a depth, and gives the outputs at each of the grid's stages.
    """
    by_depth = [np.array(list(staged(depth))) for depth in grid["depth"]]
    return Sweep(np.stack(by_depth, axis=1).reshape(-1, by_depth[0].shape[1]))


def _sweep_boosting(problem: Problem, grid: Grid) -> Sweep:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    kind = HistGradientBoostingClassifier if problem.n_classes else HistGradientBoostingRegressor
    estimator = kind(max_iter=max(grid["stages"]), early_stopping=False)

    def staged(depth: int) -> Iterable[np.ndarray]:
        fitted = fit_estimator(estimator, {"max_depth": depth}, problem)
        predict = fitted.staged_decision_function if problem.n_classes else fitted.staged_predict
        for stage, outputs in enumerate(predict(problem.queries), start=1):
            if stage in grid["stages"]:
                yield class_outputs(outputs.reshape(len(outputs), -1))

    return _sweep_stages(staged, grid)


def _sweep_exact(name: str, problem: Problem, grid: Grid) -> Sweep:
    from braincurves.solvers.boosting import adaboost, gradient_boosting
    from braincurves.solvers.tree import SortedFeatures

    boost = {"gbr": gradient_boosting, "adaboost": adaboost}[name]
    features = SortedFeatures(problem.X, problem.queries)
    staged = partial(boost, features, problem.y, problem.weights, grid["stages"], problem.seed)
    return _sweep_stages(staged, grid)


def _boosting_cost(shape: Shape, grid: Grid) -> Cost:
    per_stage = shape.n_classes if shape.n_classes > 2 else 1
    trees = max(grid["stages"]) * len(grid["depth"]) * per_stage
    per_feature = 1e-9 * shape.n_train + 1e-8 * min(shape.n_train, 500)
    return Cost(
        trees * (5e-4 + shape.n_features * per_feature), 12 * shape.n_train * shape.n_features
    )


def _exact_cost(shape: Shape, grid: Grid) -> Cost:
    n, m, p, _ = shape
    stages = max(grid["stages"])
    per_level = 1e-5 + 5e-9 * (n + m) + 2.8e-9 * n * p
    return Cost(stages * sum(grid["depth"]) * per_level, (20 * n + 4 * m) * p + 48 * stages * m)


MODELS = [
    Model(
        "boosting",
        "trees",
        ("classification", "regression"),
        _sweep_boosting,
        _grid,
        _boosting_cost,
    ),
    *(
        Model(name, "trees", ("regression",), partial(_sweep_exact, name), _grid, _exact_cost)
        for name in ("gbr", "adaboost")
    ),
]
