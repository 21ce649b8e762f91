"""Means over splits that share participants."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

LEVEL = 0.95


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def variance_factor(n_splits: int, test_share: float) -> float:
    """Nadeau and Bengio's (2003) factor, with all other rows in place of the training size."""
    return 1 / n_splits + test_share


def mean_interval(
    values: ArrayLike, test_share: float, n_groups: int | None = None, least_deviation: float = 0
) -> Interval:
    """The 95% t interval of a mean over two or more splits.

    Splits of a few groups repeat one another, so they have no more freedom than the groups do.
    """
    values = np.asarray(values, float)
    deviation = max(values.std(ddof=1), least_deviation)
    error = deviation * np.sqrt(variance_factor(len(values), test_share))
    freedom = min(len(values), n_groups or len(values)) - 1
    half = float(stdtrit(freedom, (1 + LEVEL) / 2) * error)
    mean = float(values.mean())
    return Interval(mean, mean - half, mean + half)
