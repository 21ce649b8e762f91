"""The cells that a study asks for."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from braincurves.design import Design
from braincurves.errors import InputError
from braincurves.models.contract import Cost, Grid, Model, Shape
from braincurves.models.registry import choose_models
from braincurves.study import PROFILES, Study, parse_reduction

ENGINE_VERSION = 1
"""Rises when a change to splits, preprocessing or scoring moves every model's scores."""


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

    @property
    def batch(self) -> tuple[int, int, bool]:
        """Cells of one batch share their preprocessing and their dot products."""
        return self.split, self.n_train, self.model.needs_images


def plan_cells(design: Design, study: Study, own: Sequence[Model] = ()) -> list[Cell]:
    profile = PROFILES[study.profile]
    sizes = _checked_sizes(design, study)
    shared = [ENGINE_VERSION, design.fingerprint, study.seed, design.holdout, design.pool]
    shared += [design.clip, design.reduce]
    if design.scores_training:
        shared.append("training")
    cells = []
    for model in choose_models(study.models, design, own):
        grid = model.grid(profile)
        recipe = json.dumps([*shared, model.name, model.version, grid], default=repr)
        usual_splits = profile.network_splits if model.family == "deep" else profile.splits
        for n_train in sizes:
            cost = _cost(model, grid, design, n_train)
            for split in range(1 if design.is_fixed else study.splits or usual_splits):
                key = hashlib.sha256(f"{recipe} {n_train} {split}".encode()).hexdigest()[:20]
                cells.append(Cell(key, model, grid, n_train, split, cost))
    return cells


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


def _cost(model: Model, grid: Grid, design: Design, n_train: int) -> Cost:
    """The model's own forecast, with the memory of the rows that it is prepared from."""
    sizes = parse_reduction(design.reduce)[1] if design.reduce else [design.n_features]
    n_queries = design.holdout + design.n_test + design.n_unlabelled
    n_queries += n_train * design.scores_training
    costs = [
        model.cost(Shape(n_train, n_queries, width, len(design.classes)), grid)
        for width in {min(size, design.n_features) for size in sizes}
    ]
    seconds, model_bytes = map(sum, zip(*costs, strict=True))
    row_bytes = 4 * (n_train + n_queries) * design.n_features
    return Cost(seconds, model_bytes + row_bytes * (2 if design.reduce else 1))
