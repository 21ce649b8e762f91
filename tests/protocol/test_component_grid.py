import json

import numpy as np
import pytest

from braincurves import InputError, learning_curves
from braincurves.core.contract import Model, Sweep
from braincurves.core.study import make_study
from braincurves.protocol import reductions

rng = np.random.default_rng(0)
FACTORS = rng.normal(size=(200, 6))
X = FACTORS * np.geomspace(8, 2, 6) @ rng.normal(size=(6, 40)) + rng.normal(size=(200, 40))
Y = FACTORS[:, 4] + 0.3 * rng.normal(size=200)
SMALL = {"models": "ridge,krr-rbf", "sizes": 100, "splits": 1, "profile": "quick", "jobs": 1}


def scores(reduce, **options):
    return learning_curves(X, Y, reduce=reduce, **SMALL | options).scores.set_index("model")


def test_each_model_takes_the_size_that_validates_best():
    together = scores("pca:30,2,6")
    apart = {size: scores(f"pca:{size}") for size in (2, 6, 30)}
    for model in ("ridge", "krr-rbf"):
        best = max(apart, key=lambda size: apart[size].val_score[model])
        assert json.loads(together.params[model])["components"] == best > 2
        assert together.test_score[model] == pytest.approx(apart[best].test_score[model], abs=1e-4)


def test_one_decomposition_serves_the_sizes_that_the_training_set_allows(monkeypatch):
    calls, widths, decompose = [], [], reductions._principal_components
    monkeypatch.setattr(
        reductions, "_principal_components", lambda *args: calls.append(1) or decompose(*args)
    )

    def sweep(problem, grid):
        widths.append(problem.X.shape[1])
        return Sweep(np.zeros((1, len(problem.queries))))

    tied = Model("tied", "kernel", ("regression",), sweep)
    found = scores("pca:5,10,25,50", models=["ridge", tied], sizes=20)
    assert (len(calls), widths) == (1, [5, 10, 19])
    assert json.loads(found.params["tied"]) == {"components": 5}


def test_only_pca_takes_several_sizes():
    assert make_study(reduce="pca:25, 10,25").reduce == "pca:10,25"
    with pytest.raises(InputError, match="Only pca takes several"):
        make_study(reduce="rfe:10,25")
