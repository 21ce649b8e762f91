"""The statistics in plain words. Every sentence is computed, so none can outlive its numbers."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from braincurves.core.errors import joined, listing
from braincurves.core.scoring import METRIC_LABELS
from braincurves.results.bootstrap import GAIN
from braincurves.results.explanations import ALL
from braincurves.results.forecast import refusal
from braincurves.results.record import RunRecord
from braincurves.results.scores import best_models, split_scores
from braincurves.results.verdict import (
    last_doubling,
    participants_to_settle,
)

if TYPE_CHECKING:
    from braincurves.results.results import Results

FAMILY_NAMES = {
    "linear": "linear models",
    "kernel": "kernel models",
    "trees": "boosted trees",
    "deep": "neural networks",
}
CAUSES = {
    "curved target": "one simple curve on the linear prediction",
    "curved measures": "a simple curve for each measure",
    "site": "the site",
}
_REMEDIES = {
    "curved target": "when the linear prediction may bend to fit the target (a curved target)",
    "curved measures": "when linear models get a curve for each measure (curved measures)",
    "site": "after adjusting for site",
    ALL: "with all of these",
}
_FAR_BELOW_ZERO = -0.1
_FEW_SPLITS = 10


@dataclass(frozen=True)
class Answer:
    """Plain text, which may hold a user's column names: escape it for HTML or Markdown."""

    verdict: str
    caution: str
    """A reason to doubt the verdict, or nothing."""
    details: tuple[str, ...]
    """The scores, and each family's difference with its interval."""
    outlook: tuple[str, ...]
    """What more participants would buy."""
    scores: str
    """The one of the details that gives each family's mean score."""
    checks: tuple[str, ...] = ()
    """The p-values and the scores in another cohort, if they were asked for."""

    @property
    def headline(self) -> str:
        return f"{self.verdict} {self.caution}".strip()

    def __str__(self) -> str:
        return "\n".join([self.headline, *self.details, *self.checks, *self.outlook])


def answer(results: Results) -> Answer:
    run, (headline, details), caution = results.run, verdict_in_words(results), ""
    for control in run.controls:
        alone = f"{number(control.score, 2)}, where chance is {number(control.chance, 2)}"
        if control.kind == "confounds":
            details.append(f"On the raw target, the confounds alone score {alone}.")
        elif control.predictive:
            caution = (
                f"Site alone scores {alone}, so the models may be reading the scanner: "
                f"add --confounds {control.columns[0]} to adjust every score for it."
            )
    checks = (*_p_values(results), *_other_cohort(results))
    outlook = tuple(_outlook(results))
    return Answer(headline, caution, tuple(details), outlook, _scores(_means(results), run), checks)


def verdict_in_words(results: Results) -> tuple[str, list[str]]:
    """The headline on the largest size, and the numbers behind it."""
    means = _means(results)
    headline = _headline(results, means)
    if results.run.options["permute"]:
        headline = f"This is a control, on a shuffled target. {headline}"
    return headline, _details(results, means)


def _means(results: Results) -> pd.Series:
    scores = results.scores
    means = split_scores(scores[scores.n_train == scores.n_train.max()]).mean()
    return pd.Series(results.run.possible(means), means.index)


def _scores(means: pd.Series, run: RunRecord) -> str:
    listed = [f"{number(means[f])} for {name}" for f, name in FAMILY_NAMES.items() if f in means]
    listed.append(f"{number(means['baseline'])} for the baseline, which ignores the data")
    return f"Mean {run.score_name} is {joined(listed)}."


def _headline(results: Results, means: pd.Series) -> str:
    scores, run, margin = results.scores, results.run, results.run.options["margin"]
    at, skilled = f"At a training size of {scores.n_train.max():,}", results.families_with_skill
    family = next((name for name in FAMILY_NAMES if name in means), None)
    if family is None:
        return "There is no verdict: it needs a linear model and a nonlinear one."
    score = f"{METRIC_LABELS[run.metric]} {number(means[family], 2)}"
    opening = f"{at}, {FAMILY_NAMES[family]} predict {subject(run)} with {score}"
    if run.is_fixed:
        return f"{opening}. There is no verdict from one fixed split, but only without --split-ids."
    if scores.split.nunique() < 2:
        return f"{opening}. There is no verdict from one split. Run two or more."
    leads = results.leads_over_baseline
    if leads and not skilled:
        most = max(lead.high for lead in leads.values())
        if most <= margin:
            return f"{at}, no model predicts {subject(run)} better than the baseline."
        return (
            f"{at}, the data cannot tell whether any model predicts {subject(run)} better than "
            f"the baseline. Any lead over it is at most {most:.3f}."
        )
    if family not in skilled:
        opening += ", which is not clearly above the baseline"
    verdicts = list(results.final_verdict().itertuples())
    if not verdicts:
        return f"{opening}. There is no verdict: it needs a linear model and a nonlinear one."
    return " ".join([f"{opening}.", *(_finding(row, results) for row in verdicts)])


def subject(run: RunRecord) -> str:
    return f"{run.target}, adjusted for {listing(run.confounds)}," if run.confounds else run.target


def _finding(row: Any, results: Results) -> str:
    family, margin = FAMILY_NAMES[row.family].capitalize(), results.run.options["margin"]
    if row.verdict == "no skill":
        return f"{family} are not clearly above the baseline."
    if row.verdict == "worse":
        return f"{family} do worse, by {-row.difference:.3f}."
    if row.verdict == "equivalent":
        return f"{family} do equally well."
    if row.verdict == "inconclusive":
        if row.high <= margin:
            return f"{family} gain nothing that matters, and may do worse."
        return f"{family} are not clearly better, and any gain is at most {row.high:.3f}."
    won = f"{family} beat linear models by {row.difference:.3f}"
    if row.difference < margin:
        return f"{won}, which is too little to matter."
    tried = results.explanations().query("family == @row.family").control
    tried, named = [CAUSES[c] for c in tried if c != ALL], row.explained_by.split(",")
    if not tried:
        return f"{won}."
    if not row.explained_by:
        return f"{won}, and that is not explained by {joined(tried, 'or')}."
    if named == [ALL]:
        return f"{won}, but most of that seems to be explained by {joined(tried)} together."
    causes = joined((f"by {CAUSES[name]}" for name in named), "or")
    several = ", and the data cannot tell which" if len(named) > 1 else ""
    return f"{won}, but most of that seems to be explained {causes}{several}."


def _details(results: Results, means: pd.Series) -> list[str]:
    scores, run, details = results.scores, results.run, [_scores(means, results.run)]
    if run.n_groups and run.metric == "r2" and means["baseline"] < _FAR_BELOW_ZERO:
        details.append(
            "R² is measured against the held-out groups' own mean, which no model can know for "
            "groups that it has not seen. So judge each score against the baseline's, and not 0."
        )
    if not run.n_test:
        details.append(
            "With no test targets, these scores are optimistic: the same people chose each "
            "model's settings, and the best model of each family."
        )
    verdicts, explanations = results.final_verdict(), results.explanations()
    for row in verdicts[verdicts.verdict != "no skill"].itertuples():
        details.append(_difference(row, run))
        if row.verdict == "better" and len(left := explanations.query("family == @row.family")):
            details += (f"The gain is {phrase}." for phrase in gains_left(left))
    behind = verdicts.query("family == 'deep' and verdict != 'better'")
    if len(behind) and results.network_profile == "quick":
        details.append("Networks train only briefly at quick, and may do far better with more.")
    undecided = verdicts.verdict.isin(["inconclusive", "no skill"]).any()
    if undecided and scores.split.nunique() < _FEW_SPLITS:
        details.append("So few splits leave much doubt. More --splits may settle it.")
    return details


def gains_left(explanations: pd.DataFrame) -> list[str]:
    """For each row, such as '+0.010 (−0.002 to +0.022) after adjusting for site'."""
    return [
        f"{signed_interval(row.difference, row.low, row.high)} {_REMEDIES[row.control]}"
        for row in explanations.itertuples()
    ]


def _difference(row: Any, run: RunRecord) -> str:
    margin = run.options["margin"]
    sentence = (
        f"{FAMILY_NAMES[row.family].capitalize()} differ from linear models by "
        f"{_with_interval(row.difference, row.low, row.high)}"
    )
    if row.verdict == "inconclusive" and row.high > margin:
        needed = participants_to_settle(row.difference, row.low, row.high, margin, run)
        return f"{sentence}. If that is the truth, {about(needed)} {run.unit} would settle it."
    if row.verdict == "equivalent":
        return f"{sentence}, all within the margin of ±{margin:g}."
    return f"{sentence}."


def _p_values(results: Results) -> list[str]:
    if results.permutations.empty:
        return []
    count = results.run.options["permutations"]
    parts = [
        f"{row.p:.2g} for {FAMILY_NAMES[row.family]}" for row in results.permutations.itertuples()
    ]
    least = (
        " That is the smallest p that they can give."
        if results.permutations.p.min() < 1.5 / (count + 1)
        else ""
    )
    return [f"Against {count:,} shuffles of the target, p is {joined(parts)}.{least}"]


def _other_cohort(results: Results) -> list[str]:
    run, table = results.run, results.external
    if run.external is None:
        return []
    other = run.external
    where = f"In the external cohort of {other.n_participants:,} {run.unit}"
    if table.empty or not other.best_models:
        return [f"{where}, too few have a target to be scored. All have predictions."]
    rows = table.set_index(["model", "metric"]).iterrows()
    shown = {
        key: f"{number(r.score, 2)} ({number(r.low, 2)} to {number(r.high, 2)})" for key, r in rows
    }
    first = next(iter(other.best_models.values()))
    scores = [f"{METRIC_LABELS[run.metric]} {shown[first, run.metric]}"]
    scores += [f"r {shown[first, 'r']}"] if (first, "r") in shown else []
    sentences = [f"{where}, {first} has {joined(scores)}, with 95% intervals."]
    if (first, "mae") in shown:
        errors = table[table.metric == "mae"].set_index("model").score
        digits = max(0, 2 - math.floor(math.log10(errors.baseline or 1)))
        own, chance = (f"{errors[model]:,.{digits}f}" for model in (first, "baseline"))
        sentences.append(f"Its mean error is {own}, and the baseline's {chance}.")
    for row in table[table.metric == GAIN].itertuples():
        sentences.append(
            f"There {FAMILY_NAMES[row.model]} ({other.best_models[row.model]}) differ from it by "
            f"{signed_interval(row.score, row.low, row.high)}."
        )
    if other.new_levels:
        sentences.append(
            f"That cohort has a {joined(other.new_levels, 'or')} that "
            "training never saw. Its features and target were adjusted as if it were an average "
            "one, so its own offset counts as error."
        )
    return sentences


def _outlook(results: Results) -> list[str]:
    scores, run, margin = results.scores, results.run, results.run.options["margin"]
    sentences = []
    doubling = last_doubling(scores, run)
    if doubling and "linear" in results.families_with_skill:
        half, largest, gain = doubling
        trend = "The data cannot tell whether linear models still improve with more participants"
        if gain.low > 0:
            trend = "Linear models still improve with more participants"
        elif gain.high <= margin:
            trend = "Linear models have levelled off"
        sentences.append(
            f"{trend}: from {half:,} to {largest:,} their score changed by {_with_interval(*gain)}."
        )
    forecast = results.forecast()
    if forecast.empty:
        return [*sentences, f"There is no forecast: {refusal(scores, run)}."]
    furthest = forecast[forecast.n_train == forecast.n_train.max()].set_index("model")
    now = split_scores(scores, "model").loc[scores.n_train.max()].mean()
    parts: list[str] = []
    for family, model in best_models(scores[scores.model.isin(furthest.index)]).items():
        row = furthest.loc[model]
        change = f"go from {number(now[model])} to {number(row.score)}"
        if row.score - now[model] < margin:
            change = f"stay near {number(row.score, 2)}"
        interval = f"{'' if parts else '95% interval '}{number(row.low)} to {number(row.high)}"
        parts.append(
            f"the {family} model {model} {'' if parts else 'is forecast '}to {change} ({interval})"
        )
    size = f"{furthest.participants.iloc[0]:,} {run.unit}"
    return [
        *sentences,
        f"With {size}, and so a training size of {forecast.n_train.max():,}, {joined(parts)}.",
    ]


def plan_in_words(needed: pd.DataFrame) -> list[str]:
    """A line for each row of `Results.participants_needed`."""
    rows = needed.itertuples(index=False)
    return [f"{model}: {participants_in_words(*numbers)}." for model, *numbers in rows]


def participants_in_words(likely: float, low: float, high: float) -> str:
    if low == float("inf"):
        return "out of reach"
    if likely == float("inf"):
        return f"at least {_rounded(low)} participants, and it may be out of reach"
    if high == float("inf"):
        return f"{about(likely)} participants (95% interval {_rounded(low)} to unlimited)"
    return f"{about(likely)} participants (95% interval {_rounded(low)} to {_rounded(high)})"


def about(count: float) -> str:
    return f"about {_rounded(count)}"


def _rounded(count: float) -> str:
    return f"{float(f'{count:.2g}'):,.0f}"


def number(value: float, digits: int = 3) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def signed_interval(mean: float, low: float, high: float, label: str = "") -> str:
    return f"{mean:+z.3f} ({label}{low:+.3f} to {high:+.3f})".replace("-", "−")


def _with_interval(mean: float, low: float, high: float) -> str:
    return signed_interval(mean, low, high, "95% interval ")
