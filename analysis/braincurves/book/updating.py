"""`make results`: the one way in which results/ changes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
from filelock import FileLock

from braincurves.api import open_run
from braincurves.book import guerdan, recipe, stored
from braincurves.book.figures import FIGURES
from braincurves.book.simulations import SIMULATIONS
from braincurves.book.winners_curse import error_correlations
from braincurves.core.errors import InputError
from braincurves.core.files import write_table
from braincurves.core.study import Study, make_study
from braincurves.engine.run import outcomes_in
from braincurves.models.registry import check_names, choose_models
from braincurves.results.results import save_scores, save_tables

TRIALS = {**SIMULATIONS, "mnist-recipe": recipe.trials}


def update_results(names: Sequence[str], models: str | None, jobs: int | None) -> Iterator[str]:
    """Compute what results/ lacks, and say so entry by entry."""
    others: dict[str, Callable[[], str]] = {
        **{name: partial(_update_trials, name) for name in TRIALS},
        "error-correlations": _update_error_correlations,
        "figures": _update_figures,
    }
    names = names or [*stored.definitions(), *others]
    studies = {name: stored.defined_study(name, jobs=jobs) for name in names if name not in others}
    (stored.book_root() / "results").mkdir(exist_ok=True)
    for name in names:
        # An update adds to what it found, so another of the same entry must wait for it.
        with FileLock(stored.book_root() / "_build" / "locks" / name):
            done = others[name]() if name in others else _update_study(name, studies[name], models)
        yield f"{name}: {done}"


def _update_study(name: str, study: Study, models: str | None) -> str:
    before = stored.stored_results(name)
    if models is not None:
        # The models that are there already stay.
        asked = make_study(models=models).models
        check_names(asked)
        wanted = {"baseline", *asked}
        wanted |= set(before.scores.model if before else ())
        design = before.run if before else open_run(study, out=None).design
        kept = [m.name for m in choose_models(study.models, design) if {m.name, m.family} & wanted]
        study = study.model_copy(update={"models": tuple(kept)})
    results = stored.obtain(name, study)
    if failed := results.run.failed:
        raise InputError(
            f"{len(failed):,} fits of {name} failed, so results/{name} stays as it was. "
            "Mend the cause, or take the model out of notebooks/studies.yml."
        )
    has_same_fits = before and outcomes_in(before).keys() == outcomes_in(results).keys()
    if not (has_same_fits and stored.is_stored_as(name, study)):
        folder = stored.book_root() / "results" / name
        folder.mkdir(exist_ok=True)
        save_scores(results, folder)
        if stored.needs_predictions(study):
            save_tables(replace(results, features=pd.DataFrame()), folder)
        stored.store_definition(name, study)
    return f"{len(results.scores):,} fits, of which {results.n_computed:,} are new"


def _update_trials(name: str) -> str:
    path = stored.book_root() / "results" / f"{name}.csv"
    rows = stored.stored_table(name).to_dict("records") if path.exists() else []
    trials = dict(TRIALS[name]())
    done = {row["trial"] for row in rows}
    for label, trial in trials.items():
        if label not in done:
            rows += [{"trial": label, **row} for row in trial()]
            write_table(path, pd.DataFrame(rows).round(5))
    return f"{len(trials):,} trials"


def _update_error_correlations() -> str:
    """They come from each person's predictions, which only a run's own folder has."""
    path = stored.book_root() / "results" / "error-correlations.csv"
    if not path.exists():
        predictions = {}
        for features, label in guerdan.SETS.items():
            name = f"guerdan-{features}-residual"
            study = stored.defined_study(name)
            folder = stored.run_folder(name, study)
            open_run(study, folder).complete(report=False)
            predictions[label] = pd.read_parquet(folder / "private" / "predictions.parquet")
        write_table(path, error_correlations(predictions).round(4))
    return f"{len(pd.read_csv(path))} models"


def _update_figures() -> str:
    for name, figure in FIGURES.items():
        if not (path := stored.book_root() / "results" / "figures" / f"{name}.png").exists():
            figure.draw(path)
    return f"{len(FIGURES)} pictures"
