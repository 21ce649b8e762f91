"""The forms in which an option may be typed, each turned into the one that a study holds."""

import os
import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

_LIKE_A_FILE = r"\.([ct]sv|txt|xlsx?|npz|parquet|feather|dta|sav|stats|gz|zip)$|/$"


def as_list(value: Any) -> Any:
    """Lists come comma-separated, as one value, or as any Python sequence."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    if value is None:
        return []
    return list(value) if hasattr(value, "__iter__") else [value]


def as_paths(value: Any) -> Any:
    # A path may hold a comma, so it is never split.
    paths = [value] if isinstance(value, str | os.PathLike) else as_list(value)
    return [os.fspath(path) if isinstance(path, os.PathLike) else path for path in paths]


def as_list_of_paths(value: Any) -> Any:
    return as_paths(as_list(value) if isinstance(value, str) else value)


def as_codes(value: Any) -> Any:
    if isinstance(value, dict):
        return [f"{column}={code}" for column, codes in value.items() for code in as_list(codes)]
    return as_list(value)


def as_switch(value: Any) -> Any:
    return ("on" if value else "off") if isinstance(value, bool) else value


Names = Annotated[tuple[str, ...], BeforeValidator(as_list)]
Paths = Annotated[tuple[str, ...], BeforeValidator(as_paths)]


class FeatureSet(BaseModel, frozen=True, extra="forbid"):
    """Columns of the study's data, or of further files, to compare with other such sets."""

    features: Names = ()
    data: Paths = ()


def as_feature_sets(value: Any) -> Any:
    if isinstance(value, str | list | tuple):
        pairs = [str(item).partition("=") for item in as_paths(value)]
        if not all(name and items for name, _, items in pairs):
            raise ValueError("write NAME=GLOB,..., as in 'thickness=*_thickness'")
        if len(value := {name.strip(): items for name, _, items in pairs}) < len(pairs):
            raise ValueError("two sets have one name")
    if not isinstance(value, dict):
        return value
    return {str(name): _as_feature_set(items) for name, items in value.items()}


def _as_feature_set(value: Any) -> Any:
    if isinstance(value, dict | FeatureSet):
        return value
    items = as_list_of_paths(value)
    files = [item for item in items if re.search(_LIKE_A_FILE, str(item), re.IGNORECASE)]
    return {"data": files, "features": [item for item in items if item not in files]}
