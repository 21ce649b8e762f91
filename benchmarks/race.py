"""What a race is, and the inputs that races share."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from braincurves.core.scoring import score
from braincurves.core.study import Study
from braincurves.data import catalog
from braincurves.data.dataset import Dataset
from braincurves.data.simulate import brain_like
from braincurves.protocol.design import design_study
from braincurves.protocol.preprocess import prepare
from braincurves.protocol.steps import steps_for

SIZES = (1000, 4000)


@dataclass(frozen=True)
class Outcome:
    """CPU seconds on one thread, and each side's best validation score where there is one."""

    baseline_seconds: float
    seconds: float
    baseline_score: float | None = None
    score: float | None = None
    note: str = ""
    """Such as the sample of fits from which the baseline's time was estimated."""


@dataclass(frozen=True)
class Race:
    name: str
    input: str
    target: float
    """The ratio that we aim for."""
    run: Callable[[int], Outcome]
    """Takes the seed of the input. Compiling should happen before the clock starts."""


def timed(work):
    """What `work()` returns, and its CPU seconds."""
    start = time.process_time()
    return work(), time.process_time() - start


@lru_cache(maxsize=1)
def dataset(source, seed):
    if source in ("mnist", "fashion"):
        return catalog.load(source, Study())
    X, age, classes = brain_like(9300, seed=seed)
    if source == "table":
        return Dataset(source, X, classes, tuple("0123456789"))
    return Dataset(source, X, age)


def make_problem(source, n_train, seed, images=False):
    """A fresh Problem from mnist, fashion, table (ten simulated classes) or table-age."""
    data = dataset(source, seed)
    design, splitter = design_study(data, Study(seed=seed, holdout=650))
    return prepare(data, design, splitter.draw(0), n_train, seed, steps_for(design, images)).problem


def best_validation_score(problem, outputs):
    y = problem.validation_y
    scores = score(outputs[:, : len(y)], y, problem.validation_weights, problem.n_classes)
    return float(np.nanmax(scores))
