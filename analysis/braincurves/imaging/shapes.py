"""Five numbers for the shape of each region, as ITK defines them and Guerdan et al. took them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from nibabel.affines import voxel_sizes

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
    meter = _Meter(brain.labels.affine)
    return np.array([meter.largest(brain.labels.values[brain.boxes[n]] == n) for n in labels])


def tissue_shapes(brain: Segmentation) -> np.ndarray:
    """(tissues, features), each the mean over the tissue's pieces."""
    meter = _Meter(brain.labels.affine)
    rest = np.zeros((1, 1, 1), bool) if brain.brain is None else brain.brain & ~brain.grey
    return np.array([meter.mean(brain.grey), meter.mean(rest)])


class _Meter:
    """Measures the pieces of masks on one grid. A piece's voxels join by their faces."""

    def __init__(self, affine: np.ndarray) -> None:
        import SimpleITK as sitk

        self._spacing = voxel_sizes(affine)
        self._direction = affine[:3, :3] / self._spacing
        self._voxel_mm3 = abs(np.linalg.det(affine))
        self._pieces = sitk.ConnectedComponentImageFilter()
        self._shapes = sitk.LabelShapeStatisticsImageFilter()
        # Threads cost more than they save on a small crop, and files already run in parallel.
        for step in (self._pieces, self._shapes):
            step.SetNumberOfThreads(1)
            step.SetNumberOfWorkUnits(1)

    def largest(self, mask: np.ndarray) -> list[float]:
        return self._features(max(self._measure(mask), key=self._shapes.GetNumberOfPixels))

    def mean(self, mask: np.ndarray) -> np.ndarray:
        pieces = np.reshape([self._features(n) for n in self._measure(mask)], (-1, len(FEATURES)))
        with np.errstate(invalid="ignore"):
            return np.nansum(pieces, axis=0) / np.isfinite(pieces).sum(axis=0)

    def _measure(self, mask: np.ndarray) -> Any:
        import SimpleITK as sitk

        image = sitk.GetImageFromArray(mask.T.view(np.uint8))
        image.SetSpacing(self._spacing.tolist())
        image.SetDirection(self._direction.ravel().tolist())
        self._shapes.Execute(self._pieces.Execute(image))
        return self._shapes.GetLabels()

    def _features(self, piece: int) -> list[float]:
        shapes = self._shapes
        # ITK multiplies the spacings, which is too much for a sheared voxel.
        volume = shapes.GetNumberOfPixels(piece) * self._voxel_mm3
        area = shapes.GetPerimeter(piece)
        # With no thickness to divide by, ITK gives 0, or rounding noise on an oblique grid.
        dimensions = sum(length > 1 for length in shapes.GetBoundingBox(piece)[3:])
        return [
            volume,
            shapes.GetElongation(piece) if dimensions > 1 else math.nan,
            area,
            math.cbrt(36 * math.pi * volume**2) / area,
            shapes.GetFlatness(piece) if dimensions > 2 else math.nan,
        ]
