"""Many files to one feature file: in parallel, resumable, and naming each file that fails."""

import glob
import os
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from braincurves.errors import InputError, unknown_name
from braincurves.imaging import output
from braincurves.imaging.connectomes import Connectomes
from braincurves.imaging.drawing import PLANES
from braincurves.imaging.ids import participant_ids
from braincurves.imaging.output import Outcome
from braincurves.imaging.rows import Check, Kind, fingerprint, stored_check
from braincurves.imaging.scans import Scans
from braincurves.study import flag

KINDS = {
    "voxels": ("register", "assume_aligned"),
    "slices": ("register", "assume_aligned", "plane"),
    "connectomes": (),
}
"""Each kind, with the options that apply to it."""
WORK_FOLDER = "braincurves-work"
_FILES_PER_WORKER = 8  # fewer do not repay a worker's start
_HOPELESS_START = 20
_MOST_NAMED = 10


@dataclass(frozen=True)
class Summary:
    """It names files, and so participants: it is for the terminal, not for a shared page."""

    out: Path
    sheet: Path
    checks: Path
    shape: tuple[int, ...]
    reused: int
    """Files whose rows an earlier call had finished."""
    median_dice: float | None
    left_out: dict[Path, str]
    remarks: dict[Path, str]

    def __str__(self) -> str:
        size = " × ".join(f"{length:,}" for length in self.shape[1:])
        lines = [f"Wrote {self.shape[0]:,} participants with {size} features to {self.out}."]
        if self.reused:
            lines.append(f"Finished earlier and reused: {self.reused:,}.")
        if self.median_dice is not None:
            lines.append(f"The median Dice with the template's brain is {self.median_dice:.3f}.")
        for heading, found in (("Left out", self.left_out), ("Used, with a remark", self.remarks)):
            if found:
                lines.append(f"{heading}: {len(found):,}.")
                lines += [f"  {file} {text}" for file, text in found.items()][:_MOST_NAMED]
        return "\n".join([*lines, f"Look at {self.sheet}. Every file is listed in {self.checks}."])


def extract(
    kind: str,
    files: Iterable[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    *,
    register: bool = False,
    assume_aligned: bool = False,
    plane: str | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Summary:
    """Write a row of features per file to `out`, an .npz of `X`, `ids` and `representation`.

    `files` are paths or glob patterns. `progress` is told how many are done, of how many.
    A file that cannot be used is left out and named; if most cannot, that is an InputError.
    """
    extractor = _kind(kind, register=register, assume_aligned=assume_aligned, plane=plane)
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs cannot be {jobs}: it should be 1 or more.")
    paths, out = _expand(files), Path(out)
    if out.suffix != ".npz" or out.is_dir():
        raise InputError(f"--out cannot be {out}. Name an .npz file, such as {kind}.npz.")
    ids = participant_ids(paths)
    folder = out.parent / WORK_FOLDER / f"{out.stem}.rows"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}. Change --out.") from None

    finished = set(folder.iterdir())
    outcomes = _measure_all(extractor, dict(zip(ids, paths, strict=True)), folder, jobs, progress)
    outcomes = _with_one_layout(outcomes)
    sheet, checks = out.with_suffix(".png"), out.with_suffix(".files.csv")
    output.write_checks(checks, outcomes)
    output.write_sheet(sheet, outcomes, extractor.representation)
    used = [outcome for outcome in outcomes if not outcome.check.fault]
    left_out = {outcome.file: outcome.check.fault for outcome in outcomes if outcome.check.fault}
    if len(left_out) > len(used):
        file, fault = next(iter(left_out.items()))
        raise InputError(
            f"{file} {fault} In all, {len(left_out):,} of the {len(outcomes):,} files tried "
            f"cannot be used; see {checks}. Finished work is kept."
        )
    shape = output.write_features(out, used, extractor.representation)
    # Rows of changed files, and of people who are no longer listed, do not linger.
    rows = {outcome.row for outcome in outcomes}
    for stale in finished - rows:
        stale.unlink(missing_ok=True)
    dice = [outcome.check.dice for outcome in outcomes if outcome.check.dice is not None]
    return Summary(
        out,
        sheet,
        checks,
        shape,
        reused=len(finished & rows),
        median_dice=float(np.median(dice)) if dice else None,
        left_out=left_out,
        remarks={each.file: " ".join(each.check.remarks) for each in used if each.check.remarks},
    )


def _kind(name: str, *, register: bool, assume_aligned: bool, plane: str | None) -> Kind:
    if name not in KINDS:
        raise unknown_name("kind", name, KINDS)
    given = {"register": register, "assume_aligned": assume_aligned, "plane": plane}
    for option, value in given.items():
        if value and option not in KINDS[name]:
            raise InputError(f"{flag(option)} does not apply to {name}. Leave it out.")
    if register and assume_aligned:
        raise InputError("--register and --assume-aligned contradict each other. Give one.")
    if plane and plane not in PLANES:
        raise unknown_name("plane", plane, PLANES)
    if name == "connectomes":
        return Connectomes()
    return Scans((plane or "axial") if name == "slices" else None, register, assume_aligned)


def _expand(files: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Patterns are expanded here too, since a shell cannot pass a whole biobank's paths."""
    paths: dict[Path, Path] = {}
    for given in [files] if isinstance(files, str | os.PathLike) else files:
        name = str(given)
        matches = [name] if os.path.lexists(name) else glob.glob(name, recursive=True)  # noqa: PTH207
        if not matches:
            raise InputError(f"{name} matches no file. Check the path.")
        for path in map(Path, matches):
            if path.is_dir():
                raise InputError(f"{path} is a folder. Name its files, as in '{path}/*.nii.gz'.")
            paths[path.absolute()] = path
    if not paths:
        raise InputError("No files were given. Name one for each participant.")
    return [paths[absolute] for absolute in sorted(paths)]


def _measure_all(
    kind: Kind,
    files: dict[str, Path],
    folder: Path,
    jobs: int | None,
    progress: Callable[[int, int], None] | None,
) -> list[Outcome]:
    workers = jobs or min(cpu_count(), max(1, len(files) // _FILES_PER_WORKER))
    outcomes: list[Outcome] = []
    report = progress or (lambda done, total: None)
    report(0, len(files))
    tasks = [delayed(_measure)(kind, file, id_, folder) for id_, file in files.items()]
    with (
        threadpool_limits(1),
        parallel_config("loky", inner_max_num_threads=1),
        Parallel(min(workers, len(files)), return_as="generator") as parallel,
    ):
        # A sample from all over the list goes first: one mistake in every file then shows at once.
        sample = range(0, len(tasks), max(1, len(tasks) // _HOPELESS_START))
        for numbers in (sample, [number for number in range(len(tasks)) if number not in sample]):
            for outcome in parallel(tasks[number] for number in numbers):
                outcomes.append(outcome)
                report(len(outcomes), len(files))
            if all(outcome.check.fault for outcome in outcomes):
                break
    return sorted(outcomes, key=lambda outcome: outcome.id)


def _measure(kind: Kind, file: Path, id_: str, folder: Path) -> Outcome:
    if not file.exists():
        return Outcome(file, id_, Check("is a link to a file that is not there. Fetch it."), None)
    row = folder / f"{fingerprint(file, repr(kind))}.npz"
    if not row.exists():
        try:
            kind.measure(file, folder.parent).save(row)
        except InputError as error:
            return Outcome(file, id_, Check(str(error)), None)
    return Outcome(file, id_, stored_check(row), row)


def _with_one_layout(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Files that are laid out unlike most are left out."""
    layouts = Counter(outcome.check.layout for outcome in outcomes if not outcome.check.fault)
    usual = max(layouts, key=layouts.__getitem__, default="")

    def judged(check: Check) -> Check:
        if check.fault or check.layout == usual:
            return check
        own, others = (textwrap.shorten(layout, 70) for layout in (check.layout, usual))
        return replace(check, fault=f"holds {own}, but others hold {others}. Make them alike.")

    return [replace(outcome, check=judged(outcome.check)) for outcome in outcomes]
