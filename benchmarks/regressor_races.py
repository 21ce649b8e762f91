"""Guerdan et al.'s five regressors on their three sets of features, against `GridSearchCV`.

The data are simulated, at the size of the ABCD challenge. The baseline's whole search is slow, so
its time comes from a sample of each grid. Its clock leaves out scaling and PCA, and ours does not.
"""

import json
from functools import partial

import numpy as np
from sklearn.ensemble import AdaBoostRegressor, GradientBoostingRegressor
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from benchmarks.race import Outcome, Race, timed
from braincurves.core.contract import grid_points
from braincurves.core.study import Study
from braincurves.data.dataset import Dataset
from braincurves.data.simulate import brain_like
from braincurves.engine.evaluate import evaluate_prepared
from braincurves.engine.plan import plan_cells
from braincurves.protocol.design import design_study
from braincurves.protocol.preprocess import prepare

N_TRAIN, HOLDOUT, N_FEATURES = 3739, 415, 633
SETS = {
    "A": (slice(123), None),
    "B": (slice(123, None), None),
    "C": (slice(None), "pca:10,25,50,95,200"),
}
# Each estimator, and its own names for our axes.
BASELINES = {
    "ridge": (Ridge(), {}),
    "lasso": (Lasso(), {}),
    "svr": (SVR(), {}),
    "gbr": (
        GradientBoostingRegressor(),
        {"stages": "n_estimators", "depth": "max_depth"},
    ),
    "adaboost": (
        AdaBoostRegressor(DecisionTreeRegressor()),
        {"stages": "n_estimators", "depth": "estimator__max_depth"},
    ),
}
SAMPLED_POINTS = 3


def run_ours(X, y, reduce, n_train, seed):
    """The prepared data, and each model's cell with its row of scores."""
    dataset = Dataset("table-age", X, y)
    study = Study(
        models=list(BASELINES), reduce=reduce, sizes=n_train, splits=1, holdout=HOLDOUT, seed=seed
    )
    design, splitter = design_study(dataset, study)
    prepared = prepare(dataset, design, splitter.draw(0), n_train, seed)
    cells = [cell for cell in plan_cells(design, study) if cell.model.name in BASELINES]
    return prepared, [(cell, evaluate_prepared(cell, prepared).row) for cell in cells]


def baseline_fit(name, prepared, point):
    """One point's validation R² and CPU seconds."""
    estimator, axes = BASELINES[name]
    problem = dict(zip(prepared.components, prepared.problems, strict=False)).get(
        point.get("components"), prepared.problem
    )
    grid = {axes.get(axis, axis): [value] for axis, value in point.items() if axis != "components"}
    if "random_state" in estimator.get_params():
        grid["random_state"] = [problem.seed]
    split = PredefinedSplit([-1] * len(problem.y) + [0] * HOLDOUT)
    X = np.vstack([problem.X, problem.queries[:HOLDOUT]])
    y = np.concatenate([problem.y, problem.validation_y])
    search = GridSearchCV(estimator, grid, cv=split, refit=False)
    return timed(lambda: search.fit(X, y).best_score_)


def tree_work(point):
    """What an ensemble's time is proportional to."""
    return point["stages"] * point["depth"] * point.get("components", 1)


def baseline_search(cell, prepared, chosen, rng):
    """The best validation R² of the points tried, and the seconds that the grid would take."""
    components = {"components": prepared.components} if prepared.components else {}
    points = grid_points(components | dict(cell.grid))
    best, seconds = baseline_fit(cell.model.name, prepared, chosen)
    if cell.model.family == "trees":
        return best, seconds * sum(map(tree_work, points)) / tree_work(chosen)
    sample = rng.choice(points, SAMPLED_POINTS, replace=False)
    scores, times = zip(*(baseline_fit(cell.model.name, prepared, p) for p in sample), strict=True)
    return max(best, *scores), len(points) * np.mean(times)


def race(seed):
    X, age, _ = brain_like(N_TRAIN + 2 * HOLDOUT, N_FEATURES, seed)
    rng = np.random.default_rng(seed)
    run_ours(X[:, :10], age, None, 100, seed)
    seconds, results = 0, []
    for columns, reduce in SETS.values():
        (prepared, rows), spent = timed(
            partial(run_ours, X[:, columns], age, reduce, N_TRAIN, seed)
        )
        seconds += spent
        for cell, row in rows:
            searched = baseline_search(cell, prepared, json.loads(row["params"]), rng)
            results.append((row["val_score"], *searched))
    scores, baseline_scores, baseline_seconds = np.transpose(results)
    return Outcome(
        baseline_seconds.sum(),
        seconds,
        baseline_scores.max(),
        scores.max(),
        f"baseline timed on {SAMPLED_POINTS} random points of each grid (trees: on our best point, "
        "scaled by stages, depth and columns), and scored on those and our best; "
        f"its largest lead in {len(scores)} searches is {(baseline_scores - scores).max():.3f}",
    )


RACES = [Race("regressors", f"table-age, sets A, B and C, n = {N_TRAIN:,}", 5, race)]
