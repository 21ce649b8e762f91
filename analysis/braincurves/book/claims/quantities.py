"""What a claim is about: a weighted sum of scores, measured split by split."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from braincurves.book.gains import best_score
from braincurves.book.names import COLUMNS, MODEL_NAMES, REDUCTIONS
from braincurves.core.contract import FAMILIES
from braincurves.core.errors import joined
from braincurves.core.study import parse_reduction
from braincurves.data.catalog import CATALOG
from braincurves.protocol.intervals import LEVEL, Interval
from braincurves.protocol.splits import N_FOLDS
from braincurves.results.results import Results
from braincurves.results.scores import by_split, fold_scores
from braincurves.results.verdict import gain

_REDUCTIONS = REDUCTIONS | {"pca": "PCA"}


@dataclass(frozen=True)
class Size:
    """A training size, given as a count or as a share of the study's largest."""

    count: int | None = None
    share: float = 1
    exact: bool = False
    """Otherwise the nearest size will do, as on a stand-in cohort."""

    def among(self, sizes: list[int]) -> int | None:
        wanted = self.count or self.share * max(sizes)
        nearest = min(sizes, key=lambda size: max(size / wanted, wanted / size))
        return None if self.exact and nearest != wanted else nearest


LARGEST, HALF, QUARTER = Size(), Size(share=1 / 2), Size(share=1 / 4)


@dataclass(frozen=True)
class Score:
    study: str
    models: tuple[str, ...]
    """Models or families. Of several models, other participants choose one."""
    size: Size
    runner_up: bool = False
    """Take the model with the second best mean validation score instead."""


@dataclass(frozen=True)
class Quantity:
    weights: Mapping[Score, float]
    label: str = ""
    """For a quantity that is more than a score or the difference of two."""

    def __sub__(self, other: Quantity) -> Quantity:
        scores = {**self.weights, **other.weights}
        return Quantity({s: self.weights.get(s, 0) - other.weights.get(s, 0) for s in scores})

    def __truediv__(self, divisor: float) -> Quantity:
        return Quantity({score: weight / divisor for score, weight in self.weights.items()})

    def named(self, label: str) -> Quantity:
        return replace(self, label=label)


def score(study: str, models: str, size: int | Size = LARGEST, **options: bool) -> Quantity:
    """`models` is one name, or several with spaces between."""
    size = size if isinstance(size, Size) else Size(size, exact=True)
    return Quantity({Score(study, tuple(models.split()), size, **options): 1})


def lead(study: str, models: str, over: str, size: int | Size = LARGEST) -> Quantity:
    return score(study, models, size) - score(study, over, size)


def growth(
    study: str, models: str, start: int | Size = HALF, end: int | Size = LARGEST
) -> Quantity:
    return score(study, models, end) - score(study, models, start)


class Measurement(NamedTuple):
    label: str
    interval: Interval
    """Its ends are missing where one split cannot give them."""
    deviation: float
    """Between splits."""
    splits: int
    n_train: int
    studies: tuple[Results, ...]
    quick_weights: tuple[float, ...]
    """The weights of the scores of networks that had only the quick schedule."""


def measure(quantity: Quantity, studies: Mapping[str, Results]) -> Measurement | None:
    """By the chapters' own scores and verdicts. None if a study, a model or a size was not run."""
    fits, quick_weights, parts = {}, [], []
    for term, weight in quantity.weights.items():
        results = studies.get(term.study)
        if results is None or (own := _fits(term, results.scores)).empty:
            return None
        fits[term] = own
        parts.append((*data_and_target(results), _name(term, own), int(own.n_train.iloc[0])))
        if (own.family == "deep").any() and results.network_profile == "quick":
            quick_weights.append(weight)
    if len({(term.study, *part) for term, part in zip(fits, parts, strict=True)}) < len(parts):
        return None  # two sizes fell on the same one
    used = tuple({term.study: studies[term.study] for term in fits}.values())
    run, n_train = used[0].run, max(size for *_, size in parts)
    columns = [
        fold_scores(own.assign(family="best", n_train=n_train))["best"] for own in fits.values()
    ]
    weights = list(quantity.weights.values())
    folds = (pd.concat(columns, axis="columns").dropna() * weights).sum(axis="columns")
    values = by_split(folds)
    test_only = len(folds) < N_FOLDS * len(values)
    deviation = values.std() * (1 if test_only else 2**0.5)  # as on one test set, like the paper's
    interval = Interval(values.mean(), np.nan, np.nan)
    if weights == [1]:
        interval = best_score(used[0], *fits.values())
        if len(values) == 1 and run.metric == "accuracy":
            interval, deviation = _binomial(interval.mean, run.n_test * (1 if test_only else 2))
    elif len(values) > 1:
        paired = gain(columns[0], columns[1], run) if weights == [1, -1] else None
        interval = paired or run.interval(values, n_train, test_only)
    deviation = max(deviation, 1 / run.n_test if run.classes else 0)
    label = _label(parts, quantity.label)
    return Measurement(label, interval, deviation, len(values), n_train, used, tuple(quick_weights))


def title(results: Results) -> str:
    dataset = results.run.dataset
    return CATALOG[dataset].title if dataset in CATALOG else dataset


def data_and_target(results: Results) -> tuple[str, str]:
    """The target is named where the study chose one."""
    run, options = results.run, results.run.options
    reduction = f", by {_REDUCTIONS[parse_reduction(run.reduce)[0]]}" if run.reduce else ""
    target = f", {COLUMNS.get(run.target, run.target)}" if options["target"] else ""
    confounds = [COLUMNS.get(name, name) for name in options["confounds"]]
    return title(results) + reduction, target + (
        f" adjusted for {joined(confounds)}" if confounds else ""
    )


def _fits(term: Score, scores: pd.DataFrame) -> pd.DataFrame:
    size = term.size.among(scores.n_train.unique().tolist())
    cells = scores[
        (scores.n_train == size)
        & (scores.model.isin(term.models) | scores.family.isin(term.models))
    ]
    if not set(term.models) <= {*cells.model, *cells.family}:
        return cells[:0]
    if term.runner_up:
        ranked = cells.groupby("model").val_score.mean().sort_values(ascending=False)
        return cells[cells.model.isin(ranked.index[1:2])]
    return cells


def _binomial(accuracy: float, n_test: int) -> tuple[Interval, float]:
    """The interval and the standard error of one split's accuracy."""
    from scipy.stats import binomtest

    low, high = binomtest(round(accuracy * n_test), n_test).proportion_ci(LEVEL, "wilson")
    return Interval(accuracy, low, high), np.sqrt(accuracy * (1 - accuracy) / n_test)


def _name(term: Score, cells: pd.DataFrame) -> str:
    if term.runner_up:
        return _named(cells.model.iloc[0])
    if len(term.models) > 1:
        return f"best of {len(term.models)} models"
    return f"best {term.models[0]}" if term.models[0] in FAMILIES else _named(term.models[0])


def _named(model: str) -> str:
    return MODEL_NAMES.get(model, model).removeprefix("the ")


def _label(parts: list[tuple[str, str, str, int]], given: str) -> str:
    """Says once whatever the scores have in common."""
    data, targets, models, sizes = (list(dict.fromkeys(c)) for c in zip(*parts, strict=True))
    heading = " − ".join(data) + targets[0]
    if given:
        return f"{heading}: {given}"
    at = f"at {sizes[0]:,}" if len(sizes) == 1 else f"from {sizes[1]:,} to {sizes[0]:,}"
    if len(data) > 1 and len(models) > 1:
        return f"{models[0]} on {data[0]} − {models[1]} on {data[1]}{targets[0]}, {at}"
    return f"{heading}: {' − '.join(models)} {at}"
