"""Guerdan et al. (2019): their Table 1, ours in its form, and the challenge's own folder."""

from collections.abc import Mapping
from glob import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError
from braincurves.results.results import Results

SETS = {"a": "A", "b": "B", "c": "C", "crops": "crops"}
"""The name of each set of features in notebooks/studies.yml, and in the paper."""
N_VALIDATION = 415
TABLE_1 = pd.DataFrame(
    [
        ("", "baseline", 85.84, 71.83),
        ("A", "ridge", 82.64, 71.52),
        ("A", "lasso", 81.62, 72.53),
        ("A", "svr", 83.06, 72.51),
        ("A", "gbr", 80.16, 71.10),
        ("A", "adaboost", 79.60, 72.49),
        ("B", "ridge", 78.28, 71.22),
        ("B", "lasso", 85.84, 71.83),
        ("B", "svr", 77.88, 71.43),
        ("B", "gbr", 73.50, 71.21),
        ("B", "adaboost", 77.85, 70.79),
        ("C", "ridge", 81.84, 71.22),
        ("C", "lasso", 71.83, 85.84),  # as printed
        ("C", "svr", 72.22, 72.16),
        ("C", "gbr", 66.29, 70.16),
        ("C", "adaboost", 80.10, 72.03),
        ("crops", "resnet3d-rest", 85.43, 71.64),
        ("crops", "resnet3d-grey", 85.52, 71.75),
        ("crops", "resnet3d", 84.55, 71.30),
    ],
    columns=["set", "model", "train", "validation"],
)
TABLE_1["gain"] = 1 - TABLE_1.validation / TABLE_1.validation[0]


def error_table(studies: Mapping[str, Results]) -> pd.DataFrame:
    """Mean squared errors for each set and model, with the mean prediction first.

    `gain` is the share of the mean prediction's error that a model removes, on the same splits,
    and `low` and `high` are its interval. Without a test set it comes from validation.
    """
    rows = []
    for label, results in studies.items():
        largest = results.scores.n_train.max()
        scores = results.scores[results.scores.n_train == largest].set_index("split")
        judged_by = "mse" if scores.mse.notna().any() else "val_mse"
        baseline = scores[scores.model == "baseline"][judged_by]
        for (model, family), cells in scores.groupby(["model", "family"], sort=False):
            gains = (1 - cells[judged_by] / baseline).dropna()
            gain = (gains.mean(), np.nan, np.nan)
            if len(gains) > 1:
                gain = results.run.interval(gains, largest, test_only=True)
            errors = cells[["train_mse", "val_mse", "mse"]].mean()
            rows.append((label * (model != "baseline"), model, family, len(cells), *errors, *gain))
    columns = "set model family splits train validation test gain low high"
    return pd.DataFrame(rows, columns=columns.split()).drop_duplicates(["set", "model"])


def readable(errors: pd.DataFrame) -> pd.DataFrame:
    """`error_table` for a page."""
    gains = [
        ""
        if model == "baseline"
        else f"{gain:z.1%}" + f" ({low:z.1%} to {high:z.1%})" * pd.notna(low)
        for model, gain, low, high in errors[["model", "gain", "low", "high"]].to_numpy()
    ]
    shown = errors[["set", "model", "splits", "train", "validation", "test"]]
    return shown.dropna(axis="columns", how="all").assign(**{"error removed": gains})


def challenge(folder: str, work: Path) -> dict[str, dict[str, Any]]:
    """For each set, the changes that put its study on the ABCD challenge's own files."""
    from braincurves.imaging.extract import extract

    root = Path(folder).expanduser()

    def find(pattern: str) -> list[str]:
        if found := sorted(map(str, root.rglob(pattern))):
            return found
        raise InputError(f"{folder} holds no {pattern}. Name the folder of the challenge's files.")

    scores = [find(f"{part}_fluid_intelligence*.csv")[0] for part in ("training", "validation")]
    volumes = find("btsv01*.txt")
    labels = [f"{escape(str(root))}/**/t1_gm_parc.nii.gz"]
    shapes = str(extract("shapes", labels, work / "shapes.parquet", atlas="sri24").out)
    crops = str(extract("crops", labels, work / "crops.npz", atlas="sri24").out)
    features = {"a": volumes, "b": [shapes], "c": [*volumes, shapes], "crops": [crops]}
    common = {
        "target": "residual_fluid_intelligence_score",
        "split_ids": scores,
        "profile": "paper",
    }
    return {name: {"data": [*scores, *files], **common} for name, files in features.items()}
