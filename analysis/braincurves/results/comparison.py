"""Several runs side by side: which feature set predicts each target best?"""

import json
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from braincurves.core.errors import InputError, joined
from braincurves.core.scoring import METRIC_LABELS
from braincurves.protocol.intervals import LEVEL
from braincurves.results.answer import number, subject
from braincurves.results.results import Results, load
from braincurves.results.scores import fold_scores, mean_scores
from braincurves.results.verdict import gain, judge

if TYPE_CHECKING:
    import altair as alt

INDEX = "runs.json"
BEST = "best"
"""In place of a family: in each fold, the model of any family that the other folds chose."""
_DIFFERENCES = [
    "target",
    "feature_set",
    "against",
    "n_train",
    "difference",
    "low",
    "high",
    "verdict",
]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The runs of several targets or feature sets. In a notebook it shows its answer and curves.

    Attributes
    ----------
    runs : dict
        The `Results` of each ``(target, feature_set)``.

    Examples
    --------
    >>> import braincurves
    >>> from sklearn.datasets import load_diabetes
    >>> table = load_diabetes(as_frame=True).frame
    >>> sets = {"blood": "s?", "body": "bmi,bp"}
    >>> comparison = braincurves.compare(table, "target", sets, models="ridge", profile="quick")
    >>> list(comparison.ranking())
    ['target', 'feature_set', 'n_train', 'score', 'low', 'high', 'has_skill']
    >>> comparison.runs["target", "body"].run.n_features
    2
    """

    runs: dict[tuple[str, str], Results]

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys(target for target, _ in self.runs))

    def sets_of(self, target: str) -> dict[str, Results]:
        return {name: results for (own, name), results in self.runs.items() if own == target}

    def scores(self) -> pd.DataFrame:
        """Each family's mean score at each size, as in comparison.csv."""
        return self._scores.copy()

    def ranking(self) -> pd.DataFrame:
        """The score of each set's best model at the largest size, with each target's best first."""
        tables = []
        for (target, name), results in self.runs.items():
            means = mean_scores(_as_one_family(results), results.run, "family")
            last = means[means.family == BEST].tail(1).drop(columns="family")
            skill = bool(results.families_with_skill)
            tables.append(last.assign(target=target, feature_set=name, has_skill=skill))
        table = pd.concat(tables).sort_values("score", ascending=False, kind="stable")
        table = table.sort_values("target", key=lambda t: t.map(self.targets.index), kind="stable")
        columns = ["target", "feature_set", "n_train", "score", "low", "high", "has_skill"]
        return table[columns].reset_index(drop=True)

    def differences(self) -> pd.DataFrame:
        """Each set's best model minus each other's, on the same people, as in differences.csv."""
        return self._differences.copy()

    def final_differences(self) -> pd.DataFrame:
        """The rows of `differences` at the largest size, with each pair once, leader first."""
        table = self._differences
        table = table[table.n_train == table.groupby("target").n_train.transform("max")]
        first = (table.difference > 0) | (
            (table.difference == 0) & (table.feature_set < table.against)
        )
        return table[first]

    def answer(self) -> list[str]:
        """A sentence for each target, and a caution where there are many comparisons."""
        ranking = self.ranking()
        findings = [self._finding(t, ranking[ranking.target == t]) for t in self.targets]
        return findings + ([caution] if (caution := self.caution()) else [])

    def caution(self) -> str:
        count = len(self.final_differences()) or len(self.runs)
        if count < 3:
            return ""
        what = "comparisons of sets" if len(self.final_differences()) else "targets"
        return (
            f"In all there are {count} {what}, and no interval is corrected for that. Were they "
            "independent and nothing real, chance alone would give at least one clear result "
            f"{1 - LEVEL**count:.0%} of the time. So distrust a lone one that barely excludes zero."
        )

    def plot(self, target: str | None = None) -> "alt.FacetChart":  # noqa: UP037
        """A panel for each feature set of one target, the first if none is named."""
        from braincurves.charts import set_curves

        return set_curves(self, target or self.targets[0])

    def _finding(self, target: str, ranking: pd.DataFrame) -> str:
        best = ranking.iloc[0]
        run = self.runs[target, best.feature_set].run
        what, score = subject(run), f"{METRIC_LABELS[run.metric]} {number(best.score, 2)}"
        if pd.notna(best.low):
            score += f", 95% interval {number(best.low, 2)} to {number(best.high, 2)}"
        if pd.notna(best.low) and not ranking.has_skill.any():
            who = "No feature set" if len(ranking) > 1 else "No model"
            return f"{who} clearly predicts {what} better than the baseline (at best {score})."
        if len(ranking) == 1:
            return f"The best model predicts {what} with {score}."
        own = self.final_differences().query(
            "target == @target and feature_set == @best.feature_set"
        )
        behind = own.against[own.verdict == "better"].tolist()
        level = own.against[own.verdict != "better"].tolist()
        parts = [f"clearly better than {joined(behind)}"] if behind else []
        parts += [f"not clearly better than {joined(level, 'or')}"] if level else []
        if level and not behind:
            highest = f"The highest is {best.feature_set} ({score})."
            return f"It is not clear which set predicts {what} best. {highest}"
        rest = f" It is {', but '.join(parts)}." if parts else ""
        return f"The set that best predicts {what} is {best.feature_set} ({score}).{rest}"

    @cached_property
    def _scores(self) -> pd.DataFrame:
        tables = [
            mean_scores(results.scores, results.run, "family").assign(
                target=target, feature_set=name
            )
            for (target, name), results in self.runs.items()
        ]
        columns = ["target", "feature_set", "family", "n_train", "score", "low", "high"]
        return pd.concat(tables, ignore_index=True)[columns]

    @cached_property
    def _differences(self) -> pd.DataFrame:
        rows = []
        for target in self.targets:
            sets = self.sets_of(target)
            folds = {
                name: fold_scores(_as_one_family(each)).get(BEST) for name, each in sets.items()
            }
            skilled = {n for n, each in sets.items() if each.families_with_skill}
            for ours, theirs in permutations([n for n in sets if folds[n] is not None], 2):
                run = sets[ours].run
                for n_train, at_size in folds[ours].groupby("n_train"):
                    if lead := gain(at_size, folds[theirs].reindex(at_size.index), run):
                        verdict = judge(lead, run.options["margin"])
                        ahead = {"better": {ours}, "worse": {theirs}}.get(verdict, {ours, theirs})
                        verdict = verdict if ahead & skilled else "no skill"
                        rows.append((target, ours, theirs, n_train, *lead, verdict))
        return pd.DataFrame(rows, columns=_DIFFERENCES)

    def __repr__(self) -> str:
        return "\n".join(self.answer())

    def _ipython_display_(self) -> None:
        from braincurves.charts import show_comparison

        show_comparison(self)


def _as_one_family(results: Results) -> pd.DataFrame:
    scores = results.scores
    return scores.assign(family=scores.family.where(scores.family == "baseline", BEST))


def load_comparison(folder: Path) -> tuple[Comparison, dict[tuple[str, str], str]]:
    """With the folder of each run, relative to the comparison's."""
    try:
        index = json.loads((folder / INDEX).read_bytes())
        folders = {(target, name): path for target, name, path in index}
    except OSError, ValueError, TypeError:
        raise InputError(f"{folder / INDEX} is damaged. Run the comparison again.") from None
    return Comparison({key: load(folder / path) for key, path in folders.items()}), folders
