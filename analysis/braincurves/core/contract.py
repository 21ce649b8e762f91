"""What the engine gives a model, and what it gets back."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import log2, prod
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from braincurves.core.study import Profile, Task

Family = Literal["baseline", "linear", "kernel", "trees", "deep"]
FAMILIES: tuple[Family, ...] = get_args(Family)[1:]
NONLINEAR_FAMILIES = FAMILIES[1:]

Grid = Mapping[str, Sequence[Any]]
"""Each axis runs from the strongest regularisation to the weakest: a tie goes to the first."""

FEWEST_SCREENED = 800
"""With fewer training rows, a whole sweep is quick and a sample of them says too little."""
ROUNDING = 1e-4
"""A residual this small, in scaled units, is rounding error that still spells out the confound."""
_USUAL_FEATURES = 256


def grid_points(grid: Grid) -> list[dict[str, Any]]:
    """Every combination, with the last axis changing fastest."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def as_json(point: Mapping[str, Any]) -> str:
    """A point of a grid, as scores.csv holds it."""
    return json.dumps(point, default=_as_json_value)


def _as_json_value(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    return re.sub(r" at 0x\w+>", ">", repr(value))  # a function's address differs in each process


def count_points(grid: Grid) -> int:
    return prod(map(len, grid.values()))


@dataclass(frozen=True, eq=False)
class Problem:
    """One preprocessed training set. Models share it, so they must not write to its arrays."""

    X: np.ndarray
    """(n, p), float32, centred and scaled."""
    y: np.ndarray
    """(n,): class codes, every class present, or a centred and scaled float64 target."""
    weights: np.ndarray
    """(n,), float64, positive, with mean 1."""
    queries: np.ndarray
    """(m, p): the rows to predict, validation rows first."""
    validation_y: np.ndarray
    """For early stopping. Test targets are not here."""
    validation_weights: np.ndarray
    n_classes: int
    """0 in regression."""
    seed: int = 0
    image_shape: tuple[int, ...] | None = None
    units: np.ndarray | None = None
    """(n,): rows with one label are a group or a participant, and belong in one fold."""

    @cached_property
    def gram(self) -> np.ndarray:
        """(n, n) dot products, computed once for all the models that need them."""
        return self.X @ self.X.T

    @cached_property
    def query_gram(self) -> np.ndarray:
        """(m, n) dot products of the queries with the training rows."""
        return (self.X @ self.queries.T).T  # kernels read it by training row


@dataclass(frozen=True, eq=False)
class Sweep:
    outputs: np.ndarray
    """(points, m), in the order of `grid_points`: a value in regression, a margin that is positive
    for class 1 with two classes, and a class code with more. A point that failed holds NaN."""
    converged: np.ndarray | None = None
    """(points,), where a solver can stop short."""
    finish: Callable[[int], tuple[np.ndarray, bool]] | None = None
    """Fits one point on past the sweep's cap: its outputs, and whether it then converged."""
    updates: int = 0
    """A network's gradient steps over the whole grid."""
    device: Literal["cpu", "gpu"] = "cpu"
    held_out: np.ndarray | None = None
    """(points, n), from an ensemble's part: each training row's output from a fit without it."""


def class_outputs(scores: np.ndarray) -> np.ndarray:
    """`Sweep.outputs` from scores whose last axis has a value per class, or one margin."""
    if scores.shape[-1] == 1:
        return scores[..., 0]
    if scores.shape[-1] == 2:
        return scores[..., 1] - scores[..., 0]
    return np.where(np.isfinite(scores).all(axis=-1), scores.argmax(axis=-1), np.nan)


class Shape(NamedTuple):
    n_train: int
    n_queries: int
    n_features: int
    n_classes: int
    screened: bool = False
    pair_share: float = 1.0
    """Of the rows, in the two largest classes."""


class Cost(NamedTuple):
    """A rough forecast for one cell. It orders and admits work, and never affects a score."""

    seconds: float
    bytes: float


def unknown_cost(shape: Shape, grid: Grid) -> Cost:
    values = shape.n_train * shape.n_features
    return Cost(count_points(grid) * (0.01 + 2e-7 * values), 24 * values)


class View(NamedTuple):
    """The share of the features that a model reads. It is scaled, but not clipped or reduced."""

    columns: range
    image_shape: tuple[int, ...] | None = None
    convert: Callable[[np.ndarray], np.ndarray] = np.asarray
    """Applied to the raw values."""


NO_FEATURES = View(range(0))


@dataclass(frozen=True)
class Model:
    name: str
    family: Family
    tasks: tuple[Task, ...]
    sweep: Callable[[Problem, Grid], Sweep]
    grid: Callable[[Profile], Grid] = field(default=lambda profile: {})
    cost: Callable[[Shape, Grid], Cost] = unknown_cost
    version: str = "1"
    """Part of every cell's key. It rises when scores move by over 0.005 (networks 0.02)."""
    description: str = ""
    """As the methods paragraph calls it. Without one, it goes by its name."""
    in_family_by_default: bool = True
    """Whether asking for its family runs it. If not, it has to be asked for by name."""
    needs_images: bool = False
    """It gets images on one common scale, where other models get each feature on its own."""
    image_axes: int | None = None
    """How many axes those images must have, if that matters."""
    is_network: bool = False
    """It has the networks' profile and splits, and stops training by the validation rows."""
    open_axes: Mapping[str, int] = field(default_factory=dict)
    """The geometric axes of the grid, which go on past either end. With each, the power of the
    number of features to which its useful values are proportional."""
    screened_sweep: Callable[[Problem, Grid], Sweep] | None = None
    """As `sweep`, but with NaN for the points that cannot win. `paper` does not use it."""
    view: View | None = None
    parts: Callable[[tuple[int, ...], Profile], Sequence[Model]] | None = None
    """For an ensemble on crops of this shape: the models whose held-out outputs are its features.
    Each is a cell of its own, which is stored but not scored, and which ensembles may share."""


def grid_for(model: Model, profile: Profile, n_features: int) -> Grid:
    """The model's grid, with its penalties moved to suit wide data. `paper` keeps its own."""
    grid = dict(model.grid(profile))
    if profile.name != "paper" and n_features > _USUAL_FEATURES:
        factor = 2.0 ** round(log2(n_features / _USUAL_FEATURES))
        for axis, power in model.open_axes.items():
            grid[axis] = [value * factor**power for value in grid[axis]] if power else grid[axis]
    return grid


def powers_of_two(first: int, last: int, profile: Profile) -> list[float]:
    """A grid axis at the profile's step, with both ends."""
    step = profile.exponent_step if last > first else -profile.exponent_step
    return [2.0**exponent for exponent in (*range(first, last, step), last)]
