"""Two laws of learning curves, and a forecast that allows for the doubt between them.

In the fits, sizes weigh in proportion to themselves: the smallest are the noisiest and the least
like what is to come.
"""

from typing import NamedTuple

import numpy as np

from braincurves.protocol.intervals import LEVEL

_EXPONENTS = np.linspace(0.1, 1, 46)
_HALF_WAY_SIZES = np.geomspace(0.003, 30, 60)  # as multiples of the largest size
_DRAWS = 2000
_DOUBT_OF_THE_RISE = 0.3
"""How far, as a share of itself, a rise can miss even where a law fits the known curve."""


class Curve(NamedTuple):
    sizes: np.ndarray
    means: np.ndarray
    errors: np.ndarray
    """(k, sizes). A standard normal mix of these rows is what another cohort's means differ by."""
    chance: float


def power_law(sizes: np.ndarray, curves: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Fit `ceiling − depth × size^−exponent` to each row of `curves`, and evaluate it `at` sizes.

    The ceiling is at most 1, the depth is not negative, and the exponent lies from 0.1 to 1.
    """
    weights = sizes / sizes.sum()
    decay = (sizes / sizes.max()) ** -_EXPONENTS[:, None]  # (exponents, sizes)
    centred = decay - (decay @ weights)[:, None]
    depth = np.maximum(-(curves * weights) @ centred.T / (centred**2 @ weights), 0)
    ceiling = (curves @ weights)[:, None] + depth * (decay @ weights)
    depth_below_one = ((1 - curves) * weights) @ decay.T / (decay**2 @ weights)
    depth, ceiling = np.where(ceiling > 1, depth_below_one, depth), np.minimum(ceiling, 1)
    misfit = (ceiling[..., None] - depth[..., None] * decay - curves[:, None]) ** 2 @ weights
    best = np.arange(len(curves)), misfit.argmin(axis=1)
    decay_at = (at / sizes.max()) ** -_EXPONENTS[best[1], None]
    return ceiling[best][:, None] - depth[best][:, None] * decay_at


def saturating_law(
    sizes: np.ndarray, curves: np.ndarray, at: np.ndarray, chance: float
) -> np.ndarray:
    """As `power_law`, for `chance + A × size / (size + K)`, which can follow a curve that has not
    turned yet."""
    weights, half_way = sizes / sizes.sum(), sizes.max() * _HALF_WAY_SIZES[:, None]
    shapes = sizes / (sizes + half_way)
    overlap, energy = ((curves - chance) * weights) @ shapes.T, shapes**2 @ weights
    heights = (overlap / energy).clip(0, 1 - chance)
    best = (heights**2 * energy - 2 * heights * overlap).argmin(axis=1)
    return chance + heights[np.arange(len(curves)), best, None] * at / (at + half_way[best])


def extrapolate(curve: Curve, at: np.ndarray) -> np.ndarray:
    """The forecast, and the low and high end of its 95% interval, each `at` the given sizes.

    The forecast continues the last measured score by the mean of the two laws. The interval comes
    from refitting both to curves redrawn as another cohort's would be, and blending them at random.
    """
    sizes, means, errors, chance = curve
    rng, points = np.random.default_rng(0), np.append(at, sizes[-1]).astype(float)

    def rises(curves: np.ndarray) -> np.ndarray:
        laws = np.array(
            [power_law(sizes, curves, points), saturating_law(sizes, curves, points, chance)]
        )
        return laws[..., :-1] - laws[..., -1:]

    forecast = means[-1] + rises(means[None]).mean(axis=0)[0]
    freedom = len(errors) - 1
    t_scale = np.sqrt(freedom / rng.chisquare(freedom, (_DRAWS, 1)))
    redrawn = means + t_scale * rng.standard_normal((_DRAWS, len(errors))) @ errors
    first, second = rises(redrawn)
    blend = rng.random((_DRAWS, 1))
    doubt = np.exp(_DOUBT_OF_THE_RISE * rng.standard_normal((_DRAWS, 1)))
    draws = redrawn[:, -1:] + doubt * (blend * first + (1 - blend) * second)
    low, high = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
    return np.array([forecast, np.minimum(low, forecast), np.maximum(high, forecast)])
