"""The report's tables, as text."""

import json
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from braincurves.core.errors import capitalised
from braincurves.core.scoring import METRIC_LABELS
from braincurves.results.answer import participants_in_words
from braincurves.results.bootstrap import GAIN
from braincurves.results.comparison import Comparison
from braincurves.results.results import Results
from braincurves.results.scores import best_models, mean_scores

_TEST_COLUMNS = {
    "r": "r",
    "mae": "MAE",
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}
_MOST_FEATURES_LISTED, _MOST_IMPORTANT = 50, 15


def number(value: float, sign: str = "") -> str:
    return f"{value:{sign}z.3f}".replace("-", "−")


def _interval(row: Any, sign: str = "") -> str:
    """A bound just below zero keeps its minus, which decides a verdict."""
    return (
        ""
        if np.isnan(row.low)
        else f"{row.low:{sign}.3f} to {row.high:{sign}.3f}".replace("-", "−")
    )


def _at_largest_size(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.n_train == table.n_train.max()]


def _final_scores(results: Results) -> pd.DataFrame:
    return _at_largest_size(mean_scores(results.scores, results.run, "model"))


def largest_size(results: Results) -> pd.DataFrame:
    means = _final_scores(results).sort_values("score", ascending=False)
    run, columns = results.run, dict(_TEST_COLUMNS)
    if run.scores_training:
        columns |= {"train_mse": "Training MSE", "val_mse": "Validation MSE", "mse": "Test MSE"}
    families = results.scores.groupby("model").family.first()
    further = _at_largest_size(results.scores).groupby("model")[list(columns)].mean()
    table = pd.DataFrame(
        {
            "Model": row.model,
            "Family": families[row.model],
            capitalised(run.score_name): number(row.score),
            "95% interval": _interval(row),
            **{
                columns[name]: f"{value:#,.4g}".rstrip(".")
                if name.endswith(("mae", "mse"))
                else number(value)
                for name, value in further.loc[row.model].dropna().items()
                if (row.model, name) != ("baseline", "r")
            },
        }
        for row in means.itertuples()
    ).fillna("")
    return table.loc[:, (table != "").any()]


def verdicts(results: Results) -> pd.DataFrame:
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


def explanations(results: Results) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Family": row.family,
            "Control": row.control,
            "Gain left": number(row.difference, "+"),
            "95% interval": _interval(row, "+"),
        }
        for row in results.explanations().itertuples()
    )


def importance(results: Results) -> pd.DataFrame:
    if results.importance.empty:
        return pd.DataFrame()
    return pd.DataFrame(
        {
            "Feature": row.feature,
            "Family": row.family,
            "Importance": number(row.importance, "+"),
            "95% interval": _interval(row, "+"),
        }
        for row in results.importance.groupby("family").head(_MOST_IMPORTANT).itertuples()
    )


def external(results: Results) -> pd.DataFrame:
    labels = METRIC_LABELS | _TEST_COLUMNS
    rows: dict[str, dict[str, str]] = {}
    for row in results.external.itertuples():
        if row.metric != GAIN:
            label = labels[row.metric]
            cells = rows.setdefault(row.model, {"Model": row.model})
            cells[label if label == "r" else capitalised(label)] = (
                f"{number(row.score)} ({_interval(row)})"
            )
    return pd.DataFrame(rows.values()).fillna("")


def planning(results: Results) -> pd.DataFrame:
    """For the next round scores above the present one, with each family's best model."""
    forecast, scores = results.forecast(), results.scores
    if forecast.empty:
        return pd.DataFrame()
    models = best_models(scores[scores.model.isin(forecast.model)]).tolist()
    now = _final_scores(results).set_index("model").score[models[0]]
    goals = [goal for step in (1, 2) if 0 < (goal := (now // 0.05 + step) * 0.05) < 1]
    rows = []
    for goal in goals:
        needed = results.participants_needed(**{"accuracy" if results.run.classes else "r2": goal})
        for row in needed[needed.model.isin(models)].itertuples():
            words = participants_in_words(row.participants, row.low, row.high)
            if row.participants > 10 * results.run.n_participants:
                words = "over ten times this cohort"
            goal_words = f"{METRIC_LABELS[results.run.metric]} {goal:.2f}"
            rows.append({"Goal": goal_words, "Model": row.model, "Needed": words})
    return pd.DataFrame(rows)


def ranking(comparison: Comparison, target: str) -> pd.DataFrame:
    table, sets = comparison.ranking(), comparison.sets_of(target)
    return pd.DataFrame(
        {
            "Feature set": row.feature_set,
            "Features": f"{run.n_features:,}",
            capitalised(run.score_name): number(row.score),
            "95% interval": _interval(row),
            "Above the baseline": "clearly" if row.has_skill else "not clearly",
        }
        for row in table[table.target == target].itertuples()
        for run in [sets[row.feature_set].run]
    )


def differences(comparison: Comparison, target: str) -> pd.DataFrame:
    ranks = {
        name: at
        for at, name in enumerate(comparison.ranking().query("target == @target").feature_set)
    }
    table = comparison.final_differences()
    table = table.sort_values(["feature_set", "against"], key=lambda names: names.map(ranks))
    return pd.DataFrame(
        {
            "Feature set": row.feature_set,
            "Against": row.against,
            "Difference": number(row.difference, "+"),
            "95% interval": _interval(row, "+"),
            "Verdict": row.verdict,
        }
        for row in table[table.target == target].itertuples()
    )


def gross_errors(results: Results) -> pd.DataFrame:
    counts = list(results.run.gross_errors.items())[:_MOST_FEATURES_LISTED]
    return pd.DataFrame({"Feature": name, "Gross errors": f"{n:,}"} for name, n in counts)


def forecasts(results: Results) -> pd.DataFrame:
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


def tuning(results: Results) -> pd.DataFrame:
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


def clipped_share(results: Results) -> float:
    """Of the training, validation and test values at the largest size."""
    run, cells = results.run, _at_largest_size(results.scores)
    n_values = (cells.n_train.max() + run.holdout + run.n_test) * run.n_features
    return float(cells.groupby("split").n_clipped.max().mean() / n_values)
