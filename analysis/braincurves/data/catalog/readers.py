"""The catalog's sets take the same path as a researcher's own files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from braincurves.core.study import Study
from braincurves.data.catalog import frames
from braincurves.data.dataset import Dataset

if TYPE_CHECKING:
    import pandas as pd

    from braincurves.data.tables.table import Table

Reader = Callable[[str, Study], Dataset]


def joined(
    name: str, study: Study, tables: Sequence[Table | Path], notes: Sequence[str]
) -> Dataset:
    from braincurves.data.tables.cohort import read_cohort

    return read_cohort(tables, study, name=name).noting(*notes)


def as_table(name: str, frame: pd.DataFrame) -> Table:
    from braincurves.data.tables.table import Table

    return Table(name, frame.reset_index(drop=True))


def structure(both: Callable[[Study], frames.Frames], *notes: str) -> Reader:
    def read(name: str, study: Study) -> Dataset:
        people, measures = both(study)
        tables = [as_table(f"{name} participants", people), as_table(f"{name} measures", measures)]
        return replace(joined(name, study, tables, notes), representation="structural measures")

    return read


def extracted(
    people: Callable[[], pd.DataFrame], features: Callable[[int | None], Path], *notes: str
) -> Reader:
    def read(name: str, study: Study) -> Dataset:
        tables: list[Table | Path] = [
            as_table(f"{name} participants", people()),
            features(study.jobs),
        ]
        return joined(name, study, tables, notes)

    return read
