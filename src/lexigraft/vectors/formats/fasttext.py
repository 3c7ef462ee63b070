"""A reader and a writer for fastText's `.bin` models. Formats 12, 11 and the earlier unnumbered one are read."""

import mmap
import os
import shutil
import struct
import tempfile
from typing import IO, Any, NamedTuple

import numpy as np

from lexigraft.errors import LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.sources import Source
from lexigraft.text.ngrams import LONGEST, SHORTEST
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.formats.collector import Collector, check_dimensions
from lexigraft.vectors.row_sums import RowSums
from lexigraft.vectors.spelling import HashedSpelling, SparseBuckets
from lexigraft.vectors.vectors import Vectors

_MAGIC, _VERSION = 793712314, 12
_START = struct.Struct("<2i")
_ARGUMENTS = struct.Struct("<12id")
_DICTIONARY = struct.Struct("<3iq")
_ENTRY = struct.Struct("<qb")
_COUNT, _FLAG, _SHAPE = struct.Struct("<q"), struct.Struct("<?"), struct.Struct("<2q")
HIERARCHICAL, NEGATIVE_SAMPLING = 1, 2
CBOW, SKIPGRAM, SUPERVISED = 1, 2, 3
# n-grams that share a bucket blur each other. fastText's own models have two million buckets.
_BUCKETS_PER_NGRAM, _MOST_BUCKETS = 20, 2_000_000
_ROWS_AT_ONCE = 16_384


class Arguments(NamedTuple):
    """The training arguments in a fastText model's header, in the file's order."""

    dim: int
    window: int = 5
    epochs: int = 5
    min_count: int = 1
    negatives: int = 5
    word_ngrams: int = 1
    loss: int = NEGATIVE_SAMPLING
    model: int = SKIPGRAM
    buckets: int = 0
    shortest: int = SHORTEST
    longest: int = LONGEST
    rate_updates: int = 100
    sample: float = 1e-4


class Model(NamedTuple):
    """A loaded fastText model. `outputs` has the output rows as bytes, and `tokens` is the training text's length."""

    vectors: Vectors
    arguments: Arguments
    outputs: np.ndarray
    tokens: int


def is_fasttext(head: bytes) -> bool:
    """Return whether a file begins with fastText's magic number, or with a plausible header of the earliest format."""
    if head.startswith(_MAGIC.to_bytes(4, "little")):
        return True
    if len(head) < _ARGUMENTS.size:
        return False
    found = Arguments(*_ARGUMENTS.unpack_from(head))
    return (
        0 < found.dim <= limits.MAX_DIMENSIONS
        and 0 <= found.window < 1000
        and 1 <= found.loss <= 4
        and 1 <= found.model <= 3
    )


def read_fasttext(source: Source, collector: Collector, encoding: str, replace_errors: bool) -> Model:
    """Read a fastText model, keeping the words that `collector` selects. The n-grams stay memory-mapped.

    Each word's vector is the mean of its own row and its n-grams' rows. A quantised model raises `LexigraftError`.
    """
    model = _Cursor(_memory_map(source), source.name)
    versioned = model.data[:4] == _MAGIC.to_bytes(4, "little")
    version = model.take(_START)[1] if versioned else 0
    require(
        version <= _VERSION,
        f"{source.name} is in fastText's format {version}, but only formats up to {_VERSION} can be read.",
    )
    arguments = Arguments(*model.take(_ARGUMENTS))
    check_dimensions(arguments.dim, source.name)
    entries, size, _, tokens = model.take(_DICTIONARY)
    pruned = model.take(_COUNT)[0] if versioned else -1
    quantised = f"{source.name} is a quantised fastText model (.ftz). Use the .bin that it was made from."
    require(pruned <= 0, quantised)
    require(0 <= size <= entries and arguments.buckets >= 0, f"{source.name}: fastText's header is damaged.")
    model.require_room(entries * (1 + _ENTRY.size), f"{entries:,} words")
    counts = dict(model.entry(encoding, replace_errors) for _ in range(entries))
    words = model.words[:size]
    require(not (versioned and model.take(_FLAG)[0]), quantised)

    rows, columns = model.take(_SHAPE)
    require(
        (rows, columns) == (size + arguments.buckets, arguments.dim),
        f"{source.name} is damaged: the size of its matrix does not match its header.",
    )
    table = model.table(rows, columns)
    if versioned:
        model.take(_FLAG)
    outputs = model.table(*model.take(_SHAPE))
    # fastText ignores the n-grams of classifiers in format 11.
    longest = 0 if version == 11 and arguments.model == SUPERVISED else arguments.longest
    require(0 <= arguments.shortest <= 100 and 0 <= longest <= 100, f"{source.name}: fastText's header is damaged.")
    spelling = HashedSpelling(table[size:], arguments.shortest, longest, encoding)
    kept = collector.select(words)
    for start in range(0, len(kept), _ROWS_AT_ONCE):
        places = kept[start : start + _ROWS_AT_ONCE]
        some = [words[place] for place in places]
        sums, totals = spelling.sums([model.keys[place] for place in places])
        with np.errstate(all="ignore"):
            collector.add(some, (table[places].view("<f4") + sums) / (totals + 1))
    vectors = collector.vectors()
    vectors.vocabulary = Vocabulary.counted(vectors.words, counts, None)
    vectors.own_ngrams = spelling if longest and arguments.buckets else None
    return Model(vectors, arguments, outputs, tokens)


def write_fasttext(
    vectors: Vectors, stream: IO[bytes], arguments: Arguments | None = None, outputs: np.ndarray | None = None
) -> None:
    """Write the vectors as a fastText model, with their own n-grams or else fitted ones.

    Known words keep their vectors exactly. The `outputs`, which only training needs, are zero unless given.
    """
    spelling = vectors.own_ngrams or hashed_spelling(vectors)
    buckets, size = spelling.buckets, len(vectors)
    arguments = arguments or Arguments(vectors.dim)
    arguments = arguments._replace(buckets=len(buckets), shortest=spelling.shortest, longest=spelling.longest)
    counts = np.ceil(vectors.vocabulary.frequencies).astype(np.int64).tolist()
    stream.write(_START.pack(_MAGIC, _VERSION) + _ARGUMENTS.pack(*arguments))
    stream.write(_DICTIONARY.pack(size, size, 0, sum(counts)) + _COUNT.pack(-1))
    stream.writelines(word.encode() + b"\0" + _ENTRY.pack(count, 0) for word, count in zip(vectors.words, counts))
    stream.write(_FLAG.pack(False) + _SHAPE.pack(size + len(buckets), vectors.dim))
    for words, rows in vectors.blocks("Writing the vectors"):
        # fastText averages a word's own row with its n-grams' rows.
        sums, totals = spelling.sums([word.encode() for word in words])
        stream.write((rows * (totals + 1) - sums).astype("<f4", order="C", copy=False).data)
    for start in range(0, len(buckets), _ROWS_AT_ONCE):
        stream.write(np.ascontiguousarray(buckets[np.arange(start, min(start + _ROWS_AT_ONCE, len(buckets)))]).data)
    stream.write(_FLAG.pack(False) + _SHAPE.pack(size, vectors.dim))
    for start in range(0, size, _ROWS_AT_ONCE):
        stop = min(size, start + _ROWS_AT_ONCE)
        rows = np.zeros((stop - start, vectors.dim)) if outputs is None else outputs[start:stop]
        stream.write(rows.astype("<f4", order="C", copy=False).data)


def hashed_spelling(vectors: Vectors) -> HashedSpelling:
    """Fit n-gram vectors to the word vectors, and hash them into fastText's buckets."""
    fitted = vectors.fitted_spelling()
    count = min(_MOST_BUCKETS, _BUCKETS_PER_NGRAM * len(fitted.index) + 1000)
    filled, places = np.unique(fitted.index.buckets(fitted.words, count), return_inverse=True)
    # The n-grams of one bucket are averaged, and one that many words hold counts for more.
    uses = np.bincount(fitted.index.own.ids, minlength=len(places)).astype(np.float32)
    shares = (uses / np.bincount(places, uses)[places]).astype(np.float32)[:, None]
    offsets = np.concatenate([[0], np.cumsum(np.bincount(places, minlength=len(filled) + 1))])
    rows = RowSums(offsets, np.argsort(places, kind="stable")).of(shares * fitted.table(vectors.rows(slice(None))))
    return HashedSpelling(SparseBuckets(count, filled, rows), *fitted.index.lengths)


def _memory_map(source: Source) -> mmap.mmap:
    """Return a memory map of the file or, if it is compressed, of an unpacked copy that is deleted with the map."""
    if os.path.isfile(source.name):
        with open(source.name, "rb") as file:
            if file.read(len(source.head)) == source.head:
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(source.stream, copy)
        copy.flush()
        return mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ)


class _Cursor:
    """A sequential reader of a fastText model's bytes, which checks each size against the file before reading."""

    def __init__(self, data: mmap.mmap, name: str) -> None:
        self.data, self._name, self._at = data, name, 0
        self.words: list[str] = []
        self.keys: list[bytes] = []

    def require_room(self, size: int, what: str) -> None:
        """Raise `LexigraftError`, naming `what`, unless `size` more bytes remain in the file."""
        if not 0 <= size <= len(self.data) - self._at:
            raise LexigraftError(
                f"{self._name} is a fastText model that is cut short: it is too small to hold {what}. "
                "Copy or download it again."
            )

    def take(self, layout: struct.Struct) -> tuple[Any, ...]:
        """Unpack the next bytes by `layout`, and advance past them."""
        self.require_room(layout.size, "its header")
        self._at += layout.size
        return layout.unpack_from(self.data, self._at - layout.size)

    def entry(self, encoding: str, replace_errors: bool) -> tuple[str, int]:
        """Read the next dictionary entry, append it to `words` and `keys`, and return its word and count."""
        end = self.data.find(b"\0", self._at, self._at + 4 * limits.MAX_TOKEN_LENGTH)
        self.require_room(end - self._at, "all its words")
        key, self._at = self.data[self._at : end], end + 1
        self.keys.append(key)
        try:
            self.words.append(key.decode(encoding, "replace" if replace_errors else "strict"))
        except UnicodeDecodeError:
            raise LexigraftError(
                f"{self._name}, word {len(self.words) + 1:,}: {key[:60]!r} is not valid {encoding}. "
                "Give --replace_errors to replace such bytes, or name the --encoding."
            ) from None
        return self.words[-1], self.take(_ENTRY)[0]

    def table(self, rows: int, columns: int) -> np.ndarray:
        """Read the next float32 matrix as a view of bytes, since its values are not aligned in the file."""
        size = 4 * rows * columns if min(rows, columns) >= 0 and columns <= limits.MAX_DIMENSIONS else -1
        self.require_room(size, f"{rows:,} rows of {columns:,} values")
        self._at += size
        return np.frombuffer(self.data, np.uint8, size, self._at - size).reshape(rows if size else 0, 4 * columns)
