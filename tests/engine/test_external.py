"""Testing on another cohort."""

import json
import statistics
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from braincurves import InputError, learning_curves

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

MEASURES = [f"lh_r{at}_volume" for at in range(8)]
QUICK = {"single_size": True, "profile": "quick", "jobs": 1, "models": "ridge", "explain": "never"}


def cohort(n, start):
    rng = np.random.default_rng(start)
    frame = pd.DataFrame(rng.normal(size=(n, 8)), columns=MEASURES)
    age = 50 + 6 * frame[MEASURES[0]] + 3 * frame[MEASURES[1]] + rng.normal(0, 6, n)
    people = {"subject": start + np.arange(n), "age": age, "sex": np.where(age > 50, "M", "F")}
    return frame.assign(**people, site=[f"s{start}-{at % 2}" for at in range(n)])


FIRST, OTHER = cohort(300, 1000), cohort(200, 5000)


def score(results, model, metric):
    return results.external.set_index(["model", "metric"]).loc[(model, metric)]


def by_scikit_learn(results, first, other, columns):
    params = statistics.mode(results.scores.query("model == 'ridge'").params)
    clip = FunctionTransformer(lambda values: values.clip(-5, 5))
    model = make_pipeline(StandardScaler(), clip, Ridge(**json.loads(params)))
    return model.fit(first[columns], first.age).predict(other[columns])


def test_scores_and_predictions_are_those_of_one_fit_on_everybody():
    shuffled = OTHER.iloc[::-1, ::-1].assign(lh_extra_volume=np.arange(200) % 7 / 3)
    shuffled.to_csv("other.csv", index=False)
    options = QUICK | {"models": "ridge,krr-rbf", "out": "run", "profile": "standard"}
    results = learning_curves(FIRST, "age", external="other.csv", **options)
    expected = by_scikit_learn(results, FIRST, OTHER, MEASURES)
    table = pd.read_csv("run/private/external.csv").query("model == 'ridge'")
    assert list(table) == ["id", "model", "predicted", "observed", "gap", "corrected_gap"]
    np.testing.assert_allclose(table.predicted, expected, atol=1e-3)
    r2 = score(results, "ridge", "r2")
    assert r2.low < r2.score == pytest.approx(r2_score(OTHER.age, expected), abs=1e-4)
    gain = score(results, "krr-rbf", "r2").score - r2.score
    assert score(results, "kernel", "gain").score == pytest.approx(gain, abs=1e-5)
    assert (
        table.gap.corr(table.observed) < -0.5
        and abs(table.corrected_gap.corr(table.observed)) < 0.25
    )
    assert "5017" not in Path("run/run.json").read_text() + Path("run/external.csv").read_text()


@pytest.mark.usefixtures("blank_reports")
def test_the_other_cohorts_targets_choose_nothing_and_more_people_recompute_no_curve():
    first = learning_curves(FIRST, "age", external=OTHER[:100], out="run", **QUICK)
    unlabelled = OTHER.drop(columns="age")
    second = learning_curves(FIRST, "age", external=unlabelled, out="run", **QUICK)
    assert (
        second.n_computed == 0 and second.external.empty and not Path("run/external.csv").exists()
    )
    a, b = (
        each.external_predictions.query("model == 'ridge'").predicted for each in (first, second)
    )
    np.testing.assert_allclose(a, b[:100], atol=1e-4)


@pytest.mark.parametrize("other", [OTHER, OTHER.drop(columns="site")])
def test_a_new_site_is_said_to_get_the_pooled_mean(other):
    results = learning_curves(FIRST, "age", external=other, confounds="site", **QUICK)
    assert "site that training never saw" in str(results.answer())
    assert score(results, "ridge", "r").score > 0.6


@pytest.mark.parametrize("confounds", [None, "site"])
def test_classes_are_matched_by_name(confounds):
    options = QUICK | {"models": "logistic", "confounds": confounds}
    results = learning_curves(FIRST, "sex", external=OTHER, **options)
    assert score(results, "logistic", "auc").low > 0.7
    only_men = learning_curves(FIRST, "sex", external=OTHER[OTHER.sex == "M"], **options)
    assert (
        only_men.external_predictions.query("model == 'logistic'").predicted == "M"
    ).mean() > 0.6


def test_arrays_and_categories_can_be_tested_too():
    X, other = FIRST[MEASURES].to_numpy(), (OTHER[MEASURES].to_numpy(), OTHER.age.to_numpy())
    arrays = learning_curves(X, FIRST.age.to_numpy(), external=other, reduce="pca:2,8", **QUICK)
    assert score(arrays, "ridge", "r").score > 0.6
    by_sex = learning_curves(FIRST, "age", features="sex", external=OTHER, **QUICK)
    assert score(by_sex, "ridge", "r").score == pytest.approx(
        OTHER.age.corr(OTHER.sex == "M"), abs=1e-4
    )


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (OTHER.drop(columns=MEASURES[:2]), "lacks 2 of the features: lh_r0_volume, lh_r1_volume"),
        (OTHER.assign(subject=OTHER.subject - 3710), "10 ids of the external cohort"),
        (FIRST.assign(subject=FIRST.subject + 5000), "the very features"),
        (OTHER.assign(lh_r3_volume=OTHER.lh_r3_volume + 1000), "lh_r3_volume lie far outside"),
        (OTHER.assign(age="old"), "Here age holds old"),
    ],
)
def test_a_cohort_that_cannot_test_is_refused_before_any_work(other, cause):
    with pytest.raises(InputError, match=cause):
        learning_curves(FIRST, "age", external=other, out="run", **QUICK)
    assert not Path("run").exists()


def test_four_of_rbcs_studies_predict_the_fifth_as_scikit_learn_does(real_data):
    *four, fifth = sorted((real_data / "rbc").glob("*_sa_*"), key=lambda path: "nki" in path.name)
    results = learning_curves(four, "age", external=fifth, **QUICK)
    first, other = (pd.concat(pd.read_csv(p, sep="\t") for p in each) for each in (four, [fifth]))
    expected = by_scikit_learn(results, first, other, list(first.filter(like="7Networks")))
    assert score(results, "ridge", "r2").score == pytest.approx(
        r2_score(other.age, expected), abs=0.01
    )
    assert score(results, "ridge", "r").score == pytest.approx(
        np.corrcoef(other.age, expected)[0, 1], abs=0.01
    )
