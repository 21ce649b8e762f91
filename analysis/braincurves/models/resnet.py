"""Guerdan et al.'s ensemble: a 3D ResNet for each pair of regions, and AdaBoost over them."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from braincurves.core.contract import NO_FEATURES, Cost, Grid, Model, Problem, Shape, Sweep, View
from braincurves.core.schedule import Schedule
from braincurves.core.study import Profile
from braincurves.models.estimators import sweep_estimator
from braincurves.models.trees import DEPTHS, STAGES

_VERSION = "1"
_PAIRS = {"quick": 2, "standard": 8, "paper": None}
"""How many pairs of regions are used. Crops come with the largest first."""
_NETWORKS = {
    "quick": {"folds": 2, "width": 4, "stages": 2, "blocks": 1},
    "standard": {"folds": 3, "width": 8, "stages": 4, "blocks": 2},
    "paper": {"folds": 3, "width": 64, "stages": 4, "blocks": 2},
}
_SCHEDULES = {
    "quick": Schedule(l2=1e-5, epochs=6, least_updates=20, batch_size=16, learning_rate=5e-3),
    "standard": Schedule(l2=1e-5, epochs=40, least_updates=15, batch_size=16, stop_after=8),
    "paper": Schedule(l2=1e-5, least_updates=50),
}


def _grey_matter(crops: np.ndarray) -> np.ndarray:
    return np.maximum(crops, 0)


def _the_rest(crops: np.ndarray) -> np.ndarray:
    return np.maximum(-crops, 0)


_TISSUES = {"grey": _grey_matter, "rest": _the_rest}


def _region_networks(tissues: list[str], shape: tuple[int, ...], profile: Profile) -> list[Model]:
    n_pairs, size = shape[0], math.prod(shape[1:])
    return [
        Model(
            f"resnet3d-{tissue} (pair {pair + 1})",
            "deep",
            ("regression",),
            partial(cross_fit, _sweep_network),
            _network_grid,
            _network_cost,
            _VERSION,
            needs_images=True,
            is_network=True,
            view=View(range(pair * size, (pair + 1) * size), shape[1:], _TISSUES[tissue]),
        )
        for tissue in tissues
        for pair in range(n_pairs)[: _PAIRS[profile.name]]
    ]


def _network_grid(profile: Profile) -> Grid:
    settings = _NETWORKS[profile.name] | _SCHEDULES[profile.name]._asdict()
    return {axis: [value] for axis, value in settings.items()}


def _sweep_network(problem: Problem, grid: Grid) -> Sweep:
    from braincurves.networks.resnet import sweep_resnet

    return sweep_resnet(problem, grid)


def cross_fit(sweep: Callable[[Problem, Grid], Sweep], problem: Problem, grid: Grid) -> Sweep:
    """Fit without each fold of the training set in turn, and predict that fold.

    The queries get the mean of those fits.
    """
    (n_folds,), n_queries = grid["folds"], len(problem.queries)
    rest = {axis: values for axis, values in grid.items() if axis != "folds"}
    units = np.arange(len(problem.y)) if problem.units is None else pd.factorize(problem.units)[0]
    # Any run of training rows is stratified, while every k-th row may not be.
    folds = units * n_folds // (units.max() + 1)
    fits, held_out = [], []
    for fold in np.unique(folds):
        out = folds == fold
        without = replace(
            problem,
            X=problem.X[~out],
            y=problem.y[~out],
            weights=problem.weights[~out],
            queries=np.concatenate([problem.queries, problem.X[out]]),
            seed=problem.seed + int(fold),
            units=units[~out],
        )
        fits.append(sweep(without, rest))
        held_out.append(fits[-1].outputs[:, n_queries:])
    return Sweep(
        np.mean([fit.outputs[:, :n_queries] for fit in fits], axis=0),
        np.all([np.asarray(fit.converged) for fit in fits], axis=0),
        updates=sum(fit.updates for fit in fits),
        device=fits[0].device,
        held_out=np.hstack(held_out)[:, np.argsort(np.argsort(folds, kind="stable"))],
    )


def _network_cost(shape: Shape, grid: Grid) -> Cost:
    point = {axis: values[0] for axis, values in grid.items()}
    schedule, width = Schedule(*(point[axis] for axis in Schedule._fields)), point["width"]
    updates = schedule.epoch_updates(shape.n_train * (point["folds"] - 1) // point["folds"])
    updates *= point["folds"] * min(schedule.epochs, 4 * schedule.stop_after)
    # The first convolution's work grows with the width, and that of the blocks with its square.
    per_voxel = 3e-8 + width * (4e-9 + 3e-11 * width * point["stages"] * point["blocks"])
    memory = shape.n_features * (16 * (shape.n_train + shape.n_queries) + 400 * width)
    return Cost(updates * schedule.batch_size * shape.n_features * per_voxel, 9e8 + memory)


def _sweep_adaboost(problem: Problem, grid: Grid) -> Sweep:
    from sklearn.ensemble import AdaBoostRegressor
    from sklearn.tree import DecisionTreeRegressor

    axes = {"n_estimators": grid["stages"], "estimator__max_depth": grid["depth"]}
    return sweep_estimator(AdaBoostRegressor(DecisionTreeRegressor()), problem, axes)


def _ensemble(name: str, seen: str, *tissues: str) -> Model:
    return Model(
        name,
        "deep",
        ("regression",),
        _sweep_adaboost,
        lambda profile: {"stages": STAGES, "depth": DEPTHS},
        lambda shape, grid: Cost(1 + 2e-3 * shape.n_train, 0),
        _VERSION,
        is_network=True,
        description=f"an ensemble of 3D ResNets on {seen}",
        view=NO_FEATURES,
        parts=partial(_region_networks, list(tissues)),
    )


MODELS = [
    _ensemble("resnet3d-grey", "grey matter", "grey"),
    _ensemble("resnet3d-rest", "the tissue around the grey matter", "rest"),
    _ensemble("resnet3d", "both tissues", "grey", "rest"),
]
