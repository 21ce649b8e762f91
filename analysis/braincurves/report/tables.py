"""The report's tables, as text."""

import json
from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from braincurves.charts.learning import mean_scores
from braincurves.core.scoring import METRIC_LABELS

if TYPE_CHECKING:
    from braincurves.results.results import Results


_TEST_COLUMNS = {
    "r": "r",
    "mae": "MAE",
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}
_MOST_FEATURES_LISTED = 50


def number(value: float, sign: str = "") -> str:
    return f"{value:{sign}z.3f}".replace("-", "−")


def _interval(row: Any, sign: str = "") -> str:
    return "" if np.isnan(row.low) else f"{number(row.low, sign)} to {number(row.high, sign)}"


def _at_largest_size(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.n_train == table.n_train.max()]


def largest_size(results: "Results") -> pd.DataFrame:
    means = _at_largest_size(mean_scores(results)).sort_values("score", ascending=False)
    run, columns = results.run, dict(_TEST_COLUMNS)
    if run.scores_training:
        columns |= {"train_mse": "Training MSE", "val_mse": "Validation MSE", "mse": "Test MSE"}
    further = _at_largest_size(results.scores).groupby("model")[list(columns)].mean()
    table = pd.DataFrame(
        {
            "Model": row.model,
            f"{run.scored_on.capitalize()} {METRIC_LABELS[run.metric]}": number(row.score),
            "95% interval": _interval(row),
            **{
                columns[name]: f"{value:#,.4g}".rstrip(".")
                if name.endswith(("mae", "mse"))
                else number(value)
                for name, value in further.loc[row.model].dropna().items()
            },
        }
        for row in means.itertuples()
    ).fillna("")
    return table.loc[:, (table != "").any()]


def verdicts(results: "Results") -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Family": row.family,
            "Size": f"{row.n_train:,}",
            "Gain": number(row.difference, "+"),
            "95% interval": _interval(row, "+"),
            "Verdict": row.verdict,
        }
        for row in results.verdict().itertuples()
    )


def explanations(results: "Results") -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Family": row.family,
            "Control": row.control,
            "Gain left": number(row.difference, "+"),
            "95% interval": _interval(row, "+"),
        }
        for row in results.explanations().itertuples()
    )


def gross_errors(results: "Results") -> pd.DataFrame:
    counts = list(results.run.gross_errors.items())[:_MOST_FEATURES_LISTED]
    return pd.DataFrame({"Feature": name, "Gross errors": f"{n:,}"} for name, n in counts)


def forecasts(results: "Results") -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": row.model,
            "Participants": f"{row.participants:,}",
            "Training size": f"{row.n_train:,}",
            "Forecast": number(row.score),
            "95% interval": _interval(row),
        }
        for row in results.forecast().itertuples()
    )


def tuning(results: "Results") -> pd.DataFrame:
    failed = Counter(cell.model for cell in results.run.failed)
    rows = []
    for model in results.run.model_versions:
        if model == "baseline":
            continue
        cells = results.scores[results.scores.model == model]
        edges = [names for names in cells.at_edge.dropna() if names]
        axes = sorted({axis for names in edges for axis in names.split()})
        rows.append(
            {
                "Model": model,
                "Scored": f"{len(cells):,}",
                "Failed": f"{failed[model]:,}",
                "Not converged": f"{(~cells.converged.astype(bool)).sum():,}",
                "At a grid's edge": f"{len(edges):,}" + f" ({', '.join(axes)})" * bool(axes),
                "Usual choice": _usual_choice(_at_largest_size(cells).params),
            }
        )
    return pd.DataFrame(rows)


def _usual_choice(params: pd.Series) -> str:
    if params.empty:
        return ""
    point = json.loads(params.value_counts().idxmax())
    return ", ".join(
        f"{axis}\N{NO-BREAK SPACE}{format(value, '.3g' if isinstance(value, float) else '')}"
        for axis, value in point.items()
    )


def clipped_share(results: "Results") -> float:
    """Of the training, validation and test values at the largest size."""
    run, cells = results.run, _at_largest_size(results.scores)
    n_values = (cells.n_train.max() + run.holdout + run.n_test) * run.n_features
    return float(cells.groupby("split").n_clipped.max().mean() / n_values)
