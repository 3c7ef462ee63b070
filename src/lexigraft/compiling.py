"""Compiling with Numba, and keeping the result wherever that is possible."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Any], Any]:
    def compile_on_first_call(function: Any) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # Neither the package's folder nor the user's cache can be written, as in containers.
            return njit(**options)(function)

    return compile_on_first_call
