"""The texts that an index follows, read whole or a few files at a time."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from lexigraft.console import log, quiet, tracked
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
"""For each path, the size and the times of its file, and then the checksum that it had with those."""


class Text(NamedTuple):
    """One source of documents.

    Attributes:
        paths: Its files and folders, if it has any left.
        whole: Gives all its documents where there are no `paths`.
        prepared: Gives the corpus of the `paths` as they are now, which spares parsing them again.
    """

    name: str
    paths: list[str]
    settings: CorpusSettings
    whole: Callable[[], Iterable[Document]]
    prepared: Callable[[], Corpus] | None = None


class TextFiles(Inputs):
    """The files of a text, each under the name that it gives to its documents."""

    @classmethod
    def of(cls, text: Text) -> "TextFiles | None":
        """Return the text's files, or None if it is not made of plain files, or has none."""
        if not text.paths or any(map(_is_a_store, text.paths)):
            return None
        files = cls(text.paths, text.settings)
        return files if files.lasting and files.has_documents and files.named else None

    @cached_property
    def named(self) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for path, files, prefix in self._roots.values():
            start = len(path.parts) if path.is_dir() else -1
            found |= {prefix + "/".join(file.parts[start:]): file for file in files}
        return {name.encode(errors="replace").decode(): file for name, file in found.items()}

    def versions(self, known: Checksums) -> tuple[dict[str, str], Checksums]:
        """Return what stands for each file's content and columns. A file that is `known` as it is is not read."""
        versions, checksums = dict[str, str](), Checksums()
        for name, file in self.named.items():
            path = os.fspath(file)
            with suppress(OSError):  # Reading it as text names the cause.
                state = [(status := file.stat()).st_size, status.st_mtime_ns, status.st_ctime_ns]
                checksums[path] = (
                    known[path] if known.get(path, ())[:3] == state else [*state, file_checksum(file)[:16]]
                )
            if file not in self._columns.tables:
                columns = self._columns.of(file)
                versions[name] = checksums.get(path, [""])[-1] + (digest(columns) if columns else "")
        return versions, checksums

    def read(self, names: Collection[str], strict: bool) -> Iterator[Document]:
        """Yield the documents of some files. Unless `strict`, a file that cannot be read is skipped with a warning."""
        settings = self._settings if strict else replace(self._settings, skip_unreadable=True)
        wanted = {self.named[name]: name for name in names}
        reader = Files(settings, {file: self._encoding_of(file) for file in wanted}, len(self.locations) == 1)
        reader.errors += self._unlisted
        current = [""]

        def columns_of(file: Path) -> dict[str, str]:  # The reader asks as it begins each file.
            current[0] = wanted[file]
            return self._columns.of(file)

        for root in self._roots.values():
            if files := [file for file in root.files if file in wanted]:
                pieces = reader.documents(root._replace(files=files), columns_of)
                yield from whole_documents((piece, current[0]) for piece in tracked("Reading", pieces, len(files)))
        try:
            reader.finish()
        except LexigraftError as error:  # Some files alone need not hold the table that an option is meant for.
            if strict:
                raise
            if reader.errors:
                log.warning("Skipped, as it cannot be read: %s", error)

    def from_prepared(self, corpus: Corpus) -> list[Document] | None:
        """Return the documents of the corpus of these files, or None if an id does not tell its file."""
        if not (corpus.facts.documents and corpus.facts.source_digest):
            return None

        def file_of(id: str) -> str | None:
            names = [id, id.rpartition(":")[0], *(self.named if len(self.named) == 1 else ())]
            return next((name for name in names if name in self.named), None)

        if None in (files := list(map(file_of, corpus.documents.ids))):
            return None
        return [each._replace(file=file or "") for each, file in zip(documents_in(corpus.documents), files)]

    @cached_property
    def _columns(self) -> FileColumns:
        encodings = {file: self._encoding_of(file) or self._settings.encoding for file in self.files}
        with quiet():
            return FileColumns(encodings, self._settings.text_column)


def whole_documents(pieces: Iterable[tuple[read.Document, str]]) -> Iterator[Document]:
    """Join and part what readers yield into whole documents. Each piece comes with the name of its file."""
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


def documents_among_passages(file: Path) -> Iterator[Document]:
    """Yield the documents of an index that has only a table of passages, each with its document's id and columns."""
    import pyarrow as pa

    with pa.OSFile(str(file)) as stream:
        rows = pa.ipc.open_file(stream).read_all().to_pylist()
    for (id, columns), own in groupby(rows, lambda row: (row["id"], row["columns"])):
        yield cut_document(id, json.loads(columns), [(row["text"], read.NOWHERE) for row in own])


def _is_a_store(path: str) -> bool:
    return path.startswith(HUB_PREFIX) or is_corpus(Path(path)) or is_saved_dataset(Path(path))
