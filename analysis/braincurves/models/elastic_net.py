"""The elastic net, for continuous targets."""

import warnings

import numpy as np

from braincurves.core.contract import Grid, Model, Problem, Sweep, grid_points, powers_of_two
from braincurves.core.study import Profile


def _grid(profile: Profile) -> Grid:
    # Alpha comes last, so that neighbouring points lie on one path. On scaled data, the first
    # leaves no coefficient unless a feature correlates with the target by over 0.4.
    return {"l1_ratio": [0.9, 0.5, 0.1], "alpha": powers_of_two(2, -10, profile)}


def _sweep(problem: Problem, grid: Grid) -> Sweep:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import ElasticNet

    # Not enet_path, which takes no weights and fits no intercept.
    paths = {ratio: ElasticNet(warm_start=True) for ratio in grid["l1_ratio"]}
    outputs, converged = [], []
    for point in grid_points(grid):
        net = paths[point["l1_ratio"]].set_params(**point)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the sweep reports it instead
            net.fit(problem.X, problem.y, sample_weight=problem.weights)
        outputs.append(net.predict(problem.queries))
        converged.append(net.n_iter_ < net.max_iter)
    return Sweep(np.array(outputs, dtype=float), np.array(converged))


MODELS = [
    Model(
        "elastic-net",
        "linear",
        tasks=("regression",),
        sweep=_sweep,
        grid=_grid,
        description="elastic net regression",
        in_family_by_default=False,
        open_axes={"alpha": 0},  # an L1 penalty barely moves with the number of features
    )
]
