import json
import os
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import braincurves
from braincurves import InputError, from_estimator, learning_curves
from braincurves.core.contract import Model, Problem, Sweep
from braincurves.core.files import write_table
from braincurves.core.study import Study
from braincurves.data.dataset import Dataset
from braincurves.data.simulate import brain_like, partly_nonlinear
from braincurves.engine.plan import plan_cells
from braincurves.engine.tuning import Tuner
from braincurves.models.registry import MODELS
from braincurves.protocol.design import design_study

X, Y = partly_nonlinear(200, 0.4, 0.3)
SMALL = {"models": "ridge,krr-rbf", "sizes": "30,100", "splits": 2, "profile": "quick", "jobs": 1}


def run(X=X, y=Y, **options):
    return learning_curves(X, y, **SMALL | options)


def assert_same_scores(first, second):
    columns = ["model", "n_train", "split", "val_score", "test_score", "params", "cell"]
    pd.testing.assert_frame_equal(first.scores[columns], second.scores[columns], check_exact=True)


@pytest.mark.usefixtures("blank_reports")
def test_a_second_run_computes_only_what_is_new(tmp_path):
    assert run(out=tmp_path).n_computed == 12
    assert run(out=tmp_path, margin=0.05).n_computed == 0
    assert run(out=tmp_path, splits=3).n_computed == 6
    assert run(out=tmp_path, sizes="30,50,100").n_computed == 6
    assert run(out=tmp_path, models="linear,krr-rbf").n_computed == 4
    assert run(out=tmp_path, seed=1).n_computed == 12
    changed = X.copy()
    changed[0, 0] += 1
    assert run(changed, out=tmp_path).n_computed == 12
    assert run(out=tmp_path).n_computed == 0


def test_scores_depend_on_neither_workers_nor_row_order():
    order = np.random.default_rng(0).permutation(200)
    assert_same_scores(run(), run(X[order], Y[order], jobs=2))


def test_a_folder_reads_back_and_keeps_ids_private(tmp_path):
    ids = [f"sub-XQ{number:04}" for number in range(200)]
    results = run(out=tmp_path, ids=ids)
    pd.testing.assert_frame_equal(braincurves.load(tmp_path).scores, results.scores)
    shared = {path.name: path.read_text() for path in tmp_path.iterdir() if path.is_file()}
    assert set(shared) == {
        *(f"{name}.csv" for name in ("scores", "verdict", "explanations", "forecast")),
        *("features.csv", "importance.csv", "run.json", "report.html"),
    }
    assert not any("XQ0" in text for text in shared.values())
    assert json.loads(shared["run.json"])["n_participants"] == 200

    splits = pd.read_parquet(tmp_path / "private/splits.parquet").query("split == 1")
    predictions = pd.read_parquet(tmp_path / "private/predictions.parquet")
    cell = "model == 'ridge' and n_train == 30 and split == 1"
    row, predicted = results.scores.query(cell).iloc[0], predictions.query(cell)
    assert set(predicted.id) == set(splits.query("role == 'test'").id)
    assert ((predicted.predicted - predicted.observed) ** 2).mean() == pytest.approx(row.mse)

    train = [ids.index(name) for name in splits.query("role == 'train' and order < 30").id]
    test = [ids.index(name) for name in predicted.id]
    scaled = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
    by_hand = Ridge(**json.loads(row.params)).fit(scaled[train], Y[train])
    assert by_hand.score(scaled[test], Y[test]) == pytest.approx(row.test_score, abs=1e-4)


@pytest.mark.usefixtures("blank_reports")
def test_groups_of_unequal_size_give_a_prediction_for_each_test_row(tmp_path):
    run(out=tmp_path, group=np.sqrt(np.arange(200) * 4).astype(int), sizes=30, splits=6)
    tested = pd.read_parquet(tmp_path / "private/splits.parquet").query("role == 'test'")
    assert tested.groupby("split").size().nunique() > 1
    assert len(pd.read_parquet(tmp_path / "private/predictions.parquet")) == 3 * len(tested)


def test_networks_can_have_a_profile_of_their_own():
    def keys(**options):
        study = Study(models="ridge,mlp", **options)
        cells = plan_cells(design_study(Dataset("toy", X, Y), study)[0], study)
        return [{c.key for c in cells if c.model.name == name} for name in ("ridge", "mlp")]

    assert keys(network_profile="quick") == [keys()[0], keys(profile="quick")[1]]


@pytest.mark.usefixtures("blank_reports")
def test_a_damaged_cell_is_computed_again(tmp_path):
    first = run(out=tmp_path)
    next((tmp_path / "private/cells").iterdir()).write_text('{"row": {"val')
    second = run(out=tmp_path)
    assert second.n_computed == 1
    assert_same_scores(first, second)


@pytest.mark.usefixtures("blank_reports")
def test_a_folder_in_other_use_is_left_alone(tmp_path):
    (tmp_path / "scores.csv").write_text("mine")
    with pytest.raises(InputError, match="not a run's"):
        run(out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]

    out = tmp_path / "run"
    (out / ".git/objects").mkdir(parents=True)
    (out / "private").mkdir()
    run(out=out)
    with pytest.raises(InputError, match="holds another study"):
        run(y=pd.Series(-Y, name="age"), out=out)
    with FileLock(out / "private/lock"), pytest.raises(InputError, match="Another run"):
        run(out=out)


def test_a_failed_fit_is_reported_and_never_scored(capsys):
    def sweep(problem, grid):
        return Sweep(np.full((1, len(problem.queries)), np.nan if len(problem.y) == 30 else 0.0))

    results = run(models=["ridge", Model("fragile", "kernel", ("regression",), sweep)])
    assert set(results.scores.query("model == 'fragile'").n_train) == {100}
    assert [(cell.model, cell.n_train) for cell in results.run.failed] == [("fragile", 30)] * 2
    assert "fragile failed at n = 30" in capsys.readouterr().err


def test_a_worker_that_dies_is_replaced(tmp_path):
    def sweep(problem, grid):
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(9)
        return Sweep(np.zeros((1, len(problem.queries))))

    results = run(models=[Model("mortal", "kernel", ("regression",), sweep)], jobs=2)
    assert (len(results.scores), results.run.failed) == (8, ())


def test_a_worker_that_grows_is_kept(tmp_path):
    def sweep(problem, grid):
        (tmp_path / str(os.getpid())).touch()
        if len(problem.y) == 30 and not hasattr(os, "ballast"):
            os.ballast = np.ones(50_000_000)
            time.sleep(1.1)  # the pool looks at memory once a second
        return Sweep(np.zeros((1, len(problem.queries))))

    run(models=[Model("growing", "kernel", ("regression",), sweep)], splits=6, jobs=2)
    assert len(list(tmp_path.iterdir())) <= 2


def test_an_estimator_scores_as_the_tuned_path_does():
    grid = {"alpha": 2.0 ** np.array([15, 11, 7, 3, -1, -5, -9, -13, -15])}
    own = from_estimator("own", Ridge(), grid, family="linear")
    scores = run(models=["ridge", own]).scores.groupby("model").test_score
    np.testing.assert_allclose(scores.get_group("own"), scores.get_group("ridge"), atol=1e-4)
    assert own.version != from_estimator("own", Ridge(positive=True), family="linear").version


def test_unequal_classes_are_scored_so_that_guessing_is_chance():
    scores = run(y=np.quantile(Y, 0.85) < Y, models="logistic").scores
    assert set(scores.metric) == {"balanced_accuracy"}
    assert (scores.query("model == 'baseline'").test_score == 0.5).all()


def test_a_shuffled_target_has_no_skill():
    assert run(permute=True).scores.test_score.mean() < 0.02 < run().scores.test_score.mean()


@pytest.fixture
def problem():
    features, _, classes = brain_like(160, n_features=8)
    features, y = features.astype(np.float32), classes % 3
    return Problem(features[:120], y[:120], np.ones(120), features[120:], y[120:], np.ones(40), 3)


def test_a_tie_goes_to_the_first_point_and_a_capped_winner_is_finished(problem):
    right, wrong = problem.validation_y.astype(float), np.full(40, 9.0)
    nearly = np.r_[right[:-1], 9]
    sweep = Sweep(np.array([wrong, nearly, nearly, right]), np.array([True, True, True, False]))

    def choose(finished):
        finishing = replace(sweep, finish=lambda point: finished)
        tuner = Tuner(lambda problem, grid: finishing, problem, {"point": range(4)})
        choice = tuner.choose(lambda outputs: (outputs == right).mean(axis=-1))
        return choice.point["point"], choice.converged

    assert choose((right, True)) == (3, True)
    assert choose((wrong, True)) == (1, True)
    assert choose((right, False)) == (3, False)


def test_staged_boosting_matches_separate_fits(problem):
    def outputs(stages):
        grid = {"stages": stages, "depth": [2, 3], "rate": [0.1]}
        return MODELS["boosting"].sweep(problem, grid).outputs

    np.testing.assert_array_equal(outputs([3, 20]), np.vstack([outputs([3]), outputs([20])]))
    assert (outputs([3]) != outputs([20])).any()


def test_boosting_ignores_the_rounding_error_that_adjusting_leaves(problem):
    def outputs(seed):
        X = problem.X.copy()
        X[:15] = np.random.default_rng(seed).normal(0, 1e-7, X[:15].shape)
        grid = {"stages": [20], "depth": [2], "rate": [0.1]}
        return MODELS["boosting"].sweep(replace(problem, X=X, queries=X), grid).outputs

    np.testing.assert_array_equal(outputs(0), outputs(1))


def test_a_series_is_paired_with_a_frame_by_index():
    frame = pd.DataFrame(X, index=pd.Index([f"p{number}" for number in range(200)], name="subject"))
    y = pd.Series(Y, index=frame.index, name="score")
    assert_same_scores(run(frame, y), run(frame, y.sample(frac=1, random_state=0)))
    assert_same_scores(run(frame, y), run([frame, y.to_frame()], "score"))
    with pytest.raises(InputError, match="index of 'score' does not match"):
        run(frame, y.reset_index(drop=True))


def test_rows_of_a_frame_that_share_an_id_are_repeat_visits():
    results = run(pd.DataFrame(X), ids=[f"p{number // 2}" for number in range(200)])
    assert (results.run.n_rows, results.run.n_participants) == (200, 100)


def test_visits_without_an_id_stop_the_run():
    frame = pd.DataFrame(X).assign(who=np.arange(200) // 2, visit=["first", "second"] * 100)
    assert run(frame).run.n_participants == 100
    with pytest.raises(InputError, match="Name the id with --id"):
        run(frame.drop(columns="who"))


@pytest.mark.usefixtures("blank_reports")
def test_a_shuffled_run_says_so_and_leaves_the_real_one_alone(tmp_path):
    run(out=tmp_path)
    with pytest.raises(InputError, match="holds another study"):
        run(out=tmp_path, permute=True)
    assert "shuffled target" in run(permute=True).answer().headline


def test_files_named_for_participants_are_not_named_in_what_is_shared(tmp_path):
    ids = [f"sub-XQ{number}" for number in range(30)]
    pd.DataFrame({"participant_id": ids, "age": Y[:30]}).to_csv(tmp_path / "p.csv", index=False)
    for name, row in zip(ids, X, strict=False):
        text = f"A title\n\nparticipant_id,a,b\n{name},{row[0]},{row[1]}\n"
        (tmp_path / f"{name}.csv").write_text(text)
    results = run(str(tmp_path / "*.csv"), "age", sizes=15)
    assert results.run.n_participants == 30
    assert "XQ" not in results.run.model_dump_json()


@pytest.mark.usefixtures("blank_reports")
def test_a_function_in_a_grid_does_not_prevent_resuming(tmp_path):
    def model():
        pipeline = make_pipeline(FunctionTransformer(), Ridge())
        grid = {"functiontransformer__func": [lambda X: X**2]}
        return from_estimator("squares", pipeline, grid, family="kernel")

    first, second = model(), model()
    assert "0x" not in run(models=[first], out=tmp_path).scores.params.sum()
    assert run(models=[second], out=tmp_path).n_computed == 0
    assert (tmp_path / "private").stat().st_mode & 0o007 == 0


def test_a_table_escapes_formulas_but_not_negative_classes(tmp_path):
    write_table(tmp_path / "t.csv", pd.DataFrame({"class": ["-1", "-0.5", "-1+A1", "=1"]}))
    assert (tmp_path / "t.csv").read_text().split() == ["class", "-1", "-0.5", "'-1+A1", "'=1"]
