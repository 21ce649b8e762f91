"""The discussion's sentences, in Markdown. Each is computed, so that none outlives its numbers."""

from collections.abc import Mapping

import pandas as pd

from braincurves.book import guerdan
from braincurves.book.claims import Ledger
from braincurves.book.claims.quantities import describe, site_score
from braincurves.book.claims.rules import FAILS, ON_SAME_DATA, ON_STAND_IN
from braincurves.book.prose import escaped
from braincurves.core.errors import joined
from braincurves.protocol.intervals import LEVEL
from braincurves.results.answer import FAMILY_NAMES, signed_interval
from braincurves.results.results import Results
from braincurves.results.verdict import last_doubling

Studies = Mapping[str, Results]
_SMALL_COHORT = 500


def verdicts(studies: Studies) -> pd.DataFrame:
    """A row for each study and nonlinear family, at the study's largest size."""
    rows = [
        {"study": name, "label": describe(results), **row}
        for name, results in studies.items()
        for row in results.final_verdict().to_dict("records")
    ]
    columns = "study label family n_train difference low high verdict explained_by"
    return pd.DataFrame(rows, columns=columns.split())


def overview(studies: Studies) -> str:
    """How often a nonlinear family is ahead, where site could be the reason and where not."""
    found = verdicts(studies)
    by_site = found.study.isin([name for name, results in studies.items() if site_score(results)])
    cases = {
        "Where site alone predicts the target": found[by_site],
        "Where site is taken out, or is not seen to predict it": found[~by_site],
    }
    return " ".join(
        f"{case}, a nonlinear family is ahead in {(rows.verdict == 'better').sum()} of "
        f"{len(rows)} comparisons, whose median training size is {rows.n_train.median():,.0f}."
        for case, rows in cases.items()
        if len(rows)
    )


def abstract(reference: Studies, brains: Studies, intelligence: Studies) -> str:
    """The paragraphs of results and conclusion."""
    known, found = verdicts(reference), verdicts(brains)
    if known.empty or found.empty:
        return "**Results.** These parameters give no verdict."
    ahead = found[found.verdict == "better"]
    by_site = ahead[[site_score(brains[name]) is not None for name in ahead.study]]
    twins = ahead.assign(study=ahead.study + "-beyond-site")[["study", "family"]].merge(found)
    n_survivors = (twins.verdict == "better").sum()
    results = (
        f"On digits, clothing and superconductors, a nonlinear family beats linear models in "
        f"{(known.verdict == 'better').sum()} of {len(known)} comparisons. On the age and sex of "
        f"brains it does so in {len(ahead)} of {len(found)}, and "
        f"{(found.verdict == 'inconclusive').sum()} are inconclusive."
    )
    if len(ahead):
        results += (
            f" Site alone predicts the target in {len(by_site)} of those {len(ahead)} wins. We "
            f"repeated {len(twins)} within sites, and {n_survivors or 'none'} "
            "could still be told from zero."
        )
    if intelligence:
        errors = guerdan.error_table(intelligence).query("model != 'baseline'")
        results += (
            " Of the error in intelligence, beyond site, sex, age and head size, the best of "
            f"{len(errors)} models on region volumes removes {errors.gain.max():z.1%}."
        )
    if ahead.empty:
        conclusion = "we find no gain from nonlinear models"
    elif len(by_site) == len(ahead) and len(twins) and not n_survivors:
        conclusion = "nonlinear models win only where the site, or the ages that it recruited, "
        conclusion += "could be the reason"
    else:
        conclusion = "nonlinear models have gains that we cannot put down to site"
    return (
        f"**Results.** {results}\n\n**Conclusion.** In open cohorts, with up to "
        f"{found.n_train.max():,} brains to train on, {conclusion}. That does not show that linear "
        f"models suffice, since a small gain would go unseen. {resolution(brains)}"
    )


def still_rising(studies: Studies) -> str:
    steps = [last_doubling(results.scores, results.run) for results in studies.values()]
    rises = [step[2].low > 0 for step in steps if step]
    if not rises:
        return ""
    return f"The linear curve still clearly rises in {sum(rises)} of {len(rises)} studies."


def wins(studies: Studies) -> str:
    """Where a nonlinear family is ahead, largest lead first."""
    found = verdicts(studies)
    ahead = found[found.verdict == "better"].sort_values("difference", ascending=False)
    if found.empty:
        return "These parameters give no verdict."
    if ahead.empty:
        return f"No nonlinear family is ahead in any of {len(found)} comparisons."
    lines = [
        f"- {escaped(row.label)}: {FAMILY_NAMES[row.family]}, by "
        f"{signed_interval(row.difference, row.low, row.high)} at {row.n_train:,}."
        + (f" Explained by: {row.explained_by.replace(',', ' or ')}." if row.explained_by else "")
        + (f" Site alone scores {site:.2f}." if (site := site_score(studies[row.study])) else "")
        for row in ahead.itertuples()
    ]
    heading = (
        f"A nonlinear family is ahead in {len(ahead)} of {len(found)} comparisons. With no true "
        f"difference anywhere, chance would give about {(1 - LEVEL) / 2 * len(found):.1f}.\n"
    )
    return "\n".join([heading, *lines])


def after_site(studies: Studies) -> str:
    """What becomes of the kernels' leads in studies that have a twin named NAME-beyond-site."""
    kernels = verdicts(studies).query("family == 'kernel'").set_index("study")
    lines = []
    for name, before in kernels[kernels.verdict == "better"].iterrows():
        if (twin := f"{name}-beyond-site") in kernels.index:
            after = kernels.loc[twin]
            fate = "can no longer be told from zero"
            fate = {"better": "survives", "worse": "turns into a loss"}.get(after.verdict, fate)
            interval = signed_interval(after.difference, after.low, after.high)
            lines.append(f"- {escaped(before.label)}: the lead {fate}, at {interval}.")
    if not lines:
        return "No lead of kernels was measured both with and without site."
    return "\n".join(["Within sites:\n", *lines])


def resolution(studies: Studies) -> str:
    """How large a gain the cohorts could have missed."""
    kernels = verdicts(studies).query("family == 'kernel'")
    half_widths, is_small = (kernels.high - kernels.low) / 2, kernels.n_train < _SMALL_COHORT
    parts = [
        f"±{half_widths[rows].median():.3f} with {size} training rows"
        for size, rows in (
            (f"under {_SMALL_COHORT}", is_small),
            (f"{_SMALL_COHORT} or more", ~is_small),
        )
        if rows.any()
    ]
    if not parts:
        return "These parameters give no interval for a kernel's gain."
    return f"The median interval of a kernel's gain is {joined(parts)}."


def networks(studies: Studies) -> str:
    """How much data the networks had."""
    deep = [results for results in studies.values() if (results.scores.family == "deep").any()]
    if not deep:
        return "This page has no network on brains."
    largest = max(results.scores.n_train.max() for results in deep)
    sentence = f"Our networks saw at most {largest:,} brains"
    if on_images := [r.scores.n_train.max() for r in deep if r.run.image_shape]:
        sentence += f", and those on images at most {max(on_images):,}"
    return f"{sentence}."


def quick_networks(studies: Studies) -> str:
    quick = sum(results.network_profile == "quick" for results in studies.values())
    return f"In {quick} of these studies the networks ran only at the `quick` profile." * (
        quick > 0
    )


def statuses(ledger: Ledger) -> str:
    """A list of the claims, each with its status and its number in the ledger."""
    return "\n".join(
        f"- {escaped(row.claim)} **{row.status.capitalize()}** ({row.id})."
        for row in ledger.claims.itertuples()
    )


def disagreements(ledger: Ledger) -> str:
    """The claims that our results go against, with the measurements that do so."""
    against = [ON_SAME_DATA[FAILS], ON_STAND_IN[FAILS]]
    rows = ledger.rows[ledger.rows.status.isin(against) & (ledger.rows.outcome == FAILS)]
    lines = []
    for row in rows.drop_duplicates("id").itertuples():
        found = f"{escaped(row.measured)} is {row.ours:+.2f} points".replace(" -", " −")
        if pd.notna(row.published):
            found = f"{row.ours:.2f} here, and {row.published:.2f} in the paper"
        lines.append(
            f"- {escaped(row.claim)} *{row.status.capitalize()}* ({row.id}, {row.figure}): {found}."
        )
    if not lines:
        return "No further claim differs or is contradicted."
    return "\n".join(["Our results go against these:\n", *lines])
