"""The book's findings in a few paragraphs, for its front page and its discussion.

An interpretation is said only while the condition beside it holds.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from braincurves.book import names
from braincurves.book.chapter import Chapter
from braincurves.book.claims import Ledger
from braincurves.book.claims.page import in_numbers
from braincurves.book.claims.rules import FAILS, HOLDS, NOT_RUN, ON_SAME_DATA, ON_STAND_IN
from braincurves.book.controls import PooledGain, after_controls, merged_in_words
from braincurves.book.gains import Gains, amount, prediction_in_words, still_rising
from braincurves.book.prose import escaped
from braincurves.core.errors import joined
from braincurves.results.answer import FAMILY_NAMES
from braincurves.results.results import Results

_SMALL_GAIN = 0.05
_NOT_BRAINS = {"digits": "handwritten digits", "clothing": "photos of clothing"}


@dataclass(frozen=True)
class Findings:
    reference: dict[str, Results]
    apart: dict[str, Results]
    """Age in cohorts that share nobody."""
    rbc: dict[tuple[str, str], Results]
    """By target and measure, adjusted for site."""
    twins: dict[str, Results]
    """Age in QTIM, by how it was split."""
    lifespan: dict[str, Results]
    """Four cohorts merged, by target."""
    intelligence: Results | None

    @property
    def studies(self) -> dict[object, Results]:
        return dict([*self.reference.items(), *self.apart.items(), *self.rbc.items()])

    @property
    def pooled(self) -> PooledGain | None:
        return PooledGain.of(after_controls(self.apart, pool=True))

    @property
    def _is_little(self) -> bool:
        gains, pooled = Gains.of(self.rbc), self.pooled
        return bool(gains and gains.largest < _SMALL_GAIN and pooled and pooled.is_explained)

    @property
    def answer(self) -> str:
        if self._is_little:
            return (
                "Hardly, on brain measures from a few thousand people. Nonlinear models predict "
                "age better, but linear ones catch up once we add curves and adjust for site."
            )
        return Gains.of(self.rbc).in_short("on brain measures")

    @property
    def advice(self) -> str:
        if self._is_little:
            return (
                "On regional brain measures, start linear, and doubt a nonlinear win until "
                "simple curvature and the site are ruled out."
            )
        return "Whether a nonlinear model pays depends on the cohort, so test it on yours."

    @property
    def overview(self) -> Gains:
        """The reference data, age before and after the controls, and RBC's largest gains."""
        parts = [Gains.of(self.reference).rows.replace({"label": _NOT_BRAINS})]
        if pooled := self.pooled:
            rows = {
                "Brains: age, unadjusted": pooled.before,
                "Brains: age, controlled": pooled.after,
            }
            estimates = pd.DataFrame(rows.values(), columns=["difference", "low", "high"])
            parts.append(estimates.assign(label=list(rows), family="kernel"))
        youth = Gains.of(self.rbc).rows
        is_largest = youth.difference == youth.groupby(["panel", "family"]).difference.transform(
            "max"
        )
        youth = youth[is_largest].replace({"panel": {"the p-factor": "symptoms"}})
        parts.append(youth.assign(label=youth.panel.map("Youth: {}".format)))
        return Gains(pd.concat(parts).assign(panel=""))

    def paragraphs(self) -> Iterator[str]:
        known = Gains.of(self.reference)
        if known.always_win:
            yield (
                "**Our comparison can detect a win.** On data that are not brains, namely "
                "[handwritten digits, clothing and superconductors](reference_images.ipynb), every "
                f"kind of nonlinear model beats linear ones, by {known.in_units}."
            )
        elif known:
            yield f"**On [reference data](reference_images.ipynb).** {known.in_words()}"
        if pooled := self.pooled:
            yield self._age_in_words(pooled)
        if gains := Gains.of(self.rbc):
            yield self._rbc_in_words(gains)
        if wins := Gains.of(self.lifespan).where(label="classes").wins:
            families = joined(FAMILY_NAMES[family] for family in wins.rows.family)
            yield (
                "**One win may be due to site, but we could not check.** In [merged cohorts of all "
                f"ages](brain_measures.ipynb#across-the-whole-lifespan), {families} sorted people "
                f"by sex and age group more accurately, by {wins.span}. Few sites there have "
                "people of every age group, so we cannot separate a person's group from their site."
            )
        if is_tipped_by_leak(twins := Gains.of(self.twins)):
            careful, *careless = twins.where(family="kernel").rows.difference
            yield (
                "**A careless split can tip a verdict.** [In real twins](twins.ipynb), kernel "
                "models clearly won at predicting age only when relatives or rescans were allowed "
                "into both the training set and the test set. Their gain then went from "
                f"{amount(careful)} to as much as {amount(max(careless))}."
            )
        ages = {measure: each for (target, measure), each in self.rbc.items() if target == "age"}
        if rising := still_rising(ages):
            yield f"**In RBC, more participants help to predict age.** {rising}"
        if self.intelligence:
            what = "IQ after adjusting for site, sex, age and head size"
            words = prediction_in_words(self.intelligence, "Regional volumes", what)
            yield f"**[Intelligence](intelligence.ipynb).** {words}"

    def _age_in_words(self, pooled: PooledGain) -> str:
        opening, merged = "**On age.**", ""
        if pooled.is_explained:
            opening = (
                "**Simple controls remove the wins on age.** The brain does not change at a steady "
                "rate, and sites recruit people of different ages."
            )
        if words := merged_in_words(self.lifespan.get("age")):
            merged = f"In one sample that runs from childhood to old age, {words} "
        return f"{opening} {pooled} {merged}[See each cohort](cohorts.ipynb)."

    def _rbc_in_words(self, gains: Gains) -> str:
        people = max(each.run.n_participants for each in self.rbc.values())
        little = ", there is little to gain" if gains.largest < _SMALL_GAIN else ""
        opening = (
            f"**In a large cohort of youth{little}.** "
            f"The Reproducible Brain Charts (RBC) have up to {people:,} children and young adults. "
            "We predicted [their age, sex and psychiatric symptoms](simpler_targets.ipynb) from "
            "cortical area, volume, thickness and connectivity, adjusted for site."
        )
        if not (wins := gains.wins):
            return f"{opening} No nonlinear model clearly won, and any gain is under {gains.bound}."
        where = joined(
            f"{target} from {Gains(rows).labels}"
            for target, rows in wins.rows.groupby("panel", sort=False)
        )
        curves = wins.rows.explained_by.fillna("").astype(bool).all()
        rest = " Most of each goes when we add simple curves to the linear model." if curves else ""
        return f"{opening} The only clear gains, of {wins.span}, are for {where}.{rest}"


def gather(chapter: Chapter) -> Findings:
    def some(wanted: dict) -> dict:
        found = chapter.studies(wanted.values())
        return {label: found[name] for label, name in wanted.items() if name in found}

    rbc = {
        (words, measure): name
        for target, words in names.TARGETS.items()
        for measure, name in names.rbc(target).items()
    }
    twins = {way: f"qtim-age{ending}" for way, ending in names.TWIN_SPLITS.items()}
    lifespan = some({target: f"lifespan-{target}" for target in ("age", "classes")})
    intelligence = some({"iq": "abide-iq-residual"}).get("iq")
    reference, apart = some(names.REFERENCE), some(names.SEPARATE_COHORTS)
    return Findings(reference, apart, some(rbc), some(twins), lifespan, intelligence)


def is_tipped_by_leak(twins: Gains) -> bool:
    """Whether kernels win only where families are split."""
    kernels = twins.where(family="kernel")
    return kernels.where(label=next(iter(names.TWIN_SPLITS))).never_win and bool(kernels.wins)


def papers_in_words(ledger: Ledger) -> str:
    """The main claims, gathered by what became of them."""
    headings = {
        ON_SAME_DATA[HOLDS]: "On the paper's own data, we found the same:",
        ON_SAME_DATA[FAILS]: "On the paper's own data, we found otherwise:",
        ON_STAND_IN[HOLDS]: "In the open cohorts, we found the same:",
        ON_STAND_IN[FAILS]: "In at least one open cohort, we found otherwise:",
    }
    claims = ledger.claims[ledger.claims.main]
    checks = ledger.rows.groupby("id")
    headings |= {
        "": "Our data cannot settle the following:",
        NOT_RUN: "We did not run the following:",
    }
    outcome = claims.status.map(headings).fillna(headings[""])
    groups = claims.groupby(pd.Categorical(outcome, list(headings.values())), observed=True)
    return "\n\n".join(
        f"{heading}\n\n"
        + "\n".join(
            f"- **{escaped(row.claim)}** ({row.paper}) {in_numbers(checks.get_group(row.id))}"
            for row in rows.itertuples()
        )
        for heading, rows in groups
    )
