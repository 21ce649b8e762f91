"""Feature files that `extract` makes from the packed scans and time series, once per machine."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from braincurves.data.catalog import cache, sources
from braincurves.files import replacing
from braincurves.imaging.rows import VERSION


def location(name: str) -> Path:
    """Never under BRAINCURVES_DATA, which may be shared or read-only."""
    return cache.user_cache() / f"derived-{VERSION}" / f"{name}.npz"


def ixi_features(plane: str | None, jobs: int | None = None) -> Path:
    """The registered IXI scans: a central slice, or the grey-matter voxels for no plane."""
    kind = "slices" if plane else "voxels"
    return _derive(f"ixi-{plane or kind}", _unpack_ixi, kind, register=True, plane=plane, jobs=jobs)


def abide_connectomes(jobs: int | None = None) -> Path:
    return _derive("abide-connectomes", _unpack_abide, "connectomes", jobs=jobs)


def _derive(name: str, unpack: Callable[[Path], list[Path]], kind: str, **options: Any) -> Path:
    from filelock import FileLock

    out = location(name)
    if not out.exists():
        from braincurves.imaging.extract import extract

        out.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(out.parent / "lock"):
            if not out.exists():
                files = unpack(out.parent)
                print(f"Preparing {name}, once. This can take a few minutes.", file=sys.stderr)
                extract(kind, files, out, **options)
    return out


def _unpack_ixi(folder: Path) -> list[Path]:
    import nibabel as nib

    with np.load(sources.IXI_SCANS.fetch()) as packed:
        return [
            _once(folder / "ixi" / f"{id_}_T1.nii.gz", nib.Nifti1Image(scan, affine).to_filename)
            for id_, scan, affine in zip(packed["id"], packed["t1"], packed["affine"], strict=True)
        ]


def _unpack_abide(folder: Path) -> list[Path]:
    with np.load(sources.ABIDE_SERIES.fetch()) as packed:
        everyone = np.split(packed["timeseries"], np.cumsum(packed["n_timepoints"])[:-1])
        return [
            _once(folder / "abide" / f"{id_}.npy", partial(np.save, arr=series))
            for id_, series in zip(packed["file_id"], everyone, strict=True)
        ]


def _once(path: Path, write: Callable[[Path], object]) -> Path:
    """Written anew, a file would look changed and be registered again."""
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as scratch:
            write(scratch)
    return path
