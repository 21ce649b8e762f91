"""How outputs become scores."""

from typing import Literal

import numpy as np

Metric = Literal["accuracy", "balanced_accuracy", "r2"]
METRIC_LABELS = {"accuracy": "accuracy", "balanced_accuracy": "balanced accuracy", "r2": "R²"}


def balanced(weights: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The weights rescaled so that each class carries the same total, with mean 1."""
    weights = weights / np.bincount(y, weights)[y]
    return weights / weights.mean()


def predictions(outputs: np.ndarray, n_classes: int) -> np.ndarray:
    return outputs > 0 if n_classes == 2 else outputs


def score(outputs: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int) -> np.ndarray:
    """Weighted accuracy, or R², along the last axis. NaN where a fit failed."""
    if n_classes:
        values = (predictions(outputs, n_classes) == y) @ weights / weights.sum()
    elif y.var() > 0:
        with np.errstate(over="ignore"):
            values = 1 - ((outputs - y) ** 2).mean(axis=-1) / y.var()
    else:
        values = np.zeros(outputs.shape[:-1])  # nothing is left to explain
    # Rounded, so that the order of a sum cannot break a tie.
    return np.where(np.isfinite(outputs).all(axis=-1), values.round(12), np.nan)


def area_under_curve(margins: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """The chance that a row of class 1 outranks a row of class 0, with ties counting half."""
    level = np.unique(margins, return_inverse=True)[1]
    negative, positive = (np.bincount(level, weights * (y == code)) for code in (0, 1))
    return float(positive @ (negative.cumsum() - negative / 2) / positive.sum() / negative.sum())


def credit(outputs: np.ndarray, y: np.ndarray, n_classes: int) -> np.ndarray:
    """Each row's own score. Their weighted mean is `score`."""
    if n_classes:
        return (predictions(outputs, n_classes) == y).astype(float)
    return 1 - (outputs - y) ** 2 / y.var() if y.var() > 0 else np.zeros(len(y))


def other_metrics(
    outputs: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int, scale: float
) -> dict[str, float]:
    """What journals ask for, from the same outputs and weights as the score.

    `scale` turns y into the target's units. Of two classes, the second is the positive one.
    """
    if n_classes == 2:
        right = np.bincount(y, weights * credit(outputs, y, 2)) / np.bincount(y, weights)
        auc = area_under_curve(outputs, y, weights)
        return {"auc": auc, "specificity": float(right[0]), "sensitivity": float(right[1])}
    if n_classes:
        return {}
    both_vary = np.ptp(outputs) > 0 and np.ptp(y) > 0
    return {
        "mae": float(np.abs(scale * (outputs - y)).mean()),
        "r": float(np.corrcoef(outputs, y)[0, 1]) if both_vary else np.nan,
    }
