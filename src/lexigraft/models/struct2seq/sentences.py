"""New sentences as trees, treated as the training corpus was."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from torch_geometric.data import Batch

from lexigraft.corpus.annotation import annotate
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.passages import MAX_SENTENCE_LENGTH
from lexigraft.corpus.shard import Shard
from lexigraft.errors import require
from lexigraft.models.struct2seq.trees import TreeVocabulary, sliced_trees, tree_batch
from lexigraft.text.sentences import OneSentence, split_sentences

Sentences = str | Iterable[str] | Corpus

_BATCH = 128


def batches_of(sentences: Sentences, vocabulary: TreeVocabulary) -> Iterator[Batch]:
    """One tree for each sentence, in order. Text is parsed by spaCy, and a corpus brings its own parses."""
    ids = {word: number for number, word in enumerate(vocabulary.words)}
    if isinstance(sentences, Corpus):
        sentences.require_parses("Struct2Seq needs")
        types, tokens, heads, offsets = (
            sentences.types,
            sentences.columns["tokens"],
            sentences.columns["heads"],
            sentences.offsets,
        )
    else:
        shard = _parsed([sentences] if isinstance(sentences, str) else list(sentences), vocabulary)
        assert shard.heads is not None
        types, tokens, heads, offsets = (
            shard.types,
            shard.tokens,
            shard.heads,
            np.append(shard.starts, len(shard.tokens)),
        )
    known = np.array([ids.get(word, vocabulary.unknown) for word in types])
    for start in range(0, len(offsets) - 1, _BATCH):
        numbers = np.arange(start, min(start + _BATCH, len(offsets) - 1))
        words, distances, lengths = sliced_trees(tokens, heads, offsets, numbers)
        yield tree_batch(known[words], distances, lengths, numbers)


def _parsed(texts: list[str], vocabulary: TreeVocabulary) -> Shard:
    require(texts, "No sentence was given.")
    for number, text in enumerate(texts, 1):
        require(text.strip(), f"Sentence {number} is empty.")
    settings = replace(vocabulary.corpus_settings, annotate="parse")
    tokenizer = settings.make_tokenizer()
    if tokenizer.splitter == "whitespace":  # New sentences are raw text, whatever the corpus was.
        tokenizer = replace(tokenizer, splitter="terms" if tokenizer.word_rules > 1 else "spacy")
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
