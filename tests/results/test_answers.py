"""The parts of an answer agree, and a win is put down to its cause."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from typer.testing import CliRunner

from braincurves import InputError, cli, learning_curves, load
from braincurves.book.simulations.causes import CAUSES, planted_cohort
from braincurves.data.simulate import invented_cohort, partly_nonlinear
from braincurves.protocol.intervals import Interval
from braincurves.report.methods import methods_paragraph
from braincurves.results.explanations import sufficient_controls
from braincurves.results.pooling import pooled
from braincurves.results.scores import mean_scores


@pytest.mark.parametrize("cause", CAUSES)
def test_a_planted_cause_is_named(cause):
    cohort = planted_cohort(cause, 800, seed=100)
    options = {"models": "ridge,krr-rbf", "single_size": True, "splits": 8, "jobs": 1}
    results = learning_curves(cohort, "score", **options)
    verdict = results.verdict().iloc[0]
    assert verdict.verdict == "better"
    assert CAUSES[cause] in verdict.explained_by.split(",")
    assert ("is not explained" in results.answer().verdict) == (cause == "an interaction")
    assert list(results.explanations().control) == [
        "curved target",
        "curved measures",
        "site",
        "all",
    ]


def test_controls_are_kept_and_follow_the_option(tmp_path):
    cohort = planted_cohort("a curved target", 500, seed=100)
    options = {"models": "ridge,krr-rbf", "single_size": True, "splits": 6, "jobs": 1}
    results = learning_curves(cohort, "score", out=tmp_path, **options)
    pd.testing.assert_frame_equal(load(tmp_path).verdict(), results.verdict())
    written = pd.read_csv(tmp_path / "explanations.csv")
    pd.testing.assert_frame_equal(written, results.explanations())
    learning_curves(cohort, "score", out=tmp_path, explain="never", **options)
    assert (
        load(tmp_path).explanations().empty and load(tmp_path).verdict().explained_by.eq("").all()
    )
    X, y = partly_nonlinear(200, 0.5, 0)
    assert learning_curves(X, y, **options).explanations().empty
    always = learning_curves(X, y, explain="always", **options)
    assert len(always.explanations()) == 3 and always.verdict().explained_by.item() == ""


@pytest.mark.parametrize(
    ("left", "named"),
    [
        ({"site": (0.04, 0), "all": (0, 0)}, ["site"]),
        ({"site": (0.06, 0), "all": (0, 0)}, ["all"]),
        ({"site": (0.04, 0.02), "all": (0.04, 0.02)}, []),
    ],
)
def test_a_control_must_halve_the_gain_and_leave_none_that_is_clear(left, named):
    rows = [(control, *values) for control, values in left.items()]
    table = pd.DataFrame(rows, columns=["control", "difference", "low"])
    assert sufficient_controls(table, won_by=0.1, margin=0.01) == named


def drawn_study(seed, folder):
    """An invented cohort, with a random choice of target and options."""
    rng = np.random.default_rng(seed)
    people, volumes = invented_cohort(int(rng.choice([100, 160, 240])), seed)
    n = len(people)
    people["site"] = (people.family % 5).map("site {}".format)
    people["noise"] = rng.standard_normal(n)
    people["bent"] = ((volumes["Left-Thalamus"] - 4000) / 400) ** 2 + 0.3 * people.noise
    people["band"] = pd.qcut(people.age, 3, labels=["young", "middle", "old"]).astype(str)
    people["weight"] = rng.normal(70, 9, n)
    people["session"] = volumes["session"] = "first"
    target = rng.choice(["age", "noise", "bent", "band", "sex"])
    people.loc[: rng.integers(3) - 1, target] = np.nan
    (folder / "withdrawn.txt").write_text("sub-0050\n")
    choices = {
        "confounds": [None, None, "site", "weight", "site,weight"],
        "group": [None, "none", "site"],
        "visit": [None, "first"],
        "exclude_ids": [None, folder / "withdrawn.txt"],
        "reduce": [None, None, "pca:3,6"],
        "permute": [False, False, False, True],
        "single_size": [False, False, True],
        "splits": [None, 2, 6],
        "margin": [0.01, 0.1],
    }
    options = {name: values[rng.integers(len(values))] for name, values in choices.items()}
    models = "lda,svm-rbf" if target in ("band", "sex") else "ridge,krr-rbf"
    return [people, volumes], str(target), options | {"models": models, "profile": "quick"}


@pytest.mark.parametrize("seed", range(12))
def test_the_parts_of_an_answer_never_disagree(seed, tmp_path):
    tables, target, options = drawn_study(seed, tmp_path)
    results = learning_curves(tables, target, jobs=1, **options)
    answer, verdict, forecast = (
        results.answer(),
        results.final_verdict().iloc[0],
        results.forecast(),
    )

    no_skill = "than the baseline" in answer.verdict
    if no_skill:
        assert set(results.verdict().verdict) == {"no skill"} and forecast.empty
    else:
        assert forecast.empty == options["single_size"]
    assert ("beat linear models" in answer.verdict) == (verdict.verdict == "better")
    assert ("do worse, by" in answer.verdict) == (verdict.verdict == "worse")
    assert ("seems to be explained" in answer.verdict) <= bool(verdict.explained_by)

    means = mean_scores(results.scores, results.run, "model").merge(
        results.scores[["model", "family"]].drop_duplicates()
    )
    last = means[means.n_train == means.n_train.max()].set_index("family").score
    assert last["kernel"] - last["linear"] == pytest.approx(verdict.difference, abs=1e-9)
    assert last["linear"] + verdict.high <= 1 + 1e-9
    for table in (means, forecast):
        assert (table.low <= table.score).all() and (table.score <= table.high).all()
        assert (table.high <= 1).all() and (not results.run.classes or (table.low >= 0).all())
    start = forecast.model.map(means.groupby("model").score.last())
    assert (forecast.score >= start - 1e-9).all()
    assert (forecast.participants > forecast.n_train).all()
    for before, after in re.findall(r"go from (\S+) to (\S+)", str(answer).replace("−", "-")):
        assert float(after) - float(before) >= options["margin"] - 0.001

    methods, confounds = methods_paragraph(results), options["confounds"] or ""
    facts = {
        "stratified": options["group"] == "none",
        "the same family": options["group"] is None,
        "spline of weight": "weight" in confounds,
        "indicator for each level": "site" in confounds,
        "slope for each level": "site" in confounds and not results.run.classes,
        "overlap weights": bool(confounds and results.run.classes),
        "Only visit first": options["visit"] is not None,
        "list of ids to exclude": options["exclude_ids"] is not None,
        f"with no {target}": tables[0][target].isna().any(),
        "principal components": options["reduce"] is not None,
        "shuffled": options["permute"],
        "extrapolated": not forecast.empty,
        "A control explained": not results.explanations().empty,
    }
    assert {phrase: phrase in methods for phrase in facts} == facts


def test_plan_gives_participants_to_recruit(tmp_path):
    X, y = partly_nonlinear(300, 0.5, 0, n_features=60)
    results = learning_curves(X, y, models="ridge", out=tmp_path, jobs=1)
    last = results.forecast().iloc[-1]
    assert (last.n_train, last.participants) == (840, 1200)
    needed = results.participants_needed(r2=last.score).iloc[0]
    assert needed.low < needed.participants == pytest.approx(1200, rel=0.01)
    assert results.participants_needed(r=last.score**0.5).participants[0] == needed.participants
    assert results.participants_needed(r=0.2).participants[0] < 300
    assert results.participants_needed(r=0.99).participants[0] == np.inf

    def plan(goal):
        return CliRunner().invoke(cli.app, ["plan", str(tmp_path), "--reach", goal])

    assert "ridge: about 1,200 participants" in plan(f"r2={last.score:.5f}").output
    for goal, cause in {
        "0.3": "Write r=0.3",
        "accuracy=.7": "scored by R²",
        "r=30": "0 and 1",
    }.items():
        assert isinstance(error := plan(goal).exception, InputError) and cause in str(error)


def test_without_skill_a_plan_has_only_its_lower_end():
    X, y = partly_nonlinear(200, 0, 0)
    needed = learning_curves(X, y, models="ridge", jobs=1).participants_needed(r=0.4).iloc[0]
    assert 200 < needed.low < np.inf == needed.participants == needed.high


@pytest.mark.parametrize("n_classes", [0, 2, 10])
def test_a_cohort_of_100_gets_a_forecast(n_classes):
    rng = np.random.default_rng(0)
    y = np.arange(100) % n_classes if n_classes else rng.standard_normal(100)
    X = 4 * (np.eye(n_classes)[y] if n_classes else y[:, None]) + rng.standard_normal(
        (100, n_classes or 3)
    )
    results = learning_curves(X, y, models="logistic" if n_classes else "ridge", jobs=1)
    assert results.forecast().participants.max() == 400


def test_equally_precise_cohorts_pool_to_a_t_interval():
    means = np.array([0.0, 0.05, 0.12, 0.2])
    found = pooled([Interval(mean, mean - 0.01, mean + 0.01) for mean in means])
    assert found[1:] == pytest.approx(stats.t.interval(0.95, 3, means.mean(), stats.sem(means)))


def test_cohorts_that_agree_by_luck_are_no_surer_than_their_errors():
    precise, vague = Interval(0.05, 0.04, 0.06), Interval(0.051, -0.15, 0.25)
    found = pooled([precise, vague, vague])
    assert found.mean == pytest.approx(0.05, abs=1e-4) and found.low < 0.04


def test_a_control_that_outgrows_the_memory_does_not_cost_the_answer(monkeypatch, capsys):
    def fits(cells, dataset):
        return "curved measures" not in cells[0].controls

    monkeypatch.setattr("braincurves.engine.run.fits_in_memory", fits)
    options = {"models": "ridge,krr-rbf", "single_size": True, "splits": 2, "explain": "always"}
    results = learning_curves(*partly_nonlinear(100, 0.5, 0), **options)
    assert list(results.explanations().control) == ["curved target"]
    assert "'curved measures' needs more memory" in capsys.readouterr().err
