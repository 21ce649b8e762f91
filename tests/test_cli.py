import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

from braincurves import cli, load
from braincurves.core.study import Study, flag
from braincurves.data.simulate import brain_like

X, AGE, CLASSES = brain_like(200, n_features=12)
QUICK = ["--profile", "quick", "--sizes", "40,100", "--jobs", "1"]


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())

    def call(*words):
        monkeypatch.setattr(sys, "argv", ["braincurves", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return call


def spoilt(value):
    return np.where(np.arange(200)[:, None] == 7, value, X)


@pytest.mark.parametrize(
    ("arrays", "options", "message"),
    [
        ({"X": spoilt(np.inf)}, [], "first in row 7"),
        ({"y": CLASSES[:-1]}, [], "X has 200 rows, but y has 199"),
        ({"y": np.zeros(200)}, [], "only one class"),
        ({"y": np.eye(10)[CLASSES]}, [], "one value for each row"),
        ({"y": CLASSES.astype(object)}, [], "plain arrays"),
        ({"y": CLASSES + 20}, [], "--task classification or --task regression"),
        ({"X": X[:, 0]}, [], "a row per participant"),
        ({}, ["--sizes", "500"], "--sizes up to 140"),
        ({}, ["--sizes", "many"], "--sizes cannot be 'many'"),
        ({}, ["--holdout", "100"], "--holdout of at most"),
        ({}, ["--models", "logistc"], "Did you mean 'logistic'?"),
        ({}, ["--models", "ridge"], "cannot do classification"),
        ({}, ["--models", "cnn"], "needs whole images"),
        ({}, ["--reduce", "pca"], "as in pca:95"),
        ({}, ["--profile", "fast"], "'quick', 'standard' or 'paper'"),
        ({}, ["--group", "family"], "Unknown array 'family'"),
    ],
)
def test_bad_input_exits_2_before_any_work(command, tmp_path, arrays, options, message):
    np.savez("data.npz", **{"X": X, "y": CLASSES} | arrays)
    status, _, error = command("run", "data.npz", *options, "--out", "run")
    assert status == 2
    assert message in error and error.count("\n") == 1
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "fashon", "--out", "run"], "Did you mean 'fashion'?"),
        (["run", "absent.csv", "--out", "run"], "no file absent.csv"),
        (["run", "fashion"], "Add --out DIR"),
        (["report", "."], "not a finished run"),
        (["book", "-p", "seed"], "-p NAME VALUE"),
    ],
)
def test_a_wrong_command_says_why(command, words, message):
    status, _, error = command(*words)
    assert (status, message in error) == (2, True)


def test_a_dry_run_writes_nothing(command, tmp_path):
    np.savez("data.npz", X=X, y=CLASSES)
    status, output, _ = command("run", "data.npz", *QUICK, "--dry-run", "--out", "run")
    assert status == 0
    assert "0 finished, 42 to compute" in output and "GB, on 1 worker" in output
    assert not (tmp_path / "run").exists()


def test_a_study_file_gives_what_its_options_give(command, tmp_path):
    (tmp_path / "study").mkdir()
    ids = [f"sub-{number}" for number in range(200)]
    pd.DataFrame({"participant_id": ids, "age": AGE}).to_csv("study/people.csv", index=False)
    measures = pd.DataFrame(X, ids).add_prefix("region_").rename_axis("participant_id")
    measures[::-1].to_csv("study/measures.tsv", sep="\t")
    (tmp_path / "study/age.yml").write_text("data: [people.csv, '*.tsv']\ntarget: age\nsplits: 2\n")
    files = ["study/measures.tsv", "study/people.csv"]
    assert command("run", "study/age.yml", *QUICK, "--out", "a")[0] == 0
    assert command("run", *files, "--target", "age", "--splits", 2, *QUICK, "--out", "b")[0] == 0
    assert list(load("a").scores.cell) == list(load("b").scores.cell)
    (tmp_path / "a/report.html").unlink()
    assert command("report", "a")[0] == 0
    assert (tmp_path / "a/report.html").exists()


def test_help_names_every_option_and_loads_no_heavy_library(command):
    _, output, _ = command("run", "--help")
    assert all(flag(name) in output for name in Study.model_fields.keys() - {"data"})
    code = "import sys, braincurves.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_keeps_its_cells(command, tmp_path, stop):
    np.savez("data.npz", X=X, y=AGE)
    words = ["run", "data.npz", "--models", "ridge", "--sizes", "40", "--out", "run"]
    process = subprocess.Popen(
        [sys.executable, "-m", "braincurves", *words, "--splits", "1000", "--jobs", "2"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background jobs inherit an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(list(tmp_path.glob("run/private/cells/[!.]*"))) < 8 and process.poll() is None:
        time.sleep(0.01)
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
    _, error = process.communicate(timeout=60)  # ends once the workers have gone too
    if stop == signal.SIGINT:
        assert process.returncode == 130
        assert "fits kept" in error and "Traceback" not in error
    _, output, _ = command(*words, "--splits", 20, "--jobs", 1)
    assert " 0 finished" not in output
    assert len(load("run").scores) == 40


def test_abide_as_it_lies(command, real_data):
    files = [
        real_data / "abide1/Phenotypic_V1_0b_preprocessed1.csv",
        real_data / "abide1/freesurfer/*",
    ]
    assert (
        command("run", *files, "--target", "PIQ", "--models", "ridge", *QUICK, "--out", "r")[0] == 0
    )
    assert load("r").run.n_participants == 870
