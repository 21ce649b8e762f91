"""Filling the report's template."""

from importlib.resources import files
from typing import TYPE_CHECKING

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from braincurves import charts
from braincurves.charts import embed
from braincurves.core.scoring import METRIC_LABELS
from braincurves.report import tables
from braincurves.report.methods import methods_paragraph
from braincurves.results.forecast import refusal
from braincurves.results.scores import split_scores
from braincurves.results.verdict import families_with_skill

if TYPE_CHECKING:
    from braincurves.results.results import Results


def render(results: "Results") -> str:
    run, scores, forecast = results.run, results.scores, results.forecast()
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"count": "{:,}".format, "score": tables.number}
    template = files("braincurves.report").joinpath("page.html").read_text(encoding="utf-8")
    models = scores.model[scores.model != "baseline"].unique()
    return environment.from_string(template).render(
        run=run,
        profiles=results.profiles().replace(" profile", ""),
        answer=results.answer(),
        metric=METRIC_LABELS[run.metric],
        largest=scores.n_train.max(),
        n_splits=scores.split.nunique(),
        has_skill=bool(families_with_skill(scores, run)),
        baseline=split_scores(scores)["baseline"][scores.n_train.max()].mean(),
        explanation_table=tables.explanations(results),
        error_table=tables.gross_errors(results),
        figures=_figures(results),
        score_table=tables.largest_size(results),
        verdict_table=tables.verdicts(results),
        forecast_table=tables.forecasts(results),
        no_forecast=refusal(scores, run) if forecast.empty else None,
        not_forecast=[model for model in models if model not in set(forecast.model)],
        tuning_table=tables.tuning(results),
        clipped_share=tables.clipped_share(results),
        methods=methods_paragraph(results),
        stylesheet=Markup(embed.stylesheet()),
        script=Markup(embed.script()),
    )


def _figures(results: "Results") -> dict[str, Markup]:
    answer, metric = results.answer(), METRIC_LABELS[results.run.metric]
    wanted = {
        "curves": (
            charts.curves(results),
            f"Mean {results.run.scored_on} {metric} of each tuned model. Point at a marker for "
            "its values, and click the legend to pick out a model. Overlapping bands do not show "
            "that two models are alike: that takes a comparison within each split.",
            f"Learning curves. {answer.scores}",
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
    return {
        name: embed.figure_html(
            embed.specification(chart), f"Figure {number}. {caption}", alt, name
        )
        for number, (name, (chart, caption, alt)) in enumerate(wanted.items(), start=1)
    }
