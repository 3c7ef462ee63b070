"""Typed contexts from dependency trees (Levy and Goldberg 2014)."""

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import require
from lexigraft.kernels.windows import keep_probabilities
from lexigraft.models.word2vec.pairs import CLASS_OF_TAG, NaturalPairs
from lexigraft.randomness import random_bits, random_fraction
from lexigraft.runs.settings.skipgram import PairSettings

# spaCy's English labels hang the object on its preposition. Universal Dependencies do the reverse.
_PLAIN, _PREPOSITION, _OBJECT, _CASE, _NOMINAL = range(5)
_ROLES = {
    "prep": _PREPOSITION, "agent": _PREPOSITION, "dative": _PREPOSITION, "pobj": _OBJECT, "pcomp": _OBJECT,
    "case": _CASE, "nmod": _NOMINAL, "obl": _NOMINAL,
}  # fmt: skip
_SENTENCES_AT_ONCE = 100_000


class DependencyContexts:
    """The vocabulary of dependency contexts, such as `scientist/nsubj` and `discovers/dobj-1`, and a source of their
    pairs.

    A label is a relation's id or, numbered after the relations, a preposition's word id. A context's key packs its
    word, its label and its direction into one integer.
    """

    def __init__(self, corpus: Corpus, settings: PairSettings, keep: np.ndarray) -> None:
        """Count the corpus's dependency contexts, and keep the frequent ones whose relation has a weight above 0.

        `keep` has the probability that subsampling keeps each word.
        """
        corpus.require_parses("Dependency contexts need")
        self._corpus, self._keep = corpus, keep
        relations = corpus.relation_names
        self._labels = [*relations, *(f"prep_{word}" for word in corpus.words)]
        roles = [_ROLES.get(name.partition(":")[0], _PLAIN) * (name != "nmod:poss") for name in relations]
        self._roles = np.array(roles, np.uint8) * np.uint8(settings.collapse_prepositions)
        self._weights = self._label_weights(settings.relation_weights)
        keys, counts = self._count()
        weights = self._weights[keys // 2 % len(self._labels)]
        kept = (counts >= settings.context_min_count) & (weights > 0)
        require(
            kept.any(),
            f"No dependency context occurs {settings.context_min_count} times in {corpus.path}. "
            "Lower data.context_min_count, or give more text.",
        )
        self._keys, counts = keys[kept], counts[kept]
        self._word_starts = np.searchsorted(self._keys, np.arange(len(corpus.words) + 1) * 2 * len(self._labels))
        self._keep_context = keep_probabilities(counts, settings.sample)
        by_count = np.argsort(-counts, kind="stable")
        self._rows = np.argsort(by_count).astype(np.int32)
        self.counts = (counts * weights[kept])[by_count]
        self.names = [self._name(key) for key in self._keys[by_count].tolist()]

    def pairs(self, sentences: np.ndarray, seed: int) -> NaturalPairs:
        """Sample the (word, dependency context) pairs of these sentences, ordered by the word's position."""
        places, keys = self._arcs(sentences)
        tokens, tags = self._corpus.columns["tokens"], self._corpus.columns["tags"]
        places, contexts = _sample_pairs(
            places,
            keys,
            tokens,
            self._keys,
            self._word_starts,
            self._weights,
            self._keep,
            self._keep_context,
            seed,
        )
        # The kernel is fastest when each focus word's pairs are together.
        order = np.argsort(places, kind="stable")
        places, contexts = places[order], contexts[order]
        return NaturalPairs(tokens[places], self._rows[contexts], CLASS_OF_TAG[tags[places]])

    def _arcs(self, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the focus word's corpus position and the context's key, for both directions of each arc."""
        corpus, columns = self._corpus, self._corpus.columns
        return _arcs(
            columns["tokens"],
            columns["heads"],
            columns["relations"],
            corpus.offsets,
            sentences,
            self._roles,
            len(corpus.words),
        )

    def _count(self) -> tuple[np.ndarray, np.ndarray]:
        """Count the contexts of the whole corpus, and return their sorted keys and their counts."""
        keys, counts = np.zeros(0, np.int64), np.zeros(0, np.int64)
        for start in range(0, len(self._corpus), _SENTENCES_AT_ONCE):
            sentences = np.arange(start, min(start + _SENTENCES_AT_ONCE, len(self._corpus)))
            new_keys, new_counts = np.unique(self._arcs(sentences)[1], return_counts=True)
            keys, inverse = np.unique(np.concatenate([keys, new_keys]), return_inverse=True)
            counts = np.bincount(inverse, np.concatenate([counts, new_counts])).astype(np.int64)
        return keys, counts

    def _label_weights(self, given: dict[str, float]) -> np.ndarray:
        """Return a weight for each label: that `given` for the label, or else for its family, or else for `*`, or 1.

        The family of `nmod:poss` is `nmod`, and that of `prep_of` is `prep`. Warn of given names that match no label.
        """
        families = ["prep" if label.startswith("prep_") else label.partition(":")[0] for label in self._labels]
        if unknown := sorted(set(given) - {"*", *self._labels, *families}):
            known = ", ".join(sorted(self._corpus.relation_names))
            log.warning(
                "Ignoring %s in data.relation_weights: the corpus has no such relation. Its relations are: %s.",
                ", ".join(unknown),
                known,
            )
        default = given.get("*", 1.0)
        return np.array([given.get(label, given.get(family, default)) for label, family in zip(self._labels, families)])

    def _name(self, key: int) -> str:
        """Decode a context's key into its name, `word/label`, with the suffix `-1` for the inverse direction."""
        word, label = divmod(key // 2, len(self._labels))
        return f"{self._corpus.words[word]}/{self._labels[label]}{'-1' * (key % 2)}"


@compiled(nogil=True)
def _arcs(
    tokens: np.ndarray, heads: np.ndarray, relations: np.ndarray, offsets: np.ndarray, sentences: np.ndarray,
    roles: np.ndarray, vocabulary: int,
) -> tuple[np.ndarray, np.ndarray]:  # fmt: skip
    """Return the focus word's corpus position and the context's key, for both directions of each dependency arc.

    Prepositions are collapsed into the label, as `roles` directs. Arcs to words outside the vocabulary are skipped.
    """
    size = 0
    for sentence in sentences:
        size += 2 * (offsets[sentence + 1] - offsets[sentence])
    places, keys = np.empty(size, np.int64), np.empty(size, np.int64)
    labels, made = len(roles) + vocabulary, 0
    for sentence in sentences:
        start, end = offsets[sentence], offsets[sentence + 1]
        head_of = np.arange(start, end) + heads[start:end]
        label_of = relations[start:end].astype(np.int64)
        for place in range(start, end):
            head = place + heads[place]
            if heads[place] == 0 or heads[head] == 0:
                continue
            role, head_role = roles[relations[place]], roles[relations[head]]
            if role == _OBJECT and head_role == _PREPOSITION and tokens[head] < vocabulary:
                head_of[place - start], head_of[head - start] = head + heads[head], head
                label_of[place - start] = len(roles) + tokens[head]
            elif (
                role == _CASE
                and head_role == _NOMINAL
                and tokens[place] < vocabulary
                and label_of[head - start] < len(roles)
            ):
                head_of[place - start] = place
                label_of[head - start] = len(roles) + tokens[place]
        for place in range(start, end):
            head, label = head_of[place - start], label_of[place - start]
            if head != place and tokens[place] < vocabulary and tokens[head] < vocabulary:
                places[made], keys[made] = head, (tokens[place] * labels + label) * 2
                places[made + 1], keys[made + 1] = place, (tokens[head] * labels + label) * 2 + 1
                made += 2
    return places[:made], keys[:made]


@compiled(nogil=True)
def _sample_pairs(
    places: np.ndarray, keys: np.ndarray, tokens: np.ndarray, known: np.ndarray, word_starts: np.ndarray,
    weights: np.ndarray, keep_word: np.ndarray, keep_context: np.ndarray, seed: int,
) -> tuple[np.ndarray, np.ndarray]:  # fmt: skip
    """Look up each arc's key in `known`, and drop or repeat the pair according to its weight and to subsampling.

    Return the sampled pairs' corpus positions, and their contexts' indices in `known`.
    """
    size = len(places) * int(np.ceil(weights.max()))
    kept_places, contexts = np.empty(size, np.int64), np.empty(size, np.int64)
    made = 0
    for arc in range(len(places)):
        word, label = divmod(keys[arc] // 2, len(weights))
        first, last = word_starts[word], word_starts[word + 1]
        context = first + np.searchsorted(known[first:last], keys[arc])
        if context < last and known[context] == keys[arc]:
            expected = weights[label] * keep_word[tokens[places[arc]]] * keep_context[context]
            for _ in range(int(expected + random_fraction(random_bits(seed, arc)))):
                kept_places[made], contexts[made] = places[arc], context
                made += 1
    return kept_places[:made], contexts[:made]
