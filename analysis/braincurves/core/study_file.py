"""Read a study's options from a YAML file."""

import re
from glob import escape
from pathlib import Path
from typing import Any

from braincurves.core import limits
from braincurves.core.errors import InputError
from braincurves.core.option_values import as_feature_sets, as_list, as_paths


def read_study_file(path: Path) -> dict[str, Any]:
    import yaml

    try:
        limits.STUDY_BYTES.check(path.stat().st_size, path)
        # BaseLoader keeps text as typed: visit 010 is not 8, and a column 'no' is not False.
        content = yaml.load(path.read_bytes(), Loader=yaml.BaseLoader)
    except (OSError, RecursionError, yaml.YAMLError) as error:
        raise InputError(f"{path} cannot be read as a study file: {error}") from None
    _check_unfolded(content, path)
    if not isinstance(content, dict) or not content.keys() & {
        "data",
        "feature_sets",
        "feature-sets",
    }:
        raise InputError(f"{path} names no data. Add a line such as 'data: [people.csv]'.")
    if "out" in content:
        raise InputError(f"{path} has a line 'out'. Remove it, and give --out on the command line.")
    options = {
        name.replace("-", "_"): value
        for name, value in content.items()
        if value not in ("", "null", "~")
    }
    for name in options.keys() & {"split_ids", "external"}:
        options[name] = as_list(options[name])
    sets = options.get("feature_sets")
    if isinstance(sets, dict):
        options["feature_sets"] = sets = as_feature_sets(sets)
    for part in (options, *(sets.values() if isinstance(sets, dict) else ())):
        for name in part.keys() & {"data", "exclude_ids", "split_ids", "external"}:
            part[name] = [_beside(path, str(source)) for source in as_paths(part[name])]
    return options


def _beside(study_file: Path, source: str) -> str:
    """Paths in a study file start from its folder. A bare word that is no file is a catalog's."""
    path = study_file.parent / Path(source).expanduser()
    if path.exists():
        return str(path)
    if re.fullmatch(r"[\w-]+", source):
        return source
    return str(Path(escape(str(study_file.parent))) / Path(source).expanduser())


def _check_unfolded(content: Any, source: object) -> None:
    """YAML's aliases let a few lines stand for billions, so a study is measured written out."""
    size, waiting = 0, [content]
    while waiting:
        item = waiting.pop()
        size += 1 + len(item or "")
        limits.STUDY_BYTES.check(size, source)
        if isinstance(item, list | dict):
            waiting += [*item, *item.values()] if isinstance(item, dict) else item
