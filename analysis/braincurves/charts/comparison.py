"""Nonlinear families against the linear one: by size, and across studies."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import altair as alt
import pandas as pd

from braincurves.charts import style
from braincurves.errors import InputError
from braincurves.scoring import METRIC_LABELS

if TYPE_CHECKING:
    from braincurves.results import Results

_NO_VERDICT = "A verdict needs a linear model, a nonlinear one and two or more splits."
_TOOLTIP = (
    ("family", "Family", ""),
    ("n_train", "Training size", ",d"),
    ("difference", "Gain over linear", "+.3f"),
    ("low", "95% interval from", "+.3f"),
    ("high", "95% interval to", "+.3f"),
    ("verdict", "Verdict", ""),
)
_ROW_PIXELS = 20


def gains(results: "Results") -> alt.LayerChart:
    """Each nonlinear family's score minus the linear family's, at each training size."""
    table, margin = results.verdict(), results.run.options["margin"]
    if table.empty:
        raise InputError(f"There are no gains to draw. {_NO_VERDICT}")
    domain = _gain_domain(table, margin)
    series = style.Series("family", dict(zip(table.family, table.family, strict=True)))

    def y(column: str) -> alt.Y:
        return alt.Y(
            f"{column}:Q",
            title=f"Gain in {results.run.scored_on} {METRIC_LABELS[results.run.metric]}",
            scale=alt.Scale(domain=domain, nice=False),
            axis=alt.Axis(tickCount=6),
        )

    shift = alt.ExprRef(f"7 * (indexof(domain('color'), datum.family) - {len(series.names) - 1}/2)")
    base = alt.Chart(table).encode(x=style.size_axis(table.n_train))
    off_scale = (alt.datum.difference < domain[0]) | (alt.datum.difference > domain[1])
    layers = [
        alt.Chart()
        .mark_rect(color=style.GREY, opacity=0.22, aria=False)
        .encode(y=alt.datum(-margin), y2=alt.datum(margin)),
        alt.Chart().mark_rule(aria=False).encode(y=alt.datum(0)),
        base.mark_line(clip=True, strokeWidth=1, xOffset=shift, aria=False).encode(
            y=y("difference"), **series.lines()
        ),
        base.mark_rule(clip=True, strokeWidth=2, xOffset=shift).encode(
            y=y("low"), y2="high:Q", tooltip=style.tooltips(*_TOOLTIP), **series.lines()
        ),
        base.transform_calculate(shown=f"clamp(datum.difference, {domain[0]}, {domain[1]})")
        .mark_point(filled=True, size=80, strokeWidth=1, xOffset=shift)
        .encode(
            y=y("shown"),
            fillOpacity=alt.when(off_scale).then(alt.value(0)).otherwise(alt.value(1)),
            tooltip=style.tooltips(*_TOOLTIP),
            **series.points(),
        )
        .add_params(series.picked),
    ]
    key = f"Means with 95% intervals. The grey band, ±{margin:g}, counts as no difference."
    if not table.difference.between(*domain).all():
        key += " Hollow markers lie beyond the axis."
    notes = [style.provenance(results), key]
    return style.finish(layers, "Gain over the best linear model", notes, height=260)


def _gain_domain(table: pd.DataFrame, margin: float) -> list[float]:
    """Every interval, unless those at tiny sizes would flatten the ones at the largest."""
    last = table[table.n_train == table.n_train.max()]
    reach = max(0.25, 1.5 * last[["low", "high"]].abs().max(axis=None))
    low, high = max(table.low.min(), -reach), min(table.high.max(), reach)
    return style.padded(min(low, -2 * margin), max(high, 2 * margin))


def verdicts(studies: Mapping[str, "Results"]) -> alt.LayerChart:
    """A forest plot of each study's gains at its largest size. The keys label the studies."""
    headings, table = _forest_rows(studies)
    widest = table.margin.max()
    domain = style.padded(min(table.low.min(), -2 * widest), max(table.high.max(), 2 * widest))
    n_rows = max(table.row.max(), headings.row.max()) + 1
    series = style.Series("family", dict(zip(table.family, table.family, strict=True)))

    def x(column: str) -> alt.X:
        return alt.X(
            f"{column}:Q",
            title="Gain over the best linear model",
            scale=alt.Scale(domain=domain, nice=False),
            axis=alt.Axis(tickCount=6, grid=False, labelOverlap=True, labelSeparation=6),
        )

    def y(column: str) -> alt.Y:
        return alt.Y(f"{column}:Q", scale=alt.Scale(domain=[n_rows, 0], nice=False), axis=None)

    rows = alt.Chart(table).encode(y=y("row"))
    strips = (
        alt.Chart(table)
        .transform_calculate(top="datum.row - 0.5", bottom="datum.row + 0.5", under="-datum.margin")
        .encode(y=y("top"), y2="bottom:Q")
    )
    # Headings lie above their rows, so that long names take no width from the intervals.
    heading = alt.Chart(headings).encode(x=alt.value(0), y=y("row"))
    limit = alt.ExprRef("width + 70")
    tooltip = style.tooltips(("study", "Study", ""), *_TOOLTIP)
    layers = [
        strips.mark_rect(color=style.GREY, opacity=0.08, aria=False),
        strips.mark_rect(color=style.GREY, opacity=0.25, aria=False).encode(
            x=x("under"), x2="margin:Q"
        ),
        strips.mark_rule(aria=False).encode(x=alt.datum(0)),
        heading.mark_text(
            align="left", dy=-13, fontSize=12.5, fontWeight="bold", limit=limit
        ).encode(text="study:N"),
        heading.mark_text(align="left", dy=1, opacity=0.75, limit=limit).encode(text="about:N"),
        rows.mark_rule(strokeWidth=2.2).encode(
            x=x("low"), x2="high:Q", tooltip=tooltip, **series.lines()
        ),
        rows.mark_point(filled=True, size=95)
        .encode(x=x("difference"), tooltip=tooltip, **series.points())
        .add_params(series.picked),
        rows.mark_text(align="left", dx=8).encode(x=alt.value("width"), text="verdict:N"),
    ]
    notes = [
        "Held-out score at each study's largest training size: means with 95% intervals. "
        "The grey band counts as no difference."
    ]
    title = "Do nonlinear models beat linear ones?"
    return style.finish(layers, title, notes, height=round(n_rows * _ROW_PIXELS))


def _forest_rows(studies: Mapping[str, "Results"]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A heading for each study and a row for each of its families, numbered down the chart."""
    headings, rows, row = [], [], 1.2
    for label, results in studies.items():
        run, largest = results.run, results.scores.n_train.max()
        found = results.final_verdict()
        about = f"{METRIC_LABELS[run.metric]} at a training size of {largest:,}"
        headings.append((label, f"{about}: no verdict" if found.empty else about, row))
        for verdict in found.to_dict("records"):
            row += 1
            rows.append({"study": label, **verdict, "margin": run.options["margin"], "row": row})
        row += 2.2
    if not rows:
        raise InputError(f"No study has a verdict to draw. {_NO_VERDICT}")
    return pd.DataFrame(headings, columns=["study", "about", "row"]), pd.DataFrame(rows)
