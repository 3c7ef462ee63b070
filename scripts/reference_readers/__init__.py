"""Other programs' readings of documents, for `compare_readers.py`. They use none of lexigraft's code.

Each module has `SUFFIXES`, the endings of the files that it reads, and `read(path)`, which returns a `Reference`.
"""

from typing import NamedTuple


class Reference(NamedTuple):
    """A file's text. `prose` must not be lost. `allowed` is other real text, which may be kept or dropped."""

    prose: str
    allowed: str = ""
