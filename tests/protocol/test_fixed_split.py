"""Invented files in the layout of the ABCD Neurocognitive Prediction Challenge."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from typer.testing import CliRunner

import braincurves
from braincurves import InputError, learning_curves
from braincurves.cli import app
from braincurves.core.study import make_study

TARGET = "residual_fluid_intelligence_score"
SETS = {"training": slice(0, 80), "validation": slice(80, 110), "testing": slice(110, 150)}
IDS = np.array([f"NDAR_INV{number:04}XQ" for number in range(150)])
rng = np.random.default_rng(0)
X = rng.normal(size=(150, 5)).round(4)
Y = (3 * X[:, 0] + 2 * X[:, 1] + rng.normal(size=150) + 20).round(4)
SMALL = {"models": "ridge", "profile": "quick", "jobs": 1}


@pytest.fixture
def challenge(tmp_path):
    """The data files, and the three lists."""
    data = []
    for name, rows in SETS.items():
        (tmp_path / name).mkdir()
        volumes = pd.DataFrame(X[rows], columns=[f"sri24region{at}gm" for at in range(5)])
        volumes.insert(0, "subjectkey", IDS[rows])
        volumes.insert(0, "collection_id", 3104)
        volumes["eventname"], volumes["gender"] = "baseline", rng.choice(["F", "M"], len(volumes))
        data.append(tmp_path / name / "btsv01.txt")
        volumes.to_csv(data[-1], sep="\t", index=False)
        scores = pd.DataFrame({"subject": IDS[rows], TARGET: Y[rows]})
        if name == "training":
            scores.loc[len(scores)] = "NDAR_INV9999XQ", 1.0  # a score, but no volumes
        if name == "testing":
            scores = scores[["subject"]]
        else:
            data.append(tmp_path / f"{name}.csv")
        scores.to_csv(tmp_path / f"{name}.csv", index=False)
    return data, [tmp_path / f"{name}.csv" for name in SETS]


@pytest.fixture
def lists(tmp_path):
    for name, rows in SETS.items():
        (tmp_path / name).write_text("\n".join(IDS[rows]))
    return [tmp_path / name for name in SETS]


def test_the_challenge_gives_errors_and_predictions_as_by_hand(challenge, tmp_path):
    (data, lists), out = challenge, tmp_path / "run"
    options = f"--target {TARGET} --models ridge,krr-rbf --profile quick --jobs 1 --sizes 40,80"
    arguments = ["run", *data, *options.split(), "--split-ids", ",".join(map(str, lists))]
    done = CliRunner().invoke(app, [*map(str, arguments), "--out", out], catch_exceptions=False)
    assert "Mean validation R²" in done.output and "optimistic" in done.output
    assert "nan" not in done.output.split() and "ids with no usable row: 1" in done.output

    scores = braincurves.load(out).scores
    assert scores.test_score.isna().all() and set(scores.split) == {0}
    row = scores.query("model == 'ridge' and n_train == 80").iloc[0]
    scaled = (X - X[:80].mean(axis=0)) / X[:80].std(axis=0)
    by_hand = Ridge(**json.loads(row.params)).fit(scaled[:80], Y[:80]).predict(scaled)
    squares = (by_hand - Y) ** 2
    expected = [squares[:80].mean(), squares[80:110].mean()]
    assert [row.train_mse, row.val_mse] == pytest.approx(expected, rel=1e-4)
    predicted = pd.read_csv(out / "private/predictions/ridge.csv")
    assert list(predicted) == ["subject", "predicted_score"]
    assert predicted.subject.tolist() == IDS[110:].tolist()
    np.testing.assert_allclose(predicted.predicted_score, by_hand[110:], rtol=1e-4)

    shared = {path.name: path.read_text() for path in out.iterdir() if path.is_file()}
    assert not any("NDAR" in text or str(tmp_path) in text for text in shared.values())
    assert "Validation MSE" in shared["report.html"] and "Test R²" not in shared["report.html"]


def test_people_with_no_target_change_no_score(challenge):
    data, lists = challenge
    options = SMALL | {"confounds": "gender"}
    all_three = learning_curves(data, TARGET, split_ids=lists, **options)
    two = learning_curves(data[:4], TARGET, split_ids=lists[:2], **options)
    assert (all_three.run.n_unlabelled, two.run.n_unlabelled) == (40, 0)
    np.testing.assert_allclose(all_three.scores.val_mse, two.scores.val_mse, rtol=1e-6)


def test_stacked_tables_equal_one_table(challenge):
    stacked = learning_curves(challenge[0], TARGET, splits=1, sizes=50, **SMALL)
    whole = learning_curves(X[:110], Y[:110], ids=IDS[:110], splits=1, sizes=50, **SMALL)
    assert stacked.scores.cell.tolist() == whole.scores.cell.tolist()


def test_a_test_list_with_targets_is_scored_and_the_unlisted_are_left_out(lists, tmp_path):
    lists[2].write_text("\n".join(f"sub-{name.replace('_', '')}" for name in IDS[110:140]))
    labels = pd.Series(np.where(Y > 20, "high", "low")).mask(np.arange(150) >= 145)
    options = SMALL | {"models": "lda", "out": tmp_path / "run"}
    results = learning_curves(X, labels, ids=IDS, split_ids=lists, **options)
    assert results.scores.test_score.max() > 0.8 and "optimistic" not in str(results.answer())
    private = tmp_path / "run/private"
    roles = pd.read_parquet(private / "splits.parquet").groupby("role").id.apply(sorted)
    assert [roles.train, roles.test] == [IDS[:80].tolist(), IDS[110:140].tolist()]
    assert pd.read_csv(private / "excluded.csv").id.tolist() == IDS[140:145].tolist()
    assert set(pd.read_csv(private / "predictions/lda.csv").predicted_score) <= {"high", "low"}


def test_a_leak_between_the_lists_is_refused(lists):
    def run(X=X, **options):
        return learning_curves(X, Y, ids=IDS, split_ids=lists, **SMALL | options)

    with pytest.raises(InputError, match="a value of group"):
        run(group=np.arange(150) // 3)
    with pytest.raises(InputError, match="identical features"):
        run(np.vstack([X[:-1], X[:1]]))
    lists[1].write_text("\n".join(IDS[78:110]))
    with pytest.raises(InputError, match="overlap: 2 of their ids") as refusal:
        run()
    assert "NDAR" not in str(refusal.value)
    lists[1].write_text("nobody1\nnobody2")
    with pytest.raises(InputError, match="0 have both"):
        run()


@pytest.mark.parametrize(
    "options",
    [{"split_ids": "a"}, {"split_ids": "a,b", "splits": 3}, {"single_size": True, "sizes": "9,20"}],
)
def test_options_that_disagree_are_refused(options):
    with pytest.raises(InputError, match=r"--split-ids|--single-size"):
        make_study(**options)


def test_training_rows_are_predicted_only_at_a_single_size():
    single = learning_curves(X, Y, single_size=True, **SMALL).scores
    (size,) = set(single.n_train)
    ordinary = learning_curves(X, Y, sizes=size, **SMALL).scores
    assert single.train_mse.notna().all() and ordinary.train_mse.isna().all()
    np.testing.assert_allclose(single[["val_mse", "mse"]], ordinary[["val_mse", "mse"]], rtol=1e-6)


def test_a_folder_from_before_these_options_loads(tmp_path):
    first = learning_curves(X, Y, sizes=50, out=tmp_path, **SMALL)
    record = json.loads((tmp_path / "run.json").read_text())
    del record["options"]["single_size"], record["fixed_test_size"], record["scores_training"]
    (tmp_path / "run.json").write_text(json.dumps(record))
    assert braincurves.load(tmp_path).run == first.run
