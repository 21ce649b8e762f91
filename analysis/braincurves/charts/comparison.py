"""Nonlinear families against the linear one, and feature sets against each other."""

import altair as alt
import pandas as pd

from braincurves.charts import style
from braincurves.charts.learning import panels
from braincurves.core.errors import InputError
from braincurves.results.comparison import Comparison
from braincurves.results.results import Results
from braincurves.results.scores import By

_TOOLTIP = (
    ("family", "Family", ""),
    ("n_train", "Training size", ",d"),
    ("difference", "Gain over linear", "+.3f"),
    ("low", "95% interval from", "+.3f"),
    ("high", "95% interval to", "+.3f"),
    ("verdict", "Verdict", ""),
)


def gains(results: Results) -> alt.LayerChart:
    """Each nonlinear family's score minus the linear family's, at each training size."""
    table, margin = results.verdict(), results.run.options["margin"]
    if table.empty:
        raise InputError(
            "There are no gains to draw. A verdict needs a linear model, a nonlinear one and two "
            "or more splits."
        )
    domain = _gain_domain(table, margin)
    series = style.Series.of_families(table.family)

    def y(column: str) -> alt.Y:
        return alt.Y(
            f"{column}:Q",
            title=f"Gain in {results.run.score_name}",
            scale=alt.Scale(domain=domain, nice=False),
            axis=alt.Axis(tickCount=6),
        )

    shift = series.side_by_side(7)
    base = alt.Chart().encode(x=style.size_axis(table.n_train))
    layers = [
        alt.Chart()
        .transform_sample(1)
        .mark_rect(color=style.GREY, opacity=0.22, aria=False)
        .encode(y=alt.datum(-margin), y2=alt.datum(margin)),
        alt.Chart().transform_sample(1).mark_rule(aria=False).encode(y=alt.datum(0)),
        base.mark_line(clip=True, strokeWidth=1, xOffset=shift, aria=False).encode(
            y=y("difference"), **series.lines()
        ),
        base.mark_rule(clip=True, strokeWidth=2, xOffset=shift).encode(
            y=y("low"), y2="high:Q", **series.lines()
        ),
        base.mark_point(
            filled=True, opacity=1, size=110, strokeWidth=1.3, xOffset=shift, clip=True
        ).encode(
            y=y("difference"),
            fillOpacity=style.FILLED_IF_CLEAR,
            tooltip=style.tooltips(*_TOOLTIP),
            **series.points(),
        ),
    ]
    key = f"{style.INTERVAL_KEY} A gain within the grey ±{margin:g} hardly matters."
    if not table.difference.between(*domain).all():
        key += " Some points lie beyond the axis."
    notes = [style.provenance(results), key]
    return style.finish(style.Layers(table, layers), "Gain over the best linear model", notes, 240)


def set_curves(comparison: Comparison, target: str, by: By = "family") -> alt.FacetChart:
    """A panel for each feature set."""
    sets = comparison.sets_of(target)
    first = next(iter(sets.values()))
    note = f"{first.run.n_participants:,} participants.{style.haste(first)}"
    return panels(sets, f"Predicting {style.subject(first)}", note, by)


def _gain_domain(table: pd.DataFrame, margin: float) -> list[float]:
    """Every interval, unless those at tiny sizes would flatten the ones at the largest."""
    last = table[table.n_train == table.n_train.max()]
    reach = max(0.25, 1.5 * last[["low", "high"]].abs().max(axis=None))
    low, high = max(table.low.min(), -reach), min(table.high.max(), reach)
    return style.padded(min(low, -2 * margin), max(high, 2 * margin))
