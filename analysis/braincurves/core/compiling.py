"""Numba's compiler, which keeps its work on disk wherever it can.

A first run waits for it, so compiled functions prefer loops: assigning an array to a slice alone
takes three seconds to compile.
"""

from collections.abc import Callable
from typing import Any

import numba


def njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def compile_(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # neither the installation nor a home folder can be written to
            return numba.njit(**options)(function)

    return compile_
