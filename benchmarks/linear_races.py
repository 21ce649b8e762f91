"""Linear models against scikit-learn with its defaults, and a cold fit for each point."""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.svm import LinearSVC

from benchmarks.race import SIZES, Outcome, Race, best_validation_score, make_problem, timed
from braincurves.core.contract import class_outputs
from braincurves.core.scoring import score
from braincurves.core.study import PROFILES
from braincurves.engine.tuning import Tuner
from braincurves.models.estimators import sweep_estimator
from braincurves.models.linear import MODELS

BASELINES = {
    "logistic": (LogisticRegression(), 10),
    "linear-svm": (LinearSVC(dual=False), 30),
    "ridge": (Ridge(), 10),
    "lasso": (Lasso(), 3),
}
INPUTS = {"logistic": ("mnist", "fashion", "table"), "linear-svm": ("mnist", "table")}
# Above this C, LinearSVC takes up to minutes a class on images, and scores far below its best.
SLOW_C = 2.0**-8


def race_problem(model, source, n_train, seed):
    """A fresh problem. For a regressor, an image's target is its class code."""
    problem = make_problem(source, n_train, seed)
    if model.tasks == ("classification",) or not problem.n_classes:
        return problem
    mean, deviation = problem.y.mean(), problem.y.std()
    y, validation_y = (problem.y - mean) / deviation, (problem.validation_y - mean) / deviation
    return replace(problem, y=y, validation_y=validation_y, n_classes=0)


def against_rest(problem, k):
    return replace(problem, y=(problem.y == k).astype(int), n_classes=2)


def their_grid(estimator, grid):
    is_logistic = isinstance(estimator, LogisticRegression)
    return {"alpha": [1 / C for C in grid["C"]]} if is_logistic else grid


def baseline_outputs(estimator, problem, grid):
    grid = their_grid(estimator, grid)
    if not problem.n_classes:
        return sweep_estimator(estimator, problem, grid).outputs
    binary = [against_rest(problem, k) for k in range(problem.n_classes)]
    scores = [sweep_estimator(estimator, each, grid).outputs for each in binary]
    return class_outputs(np.stack(scores, axis=-1))


def race(model, source, n_train, seed):
    estimator, _ = BASELINES[model.name]
    grid = model.grid(PROFILES["standard"])
    small = race_problem(model, source, 100, seed)
    model.sweep(small, grid)
    baseline_outputs(estimator, small, {axis: values[:1] for axis, values in grid.items()})

    problem = race_problem(model, source, n_train, seed)
    y, weights = problem.validation_y, problem.validation_weights

    def judge(outputs):
        return score(outputs[..., : len(y)], y, weights, problem.n_classes)

    (_, ours, *_), seconds = timed(lambda: Tuner(model.sweep, problem, grid).choose(judge))

    sampled_seconds, note = 0.0, ""
    if model.name == "linear-svm" and source != "table":
        slow = [C for C in grid["C"] if C > SLOW_C]
        grid = {"C": [C for C in grid["C"] if C <= SLOW_C]}
        one_class = against_rest(problem, seed % problem.n_classes)
        _, spent = timed(lambda: sweep_estimator(estimator, one_class, {"C": slow[1::3]}))
        sampled_seconds = spent * problem.n_classes * len(slow) / len(slow[1::3])
        note = f"above C = {SLOW_C:.2g}, baseline timed on one class at every third C, not scored"
    theirs, baseline_seconds = timed(lambda: baseline_outputs(estimator, problem, grid))
    scores = (best_validation_score(problem, outputs) for outputs in (theirs, ours[None]))
    return Outcome(baseline_seconds + sampled_seconds, seconds, *scores, note)


RACES = [
    Race(
        model.name,
        f"{source}, n = {n_train:,}",
        BASELINES[model.name][1],
        partial(race, model, source, n_train),
    )
    for model in MODELS
    if model.name in BASELINES
    for source in INPUTS.get(model.name, ("mnist", "table-age"))
    for n_train in SIZES
]
