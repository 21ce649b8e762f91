"""Cells as numbers or as labels. A column's index is the row number that messages give."""

import re

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError

MISSING = frozenset({"", "n/a", "na", "nan", "null", "#n/a", "#null!", "<na>", "-", "–", "—", "."})
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]?(?i:inf(inity)?)"
# Meant as a number, though not safe to read as one: 1,234.5 or (12) or 12- or 12%.
_DRESSED_NUMBER = r"[-+(]?(\d+|\d{1,3}([., '’]\d{3})+)([.,]\d+)?([eE][-+]?\d+)?[-)]? ?%?"


def is_number(cell: str) -> bool:
    return re.fullmatch(f"{_NUMBER}|{_DRESSED_NUMBER}", cell) is not None


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" or pd.api.types.is_any_real_numeric_dtype(column)


def as_text(column: pd.Series) -> pd.Series:
    """Cells as trimmed text, or missing. A whole number has no decimal point."""
    text = column.astype("str")
    if is_numeric(column):
        return text.str.removesuffix(".0")
    if not text.str.isascii()[text.notna()].all():
        text = text.str.normalize("NFKC")
    text = text.str.strip().str.strip("\0")
    return text.mask(text.str.lower().isin(MISSING))


def parse_numbers(column: pd.Series, decimal: str = ".") -> tuple[pd.Series, pd.Series]:
    """The cells that are numbers, and the text of those that are neither numbers nor missing."""
    if is_numeric(column):
        return column.astype(float), pd.Series([], dtype="str")
    text = as_text(column).str.replace("−", "-")
    text = text.mask(text == "None")
    written = text.str.translate(str.maketrans(",.", ".,")) if decimal == "," else text
    readable = written.str.fullmatch(_NUMBER)
    return written.where(readable).astype(float), text[text.notna() & ~readable]


def as_numbers(
    column: pd.Series, source: str, decimal: str = ".", *, required: bool = False
) -> pd.Series | None:
    """A column of numbers, or None for a column of words. A mixture is an error."""
    if is_numeric(column):
        return column.astype(float)
    numbers, words = parse_numbers(column, decimal)
    if words.empty:
        return numbers
    dressed = words.str.fullmatch(f"{_NUMBER}|{_DRESSED_NUMBER}")
    if not required and numbers.count() + dressed.sum() < (~dressed).sum():
        return None
    mark = "comma" if decimal == "," else "point"
    remedy = (
        f"Write plain numbers, with a decimal {mark}, a leading minus and no thousands separator."
        if dressed.iloc[0]
        else f"Correct it, or if it means 'missing', add --missing '{column.name}=THAT TEXT'."
    )
    others = f" (nor are {len(words) - 1:,} more cells)" if len(words) > 1 else ""
    raise InputError(f"{place(source, words, column.name)} is not a number{others}. {remedy}")


def refuse_infinity(numbers: pd.Series, source: str) -> None:
    beyond = np.abs(numbers.to_numpy()) > np.finfo(np.float32).max
    if beyond.any():
        raise InputError(
            f"{place(source, numbers[beyond], numbers.name)} is infinite or too large. "
            "Correct it, or leave the cell empty."
        )


def place(source: str, cells: pd.Series, column: object) -> str:
    return f"In {source}, row {cells.index.min()} of column '{column}'"
