"""Columns that only repeat the target or the id, and would give the answer away."""

import numpy as np
import pandas as pd

from braincurves.data.tables import cells
from braincurves.data.tables.joining import Cohort

_COPY_CORRELATION = 0.9999
_ROWS_TO_JUDGE_A_COPY = 10
_ROWS_THAT_SETTLE_A_COPY = 1000


def is_copy(numbers: np.ndarray, originals: list[np.ndarray]) -> bool:
    """Whether a column is one of the originals, in other units or under other codes."""
    present = np.flatnonzero(~np.isnan(numbers))
    sample = present[:: 1 + len(present) // _ROWS_THAT_SETTLE_A_COPY]
    for original in originals:
        rows = sample[~np.isnan(original[sample])]
        ours, theirs = numbers[rows].astype(float), original[rows]
        if len(rows) < _ROWS_TO_JUDGE_A_COPY or (theirs == theirs[0]).all():
            continue
        n_levels = 1 + np.count_nonzero(np.diff(np.sort(ours)))
        if n_levels == 1:
            continue
        # Written out, because numpy.corrcoef takes several times as long on so few rows.
        a, b = ours - ours.sum() / len(rows), theirs - theirs.sum() / len(rows)
        if abs(a @ b) > _COPY_CORRELATION * np.sqrt((a @ a) * (b @ b)):
            return True
        if n_levels <= len(rows) / 5 and (
            n_levels == len(np.unique(theirs)) == len(np.unique(ours + 1j * theirs))
        ):
            return True
    return False


def originals_of(cohort: Cohort, targets: list[pd.Series]) -> list[np.ndarray]:
    """The targets and the number in the id, which no feature may repeat."""
    originals = [
        target.to_numpy(float) if cells.is_numeric(target) else pd.factorize(target)[0] * 1.0
        for target in targets
    ]
    if cohort.id_columns:
        digits = cohort.rows["key"].str.extract(r"([0-9]{1,15})$")[0]
        originals.append(digits.astype(float).to_numpy())
    return originals
