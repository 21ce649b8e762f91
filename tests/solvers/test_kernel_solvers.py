"""Kernel matrices against scikit-learn's, and SMO against its optimality conditions."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels

from braincurves.solvers.kernels import Kernel, Products, fill_kernel
from braincurves.solvers.smo import TOLERANCE, solve_path, workspace

KERNELS = [("rbf", 0.0), *((name, c) for name in ("poly", "sigmoid") for c in (-1.0, 0.0, 1.0))]


def self_products(X):
    dots = X @ X.T
    return Products(dots, dots.diagonal().copy(), dots.diagonal().copy())


@pytest.mark.parametrize("gamma", [2.0**-25, 2.0**-9, 2.0**-3, 2.0**5])
@pytest.mark.parametrize(("name", "coef0"), KERNELS)
def test_what_varies_in_a_kernel_keeps_its_precision(name, coef0, gamma):
    # Small multiples of a power of two have exact dot products.
    X = np.random.default_rng(0).integers(-16, 17, (50, 6)).astype(np.float32) / 8
    matrix = np.empty((50, 50), np.float32)
    constant = fill_kernel(Kernel(name, gamma, coef0), self_products(X), matrix)
    options = {"gamma": gamma, "coef0": coef0, "degree": 2, "filter_params": True}
    expected = pairwise_kernels(X.astype(float), metric=name, **options) - constant
    np.testing.assert_allclose(matrix, expected, rtol=0, atol=1e-6 * np.abs(expected).max())


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("gamma", [2.0**-25, 2.0**-15, 2.0**-3, 2.0**5])
@pytest.mark.parametrize(("name", "coef0"), [("rbf", 0.0), ("sigmoid", -1.0), ("sigmoid", 1.0)])
def test_each_point_of_a_path_is_optimal(name, coef0, gamma, weighted):
    rng, n = np.random.default_rng(1), 150
    X = rng.normal(size=(n, 10)).astype(np.float32)
    y = np.where(X[:, 0] + rng.normal(size=n) > 0.3, 1.0, -1.0)
    weights = rng.uniform(0.3, 1.7, n) if weighted else np.ones(n)
    memory, path = workspace(n), np.repeat(2.0 ** np.arange(-10, 21, 2), 300)
    fill_kernel(Kernel(name, gamma, coef0), self_products(X), memory)

    coefficients, intercepts, converged = solve_path(
        memory, y, weights, path, 1000, np.zeros(n), 0.0
    )

    for point in (*range(299, len(converged), 300), len(converged) - 1):
        row = coefficients[point].astype(float)
        alpha, limits = y * row, path[point] * weights
        margins = y * (memory[:n, :n] @ row + intercepts[point])
        assert converged[point]
        slack = 2 * TOLERANCE + 1e-5 * np.abs(margins).max()
        assert (alpha >= 0).all() and (alpha <= limits * (1 + 1e-6)).all()
        assert abs(row.sum()) <= 1e-6 * alpha.sum()
        assert (margins[alpha < limits * (1 - 1e-6)] >= 1 - slack).all()
        assert (margins[alpha > 0] <= 1 + slack).all()
    assert len(coefficients) == len(path) or (alpha < limits * (1 - 1e-6)).all()
