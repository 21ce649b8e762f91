import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import ElasticNet
from typer.testing import CliRunner

from braincurves.cli import app
from braincurves.core.contract import Problem, grid_points
from braincurves.models.elastic_net import MODELS


def cohort(n):
    """Two of ten features explain 80% of the target's variance."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, 10))
    return X, (X[:, 0] - X[:, 1]) * 0.4**0.5 + rng.standard_normal(n) * 0.2**0.5


def run(folder, models):
    X, y = cohort(200)
    table, out = folder / "cohort.csv", folder / "run"
    pd.DataFrame(X).add_prefix("region_").assign(score=y).to_csv(table, index_label="id")
    options = f"--target score --models {models} --sizes 100 --profile quick --jobs 1".split()
    result = CliRunner().invoke(app, ["run", str(table), "--out", str(out), *options])
    assert result.exit_code == 0, result.output
    return pd.read_csv(out / "scores.csv")


@pytest.mark.parametrize("weights", [np.ones(60), np.linspace(0.2, 1.8, 60)])
def test_a_warm_started_point_agrees_with_a_cold_fit(weights):
    X, y = cohort(80)
    X = X.astype(np.float32)
    problem = Problem(X[:60], y[:60], weights, X[60:], y[60:], np.ones(20), n_classes=0)
    grid = {"l1_ratio": [0.9, 0.5], "alpha": [1.0, 0.25, 0.05]}
    point = {"l1_ratio": 0.5, "alpha": 0.25}

    sweep = MODELS[0].sweep(problem, grid)

    expected = ElasticNet(**point).fit(X[:60], y[:60], sample_weight=weights).predict(X[60:])
    np.testing.assert_allclose(sweep.outputs[grid_points(grid).index(point)], expected, atol=1e-3)
    assert sweep.converged.all()


def test_the_linear_family_leaves_it_out(tmp_path):
    models = set(run(tmp_path, "linear").model)
    assert "ridge" in models
    assert "elastic-net" not in models


def test_it_runs_by_name_and_finds_the_signal(tmp_path):
    scores = run(tmp_path, "elastic-net")
    assert set(scores.model) == {"baseline", "elastic-net"}
    assert 0.65 < scores[scores.model == "elastic-net"].test_score.mean() < 0.9
