"""Kernel models against scikit-learn on a precomputed kernel, with a cold fit for each point.

The baseline's whole grid takes hours, so its time comes from a sample of points. Its clock leaves
out making the kernel, and ours does not.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from benchmarks.race import SIZES, Outcome, Race, best_validation_score, make_problem, timed
from braincurves.core.contract import grid_points
from braincurves.core.study import PROFILES
from braincurves.models.estimators import sweep_estimator
from braincurves.models.kernel import MODELS
from braincurves.solvers.kernel_svm import iteration_cap

INPUTS = {"classification": ("mnist", "table"), "regression": ("table-age",)}
# KernelRidge falls back on an SVD where a kernel is indefinite, which is very slow.
SAMPLED_POINTS = {"classification": 24, "regression": 8}
LEADING_POINTS = 4


def baseline_fit(model, problem, point, capped=True):
    """One point's outputs and CPU seconds."""
    strength, *kernel = point.items()
    metric = model.name.split("-")[1]
    options = dict(kernel, metric=metric, degree=2, filter_params=True)
    X, queries = problem.X.astype(float), problem.queries.astype(float)
    precomputed = replace(
        problem,
        X=pairwise_kernels(X, **options),
        queries=pairwise_kernels(queries, X, **options),
    )
    if problem.n_classes:
        cap = iteration_cap(2 * len(X) // problem.n_classes) if capped else -1
        estimator = SVC(kernel="precomputed", max_iter=cap)
    else:
        estimator = KernelRidge(kernel="precomputed")
    grid = {strength[0]: [strength[1]]}
    return timed(lambda: sweep_estimator(estimator, precomputed, grid).outputs[0])


def race(model, source, n_train, seed):
    grid = model.grid(PROFILES["standard"])
    points = grid_points(grid)
    model.sweep(make_problem(source, 100, seed), grid)
    problem = make_problem(source, n_train, seed)

    def ours():
        sweep = model.sweep(problem, grid)
        scores = [best_validation_score(problem, outputs[None]) for outputs in sweep.outputs]
        ranking = np.argsort(-np.array(scores), kind="stable")
        best = ranking[0]
        outputs = sweep.outputs[best] if sweep.converged[best] else sweep.finish(best)[0]
        return ranking, best_validation_score(problem, outputs[None])

    (ranking, score), seconds = timed(ours)
    sample = np.random.default_rng(seed).permutation(len(points))[: SAMPLED_POINTS[model.tasks[0]]]
    fits = {
        index: baseline_fit(model, problem, points[index])
        for index in {*sample, *ranking[:LEADING_POINTS]}
    }
    return Outcome(
        len(points) * np.mean([fits[index][1] for index in sample]),
        seconds,
        best_validation_score(problem, np.array([outputs for outputs, _ in fits.values()])),
        score,
        f"baseline timed on {len(sample)} random points of {len(points)}, "
        f"and scored on those and our best {LEADING_POINTS}",
    )


RACES = [
    Race(model.name, f"{source}, n = {n_train:,}", 10, partial(race, model, source, n_train))
    for model in MODELS
    if model.name != "svr"  # raced with the other regressors of Guerdan et al.
    for source in INPUTS[model.tasks[0]]
    for n_train in SIZES
]
