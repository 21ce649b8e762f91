"""The linear models."""

import numpy as np

from braincurves.models.contract import Grid, Model, Problem, Sweep, class_outputs, powers_of_two
from braincurves.models.estimators import sweep_estimator


def sweep_lda(problem: Problem, grid: Grid) -> Sweep:
    from braincurves.solvers.lda import lda

    coef, intercepts = lda(problem.X, problem.y, problem.weights, problem.n_classes)
    scores = problem.queries @ coef.T.astype(np.float32) + intercepts
    return Sweep(class_outputs(scores[None]))


def _one_vs_rest(estimator, problem: Problem, grid: Grid) -> Sweep:
    from dataclasses import replace

    classes = [1] if problem.n_classes == 2 else range(problem.n_classes)
    binary = [replace(problem, y=(problem.y == k).astype(int), n_classes=2) for k in classes]
    scores = [sweep_estimator(estimator, each, grid).outputs for each in binary]
    return Sweep(class_outputs(np.stack(scores, axis=-1)))


def sweep_logistic(problem: Problem, grid: Grid) -> Sweep:
    from sklearn.linear_model import LogisticRegression

    return _one_vs_rest(LogisticRegression(), problem, grid)


def sweep_linear_svm(problem: Problem, grid: Grid) -> Sweep:
    from sklearn.svm import LinearSVC

    return _one_vs_rest(LinearSVC(dual=False), problem, grid)


def sweep_ridge(problem: Problem, grid: Grid) -> Sweep:
    from sklearn.linear_model import Ridge

    return sweep_estimator(Ridge(), problem, grid)


def sweep_lasso(problem: Problem, grid: Grid) -> Sweep:
    from sklearn.linear_model import Lasso

    return sweep_estimator(Lasso(), problem, grid)


def _c_grid(profile) -> Grid:
    return {"C": powers_of_two(-20, 10, profile)}


def _alpha_grid(profile) -> Grid:
    return {"alpha": powers_of_two(15, -15, profile)}


MODELS = [
    Model("lda", "linear", ("classification",), sweep_lda),
    Model("logistic", "linear", ("classification",), sweep_logistic, _c_grid),
    Model("linear-svm", "linear", ("classification",), sweep_linear_svm, _c_grid),
    Model("ridge", "linear", ("regression",), sweep_ridge, _alpha_grid),
    Model("lasso", "linear", ("regression",), sweep_lasso, _alpha_grid),
]
