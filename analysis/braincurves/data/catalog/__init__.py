"""Named, openly licensed sets, downloaded once and checked by hash."""

import os
from pathlib import Path

from braincurves.core.errors import unknown_name
from braincurves.core.study import Study
from braincurves.data.catalog import cohorts, pixels
from braincurves.data.catalog.entry import Entry
from braincurves.data.dataset import Dataset

__all__ = ["CATALOG", "Entry", "fetch", "is_cached", "load"]

CATALOG: dict[str, Entry] = pixels.ENTRIES | cohorts.ENTRIES


def is_cached(name: str) -> bool:
    """Whether the set loads without a network."""
    return all(source.find() for source in _entry(name).sources)


def fetch(name: str) -> Path:
    """Download what is missing, check every file, and return the folder that holds them."""
    entry = _entry(name)
    folders = [source.fetch().parent for source in entry.sources]
    return entry.derive(None).parent if entry.derive else Path(os.path.commonpath(folders))


def load(name: str, study: Study) -> Dataset:
    """The set under a study's options, fetched first if need be."""
    entry = _entry(name)
    return entry.read(name, study.model_copy(update={"target": study.target or (entry.target,)}))


def _entry(name: str) -> Entry:
    if name not in CATALOG:
        raise unknown_name("dataset", name, CATALOG)
    return CATALOG[name]
