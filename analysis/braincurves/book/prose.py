"""The computed sentences, tables and pictures of a chapter's page."""

import re
from base64 import b64encode
from collections.abc import Mapping
from html import escape

import pandas as pd
from IPython.display import HTML, Markdown, display

from braincurves.book import stored
from braincurves.core.errors import joined
from braincurves.core.scoring import METRIC_LABELS
from braincurves.protocol.intervals import Interval
from braincurves.results.answer import FAMILY_NAMES, signed_interval
from braincurves.results.pooling import pooled
from braincurves.results.results import Results
from braincurves.results.scores import split_scores

_OUTCOMES = {
    "better": "beat linear models",
    "worse": "lose to linear models",
    "equivalent": "tie with linear models",
    "inconclusive": "are inconclusive",
    "no skill": "do not clearly beat the baseline",
}


def say(markdown: str) -> None:
    display(Markdown(markdown))


def escaped(text: str) -> str:
    """Text that stays text in Markdown."""
    return re.sub(r"([\\`*_{}\[\]<>#|$&~])", r"\\\1", text)


def tell(results: Results, outlook: bool = False) -> None:
    """The answer in words."""
    answer = results.answer()
    say(f"**{escaped(answer.verdict)}** {escaped(' '.join([answer.caution, *answer.details]))}")
    if outlook:
        say(escaped(" ".join(answer.outlook)))


def table(frame: pd.DataFrame, digits: int = 3) -> None:
    number = f"{{:z.{digits}f}}".format
    display(
        HTML(frame.to_html(index=False, border=0, justify="left", na_rep="", float_format=number))
    )


def picture(name: str, caption: str) -> None:
    """One of results/figures, with its credit."""
    from braincurves.book.figures import FIGURES

    png = (stored.book_root() / "results" / "figures" / f"{name}.png").read_bytes()
    address = f"data:image/png;base64,{b64encode(png).decode()}"
    display(
        HTML(
            f'<figure><img src="{address}" alt="{escape(caption)}" style="max-width: 100%">'
            f"<figcaption>{escape(caption)} <small>{escape(FIGURES[name].credit)}</small>"
            "</figcaption></figure>"
        )
    )


def summary(studies: Mapping[str, Results]) -> pd.DataFrame:
    """A row for each study and nonlinear family, at the largest size."""
    rows = []
    for label, results in studies.items():
        largest = results.scores.n_train.max()
        best = split_scores(results.scores).loc[largest].mean()
        for row in results.final_verdict().itertuples():
            rows.append(
                {
                    "study": label,
                    "training size": f"{largest:,}",
                    "linear score": f"{best['linear']:z.3f} {METRIC_LABELS[results.run.metric]}",
                    "against": FAMILY_NAMES[row.family],
                    "gain": signed_interval(row.difference, row.low, row.high),
                    "verdict": row.verdict,
                    "explained by": row.explained_by.replace(",", " or "),
                }
            )
    return pd.DataFrame(rows)


def tally(studies: Mapping[str, Results]) -> str:
    """A sentence for each nonlinear family on how its verdicts came out."""
    rows = summary(studies)
    if rows.empty:
        return "These parameters give no verdict."
    sentences = []
    for family, verdicts in rows.groupby("against", sort=False).verdict:
        counts = [
            f"{_OUTCOMES[verdict]} in {n} of {len(verdicts)}"
            for verdict, n in verdicts.value_counts().items()
        ]
        sentences.append(f"{str(family).capitalize()} {joined(counts)}.")
    return " ".join(sentences)


def pooled_gains(studies: Mapping[str, Results], family: str) -> pd.DataFrame:
    """A family's gain in cohorts that share nobody, and their pooled gain, after each control."""
    gains: dict[str, dict[str, Interval]] = {}
    for results in studies.values():
        plain_gain = results.final_verdict().assign(control="none")
        rows = pd.concat([plain_gain, results.explanations()]).query("family == @family")
        left = {
            row.control: Interval(row.difference, row.low, row.high) for row in rows.itertuples()
        }
        if len(left) > 1:
            left.setdefault("site", left["none"])
            for control, interval in left.items():
                gains.setdefault(control, {})[results.run.dataset] = interval
    return pd.DataFrame(
        {
            "control": control,
            **{cohort: interval.mean for cohort, interval in cohorts.items()},
            "pooled gain": signed_interval(*pooled(list(cohorts.values()))),
        }
        for control, cohorts in gains.items()
        if len(cohorts) > 1
    )


def gain(results: Results, family: str) -> str:
    """A family's gain over linear models at the largest size, with its interval."""
    rows = results.verdict().query("family == @family")
    if rows.empty:
        return "an amount that this page does not measure"
    return signed_interval(*rows.iloc[-1][["difference", "low", "high"]])
