import os
import socket

import numpy as np
import pandas as pd
import pytest

from braincurves import InputError, learning_curves
from braincurves.core.contract import Model, Sweep
from braincurves.data.simulate import partly_nonlinear

distributed = pytest.importorskip("distributed")

X, Y = partly_nonlinear(200, 0.4, 0.3)
SMALL = {"models": "ridge,krr-rbf", "sizes": "30,100", "splits": 2, "profile": "quick"}


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        yield client


@pytest.mark.usefixtures("blank_reports")
def test_a_cluster_gives_the_scores_of_one_worker_and_keeps_no_data(client, tmp_path):
    address = client.scheduler.address
    local = learning_curves(X, Y, **SMALL, jobs=1).scores.drop(columns="seconds")
    remote = learning_curves(X, Y, **SMALL, scheduler=address, out=tmp_path).scores
    pd.testing.assert_frame_equal(remote.drop(columns="seconds"), local, check_exact=True)
    assert address not in (tmp_path / "run.json").read_text()
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "braincurves" not in str(plugins)
    assert learning_curves(X, Y, **SMALL, out=tmp_path).n_computed == 0


def test_the_cell_of_a_killed_worker_goes_to_another(client, tmp_path):
    def sweep(problem, grid):
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), 9)
        return Sweep(np.zeros((1, len(problem.queries))))

    mortal = Model("mortal", "kernel", ("regression",), sweep)
    results = learning_curves(X, Y, **SMALL | {"models": [mortal]}, client=client)
    assert (len(results.scores), results.run.failed) == (8, ())


def test_an_address_with_no_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("braincurves.engine.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            learning_curves(X, Y, **SMALL, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
