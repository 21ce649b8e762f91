import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from braincurves.book.initialising import write_book
from braincurves.core.errors import InputError

REPOSITORY = Path(__file__).parents[2]
BOOK = "_config.yml _toc.yml .gitignore LICENSE book notebooks results workshop benchmarks/*.csv"
STRAYS = [
    "_build/html/index.html",
    "notebooks/index.ipynb",
    "notebooks/participants.csv",
    "notebooks/.ipynb_checkpoints/index-checkpoint.py",
    "participants.tsv",
    "results/mnist/private/splits.parquet",
    "run/private/excluded.csv",
    "workshop/.ipynb_checkpoints/README-checkpoint.md",
    "workshop/cohort/participants.tsv",
]
SECRET = b"left in the " + b"clone"


def tracked(*paths):
    listed = subprocess.check_output(["git", "ls-files", "-z", *paths], cwd=REPOSITORY, text=True)
    return [name for name in listed.split("\0") if (REPOSITORY / name).is_file()]


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def the_book():
    if not (REPOSITORY / ".git").exists():
        pytest.skip("only git knows which files are the book's")
    return {name: (REPOSITORY / name).read_bytes() for name in tracked(*BOOK.split())}


@pytest.fixture(scope="module")
def built(the_book, tmp_path_factory):
    """An untidy clone's sdist, and the wheel made from that, both unpacked."""
    folder = tmp_path_factory.mktemp("built")
    clone = folder / "clone"
    contents = {name: (REPOSITORY / name).read_bytes() for name in tracked()}
    for name, content in (contents | dict.fromkeys(STRAYS, SECRET)).items():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).write_bytes(content)
    with tarfile.open(next(SdistBuilder(str(clone)).build(directory=str(folder)))) as archive:
        archive.extractall(folder / "sdist", filter="data")
    (sdist,) = (folder / "sdist").iterdir()
    for name, source in (("wheel", sdist), ("direct", clone)):
        wheel = next(WheelBuilder(str(source)).build(directory=str(folder), versions=["standard"]))
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder / name)
    return folder


def test_the_wheel_holds_the_whole_book_and_no_stray_file(built, the_book):
    carried = files_in(built / "wheel" / "braincurves" / "_book")
    assert sorted(carried) == sorted(the_book), "see braincurves/book/carried.py"
    assert files_in(built / "wheel") == files_in(built / "direct")
    for kind in ("sdist", "wheel"):
        assert [name for name, content in files_in(built / kind).items() if content == SECRET] == []


def test_init_writes_the_book_from_a_wheel(built, the_book, tmp_path):
    command = [sys.executable, "-B", "-m", "braincurves", "init", tmp_path / "a" / "new book"]
    subprocess.run(command, cwd=built / "wheel", check=True)
    assert files_in(tmp_path / "a" / "new book") == the_book


def test_init_fills_the_working_directory_from_a_clone(the_book, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_book(Path())
    assert the_book.items() <= files_in(Path()).items()
    assert list(Path("notebooks").glob("*.ipynb")) == []


@pytest.mark.parametrize(("name", "cause"), [("", "is not empty"), (".notes", "is a file")])
def test_init_refuses_what_is_in_use(tmp_path, name, cause):
    (tmp_path / ".notes").write_text("mine")
    with pytest.raises(InputError, match=cause):
        write_book(tmp_path / name)
    assert files_in(tmp_path) == {".notes": b"mine"}


@pytest.mark.parametrize("name", ["", "new/book"])
@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
def test_an_interrupted_init_leaves_nothing(tmp_path, monkeypatch, name, error):
    def copy_until_results(source, target):
        target.write_bytes(source.read_bytes())
        if target.name == "scores.csv":
            raise error

    monkeypatch.setattr(shutil, "copyfile", copy_until_results)
    with pytest.raises(error):
        write_book(tmp_path / name)
    assert list(tmp_path.iterdir()) == []
