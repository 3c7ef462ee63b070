"""Choosing the reader for each input."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from lexigraft.corpus.corpus import Corpus, is_corpus
from lexigraft.corpus.passages import Passage, Sentence
from lexigraft.corpus.readers import columns, markup, plain
from lexigraft.corpus.readers.conllu import PLUS_COLUMNS, read_conllu
from lexigraft.corpus.readers.hugging_face import HUB_PREFIX, hub_revision, local_path, read_dataset
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, require
from lexigraft.io.fingerprint import content_digest, digest
from lexigraft.io.lines import head_text, read_lines
from lexigraft.io.sources import PathLike, Source, existing, files_under, sources

log = logging.getLogger(__name__)

CorpusInput = PathLike | Iterable[Any]

_FILE_NAME = re.compile(r"\.[a-z][a-z0-9]{1,6}$|^[~.]?/")
_CONLLU_WORD = re.compile(r"^1(\t[^\t\n]*){9}$", re.MULTILINE)


def _lines(source: Source, settings: CorpusSettings) -> plain.Lines:
    return read_lines(source, settings.encoding, cut_at=plain.LONGEST_PASSAGE)


READERS: dict[str, Callable[[Source, CorpusSettings], Iterator[Passage]]] = {
    "text": lambda source, settings: plain.read_plain(_lines(source, settings)),
    "wrapped": lambda source, settings: plain.read_wrapped(_lines(source, settings)),
    "wikiextractor": lambda source, settings: plain.read_wikiextractor(_lines(source, settings)),
    "pairs": lambda source, settings: plain.read_pairs(_lines(source, settings), source.name),
    "conllu": lambda source, settings: read_conllu(_lines(source, settings), source.name),
    "mediawiki": lambda source, settings: markup.read_mediawiki(source),
    "bnc": lambda source, settings: markup.read_bnc(source),
    "jsonl": lambda source, settings: columns.read_jsonl(source, settings.text_column, settings.encoding),
    "csv": lambda source, settings: columns.read_csv(source, settings.text_column, settings.encoding),
    "parquet": lambda source, settings: columns.read_parquet(source, settings.text_column),
}


class Inputs:
    """A path, a list or tuple of paths, or any other iterable of texts, token lists or records."""

    def __init__(self, given: CorpusInput, settings: CorpusSettings) -> None:
        self._settings = settings
        self._objects: Iterable[Any] | None = None
        self.locations: list[str] = []
        if isinstance(given, Corpus):
            self.locations = [os.fspath(given.path)]
        elif isinstance(given, str | os.PathLike):
            self.locations = [os.fspath(given)]
        elif (
            isinstance(given, list | tuple)
            and all(isinstance(item, str | os.PathLike) for item in given)
            and not _is_text(given)
        ):
            require(given, "No corpus was given.")
            self.locations = [os.fspath(item) for item in given]
        else:
            self._objects = _records(given, settings.text_column)
        self.paths = [existing(path) for path in map(local_path, self.locations) if path is not None]
        self.size = sum(file.stat().st_size for path in self.paths for file in files_under(path))
        self.consumed = 0
        self.gave_lists = False
        self.gave_tokens = settings.tokenizer == "whitespace"
        self._noted_wrapping = False

    @property
    def name(self) -> str:
        return ", ".join(self.locations[:3]) or "the given text"

    @property
    def lasting(self) -> bool:
        """Whether it can be read a second time, unlike a pipe or Python's objects."""
        return self._objects is None and all(path.is_file() or path.is_dir() for path in self.paths)

    def fingerprint(self) -> str | None:
        """Names a lasting input under these settings."""
        datasets = [item for item in self.locations if item.startswith(HUB_PREFIX)]
        revisions = [hub_revision(item) for item in datasets if local_path(item) is None]
        if not (self.lasting and all(revisions)):
            return None
        names = [file.name for path in self.paths for file in files_under(path)]  # A name may decide the format.
        return digest(datasets, revisions, names, content_digest(self.paths), vars(self._settings))

    def check_outside(self, folder: Path) -> None:
        """Output inside an input folder would be read as text the next time."""
        for path in self.paths:
            inside = folder.resolve().is_relative_to(path.resolve())
            require(not inside, f"{folder} lies inside the input {path}. Choose a folder outside it.")

    def passages(self) -> Iterator[Passage]:
        if self._objects is not None:
            passages = columns.read_objects(self._objects, self._settings.text_column, self.name)
            for passage in plain.given_pairs(passages) if self._settings.format == "pairs" else passages:
                self.gave_lists |= isinstance(passage, Sentence)
                yield passage
            self.gave_tokens |= self.gave_lists
        for location in self.locations:
            if is_corpus(path := Path(location).expanduser()):
                corpus = Corpus(path)
                self.gave_tokens |= corpus.given_tokens
                yield from corpus.annotated_sentences(terms_apart=True)
                continue
            for passage in self._passages_at(location):
                self.gave_tokens |= isinstance(passage, Sentence)
                yield passage

    def _passages_at(self, location: str) -> Iterator[Passage]:
        path, before = Path(location).expanduser(), self.consumed
        if location.startswith(HUB_PREFIX) or (path / "state.json").is_file() or (path / "dataset_dict.json").is_file():
            yield from read_dataset(location, self._settings.text_column)
            return
        for source in sources(path):
            for count, passage in enumerate(self._read(source)):
                if count % 256 == 0:
                    self.consumed = before + source.consumed()
                yield passage

    def _read(self, source: Source) -> Iterator[Passage]:
        format = self._detect(source) if self._settings.format == "auto" else self._settings.format
        return READERS[format](source, self._settings)

    def _detect(self, source: Source) -> str:
        if source.head.startswith(b"PAR1"):
            return "parquet"
        require(not source.head.startswith(b"%PDF-"), f"{source.name} is a PDF. Extract its text first.")
        head = head_text(source, self._settings.encoding).lstrip()
        if head.startswith("<doc "):
            return "wikiextractor"
        if head.startswith("<"):
            if "<mediawiki" in head:
                return "mediawiki"
            if re.search(r"<(bncDoc|wtext|stext)\b|<w [^>]*c5=", head):
                return "bnc"
            if re.match(r"<\?xml|<!doctype|<html", head, re.IGNORECASE):
                raise LexigraftError(
                    f"{source.name} is markup, but neither a MediaWiki dump nor the BNC. Extract its text "
                    "first, or give --format text to read it as it is."
                )
        if source.suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\{\s*"[^"\n]*"\s*:', head):
            return "jsonl"
        if source.suffix in (".conllu", ".conllup", ".conll") or _CONLLU_WORD.search(head) or PLUS_COLUMNS.match(head):
            return "conllu"
        if source.suffix in (".csv", ".tsv"):
            return "csv"
        if self._settings.tokenizer != "whitespace" and plain.looks_wrapped(head):
            if not self._noted_wrapping:
                log.info("%s looks hard-wrapped, so its lines are joined (--format text keeps them).", source.name)
            self._noted_wrapping = True
            return "wrapped"
        return "text"


def _is_text(items: Sequence[Any]) -> bool:
    """Whether a list of strings is sentences, and not the names of files: none exists, and most have spaces."""
    if any(not isinstance(item, str) or item.startswith(HUB_PREFIX) for item in items):
        return False
    sample = items[:100]
    if any(os.path.exists(os.path.expanduser(item)) for item in sample if item.strip(" ./~")):
        return False
    like_paths = sum((" " not in item.strip() and item.isascii()) or bool(_FILE_NAME.search(item)) for item in sample)
    return 2 * like_paths < len(sample)


def _records(given: Any, column: str) -> Iterable[Any]:
    """A pandas DataFrame iterates over its headings, so its text column is taken."""
    if not hasattr(given, "to_records"):
        return given
    names = {str(name): name for name in given.columns}
    return given[names[next(iter(names)) if len(names) == 1 else columns.find_column(names, column, "The DataFrame")]]
