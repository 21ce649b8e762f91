"""A run's report: one page that needs no network, and the tables behind it."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from braincurves.core.files import write_table, write_text

if TYPE_CHECKING:
    from braincurves.results.results import Results

_PAGE_SOURCES = ("charts", "report", "results")


def write_report(results: "Results", folder: Path) -> Path:
    """Write the tables and report.html, and return the page's path."""
    write_table(folder / "verdict.csv", results.verdict())
    write_table(folder / "explanations.csv", results.explanations())
    write_table(folder / "forecast.csv", results.forecast())
    path, stamp = folder / "report.html", _stamp(results)
    # Drawing takes longer than all the rest of a run that has nothing left to compute.
    if not (path.is_file() and path.read_bytes().rstrip().endswith(stamp.encode())):
        from braincurves.report.page import render

        write_text(path, f"{render(results)}\n{stamp}\n")
    return path


def _stamp(results: "Results") -> str:
    """A page's last line: a hash of the results, and of the code that presents them."""
    contents = [
        results.run.model_dump_json(),
        results.scores.to_csv(),
        results.control_scores.to_csv(),
    ]
    digest = hashlib.sha256("".join(contents).encode())
    for name in _PAGE_SOURCES:
        for source in sorted((Path(__file__).parents[1] / name).glob("[!_]*.*")):
            digest.update(source.read_bytes())
    return f"<!-- {digest.hexdigest()} -->"
