"""What several studies say together, in numbers and in words. Chapters and the ledger share it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

import pandas as pd

from braincurves.core.errors import joined
from braincurves.core.scoring import METRIC_LABELS
from braincurves.protocol.intervals import Interval
from braincurves.results.answer import FAMILY_NAMES, number
from braincurves.results.results import Results
from braincurves.results.scores import mean_scores
from braincurves.results.verdict import last_doubling

Studies = Mapping[Any, Results]
"""By a label, or by a panel's name and a label."""

_COLUMNS = ["panel", "label", "family", "n_train", "difference", "low", "high"]


def best_score(results: Results, fits: pd.DataFrame | None = None) -> Interval:
    """Of the model that other participants chose among some fits of one size: by default, among
    all at the largest size. One split gives no bounds."""
    scores = results.scores
    if fits is None:
        fits = scores[(scores.n_train == scores.n_train.max()) & (scores.model != "baseline")]
    linear = scores[(scores.family == "linear") & (scores.n_train == fits.n_train.max())]
    means = mean_scores(pd.concat([fits.assign(family="best"), linear]), results.run, "family")
    return Interval(*means.iloc[0][["score", "low", "high"]])


def family_score(results: Results, family: str = "linear") -> float:
    """At the largest size. It is missing if the family did not run."""
    scores = results.scores
    fits = scores[(scores.n_train == scores.n_train.max()) & (scores.family == family)]
    return best_score(results, fits).mean if len(fits) else float("nan")


def amount(value: float) -> str:
    return number(value, 2 if abs(value) >= 0.01 else 3)


def span(values: Iterable[float]) -> str:
    """Such as '0.02 to 0.05', or one amount if they all round alike."""
    ends = pd.Series(values, dtype=float).agg(["min", "max"])
    return " to ".join(dict.fromkeys(map(amount, ends)))


def with_interval(found: Interval, digits: int = 3) -> str:
    mean, low, high = (number(value, digits) for value in found)
    return f"{mean}, 95% interval {low} to {high}" if pd.notna(found.low) else mean


def linear_scores(
    studies: Mapping[str, Results], preposition: str = "from", form: str = "{}"
) -> str:
    """Such as 'Linear models reach R² 0.35 from area and 0.52 from volume.'"""
    scores = pd.Series({label: family_score(each) for label, each in studies.items()}).dropna()
    parts = [
        f"{number(score, 2)} {preposition} {form.format(label)}" for label, score in scores.items()
    ]
    metrics = dict.fromkeys(METRIC_LABELS[each.run.metric] for each in studies.values())
    metric = " or ".join(metrics)
    article = "a" if metric.startswith("b") else "an"
    return f"Linear models reach {article} {metric} of {joined(parts)}." if parts else ""


def prediction_in_words(results: Results, who: str, what: str) -> str:
    """Such as 'Volumes did not clearly predict IQ (R² 0.00, 95% interval −0.02 to 0.02).'"""
    verb = "predicted" if results.families_with_skill else "did not clearly predict"
    score = f"{METRIC_LABELS[results.run.metric]} {with_interval(best_score(results))}"
    return f"{who} {verb} {what} ({score})."


def still_rising(studies: Mapping[str, Results]) -> str:
    """What the last doubling of the sample gave linear models, beside what other models give."""
    steps = {label: last_doubling(each.scores, each.run) for label, each in studies.items()}
    rises = {label: step[2].mean for label, step in steps.items() if step and step[2].low > 0}
    if not rises:
        return ""
    metric = METRIC_LABELS[studies[next(iter(rises))].run.metric]
    sentence = (
        f"For {joined(rises)}, linear models were still improving at the largest sample: roughly "
        f"doubling it had added {span(rises.values())} to their {metric}."
    )
    rivals = Gains.of({label: studies[label] for label in rises}).rows
    if len(rivals) and (rivals.difference < rivals.label.map(rises)).all():
        sentence += " No nonlinear model's estimated gain is as large."
    return sentence


def cut_short(studies: Iterable[Results], where: str) -> str:
    """A sentence, if any network reached its last epoch before it stopped by itself."""
    ended = [fit for each in studies for fit in each.scores.query("family == 'deep'").converged]
    if all(ended):
        return ""
    return (
        f"In {where}, {ended.count(False):,} of {len(ended):,} networks reached their limit of "
        "epochs, and might have gained from longer training."
    )


@dataclass(frozen=True)
class Gains:
    """Nonlinear families against linear models, at each study's largest size."""

    rows: pd.DataFrame

    @classmethod
    def of(cls, studies: Studies) -> Gains:
        rows = [
            {**_place(key), **row, "metric": METRIC_LABELS[results.run.metric]}
            for key, results in studies.items()
            for row in results.final_verdict().to_dict("records")
        ]
        return cls(pd.DataFrame(rows, columns=[*_COLUMNS, "verdict", "explained_by", "metric"]))

    def __bool__(self) -> bool:
        return not self.rows.empty

    def where(self, **values: Any) -> Gains:
        return Gains(
            self.rows[(self.rows[list(values)] == list(values.values())).all(axis="columns")]
        )

    @property
    def wins(self) -> Gains:
        return self.where(verdict="better")

    @property
    def always_win(self) -> bool:
        return bool(self) and len(self.wins.rows) == len(self.rows)

    @property
    def never_win(self) -> bool:
        return bool(self) and not self.wins

    @property
    def span(self) -> str:
        """Gains in different metrics share no range, so each is then given in its units."""
        is_mixed = "metric" in self.rows and self.rows.metric.nunique() > 1
        return self.in_units if is_mixed else span(self.rows.difference.abs())

    @property
    def in_units(self) -> str:
        """Such as '0.09 in accuracy and 0.02 to 0.05 in R²'."""
        by_metric = self.rows.difference.abs().groupby(self.rows.metric, sort=False)
        return joined(f"{span(gains)} in {metric}" for metric, gains in by_metric)

    @property
    def largest(self) -> float:
        return float(self.rows.difference.max())

    @property
    def bound(self) -> str:
        """What no interval exceeds."""
        return f"{ceil(100 * max([1e-9, *self.rows.high])) / 100:.2f}"

    @property
    def labels(self) -> str:
        return joined(dict.fromkeys(self.rows.label))

    def networks_ran_on(self, form: str = "{}") -> str:
        """A sentence, if they ran on only some of the labels."""
        networks = self.where(family="deep")
        if not networks or networks.labels == self.labels:
            return ""
        where = form.format(networks.labels)
        return f"Neural networks are slow to train, so we ran them only on {where}."

    def in_short(self, where: str) -> str:
        """One sentence, as a chapter's answer."""
        if not self:
            return "These parameters give no verdict on nonlinear models."
        if not self.wins:
            return (
                f"No nonlinear model is clearly better {where}, and any gain is under {self.bound}."
            )
        how_often = (
            "always"
            if self.always_win
            else "mostly"
            if 2 * len(self.wins.rows) > len(self.rows)
            else "only sometimes"
        )
        return f"Nonlinear models are {how_often} better {where}, and then by {self.wins.in_units}."

    def in_words(self, preposition: str = "on", form: str = "{}", every: str = "") -> str:
        """A few sentences on each family.

        `form` puts words around each label, and `every` is a noun that fits all of them.
        """
        named = Gains(self.rows.assign(label=self.rows.label.map(form.format)))
        n_labels = self.rows.label.nunique()
        families = (named.where(family=family) for family in self.rows.family.unique())
        words = " ".join(each._family_in_words(preposition, n_labels, every) for each in families)
        return words or "These parameters give no verdict on nonlinear models."

    def _family_in_words(self, preposition: str, n_labels: int, every: str) -> str:
        verdicts = self.rows.verdict.replace({"equivalent": "inconclusive"})
        won, lost, level, blind = (
            Gains(self.rows[verdicts == verdict])
            for verdict in ("better", "worse", "inconclusive", "no skill")
        )
        outcomes = [
            (won, "beat linear models", f", by {won.span}"),
            (lost, "do worse than linear models", f", by {lost.span}"),
            (
                level,
                "are not clearly better",
                f", and any gain is under {level.bound} (the upper 95% limit)",
            ),
            (blind, "do not clearly beat guessing", ""),
        ]
        family = subject = FAMILY_NAMES[self.rows.family.iloc[0]].capitalize()
        sentences = []
        for part, verb, ending in (outcome for outcome in outcomes if outcome[0]):
            labels, is_denied = list(part.rows.label), " not " in verb
            where = f" {preposition} {joined(labels, 'or' if is_denied else 'and')}"
            if n_labels == 1:
                where = ""
            elif every and len(labels) == n_labels:
                where = f" {preposition} {'any' if is_denied else 'every'} {every}"
            sentences.append(f"{family if part is blind else subject} {verb}{where}{ending}.")
            subject = "They"
        return " ".join(sentences)


def _place(key: Any) -> dict[str, str]:
    return dict(zip(("panel", "label"), key if isinstance(key, tuple) else ("", key), strict=True))
