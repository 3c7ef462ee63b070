"""Reading all the files of a corpus, and accounting for those that give nothing."""

import io
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from lexigraft.console import counted, log
from lexigraft.corpus.passages import Document
from lexigraft.corpus.readers.gibberish import is_unprintable
from lexigraft.corpus.readers.kinds import format_of, reader_of
from lexigraft.corpus.readers.reading import NoText, NotLanguage, Reading
from lexigraft.corpus.readers.unread_text import shortfall
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import EncodingError, LexigraftError, require
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.io.lines import read_bytes
from lexigraft.io.sources import Source, document_sources, size_of

# A file is left out whole if it fails within this many passages. More would have to be held in memory.
_PASSAGES_HELD_BACK = 50_000
_FORMATS_WITH_COLUMNS = ("csv", "json", "jsonl", "parquet")
# A file in one of these is one document, and is judged as a whole. The reader of PDF judges each page.
_CHECKED_FORMATS = ("docx", "rtf", "html")
_DOCUMENT_SUFFIXES = (".pdf", ".rtf", ".html", ".htm", ".xhtml")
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
        self._not_language: list[str] = []
        self._empty_documents: list[str] = []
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
                self._note(error, source)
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
            files = counted(self._without_text.total(), "file")
            log.warning("Skipped %s with no text (%s).%s", files, skipped, _listed(self._empty_documents))
        if self._not_language:
            log.warning(
                "Skipped %s whose text is not language. A font may have no map to Unicode: try OCR.%s",
                counted(len(self._not_language), "file"),
                _listed(self._not_language),
            )
        if self._losses:
            lines = [f"{name}: {'; '.join(_first(parts, _LOSSES_NAMED))}" for name, parts in self._losses.items()]
            log.warning("Read only part of %s:%s", counted(len(lines), "file"), _listed(lines))
        column = self._settings.text_column
        has_columns = not self._formats or any(name in self._formats for name in _FORMATS_WITH_COLUMNS)
        require(has_columns or column == CorpusSettings.text_column, f"No table has the --text_column {column!r}.")

    def _read(self, source: Source, reading: Reading) -> Iterator[Document]:
        format = format_of(source, reading)
        reader = partial(_read_and_check, format) if format in _CHECKED_FORMATS else reader_of(format)
        documents, held, passages = reader(source, reading), [], 0
        while self._settings.skip_unreadable and passages < _PASSAGES_HELD_BACK and (each := next(documents, None)):
            held.append(each)
            passages += len(each.passages)
        self._formats[format] += 1
        return chain(held, documents)

    def _note(self, error: LexigraftError, source: Source) -> None:
        if isinstance(error, NotLanguage):
            self._not_language.append(error.name)
        elif isinstance(error, NoText):
            self._without_text[error.kind] += 1
            if source.package or source.suffix in _DOCUMENT_SUFFIXES:  # Nobody expects text of a picture.
                self._empty_documents.append(error.name)
        else:
            self.errors.append(error)

    def _note_loss(self, name: str, what: str) -> None:
        self._losses.setdefault(name, []).append(what)

    def _report_errors(self) -> None:
        if len(self.errors) == 1 and not (self._formats or self._without_text or self._not_language):
            raise self.errors[0]
        lines = [f"  {each.problem if isinstance(each, EncodingError) else each}" for each in self.errors]
        if undecoded := [each for each in self.errors if isinstance(each, EncodingError)]:
            lines.append(_advice_on_encodings(undecoded[0]))
        if self._settings.skip_unreadable:
            log.warning("Skipped, as they cannot be read:\n%s", "\n".join(lines))
            return
        lines.append("Mend or remove them, or give --skip_unreadable true.")
        raise LexigraftError("\n".join([f"{counted(len(self.errors), 'input')} cannot be read:", *lines]))


def _read_and_check(format: str, source: Source, reading: Reading) -> Iterator[Document]:
    """Read a file, refuse it if its text is not language, and report a web page that gave little of its text."""
    page = read_bytes(source) if format == "html" else b""
    for document in reader_of(format)(replace(source, stream=io.BytesIO(page)) if page else source, reading):
        text = " ".join(each for each in document.passages if isinstance(each, str))
        if is_unprintable(text):
            raise NotLanguage(source.name)
        if page and (missing := shortfall(page, text)):
            reading.lost(missing)
        yield document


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
