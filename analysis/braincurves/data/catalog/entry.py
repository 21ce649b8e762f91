"""What the catalog knows about one set."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from braincurves.core.study import Study
from braincurves.data.catalog.cache import Source
from braincurves.data.dataset import Dataset


@dataclass(frozen=True)
class Entry:
    title: str
    description: str
    size: str
    """Rows × features, with the default options."""
    licence: str
    citation: str
    target: str
    """What is predicted when --target is left out."""
    sources: tuple[Source, ...] = field(repr=False)
    read: Callable[[str, Study], Dataset] = field(repr=False)
    """Takes the set's name, and a study that has a target."""
    derive: Callable[[int | None], Path] | None = field(default=None, repr=False)
    """Where features are computed from the sources: takes the workers, and returns their file."""
