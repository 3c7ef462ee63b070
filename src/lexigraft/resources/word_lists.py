"""Other libraries' lists of words, kept in the cache because importing those libraries takes seconds."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.metadata import version

from lexigraft.errors import LexigraftError
from lexigraft.io.atomic import write_text
from lexigraft.io.locations import cache_folder


def library_words(library: str, name: str, load: Callable[[], Iterable[str]]) -> frozenset[str]:
    """Return a library's word list from the disk cache, calling `load` and caching the result if it is not there.

    The cache is keyed by the library, its version and `name`.
    """
    file = cache_folder() / "word-lists" / f"{library}-{version(library)}-{name}.txt"
    with suppress(OSError, ValueError):
        return frozenset(file.read_bytes().decode().split("\n")[:-1])
    words = frozenset(load())
    with suppress(LexigraftError, OSError):  # A cache that cannot be written only costs time.
        write_text(file, "".join(f"{word}\n" for word in sorted(words)))
    return words
