"""Taking confounds out, with everything fitted on the training rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError, listing
from braincurves.core.scoring import balanced
from braincurves.data.dataset import Dataset
from braincurves.data.tables import names

_LEAST_OVERLAP = 0.25
_MOST_CODES = 60
_COLUMNS_PER_BLOCK = 4096
_LEAST_VARIANCE = 1e-8
_PRIOR_ROWS_OF_A_LEVEL, _FEWEST_PRIOR_ROWS_OF_A_FEATURE = 3, 20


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
            if n_values > 2 and (not few or names.kind(str(name)) == "age"):
                kinds.append(f"{name} as continuous")
                continue
            table[name] = column.astype(str)
        if n_values > len(column) / 3:
            raise InputError(
                f"The confound '{name}' has {n_values:,} categories in {len(column):,} rows, so "
                "nothing would be left. Give it as a number, or use --group for families."
            )
        kinds.append(f"{name} as {n_values:,} categories")
    note = f"Adjusted for {listing(kinds, 20)}."
    return replace(dataset, confounds=table).noting(note)


def level_codes(confounds: pd.DataFrame) -> list[np.ndarray]:
    """For each categorical confound, its levels, numbered as they first appear."""
    categorical = confounds.select_dtypes(exclude="number")
    return [pd.factorize(categorical[name])[0] for name in sorted(categorical)]


def crossed_levels(confounds: pd.DataFrame) -> np.ndarray | None:
    """A number for each combination of the categorical confounds, if there are any."""
    levels = level_codes(confounds)
    return np.unique(levels, axis=1, return_inverse=True)[1].ravel() if levels else None


def confound_basis(confounds: pd.DataFrame, n_train: int) -> np.ndarray:
    """Centred regressors for each row, of which the first `n_train` are the training rows."""
    blocks = []
    for name in sorted(confounds):
        column = confounds[name]
        if pd.api.types.is_numeric_dtype(column):
            values = column.to_numpy(float)
            block = spline_basis(values, values[:n_train])
        else:
            codes = pd.factorize(column)[0]
            seen = codes[:n_train].max() + 1
            block = (codes[:, None] == np.arange(seen)).astype(float)
            block[codes >= seen] = block[:n_train].mean(axis=0)
        blocks.append(block - block[:n_train].mean(axis=0))
    return np.hstack(blocks)


def spline_basis(values: np.ndarray, fitted_on: np.ndarray) -> np.ndarray:
    """A natural cubic spline. A straight line would leave a curve that only kernels can read."""
    knots = np.unique(np.quantile(fitted_on, np.linspace(0.02, 0.98, 5), method="nearest"))
    values, knots = ((each - fitted_on.mean()) / (fitted_on.std() or 1) for each in (values, knots))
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


def equalise_spread(
    residuals: np.ndarray, levels: np.ndarray, weights: np.ndarray, together: bool
) -> None:
    """Divide each level's rows by its own spread, as ComBat does. Training rows come first.

    A level's spread in one feature is shrunk toward its spread in all, and that toward the pooled
    one. With `together`, all features share it. A level that training never saw stays as it is.
    """
    n_train = len(weights)
    members = (levels[:n_train] == np.arange(levels.max() + 1)[:, None]) * weights
    totals = members.sum(axis=1, keepdims=True)
    shares = members / np.maximum(totals, 1e-300)
    counts = np.maximum(totals**2 / np.maximum((members**2).sum(axis=1, keepdims=True), 1e-300), 1)
    freedom = counts - 1  # the level's mean has been taken out
    squares = counts * (shares.astype(np.float32) @ residuals[:n_train] ** 2)
    pooled = squares.sum(axis=0) / max(freedom.sum(), 1)
    varies = pooled > _LEAST_VARIANCE
    if not varies.any():
        return
    squares = np.where(varies, squares / np.maximum(pooled, _LEAST_VARIANCE), freedom)
    overall = squares[:, varies].mean(axis=1, keepdims=True)
    variance = (overall + _PRIOR_ROWS_OF_A_LEVEL) / (freedom + _PRIOR_ROWS_OF_A_LEVEL)
    if not together:
        # The more that levels differ from feature to feature, beyond chance, the less is shrunk.
        own = squares[:, varies] / np.maximum(freedom, 1e-9) / variance
        beyond_chance = own.var(axis=1, keepdims=True) - 2 / np.maximum(freedom, 1e-9)
        differences = (freedom**2 * beyond_chance).sum() / max((freedom**2).sum(), 1e-9)
        prior_rows = 2 / np.clip(differences, 1e-3, 2 / _FEWEST_PRIOR_ROWS_OF_A_FEATURE)
        variance = (squares + prior_rows * variance) / (freedom + prior_rows)
    residuals *= (variance**-0.5).astype(np.float32)[levels]


def class_probabilities(basis: np.ndarray, train_y: np.ndarray) -> np.ndarray:
    """P(class | confounds) for every row, had the classes been equally common."""
    from sklearn.linear_model import LogisticRegression

    # Barely penalised: shrinkage would leave some of the confounding in.
    model = LogisticRegression(
        alpha=0.01, class_weight="balanced", solver="newton-cg", max_iter=1000
    )
    return model.fit(basis[: len(train_y)], train_y).predict_proba(basis).clip(1e-4)


def overlap_weights(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """1 / P(class | confounds), scaled down wherever some class hardly occurs.

    Plain inverse weights cannot balance a site that has only one class, and so leave it
    predictive. These give such a site almost no weight.
    """
    inverse = 1 / probabilities
    return inverse[np.arange(len(y)), y] / inverse.sum(axis=1)


def classes_overlap(confounds: pd.DataFrame, y: np.ndarray) -> bool:
    """Whether the classes meet often enough at the same values of the confounds."""
    probabilities = class_probabilities(confound_basis(confounds, len(y)), y)
    weights = overlap_weights(probabilities, y)
    # Both are 1 without confounding. The first falls when no row has a counterpart in another
    # class, and the second (an effective sample size) when only a few do.
    shared = probabilities.shape[1] * (weights * balanced(np.ones(len(y)), y)).mean()
    spread = (np.bincount(y, weights) ** 2 / np.bincount(y, weights**2) / np.bincount(y)).min()
    return bool(shared >= _LEAST_OVERLAP and spread >= _LEAST_OVERLAP / 2)


def check_classes_overlap(confounds: pd.DataFrame, y: np.ndarray, target: str) -> None:
    if not classes_overlap(confounds, y):
        raise InputError(
            f"'{target}' cannot be told apart from {listing(confounds)}: its classes so seldom "
            "share the same values that a few rows would carry most of the weight. Keep only "
            "the sites or ranges where all classes occur, merge small sites or classes, or "
            "adjust for fewer confounds."
        )
