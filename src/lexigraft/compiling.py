"""A decorator that compiles functions with Numba and caches the machine code on disk where possible."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Any], Any]:
    """Return a decorator that applies `numba.njit` with these options, and with a disk cache if one is writable."""

    def compile_on_first_call(function: Any) -> Any:
        """Wrap `function` in `njit`, without the disk cache if no cache folder is writable."""
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # Neither the package's folder nor the user's cache can be written, as in containers.
            return njit(**options)(function)

    return compile_on_first_call
