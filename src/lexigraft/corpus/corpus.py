"""The prepared corpus on disk: a `datasets` folder with a vocabulary and a manifest.

The Arrow file holds a single record batch, so that each column maps into memory as one flat array.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np

from lexigraft.console import pluralize
from lexigraft.corpus.passages import TAGS, Sentence
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import write_text
from lexigraft.io.file_options import split_options
from lexigraft.io.fingerprint import file_checksum
from lexigraft.io.guard import note_inputs
from lexigraft.io.locations import is_scratch
from lexigraft.io.privacy import note_privacy
from lexigraft.io.sources import PathLike, existing
from lexigraft.io.upgrades import CORPUS
from lexigraft.lexicon.spaced_lines import Verdicts, side_by_side
from lexigraft.text.term_matching import continuation_mask
from lexigraft.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    import datasets
    import pyarrow as pa

    from lexigraft.corpus.documents import Documents
    from lexigraft.corpus.splits import Split

MANIFEST = "corpus.json"
COLUMN_TYPES = {"tokens": np.int32, "tags": np.uint8, "heads": np.int16, "relations": np.uint16, "pauses": np.uint8}
DATA = "data-00000-of-00001.arrow"
VOCABULARY = "vocabulary.tsv"
TERMS = "terms.tsv"
DOCUMENTS = "documents.parquet"
REPEATS = "repeats.npy"
# A data file smaller than this is verified when the corpus is opened, since that takes no noticeable time.
_BYTES_CHECKED_AT_OPENING = 1 << 22
_TOKENS_AT_ONCE = 1 << 22
STORE_FILES = (MANIFEST, DATA, VOCABULARY, TERMS, DOCUMENTS, REPEATS, "state.json", "dataset_info.json")

SplitName = Literal["train", "validation", "test"]


class CorpusFacts(NamedTuple):
    """Metadata about the text from which a corpus was made.

    `given_tokens` is true if the input was already tokenised. `sources` are the input paths, and `source_digest` is a
    hash that identifies their files, if known. `documents` is the number of documents, or None if none are stored.
    """

    given_tokens: bool
    sources: list[str]
    source_digest: str | None
    documents: int | None
    repeated_documents: int
    repeated_sentences: int


class Term(NamedTuple):
    """A term of several words that the corpus stores as the single token `key`.

    `source` is `lexicon` or `text`. `parts` are its words, or the shorter terms that it contains.
    """

    key: str
    occurrences: int
    source: str
    parts: list[str]


def is_corpus(path: Path) -> bool:
    """Return whether a folder has the manifest and the data file of a prepared corpus."""
    return (path / MANIFEST).is_file() and (path / DATA).is_file()


class Corpus:
    """A prepared corpus. Looping over it gives each sentence's words.

    `words` and `counts` are its vocabulary, most frequent first, and `word_count` is the length of its text.

    Args:
        path: The folder that `prepare` wrote.
    """

    temporary = False

    def __init__(self, path: PathLike) -> None:
        self.path = existing(path)
        require(is_corpus(self.path), f"{path} is not a prepared corpus. Make one with `lexigraft prepare`.")
        note_inputs(self.path / name for name in STORE_FILES)
        self._manifest = manifest = CORPUS.read(self.path / MANIFEST)
        with self._reporting_damage():
            self.settings = CorpusSettings(**manifest["settings"])
            self.fingerprint: str = manifest["fingerprint"]
            self.relation_names: list[str] = manifest["relations"]
            self.facts = CorpusFacts(*(manifest[name] for name in CorpusFacts._fields))
            self.joined_lexicons: list[str] = manifest["lexicons"]
            self.word_count: int = manifest["words"]
            self._sentence_count: int = manifest["sentences"]
            self.words, counts = self._read_vocabulary(manifest["vocabulary"])
            self.counts = np.array(counts, np.int64)
            self.vocabulary = Vocabulary(self.words, self.counts, self.settings.make_tokenizer())
            sizes = {name: (self.path / name).stat().st_size for name in manifest["sizes"]}
            self._require_intact(
                len(self.words) == manifest["vocabulary"] and sizes == manifest["sizes"], VOCABULARY, TERMS
            )
            if (self.path / DATA).stat().st_size < _BYTES_CHECKED_AT_OPENING:
                self._batch  # noqa: B018

    def __len__(self) -> int:
        """Return the number of sentences."""
        return self._sentence_count

    def __iter__(self) -> Iterator[list[str]]:
        """Yield each sentence as a list of words, rare ones included, in input order. gensim accepts this too."""
        return (sentence.words for sentence in self.annotated_sentences())

    def __repr__(self) -> str:
        return f"Corpus({str(self.path)!r}: {self.summary()})"

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickle only the path: another process maps the file itself, and needs no copy of the text.
        return Corpus, (self.path,)

    def register_as_input(self) -> Self:
        """Register this corpus's files as inputs of the current command, and return the corpus.

        For a cached corpus, the permissions of its source paths are recorded too, so that outputs are as private as the
        original text.
        """
        note_inputs(self.path / name for name in STORE_FILES)
        if is_scratch(self.path):
            note_privacy([path for each in self.facts.sources if (path := Path(split_options(each)[0])).exists()])
        return self

    @cached_property
    def offsets(self) -> np.ndarray:
        """Return the index in `columns` at which each sentence begins, followed by the end of the last sentence."""
        return _numpy_view(self._batch["tokens"].offsets, np.int64)

    @cached_property
    def columns(self) -> dict[str, np.ndarray]:
        """Return the memory-mapped per-token arrays by name: `tokens`, and any tags, heads, relations and pauses."""
        return {name: _numpy_view(self._batch[name].values, COLUMN_TYPES[name]) for name in self._batch.schema.names}

    @cached_property
    def documents(self) -> "Documents":
        """Return the documents, each with its `id`, `columns`, original `text` and the numbers of its `sentences`.

        Raise an error if the corpus stores no documents.
        """
        from lexigraft.corpus.documents import Documents

        if self.facts.documents is None:
            raise LexigraftError(
                f"{self.path} stores no documents, because it holds word pairs or was prepared before release 0.3. "
                "Run `lexigraft prepare` on the original text to get them."
            )
        return Documents(self.path / DOCUMENTS, self.facts.documents)

    @cached_property
    def repeats(self) -> np.ndarray:
        """Return two rows of sentence numbers: each sentence that repeats an earlier one, and its first copy."""
        if not self.facts.repeated_sentences:
            return np.zeros((2, 0), np.int64)
        with self._reporting_damage():
            self._require_intact(True, REPEATS)
            return np.asarray(np.load(self.path / REPEATS))

    @property
    def size(self) -> dict[str, int]:
        """Return the numbers of sentences, words and vocabulary entries."""
        return {"sentences": len(self), "words": self.word_count, "vocabulary": len(self.words)}

    @property
    def rare_count(self) -> int:
        """Count the tokens whose words are too rare to be in the vocabulary."""
        parts = np.array_split(self.columns["tokens"], self.word_count // _TOKENS_AT_ONCE + 1)
        return sum(int(np.count_nonzero(part >= len(self.words))) for part in parts)

    @cached_property
    def terms(self) -> list[Term]:
        """Return the terms of several words that are stored as single tokens, most frequent first."""
        return read_terms(self.path / TERMS) if (self.path / TERMS).is_file() else []

    def goes_on(self) -> np.ndarray:
        """Return a mask that is true for every token except the last of each sentence."""
        return continuation_mask(np.diff(self.offsets))

    def side_by_side(self, lines: list[str]) -> Verdicts:
        """Check, for each line of a lexicon, whether each of its words is directly followed by the next in the corpus.

        Punctuation or a sentence boundary may not come between them. A line with an unknown word gives None.
        """
        goes_on = self.goes_on() & (self.columns.get("pauses", 0) == 0)
        return side_by_side(self.vocabulary, self.columns["tokens"], goes_on, lines)

    @property
    def annotation(self) -> str:
        """Return the level of annotation: `none`, `pos` for tags, or `parse` for tags and dependency trees."""
        return "parse" if "heads" in self.columns else "pos" if "tags" in self.columns else "none"

    def to_datasets(self) -> "datasets.DatasetDict":
        """Return the train, validation and test splits, as memory-mapped `datasets` tables of ids."""
        import datasets

        self._batch  # noqa: B018 (Reading the property verifies the file.)

        table = datasets.Dataset.from_file(str(self.path / DATA))
        names: tuple[SplitName, ...] = ("train", "validation", "test")
        return datasets.DatasetDict({name: table.select(self.split(name).sentences()) for name in names})

    def summary(self) -> str:
        """Describe the corpus in one line: its numbers of documents, sentences, words, vocabulary and terms."""
        terms = f" with {pluralize(len(self.terms), 'term')} of several words" if self.terms else ""
        documents = f"{pluralize(self.facts.documents, 'document')}, " if self.facts.documents else ""
        return (
            f"{documents}{len(self):,} sentences, {self.word_count:,} words, a vocabulary of {len(self.words):,}{terms}"
        )

    def split(self, name: SplitName, validation: float | None = None, test: float | None = None) -> "Split":
        """Return the train, validation or test split of the sentences.

        `validation` and `test` are the shares to hold out. They default to the corpus's settings.
        """
        from lexigraft.corpus.splits import make_split

        total = len(self)
        held_out = int(total * (self.settings.validation if validation is None else validation))
        tested = int(total * (self.settings.test if test is None else test))
        trained = total - held_out - tested
        places = {"train": (0, trained), "validation": (trained, held_out), "test": (total - tested, tested)}
        return make_split(*places[name], total, self.settings.seed, self.repeats)

    def require_parses(self, purpose: str) -> None:
        """Raise an error unless the corpus has dependency parses. `purpose` begins the message, as in "X needs"."""
        require(
            self.annotation == "parse",
            f"{purpose} dependency parses, and {self.path} has none. Prepare the text with `lexigraft prepare "
            "TEXT --annotate parse`, or use CoNLL-U files.",
        )

    def annotated_sentences(self, terms_apart: bool = False) -> Iterator[Sentence]:
        """Yield each sentence with its words and whatever tags, parse and punctuation flags the corpus has.

        With `terms_apart`, joined terms are split into their words, unless the corpus is parsed.
        """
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
                sentence = _split_terms(sentence, parts)
            yield sentence

    @cached_property
    def types(self) -> list[str]:
        """Return every distinct word, indexed by id. Those after the vocabulary are rarer than `min_count`."""
        return self.words + self._read_vocabulary(None, len(self.words))[0]

    @cached_property
    def _batch(self) -> "pa.RecordBatch":
        """Return the memory-mapped Arrow record batch of per-token columns, after verifying its size and checksum.

        This is deferred until first use, because a passage can be read without the batch.
        """
        import pyarrow as pa

        with self._reporting_damage():
            batch = pa.ipc.open_stream(pa.memory_map(str(self.path / DATA))).read_next_batch()
            self._require_intact((len(batch), len(batch["tokens"].values)) == (len(self), self.word_count), DATA)
        return batch

    def _require_intact(self, sizes_agree: bool, *names: str) -> None:
        """Raise a "damaged" error unless `sizes_agree` and the named files match the manifest's checksums."""
        checksums = self._manifest["checksums"]
        whole = sizes_agree and all(
            file_checksum(self.path / name) == checksums[name] for name in names if name in checksums
        )
        require(whole, f"{self.path} is damaged: its files do not match {MANIFEST}. Prepare it again.")

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        """Convert low-level read errors inside the block into an error that says the corpus is damaged."""
        import pyarrow as pa

        try:
            yield
        except LexigraftError:
            raise
        except (OSError, KeyError, TypeError, ValueError, StopIteration, pa.ArrowException) as error:
            raise LexigraftError(f"{self.path} is damaged ({error}). Prepare it again.") from None

    def _read_vocabulary(self, stop: int | None, start: int = 0) -> tuple[list[str], list[int]]:
        """Read lines `start` up to `stop` of the vocabulary file, and return their words and their counts."""
        words, counts = [], []
        with open(self.path / VOCABULARY, encoding="utf-8") as lines:
            for line in islice(lines, start, stop):
                word, count = line.split("\t")
                words.append(word)
                counts.append(int(count))
        return words, counts


def _numpy_view(values: "pa.Array", dtype: type) -> np.ndarray:
    """Return a NumPy view of an Arrow array, without copying.

    Arrow's own `to_numpy` first imports pandas, which takes half a second.
    """
    return np.frombuffer(values.buffers()[1], dtype, len(values))


def split_term(token: str, parts: Mapping[str, list[str]]) -> list[str]:
    """Split a joined term into its words, recursively. Any other token gives a list of just that token.

    `parts` maps each term to the words or shorter terms that it is made of.
    """
    return [word for part in parts[token] for word in split_term(part, parts)] if token in parts else [token]


def _split_terms(sentence: Sentence, parts: Mapping[str, list[str]]) -> Sentence:
    """Return the sentence with each joined term split into its words.

    Each word inherits the term's tag, and the last word inherits its punctuation flag.
    """
    groups = [split_term(token, parts) for token in sentence.words]
    apart = Sentence([word for words in groups for word in words])
    if sentence.tags:
        apart.tags = [tag for words, tag in zip(groups, sentence.tags) for _ in words]
    if sentence.pauses:
        apart.pauses = [
            each for words, pause in zip(groups, sentence.pauses) for each in [0] * len(words[1:]) + [pause]
        ]
    return apart


def read_terms(file: Path) -> list[Term]:
    """Read a corpus's table of joined terms from its TSV file."""
    rows = [line.split("\t") for line in file.read_text("utf-8").split("\n")[1:-1]]
    return [Term(key, int(count), source, parts.split(" ")) for key, count, source, parts in rows]


def write_terms(file: Path, terms: Iterable[Term]) -> None:
    """Write the terms to a TSV file, with their counts, sources and parts."""
    lines = (f"{term.key}\t{term.occurrences}\t{term.source}\t{' '.join(term.parts)}\n" for term in terms)
    write_text(file, "term\tcount\tsource\tparts\n" + "".join(lines))
