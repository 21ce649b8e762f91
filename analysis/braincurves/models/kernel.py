"""Kernel SVMs and kernel ridge, each with three kernels, and support vector regression."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from braincurves.core.contract import (
    Cost,
    Grid,
    Model,
    Problem,
    Shape,
    Sweep,
    count_points,
    grid_points,
    powers_of_two,
)
from braincurves.core.study import Profile, Task

if TYPE_CHECKING:
    from braincurves.solvers.kernels import Features, Kernel, KernelName, Paths, Products

KERNEL_NAMES: tuple["KernelName", ...] = ("rbf", "poly", "sigmoid")
_KERNEL_WORDS = {"rbf": "an RBF", "poly": "a polynomial", "sigmoid": "a sigmoid"}
_MOST_ROWS_AT_ONCE = 16_000  # whose dot products take 1 GB

Solver = Callable[..., tuple[np.ndarray, np.ndarray]]


def kernel_axes(name: "KernelName", profile: Profile) -> dict[str, list[float]]:
    gammas = {"gamma": powers_of_two(-25, 5, profile)}
    return gammas if name == "rbf" else gammas | {"coef0": [-1.0, 0.0, 1.0]}


def svm_grid(name: "KernelName", profile: Profile) -> Grid:
    return {"C": powers_of_two(-10, 20, profile)} | kernel_axes(name, profile)


def ridge_grid(name: "KernelName", profile: Profile) -> Grid:
    return {"alpha": powers_of_two(15, -15, profile)} | kernel_axes(name, profile)


def svr_grid(profile: Profile) -> Grid:
    return {"C": powers_of_two(-4, 8, profile), "gamma": powers_of_two(-15, -3, profile)}


def goes_pair_by_pair(n_train: int, n_classes: int) -> bool:
    """Whether each pair of classes makes its own dot products: twice the work, far less memory."""
    return n_classes > 3 and n_train > _MOST_ROWS_AT_ONCE


def products(problem: Problem) -> tuple["Products | Features", "Products"]:
    """The training rows with themselves (n, n), and with the queries (n, m)."""
    from braincurves.solvers.kernels import Features, Products

    X, query_norms = problem.X, np.einsum("ij,ij->i", problem.queries, problem.queries)
    if goes_pair_by_pair(len(X), problem.n_classes):
        norms = np.einsum("ij,ij->i", X, X)
        return Features(X), Products(X @ problem.queries.T, norms, query_norms)
    norms = problem.gram.diagonal().copy()
    return (
        Products(problem.gram, norms, norms),
        Products(np.ascontiguousarray(problem.query_gram.T), norms, query_norms),
    )


def distinct_fits(name: "KernelName", grid: Grid) -> list[tuple["Kernel", float]]:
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


def as_paths(fits: list[tuple["Kernel", float]]) -> tuple["Paths", list[int]]:
    """Each kernel with its rising C, and where each fit lies when those paths are joined."""
    positions = {fit: position for position, fit in enumerate(sorted(set(fits)))}
    paths: dict[Kernel, list[float]] = {}
    for kernel, C in positions:
        paths.setdefault(kernel, []).append(C)
    return [(kernel, np.array(Cs)) for kernel, Cs in paths.items()], [positions[f] for f in fits]


def sweep_kernel(name: "KernelName", problem: Problem, grid: Grid) -> Sweep:
    from braincurves.solvers.kernel_ridge import ridge_paths
    from braincurves.solvers.kernel_svm import svm_paths

    return _sweep_paths(svm_paths if problem.n_classes else ridge_paths, name, problem, grid)


def sweep_svr(problem: Problem, grid: Grid) -> Sweep:
    from braincurves.solvers.kernel_svr import svr_paths

    return _sweep_paths(svr_paths, "rbf", problem, grid)


def _sweep_paths(solver: Solver, name: "KernelName", problem: Problem, grid: Grid) -> Sweep:
    def solve(paths: "Paths", finish: bool) -> tuple[np.ndarray, np.ndarray]:
        with np.errstate(over="ignore", invalid="ignore"):  # Such a point comes back as NaN.
            return solver(*products(problem), problem.y, problem.weights, paths, finish)

    fits = distinct_fits(name, grid)
    paths, positions = as_paths(fits)
    outputs, converged = solve(paths, finish=False)

    def finish(point: int) -> tuple[np.ndarray, bool]:
        # Retracing one path costs less than keeping every point's multipliers.
        kernel, C = fits[point]
        path = dict(paths)[kernel]
        outputs, converged = solve([(kernel, path[path <= C])], finish=True)
        return outputs[-1], bool(converged[-1])

    return Sweep(outputs[positions], converged[positions], finish)


def svm_cost(shape: Shape, grid: Grid) -> Cost:
    (n, m, p, k), points = shape, count_points(grid)
    pairs, rows = k * (k - 1) / 2, 2 * n / k
    # Classes overlap where rows far outnumber features, and more fits then run to their cap.
    overlap = min(max(rows / (6 * p), 1), 6)
    warm_starts = (16 / len(grid["C"])) ** 0.4
    per_row = 2e-8 + 2e-11 * m + 1.2e-10 * rows * overlap
    seconds = points * pairs * warm_starts * (1e-6 + rows * per_row)
    # Of a pair's rows: products and kernel, for this pair and the last.
    copies = 1 if k == 2 else 4
    memory = 4 * copies * rows * (rows + m) + points * m * (8 + k)
    if goes_pair_by_pair(n, k):
        return Cost(seconds + 2e-11 * n * (n + m) * p, memory + 4 * n * m)
    return _with_products(shape, seconds, memory)


def ridge_cost(shape: Shape, grid: Grid) -> Cost:
    n, m, points = shape.n_train, shape.n_queries, count_points(grid)
    per_entry = 4.5e-10 if n < 2500 else 8e-10  # A large kernel leaves the processor's cache.
    seconds = points * (1e-5 + n * (5e-11 * m + per_entry * n))
    return _with_products(shape, seconds, 4 * n * (n + m) + 16_000 * n + 24 * points * m)


def svr_cost(shape: Shape, grid: Grid) -> Cost:
    n, m, points = shape.n_train, shape.n_queries, count_points(grid)
    seconds = points * (2e-5 + n * (1e-7 + 1e-10 * m + 6e-10 * n))
    return _with_products(shape, seconds, 4 * n * (n + m) + 12 * points * m)


def _with_products(shape: Shape, seconds: float, memory: float) -> Cost:
    n, m, p, _ = shape
    return Cost(seconds + 1e-11 * n * (n + 2 * m) * p, memory + 4 * n * (n + 2 * m))


def kernel_models(
    prefix: str,
    description: str,
    task: Task,
    grid: Callable[["KernelName", Profile], Grid],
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
        svr_cost,
        description="support vector regression with an RBF kernel",
        open_axes={"C": 0, "gamma": -1},
    ),
]
