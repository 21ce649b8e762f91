"""A notebook's script, its parameters, and what of their values a page may show."""

import ast
import os
from contextlib import suppress
from glob import iglob
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode

from braincurves.core.errors import InputError
from braincurves.workshop.lessons import page_notebook

_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_HIDDEN = "(private path)"


class Script:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.executed = path.with_suffix(".ipynb")
        self.notebook = jupytext.read(path, fmt="py:percent")
        self.notebook.metadata.pop("jupytext", None)  # or an editor would pair the two files
        self.notebook.metadata.kernelspec = {
            "name": "python3",
            "display_name": "Python 3",
            "language": "python",
        }
        # A page reads as prose. The code that it shows is what a reader would type.
        for cell in self.notebook.cells:
            tags = cell.metadata.get("tags", [])
            if cell.cell_type == "code" and "show-input" not in tags:
                cell.metadata["tags"] = [*tags, "remove-input"]
        cells = tagged(self.notebook, "parameters")
        try:
            self.defaults = _assignments(cells[0].source) if cells else {}
        except SyntaxError as error:
            raise InputError(f"The parameters cell of {path} is not Python: {error}.") from None

    @property
    def trains(self) -> bool:
        """Whether it fits models, where most chapters only read stored scores."""
        return any("chapter.train(" in cell.source for cell in self.notebook.cells)

    def values(self, parameters: dict[str, str]) -> dict[str, Any]:
        """Those of the parameters that this notebook takes, each typed like its default."""
        return {
            name: typed(name, text, self.defaults[name])
            for name, text in parameters.items()
            if name in self.defaults
        }


class Lesson(Script):
    """A lesson of the workshop, as a page. It takes no parameters."""

    def __init__(self, path: Path) -> None:
        self.path, self.notebook, self.defaults = path, page_notebook(path), {}
        self.executed = path.parents[1] / "book" / "workshop" / f"{path.stem}.ipynb"


def tagged(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", ())]


def _assignments(source: str) -> dict[str, Any]:
    """Each name that a cell assigns, with its value where that is a literal."""
    defaults: dict[str, Any] = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name):
                defaults[target.id] = None
                with suppress(ValueError):
                    defaults[target.id] = ast.literal_eval(node.value)
    return defaults


def typed(name: str, text: str, default: Any) -> Any:
    """A value from the command line. Where the default is None, its spelling decides its type."""
    if isinstance(default, str):
        return text
    if isinstance(default, bool):
        if (truth := (_TRUTHS | {"1": True, "0": False}).get(text.lower())) is None:
            raise InputError(f"The parameter {name} cannot be '{text}'. Write true or false.")
        return truth
    if text.lower() == "none":
        return None
    if isinstance(default, int | float):
        for kind in (int, float):
            with suppress(ValueError):
                return kind(text)
        raise InputError(f"The parameter {name} cannot be '{text}'. Write a number.")
    items = [_number_or_text(item.strip()) for item in text.split(",") if item.strip()]
    if isinstance(default, list | tuple):
        return items
    if len(items) > 1 and not any(isinstance(item, str) for item in items):
        return items
    return {"true": True, "false": False}.get(text.lower(), _number_or_text(text))


def _number_or_text(text: str) -> int | float | str:
    """A number only if that loses nothing: visit 010 and column 1.10 are text."""
    for kind in (int, float):
        with suppress(ValueError):
            if str(kind(text)) == text and text[-1].isdigit():
                return kind(text)
    return text


def _is_path(text: str, root: Path) -> bool:
    """A bare word that happens to name a folder, or a column such as left/right, is not one."""
    if text.startswith("~") or Path(text).is_absolute():
        return True
    like_a_file = len(Path(text).parts) > 1 or "." in text
    return like_a_file and (os.path.lexists(root / text) or any(iglob(text, root_dir=root)))  # noqa: PTH207


def hide_paths(notebook: NotebookNode, values: dict[str, Any], root: Path) -> None:
    """Take paths out of an executed notebook: they name users and machines, and can hold ids."""
    notebook.metadata.pop("papermill", None)
    lines, paths = ["# Set for this build"], []
    for name, value in values.items():
        items = value if isinstance(value, list) else [value, *str(value).split(",")]
        found = [item for item in map(str, items) if _is_path(item, root)]
        lines.append(f"{name} = {_HIDDEN if found else value!r}")
        paths += found
    for cell in tagged(notebook, "injected-parameters"):
        cell.source = "\n".join(lines)
    # A shorter path, such as / or a/b, also occurs in text that has nothing to do with it.
    paths = sorted((path for path in paths if len(Path(path).parts) > 2), key=len, reverse=True)
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            contents = output.get("data", output)
            for key in [key for key in contents if key.startswith("text")]:
                for path in paths:
                    contents[key] = contents[key].replace(path, _HIDDEN)
