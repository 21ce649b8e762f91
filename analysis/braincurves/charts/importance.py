"""The features that go most strongly with the predictions."""

import altair as alt

from braincurves.charts import style
from braincurves.core.errors import InputError
from braincurves.results.results import Results

_MOST_SHOWN = 15
_AXIS = "Covariance with the prediction"


def importance(results: Results) -> alt.LayerChart:
    """Each family's importance, for the features in which any family's is largest."""
    table = results.importance
    if table.empty:
        raise InputError("These results hold no importance. It needs a test set, and its data.")
    sizes = table.importance.abs().groupby(table.feature, sort=False).max()
    strongest = sizes.nlargest(_MOST_SHOWN).index.tolist()
    table = table[table.feature.isin(strongest)]
    series = style.Series.of_families(table.family)
    shift = series.side_by_side(6)
    # A long name keeps its hemisphere, which comes first, and its region, which comes last.
    cut = "slice(datum.label, 0, 3) + '…' + slice(datum.label, -26)"
    label = f"length(datum.label) > 30 ? {cut} : datum.label"
    axis = alt.Axis(labelExpr=label, labelLimit=0, grid=True, ticks=False, domain=False)
    base = alt.Chart().encode(y=alt.Y("feature:N", sort=strongest, title=None, axis=axis))
    x = alt.X("importance:Q", title=_AXIS, axis=alt.Axis(tickCount=4))
    tooltip = style.tooltips(
        ("feature", "Feature", ""),
        ("family", "Family", ""),
        ("importance", "Importance", "+.3f"),
        ("low", "95% interval from", "+.3f"),
        ("high", "95% interval to", "+.3f"),
    )
    layers = [
        alt.Chart().transform_sample(1).mark_rule(aria=False).encode(x=alt.datum(0)),
        base.mark_rule(strokeWidth=1.5, yOffset=shift).encode(
            x=alt.X("low:Q", title=_AXIS), x2="high:Q", **series.lines()
        ),
        base.mark_point(filled=True, size=45, strokeWidth=1, yOffset=shift).encode(
            x=x, tooltip=tooltip, **series.points()
        ),
    ]
    notes = [style.provenance(results), "Means with 95% intervals."]
    height = len(strongest) * (12 + 6 * len(series.names))
    return style.finish(
        style.Layers(table, layers),
        f"Features that go with {style.subject(results)}",
        notes,
        height,
    )
