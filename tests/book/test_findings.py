"""What the book says follows from the scores."""

import pytest
from made_up_results import HOPELESS, TIE, WIN, made_up

from braincurves.book import stored
from braincurves.book.controls import PooledGain, after_controls, wins_in_words
from braincurves.book.findings import Findings, is_tipped_by_leak
from braincurves.book.gains import Gains, cut_short, prediction_in_words, still_rising
from braincurves.protocol.intervals import Interval

LOSS = {"ridge": ("linear", 0.7), "krr-rbf": ("kernel", 0.4)}


def test_each_study_is_named_under_its_own_verdict():
    models = {"area": WIN, "volume": TIE, "noise": HOPELESS, "shape": LOSS}
    assert Gains.of({label: made_up(each) for label, each in models.items()}).in_words() == (
        "Kernel models beat linear models on area, by 0.28. "
        "They do worse than linear models on shape, by 0.28. "
        "They are not clearly better on volume, and any gain is under 0.01 (the upper 95% limit). "
        "Kernel models do not clearly beat guessing on noise."
    )


def test_gains_in_different_metrics_share_no_range():
    rows = Gains.of({label: made_up(WIN) for label in ("digits", "age", "IQ")}).rows
    mixed = Gains(rows.assign(metric=["accuracy", "R²", "R²"], difference=[0.09, 0.03, 0.05]))
    assert mixed.in_words().endswith("by 0.09 in accuracy and 0.03 to 0.05 in R².")
    assert mixed.where(metric="R²").in_words().endswith("by 0.03 to 0.05.")


@pytest.mark.parametrize(
    ("studies", "words"),
    [
        ([made_up(WIN)], "always better"),
        ([made_up(WIN), made_up(TIE)], "only sometimes better"),
        ([made_up(TIE)], "No nonlinear model is clearly better"),
        ([made_up(splits=1)], "no verdict"),
        ([made_up({"ridge": WIN["ridge"]})], "no verdict"),
    ],
)
def test_a_chapters_answer_follows_its_verdicts(studies, words):
    assert words in Gains.of(dict(zip("ab", studies, strict=False))).in_short("here")


def test_more_people_are_said_to_beat_another_model_only_where_they_do():
    assert "estimated gain is as large" in still_rising({"area": made_up(TIE)})
    assert "more than any" not in still_rising({"area": made_up(WIN)})
    assert still_rising({"area": made_up(HOPELESS)}) == ""


def test_a_score_without_skill_is_no_prediction():
    assert prediction_in_words(made_up(HOPELESS), "They", "IQ").startswith("They did not clearly")
    assert prediction_in_words(made_up(TIE), "They", "IQ").startswith("They predicted IQ (R² 0.4")


@pytest.mark.parametrize(
    ("before", "after", "is_explained"),
    [
        ((0.04, 0.02, 0.06), (0, -0.01, 0.01), True),
        ((0.04, -0.01, 0.09), (0, -0.01, 0.01), False),
        ((0.04, 0.02, 0.06), (0.01, 0.005, 0.015), False),
        ((0.04, 0.02, 0.06), (0.03, -0.01, 0.07), False),
        ((0.04, 0.02, 0.06), (0, -0.05, 0.05), False),
    ],
)
def test_a_gain_is_explained_only_if_it_was_clear_and_is_mostly_gone(before, after, is_explained):
    assert PooledGain(Interval(*before), Interval(*after), 3).is_explained == is_explained


def test_the_pooled_gain_lies_among_its_cohorts_and_no_sites_change_nothing(in_the_book):
    studies = {name: stored.stored_results(f"{name}-age") for name in ("abide", "ixi")}
    gains = after_controls(studies, pool=True).rows.set_index(["panel", "label"]).difference
    assert gains["none", "ixi"] < gains["none", "Average"] < gains["none", "abide"]
    assert gains["site", "ixi"] == gains["none", "ixi"]


def test_the_controls_are_told_only_for_a_family_that_won(in_the_book):
    results = stored.stored_results("connectomes-age")
    words = wins_in_words(results)
    site = results.explanations().query("family == 'deep' and control == 'site'").iloc[0]
    assert words.startswith("The gain of neural networks is") and "kernel" not in words
    assert words.endswith(f"to {site.high:+.3f}) after adjusting for site.")
    assert wins_in_words(made_up(TIE)) == ""


def test_networks_get_the_controls_only_where_they_ran(in_the_book):
    studies = {name: stored.stored_results(f"rbc-{name}-age") for name in ("area", "volume")}
    gains = after_controls(studies, family="deep").rows.set_index("panel")
    plain = studies["area"].final_verdict().set_index("family").difference
    assert set(gains.label) == {"area"} and len(gains) == 5
    assert gains.difference["none"] == plain["deep"] != plain["kernel"]


def test_a_gain_is_given_in_its_own_units_and_networks_are_placed():
    with_network = made_up({**TIE, "mlp": ("deep", 0.4)})
    gains = Gains.of({"area": with_network, "volume": made_up(WIN)})
    assert gains.in_short("here").endswith("by 0.28 in R².")
    assert gains.networks_ran_on().endswith("only on area.")
    assert gains.networks_ran_on("cortical {}").endswith("only on cortical area.")
    assert not gains.where(label="area").networks_ran_on()
    assert not gains.where(label="volume").networks_ran_on()


def test_a_leak_is_blamed_only_if_the_careful_split_had_no_win():
    def ways(together, split):
        return Gains.of({"families together": made_up(together), "twins split": made_up(split)})

    assert is_tipped_by_leak(ways(TIE, WIN))
    assert not any(is_tipped_by_leak(ways(*each)) for each in [(WIN, WIN), (TIE, TIE), (WIN, TIE)])


def test_the_front_page_claims_no_explanation_that_it_lacks():
    won = made_up(WIN)
    found = Findings({"digits": made_up(TIE)}, {"a": won}, {("age", "area"): won}, {}, {}, None)
    said = " ".join([found.answer, found.advice, *found.paragraphs()])
    assert "always better" in said
    assert not any(words in said for words in ("catch up", "little to gain", "detect a win"))


def test_networks_that_ran_out_of_epochs_are_counted():
    results = made_up({"ridge": ("linear", 0.5), "mlp": ("deep", 0.5)}, sizes=(500,), splits=4)
    assert cut_short([results], "this study") == ""
    results.scores.loc[results.scores.split == 0, "converged"] = False
    assert cut_short([results, results], "both").startswith("In both, 2 of 8 networks reached")
