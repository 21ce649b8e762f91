"""Many studies' verdicts in one chart."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from braincurves.charts import style
from braincurves.charts.comparison import NO_VERDICT, TOOLTIP
from braincurves.core.errors import InputError
from braincurves.core.scoring import METRIC_LABELS
from braincurves.results.results import Results

_ROW_PIXELS = 20


def verdicts(studies: Mapping[str, Results]) -> alt.LayerChart:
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
    tooltip = style.tooltips(("study", "Study", ""), *TOOLTIP)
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


def _forest_rows(studies: Mapping[str, Results]) -> tuple[pd.DataFrame, pd.DataFrame]:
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
        raise InputError(f"No study has a verdict to draw. {NO_VERDICT}")
    return pd.DataFrame(headings, columns=["study", "about", "row"]), pd.DataFrame(rows)
