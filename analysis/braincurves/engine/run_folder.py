"""A run's folder. Whatever concerns one participant goes under private/."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from braincurves.core.errors import InputError
from braincurves.core.files import replacing, write_table, write_text
from braincurves.data.dataset import Dataset
from braincurves.engine.evaluate import Outcome
from braincurves.engine.plan import Cell
from braincurves.protocol.design import Design
from braincurves.protocol.splits import Split
from braincurves.results.migration import keep_format_1


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._private = path / "private"
        self._cells = self._private / "cells"
        self._subject = self._private / "subject.json"

    def check(self, design: Design) -> None:
        """Refuse a folder in which this run would overwrite somebody's files or another study."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Give --out a new folder.")
        # An empty private/ is all that a run leaves if it is killed as it begins.
        held_files = {*self.path.glob("[!.]*"), *self._private.glob("*")} - {self._private}
        if held_files and not self._cells.is_dir():
            raise InputError(
                f"{self.path} holds files that are not a run's. Give --out a new or empty folder."
            )
        try:
            held = json.loads(self._subject.read_bytes())
            subject, fingerprint = held["subject"], held["fingerprint"]
        except FileNotFoundError, ValueError, KeyError, TypeError:
            return  # absent or damaged: it is written again
        if subject != _subject(design) and fingerprint != design.fingerprint:
            raise InputError(
                f"{self.path} holds another study: {subject}. "
                f"Give --out a new folder for {_subject(design)}."
            )

    @contextmanager
    def claimed(self, design: Design) -> Iterator[None]:
        """Hold the folder for this run alone."""
        self.check(design)
        self._private.mkdir(0o770, parents=True, exist_ok=True)  # closed to a cluster's other users
        self._cells.mkdir(exist_ok=True)
        try:
            lock = FileLock(self._private / "lock").acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"Another run is writing to {self.path}. Wait for it, or give --out a new folder."
            ) from None
        with lock:
            subject = {"subject": _subject(design), "fingerprint": design.fingerprint}
            write_text(self._subject, json.dumps(subject))
            write_text(self._private / ".gitignore", "*\n")
            keep_format_1(self.path)
            yield

    def finished(self, cells: Sequence[Cell]) -> dict[str, Outcome]:
        outcomes = {}
        for cell in cells:
            try:
                outcomes[cell.key] = Outcome(**json.loads(self._file(cell).read_bytes()))
            except FileNotFoundError, ValueError, TypeError:
                continue  # absent or damaged: it is computed again
        return outcomes

    def keep(self, cell: Cell, outcome: Outcome) -> None:
        write_text(self._file(cell), json.dumps(asdict(outcome)))

    def write_private(
        self,
        dataset: Dataset,
        splits: Mapping[int, Split],
        cells: Sequence[Cell],
        outcomes: Mapping[str, Outcome],
    ) -> None:
        ids = np.arange(len(dataset.y)) if dataset.ids is None else np.asarray(dataset.ids)
        largest = max(cell.n_train for cell in cells)
        tables = {
            "splits": _splits_table(ids, splits, largest),
            "predictions": _predictions_table(ids, dataset, splits, cells, outcomes),
        }
        for name, table in tables.items():
            with replacing(self._private / f"{name}.parquet") as scratch:
                table.to_parquet(scratch, index=False)
        write_table(self._private / "excluded.csv", dataset.excluded)
        self._write_unlabelled(ids, dataset, splits, cells, outcomes)

    def write_external(self, predictions: pd.DataFrame) -> None:
        if predictions.empty:
            (self._private / "external.csv").unlink(missing_ok=True)
        else:
            write_table(self._private / "external.csv", predictions)

    def _write_unlabelled(
        self,
        ids: np.ndarray,
        dataset: Dataset,
        splits: Mapping[int, Split],
        cells: Sequence[Cell],
        outcomes: Mapping[str, Outcome],
    ) -> None:
        """A file for each model, with its predictions at the largest size."""
        folder, largest = self._private / "predictions", max(cell.n_train for cell in cells)
        for stale in folder.glob("*.csv"):
            stale.unlink()
        for cell in cells:
            if cell.n_train < largest or cell.key not in outcomes:
                continue
            split = splits[cell.split]
            if values := outcomes[cell.key].predictions[len(split.test) :]:
                predicted = [dataset.classes[int(v)] for v in values] if dataset.classes else values
                table = pd.DataFrame(
                    {"subject": ids[split.unlabelled], "predicted_score": predicted}
                )
                folder.mkdir(exist_ok=True)
                write_table(folder / f"{quote(cell.model.name, safe='')}.csv", table)

    def _file(self, cell: Cell) -> Path:
        return self._cells / f"{cell.key}.json"


def _subject(design: Design) -> str:
    return f"{design.task} of '{design.target}' in {design.dataset} ({design.representation})"


def _splits_table(ids: np.ndarray, splits: Mapping[int, Split], largest: int) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame({"split": index, "id": ids[rows], "role": role, "order": np.arange(len(rows))})
        for index, split in splits.items()
        for role, rows in (
            ("train", split.train[:largest]),
            ("validation", split.validation),
            ("test", split.test),
        )
    )


def _predictions_table(
    ids: np.ndarray,
    dataset: Dataset,
    splits: Mapping[int, Split],
    cells: Sequence[Cell],
    outcomes: Mapping[str, Outcome],
) -> pd.DataFrame:
    # Cells that came from a table of scores have no predictions.
    cells = [cell for cell in cells if cell.key in outcomes and outcomes[cell.key].predictions]
    tests = [splits[cell.split].test for cell in cells]
    if not any(map(len, tests)):
        return pd.DataFrame(columns=["model", "n_train", "split", "id", "observed", "predicted"])
    rows = np.concatenate(tests)
    values = {
        "observed": dataset.y[rows],
        "predicted": np.concatenate(
            [outcomes[cell.key].predictions[: len(splits[cell.split].test)] for cell in cells]
        ),
    }
    if dataset.classes:
        labels = pd.Index(dataset.classes)
        values = {name: pd.Categorical.from_codes(codes, labels) for name, codes in values.items()}
    for name in outcomes[cells[0].key].scored:
        values[name] = np.concatenate([outcomes[cell.key].scored[name] for cell in cells])
    about = pd.DataFrame(
        [(cell.model.name, cell.n_train, cell.split) for cell in cells],
        columns=["model", "n_train", "split"],
    ).astype({"model": "category"})
    repeated = about.take(np.repeat(np.arange(len(cells)), [len(test) for test in tests]))
    return repeated.assign(id=pd.Categorical(ids)[rows], **values)
