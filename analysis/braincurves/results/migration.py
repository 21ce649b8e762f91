"""Run folders of format 1, which version 0.2.0 wrote."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from braincurves.core.errors import joined
from braincurves.protocol.reductions import describe_reduction
from braincurves.results.environment import environment_id

_LATER_COLUMNS = (
    "train_mse val_mse r sensitivity specificity held_out_score fold_scores fold_choice_scores"
)
_TIES = {
    "Each participant with repeat visits": "the same participant",
    "Each set of rows with identical features": "identical features",
}
_SHARED = ("scores.csv", "verdict.csv", "forecast.csv", "report.html", "run.json")
_PRIVATE = ("splits.parquet", "predictions.parquet", "excluded.csv", "predictions")


def from_format_1(
    record: dict[str, Any], scores: pd.DataFrame
) -> tuple[dict[str, Any], pd.DataFrame]:
    """run.json and scores.csv, with what later formats hold. No stored value changes."""
    group = record["options"]["group"]
    environment = {"libraries": record["libraries"], "hardware": record["hardware"]}
    later = {
        "confounds": record["options"]["confounds"],
        "tied_by": [
            *([f"the same {group}"] if group else []),
            *(
                tie
                for start, tie in _TIES.items()
                if any(n.startswith(start) for n in record["notes"])
            ),
        ],
        "left_out": {
            found[2]: int(found[1].replace(",", ""))
            for note in record["notes"]
            if (found := re.fullmatch(r"Left out ([\d,]+) \w+ (.+)\.", note))
        },
        "preprocessing": _preprocessing(record),
        "environments": {environment_id(environment): environment},
    }
    absent = {name: np.nan for name in _LATER_COLUMNS.split() if name not in scores}
    return record | later, scores.assign(**absent, environment=environment_id(environment))


def _preprocessing(record: dict[str, Any]) -> list[str]:
    clipped = f" and clipped to ±{record['clip']:g}" if record["clip"] else ""
    sentences = [
        f"Any missing values were replaced by the median, and features were standardised{clipped}."
    ]
    if confounds := record["options"]["confounds"]:
        sentences.append(
            f"Confounds ({joined(confounds)}) were regressed out of the features"
            f"{'' if record['classes'] else ' and the target'}, with an indicator for each level "
            "of any categorical one and a natural cubic spline for any continuous one, and the "
            "residuals were standardised again."
        )
        if record["classes"]:
            sentences.append(
                "In training and in scoring, observations were weighted by overlap weights, from "
                "a logistic regression of the class on the confounds."
            )
    if record["metric"] == "balanced_accuracy":
        sentences.append("Each class was given the same total weight.")
    return [*sentences, describe_reduction(record["reduce"])] if record["reduce"] else sentences


def keep_format_1(folder: Path) -> None:
    """Copy a format 1 run to format-1/, since a run in its folder will give other scores."""
    try:
        if json.loads((folder / "run.json").read_bytes())["format_version"] != 1:
            return
    except OSError, ValueError, KeyError, TypeError:
        return
    if (folder / "format-1" / "run.json").exists():  # it is copied last
        return
    for home, files in ((folder / "private", _PRIVATE), (folder, _SHARED)):
        (home / "format-1").mkdir(exist_ok=True)
        for path in filter(Path.exists, (home / name for name in files)):
            if path.is_dir():
                shutil.copytree(path, home / "format-1" / path.name, dirs_exist_ok=True)
            else:
                shutil.copy2(path, home / "format-1")
