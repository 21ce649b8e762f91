"""No flaw, scanner or grid may hand a family a win."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score, recall_score

from braincurves import learning_curves
from braincurves.book.simulations.flaws import FLAWS, flawed_cohort
from braincurves.core.contract import Sweep, count_points, grid_for
from braincurves.core.study import PROFILES, make_study
from braincurves.data.dataset import Dataset
from braincurves.data.simulate import partly_nonlinear, three_scanners
from braincurves.engine.evaluate import evaluate_prepared
from braincurves.engine.run import Run
from braincurves.engine.tuning import Tuner
from braincurves.models.registry import MODELS
from braincurves.protocol.preprocess import prepare

ONE_SIZE = {"single_size": True, "explain": "never", "jobs": 1}


@pytest.mark.parametrize("classes", [False, True], ids=["a number", "classes"])
@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_gives_a_kernel_no_gain(flaw, classes):
    cohort = flawed_cohort(flaw, 600, seed=500, classes=classes)
    models = "logistic,svm-rbf" if classes else "ridge,krr-rbf"
    results = learning_curves(**cohort, models=models, splits=6, **ONE_SIZE)
    verdict = results.verdict().iloc[0]
    assert verdict.verdict != "better" and verdict.difference < (0.03 if classes else 0.01)
    assert results.scores.query("family == 'linear'").held_out_score.mean() > 0.3 + 0.35 * classes


def ridge_score(X, y, **options):
    scores = learning_curves(X, y, models="ridge", splits=4, **ONE_SIZE, **options).scores
    return scores.query("model == 'ridge'").held_out_score.mean()


@pytest.mark.parametrize("difference", ["gain", "gain by measure", "two confounds", "ages"])
def test_sites_that_differ_cost_ridge_next_to_nothing(difference):
    rng = np.random.default_rng(0)
    site, other = rng.integers(3, size=(2, 900))
    y = rng.standard_normal(900) * (np.array([0.3, 1, 1.6])[site] if difference == "ages" else 1)
    X = np.outer(y, rng.normal(0, 0.3, 40)) + rng.standard_normal((900, 40))
    gains = np.array([[0.6], [1], [1.6]])
    factor = {
        "gain": gains[site],
        "gain by measure": rng.lognormal(0, 0.4, (3, 40))[site],
        "two confounds": gains[site] * gains[other],
        "ages": 1,
    }[difference]
    adjusted = ridge_score(X * factor, y, confounds={"site": site, "batch": other})
    assert adjusted > ridge_score(X, y) - 0.025


@pytest.mark.parametrize("name", ["cohort", "study", "dataset", "batch", "scanner_model"])
def test_the_finest_column_of_sites_gets_the_control(name):
    data = three_scanners(120, np.random.default_rng(0))
    frame = pd.DataFrame(data["X"]).assign(score=data["y"], centre=data["site"] == "a")
    run = learning_curves(frame.assign(**{name: data["site"]}), "score", models="baseline").run
    assert run.predictive_site.columns == (name,)


def test_penalties_follow_the_number_of_features_except_in_the_papers_grid():
    def strongest(name, profile, n_features):
        return next(iter(grid_for(MODELS[name], PROFILES[profile], n_features).values()))[0]

    assert strongest("ridge", "standard", 65536) == 256 * strongest("ridge", "standard", 100)
    assert strongest("logistic", "quick", 65536) == strongest("logistic", "quick", 100) / 256
    assert strongest("ridge", "paper", 65536) == 2**15


@pytest.mark.parametrize(("best", "n_sweeps"), [(2**9, 8), (2**-3, 5), (2, 1)])
def test_a_grid_grows_for_as_long_as_that_gains(best, n_sweeps):
    swept = []

    def sweep(problem, grid):
        swept.append(grid)
        return Sweep(np.array(grid["alpha"], float)[:, None])

    def judge(outputs):
        return -abs(np.log2(outputs[..., 0] / best))

    tuner = Tuner(sweep, None, {"alpha": [8.0, 4.0, 2.0, 1.0]}, ["alpha"])
    for _ in range(2):
        choice = tuner.choose(judge)
    assert (choice.point, choice.at_edge, len(swept)) == ({"alpha": best}, (), n_sweeps)
    closed = Tuner(sweep, None, {"alpha": [8.0, 4.0, 2.0, 1.0]}).choose(judge)
    assert closed.point["alpha"] == np.clip(best, 1, 8)


def test_every_built_in_family_can_grow_its_grid():
    assert {model.family for model in MODELS.values() if model.open_axes} == {
        *("linear", "kernel", "trees", "deep")
    }


@pytest.mark.parametrize("classes", [False, True])
def test_boosting_learns_from_30_rows(classes):
    rng = np.random.default_rng(0)
    y = rng.standard_normal(300)
    X = 3 * y[:, None] + rng.standard_normal((300, 5))
    results = learning_curves(X, y > 0 if classes else y, models="boosting", sizes=30, splits=2)
    assert results.scores.query("model == 'boosting'").test_score.min() > 0.75


@pytest.mark.parametrize("model", ["ridge", "krr-rbf"])
def test_nobody_has_a_part_in_the_choice_that_scores_them(model):
    X, y = partly_nonlinear(300, 0.4, 0.2)
    dataset = Dataset("cohort", X, y, confounds=pd.DataFrame({"site": list("abc") * 100}))
    run = Run(dataset, make_study(models=model, single_size=True, splits=1))
    cell = run.cells[-1]
    prepared = prepare(run.dataset, run.design, run.splits[0], cell.n_train, 0, cell.steps)

    def choice_scores(y):
        row = evaluate_prepared(cell, replace(prepared, held_out_y=y)).row
        return np.array(row["fold_choice_scores"].split())

    before = choice_scores(prepared.held_out_y)
    for fold in (1, 4):
        after = choice_scores(np.where(prepared.folds == fold, 9, prepared.held_out_y))
        assert (before == after).tolist() == [each == fold for each in range(6)]


def test_a_model_that_reads_validation_targets_is_not_scored_on_them():
    def cheat(problem, grid):
        outputs = np.zeros((count_points(grid), len(problem.queries)))
        outputs[:, : len(problem.validation_y)] = problem.validation_y
        return Sweep(outputs)

    network = replace(MODELS["mlp"], name="cheat", sweep=cheat)
    results = learning_curves(*partly_nonlinear(300, 0.4, 0), models=["ridge", network], **ONE_SIZE)
    rows = results.scores.query("model == 'cheat'")
    assert len(rows) == 10 and rows.val_score.min() == 1 and rows.held_out_score.mean() < 0.05
    # Its mean and the linear one, of other splits and folds, still differ by the stated gain.
    words = results.answer().details[0].replace("−", "-").split()
    linear, deep = (float(words[words.index(name) - 2]) for name in ("linear", "neural"))
    assert deep - linear == pytest.approx(results.verdict().difference.item(), abs=0.0011)


@pytest.mark.usefixtures("blank_reports")
def test_saved_residuals_are_what_the_scores_are_made_of(tmp_path):
    data = three_scanners(400, np.random.default_rng(0))
    options = {"models": "ridge", "splits": 1, "confounds": {"site": data["site"]}, **ONE_SIZE}
    row = learning_curves(data["X"], data["y"], out=tmp_path, **options).scores.iloc[-1]
    saved = pd.read_parquet(tmp_path / "private/predictions.parquet").query("model == 'ridge'")
    observed, predicted = saved.observed_residual, saved.predicted_residual
    assert row.test_score == pytest.approx(r2_score(observed, predicted))
    assert row.mae == pytest.approx((observed - predicted).abs().mean())
    assert row.r == pytest.approx(observed.corr(predicted)) and abs(row.r) < 0.3


@pytest.mark.usefixtures("blank_reports")
def test_sensitivity_and_specificity_have_the_scores_weights(tmp_path):
    data = three_scanners(400, np.random.default_rng(0))
    options = {"models": "lda", "splits": 1, "confounds": {"site": data["site"]}, **ONE_SIZE}
    row = learning_curves(data["X"], data["classes"], out=tmp_path, **options).scores.iloc[-1]
    saved = pd.read_parquet(tmp_path / "private/predictions.parquet").query("model == 'lda'")
    recalls = recall_score(
        saved.observed, saved.predicted, average=None, sample_weight=saved.weight
    )
    assert [row.specificity, row.sensitivity] == pytest.approx(recalls)
    assert row.test_score == pytest.approx(recalls.mean())
