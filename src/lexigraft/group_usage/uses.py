"""A vector for each occurrence of a word, made from the words around it (Khodak et al. 2018)."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.corpus.corpus import Corpus
from lexigraft.groups.grouping import Grouping
from lexigraft.groups.repeats import choose_copies, hash_sentences, random_document_ranks
from lexigraft.specialization.spaces import whiten_rows
from lexigraft.vectors.vectors import Vectors

AXES_TESTED = 96
_WORDS_SAMPLED = 10_000
_USES_SAMPLED = 100
_RIDGE = 1e-3  # As a share of the contexts' mean variance.
# The next two were tuned on the UN debates, to find both planted swaps and the real change between two periods.
_HALF_WEIGHT = 5e-3  # A word with this share of the text counts half in a context.
_DECAY = 0.75  # A word `d` places away counts `d ** -_DECAY`.


class Text(NamedTuple):
    """The flat arrays of tokens, sentences and documents from which occurrences and contexts are read.

    Attributes:
        tokens: The id of each token.
        row_of_token: For each id, its row of the vectors, or -1.
        sentences: Where each sentence begins, and where the last one ends.
        documents: Where each document begins, and where the last one ends.
        ranks: Each document's rank in the order that random draws use.
        tested: The sentences that are tested, in that order.
        copies: The other sentences of the groups. Each repeats a tested one, and is only counted.
    """

    tokens: np.ndarray
    row_of_token: np.ndarray
    sentences: np.ndarray
    documents: np.ndarray
    ranks: np.ndarray
    tested: np.ndarray
    copies: np.ndarray

    def repeat_notes(self) -> list[str]:
        """Return a list with one note on how repeated sentences are treated, or an empty list if there are none."""
        sentence = (
            f"Of the {len(self.tested) + len(self.copies):,} sentences, {len(self.copies):,} repeat another. The "
            "counts of uses include every copy. The test takes one copy of each sentence, drawn at random."
        )
        return [sentence] if len(self.copies) else []


class Occurrences(NamedTuple):
    """The occurrences of a word or phrase: each one's first token position, length in tokens, and document index."""

    places: np.ndarray
    lengths: np.ndarray
    documents: np.ndarray

    def select(self, kept: np.ndarray) -> "Occurrences":
        """Return the occurrences that a mask or an index array selects."""
        return Occurrences(self.places[kept], self.lengths[kept], self.documents[kept])


def build_text(corpora: Sequence[Corpus], vectors: Vectors, grouping: Grouping) -> Text:
    """Concatenate the corpora into one `Text`, and choose at random which copy of each repeated sentence is tested.

    With several corpora, a token's id is its row of the vectors, or the number of rows if it has none.
    """
    rows = [
        np.array([-1 if (row := vectors.find(word)) is None else row for word in each.types], np.int32)
        for each in corpora
    ]
    tokens, row_of_token, size = corpora[0].columns["tokens"], rows[0], len(vectors.words)
    if corpora[1:]:
        tokens = np.concatenate([(own % (size + 1))[each.columns["tokens"]] for own, each in zip(rows, corpora)])
        row_of_token = np.append(np.arange(size), -1).astype(np.int32)
    shifts = np.cumsum([0, *(each.word_count for each in corpora)])
    sentences, documents = (
        np.concatenate([*(own + shift for own, shift in zip(starts, shifts)), shifts[-1:]])
        for starts in zip(*((each.offsets[:-1], each.offsets[each.documents.first_sentences()]) for each in corpora))
    )
    owners, wordings = np.searchsorted(documents, sentences[:-1], "right") - 1, hash_sentences(corpora)
    kept, ranks = np.flatnonzero(grouping.groups[owners] >= 0), np.arange(len(grouping.groups))
    if len(np.unique(wordings[kept])) < len(kept):
        ranks = random_document_ranks(wordings, owners, grouping)
    kept = kept[np.argsort(ranks[owners[kept]], kind="stable")]
    is_tested = choose_copies(wordings[kept], ranks[owners[kept]]) == np.arange(len(kept))
    return Text(tokens, row_of_token, sentences, documents, ranks, kept[is_tested], kept[~is_tested])


class Uses:
    """An index of a text's word occurrences, which also turns their contexts into vectors.

    A context stays within its sentence, so that excerpts and short documents have the same contexts as long ones.

    Attributes:
        counts: The number of uses of each id in the sentences that are tested.
        directions: The words' unit vectors, less their mean.
    """

    def __init__(self, text: Text, vectors: Vectors, window: int) -> None:
        """Count and index each word's occurrences in the tested sentences, and whiten the vectors.

        A context has up to `window` words on each side, and nearer words weigh more.
        """
        self.text, self.vectors = text, vectors
        self._nearness = np.arange(1, min(window, np.diff(text.sentences).max()) + 1, dtype=np.float32) ** -_DECAY
        self.rows = text.row_of_token[text.tokens]
        self._sentence_of = np.repeat(np.arange(len(text.sentences) - 1, dtype=np.int32), np.diff(text.sentences))
        self._document_of_sentence = np.searchsorted(text.documents, text.sentences[:-1], "right") - 1
        self._is_tested, self._is_copy = (
            np.bincount(each, minlength=len(text.sentences)) > 0 for each in (text.tested, text.copies)
        )
        self.counts, copied = (
            np.bincount(text.tokens[each[self._sentence_of]], minlength=len(text.row_of_token))
            for each in (self._is_tested, self._is_copy)
        )
        self._firsts = np.append(0, np.cumsum(self.counts + copied))
        # For each id, positions in tested sentences come before those in their copies.
        self._places = places_by_token(text.tokens, text.sentences, np.append(text.tested, text.copies), self._firsts)
        self.directions = whiten_rows(vectors.unit_rows(slice(None)), 0)

    def of_token(self, token: int) -> Occurrences:
        """Return all occurrences of a token id in the documents that are compared."""
        places = self._places[self._firsts[token] : self._firsts[token + 1]]
        return self.occurrences_at(places, np.ones(len(places), np.int64))

    def occurrences_at(self, places: np.ndarray, lengths: np.ndarray) -> Occurrences:
        """Return the occurrences at these token positions, except those in documents that are left out."""
        sentences = self._sentence_of[places]
        found = Occurrences(places, lengths, self._document_of_sentence[sentences])
        return found.select(self._is_tested[sentences] | self._is_copy[sentences])

    def without_copies(self, found: Occurrences) -> Occurrences:
        """Return the occurrences that are tested, dropping those in the extra copies of repeated sentences."""
        return found.select(self._is_tested[self._sentence_of[found.places]])

    def sums(self, found: Occurrences, owners: np.ndarray, count: int) -> np.ndarray:
        """Sum the occurrences' unit context vectors into `count` rows, in the space of the word vectors.

        `owners` has the output row of each occurrence.
        """
        return self._sum_contexts(found, self.table, True, owners, count)

    def sums_to_test(self, found: Occurrences, owners: np.ndarray, count: int) -> np.ndarray:
        """Sum the occurrences' unit context vectors into `count` rows, in the reduced space of `table_to_test`.

        `owners` has the output row of each occurrence.
        """
        return self._sum_contexts(found, self.table_to_test, True, owners, count)

    def mean_contexts(self, tokens: np.ndarray, table: np.ndarray, most: int) -> np.ndarray:
        """Return each token id's mean context vector, built from the rows of `table`.

        At most `most` occurrences of each are used, spread evenly over the text.
        """
        sizes = np.minimum(self.counts[tokens], most)
        owners = np.repeat(np.arange(len(tokens)), sizes)
        within = (np.arange(len(owners)) - np.repeat(np.cumsum(sizes) - sizes, sizes)) * self.counts[tokens][owners]
        sampled = self.occurrences_at(
            self._places[self._firsts[tokens][owners] + within // sizes[owners]], np.ones_like(owners)
        )
        return np.asarray(
            self._sum_contexts(sampled, table, False, owners, len(tokens)) / np.maximum(sizes, 1)[:, None]
        )

    def context_words(self, found: Occurrences) -> tuple[np.ndarray, np.ndarray]:
        """Return two arrays: the vector row of every word in these occurrences' contexts, and the index of its
        occurrence.
        """
        steps, bounds = np.arange(len(self._nearness)), self._sentence_bounds(found)
        places = np.hstack([found.places[:, None] - 1 - steps, (found.places + found.lengths)[:, None] + steps])
        uses, columns = np.nonzero((places >= bounds[:, :1]) & (places < bounds[:, 1:]))
        rows = self.rows[places[uses, columns]]
        return rows[rows >= 0], uses[rows >= 0]

    @cached_property
    def table(self) -> np.ndarray:
        """Return a vector for each word, such that their sum over a context predicts the centre word's direction.

        The mapping is fitted by ridge regression.
        """
        contexts, targets = self._regression_sample
        products = contexts.T @ contexts
        products += (_RIDGE * np.trace(products) / len(products) + 1e-12) * np.eye(len(products))
        return np.asarray(self._weighted_rows @ np.linalg.solve(products, contexts.T @ targets).astype(np.float32))

    @cached_property
    def table_to_test(self) -> np.ndarray:
        """Return each word's context vector on the top principal axes of the mean contexts.

        The other axes are mostly noise.
        """
        contexts = self._regression_sample[0]
        return np.asarray(self._weighted_rows @ np.linalg.eigh(contexts.T @ contexts)[1][:, -AXES_TESTED:], np.float32)

    @cached_property
    def _weighted_rows(self) -> np.ndarray:
        """Return the vector that each word adds to a context: centred, and downweighted if the word is frequent."""
        shares = np.bincount(self.rows + 1, minlength=len(self.directions) + 1)[1:] / len(self.rows)
        weights = _HALF_WEIGHT / (_HALF_WEIGHT + shares)
        mean = (weights * shares / max(float(weights @ shares), 1e-12)).astype(np.float32) @ self.directions
        return np.asarray((self.directions - mean) * weights[:, None].astype(np.float32))

    @cached_property
    def _regression_sample(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the training data for the ridge regression: frequent words' mean contexts, and their own directions.

        Both are scaled down for a word with few occurrences.
        """
        tokens = np.flatnonzero((self.text.row_of_token >= 0) & (self.counts > 0))[:_WORDS_SAMPLED]
        trust = np.sqrt(np.minimum(self.counts[tokens], _USES_SAMPLED) / _USES_SAMPLED)[:, None]
        means = self.mean_contexts(tokens, self._weighted_rows, _USES_SAMPLED)
        return trust * means, trust * self.directions[self.text.row_of_token[tokens]]

    def _sentence_bounds(self, found: Occurrences) -> np.ndarray:
        """Return the start and stop token positions of each occurrence's sentence, as two columns."""
        return np.asarray(self.text.sentences[self._sentence_of[found.places, None] + np.arange(2)])

    def _sum_contexts(
        self, found: Occurrences, table: np.ndarray, as_directions: bool, owners: np.ndarray, count: int
    ) -> np.ndarray:
        """Sum the occurrences' context vectors, built from `table`, into `count` rows given by `owners`.

        With `as_directions`, each context is first scaled to unit length.
        """
        sums = np.zeros((count, table.shape[1]), np.float32)
        around = found.places, found.lengths, self._sentence_bounds(found), self._nearness
        add_contexts(self.rows, *around, table, as_directions, owners, sums)
        return sums


@compiled(nogil=True)
def places_by_token(tokens: np.ndarray, starts: np.ndarray, sentences: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """Return the token positions in `sentences`, grouped by token id with a counting sort.

    `starts` has each sentence's first position, and `firsts` has the offset at which each id begins in the result.
    """
    places, free = np.empty(firsts[-1], np.int64), firsts.copy()
    for sentence in sentences:
        for place in range(starts[sentence], starts[sentence + 1]):
            places[free[tokens[place]]] = place
            free[tokens[place]] += 1
    return places


@compiled(nogil=True, fastmath=True)
def add_contexts(
    rows: np.ndarray, places: np.ndarray, lengths: np.ndarray, bounds: np.ndarray, nearness: np.ndarray,
    table: np.ndarray, as_directions: bool, owners: np.ndarray, sums: np.ndarray,
) -> None:  # fmt: skip
    """Add each occurrence's context vector to `sums[owners[i]]`, scaled to unit length if `as_directions`.

    A context is the weighted sum of the rows of `table` for the surrounding words. A word `d` positions away has the
    weight `nearness[d - 1]`. `rows` has each token's row, or -1. `bounds[i]` has the start and stop of the sentence of
    occurrence `i`.
    """
    context, window = np.empty(table.shape[1], np.float32), len(nearness)
    for use, place in enumerate(places):
        context[:], stop = 0, place + lengths[use]
        for at in range(max(bounds[use, 0], place - window), min(bounds[use, 1], stop + window)):
            if rows[at] >= 0 and not place <= at < stop:
                row, weight = table[rows[at]], nearness[max(place - at - 1, at - stop)]
                for column in range(len(context)):
                    context[column] += weight * row[column]
        square = np.float32(0)
        for column in range(len(context)):
            square += context[column] * context[column]
        scale, total = np.float32(1 / np.sqrt(square + 1e-20) if as_directions else 1), sums[owners[use]]
        for column in range(len(context)):
            total[column] += scale * context[column]
