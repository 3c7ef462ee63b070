"""The context that a reader gets with each file, and the errors for files without usable text."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lexigraft.console import log
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import Source

LONGEST_PASSAGE = 200_000

Lines = Iterator[tuple[int, str]]


class NoText(LexigraftError):
    """An error for a valid file that has no text to read. `kind` describes such files in the plural, as "images"."""

    def __init__(self, name: str, kind: str) -> None:
        super().__init__(name, kind)
        self.name, self.kind = name, kind

    def __str__(self) -> str:
        return f"{self.name} holds no text. Nothing can be read from {self.kind}."


class NotLanguage(LexigraftError):
    """An error for a file whose extracted text is garbled, and must not be trained on."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name

    def __str__(self) -> str:
        return f"The text of {self.name} is garbled, not language. Its font may have no map to Unicode: try OCR."


class Reading(NamedTuple):
    """The context for reading one file: the corpus settings, the file's name and encoding, and a loss callback.

    `name` is the file's name in document ids. `alone` is true if it is the only input. `own_encoding` is the encoding
    that was given after its path.
    """

    settings: CorpusSettings
    name: str
    alone: bool = True
    own_encoding: str | None = None
    on_loss: Callable[[str], None] | None = None

    def lost(self, what: str) -> None:
        """Report a part of the file that could not be read, such as "message 17: cannot be decoded"."""
        if self.on_loss:
            self.on_loss(what)
        else:
            log.warning("%s was read only in part (%s).", self.name, what)

    def encoding(self, stated_in_file: str | None = None) -> str | None:
        """Return the encoding given after the file's path, or else `stated_in_file`, or else the `encoding` setting."""
        return self.own_encoding or stated_in_file or self.settings.encoding

    def id_of(self, number: int) -> str:
        """Make a document id from the number of a line, row or message. With several files, the file's name comes
        first.
        """
        return str(number) if self.alone else f"{self.name}:{number}"

    def lines(self, source: Source) -> Lines:
        """Return the file's decoded lines with their numbers. A line over `LONGEST_PASSAGE` comes in pieces."""
        return read_lines(source, self.encoding(), cut_at=LONGEST_PASSAGE)

    @property
    def may_unwrap(self) -> bool:
        """Return whether the settings allow hard-wrapped lines to be joined into paragraphs."""
        return self.settings.tokenizer != "whitespace" and self.settings.format not in ("text", "pairs")
