"""A study's scores, and what they say."""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from braincurves.core.errors import InputError
from braincurves.core.files import replacing, unescaped, write_table, write_text
from braincurves.protocol.intervals import Interval
from braincurves.results.answer import Answer, answer
from braincurves.results.explanations import explanation_table, sufficient_controls
from braincurves.results.forecast import forecast_table, participants_needed
from braincurves.results.migration import from_format_1
from braincurves.results.record import FORMAT_VERSION, RunRecord
from braincurves.results.verdict import families_with_skill, skill, verdict_table

if TYPE_CHECKING:
    import altair as alt

_CONTROL_SCORES = "control_scores.csv"
FURTHER_TABLES = ("features", "importance", "permutations", "external")
_TEXT_COLUMNS = ["model", "params", "at_edge", "cell", "fold_scores", "fold_choice_scores"]


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """A study's scores, and what they say. In a notebook it shows its answer and its curves.

    Attributes
    ----------
    scores : pandas.DataFrame
        A row for each model, training size and split, as in scores.csv.
    run : RunRecord
        The contents of run.json, such as ``n_participants`` and ``notes``.
    n_computed : int
        How many of the fits were computed just now. The others were loaded.
    control_scores : pandas.DataFrame
        The fits behind `explanations`, as in control_scores.csv.
    features : pandas.DataFrame
        Every column of the tables, whether it is a feature and why, as in features.csv.
    importance : pandas.DataFrame
        ``family, feature, importance, low, high``, with each family's largest first.
    permutations : pandas.DataFrame
        ``family, score, p``, if permutations were asked for.
    external : pandas.DataFrame
        ``model, metric, score, low, high``, in the external cohort, if there was one.
    external_predictions : pandas.DataFrame
        Its participants' predictions, as in private/external.csv. `load` leaves this empty.

    Examples
    --------
    >>> import braincurves
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> results = braincurves.learning_curves(X, y, models=["ridge", "krr-rbf"], profile="quick")
    >>> print(results.answer().headline)
    At a training size of 310, linear models predict y with R² ...
    >>> list(results.final_verdict().family)
    ['kernel']
    >>> int(results.forecast().participants.max())
    1768
    >>> list(results.participants_needed(r=0.6))
    ['model', 'participants', 'low', 'high']
    >>> side_by_side = results.plot() | results.plot(forecast=True)
    """

    scores: pd.DataFrame
    run: RunRecord
    n_computed: int = 0
    control_scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    features: pd.DataFrame = field(default_factory=pd.DataFrame)
    importance: pd.DataFrame = field(default_factory=pd.DataFrame)
    permutations: pd.DataFrame = field(default_factory=pd.DataFrame)
    external: pd.DataFrame = field(default_factory=pd.DataFrame)
    external_predictions: pd.DataFrame = field(default_factory=pd.DataFrame)

    def verdict(self) -> pd.DataFrame:
        """Each nonlinear family against the linear one, at each size."""
        return self._verdict.copy()

    def final_verdict(self) -> pd.DataFrame:
        """The rows of `verdict` at the largest size, on which the answer rests."""
        return self._verdict[self._verdict.n_train == self.scores.n_train.max()]

    def explanations(self) -> pd.DataFrame:
        """The gain that is left after each control. Empty unless a family won."""
        return self._explanations.copy()

    def forecast(self) -> pd.DataFrame:
        """Each model's score at up to 4 times the largest size. Empty where that is unsafe."""
        return self._forecast.copy()

    def participants_needed(
        self, *, r: float | None = None, r2: float | None = None, accuracy: float | None = None
    ) -> pd.DataFrame:
        """For each model, the cohort to recruit for one goal, with its 95% interval.

        Parameters
        ----------
        r, r2 : float, optional
            The goal for a continuous target. A correlation is read as its square in R².
        accuracy : float, optional
            The goal for classes, on the run's own plain or balanced accuracy.

        Returns
        -------
        pandas.DataFrame
            ``model, participants, low, high``. Infinity means that the goal may be out of reach.
        """
        return participants_needed(self.scores, self.run, r=r, r2=r2, accuracy=accuracy)

    def answer(self) -> Answer:
        """The verdict and the forecast in plain words."""
        return answer(self)

    @cached_property
    def leads_over_baseline(self) -> dict[str, Interval]:
        """Each family's, at the largest size."""
        return skill(self.scores, self.run)

    @property
    def families_with_skill(self) -> list[str]:
        """Those that clearly beat the baseline at the largest size."""
        return families_with_skill(self.leads_over_baseline)

    @property
    def network_profile(self) -> str | None:
        """The profile that the networks had, if there were any."""
        if not (self.scores.family == "deep").any():
            return None
        return self.run.options.get("network_profile") or self.run.options["profile"]

    def profiles(self) -> str:
        """Such as 'standard profile, with networks at quick'."""
        profile, networks = self.run.options["profile"], self.network_profile
        differs = networks not in (None, profile)
        return f"{profile} profile" + (f", with networks at {networks}" if differs else "")

    def plot(
        self, *, forecast: bool = False, title: str | None = None, **options: Any
    ) -> "alt.LayerChart":  # noqa: UP037
        """The learning curves.

        Parameters
        ----------
        forecast : bool, default False
            Whether to continue each curve to four times the largest size.
        title : str, optional
            In place of the target's name.
        **options
            ``by="model"`` draws each model, and not each family's best. ``published`` is a table of
            ``model, n_train, score, deviation`` to mark on that chart.

        Returns
        -------
        altair.LayerChart
            Two of them combine with ``|`` or ``&``.
        """
        from braincurves.charts import curves

        return curves(self, forecast=forecast, title=title, **options)

    @cached_property
    def _verdict(self) -> pd.DataFrame:
        margin = self.run.options["margin"]
        table = verdict_table(self.scores, self.run, margin, self.families_with_skill)
        table["explained_by"] = ""
        wins = table[(table.verdict == "better") & (table.n_train == self.scores.n_train.max())]
        for row in wins.itertuples():
            own = self._explanations[self._explanations.family == row.family]
            names = sufficient_controls(own, row.difference, margin)
            table.loc[row.Index, "explained_by"] = ",".join(names)
        return table

    @cached_property
    def _explanations(self) -> pd.DataFrame:
        return explanation_table(self.scores, self.control_scores, self.run)

    @cached_property
    def _forecast(self) -> pd.DataFrame:
        return forecast_table(self.scores, self.run)

    def __repr__(self) -> str:
        return "\n".join([str(self.answer()), *self.run.main_notes])

    def _ipython_display_(self) -> None:
        from braincurves.charts import show

        show(self)


def save_scores(results: Results, folder: Path) -> None:
    """Write the files from which everything else that is shared can be made again."""
    # run.json replaces the last run's only when all are written, as on a disk that fills.
    with replacing(folder / "run.json") as record:
        write_text(record, results.run.model_dump_json(indent=2) + "\n")
        if results.control_scores.empty:
            (folder / _CONTROL_SCORES).unlink(missing_ok=True)
        else:
            write_table(folder / _CONTROL_SCORES, results.control_scores)
        write_table(folder / "scores.csv", results.scores)


def save_tables(results: Results, folder: Path) -> None:
    """Those that need the data, and so cannot be made again from the scores."""
    for name in FURTHER_TABLES:
        if (table := getattr(results, name)).empty:
            (folder / f"{name}.csv").unlink(missing_ok=True)
        else:
            write_table(folder / f"{name}.csv", table)


def _read_tables(folder: Path) -> dict[str, pd.DataFrame]:
    text = dict.fromkeys(["table", "column", "feature", "model"], str)
    return {
        name: unescaped(pd.read_csv(path, dtype=text, keep_default_na=False, na_values=[""]))
        for name in FURTHER_TABLES
        if (path := folder / f"{name}.csv").exists()
    }


def _read_scores(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=dict.fromkeys(_TEXT_COLUMNS, str)).fillna({"at_edge": ""})
    # A list that starts with a minus sign was escaped for spreadsheets.
    lists = table.filter(like="fold_")
    return table.assign(**{name: lists[name].str.removeprefix("'") for name in lists})


def load(folder: str | os.PathLike[str]) -> Results:
    """Read a run's folder back. A folder of any released version opens.

    Parameters
    ----------
    folder : str or path
        What ``out`` or ``--out`` named.

    Returns
    -------
    Results

    Examples
    --------
    >>> import braincurves
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> first = braincurves.learning_curves(X, y, models="ridge", sizes=100, out="diabetes")
    >>> braincurves.load("diabetes").run.n_participants
    442
    """
    folder = Path(folder).expanduser()
    if (folder / "comparison.csv").exists():
        raise InputError(
            f"{folder} holds several runs. Name one, as in {folder / 'TARGET' / 'SET'}."
        )
    try:
        record = json.loads((folder / "run.json").read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} was written by a newer braincurves. Upgrade to open it.")
        scores = _read_scores(folder / "scores.csv")
        if record["format_version"] == 1:
            record, scores = from_format_1(record, scores)
        run = RunRecord(**record)
        # The names come from run.json, as a table's are escaped for spreadsheets.
        names = {"dataset": run.dataset, "representation": run.representation}
        controls = pd.DataFrame()
        if (folder / _CONTROL_SCORES).exists():
            controls = _read_scores(folder / _CONTROL_SCORES).assign(**names)
        return Results(scores.assign(**names), run, 0, controls, **_read_tables(folder))
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = "is not a finished run" if isinstance(error, OSError) else "has a damaged file"
        raise InputError(
            f"{folder} {cause} ({type(error).__name__} on run.json or scores.csv). "
            f"Run 'braincurves run ... --out {folder}': it keeps any finished fits."
        ) from error
