"""Files of one person each: UK Biobank's bulk files, and FreeSurfer's stats."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from braincurves.core import limits
from braincurves.core.errors import InputError
from braincurves.data.sources import biobank, freesurfer
from braincurves.data.tables.table import Table, numbered


def is_one_persons(path: Path) -> bool:
    return path.suffix == ".stats" or biobank.BULK_FILE.fullmatch(path.name) is not None


def files_in(folder: Path) -> list[Path]:
    stats = [path for name in freesurfer.STATS_FILES for path in folder.glob(f"*/stats/{name}")]
    # UK Biobank nests its files by the first two digits of the id.
    files = stats or [path for path in folder.rglob("*.txt") if is_one_persons(path)]
    if not files:
        raise InputError(
            f"{folder} is a folder, but no SUBJECTS_DIR of FreeSurfer's, and it holds no UK "
            f"Biobank files such as EID_25753_2_0.txt. Name its tables, as in {folder / '*.tsv'}."
        )
    return files


def read_people(files: list[Path], visit: str | None) -> list[Table]:
    stats = [path for path in files if path.suffix == ".stats"]
    bulk = [path for path in files if path.suffix != ".stats"]
    return [*([_read_subjects(stats)] if stats else []), *(_read_bulk(bulk, visit) if bulk else [])]


def _read_subjects(files: list[Path]) -> Table:
    folders: dict[Path, list[Path]] = defaultdict(list)
    for path in sorted(files):
        folders[path.absolute().parents[1]].append(path)
    limits.ROWS.check(len(folders), "SUBJECTS_DIR")
    used = set(freesurfer.without_early_stages([folder.name for folder in folders]))
    rows: list[dict[str, object]] = []
    n_damaged = 0
    for folder in (folder for folder in folders if folder.name in used):
        rows.append({"fsid": folder.name})
        for path in folders[folder]:
            try:
                rows[-1] |= freesurfer.read_stats(path)
            except OSError, ValueError, KeyError, StopIteration:
                n_damaged += 1
    note = f"FreeSurfer's stats files that cannot be read, and count as empty: {n_damaged:,}."
    return Table("SUBJECTS_DIR", numbered(pd.DataFrame(rows)), notes=(note,) if n_damaged else ())


def _read_bulk(files: list[Path], visit: str | None) -> list[Table]:
    """A table for each field."""
    by_field: dict[str, list[Path]] = defaultdict(list)
    for path in sorted(files):
        _, field, instance, _ = path.name.split("_")
        if int(instance) == biobank.instance(visit):
            by_field[field].append(path)
    if not by_field:
        raise InputError(
            f"None of the UK Biobank files is of visit {biobank.instance(visit)}. "
            "Give --visit the number that follows the field in their names."
        )
    return [_read_field(field, paths) for field, paths in by_field.items()]


def _read_field(field: str, paths: list[Path]) -> Table:
    name = f"UK Biobank field {field}"
    limits.ROWS.check(len(paths), name)
    rows = [_read_numbers(path, name) for path in paths]
    widths = Counter(len(row) for row in rows if len(row))
    if not widths:
        raise InputError(f"No file of {name} can be read as numbers. Download them again.")
    width = max(widths, key=lambda width: (widths[width], width))
    limits.UNPACKED_BYTES.check(4 * len(rows) * width, name)
    matrix = np.full((len(rows), width), np.nan, np.float32)
    for at, row in enumerate(rows):
        if len(row) == width:
            matrix[at] = row
    damaged = len(rows) - widths[width]
    note = f"Files of {name} that do not hold {width:,} numbers, and count as empty: {damaged:,}."
    return Table(
        name,
        numbered(pd.DataFrame({"eid": [path.name.split("_")[0] for path in paths]})),
        matrix,
        [f"{field}_{at}" for at in range(width)],
        "connectomes" if int(field) in biobank.CONNECTOMES else "features",
        notes=(note,) if damaged else (),
    )


def _read_numbers(path: Path, field: str) -> np.ndarray:
    try:
        # The file's name holds an id, so the message does without it.
        limits.LIST_BYTES.check(path.stat().st_size, f"A file of {field}")
        words = pc.ascii_split_whitespace(pa.array([path.read_bytes().strip()], pa.string()))
        return words.flatten().cast(pa.float64()).to_numpy().astype(np.float32)
    except OSError, pa.ArrowInvalid:
        return np.empty(0, np.float32)
