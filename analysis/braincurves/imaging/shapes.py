"""Five numbers for the shape of each region, as ITK defines them and Guerdan et al. took them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from nibabel.affines import voxel_sizes
from scipy import ndimage

from braincurves.imaging.labels import PairedScan, Segmentation, read_segmentation
from braincurves.imaging.rows import Row

FEATURES = ("volume", "elongation", "surface_area", "roundness", "flatness")
TISSUES = ("grey_matter", "non_grey_matter")


@dataclass(frozen=True)
class Shapes:
    atlas: str | None = None
    scan: PairedScan | None = None
    representation = "shapes"

    def measure(self, path: Path, work: Path) -> Row:
        """A line of `FEATURES` for each grey-matter label, and then for each of `TISSUES`."""
        brain = read_segmentation(path, self.atlas, self.scan)
        labels = brain.atlas.grey(brain.boxes)
        return Row(
            brain.check(with_voxels=True),
            brain.picture(),
            np.vstack([region_shapes(brain, labels), tissue_shapes(brain)]),
            np.array([*map(str, labels), *TISSUES]),
            np.array([brain.size_mm3(label) for label in labels]),
        )


def region_shapes(brain: Segmentation, labels: Sequence[int]) -> np.ndarray:
    """(labels, features), each of the region's largest piece."""
    # Each region is searched within its own box, and ITK then measures all in one pass.
    largest = np.zeros_like(brain.labels.values, np.min_scalar_type(len(labels)))
    for number, label in enumerate(labels, start=1):
        box = brain.boxes[label]
        mask = brain.labels.values[box] == label
        pieces = _pieces(mask)
        largest[box][pieces == np.bincount(pieces.T[mask.T]).argmax()] = number
    return _measure(largest, brain.labels.affine)


def tissue_shapes(brain: Segmentation) -> np.ndarray:
    """(tissues, features), each the mean over the tissue's pieces that have it."""
    rest = np.zeros((1, 1, 1), bool) if brain.brain is None else brain.brain & ~brain.grey
    tissues = (_measure(_pieces(mask), brain.labels.affine) for mask in (brain.grey, rest))
    with np.errstate(invalid="ignore"):
        return np.array([np.nansum(t, axis=0) / np.isfinite(t).sum(axis=0) for t in tissues])


def _pieces(mask: np.ndarray) -> np.ndarray:
    """A number from 1 for each set of voxels that join by their faces."""
    return ndimage.label(mask.T)[0].T


def _measure(pieces: np.ndarray, affine: np.ndarray) -> np.ndarray:
    """(pieces, features), in the order of the pieces' numbers."""
    import SimpleITK as sitk

    spacing = voxel_sizes(affine)
    image = sitk.GetImageFromArray(pieces.T)
    image.SetSpacing(spacing.tolist())
    image.SetDirection((affine[:3, :3] / spacing).ravel().tolist())
    shapes = sitk.LabelShapeStatisticsImageFilter()
    shapes.SetNumberOfThreads(1)  # files already run in parallel
    shapes.SetNumberOfWorkUnits(1)
    shapes.Execute(image)
    # ITK multiplies the spacings, which is too much for a sheared voxel.
    voxel_mm3 = abs(np.linalg.det(affine))

    def features(piece: int) -> list[float]:
        volume, area = shapes.GetNumberOfPixels(piece) * voxel_mm3, shapes.GetPerimeter(piece)
        # With no thickness to divide by, ITK gives 0, or rounding noise on an oblique grid.
        dimensions = sum(length > 1 for length in shapes.GetBoundingBox(piece)[3:])
        return [
            volume,
            shapes.GetElongation(piece) if dimensions > 1 else math.nan,
            area,
            math.cbrt(36 * math.pi * volume**2) / area,
            shapes.GetFlatness(piece) if dimensions > 2 else math.nan,
        ]

    return np.reshape([features(piece) for piece in shapes.GetLabels()], (-1, len(FEATURES)))
