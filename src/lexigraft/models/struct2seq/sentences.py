"""New sentences as trees, treated as the training corpus was."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple
from zlib import crc32

import numpy as np
from torch_geometric.data import Batch

from lexigraft.console import log
from lexigraft.corpus.annotation import annotate
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.passages import MAX_SENTENCE_LENGTH
from lexigraft.corpus.shard import Shard
from lexigraft.corpus.splits import places_of
from lexigraft.errors import require
from lexigraft.models.struct2seq.trees import TreeVocabulary, tree_batch
from lexigraft.text.sentences import OneSentence, split_sentences

Sentences = str | Iterable[str] | Corpus

_BATCH = 128
_MOST_NODE_PAIRS = 4 * MAX_SENTENCE_LENGTH**2
_MOST_UNKNOWN_RELATIONS = 0.1


class Trees(NamedTuple):
    """A batch, and the word of each of its nodes as it is written, even outside the vocabulary."""

    batch: Batch
    words: list[str]


def batches_of(sentences: Sentences, vocabulary: TreeVocabulary) -> Iterator[Trees]:
    """One tree for each sentence, in order. Text is parsed by spaCy, and a corpus brings its own parses."""
    store: Corpus | Shard
    if isinstance(sentences, Corpus):
        sentences.require_parses("Struct2Seq needs")
        store, columns, offsets = sentences, sentences.columns, sentences.offsets
    else:
        store = _parsed([sentences] if isinstance(sentences, str) else list(sentences), vocabulary)
        columns, offsets = vars(store), np.append(store.starts, len(store.tokens))
    ids = {word: number for number, word in enumerate(vocabulary.words)}
    known = np.array([ids.get(word, vocabulary.unknown) for word in store.types])
    spellings = np.array([crc32(word.encode()) for word in store.types])
    relations = vocabulary.relation_ids(store.relation_names or [])
    if vocabulary.relations and (share := np.mean(relations[columns["relations"]] == 0)) > _MOST_UNKNOWN_RELATIONS:
        log.warning(
            "The model has never seen the relations of %.0f%% of the words. Is the parser another?", 100 * share
        )
    for numbers in _groups(np.diff(offsets)):
        places, lengths = places_of(offsets, numbers)
        tokens = columns["tokens"][places]
        labels = {"relation": relations[columns["relations"][places]], "spelling": spellings[tokens]}
        batch = tree_batch(known[tokens], columns["heads"][places], lengths, numbers, **labels)
        yield Trees(batch, [store.types[token] for token in tokens])


def _groups(lengths: np.ndarray) -> Iterator[np.ndarray]:
    for start in range(0, len(lengths), _BATCH):
        numbers = np.arange(start, min(start + _BATCH, len(lengths)))
        pairs = len(numbers) * int(lengths[numbers].max()) ** 2
        yield from np.array_split(numbers, 1 + pairs // _MOST_NODE_PAIRS)


def _parsed(texts: list[str], vocabulary: TreeVocabulary) -> Shard:
    require(texts, "No sentence was given.")
    for number, text in enumerate(texts, 1):
        require(text.strip(), f"Sentence {number} is empty.")
    settings = replace(vocabulary.corpus_settings, annotate="parse")
    tokenizer = settings.make_tokenizer()
    if tokenizer.splitter == "whitespace":  # New sentences are raw text, whatever the corpus was.
        tokenizer = replace(tokenizer, splitter=tokenizer.raw_splitter)
    shard = Shard(*split_sentences(list(map(OneSentence, texts)), tokenizer))
    longest = int(shard.lengths.argmax())
    require(
        shard.lengths[longest] <= MAX_SENTENCE_LENGTH,
        f"Sentence {longest + 1} has over {MAX_SENTENCE_LENGTH:,} words.",
    )
    shard = annotate(shard, settings)
    words = [tokenizer.normalize(token) or "" for token in shard.types]
    shard = replace(shard, types=words).keep_tokens(np.array([bool(word) for word in words])[shard.tokens])
    require(shard.lengths.all(), f"Sentence {shard.lengths.argmin() + 1} has no words.")
    return shard
