"""Conversion of new sentences to batches of trees, tokenised and parsed as the training corpus was."""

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
from lexigraft.corpus.splits import token_positions
from lexigraft.errors import require
from lexigraft.models.struct2seq.trees import TreeVocabulary, tree_batch
from lexigraft.text.sentences import OneSentence, split_sentences

Sentences = str | Iterable[str] | Corpus

_BATCH = 128
_MOST_NODE_PAIRS = 4 * MAX_SENTENCE_LENGTH**2
_MOST_UNKNOWN_RELATIONS = 0.1


class Trees(NamedTuple):
    """A batch of trees with each node's written word, which is kept even if it is outside the vocabulary."""

    batch: Batch
    words: list[str]


def batches_of(sentences: Sentences, vocabulary: TreeVocabulary) -> Iterator[Trees]:
    """Yield the sentences as batches of trees, in order. Text is parsed by spaCy, and a corpus has its own parses.

    Warn if many of the dependency relations are unknown to the model.
    """
    store: Corpus | Shard
    if isinstance(sentences, Corpus):
        sentences.require_parses("Struct2Seq needs")
        store, columns, offsets = sentences, sentences.columns, sentences.offsets
    else:
        store = _parse_texts([sentences] if isinstance(sentences, str) else list(sentences), vocabulary)
        columns, offsets = vars(store), np.append(store.starts, len(store.tokens))
    ids = {word: number for number, word in enumerate(vocabulary.words)}
    known = np.array([ids.get(word, vocabulary.unknown) for word in store.types])
    spellings = np.array([crc32(word.encode()) for word in store.types])
    relations = vocabulary.relation_ids(store.relation_names or [])
    if vocabulary.relations and (share := np.mean(relations[columns["relations"]] == 0)) > _MOST_UNKNOWN_RELATIONS:
        log.warning(
            "The model has never seen the dependency relations of %.0f%% of the words, so its results may be poor. "
            "Use the parser that parsed its training corpus.",
            100 * share,
        )
    for numbers in _batch_indices(np.diff(offsets)):
        places, lengths = token_positions(offsets, numbers)
        tokens = columns["tokens"][places]
        labels = {"relation": relations[columns["relations"][places]], "spelling": spellings[tokens]}
        batch = tree_batch(known[tokens], columns["heads"][places], lengths, numbers, **labels)
        yield Trees(batch, [store.types[token] for token in tokens])


def _batch_indices(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the indices of each batch of consecutive sentences, with smaller batches where sentences are long."""
    for start in range(0, len(lengths), _BATCH):
        numbers = np.arange(start, min(start + _BATCH, len(lengths)))
        pairs = len(numbers) * int(lengths[numbers].max()) ** 2
        yield from np.array_split(numbers, 1 + pairs // _MOST_NODE_PAIRS)


def _parse_texts(texts: list[str], vocabulary: TreeVocabulary) -> Shard:
    """Tokenise, parse and normalise each text as one sentence, with the training corpus's settings.

    Raise an error for a sentence that is empty, has no words or is too long.
    """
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
