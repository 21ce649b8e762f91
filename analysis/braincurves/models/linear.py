"""The linear models: their grids, their costs, and how a `Problem` reaches each solver."""

from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from braincurves.core.contract import (
    Cost,
    Grid,
    Model,
    Problem,
    Shape,
    Sweep,
    class_outputs,
    powers_of_two,
)
from braincurves.core.study import Profile

if TYPE_CHECKING:
    from braincurves.solvers.one_vs_rest import Loss
    from braincurves.solvers.principal_axes import PrincipalAxes

# Two models share the rotation, which lasts as long as its problem.
_AXES: WeakKeyDictionary[Problem, PrincipalAxes] = WeakKeyDictionary()


def sweep_lda(problem: Problem, grid: Grid) -> Sweep:
    from braincurves.solvers.lda import lda

    coef, intercepts = lda(problem.X, problem.y, problem.weights, problem.n_classes)
    scores = problem.queries @ coef.T.astype(np.float32) + intercepts
    return Sweep(class_outputs(scores[None]))


def sweep_logistic(problem: Problem, grid: Grid) -> Sweep:
    from braincurves.solvers.logistic import LOGISTIC

    return _sweep_one_vs_rest(LOGISTIC, problem, grid)


def sweep_linear_svm(problem: Problem, grid: Grid) -> Sweep:
    from braincurves.solvers.linear_svm import SQUARED_HINGE

    return _sweep_one_vs_rest(SQUARED_HINGE, problem, grid)


def _sweep_one_vs_rest(loss: Loss, problem: Problem, grid: Grid) -> Sweep:
    from braincurves.solvers.one_vs_rest import OneVsRest
    from braincurves.solvers.principal_axes import PrincipalAxes

    train, queries = _narrower_form(problem)
    if problem not in _AXES:
        _AXES[problem] = PrincipalAxes(train, is_gram=_is_wide(problem))
    axes = _AXES[problem]
    solver = OneVsRest(loss, axes, problem.y, problem.weights)
    coefs, converged = solver.path(grid["C"])

    def finish(point: int) -> tuple[np.ndarray, bool]:
        coef, solved = solver.finish(coefs[point], grid["C"][point])
        return class_outputs(axes.scores(queries, coef)), solved

    return Sweep(class_outputs(axes.scores(queries, coefs)), converged, finish)


def sweep_ridge(problem: Problem, grid: Grid) -> Sweep:
    from braincurves.solvers.ridge import ridge_path, ridge_path_from_gram

    train, queries = _narrower_form(problem)
    path = ridge_path_from_gram if _is_wide(problem) else ridge_path
    coefs, intercepts = path(train, problem.y, problem.weights, grid["alpha"])
    return Sweep((queries @ coefs.T).T + intercepts[:, None].astype(float))


def sweep_lasso(problem: Problem, grid: Grid) -> Sweep:
    from braincurves.solvers.lasso import Lasso

    solver = Lasso(problem.X, problem.y, problem.weights)
    coefs, converged = solver.path(grid["alpha"])

    def finish(point: int) -> tuple[np.ndarray, bool]:
        coef, solved = solver.fit(coefs[point], grid["alpha"][point])
        return solver.predict(problem.queries, coef), solved

    return Sweep(solver.predict(problem.queries, coefs), converged, finish)


def _is_wide(problem: Problem) -> bool:
    return problem.X.shape[1] > problem.X.shape[0]


def _narrower_form(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Training rows and queries: their features, or their dot products where those are fewer."""
    return (problem.gram, problem.query_gram) if _is_wide(problem) else (problem.X, problem.queries)


def _c_grid(profile: Profile) -> Grid:
    return {"C": powers_of_two(-20, 10, profile)}


def _alpha_grid(profile: Profile) -> Grid:
    return {"alpha": powers_of_two(15, -15, profile)}


# The constants below are fitted to timings of one core that multiplies at 120 GFLOP/s in float32.


def _lda_cost(shape: Shape, grid: Grid) -> Cost:
    n, _, p, _ = shape[:4]
    rank = min(n, p)
    return Cost(0.002 + n * p * (5e-9 + 2.5e-11 * rank), 4 * n * p + 16 * rank * (rank + 1024))


def _one_vs_rest_cost(shape: Shape, grid: Grid, iterations_per_row: float) -> Cost:
    n, m, p, n_classes = shape[:4]
    rank, fits = min(n, p), n_classes if n_classes > 2 else 1
    rotation = n * n * (1.3e-11 * p + 1.2e-10 * n) if p > n else p * p * (2.5e-11 * n + 6e-11 * p)
    # Most iterations go to nearly separable classes, which take many features as well as rows.
    iterations = 80 + iterations_per_row * min(n, p * p / 100) * min(1, n / p)
    iteration = 6e-5 + n * (fits + 1) * (5e-9 + 2e-11 * rank)
    scores = 12 * len(grid["C"]) * m * fits
    memory = (
        4 * n * rank + 60 * n * fits + scores + (32 * n * n + 4 * m * n if p > n else 12 * p * p)
    )
    return Cost(rotation + iterations * iteration, memory)


def _ridge_cost(shape: Shape, grid: Grid) -> Cost:
    n, m, p, _ = shape[:4]
    rank = min(n, p)
    products = 1e-11 * rank * p * (n + 2 * m * (p > n))
    return Cost(0.001 + products + 3e-11 * rank**3, 4 * rank * (n + m + 2 * rank))


def _lasso_cost(shape: Shape, grid: Grid) -> Cost:
    n, _, p, _ = shape[:4]
    working = min(2 * n, p)
    seconds = 0.01 + n * p * (1e-8 + 1e-11 * working) + 1e-7 * working**2
    return Cost(seconds, 4 * n * p + 8 * working**2)


MODELS = [
    Model(
        "lda",
        "linear",
        ("classification",),
        sweep_lda,
        cost=_lda_cost,
        description="shrinkage linear discriminant analysis",
    ),
    Model(
        "logistic",
        "linear",
        ("classification",),
        sweep_logistic,
        _c_grid,
        partial(_one_vs_rest_cost, iterations_per_row=0.08),
        description="L2-penalised logistic regression",
        open_axes={"C": -1},
    ),
    Model(
        "linear-svm",
        "linear",
        ("classification",),
        sweep_linear_svm,
        _c_grid,
        partial(_one_vs_rest_cost, iterations_per_row=0.4),
        description="a linear support vector machine",
        open_axes={"C": -1},
    ),
    Model(
        "ridge",
        "linear",
        ("regression",),
        sweep_ridge,
        _alpha_grid,
        _ridge_cost,
        description="ridge regression",
        open_axes={"alpha": 1},
    ),
    Model(
        "lasso",
        "linear",
        ("regression",),
        sweep_lasso,
        _alpha_grid,
        _lasso_cost,
        description="the lasso",
        open_axes={"alpha": 0},
    ),
]
