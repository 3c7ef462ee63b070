"""Joining shards into one store, with memory that grows only with the vocabulary."""

import hashlib
import logging
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from lexigraft.console import Tally
from lexigraft.corpus.corpus import COLUMN_TYPES, write_store
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.corpus.shard import Shard
from lexigraft.errors import LexigraftError, require
from lexigraft.io import limits

log = logging.getLogger(__name__)

_CHUNK = 1 << 22


class _Counter:
    """Numbers normalised words in order of first sight, and counts them."""

    def __init__(self, settings: CorpusSettings) -> None:
        self._tokenizer = settings.make_tokenizer()
        self._by_token: dict[str, int] = {}
        self.ids: dict[str, int] = {}
        self.counts = np.zeros(0, np.int64)
        self.overlong = Tally(f"tokens of over {limits.MAX_TOKEN_LENGTH:,} characters, which were left out")

    def number(self, types: list[str]) -> np.ndarray:
        """The id of each token type, or -1 where it is removed."""
        known = self._by_token
        for token in [token for token in types if token not in known]:
            word = self._tokenizer.normalize(token)
            known[token] = -1 if word is None else self.ids.setdefault(word, len(self.ids))
            if len(token) > limits.MAX_TOKEN_LENGTH:
                self.overlong.add(f"{token[:30]!r}...")
        return np.fromiter(map(known.__getitem__, types), np.int32, len(types))

    def count(self, tokens: np.ndarray) -> None:
        counts = np.bincount(tokens, minlength=len(self.ids))
        counts[: len(self.counts)] += self.counts
        self.counts = counts


def merge_shards(shards: list[Path], settings: CorpusSettings, scratch: Path, name: str) -> None:
    counter = _Counter(settings)
    relations: dict[str, int] = {}
    sizes = dict.fromkeys(COLUMN_TYPES, 0)
    with ExitStack() as stack:
        files = {column: stack.enter_context(open(scratch / column, "wb")) for column in [*sizes, "offsets"]}
        files["offsets"].write(np.zeros(1, np.int64).data)
        for path in shards:
            shard = _cleaned(Shard.load(path), counter, settings)
            counter.count(shard.tokens)
            if shard.relations is not None:
                numbers = [relations.setdefault(label, len(relations)) for label in shard.relation_names or ()]
                shard.relations = np.array(numbers, np.uint16)[shard.relations]
            files["offsets"].write((sizes["tokens"] + np.cumsum(shard.lengths, dtype=np.int64)).data)
            for column, dtype in COLUMN_TYPES.items():
                if (values := getattr(shard, column)) is not None:
                    files[column].write(np.ascontiguousarray(values, dtype).data)
                    sizes[column] += len(values)
    counter.overlong.warn(name)
    _check_not_empty(counter.counts, settings, name)
    if any(0 < size < sizes["tokens"] for size in sizes.values()):
        log.warning("%s: only some sentences have tags or parses, so these were dropped. See --annotate.", name)

    words, counts = list(counter.ids), counter.counts.tolist()
    # Equal counts are ordered by spelling, so that the ids do not depend on how the text was sharded.
    order = sorted((word for word, count in enumerate(counts) if count), key=words.__getitem__)
    order.sort(key=counts.__getitem__, reverse=True)
    ranks = np.zeros(len(words), np.int32)
    ranks[order] = np.arange(len(order))
    columns: dict[str, np.ndarray] = {
        column: np.memmap(scratch / column, dtype, "r+")
        for column, dtype in COLUMN_TYPES.items()
        if sizes[column] == sizes["tokens"]
    }
    offsets = np.memmap(scratch / "offsets", np.int64, "r")
    for start in range(0, sizes["tokens"], _CHUNK):
        chunk = columns["tokens"][start : start + _CHUNK]
        chunk[:] = ranks[chunk]
    vocabulary = [(words[word], counts[word]) for word in order]
    content = hashlib.sha256()
    for array in (offsets, *columns.values()):
        content.update(array.data)
    content.update("\n".join([word for word, _ in vocabulary] + list(relations)).encode())
    content.update(repr((settings.min_count, settings.validation, settings.test, settings.seed)).encode())
    write_store(scratch, offsets, columns, vocabulary, list(relations), settings, content.hexdigest()[:16])


def _cleaned(shard: Shard, counter: _Counter, settings: CorpusSettings) -> Shard:
    shard = replace(shard, tokens=counter.number(shard.types)[shard.tokens])
    shard = shard.keep_tokens(shard.tokens >= 0)
    shortest = 2 if settings.format == "pairs" else settings.min_sentence_length
    return shard.keep_sentences(shard.lengths >= shortest)


def _check_not_empty(counts: np.ndarray, settings: CorpusSettings, name: str) -> None:
    if not counts.sum():
        hint = " For a script without spaces, name its --language." if len(counts) else ""
        raise LexigraftError(
            f"{name}: the corpus is empty: it has no sentence of {settings.min_sentence_length} words or more.{hint}"
        )
    require(
        counts.max() >= settings.min_count,
        f"{name}: min_count {settings.min_count} empties the corpus: the most frequent of its {counts.sum():,} "
        f"words occurs {counts.max()} times. Lower min_count, or give more text.",
    )
