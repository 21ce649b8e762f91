"""Feature files that `extract` makes from the packed scans and time series, once per machine."""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from braincurves.core.files import replacing
from braincurves.data.catalog import cache, sources
from braincurves.imaging.rows import VERSION

IXI_PAIRS = 8
Inputs = dict[str, Any]
"""The arguments of `extract` that name files."""


def location(name: str) -> Path:
    """Never under BRAINCURVES_DATA, which may be shared or read-only."""
    suffix = ".parquet" if name == "ixi-shapes" else ".npz"
    return cache.user_cache() / f"derived-{VERSION}" / f"{name}{suffix}"


def ixi_features(plane: str | None, jobs: int | None = None) -> Path:
    """The registered IXI scans: a central slice, or the grey-matter voxels for no plane."""
    kind = "slices" if plane else "voxels"
    return _derive(f"ixi-{plane or kind}", _ixi_scans, kind, register=True, plane=plane, jobs=jobs)


def ixi_shapes(jobs: int | None = None) -> Path:
    return _derive("ixi-shapes", _ixi_labels, "shapes", jobs=jobs)


def ixi_crops(jobs: int | None = None) -> Path:
    def inputs(folder: Path) -> Inputs:
        return _ixi_labels(folder) | {"scans": _ixi_scans(folder)["files"]}

    return _derive("ixi-crops", inputs, "crops", largest=IXI_PAIRS, jobs=jobs)


def abide_connectomes(jobs: int | None = None) -> Path:
    return _derive("abide-connectomes", _abide_series, "connectomes", jobs=jobs)


def _derive(name: str, unpack: Callable[[Path], Inputs], kind: str, **options: Any) -> Path:
    from filelock import FileLock

    out = location(name)
    if not out.exists():
        from braincurves.imaging.extract import extract, rows_folder

        out.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(out.parent / "lock"):
            if not out.exists():
                inputs = unpack(out.parent)
                print(f"Preparing {name}, once. This can take a few minutes.", file=sys.stderr)
                extract(kind, out=out, **inputs, **options)
                shutil.rmtree(rows_folder(out))
    return out


def _ixi_scans(folder: Path) -> Inputs:
    return {"files": _unpack_ixi(folder, sources.IXI_SCANS, "t1", "T1")}


def _ixi_labels(folder: Path) -> Inputs:
    files = _unpack_ixi(folder, sources.IXI_LABELS, "labels", "DLMUSE")
    return {"files": files, "names": sources.MUSE_NAMES.fetch()}


def _unpack_ixi(folder: Path, source: cache.Source, array: str, ending: str) -> list[Path]:
    import nibabel as nib

    with np.load(source.fetch()) as packed:
        images = map(nib.Nifti1Image, packed[array], packed["affine"], strict=True)
        return [
            _once(folder / "ixi" / f"{id_}_{ending}.nii.gz", image.to_filename)
            for id_, image in zip(packed["id"], images, strict=True)
        ]


def _abide_series(folder: Path) -> Inputs:
    with np.load(sources.ABIDE_SERIES.fetch()) as packed:
        everyone = np.split(packed["timeseries"], np.cumsum(packed["n_timepoints"])[:-1])
        files = [
            _once(folder / "abide" / f"{id_}.npy", partial(np.save, arr=series))
            for id_, series in zip(packed["file_id"], everyone, strict=True)
        ]
    return {"files": files}


def _once(path: Path, write: Callable[[Path], object]) -> Path:
    """Written anew, a file would look changed and be registered again."""
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as scratch:
            write(scratch)
    return path
