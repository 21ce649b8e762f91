"""Plan a study's cells, compute the missing ones, and keep each as it finishes."""

import sys
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from braincurves.core.contract import Model
from braincurves.core.errors import InputError
from braincurves.core.progress import progress_bar
from braincurves.core.study import Study
from braincurves.data.dataset import Dataset
from braincurves.data.mapped import MappedMatrix
from braincurves.engine.budget import fits_in_memory, local_budget, training_device
from braincurves.engine.controls import run_controls
from braincurves.engine.evaluate import Evaluator, Failure, Outcome
from braincurves.engine.external import ExternalTest
from braincurves.engine.importance import importance_table
from braincurves.engine.permutations import Permutations
from braincurves.engine.plan import Cell, plan_cells, plan_controls, with_parts
from braincurves.engine.run_folder import RunFolder
from braincurves.engine.workers import evaluate_cells
from braincurves.protocol.confounds import with_settled_confounds
from braincurves.protocol.design import Design, design_study, shuffled_target
from braincurves.protocol.fixed_split import assign_roles
from braincurves.protocol.likeness import with_lookalikes
from braincurves.protocol.splits import Split
from braincurves.protocol.steps import steps_for
from braincurves.report import write_report
from braincurves.results import record
from braincurves.results.environment import environment_id, summarise_environments
from braincurves.results.results import Results, save_scores, save_tables

_CELL_COLUMNS = ["val_score", "test_score", "params", "seconds", "updates", "mae", "mse", "auc"]
_CELL_COLUMNS += ["train_mse", "val_mse", "converged", "at_edge", "n_clipped", "device"]
_FORMAT_2_COLUMNS = ["r", "sensitivity", "specificity", "held_out_score", "fold_scores"]
_FORMAT_2_COLUMNS += ["fold_choice_scores"]


class _Stage(NamedTuple):
    """The data on which some cells are computed."""

    dataset: Dataset
    design: Design
    splits: dict[int, Split]


class Run:
    """A study on its data. Making one checks all input and writes nothing."""

    def __init__(
        self,
        dataset: Dataset,
        study: Study,
        out: Path | None = None,
        own_models: Sequence[Model] = (),
        client: Any = None,
        external: Dataset | None = None,
    ) -> None:
        self.cluster = client or study.scheduler
        self._check_input = _watching(dataset)
        dataset = with_lookalikes(dataset) if study.likeness == "on" else dataset
        dataset = assign_roles(dataset, study) if study.split_ids else dataset
        dataset = with_settled_confounds(dataset)
        self.dataset = shuffled_target(dataset, study.seed) if study.permute else dataset
        self.study = study
        self.design, splitter = design_study(self.dataset, study)
        self.cells = plan_cells(self.design, study, own_models)
        n_splits = max(cell.split for cell in self.cells) + 1
        self.splits: dict[int, Split] = {index: splitter.draw(index) for index in range(n_splits)}
        self._shuffles = Permutations(self.dataset, self.design, study, self.cells)
        self._external = external and ExternalTest(self.dataset, self.design, study, external)
        self.folder = RunFolder(out) if out else None
        self.outcomes: dict[str, Outcome] = {}
        self._failures: list[str] = []
        if self.folder:
            self.folder.check(self.design)
            self.outcomes = self.folder.finished(with_parts(self.planned))

    @property
    def planned(self) -> list[Cell]:
        """The cells of the curves, and of the permutations."""
        return [*self.cells, *self._shuffles.cells]

    def missing(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.key not in self.outcomes]

    def work(self) -> list[Cell]:
        """The missing cells, and those of their parts that are missing too."""
        return self._unfinished(self.planned)

    def network_device(self) -> str | None:
        """Where this machine will train the networks that are still to do, if there are any."""
        if self.cluster or not any(cell.model.is_network for cell in self.work()):
            return None
        return training_device()

    def complete(self, report: bool = True) -> Results:
        with self.folder.claimed(self.design) if self.folder else nullcontext():
            n_missing = len(self.missing())
            device = self.network_device()
            self._compute(
                self.work(), f"Fitting, with networks on {device}" if device else "Fitting"
            )
            if not self.outcomes:  # even the baseline, as when no worker can start
                raise InputError(f"Every fit failed. {self._failures[0]}")
            scores = score_table(self.design, self.cells, self.outcomes)
            results = Results(scores, self._record(), n_missing - len(self.missing()))
            results = replace(
                self._with_external(self._with_controls(results)),
                features=self.dataset.column_uses,
                importance=importance_table(self.dataset, self.design, self.splits, self._last()),
                permutations=self._shuffles.table(results, self.outcomes),
            )
            if self.folder:
                save_tables(results, self.folder.path)
                self.folder.write_external(results.external_predictions)
                self.folder.write_private(self.dataset, self.splits, self.cells, self.outcomes)
                save_scores(results, self.folder.path)
                if report:
                    write_report(results, self.folder.path)
        return results

    def _with_controls(self, results: Results) -> Results:
        controls = plan_controls(self.design, self.study, self.cells, results.final_verdict())
        for name in [] if self.cluster else list(controls):
            if not fits_in_memory(with_parts(controls[name]), self.dataset):
                print(f"The control '{name}' needs more memory, and is left out.", file=sys.stderr)
                del controls[name]
        cells = [cell for each in controls.values() for cell in each]
        if not cells:
            return results
        self._resume(cells, "Finding out why")
        table = control_table(self.design, controls, self.outcomes)
        run = results.run.model_copy(update=self._environments([*self.cells, *cells]))
        return replace(results, run=run, control_scores=table)

    def _with_external(self, results: Results) -> Results:
        if not (test := self._external):
            return results
        stage = _Stage(test.dataset, test.design, test.splits(self.splits[0]))
        cells = test.plan(self._last(), stage.splits)
        self._resume(cells, "Testing on the other cohort", stage)
        refits = [(cell, self.outcomes[cell.key]) for cell in cells if cell.key in self.outcomes]
        return test.added_to(results, refits, self._last(), self.splits)

    def _last(self) -> list[tuple[Cell, Outcome]]:
        """The finished fits at the largest size."""
        largest = max(cell.n_train for cell in self.cells)
        finished = (cell for cell in self.cells if cell.key in self.outcomes)
        return [(cell, self.outcomes[cell.key]) for cell in finished if cell.n_train == largest]

    def _resume(self, cells: list[Cell], title: str, stage: _Stage | None = None) -> None:
        if self.folder:
            self.outcomes |= self.folder.finished(with_parts(cells))
        self._compute(self._unfinished(cells), title, stage)

    def _environments(self, cells: Sequence[Cell]) -> dict[str, Any]:
        finished = (self.outcomes[cell.key] for cell in cells if cell.key in self.outcomes)
        return summarise_environments(outcome.environment for outcome in finished)

    def _unfinished(self, cells: Sequence[Cell]) -> list[Cell]:
        missing = [cell for cell in cells if cell.key not in self.outcomes]
        return [cell for cell in with_parts(missing) if cell.key not in self.outcomes]

    def _compute(self, cells: list[Cell], title: str, stage: _Stage | None = None) -> None:
        if not cells:
            return
        finishing = self._evaluate(cells, *(stage or (self.dataset, self.design, self.splits)))
        spent, work = 0.0, sum(cell.cost.seconds for cell in cells)
        with closing(finishing), progress_bar(title) as show:
            show(0, len(cells))
            for done, (cell, outcome) in enumerate(finishing, start=1):
                self._check_input()
                if isinstance(outcome, Outcome):
                    self.outcomes[cell.key] = outcome
                    if self.folder:
                        self.folder.keep(cell, outcome)
                elif (reason := _describe(cell, outcome)) not in self._failures:
                    self._failures.append(reason)
                    print(reason, file=sys.stderr)
                spent += cell.cost.seconds
                show(done, len(cells), spent / work)

    def _evaluate(
        self, cells: list[Cell], dataset: Dataset, design: Design, splits: dict[int, Split]
    ) -> Generator[tuple[Cell, Outcome | Failure]]:
        """Ensembles come last, when their parts are among the outcomes."""
        for some in filter(
            None, ([c for c in cells if not c.parts], [c for c in cells if c.parts])
        ):
            needed = {part.key for cell in some for part in cell.parts}
            parts = {key: self.outcomes[key] for key in needed & self.outcomes.keys()}
            evaluator = Evaluator(dataset, design, self.study.seed, parts)
            if self.cluster:
                from braincurves.engine.cluster import evaluate_on_cluster

                yield from evaluate_on_cluster(some, splits, evaluator, self.cluster)
            else:
                budget = local_budget(some, dataset, self.study.jobs)
                yield from evaluate_cells(some, splits, evaluator, budget)

    def _record(self) -> record.RunRecord:
        largest = max(cell.n_train for cell in self.cells)
        splits = [
            split if len(split.test) else replace(split, test=split.validation)
            for split in self.splits.values()
        ]
        return record.RunRecord(
            **self.design.model_dump(),
            options=record.shareable_options(self.study),
            model_versions={cell.model.name: cell.model.version for cell in self.cells},
            controls=run_controls(self.dataset, self.design, splits, largest, self.study.margin),
            failed=tuple(
                record.FailedCell(model=cell.model.name, n_train=cell.n_train, split=cell.split)
                for cell in self.missing()
            ),
            shuffles=self._shuffles.sentence(),
            preprocessing=tuple(step.sentence(self.design) for step in steps_for(self.design)),
            **self._environments(self.cells),
        )


def _watching(dataset: Dataset) -> Callable[[], None]:
    """A check that features which are read from disk as needed are still the ones planned for."""
    if not isinstance(dataset.X, MappedMatrix):
        return lambda: None
    path = dataset.X.path
    written = path.stat().st_mtime_ns

    def check() -> None:
        if path.stat().st_mtime_ns != written:
            raise InputError(
                f"{path} changed while the run was reading it. Run the same command again: "
                "it keeps the finished fits that still apply."
            )

    return check


def _describe(cell: Cell, failure: Failure) -> str:
    return f"{cell.model.name} failed at n = {cell.n_train:,}, and is not scored: {failure.reason}"


def score_table(
    design: Design, cells: Sequence[Cell], outcomes: Mapping[str, Outcome]
) -> pd.DataFrame:
    """scores.csv, for the cells that have an outcome."""
    return pd.DataFrame(
        {
            "dataset": design.dataset,
            "representation": design.representation,
            "model": cell.model.name,
            "family": cell.model.family,
            "n_train": cell.n_train,
            "split": cell.split,
            "metric": design.metric,
            **{name: outcomes[cell.key].row.get(name, float("nan")) for name in _CELL_COLUMNS},
            "cell": cell.key,
            **{name: outcomes[cell.key].row.get(name, float("nan")) for name in _FORMAT_2_COLUMNS},
            "environment": environment_id(outcomes[cell.key].environment),
        }
        for cell in cells
        if cell.key in outcomes
    )


def control_table(
    design: Design, controls: Mapping[str, Sequence[Cell]], outcomes: Mapping[str, Outcome]
) -> pd.DataFrame:
    """control_scores.csv: the cells that each control fitted again."""
    tables = [
        score_table(
            design.within_sites() if "site" in cells[0].controls else design, cells, outcomes
        ).assign(control=control)
        for control, cells in controls.items()
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def outcomes_in(results: Results) -> dict[str, Outcome]:
    """The way back from `score_table`, without the private predictions."""
    return {
        row["cell"]: Outcome(row, [], environment=results.run.environments[row["environment"]])
        for table in (results.scores, results.control_scores)
        for row in table.to_dict("records")
    }
