"""Guerdan et al. (2019): their Table 1, ours in its form, and the challenge's own folder."""

from collections.abc import Mapping
from glob import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from braincurves.book.gains import Gains, best_score, with_interval
from braincurves.book.names import MODEL_NAMES
from braincurves.core.errors import InputError, joined
from braincurves.results.answer import number, signed_interval
from braincurves.results.comparison import Comparison
from braincurves.results.results import Results
from braincurves.results.scores import mean_scores

SETS = {"a": "A", "b": "B", "c": "C", "crops": "crops"}
"""The name of each set of features in notebooks/studies.yml, and in the paper."""
_SET_WORDS = {"B": "shapes", "C": "shapes with volumes", "crops": "3D networks"}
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


def model_scores(studies: Mapping[str, Results]) -> pd.DataFrame:
    """For each set and model, with the mean prediction first: its R² with `low` and `high`, and
    its mean squared errors. Without a test set, the R² is from validation."""
    tables = []
    for label, results in studies.items():
        last = results.scores[results.scores.n_train == results.scores.n_train.max()]
        errors = last.groupby("model").agg(
            family=("family", "first"), train=("train_mse", "mean"), validation=("val_mse", "mean")
        )
        table = mean_scores(last, results.run, "model").join(errors, on="model")
        tables.append(table.assign(set=np.where(table.model == "baseline", "", label)))
    return pd.concat(tables).drop_duplicates(["set", "model"])


def _leads_over_volumes(studies: Mapping[str, Results]) -> Gains:
    """Each other set's best model against that of set A, on the same people."""
    ran = {label: r for label, r in studies.items() if (r.scores.model != "baseline").any()}
    if "crops" in ran and not ran["crops"].scores.family.eq("deep").any():
        del ran["crops"]  # other models were asked for, so its scores are not the networks'
    rows = Comparison({("", label): results for label, results in ran.items()}).differences()
    rows = rows[rows.against == "A"]
    return Gains(rows.assign(label=rows.feature_set.map(_SET_WORDS)))


def in_short(studies: Mapping[str, Results]) -> str:
    """One sentence, as the chapter's answer."""
    leads = _leads_over_volumes(studies)
    if not leads:
        return "One split cannot say whether shapes or networks add to plain regional volumes."
    if leads.wins:
        return (
            f"Plain regional volumes are beaten by {leads.wins.labels}, by {leads.wins.span} in R²."
        )
    if leads.where(feature_set="crops", verdict="worse"):
        return "Shapes do not clearly beat plain regional volumes, and our 3D networks do worse."
    if leads.where(feature_set="crops"):
        return "Neither shapes nor 3D networks predict clearly better than plain regional volumes."
    return "The shapes of regions do not predict clearly better than their plain volumes."


def in_words(studies: Mapping[str, Results]) -> str:
    if not (leads := _leads_over_volumes(studies)):
        return ""
    parts = [
        f"{signed_interval(row.difference, row.low, row.high)} for {row.label}"
        for row in leads.rows.itertuples()
    ]
    return (
        "With volumes alone, the best regressor reaches an R² of "
        f"{with_interval(best_score(studies['A']))}. "
        f"The other sets differ from that by {joined(parts)}."
    )


def as_gains(scores: pd.DataFrame) -> Gains:
    """For a chart with a panel for each set."""
    rows = scores[scores.model != "baseline"].rename(
        columns={"set": "panel", "score": "difference"}
    )
    return Gains(rows.assign(label=rows.model.replace(MODEL_NAMES)))


def beside_the_paper(columns: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Table 1, with a column of R² for each of some `model_scores`."""
    table = (
        TABLE_1.set_index(["set", "model"])
        .map(number)
        .assign(
            train=TABLE_1.train.map("{:.2f}".format).to_numpy(),
            validation=TABLE_1.validation.map("{:.2f}".format).to_numpy(),
        )
    )
    table.columns = ["paper: training MSE", "paper: validation MSE", "paper: R²"]
    for heading, scores in columns.items():
        table[heading] = scores.set_index(["set", "model"]).score.map(number)
    return table.rename(index=MODEL_NAMES, level="model").reset_index()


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
