"""What more participants would buy: an inverse power law through each model's curve."""

import numpy as np
import pandas as pd

from braincurves.design import Design
from braincurves.stats.intervals import LEVEL, variance_factor
from braincurves.stats.verdict import beats_baseline

COLUMNS = ["model", "n_train", "score", "low", "high"]
FACTORS = (1.5, 2, 3, 4)
FEWEST_SIZES, LEAST_SPAN = 5, 8
_EXPONENTS = np.linspace(0.1, 1, 46)
_DRAWS = 2000


def power_law(sizes: np.ndarray, curves: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Fit `ceiling − depth × size^−exponent` to each row of `curves`, and evaluate it `at` sizes.

    The ceiling is at most 1, the depth is not negative, and the exponent lies from 0.1 to 1.
    Sizes weigh in proportion to themselves: the smallest are the noisiest and the least alike.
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


def extrapolate(curves: pd.DataFrame, at: np.ndarray, test_share: float) -> np.ndarray:
    """Forecast, low and high, each `at` the given sizes, from test scores by split and size.

    The interval comes from refitting to mean curves redrawn with the corrected covariance over
    splits, each also disturbed by as much as the power law misses the real curve.
    """
    sizes, values = curves.columns.to_numpy(float), curves.to_numpy()
    n_splits, mean = len(values), values.mean(axis=0)
    rng = np.random.default_rng(0)
    spread = (values - mean) * np.sqrt(variance_factor(n_splits, test_share) / (n_splits - 1))
    t_scale = np.sqrt((n_splits - 1) / rng.chisquare(n_splits - 1, (_DRAWS, 1)))
    sampling = t_scale * rng.standard_normal((_DRAWS, n_splits)) @ spread
    residuals = mean - power_law(sizes, mean[None], sizes)[0]
    misfit = np.sqrt(residuals**2 @ sizes / (len(sizes) - 3) / sizes)
    draws = power_law(sizes, mean + sampling + misfit * rng.standard_normal(sampling.shape), at)
    forecast = power_law(sizes, mean[None], at)[0]
    low, high = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
    return np.array([forecast, np.minimum(low, forecast), np.maximum(high, forecast)])


def refusal(scores: pd.DataFrame, design: Design, model: str) -> str | None:
    """Why this model's curve cannot be extrapolated, if it cannot."""
    if design.is_fixed:
        return "it needs two or more splits"
    curves = model_curves(scores, model)
    sizes = curves.columns
    if len(sizes) < FEWEST_SIZES or sizes.max() < LEAST_SPAN * sizes.min():
        return f"it needs {FEWEST_SIZES} training sizes that span a factor of {LEAST_SPAN}"
    if len(curves) < 2:
        return "it needs two or more splits"
    if not beats_baseline(curves[sizes.max()], scores, design, sizes.max()):
        return "no model beats the baseline at the largest size, so there is no curve to follow"
    return None


def model_curves(scores: pd.DataFrame, model: str) -> pd.DataFrame:
    """Test scores with a row for each complete split and a column for each size."""
    rows = scores[scores.model == model]
    return rows.pivot(index="split", columns="n_train", values="test_score").dropna()


def forecast_table(scores: pd.DataFrame, design: Design) -> pd.DataFrame:
    rows = []
    for model in scores.model.unique():
        if refusal(scores, design, model) is None:
            curves = model_curves(scores, model)
            largest = curves.columns.max()
            at = np.round(largest * np.array(FACTORS)).astype(int)
            bounds = extrapolate(curves, at, design.test_share(largest))
            rows += [(model, *row) for row in zip(at, *bounds, strict=True)]
    return pd.DataFrame(rows, columns=COLUMNS)


def backtest(scores: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Hide each curve's largest sizes, forecast them from the rest, and compare."""
    rows = []
    for model in scores.model.unique():
        curves = model_curves(scores, model)
        for known in curves.columns[FEWEST_SIZES - 1 : -1]:
            if refusal(scores[scores.n_train <= known], design, model) is None:
                at = np.array([n for n in curves if known < n <= max(FACTORS) * known])
                bounds = extrapolate(curves.loc[:, :known], at, design.test_share(known))
                rows += [
                    (model, *row, known, curves[row[0]].mean(), curves[known].mean())
                    for row in zip(at, *bounds, strict=True)
                ]
    return pd.DataFrame(rows, columns=[*COLUMNS, "largest_known", "observed", "last_known"])


def backtest_summary(tests: pd.DataFrame) -> pd.DataFrame:
    """Coverage and errors of `backtest` rows, by how far ahead they look, and in all."""
    measures = pd.DataFrame(
        {
            "coverage": tests.observed.between(tests.low, tests.high),
            "mean width": tests.high - tests.low,
            "mean error": (tests.score - tests.observed).abs(),
            "mean error of no gain": (tests.last_known - tests.observed).abs(),
        }
    )
    reach = np.where(tests.n_train > 2.5 * tests.largest_known, "2.5 to 4 times", "up to 2.5 times")
    table = measures.groupby(reach).mean().iloc[::-1]
    table.loc["all"] = measures.mean()
    return table.rename_axis("size ahead")
