"""What a study's options come to on its data: all that planning needs, and safe to share."""

import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel

from braincurves.core.errors import InputError, joined
from braincurves.core.scoring import METRIC_LABELS, Metric
from braincurves.core.study import Study, Task
from braincurves.data.dataset import Dataset, Topic
from braincurves.protocol.confounds import check_classes_overlap, classes_overlap
from braincurves.protocol.intervals import Interval, mean_interval
from braincurves.protocol.screening import count_gross_errors, note_on_gross_errors
from braincurves.protocol.splits import Splitter, canonical_order, count_copies

PUBLISHED_SIZES = (100, 200, 500, 1000, 2000, 4000, 8000)
DEFAULT_CLIP = 5.0
_HOLDOUT_SHARE, _LARGEST_HOLDOUT = 0.15, 5000
_UNEQUAL_CLASSES = 1.5
_FEWEST_ROWS, _MOST_CLASSES_SHOWN = 20, 12
# Stratified splits agree on the target's spread, and cohorts do not. Set by simulation.
_HIDDEN_BY_STRATA = 1.25


class Design(BaseModel, frozen=True):
    dataset: str
    representation: str
    target: str
    task: Task
    metric: Metric
    classes: tuple[str, ...]
    class_counts: tuple[int, ...] = ()
    n_participants: int
    n_rows: int
    n_features: int
    image_shape: tuple[int, ...] | None
    fingerprint: str
    """A hash of the features, target, groups and confounds, whatever their order."""
    holdout: int
    """Validation rows, and test rows too unless the split is fixed."""
    pool: int | None
    clip: float
    reduce: str | None
    ladder: tuple[int, ...]
    """The training sizes to use where the study names none."""
    largest: int
    notes: tuple[str, ...]
    note_topics: tuple[Topic, ...] = ()
    """The topic of each note."""
    fixed_test_size: int | None = None
    """Where the split is fixed: its test rows that have a target, which may be none."""
    n_groups: int | None = None
    grouped_test_size: int | None = None
    """The mean over splits. Whole groups may hold far more rows than `holdout` asks for."""
    n_unlabelled: int = 0
    scores_training: bool = False
    """Whether the training rows are predicted too."""
    unit: str = "participants"
    left_out: dict[str, int] = {}
    """How many participants or rows were left out, for each reason."""
    cross_fitted: bool = False
    """Whether validation rows are scored too, each fold at the choice that the others make."""
    tied_by: tuple[str, ...] = ()
    """What rows have in common that had to stay together, such as 'the same family_id'."""
    confounds: tuple[str, ...] = ()
    categorical_confounds: tuple[str, ...] = ()
    site: str | None = None
    """A column of sites that is no confound, and that could be adjusted for."""
    site_fingerprint: str | None = None
    has_gaps: bool = False
    screened: bool = False
    """Whether the features are searched for gross errors."""
    trusted_features: tuple[int, ...] = ()
    gross_errors: dict[str, int] = {}
    """How many each feature has, judged by the whole cohort. Each fit judges by its own rows."""

    @property
    def is_fixed(self) -> bool:
        return self.fixed_test_size is not None

    @property
    def classes_in_words(self) -> str:
        """Such as '2 classes: 120 female, 80 male'. Format 1 has no counts."""
        counted = [
            f"{n:,} {name}" for name, n in zip(self.classes, self.class_counts, strict=False)
        ]
        separator = "; " if any("," in name for name in self.classes) else ", "
        shown = (counted or list(self.classes))[:_MOST_CLASSES_SHOWN]
        more = " and more" if len(self.classes) > len(shown) else ""
        return f"{len(self.classes)} classes: {separator.join(shown)}{more}"

    @property
    def main_notes(self) -> list[str]:
        """Who and what was used and left out."""
        return self.notes_on("people", "features", "left out", "columns")

    def notes_on(self, *topics: Topic) -> list[str]:
        typed = zip(self.notes, self.note_topics, strict=False)  # format 1 has no topics
        return [note for note, topic in typed if topic in topics]

    def within_sites(self) -> Design:
        """The design of `adjusted_for_site`."""
        changes = {
            "confounds": (*self.confounds, self.site),
            "categorical_confounds": (*self.categorical_confounds, self.site),
            "fingerprint": f"{self.fingerprint} {self.site_fingerprint}",
            "metric": "balanced_accuracy" if self.classes else "r2",
        }
        return self.model_copy(update=changes)

    @property
    def n_test(self) -> int:
        if self.fixed_test_size is not None:
            return self.fixed_test_size
        return self.grouped_test_size or self.holdout

    @property
    def scored_on(self) -> str:
        """The set whose scores are shown. Validation's are optimistic: it chose the settings."""
        return "held-out" if self.cross_fitted else "test" if self.n_test else "validation"

    @property
    def score_name(self) -> str:
        """Such as "held-out R²"."""
        return f"{self.scored_on} {METRIC_LABELS[self.metric]}"

    def test_share(self, n_train: int, test_only: bool = False) -> float:
        """The part of a mean's variance that no number of splits removes, in units of the variance
        between splits: scored rows over all the other rows that splits are drawn from."""
        drawn_from = max(self.pool or self.n_rows, n_train + 2 * self.holdout)
        n_scored = self._n_scored(test_only)
        hidden = _HIDDEN_BY_STRATA if self.cross_fitted else 1
        return hidden * n_scored / max(drawn_from - n_scored, n_train)

    def interval(self, values: ArrayLike, n_train: int, test_only: bool = False) -> Interval:
        """The mean of a value from each split, with its 95% interval."""
        # Accuracy moves by whole rows, so on a small test set every split can tie by chance.
        one_row = 1 / self._n_scored(test_only) if self.classes and self.n_test else 0
        return mean_interval(values, self.test_share(n_train, test_only), self.n_groups, one_row)

    def possible(self, scores: ArrayLike) -> np.ndarray:
        """Scores or their bounds, held to the metric's range."""
        return np.clip(scores, 0 if self.classes else -np.inf, 1)

    def _n_scored(self, test_only: bool) -> int:
        return self.n_test * (2 if self.cross_fitted and not test_only else 1)


def cohort_size(design: Design, n_train: ArrayLike, fixed_holdout: bool) -> np.ndarray:
    """The participants that a study like this one needs, to have these training sizes."""
    n_train, held_out = np.asarray(n_train, float), design.n_rows - design.largest
    if not fixed_holdout and not design.pool:
        most = max(held_out, 2 * _LARGEST_HOLDOUT)
        held_out = np.minimum(n_train * held_out / design.largest, most)
    return np.ceil(((n_train + held_out) * design.n_participants / design.n_rows).round(6))


def shuffled_target(dataset: Dataset, seed: int) -> Dataset:
    order = canonical_order(dataset)
    y = dataset.y.copy()
    y[order] = np.random.default_rng(seed).permutation(dataset.y[order])
    note = "The target was shuffled, as a control: no model should beat the baseline."
    return replace(dataset, y=y, target=f"shuffled {dataset.target}").noting(note)


def adjusted_for_site(dataset: Dataset) -> Dataset:
    table = pd.DataFrame() if dataset.confounds is None else dataset.confounds
    return replace(dataset, confounds=table.assign(**{dataset.site_name: dataset.site}))


def design_study(dataset: Dataset, study: Study) -> tuple[Design, Splitter]:
    whole, dataset = dataset, dataset.subset(dataset.has_target)
    n_rows = len(dataset.y)
    if n_rows < _FEWEST_ROWS:
        raise InputError(
            f"{dataset.name} has {n_rows} usable rows, and training, validation and test need at "
            f"least {_FEWEST_ROWS} between them. Add participants."
        )
    chosen = {**dataset.defaults, **study.model_dump(exclude_none=True)}
    pool = fixed_test_size = None
    if dataset.roles is None:
        pool = min(chosen["pool"], n_rows) if "pool" in chosen else None
        drawn_from = pool or n_rows
        holdout = chosen.get("holdout", min(round(_HOLDOUT_SHARE * drawn_from), _LARGEST_HOLDOUT))
        _check_holdout(holdout, drawn_from, len(dataset.classes))
        top = drawn_from - 2 * holdout
    else:
        top, holdout, fixed_test_size = np.bincount(dataset.roles, minlength=3).tolist()
    splitter = Splitter(whole, study.seed, holdout, pool)
    if dataset.classes and dataset.confounds is not None:
        check_classes_overlap(dataset.confounds, dataset.y, dataset.target)
    top = min(splitter.largest, top)
    is_table = study.single_size or dataset.roles is not None
    n_participants = n_rows if dataset.keys is None else len(set(dataset.keys))
    ties = _ties(dataset, n_participants)
    notes = [f"Rows with {what} stay together in every split ({n})." for what, n in ties.items()]
    if splitter.always_trained:
        notes.append(f"One group of {splitter.always_trained:,} rows is too large to hold out.")
    screened = not (dataset.is_image or dataset.is_reference)
    gross_errors = count_gross_errors(dataset) if screened else {}
    confounds = pd.DataFrame() if dataset.confounds is None else dataset.confounds
    site = dataset.site_name if _can_adjust_for_site(dataset) else None
    noted = (
        dataset.noting(*_sample(dataset), topic="sample")
        .noting(*notes, *note_on_gross_errors(gross_errors))
        .notes
    )
    design = Design(
        dataset=dataset.name,
        representation=dataset.representation + (f", {study.reduce}" if study.reduce else ""),
        target=dataset.target,
        task=dataset.task,
        metric=_metric(dataset),
        classes=dataset.classes,
        class_counts=tuple(np.bincount(dataset.y).tolist()) if dataset.classes else (),
        n_participants=n_participants,
        n_rows=n_rows,
        n_features=dataset.X.shape[1],
        image_shape=None if study.reduce else dataset.image_shape,
        fingerprint=_fingerprint(whole, splitter),
        holdout=holdout,
        pool=pool,
        clip=chosen.get("clip", DEFAULT_CLIP),
        reduce=study.reduce,
        ladder=(top,) if is_table else _ladder(top, dataset),
        largest=splitter.largest,
        notes=tuple(note.text for note in noted),
        note_topics=tuple(note.topic for note in noted),
        fixed_test_size=fixed_test_size,
        n_groups=None if dataset.groups is None else splitter.units.max() + 1,
        grouped_test_size=None if dataset.groups is None else splitter.mean_test_size,
        n_unlabelled=len(splitter.unlabelled),
        scores_training=is_table and not dataset.classes,
        unit="examples" if dataset.is_reference else "participants",
        left_out=dataset.excluded.reason.value_counts(sort=False).to_dict(),
        cross_fitted=dataset.roles is None,
        tied_by=tuple(ties),
        confounds=tuple(confounds),
        categorical_confounds=tuple(confounds.select_dtypes(exclude="number")),
        site=site,
        site_fingerprint=site and _levels_digest(np.asarray(whole.site)[splitter.order]),
        has_gaps=whole.has_gaps,
        screened=screened,
        trusted_features=dataset.trusted_features,
        gross_errors=gross_errors,
    )
    return design, splitter


def _sample(dataset: Dataset) -> list[str]:
    """Not the range, whose ends are single participants' values."""
    sentences, y = [], dataset.y
    if not dataset.classes and not dataset.is_reference:
        spread = f"{y.mean():.3g} and a standard deviation of {y.std(ddof=1):.3g}"
        sentences.append(f"The target has a mean of {spread}.")
    if dataset.site is not None:
        counts = pd.Series(dataset.site).value_counts()
        sizes = [f"{count:,} at {name}" for name, count in counts.items()]
        if len(sizes) > 7:
            sizes[6:] = [f"{counts.iloc[6:].sum():,} at {len(sizes) - 6} others"]
        sentences.append(f"By {dataset.site_name}, there are {joined(sizes)}.")
    return sentences


def _can_adjust_for_site(dataset: Dataset) -> bool:
    if not dataset.has_unadjusted_site:
        return False
    table = adjusted_for_site(dataset).confounds
    assert table is not None
    return not dataset.classes or classes_overlap(table, dataset.y)


def _levels_digest(levels: np.ndarray) -> str:
    return hashlib.sha256(pd.factorize(levels)[0].astype("<i4").tobytes()).hexdigest()[:16]


def _check_holdout(holdout: int, n_rows: int, n_classes: int) -> None:
    most = (n_rows - max(4, n_classes)) // 2
    if holdout > most:
        raise InputError(
            f"Validation and test sets of {holdout:,} each leave too few of the {n_rows:,} rows "
            f"for training. Give a --holdout of at most {most:,}."
        )
    if holdout < n_classes <= n_rows / 3:
        raise InputError(
            f"Validation and test sets of {holdout} cannot hold all {n_classes} classes. "
            f"Give a --holdout of at least {n_classes}, or merge classes."
        )


def _metric(dataset: Dataset) -> Metric:
    if not dataset.classes:
        return "r2"
    counts = np.bincount(dataset.y)
    unequal = counts.max() > _UNEQUAL_CLASSES * counts.min()
    return "balanced_accuracy" if unequal or dataset.confounds is not None else "accuracy"


def _ladder(top: int, dataset: Dataset) -> tuple[int, ...]:
    n_classes = len(dataset.classes)
    if top >= 4000:
        # A size just short of the largest costs nearly as much, and tells little more.
        doublings = (size for power in range(1, 20) if (size := 8000 * 2**power) < top / 1.5)
        rungs = [*PUBLISHED_SIZES, *doublings]
        return (*(size for size in rungs if 2 * n_classes <= size < top), top)
    # Start where the rarest class has two rows by its share, if a curve remains from there.
    rarest = np.bincount(dataset.y).min() / len(dataset.y) if n_classes else 1
    start = max(min(30, max(top // 8, 8)), 2 * n_classes, min(round(2 / rarest), top // 8))
    start = max(min(start, top // 3), 4, n_classes + 1)  # a forecast needs that span
    return tuple(np.unique(np.geomspace(min(start, top), top, 7).round().astype(int)).tolist())


def _fingerprint(dataset: Dataset, splitter: Splitter) -> str:
    order = np.concatenate([splitter.order, splitter.unlabelled])
    parts = [
        dataset.row_digests[order],
        dataset.y[splitter.order].astype("<f8"),
        splitter.units.astype("<i8"),
    ]
    if dataset.roles is not None:
        parts.append(dataset.roles[splitter.order].astype("<i8"))
    if dataset.confounds is not None:
        for name in sorted(dataset.confounds):
            column = dataset.confounds[name].iloc[order]
            amounts = pd.api.types.is_numeric_dtype(column)
            parts.append(
                column.to_numpy("<f8") if amounts else pd.factorize(column)[0].astype("<i4")
            )
    digest = hashlib.sha256(repr((dataset.task, dataset.image_shape)).encode())
    for part in parts:
        digest.update(part.tobytes())
    return digest.hexdigest()


def _ties(dataset: Dataset, n_participants: int) -> dict[str, str]:
    """Each reason for rows to stay together, and how far it reaches."""
    ties, n_rows = {}, len(dataset.y)
    if dataset.groups is not None:
        ties[f"the same {dataset.group_name}"] = f"groups: {len(set(dataset.groups)):,}"
    if repeats := n_rows - n_participants:
        ties["the same participant"] = f"repeated rows: {repeats:,}"
    if copies := count_copies(dataset):
        ties["identical features"] = f"duplicates: {copies:,}"
    if dataset.lookalikes is not None and (alike := n_rows - len(set(dataset.lookalikes))):
        ties["features alike enough to be rescans or twins"] = (
            f"pairs: {alike:,}, some perhaps by coincidence; --likeness off ignores them"
        )
    return ties
