"""Boosted trees."""

from typing import Any

import numpy as np

from braincurves.models.contract import Cost, Grid, Model, Problem, Shape, Sweep, class_outputs
from braincurves.models.estimators import fit_estimator

STAGES = (15, 45, 100, 200)
DEPTHS = (2, 3)


def _sweep_boosting(problem: Problem, grid: Grid) -> Sweep:
    """One fit for each depth: its first stages are the shorter ensembles."""
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    kind = HistGradientBoostingClassifier if problem.n_classes else HistGradientBoostingRegressor
    estimator = kind(max_iter=max(grid["stages"]), early_stopping=False)
    by_depth = [
        _staged_outputs(fit_estimator(estimator, {"max_depth": depth}, problem), problem, grid)
        for depth in grid["depth"]
    ]
    return Sweep(np.stack(by_depth, axis=1).reshape(-1, len(problem.queries)))


def _staged_outputs(fitted: Any, problem: Problem, grid: Grid) -> np.ndarray:
    staged = fitted.staged_decision_function if problem.n_classes else fitted.staged_predict
    return np.array(
        [
            class_outputs(outputs.reshape(len(outputs), -1))
            for stage, outputs in enumerate(staged(problem.queries), start=1)
            if stage in grid["stages"]
        ]
    )


def _boosting_cost(shape: Shape, grid: Grid) -> Cost:
    per_stage = shape.n_classes if shape.n_classes > 2 else 1
    trees = max(grid["stages"]) * len(grid["depth"]) * per_stage
    per_feature = 1e-9 * shape.n_train + 1e-8 * min(shape.n_train, 500)
    return Cost(
        trees * (5e-4 + shape.n_features * per_feature), 12 * shape.n_train * shape.n_features
    )


MODELS = [
    Model(
        "boosting",
        "trees",
        ("classification", "regression"),
        _sweep_boosting,
        lambda profile: {"stages": STAGES, "depth": DEPTHS},
        _boosting_cost,
    )
]
