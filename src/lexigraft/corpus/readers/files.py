"""Reading all the files of a corpus, and reporting those that failed, had no text or were read only in part."""

import io
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from lexigraft.console import log, pluralize
from lexigraft.corpus.passages import Document
from lexigraft.corpus.readers.gibberish import is_unprintable
from lexigraft.corpus.readers.kinds import format_of, reader_of
from lexigraft.corpus.readers.reading import NoText, NotLanguage, Reading
from lexigraft.corpus.readers.unread_text import lost_text_warning
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import EncodingError, LexigraftError, require
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.io.lines import read_bytes
from lexigraft.io.sources import Source, document_sources, size_of

# With `skip_unreadable`, a file that fails within this many passages is skipped whole. The limit bounds memory.
_READ_AHEAD_PASSAGES = 50_000
_FORMATS_WITH_COLUMNS = ("csv", "json", "jsonl", "parquet")
# A file in these formats is one document, and is checked for garbled text as a whole. PDFs are checked by page.
_CHECKED_FORMATS = ("docx", "rtf", "html")
_DOCUMENT_SUFFIXES = (".pdf", ".rtf", ".html", ".htm", ".xhtml")
_MAX_FILES_LISTED = 20
_MAX_LOSSES_LISTED = 3


class Root(NamedTuple):
    """One input path, with the files to read under it. `prefix` goes before their names in the document ids."""

    path: Path
    files: list[Path]
    prefix: str


class Files:
    """A reader for a corpus's files, which continues after a file fails so that `finish` can report every failure.

    `consumed` is the number of bytes read so far, as stored on disk.
    """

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
        """Yield the documents of all files under `root`, adding their folder and `columns_of(file)` as columns.

        A file's error is recorded for `finish`, or raised at once if the file is the only input. After an error, the
        remaining files are only checked, unless `skip_unreadable` is set.
        """
        before = self.consumed
        for source in document_sources(root.path, root.files, self.errors.append):
            alone = self._only_input and source.name == os.fspath(root.path)
            name, on_loss = f"{root.prefix}{source.relative}", partial(self._record_loss, source.name)
            reading = Reading(self._settings, name, alone, self._encodings[source.file], on_loss)
            folder = os.path.dirname(reading.name)
            columns = ({"folder": folder} if folder else {}) | columns_of(source.file)
            try:
                for count, document in enumerate(self._read(source, reading)):
                    if count % 256 == 0:
                        self.consumed = before + source.consumed()
                    if self.errors and not self._settings.skip_unreadable:
                        continue  # The run will fail, so the remaining files are read only to find their errors.
                    yield document._replace(columns={**columns, **document.columns}) if columns else document
            except LexigraftError as error:
                if alone:
                    raise
                self._record_error(error, source)
        self.consumed = before + sum(map(size_of, root.files))

    def finish(self) -> None:
        """Log which formats were read, and which files were skipped or read only in part.

        Raise an error if any file was unreadable and `skip_unreadable` is off, or if `text_column` was set and no input
        was a table.
        """
        kinds = ", ".join(f"{name} {count:,}" for name, count in self._formats.most_common())
        if self.errors:
            self._report_errors()
        if self._formats.total() > 1:
            log.info("Read %s files, by format: %s.", f"{self._formats.total():,}", kinds)
        elif "wrapped" in self._formats:
            log.info("The text looks hard-wrapped, so its lines are joined (--format text keeps them).")
        if self._without_text:
            skipped = "; ".join(f"{kind}: {count:,}" for kind, count in self._without_text.most_common())
            files = pluralize(self._without_text.total(), "file")
            log.warning("Skipped %s with no text (%s).%s", files, skipped, _format_list(self._empty_documents))
        if self._not_language:
            log.warning(
                "Skipped %s whose text is garbled, not language. A font may have no map to Unicode: try OCR.%s",
                pluralize(len(self._not_language), "file"),
                _format_list(self._not_language),
            )
        if self._losses:
            lines = [
                f"{name}: {'; '.join(_truncate_list(parts, _MAX_LOSSES_LISTED))}"
                for name, parts in self._losses.items()
            ]
            log.warning("Read only part of %s:%s", pluralize(len(lines), "file"), _format_list(lines))
        column = self._settings.text_column
        has_columns = not self._formats or any(name in self._formats for name in _FORMATS_WITH_COLUMNS)
        require(
            has_columns or column == CorpusSettings.text_column,
            f"No table has the --text_column {column!r}, as no input is a table. Leave that option out.",
        )

    def _read(self, source: Source, reading: Reading) -> Iterator[Document]:
        """Detect and count a file's format, and return an iterator over the file's documents.

        With `skip_unreadable`, the first passages are read ahead, so that a file that fails early is skipped as a
        whole.
        """
        format = format_of(source, reading)
        reader = partial(_read_and_check, format) if format in _CHECKED_FORMATS else reader_of(format)
        documents, held, passages = reader(source, reading), [], 0
        while self._settings.skip_unreadable and passages < _READ_AHEAD_PASSAGES and (each := next(documents, None)):
            held.append(each)
            passages += len(each.passages)
        self._formats[format] += 1
        return chain(held, documents)

    def _record_error(self, error: LexigraftError, source: Source) -> None:
        """Record a file's error for the final report: as unreadable characters, as no text, or as a real failure."""
        if isinstance(error, NotLanguage):
            self._not_language.append(error.name)
        elif isinstance(error, NoText):
            self._without_text[error.kind] += 1
            if source.package or source.suffix in _DOCUMENT_SUFFIXES:  # Images and the like are not named.
                self._empty_documents.append(error.name)
        else:
            self.errors.append(error)

    def _record_loss(self, name: str, what: str) -> None:
        """Record that a part of the file `name`, described by `what`, could not be read."""
        self._losses.setdefault(name, []).append(what)

    def _report_errors(self) -> None:
        """Raise one error that lists all unreadable files, or only log a warning if `skip_unreadable` is set."""
        if len(self.errors) == 1 and not (self._formats or self._without_text or self._not_language):
            raise self.errors[0]
        lines = [f"  {each.problem if isinstance(each, EncodingError) else each}" for each in self.errors]
        if undecoded := [each for each in self.errors if isinstance(each, EncodingError)]:
            lines.append(_advice_on_encodings(undecoded[0]))
        if self._settings.skip_unreadable:
            log.warning("Skipped these inputs, which cannot be read:\n%s", "\n".join(lines))
            return
        lines.append("Fix or remove them, or give --skip_unreadable true to continue without them.")
        raise LexigraftError("\n".join([f"{pluralize(len(self.errors), 'input')} cannot be read:", *lines]))


def _read_and_check(format: str, source: Source, reading: Reading) -> Iterator[Document]:
    """Yield a file's documents, and raise `NotLanguage` if their text is largely unprintable.

    For a web page, also report a loss if little of its visible text was extracted.
    """
    page = read_bytes(source) if format == "html" else b""
    for document in reader_of(format)(replace(source, stream=io.BytesIO(page)) if page else source, reading):
        text = " ".join(each for each in document.passages if isinstance(each, str))
        if is_unprintable(text):
            raise NotLanguage(source.name)
        if page and (missing := lost_text_warning(page, text)):
            reading.lost(missing)
        yield document


def _truncate_list(items: list[str], most: int) -> list[str]:
    """Return the first `most` items, followed by "and N more" if any were left out."""
    return items if len(items) <= most else [*items[:most], f"and {len(items) - most:,} more"]


def _format_list(lines: list[str]) -> str:
    """Format lines as an indented list to append to a message. A long list is cut short."""
    return "".join(f"\n  {line}" for line in _truncate_list(lines, _MAX_FILES_LISTED))


def _advice_on_encodings(error: EncodingError) -> str:
    """Return advice on how to give the encoding of one file or archive that could not be decoded.

    It does not suggest `--encoding`, which would garble the files that were read correctly.
    """
    option = f"{OPTION_MARK}encoding={error.likely}"
    if os.path.exists(error.name):
        return (
            f"Save such a file as UTF-8, or add it or its folder to the inputs with its encoding: {error.name}{option}"
        )
    return f"Unpack the archive or, if all its files have the same encoding, add that to its path, as in {option}."
