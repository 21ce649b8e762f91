"""The linear models through the contract, on awkward training sets too."""

import gc
import tracemalloc
import weakref
from dataclasses import replace

import numpy as np
import pytest

from braincurves.core.contract import Problem, Shape, grid_points
from braincurves.core.study import PROFILES
from braincurves.models.linear import MODELS
from braincurves.solvers import lasso, linear_svm, logistic

BY_NAME = {model.name: model for model in MODELS}
every_model = pytest.mark.parametrize("model", MODELS, ids=BY_NAME)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def problem_for(model, n, p, n_classes=2):
    """Read-only rows that lie around a centre for each class. Regression predicts the class."""
    rng = np.random.default_rng(0)
    y = np.arange(n + 40) % n_classes
    centres = np.cos(np.outer(np.arange(n_classes), np.arange(1, p + 1)) * 2)
    X = (centres[y] + 0.1 * rng.normal(size=(len(y), p))).astype(np.float32)
    X = (X - X[:n].mean(axis=0)) / X[:n].std(axis=0)
    if model.tasks == ("regression",):
        y, n_classes = (y - y[:n].mean()) / y[:n].std(), 0
    weights = np.ones(len(y))
    for array in (X, y, weights):
        array.flags.writeable = False
    return Problem(X[:n], y[:n], weights[:n], X[n:], y[n:], weights[n:], n_classes)


def standard_sweep(model, problem):
    return model.sweep(problem, model.grid(PROFILES["standard"]))


@every_model
@pytest.mark.parametrize(
    ("n", "p", "n_classes"), [(20, 1, 2), (20, 20, 2), (20, 40, 10), (11, 40, 10), (300, 30, 10)]
)
def test_learns_an_easy_target(model, n, p, n_classes):
    problem = problem_for(model, n, p, n_classes)
    outputs, y = standard_sweep(model, problem).outputs, problem.validation_y
    assert outputs.shape == (len(grid_points(model.grid(PROFILES["standard"]))), len(y))
    assert np.isfinite(outputs).all()
    if problem.n_classes:
        assert ((outputs > 0 if n_classes == 2 else outputs) == y).mean(axis=1).max() > 0.9
    else:
        assert ((outputs - y) ** 2).mean(axis=1).min() < 0.1


@every_model
@pytest.mark.parametrize("p", [1, 5, 50])
def test_constant_features_give_every_row_one_prediction(model, p):
    problem = problem_for(model, 21, p)
    blank = replace(problem, X=0 * problem.X, queries=0 * problem.queries)
    outputs = standard_sweep(model, blank).outputs
    assert (np.ptp(outputs, axis=1) == 0).all()
    assert (outputs < 1e-6).all()  # the mean target, or the larger class


@pytest.mark.parametrize("name", ["logistic", "linear-svm", "ridge", "lasso"])
@pytest.mark.parametrize("p", [5, 50])
def test_a_weight_of_two_is_a_row_given_twice(name, p):
    model = BY_NAME[name]
    problem = problem_for(model, 30, p)
    counts = np.tile([2, 1, 0], 10)
    repeated = replace(problem, X=problem.X.repeat(counts, 0), y=problem.y.repeat(counts))
    weighted = replace(problem, weights=counts + 1e-9)
    expected = standard_sweep(model, repeated).outputs[:11]
    np.testing.assert_allclose(standard_sweep(model, weighted).outputs[:11], expected, atol=0.02)


@pytest.mark.parametrize("name", ["logistic", "linear-svm"])
def test_the_smallest_c_still_ranks_the_rows(name):
    problem = problem_for(BY_NAME[name], 5, 1)
    margins = standard_sweep(BY_NAME[name], problem).outputs[0]
    assert margins[problem.validation_y == 1].min() > margins[problem.validation_y == 0].max()


@pytest.mark.parametrize("name", ["logistic", "linear-svm", "lasso"])
def test_a_point_that_stopped_short_is_flagged_and_can_be_finished(name, monkeypatch):
    model = BY_NAME[name]
    problem = problem_for(model, 60, 8)
    expected = standard_sweep(model, problem)
    monkeypatch.setattr(lasso, "EPOCHS", 0)
    monkeypatch.setattr(logistic, "LOGISTIC", replace(logistic.LOGISTIC, max_iterations=0))
    capped = replace(linear_svm.SQUARED_HINGE, max_iterations=0)
    monkeypatch.setattr(linear_svm, "SQUARED_HINGE", capped)
    sweep = standard_sweep(model, problem)
    assert expected.converged[10] and not sweep.converged[10]
    outputs, converged = sweep.finish(10)
    assert converged
    np.testing.assert_allclose(outputs, expected.outputs[10], atol=0.01)


@every_model
def test_wide_data_needs_no_more_memory_than_forecast(model):
    standard_sweep(model, problem_for(model, 20, 30))  # compiles
    problem, grid = problem_for(model, 100, 20_000), model.grid(PROFILES["standard"])
    tracemalloc.start()
    model.sweep(problem, grid)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * model.cost(Shape(100, 40, 20_000, problem.n_classes), grid).bytes
    assert peak < 3 * problem.X.nbytes


def test_the_shared_rotation_does_not_keep_its_problem_alive():
    problem = problem_for(BY_NAME["logistic"], 20, 30)
    standard_sweep(BY_NAME["logistic"], problem)
    reference = weakref.ref(problem)
    del problem
    gc.collect()
    assert reference() is None
