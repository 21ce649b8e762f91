"""What is left of a family's gain after each control, cohort by cohort and pooled."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from braincurves.book.gains import Gains, amount
from braincurves.core.errors import joined
from braincurves.protocol.intervals import Interval
from braincurves.results.answer import FAMILY_NAMES, gains_left, signed_interval
from braincurves.results.explanations import ALL
from braincurves.results.pooling import pooled
from braincurves.results.results import Results
from braincurves.results.verdict import judge

POOLED, NO_CONTROL = "Average", "none"
_PANELS = {
    NO_CONTROL: "No control",
    "curved target": "Curved target",
    "curved measures": "Curved measures",
    "site": "Adjusted for site",
    ALL: "All controls",
}
_ESTIMATE = ["difference", "low", "high"]


def after_controls(
    studies: Mapping[str, Results], pool: bool = False, family: str = "kernel"
) -> Gains:
    """A panel for each control. A cohort with no sites keeps its plain gain within sites. With
    `pool`, which is for cohorts that share nobody, each panel ends with their pooled gain."""
    found: dict[str, dict[str, Interval]] = {control: {} for control in _PANELS}
    for label, results in studies.items():
        plain = results.final_verdict().assign(control=NO_CONTROL)
        left = pd.concat([plain, results.explanations()]).query("family == @family")
        own = {
            row.control: Interval(row.difference, row.low, row.high) for row in left.itertuples()
        }
        for control, gain in ({"site": own[NO_CONTROL]} | own).items() if len(own) > 1 else ():
            found[control][label] = gain
    for cohorts in found.values() if pool else ():
        if len(cohorts) > 1:
            cohorts[POOLED] = pooled(list(cohorts.values()))
    rows = [
        (control, label, family, *gain, judge(gain, 0))
        for control, cohorts in found.items()
        for label, gain in cohorts.items()
    ]
    return Gains(pd.DataFrame(rows, columns=["panel", "label", "family", *_ESTIMATE, "verdict"]))


def merged_in_words(results: Results | None) -> str:
    """The end of a sentence, on one study before and after all the controls."""
    gains = after_controls({"": results} if results else {}).rows.set_index("panel").difference
    if ALL not in gains:
        return ""
    return (
        "curves and the adjustment for site together take the gain of kernel models from "
        f"{amount(gains[NO_CONTROL])} to {amount(gains[ALL])}."
    )


def wins_in_words(results: Results) -> str:
    """A sentence for each family that won, on what each control leaves of its gain."""
    left = results.explanations().query("control != @ALL")
    won = left[left.family.isin(Gains.of({"": results}).wins.rows.family)]
    return " ".join(
        f"The gain of {FAMILY_NAMES[family]} is {joined(gains_left(own))}."
        for family, own in won.groupby("family", sort=False)
    )


def in_panels(gains: Gains) -> Gains:
    """With the controls named for a chart."""
    return Gains(gains.rows.assign(panel=gains.rows.panel.map(_PANELS)))


def in_rows(gains: Gains) -> Gains:
    """For a chart with a row for each control, and a panel for each study."""
    return Gains(in_panels(gains).rows.rename(columns={"panel": "label", "label": "panel"}))


@dataclass(frozen=True)
class PooledGain:
    """Before and after all the controls."""

    before: Interval
    after: Interval
    n_cohorts: int

    @classmethod
    def of(cls, gains: Gains) -> PooledGain | None:
        rows = gains.where(label=POOLED).rows.set_index("panel")[_ESTIMATE]
        if not {NO_CONTROL, ALL} <= set(rows.index):
            return None
        n_cohorts = gains.rows.label.nunique() - 1
        return cls(Interval(*rows.loc[NO_CONTROL]), Interval(*rows.loc[ALL]), n_cohorts)

    @property
    def is_explained(self) -> bool:
        """Whether the controls leave under half of a clear gain, and rule out the whole of it."""
        whole, left = self.before, self.after
        return whole.low > 0 >= left.low and left.mean < whole.mean / 2 and left.high < whole.mean

    def __str__(self) -> str:
        return (
            f"Averaged over {self.n_cohorts} cohorts, the gain of kernel models in predicting age "
            f"is {signed_interval(*self.before, '95% interval ')} in R². Once linear models may "
            "follow simple curves, and we adjust for site wherever it is known, the gain is "
            f"{signed_interval(*self.after)}."
        )
