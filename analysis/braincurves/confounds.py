"""Taking confounds out, with everything fitted on the training rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from braincurves.data import names
from braincurves.data.dataset import Dataset
from braincurves.errors import InputError, listing
from braincurves.scoring import balanced

_LEAST_OVERLAP = 0.25
_MOST_CODES = 60
_COLUMNS_PER_BLOCK = 4096


def with_settled_confounds(dataset: Dataset) -> Dataset:
    """Decide whether each confound is an amount or has levels, and say so in the notes.

    A few whole numbers may be codes, as of scanners. Levels take out all that a curve would, so
    they are the safe reading.
    """
    if dataset.confounds is None:
        return dataset
    table, kinds = dataset.confounds.copy(), []
    for name, column in dataset.confounds.items():
        n_values = column.nunique()
        if pd.api.types.is_numeric_dtype(column):
            few = n_values <= min(_MOST_CODES, len(column) / 10) and (column % 1 == 0).all()
            if not few or names.is_a(names.AGE, str(name)):
                kinds.append(f"{name} as an amount")
                continue
            table[name] = column.astype(str)
        if n_values > len(column) / 3:
            raise InputError(
                f"The confound '{name}' has {n_values:,} levels in {len(column):,} rows, so taking "
                "it out would leave nothing. Give it as a number, or use --group for families."
            )
        kinds.append(f"{name} as {n_values:,} levels")
    note = f"Controlled for {listing(kinds, 20)}."
    return replace(dataset, confounds=table, notes=(*dataset.notes, note))


def confound_basis(confounds: pd.DataFrame, rows: np.ndarray, n_train: int) -> np.ndarray:
    """Centred regressors for `rows`, of which the first `n_train` are the training rows."""
    blocks = []
    for name in sorted(confounds):
        column = confounds[name].iloc[rows]
        if pd.api.types.is_numeric_dtype(column):
            block = _curve_basis(column.to_numpy(float), n_train)
        else:
            codes = pd.factorize(column)[0]
            seen = codes[:n_train].max() + 1
            block = (codes[:, None] == np.arange(seen)).astype(float)
            block[codes >= seen] = block[:n_train].mean(axis=0)
        blocks.append(block - block[:n_train].mean(axis=0))
    return np.hstack(blocks)


def _curve_basis(values: np.ndarray, n_train: int) -> np.ndarray:
    """A natural cubic spline. A straight line would leave a curve that only kernels can read."""
    train = values[:n_train]
    values = (values - train.mean()) / (train.std() or 1)
    knots = np.unique(np.quantile(values[:n_train], np.linspace(0.02, 0.98, 5), method="nearest"))
    if len(knots) < 3:
        return values[:, None]
    cubes = np.maximum(values[:, None] - knots, 0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([values, slopes[:, :-1] - slopes[:, -1:]])


def least_squares_map(basis: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Regressors with an intercept, and the matrix that turns training values into coefficients."""
    regressors = np.column_stack([np.ones(len(basis)), basis])
    root = np.sqrt(weights)
    return regressors, np.linalg.pinv(regressors[: len(root)] * root[:, None], rcond=1e-8) * root


def regress_out(values: np.ndarray, basis: np.ndarray, weights: np.ndarray) -> None:
    """Replace each column by its residual. The training rows come first, one for each weight."""
    regressors, to_coefficients = least_squares_map(basis, weights)
    for start in range(0, values.shape[1], _COLUMNS_PER_BLOCK):
        block = values[:, start : start + _COLUMNS_PER_BLOCK]
        block -= regressors @ (to_coefficients @ block[: len(weights)])


def class_probabilities(basis: np.ndarray, train_y: np.ndarray) -> np.ndarray:
    """P(class | confounds) for every row, had the classes been equally common."""
    from sklearn.linear_model import LogisticRegression

    # Barely penalised: shrinkage would leave some of the confounding in.
    model = LogisticRegression(C=100, class_weight="balanced", solver="newton-cg", max_iter=1000)
    return model.fit(basis[: len(train_y)], train_y).predict_proba(basis).clip(1e-4)


def overlap_weights(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """1 / P(class | confounds), scaled down wherever some class hardly occurs.

    Plain inverse weights cannot balance a site that has only one class, and so leave it
    predictive. These give such a site almost no weight.
    """
    inverse = 1 / probabilities
    return inverse[np.arange(len(y)), y] / inverse.sum(axis=1)


def check_classes_overlap(confounds: pd.DataFrame, y: np.ndarray, target: str) -> None:
    """Refuse a target whose classes hardly ever meet at the same values of the confounds."""
    probabilities = class_probabilities(confound_basis(confounds, np.arange(len(y)), len(y)), y)
    weights = overlap_weights(probabilities, y)
    # Both are 1 without confounding. The first falls when no row has a counterpart in another
    # class, and the second (an effective sample size) when only a few do.
    shared = probabilities.shape[1] * (weights * balanced(np.ones(len(y)), y)).mean()
    spread = (np.bincount(y, weights) ** 2 / np.bincount(y, weights**2) / np.bincount(y)).min()
    if shared < _LEAST_OVERLAP or spread < _LEAST_OVERLAP / 2:
        raise InputError(
            f"'{target}' cannot be told apart from {listing(confounds)}: its classes so seldom "
            "share the same values that a few rows would carry most of the weight. Keep only "
            "the sites or ranges where all classes occur, merge small sites or classes, or "
            "control for fewer confounds."
        )
