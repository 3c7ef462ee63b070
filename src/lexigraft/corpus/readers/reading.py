"""What a reader is told about the file that it reads."""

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
    """A file is sound, but holds nothing to read. `kind` names such files, in the plural."""

    def __init__(self, name: str, kind: str) -> None:
        super().__init__(name, kind)
        self.name, self.kind = name, kind

    def __str__(self) -> str:
        return f"{self.name} holds no text. It is among the {self.kind}."


class NotLanguage(LexigraftError):
    """A file's text is codes that spell nothing, and must not be trained on."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name

    def __str__(self) -> str:
        return f"The text of {self.name} is not language. Its font may have no map to Unicode: try OCR."


class Reading(NamedTuple):
    """`name` is the file's among the inputs, where it may be `alone`. `own_encoding` was written after its path."""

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
        return self.own_encoding or stated_in_file or self.settings.encoding

    def id_of(self, number: int) -> str:
        """For a line, a row or a message that has no id of its own."""
        return str(number) if self.alone else f"{self.name}:{number}"

    def lines(self, source: Source) -> Lines:
        return read_lines(source, self.encoding(), cut_at=LONGEST_PASSAGE)

    @property
    def may_unwrap(self) -> bool:
        return self.settings.tokenizer != "whitespace" and self.settings.format not in ("text", "pairs")
