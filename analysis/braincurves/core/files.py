"""Writing a file so that an interruption never leaves half of it."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_LIKE_A_FORMULA = re.compile(r"^(?=[=+\-@\t\r])(?![+-]\d+(\.\d+)?\Z)")  # a class such as -1 is not


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` if the block ends without an error."""
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):  # these come without the file's name
            raise OSError(error.errno, os.strerror(error.errno), str(path.parent)) from None
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_table(path: Path, table: pd.DataFrame) -> None:
    write_text(path, as_csv(table))


def as_csv(table: pd.DataFrame) -> str:
    """CSV in which a spreadsheet takes no text for a formula."""
    return table.replace(_LIKE_A_FORMULA, "'", regex=True).to_csv(index=False, lineterminator="\n")


def unescaped(table: pd.DataFrame) -> pd.DataFrame:
    """The way back from `as_csv`."""
    return table.replace(r"^'(?=[=+\-@\t\r])", "", regex=True)
