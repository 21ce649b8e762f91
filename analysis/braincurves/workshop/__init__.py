"""The workshop: from workshop/*.py to the learner's notebooks, open in JupyterLab."""

import os
import subprocess
import sys
import sysconfig
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from braincurves.core.errors import InputError

# JupyterLab would otherwise ask the internet for updates and extensions.
_OFFLINE = (
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
)


def write_notebooks(root: Path) -> list[Path]:
    """Each lesson's notebook in root/lab. One that is there already is the learner's, and stays."""
    import nbformat

    from braincurves.workshop.lessons import exercise_notebook

    lessons = sorted((root / "workshop").glob("[0-9]*.py"))
    if not lessons:
        raise InputError(
            f"{root} has no lessons in workshop/. Run this in the book's folder, "
            "which 'braincurves init DIR' makes."
        )
    lab = root / "lab"
    lab.mkdir(exist_ok=True)
    write_if_absent(lab / ".gitignore", "*\n")  # learners bring their own data here
    notebooks = [lab / f"{lesson.stem}.ipynb" for lesson in lessons]
    for lesson, notebook in zip(lessons, notebooks, strict=True):
        write_if_absent(notebook, nbformat.writes(exercise_notebook(lesson)))
    return notebooks


def open_lab(root: Path, open_browser: bool = True) -> None:
    """Write the notebooks that are missing, and serve them until the user stops JupyterLab."""
    first, *_ = write_notebooks(root.resolve())
    if find_spec("jupyterlab") is None:
        raise InputError(
            f"The notebooks are in {first.parent}, but JupyterLab is not installed. "
            "Run 'pip install jupyterlab', or open them in your own editor."
        )
    print(f"Your notebooks are in {first.parent}. Stop JupyterLab with Ctrl-C twice.", flush=True)
    command = [sys.executable, "-m", "jupyterlab", *_OFFLINE]
    command += [f"--ServerApp.root_dir={first.parent}"]
    command += [f"--LabApp.default_url=/lab/tree/{first.name}"]
    command += [] if open_browser else ["--no-browser"]
    # Lesson 4 calls the command, which an environment that was never activated would not find.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    server = subprocess.Popen(command, env=os.environ | {"PATH": path})
    while server.returncode is None:
        with suppress(KeyboardInterrupt):  # JupyterLab gets it too, and asks before it stops
            server.wait()
    if server.returncode > 0:
        raise InputError("JupyterLab stopped with the error above. Your notebooks are kept.")


def write_if_absent(path: Path, text: str) -> None:
    with suppress(FileExistsError), path.open("x", encoding="utf-8") as file:
        file.write(text)
