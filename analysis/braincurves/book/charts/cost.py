"""Scores against the computing that they took."""

import altair as alt
import numpy as np

from braincurves.book.cost import model_costs
from braincurves.charts import style
from braincurves.core.errors import capitalised
from braincurves.results.results import Results

_SHORTEST = 1e-4  # seconds are stored to this precision


def costs(results: Results) -> alt.LayerChart:
    """A line for each model through its training sizes, with the largest marked."""
    table = model_costs(results.scores).sort_values("n_train", kind="stable")
    table["seconds"] = table.seconds.clip(lower=_SHORTEST)
    largest = int(table.n_train.max())
    label = capitalised(results.run.score_name)
    series = style.Series("model", dict(zip(table.model, table.family, strict=True)))
    domain = style.padded(
        max(table.score.min(), min(table.score.max(), 0) - 0.25), table.score.max()
    )
    decades = 10.0 ** np.arange(-4, 7)
    base = alt.Chart().encode(
        x=alt.X(
            "seconds:Q",
            title="CPU seconds to tune on one split (log scale)",
            scale=alt.Scale(type="log", nice=False, padding=14),
            axis=alt.Axis(values=decades.tolist(), format=",~g", labelOverlap="greedy"),
        ),
        y=alt.Y("score:Q", title=label, scale=alt.Scale(domain=domain, nice=False)),
    )
    tooltip = style.tooltips(
        ("model", "Model", ""),
        ("n_train", "Training size", ",d"),
        ("seconds", "CPU seconds", ".3r"),
        ("score", label, ".3f"),
    )
    size = alt.when(alt.datum.n_train == largest).then(alt.value(150)).otherwise(alt.value(25))
    layers = [
        base.mark_line(clip=True, strokeWidth=1.2, aria=False).encode(
            order="n_train:Q", **series.lines()
        ),
        base.mark_point(clip=True, filled=True, strokeWidth=1).encode(
            size=size, tooltip=tooltip, **series.points()
        ),
    ]
    key = f"Each line runs through the training sizes. The large marker is at {largest:,}."
    title = f"The cost of predicting {style.subject(results)}"
    return style.finish(style.Layers(table, layers), title, [style.provenance(results), key], 300)
