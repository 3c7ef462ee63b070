"""A reader for what gensim 4's `save` writes: a pickle, and beside it a NumPy file for each large array."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lexigraft.errors import LexigraftError, require
from lexigraft.io.array_archives import read_archive
from lexigraft.io.plain_pickles import Record, as_array, read_pickle
from lexigraft.io.sources import existing
from lexigraft.text.stored_tokenizers import stored_tokenizer
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.formats.collector import Collector, check_dimensions
from lexigraft.vectors.spelling import HashedSpelling
from lexigraft.vectors.vectors import Vectors

_KINDS = {
    "gensim.models.word2vec.Word2Vec",
    "gensim.models.fasttext.FastText",
    "gensim.models.fasttext.FastTextKeyedVectors",
    "gensim.models.keyedvectors.KeyedVectors",
}
# A model also holds two functions and its random generator, which nothing here needs.
_IGNORED_NAMES = {
    "builtins.frozenset",
    "builtins.hash",
    "builtins.int",
    "builtins.long",
    "gensim.utils.call_on_class_only",
    "numpy.random._mt19937.MT19937",
    "numpy.random._pickle.__bit_generator_ctor",
    "numpy.random._pickle.__randomstate_ctor",
    "numpy.random.bit_generator.SeedSequence",
    "numpy.random.bit_generator.__pyx_unpickle_SeedSequence",
}
_LONGEST_NGRAM = 100
_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, OSError, EOFError, OverflowError, zipfile.BadZipFile)


class KeyedContents(NamedTuple):
    """The contents of saved `KeyedVectors`. Only FastText's have `ngrams`."""

    keys: list[Any]
    vectors: np.ndarray
    attributes: dict[str, np.ndarray]
    locks: np.ndarray
    ngrams: HashedSpelling | None


class GensimSave:
    """An object of gensim's class `kind`, read from a pickle as plain data. Use `fields` inside `reporting_damage`."""

    def __init__(self, record: Any, file: Path | None, name: str, mmap: Any = None, prefix: str = "") -> None:
        """Check that the unpickled `record` is one of gensim's models, and take its fields.

        gensim stores large arrays beside `file`, under names that include `prefix`. `mmap` is the mode for mapping
        those arrays, and `name` is used in errors.
        """
        is_model = isinstance(record, Record) and any(kind.endswith(f".{record.name}") for kind in _KINDS)
        require(is_model and isinstance(record.state, dict), f"{name} is a pickle, but holds none of gensim's models.")
        self.kind: str = record.name
        self.fields: dict[str, Any] = record.state
        self._file, self._name, self._mmap, self._prefix = file, name, mmap, prefix

    @classmethod
    def read(cls, data: bytes, file: Path | None, name: str, mmap: str | None = None) -> "GensimSave":
        """Parse the pickle `data` without running any of its code. `name` is used in errors.

        `file` is its path, if known, next to which large arrays are found. With `mmap`, those are memory-mapped.
        """
        return cls(read_pickle(data, name, _KINDS | _IGNORED_NAMES), file, name, mmap)

    @property
    def wv(self) -> "GensimSave":
        """Return a model's saved `KeyedVectors`, or this object itself if it has no `wv`."""
        return GensimSave(self.fields["wv"], self._file, self._name, self._mmap, ".wv") if "wv" in self.fields else self

    def array(self, field: str) -> np.ndarray | None:
        """Return the array `field`, from the pickle or from its separate NumPy file, or None if there is none."""
        if field not in self.fields.get("__numpys", ()):
            return None if self.fields.get(field) is None else as_array(self.fields[field])
        require(self._file, f"{self._name} keeps its {field} in a file beside it, so give its path.")
        beside = f"{self._file}{self._prefix}.{field}"
        compressed = str(self._file).endswith((".gz", ".bz2"))
        file = Path(f"{beside}.npz" if compressed else f"{beside}.npy")
        require(file.is_file(), f"{self._name} keeps its {field} in {file}, which is missing. Copy it with the model.")
        if compressed:
            return read_archive(existing(file))["val"]
        # Mapping checks the header's claim against the file's size, and takes no objects.
        mapped = np.lib.format.open_memmap(existing(file), "r+" if self._mmap == "r+" else "c")
        return mapped if self._mmap else np.array(mapped)

    def table(self, field: str, rows: int, dim: int) -> np.ndarray | None:
        """Return the array `field`, or None. Raise ValueError unless it is a float matrix of `rows` by `dim`."""
        table = self.array(field)
        if table is not None and (table.shape != (rows, dim) or table.dtype.kind != "f"):
            raise ValueError(f"{field} is not a matrix of {rows:,} by {dim:,} numbers")
        return table

    def keyed(self) -> KeyedContents:
        """Validate and return the keys, vectors, attributes, training locks and n-grams of saved `KeyedVectors`."""
        fields, keys, dim = self.fields, list(self.fields["index_to_key"]), int(self.fields["vector_size"])
        check_dimensions(dim, self._name)
        if not all(map(_is_key, keys)):
            raise TypeError("a key is neither text nor a number")
        # A word's path through the Huffman tree follows from the counts.
        attributes = {
            name: _pad_attribute(as_array(each), len(keys))
            for name, each in fields["expandos"].items()
            if name not in ("code", "point")
        }
        ngrams, vectors = None, self.table("vectors", len(keys), dim)
        if self.kind == "FastTextKeyedVectors":
            ngrams, vectors = self._with_ngrams(keys, dim)
        if vectors is None:
            raise ValueError("it has no vectors")
        locks = self.array("vectors_vocab_lockf" if ngrams else "vectors_lockf")
        return KeyedContents(
            keys,
            vectors,
            attributes,
            np.ones(1, np.float32) if locks is None else locks.ravel().astype(np.float32),
            ngrams,
        )

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        """Turn errors from malformed data in the block into a `LexigraftError` that says the file is damaged."""
        try:
            yield
        except LexigraftError:
            raise
        except _DAMAGE as error:
            raise LexigraftError(f"{self._name} is damaged, or was not saved by gensim 4: {error!r:.120}.") from None

    def _with_ngrams(self, keys: list[Any], dim: int) -> tuple[HashedSpelling, np.ndarray]:
        """Return a FastText model's n-grams and its word vectors.

        gensim stores each word's own row, and the word's vector is the mean of that and its n-grams' rows.
        """
        shortest, longest, count = (int(self.fields[name]) for name in ("min_n", "max_n", "bucket"))
        own, buckets = self.table("vectors_vocab", len(keys), dim), self.table("vectors_ngrams", count, dim)
        if own is None or buckets is None or not (0 <= shortest <= _LONGEST_NGRAM and 0 <= longest <= _LONGEST_NGRAM):
            raise ValueError("it lacks its n-grams")
        ngrams = HashedSpelling(np.ascontiguousarray(buckets, "<f4").view(np.uint8), shortest, longest)
        sums, totals = ngrams.sums([str(key).encode("utf-8", "replace") for key in keys])
        return ngrams, (own + sums) / (totals + 1)


def read_saved_vectors(saved: GensimSave, collector: Collector) -> Vectors:
    """Convert a model or `KeyedVectors` that gensim saved to `Vectors`, keeping the rows that `collector` selects."""
    with saved.reporting_damage():
        keyed, fields = saved.wv.keyed(), saved.wv.fields
        words = [str(key) for key in keyed.keys if key is not None]
        collector.add_block(words, keyed.vectors[: len(words)])
        vectors = collector.vectors()
        # For vectors that came from a file, gensim's counts are only their ranks.
        knows_counts = "count" in keyed.attributes and ("wv" in saved.fields or "lexigraft_tokenizer" in fields)
        counts = dict(zip(words, keyed.attributes["count"].tolist())) if knows_counts else {}
        tokenizer = fields.get("lexigraft_tokenizer")
        vectors.vocabulary = Vocabulary.counted(
            vectors.words, counts, tokenizer and stored_tokenizer(tokenizer, collector.name)
        )
    vectors.summed = bool(fields.get("lexigraft_summed"))
    vectors.own_ngrams = keyed.ngrams if keyed.ngrams and len(keyed.ngrams.buckets) else None
    return vectors


def _pad_attribute(values: np.ndarray, keys: int) -> np.ndarray:
    """Pad an attribute's values with zeros to one for each key. gensim's `add_vectors` gives new keys no values."""
    if values.ndim != 1 or len(values) > keys:
        raise ValueError("an attribute does not have one value for each key")
    return np.concatenate([values, np.zeros(keys - len(values), values.dtype)])


def _is_key(key: Any) -> bool:
    """Return whether a value is a valid key: a string, bytes, a number, None, or a tuple of those."""
    return all(map(_is_key, key)) if isinstance(key, tuple) else isinstance(key, str | bytes | int | float | None)
