"""Where the catalog's files lie, how they are checked, and how missing ones arrive."""

import gzip
import hashlib
import os
import shutil
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from braincurves.core.errors import InputError
from braincurves.core.files import replacing

Arrays = Mapping[str, np.ndarray]
_CONNECT_AND_READ_SECONDS = (5, 60)
_PASSING = (429, 500, 502, 503, 504)
_DAMAGE = (OSError, EOFError, ValueError, zlib.error, zipfile.BadZipFile)


def user_cache() -> Path:
    return user_cache_path("braincurves")


def folders() -> list[Path]:
    """Where files are looked for, in order."""
    named = os.environ.get("BRAINCURVES_DATA")
    return [Path(named).expanduser(), user_cache()] if named else [user_cache()]


def _download_folder() -> Path:
    folder = folders()[0]
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    return folder if os.access(nearest, os.W_OK) else user_cache()


def github(repository: str, commit: str) -> str:
    return f"https://raw.githubusercontent.com/{repository}/{commit}"


def download(url: str, path: Path, known_hash: str | None = None) -> Path:
    """The one place that uses the network. A file that is already there is kept."""
    import pooch
    import requests
    from requests.adapters import HTTPAdapter, Retry

    def downloader(url: str, output_file: str, _: object) -> None:
        # Retry respects a server's Retry-After.
        retries = Retry(
            5, connect=1, status_forcelist=_PASSING, backoff_factor=0.5, raise_on_status=False
        )
        with requests.Session() as session:
            session.mount(url, HTTPAdapter(max_retries=retries))
            response = session.get(url, timeout=_CONNECT_AND_READ_SECONDS)
            response.raise_for_status()
            Path(output_file).write_bytes(response.content)

    pooch.get_logger().setLevel("WARNING")
    pooch.retrieve(url, known_hash, path.name, path.parent, downloader=downloader)
    return path


@dataclass(frozen=True)
class Source:
    """A file of the cache."""

    path: str
    sha256: str

    def places(self) -> list[Path]:
        return [folder / self.path for folder in folders()]

    def find(self) -> Path | None:
        return next((path for path in self.places() if path.is_file()), None)

    def fetch(self) -> Path:
        """The checked file, downloaded first if it is nowhere yet."""
        path = self.find()
        if path is None:
            path = _download_folder() / self.path
            try:
                self._obtain(path)
            except _DAMAGE as error:
                raise InputError(
                    f"{self.path} is not in the cache, and could not be downloaded "
                    f"({_cause(error)}). {self._remedy(path)}"
                ) from None
        try:
            intact = self._digest(path) == self.sha256
        except _DAMAGE:
            intact = False
        if not intact:
            raise InputError(
                f"{path} is damaged, or is not the file that the catalog expects. "
                "Delete it, and it will be downloaded again."
            )
        return path

    def _obtain(self, path: Path) -> None:
        raise NotImplementedError

    def _digest(self, path: Path) -> str:
        raise NotImplementedError

    def _remedy(self, path: Path) -> str:
        raise NotImplementedError


def _cause(error: Exception) -> str:
    from requests import HTTPError, RequestException

    if isinstance(error, HTTPError):
        return str(error)
    if isinstance(error, RequestException):
        return "the connection failed"
    return str(error) if isinstance(error, OSError) else "what arrived has the wrong contents"


@dataclass(frozen=True)
class Copy(Source):
    """A file kept as it was published."""

    url: str

    def _obtain(self, path: Path) -> None:
        download(self.url, path, self.sha256)

    def _digest(self, path: Path) -> str:
        return hashlib.sha256(path.read_bytes()).hexdigest()

    def _remedy(self, path: Path) -> str:
        return (
            f"Save {self.url} as {path}, or set BRAINCURVES_DATA to a folder that holds "
            f"{self.path}."
        )


@dataclass(frozen=True)
class Gzipped(Copy):
    """A file that Debian also ships, compressed anew, so the hash is that of its contents."""

    debian_package: str
    debian_folder: Path

    def places(self) -> list[Path]:
        return [*super().places(), self.debian_folder / Path(self.path).name]

    def _obtain(self, path: Path) -> None:
        with replacing(path) as scratch:
            if self._digest(download(self.url, scratch)) != self.sha256:
                raise ValueError("wrong hash")

    def _digest(self, path: Path) -> str:
        return hashlib.sha256(gzip.decompress(path.read_bytes())).hexdigest()

    def _remedy(self, path: Path) -> str:
        return f"{super()._remedy(path)} Debian's package {self.debian_package} also has it."


@dataclass(frozen=True)
class Packed(Source):
    """One file made from several downloads. The hash of an .npz is that of its arrays."""

    pack: Callable[[Path, Path], None]
    """Given a folder for its downloads, writes the file."""

    def _obtain(self, path: Path) -> None:
        # Downloads outlive a lost connection, so that the next try goes on from there.
        downloads = path.with_name(f"{path.stem}.downloads")
        with replacing(path) as scratch:
            self.pack(downloads, scratch)
            intact = self._digest(scratch) == self.sha256
            shutil.rmtree(downloads)
            if not intact:
                raise ValueError("wrong hash")

    def _digest(self, path: Path) -> str:
        if path.suffix != ".npz":
            return hashlib.sha256(path.read_bytes()).hexdigest()
        with np.load(path) as arrays:
            return array_digest(arrays)

    def _remedy(self, path: Path) -> str:
        return (
            "Running the command again goes on from what has arrived. Otherwise, fetch the set "
            "with 'braincurves data NAME' on a machine with a network and copy "
            f"that file to {path}, or set BRAINCURVES_DATA to a folder that holds {self.path}."
        )


def array_digest(arrays: Arrays) -> str:
    """A hash of names, types, shapes and values, whatever the compression or memory order."""
    digest = hashlib.sha256()
    for name in sorted(arrays):
        array = np.ascontiguousarray(arrays[name])
        array = array + 0 if array.dtype.kind == "f" else array  # −0 becomes 0
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(array.view(np.uint8).data)
    return digest.hexdigest()
