"""The prepared corpus on disk: a `datasets` folder with a vocabulary and a manifest.

The Arrow file holds a single record batch, so that each column maps into memory as one flat array.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from lexigraft.console import counted
from lexigraft.corpus.passages import TAGS, Sentence
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, require
from lexigraft.io.fingerprint import file_checksum
from lexigraft.io.sources import PathLike, existing
from lexigraft.io.upgrades import CORPUS
from lexigraft.lexicon.spaced_lines import Verdicts, side_by_side
from lexigraft.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    import datasets

MANIFEST = "corpus.json"
COLUMN_TYPES = {"tokens": np.int32, "tags": np.uint8, "heads": np.int16, "relations": np.uint16, "pauses": np.uint8}
DATA = "data-00000-of-00001.arrow"
VOCABULARY = "vocabulary.tsv"
TERMS = "terms.tsv"
STORE_FILES = (MANIFEST, DATA, VOCABULARY, TERMS, "state.json", "dataset_info.json")

SplitName = Literal["train", "validation", "test"]


class Split(NamedTuple):
    """Places `start` up to `start + size` in the seeded order of all `total` sentences."""

    start: int
    size: int
    total: int
    seed: int


class Term(NamedTuple):
    """`source` is `lexicon` or `text`. `parts` are words, or the shorter terms within this one."""

    key: str
    occurrences: int
    source: str
    parts: list[str]


def is_corpus(path: Path) -> bool:
    return (path / MANIFEST).is_file() and (path / DATA).is_file()


class Corpus:
    """A prepared corpus. `words` and `counts` are its vocabulary, most frequent first."""

    temporary = False

    def __init__(self, path: PathLike) -> None:
        self.path = existing(path)
        require(is_corpus(self.path), f"{path} is not a prepared corpus. Make one with `lexigraft prepare`.")
        manifest = CORPUS.read(self.path / MANIFEST)
        try:
            self.settings = CorpusSettings(**manifest["settings"])
            self.fingerprint: str = manifest["fingerprint"]
            self.relation_names: list[str] = manifest["relations"]
            self.given_tokens: bool = manifest["given_tokens"]
            self.joined_lexicons: list[str] = manifest["lexicons"]
            entries = self._entries(manifest["vocabulary"])
            batch = pa.ipc.open_stream(pa.memory_map(str(self.path / DATA))).read_next_batch()
            self.offsets: np.ndarray = batch["tokens"].offsets.to_numpy()
            self.columns = {name: batch[name].values.to_numpy() for name in batch.schema.names}
            self.words = [word for word, _ in entries]
            self.counts = np.array([count for _, count in entries], np.int64)
            self.vocabulary = Vocabulary(self.words, self.counts, self.settings.make_tokenizer())
            whole = len(self.words) == manifest["vocabulary"] and self.word_count == manifest["words"]
            whole &= all(file_checksum(self.path / name) == each for name, each in manifest["checksums"].items())
        except (OSError, KeyError, TypeError, ValueError, StopIteration, pa.ArrowException) as error:
            raise LexigraftError(f"{path} is damaged ({error}). Prepare it again.") from None
        require(whole, f"{path} is damaged: its files do not match {MANIFEST}. Prepare it again.")

    def __len__(self) -> int:
        """The number of sentences."""
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[str]]:
        """Each sentence's words, rare ones included, in the order of the input. gensim takes this too."""
        return (sentence.words for sentence in self.annotated_sentences())

    def __repr__(self) -> str:
        return f"Corpus({str(self.path)!r}: {self.summary()})"

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process maps the file again, and no copy of the text is sent to it.
        return Corpus, (self.path,)

    @property
    def word_count(self) -> int:
        return len(self.columns["tokens"])

    @property
    def size(self) -> dict[str, int]:
        return {"sentences": len(self), "words": self.word_count, "vocabulary": len(self.words)}

    @property
    def rare_count(self) -> int:
        """How many of the words are outside the vocabulary."""
        return int(np.count_nonzero(self.columns["tokens"] >= len(self.words)))

    @cached_property
    def terms(self) -> list[Term]:
        """The terms of several words that are one token, most frequent first."""
        return read_terms(self.path / TERMS) if (self.path / TERMS).is_file() else []

    def goes_on(self) -> np.ndarray:
        """For each token, whether its sentence has another after it."""
        flags = np.ones(self.word_count, bool)
        flags[self.offsets[1:] - 1] = False
        return flags

    def side_by_side(self, lines: list[str]) -> Verdicts:
        """Whether each line's words follow each other somewhere, with no punctuation between them."""
        goes_on = self.goes_on() & (self.columns.get("pauses", 0) == 0)
        return side_by_side(self.vocabulary, self.columns["tokens"], goes_on, lines)

    @property
    def annotation(self) -> str:
        """`none`, `pos` or `parse`."""
        return "parse" if "heads" in self.columns else "pos" if "tags" in self.columns else "none"

    def to_datasets(self) -> "datasets.DatasetDict":
        """The train, validation and test splits, as memory-mapped `datasets` tables of ids."""
        import datasets

        from lexigraft.corpus.splits import sentences_of

        table = datasets.Dataset.from_file(str(self.path / DATA))
        names: tuple[SplitName, ...] = ("train", "validation", "test")
        return datasets.DatasetDict({name: table.select(sentences_of(self.split(name))) for name in names})

    def summary(self) -> str:
        terms = f" with {counted(len(self.terms), 'term')} of several words" if self.terms else ""
        return f"{len(self):,} sentences, {self.word_count:,} words, a vocabulary of {len(self.words):,}{terms}"

    def split(self, name: SplitName, validation: float | None = None, test: float | None = None) -> Split:
        total = len(self)
        held_out = int(total * (self.settings.validation if validation is None else validation))
        tested = int(total * (self.settings.test if test is None else test))
        trained = total - held_out - tested
        places = {"train": (0, trained), "validation": (trained, held_out), "test": (total - tested, tested)}
        return Split(*places[name], total, self.settings.seed)

    def require_parses(self, purpose: str) -> None:
        require(
            self.annotation == "parse",
            f"{purpose} dependency parses, and {self.path} has none. Prepare the text with `lexigraft prepare "
            "TEXT --annotate parse`, or use CoNLL-U files.",
        )

    def annotated_sentences(self, terms_apart: bool = False) -> Iterator[Sentence]:
        """With `terms_apart`, terms are given as their words, except in trees."""
        parts = {term.key: term.parts for term in self.terms}
        for index in range(len(self)):
            span = slice(*self.offsets[index : index + 2])
            row = {name: column[span].tolist() for name, column in self.columns.items()}
            sentence = Sentence([self.types[token] for token in row["tokens"]])
            sentence.pauses = row.get("pauses")
            if "tags" in row:
                sentence.tags = [TAGS[tag] for tag in row["tags"]]
            if "heads" in row:
                sentence.heads = [at + step if step else -1 for at, step in enumerate(row["heads"])]
                sentence.relations = [self.relation_names[relation] for relation in row["relations"]]
            elif terms_apart and parts:
                sentence = _taken_apart(sentence, parts)
            yield sentence

    @cached_property
    def types(self) -> list[str]:
        """Every word by id. Those past the vocabulary are rarer than `min_count`."""
        return [word for word, _ in self._entries(None)]

    def _entries(self, limit: int | None) -> list[list[str]]:
        with open(self.path / VOCABULARY, encoding="utf-8") as lines:
            return [line.rstrip("\n").split("\t") for line in islice(lines, limit)]


def words_in(token: str, parts: Mapping[str, list[str]]) -> list[str]:
    """A term's words, or else the token itself. `parts` has those of each term."""
    return [word for part in parts[token] for word in words_in(part, parts)] if token in parts else [token]


def _taken_apart(sentence: Sentence, parts: Mapping[str, list[str]]) -> Sentence:
    groups = [words_in(token, parts) for token in sentence.words]
    apart = Sentence([word for words in groups for word in words])
    if sentence.tags:
        apart.tags = [tag for words, tag in zip(groups, sentence.tags) for _ in words]
    if sentence.pauses:
        apart.pauses = [
            each for words, pause in zip(groups, sentence.pauses) for each in [0] * len(words[1:]) + [pause]
        ]
    return apart


def read_terms(file: Path) -> list[Term]:
    rows = [line.split("\t") for line in file.read_text("utf-8").split("\n")[1:-1]]
    return [Term(key, int(count), source, parts.split(" ")) for key, count, source, parts in rows]
