"""Which points of a kernel's grid can win, judged by a quarter of the training rows.

The other training rows score them, so that no held-out participant has a say. The survivors are
then solved exactly, on all rows.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from braincurves.core import limits, scoring
from braincurves.core.contract import FEWEST_SCREENED, Problem

if TYPE_CHECKING:
    from braincurves.solvers.kernels import Kernel

Fit = tuple["Kernel", float]
"""With its C."""
Solve = Callable[[Problem, Sequence[Fit]], np.ndarray]
"""The outputs of some fits, in their order."""

SHARE, MOST_JUDGES = 4, 4000


def most_kernels(n_train: int) -> int:
    """The exact solutions that are worth their time. A large validation set is seldom lucky."""
    return max(1, round((25_000 / n_train) ** 2))


def survivors(
    problem: Problem, fits: Sequence[Fit], solve: Solve, most: int | None = None
) -> list[Fit]:
    most = most or most_kernels(len(problem.y))
    if len(problem.y) < FEWEST_SCREENED or len(fits) <= 3 or (pilot := _pilot(problem)) is None:
        return list(fits)
    tried = survivors(pilot, fits, solve, SHARE * most)
    outputs = solve(pilot, tried)
    scores = scoring.score(outputs, pilot.validation_y, pilot.validation_weights, pilot.n_classes)
    if np.isnan(scores).all():
        return list(tried)
    if len(problem.y) > limits.ALL_AT_ONCE:
        # Of points that score alike, a strongly regularised one is solved many times faster.
        effort = np.log2([max(1, C * kernel.gamma * problem.X.shape[1]) for kernel, C in tried])
        scores = scores - effort * (1e-3 if problem.n_classes else 2e-4)
    chosen = _contenders(tried, outputs, scores, problem, len(pilot.y), most)

    paths = defaultdict(list)
    for kernel, C in sorted(fits):
        paths[kernel].append(C)
    kept = []
    for kernel, Cs in chosen.items():
        path, is_small = paths[kernel], len(problem.y) <= limits.ALL_AT_ONCE
        # More rows may bear a weaker penalty. With the kernel at hand, stronger ones cost little.
        first, last = (
            (0, path.index(max(Cs)) + 1) if is_small else (path.index(Cs[0]) + d for d in (-1, 1))
        )
        kept += [(kernel, C) for C in path[max(first, 0) : last + 1]]
    return kept


def _contenders(
    fits: Sequence[Fit],
    outputs: np.ndarray,
    scores: np.ndarray,
    problem: Problem,
    n_pilot: int,
    most: int,
) -> dict[Kernel, list[float]]:
    """For each kernel from the best, its C that score well and predict unlike any better point.

    What is close enough depends on the luck that the validation set and the pilot allow.
    """
    m = len(problem.validation_y)
    if problem.n_classes:
        outputs = scoring.predictions(outputs, problem.n_classes)
        reach, alike = max(1.3 / m**0.5, 1 / n_pilot**0.5), 2e-6 * m
    else:
        reach, alike = max(40 / m, 30 / n_pilot), 1.6e-7 * m
    chosen: dict[Kernel, list[float]] = defaultdict(list)
    seen: list[int] = []
    for at in np.argsort(-scores, stable=True):
        if not scores[at] >= np.nanmax(scores) - reach:
            break
        kernel, C = fits[at]
        differences = (
            outputs[seen] != outputs[at]
            if problem.n_classes
            else (outputs[seen] - outputs[at]) ** 2
        )
        is_new = differences.mean(axis=1).min(initial=np.inf) > alike
        if is_new and (kernel in chosen or len(chosen) < most):
            chosen[kernel].append(C)
            seen.append(at)
    return chosen


def _pilot(problem: Problem) -> Problem | None:
    """Relatives stay together, or a kernel that remembers people would seem the best."""
    n = len(problem.y)
    units = np.arange(n) if problem.units is None else pd.factorize(problem.units)[0]
    if units.max() < 10 * SHARE:  # a few sites, of which a quarter would be no sample
        units = np.arange(n)
    inside = units <= np.searchsorted(np.bincount(units).cumsum(), n // SHARE)
    train, judges = np.flatnonzero(inside), np.flatnonzero(~inside)[-MOST_JUDGES:]
    if problem.n_classes and len(np.unique(problem.y[train])) < problem.n_classes:
        return None
    return replace(
        problem,
        X=problem.X[train],
        y=problem.y[train],
        weights=problem.weights[train] / problem.weights[train].mean(),
        queries=problem.X[judges],
        validation_y=problem.y[judges],
        validation_weights=problem.weights[judges],
        units=units[train],
    )
