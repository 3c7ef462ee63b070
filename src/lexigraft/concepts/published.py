"""The two published scoring methods, `dictionary` and `cosine`. Both use a run's text-only vectors."""

import numpy as np
from scipy.sparse import csr_array

from lexigraft.concepts.passages import Counts, Part, Passages, inverse_lengths, reciprocal
from lexigraft.concepts.seeds import Seeds
from lexigraft.concepts.word_space import WordSpace
from lexigraft.errors import require
from lexigraft.vectors.vectors import Vectors, unit_length

# Li et al. add 500 words to each concept. A small vocabulary does not have that many good candidates.
_MOST_GROWN = 500
_SHARE_GROWN = 0.01


class Dictionary:
    """The method of Li et al. (2021): grow the seeds into a dictionary, and count its words by TF-IDF.

    A document's score is `100 * sum(count * ln(documents / documents with the word)) / its length`. A stretch of text
    counts once for a concept, even if several of its seeds match it.

    Args:
        concepts: Each concept's seeds.
        passages: The text.
        vectors: The run's text-only vectors.
        grow: The most words to add to each concept. None takes 500, or a hundredth of a smaller vocabulary.
    """

    unit = "weighted matches per 100 words"
    papers = ("Li et al. (2021)",)
    offset = 0.0

    def __init__(self, concepts: dict[str, list[str]], passages: Passages, vectors: Vectors, grow: int | None) -> None:
        require(
            len(passages.document_sizes) > 1,
            "--method dictionary needs at least two documents, as it weights each word by how many contain it.",
        )
        self.passages, self.seeds = passages, Seeds(concepts, passages.corpus)
        self.effective = self.seeds.counts > 0
        self.grow = min(_MOST_GROWN, round(_SHARE_GROWN * len(vectors))) if grow is None else grow
        self._scale = 100 * reciprocal(passages.sizes)
        self._count_matches()
        if self.grow:
            self._space = WordSpace(vectors, self.seeds)
            self._words = passages.count_words(self._space.names, self._space.feature_of_word)
            self._word_weights = self._inverse_frequency(self._words)

    def score_parts(self, passages: Passages) -> tuple[Seeds, list[Part]]:
        """Return the fitted text's seed matches, and the parts that add up to its scores. `passages` is ignored."""
        return self.seeds, self._parts(self.seeds.membership, np.arange(len(self.seeds.concepts)))

    def scores_with(self, membership: np.ndarray, concepts: np.ndarray) -> np.ndarray:
        """Score the passages with alternative seed lists, one for each column of `membership`.

        Column `i` replaces the seeds of concept `concepts[i]`, while the other concepts keep their seeds.
        """
        return np.asarray(sum(part.scores() for part in self._parts(membership, concepts)))

    def added_words(self) -> list[list[str]]:
        """Return the words that were added to each concept's seeds, nearest first."""
        if not self.grow:
            return [[] for _ in self.seeds.concepts]
        return [[self._space.names[word] for word in words] for words, _ in self._space.nearest_words(self.grow)]

    def _parts(self, membership: np.ndarray, concepts: np.ndarray) -> list[Part]:
        """Return the IDF-weighted score parts for these seed lists: one for seed matches, one for added words."""
        is_listed = np.vstack([self._seeds_of_term @ membership > 0, np.zeros(membership.shape[1], bool)])
        counted = is_listed[self._terms] & ~is_listed[self._enclosing]
        parts = [Part(self._matches, self._scale, counted * self._term_weights[self._terms, None])]
        if self.grow:
            weights = np.zeros((len(self._word_weights), len(concepts)), np.float32)
            for column, (words, _) in enumerate(self._space.nearest_words(self.grow, membership, concepts)):
                weights[words, column] = self._word_weights[words]
            parts.append(Part(self._words, self._scale, weights))
        return parts

    def _count_matches(self) -> None:
        """Count the terms that the seeds match in each passage, and store the counts and their IDF weights.

        A match inside a longer match is counted as a separate feature, so that a concept with both can count the text
        once.
        """
        seeds, tokens, types = self.seeds, self.passages.tokens, self.passages.corpus.types
        matches, covered = seeds.matched_tokens()
        terms = np.zeros(len(seeds.places), np.int64)
        for step in range(seeds.lengths.max(initial=0)):
            words = np.where(step < seeds.lengths, tokens[np.minimum(seeds.places + step, len(tokens) - 1)] + 1, 0)
            terms = np.unique(terms * (len(types) + 1) + words, return_inverse=True)[1]
        firsts = np.unique(terms, return_index=True)[1]
        spans = zip(seeds.places[firsts].tolist(), seeds.lengths[firsts].tolist())
        names = [" ".join(types[word] for word in tokens[place : place + length]) for place, length in spans]
        entries = np.ones(len(terms), np.float32), (terms, seeds.owners)
        self._seeds_of_term = csr_array(entries, (len(names), len(seeds.texts)))

        # For each word of the text, the longest match that covers it.
        longest, by_length = np.zeros(len(tokens), np.int32), np.argsort(seeds.lengths[matches], kind="stable")
        longest[covered[by_length]] = matches[by_length]
        distinct = np.unique(seeds.places * len(names) + terms, return_index=True)[1]
        places, around = seeds.places[distinct], longest[seeds.places[distinct]]
        enclosing = np.where(seeds.lengths[around] > seeds.lengths[distinct], terms[around], len(names))
        self._term_weights = self._inverse_frequency(self.passages.count(names, places, terms[distinct]))
        pairs, features = np.unique(terms[distinct] * (len(names) + 1) + enclosing, return_inverse=True)
        self._terms, self._enclosing = np.divmod(pairs, len(names) + 1)
        self._matches = self.passages.count([names[term] for term in self._terms], places, features)

    def _inverse_frequency(self, counts: Counts) -> np.ndarray:
        """Return each feature's inverse document frequency, `ln(documents / documents with the feature)`."""
        holders = self.passages.document_frequencies(counts)
        return np.asarray(np.log(len(self.passages.document_sizes) / np.maximum(holders, 1)))


class Cosine:
    """The method of Garten et al. (2018): the cosine of a document's mean word vector with that of the seeds.

    Function words are left out and the vectors are centred, since otherwise a longer document is nearer to everything.
    """

    unit = "cosine"
    papers = ("Garten et al. (2018)",)
    offset = 0.0

    def __init__(self, concepts: dict[str, list[str]], passages: Passages, vectors: Vectors) -> None:
        """Find the seeds' vectors, count each passage's words, and compute the factors that normalise each document.

        `concepts` maps each concept's name to its seeds.
        """
        self.passages, self.seeds = passages, Seeds(concepts, passages.corpus)
        self._space = space = WordSpace(vectors, self.seeds)
        self.effective = np.asarray(space.seed_rows.any(axis=1))
        self._words = passages.count_words(space.names, space.feature_of_word)
        of_document = (
            inverse_lengths(passages.sum_by_document(self._words.matrix), space.rows) * passages.document_sizes
        )
        # With this factor, the mean of a document's passages is the cosine of the whole document.
        self._scale = (of_document[passages.owners] / passages.sizes).astype(np.float32)

    def score_parts(self, passages: Passages) -> tuple[Seeds, list[Part]]:
        """Return the seeds' matches, and the scores' single part, for the fitted text. `passages` is ignored."""
        return self.seeds, [self._part(self.seeds.membership)]

    def scores_with(self, membership: np.ndarray, concepts: np.ndarray) -> np.ndarray:
        """Score the passages with other seed lists, one for each column of `membership`. `concepts` is ignored."""
        return self._part(membership).scores()

    def _part(self, membership: np.ndarray) -> Part:
        """Return the score part that compares each passage with the mean seed vector of each column of `membership`."""
        return Part(self._words, self._scale, self._space.rows @ unit_length(membership.T @ self._space.seed_rows).T)
