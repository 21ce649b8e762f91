"""The cells that a study asks for."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from braincurves.core.contract import FEWEST_SCREENED, Cost, Grid, Model, Shape, View, grid_for
from braincurves.core.errors import InputError
from braincurves.core.study import PROFILES, Profile, Study, parse_reduction
from braincurves.models.code_hash import code_hash
from braincurves.models.registry import choose_models
from braincurves.protocol.design import Design
from braincurves.protocol.steps import BEND_SIZES, Step, steps_for
from braincurves.results.explanations import controls_for

ENGINE_VERSION = 2
"""Rises when a change to splits, tuning or scoring moves every model's scores."""

_SCREEN_VERSION = 1
_ALL_SPLITS_UP_TO, _FEWEST_SPLITS = 2000, (3, 5)

_COPIES_TO_CLEAN, _SECONDS_TO_CLEAN_A_VALUE = 4, 1e-8
# Of scaling, and of each reduction after it.
_SECONDS_PER_VALUE = {None: 1e-8, "f-test": 1.5e-8, "projection": 3e-8, "pca": 5e-8, "rfe": 2e-8}


@dataclass(frozen=True, eq=False)
class Cell:
    """One model at one training size on one split: the unit of storage and of statistics."""

    key: str
    """A hash of all that decides the cell's value, and of nothing else."""
    model: Model
    grid: Grid
    n_train: int
    split: int
    cost: Cost
    steps: tuple[Step, ...]
    open_axes: tuple[str, ...] = ()
    """The axes along which the grid may grow."""
    parts: tuple[Cell, ...] = ()
    """The cells whose held-out predictions an ensemble combines."""
    controls: tuple[str, ...] = ()
    """What is changed to find out why a family won, or for a refit. The curves have none."""
    screened: bool = False
    """Whether its sweep skips the points that cannot win."""
    task: Callable[..., Any] | None = None
    """What is computed from the dataset, the design and the split, if it is no ordinary fit."""

    @property
    def batch(self) -> tuple[int, int, tuple[Step, ...], View | None, bool]:
        """Cells of one batch share their preprocessing and their dot products."""
        return self.split, self.n_train, self.steps, self.model.view, "site" in self.controls


def plan_cells(design: Design, study: Study, own: Sequence[Model] = ()) -> list[Cell]:
    sizes = _checked_sizes(design, study)
    models = choose_models(study.models, design, own)

    def count_splits(model: Model, at_largest: bool) -> int:
        # Every other family is compared with these, on its own splits.
        others = models if model.family in ("baseline", "linear") else [model]
        return max(_count_splits(each, design, study, at_largest) for each in others)

    cells = [
        plan_cell(design, study, model, n_train, split)
        for model in models
        for n_train in sizes
        for split in range(count_splits(model, n_train == sizes[-1]))
    ]
    return _with_preparation(cells, design)


def plan_controls(
    design: Design, study: Study, cells: Sequence[Cell], verdicts: pd.DataFrame
) -> dict[str, list[Cell]]:
    """For each control, the largest size's cells that it fits again. `verdicts` are that size's."""
    wanted = {"wins": verdicts.verdict == "better", "always": slice(None), "never": slice(0)}
    families = set(verdicts.family[wanted[study.explain]])
    largest = max(cell.n_train for cell in cells)
    return {
        control: [
            plan_cell(design, study, cell.model, largest, cell.split, changes)
            for cell in cells
            if cell.n_train == largest
            and (
                cell.model.family == "linear"
                or (control == "site" and cell.model.family in families)
            )
        ]
        for control, changes in (controls_for(design) if families else {}).items()
    }


def plan_cell(
    design: Design,
    study: Study,
    model: Model,
    n_train: int,
    split: int,
    controls: tuple[str, ...] = (),
) -> Cell:
    profile = _profile(model, study)
    members = model.parts(design.image_shape or (), profile) if model.parts else ()
    parts = tuple(plan_cell(design, study, each, n_train, split, controls) for each in members)
    if "site" in controls:
        design = design.within_sites()
    steps = steps_for(design, model.needs_images, model.view is not None, controls)
    grid = grid_for(model, profile, max(_widths(model, design)))
    open_axes = () if profile.name == "paper" else tuple(model.open_axes)
    decisive = [
        [ENGINE_VERSION, design.fingerprint, study.seed, design.holdout, design.pool],
        [design.scores_training, n_train, split, [step.key for step in steps]],
        [model.name, model.version, grid, open_axes, [part.key for part in parts]],
    ]
    screened = bool(model.screened_sweep) and profile.name != "paper" and n_train >= FEWEST_SCREENED
    decisive += [["screened", _SCREEN_VERSION]] if screened else []
    cost = _cost(model, grid, design, n_train, screened, bent="curved measures" in controls)
    return Cell(
        key_of(decisive),
        model,
        grid,
        n_train,
        split,
        cost,
        steps,
        open_axes,
        parts,
        controls,
        screened,
    )


def key_of(decisive: list[Any]) -> str:
    return hashlib.sha256(json.dumps(decisive, default=code_hash).encode()).hexdigest()[:20]


def _profile(model: Model, study: Study) -> Profile:
    return PROFILES[(model.is_network and study.network_profile) or study.profile]


def _count_splits(model: Model, design: Design, study: Study, at_largest: bool) -> int:
    profile = _profile(model, study)
    fewer, more = profile.network_splits if model.is_network else profile.splits
    if profile.name == "standard" and not model.is_network:
        # A large cohort's splits agree, and each is costly.
        share = min(1, _ALL_SPLITS_UP_TO / (design.pool or design.n_rows)) ** (2 / 3)
        fewer, more = map(
            max, (round(share * fewer), round(share * more)), _FEWEST_SPLITS, strict=True
        )
    # An ensemble trains dozens of networks for each split.
    usual = more if at_largest and not model.parts else fewer
    return 1 if design.is_fixed else study.splits or usual


def with_parts(cells: Sequence[Cell]) -> list[Cell]:
    """The cells and their parts, each once."""
    return list({each.key: each for cell in cells for each in (*cell.parts, cell)}.values())


def _checked_sizes(design: Design, study: Study) -> list[int]:
    sizes = sorted(set(study.sizes or design.ladder))
    if sizes[-1] > design.largest and design.is_fixed:
        raise InputError(
            f"The training size {sizes[-1]:,} is larger than the training list of --split-ids. "
            f"Give --sizes up to {design.largest}."
        )
    if sizes[-1] > design.largest:
        raise InputError(
            f"The training size {sizes[-1]:,} is larger than the data allows: of its "
            f"{design.n_rows:,} rows, validation and test leave {design.largest:,}. "
            f"Give --sizes up to {design.largest}, or a smaller --holdout."
        )
    if sizes[0] <= len(design.classes):
        raise InputError(
            f"The training size {sizes[0]} is too small for {len(design.classes)} classes. "
            f"The smallest size that works is {len(design.classes) + 1}."
        )
    return sizes


def _widths(model: Model, design: Design) -> set[int]:
    """How many features the model sees, at each size of a reduction."""
    n_features = design.n_features if model.view is None else len(model.view.columns)
    sizes = parse_reduction(design.reduce)[1] if design.reduce else [n_features]
    return {min(size, n_features) for size in sizes}


def _cost(
    model: Model, grid: Grid, design: Design, n_train: int, screened: bool, bent: bool
) -> Cost:
    """The model's own forecast, with the memory of the rows that it is prepared from."""
    n_features = design.n_features if model.view is None else len(model.view.columns)
    n_queries = design.holdout + design.n_test + design.n_unlabelled
    n_queries += n_train * design.scores_training
    counts = sorted(design.class_counts or [1] * len(design.classes) or [1])
    pair_share = sum(counts[-2:]) / sum(counts)
    costs = [
        model.cost(
            Shape(n_train, n_queries, width, len(design.classes), screened, pair_share), grid
        )
        for plain in _widths(model, design)
        for width in ([3 * plain] * len(BEND_SIZES) if bent else [plain])
    ]
    seconds, model_bytes = map(sum, zip(*costs, strict=True))
    row_bytes = 4 * (n_train + n_queries) * n_features
    fitting = model_bytes + row_bytes * (12 if bent else 2 if design.reduce else 1)
    cleaning = row_bytes * _COPIES_TO_CLEAN * (design.screened or design.has_gaps)
    return Cost(seconds, max(fitting, cleaning))


def _with_preparation(cells: list[Cell], design: Design) -> list[Cell]:
    """The cells of a batch share the time that it takes to prepare."""
    kind = parse_reduction(design.reduce)[0] if design.reduce else None
    sharers = Counter(cell.batch for cell in cells)

    def share(cell: Cell) -> Cell:
        values = (cell.n_train + 2 * design.holdout) * design.n_features
        each = _SECONDS_PER_VALUE[kind] + 1e-11 * cell.n_train * (kind == "rfe")  # it fits models
        each += _SECONDS_TO_CLEAN_A_VALUE * design.screened
        seconds = 0.003 + values * each * (cell.model.view is None)
        seconds = cell.cost.seconds + seconds / sharers[cell.batch]
        return replace(cell, cost=cell.cost._replace(seconds=seconds))

    return list(map(share, cells))
