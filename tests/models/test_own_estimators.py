"""A user's own estimator is recomputed when it changes, and only then."""

import json

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier

from braincurves import from_estimator, learning_curves
from braincurves.core.study import make_study
from braincurves.data.dataset import Dataset
from braincurves.data.simulate import partly_nonlinear
from braincurves.engine.run import Run
from braincurves.results.environment import summarise_environments

X, Y = partly_nonlinear(200, 0.6, 0)
SMALL = {"single_size": True, "splits": 2, "jobs": 1}
PRELUDE = """
from functools import partial
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics import make_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
def around(step): return make_pipeline(step, Ridge())
class Step(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None): return self
"""
SCRIPTS = {
    "function": "def f(X): return @ * X\nown = around(FunctionTransformer(f))",
    "lambda": "own = around(FunctionTransformer(lambda X: @ * X))",
    "helper": "def g(): return @\nown = around(FunctionTransformer(lambda X: g() * X))",
    "global": "k = @\nown = around(FunctionTransformer(lambda X: k * X))",
    "partial": "own = around(FunctionTransformer(partial(lambda k, X: k * X, @)))",
    "method": "class S(Step):\n  def transform(self, X): return @ * X\nown = around(S())",
    "property": "class S(Step):\n  k = property(lambda self: @)\n"
    "  def transform(self, X): return self.k * X\nown = around(S())",
    "nested": "own = TransformedTargetRegressor(around(FunctionTransformer(lambda X: @ * X)))",
    "scorer": "own = RidgeCV(scoring=make_scorer(lambda a, b: @ * abs(a - b).mean()))",
}


def written(script, factor):
    namespace = {"__name__": "__main__"}
    exec(PRELUDE + script.replace("@", str(factor)), namespace)
    return from_estimator("own", namespace["own"], family="linear")


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_an_edit_is_noticed_and_a_comment_is_not(script):
    assert written(script, 1).version == written(f"# a comment\n{script}", 1).version
    assert written(script, 1).version != written(script, 0).version


@pytest.mark.usefixtures("blank_reports")
def test_a_lambda_reaches_workers_and_its_edit_is_recomputed(tmp_path):
    def score(factor):
        options = SMALL | {"jobs": 2, "out": tmp_path}
        results = learning_curves(X, Y, models=[written(SCRIPTS["lambda"], factor)], **options)
        return results.scores.query("model == 'own'").test_score.mean()

    assert score(1) > 0.25 and score(0) < 0.05


def test_long_arrays_in_a_grid_do_not_collide():
    def key(middle):
        alphas = np.ones(2000)
        alphas[1000] = middle
        own = from_estimator("own", Ridge(), {"alpha": [alphas]}, family="linear")
        study = make_study(models="own", **SMALL)
        return Run(Dataset("cohort", X, Y), study, own_models=[own]).cells[-1].key

    assert key(1) == key(1) != key(2)


def test_an_estimator_without_weights_is_still_balanced():
    own = from_estimator("near", KNeighborsClassifier(25), family="kernel")
    features, y = partly_nonlinear(600, 0.7, 0, n_features=2)
    row = learning_curves(features, y > 1.2, models=[own], **SMALL).scores.iloc[-1]
    assert row.metric == "balanced_accuracy" and min(row.sensitivity, row.specificity) > 0.7


def test_library_versions_are_listed_by_number():
    fits = [{"libraries": {"scipy": number}, "hardware": {}} for number in ("1.10.0", "1.9.1")]
    assert summarise_environments(fits)["libraries"] == {"scipy": "1.9.1 and 1.10.0"}


@pytest.mark.usefixtures("blank_reports")
def test_older_fits_keep_their_library_versions(tmp_path):
    today = learning_curves(X, Y, models="ridge", out=tmp_path, **SMALL).run.libraries["numpy"]
    for path in (tmp_path / "private/cells").iterdir():
        cell = json.loads(path.read_bytes())
        cell["environment"]["libraries"]["numpy"] = "1.0"
        path.write_text(json.dumps(cell))
    resumed = learning_curves(X, Y, models="ridge", out=tmp_path, **SMALL)
    assert resumed.run.libraries["numpy"] == "1.0"
    extended = learning_curves(X, Y, models="ridge,lasso", out=tmp_path, **SMALL)
    assert extended.run.libraries["numpy"] == f"1.0 and {today}"
    made_by = extended.scores.set_index("model").environment.map(extended.run.environments)
    assert made_by["lasso"].iloc[0]["libraries"]["numpy"] == today
