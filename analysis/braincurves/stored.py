"""The book's studies: defined in notebooks/studies.yml, with their scores kept in results/."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from filelock import FileLock

from braincurves.api import open_run
from braincurves.engine import outcomes_in, score_table
from braincurves.errors import InputError, unknown_name
from braincurves.files import write_table
from braincurves.models.registry import choose_models
from braincurves.plan import plan_cells
from braincurves.record import shareable_options
from braincurves.results import Results, load, save_scores
from braincurves.stats.calibration import SIMULATIONS
from braincurves.study import Study, make_study

_STUDIES = Path("notebooks", "studies.yml")
# These choose among a dataset's cells. Every other option changes the data or its splits.
_CELL_OPTIONS = {"models", "sizes", "splits", "profile", "margin", "jobs"}


def book_root() -> Path:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / _STUDIES).exists():
            return folder
    raise InputError(f"There is no {_STUDIES} here or above. Run this in the book's folder.")


def definitions() -> dict[str, dict[str, Any]]:
    return yaml.safe_load((book_root() / _STUDIES).read_bytes())


def defined_study(name: str, **changes: Any) -> Study:
    studies = definitions()
    if name not in studies:
        raise unknown_name("study", name, studies)
    return make_study(**studies[name] | {k: v for k, v in changes.items() if v is not None})


def stored_results(name: str) -> Results | None:
    folder = book_root() / "results" / name
    return load(folder) if (folder / "run.json").exists() else None


def from_results(name: str, study: Study) -> Results | None:
    """The study's cells from results/ alone, with no data, if they are all there."""
    stored = stored_results(name)
    if stored is None or _data_options(study) != _data_options(defined_study(name)):
        return None
    options = shareable_options(study)
    if any(options[key] != stored.run.options.get(key) for key in options.keys() - _CELL_OPTIONS):
        return None
    cells, outcomes = plan_cells(stored.run, study), outcomes_in(stored.scores)
    if any(cell.key not in outcomes for cell in cells):
        return None
    run = stored.run.model_copy(update={"options": options})
    return Results(score_table(run, cells, outcomes), run)


def obtain(name: str, study: Study, recompute: bool = False) -> Results:
    """Load what results/ has, and compute the rest into _build/runs."""
    if recompute:
        return open_run(study, out=None).complete()
    if results := from_results(name, study):
        return results
    variant = hashlib.sha256(repr(_data_options(study)).encode()).hexdigest()[:8]
    folder = book_root() / "_build" / "runs" / f"{name}-{variant}"
    with FileLock(f"{folder}.lock"):  # chapters run side by side, and may share a study
        run = open_run(study, folder)
        if stored := stored_results(name):
            run.outcomes |= outcomes_in(stored.scores)
        return run.complete()


def update_results(names: Sequence[str], models: str | None, jobs: int | None) -> Iterator[str]:
    """Compute what results/ lacks, and say so study by study."""
    names = names or [*definitions(), *SIMULATIONS, "figures"]
    others = {*SIMULATIONS, "figures"}
    studies = {name: defined_study(name, jobs=jobs) for name in names if name not in others}
    for name, study in studies.items():
        if models is not None:
            study = _narrowed(name, study, make_study(models=models).models)
        results = obtain(name, study)
        stored = stored_results(name)
        if stored is None or set(stored.scores.cell) != set(results.scores.cell):
            folder = book_root() / "results" / name
            folder.mkdir(parents=True, exist_ok=True)
            save_scores(results, folder)
        yield f"{name}: {len(results.scores):,} cells, of which {results.n_computed:,} are new"
    for name in names:
        if name in SIMULATIONS:
            yield f"{name}: {_update_simulation(name):,} trials"
    if "figures" in names:
        from braincurves.figures import FIGURES

        for name, figure in FIGURES.items():
            if not (path := book_root() / "results" / "figures" / f"{name}.png").exists():
                yield f"figures: {figure.draw(path).name}"


def simulation_results(name: str) -> pd.DataFrame:
    return pd.read_csv(book_root() / "results" / f"{name}.csv")


def _update_simulation(name: str) -> int:
    path = book_root() / "results" / f"{name}.csv"
    rows = simulation_results(name).to_dict("records") if path.exists() else []
    trials = dict(SIMULATIONS[name]())
    for label, trial in trials.items():
        if not any(row["trial"] == label for row in rows):
            rows += [{"trial": label, **row} for row in trial()]
            path.parent.mkdir(exist_ok=True)
            write_table(path, pd.DataFrame(rows))
    return len(trials)


def _narrowed(name: str, study: Study, asked: Sequence[str]) -> Study:
    """The study with only the models asked for, and those that results/ already holds."""
    stored = stored_results(name)
    wanted = {*asked, *(stored.scores.model if stored else ())}
    design = stored.run if stored else open_run(study, out=None).design
    models = choose_models(study.models, design)
    kept = tuple(model.name for model in models if {model.name, model.family} & wanted)
    return study.model_copy(update={"models": kept})


def _data_options(study: Study) -> dict[str, Any]:
    return study.model_dump(exclude=_CELL_OPTIONS)
