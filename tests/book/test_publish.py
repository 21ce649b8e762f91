import json
import shutil
import sys
from pathlib import Path

import psutil
import pytest

from braincurves.book.publish import build_book
from braincurves.book.publish.scripts import typed
from braincurves.core.errors import InputError

REPOSITORY = Path(__file__).parents[2]
PARAMETERS = """\
profile = None
seed: int = 0
sizes = None
recompute = False
data = None
label = "plain"
"""


def write_notebook(root, name, code, parameters=PARAMETERS):
    cells = f'# %% [markdown]\n# # {name}\n\n# %% tags=["parameters"]\n{parameters}\n# %%\n{code}\n'
    (root / "notebooks" / f"{name}.py").write_text(cells)


@pytest.fixture
def book(tmp_path):
    root = tmp_path / "a {book}"
    shutil.copytree(REPOSITORY / "book" / "_static", root / "book" / "_static")
    shutil.copy(REPOSITORY / "_config.yml", root)
    (root / "book" / "references.bib").touch()
    (root / "book" / "index.md").write_text("# Front\n")
    chapters = "chapters:\n- file: notebooks/first.ipynb\n- file: notebooks/second.ipynb\n"
    (root / "_toc.yml").write_text(f"format: jb-book\nroot: book/index\n{chapters}")
    (root / "notebooks").mkdir()
    write_notebook(root, "first", "pass")
    write_notebook(root, "second", "print('seed', seed)", "seed = 0\nsplits = 3\n")
    return root


def test_parameters_reach_the_chosen_notebook_and_paths_reach_no_page(book, tmp_path, monkeypatch):
    other_kernel = tmp_path / "jupyter" / "kernels" / "python3"
    other_kernel.mkdir(parents=True)
    (other_kernel / "kernel.json").write_text('{"argv": ["false"], "display_name": "other"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    code = """\
import json, os, sys
from IPython.display import Markdown
seen = [profile, seed, sizes, recompute, data, sys.executable, os.environ["BRAINCURVES_BOOK"]]
with open("seen.json", "w") as file:
    json.dump(seen, file)
print("a warning that names", sys.prefix, file=sys.stderr)
Markdown(f"**{seed}** {label} from {data}")"""
    write_notebook(book, "first", code)
    data, label = str(tmp_path / "sub-0042.csv"), "<script>x</script> {{ 7 * 7 }}"
    given = {"seed": "7", "sizes": "100,200", "recompute": "true", "data": data, "label": label}

    index = build_book(book, ["notebooks/first.py"], given, "quick")

    seen = json.loads((book / "seen.json").read_text())
    assert seen == ["quick", 7, [100, 200], True, data, sys.executable, "1"]
    assert "seed 0" in (index.parent / "notebooks" / "second.html").read_text()
    page = (index.parent / "notebooks" / "first.html").read_text()
    assert "<strong>7</strong>" in page
    assert "<script>x" not in page
    assert "&lt;script&gt;" in page
    assert "{{ 7 * 7 }} from (private path)" in page
    assert sys.prefix not in page
    published = [path for path in index.parent.rglob("*") if path.is_file()]
    assert [path for path in published if b"sub-0042" in path.read_bytes()] == []

    # The second notebook is not executed again, and a warning fails the build.
    write_notebook(book, "first", "pass")
    write_notebook(book, "second", "1 / 0")
    (book / "book" / "index.md").write_text("# Front\n\n[dead](nowhere.md)\n")
    with pytest.raises(InputError, match="nowhere") as error:
        build_book(book, ["first"], {}, None)
    assert "Traceback" not in str(error.value)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("1 / seed", r"(?s)first.py failed in this cell:\s+1 / seed.*ZeroDivisionError"),
        ("import os\nos._exit(1)", "kernel of notebooks.first.py died"),
        (
            "from braincurves import InputError\nraise InputError('No such column.')",
            r"^notebooks.first.py: No such column.$",
        ),
    ],
)
def test_a_cell_that_raises_ends_the_build_and_the_other_kernels(book, code, message):
    write_notebook(book, "first", code)
    write_notebook(book, "second", "import time\ntime.sleep(300)")
    before = set(psutil.Process().children())
    with pytest.raises(InputError, match=message):
        build_book(book, [], {}, None)
    assert list(book.rglob("*.ipynb")) == []
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("notebooks", "parameters", "profile", "message"),
    [
        ([], {"sead": "1"}, None, "Unknown parameter 'sead'. Did you mean 'seed'"),
        (["first"], {"splits": "1"}, None, "Unknown parameter 'splits'"),
        (["frist"], {}, None, "Did you mean 'first'"),
        (["elsewhere/first.py"], {}, None, "not in the book"),
        ([], {"seed": "seven"}, None, "Write a number"),
        ([], {"recompute": "maybe"}, None, "Write true or false"),
        ([], {}, "fast", "--profile cannot be 'fast'"),
    ],
)
def test_mistakes_are_refused_before_any_work(book, notebooks, parameters, profile, message):
    with pytest.raises(InputError, match=message):
        build_book(book, notebooks, parameters, profile)
    assert list(book.rglob("*.ipynb")) == []


def test_a_folder_that_is_no_book_is_refused(tmp_path):
    with pytest.raises(InputError, match="in the book's folder"):
        build_book(tmp_path, [], {}, None)


@pytest.mark.parametrize(
    ("text", "default", "value"),
    [
        ("False", True, False),
        ("true", None, True),
        ("7", None, 7),
        ("2.5", 5, 2.5),
        ("None", 5, None),
        ("100, 200", None, [100, 200]),
        ("100", [50], [100]),
        ("a.csv,b.csv", [], ["a.csv", "b.csv"]),
        ("scans, 2020.csv", None, "scans, 2020.csv"),
        ("010", None, "010"),
        ("nan", None, "nan"),
        ("7", "age", "7"),
    ],
)
def test_a_value_is_typed_like_its_default(text, default, value):
    assert repr(typed("name", text, default)) == repr(value)


@pytest.mark.parametrize(("line", "written_for"), [("", "0.2"), ('braincurves: "9.9"', "9.9")])
def test_a_book_of_another_version_is_told_so(tmp_path, line, written_for):
    (tmp_path / "_toc.yml").touch()
    (tmp_path / "_config.yml").write_text(f"title: mine\n{line}")
    with pytest.raises(InputError, match=f"braincurves {written_for}.*braincurves init"):
        build_book(tmp_path, [], {}, None)
