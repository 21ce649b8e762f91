"""Numbers that stand for 'missing'. A code belongs to a column: elsewhere it is a measurement."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError
from braincurves.core.study import Study
from braincurves.data.sources import biobank
from braincurves.data.tables import names
from braincurves.data.tables.cells import as_text, parse_numbers
from braincurves.data.tables.columns import Column, find_all
from braincurves.data.tables.table import Table

ABIDE_CODE = -9999
NDA_CODES = (555, 777, 888, 999)
_LOW = (ABIDE_CODE, -99999, -999, -888, -777, -99, -10, -9, -7, *biobank.MISSING_CODES)
_HIGH = (*NDA_CODES, 99, 666, 997, 998, 9999, 99999)
_NO_CODES = "none"


class Codes:
    """The codes that `--missing` declares, and those that are known or suspected."""

    def __init__(self, tables: Sequence[Table], study: Study) -> None:
        self._from_nda = set(filter(_is_from_nda, tables))
        self._declared: dict[Column, list[str]] = defaultdict(list)
        self.trusted: set[str] = set()
        """The columns whose every value is declared to be real. X stands for a whole matrix."""
        in_matrices = [table for table in tables if table.matrix is not None]
        for pair in study.missing:
            wanted, code = pair.rsplit("=", 1)
            if code.strip() == _NO_CODES:
                self.trusted.add(wanted.strip())
                if any(wanted.strip() in ("X", *table.matrix_columns) for table in in_matrices):
                    continue
            try:
                columns = find_all(wanted.strip(), tables, study.visit)
            except InputError:
                # Of an export, only the columns in use are read.
                if not biobank.field_of(biobank.standard_name(wanted.strip())):
                    raise
                continue
            for column in columns:
                self._declared[column].append(code.strip())
                if code.strip() == _NO_CODES:
                    self.trusted.add(column.name)

    def any_declared(self, column: Column) -> bool:
        return column in self._declared

    def without_declared(self, column: Column, cells: pd.Series) -> pd.Series:
        if not (codes := self._declared.get(column)):
            return cells
        numbers, words = parse_numbers(cells, column.table.decimal)
        coded, _ = parse_numbers(pd.Series(codes))
        with np.errstate(over="ignore"):
            same = np.isin(numbers.to_numpy(np.float32), coded.to_numpy(np.float32))
        if not words.empty:
            same |= as_text(cells).str.lower().isin([code.lower() for code in codes]).to_numpy()
        return cells.mask(same)

    def find(self, column: Column, numbers: np.ndarray) -> tuple[list[int], list[int]]:
        """The codes in a column that are known to mean 'missing', and those that may."""
        if _NO_CODES in self._declared.get(column, ()):
            return [], []
        apart = _standing_apart(numbers)
        if biobank.field_of(column.name) and not biobank.is_imaging(column.name):
            # On a scale of 0 and 1, or 1 to 3, a code of −1 or −3 looks like the other pole.
            negative = np.unique(numbers[numbers < 0])
            if np.isin(negative, biobank.MISSING_CODES + biobank.OTHER_CODES).all():
                apart = sorted({*apart, *map(int, negative)})
        known: tuple[int, ...] = (ABIDE_CODE,)
        if apart and not names.is_brain_measure(column.name):
            if biobank.field_of(column.name):
                known += biobank.MISSING_CODES
            elif column.table in self._from_nda:
                known += NDA_CODES
        return [c for c in apart if c in known], [c for c in apart if c not in known]


def _is_from_nda(table: Table) -> bool:
    return any(names.is_a("subjectkey|src_subject_id", name) for name in table.columns)


def _standing_apart(numbers: np.ndarray) -> list[int]:
    """Customary codes that lie where the column's other values make a measurement unlikely."""
    if np.fmin.reduce(numbers) not in _LOW and np.fmax.reduce(numbers) not in _HIGH:
        return []
    coded = np.isin(numbers, _LOW + _HIGH)
    present = [int(code) for code in np.unique(numbers[coded])]
    others = numbers[~coded & ~np.isnan(numbers)]
    if len(others) == 0:
        return [code for code in present if abs(code) > 99]
    low, high = float(others.min()), float(others.max())
    span = high - low

    def apart(code: int) -> bool:
        if code > 0:
            return code - high > max(span, high / 2)
        # Classes or contrasts of −1 and 1 are centred on zero.
        return (low >= 0 and high != -present[0]) or (code <= -99 and low - code > span)

    return list(filter(apart, present))
