"""Many estimates in one chart, each a marker with its interval."""

import altair as alt
import pandas as pd

from braincurves.charts import style
from braincurves.core.errors import capitalised

_AXIS_PIXELS, _LETTER_PIXELS = 22, 6.2


def forest(table: pd.DataFrame, title: str, axis: str, note: str) -> alt.TopLevelMixin:
    """`table` has label, family, difference, low and high. Its `panel` may name several panels."""
    table = table.filter(["panel", "label", "family", "n_train", "difference", "low", "high"])
    table = table.assign(label=table.label.map(capitalised))
    if "panel" in table:
        table = table.assign(panel=table.panel.map(capitalised))
    labels, series = list(table.label.unique()), style.Series.of_families(table.family)
    # One wide interval must not squeeze the rest.
    widths = table.high - table.low
    usual = table[widths <= 3.5 * widths.median()]
    low, high = pd.concat([table.difference, usual.low, usual.high]).agg(["min", "max"])
    domain = style.padded(min(low, -0.01), max(high, 0.01))
    scale = alt.Scale(domain=domain, nice=False)

    panels = list(table.panel.unique()) if "panel" in table else []
    count = 3 if len(panels) > 1 else 4  # crowded labels are thinned out, and 0 might go
    ticks = alt.Axis(tickCount=count, grid=False, labelOverlap=True, labelSeparation=4, format="~g")

    def x(column: str) -> alt.X:
        return alt.X(f"{column}:Q", title=axis, scale=scale, axis=ticks)

    weight = alt.ExprRef("datum.value == 'Average' ? 'bold' : 'normal'")
    names = alt.Axis(
        ticks=False, domain=False, grid=True, labelLimit=0, labelPadding=6, labelFontWeight=weight
    )
    rows = alt.Chart().encode(y=alt.Y("label:N", sort=labels, title=None, axis=names))
    tooltip = style.tooltips(
        ("label", "Study", ""),
        ("family", "Family", ""),
        ("difference", axis, ".3f"),
        ("low", "95% interval from", ".3f"),
        ("high", "95% interval to", ".3f"),
    )
    is_shared = table.duplicated(table.columns.intersection(["panel", "label"])).any()
    shift = series.side_by_side(8) if is_shared else 0
    marks = [
        alt.Chart().transform_sample(1).mark_rule(aria=False).encode(x=alt.datum(0)),
        rows.mark_rule(strokeWidth=1.6, yOffset=shift, clip=True).encode(
            x=x("low"), x2="high:Q", **series.lines()
        ),
        rows.mark_point(filled=True, opacity=1, size=70, strokeWidth=1.3, yOffset=shift).encode(
            x=x("difference"), fillOpacity=style.FILLED_IF_CLEAR, tooltip=tooltip, **series.points()
        ),
    ]
    notes = [f"{note} {style.INTERVAL_KEY}"]
    if table.low.min() < domain[0] or table.high.max() > domain[1]:
        notes[0] += " The longest lines are cut at the edge."
    height = alt.Step(13 + 8 * (len(series.names) if is_shared else 1))
    if len(panels) < 2:
        table = table.drop(columns="panel", errors="ignore")
        return style.finish(style.Layers(table, marks), title, notes, height)
    room = round(_AXIS_PIXELS + _LETTER_PIXELS * max(map(len, labels)))
    return style.finish_panels(style.Layers(table, marks), panels, title, notes, height, room)
