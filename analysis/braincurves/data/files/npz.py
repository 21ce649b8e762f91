"""The one reader of users' .npz files. It judges an array by its header, and unpickles nothing."""

import io
import math
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from braincurves.core import limits
from braincurves.core.errors import InputError
from braincurves.data.mapped import map_member

_HEADER_BYTES = 10_000


def read_arrays(path: Path, wanted: Collection[str]) -> tuple[dict[str, Any], list[str]]:
    """Those of the wanted arrays that the file has, and the names of all. X may stay on disk."""
    try:
        with zipfile.ZipFile(path) as archive:
            held = [name[:-4] for name in archive.namelist() if name.endswith(".npy")]
            return {name: _read(path, archive, name) for name in held if name in wanted}, held
    except InputError:
        raise
    except OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error:
        raise InputError(
            f"{path} is absent or damaged, or holds Python objects, which are not safe to load. "
            "Save plain arrays with numpy.savez, with any text converted by .astype(str)."
        ) from None


def _read(path: Path, archive: zipfile.ZipFile, name: str) -> Any:
    member, source = archive.getinfo(f"{name}.npy"), f"{name} in {path}"
    with archive.open(member) as file:
        header = io.BytesIO(file.read(_HEADER_BYTES))
        if np.lib.format.read_magic(header) == (1, 0):
            shape, _, dtype = np.lib.format.read_array_header_1_0(header)
        else:
            shape, _, dtype = np.lib.format.read_array_header_2_0(header)
        if name == "columns":
            limits.FEATURES.check(math.prod(shape), source)
        else:
            limits.ROWS.check(math.prod(shape[:1]), source)
            limits.FEATURES.check(math.prod(shape[1:]), source)
        if name == "X" and (mapped := map_member(path, name)):
            return mapped
        n_bytes = math.prod(shape) * dtype.itemsize
        limits.UNPACKED_BYTES.check(n_bytes, source)
        if n_bytes > member.file_size:
            raise EOFError
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)
