"""The checked form in which all data reaches the engine."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError, listing
from braincurves.core.study import Task
from braincurves.data.mapped import MappedMatrix

MOST_CODED_CLASSES = 20
USES = ["table", "column", "used", "reason"]
_BY_ROW = ("y", "ids", "keys", "visits", "groups", "lookalikes", "shared_names", "site", "roles")
_BLOCK_VALUES = 4_000_000


Topic = Literal["people", "sample", "features", "left out", "columns", "reading"]


class Note(NamedTuple):
    """A sentence on what was done to the data. It is shared, so it holds no id."""

    text: str
    topic: Topic = "reading"
    """Who is used and what they are like, what is used, who and what is not, or the rest."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """A row per scan. Row order decides nothing: splits follow `keys`, or else the contents."""

    name: str
    X: np.ndarray | MappedMatrix
    """(rows, features). NaN is a missing value, imputed from each training set."""
    y: np.ndarray
    """Class codes from 0 if there are `classes`, and otherwise float64. Only a fixed split has
    rows with no target, which hold −1 or NaN."""
    classes: tuple[str, ...] = ()
    target: str = "y"
    representation: str = "features"
    ids: np.ndarray | None = None
    """As the user spelt them. Rows without ids go by their number."""
    keys: np.ndarray | None = None
    """Text that names the participant however the id is spelt. Visits share a key."""
    visits: np.ndarray | None = None
    """Text that tells a participant's rows apart."""
    groups: np.ndarray | None = None
    group_name: str = "group"
    lookalikes: np.ndarray | None = None
    """A label that rows share where their features are alike enough to be one person's."""
    shared_names: np.ndarray | None = None
    """In a comparison, what all its sets call each row. `lookalikes` are then those of all sets."""
    confounds: pd.DataFrame | None = None
    """Numeric columns are amounts and all others are levels. No value is missing."""
    site: np.ndarray | None = None
    """Where the data names one: the run checks how well it alone predicts the target."""
    site_name: str = "site"
    feature_names: tuple[str, ...] = ()
    trusted_features: tuple[int, ...] = ()
    """The columns of `X` whose every value is declared to be real."""
    image_shape: tuple[int, ...] | None = None
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """A published protocol's `pool`, `holdout` and `clip`, for options that are left out."""
    is_reference: bool = False
    """A benchmark and not a cohort: it is used as published, with no search for flaws."""
    notes: tuple[Note, ...] = ()
    column_uses: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=USES))
    """features.csv: for every column of the tables, whether it is a feature and why."""
    excluded: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["id", "reason"]))
    roles: np.ndarray | None = None
    """In a fixed split: 0 for training, 1 for validation, 2 for test and −1 for none."""

    @cached_property
    def has_target(self) -> np.ndarray:
        return self.y >= 0 if self.classes else ~np.isnan(self.y)

    def noting(self, *texts: str, topic: Topic = "reading") -> Dataset:
        return replace(self, notes=(*self.notes, *(Note(text, topic) for text in texts)))

    def subset(self, keep: np.ndarray) -> Dataset:
        """The rows that are marked."""
        return self if keep.all() else self.take(np.flatnonzero(keep))

    def take(self, rows: np.ndarray) -> Dataset:
        columns = {
            name: values[rows] for name in _BY_ROW if (values := getattr(self, name)) is not None
        }
        return replace(
            self,
            X=self.X.subset(rows) if isinstance(self.X, MappedMatrix) else self.X[rows],
            confounds=None if self.confounds is None else self.confounds.iloc[rows],
            **columns,
        )

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def is_image(self) -> bool:
        return self.image_shape is not None or self.representation == "voxels"

    @cached_property
    def has_gaps(self) -> bool:
        return any(np.isnan(block).any() for block in self.blocks())

    @cached_property
    def has_unadjusted_site(self) -> bool:
        """Whether a site is known, and no confound already tells it."""
        if self.site is None or self.confounds is None:
            return self.site is not None
        levels = self.confounds.select_dtypes(exclude="number")
        site = pd.Series(self.site)
        return all(site.groupby(levels[name].to_numpy()).nunique().max() > 1 for name in levels)

    @property
    def column_names(self) -> list[str]:
        """Also where the features have no names of their own, as with voxels."""
        unnamed = (f"{self.representation}_{at}" for at in range(self.X.shape[1]))
        return list(self.feature_names or unnamed)

    def features(self, rows: np.ndarray) -> np.ndarray:
        """A float32 copy of some rows, which the caller may overwrite."""
        return np.ascontiguousarray(self.X[rows], dtype=np.float32)

    def columns(self, rows: np.ndarray, columns: range) -> np.ndarray:
        """As `features`, for a run of columns."""
        return np.ascontiguousarray(self.X[rows, columns.start : columns.stop], dtype=np.float32)

    def blocks(self) -> Iterator[np.ndarray]:
        """All features, a few rows at a time, so that a mapped matrix is never whole in memory."""
        rows = np.arange(len(self.y))
        step = max(1, _BLOCK_VALUES // self.X.shape[1])
        for start in range(0, len(rows), step):
            yield self.features(rows[start : start + step])

    @cached_property
    def row_digests(self) -> np.ndarray:
        """A hash of each row's features."""
        digests = []
        for block in self.blocks():
            block += 0  # −0 becomes 0
            block[np.isnan(block)] = np.nan
            digests += [hashlib.sha256(row).digest()[:16] for row in block]
        return np.array(digests, dtype="S16")


def are_crops(shape: tuple[int, ...] | None) -> bool:
    """Whether a row is a volume for each hemisphere of each region: (pairs, 2, x, y, z)."""
    return shape is not None and len(shape) == 5 and shape[1] == 2


def image_shape_of(row_shape: tuple[int, ...]) -> tuple[int, ...] | None:
    """A row's shape as an image, less any axis of length 1, if it is one."""
    axes = row_shape if are_crops(row_shape) else tuple(n for n in row_shape if n > 1)
    return axes if len(axes) > 1 else None


def finest_site(columns: Mapping[str, np.ndarray]) -> tuple[str, np.ndarray | None]:
    """Of several columns of sites, the one with most. One with a value for nearly everybody, such
    as a `study_id`, names no sites."""
    counts = {name: len(set(sites)) for name, sites in columns.items()}
    plausible = [name for name in columns if 1 < counts[name] <= max(6, len(columns[name]) / 3)]
    name = max(plausible, key=counts.__getitem__, default=None)
    return (name, columns[name]) if name else ("site", None)


def encode_target(
    values: Any, name: str, task: Task | None, *, codes_are_classes: bool = False
) -> tuple[np.ndarray, tuple[str, ...]]:
    """`y` and `classes` for a target with no missing value.

    A few whole numbers may be classes or amounts. In an array, consecutive ones from 0 or 1 are
    classes by convention (`codes_are_classes`); in a table the user has to say.
    """
    column = pd.Series(values).infer_objects()
    numeric = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
    if numeric and not np.isfinite(column.to_numpy(float)).all():
        raise InputError(f"The target '{name}' holds NaN or infinity. Remove those rows.")
    if column.isna().any():
        raise InputError(f"The target '{name}' has missing values. Remove those rows.")
    codes, levels = pd.factorize(column if numeric else column.astype(str), sort=True)
    if len(levels) < 2:
        raise InputError(
            f"The target '{name}' has only one class or value, so there is nothing to predict. "
            "Choose a target that varies."
        )
    if task is None and numeric:
        task = _infer_task(levels.to_numpy(float), len(column), name, codes_are_classes)
    if task == "regression":
        if not numeric:
            raise InputError(
                f"The target '{name}' holds text, so --task regression cannot apply. "
                "Leave --task out, or choose a column of numbers."
            )
        return column.to_numpy(np.float64), ()
    return codes, tuple(f"{level:.12g}" if numeric else level for level in levels)


def with_gaps(y: np.ndarray, classes: tuple[str, ...], known: np.ndarray) -> np.ndarray:
    """`Dataset.y` for all rows, from that of the rows whose target is known."""
    whole = np.full(len(known), -1 if classes else np.nan, y.dtype)
    whole[known] = y
    return whole


def _infer_task(levels: np.ndarray, n_rows: int, name: str, codes_are_classes: bool) -> Task:
    if len(levels) == 2:
        return "classification"
    if (levels != levels.round()).any():
        return "regression"
    like_codes = codes_are_classes and levels[0] in (-1, 0, 1) and (np.diff(levels) == 1).all()
    if len(levels) <= MOST_CODED_CLASSES and like_codes:
        return "classification"
    if len(levels) > MOST_CODED_CLASSES and not (like_codes and len(levels) < n_rows / 10):
        return "regression"
    raise InputError(
        f"The target '{name}' holds {len(levels)} whole numbers "
        f"({listing(levels.astype(int), 5)}), which could be classes or continuous. "
        "Add --task classification or --task regression."
    )


def check_lengths(n_rows: int, columns: Mapping[str, Sequence[Any] | np.ndarray | None]) -> None:
    """Refuse arrays that do not have a value for each row of X."""
    wrong = [
        f"{name} has {len(values):,}"
        for name, values in columns.items()
        if values is not None and len(values) != n_rows
    ]
    if wrong:
        raise InputError(
            f"The lengths differ: X has {n_rows:,} rows, but {' and '.join(wrong)}. "
            "Give one value for each row of X."
        )
