import numpy as np
import pandas as pd
import pytest
from made_up_results import made_up
from scipy import stats

from braincurves import Results, learning_curves
from braincurves.book.cost import cost_in_words
from braincurves.data.simulate import partly_nonlinear, three_scanners
from braincurves.protocol.intervals import Interval
from braincurves.results.laws import power_law, saturating_law
from braincurves.results.verdict import judge

SIZES = np.array([25, 50, 100, 200, 400, 700])
FAMILIES = {"baseline": "baseline", "ridge": "linear", "lasso": "linear", "krr-rbf": "kernel"}


@pytest.fixture(scope="module")
def run():
    X, y = partly_nonlinear(1000, 0.4, 0)
    return learning_curves(X, y, models="baseline", sizes=30, splits=1).run


def invented(run, sizes=SIZES, splits=10, noise=0.005, **curves):
    """Results whose test scores follow the given curves of the training size."""
    rng = np.random.default_rng(0)
    rows = [
        (model, FAMILIES[model], n, split, curve(n), curve(n) + noise * rng.standard_normal())
        for name, curve in {"baseline": lambda n: 0, **curves}.items()
        for model in [name.replace("_", "-")]
        for n in sizes
        for split in range(splits)
    ]
    columns = ["model", "family", "n_train", "split", "val_score", "test_score"]
    scores = pd.DataFrame(rows, columns=columns).assign(fold_scores=None, fold_choice_scores=None)
    return Results(scores, run)


def rising(n):
    return 0.7 - 2 * n**-0.5


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.001, 0.005, "better"),
        (-0.2, -0.001, "worse"),
        (-0.009, 0.009, "equivalent"),
        (-0.001, 0.02, "inconclusive"),
    ],
)
def test_the_four_verdicts(low, high, verdict):
    assert judge(Interval((low + high) / 2, low, high), margin=0.01) == verdict


def test_the_interval_is_corrected_and_models_are_chosen_on_validation(run):
    results = invented(run, ridge=rising, lasso=lambda n: 0.1, krr_rbf=rising)
    scores = results.scores
    scores.loc[scores.model == "lasso", "test_score"] = 0.99
    last = scores[scores.n_train == 700].pivot(index="split", columns="model", values="test_score")
    gains = last["krr-rbf"] - last["ridge"]
    error = gains.std() * np.sqrt(1 / 10 + 1.25 * 150 / 850)
    row = results.verdict().iloc[-1]
    assert (row.low, row.high) == pytest.approx(stats.t.interval(0.95, 9, gains.mean(), error))


@pytest.mark.parametrize(
    ("gain", "noise", "words"),
    [
        (0.1, 0.005, "Kernel models beat linear models by"),
        (0.005, 0.001, "too little to matter"),
        (-0.1, 0.005, "do worse"),
        (0, 0.002, "equally well"),
        (0, 0.05, "any gain is at most"),
    ],
)
def test_the_headline_says_what_the_interval_does(run, gain, noise, words):
    results = invented(run, noise=noise, ridge=rising, krr_rbf=lambda n: rising(n) + gain)
    assert words in results.answer().headline


def test_without_skill_there_is_no_winner_and_no_forecast(run):
    results = invented(run, ridge=lambda n: -0.2, krr_rbf=lambda n: -0.01)
    assert "no model predicts y better than the baseline" in results.answer().headline
    assert set(results.verdict().verdict) == {"no skill"}
    assert results.forecast().empty


@pytest.mark.parametrize("options", [{"splits": 1, "krr_rbf": rising}, {}])
def test_one_split_or_one_family_has_no_verdict(run, options):
    results = invented(run, ridge=rising, **options)
    assert results.verdict().empty
    assert "no verdict" in results.answer().headline


def test_doubt_about_skill_is_not_worded_as_its_absence(run):
    results = invented(run, noise=0.1, ridge=lambda n: 0.02, krr_rbf=lambda n: 0.02)
    assert "cannot tell whether any model" in results.answer().headline


def test_an_inconclusive_answer_says_what_would_settle_it(run):
    results = invented(run, noise=0.03, ridge=rising, krr_rbf=lambda n: rising(n) + 0.02)
    row = results.final_verdict().iloc[0]
    needed = 2.04 * 1000 * ((row.high - row.difference) / row.difference) ** 2
    assert row.verdict == "inconclusive"
    assert f"about {float(f'{needed:.2g}'):,.0f} participants would settle it" in str(results)


def test_a_flat_forecast_is_not_worded_as_a_gain(run):
    assert "stay near 0.50" in invented(run, ridge=lambda n: 0.5).answer().outlook[-1]


def test_the_second_law_follows_a_curve_that_has_not_turned():
    def slow(n):
        return 0.5 + 0.4 * n / (n + 1000)

    at = np.array([2800.0])
    assert saturating_law(SIZES, slow(SIZES)[None], at, 0.5)[0] == pytest.approx(slow(at), abs=0.01)


def test_the_forecast_recovers_a_power_law(run):
    forecast = invented(run, ridge=rising).forecast()
    truth = rising(forecast.n_train)
    assert list(forecast.n_train) == [1050, 1400, 2100, 2800]
    assert truth.between(forecast.low, forecast.high).all()
    np.testing.assert_allclose(forecast.score, truth, atol=0.01)


def test_a_forecast_neither_passes_one_nor_falls():
    curves = np.array([np.linspace(0.1, 0.99, 6), np.linspace(0.6, 0.5, 6)])
    steep, falling = power_law(SIZES.astype(float), curves, np.array([700, 1e9]))
    assert steep[0] < steep[1] <= 1
    assert falling[0] == falling[1]


@pytest.mark.parametrize("sizes", [SIZES[:4], np.arange(300, 800, 100)])
def test_a_short_curve_is_not_extrapolated(run, sizes):
    results = invented(run, sizes, ridge=rising)
    assert results.forecast().empty
    assert "5 training sizes that span a factor of 3" in results.answer().outlook[-1]


def test_the_headline_warns_of_a_site_that_predicts_the_target():
    data = three_scanners(200, np.random.default_rng(0))
    frame = pd.DataFrame(data["X"]).assign(site=data["site"], score=data["y"])
    options = {"models": "ridge,krr-rbf", "sizes": 100, "profile": "quick", "jobs": 1}
    assert "Site alone" in learning_curves(frame, "score", **options).answer().headline
    controlled = learning_curves(frame, "score", confounds="site", **options)
    assert "Site alone" not in controlled.answer().headline
    assert controlled.run.control("confounds").score > 0.8
    sexed = frame.assign(sex=["F", "M"] * 100)
    assert (
        "Site alone"
        in learning_curves(sexed, "score", confounds="sex", **options).answer().headline
    )


def test_ties_on_a_tiny_test_set_are_not_equivalence(run):
    tiny = run.model_copy(update={"classes": ("a", "b"), "holdout": 6})
    tied = invented(tiny, splits=3, noise=0, ridge=rising, krr_rbf=rising)
    assert set(tied.verdict().verdict) == {"inconclusive"}


def test_three_sites_give_the_interval_of_three_values():
    X, y = partly_nonlinear(300, 0.5, 0)
    options = {"models": "ridge", "sizes": 50, "jobs": 1}
    run = learning_curves(X, y, group=np.arange(300) % 3, **options).run
    values = np.arange(10.0)
    error = values.std(ddof=1) * np.sqrt(1 / 10 + 1.25 * 200 / 100)
    assert run.interval(values, 50)[1:] == pytest.approx(stats.t.interval(0.95, 2, 4.5, error))


def test_a_familys_cost_leaves_out_the_first_splits_imports():
    words = cost_in_words(made_up())
    assert "linear models take 0.96 s. Kernel models take 20 times as long" in words
    assert "already reach that linear score at a size of 30" in words
    assert "no linear model" in cost_in_words(made_up({"krr-rbf": ("kernel", 0.7)}))


def test_a_negative_r2_on_new_sites_is_explained():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(4), 50)
    X, y = rng.normal(size=(200, 3)), 5 * site + rng.normal(size=200)
    options = {"models": "ridge", "sizes": 60, "splits": 3, "jobs": 1}
    explanation = "groups that it has not seen"
    assert explanation in str(learning_curves(X, y, group=site, **options))
    assert explanation not in str(learning_curves(X, y, **options))


def test_a_loss_by_quick_networks_is_not_left_standing_alone():
    models = {"ridge": ("linear", 0.6), "mlp": ("deep", 0.3)}
    assert "only briefly" in str(made_up(models, options={"profile": "quick"}))
    assert "only briefly" not in str(made_up(models))
