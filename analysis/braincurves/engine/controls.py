"""How far the confounds, or the site, get without any brain data."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from braincurves.core.contract import class_outputs
from braincurves.core.scoring import balanced, score
from braincurves.data.dataset import Dataset
from braincurves.protocol.confounds import confound_basis, least_squares_map
from braincurves.protocol.design import Design
from braincurves.protocol.splits import Split
from braincurves.results.record import Control


def run_controls(
    dataset: Dataset, design: Design, splits: Sequence[Split], n_train: int, margin: float
) -> tuple[Control, ...]:
    """Least-squares models of the raw target, on the run's own splits."""
    controls = []
    for kind, table in _tables(dataset):
        scores = np.array([_scores(table, dataset, design, split, n_train) for split in splits])
        gains = scores[:, 0] - scores[:, 1]
        sure = len(gains) == 1 or design.interval(gains, n_train, test_only=True).low > 0
        controls.append(
            Control(
                kind=kind,
                columns=tuple(table.columns),
                score=scores[:, 0].mean(),
                chance=scores[:, 1].mean(),
                predictive=bool(sure and gains.mean() > margin),
            )
        )
    return tuple(controls)


def _tables(dataset: Dataset) -> Iterator[tuple[Literal["confounds", "site"], pd.DataFrame]]:
    """The confounds, and the site unless one of them already tells it."""
    if dataset.confounds is not None:
        yield "confounds", dataset.confounds
    if dataset.has_unadjusted_site:
        yield "site", pd.DataFrame({dataset.site_name: dataset.site})


def _scores(
    table: pd.DataFrame, dataset: Dataset, design: Design, split: Split, n_train: int
) -> list[float]:
    """The test score with the table's columns, and with none."""
    rows = np.concatenate([split.train[:n_train], split.test])
    ys, n_classes = np.split(dataset.y[rows], [n_train]), len(dataset.classes)
    weights = [np.ones(len(y)) for y in ys]
    if design.metric == "balanced_accuracy":
        weights = list(map(balanced, weights, ys, strict=True))
    targets = np.eye(n_classes)[ys[0]] if n_classes else ys[0][:, None]
    basis = confound_basis(table.iloc[rows], n_train)
    scores = []
    for columns in (basis, basis[:, :0]):
        regressors, to_coefficients = least_squares_map(columns, weights[0])
        outputs = class_outputs((regressors[n_train:] @ (to_coefficients @ targets)).round(9))
        scores.append(float(score(outputs, ys[1], weights[1], n_classes)))
    return scores
