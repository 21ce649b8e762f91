"""Several targets and feature sets."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from braincurves import InputError, compare, learning_curves, load

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

N = 200
RNG = np.random.default_rng(0)
THICK, AREA = (
    pd.DataFrame(RNG.normal(size=(N, 6))).rename(columns=f"lh_r{{}}_{kind}".format)
    for kind in ("thickness", "area")
)
SEX = np.where(RNG.random(N) < 0.5, "F", "M")
PEOPLE = pd.DataFrame(
    {
        "subject": np.arange(N) + 100,
        "age": 50 + 8 * THICK.lh_r0_thickness + RNG.normal(0, 3, N),
        "grip": 30 + 9 * (SEX == "M") + RNG.normal(0, 3, N),
        "sex": SEX,
    }
)
TABLE = pd.concat([PEOPLE, THICK, AREA], axis=1)
QUICK = {"models": "ridge", "sizes": [40, 100], "splits": 5, "jobs": 1}


def command(*words):
    return subprocess.run(
        [sys.executable, "-m", "braincurves", *words], capture_output=True, text=True
    )


def test_one_command_compares_sets_for_each_target():
    TABLE.to_csv("t.csv", index=False)
    sets = ["--feature-set", "thickness=*_thickness", "--feature-set", "who=age,sex"]
    options = ["--models=ridge", "--sizes=40,100", "--splits=5"]
    words = ["run", "t.csv", "--targets", "age,grip", *sets, *options]
    done = command(*words, "--out", "run")
    assert done.returncode == 0, done.stderr
    assert (
        "best predicts age is thickness" in done.stdout
        and "best predicts grip is who" in done.stdout
    )
    assert [load(f"run/{target}/who").run.n_features for target in ("age", "grip")] == [2, 3]
    scores = (
        pd.read_csv("run/comparison.csv")
        .query("family == 'linear'")
        .set_index(["target", "feature_set", "n_train"])
        .score
    )
    differences = pd.read_csv("run/differences.csv")
    assert list(differences) == [
        "target",
        "feature_set",
        "against",
        "n_train",
        "difference",
        "low",
        "high",
        "verdict",
    ]
    for row in differences.itertuples():
        ours, theirs = (
            scores[row.target, name, row.n_train] for name in (row.feature_set, row.against)
        )
        assert row.difference == pytest.approx(ours - theirs, abs=1e-5)
        assert row.verdict == ("better" if row.difference > 0 else "worse")
    assert len(list(Path("run/figures").glob("*.svg"))) == 2
    assert "with 0 fits to compute" in command(*words, "--out", "run").stdout
    Path("run/report.html").unlink()
    assert command("report", "run").returncode == 0 and Path("run/report.html").exists()


def test_sets_share_their_people_and_splits_through_gaps_visits_and_lookalikes():
    rows = PEOPLE.assign(subject=np.arange(N) // 2, sex="F", visit=[1, 2] * (N // 2))
    ids = rows[["subject", "visit"]]
    area = AREA.copy()
    area.iloc[50] = area.iloc[90]
    sets = {"thickness": ids.join(THICK)[7:], "area": ids.join(area)[:-5]}
    comparison = compare(rows, "age", sets, out="run", **QUICK)
    assert {each.run.n_rows for each in comparison.runs.values()} == {N - 12}
    splits = [pd.read_parquet(f"run/age/{name}/private/splits.parquet") for name in sets]
    pd.testing.assert_frame_equal(*splits)
    observed = [
        pd.read_parquet(f"run/age/{name}/private/predictions.parquet").observed for name in sets
    ]
    pd.testing.assert_series_equal(*observed)
    assert "whom another feature set lacks" in repr(comparison.runs["age", "area"])


def test_a_comparisons_run_is_an_ordinary_one():
    alone = learning_curves(TABLE, "age", features="*_area", **QUICK)
    comparison = compare(TABLE, "age", {"area": "*_area", "thickness": "*_thickness"}, **QUICK)
    assert comparison.runs["age", "area"].scores.cell.tolist() == alone.scores.cell.tolist()


@pytest.mark.usefixtures("blank_reports")
def test_a_study_file_gives_each_set_its_own_files():
    Path("study").mkdir()
    PEOPLE.to_csv("study/people.csv", index=False)
    for name, values in (("a", THICK), ("b", AREA.set_axis(THICK.columns, axis=1))):
        values.assign(subject=PEOPLE.subject).to_csv(f"study/{name}.csv", index=False)
    Path("study/s.yml").write_text(
        "data: people.csv\ntargets: [age, grip]\nconfounds: [age]\n"
        "feature_sets:\n  ../a: a.csv\n  b: {data: b.csv, features: 'lh_r[01]_*'}\n  c: [sex]\n"
    )
    comparison = compare("study/s.yml", out="run", **QUICK)
    assert [each.run.n_features for each in comparison.runs.values()] == [6, 2, 2] * 2
    assert [comparison.runs[target, "b"].run.confounds for target in ("age", "grip")] == [
        (),
        ("age",),
    ]
    assert Path("run/age/_a/scores.csv").exists()
    assert "there are 6 comparisons" in comparison.answer()[-1]


def test_one_target_is_never_anothers_feature():
    frame = pd.DataFrame(RNG.normal(size=(N, 4)), columns=["mood", "sleep", "alpha", "beta"])
    comparison = compare(frame, ["mood", "sleep"], **QUICK)
    assert {key: each.run.n_features for key, each in comparison.runs.items()} == {
        ("mood", "all"): 2,
        ("sleep", "all"): 2,
    }


@pytest.mark.parametrize(
    ("targets", "sets", "cause"),
    [
        ("age", {"area": "*_area", "none": []}, "none is empty"),
        ("age", {"area": "*_area", "dti": "*_fa"}, "In the feature set dti: Unknown column"),
        ("age,gripp", None, "Did you mean 'grip'"),
        ("age", {"A": "*_area", "a": "*_area"}, "differ only in case"),
        ("age", ["area"], "NAME=GLOB"),
    ],
)
def test_bad_input_is_refused_before_any_work(targets, sets, cause):
    with pytest.raises(InputError, match=cause):
        compare(TABLE, targets, sets, out="run", **QUICK)
    assert not Path("run").exists()


def test_crossing_two_numbers_points_to_targets():
    with pytest.raises(InputError, match="--targets age,grip"):
        learning_curves(TABLE, "age,grip")
