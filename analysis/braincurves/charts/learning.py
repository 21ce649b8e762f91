"""Learning curves and their forecast."""

from typing import TYPE_CHECKING

import altair as alt
import pandas as pd

from braincurves.charts import style
from braincurves.core.errors import InputError, listing
from braincurves.core.scoring import METRIC_LABELS
from braincurves.results import scores

if TYPE_CHECKING:
    from braincurves.results.results import Results

_PUBLISHED_COLUMNS = ["model", "n_train", "score", "deviation"]


def curves(
    results: "Results",
    *,
    forecast: bool = False,
    published: pd.DataFrame | None = None,
    title: str | None = None,
) -> alt.LayerChart:
    """Each model's mean held-out score against the training size.

    `published` marks a paper's values: model, n_train, score and deviation, on the scores' scale.
    """
    run, measured = results.run, mean_scores(results)
    parts = [measured]
    keys = ["Means with 95% intervals." if measured.low.notna().any() else "One split only."]
    if forecast and not (ahead := results.forecast()).empty:
        last = measured[measured.model.isin(ahead.model)].groupby("model").tail(1)
        parts.append(pd.concat([last, ahead.drop(columns="participants")]).assign(kind="forecast"))
        keys.append("Dashed: forecast.")
    if published is not None and not published.empty:
        parts.append(_published_rows(published))
        keys.append("Rings: published means ± deviation.")
    table = pd.concat(parts, ignore_index=True)
    site = run.predictive_site.score if run.predictive_site else None
    if _baseline_is_far_below(table):
        chance = measured[measured.model == "baseline"].score.iloc[-1]
        keys.append(f"The baseline, at {chance:z.2f}, is below the axis.")
        table = table[table.model != "baseline"]
    domain = _score_domain(table, site)
    if (table.score < domain[0]).any():
        keys.append("Hollow markers lie below the axis.")

    families = dict.fromkeys(table.model, "baseline")
    families |= measured[measured.model.isin(table.model)].groupby("model").family.first().to_dict()
    series = style.Series("model", families)
    label = f"{run.scored_on.capitalize()} {METRIC_LABELS[run.metric]}"
    if not run.n_test:
        keys.append("With no test targets, these scores are optimistic.")
    layers = _curve_layers(table.drop(columns="family"), series, domain, label)
    if site is not None:
        layers += _labelled_rule(site, f"site alone: {site:z.2f}", above=site < sum(domain) / 2)
    title = title or f"Predicting {style.subject(results)}"
    return style.finish(layers, title, [style.provenance(results), " ".join(keys)], height=340)


def mean_scores(results: "Results") -> pd.DataFrame:
    """A row for each model and size. One split has no interval."""
    table = scores.mean_scores(results.scores, results.run, "model")
    families = results.scores.groupby("model").family.first()
    table = table.assign(family=table.model.map(families), kind="measured")
    return table.sort_values("n_train", kind="stable")


def _published_rows(published: pd.DataFrame) -> pd.DataFrame:
    if absent := [name for name in _PUBLISHED_COLUMNS if name not in published]:
        raise InputError(
            f"The published values lack {listing(absent)}. "
            f"Give a table with the columns {listing(_PUBLISHED_COLUMNS)}."
        )
    if (published.score > 1).any():
        raise InputError("The published scores exceed 1. Divide percentages by 100.")
    score, deviation = published.score, published.deviation.astype(float)
    return published[["model", "n_train", "score"]].assign(
        kind="published", low=score - deviation, high=score + deviation
    )


def _baseline_is_far_below(table: pd.DataFrame) -> bool:
    """Whether showing it would leave the curves under half of the chart."""
    is_baseline = table.model == "baseline"
    models = table.score[~is_baseline]
    return bool(models.min() - table.score[is_baseline].max() > models.max() - models.min())


def _score_domain(table: pd.DataFrame, site: float | None) -> list[float]:
    """All that is drawn, short of the scores and intervals that would flatten the rest."""
    best = table.score.max()
    low, high = table[["score", "low"]].min(axis=None), table[["score", "high"]].max(axis=None)
    bounds = [max(low, min(best, 0) - 0.25), min(high, best + 0.25, 1)]
    bounds += [] if site is None else [site]
    return style.padded(min(bounds), max(bounds))


def _curve_layers(
    table: pd.DataFrame, series: style.Series, domain: list[float], label: str
) -> list[alt.Chart]:
    def y(column: str) -> alt.Y:
        scale = alt.Scale(domain=domain, nice=False, zero=False)
        return alt.Y(f"{column}:Q", title=label, scale=scale, axis=alt.Axis(tickCount=7))

    def rows(kind: str) -> alt.Chart:
        return alt.Chart(table[table.kind == kind]).encode(x=style.size_axis(table.n_train))

    tooltip = style.tooltips(
        ("model", "Model", ""),
        ("kind", "Value", ""),
        ("n_train", "Training size", ",d"),
        ("score", label, ".3f"),
        ("low", "From", ".3f"),
        ("high", "To", ".3f"),
    )
    layers = []
    for kind, opacity, dash in (("measured", 0.13, []), ("forecast", 0.08, [5, 4])):
        drawn = table[table.kind == kind]
        if drawn.n_train.nunique() > 1 and drawn.low.notna().any():
            band = rows(kind).mark_area(clip=True, aria=False)
            layers.append(band.encode(y=y("low"), y2="high:Q", **series.bands(opacity)))
        if drawn.n_train.nunique() > 1:
            line = rows(kind).mark_line(clip=True, strokeWidth=1.8, strokeDash=dash, aria=False)
            layers.append(line.encode(y=y("score"), **series.lines()))
        if kind == "forecast" and not drawn.empty:
            start = int(drawn.n_train.min())
            dots = rows(kind).transform_filter(alt.datum.n_train > start)
            dots = dots.mark_point(size=14, clip=True, fill="transparent")
            layers.append(dots.encode(y=y("score"), tooltip=tooltip, **series.lines()))

    # At a single size there are no bands, and the models stand side by side with error bars.
    measured = rows("measured")
    shift: alt.ExprRef | int = 0
    if table.n_train.nunique() == 1:
        rank = "indexof(domain('color'), datum.model) + 0.5"
        shift = alt.ExprRef(f"(({rank}) / length(domain('color')) - 0.5) * width * 0.7")
    if table[table.kind == "measured"].n_train.nunique() == 1 and table.low.notna().any():
        bars = measured.mark_rule(clip=True, xOffset=shift, strokeWidth=1.8)
        layers.append(bars.encode(y=y("low"), y2="high:Q", **series.lines()))
    hollow = alt.when(alt.datum.score < domain[0]).then(alt.value(0)).otherwise(alt.value(1))
    layers.append(
        measured.transform_calculate(shown=f"max(datum.score, {domain[0]})")
        .mark_point(filled=True, size=60, strokeWidth=1, xOffset=shift)
        .encode(y=y("shown"), fillOpacity=hollow, tooltip=tooltip, **series.points())
        .add_params(series.picked)
    )
    if (table.kind == "published").any():
        bars = rows("published").mark_rule(clip=True, strokeWidth=1.2, xOffset=shift)
        rings = rows("published").mark_point(size=230, strokeWidth=1.8, xOffset=shift)
        layers.append(bars.encode(y=y("low"), y2="high:Q", **series.lines()))
        layers.append(rings.encode(y=y("score"), tooltip=tooltip, **series.lines()))
    return layers


def _labelled_rule(score: float, text: str, above: bool) -> list[alt.Chart]:
    at = alt.Chart(pd.DataFrame({"kind": [text], "score": [score]})).encode(y="score:Q")
    label = at.mark_text(align="right", dx=-6, dy=-9 if above else 9, fontWeight="bold")
    return [at.mark_rule(strokeDash=[2, 3]), label.encode(x=alt.value("width"), text="kind:N")]
