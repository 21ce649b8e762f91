"""Runs of like-named columns, such as `edge_1` to `edge_4950`."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow.compute as pc

from braincurves.core.errors import joined
from braincurves.data.tables import names

FEWEST = 3
_MOST_GROWN, _MOST_SHOWN = 50, 12


@dataclass(frozen=True)
class Run:
    columns: list[str]
    word: str
    """The first or last word that most of its names share."""

    @cached_property
    def glob(self) -> str | None:
        """What all its names share, if anything."""
        start = re.sub(r"(?<=[-_. ])[^-_. ]*$|\d+$", "", os.path.commonprefix(self.columns))
        rests = [name[len(start) :][::-1] for name in self.columns]
        end = re.sub(r"^[^-_. ]*", "", os.path.commonprefix(rests)[::-1])
        return f"{start}*{end}" if len(start + end) > 1 or self._is_numbered(start) else None

    @property
    def globs(self) -> list[str]:
        """Enough to name it in an option."""
        starts = (re.match(r"[^-_. ]*[-_. ]?", name) for name in self.columns)
        stems = (re.sub(r"\d+.*", "[0-9]", start[0]) for start in starts if start)
        return [self.glob] if self.glob else [f"{stem}*" for stem in dict.fromkeys(stems)]

    def __str__(self) -> str:
        count = f"{len(self.columns):,}"
        return f"{count} × {self.glob}" if self.glob else f"{count} such as {self.columns[0]}"

    def _is_numbered(self, start: str) -> bool:
        return bool(start) and all(name[len(start) :][:1].isdigit() for name in self.columns)


def words_of(columns: Sequence[str]) -> list[tuple[str, ...]]:
    """Each name's words, without its numbers."""
    # The r of a release such as r5 is not that of the right side.
    marked = pc.replace_substring_regex(names.with_words_apart(columns), r"^([lr])\d+_", r"\1\1_")
    spaced = pc.replace_substring_regex(marked, r"[^\pL]+", " ")
    return [tuple(name.split()) or ("",) for name in spaced.to_pylist()]


def find_runs(columns: Sequence[str]) -> list[Run]:
    """The largest first. Names are alike if they share their first or their last word.

    A run also takes in names that are made of its own words, so that `lh_*` and `rh_*` are one,
    as are `Cont-Default` and `Default-Vis`.
    """
    columns = sorted(set(columns))
    spelt = defaultdict(list)
    for name, words in zip(columns, words_of(columns), strict=True):
        spelt[words].append(name)
    starts, ends = defaultdict(set), defaultdict(set)
    for words in spelt:
        starts[words[0]].add(words)
        ends[words[-1]].add(words)

    def size(group: set[tuple[str, ...]]) -> int:
        return sum(len(spelt[words]) for words in group)

    def worth(item: tuple[str, set[tuple[str, ...]]]) -> float:
        # A shared start wins a near tie, or roi_1_mean would take in reaction_time_mean.
        return size(item[1]) * (1 if starts.get(item[0]) is item[1] else 0.8)

    free = set(spelt)
    runs: list[Run] = []
    for word, group in sorted([*starts.items(), *ends.items()], key=worth, reverse=True):
        if size(members := group & free) < FEWEST:
            continue
        if len(runs) < _MOST_GROWN and starts.get(word) is group:
            vocabulary = {each for words in members for each in words}
            for others in starts.values():
                members |= others & free if _made_of(others & free, vocabulary) else set()
        free -= members
        runs.append(Run(sorted(name for words in members for name in spelt[words]), word))
    return sorted(runs, key=lambda run: -len(run.columns))


def _made_of(group: set[tuple[str, ...]], vocabulary: set[str]) -> bool:
    later = {word for words in group for word in words[1:]}
    known = later & vocabulary
    starts_alike = any(words[0] in vocabulary for words in group)
    return len(known) > len(later) / 2 and (len(known) > 1 or starts_alike)


def by_kind(columns: Sequence[str]) -> str:
    """Such as '400 × 7Networks_*, eTIV'. A few columns are all named."""
    columns = list(dict.fromkeys(columns))
    runs = find_runs(columns)[:_MOST_SHOWN] if len(columns) > _MOST_SHOWN // 2 else []
    in_runs = {name for run in runs for name in run.columns}
    lone = [name for name in columns if name not in in_runs]
    if len(lone) > _MOST_SHOWN:
        examples = lone[:: len(lone) // 5][:5]
        lone = [f"{len(lone):,} unlike one another, such as {joined(examples)}"]
    return ", ".join([*map(str, runs), *lone])
