"""Kernel SVMs and kernel ridge, each with three kernels, and support vector regression."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from braincurves.core import limits
from braincurves.core.contract import (
    Cost,
    Grid,
    Model,
    Problem,
    Shape,
    Sweep,
    grid_points,
    powers_of_two,
)
from braincurves.core.study import Profile, Task
from braincurves.models import screening
from braincurves.models.kernel_costs import ridge_cost, svm_cost

if TYPE_CHECKING:
    from braincurves.solvers.kernels import Features, Kernel, KernelName, Paths, Products

KERNEL_NAMES: tuple[KernelName, ...] = ("rbf", "poly", "sigmoid")
_KERNEL_WORDS = {"rbf": "an RBF", "poly": "a polynomial", "sigmoid": "a sigmoid"}

Solver = Callable[..., tuple[np.ndarray, np.ndarray]]


def kernel_axes(name: KernelName, profile: Profile) -> dict[str, list[float]]:
    gammas = {"gamma": powers_of_two(-25, 5, profile)}
    return gammas if name == "rbf" else gammas | {"coef0": [-1.0, 0.0, 1.0]}


def svm_grid(name: KernelName, profile: Profile) -> Grid:
    return {"C": powers_of_two(-10, 20, profile)} | kernel_axes(name, profile)


def ridge_grid(name: KernelName, profile: Profile) -> Grid:
    return {"alpha": powers_of_two(15, -15, profile)} | kernel_axes(name, profile)


def svr_grid(profile: Profile) -> Grid:
    return {"C": powers_of_two(-4, 8, profile), "gamma": powers_of_two(-15, -3, profile)}


def products(problem: Problem) -> tuple[Products, Products] | tuple[Features, Features]:
    """The training rows with themselves (n, n) and with the queries (n, m), if these fit."""
    from braincurves.solvers.kernels import Features, Products

    if len(problem.X) > limits.ALL_AT_ONCE:
        return Features(problem.X), Features(problem.queries)
    norms = problem.gram.diagonal().copy()
    query_norms = np.einsum("ij,ij->i", problem.queries, problem.queries)
    return Products(problem.gram, norms, norms), Products(problem.query_gram.T, norms, query_norms)


def distinct_fits(name: KernelName, grid: Grid) -> list[tuple[Kernel, float]]:
    """Each point's kernel and C, where kernel ridge's C is 1 / alpha.

    Without coef0, a polynomial's gamma only rescales C, so all those points lie on one path.
    """
    from braincurves.solvers.kernels import Kernel

    fits = []
    for point in grid_points(grid):
        kernel = Kernel(name, point["gamma"], point.get("coef0", 0.0))
        C = float(point["C"] if "C" in point else 1 / point["alpha"])
        if name == "poly" and kernel.coef0 == 0:
            kernel, C = Kernel(name, 1.0), C * kernel.gamma**2
        fits.append((kernel, C))
    return fits


def as_paths(fits: list[tuple[Kernel, float]]) -> tuple[Paths, list[int]]:
    """Each kernel with its rising C, and where each fit lies when those paths are joined."""
    positions = {fit: position for position, fit in enumerate(sorted(set(fits)))}
    paths: dict[Kernel, list[float]] = {}
    for kernel, C in positions:
        paths.setdefault(kernel, []).append(C)
    return [(kernel, np.array(Cs)) for kernel, Cs in paths.items()], [positions[f] for f in fits]


def sweep_kernel(name: KernelName, problem: Problem, grid: Grid, screened: bool = False) -> Sweep:
    from braincurves.solvers.kernel_svm import svm_paths

    solver = svm_paths if problem.n_classes else _ridge_paths
    return _sweep_paths(solver, name, problem, grid, screened)


def sweep_svr(problem: Problem, grid: Grid, screened: bool = False) -> Sweep:
    from braincurves.solvers.kernel_svr import svr_paths

    return _sweep_paths(svr_paths, "rbf", problem, grid, screened)


def _ridge_paths(train: Any, *arguments: Any) -> tuple[np.ndarray, np.ndarray]:
    from braincurves.solvers.kernel_ridge import ridge_paths
    from braincurves.solvers.kernels import Features
    from braincurves.solvers.large_ridge import large_ridge_paths

    return (large_ridge_paths if isinstance(train, Features) else ridge_paths)(train, *arguments)


def _sweep_paths(
    solver: Solver, name: KernelName, problem: Problem, grid: Grid, screened: bool
) -> Sweep:
    def solve(problem: Problem, fits: Any, finish: bool = False) -> tuple[np.ndarray, np.ndarray]:
        paths, positions = as_paths(fits)
        with np.errstate(over="ignore", invalid="ignore"):  # Such a point comes back as NaN.
            outputs, converged = solver(
                *products(problem), problem.y, problem.weights, paths, finish
            )
        return outputs[positions], converged[positions]

    fits = distinct_fits(name, grid)
    tried: list = sorted(set(fits))
    if screened:
        tried = screening.survivors(problem, tried, lambda *arguments: solve(*arguments)[0])
    places = {fit: at for at, fit in enumerate(tried)}
    at = np.array([places.get(fit, -1) for fit in fits])
    outputs, converged = solve(problem, tried)
    outputs = np.vstack([outputs, np.full_like(outputs[:1], np.nan)])  # for the skipped points

    def finish(point: int) -> tuple[np.ndarray, bool]:
        # Retracing one path costs less than keeping every point's multipliers.
        kernel, C = fits[point]
        outputs, converged = solve(
            problem, [f for f in tried if f[0] == kernel and f[1] <= C], True
        )
        return outputs[-1], bool(converged[-1])

    return Sweep(outputs[at], converged[at] & (at >= 0), finish)


def kernel_models(
    prefix: str,
    description: str,
    task: Task,
    grid: Callable[[KernelName, Profile], Grid],
    cost: Callable[[Shape, Grid], Cost],
) -> list[Model]:
    return [
        Model(
            f"{prefix}-{name}",
            "kernel",
            (task,),
            partial(sweep_kernel, name),
            partial(grid, name),
            cost,
            description=description.format(_KERNEL_WORDS[name]),
            open_axes={"C" if task == "classification" else "alpha": 0, "gamma": -1},
            screened_sweep=partial(sweep_kernel, name, screened=True),
        )
        for name in KERNEL_NAMES
    ]


MODELS: list[Model] = [
    *kernel_models(
        "svm", "a support vector machine with {} kernel", "classification", svm_grid, svm_cost
    ),
    *kernel_models("krr", "ridge regression with {} kernel", "regression", ridge_grid, ridge_cost),
    Model(
        "svr",
        "kernel",
        ("regression",),
        sweep_svr,
        svr_grid,
        svm_cost,
        description="support vector regression with an RBF kernel",
        open_axes={"C": 0, "gamma": -1},
        screened_sweep=partial(sweep_svr, screened=True),
    ),
]
