"""Which labels of an atlas are grey matter, which pair left with right, and their names."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from braincurves.core.errors import InputError
from braincurves.core.limits import Limit

Pair = tuple[int, int]
"""The labels of the left and the right region."""

NAMES_BYTES = Limit(10**7, "bytes a look-up table", "Change --names.")  # FreeSurfer's has 0.1 MB
_LEAST_KNOWN = 0.85
_LEAST_HANDEDNESS = 0.5  # in a turned head, pairs near the midline fall on one side
_SIDE = re.compile(r"(?<![a-z])(left|right|[lr]h?)(?![a-z0-9])[\s_.-]*", re.IGNORECASE)


@dataclass(frozen=True)
class Atlas:
    title: str
    core: tuple[Pair, ...] = ()
    """Grey-matter pairs that every variant of the atlas has."""
    optional: tuple[Pair, ...] = ()
    midline: tuple[int, ...] = ()
    not_grey: frozenset[int] = frozenset()
    whole_brain: bool = False
    """Whether white matter is labelled too, so that the labels give the brain's outline."""

    @property
    def pairs(self) -> tuple[Pair, ...]:
        return self.core + self.optional

    def grey(self, labels: Iterable[int]) -> list[int]:
        known = {label for pair in self.pairs for label in pair}.union(self.midline)
        return [label for label in labels if label in known or not known]

    def handedness(self, x: Mapping[int, float]) -> float:
        """1 if all core pairs lie about one midline as they should, and −1 if all are swapped.

        `x` is where each label lies, and rises to the right.
        """
        both = [(x[left], x[right]) for left, right in self.core if left in x and right in x]
        if 2 * len(both) < max(len(self.core), 1):
            return 0
        midline = median(left + right for left, right in both) / 2
        proper = sum(left < midline < right for left, right in both)
        swapped = sum(right < midline < left for left, right in both)
        return (proper - swapped) / len(both)

    def fits(self, x: Mapping[int, float]) -> bool:
        """Many atlases count from 1, so the labels' numbers alone do not tell."""
        known = len(self.grey(x)) + len(self.not_grey.intersection(x))
        return known >= _LEAST_KNOWN * len(x) and abs(self.handedness(x)) >= _LEAST_HANDEDNESS


# fmt: off
_MUSE_UNUSED = (110, 126, 130, 158, 188)
ATLASES = {
    "freesurfer": Atlas(
        "FreeSurfer",
        core=((8, 47), (10, 49), (11, 50), (12, 51), (13, 52), (17, 53), (18, 54), (26, 58)),
        optional=(
            (3, 42), (9, 48), (27, 59), (28, 60),
            # Desikan or DKT, then Destrieux
            *((left, left + 1000) for left in (*range(1000, 1036), *range(11100, 11176))),
        ),
        not_grey=frozenset((
            2, 4, 5, 7, 14, 15, 16, 24, 25, 29, 30, 31, 41, 43, 44, 46, 57, 61, 62, 63, 72, 85,
            *range(77, 83), *range(250, 256), *range(3000, 3036), *range(4000, 4036), 5001, 5002,
        )),
        whole_brain=True,
    ),
    "sri24": Atlas(
        "SRI24",
        core=tuple((left, left + 1) for left in range(1, 109, 2)),
        midline=tuple(range(109, 117)),
        not_grey=frozenset(range(201, 608)),
    ),
    "muse": Atlas(
        "MUSE",
        core=(
            (30, 23), (32, 31), (37, 36), (39, 38), (48, 47), (56, 55), (58, 57), (60, 59),
            (75, 76),
            *((right + 1, right) for right in range(100, 208, 2) if right not in _MUSE_UNUSED),
        ),
        midline=(71, 72, 73),
        not_grey=frozenset((1, 4, 11, 35, 40, 41, 46, *range(49, 53), 61, 62, 69, *range(81, 96))),
        whole_brain=True,
    ),
    "other": Atlas("an unknown atlas"),
}
# fmt: on


def recognise(x: Mapping[int, float]) -> str:
    """The key of the atlas whose labels these are, given where each lies from left to right."""
    return next((key for key, atlas in ATLASES.items() if atlas.fits(x)), "other")


def read_names(path: Path) -> dict[int, str]:
    """A look-up table: a label and a name on each line, or columns of which one is `name`."""
    delimiter = {".csv": ",", ".tsv": "\t"}.get(path.suffix.lower())
    try:
        NAMES_BYTES.check(path.stat().st_size, path)
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        cells = csv.reader(lines, delimiter=delimiter) if delimiter else map(str.split, lines)
        rows = [[cell.strip() for cell in row] for row in cells if len(row) > 1]
    except (OSError, UnicodeError, csv.Error) as error:
        cause = getattr(error, "strerror", None) or "it is not a table in UTF-8 text"
        raise InputError(f"{path} cannot be read: {cause}. Change --names.") from None
    header = [cell.lower() for cell in rows[0]] if rows and rows[0][0][:1].isalpha() else []
    at = header.index("name") if "name" in header else 1
    names = {
        int(row[0]): row[at]
        for row in rows
        if re.fullmatch(r"\d{1,18}", row[0]) and len(row) > at and row[at].isprintable() and row[at]
    }
    if not names:
        raise InputError(
            f"{path} is not a look-up table. Begin each line with a label, then its name."
        )
    return names


def pairs_by_name(names: Mapping[int, str]) -> tuple[Pair, ...]:
    """Labels whose names differ only in a word such as Left, lh or L."""
    found: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for label, name in names.items():
        if side := _SIDE.search(name):
            found[_without_side(name)].append((side[1][0].lower(), label))
    twins = (sorted(both) for both in found.values() if len(both) == 2)
    return tuple((left[1], right[1]) for left, right in twins if left[0] != right[0])


def region_names(keys: Iterable[str], names: Mapping[int, str]) -> list[str]:
    """A distinct name for each label, as in '17', or each pair, as in '17+53'."""

    def name_of(key: str) -> str:
        left, _, right = key.partition("+")
        name = names.get(int(left), "")
        return (_without_side(name) if right else name) or key

    found = {key: name_of(key) for key in keys}
    uses = Counter(found.values())
    # Behind its number, a name can be taken neither for another nor for a spreadsheet's formula.
    return [
        name if uses[name] == 1 and name[0].isalnum() else f"{key}_{name}"
        for key, name in found.items()
    ]


def _without_side(name: str) -> str:
    return _SIDE.sub("", name, count=1).strip(" _.-")
