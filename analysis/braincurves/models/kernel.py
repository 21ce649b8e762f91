"""Kernel SVMs and kernel ridge regression, each with three kernels."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from braincurves.models.contract import (
    Cost,
    Grid,
    Model,
    Problem,
    Shape,
    Sweep,
    grid_points,
    powers_of_two,
)
from braincurves.study import Profile

if TYPE_CHECKING:
    from braincurves.solvers.kernels import Kernel, KernelName, Products

KERNEL_NAMES: tuple["KernelName", ...] = ("rbf", "poly", "sigmoid")


def kernel_axes(name: "KernelName", profile: Profile) -> dict[str, list[float]]:
    gammas = {"gamma": powers_of_two(-25, 5, profile)}
    return gammas if name == "rbf" else gammas | {"coef0": [-1.0, 0.0, 1.0]}


def svm_grid(name: "KernelName", profile: Profile) -> Grid:
    return {"C": powers_of_two(-10, 20, profile)} | kernel_axes(name, profile)


def products(problem: Problem) -> tuple["Products", "Products"]:
    """The training rows with themselves (n, n), and with the queries (n, m)."""
    from braincurves.solvers.kernels import Products

    norms = problem.gram.diagonal().copy()
    query_norms = np.einsum("ij,ij->i", problem.queries, problem.queries)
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


def as_paths(
    fits: list[tuple["Kernel", float]],
) -> tuple[list[tuple["Kernel", np.ndarray]], list[int]]:
    """Each kernel with its rising C, and where each fit lies when those paths are joined."""
    positions = {fit: position for position, fit in enumerate(sorted(set(fits)))}
    paths: dict[Kernel, list[float]] = {}
    for kernel, C in positions:
        paths.setdefault(kernel, []).append(C)
    return [(kernel, np.array(Cs)) for kernel, Cs in paths.items()], [positions[f] for f in fits]


def sweep_svm(name: "KernelName", problem: Problem, grid: Grid) -> Sweep:
    from braincurves.solvers.kernel_svm import svm_paths

    solve = partial(svm_paths, *products(problem), problem.y, problem.weights)
    fits = distinct_fits(name, grid)
    paths, positions = as_paths(fits)
    outputs, converged = solve(paths)

    def finish(point: int) -> tuple[np.ndarray, bool]:
        kernel, C = fits[point]
        path = dict(paths)[kernel]
        outputs, converged = solve([(kernel, path[path <= C])], finish=True)
        return outputs[-1], bool(converged[-1])

    return Sweep(outputs[positions], converged[positions], finish)


def svm_cost(shape: Shape, grid: Grid) -> Cost:
    n, m, p, k = shape
    points = len(grid_points(grid))
    return Cost(points * 1e-9 * n * (n + m), 8 * n * (n + m))


MODELS: list[Model] = [
    Model(
        f"svm-{name}",
        "kernel",
        ("classification",),
        partial(sweep_svm, name),
        partial(svm_grid, name),
        svm_cost,
    )
    for name in KERNEL_NAMES
]
