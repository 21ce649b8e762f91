"""Does a nonlinear family beat the linear one, and how sure is that?"""

import numpy as np
import pandas as pd

from braincurves.core.contract import NONLINEAR_FAMILIES
from braincurves.protocol.design import Design
from braincurves.protocol.intervals import Interval
from braincurves.protocol.splits import N_FOLDS
from braincurves.results.scores import by_split, fold_scores

COLUMNS = ["family", "n_train", "difference", "low", "high", "verdict"]
_FOR_POWER = ((1.96 + 0.84) / 1.96) ** 2


def gain(ahead: pd.Series, behind: pd.Series, design: Design) -> Interval | None:
    """The difference of two columns of `fold_scores` at one size, if they share two splits."""
    # In NumPy, since every sentence of an answer comes through here.
    ahead, behind = ahead.align(behind, join="inner")
    starts = behind.to_numpy()
    differences = ahead.to_numpy() - starts
    shared = ~np.isnan(differences)
    splits = pd.factorize(behind.index.get_level_values("split").to_numpy()[shared])[0]
    n_folds = np.bincount(splits)
    if len(n_folds) < 2:
        return None
    gains, starts = (np.bincount(splits, each[shared]) / n_folds for each in (differences, starts))
    test_only = bool(n_folds.min() < N_FOLDS)
    mean, low, high = design.interval(gains, behind.index[0][0], test_only)
    # No gain takes a score out of its range.
    start = starts.mean()
    low, high = design.possible([start + low, start + high]) - start
    return Interval(mean, min(float(low), mean), max(float(high), mean))


def judge(gain: Interval, margin: float) -> str:
    if gain.low > 0:
        return "better"
    if gain.high < 0:
        return "worse"
    return "equivalent" if -margin <= gain.low and gain.high <= margin else "inconclusive"


def skill(scores: pd.DataFrame, design: Design) -> dict[str, Interval]:
    """Each family's lead over the baseline at the largest size."""
    folds = fold_scores(scores[scores.n_train == scores.n_train.max()])
    families = folds.columns.drop("baseline") if "baseline" in folds else []
    leads = {family: gain(folds[family], folds["baseline"], design) for family in families}
    return {family: lead for family, lead in leads.items() if lead}


def families_with_skill(leads: dict[str, Interval]) -> list[str]:
    """The one judgement of skill, for the headline, the verdicts and the forecast."""
    return [family for family, lead in leads.items() if lead.low > 0]


def verdict_table(
    scores: pd.DataFrame, design: Design, margin: float, skilled: list[str]
) -> pd.DataFrame:
    """A row for each nonlinear family and size that shares two or more splits with the linear.

    Of two families that cannot be told from the baseline, neither is better: it only overfits less.
    """
    folds, rows = fold_scores(scores), []
    for family in (f for f in NONLINEAR_FAMILIES if f in folds and "linear" in folds):
        for n_train, at_size in folds.groupby("n_train"):
            if lead := gain(at_size[family], at_size["linear"], design):
                verdict = judge(lead, margin)
                ahead = {"better": (family,), "worse": ("linear",)}.get(verdict)
                has_skill = any(name in skilled for name in ahead or (family, "linear"))
                rows.append((family, n_train, *lead, verdict if has_skill else "no skill"))
    return pd.DataFrame(rows, columns=COLUMNS)


def participants_to_settle(
    difference: float, low: float, high: float, margin: float, design: Design
) -> float:
    """The cohort that would decide four times in five, were the true gain just as estimated.

    An interval narrows with the root of the cohort, until it excludes 0 or lies within the margin.
    """
    narrow_enough = max(abs(difference), margin - abs(difference))
    return _FOR_POWER * design.n_participants * ((high - low) / 2 / narrow_enough) ** 2


def last_doubling(scores: pd.DataFrame, design: Design) -> tuple[int, int, Interval] | None:
    """The linear family's gain up to the largest size, from the size that is nearest to half."""
    folds = fold_scores(scores)
    if "linear" not in folds:
        return None
    curves = by_split(folds["linear"]).unstack("n_train").dropna()
    if min(curves.shape) < 2:
        return None
    *smaller, largest = curves.columns
    half = min(smaller, key=lambda size: max(2 * size / largest, largest / size / 2))
    return half, largest, design.interval(curves[largest] - curves[half], largest)
