"""Each solver against the best peer that a skilled user could pick, on RBC's areas."""

from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeCV, lasso_path
from sklearn.metrics.pairwise import euclidean_distances

from benchmarks.race import Outcome, Race, best_validation_score, timed
from braincurves.core.contract import grid_for
from braincurves.core.scoring import score
from braincurves.core.study import PROFILES, make_study
from braincurves.data import catalog
from braincurves.engine.tuning import Tuner
from braincurves.models.registry import MODELS
from braincurves.protocol.design import design_study
from braincurves.protocol.preprocess import prepare

N_TRAIN = 3000


def ridge(problem, grid):
    return [RidgeCV(grid["alpha"]).fit(problem.X, problem.y).predict(problem.queries)]


def lasso(problem, grid):
    coefs = lasso_path(problem.X, problem.y.astype("f4"), alphas=grid["alpha"], precompute=True)[1]
    return (problem.queries @ coefs).T


def logistic(problem, grid):
    model = LogisticRegression(warm_start=True)
    fits = (model.set_params(alpha=1 / C).fit(problem.X, problem.y) for C in grid["C"])
    return [fit.decision_function(problem.queries) for fit in fits]


def kernel_ridge(problem, grid):
    among, across = (
        euclidean_distances(a, problem.X, squared=True) for a in (problem.X, problem.queries)
    )
    outputs = []
    for gamma in grid["gamma"]:
        values, vectors = np.linalg.eigh(np.exp(-gamma * among))
        shrunk = (problem.y @ vectors)[:, None] / (values[:, None] + grid["alpha"])
        outputs.append((np.exp(-gamma * across) @ (vectors @ shrunk.astype("f4"))).T)
    return np.vstack(outputs)


def boosting(problem, grid):
    from lightgbm import LGBMRegressor

    settings = {"colsample_bytree": 0.2, "subsample": 0.5, "subsample_freq": 1, "n_jobs": 1}
    outputs = []
    for depth in grid["depth"]:
        model = LGBMRegressor(
            n_estimators=max(grid["stages"]),
            learning_rate=grid["rate"][0],
            max_depth=depth,
            verbose=-1,
            **settings,
        ).fit(problem.X, problem.y)
        outputs += [
            model.booster_.predict(problem.queries, num_iteration=n) for n in grid["stages"]
        ]
    return outputs


# Each peer, its description, and the ratio that we aim for.
PEERS = {
    "ridge": (ridge, "RidgeCV", 2),
    "lasso": (lasso, "lasso_path", 2),
    "logistic": (logistic, "warm-started LogisticRegression", 2),
    "krr-rbf": (kernel_ridge, "one eigendecomposition for each gamma", 2),
    "boosting": (boosting, "LightGBM on the same grid", 1),
}


def race(name, seed):
    model, (peer, description, _) = MODELS[name], PEERS[name]
    study = make_study(target="sex" if name == "logistic" else "age", seed=seed)
    dataset = catalog.load("rbc", study)
    design, splitter = design_study(dataset, study)
    small, problem = (
        prepare(dataset, design, splitter.draw(0), n, seed).problem for n in (100, N_TRAIN)
    )
    grid, sweep = (
        grid_for(model, PROFILES["standard"], design.n_features),
        model.screened_sweep or model.sweep,
    )
    sweep(small, grid)
    y, weights = problem.validation_y, problem.validation_weights

    def judge(outputs):
        return score(outputs[..., : len(y)], y, weights, problem.n_classes)

    choice, seconds = timed(lambda: Tuner(sweep, problem, grid).choose(judge))
    outputs, peer_seconds = timed(lambda: np.array(peer(problem, grid)))
    return Outcome(
        peer_seconds, seconds, best_validation_score(problem, outputs), choice.score, description
    )


RACES = [
    Race(name, f"RBC's areas, n = {N_TRAIN:,}, best peer", target, partial(race, name))
    for name, (*_, target) in PEERS.items()
]
