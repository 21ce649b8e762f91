"""Kernel ridge regression with no n × n matrix. It solves the equations of `kernel_ridge`.

Each pass over the kernel adds to one subspace, in which every alpha takes its least residual. What
is added are the residuals after a cheap copy of the kernel has been solved for them.
"""

from collections.abc import Callable

import numpy as np

from braincurves.solvers import kernel_copies
from braincurves.solvers.kernel_blocks import KernelBlocks
from braincurves.solvers.kernels import Features, Paths

TOLERANCE = 5e-3
"""On the residual, relative to the target. It leaves about 0.0001 of R² in doubt."""
PASSES, PASSES_TO_FINISH = 25, 100
_COPY_TOLERANCE, _COPY_PASSES = 0.05, 40
_MOST_DIRECTIONS = 4

Guess = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From residuals (n, k) and their alphas, directions in which to search."""


def large_ridge_paths(
    train: Features,
    queries: Features,
    y: np.ndarray,
    weights: np.ndarray,
    paths: Paths,
    finish: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """As `ridge_paths`."""
    roots, outputs, converged = np.sqrt(weights)[:, None], [], []
    for kernel, path in paths:
        blocks = KernelBlocks(kernel, train.X)
        most = PASSES_TO_FINISH if finish else PASSES
        solutions, residuals = _solve(blocks, roots, roots[:, 0] * y, 1 / path, most)
        coefficients = solutions * roots
        predictions = blocks.apply(queries.X, np.arange(len(y)), coefficients)
        outputs.append((predictions + blocks.constant * coefficients.sum(axis=0)).T)
        converged.append(residuals <= TOLERANCE)
    return np.concatenate(outputs), np.concatenate(converged)


def _solve(
    blocks: KernelBlocks, roots: np.ndarray, target: np.ndarray, alphas: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray]:
    X, n_centres = blocks.X, kernel_copies.CENTRES
    if not np.isfinite(blocks.between(X[:n_centres], X[:n_centres])).all():
        return _failed(target, alphas)
    guess: Guess = kernel_copies.LowRank(blocks.between, blocks.constant, X, roots, n_centres).solve
    if blocks.is_worth_a_copy:
        guess = _with_solutions(kernel_copies.near_copy(blocks, roots), guess)
    return _search(
        lambda new: roots * blocks.multiply(roots * new), guess, target, alphas, most, TOLERANCE
    )


def _with_solutions(multiply: Callable, guess: Guess) -> Guess:
    """Adds a copy's solutions to `guess`, whose own directions stay in case the copy is poor."""

    def directions(residuals: np.ndarray, alphas: np.ndarray) -> np.ndarray:
        solutions = [
            _search(multiply, guess, residual, alpha[None], _COPY_PASSES, _COPY_TOLERANCE)[0]
            for residual, alpha in zip(residuals.T, alphas, strict=True)
        ]
        return np.hstack([guess(residuals, alphas), *solutions])

    return directions


def _search(
    multiply: Callable,
    guess: Guess,
    target: np.ndarray,
    alphas: np.ndarray,
    most_passes: int,
    tolerance: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Solutions (n, alphas) and their relative residuals."""
    basis, images = np.empty((2, len(target), 0))
    residuals = np.tile(target[:, None], len(alphas))
    sizes, solutions = np.ones(len(alphas)), np.zeros_like(residuals)
    for _ in range(most_passes):
        if not len(unsolved := np.flatnonzero(sizes > tolerance)):
            break
        unsolved = unsolved[:: -(-len(unsolved) // _MOST_DIRECTIONS)]
        new = guess(residuals[:, unsolved], alphas[unsolved])
        for _ in range(2):  # once leaves rounding errors
            new = np.linalg.qr(new - basis @ (basis.T @ new))[0]
        basis, images = np.hstack([basis, new]), np.hstack([images, multiply(new)])
        if not np.isfinite(images).all():
            return _failed(target, alphas)
        squares, mixed = images.T @ images, images.T @ basis
        for at, alpha in enumerate(alphas):
            normal = squares + alpha * (mixed + mixed.T) + alpha**2 * np.eye(len(mixed))
            z = np.linalg.lstsq(normal, target @ images + alpha * target @ basis, rcond=1e-15)[0]
            solutions[:, at] = basis @ z
            residuals[:, at] = target - images @ z - alpha * solutions[:, at]
        sizes = np.linalg.norm(residuals, axis=0) / (np.linalg.norm(target) or 1)
    return solutions, sizes


def _failed(target: np.ndarray, alphas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.full((len(target), len(alphas)), np.nan), np.full(len(alphas), np.inf)
