"""Run folders that releases wrote, of invented people, must keep working."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from braincurves import cli, load
from braincurves.report.methods import methods_paragraph
from braincurves.results.record import FORMAT_VERSION

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def released(request, tmp_path, monkeypatch):
    """The stored folder. The working directory holds a copy, as `run`, with its input."""
    fixture = FIXTURES / f"format-{request.param}"
    monkeypatch.chdir(shutil.copytree(fixture, tmp_path / "copy"))
    assert json.loads(Path("run/run.json").read_bytes())["format_version"] == request.param
    return fixture / "run"


def command(*words):
    result = CliRunner().invoke(cli.app, words, catch_exceptions=False)
    assert result.exit_code == 0
    return result.output


def assert_holds(table, stored):
    """A later version may add columns."""
    pd.testing.assert_frame_equal(table[stored.columns], stored, check_dtype=False)


def test_it_opens_whole(released):
    results = load("run")
    scores = pd.read_csv(released / "scores.csv").fillna({"at_edge": ""})
    assert_holds(results.scores, scores.replace("^'", "", regex=True))
    verdicts = pd.read_csv(released / "verdict.csv", keep_default_na=False)
    assert_holds(results.verdict(), verdicts.drop(columns="verdict"))
    # Format 1 said 'no skill' in its headline alone.
    assert (
        (results.verdict().verdict == verdicts.verdict) | (results.verdict().verdict == "no skill")
    ).all()
    stored, record = json.loads((released / "run.json").read_bytes()), results.run
    assert stored.pop("options").items() <= record.options.items()
    assert stored.items() <= record.model_dump(mode="json").items()


def test_its_report_is_written_again(released):
    command("report", "run")
    assert "invented-people" in Path("run/report.html").read_text(encoding="utf-8")
    assert Path("run/scores.csv").read_bytes() == (released / "scores.csv").read_bytes()


@pytest.mark.parametrize("released", [1], indirect=True)
def test_format_1_is_described_as_it_was_computed_and_outlasts_a_new_run(released):
    methods = methods_paragraph(load("run"))
    assert "replaced by the median" in methods and "the same family" in methods
    assert not re.search("Gross errors|slope|folds", methods)
    for _ in range(2):
        command("run", "study.yml", "--out", "run")
    assert load("run").run.format_version == FORMAT_VERSION
    assert load("run/format-1").run.format_version == 1
    for path in filter(Path.is_file, released.rglob("*.*")):
        inside = path.relative_to(released)
        kept = Path("run", inside.parent, "format-1", path.name)
        assert (
            kept if kept.exists() else "run" / inside
        ).read_bytes() == path.read_bytes() or path.name == "subject.json"


@pytest.mark.parametrize("released", [FORMAT_VERSION], indirect=True)
def test_the_same_run_computes_nothing(released):
    n_cells = len(pd.read_csv(released / "scores.csv"))
    assert f"{n_cells} finished, 0 to compute" in command("run", "study.yml", "--out", "run")
    for name, read in {
        "scores.csv": pd.read_csv,
        "forecast.csv": pd.read_csv,
        "private/excluded.csv": pd.read_csv,
        "private/splits.parquet": pd.read_parquet,
        "private/predictions.parquet": pd.read_parquet,
    }.items():
        assert_holds(read(Path("run", name)), read(released / name))
