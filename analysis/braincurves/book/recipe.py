"""From this book's way of running MNIST to that of Schulz et al.'s code, one difference at a time.

Their choices are read from their repository, maschulz/deeperbrain. Each step keeps those before it.
"""

import warnings
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from braincurves.book import papers
from braincurves.core.contract import Grid, Problem, Sweep
from braincurves.core.study import PROFILES, make_study
from braincurves.core.threads import one_thread
from braincurves.data import catalog
from braincurves.data.dataset import Dataset
from braincurves.engine.tuning import Tuner
from braincurves.models.registry import MODELS
from braincurves.protocol.design import design_study
from braincurves.protocol.scaling import standardise
from braincurves.results.results import Results

OURS, TEST_ONLY, PAPER = "this book", "scored on test images alone", "the paper"
STEPS = IMAGES, SPLITS, SCALING, SOLVER = (
    "with their 9,300 images",
    "and their splits",
    "and their scaling",
    "and their solver",
)
SIZES = (100, 1000, 8000)
COMPARED = ("logistic", "svm-rbf")
_THEIR_SEED = 42


def trials() -> Iterator[tuple[str, partial]]:
    for step in STEPS:
        for split in range(papers.SPLITS):
            # scikit-learn's logistic regression takes minutes for each split of 8,000.
            for n_train in SIZES[:2] if step == SOLVER else SIZES:
                yield f"{step} {split} {n_train}", partial(_trial, step, split, n_train)


@cache
def _their_images() -> Dataset:
    from sklearn.model_selection import train_test_split

    digits = catalog.load("mnist", make_study())
    rows = np.arange(len(digits.y))
    return digits.take(
        train_test_split(rows, train_size=papers.POOL, stratify=digits.y, random_state=_THEIR_SEED)[
            0
        ]
    )


def _sets(step: str, split: int, n_train: int) -> list[np.ndarray]:
    """The training, validation and test rows. Theirs are drawn anew for each size."""
    from sklearn.model_selection import train_test_split

    if step == IMAGES:
        ours = design_study(_their_images(), make_study())[1].draw(split)
        return [ours.train[:n_train], ours.validation, ours.test]
    y, draw = (
        _their_images().y,
        partial(train_test_split, test_size=papers.HOLDOUT, random_state=split),
    )
    rest, test = draw(np.arange(len(y)), stratify=y)
    return [*draw(rest, train_size=n_train, stratify=y[rest]), test]


def _problem(step: str, sets: list[np.ndarray]) -> Problem:
    from sklearn.preprocessing import StandardScaler

    digits, (train, validation, _) = _their_images(), sets
    X, n_train = digits.features(np.concatenate(sets)), len(train)
    if step in (SCALING, SOLVER):  # a pixel that is blank in training keeps its raw units
        X = StandardScaler().fit(X[:n_train]).transform(X)
    else:
        standardise(X, n_train, clip=0, together=False)
    return Problem(
        X=X[:n_train],
        y=digits.y[train],
        weights=np.ones(n_train),
        queries=X[n_train:],
        validation_y=digits.y[validation],
        validation_weights=np.ones(len(validation)),
        n_classes=len(digits.classes),
    )


def _their_logistic(problem: Problem, grid: Grid) -> Sweep:
    """It stops after 100 iterations, converged or not."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier

    models = (OneVsRestClassifier(LogisticRegression(alpha=1 / C, max_iter=100)) for C in grid["C"])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return Sweep(
            np.array([m.fit(problem.X, problem.y).predict(problem.queries) for m in models])
        )


def _trial(step: str, split: int, n_train: int) -> list[dict[str, Any]]:
    sets = _sets(step, split, n_train)
    problem, test_y = _problem(step, sets), _their_images().y[sets[2]]

    def judge(outputs: np.ndarray) -> np.ndarray:
        return (outputs[..., : papers.HOLDOUT] == problem.validation_y).mean(axis=-1)

    rows = []
    for name in COMPARED[:1] if step == SOLVER else COMPARED:
        grid = MODELS[name].grid(PROFILES["paper"])
        with one_thread():
            sweep = _their_logistic if step == SOLVER else MODELS[name].sweep
            choice = Tuner(sweep, problem, grid).choose(judge)
        assert choice is not None
        accuracy = float((choice.outputs[papers.HOLDOUT :] == test_y).mean())
        rows.append({"step": step, "model": name, "n_train": n_train, "accuracy": accuracy})
    return rows


def summary(trials: pd.DataFrame, ours: Results) -> pd.DataFrame:
    """The mean accuracy, with a row for each step and a column for each model and size."""
    columns = {OURS: "held_out_score", TEST_ONLY: "test_score"}
    own = [ours.scores.assign(step=step, accuracy=ours.scores[c]) for step, c in columns.items()]
    published = papers.schulz(ours).rename(columns={"score": "accuracy"}).assign(step=PAPER)
    table = pd.concat([*own, trials, published])
    table = table[table.model.isin(COMPARED) & table.n_train.isin(SIZES)]
    return table.pivot_table("accuracy", "step", ["model", "n_train"]).reindex(
        [*columns, *STEPS, PAPER]
    )


def readable(steps: pd.DataFrame) -> pd.DataFrame:
    names = dict(zip(COMPARED, ("logistic", "RBF kernel"), strict=True))
    headings = [f"{names[model]}, {n_train:,}" for model, n_train in steps.columns]
    return steps.set_axis(headings, axis="columns").rename_axis("accuracy").reset_index()
