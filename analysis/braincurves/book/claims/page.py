"""The ledger on a page. book/_static/book.css styles it."""

from base64 import b64encode
from typing import Any

import pandas as pd
from IPython.display import HTML, display
from jinja2 import Environment

from braincurves.book.claims import Ledger
from braincurves.book.claims.quantities import title
from braincurves.book.claims.rules import (
    FAILS,
    HOLDS,
    LEANS,
    NOT_RUN,
    ON_SAME_DATA,
    ON_STAND_IN,
    OPEN,
    RESTRICTED,
    STATUSES,
)
from braincurves.core.errors import joined
from braincurves.core.files import as_csv

_KINDS = {HOLDS: "for", FAILS: "against", OPEN: "open", LEANS: "open"}
_KINDS |= {
    name: _KINDS[key] for names in (ON_SAME_DATA, ON_STAND_IN) for key, name in names.items()
}
_MOST_UNFOLDED = 4


def _signs(text: str) -> str:
    return text.replace("-", "−")


def _estimate(mean: float, low: float, high: float, signed: bool) -> str:
    form = "+z.2f" if signed else "z.2f"
    return _signs(f"{mean:{form}}" + f" ({low:{form}} to {high:{form}})" * pd.notna(low))


def _published(row: Any) -> str:
    deviation = f" ± {row.published_deviation:.2f}" if pd.notna(row.published_deviation) else ""
    return _signs(f"{row.published:z.2f}{deviation}")


def count_statuses(ledger: Ledger) -> str:
    """Such as '3 are reproduced and 1 differs'."""
    verbs = {
        ON_SAME_DATA[FAILS]: ("differs", "differ"),
        RESTRICTED: (RESTRICTED, "need restricted data"),
        NOT_RUN: ("was not run", "were not run"),
    }
    verbs = {name: (f"is {name}", f"are {name}") for name in STATUSES} | verbs
    return _count(ledger.claims.status, verbs)


def count_outcomes(rows: pd.DataFrame) -> str:
    """Such as 'Of 3 checks, 2 hold and 1 is undecided.'"""
    verbs = {
        HOLDS: ("holds", "hold"),
        FAILS: ("fails", "fail"),
        LEANS: ("leans against it", "lean against it"),
        OPEN: ("is undecided", "are undecided"),
        NOT_RUN: ("was not run", "were not run"),
    }
    return f"Of {len(rows)} check{'s' * (len(rows) > 1)}, {_count(rows.outcome, verbs)}."


def _count(values: pd.Series, verbs: dict[str, tuple[str, str]]) -> str:
    counts = {name: int((values == name).sum()) for name in verbs}
    return joined([f"{n} {verbs[name][n > 1]}" for name, n in counts.items() if n])


def numbers_table(ledger: Ledger) -> pd.DataFrame:
    """The claims that are numbers, for `chapter.table`."""
    return pd.DataFrame(
        {
            "accuracy, %": row.measured,
            "paper": _published(row),
            "ours": _estimate(row.ours, row.low, row.high, signed=False),
            "status": row.status,
        }
        for row in ledger.rows.dropna(subset=["published", "ours"]).itertuples()
    )


_ENVIRONMENT = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
_ENVIRONMENT.globals.update(
    estimate=_estimate, published=_published, outcomes=count_outcomes, known=pd.notna, kinds=_KINDS
)
_BADGE = """{% macro badge(status) %}
<span class="bc-status bc-{{ kinds.get(status, 'untested') }}
{{- ' bc-stand-in' if 'stand-in' in status }}">{{ status }}</span>
{% endmacro %}"""
_CLAIMS = _ENVIRONMENT.from_string(
    _BADGE
    + """{% macro checks(rows) %}
<ul class="bc-checks">
{% for row in rows.itertuples() %}
<li><span>{{ row.measured or row.studies }}
{% if row.expected %}<span class="bc-aside">(expected: {{ row.expected }})</span>{% endif %}</span>
{% if known(row.ours) %}<b>{{ estimate(row.ours, row.low, row.high, True) }}</b>{% endif %}
<span class="bc-{{ kinds.get(row.outcome, 'untested') }}">{{ row.outcome }}</span></li>
{% endfor %}
</ul>
{% endmacro %}
<div class="bc-ledger">
{% if sources %}<p class="bc-aside">{{ sources }}</p>{% endif %}
{% for id, rows, notes in claims %}
{% set claim = rows.iloc[0] %}
<div class="bc-claim" id="{{ id }}">
<p class="bc-says"><b>{{ id }}</b> {{ claim.claim }}
<span class="bc-aside">{{ claim["where"] }}.</span></p>
{{ badge(claim.status) }}
{% if known(claim.published) %}
<p class="bc-values"><span>Paper <b>{{ published(claim) }}</b></span>
{% if known(claim.ours) %}
<span>{{ "Stand-in" if claim.status == restricted else "Ours" }}
<b>{{ estimate(claim.ours, claim.low, claim.high, False) }}</b></span>
{% endif %}
{% if known(claim.gap) %}
<span>Gap {{ estimate(claim.gap, claim.gap_low, claim.gap_high, True) }}</span>
{% elif known(claim.ours) %}
<span class="bc-aside">{{ claim.measured }}</span>
{% endif %}
</p>
{% elif claim.outcome and claim.status != not_run %}
{% if rows | length <= most_unfolded %}
{{ checks(rows) }}
{% else %}
{% set against = rows[rows.outcome.isin(contrary)] %}
{{ checks(against) }}
<details><summary>{{ outcomes(rows) }}</summary>
{{ checks(rows.drop(against.index)) }}</details>
{% endif %}
{% endif %}
{% if notes %}<p class="bc-aside">{{ notes }}</p>{% endif %}
</div>
{% endfor %}
</div>"""
)
_SUMMARY = _ENVIRONMENT.from_string(
    _BADGE
    + """<div class="bc-ledger"><table><thead><tr><th>status</th>
{% for paper in counts %}<th>{{ paper }}</th>{% endfor %}</tr></thead><tbody>
{% for status, row in counts.iterrows() %}
<tr><td>{{ badge(status) }}</td>{% for n in row %}<td>{{ n }}</td>{% endfor %}</tr>
{% endfor %}
<tr><td>all claims</td>{% for n in counts.sum() %}<td>{{ n }}</td>{% endfor %}</tr>
</tbody></table>
<p><a download="claims.csv" href="data:text/csv;base64,{{ csv }}">Download the ledger</a>
as a CSV file, with a row for each check.</p></div>"""
)


def summary_html(ledger: Ledger) -> str:
    claims = ledger.claims
    counts = pd.crosstab(claims.status, claims.paper)[claims.paper.unique()]
    counts = counts.reindex(STATUSES, fill_value=0)
    counts = counts[(counts.index != NOT_RUN) | counts.any(axis="columns")]
    csv = as_csv(ledger.rows.round(2).astype({"splits": "Int64"}))
    return _SUMMARY.render(counts=counts, csv=b64encode(csv.encode()).decode())


def claims_html(ledger: Ledger) -> str:
    claims = [
        (name, rows, " ".join(dict.fromkeys(_sentences(rows.note))))
        for name, rows in ledger.rows.groupby("id", sort=False)
    ]
    return _CLAIMS.render(
        claims=claims,
        sources=_sources(ledger),
        restricted=RESTRICTED,
        not_run=NOT_RUN,
        contrary=(FAILS, LEANS),
        most_unfolded=_MOST_UNFOLDED,
    )


def show_summary(ledger: Ledger) -> None:
    display(HTML(summary_html(ledger)))


def show(ledger: Ledger) -> None:
    display(HTML(claims_html(ledger)))


def _sentences(notes: pd.Series) -> list[str]:
    return [f"{part.strip()}." for note in notes for part in note.split(".") if part.strip()]


def _sources(ledger: Ledger) -> str:
    """The profiles that these claims rest on, and the cohorts that stand in."""
    rows = ledger.rows[ledger.rows.ours.notna()]
    profiles: dict[str, None] = {}
    cohorts: dict[str, None] = {}
    for names, status in zip(rows.studies, rows.status, strict=True):
        for results in (ledger.studies[name] for name in names.split()):
            profiles[results.profiles().replace(" profile", "")] = None
            if status not in ON_SAME_DATA.values():
                cohorts[f"{title(results)}, {results.run.n_participants:,} people"] = None
    sentences = [f"Profile: {'; '.join(profiles)}."] if profiles else []
    return " ".join(sentences + [f"Stand-ins: {'; '.join(cohorts)}."] * bool(cohorts))
