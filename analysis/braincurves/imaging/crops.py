"""A cube of the scan around each region, for the networks that see both hemispheres."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from nibabel.affines import apply_affine, from_matvec, voxel_sizes

from braincurves.core.errors import InputError
from braincurves.imaging.atlases import Pair
from braincurves.imaging.grids import Grid, resample
from braincurves.imaging.labels import PairedScan, Segmentation, read_segmentation
from braincurves.imaging.rows import Row
from braincurves.imaging.volumes import Volume

CUBE = Grid((32, 32, 32), (1, 1, 1), 2)
"""Millimetres from the cube's corner. One scale for all keeps a region's size visible."""
MEDIAN_LEVEL = 64
"""What the median voxel of a brain becomes. Twice as bright and beyond is 127."""


@dataclass(frozen=True)
class Crops:
    atlas: str | None = None
    scan: PairedScan | None = None
    named_pairs: tuple[Pair, ...] = ()
    """For an atlas whose pairs are not known."""
    representation = "crops"

    def measure(self, path: Path, work: Path) -> Row:
        """Every pair, since which are largest is known only once all files are read."""
        brain = read_segmentation(path, self.atlas, self.scan)
        pairs = brain.atlas.pairs or self.named_pairs
        pairs = tuple(pair for pair in pairs if not brain.boxes.keys().isdisjoint(pair))
        if not pairs:
            raise InputError(
                "has no labels that are known to pair left with right. Add --atlas, or --names "
                "with names such as Insula_L and Insula_R."
            )
        return Row(
            brain.check(with_voxels=False),
            brain.picture(),
            np.array([pair_crops(brain, pair) for pair in pairs]),
            np.array([f"{left}+{right}" for left, right in pairs]),
            np.array([sum(brain.size_mm3(n) for n in pair if n in brain.boxes) for pair in pairs]),
        )


def pair_crops(brain: Segmentation, pair: Pair) -> np.ndarray:
    """(2, 32, 32, 32): the left crop, mirrored, and the right one.

    The magnitude is the intensity. It is positive in the region, negative in the rest of the
    brain and 0 outside. The axes run away from the midline, to the front and to the top.
    """
    left, right = (_crop(brain, label) for label in pair)
    return np.array([left[::-1], right])


def _crop(brain: Segmentation, label: int) -> np.ndarray:
    assert brain.scan is not None and brain.brain is not None
    if label not in brain.boxes:
        return np.zeros(CUBE.shape, np.int8)
    labels, box = brain.labels, brain.boxes[label]
    centre = np.argwhere(labels.values[box] == label).mean(axis=0) + [s.start for s in box]
    spacing = voxel_sizes(labels.affine)
    width = CUBE.shape[0] * CUBE.spacing / spacing
    # With the corner on a voxel's, 2 mm voxels are copied and 1 mm voxels averaged in eights.
    first = np.round(centre - width / 2 + 0.5).astype(int)
    to_mm = from_matvec(labels.affine[:3, :3] / spacing, apply_affine(labels.affine, first - 0.5))
    window = tuple(
        slice(max(0, start - 1), start + int(length) + 2)
        for start, length in zip(first, width, strict=True)
    )
    near = labels.part(window)
    intensity, in_brain, in_region = (
        resample(Volume(values, near.affine), CUBE, to_mm)
        for values in (brain.scan[window], brain.brain[window], near.values == label)
    )
    level = np.round(MEDIAN_LEVEL * intensity).clip(1, 127)
    half = 0.499  # exactly half counts, however the weights were rounded
    return np.select([in_region > half, in_brain > half], [level, -level]).astype(np.int8)
