"""From names and families to models."""

from collections.abc import Sequence

import numpy as np

from braincurves.design import Design
from braincurves.errors import InputError, listing, unknown_name
from braincurves.models import deep, kernel, linear, trees
from braincurves.models.contract import Cost, Grid, Model, Problem, Sweep, class_outputs

FAMILIES = ("linear", "kernel", "trees", "deep")


def _sweep_baseline(problem: Problem, grid: Grid) -> Sweep:
    """The commonest class, or the mean."""
    if problem.n_classes:
        shares = np.bincount(problem.y, problem.weights) / len(problem.y)
        guess = class_outputs(shares.round(9))
    else:
        guess = np.average(problem.y, weights=problem.weights)
    return Sweep(np.full((1, len(problem.queries)), guess))


BASELINE = Model(
    "baseline",
    "baseline",
    ("classification", "regression"),
    _sweep_baseline,
    cost=lambda shape, grid: Cost(1e-3, 0),
)
MODELS = {
    model.name: model
    for model in (BASELINE, *linear.MODELS, *kernel.MODELS, *trees.MODELS, *deep.MODELS)
}


def check_names(names: Sequence[str], own: Sequence[Model] = ()) -> None:
    """Catch a misspelt or doubled name before any data is read."""
    known = [*MODELS, *FAMILIES]
    for model in own:
        if model.name in known:
            raise InputError(f"The name '{model.name}' is taken. Give your model another.")
        if model.family not in FAMILIES:
            raise unknown_name("family", model.family, FAMILIES)
        known.append(model.name)
    for name in names:
        if name not in known:
            raise unknown_name("model", name, known)


def choose_models(names: Sequence[str], design: Design, own: Sequence[Model] = ()) -> list[Model]:
    """The baseline, each model named, and those of each family named that suit the data."""
    check_names(names, own)
    known = MODELS | {model.name: model for model in own}
    suited = [
        name
        for name, model in known.items()
        if design.task in model.tasks and (design.image_shape or not model.needs_images)
    ]
    for name in names:
        if name in known and name not in suited:
            cause = (
                "needs whole images, with no --reduce"
                if design.task in known[name].tasks
                else f"cannot do {design.task}, which '{design.target}' calls for"
            )
            raise InputError(f"The model '{name}' {cause}. Choose from: {listing(suited, 20)}.")
    wanted = {"baseline", *names}
    return [known[name] for name in suited if {name, known[name].family} & wanted]
