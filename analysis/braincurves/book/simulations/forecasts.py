"""Forecasts from pilot studies, against what a larger sample of other people gives."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from braincurves.api import learning_curves
from braincurves.book.simulations.populations import rbc_volumes
from braincurves.results.scores import split_scores

N_PILOTS = 60
_OTHERS = 3500

Population = Callable[[np.random.Generator, int], tuple[np.ndarray, np.ndarray]]


def _independent(
    n_measures: int, rng: np.random.Generator, n: int
) -> tuple[np.ndarray, np.ndarray]:
    """Measures that each carry an equal part of half of the target's variance."""
    X = rng.standard_normal((n, n_measures), np.float32)
    return X, X.sum(axis=1) / np.sqrt(n_measures) + rng.standard_normal(n)


def _rbc(target: str, rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = rbc_volumes(target)
    rows = rng.permutation(len(y))[:n]
    return X[rows], y[rows]


POPULATIONS: dict[str, tuple[Population, int]] = {
    "simulated, 500 measures": (partial(_independent, 500), 500),
    "simulated, 50 measures": (partial(_independent, 50), 500),
    "RBC volumes, age": (partial(_rbc, "age"), 500),
    "RBC volumes, sex": (partial(_rbc, "sex"), 500),
    "RBC volumes, BMI": (partial(_rbc, "bmi"), 500),
    "RBC volumes, age, from pilots of 120": (partial(_rbc, "age"), 120),
}
"""Each with the size of its pilots."""


def trials() -> Iterator[tuple[str, partial]]:
    for population in POPULATIONS:
        for seed in range(N_PILOTS):
            yield f"{population} {seed}", partial(_trial, population, seed)


def _trial(population: str, seed: int) -> list[dict[str, Any]]:
    draw, size = POPULATIONS[population]
    X, y = draw(np.random.default_rng(seed), size + _OTHERS)
    model = "logistic" if len(set(y)) == 2 else "ridge"
    run = partial(learning_curves, models=model, missing="y=none", likeness="off", jobs=1)
    pilot = run(X[:size], y[:size])
    row = {"population": population, "last_known": _last_score(pilot)}
    if pilot.forecast().empty:
        return [row]
    forecast = pilot.forecast().iloc[-1][["n_train", "score", "low", "high"]]
    holdout = min(len(y) - size - forecast.n_train, _OTHERS // 2) // 2 - 10
    others = run(X[size:], y[size:], sizes=int(forecast.n_train), splits=3, holdout=int(holdout))
    return [row | {**forecast, "observed": _last_score(others)}]


def _last_score(results: Any) -> float:
    return float(split_scores(results.scores)["linear"][results.scores.n_train.max()].mean())


def summary(trials: pd.DataFrame) -> pd.DataFrame:
    """Coverage and errors at four times the size, among the pilots that gave a forecast."""
    made = trials.dropna(subset="score")
    measures = {
        "coverage": made.observed.between(made.low, made.high),
        "mean width": made.high - made.low,
        "mean error": (made.score - made.observed).abs(),
        "mean error of no gain": (made.last_known - made.observed).abs(),
    }
    table = pd.DataFrame(measures).groupby(made.population, sort=False).mean()
    return table.assign(forecasts=made.population.value_counts())[["forecasts", *measures]]
