"""Choosing the reader for each input."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from lexigraft.console import log
from lexigraft.corpus import columns, markup, plain
from lexigraft.corpus.conllu import read_conllu
from lexigraft.corpus.passages import Passage
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.corpus.store import Corpus, is_corpus
from lexigraft.errors import LexigraftError, require
from lexigraft.files.fingerprint import digest, files_digest
from lexigraft.files.sources import PathLike, Source, existing, files_under, sources
from lexigraft.files.text import head_text, read_lines

CorpusInput = PathLike | Iterable[Any]

_CONLLU_WORD = re.compile(r"^1(\t[^\t\n]*){9}$", re.MULTILINE)


class Inputs:
    """A path, a list or tuple of paths, or any other iterable of texts, token lists or records."""

    def __init__(self, given: CorpusInput, settings: CorpusSettings) -> None:
        self._settings = settings
        self._objects: Iterable[Any] | None = None
        self.locations: list[str] = []
        if isinstance(given, str | os.PathLike):
            self.locations = [os.fspath(given)]
        elif isinstance(given, list | tuple) and all(isinstance(item, str | os.PathLike) for item in given):
            require(given, "No corpus was given.")
            self.locations = [os.fspath(item) for item in given]
        else:
            self._objects = given
        self._paths = [existing(item) for item in self.locations if not item.startswith(columns.HUB_PREFIX)]
        self.size = sum(file.stat().st_size for path in self._paths for file in files_under(path))
        self.consumed = 0
        self._noted_wrapping = False

    @property
    def name(self) -> str:
        return ", ".join(self.locations[:3]) or "the given text"

    def fingerprint(self) -> str | None:
        """Names this input under these settings, or is None if it cannot be read a second time."""
        if self._objects is not None or not all(path.is_file() or path.is_dir() for path in self._paths):
            return None
        remote = [item for item in self.locations if item.startswith(columns.HUB_PREFIX)]
        return digest(remote, files_digest(self._paths), vars(self._settings))

    def check_outside(self, folder: Path) -> None:
        """Output inside an input folder would be read as text the next time."""
        for path in self._paths:
            inside = folder.resolve().is_relative_to(path.resolve())
            require(not inside, f"{folder} lies inside the input {path}. Choose a folder outside it.")

    def passages(self) -> Iterator[Passage]:
        column = self._settings.text_column
        if self._objects is not None:
            yield from columns.read_objects(self._objects, column, self.name)
        for location in self.locations:
            path, before = Path(location).expanduser(), self.consumed
            if is_corpus(path):
                yield from Corpus(path)._annotated_sentences()
            elif location.startswith(columns.HUB_PREFIX):
                yield from columns.read_dataset(location, column)
            elif (path / "state.json").is_file() or (path / "dataset_dict.json").is_file():
                yield from columns.read_dataset(str(path), column)
            else:
                for source in sources(path):
                    for count, passage in enumerate(self._read(source)):
                        if count % 256 == 0:
                            self.consumed = before + source.consumed()
                        yield passage

    def _read(self, source: Source) -> Iterator[Passage]:
        settings = self._settings
        format = self._detect(source) if settings.format == "auto" else settings.format
        lines = read_lines(source, settings.encoding, cut_at=plain.LONGEST_PASSAGE)
        match format:
            case "mediawiki":
                return markup.read_mediawiki(source)
            case "bnc":
                return markup.read_bnc(source)
            case "parquet":
                return columns.read_parquet(source, settings.text_column)
            case "jsonl":
                return columns.read_jsonl(source, settings.text_column, settings.encoding)
            case "csv":
                return columns.read_csv(source, settings.text_column, settings.encoding)
            case "conllu":
                return read_conllu(lines, source.name)
            case "pairs":
                return plain.read_pairs(lines, source.name)
            case "wikiextractor":
                return plain.read_wikiextractor(lines)
            case "wrapped":
                return plain.read_wrapped(lines)
        return plain.read_plain(lines)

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
        if source.suffix in (".conllu", ".conll") or _CONLLU_WORD.search(head):
            return "conllu"
        if source.suffix in (".csv", ".tsv"):
            return "csv"
        if self._settings.tokenizer == "spacy" and plain.looks_wrapped(head):
            if not self._noted_wrapping:
                log.info("%s looks hard-wrapped, so its lines are joined (--format text keeps them).", source.name)
            self._noted_wrapping = True
            return "wrapped"
        return "text"
