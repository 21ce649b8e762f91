"""The ledger: every claim in the two papers' results, with a status computed from ours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from braincurves.book.claims import guerdan_claims, schulz_brains, schulz_reference
from braincurves.book.claims.rules import Section, judge_claims
from braincurves.results.results import Results

SCHULZ, GUERDAN = schulz_reference.PAPER, guerdan_claims.PAPER
_FIGURES_FIRST = {"Conclusions": "", "60,000 digits": " "}
SECTIONS = [
    *sorted(
        [*schulz_reference.SECTIONS, *schulz_brains.SECTIONS],
        key=lambda section: _FIGURES_FIRST.get(section.figure, section.figure),
    ),
    *guerdan_claims.SECTIONS,
]


@dataclass(frozen=True)
class Ledger:
    rows: pd.DataFrame
    """As `judge_claims` gives them."""
    studies: dict[str, Results]

    @property
    def claims(self) -> pd.DataFrame:
        """A row for each claim."""
        return self.rows.drop_duplicates("id")

    def where(self, condition: str) -> Ledger:
        return replace(self, rows=self.rows.query(condition))

    def part(self, paper: str, figure: str) -> Ledger:
        return self.where(f"paper == {paper!r} and figure == {figure!r}")


def study_names() -> list[str]:
    checks = (check for section in SECTIONS for claim in section.claims for check in claim.checks)
    return list(dict.fromkeys(score.study for check in checks for score in check.quantity.weights))


def make_ledger(studies: dict[str, Results], sections: Sequence[Section] = SECTIONS) -> Ledger:
    return Ledger(judge_claims(sections, studies), studies)
