"""The four ways to fewer features. Training rows come first, one for each value of `y`."""

import warnings

import numpy as np

from braincurves.core.errors import joined
from braincurves.core.study import parse_reduction

_DESCRIPTIONS = {
    "f-test": "at most {:,} features, ranked by an F-test",
    "rfe": "at most {:,} features by recursive feature elimination",
    "projection": "at most {:,} dimensions by a Gaussian random projection",
    "pca": "at most {:,} principal components",
}


def describe_reduction(reduction: str) -> str:
    kind, sizes = parse_reduction(reduction)
    sentence = f"The data were then reduced to {_DESCRIPTIONS[kind].format(sizes[-1])}."
    if len(sizes) == 1:
        return sentence
    return (
        f"{sentence} Their number was part of each model's grid: "
        f"{joined(f'{size:,}' for size in sizes)}, or as many as the training set allowed."
    )


def reduce_features(
    reduction: str, values: np.ndarray, y: np.ndarray, n_classes: int, seed: int
) -> np.ndarray:
    """At the reduction's largest size. A smaller number of components is the first columns."""
    kind, sizes = parse_reduction(reduction)
    keep, train = sizes[-1], values[: len(y)]
    if kind == "pca":
        return _principal_components(values, len(y), keep, seed)
    if keep >= values.shape[1]:
        return values
    if kind == "projection":
        shape = (values.shape[1], keep)
        return values @ np.random.default_rng(seed).standard_normal(shape, np.float32)
    choose = _best_by_f_test if kind == "f-test" else _survivors_of_elimination
    return np.ascontiguousarray(values[:, np.sort(choose(train, y, n_classes, keep))])


def _best_by_f_test(train: np.ndarray, y: np.ndarray, n_classes: int, keep: int) -> np.ndarray:
    """F rises with the share of a feature's variance that the target explains, so rank by that."""
    target = np.eye(n_classes)[y][:, 1:] if n_classes else y[:, None]
    directions = np.linalg.qr(target - target.mean(axis=0))[0].astype(np.float32)
    explained = ((directions.T @ train) ** 2).sum(axis=0)
    total = np.einsum("ij,ij->j", train, train, dtype=float) - train.sum(axis=0) ** 2 / len(y)
    return np.argsort(-explained / np.maximum(total, 1e-12), kind="stable")[:keep]


def _survivors_of_elimination(
    train: np.ndarray, y: np.ndarray, n_classes: int, keep: int
) -> np.ndarray:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_selection import RFE
    from sklearn.linear_model import LogisticRegression, Ridge

    ranker = LogisticRegression(max_iter=15) if n_classes else Ridge(copy_X=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the protocol stops at 15 iterations
        elimination = RFE(ranker, n_features_to_select=keep, step=0.25).fit(train, y)
    return elimination.get_support(indices=True)


def _principal_components(values: np.ndarray, n_train: int, keep: int, seed: int) -> np.ndarray:
    from sklearn.decomposition import PCA

    keep = min(keep, n_train - 1, values.shape[1])
    values -= values[:n_train].mean(axis=0)
    pca = PCA(keep, random_state=seed).fit(values[:n_train])
    return values @ pca.components_.T
