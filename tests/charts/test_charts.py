import json
import re
from base64 import b64decode
from dataclasses import replace
from html import escape

import altair as alt
import pandas as pd
import pytest
import vl_convert
from made_up_results import HOPELESS, SIZES, TIE, WIN, made_up

from braincurves.book import charts
from braincurves.book.gains import Gains
from braincurves.charts import embed, show
from braincurves.core.errors import InputError
from braincurves.protocol.intervals import mean_interval
from braincurves.results.record import Control

PUBLISHED = pd.DataFrame(
    {"model": ["ridge", "best"], "n_train": 2000, "score": [0.4, 0.9], "deviation": [0.02, None]}
)


def site(predictive):
    return Control(kind="site", columns=("site",), score=0.95, chance=0, predictive=predictive)


def rows(chart):
    datasets = embed.specification(chart)["datasets"].values()
    return pd.DataFrame([row for dataset in datasets for row in dataset if row])


def forest(studies):
    return charts.forest(Gains.of(studies).rows, "Gains", "Gain", "")


def drawn(chart):
    return vl_convert.vegalite_to_svg(embed.specification(chart))


def marker_encoding(chart):
    layers = embed.specification(chart)["layer"]
    return next(layer["encoding"] for layer in layers if "shape" in layer["encoding"])


@pytest.mark.parametrize(
    "make",
    [
        lambda: charts.curves(made_up(controls=[site(True)]), forecast=True, published=PUBLISHED),
        lambda: charts.curves(made_up(sizes=(100,)), forecast=True),
        lambda: charts.curves(made_up(splits=1)),
        lambda: charts.curves(made_up(splits=1, sizes=(100,), models={})),
        lambda: charts.gains(made_up()),
        lambda: charts.costs(made_up()),
        lambda: charts.panels({"a": made_up(controls=[site(True)]), "b": made_up(TIE)}, "Two", ""),
        lambda: charts.panels({"a": made_up(sizes=(100,))}, "One", "", "model"),
        lambda: forest({"win": made_up(), "one split": made_up(splits=1)}),
        lambda: forest({("a", "win"): made_up(), ("b", "tie"): made_up(TIE)}),
        lambda: charts.backtest(
            made_up().forecast().assign(population="a", last_known=0.3, observed=0.4)
        ),
    ],
)
def test_a_chart_is_valid_and_draws_with_a_legend(make):
    chart = make()
    svg = vl_convert.vegalite_to_svg(chart.to_dict(validate=True))
    assert svg.count('class="mark-group role-legend"') == 1
    assert "NaN" not in svg


def test_curves_hold_the_means_and_their_corrected_intervals_and_no_split():
    results = made_up()
    table = rows(charts.curves(results))
    scores = results.scores.query("model == 'ridge' and n_train == 960").test_score
    shown = table.query("family == 'linear' and n_train == 960")[["score", "low", "high"]]
    assert shown.iloc[0].tolist() == pytest.approx(mean_interval(scores, 210 / 1190))
    assert len(table) == 3 * len(SIZES)


def test_the_forecast_continues_each_curve_from_its_last_point():
    table = rows(charts.curves(made_up(), forecast=True)).query("kind == 'forecast'")
    assert table.groupby("family").n_train.agg(["min", "max"]).values.tolist() == [[960, 3840]] * 2


def test_one_disastrous_size_does_not_flatten_the_charts():
    results = made_up()
    scores = results.scores.copy()
    scores.loc[
        scores.eval("model == 'ridge' and n_train == 30 and split == 0"), "test_score"
    ] = -900
    results = replace(results, scores=scores)
    for chart in (charts.curves(results), charts.gains(results)):
        low, high = marker_encoding(chart)["y"]["scale"]["domain"]
        assert high - low < 1.5
        assert re.search("lie (below|beyond) the axis", drawn(chart))


def test_a_baseline_far_below_the_curves_is_named_instead_of_drawn():
    chart = charts.curves(made_up(TIE, sizes=(500, 1000)))
    assert "baseline" not in set(rows(chart).family)
    assert "The baseline, at 0.00, is below the axis." in drawn(chart)


def test_a_baseline_that_the_bands_reach_is_drawn():
    results = made_up(TIE, sizes=(500, 1000), splits=2)
    swing = 0.1 * (results.scores.split - 0.5) * (results.scores.model != "baseline")
    scores = results.scores.assign(test_score=results.scores.test_score + swing)
    chart = charts.curves(replace(results, scores=scores))
    assert rows(chart).low.min() < 0
    assert "baseline" in set(rows(chart).family)
    assert "is below the axis" not in drawn(chart)


def test_only_a_predictive_site_is_ruled_in():
    chart = charts.curves(made_up(controls=[site(True)]))
    assert "site alone" in drawn(chart)
    assert marker_encoding(chart)["y"]["scale"]["domain"][1] > 0.95
    assert "site alone" not in drawn(charts.curves(made_up(controls=[site(False)])))


def test_own_models_each_get_their_own_look_and_built_in_ones_keep_theirs():
    own = {f"mine {i}": (f, 0.5) for i, f in enumerate(["linear"] * 6 + ["trees", "deep"] * 2)}

    def looks(models):
        encoding = marker_encoding(charts.curves(made_up(models), by="model"))
        colours, shapes = encoding["color"]["scale"], encoding["shape"]["scale"]
        pairs = zip(colours["range"], shapes["range"], strict=True)
        return dict(zip(colours["domain"], pairs, strict=True))

    assert len(set(looks(own | WIN).values())) == len(own | WIN) + 1
    assert looks(own | WIN)["ridge"] == looks(WIN)["ridge"]


def test_the_forest_gives_each_studys_verdict_at_its_largest_size():
    studies = {"win": made_up(), "tie": made_up(TIE), "hopeless": made_up(HOPELESS)}
    table = rows(forest(studies))
    assert table.difference.tolist() == [r.verdict().difference.iloc[-1] for r in studies.values()]
    assert set(table.n_train) == {960}


@pytest.mark.parametrize(
    ("make", "remedy"),
    [
        (lambda: charts.gains(made_up(splits=1)), "two or more splits"),
        (lambda: charts.curves(made_up(), by="models"), "'family' or by 'model'"),
        (lambda: charts.curves(made_up(), published=PUBLISHED.assign(score=71.6)), "by 100"),
        (lambda: charts.curves(made_up(), published=PUBLISHED[["model"]]), "lack n_train"),
    ],
)
def test_what_cannot_be_drawn_is_refused(make, remedy):
    with pytest.raises(InputError, match=remedy):
        make()


@pytest.fixture
def displayed(monkeypatch):
    outputs = []
    monkeypatch.setattr("IPython.display.display", lambda output, **_: outputs.append(output))
    return outputs


def test_a_notebook_gets_the_answer_and_a_chart_that_needs_no_network(displayed, monkeypatch):
    monkeypatch.delenv("BRAINCURVES_BOOK", raising=False)
    show(made_up(target="<b>age"))
    answer, chart, _ = displayed
    assert "Kernel models beat linear models" in answer["text/html"]
    assert escape("<b>age") in answer["text/html"]
    assert b64decode(chart["image/png"]).startswith(b"\x89PNG")
    assert '"url"' not in json.dumps(chart)


def test_the_book_takes_any_altair_chart_with_its_data(displayed, monkeypatch):
    monkeypatch.setenv("BRAINCURVES_BOOK", "1")
    chart = alt.Chart(pd.DataFrame({"name": ["=1+1"], "n": [3]})).mark_bar().encode(x="n", y="name")
    charts.figure(chart, "a < b", alt='one "bar"')
    html = displayed[0]["text/html"]
    assert "a &lt; b" in html
    assert 'alt="one &#34;bar&#34;"' in html
    (view,) = json.loads(html.split('json">')[1].split("</script>")[0])
    assert view["csv"] == "name,n\n'=1+1,3\n"
