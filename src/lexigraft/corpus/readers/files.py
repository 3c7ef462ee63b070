"""Reading all the files of a corpus, and accounting for those that give nothing."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from lexigraft.console import counted, log
from lexigraft.corpus.passages import Document
from lexigraft.corpus.readers.kinds import format_of, reader_of
from lexigraft.corpus.readers.reading import NoText, Reading
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import EncodingError, LexigraftError, require
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.io.sources import Source, document_sources, size_of

# A file is left out whole if it fails within this many passages. More would have to be held in memory.
_PASSAGES_HELD_BACK = 50_000
_FORMATS_WITH_COLUMNS = ("csv", "json", "jsonl", "parquet")
_FILES_NAMED = 20
_LOSSES_NAMED = 3


class Root(NamedTuple):
    """A path that was given, with the files to read under it. `prefix` goes before their names in the ids."""

    path: Path
    files: list[Path]
    prefix: str


class Files:
    """Reads on after a file has failed, so that `finish` can name all that do."""

    def __init__(self, settings: CorpusSettings, encodings: dict[Path, str | None], only_input: bool) -> None:
        self._settings, self._encodings, self._only_input = settings, encodings, only_input
        self.errors: list[LexigraftError] = []
        self.consumed = 0
        self._formats: Counter[str] = Counter()
        self._without_text: Counter[str] = Counter()
        self._losses: dict[str, list[str]] = {}

    def documents(self, root: Root, columns_of: Callable[[Path], dict[str, str]]) -> Iterator[Document]:
        before = self.consumed
        for source in document_sources(root.path, root.files, self.errors.append):
            alone = self._only_input and source.name == os.fspath(root.path)
            name, on_loss = f"{root.prefix}{source.relative}", partial(self._note_loss, source.name)
            reading = Reading(self._settings, name, alone, self._encodings[source.file], on_loss)
            folder = os.path.dirname(reading.name)
            columns = ({"folder": folder} if folder else {}) | columns_of(source.file)
            try:
                for count, document in enumerate(self._read(source, reading)):
                    if count % 256 == 0:
                        self.consumed = before + source.consumed()
                    if self.errors and not self._settings.skip_unreadable:
                        continue  # The rest is only checked.
                    yield document._replace(columns={**columns, **document.columns}) if columns else document
            except LexigraftError as error:
                if alone:
                    raise
                self._note(error)
        self.consumed = before + sum(map(size_of, root.files))

    def finish(self) -> None:
        kinds = ", ".join(f"{name} {count:,}" for name, count in self._formats.most_common())
        if self.errors:
            self._report_errors()
        if self._formats.total() > 1:
            log.info("Read %s files, by format: %s.", f"{self._formats.total():,}", kinds)
        elif "wrapped" in self._formats:
            log.info("The text looks hard-wrapped, so its lines are joined (--format text keeps them).")
        if self._without_text:
            skipped = "; ".join(f"{kind}: {count:,}" for kind, count in self._without_text.most_common())
            log.warning("Skipped %s with no text (%s).", counted(self._without_text.total(), "file"), skipped)
        if self._losses:
            lines = [f"{name}: {'; '.join(_first(parts, _LOSSES_NAMED))}" for name, parts in self._losses.items()]
            log.warning("Read only part of %s:%s", counted(len(lines), "file"), _listed(lines))
        column = self._settings.text_column
        has_columns = not self._formats or any(name in self._formats for name in _FORMATS_WITH_COLUMNS)
        require(has_columns or column == CorpusSettings.text_column, f"No table has the --text_column {column!r}.")

    def _read(self, source: Source, reading: Reading) -> Iterator[Document]:
        format = format_of(source, reading)
        documents, held, passages = reader_of(format)(source, reading), [], 0
        while self._settings.skip_unreadable and passages < _PASSAGES_HELD_BACK and (each := next(documents, None)):
            held.append(each)
            passages += len(each.passages)
        self._formats[format] += 1
        return chain(held, documents)

    def _note(self, error: LexigraftError) -> None:
        if isinstance(error, NoText):
            self._without_text[error.kind] += 1
        else:
            self.errors.append(error)

    def _note_loss(self, name: str, what: str) -> None:
        self._losses.setdefault(name, []).append(what)

    def _report_errors(self) -> None:
        if len(self.errors) == 1 and not (self._formats or self._without_text):
            raise self.errors[0]
        lines = [f"  {each.problem if isinstance(each, EncodingError) else each}" for each in self.errors]
        if undecoded := [each for each in self.errors if isinstance(each, EncodingError)]:
            lines.append(_advice_on_encodings(undecoded[0]))
        if self._settings.skip_unreadable:
            log.warning("Skipped, as they cannot be read:\n%s", "\n".join(lines))
            return
        lines.append("Mend or remove them, or give --skip_unreadable true.")
        raise LexigraftError("\n".join([f"{counted(len(self.errors), 'input')} cannot be read:", *lines]))


def _first(items: list[str], most: int) -> list[str]:
    """Cut a list short for a message, and say how many items were left out."""
    return items if len(items) <= most else [*items[:most], f"and {len(items) - most:,} more"]


def _listed(lines: list[str]) -> str:
    return "".join(f"\n  {line}" for line in _first(lines, _FILES_NAMED))


def _advice_on_encodings(error: EncodingError) -> str:
    """One encoding for all files would garble those that were read well."""
    option = f"{OPTION_MARK}encoding={error.likely}"
    if os.path.exists(error.name):
        return (
            f"Save such a file as UTF-8, or add it or its folder to the inputs with its encoding: {error.name}{option}"
        )
    return f"Unpack the archive or, if all its files have one encoding, write that after its path, as in {option}."
