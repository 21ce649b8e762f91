"""The book's studies: defined in notebooks/studies.yml, with their scores kept in results/."""

import hashlib
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from filelock import FileLock

from braincurves.api import open_run
from braincurves.core.errors import InputError, unknown_name
from braincurves.core.files import write_text
from braincurves.core.study import Study, make_study
from braincurves.data.catalog import CATALOG
from braincurves.data.opening import matching_files
from braincurves.engine.comparing import member_studies, member_study
from braincurves.engine.plan import plan_cells, plan_controls
from braincurves.engine.run import control_table, outcomes_in, score_table
from braincurves.results.record import shareable_options
from braincurves.results.results import Results, load

_STUDIES = Path("notebooks", "studies.yml")
# These choose among a dataset's cells. Every other option changes the data or its splits.
_CELL_OPTIONS = {
    "models",
    "sizes",
    "splits",
    "profile",
    "network_profile",
    "margin",
    "explain",
    "jobs",
    "scheduler",
}


def book_root() -> Path:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / _STUDIES).exists():
            return folder
    raise InputError(f"There is no {_STUDIES} here or above. Run this in the book's folder.")


def definitions() -> dict[str, dict[str, Any]]:
    """A comparison stands for its runs, each named NAME-TARGET-SET."""
    return _parse((book_root() / _STUDIES).read_bytes())


@lru_cache(maxsize=1)
def _parse(content: bytes) -> dict[str, dict[str, Any]]:
    studies = {}
    for name, options in yaml.safe_load(content).items():
        if "feature_sets" not in options:
            studies[name] = options
        for target, sets in (
            member_studies(make_study(**options)).items() if name not in studies else ()
        ):
            studies |= {
                f"{name}-{target}-{each}": options | {"member": (name, target, each)}
                for each in sets
            }
    return studies


def members(comparison: str) -> dict[tuple[str, str], str]:
    """The name of each target's and set's run."""
    places = {name: options.get("member", ("",)) for name, options in definitions().items()}
    return {place[1:]: name for name, place in places.items() if place[0] == comparison}


def defined_study(name: str, **changes: Any) -> Study:
    studies = definitions()
    if name not in studies:
        raise unknown_name("study", name, studies)
    options = studies[name] | {k: v for k, v in changes.items() if v is not None}
    member = options.pop("member", None)
    study = make_study(**options)
    return member_study(study, *member[1:]) if member else study


def stored_results(name: str) -> Results | None:
    folder = book_root() / "results" / name
    return load(folder) if (folder / "run.json").exists() else None


def from_results(name: str, study: Study) -> Results | None:
    """The study's cells from results/ alone, with no data, if they are all there."""
    stored = stored_results(name)
    if stored is None or not is_stored_as(name, study):
        return None
    cells, outcomes = plan_cells(stored.run, study), outcomes_in(stored)
    if any(cell.key not in outcomes for cell in cells):
        return None
    if needs_predictions(study) and len(cells) < len(stored.scores):
        return None
    if stored.run.controls and max(cell.n_train for cell in cells) < stored.scores.n_train.max():
        return None  # what site alone scores was measured at the largest size
    run = stored.run.model_copy(update={"options": shareable_options(study)})
    results = replace(
        stored, scores=score_table(run, cells, outcomes), run=run, control_scores=pd.DataFrame()
    )
    controls = plan_controls(run, study, cells, results.final_verdict())
    if any(cell.key not in outcomes for each in controls.values() for cell in each):
        return None
    return replace(results, control_scores=control_table(run, controls, outcomes))


def is_stored_as(name: str, study: Study) -> bool:
    """Whether results/ was made from the same files and options. run.json names no files."""
    path = _definition_file(name)
    return path.exists() and path.read_text().strip() == _digest(study)


def store_definition(name: str, study: Study) -> None:
    write_text(_definition_file(name), f"{_digest(study)}\n")


def _definition_file(name: str) -> Path:
    return book_root() / "results" / name / "definition.sha256"


def needs_predictions(study: Study) -> bool:
    """Whether results/ keeps its importance, p-values and external scores too."""
    return bool(study.permutations or study.external)


def obtain(name: str, study: Study, recompute: bool = False) -> Results:
    """Load what results/ has, and compute the rest into _build/runs."""
    if recompute:
        return open_run(study, out=None).complete()
    # A user's own files can change, so where they are at hand, their contents decide.
    files = {*study.data, *study.exclude_ids, *study.split_ids} - CATALOG.keys()
    if not any(map(matching_files, files)) and (results := from_results(name, study)):
        return results
    folder = run_folder(name, study)
    with FileLock(f"{folder}.lock"):  # chapters run side by side, and may share a study
        run = open_run(study, folder)
        if not needs_predictions(study) and (stored := stored_results(name)):
            run.outcomes = outcomes_in(stored) | run.outcomes
        return run.complete(report=False)  # the chapter is its report


def run_folder(name: str, study: Study) -> Path:
    return book_root() / "_build" / "runs" / f"{name}-{_digest(study)[:8]}"


def stored_table(name: str) -> pd.DataFrame:
    """One of the tables in results/ that are not a study's."""
    return pd.read_csv(book_root() / "results" / f"{name}.csv")


def _digest(study: Study) -> str:
    options = study.model_dump(exclude=_CELL_OPTIONS, exclude_defaults=True)
    return hashlib.sha256(repr(options).encode()).hexdigest()
