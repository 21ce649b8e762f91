"""Participants' ids, from the names of their files and folders."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from braincurves.core.errors import InputError, listing

_CONVENTIONS = [
    re.compile(pattern)
    for pattern in (
        r"(sub-[A-Za-z0-9]+)",  # BIDS
        r"(NDAR_?INV[A-Z0-9]+)",  # ABCD
        r"(IXI\d{3}(?:-[A-Za-z]+-\d{4})?)",
        r"(\d{7})(?:_\d{5}_\d_\d|$)",  # UK Biobank: eid_field_instance_array
    )
]
_EXTENSION = re.compile(r"\.\w+(\.gz)?$", re.IGNORECASE)


def participant_ids(paths: Sequence[Path]) -> list[str]:
    """An id for each file, by a cohort's convention or else by what tells the paths apart."""
    names = [(*path.absolute().parts[:-1], _EXTENSION.sub("", path.name)) for path in paths]
    ids = _by_convention(names) or _by_difference(names)
    if len(set(ids)) < len(ids):
        # The table reader takes sub-01_ses-2 as a visit of sub-01.
        ids = ["_".join(filter(None, (id_, session(p)))) for id_, p in zip(ids, paths, strict=True)]
    repeated, count = Counter(ids).most_common(1)[0]
    if count > 1:
        twins = [path for path, id_ in zip(paths, ids, strict=True) if id_ == repeated]
        raise InputError(
            f"{listing(twins, 3)} belong to one participant. Give one file for each, "
            "or for each BIDS session."
        )
    return ids


def _by_convention(names: list[tuple[str, ...]]) -> list[str]:
    # Folders that all files share name a study, not a participant.
    shared = _shared_start(names)
    found = [_conventional(name[min(shared, len(name) - 1) :]) for name in names]
    # One stray file should not change how everyone else's id is read.
    if 2 * sum(map(bool, found)) <= len(names):
        return []
    return [id_ or name[-1] for id_, name in zip(found, names, strict=True)]


def session(path: Path) -> str:
    """The BIDS session, as in 'ses-2', or nothing."""
    sessions = re.findall(r"[/_](ses-[A-Za-z0-9]+)", path.absolute().as_posix())
    return sessions[-1] if sessions else ""


def _conventional(parts: tuple[str, ...]) -> str:
    matches = (pattern.match(part) for part in reversed(parts) for pattern in _CONVENTIONS)
    return next((match[1] for match in matches if match), "")


def _by_difference(names: list[tuple[str, ...]]) -> list[str]:
    """The file's name, or else its highest folder that differs, less an ending that all share."""
    ids = [name[-1] for name in names]
    if len(ids) > 1 and 2 * len(set(ids)) <= len(ids):
        shared = _shared_start(names)
        ids = [name[min(shared, len(name) - 1)] for name in names]
    ending = ids[0][len(ids[0]) - _shared_start([id_[::-1] for id_ in ids]) :]
    words = re.search(r"[_.-].*", ending)
    return [id_.removesuffix(words[0]) for id_ in ids] if words else ids


def _shared_start(sequences: Sequence[Sequence[str]]) -> int:
    """How many leading items are the same in all. One sequence alone shares nothing."""
    if len(sequences) < 2:
        return 0
    places = zip(*sequences, strict=False)
    return len(list(takewhile(lambda items: len(set(items)) == 1, places)))
