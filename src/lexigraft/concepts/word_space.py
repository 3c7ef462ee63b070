"""Vectors for a corpus's words and for the concepts' seeds, and the search for each concept's nearest words."""

import numpy as np

from lexigraft.concepts.seeds import Seeds
from lexigraft.text.function_words import stop_words
from lexigraft.vectors.nearest import top_indices
from lexigraft.vectors.vectors import Vectors, unit_length


class WordSpace:
    """The vectors of a corpus's words, without function words and numbers, centred on the text's mean.

    Attributes:
        names: The words that have a vector.
        feature_of_word: For each of the corpus's types, its index in `names`, or -1.
        rows: A vector for each of `names`.
        seed_rows: A vector of unit length for each seed, or zeros if none of its words has a vector.
    """

    def __init__(self, vectors: Vectors, seeds: Seeds) -> None:
        """Select and centre the words' unit vectors, and compute a unit vector for each seed from its words.

        A function word or a number is kept if it is a whole seed.
        """
        corpus, self._seeds = seeds.corpus, seeds
        function_words = stop_words(corpus.vocabulary.tokenizer.language)
        tokens, (matches, covered) = corpus.columns["tokens"], seeds.matched_tokens()
        # A function word counts only if it is a whole seed.
        whole_seeds = set(np.unique(tokens[covered[seeds.lengths[matches] == 1]]).tolist())
        found = {
            number: row
            for number, word in enumerate(corpus.types)
            if (row := vectors.find(word)) is not None
            and (number in whole_seeds or (word.lower() not in function_words and any(map(str.isalpha, word))))
        }
        words = np.array(list(found), np.int64)
        self.names = [corpus.types[word] for word in found]
        self.feature_of_word = np.full(len(corpus.types), -1, np.int32)
        self.feature_of_word[words] = np.arange(len(words))
        self.counts = np.bincount(tokens, minlength=len(corpus.types))[words]
        self.rows = vectors.unit_rows(np.array(list(found.values()), np.int64))
        self.rows -= (self.counts / max(1, self.counts.sum())).astype(np.float32) @ self.rows
        seed_words = seeds.words(self.feature_of_word, len(words))
        self.seed_rows = unit_length(np.asarray(seed_words @ self.rows))
        self.is_candidate = np.ones(len(words), bool)
        """A mask of the words that may be added to a concept, which excludes the words of all seeds."""
        self.is_candidate[seed_words.indices] = False
        self.trust = np.ones(len(words))
        """A factor for each word's cosine, by which the nearest words are ranked."""

    def nearest_words(
        self, most: int, membership: np.ndarray | None = None, concepts: np.ndarray | None = None
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return, for each concept, the indices and cosines of up to `most` words nearest to the mean of its seeds.

        A word goes only to the concept that it is nearest to. If `membership` is given, its column `i` is a seed list
        that replaces the seeds of concept `concepts[i]`, and the result has an entry for each column.
        """
        cosines = self._cosines(self._seeds.membership)
        own = cosines if membership is None else self._cosines(membership)
        nearest = cosines.argmax(axis=1)
        best, second = np.sort(np.pad(cosines, ((0, 0), (1, 0))), axis=1)[:, :-3:-1].T
        grown = []
        for column, concept in enumerate(range(own.shape[1]) if concepts is None else concepts):
            rival = np.maximum(np.where(nearest == concept, second, best), 0)
            words = np.flatnonzero(self.is_candidate & (own[:, column] > rival))
            words = words[top_indices(own[words, column] * self.trust[words], most)]
            grown.append((words, own[words, column]))
        return grown

    def _cosines(self, membership: np.ndarray) -> np.ndarray:
        """Return the cosine of every word with the mean seed vector of each column of `membership`."""
        return np.asarray(unit_length(self.rows) @ unit_length(membership.T @ self.seed_rows).T)
