"""Why a family won: the gain that is left after each control."""

from collections.abc import Iterator

import pandas as pd

from braincurves.core.contract import NONLINEAR_FAMILIES
from braincurves.protocol.design import Design
from braincurves.results.scores import fold_scores
from braincurves.results.verdict import gain

COLUMNS = ["family", "control", "difference", "low", "high"]
ALL = "all"


def controls_for(design: Design) -> dict[str, tuple[str, ...]]:
    """Each control that suits the study, with the changes that it makes to the linear models."""
    suited = {
        "curved target": not design.classes,
        "curved measures": True,
        "site": design.site is not None,
    }
    single = tuple(name for name, suits in suited.items() if suits)
    return {name: (name,) for name in single} | ({ALL: single} if len(single) > 1 else {})


def explanation_table(
    scores: pd.DataFrame, control_scores: pd.DataFrame, design: Design
) -> pd.DataFrame:
    """At the largest size, a row for each nonlinear family and each control that was run."""
    return pd.DataFrame(_rows(scores, control_scores, design), columns=COLUMNS)


def _rows(scores: pd.DataFrame, control_scores: pd.DataFrame, design: Design) -> Iterator[tuple]:
    if control_scores.empty:
        return
    plain = fold_scores(scores[scores.n_train == scores.n_train.max()])
    folds = {name: fold_scores(rows) for name, rows in control_scores.groupby("control")}
    for family in NONLINEAR_FAMILIES:
        for control, changes in controls_for(design).items():
            # Curves are given to the linear family alone, and the site is taken from both.
            rival = folds.get("site", {}) if "site" in changes else plain
            linear = folds.get(control, {})
            if family in rival and "linear" in linear:
                left = gain(rival[family], linear["linear"], design)
                yield from [(family, control, *left)] if left else []


def sufficient_controls(explanations: pd.DataFrame, won_by: float, margin: float) -> list[str]:
    """Of one family's rows, those that remove half of its gain and leave none clearly above the
    margin. `all` counts only where no single one does."""
    suffices = (explanations.difference <= won_by / 2) & (explanations.low <= margin)
    names = explanations.control[suffices].tolist()
    return [name for name in names if name != ALL] or names
