"""The software and the machine that made a fit."""

import hashlib
import json
import os
import platform
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import psutil

from braincurves.core.errors import joined

_LIBRARIES = "braincurves numpy scipy scikit-learn numba lightgbm pandas keras tensorflow jax"


@cache
def current_environment() -> dict[str, Any]:
    return {"libraries": library_versions(), "hardware": hardware()}


def environment_id(environment: dict[str, Any]) -> str:
    """What stands for it in scores.csv. The letter keeps a spreadsheet from reading a number."""
    return "v" + hashlib.sha256(json.dumps(environment, sort_keys=True).encode()).hexdigest()[:6]


def summarise_environments(environments: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """The `libraries`, `hardware` and `environments` of run.json, from those of each fit."""
    counts = Counter(json.dumps(environment) for environment in environments)
    distinct = [json.loads(text) for text, _ in counts.most_common()]
    versions: dict[str, set[str]] = {}
    for environment in distinct:
        for name, number in environment["libraries"].items():
            versions.setdefault(name, set()).add(number)
    return {
        "libraries": {name: _oldest_first(numbers) for name, numbers in versions.items()},
        "hardware": distinct[0]["hardware"],
        "environments": {environment_id(environment): environment for environment in distinct},
    }


def _oldest_first(versions: Iterable[str]) -> str:
    return joined(sorted(versions, key=lambda text: ([*map(int, re.findall(r"\d+", text))], text)))


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _LIBRARIES.split():
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def hardware() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "processor": next(names, platform.processor()),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9),
    }
