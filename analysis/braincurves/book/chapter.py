"""What the book's notebooks call: studies under their parameters, and figures that say whose."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from braincurves.api import learning_curves
from braincurves.book import charts, stored
from braincurves.book.gains import Gains, Studies, linear_scores
from braincurves.book.prose import say
from braincurves.charts.style import haste
from braincurves.core.contract import FAMILIES
from braincurves.core.errors import capitalised, joined
from braincurves.core.study import make_study
from braincurves.data.catalog import CATALOG
from braincurves.models.registry import MODELS, choose_models, suited_models
from braincurves.results.comparison import Comparison
from braincurves.results.results import Results

_NOT_BRAINS = ("mnist", "fashion", "superconductivity")


@dataclass
class Chapter:
    """The parameters that every notebook takes. `None` leaves a study's own setting."""

    profile: str | None
    models: Any
    sizes: Any
    splits: int | None
    seed: int
    recompute: bool
    stands_in_for: str = ""
    """The restricted cohort that the paper used, which each open cohort's figure then names."""
    _used: list[Results] = field(default_factory=list)

    def study(self, name: str, **changes: Any) -> Results:
        """A study of notebooks/studies.yml, from results/ as far as it is there."""
        options = self._options()
        if stored.defined_study(name).splits == 1:  # a check at one size keeps its models and split
            options = {"seed": self.seed}
        elif self.models and (known := stored.stored_results(name)):
            # One list serves a chapter's classifiers and its regressors.
            unsuited = MODELS.keys() - {m.name for m in choose_models(FAMILIES, known.run)}
            unsuited -= {m.name for m in suited_models(known.run) if not m.in_family_by_default}
            asked = make_study(models=self.models).models
            options["models"] = ["baseline", *(m for m in asked if m not in unsuited)]
        profile = self.profile or changes.get("profile")
        options = changes | options | {"profile": profile, "network_profile": profile}
        study = stored.defined_study(name, **options)
        return self._count(stored.obtain(name, study, self.recompute))

    def labelled(self, names: Mapping[Any, str]) -> dict[Any, Results]:
        return {label: self.study(name) for label, name in names.items()}

    def studies(self, names: Iterable[str]) -> dict[str, Results]:
        """Many studies, each with only those of its own models and sizes that are asked for.

        No one list of sizes suits both 181 people and 9,300 images, and a study that has none of
        them is left out.
        """
        asked = make_study(models=self.models or "baseline", sizes=self.sizes or ())
        studies = {}
        for name in dict.fromkeys(names):
            own = self
            if (self.models or self.sizes) and (known := stored.stored_results(name)):
                cells = known.scores[known.scores.model != "baseline"]
                if self.models:
                    cells = cells[cells.model.isin(asked.models) | cells.family.isin(asked.models)]
                if self.sizes:
                    cells = cells[cells.n_train.isin(asked.sizes)]
                if cells.empty:
                    continue
                models, sizes = cells.model.unique().tolist(), cells.n_train.unique().tolist()
                own = replace(self, models=models, sizes=sizes)  # shares our count of cells
            studies[name] = own.study(name)
        return studies

    def comparison(self, name: str) -> Comparison:
        """A study of notebooks/studies.yml that has feature sets."""
        return Comparison({key: self.study(run) for key, run in stored.members(name).items()})

    def train(self, X: Any, y: Any = None, **options: Any) -> Results:
        """Learning curves computed now, under the chapter's parameters."""
        return self._count(learning_curves(X, y, **options | self._options()))

    def curves(self, results: Results, caption: str, **options: Any) -> None:
        charts.figure(
            charts.curves(results, **options),
            f"{caption} {self._stand_ins([results])}",
            alt=f"{caption} {results.answer().headline}",
            by_model=charts.curves(results, by="model", **options),
        )

    def panels(
        self, studies: Mapping[str, Results], title: str, caption: str, **by_model: Any
    ) -> None:
        """Learning curves side by side."""
        note = self._note(studies)
        named = {capitalised(label): results for label, results in studies.items()}
        charts.figure(
            charts.panels(named, title, note),
            caption,
            alt=f"{title}. {linear_scores(studies, 'for')} {Gains.of(studies).in_words('for')}",
            by_model=charts.panels(named, title, note, "model", **by_model),
        )

    def forest(
        self, gains: Gains, studies: Studies, title: str, caption: str, axis: str = "Gain"
    ) -> None:
        """`studies` are those that the gains come from."""
        if gains:
            rows = gains.rows.itertuples()
            alt = "; ".join(f"{r.panel} {r.label}, {r.family}: {r.difference:z.3f}" for r in rows)
            chart = charts.forest(gains.rows, title, axis, self._note(studies))
            charts.figure(chart, caption, alt=f"{title}. {alt}.")

    def verdicts(self, studies: Studies, title: str) -> Gains:
        """Show the gains of these studies, and return them."""
        gains = Gains.of(studies)
        caption = (
            "Each nonlinear family's score minus that of linear models, at the largest training "
            "size. To the right of zero, the nonlinear family is ahead."
        )
        self.forest(gains, studies, title, caption, "Gain over linear")
        return gains

    def close(self, notebook: str) -> None:
        """Say where the chapter's scores came from, and how to make them again."""
        n_fits = len({fit for results in self._used for fit in results.scores.cell})
        source = f"This page rests on {n_fits:,} fitted models. " if n_fits else ""
        say(
            f"{source}To run it again with another seed or other models, see "
            f"[Rerunning the book](../book/manual/book.md). The page's name is `{notebook}`."
        )

    def _options(self) -> dict[str, Any]:
        names = ("profile", "models", "sizes", "splits", "seed")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def _count(self, results: Results) -> Results:
        self._used.append(results)
        return results

    def _note(self, studies: Studies) -> str:
        first = next(iter(studies.values())).run
        cohort = self._stand_ins(studies.values())
        if self.stands_in_for and first.dataset not in CATALOG:  # the paper's own files were given
            cohort = f"{self.stands_in_for}, {first.n_participants:,} people."
        return cohort + haste(*studies.values())

    def _stand_ins(self, studies: Iterable[Results]) -> str:
        cohorts: dict[str, set[int]] = {}
        for run in (results.run for results in studies):
            if run.dataset in CATALOG and run.dataset not in _NOT_BRAINS:
                name = CATALOG[run.dataset].title.partition(",")[0]
                cohorts.setdefault(name, set()).add(run.n_participants)
        if not cohorts or not self.stands_in_for:
            return ""
        if len(cohorts) > 3:
            return f"Open cohorts stand in for {self.stands_in_for}."
        counts = (
            f"{name} ({' to '.join(dict.fromkeys([f'{min(n):,}', f'{max(n):,}']))} people)"
            for name, n in cohorts.items()
        )
        return f"Stand-in for {self.stands_in_for}: {joined(counts)}."


def uk_biobank(files: Sequence[str], withdrawn: Sequence[str], **options: Any) -> dict[str, Any]:
    """Changes that put a study on UK Biobank's files under the published protocol, if given."""
    if not files:
        return {}
    protocol = {"profile": "paper", "pool": 9300, "holdout": 650, "sizes": ()}
    return {"data": files, "exclude_ids": withdrawn, **protocol, **options}
