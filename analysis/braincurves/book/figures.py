"""The pictures in results/figures: templates, atlases, cohort means and reference images."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from braincurves.book import pictures
from braincurves.core.study import Study
from braincurves.data import catalog
from braincurves.imaging import drawing


class Figure(NamedTuple):
    draw: Callable[[Path], Path]
    credit: str


def _one_of_each_class(name: str, path: Path) -> Path:
    dataset = catalog.load(name, Study())
    images = dataset.features(np.unique(dataset.y, return_index=True)[1])
    tiles = [drawing.grey(image.reshape(dataset.image_shape or -1), 255) for image in images]
    return pictures.write_picture(path, drawing.side_by_side(tiles), zoom=2)


FIGURES = {
    "mnist": Figure(
        partial(_one_of_each_class, "mnist"), "LeCun, Cortes and Burges. CC BY-SA 3.0."
    ),
    "fashion": Figure(partial(_one_of_each_class, "fashion"), "Zalando SE. MIT licence."),
    **{name: Figure(getattr(pictures, name), credit) for name, credit in pictures.CREDITS.items()},
}
