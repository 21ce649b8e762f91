"""The one gate for volumes. Behind it, nothing checks a header again."""

import math
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
from nibabel.affines import from_matvec
from nibabel.filebasedimages import ImageFileError
from nibabel.freesurfer.mghformat import MGHError
from nibabel.orientations import apply_orientation, inv_ornt_aff, io_orientation
from nibabel.spatialimages import HeaderDataError
from nibabel.wrapstruct import WrapStructError

from braincurves.errors import InputError

Box = tuple[slice, ...]
SUFFIXES = (".nii", ".nii.gz", ".mgz", ".mgh")
MOST_VOXELS = 2**28  # a head at 0.35 mm
MOST_BRAIN_MM3 = 2.8e6
_MOST_DEFLATION = 1032  # no gzip stream expands further
_MILLIMETRES = {"meter": 1000.0, "micron": 0.001}
_UNREADABLE = (
    OSError, EOFError, ValueError, TypeError, KeyError, zlib.error,
    ImageFileError, HeaderDataError, WrapStructError, MGHError,
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Volume:
    values: np.ndarray
    """Finite and scaled. The axes run as near to right, anterior and superior as they can."""
    affine: np.ndarray
    """From voxel indices to millimetres."""
    remarks: tuple[str, ...] = ()
    """What was odd about the file, and what was done about it."""

    @property
    def voxel_mm3(self) -> float:
        return abs(float(np.linalg.det(self.affine)))

    def part(self, box: Box) -> "Volume":
        shift = from_matvec(np.eye(3), [side.start for side in box])
        return Volume(self.values[box], self.affine @ shift, self.remarks)


def read_volume(path: Path) -> Volume:
    """A 3D image. An InputError's message follows the file's name: 'is cut short. ...'."""
    if not path.name.lower().endswith(SUFFIXES):
        raise InputError(f"is not a volume. Give files that end in {', '.join(SUFFIXES)}.")
    try:
        image: Any = nib.load(path, mmap=False)
        _check_header(image, path)
        affine, remarks = _affine_in_mm(image)
        values = np.asanyarray(image.dataobj).reshape(image.shape[:3], order="F")
    except InputError:
        raise
    except _UNREADABLE as error:
        cause = getattr(error, "strerror", None) or "it is cut short or damaged"
        raise InputError(f"cannot be read: {cause}. Copy or convert it again.") from None
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        values = np.nan_to_num(values, nan=0, posinf=0, neginf=0)
        remarks.append("has NaN or infinite voxels, which count as outside the brain.")
    axes = io_orientation(affine)
    return Volume(
        apply_orientation(values, axes), affine @ inv_ornt_aff(axes, values.shape), tuple(remarks)
    )


def _check_header(image: Any, path: Path) -> None:
    shape = [int(length) for length in image.shape]
    size = " × ".join(map(str, shape))
    if math.prod(shape[:3]) > MOST_VOXELS or any(length < 1 for length in shape):
        raise InputError(
            f"has a header that claims {size} voxels, an impossible size for a scan. "
            "Convert it again."
        )
    if len(shape) < 3 or min(shape[:3]) == 1 or math.prod(shape[3:]) > 1:
        raise InputError(f"has {size} voxels, which is not one 3D volume. Give a 3D scan.")
    dtype = image.get_data_dtype()
    if dtype.kind not in "iuf":
        raise InputError("holds colours or complex numbers. Give a scan of plain intensities.")
    expansion = _MOST_DEFLATION if path.suffix.lower() in (".gz", ".mgz") else 1
    if math.prod(shape) * dtype.itemsize > path.stat().st_size * expansion:
        raise InputError(
            f"is cut short: it is too small for the {size} voxels that its header claims. "
            "Copy or convert it again."
        )


def _affine_in_mm(image: Any) -> tuple[np.ndarray, list[str]]:
    # nibabel's affine is the sform where there is one, and otherwise the qform.
    affine, remarks = np.array(image.affine, float), []
    if not np.isfinite(affine).all() or np.linalg.matrix_rank(affine[:3, :3]) < 3:
        raise InputError("has a header that gives its voxels no size or place. Convert it again.")
    header = image.header
    if isinstance(header, nib.Nifti1Header):
        if not header["sform_code"] and not header["qform_code"]:
            remarks.append("has neither an sform nor a qform, so left and right may be swapped.")
        elif header["qform_code"] and not np.allclose(header.get_qform(), affine, atol=0.01):
            remarks.append("has a qform and an sform that disagree. The sform was used.")
        affine[:3] *= _MILLIMETRES.get(header.get_xyzt_units()[0], 1.0)
    return affine, remarks
