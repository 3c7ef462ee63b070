"""Merging shards into one corpus, with memory that grows only with the vocabulary."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import regex

from lexigraft.console import Tally, log, pluralize, with_progress
from lexigraft.cores import map_ahead
from lexigraft.corpus.column_files import ColumnFiles
from lexigraft.corpus.corpus import DOCUMENTS, REPEATS, CorpusFacts
from lexigraft.corpus.readers.inputs import Inputs
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.corpus.shard import Shard
from lexigraft.corpus.store_writer import write_store
from lexigraft.errors import LexigraftError, TooLittleText
from lexigraft.io import limits
from lexigraft.text.segmenters import SEGMENTED

if TYPE_CHECKING:
    from lexigraft.corpus.documents import DocumentWriter

_UNSEEN = -2
_SHARDS_WAITING = 4
# A run of a script without spaces that is longer than nearly any of its words.
_UNSPACED_CLAUSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー々]{7}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{18}")
_MOST_IN_CLAUSES = 0.2
_NONE = np.zeros(0, np.int64)
_BASE = np.uint64(0x9E3779B97F4A7C15)
_HASHES_AT_ONCE = 1 << 22


class _WordCounter:
    """A table that assigns ids to normalised words in order of first occurrence, and counts the words."""

    def __init__(self, settings: CorpusSettings) -> None:
        self._tokenizer = settings.make_tokenizer()
        self._by_token: dict[str, int] = {}
        self.ids: dict[str, int] = {}
        self._counts = np.zeros(0, np.int64)
        self.overlong = Tally(f"tokens of over {limits.MAX_TOKEN_LENGTH:,} characters, which were left out")

    def number(self, types: list[str]) -> np.ndarray:
        """Return the word id of each raw token type, assigning new ids as needed, or -1 for a token that is removed."""
        ids = np.fromiter(map(self._by_token.get, types, repeat(_UNSEEN)), np.int32, len(types))
        unseen = np.flatnonzero(ids == _UNSEEN)
        ids[unseen] = [self._register_token(types[place]) for place in unseen.tolist()]
        return ids

    def _register_token(self, token: str) -> int:
        """Normalise a token that has not been seen before, and cache and return its word id, or -1 if it is removed."""
        word = self._tokenizer.normalize(token)
        word = token if word == token else word  # Both tables then share one string object.
        number = self._by_token[token] = -1 if word is None else self.ids.setdefault(word, len(self.ids))
        if len(token) > limits.MAX_TOKEN_LENGTH:
            self.overlong.add(f"{token[:30]!r}...")
        return number

    def merged_by_case(self) -> Tally:
        """Tally the tokens that lower-casing merged with another token, for a warning."""
        merged = Tally("tokens that were merged with another by lower-casing (--lowercase false keeps them apart)")
        first: dict[int, str] = {}
        for token, word in self._by_token.items():
            if word >= 0 and first.setdefault(word, token) != token and first[word].lower() == token.lower():
                merged.add(f"{first[word]!r} and {token!r}")
        return merged

    @property
    def counts(self) -> np.ndarray:
        return self._counts[: len(self.ids)]

    def count(self, tokens: np.ndarray) -> None:
        """Add the occurrences of these word ids to the running counts."""
        if len(self._counts) < len(self.ids):
            self._counts = np.pad(self._counts, (0, len(self.ids)))
        np.add.at(self._counts, tokens, 1)


class _Merge:
    """One pass over the shards, which writes each column to a file in `scratch`.

    `unwanted` has the numbers of the sentences, and of the documents, to leave out.
    """

    def __init__(self, settings: CorpusSettings, scratch: Path, unwanted: tuple[np.ndarray, np.ndarray]) -> None:
        self._settings, self._scratch, self._unwanted = settings, scratch, unwanted
        self.counter = _WordCounter(settings)
        self.relations: dict[str, int] = {}
        self.documents: int | None = None
        self.shards: list[Path] = []
        self._seen = self._kept = 0
        self._sum_of_hashes = np.zeros(1, np.uint64)

    def run(self, shards: Iterable[Path], with_documents: bool) -> "_Merge":
        """Merge all the shards into the scratch files, and return `self`.

        Each shard is merged on a background thread while this thread waits for the next.
        """
        from lexigraft.corpus.documents import DocumentWriter

        with ExitStack() as stack:
            self.columns = stack.enter_context(ColumnFiles(self._scratch))
            self._files = {name: stack.enter_context(open(self._scratch / name, "wb")) for name in ("hashes", "sums")}
            writer = None
            if with_documents:
                writer = stack.enter_context(closing(DocumentWriter(self._scratch / DOCUMENTS, self._unwanted[1])))
            thread = stack.enter_context(ThreadPoolExecutor(1))
            self.shards = list(map_ahead(thread, partial(self._add, writer), shards, _SHARDS_WAITING))
            self._files["sums"].write(self._sum_of_hashes.data)
        self.documents = writer.count if writer else None
        return self

    def repeats(self) -> tuple[np.ndarray, np.ndarray]:
        """Find the repeated sentences and the repeated documents, each as the two rows that `find_repeats` returns.

        A document's hash is the sum of its sentences' hashes.
        """
        if self._settings.format == "pairs" or not self._kept:
            return np.zeros((2, 0), np.int64), np.zeros((2, 0), np.int64)
        hashes, sums = (np.memmap(self._scratch / name, np.uint64, "r") for name in ("hashes", "sums"))
        return find_repeats(hashes), find_repeats(np.diff(sums))

    def _add(self, writer: "DocumentWriter | None", path: Path) -> Path:
        """Append the words, passages and sentence hashes of the shard at `path` to the output, and return `path`."""
        shard = self._add_words(Shard.load(path))
        starts = writer.add(path.with_suffix(".arrow"), shard.passages, self._kept) if writer else _NONE
        if self._settings.format != "pairs":  # Repeated pairs are data, and not duplicates.
            self._add_hashes(shard, starts)
        self._kept += len(shard.lengths)
        return path

    def _add_words(self, shard: Shard) -> Shard:
        """Convert a shard to corpus-wide ids, drop unwanted sentences, count its words, and append its columns.

        Return the shard as it was appended.
        """
        shard = _normalize_shard(shard, self.counter, self._settings)
        numbers, self._seen = self._seen + np.arange(len(shard.lengths)), self._seen + len(shard.lengths)
        if len(self._unwanted[0]):
            shard = shard.keep_sentences(~np.isin(numbers, self._unwanted[0]))
        self.counter.count(shard.tokens)
        if shard.relations is not None:
            labels = [self.relations.setdefault(label, len(self.relations)) for label in shard.relation_names or ()]
            shard.relations = np.array(labels, np.uint16)[shard.relations]
        self.columns.add(shard)
        return shard

    def _add_hashes(self, shard: Shard, document_starts: np.ndarray) -> None:
        """Append the shard's sentence hashes to a file, and their running sum at each document's start to another."""
        hashes = sentence_hashes(shard.tokens, shard.lengths)
        sums = np.cumsum(np.concatenate([self._sum_of_hashes, hashes]))
        self._files["hashes"].write(hashes.data)
        self._files["sums"].write(sums[document_starts].data)
        self._sum_of_hashes = sums[-1:]


def merge_shards(shards: Iterable[Path], settings: CorpusSettings, scratch: Path, inputs: Inputs) -> None:
    """Merge the shards, and write the corpus's files into `scratch`. The shards may still be arriving.

    Repeats are reported, and removed if the settings say so. Raise an error if the text is empty or was not split into
    words.
    """
    merge, name = _Merge(settings, scratch, (_NONE, _NONE)).run(shards, inputs.has_documents), inputs.name

    def merge_again(unwanted: tuple[np.ndarray, np.ndarray]) -> _Merge:
        """Repeat the merge from the saved shards, leaving out the `unwanted` sentences and documents."""
        (scratch / DOCUMENTS).unlink(missing_ok=True)
        again = with_progress("Rebuilding the vocabulary", merge.shards)
        return _Merge(settings, scratch, unwanted).run(again, inputs.has_documents)

    if merge.documents is not None and not inputs.has_documents:  # One input turned out to have no documents.
        merge = merge_again((_NONE, _NONE))
    sentences, documents = merge.repeats()
    if len(sentences[0]):
        fate = "They were removed" if settings.drop_repeats else "The option `drop_repeats` removes them"
        repeated = pluralize(len(documents[0]), "document"), pluralize(len(sentences[0]), "sentence")
        log.info("Repeated: %s and %s. %s.", *repeated, fate)
    if len(sentences[0]) and settings.drop_repeats:
        merge = merge_again((sentences[0], documents[0]))
        sentences, documents = sentences[:, :0], documents[:, :0]
    np.save(scratch / REPEATS, sentences)
    counter, sizes = merge.counter, merge.columns.sizes
    counter.overlong.warn(name)
    if settings.lowercase and (inputs.gave_lists or settings.tokenizer == "whitespace"):
        counter.merged_by_case().warn(name)
    if not inputs.gave_tokens:
        _refuse_unspaced_text(list(counter.ids), counter.counts, name)
    _check_not_empty(counter.counts, settings, name)
    if any(0 < size < sizes["tokens"] for size in sizes.values()):
        log.warning(
            "%s: only some sentences have tags or parses, so that annotation was dropped. To annotate all of them, "
            "give --annotate.", name,
        )  # fmt: skip

    offsets, columns = merge.columns.memory_map()
    words, counts = list(counter.ids), counter.counts
    unjoined = replace(settings, phrases=False)
    facts = CorpusFacts(
        inputs.gave_tokens, inputs.sources, inputs.source_digest, merge.documents, len(documents[0]), len(sentences[0])
    )
    write_store(scratch, offsets, columns, words, counts, list(merge.relations), unjoined, facts)


def _normalize_shard(shard: Shard, counter: _WordCounter, settings: CorpusSettings) -> Shard:
    """Convert a shard's tokens to normalised word ids, and drop removed tokens and sentences that are too short.

    The places where punctuation was removed are recorded in `pauses`.
    """
    shard = replace(shard, tokens=counter.number(shard.types)[shard.tokens])
    if settings.make_tokenizer().marks_pauses:
        # No term may run across punctuation, so its places are kept.
        removed_next = np.append(shard.tokens[1:] < 0, False)[: len(shard.tokens)].astype(np.uint8)
        shard.pauses = removed_next if shard.pauses is None else shard.pauses | removed_next
    shard = shard.keep_tokens(shard.tokens >= 0)
    shortest = 2 if settings.format == "pairs" else settings.min_sentence_length
    return shard.keep_sentences(shard.lengths >= shortest)


def _refuse_unspaced_text(words: list[str], counts: np.ndarray, name: str) -> None:
    """Raise an error if much of the text is unsegmented Chinese, Japanese, Thai or a similar script."""
    # A sentence that became one word was dropped, so its count is 0.
    characters = np.maximum(counts, 1) * np.fromiter(map(len, words), np.int64, len(words))
    clauses = [row for row, word in enumerate(words) if not word.isascii() and _UNSPACED_CLAUSE.search(word)]
    if characters[clauses].sum() > _MOST_IN_CLAUSES * characters.sum():
        raise LexigraftError(
            f"{name} has no spaces between its words, so whole clauses such as {words[clauses[0]][:20]} would become "
            f"words. Name its --language ({', '.join(SEGMENTED)}), or split it into words yourself and give "
            "--tokenizer whitespace."
        )


def _check_not_empty(counts: np.ndarray, settings: CorpusSettings, name: str) -> None:
    """Raise an error if the corpus has no words, or none that occurs `min_count` times."""
    if not counts.sum():
        hint = " For a script without spaces, name its --language." if len(counts) else ""
        raise LexigraftError(
            f"{name}: the corpus is empty: it has no sentence of {settings.min_sentence_length} words or more.{hint}"
        )
    if counts.max() < settings.min_count:
        raise TooLittleText(
            f"{name}: min_count {settings.min_count} empties the corpus: the most frequent of its {counts.sum():,} "
            f"words occurs {counts.max()} times. Lower min_count, or give more text."
        )


def sentence_hashes(tokens: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash of each sentence's ids. No sentence may be empty."""
    if not len(lengths):
        return np.zeros(0, np.uint64)
    starts = np.cumsum(lengths) - lengths
    places = np.arange(len(tokens), dtype=np.int32) - np.repeat(starts.astype(np.int32), lengths)
    values = _mix_bits(np.arange(1, tokens.max() + 2, dtype=np.uint64))[tokens]
    values *= np.cumprod(np.full(lengths.max(), _BASE))[places]
    return _mix_bits(np.add.reduceat(values, starts))


def find_repeats(hashes: np.ndarray) -> np.ndarray:
    """Find duplicate hashes, and return two rows: the index of each later copy, in order, and of its first copy.

    Hashes of 0 are ignored.
    """
    import pyarrow as pa
    import pyarrow.compute as pc

    passes, found = len(hashes) // _HASHES_AT_ONCE + 1, []
    for remainder in range(passes):
        starts = range(0, len(hashes), _HASHES_AT_ONCE)
        own = [
            start + np.flatnonzero(hashes[start : start + _HASHES_AT_ONCE] % np.uint64(passes) == remainder)
            for start in starts
        ]
        places = np.concatenate([np.zeros(0, np.int64), *own])
        values = hashes[places]
        in_order = np.sort(values)
        recurring = pa.array(in_order[1:][in_order[1:] == in_order[:-1]])
        places = places[pc.is_in(pa.array(values), recurring).to_numpy(zero_copy_only=False) & (values != 0)]
        _, firsts, groups = np.unique(hashes[places], return_index=True, return_inverse=True)
        pairs = np.stack([places, places[firsts][groups]])
        found.append(pairs[:, pairs[0] != pairs[1]])
    repeats = np.hstack(found)
    return repeats[:, np.argsort(repeats[0])]


def _mix_bits(values: np.ndarray) -> np.ndarray:
    """Scramble 64-bit values with SplitMix64's finaliser (Steele et al. 2014), so that their sums rarely collide."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(values ^ (values >> np.uint64(31)))
