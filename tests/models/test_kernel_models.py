"""The kernel models against scikit-learn's, on simulated data."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_kernels
from sklearn.svm import SVC, SVR

from braincurves.core import limits, scoring
from braincurves.core.contract import Problem, grid_points
from braincurves.core.study import PROFILES
from braincurves.models.estimators import sweep_estimator
from braincurves.models.kernel import MODELS
from braincurves.solvers import kernel_blocks, kernel_copies, kernel_svm, large_svm, quadratic
from braincurves.solvers.kernels import Kernel

MODEL = {model.name: model for model in MODELS}


def simulate(n_classes, n=120, m=200, p=8, weighted=False):
    """A linear signal in noise, cut into equal classes, or left as a number for 0 classes."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n + m, p)).astype(np.float32)
    y = X.sum(axis=1) / np.sqrt(p) + 0.7 * rng.normal(size=n + m)
    if n_classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, n_classes) / n_classes))
    else:
        y = (y - y[:n].mean()) / y[:n].std()
    weights = rng.uniform(0.3, 1.7, n) if weighted else np.ones(n)
    return Problem(X[:n], y[:n], weights / weights.mean(), X[n:], y[n:], np.ones(m), n_classes)


def reference(name, problem, grid):
    family, kernel = name.split("-")
    estimator = (SVC if family == "svm" else KernelRidge)(kernel=kernel, degree=2)
    exact = replace(problem, X=problem.X.astype(float), queries=problem.queries.astype(float))
    return sweep_estimator(estimator, exact, grid).outputs


def finished(sweep):
    points = enumerate(zip(sweep.outputs, sweep.converged, strict=True))
    return np.array([outputs if done else sweep.finish(i)[0] for i, (outputs, done) in points])


# An indefinite kernel has many local optima, so these sigmoids are close to linear.
SVM_GRIDS = [
    ("svm-rbf", {"C": [2.0**-10, 0.25, 4, 2.0**10], "gamma": [2.0**-9, 0.125, 32]}),
    ("svm-poly", {"C": [2.0**-10, 0.25, 1], "gamma": [2.0**-5, 0.125], "coef0": [0, 1]}),
    ("svm-sigmoid", {"C": [1, 16, 64], "gamma": [2.0**-9], "coef0": [-1, 0, 1]}),
]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("name", "grid"), SVM_GRIDS)
def test_svm_margins_match_svc(name, grid, weighted):
    problem = simulate(2, weighted=weighted)
    outputs = finished(MODEL[name].sweep(problem, grid))
    np.testing.assert_allclose(outputs, reference(name, problem, grid), atol=0.02, rtol=0.005)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("name", "grid"), SVM_GRIDS)
def test_svm_votes_match_svc(name, grid, weighted):
    # At the largest gamma all margins are 0, and rounding casts the votes.
    problem, grid = simulate(5, weighted=weighted), grid | {"gamma": grid["gamma"][:2]}
    outputs = finished(MODEL[name].sweep(problem, grid))
    assert (outputs == reference(name, problem, grid)).mean() > 0.995


def test_a_tied_vote_goes_to_the_first_class():
    problem, grid = simulate(5), {"C": [16], "gamma": [0.125]}
    svc = SVC(C=16, gamma=0.125, decision_function_shape="ovo").fit(problem.X, problem.y)
    margins = svc.decision_function(problem.queries)
    winners = np.where(margins > 0, *np.triu_indices(5, 1))
    votes = np.sort([np.bincount(row, minlength=5) for row in winners])
    tied = (votes[:, -1] == votes[:, -2]) & (np.abs(margins).min(axis=1) > 0.01)
    outputs = MODEL["svm-rbf"].sweep(problem, grid).outputs[0]
    assert tied.sum() > 5
    np.testing.assert_array_equal(outputs[tied], svc.predict(problem.queries)[tied])


def test_svm_at_the_smallest_gamma_is_the_linear_svm():
    # SVC's own RBF is no reference here: libsvm rounds this nearly constant kernel to float32.
    problem, C, gamma = simulate(2), 2.0**20, 2.0**-25
    outputs = finished(MODEL["svm-rbf"].sweep(problem, {"C": [C], "gamma": [gamma]}))
    linear = SVC(kernel="linear", C=2 * gamma * C).fit(problem.X, problem.y)
    np.testing.assert_allclose(outputs[0], linear.decision_function(problem.queries), atol=0.01)


def test_a_capped_svm_is_flagged_and_then_finished():
    problem, grid = simulate(2, n=300), {"C": [2.0**12], "gamma": [2.0**-7]}
    sweep = MODEL["svm-rbf"].sweep(problem, grid)
    outputs, converged = sweep.finish(0)
    assert not sweep.converged[0] and converged
    np.testing.assert_allclose(outputs, reference("svm-rbf", problem, grid)[0], atol=0.03)


def test_a_path_cut_into_short_calls_gives_the_same_margins(monkeypatch):
    problem, grid = simulate(2), {"C": 4.0 ** np.arange(-5, 8), "gamma": [0.125]}
    whole = finished(MODEL["svm-rbf"].sweep(problem, grid))
    monkeypatch.setattr(kernel_svm, "WORK_PER_CALL", 1)
    np.testing.assert_allclose(finished(MODEL["svm-rbf"].sweep(problem, grid)), whole, atol=0.01)


def test_rbf_keeps_up_with_logistic_regression_on_many_noisy_rows():
    problem, model = simulate(2, n=8000, m=5000, p=20), MODEL["svm-rbf"]
    right = lambda outputs: (outputs > 0) == problem.validation_y  # noqa: E731
    sweep = model.sweep(problem, model.grid(PROFILES["quick"]))
    outputs, converged = sweep.finish(right(sweep.outputs)[:, :2000].mean(axis=1).argmax())
    logistic = LogisticRegression().fit(problem.X, problem.y).decision_function(problem.queries)
    assert converged
    assert right(outputs)[2000:].mean() > right(logistic)[2000:].mean() - 0.01


@pytest.mark.filterwarnings("ignore:Singular matrix", "ignore::scipy.linalg.LinAlgWarning")
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", ["krr-rbf", "krr-poly", "krr-sigmoid"])
def test_converged_points_match_kernel_ridge(name, weighted):
    problem = simulate(0, n=63, weighted=weighted)
    grid = MODEL[name].grid(PROFILES["quick"])
    sweep, expected = MODEL[name].sweep(problem, grid), reference(name, problem, grid)
    errors = np.sqrt(((sweep.outputs - expected) ** 2).mean(axis=1)) / (1 + expected.std(axis=1))
    assert sweep.converged.mean() > 0.9
    assert errors[sweep.converged].max() < 0.03
    assert np.median(errors) < 1e-5


def test_kernel_ridge_that_ran_out_of_steps_is_finished_to_its_normal_equations():
    problem, alpha = simulate(0, n=500, weighted=True), 2.0**-7
    problem = replace(problem, queries=problem.X)
    sweep = MODEL["krr-sigmoid"].sweep(problem, {"alpha": [alpha], "gamma": [0.5], "coef0": [1]})
    fitted, converged = sweep.finish(0)
    kernel = np.tanh(0.5 * problem.gram.astype(float) + 1)
    coefficients = np.linalg.solve(kernel + np.diag(alpha / problem.weights), problem.y)
    assert not sweep.converged[0] and converged
    np.testing.assert_allclose(fitted, kernel @ coefficients, atol=0.02)


def test_kernel_ridge_flags_a_point_that_rounding_spoils():
    grid = {"alpha": [2.0**10, 2.0**-15], "gamma": [32.0], "coef0": [1]}
    sweep = MODEL["krr-poly"].sweep(simulate(0, n=100, p=3), grid)
    assert sweep.converged.tolist() == [True, False]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_twin_rows_without_signal_still_give_every_point(model):
    n_classes = 2 if "classification" in model.tasks else 0
    y = np.array([0, 1, 0, 1]) if n_classes else np.array([-1.0, 1, -1, 1])
    X = np.zeros((4, 3), np.float32)
    grid = model.grid(PROFILES["quick"])
    sweep = model.sweep(Problem(X, y, np.ones(4), X + 1, y, np.ones(4), n_classes), grid)
    assert sweep.outputs.shape == (len(grid_points(grid)), 4)
    assert np.isfinite(sweep.outputs).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "n_classes"), [("svm-poly", 2), ("svm-poly", 3), ("krr-poly", 0)])
def test_a_kernel_that_overflows_fails_alone(name, n_classes):
    grid = {"C" if n_classes else "alpha": [1.0], "gamma": [0.1, 1e30], "coef0": [1]}
    sweep = MODEL[name].sweep(simulate(n_classes), grid)
    assert np.isfinite(sweep.outputs[0]).all() and np.isnan(sweep.outputs[1]).all()
    assert not sweep.converged[1]


def test_a_large_svm_votes_the_same_without_the_whole_matrix(monkeypatch):
    grid = {"C": [1, 16], "gamma": [0.125]}
    whole = finished(MODEL["svm-rbf"].sweep(simulate(5), grid))
    monkeypatch.setattr(limits, "ALL_AT_ONCE", 60)
    problem = simulate(5)
    assert (finished(MODEL["svm-rbf"].sweep(problem, grid)) == whole).mean() > 0.995
    assert "gram" not in vars(problem)


@pytest.fixture
def in_blocks(monkeypatch):
    """The solvers for large cohorts, with everything small enough to take several steps."""
    monkeypatch.setattr(limits, "ALL_AT_ONCE", 10)
    monkeypatch.setattr(limits, "KEPT_BYTES", 30_000)
    monkeypatch.setattr(kernel_blocks, "SIDE", 50)
    monkeypatch.setattr(kernel_copies, "CENTRES", 20)
    monkeypatch.setattr(quadratic, "_ROWS_AT_A_TIME", 70)
    monkeypatch.setattr(large_svm, "FEWEST_ROWS", 48)
    monkeypatch.setattr(large_svm, "MOST_ROWS", 80)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("name", "grid"), SVM_GRIDS)
def test_a_large_svm_matches_svc(in_blocks, name, grid, weighted):
    problem, grid = simulate(2, weighted=weighted), grid | {"C": grid["C"][:3]}
    outputs = finished(MODEL[name].sweep(problem, grid))
    np.testing.assert_allclose(outputs, reference(name, problem, grid), atol=0.03, rtol=0.005)
    assert "gram" not in vars(problem)


def test_a_large_svr_matches_scikit_learn(in_blocks):
    problem, grid = simulate(0, weighted=True), {"C": [0.25, 4], "gamma": [2.0**-7, 0.125]}
    outputs = finished(MODEL["svr"].sweep(problem, grid))
    np.testing.assert_allclose(outputs, sweep_estimator(SVR(), problem, grid).outputs, atol=0.01)


@pytest.mark.parametrize("copied", [False, True])
@pytest.mark.parametrize("name", ["krr-rbf", "krr-poly", "krr-sigmoid"])
def test_a_large_kernel_ridge_matches_scikit_learn(in_blocks, monkeypatch, name, copied):
    monkeypatch.setattr(limits, "are_passes_slow", lambda *shape: copied)
    problem = simulate(0, n=230, weighted=True)
    grid = {"alpha": [8, 2, 0.5], "gamma": [2.0**-9, 2.0**-5], "coef0": [-1, 0, 1]}
    grid = {axis: grid[axis] for axis in MODEL[name].grid(PROFILES["quick"])}
    outputs, expected = finished(MODEL[name].sweep(problem, grid)), reference(name, problem, grid)
    assert (
        np.sqrt(((outputs - expected) ** 2).mean(axis=1)) / (1 + expected.std(axis=1))
    ).max() < 0.01
    assert "gram" not in vars(problem)


@pytest.mark.parametrize("kernel", [("rbf", 2**-9, 0), ("poly", 2, -1), ("sigmoid", 2**-8, -1)])
def test_the_series_of_a_wide_kernel_is_near_it(in_blocks, kernel):
    (name, gamma, coef0), problem = kernel, simulate(0)
    rows, columns = problem.queries, problem.X
    options = {"gamma": gamma, "coef0": coef0, "degree": 2, "filter_params": True}
    exact = pairwise_kernels(rows.astype(float), columns.astype(float), name, **options)
    series, values = quadratic.Quadratic.of(Kernel(*kernel)), np.eye(len(columns))[:, -3:]
    np.testing.assert_allclose(series.between(rows, columns), exact, rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(series.apply(rows, columns, values), exact[:, -3:], 1e-4, 1e-4)


def test_a_near_copy_saves_passes_over_the_kernel(in_blocks, monkeypatch):
    def passes(copied):
        calls = []
        monkeypatch.setattr(limits, "are_passes_slow", lambda *shape: copied)
        monkeypatch.setattr(blocks, "multiply", lambda *given: calls.append(1) or multiply(*given))
        MODEL["krr-rbf"].sweep(with_a_product(0), {"alpha": [2.0**-7], "gamma": [2.0**-9]})
        return len(calls)

    blocks, multiply = kernel_blocks.KernelBlocks, kernel_blocks.KernelBlocks.multiply
    assert passes(copied=True) < passes(copied=False) / 2


def test_a_large_kernel_that_overflows_fails_alone(in_blocks):
    for name, axis, n_classes in (("krr-poly", "alpha", 0), ("svm-poly", "C", 2)):
        grid = {axis: [1.0], "gamma": [0.1, 1e30], "coef0": [1]}
        assert MODEL[name].sweep(simulate(n_classes), grid).converged.tolist() == [True, False]


def with_a_product(n_classes):
    problem = simulate(0, n=1000, m=300, p=30)
    X = np.vstack([problem.X, problem.queries])
    y = np.r_[problem.y, problem.validation_y] + X[:, 0] * X[:, 1]
    y = (y > 0).astype(int) if n_classes else y / y.std()
    return replace(problem, y=y[:1000], validation_y=y[1000:], n_classes=n_classes)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_a_screen_skips_most_points_and_keeps_the_winner_exact(model):
    problem = with_a_product(2 if "classification" in model.tasks else 0)
    grid = model.grid(PROFILES["standard"])
    whole, screened = (
        sweep(problem, grid).outputs for sweep in (model.sweep, model.screened_sweep)
    )
    kept = np.isfinite(screened).all(axis=1)
    scores = scoring.score(whole, problem.validation_y, np.ones(300), problem.n_classes)
    best = np.nanargmax(np.where(kept, scores, np.nan))
    assert kept.mean() < 0.75 and scores[best] >= np.nanmax(scores) - 0.003
    np.testing.assert_allclose(screened[best], whole[best], atol=0.01)


def test_no_held_out_target_has_a_say_in_the_screen():
    problem, model = with_a_product(0), MODEL["krr-rbf"]
    grid = model.grid(PROFILES["quick"])
    other = replace(problem, validation_y=-problem.validation_y)
    np.testing.assert_array_equal(
        *(model.screened_sweep(p, grid).outputs for p in (problem, other))
    )
