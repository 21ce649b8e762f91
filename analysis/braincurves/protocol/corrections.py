"""Small, smooth freedoms: a slope for each site, a curve on the output, a curve on each measure."""

import numpy as np

from braincurves.protocol.confounds import spline_basis
from braincurves.protocol.scaling import standardise

_SLOPE_DEVIATIONS = np.array([0.05, 0.1, 0.2, 0.35, 0.5, 0.7])
_PRIOR_ROWS = 3


def slope_per_level(
    levels: np.ndarray, outputs: np.ndarray, rows: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """The outputs times their level's slope, which is fitted to `y` on `rows`. Level −1 has 1."""
    codes, fitted = levels[rows] + 1, outputs[rows]

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(codes, values, minlength=levels.max() + 2)

    counts, energy = total(np.ones(len(y))), np.maximum(total(fitted**2), 1e-12)
    own = total(fitted * y) / energy
    squares = total((y - own[codes] * fitted) ** 2)
    pooled = ((y - fitted) ** 2).mean()
    noise = (squares + _PRIOR_ROWS * pooled) / (np.maximum(counts - 1, 0) + _PRIOR_ROWS)
    doubt = noise / energy + 1e-12
    # How far slopes lie from 1 is estimated too, so sites that are alike keep a slope near 1.
    variances = _SLOPE_DEVIATIONS[:, None] ** 2 + doubt
    misfit = (np.log(variances) + (own - 1) ** 2 / variances)[:, 1:].sum(axis=1)
    prior = _SLOPE_DEVIATIONS[misfit.argmin()] ** 2
    slopes = np.maximum(1 + (own - 1) * prior / (prior + doubt), 0)
    slopes[0] = 1
    return outputs * slopes[levels + 1]


def one_curve(outputs: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The outputs through a spline, which is fitted to `y` on `rows`."""
    basis = np.column_stack([np.ones(len(outputs)), spline_basis(outputs, outputs[rows])])
    return basis @ np.linalg.lstsq(basis[rows], y, rcond=1e-8)[0]


def bends(values: np.ndarray, n_train: int) -> np.ndarray:
    """Two further columns for each: what a natural cubic spline adds to a straight line."""
    knots = np.quantile(values[:n_train], [0.02, 0.35, 0.65, 0.98], axis=0).astype(np.float32)
    last = np.maximum(values - knots[-1], 0) ** 3
    slopes = [
        (np.maximum(values - knot, 0) ** 3 - last) / np.maximum(knots[-1] - knot, 1e-3)
        for knot in knots[:-1]
    ]
    columns = [values.copy()]
    standardise(columns[0], n_train, clip=0, together=False)
    for slope in slopes[:-1]:
        bend = slope - slopes[-1]
        for earlier in columns:
            bend -= earlier * (bend[:n_train] * earlier[:n_train]).mean(axis=0)
        standardise(bend, n_train, clip=0, together=False, least=1e-3)
        columns.append(bend)
    return np.hstack(columns[1:]).clip(-5, 5)
