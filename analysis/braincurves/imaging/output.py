"""What an extraction leaves: the features, a list of the files, and a picture sheet."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from braincurves.files import replacing
from braincurves.imaging import drawing
from braincurves.imaging.rows import Check, stored

MOST_TILES = 40


@dataclass(frozen=True)
class Outcome:
    file: Path
    id: str
    check: Check
    row: Path | None
    """Where its row is stored, unless the file could not be read."""


def write_features(out: Path, used: Sequence[Outcome], representation: str) -> tuple[int, ...]:
    """An uncompressed .npz, a row at a time. Returns the shape of X."""
    rows = [outcome.row for outcome in used if outcome.row]
    shape = (len(rows), *stored(rows[0], "values").shape)
    arrays = {"ids": [outcome.id for outcome in used], "representation": representation}
    if columns := stored(rows[0], "columns").tolist():
        arrays["columns"] = columns
    with replacing(out) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        with archive.open("X.npy", "w", force_zip64=True) as member:
            header = {"descr": "<f4", "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(member, header)
            for row in rows:
                member.write(stored(row, "values").astype("<f4").tobytes())
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, np.array(values))
    return shape


def write_checks(path: Path, outcomes: Sequence[Outcome]) -> None:
    table = pd.DataFrame(
        {
            "file": outcome.file.absolute(),
            "used": not outcome.check.fault,
            "dice": outcome.check.dice,
            "finding": " ".join([outcome.check.fault, *outcome.check.remarks]).strip(),
        }
        for outcome in outcomes
    )
    with replacing(path) as scratch:
        table.to_csv(scratch, index=False, float_format="%.4f")


def write_sheet(path: Path, outcomes: Sequence[Outcome], representation: str) -> None:
    """Up to half of the tiles go to the worst files, and the rest to an even sample."""
    drawn = sorted(
        ((outcome, outcome.row) for outcome in outcomes if outcome.row),
        key=lambda pair: (not pair[0].check.fault, pair[0].check.dice or 0),
    )
    if not drawn:
        path.unlink(missing_ok=True)
        return
    if len(drawn) > MOST_TILES:
        judged = sum(bool(outcome.check.fault or outcome.check.dice) for outcome, _ in drawn)
        worst = min(judged, MOST_TILES // 2)
        sample = np.linspace(worst, len(drawn) - 1, MOST_TILES - worst, dtype=int)
        drawn = [drawn[number] for number in (*range(worst), *sample)]
    title = f"{representation.capitalize()}: {len(drawn)} of {len(outcomes):,} files."
    if any(outcome.check.dice is not None for outcome, _ in drawn):
        title += (
            " The worst aligned come first. The orange line is the edge of the template's brain."
        )
    tiles = [(stored(row, "picture"), outcome.id, _detail(outcome.check)) for outcome, row in drawn]
    with replacing(path) as scratch:
        scratch.write_bytes(drawing.sheet(title, tiles))


def _detail(check: Check) -> str:
    dice = "" if check.dice is None else f"Dice {check.dice:.3f}"
    return f"LEFT OUT {dice}" if check.fault else dice
