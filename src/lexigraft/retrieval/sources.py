"""Reading the texts of an index, either whole or only the files that changed."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from lexigraft.console import log, quiet, with_progress
from lexigraft.corpus import passages as read
from lexigraft.corpus.corpus import Corpus, is_corpus
from lexigraft.corpus.readers.file_columns import FileColumns
from lexigraft.corpus.readers.files import Files
from lexigraft.corpus.readers.hugging_face import HUB_PREFIX, is_saved_dataset
from lexigraft.corpus.readers.inputs import Inputs
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError
from lexigraft.io.fingerprint import digest, file_checksum
from lexigraft.retrieval.passages import Block, Document, cut_document, documents_in

Checksums = dict[str, list[Any]]
"""A cache that maps each file's path to its size, modification time, change time and checksum."""


class Text(NamedTuple):
    """One source of documents.

    Attributes:
        paths: The text's files and folders, if they still exist.
        whole: Returns all the documents of a text that has no files.
        prepared: Returns an up-to-date prepared corpus of the `paths`, which avoids parsing them again.
    """

    name: str
    paths: list[str]
    settings: CorpusSettings
    whole: Callable[[], Iterable[Document]]
    prepared: Callable[[], Corpus] | None = None


class TextFiles(Inputs):
    """The files of a text, keyed by the relative names that their documents' ids are made from."""

    @classmethod
    def of(cls, text: Text) -> "TextFiles | None":
        """Return the text's files, or None if it has none or is not made of plain files (a prepared corpus, say)."""
        if not text.paths or any(map(_is_corpus_or_dataset, text.paths)):
            return None
        files = cls(text.paths, text.settings)
        return files if files.is_rereadable and files.has_documents and files.named else None

    @cached_property
    def named(self) -> dict[str, Path]:
        """Return each file's path, keyed by its name relative to the folder that was given."""
        found: dict[str, Path] = {}
        for path, files, prefix in self._roots.values():
            start = len(path.parts) if path.is_dir() else -1
            found |= {prefix + "/".join(file.parts[start:]): file for file in files}
        return {name.encode(errors="replace").decode(): file for name, file in found.items()}

    def versions(self, known: Checksums) -> tuple[dict[str, str], Checksums]:
        """Return a version string for each file's content and columns, and the updated checksums.

        A file whose size and times match its entry in `known` is not read again.
        """
        versions, checksums = dict[str, str](), Checksums()
        for name, file in self.named.items():
            path = os.fspath(file)
            with suppress(OSError):  # The error is reported later, when the file is read as text.
                state = [(status := file.stat()).st_size, status.st_mtime_ns, status.st_ctime_ns]
                checksums[path] = (
                    known[path] if known.get(path, ())[:3] == state else [*state, file_checksum(file)[:16]]
                )
            if file not in self._columns.tables:
                columns = self._columns.of(file)
                versions[name] = checksums.get(path, [""])[-1] + (digest(columns) if columns else "")
        return versions, checksums

    def read(self, names: Collection[str], strict: bool) -> Iterator[Document]:
        """Yield the documents of the named files. Unless `strict`, an unreadable file is skipped with a warning."""
        settings = self._settings if strict else replace(self._settings, skip_unreadable=True)
        wanted = {self.named[name]: name for name in names}
        reader = Files(settings, {file: self._encoding_of(file) for file in wanted}, len(self.locations) == 1)
        reader.errors += self._unlisted
        current = [""]

        def columns_of(file: Path) -> dict[str, str]:  # The reader calls this as it begins each file.
            """Return a file's metadata columns, and remember it as the file that is being read."""
            current[0] = wanted[file]
            return self._columns.of(file)

        for root in self._roots.values():
            if files := [file for file in root.files if file in wanted]:
                pieces = reader.documents(root._replace(files=files), columns_of)
                yield from whole_documents(
                    (piece, current[0]) for piece in with_progress("Reading", pieces, len(files))
                )
        try:
            reader.finish()
        except LexigraftError as error:  # A subset of the files may lack the table that an option refers to.
            if strict:
                raise
            if reader.errors:
                log.warning("A file cannot be read, so it is not searched: %s", error)

    def from_prepared(self, corpus: Corpus) -> list[Document] | None:
        """Return the documents of a prepared corpus of these files, each with its file's name.

        Return None if some document cannot be traced to a file.
        """
        if not (corpus.facts.documents and corpus.facts.source_digest):
            return None

        def file_of(id: str) -> str | None:
            """Return the name of the file that a document id comes from, or None if that is unclear."""
            names = [id, id.rpartition(":")[0], *(self.named if len(self.named) == 1 else ())]
            return next((name for name in names if name in self.named), None)

        if None in (files := list(map(file_of, corpus.documents.ids))):
            return None
        return [each._replace(file=file or "") for each, file in zip(documents_in(corpus.documents), files)]

    @cached_property
    def _columns(self) -> FileColumns:
        """Return the metadata columns of the text's files."""
        encodings = {file: self._encoding_of(file) or self._settings.encoding for file in self.files}
        with quiet():
            return FileColumns(encodings, self._settings.text_column)


def whole_documents(pieces: Iterable[tuple[read.Document, str]]) -> Iterator[Document]:
    """Assemble the pieces that readers yield into whole documents, cut into passages.

    A document may span several pieces, and a piece may hold several documents. Each comes with its file's name.
    """
    begun: tuple[str, Mapping[str, str], list[Block], str] | None = None
    for piece, file in pieces:
        starts = piece.starts if piece.starts is not None else {} if piece.goes_on else {0: piece.id}
        for place, passage in enumerate(piece.passages or [""]):
            if place in starts:
                if begun:
                    yield cut_document(*begun)
                begun = starts[place], piece.columns, [], file
            if not isinstance(passage, str):
                passage = " ".join(passage.words) if passage.written is None else passage.written
            if begun:
                begun[2].append((passage, getattr(passage, "place", read.NOWHERE)))
    if begun:
        yield cut_document(*begun)


def read_passage_table(file: Path) -> Iterator[Document]:
    """Yield the documents in an earlier release's Arrow table of passages, which has each one's id and columns."""
    import pyarrow as pa

    with pa.OSFile(str(file)) as stream:
        rows = pa.ipc.open_file(stream).read_all().to_pylist()
    for (id, columns), own in groupby(rows, lambda row: (row["id"], row["columns"])):
        yield cut_document(id, json.loads(columns), [(row["text"], read.NOWHERE) for row in own])


def _is_corpus_or_dataset(path: str) -> bool:
    """Return whether a path names a Hugging Face data set or a prepared corpus, and not plain files."""
    return path.startswith(HUB_PREFIX) or is_corpus(Path(path)) or is_saved_dataset(Path(path))
