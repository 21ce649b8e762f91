"""Several targets and feature sets: an ordinary run for each, on splits that the sets share."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from braincurves.core.contract import Model
from braincurves.core.errors import InputError
from braincurves.core.files import write_text
from braincurves.core.option_values import FeatureSet
from braincurves.core.study import Study
from braincurves.data.dataset import Dataset
from braincurves.data.tables.names import normalised
from braincurves.engine.run import Run
from braincurves.protocol.pairing import paired
from braincurves.report import write_comparison
from braincurves.results.comparison import INDEX, Comparison

Opener = Callable[[Study, str], Dataset]
"""From one run's options and the name of its feature set, to its data."""


class MemberStudy(Study):
    """One run of a comparison, which can be opened alone."""

    name: str = Field(exclude=True)
    sets: dict[str, Study] = Field(exclude=True)
    """The options of its target's sets, which decide who is in it."""


def member_study(study: Study, target: str, name: str) -> MemberStudy:
    sets = member_studies(study)[target]
    return MemberStudy(**dict(sets[name]), name=name, sets=sets)


def member_studies(study: Study) -> dict[str, dict[str, Study]]:
    """For each target, the options of each feature set's run."""
    targets: list[tuple[str, ...]] = [(name,) for name in dict.fromkeys(study.targets)]
    sets: Mapping[str, FeatureSet | None] = study.feature_sets
    return {
        ",".join(target): {
            name: _member(study, target, name, chosen)
            for name, chosen in (sets or {"all": None}).items()
        }
        for target in targets or [study.target]
    }


def _member(study: Study, target: tuple[str, ...], name: str, chosen: FeatureSet | None) -> Study:
    if chosen and not (chosen.features or chosen.data):
        raise InputError(f"The feature set {name} is empty. Give it columns or files.")
    features = chosen.features if chosen else study.features
    named = set(map(normalised, (*target, *features)))
    changes = {
        "target": target,
        "targets": (),
        "feature_sets": {},
        "features": features,
        "data": (*study.data, *(chosen.data if chosen else ())),
        # One target may be another's confound, but is its feature only by name.
        "confounds": tuple(
            c for c in study.confounds if normalised(c) not in map(normalised, target)
        ),
        "exclude": (*study.exclude, *(t for t in study.targets if normalised(t) not in named)),
    }
    return study.model_copy(update=changes)


def paired_datasets(studies: Mapping[str, Study], open_set: Opener) -> dict[str, Dataset]:
    datasets = {}
    for name, study in studies.items():
        try:
            dataset = open_set(study, name)
        except InputError as error:
            raise InputError(
                f"In the feature set {name}: {error}" if len(studies) > 1 else str(error)
            ) from None
        is_named = len(studies) > 1 and not dataset.is_image
        datasets[name] = replace(dataset, representation=name) if is_named else dataset
    return paired(datasets, likeness=study.likeness == "on")


class PlannedComparison:
    """Making one checks the input of every run, and writes nothing."""

    def __init__(
        self,
        study: Study,
        open_set: Opener,
        open_external: Callable[[Study, Dataset], Dataset | None],
        out: Path | None,
        own_models: Sequence[Model] = (),
        client: Any = None,
    ) -> None:
        self.out = out
        if out and out.exists() and not (out / INDEX).exists() and not _is_empty_folder(out):
            raise InputError(
                f"{out} holds other files than a comparison's. Give --out a new folder."
            )
        self.runs: dict[tuple[str, str], Run] = {}
        self._folders: dict[tuple[str, str], str] = {}
        for target, studies in member_studies(study).items():
            for name, dataset in paired_datasets(studies, open_set).items():
                key = (target or dataset.target, name)
                folder = self._folders[key] = "/".join(map(_folder_name, key))
                external = open_external(studies[name], dataset)
                self.runs[key] = Run(
                    dataset, studies[name], out and out / folder, own_models, client, external
                )
        if len({folder.casefold() for folder in self._folders.values()}) < len(self.runs):
            raise InputError("Two targets or sets differ only in case or marks. Rename one.")

    def complete(self) -> Comparison:
        if self.out:
            self.out.mkdir(parents=True, exist_ok=True)
            index = [[*key, folder] for key, folder in self._folders.items()]
            write_text(self.out / INDEX, json.dumps(index, indent=1, ensure_ascii=False))
        comparison = Comparison({key: run.complete() for key, run in self.runs.items()})
        if self.out:
            write_comparison(comparison, self.out, self._folders)
        return comparison


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(path.glob("[!.]*"))


def _folder_name(name: str) -> str:
    return re.sub(r"[^\w ,+=-]+", "_", name).strip()[:100] or "_"
