"""One interface to all corpus inputs: paths, datasets, prepared corpora and Python objects."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from lexigraft.corpus.corpus import Corpus, is_corpus
from lexigraft.corpus.passages import Document, PlacedText, Sentence, split_document
from lexigraft.corpus.readers.file_columns import FileColumns
from lexigraft.corpus.readers.files import Files, Root
from lexigraft.corpus.readers.hugging_face import HUB_PREFIX, hub_revision, is_saved_dataset, local_path, read_dataset
from lexigraft.corpus.readers.own_outputs import without_own_outputs
from lexigraft.corpus.readers.plain import given_pairs
from lexigraft.corpus.readers.reading import Reading
from lexigraft.corpus.readers.records import frame_records, read_records
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, require
from lexigraft.io.file_options import OPTION_MARK, distinct_tails, split_encoding, split_options
from lexigraft.io.fingerprint import digest, file_checksum
from lexigraft.io.lines import check_encoding
from lexigraft.io.sources import PathLike, all_existing, existing, files_under, size_of
from lexigraft.resources.catalogue import published_encoding

CorpusInput = PathLike | Iterable[Any]

_LONGEST_FILE_NAME, _LONGEST_PATH = 255, 4095  # In bytes.
_FILE_NAME = re.compile(r"\.[a-z][a-z0-9]{1,6}$|^[~.]?/")


class Inputs:
    """The inputs of a corpus: a path, a text, a list of paths, or an iterable of texts, token lists or records.

    A path with `::encoding=` that lies inside another input is not a separate input. It only sets the encoding of that
    file or folder.
    """

    def __init__(self, given: CorpusInput, settings: CorpusSettings) -> None:
        """Work out what kind of input is `given`, check its paths and encodings, and list the files in its folders."""
        self._settings = settings
        self._objects: Iterable[Any] | None = None
        self.given: list[str] = []
        if isinstance(given, Corpus):
            self.given = [os.fspath(given.register_as_input().path)]
        elif is_running_text(given):
            self._objects = [given]
        elif isinstance(given, str | os.PathLike):
            self.given = [os.fspath(given)]
        elif _are_paths(given):
            require(given, "No corpus was given.")
            self.given = [os.fspath(item) for item in given]
        else:
            self._objects = frame_records(given, settings.text_column) if hasattr(given, "iloc") else given
        named = [(item, None) if item.startswith(HUB_PREFIX) else split_encoding(item) for item in self.given]
        self._encodings = {existing(name).resolve(): encoding for name, encoding in named if encoding}
        for encoding in self._encodings.values():
            check_encoding(encoding)
        folders = {Path(name).expanduser().resolve() for name, _ in named} if self._encodings else set()
        self.locations = [
            name for name, encoding in named if not encoding or folders.isdisjoint(existing(name).resolve().parents)
        ]
        self.paths = all_existing(path for path in map(local_path, self.locations) if path is not None)
        self._unlisted: list[LexigraftError] = []
        self._files = {
            path: without_own_outputs(path, files_under(path, self._unlisted.append)) if path.is_dir() else [path]
            for path in self.paths
        }
        self._reader: Files | None = None
        self.gave_lists = False
        self.gave_tokens = settings.tokenizer == "whitespace"
        self.has_documents = settings.format != "pairs"

    @property
    def name(self) -> str:
        """Return a name for messages: the first three input locations, or "the given text"."""
        return ", ".join(self.locations[:3]) or "the given text"

    @property
    def files(self) -> list[Path]:
        """Return all input files, with folders expanded."""
        return [file for own in self._files.values() for file in own]

    @cached_property
    def size(self) -> int:
        """Return the total size of the input files on disk, in bytes."""
        return sum(map(size_of, self.files))

    @property
    def consumed(self) -> int:
        """Return how many of the `size` bytes have been read so far."""
        return self._reader.consumed if self._reader else 0

    @property
    def is_rereadable(self) -> bool:
        """Return whether the inputs can be read a second time, which a pipe or Python objects cannot."""
        return self._objects is None and all(path.is_file() or path.is_dir() for path in self.paths)

    @property
    def absolute(self) -> list[str]:
        """Return the inputs as absolute paths with their options, or an empty list if they cannot be read again."""

        def make_absolute(item: str) -> str:
            """Make an input's path absolute, keeping the options after it. An `hf:` name is returned unchanged."""
            if item.startswith(HUB_PREFIX):
                return item
            name = split_options(item)[0]
            return os.path.abspath(os.path.expanduser(name)) + item.removeprefix(name)

        return list(map(make_absolute, self.given)) if self.is_rereadable else []

    @property
    def sources(self) -> list[str]:
        """Return the absolute inputs, with each prepared corpus replaced by the inputs that it was made from."""
        each = (Corpus(item).facts.sources if is_corpus(Path(item)) else [item] for item in self.absolute)
        return [item for own in each for item in own]

    def fingerprint(self) -> str | None:
        """Return a digest of the inputs' content and the corpus settings, for use as a cache key.

        Return None if the inputs cannot be read again, or if the revision of a dataset on the Hub is unknown.
        """
        datasets = [item for item in self.locations if item.startswith(HUB_PREFIX)]
        revisions = [hub_revision(item) for item in datasets if local_path(item) is None]
        if not (self.is_rereadable and all(revisions)):
            return None
        return digest(datasets, revisions, self._file_states, self._unlisted, vars(self._settings))

    @property
    def source_digest(self) -> str | None:
        """Return a digest of the names and content of the text files, or None if not all inputs are such files.

        A single prepared corpus gives the digest that was stored when it was made.
        """
        if len(self.paths) == 1 and is_corpus(self.paths[0]):
            return Corpus(self.paths[0]).facts.source_digest
        only_files = (
            self.is_rereadable and len(self.paths) == len(self.locations) and not any(map(is_corpus, self.paths))
        )
        return digest(self._file_states) if only_files else None

    @cached_property
    def _file_states(self) -> list[tuple[str | None, ...]]:
        """Return the id prefix, relative name, encoding and checksum of each input file."""
        # A file's name decides its format, and is its id.
        return [
            (
                prefix,
                os.path.relpath(file, path) if path.is_dir() else file.name,
                self._encoding_of(file),
                _checksum(file),
            )
            for path, own, prefix in self._roots.values()
            for file in own
        ]

    def check_outside(self, folder: Path) -> None:
        """Raise an error if the output `folder` is inside an input, where the next run would read it as text."""
        above = {os.fspath(each) for each in (folder.resolve(), *folder.resolve().parents)}
        for path in self.paths:
            inside = os.path.realpath(path) in above
            require(
                not inside,
                f"{folder} lies inside the input {path}, so it would be read as text later. Choose another folder.",
            )

    def documents(self) -> Iterator[Document]:
        """Yield the documents of all inputs in order, and then report the files that were skipped or failed.

        Reading also updates `gave_tokens`, `gave_lists` and `has_documents`.
        """
        if self._objects is not None:
            yield from self._from_objects(self._objects)
            return
        roots, encodings = self._roots, {file: self._encoding_of(file) for file in self.files}
        stated = {file: encoding or self._settings.encoding for file, encoding in encodings.items()}
        columns = FileColumns(stated, self._settings.text_column)
        self._reader = reader = Files(self._settings, encodings, only_input=len(self.locations) == 1)
        reader.errors += self._unlisted
        for location in self.locations:
            if is_corpus(path := Path(location).expanduser()):
                corpus = Corpus(path)
                self.gave_tokens |= corpus.facts.given_tokens
                self.has_documents &= corpus.facts.documents is not None
                yield from read_prepared(corpus)
                continue
            if location.startswith(HUB_PREFIX) or is_saved_dataset(path):
                documents = read_dataset(location, Reading(self._settings, path.name, len(self.locations) == 1))
            else:
                texts = [file for file in roots[path].files if file not in columns.tables]
                documents = reader.documents(roots[path]._replace(files=texts), columns.of)
            for document in documents:
                if document.passages and type(document.passages[0]) is Sentence:
                    self.gave_tokens = True
                yield document
        reader.finish()

    def _from_objects(self, objects: Iterable[Any]) -> Iterator[Document]:
        """Yield documents from Python texts, token lists or records, and note whether any came already tokenised."""
        documents = read_records(objects, Reading(self._settings, ""), self.name, first=0)
        if self._settings.format == "pairs":
            documents = split_document("", given_pairs(passage for each in documents for passage in each.passages))
        for document in documents:
            if document.passages and type(document.passages[0]) is Sentence:
                self.gave_lists = self.gave_tokens = True
            yield document

    @cached_property
    def _roots(self) -> dict[Path, Root]:
        """Return the `Root` of each input path: its files, and the prefix for their document ids.

        With several inputs, the prefix is as much of the path as it takes to tell them apart.
        """
        tails = distinct_tails([os.path.abspath(path) for path in self.paths])
        folders = [tail if path.is_dir() else os.path.dirname(tail) for path, tail in zip(self.paths, tails)]
        prefixes = [f"{folder}/" if folder and len(self.paths) > 1 else "" for folder in folders]
        return {path: Root(path, self._files[path], prefix) for path, prefix in zip(self.paths, prefixes)}

    def _encoding_of(self, file: Path) -> str | None:
        """Return the encoding given after a file's path, or else after that of the nearest folder above it.

        Failing that, return the known encoding of a published dataset's file, or None.
        """
        places = [real := file.resolve(), *real.parents, *file.absolute().parents] if self._encodings else []
        return next((self._encodings[place] for place in places if place in self._encodings), published_encoding(file))


def _checksum(file: Path) -> str | None:
    """Return a file's checksum, or None if the file cannot be read."""
    with suppress(OSError):  # The error is reported later, when the file is read.
        return file_checksum(file)
    return None


def is_running_text(given: object) -> bool:
    """Return whether `given` is a text and not a path: it names no file, and has several lines or is too long."""
    if not isinstance(given, str) or given.startswith(HUB_PREFIX):
        return False
    name = given.partition(OPTION_MARK)[0]
    is_too_long = any(len(os.fsencode(part)) > _LONGEST_FILE_NAME for part in name.split("/"))
    return (is_too_long or len(given) > _LONGEST_PATH or "\n" in given.strip()) and not os.path.exists(name)


def _are_paths(given: Any) -> bool:
    """Return whether `given` is a list or tuple of paths, and not of sentences or other objects."""
    is_listed = isinstance(given, list | tuple) and all(isinstance(item, str | os.PathLike) for item in given)
    return is_listed and not _are_sentences(given)


def _are_sentences(items: Sequence[Any]) -> bool:
    """Guess whether a list of strings holds sentences and not paths: none names a file, and most have spaces."""
    if any(not isinstance(item, str) or item.startswith(HUB_PREFIX) for item in items):
        return False
    sample = items[:100]
    if any(map(is_running_text, sample)):
        return True
    if any(os.path.exists(os.path.expanduser(split_options(item)[0])) for item in sample if item.strip(" ./~")):
        return False
    like_paths = sum((" " not in item.strip() and item.isascii()) or bool(_FILE_NAME.search(item)) for item in sample)
    return 2 * like_paths < len(sample)


def read_prepared(corpus: Corpus) -> Iterator[Document]:
    """Yield a prepared corpus's documents, with their text as it was written and their terms split into words."""
    sentences = corpus.annotated_sentences(terms_apart=True)
    if corpus.facts.documents is None:
        yield from split_document("", sentences)
        return
    lists: dict[str, Any] = {name: [] for name in ("tags", "heads", "relations", "pauses") if name in corpus.columns}
    for passage in corpus.documents.passages():
        own = list(islice(sentences, len(passage.sentences))) or [Sentence([], **lists)]
        for place, sentence in enumerate(own):
            sentence.written = "" if place else PlacedText(passage.text, passage.place, passage.is_code)
        yield Document(passage.id or "", own, passage.columns, goes_on=passage.id is None)
