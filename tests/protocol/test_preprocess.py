from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif, f_regression
from sklearn.metrics import balanced_accuracy_score, r2_score, roc_auc_score
from sklearn.preprocessing import StandardScaler

from braincurves import learning_curves
from braincurves.book.simulations.traps import traps
from braincurves.core import scoring
from braincurves.core.errors import InputError
from braincurves.core.study import Study
from braincurves.data.dataset import Dataset
from braincurves.data.simulate import correlated_features
from braincurves.protocol.design import design_study
from braincurves.protocol.preprocess import prepare
from braincurves.protocol.reductions import reduce_features


def prepared(dataset, **options):
    design, splitter = design_study(dataset, Study(**options))
    split = splitter.draw(0)
    return prepare(dataset, design, split, 100, seed=0), design, split


@pytest.fixture
def dataset():
    rng = np.random.default_rng(0)
    return Dataset("cohort", 50 + 9 * rng.standard_normal((200, 12)), rng.standard_normal(200))


def test_scaling_is_by_the_training_set(dataset):
    made, _, split = prepared(dataset)
    scaler = StandardScaler().fit(dataset.X[split.train[:100]])
    expected = scaler.transform(dataset.X[np.r_[split.validation, split.test]])
    np.testing.assert_allclose(made.problem.queries, expected, atol=1e-5)
    restored = made.target_offsets + made.target_scale * made.held_out_y[len(split.validation) :]
    np.testing.assert_allclose(restored, dataset.y[split.test])


@pytest.mark.parametrize("reduce", [None, "f-test:4", "rfe:4", "projection:4", "pca:4"])
@pytest.mark.parametrize("classes", [(), ("no", "yes")])
def test_no_test_row_reaches_training_or_validation(dataset, reduce, classes):
    rng = np.random.default_rng(1)
    dataset.X[rng.random(dataset.X.shape) < 0.05] = np.nan
    table = pd.DataFrame({"site": rng.choice(list("abc"), 200), "age": rng.random(200)})
    y = (dataset.y > 0).astype(int) if classes else dataset.y
    dataset = replace(dataset, y=y, classes=classes, confounds=table)
    before, design, split = prepared(dataset, reduce=reduce)

    dataset.X[split.test] *= 7
    dataset.y[split.test] = 1 - dataset.y[split.test]
    table.loc[split.test, ["site", "age"]] = ["new", 9.0]
    after = prepare(dataset, design, split, 100, seed=0)
    same = partial(np.testing.assert_allclose, atol=1e-4)  # sums are rounded in another order
    for name in ("X", "y", "weights", "validation_y", "validation_weights"):
        same(getattr(before.problem, name), getattr(after.problem, name))
    same(before.problem.queries[:30], after.problem.queries[:30])
    assert after.problem.X.shape == (100, 4 if reduce else 12)


def test_outliers_are_clipped_and_counted(dataset):
    dataset = replace(dataset, keys=np.arange(200).astype(str), trusted_features=(0, 1, 2))
    dataset.X[prepared(dataset)[2].test[0], :3] = 1e4
    assert prepared(dataset)[0].problem.queries.max() == 5
    assert prepared(dataset)[0].n_clipped == 3
    assert prepared(dataset, clip=0)[0].problem.queries.max() > 1000


@pytest.mark.parametrize("n_classes", [0, 3])
def test_the_f_test_keeps_what_scikit_learn_would(n_classes):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((60, 40)).astype(np.float32)
    y = rng.integers(3, size=60) if n_classes else rng.standard_normal(60)
    best = np.sort(np.argsort(-(f_classif if n_classes else f_regression)(X, y)[0])[:5])
    np.testing.assert_array_equal(reduce_features("f-test:5", X, y, n_classes, 0), X[:, best])


def test_scores_match_scikit_learn():
    rng = np.random.default_rng(0)
    y, margins = (rng.random(80) < 0.2).astype(int), rng.standard_normal(80).round(1)
    weights = scoring.balanced(np.ones(80), y)
    assert scoring.score(margins, y, weights, 2) == pytest.approx(
        balanced_accuracy_score(y, margins > 0)
    )
    assert scoring.score(margins, y, weights, 0) == pytest.approx(r2_score(y, margins))
    assert scoring.area_under_curve(margins, y, weights) == pytest.approx(roc_auc_score(y, margins))


@pytest.mark.parametrize("trap", traps(20))
def test_nothing_is_learnt_where_there_is_nothing(trap):
    arguments, guard = traps(1000, seed=1)[trap]
    options = {"sizes": 600, "splits": 6, "profile": "quick", "explain": "never", "jobs": 1}
    chance = 0.5 if arguments["y"].dtype == bool else 0

    def best_mean(**more):
        scores = learning_curves(**arguments | options | more).scores
        return scores.groupby("model").held_out_score.mean().max()

    assert best_mean(**guard) < chance + 0.05
    if guard:
        assert best_mean(splits=2) > chance + 0.15


def test_a_target_that_is_exactly_its_confound_scores_nothing():
    arguments, guard = traps(300)["a number that is only site"]
    y = pd.factorize(guard["confounds"]["site"])[0] * 1.1
    results = learning_curves(arguments["X"], y, **guard, sizes=200, profile="quick", jobs=1)
    assert (results.scores.test_score == 0).all()


def test_a_curved_confound_is_no_gain_for_kernels():
    rng = np.random.default_rng(0)
    age = rng.uniform(-1, 1, 600)
    X = np.outer(age**2, rng.standard_normal(10)) + 0.2 * rng.standard_normal((600, 10))
    y = age**2 + 0.1 * rng.standard_normal(600)
    scores = learning_curves(X, y, confounds=age, sizes=400, profile="quick", jobs=1).scores
    assert scores.groupby("model").test_score.mean().max() < 0.05


def test_a_site_of_one_class_is_no_skill():
    arguments, guard = traps(1500)["a class that is only site"]
    y = arguments["y"] | (guard["confounds"]["site"] == "c")
    results = learning_curves(arguments["X"], y, **guard, sizes=900, profile="quick", jobs=1)
    assert results.scores.groupby("model").test_score.mean().max() < 0.55


def test_a_class_that_is_its_confound_stops_the_run():
    arguments, guard = traps(300)["a class that is only site"]
    with pytest.raises(InputError, match="cannot be told apart from site"):
        learning_curves(arguments["X"], guard["confounds"]["site"] == "a", **guard)


@pytest.mark.parametrize(
    "shape", [(60, 40), (600, 520), (900, 30)]
)  # one for each of PCA's solvers
def test_components_hold_the_leading_variance_of_the_training_rows(shape):
    X = correlated_features(*shape, np.random.default_rng(0)).astype(np.float32)
    train = X[:-10] - X[:-10].mean(axis=0)
    components = reduce_features("pca:2", X.copy(), np.zeros(len(train)), 0, seed=0)[:-10]
    singular_values = np.linalg.svd(train, compute_uv=False)[:2]
    np.testing.assert_allclose(np.linalg.norm(components, axis=0), singular_values, rtol=1e-3)


def test_sites_coded_as_numbers_are_levels():
    rng = np.random.default_rng(0)
    site = rng.integers(12, size=400)
    X = rng.standard_normal((12, 10))[site] + rng.standard_normal((400, 10))
    y = rng.standard_normal(12)[site] + 0.3 * rng.standard_normal(400)
    results = learning_curves(X, y, confounds=[site, X[:, 0]], sizes=250, profile="quick", jobs=1)
    assert results.scores.groupby("model").test_score.mean().max() < 0.05
    assert "confound_1 as 12 categories, confound_2 as continuous" in " ".join(results.run.notes)
    with pytest.raises(InputError, match="400 categories in 400 rows"):
        learning_curves(X, y, confounds=np.arange(400).astype(str))
