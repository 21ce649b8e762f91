"""Whatever breaks, a run ends with the right scores or a clear message, and keeps its work."""

import errno
import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from braincurves import InputError, learning_curves, load
from braincurves.core.contract import Model, Sweep
from braincurves.data.simulate import partly_nonlinear

X, Y = partly_nonlinear(200, 0.4, 0.3)
SMALL = {"models": "ridge", "sizes": "30,100", "splits": 2, "jobs": 1}
LONG = {
    "models": "ridge,krr-rbf",
    "sizes": "30,60,100",
    "splits": 30,
    "profile": "quick",
    "explain": "never",
}


def assert_same_scores(first, second):
    scores = (results.scores[["cell", "val_score", "test_score"]] for results in (first, second))
    pd.testing.assert_frame_equal(*scores, check_exact=True)


def cells_in(folder):
    return {path.name: path.stat().st_ino for path in folder.glob("private/cells/[!.]*")}


def start(folder, *options):
    flags = [f"--{name}={value}" for name, value in LONG.items()]
    words = ["-m", "braincurves", "run", "data.npz", *flags, *options, "--out", "run"]
    return subprocess.Popen(
        [sys.executable, *words], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )


def wait_for_cells(process, folder, more):
    wanted = len(cells_in(folder)) + more
    while len(cells_in(folder)) < wanted and process.poll() is None:
        time.sleep(0.02)
    assert process.poll() is None, process.stderr.read().decode()


@pytest.fixture
def scheduler():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        yield cluster


def test_kills_change_no_score_and_cost_no_fit(tmp_path, scheduler):
    np.savez(tmp_path / "data.npz", X=X, y=Y)
    out, chance, kept = tmp_path / "run", random.Random(0), {}

    def local_workers(process):
        children = psutil.Process(process.pid).children()
        commands = {child.pid: child.as_dict(["cmdline"])["cmdline"] for child in children}
        return [pid for pid, command in commands.items() if "LokyProcess" in str(command)]

    def dask_workers(process):
        return [nanny.pid for nanny in scheduler.workers.values() if nanny.pid]

    on_dask = f"--scheduler={scheduler.scheduler_address}"
    # Each round kills so many workers, and then the whole run.
    rounds = [("--jobs=2", local_workers, 2), (on_dask, dask_workers, 1), ("--jobs=1", None, 0)]
    for option, workers, n_workers in rounds:
        process = start(tmp_path, option)
        for _ in range(n_workers):
            wait_for_cells(process, out, chance.randint(1, 6))
            with suppress(ProcessLookupError):
                os.kill(chance.choice(workers(process)), 9)
        wait_for_cells(process, out, chance.randint(1, 6))
        process.kill()
        process.communicate(timeout=60)
        assert kept.items() <= cells_in(out).items()
        kept = cells_in(out)
    for _ in range(2):  # while it starts, before any cell
        process = start(tmp_path, "--jobs=1")
        time.sleep(chance.uniform(0, 1.5))
        process.kill()
        process.communicate(timeout=60)

    resumed = learning_curves(tmp_path / "data.npz", **LONG, jobs=2, out=out)
    assert kept.items() <= cells_in(out).items()
    assert 0 < resumed.n_computed <= len(resumed.scores) - len(kept)
    assert_same_scores(resumed, learning_curves(tmp_path / "data.npz", **LONG, jobs=1))


def test_a_scheduler_that_goes_away_is_named(tmp_path, scheduler):
    np.savez(tmp_path / "data.npz", X=X, y=Y)
    process = start(tmp_path, f"--scheduler={scheduler.scheduler_address}")
    wait_for_cells(process, tmp_path / "run", 5)
    scheduler.close()
    _, error = process.communicate(timeout=120)
    assert process.returncode == 2
    assert b"The Dask scheduler has gone" in error and b"Traceback" not in error


@pytest.mark.parametrize("last_file", ["cells/", "run.json", "scores.csv", "report.html"])
@pytest.mark.usefixtures("blank_reports")
def test_a_full_disk_leaves_a_folder_that_opens_and_resumes(tmp_path, monkeypatch, last_file):
    learning_curves(X, Y, **SMALL, out=tmp_path)
    before, write_text = cells_in(tmp_path), Path.write_text

    def fill(path, text, **options):
        if last_file not in path.as_posix():
            return write_text(path, text, **options)
        write_text(path, text[:20], **options)
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full, pytest.raises(OSError, match=f"space.*{tmp_path.name}"):
        full.setattr(Path, "write_text", fill)
        learning_curves(X, Y, **SMALL | {"splits": 3}, out=tmp_path)
    stopped = load(tmp_path)
    assert stopped.scores.split.nunique() == stopped.run.options["splits"]
    assert before.items() <= cells_in(tmp_path).items()
    assert [path.name for path in tmp_path.rglob(".*")] == [".gitignore"]
    resumed = learning_curves(X, Y, **SMALL | {"splits": 3}, out=tmp_path)
    assert resumed.n_computed == (4 if last_file == "cells/" else 0)
    assert_same_scores(resumed, learning_curves(X, Y, **SMALL | {"splits": 3}))


@pytest.mark.usefixtures("blank_reports")
def test_a_changed_input_gets_new_cells_and_the_old_ones_stay(tmp_path):
    first = learning_curves(X, Y, **SMALL, out=tmp_path)
    changed = X.copy()
    changed[17, 3] += 1
    assert learning_curves(changed, Y, **SMALL, out=tmp_path).n_computed == len(first.scores)
    (tmp_path / "private/subject.json").write_text("")
    assert learning_curves(X, Y, **SMALL, out=tmp_path).n_computed == 0


def test_no_cell_is_kept_from_a_file_that_changes_during_the_run(tmp_path):
    def sweep(problem, grid):
        np.savez(tmp_path / "data.npz", X=-X, y=Y)
        return Sweep(np.zeros((1, len(problem.queries))))

    np.savez(tmp_path / "data.npz", X=X, y=Y)
    options = SMALL | {"models": [Model("meddler", "kernel", ("regression",), sweep)]}
    with pytest.raises(InputError, match="changed while the run was reading it"):
        learning_curves(tmp_path / "data.npz", **options, out=tmp_path / "run")
    assert cells_in(tmp_path / "run") == {}
