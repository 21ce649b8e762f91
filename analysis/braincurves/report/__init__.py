"""A run's report: one page that needs no network, and the tables behind it."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from braincurves.core.files import write_table, write_text
from braincurves.results.comparison import Comparison
from braincurves.results.results import Results

_PAGE_SOURCES = ("charts", "report", "results")
_FIGURES = ("curves", "gains", "forecast", "importance", "importance-map")


def write_report(results: Results, folder: Path) -> Path:
    """Write the tables and report.html, and return the page's path."""
    write_table(folder / "verdict.csv", results.verdict())
    write_table(folder / "explanations.csv", results.explanations())
    write_table(folder / "forecast.csv", results.forecast())
    return _write_page(results, [results], folder)


def write_comparison(
    comparison: Comparison, folder: Path, folders: Mapping[tuple[str, str], str]
) -> Path:
    """`folders` are those of its runs, to which the page links."""
    write_table(folder / "comparison.csv", comparison.scores())
    write_table(folder / "differences.csv", comparison.differences())
    return _write_page(comparison, list(comparison.runs.values()), folder, dict(folders))


def _write_page(
    subject: Results | Comparison, runs: list[Results], folder: Path, links: dict | None = None
) -> Path:
    path, stamp = folder / "report.html", _stamp(runs, links)
    # Drawing takes longer than all the rest of a run that has nothing left to compute.
    is_current = path.is_file() and path.read_bytes().rstrip().endswith(stamp.encode())
    if not (is_current and (folder / "figures").is_dir()):
        from braincurves.report.page import render

        page, pictures = render(subject, links)
        (folder / "figures").mkdir(exist_ok=True)
        for name in {*_FIGURES, *pictures}:
            if name in pictures:
                write_text(folder / "figures" / f"{name}.svg", pictures[name])
            else:
                (folder / "figures" / f"{name}.svg").unlink(missing_ok=True)
        write_text(path, f"{page}\n{stamp}\n")
    return path


def _stamp(runs: list[Results], links: dict | None) -> str:
    """A page's last line: a hash of the results, and of the code that presents them."""
    contents = [repr(links)]
    for results in runs:
        further = (results.importance, results.permutations, results.external)
        contents.append(results.run.model_dump_json())
        contents += [table.to_csv() for table in (results.scores, results.control_scores, *further)]
    digest = hashlib.sha256("".join(contents).encode())
    for name in _PAGE_SOURCES:
        for source in sorted((Path(__file__).parents[1] / name).glob("[!_]*.*")):
            digest.update(source.read_bytes())
    return f"<!-- {digest.hexdigest()} -->"
