"""What is fitted on the training set before a model sees it."""

from dataclasses import dataclass

import numpy as np

from braincurves import confounds
from braincurves.data.dataset import Dataset
from braincurves.design import Design
from braincurves.models.contract import Problem, View
from braincurves.reductions import reduce_features
from braincurves.scoring import balanced
from braincurves.splits import Split
from braincurves.study import parse_reduction

# A residual this small, in scaled units, is rounding error, which still spells out the confound.
_ROUNDING = 1e-4
_ROWS_PER_BLOCK = 256


@dataclass(frozen=True, eq=False)
class Prepared:
    """A problem for the models, and what the engine alone needs to score them."""

    problems: tuple[Problem, ...]
    """One, or one for each number of components that the models choose among, fewest first."""
    components: tuple[int, ...]
    """Those numbers. Empty where the study leaves no choice."""
    test_y: np.ndarray
    test_weights: np.ndarray
    target_offsets: np.ndarray
    """For test rows and then unlabelled ones. A row's value, in the target's own units, is its
    offset plus `target_scale` times y."""
    target_scale: float
    n_clipped: int

    @property
    def problem(self) -> Problem:
        return self.problems[-1]


def prepare(
    dataset: Dataset,
    design: Design,
    split: Split,
    n_train: int,
    seed: int,
    images: bool = False,
    view: View | None = None,
) -> Prepared:
    """The queries are the validation, test and unlabelled rows, and last any training rows."""
    members = [split.train[:n_train], split.validation, split.test, split.unlabelled]
    rows = np.concatenate(members)
    sets = np.split(np.arange(len(rows)), np.cumsum([len(part) for part in members[:-1]]))
    train, validation, test, unlabelled = sets
    basis = None
    if dataset.confounds is not None:
        basis = confounds.confound_basis(dataset.confounds, rows, n_train)

    raw = dataset.y[rows]
    raw[unlabelled] = 0  # any value gives the same offset
    y, weights = raw, np.ones(len(rows))
    offsets, scale = np.zeros(len(rows)), 1.0
    if not dataset.classes:
        y, scale = _scaled_target(y, basis, n_train)
        offsets = raw - scale * y
    elif design.metric == "balanced_accuracy":
        if basis is not None:
            weights = confounds.overlap_weights(confounds.class_probabilities(basis, y[train]), y)
        weights = np.concatenate([balanced(weights[part], y[part]) for part in sets if len(part)])

    if view is None:
        values = dataset.features(rows)
    else:
        values = view.convert(dataset.columns(rows, view.columns))
        plain = {"clip": 0, "reduce": None, "image_shape": view.image_shape}
        design = design.model_copy(update=plain)
    _impute(values, n_train)
    clipped = _scale(values, n_train, design.clip, together=images)
    if basis is not None:
        confounds.regress_out(values, basis, weights[train])
        _scale(values, n_train, design.clip, together=images, least=_ROUNDING)
    versions, components = _reduced(values, design, y[train], seed)
    problems = tuple(
        Problem(
            X=version[:n_train],
            y=y[train],
            weights=weights[train],
            queries=np.roll(version, -n_train, 0) if design.scores_training else version[n_train:],
            validation_y=y[validation],
            validation_weights=weights[validation],
            n_classes=len(dataset.classes),
            seed=seed,
            image_shape=design.image_shape,
            units=None if split.units is None else split.units[:n_train],
        )
        for version in versions
    )
    offsets = offsets[np.concatenate([test, unlabelled])]
    n_clipped = int(clipped[: len(rows) - len(unlabelled)].sum())
    return Prepared(problems, components, y[test], weights[test], offsets, scale, n_clipped)


def _reduced(
    values: np.ndarray, design: Design, train_y: np.ndarray, seed: int
) -> tuple[list[np.ndarray], tuple[int, ...]]:
    """The features at each size of the reduction, and those sizes where there is a choice."""
    if not design.reduce:
        return [values], ()
    kind, sizes = parse_reduction(design.reduce)
    values = reduce_features(design.reduce, values, train_y, len(design.classes), seed)
    possible = sorted({min(size, values.shape[1]) for size in sizes})
    versions = [*(values[:, :size].copy() for size in possible[:-1]), values]
    for version in versions:
        # Components keep their relative sizes: the small ones are mostly noise.
        _scale(version, len(train_y), clip=0, together=kind == "pca")
    return versions, tuple(possible) if len(sizes) > 1 else ()


def _scaled_target(
    y: np.ndarray, basis: np.ndarray | None, n_train: int
) -> tuple[np.ndarray, float]:
    y = y - y[:n_train].mean()
    if basis is not None:
        rounding = 1e-9 * y[:n_train].std()
        confounds.regress_out(y[:, None], basis, np.ones(n_train))
        y[np.abs(y) < rounding] = 0
    scale = float(y[:n_train].std()) or 1.0
    return y / scale, scale


def _impute(values: np.ndarray, n_train: int) -> None:
    """Fill each gap with the median of the feature's training values."""
    for index in np.flatnonzero(np.isnan(values.max(axis=0))):
        column = values[:, index]
        missing = np.isnan(column)
        known = column[:n_train][~missing[:n_train]]
        column[missing] = np.median(known) if len(known) else 0


def _scale(
    values: np.ndarray, n_train: int, clip: float, together: bool, least: float = 0
) -> np.ndarray:
    """Standardise in place, each feature or all together, and count each row's clipped values."""
    train = values[:n_train]
    values -= train.mean(axis=None if together else 0, dtype=float).astype(np.float32)
    variance = np.einsum("ij,ij->j", train, train, dtype=float) / n_train
    deviation = np.sqrt(variance.mean() if together else variance)
    # A feature that is constant in training becomes 0 everywhere, or its units would reach kernels.
    values *= np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > least).astype(
        np.float32
    )
    clipped = np.zeros(len(values), int)
    if clip:
        for start in range(0, len(values), _ROWS_PER_BLOCK):
            block = values[start : start + _ROWS_PER_BLOCK]
            clipped[start : start + len(block)] = (np.abs(block) > clip).sum(axis=1)
            block.clip(-clip, clip, out=block)
    return clipped
