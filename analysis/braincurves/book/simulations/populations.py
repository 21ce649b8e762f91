"""Real participants for simulated studies to recruit from."""

from functools import cache

import numpy as np

from braincurves.core.study import make_study
from braincurves.data import catalog


@cache
def rbc_volumes(target: str) -> tuple[np.ndarray, np.ndarray]:
    """The parcel volumes of everybody in RBC who has this target, and the target."""
    dataset = catalog.load("rbc-volume", make_study(target=target, missing=f"{target}=none"))
    return np.asarray(dataset.X), dataset.y
