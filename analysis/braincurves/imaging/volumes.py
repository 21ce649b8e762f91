"""The one gate for volumes. Behind it, nothing checks a header again."""

import io
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from nibabel import Nifti1Header, Nifti2Header
from nibabel.affines import from_matvec
from nibabel.freesurfer.mghformat import MGHError, MGHHeader
from nibabel.orientations import apply_orientation, inv_ornt_aff, io_orientation
from nibabel.spatialimages import HeaderDataError
from nibabel.volumeutils import apply_read_scaling
from nibabel.wrapstruct import WrapStructError
from zlib_ng import gzip_ng, zlib_ng

from braincurves.core.errors import InputError
from braincurves.core.limits import Limit

Box = tuple[slice, ...]
SUFFIXES = (".nii", ".nii.gz", ".mgz", ".mgh")
VOXELS = Limit(2_000_000_000, "voxels", "Convert it again.")  # a cube of 256 mm at 0.21 mm
EXTRA_BYTES = Limit(100 * 10**6, "bytes beside its voxels", "Convert it again.")
MOST_BRAIN_MM3 = 2.8e6
_MOST_DEFLATION = 1032  # no gzip stream expands further
_CHUNK = 2**18  # stays in the processor's cache
_MILLIMETRES = {1: 1000.0, 3: 0.001}  # NIfTI's codes for metres and microns
_UNREADABLE: tuple[Any, ...] = (
    OSError, EOFError, ValueError, TypeError, KeyError, OverflowError, zlib_ng.error,
    HeaderDataError, WrapStructError, MGHError,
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

    def part(self, box: Box) -> Volume:
        shift = from_matvec(np.eye(3), [side.start for side in box])
        return Volume(self.values[box], self.affine @ shift, self.remarks)


def read_volume(path: Path) -> Volume:
    """A 3D image. An InputError's message follows the file's name: 'is cut short. ...'."""
    if not path.name.lower().endswith(SUFFIXES):
        raise InputError(f"is not a volume. Give files that end in {', '.join(SUFFIXES)}.")
    zipped = path.suffix.lower() in (".gz", ".mgz")
    try:
        with gzip_ng.open(path, "rb") if zipped else path.open("rb") as stream:
            header, offset = _read_header(stream, path)
            _check_header(header, path.stat().st_size * (_MOST_DEFLATION if zipped else 1))
            affine, remarks = _affine_in_mm(header)
            EXTRA_BYTES.check(offset, "has a header that")
            stream.seek(offset)
            values = _read_values(stream, header)
    except InputError:
        raise
    except MemoryError:
        raise InputError("does not fit in memory. Resample it, or lower --jobs.") from None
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


def _read_header(stream: io.BufferedIOBase, path: Path) -> tuple[Any, int]:
    """The header without its extensions, which are never parsed, and where the voxels begin."""
    block = stream.read(Nifti2Header.sizeof_hdr)
    if path.suffix.lower() in (".mgz", ".mgh"):
        header = MGHHeader(block, check=False)
        # FreeSurfer keeps an intent above the version's lowest byte, which nibabel refuses.
        if header["version"] % 256 != 1:
            raise HeaderDataError
        return header, header.get_data_offset()
    for kind in (Nifti1Header, Nifti2Header):
        if kind.may_contain_header(block):
            nifti = kind(block[: kind.sizeof_hdr])
            return nifti, max(nifti.get_data_offset(), kind.single_vox_offset)
    raise HeaderDataError


def _check_header(header: Any, most_bytes: int) -> None:
    shape = [int(length) for length in header.get_data_shape()]
    size = " × ".join(map(str, shape))
    if len(shape) < 3 or min(shape[:3]) < 2 or any(length != 1 for length in shape[3:]):
        raise InputError(f"has {size} voxels, which is not one 3D volume. Give a 3D scan.")
    VOXELS.check(math.prod(shape), f"has a header that claims {size}, an impossible size that")
    dtype = header.get_data_dtype()
    if dtype.kind not in "iuf":
        raise InputError("holds colours or complex numbers. Give a scan of plain intensities.")
    if math.prod(shape) * dtype.itemsize > most_bytes:
        raise InputError(
            f"is cut short: it is too small for the {size} voxels that its header claims. "
            "Copy or convert it again."
        )


def _read_values(stream: io.BufferedIOBase, header: Any) -> np.ndarray:
    """Memory is taken only as the voxels arrive."""
    values = np.empty(header.get_data_shape()[2::-1], header.get_data_dtype())
    unread = values.reshape(-1).view(np.uint8).data
    while unread:
        if not (count := stream.readinto(unread[:_CHUNK])):
            raise EOFError
        unread = unread[count:]
    # Only at its end does gzip compare the checksum, and so find a damaged file.
    extra = 0
    while count := len(stream.read(_CHUNK)):
        extra += count
        EXTRA_BYTES.check(extra, "goes on after its last voxel, and")
    return apply_read_scaling(values.T, *header.get_slope_inter())


def _affine_in_mm(header: Any) -> tuple[np.ndarray, list[str]]:
    # nibabel's affine is the sform where there is one, and otherwise the qform.
    affine, remarks = np.array(header.get_best_affine(), float), []
    if not np.isfinite(affine).all() or np.linalg.matrix_rank(affine[:3, :3]) < 3:
        raise InputError("has a header that gives its voxels no size or place. Convert it again.")
    if isinstance(header, Nifti1Header):
        if not header["sform_code"] and not header["qform_code"]:
            remarks.append("has neither an sform nor a qform, so left and right may be swapped.")
        elif header["qform_code"] and not np.allclose(header.get_qform(), affine, atol=0.01):
            remarks.append("has a qform and an sform that disagree. The sform was used.")
        affine[:3] *= _MILLIMETRES.get(int(header["xyzt_units"]) % 8, 1.0)
    return affine, remarks
