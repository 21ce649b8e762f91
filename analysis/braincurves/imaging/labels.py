"""The gate for label volumes, and for the scan that goes with one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from nibabel.affines import voxel_sizes
from scipy import ndimage

from braincurves.core.errors import InputError
from braincurves.imaging import drawing
from braincurves.imaging.atlases import ATLASES, Atlas, recognise
from braincurves.imaging.grids import Grid, resample
from braincurves.imaging.rows import Check, fingerprint
from braincurves.imaging.volumes import MOST_BRAIN_MM3, Box, Volume, read_volume

CHALLENGE_LABELS, CHALLENGE_SCAN = "t1_gm_parc.nii.gz", "t1_brain.nii.gz"
_HIGHEST_LABEL = 2**20
_LEAST_ALIKE_NEIGHBOURS = 0.4  # of labelled voxels; about 0.8 at 2 mm, and under 0.2 in a scan
_LEAST_NEIGHBOURS = 1000
_LEAST_SIGNAL = 0.9
_MOST_ABSENT = 0.05


@dataclass(frozen=True)
class PairedScan:
    """A participant's scan. Its repr changes with the file, so that a stored row does too."""

    path: Path | None = field(repr=False)
    """None where others have a scan and this participant has none."""
    version: str = ""

    @classmethod
    def at(cls, path: Path | None) -> PairedScan:
        return cls(path, fingerprint(path, "scan")) if path and path.exists() else cls(None)

    def read(self) -> Volume:
        if self.path is None:
            raise InputError("has no scan with the same participant id. Add it, or check --scans.")
        try:
            return read_volume(self.path)
        except InputError as error:
            raise InputError(f"has a scan, {self.path}, that {error}") from None


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Labels, brain and scan on one grid, which is cut down to the brain."""

    labels: Volume
    boxes: Mapping[int, Box]
    """Where each label lies."""
    atlas_key: str
    brain: np.ndarray | None
    """Unknown where the labels leave white matter out and there is no scan."""
    scan: np.ndarray | None
    """Divided by its median inside the brain, and 0 outside it."""
    outline_from: str

    @property
    def atlas(self) -> Atlas:
        return ATLASES[self.atlas_key]

    @cached_property
    def grey(self) -> np.ndarray:
        is_grey = np.zeros(max(self.boxes) + 1, bool)
        is_grey[self.atlas.grey(self.boxes)] = True
        return is_grey[self.labels.values]

    def size_mm3(self, label: int) -> float:
        inside = self.labels.values[self.boxes[label]] == label
        return np.count_nonzero(inside) * self.labels.voxel_mm3

    def check(self, *, with_voxels: bool) -> Check:
        return Check(
            remarks=self.labels.remarks,
            layout=f"labels of {self.atlas.title}, with the brain from the {self.outline_from}",
            atlas=self.atlas_key,
            voxel_mm=tuple(voxel_sizes(self.labels.affine).round(2).tolist()) * with_voxels,
        )

    def picture(self) -> np.ndarray:
        pictures = []
        for plane in drawing.PLANES:
            # The midline itself runs between the hemispheres, where there is little to see.
            cut = partial(drawing.central, plane=plane, at=0.55 if plane == "sagittal" else 0.5)
            labels = cut(self.labels.values)
            behind = drawing.grey(labels > 0 if self.scan is None else cut(self.scan), 1.7)
            pictures.append(drawing.coloured(behind, labels * cut(self.grey)))
        return drawing.side_by_side(pictures)


def read_segmentation(path: Path, atlas: str | None, scan: PairedScan | None) -> Segmentation:
    """An InputError's message follows the name of the label volume."""
    atlas = atlas or ("sri24" if path.name == CHALLENGE_LABELS else None)
    return segmentation(read_volume(path), atlas, scan.read() if scan else None)


def segmentation(volume: Volume, atlas: str | None, scan: Volume | None) -> Segmentation:
    remarks = [*volume.remarks, *(f"has a scan that {r}" for r in (scan.remarks if scan else ()))]
    intensities = None if scan is None else _on_grid_of(volume, scan)
    occupied = volume.values != 0
    if not occupied.any():
        raise InputError("is empty: every voxel is 0. Check the step that made it.")
    box = _bounds(occupied if intensities is None else occupied | (intensities > 0))
    volume = volume.part(box)
    labels = _as_labels(volume.values)
    # Transposed, because SciPy walks through memory in the order of the last axis.
    found = enumerate(ndimage.find_objects(labels.T), start=1)
    boxes = {label: where[::-1] for label, where in found if where}

    x = {label: where[0].start + where[0].stop for label, where in boxes.items()}
    atlas = atlas or recognise(x)
    if not ATLASES[atlas].grey(boxes):
        raise InputError(f"has no grey-matter label of {ATLASES[atlas].title}. Check --atlas.")
    if ATLASES[atlas].handedness(x) <= -0.5:
        remarks.append("has its left regions on the right, so its header may be wrong.")
    core = np.ravel(ATLASES[atlas].core)
    if (absent := len(set(core) - boxes.keys())) > _MOST_ABSENT * len(core):
        remarks.append(f"lacks {absent} of the atlas's {len(core)} main regions. Check its labels.")

    brain, outline_from = (labels > 0 if ATLASES[atlas].whole_brain else None), "labels"
    if intensities is not None:
        intensities = np.asfortranarray(intensities[box])
        signal = intensities > 0
        if signal[labels > 0].mean() < _LEAST_SIGNAL:
            raise InputError(
                "lies partly outside its scan. Give a scan in the same space as the labels."
            )
        if np.count_nonzero(signal) * volume.voxel_mm3 <= MOST_BRAIN_MM3:
            brain, outline_from = signal | (labels > 0), "scan"
        elif brain is None:
            raise InputError(
                "has a scan that holds more than a brain, and the labels do not show the "
                "brain's outline. Remove the skull first, leaving 0 outside the brain."
            )
        inside = signal & brain
        intensities = np.where(inside, intensities / np.median(intensities[inside]), 0)
    checked = Volume(labels, volume.affine, tuple(remarks))
    return Segmentation(checked, boxes, atlas, brain, intensities, outline_from)


def _as_labels(values: np.ndarray) -> np.ndarray:
    values = values.astype(values.dtype.newbyteorder("="), order="F")
    if values.dtype.kind == "f":
        rounded = values.round()
        # Most of a map of probabilities lies near 0 or 1, so it gets less room.
        if abs(values - rounded).max() > (0.25 if rounded.max() > 1 else 0.05):
            raise InputError(
                "holds fractions, as a scan or a map of probabilities does. Give a label volume, "
                "resampled by nearest neighbour if at all."
            )
        values = rounded
    if values.min() < 0 or not 1 <= int(values.max()) <= _HIGHEST_LABEL:
        raise InputError(f"should hold labels from 1 to {_HIGHEST_LABEL:,}. Number them anew.")
    labels = values.astype(np.int32, order="F", copy=False)
    here, beside = labels[:-1, :, ::4], labels[1:, :, ::4]
    alike = (here == beside)[(here > 0) & (beside > 0)]
    if len(alike) > _LEAST_NEIGHBOURS and alike.mean() < _LEAST_ALIKE_NEIGHBOURS:
        raise InputError(
            "looks like a scan, not like labels. Give label volumes as the files, and their scans "
            "as a quoted pattern after --scans."
        )
    return labels


def _bounds(mask: np.ndarray) -> Box:
    filled = (np.flatnonzero(mask.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1)))
    return tuple(slice(indices[0], indices[-1] + 1) for indices in filled)


def _on_grid_of(labels: Volume, scan: Volume) -> np.ndarray:
    shape = labels.values.shape
    if scan.values.shape == shape and np.allclose(scan.affine, labels.affine, atol=1e-3):
        return scan.values.astype(np.float32)
    indices = Grid((shape[0], shape[1], shape[2]), (0, 0, 0), 1)
    # Nearest neighbours keep the brain's edge where it is.
    inside = resample(scan, indices, labels.affine, nearest=True) > 0
    return resample(scan, indices, labels.affine) * inside
