"""Boosted trees."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise

import numpy as np

from braincurves.core.contract import (
    ROUNDING,
    Cost,
    Grid,
    Model,
    Problem,
    Shape,
    Sweep,
    class_outputs,
)
from braincurves.core.study import Profile

STAGES = (15, 45, 100, 200)
DEPTHS = (2, 3)


def _grid(profile: Profile) -> Grid:
    """Guerdan et al.'s."""
    return {"stages": STAGES, "depth": DEPTHS}


def _sweep_stages(staged: Callable[[int], Iterable[np.ndarray]], grid: Grid) -> Sweep:
    """One fit for each depth: its first stages are the shorter ensembles.

    `staged` takes a depth, and gives the outputs at each of the grid's stages.
    """
    by_depth = [np.array(list(staged(depth))) for depth in grid["depth"]]
    return Sweep(np.stack(by_depth, axis=1).reshape(-1, by_depth[0].shape[1]))


def _boosting_grid(profile: Profile) -> Grid:
    """Many small steps, as practitioners take them. `quick` takes fewer and larger ones."""
    doublings, rate = (5, 0.12) if profile.name == "quick" else (7, 0.04)
    return {"stages": [25 * 2**at for at in range(doublings)], "depth": (2, 4), "rate": [rate]}


def _sweep_boosting(problem: Problem, grid: Grid) -> Sweep:
    import lightgbm

    (n, p), (rate,), n_classes = problem.X.shape, grid["rate"], problem.n_classes
    settings = {
        "objective": {0: "l2", 2: "binary"}.get(n_classes, "multiclass"),
        "num_class": n_classes if n_classes > 2 else 1,
        "learning_rate": rate,
        "feature_fraction": min(1, max(0.2, 8 / p)),
        "bagging_fraction": 0.5 if n >= 20 else 1,
        "bagging_freq": 1,
        "min_data_in_leaf": min(20, max(1, n // 20)),
        "min_data_in_bin": 1,
        "feature_pre_filter": False,
        "max_bin": 63,
        "seed": problem.seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "verbose": -1,
    }
    # Adjusting leaves somebody alone at their site with rounding error alone. LightGBM shares out
    # its bins by sign, so the processor's last digit would move every bin.
    X, queries = (np.where(abs(each) < ROUNDING, 0, each) for each in (problem.X, problem.queries))
    data = lightgbm.Dataset(X, problem.y, weight=problem.weights, params=settings)

    def staged(depth: int) -> Iterable[np.ndarray]:
        shape = {"max_depth": depth, "num_leaves": 2**depth}
        fitted = lightgbm.train(settings | shape, data, max(grid["stages"]))
        outputs = np.zeros((len(queries), n_classes if n_classes > 2 else 1))
        for done, stage in pairwise([0, *grid["stages"]]):
            if done < fitted.current_iteration() or not done:  # it stops when no split is left
                added = fitted.predict(queries, done, stage - done, raw_score=True, num_threads=1)
                outputs = outputs + np.reshape(added, outputs.shape)
            yield class_outputs(outputs)

    return _sweep_stages(staged, grid)


def _sweep_exact(name: str, problem: Problem, grid: Grid) -> Sweep:
    from braincurves.solvers.boosting import adaboost, gradient_boosting
    from braincurves.solvers.tree import SortedFeatures

    boost = {"gbr": gradient_boosting, "adaboost": adaboost}[name]
    features = SortedFeatures(problem.X, problem.queries)
    staged = partial(boost, features, problem.y, problem.weights, grid["stages"], problem.seed)
    return _sweep_stages(staged, grid)


def _boosting_cost(shape: Shape, grid: Grid) -> Cost:
    per_stage = shape.n_classes if shape.n_classes > 2 else 1
    trees = max(grid["stages"]) * len(grid["depth"]) * per_stage
    n, m, p, _ = shape[:4]
    per_tree = 3e-5 + 3e-8 * (n + m) + p * (3e-7 + 4e-10 * n)
    return Cost(trees * per_tree, 12 * n * p + 2000 * trees)


def _exact_cost(shape: Shape, grid: Grid) -> Cost:
    n, m, p, _ = shape[:4]
    stages = max(grid["stages"])
    per_level = 1e-5 + 5e-9 * (n + m) + 2.8e-9 * n * p
    return Cost(stages * sum(grid["depth"]) * per_level, (20 * n + 4 * m) * p + 48 * stages * m)


MODELS = [
    Model(
        "boosting",
        "trees",
        ("classification", "regression"),
        _sweep_boosting,
        _boosting_grid,
        _boosting_cost,
        version="2",
        description="gradient boosting with LightGBM",
        open_axes={"stages": 0},
    ),
    *(
        Model(
            name,
            "trees",
            ("regression",),
            partial(_sweep_exact, name),
            _grid,
            _exact_cost,
            description=words,
        )
        for name, words in (("gbr", "gradient boosting"), ("adaboost", "AdaBoost"))
    ),
]
