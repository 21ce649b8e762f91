"""Models side by side at one training size, and the luck of the best of them."""

import altair as alt
import pandas as pd

from braincurves.charts import style


def error_removed(errors: pd.DataFrame, title: str, note: str) -> alt.LayerChart:
    """A row for each model of `guerdan.error_table`: its gain over predicting the mean."""
    table = errors[errors.model != "baseline"]
    table = table.assign(row=table.set + ": " + table.model)
    series = style.Series("family", dict(zip(table.family, table.family, strict=True)))
    tooltip = style.tooltips(
        ("row", "Model", ""),
        ("gain", "Gain", ".1%"),
        ("low", "Low", ".1%"),
        ("high", "High", ".1%"),
    )
    rows = alt.Chart(table).encode(
        y=alt.Y("row:N", sort=list(table.row), title=None), tooltip=tooltip
    )
    axis = alt.Axis(format="%", tickCount=6, labelOverlap=True)

    def x(column: str) -> alt.X:
        return alt.X(f"{column}:Q", title="Share of the mean prediction's error removed", axis=axis)

    points = rows.mark_point(filled=True, size=95).encode(x=x("gain"), **series.points())
    layers = [
        alt.Chart(table.head(1)).mark_rule(aria=False).encode(x=alt.datum(0)),
        rows.mark_rule(strokeWidth=2.2).encode(x=x("low"), x2="high:Q", **series.lines()),
        points.add_params(series.picked),
    ]
    return style.finish(layers, title, [note], height=20 * len(table))


def lucky_winners(chances: pd.DataFrame, title: str, note: str) -> alt.LayerChart:
    """The chance of a result by luck against the number of people, for each kind of model."""
    series = style.Series(
        "models", dict(zip(chances.models.unique(), ("deep", "linear"), strict=True))
    )
    base = alt.Chart(chances).encode(
        x=alt.X(
            "people:Q",
            title="People in the validation set (log scale)",
            scale=alt.Scale(type="log", nice=False, padding=14),
            axis=alt.Axis(values=chances.people.unique().tolist(), labelOverlap="greedy"),
        ),
        y=alt.Y("chance:Q", title="Chance of so good a winner", axis=alt.Axis(format="%")),
        tooltip=style.tooltips(("people", "People", ","), ("chance", "Chance", ".1%")),
    )
    points = base.mark_point(filled=True, size=70).encode(**series.points())
    layers = [base.mark_line().encode(**series.lines()), points.add_params(series.picked)]
    return style.finish(layers, title, [note], height=280)
