"""Learning curves: of one study, or of several in small panels on shared axes."""

from collections.abc import Mapping, Sequence

import altair as alt
import pandas as pd

from braincurves.charts import style
from braincurves.core.errors import InputError, listing
from braincurves.core.scoring import METRIC_LABELS
from braincurves.results.answer import number
from braincurves.results.results import Results
from braincurves.results.scores import By, best_models, mean_scores

_PUBLISHED_COLUMNS = ["model", "n_train", "score", "deviation"]
_SITE = "site alone"
_KEYS = {
    "forecast": "Dashed: forecast.",
    "published": "Rings: published means ± deviation.",
    _SITE: "Dotted: the score from knowing only the site.",
}


def curves(
    results: Results,
    *,
    by: By | None = None,
    forecast: bool = False,
    published: pd.DataFrame | None = None,
    title: str | None = None,
) -> alt.LayerChart:
    """Each family's mean held-out score against the training size, or with `by` each model's.

    `published` marks a paper's values: model, n_train, score and deviation, on the scores' scale.
    """
    by = by or ("family" if published is None else "model")
    if by not in ("family", "model"):
        raise InputError(f"Curves are drawn by 'family' or by 'model', and not by {by!r}.")
    layers, key = _drawn(_rows(results, by, forecast, published), by, [results])
    title = title or f"Predicting {style.subject(results)}"
    return style.finish(layers, title, [style.provenance(results), key], height=300)


def panels(
    studies: Mapping[str, Results],
    title: str,
    note: str,
    by: By = "family",
    published: Mapping[str, pd.DataFrame] | None = None,
) -> alt.FacetChart:
    """A panel for each study, under its key."""
    table = pd.concat(
        _rows(results, by, False, (published or {}).get(name)).assign(panel=name)
        for name, results in studies.items()
    )
    layers, key = _drawn(table, by, list(studies.values()))
    return style.finish_panels(layers, list(studies), title, [f"{note} {key}"], height=200)


def _rows(results: Results, by: By, forecast: bool, published: pd.DataFrame | None) -> pd.DataFrame:
    """All that is drawn: the column `by`, n_train, score, low, high and kind."""
    measured = mean_scores(results.scores, results.run, by).sort_values("n_train", kind="stable")
    parts = {"measured": measured}
    if forecast and not (ahead := results.forecast().drop(columns="participants")).empty:
        if by == "family":
            best = best_models(results.scores[results.scores.model.isin(ahead.model)])
            ahead = ahead.merge(best.reset_index()).drop(columns="model")
        last = measured[measured[by].isin(ahead[by])].groupby(by).tail(1)
        parts["forecast"] = pd.concat([last, ahead])
    if published is not None and not published.empty:
        parts["published"] = _published_rows(published).rename(columns={"model": by})
    if site := results.run.predictive_site:
        parts[_SITE] = measured.tail(1)[["n_train"]].assign(score=site.score)
    return pd.concat(part.assign(kind=kind) for kind, part in parts.items())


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
        low=score - deviation, high=score + deviation
    )


def _drawn(table: pd.DataFrame, by: By, studies: Sequence[Results]) -> tuple[style.Layers, str]:
    """The layers, and the sentences that say how to read them."""
    keys = ["Means with 95% intervals." if table.low.notna().any() else "One split only."]
    keys += [key for kind, key in _KEYS.items() if kind in set(table.kind)]
    is_baseline = table[by] == "baseline"
    scores, chance = table.score[~is_baseline], table.score[is_baseline]
    would_halve_curves = scores.min() - chance.max() > scores.max() - scores.min()
    if would_halve_curves and chance.max() < _score_domain(table[~is_baseline])[0]:
        keys.append(f"The baseline, at {number(chance.iloc[-1], 2)}, is below the axis.")
        table = table[~is_baseline]
    domain = _score_domain(table)
    if (table.score < domain[0]).any():
        keys.append("Hollow markers lie below the axis.")
    if not studies[0].run.n_test:
        keys.append("With no test targets, these scores are optimistic.")

    families = dict.fromkeys(table[by].dropna(), "baseline")
    for results in studies:
        known = zip(results.scores[by], results.scores.family, strict=True)
        families |= {name: family for name, family in known if name in families}
    metrics = dict.fromkeys(METRIC_LABELS[results.run.metric] for results in studies)
    label = f"{studies[0].run.scored_on.capitalize()} {' or '.join(metrics)}"
    series = style.Series(by, families)
    return style.Layers(table, _layers(table, series, domain, label)), " ".join(keys)


def _score_domain(table: pd.DataFrame) -> list[float]:
    """All that is drawn, short of the scores and intervals that would flatten the rest."""
    best = table.score.max()
    low, high = table[["score", "low"]].min(axis=None), table[["score", "high"]].max(axis=None)
    return style.padded(max(low, min(best, 0) - 0.15), min(high, best + 0.2, 1))


def _layers(
    table: pd.DataFrame, series: style.Series, domain: list[float], label: str
) -> list[alt.Chart]:
    def y(column: str) -> alt.Y:
        scale = alt.Scale(domain=domain, nice=False, zero=False)
        return alt.Y(f"{column}:Q", title=label, scale=scale, axis=alt.Axis(tickCount=5))

    def rows(kind: str) -> alt.Chart:
        return alt.Chart().transform_filter(alt.datum.kind == kind).encode(x=sizes)

    sizes, kinds = style.size_axis(table.n_train, "panel" in table), set(table.kind)
    tooltip = style.tooltips(
        (series.column, series.column.capitalize(), ""),
        ("kind", "Value", ""),
        ("n_train", "Training size", ",d"),
        ("score", label, ".3f"),
        ("low", "From", ".3f"),
        ("high", "To", ".3f"),
    )
    layers = []
    shift: alt.ExprRef | int = 0
    if table.n_train.nunique() == 1:  # with no curve to draw, the models stand side by side
        rank = f"indexof(domain('color'), datum.{series.column}) + 0.5"
        shift = alt.ExprRef(f"(({rank}) / length(domain('color')) - 0.5) * span(range('x')) * 0.7")
        bars = rows("measured").mark_rule(clip=True, xOffset=shift, strokeWidth=1.8)
        layers.append(bars.encode(y=y("low"), y2="high:Q", **series.lines()))
    for kind, opacity, dash in (("measured", 0.16, []), ("forecast", 0.08, [5, 4])):
        if kind in kinds and table.n_train.nunique() > 1:
            if series.column == "family":  # a band for each model would be a wash
                band = rows(kind).mark_area(clip=True, aria=False)
                layers.append(band.encode(y=y("low"), y2="high:Q", **series.bands(opacity)))
            line = rows(kind).mark_line(clip=True, strokeWidth=1.8, strokeDash=dash, aria=False)
            layers.append(line.encode(y=y("score"), **series.lines()))
    hollow = alt.when(alt.datum.score < domain[0]).then(alt.value(0)).otherwise(alt.value(1))
    layers.append(
        rows("measured")
        .transform_calculate(shown=f"max(datum.score, {domain[0]})")
        .mark_point(filled=True, size=30 if "panel" in table else 55, strokeWidth=1, xOffset=shift)
        .encode(y=y("shown"), fillOpacity=hollow, tooltip=tooltip, **series.points())
    )
    if "forecast" in kinds:
        dots = rows("forecast").mark_point(size=14, clip=True, fill="transparent")
        layers.append(dots.encode(y=y("score"), tooltip=tooltip, **series.lines()))
    if "published" in kinds:
        bars = rows("published").mark_rule(clip=True, strokeWidth=1.2, xOffset=shift)
        rings = rows("published").mark_point(size=160, strokeWidth=1.5, xOffset=shift)
        layers.append(bars.encode(y=y("low"), y2="high:Q", **series.lines()))
        layers.append(rings.encode(y=y("score"), tooltip=tooltip, **series.lines()))
    if _SITE in kinds:
        at = alt.Chart().transform_filter(alt.datum.kind == _SITE).encode(y=y("score"))
        words = at.mark_text(align="left", dx=3, dy=-7, fontSize=10.5)
        layers += [at.mark_rule(strokeDash=[2, 3]), words.encode(x=alt.value(0), text="kind:N")]
    return layers
