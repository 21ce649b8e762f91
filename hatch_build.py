"""Puts the book's sources and results into the wheel and the sdist, for `braincurves init`."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CarryTheBook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # it reads the clone
        root = Path(self.root)
        carried = runpy.run_path(str(root / "analysis" / "braincurves" / "book" / "carried.py"))
        in_wheel = self.target_name == "wheel"
        folder = Path("braincurves", carried["FOLDER_IN_PACKAGE"]) if in_wheel else Path()
        for path in carried["carried_files"](root):
            build_data["force_include"][str(root / path)] = str(folder / path)
