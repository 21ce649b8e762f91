import os
from pathlib import Path

import pytest

from braincurves.core.startup import skip_full_collections

skip_full_collections()


@pytest.fixture
def real_data():
    """The folder of real data. Tests that ask for it skip where there is none."""
    folder = os.environ.get("BRAINCURVES_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set BRAINCURVES_DATA to run the tests on real data")
    return Path(folder)


@pytest.fixture
def blank_reports(monkeypatch):
    """Drawing its report takes most of a small run's time."""
    monkeypatch.setattr("braincurves.report.page.render", lambda *_: ("", {}))


@pytest.fixture
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def in_the_book(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1])
