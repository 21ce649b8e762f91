"""Support vector regression and the boosted regressors against scikit-learn's. Simulated data."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostRegressor, GradientBoostingRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from braincurves.core.contract import Problem, Shape, grid_points
from braincurves.core.study import PROFILES
from braincurves.data.simulate import partly_nonlinear
from braincurves.engine.tuning import Tuner
from braincurves.models.estimators import sweep_estimator
from braincurves.models.registry import MODELS
from braincurves.solvers.tree import SortedFeatures

NAMES = ["svr", "gbr", "adaboost"]


def simulate(n=150, m=200, p=6, weighted=False):
    X, y = partly_nonlinear(n + m, 0.5, 0.2, p)
    X = X.astype(np.float32)
    weights = np.random.default_rng(1).uniform(0.3, 1.7, n) if weighted else np.ones(n)
    return Problem(X[:n], y[:n], weights / weights.mean(), X[n:], y[n:], np.ones(m), 0, seed=3)


def ensemble_outputs(name, problem, grid):
    if name == "gbr":
        estimator, depth = GradientBoostingRegressor(), "max_depth"
    else:
        estimator, depth = AdaBoostRegressor(DecisionTreeRegressor()), "estimator__max_depth"
    axes = {"n_estimators": grid["stages"], depth: grid["depth"]}
    return sweep_estimator(estimator, problem, axes).outputs


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n", [30, 150])
def test_svr_matches_scikit_learn_at_every_point(n, weighted):
    problem, grid = simulate(n, weighted=weighted), MODELS["svr"].grid(PROFILES["quick"])
    sweep = MODELS["svr"].sweep(problem, grid)
    points = enumerate(zip(sweep.outputs, sweep.converged, strict=True))
    outputs = [outputs if done else sweep.finish(i)[0] for i, (outputs, done) in points]
    expected = sweep_estimator(SVR(tol=1e-5), problem, grid).outputs
    np.testing.assert_allclose(outputs, expected, atol=0.02)


def test_svr_holds_its_fit_once_every_row_is_in_the_tube():
    problem = simulate(20)
    problem = replace(problem, queries=problem.X)
    sweep = MODELS["svr"].sweep(problem, {"C": [0.1, 100, 1000, 10_000], "gamma": [1.0]})
    assert np.abs(sweep.outputs[1] - problem.y).max() == pytest.approx(0.1, abs=0.002)
    np.testing.assert_array_equal(sweep.outputs[1], sweep.outputs[3])
    assert sweep.converged.all()


def test_a_capped_svr_is_flagged_and_then_finished():
    problem, grid = simulate(300), {"C": [256], "gamma": [2.0**-5]}
    tuner = Tuner(MODELS["svr"].sweep, problem, grid)
    _, outputs, _, converged, *_ = tuner.choose(lambda outputs: outputs[..., 0])
    assert not tuner.sweep.converged[0] and converged
    np.testing.assert_allclose(outputs, sweep_estimator(SVR(), problem, grid).outputs[0], atol=0.02)


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize("rounded", [False, True])
def test_a_tree_matches_scikit_learn_on_a_resample(depth, rounded):
    problem = simulate(400)
    X = problem.X.round() if rounded else problem.X.copy()
    X[:, 2] = 0
    counts = np.random.default_rng(0).poisson(1, len(X))
    expected = DecisionTreeRegressor(max_depth=depth, random_state=0)
    expected.fit(X.repeat(counts, axis=0), problem.y.repeat(counts))
    features = SortedFeatures(X, problem.queries)
    outputs = features.tree(problem.y, counts.astype(float), depth, seed=0)
    np.testing.assert_allclose(outputs, expected.predict(features.rows), atol=1e-12)


def test_a_tie_between_features_goes_by_the_seed_and_not_by_column_order():
    features = SortedFeatures(np.float32([[0, 0], [1, 1]]), np.float32([[0, 1]]))
    outputs = [features.tree(np.array([0.0, 1]), np.ones(2), 3, seed)[2] for seed in range(100)]
    assert 0.3 < np.mean(outputs) < 0.7


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("name", "n_features"), [("gbr", 6), ("adaboost", 1)])
def test_one_staged_fit_matches_separate_ensembles(name, n_features, weighted):
    # Chance picks among features that part a node's rows alike, and only other rows can tell.
    # AdaBoost is steered by such rows, those outside its resample, so it gets a single feature.
    problem, grid = simulate(600, weighted=weighted), {"stages": [1, 15, 45], "depth": [2, 3]}
    problem = replace(problem, X=problem.X[:, :n_features], queries=problem.X[:, :n_features])
    outputs = MODELS[name].sweep(problem, grid).outputs
    np.testing.assert_allclose(outputs, ensemble_outputs(name, problem, grid), atol=1e-9)


@pytest.mark.parametrize("name", ["gbr", "adaboost"])
def test_ensembles_predict_new_rows_as_well_as_scikit_learn(name):
    problem, grid = simulate(300, m=2000), {"stages": [100], "depth": [2, 3]}
    ours, theirs = (
        ((outputs - problem.validation_y) ** 2).mean(axis=1)
        for outputs in (
            MODELS[name].sweep(problem, grid).outputs,
            ensemble_outputs(name, problem, grid),
        )
    )
    np.testing.assert_allclose(ours, theirs, atol=0.02)


@pytest.mark.parametrize("noise", [0, 1], ids=["a perfect tree", "a useless tree"])
def test_adaboost_stops_early_as_scikit_learn_does(noise):
    X = np.float32(np.arange(40) % 2)[:, None]
    y = np.where(np.arange(40) % (4 if noise else 2) < 1 + noise, -1.0, 1.0)
    problem, grid = Problem(X, y, np.ones(40), X, y, np.ones(40), 0), {"stages": [15], "depth": [2]}
    fitted = AdaBoostRegressor(n_estimators=15, random_state=0).fit(X, y)
    assert len(fitted.estimators_) < 15
    np.testing.assert_allclose(
        MODELS["adaboost"].sweep(problem, grid).outputs[0], fitted.predict(X)
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("y", [[0.0, 0, 0, 0], [-1.0, 1, -1, 1]])
@pytest.mark.parametrize("name", NAMES)
def test_twin_rows_without_signal_give_every_point(name, y):
    X, y, grid = np.zeros((4, 3), np.float32), np.array(y), MODELS[name].grid(PROFILES["quick"])
    outputs = MODELS[name].sweep(Problem(X, y, np.ones(4), X + 1, y, np.ones(4), 0), grid).outputs
    assert outputs.shape == (len(grid_points(grid)), 4)
    assert np.abs(outputs).max() <= np.abs(y).max()


@pytest.mark.parametrize("name", NAMES)
def test_cost_rises_with_the_training_size(name):
    grid = MODELS[name].grid(PROFILES["standard"])
    small, large = (MODELS[name].cost(Shape(n, 500, 100, 0), grid) for n in (30, 3000))
    assert 0 < small.seconds < large.seconds and 0 < small.bytes < large.bytes
