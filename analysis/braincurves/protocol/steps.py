"""Preprocessing, as a list of steps that are fitted on the training rows.

A step's fields are its part of a fit's key, and it words its own part of the methods paragraph.
To add one, write its class here and give it a place in `steps_for`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from braincurves.core.contract import ROUNDING
from braincurves.core.errors import joined
from braincurves.core.scoring import balanced
from braincurves.core.study import parse_reduction
from braincurves.data.gross_errors import gross_errors
from braincurves.protocol import confounds, corrections
from braincurves.protocol.design import Design
from braincurves.protocol.imputation import impute
from braincurves.protocol.reductions import describe_reduction, reduce_features
from braincurves.protocol.scaling import standardise

BEND_SIZES = (0.2, 0.6)

Correction = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""From a model's outputs for all queries, some queries' numbers and their targets, to outputs."""


@dataclass(eq=False)
class Sample:
    """What the steps work on, in place: the training, validation, test and unlabelled rows."""

    values: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    sets: list[np.ndarray]
    """The numbers of those four kinds of row."""
    queries: np.ndarray
    """The numbers of the rows to predict."""
    confounds: pd.DataFrame
    n_classes: int
    seed: int
    target_scale: float = 1.0
    n_clipped: int = 0
    other_versions: list[np.ndarray] = field(default_factory=list)
    """Of `values`, such as with fewer components. The models choose among them all."""
    corrections: list[Correction] = field(default_factory=list)
    """What is done to a model's outputs, fitted on held-out rows that are not being scored."""

    @property
    def n_train(self) -> int:
        return len(self.sets[0])

    def confound_basis(self) -> np.ndarray:
        return confounds.confound_basis(self.confounds, self.n_train)


class Step(ABC):
    version: ClassVar[int] = 1
    """Rises when a change to the step moves scores."""
    changes_features: ClassVar[bool] = True

    @property
    def key(self) -> list[Any]:
        return [type(self).__name__, self.version, *astuple(self)]  # type: ignore[call-overload]

    @abstractmethod
    def apply(self, sample: Sample) -> None: ...

    @abstractmethod
    def sentence(self, design: Design) -> str: ...


def steps_for(
    design: Design, images: bool = False, view: bool = False, controls: tuple[str, ...] = ()
) -> tuple[Step, ...]:
    """`images` share one scale, and a `view` of the features is neither clipped nor reduced."""
    adjusted, levels = bool(design.confounds), bool(design.categorical_confounds)
    clip = 0 if view else design.clip
    screened = design.screened and not view
    numeric = not design.classes
    steps = [
        (numeric, StandardiseTarget(adjusted)),
        (design.metric == "balanced_accuracy", WeighClasses(adjusted)),
        (screened, BlankGrossErrors(design.trusted_features)),
        (screened or design.has_gaps, Impute()),
        (True, Standardise(clip, images)),
        (adjusted, RemoveConfounds(clip, images, levels)),
        (design.reduce and not view, Reduce(design.reduce or "")),
        ("curved measures" in controls, BendMeasures()),
        (levels and numeric and "refit" not in controls, SlopePerLevel()),
        ("curved target" in controls and numeric, BendOutput()),
    ]
    return tuple(step for applies, step in steps if applies)


@dataclass(frozen=True)
class StandardiseTarget(Step):
    changes_features = False
    adjusted: bool

    def apply(self, sample: Sample) -> None:
        n_train = sample.n_train
        y = sample.y - sample.y[:n_train].mean()
        if self.adjusted:
            rounding = 1e-9 * y[:n_train].std()
            confounds.regress_out(y[:, None], sample.confound_basis(), np.ones(n_train))
            y[np.abs(y) < rounding] = 0
        sample.target_scale = float(y[:n_train].std()) or 1.0
        sample.y = y / sample.target_scale

    def sentence(self, design: Design) -> str:
        if self.adjusted:
            return (
                "The target was replaced by its standardised residual on "
                f"{joined(design.confounds)}, and all scores refer to that residual."
            )
        return "The target was standardised."


@dataclass(frozen=True)
class WeighClasses(Step):
    changes_features = False
    adjusted: bool

    def apply(self, sample: Sample) -> None:
        y, weights = sample.y, sample.weights
        if self.adjusted:
            chances = confounds.class_probabilities(sample.confound_basis(), y[: sample.n_train])
            weights = confounds.overlap_weights(chances, y)
        for rows in filter(len, sample.sets):
            sample.weights[rows] = balanced(weights[rows], y[rows])

    def sentence(self, design: Design) -> str:
        overlap = (
            "In training and in scoring, observations had overlap weights, from a logistic "
            "regression of the class on the confounds, and each"
        )
        return f"{overlap if self.adjusted else 'Each'} class was given the same total weight."


@dataclass(frozen=True)
class BlankGrossErrors(Step):
    trusted: tuple[int, ...]

    def apply(self, sample: Sample) -> None:
        batches = confounds.crossed_levels(sample.confounds)
        errors = gross_errors(sample.values, sample.n_train, batches)
        errors[:, list(self.trusted)] = False
        sample.values[errors] = np.nan

    def sentence(self, design: Design) -> str:
        exempt = f" ({len(self.trusted):,} features were exempt)" if self.trusted else ""
        return (
            "Gross errors were treated as missing: impossible values, values over 7 robust "
            "standard deviations from the median with a gap between them and the rest, and scans "
            f"that were unlike any other in most features{exempt}."
        )


@dataclass(frozen=True)
class Impute(Step):
    def apply(self, sample: Sample) -> None:
        impute(sample.values, sample.n_train)

    def sentence(self, design: Design) -> str:
        return (
            "Any missing value was predicted from the observation's other features, by a factor "
            "model."
        )


@dataclass(frozen=True)
class Standardise(Step):
    clip: float
    together: bool

    def apply(self, sample: Sample) -> None:
        clipped = standardise(sample.values, sample.n_train, self.clip, self.together)
        sample.n_clipped = int(clipped.sum() - clipped[sample.sets[3]].sum())

    def sentence(self, design: Design) -> str:
        clipped = f" and clipped to ±{self.clip:g}" if self.clip else ""
        return f"Features were standardised{clipped}."


@dataclass(frozen=True)
class RemoveConfounds(Step):
    clip: float
    together: bool
    rescale_levels: bool

    def apply(self, sample: Sample) -> None:
        weights = sample.weights[: sample.n_train]
        confounds.regress_out(sample.values, sample.confound_basis(), weights)
        for levels in confounds.level_codes(sample.confounds) if self.rescale_levels else ():
            confounds.equalise_spread(sample.values, levels, weights, self.together)
        standardise(sample.values, sample.n_train, self.clip, self.together, least=ROUNDING)

    def sentence(self, design: Design) -> str:
        levels = design.categorical_confounds
        curves = [name for name in design.confounds if name not in levels]
        terms = [f"an indicator for each level of {joined(levels)}"] if levels else []
        terms += [f"a natural cubic spline of {joined(curves)}"] if curves else []
        rescaled = (
            "each level's residuals were divided by their standard deviation, shrunk toward that "
            "of the others, and "
        )
        return (
            f"Confounds were regressed out of the features, with {joined(terms)}; then "
            f"{rescaled if levels else ''}the residuals were standardised again."
        )


@dataclass(frozen=True)
class Reduce(Step):
    reduction: str

    def apply(self, sample: Sample) -> None:
        kind, sizes = parse_reduction(self.reduction)
        y = sample.y[: sample.n_train]
        values = reduce_features(self.reduction, sample.values, y, sample.n_classes, sample.seed)
        sample.values = values
        sample.other_versions = [values[:, :k].copy() for k in sizes[:-1] if k < values.shape[1]]
        for version in (*sample.other_versions, values):
            # Components keep their relative sizes: the small ones are mostly noise.
            standardise(version, len(y), clip=0, together=kind == "pca")

    def sentence(self, design: Design) -> str:
        return describe_reduction(self.reduction)


@dataclass(frozen=True)
class SlopePerLevel(Step):
    changes_features = False

    def apply(self, sample: Sample) -> None:
        for levels in confounds.level_codes(sample.confounds):
            trained = np.isin(levels, levels[: sample.n_train])
            known = np.where(trained, levels, -1)[sample.queries]
            sample.corrections.append(partial(corrections.slope_per_level, known))

    def sentence(self, design: Design) -> str:
        return (
            "Each model's predictions were multiplied by a slope for each level of "
            f"{joined(design.categorical_confounds)}, shrunk toward 1 and fitted on held-out "
            "observations other than those being scored."
        )


@dataclass(frozen=True)
class BendMeasures(Step):
    def apply(self, sample: Sample) -> None:
        # One penalty serves lines and bends, so the models choose how large the bends are.
        *sample.other_versions, sample.values = (
            np.hstack([version, size * bends])
            for version in (*sample.other_versions, sample.values)
            for bends in [corrections.bends(version, sample.n_train)]
            for size in BEND_SIZES
        )

    def sentence(self, design: Design) -> str:
        return "For curved measures, linear models were given a natural cubic spline of each."


@dataclass(frozen=True)
class BendOutput(Step):
    changes_features = False

    def apply(self, sample: Sample) -> None:
        sample.corrections.append(corrections.one_curve)

    def sentence(self, design: Design) -> str:
        return (
            "For a curved target, their predictions were passed through one natural cubic spline, "
            "fitted on held-out observations other than those being scored."
        )
