"""A hash of a user's function or estimator that changes when its behaviour can."""

import dis
import hashlib
import inspect
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any


def code_hash(function: Any) -> str:
    """Covers its code and defaults, and the values and the user's own code that it refers to."""
    # The function itself is read even where it is part of an installed package.
    contents = _contents(function) if isinstance(function, FunctionType) else function
    return hashlib.sha256("\0".join(_parts(contents, set())).encode()).hexdigest()[:16]


def _parts(value: Any, seen: set[int]) -> Iterator[str]:
    if isinstance(value, ModuleType | FunctionType | type):
        yield (
            f"{getattr(value, '__module__', '')}.{value.__name__}"
            if _is_installed(value)
            else value.__name__
        )
        if id(value) not in seen and not _is_installed(value):
            seen.add(id(value))
            yield from _parts(_contents(value), seen)
    elif isinstance(value, CodeType):
        yield value.co_code.hex()
        yield from _parts([value.co_consts, value.co_names], seen)
    elif isinstance(value, partial):
        yield from _parts([value.func, value.args, value.keywords], seen)
    elif inspect.ismethod(value):
        yield from _parts([value.__func__, value.__self__], seen)
    elif hasattr(value, "__wrapped__"):
        yield from _parts(value.__wrapped__, seen)
    elif isinstance(value, set | frozenset):
        yield from sorted(map(repr, value))
    elif isinstance(value, dict):
        yield from _parts(list(value.items()), seen)
    elif isinstance(value, list | tuple):
        yield f"{len(value)} items"
        for item in value:
            yield from _parts(item, seen)
    elif not _is_installed(type(value)):
        yield from _parts(type(value), seen)
        if id(value) not in seen:
            seen.add(id(value))
            yield from _parts(getattr(value, "__dict__", {}), seen)
    elif hasattr(value, "get_params"):  # an estimator, which may hold the user's functions
        yield from _parts([type(value), value.get_params(deep=False), _fitted(value)], seen)
    elif callable(value) and any(map(callable, getattr(value, "__dict__", {}).values())):
        if id(value) not in seen:  # a library's wrapper of a function, such as a scorer
            seen.add(id(value))
            yield from _parts([type(value), vars(value)], seen)
    else:
        import joblib

        yield joblib.hash(value)


def _fitted(estimator: Any) -> dict[str, Any]:
    """What it has learnt, if a function refers to one that is fitted."""
    return {name: value for name, value in vars(estimator).items() if name.endswith("_")}


def _contents(value: ModuleType | FunctionType | type) -> Any:
    if isinstance(value, ModuleType):
        return Path(str(value.__file__)).read_bytes()
    if isinstance(value, type):
        plain = type | int | float | str | tuple | list | dict | set | None
        members = {
            name: getattr(item, "fget", getattr(item, "func", getattr(item, "__func__", item)))
            for name, item in vars(value).items()
        }
        return value.__bases__, {
            name: item
            for name, item in members.items()
            if isinstance(item, FunctionType) or (isinstance(item, plain) and name[:2] != "__")
        }
    names = sorted(set(_names(value.__code__)) & value.__globals__.keys())
    return [
        value.__code__,
        value.__defaults__,
        value.__kwdefaults__,
        [cell.cell_contents for cell in value.__closure__ or ()],
        [value.__globals__[name] for name in names],
    ]


def _names(code: CodeType) -> Iterator[str]:
    """The global names that the code reads, in its inner functions too."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_installed(value: Any) -> bool:
    """Whether it belongs to Python or a library, and so is known by its name alone."""
    name = value.__name__ if isinstance(value, ModuleType) else value.__module__ or "__main__"
    if name == "__main__":
        return False
    if name.partition(".")[0] in sys.stdlib_module_names:
        return True
    module = value if isinstance(value, ModuleType) else sys.modules.get(name)
    file = getattr(module, "__file__", None)
    if file is None:
        return isinstance(value, ModuleType)
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
