"""Figures that the papers report, to set beside ours. No model or grid reads them."""

import pandas as pd

from braincurves.results import Results

# Schulz et al. (2019): mean accuracy in %, and its deviation over splits. Where there is none,
# the mean is a sum of the gains that their text gives.
_SCHULZ = [
    ("mnist", "logistic", 100, 71.64, 2.62),
    ("mnist", "logistic", 1000, 86.31, 1.06),
    ("mnist", "logistic", 8000, 89.81, None),
    ("mnist", "logistic", 60000, 91.32, 0.90),
    ("mnist", "svm-rbf", 100, 72.58, 2.34),
    ("mnist", "svm-rbf", 1000, 88.23, 1.11),
    ("mnist", "svm-rbf", 8000, 93.85, None),
    ("mnist", "svm-rbf", 60000, 96.79, 0.65),
    ("mnist", "cnn", 8000, 98.56, 0.36),
    ("mnist", "cnn", 60000, 99.03, 0.39),
    ("fashion", "logistic", 100, 69.34, 2.95),
    ("fashion", "logistic", 1000, 79.55, 1.67),
    ("fashion", "logistic", 8000, 83.86, None),
    ("fashion", "svm-rbf", 100, 69.50, 2.89),
    ("fashion", "svm-rbf", 1000, 80.58, 1.57),
    ("fashion", "svm-rbf", 8000, 86.36, None),
    ("fashion", "cnn", 8000, 89.07, 1.20),
]


def schulz(results: Results) -> pd.DataFrame:
    """The published values, from 0 to 1, for the models and sizes that these results have."""
    table = pd.DataFrame(_SCHULZ, columns=["dataset", "model", "n_train", "score", "deviation"])
    table[["score", "deviation"]] /= 100
    return table.merge(results.scores[["dataset", "model", "n_train"]].drop_duplicates())


def beside_schulz(*studies: Results) -> pd.DataFrame:
    """Our mean accuracy and the paper's, in %."""
    scores = pd.concat(results.scores for results in studies)
    ours = scores.groupby(["dataset", "model", "n_train"]).test_score.mean().reset_index()
    both = pd.concat(map(schulz, studies)).merge(ours)
    return pd.DataFrame(
        {
            "data": both.dataset,
            "model": both.model,
            "training size": both.n_train,
            "paper": 100 * both.score,
            "ours": 100 * both.test_score,
            "difference": 100 * (both.test_score - both.score),
        }
    )
