"""Each linear solver against scikit-learn and its own optimality conditions."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.svm import LinearSVC

from braincurves.solvers import lasso
from braincurves.solvers.lda import lda
from braincurves.solvers.linear_svm import SQUARED_HINGE
from braincurves.solvers.logistic import LOGISTIC
from braincurves.solvers.one_vs_rest import OneVsRest
from braincurves.solvers.principal_axes import PrincipalAxes, row_dots, row_sums
from braincurves.solvers.ridge import ridge_path, ridge_path_from_gram

CS = 2.0 ** np.arange(-20, 11, 2)
ALPHAS = 2.0 ** np.arange(15, -16, -2)

shapes = pytest.mark.parametrize("shape", [(150, 12), (42, 130)], ids=["tall", "wide"])
weightings = pytest.mark.parametrize("weighted", [False, True], ids=["equal", "weighted"])


def sample(shape, weighted=False, n_classes=3):
    """Correlated features, of which one is zero and two are the same, with y and weights."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape) + rng.normal(size=(shape[0], 1))
    X[:, 0], X[:, 1] = 0, X[:, 2]
    y = X[:, 2] - X[:, 3] + rng.normal(size=len(X))
    if n_classes:
        y = np.digitize(y, np.quantile(y, [0.4, 0.75][: n_classes - 1]))
    weights = rng.uniform(0.2, 3, len(X)) if weighted else np.ones(len(X))
    return X.astype(np.float32), y, weights / weights.mean()


def path_on_features(loss, X, y, weights):
    """Coefficients (C, classes, p) and intercepts, read off the scores of unit vectors."""
    wide = X.shape[1] > len(X)
    axes = PrincipalAxes(X @ X.T if wide else X, is_gram=wide)
    coefs, converged = OneVsRest(loss, axes, y, weights).path(CS)
    assert converged.all()
    units = np.eye(X.shape[1] + 1, X.shape[1], dtype=np.float32)
    scores = axes.scores(units @ X.T if wide else units, coefs)
    return (scores[:, :-1] - scores[:, -1:]).swapaxes(1, 2), scores[:, -1]


def logistic_objective(X, signs, weights, C, w, b):
    return weights @ np.logaddexp(0, -signs * (X @ w + b)) + w @ w / (2 * C)


def svm_objective(X, signs, weights, C, w, b):
    return weights @ np.maximum(0, 1 - signs * (X @ w + b)) ** 2 + (w @ w + b * b) / (2 * C)


@shapes
@weightings
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("loss", "estimator", "objective", "slack"),
    [
        (LOGISTIC, LogisticRegression(), logistic_objective, 1e-2),
        (SQUARED_HINGE, LinearSVC(dual=False), svm_objective, 1e-4),
    ],
    ids=["logistic", "linear-svm"],
)
def test_one_vs_rest_is_as_tight_as_scikit_learn(
    shape, weighted, loss, estimator, objective, slack
):
    X, y, weights = sample(shape, weighted)
    coefs, intercepts = path_on_features(loss, X, y, weights)
    X, signs = X.astype(float), np.where(y == 2, 1, -1)

    def theirs(C, **options):
        penalty = {"alpha": 1 / C} if loss is LOGISTIC else {"C": C}
        fit = type(estimator)(**estimator.get_params() | options | penalty)
        fit.fit(X, signs, sample_weight=weights)
        return objective(X, signs, weights, C, fit.coef_[0], fit.intercept_[0])

    for C, w, b in zip(CS, coefs[:, 2], intercepts[:, 2], strict=True):
        ours = objective(X, signs, weights, C, w, b)
        assert ours <= theirs(C) * (1 + 1e-5)
        assert ours <= theirs(C, tol=1e-10, max_iter=2000) * (1 + slack)


@shapes
@weightings
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    ("loss", "pull"),
    [(LOGISTIC, lambda m: expit(-m)), (SQUARED_HINGE, lambda m: 2 * np.maximum(0, 1 - m))],
    ids=["logistic", "linear-svm"],
)
def test_one_vs_rest_gradients_vanish(shape, weighted, n_classes, loss, pull):
    X, y, weights = sample(shape, weighted, n_classes)
    signs = np.where(y == np.array([[1]] if n_classes == 2 else [[0], [1], [2]]), 1, -1)
    for C, w, b in zip(CS, *path_on_features(loss, X, y, weights), strict=True):
        pulls = weights * signs * pull(signs * (w @ X.T + b[:, None]))
        close = {"atol": 1e-3 * len(X), "rtol": 1e-2}
        np.testing.assert_allclose(w / C, pulls @ X, **close)
        np.testing.assert_allclose(loss.penalises_intercept * b / C, pulls.sum(axis=1), **close)


@pytest.mark.parametrize(("k", "n", "width"), [(1, 1, 1), (3, 21, 37), (10, 600, 16)])
@pytest.mark.parametrize("zeros", [0, 0.9])
def test_the_narrow_products_are_matrix_products(k, n, width, zeros):
    rng = np.random.default_rng(0)
    rows, coef, amounts = (rng.random(s, np.float32) for s in [(n, width), (k, width), (k, n)])
    amounts[amounts < zeros] = 0
    np.testing.assert_allclose(row_dots(coef, rows), coef @ rows.T, rtol=1e-5)
    np.testing.assert_allclose(row_sums(amounts, rows), amounts @ rows, rtol=1e-5)


@shapes
@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("single_row", [False, True])
@pytest.mark.filterwarnings("ignore:Only one sample available")
def test_lda_matches_scikit_learn(shape, balanced, single_row):
    X, y, weights = sample(shape)
    if single_row:
        y[np.flatnonzero(y == 2)[1:]] = 1
    if balanced:
        weights = len(y) / 3 / np.bincount(y)[y]
    priors = np.full(3, 1 / 3) if balanced else None
    expected = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto", priors=priors)
    expected.fit(X.astype(float), y)
    coef, intercepts = lda(X, y, weights, 3)
    np.testing.assert_allclose(coef, expected.coef_, atol=1e-4)
    np.testing.assert_allclose(intercepts, expected.intercept_, rtol=1e-4)


def test_lda_ignores_rows_of_no_weight():
    X, y, weights = sample((150, 12), weighted=True)
    weights[100:] = 1e-12
    for whole, part in zip(
        lda(X, y, weights, 3), lda(X[:100], y[:100], weights[:100], 3), strict=True
    ):
        np.testing.assert_allclose(whole, part, atol=1e-4)


@shapes
@weightings
def test_ridge_matches_scikit_learn_and_its_normal_equations(shape, weighted):
    X, y, weights = sample(shape, weighted, n_classes=0)
    if X.shape[1] > len(X):
        duals, intercepts = ridge_path_from_gram(X @ X.T, y, weights, ALPHAS)
        coefs = duals @ X
    else:
        coefs, intercepts = ridge_path(X, y, weights, ALPHAS)
    X = X.astype(float)
    for alpha, w, b in zip(ALPHAS, coefs, intercepts, strict=True):
        expected = Ridge(alpha).fit(X, y, weights)
        # Between the two equal features, only the sum is well determined.
        np.testing.assert_allclose(w[3:], expected.coef_[3:], atol=1e-4)
        np.testing.assert_allclose(X @ w + b, expected.predict(X), atol=1e-3)
        pulls = weights * (y - X @ w - b)
        assert abs(pulls @ X - alpha * w).max() < 1e-4 * len(X)
        assert abs(pulls.mean()) < 1e-5


@shapes
@weightings
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_lasso_is_as_tight_as_scikit_learn_and_meets_its_conditions(shape, weighted):
    X, y, weights = sample(shape, weighted, n_classes=0)
    solver = lasso.Lasso(X, y, weights)

    def objective(alpha, w, predictions):
        return np.mean(weights * (y - predictions) ** 2) / 2 + alpha * abs(w).sum()

    for alpha, w, converged in zip(ALPHAS, *solver.path(ALPHAS), strict=True):
        expected = Lasso(alpha).fit(X.astype(float), y, weights)
        theirs = objective(alpha, expected.coef_, expected.predict(X))
        assert objective(alpha, w, solver.predict(X, w)) <= theirs + 1e-6
        if not converged:
            w, converged = solver.fit(w, alpha)
        assert converged
        correlations = weights * (y - solver.predict(X, w)) @ X / len(X)
        assert abs(correlations).max() < alpha + 5e-4
        assert abs(correlations - alpha * np.sign(w))[abs(w) > 1e-3].max(initial=0) < 5e-4
