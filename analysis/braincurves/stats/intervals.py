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


def mean_interval(values: ArrayLike, test_share: float) -> Interval:
    """The 95% t interval of a mean over two or more splits."""
    values = np.asarray(values, float)
    error = values.std(ddof=1) * np.sqrt(variance_factor(len(values), test_share))
    half = float(stdtrit(len(values) - 1, (1 + LEVEL) / 2) * error)
    mean = float(values.mean())
    return Interval(mean, mean - half, mean + half)
