"""One chart for all studies, which shows the study and size that its parameters name."""

import altair as alt
import pandas as pd

from braincurves.charts import style
from braincurves.results.results import Results
from braincurves.results.scores import mean_scores

# Intervals at tiny sizes would otherwise flatten the rest.
_BOUNDS = {"gain": (-0.3, 0.3), "score": (-0.25, 1)}
_AXES = {"gain": "Gain in accuracy or R²", "score": "Held-out accuracy or R²"}
_TITLES = {"gain": "Gain over the best linear model", "score": "Learning curves"}


def family_rows(results: Results) -> pd.DataFrame:
    """Each family's score and gain at each size: measure, family, n_train, mean, low, high."""
    columns = ["family", "n_train", "mean", "low", "high"]
    scores = mean_scores(results.scores, results.run, "family").rename(columns={"score": "mean"})
    gains = results.verdict().rename(columns={"difference": "mean"})[columns]
    tables = {"score": scores[scores.family != "baseline"].dropna(), "gain": gains}
    return pd.concat(table.assign(measure=name) for name, table in tables.items()).round(4)


def chosen_study(rows: pd.DataFrame, measure: str, study: str, size: int) -> alt.LayerChart:
    chosen = alt.param(name="study", value=study), alt.param(name="size", value=int(size))
    series = style.Series("family", dict(zip(rows.family, rows.family, strict=True)))
    lowest, highest = _BOUNDS[measure]
    shown = {
        f"{name}_shown": f"clamp(datum.{name}, {lowest}, {highest})"
        for name in ("mean", "low", "high")
    }
    x = alt.X(
        "n_train:Q",
        title="Training size (log scale)",
        scale=alt.Scale(type="log", nice=False, padding=20),
        axis=alt.Axis(format=",d", grid=False, labelOverlap="greedy", labelSeparation=8),
    )
    base = alt.Chart(rows).transform_filter("datum.study == study").transform_calculate(**shown)
    base = base.encode(x=x)

    def y(column: str) -> alt.Y:
        scale, axis = alt.Scale(zero=False, padding=8, nice=False), alt.Axis(tickCount=6)
        return alt.Y(f"{column}_shown:Q", title=_AXES[measure], scale=scale, axis=axis)

    shift = alt.ExprRef(f"6 * (indexof(domain('color'), datum.family) - {len(series.names) - 1}/2)")
    tooltip = style.tooltips(
        ("family", "Family", ""),
        ("n_train", "Training size", ",d"),
        ("mean", measure.capitalize(), ".3f"),
        ("low", "95% interval from", ".3f"),
        ("high", "95% interval to", ".3f"),
    )
    hollow = alt.when("datum.mean == datum.mean_shown").then(alt.value(1)).otherwise(alt.value(0))
    layers = [
        base.transform_filter("datum.n_train == size")
        .transform_aggregate(rows="count()", groupby=["n_train"])
        .mark_rule(color=style.GREY, opacity=0.2, strokeWidth=36, aria=False)
        .add_params(*chosen),
        base.mark_line(strokeWidth=1.2, xOffset=shift, aria=False).encode(
            y=y("mean"), **series.lines()
        ),
        base.mark_rule(strokeWidth=2, xOffset=shift).encode(
            y=y("low"), y2="high_shown:Q", **series.lines()
        ),
        base.mark_point(filled=True, size=80, strokeWidth=1, xOffset=shift)
        .encode(y=y("mean"), fillOpacity=hollow, tooltip=tooltip, **series.points())
        .add_params(series.picked),
    ]
    if measure == "gain":
        layers.insert(1, alt.Chart().mark_rule(aria=False).encode(y=alt.datum(0)))
    key = (
        f"Means with 95% intervals, cut off at −{-lowest} and {highest}; hollow markers lie "
        "beyond. The grey strip is the chosen size."
    )
    return style.finish(layers, _TITLES[measure], [key], height=240)
