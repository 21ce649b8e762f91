"""The page on which a reader picks a cohort, a target and a size, and sees the verdict.

Every answer is worded here beforehand, so the page needs no server and holds no statistics.
"""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import pandas as pd
from IPython.display import HTML, display
from jinja2 import Template

from braincurves import charts
from braincurves.book.claims.quantities import title
from braincurves.book.explorer.chart import chosen_study, family_rows
from braincurves.charts.style import provenance, subject
from braincurves.results.answer import verdict_in_words
from braincurves.results.results import Results


def explore(studies: Mapping[str, Results], first: str) -> None:
    """Show the controls and the two charts that follow them, beginning with the study `first`."""
    studies = {name: results for name, results in studies.items() if not results.verdict().empty}
    if not studies:
        print("These parameters give no verdict.")
        return
    first = first if first in studies else next(iter(studies))
    choices = [_choice(name, results) for name, results in studies.items()]
    template = (
        files("braincurves.book.explorer").joinpath("controls.html").read_text(encoding="utf-8")
    )
    display(HTML(Template(template, autoescape=True).render(choices=choices, first=first)))

    rows = pd.concat(family_rows(results).assign(study=name) for name, results in studies.items())
    size = studies[first].scores.n_train.max()
    for measure, caption in (
        ("gain", "Each nonlinear family's gain over the best linear model, in the chosen study."),
        ("score", "Each family's learning curve, from its best model by validation."),
    ):
        chart = chosen_study(rows[rows.measure == measure], measure, first, size)
        alt = f"{caption} The verdict and the scores at the chosen size are in the text above."
        charts.figure(chart, caption, alt=alt)


def _choice(name: str, results: Results) -> dict[str, Any]:
    run, caution = results.run, ""
    if site := run.predictive_site:
        caution = (
            f"At the largest size, site alone scores {site.score:z.2f}, where chance is "
            f"{site.chance:z.2f}, so the models may be reading the scanner."
        )
    answers = []
    for n_train, scores in results.scores.groupby("n_train"):
        at_size = results if n_train == results.scores.n_train.max() else Results(scores, run)
        verdict, details = verdict_in_words(at_size)
        answers.append({"size": int(n_train), "verdict": verdict, "details": " ".join(details)})
    return {
        "study": name,
        "cohort": title(results) + (f" ({run.reduce})" if run.reduce else ""),
        "target": subject(results)
        + (", relatives split" if run.options["group"] == "none" else ""),
        "caution": caution,
        "source": provenance(results),
        "answers": answers,
    }
