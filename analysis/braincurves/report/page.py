"""Filling the report's template."""

import re
from base64 import b64encode
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from braincurves import charts
from braincurves.charts import embed
from braincurves.core.scoring import METRIC_LABELS
from braincurves.report import tables
from braincurves.report.brain_map import brain_map
from braincurves.report.methods import comparison_methods, methods_paragraph
from braincurves.results.comparison import Comparison
from braincurves.results.forecast import refusal
from braincurves.results.results import Results
from braincurves.results.scores import split_scores


class _Figure(NamedTuple):
    chart: Any
    caption: str
    alt: str
    by_model: Any = None


def render(subject: Results | Comparison, links: dict | None) -> tuple[str, dict[str, str]]:
    """The page, and each of its figures as SVG."""
    environment = Environment(
        loader=PackageLoader("braincurves", "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {"count": "{:,}".format, "score": tables.number, "options": _options}
    if isinstance(subject, Results):
        name, context, wanted = "page.html", _context(subject), _figures(subject)
    else:
        name, (context, wanted) = "comparison.html", _comparison(subject, links or {})
    figures, pictures = {}, {}
    for number, (key, figure) in enumerate(wanted.items(), start=1):
        spec = embed.specification(figure.chart)
        others = {f"{key}-models": embed.specification(figure.by_model)} if figure.by_model else {}
        caption = f"Figure {number}. {figure.caption}"
        figures[key] = embed.figure_html({key: spec} | others, caption, figure.alt)
        pictures[key] = embed.column_svg(spec)
    if isinstance(subject, Results) and (drawn := brain_map(subject)):
        pictures["importance-map"], figures["map"] = (
            drawn,
            Markup(b64encode(drawn.encode()).decode()),
        )
    assets = {"stylesheet": Markup(embed.stylesheet()), "script": Markup(embed.script())}
    return environment.get_template(name).render(context, figures=figures, **assets), pictures


def _comparison(comparison: Comparison, links: dict) -> tuple[dict[str, Any], dict[str, _Figure]]:
    findings, sections, figures = comparison.answer(), [], {}
    for number, (target, finding) in enumerate(zip(comparison.targets, findings, strict=False), 1):
        name = "-".join(["curves", str(number), *re.findall(r"\w+", target)])[:80]
        caption = "Each family's best model for each feature set, with 95% intervals."
        figures[name] = _Figure(
            comparison.plot(target),
            caption,
            finding,
            charts.set_curves(comparison, target, "model"),
        )
        sections.append(
            {
                "target": next(iter(comparison.sets_of(target).values())).run.target,
                "figure": name,
                "finding": finding,
                "runs": {
                    key: (each, links[target, key])
                    for key, each in comparison.sets_of(target).items()
                },
                "ranking": tables.ranking(comparison, target),
                "differences": tables.differences(comparison, target),
            }
        )
    context = {
        "sections": sections,
        "caution": comparison.caution(),
        "methods": comparison_methods(comparison),
    }
    return context, figures


def _context(results: Results) -> dict[str, Any]:
    run, scores, forecast = results.run, results.scores, results.forecast()
    models = scores.model[scores.model != "baseline"].unique()
    return {
        "run": run,
        "profiles": results.profiles().replace(" profile", ""),
        "answer": results.answer(),
        "metric": METRIC_LABELS[run.metric],
        "largest": scores.n_train.max(),
        "n_splits": scores.split.nunique(),
        "has_skill": bool(results.families_with_skill),
        "baseline": split_scores(scores)["baseline"][scores.n_train.max()].mean(),
        "explanation_table": tables.explanations(results),
        "error_table": tables.gross_errors(results),
        "importance_table": tables.importance(results),
        "external_table": tables.external(results),
        "planning_table": tables.planning(results),
        "score_table": tables.largest_size(results),
        "verdict_table": tables.verdicts(results),
        "forecast_table": tables.forecasts(results),
        "no_forecast": refusal(scores, run) if forecast.empty else None,
        "not_forecast": [model for model in models if model not in set(forecast.model)],
        "tuning_table": tables.tuning(results),
        "clipped_share": tables.clipped_share(results),
        "methods": methods_paragraph(results),
    }


def _figures(results: Results) -> dict[str, _Figure]:
    answer = results.answer()
    wanted: dict[str, tuple] = {
        "curves": (
            charts.curves(results),
            f"Mean {results.run.score_name} of each family, with its best model chosen "
            "on other participants. Bands can overlap while one family wins in every split, so "
            "judge a gap by the next figure. Point at a marker for its values, or click the legend "
            "to hide a curve.",
            f"Learning curves. {answer.scores}",
            charts.curves(results, by="model"),
        )
    }
    if not results.verdict().empty:
        wanted["gains"] = (
            charts.gains(results),
            "The score of a family's best model minus that of the best linear model, on the same "
            "participants, who had no part in choosing either. Above zero, the family leads.",
            f"Gains over the linear models at each training size. {answer.headline}",
        )
    if not results.forecast().empty:
        wanted["forecast"] = (
            charts.curves(results, forecast=True, title=f"Forecast for {results.run.target}"),
            "Each curve, continued to four times the largest size.",
            f"Learning curves with their forecast. {' '.join(answer.outlook)}",
        )
    if not results.importance.empty:
        wanted["importance"] = (
            charts.importance(results),
            "The features that go most strongly with each family's predictions for held-out "
            "participants.",
            f"The strongest features, led by {results.importance.feature.iloc[0]}.",
        )
    return {name: _Figure(*parts) for name, parts in wanted.items()}


def _options(text: str) -> Markup:
    """Each --option as code, which is never split over two lines."""
    return Markup(re.sub(r"(?<!\S)--[a-z][a-z-]*", r"<code>\g<0></code>", str(escape(text))))
