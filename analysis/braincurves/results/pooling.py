"""One estimate of a gain from several cohorts."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri, stdtrit

from braincurves.core.errors import InputError
from braincurves.protocol.intervals import LEVEL, Interval


def pooled(gains: Sequence[Interval]) -> Interval:
    """The random-effects mean over cohorts that share no participants, with its 95% interval.

    The variance between cohorts is Paule and Mandel's. The interval is Hartung and Knapp's, and
    is never narrower than the cohorts' own errors allow.
    """
    if len(gains) < 2:
        raise InputError("Pooling needs the gains of two or more cohorts.")
    means, lows, highs = np.transpose(gains)
    within = np.maximum((highs - lows) / 2 / ndtri((1 + LEVEL) / 2), 1e-9) ** 2
    freedom = len(gains) - 1

    def excess_scatter(between: float) -> float:
        weights = 1 / (within + between)
        return float(weights @ (means - np.average(means, weights=weights)) ** 2 - freedom)

    between = brentq(excess_scatter, 0, 2 * means.var(ddof=1)) if excess_scatter(0) > 0 else 0
    # At that variance, Hartung and Knapp's factor is 1, or under 1 and so not used.
    weights = 1 / (within + between)
    mean = float(np.average(means, weights=weights))
    half = float(stdtrit(freedom, (1 + LEVEL) / 2) / np.sqrt(weights.sum()))
    return Interval(mean, mean - half, mean + half)
