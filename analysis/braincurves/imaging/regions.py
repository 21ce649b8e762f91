"""What shapes and crops decide over a whole cohort: whose scan is whose, and which regions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from braincurves.core.errors import InputError
from braincurves.imaging import output
from braincurves.imaging.atlases import ATLASES, region_names
from braincurves.imaging.crops import CUBE
from braincurves.imaging.ids import participant_ids, session
from braincurves.imaging.labels import CHALLENGE_LABELS, CHALLENGE_SCAN, PairedScan
from braincurves.imaging.output import Extraction, Written
from braincurves.imaging.rows import Check, stored
from braincurves.imaging.shapes import FEATURES, TISSUES

LARGEST_REGIONS = 100
_NOTABLE_RATIO, _INTOLERABLE_RATIO = 1.05, 1.5


def label_volumes(paths: Sequence[Path]) -> list[Path]:
    """In the ABCD challenge's folders, either of a participant's two files stands for both."""
    labels = (
        path.with_name(CHALLENGE_LABELS) if path.name == CHALLENGE_SCAN else path for path in paths
    )
    return list(dict.fromkeys(labels))


def paired_scans(files: Mapping[str, Path], scans: Sequence[Path]) -> dict[str, PairedScan]:
    """Each id's scan, or nothing at all if nobody has one."""
    if not scans:
        by_id = {
            id_: file.with_name(CHALLENGE_SCAN)
            for id_, file in files.items()
            if file.name == CHALLENGE_LABELS and file.with_name(CHALLENGE_SCAN).exists()
        }
    else:
        by_id = dict(zip(participant_ids(scans), scans, strict=True))
        if both := {scan.absolute() for scan in scans} & {f.absolute() for f in files.values()}:
            raise InputError(f"{min(both)} is given as labels and as a scan. Narrow the patterns.")
        if by_id.keys().isdisjoint(files):
            raise InputError(
                f"No scan has the id of a label volume: {by_id[min(by_id)]} is '{min(by_id)}', "
                f"and {files[min(files)]} is '{min(files)}'. Name them alike, as in "
                "sub-01_T1w.nii.gz and sub-01_dseg.nii.gz. They are never paired by position."
            )
        for id_ in sorted(by_id.keys() & files.keys()):
            if len({session(files[id_]), session(by_id[id_])} - {""}) > 1:
                raise InputError(
                    f"{files[id_]} and its scan, {by_id[id_]}, are from different sessions. "
                    "Name the same session in both patterns."
                )
    return {id_: PairedScan.at(by_id.get(id_)) for id_ in files} if by_id else {}


def with_like_voxels(extractions: Sequence[Extraction]) -> list[Extraction]:
    """ITK's surface area depends on the voxels' shape, so it could tell scanners apart."""
    counts = Counter(each.check.voxel_mm for each in extractions if not each.check.fault)
    if len(counts) < 2:
        return list(extractions)
    usual = max(sorted(counts), key=lambda sides: (counts[sides], min(sides) / max(sides)))

    def judged(check: Check) -> Check:
        if check.fault:
            return check
        ratios = np.divide(check.voxel_mm, usual)
        finding = f"has voxels of {_in_mm(check.voxel_mm)}, but others have {_in_mm(usual)}"
        if ratios.max() / ratios.min() >= _INTOLERABLE_RATIO:
            return replace(
                check,
                fault=f"{finding}. Surface area and roundness cannot be compared across such "
                "shapes of voxel, even after resampling. Study these files apart.",
            )
        if max(ratios.max(), 1 / ratios.min()) > _NOTABLE_RATIO:
            remark = f"{finding}, which shifts surface area and roundness."
            return replace(check, remarks=(*check.remarks, remark))
        return check

    return [replace(extraction, check=judged(extraction.check)) for extraction in extractions]


def _in_mm(sides: Sequence[float]) -> str:
    return " × ".join(f"{side:g}" for side in sides) + " mm"


def write_shapes(
    out: Path, used: Sequence[Extraction], names: Mapping[int, str], largest: int | None
) -> Written:
    rows = [extraction.row for extraction in used if extraction.row]
    ranked = _by_median_size(rows)
    labels = sorted(ranked[: largest or LARGEST_REGIONS], key=int)
    values = np.array([_take(row, [*labels, *TISSUES], np.nan) for row in rows])
    parts = [*region_names(labels, names), *TISSUES]
    table = pd.DataFrame(
        values.reshape(len(rows), -1),
        pd.Index([extraction.id for extraction in used], name="participant_id"),
        [f"{part}_{feature}" for part in parts for feature in FEATURES],
    )
    output.write_table(out, table.reset_index())
    notes = [_choice(used, f"{len(labels):,} of {len(ranked):,} grey-matter regions")]
    if absent := np.isnan(values[:, : len(labels), 0]).sum():
        notes.append(f"Regions that a participant lacks, and whose values are missing: {absent:,}.")
    if np.isnan(values[:, -1]).all():
        notes.append(
            "The five non_grey_matter columns are empty, as the labels do not show the rest of "
            "the brain. To fill them, name skull-stripped scans with --scans."
        )
    return Written(table.shape, tuple(notes))


def write_crops(
    out: Path, used: Sequence[Extraction], names: Mapping[int, str], largest: int | None
) -> Written:
    rows = [extraction.row for extraction in used if extraction.row]
    ranked = _by_median_size(rows)
    pairs = ranked[:largest]
    shape = (len(rows), len(pairs), 2, *CUBE.shape)
    empty = []

    def crops(row: Path) -> np.ndarray:
        values = _take(row, pairs, 0)
        empty.append(np.count_nonzero(~values.any(axis=(2, 3, 4))))
        return values

    output.write_matrix(
        out,
        map(crops, rows),
        shape,
        np.dtype(np.int8),
        ids=[extraction.id for extraction in used],
        representation="crops",
        regions=region_names(pairs, names),
    )
    notes = [_choice(used, f"{len(pairs):,} of {len(ranked):,} pairs of grey-matter regions")]
    if any(empty):
        notes.append(f"Regions that a participant lacks, and whose crops are 0: {sum(empty):,}.")
    return Written(shape, tuple(notes))


def _by_median_size(rows: Sequence[Path]) -> list[str]:
    """Largest first. A region that someone lacks has the size 0 there."""
    sizes = pd.DataFrame(
        dict(zip(stored(row, "columns").tolist(), stored(row, "sizes"), strict=False))
        for row in rows
    ).fillna(0)
    medians, means = sizes.median(), sizes.mean()
    return sorted(sizes.columns, key=lambda key: (-medians[key], -means[key], key))


def _take(row: Path, keys: Sequence[str], fill: float) -> np.ndarray:
    values, places = stored(row, "values"), pd.Index(stored(row, "columns")).get_indexer(keys)
    taken = values[places]
    taken[places < 0] = fill
    return taken


def _choice(used: Sequence[Extraction], what: str) -> str:
    atlas = ATLASES[used[0].check.atlas]
    rule = "" if atlas.core else ", in which every label counts as grey matter"
    return f"Read as labels of {atlas.title}{rule}. Took {what}, by median size."
