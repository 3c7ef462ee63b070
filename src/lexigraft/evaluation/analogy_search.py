"""Whether an analogy's best answer is a right one, without scoring every word for every question.

A question's own words are scored first. If a right answer leads there, the other words are scored a block at a time,
but only until one of them beats it.
"""

from collections.abc import Iterator

import numpy as np

from lexigraft.vectors.vectors import Vectors

METHODS = ("3cosadd", "3cosmul")

_QUESTIONS_AT_ONCE = 1024
_WORDS_AT_ONCE = 4096
_SCORES_IN_THE_CACHE = 1 << 16


def answered_rightly(vectors: Vectors, questions: np.ndarray, right: list[set[str]]) -> dict[str, np.ndarray]:
    """For each method, whether it answers each question with one of its `right` words, which are in folded case.

    A question is a row with the rows of three words. Those are never an answer, in upper or lower case. Of equal
    answers, the first counts.
    """
    search, correct = _Search(vectors), np.zeros((len(METHODS), len(questions)), bool)
    for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
        some = slice(start, start + _QUESTIONS_AT_ONCE)
        correct[:, some] = search.judge(questions[some], right[some])
    return dict(zip(METHODS, correct))


class _Search:
    def __init__(self, vectors: Vectors) -> None:
        self._vectors, self._folded = vectors, list(map(str.casefold, vectors.words))
        self._lengths = np.where((norms := vectors.norms()) > 0, norms, 1)

    def judge(self, questions: np.ndarray, right: list[set[str]]) -> np.ndarray:
        """A row of outcomes for each method."""
        given = [{self._folded[row] for row in question} for question in questions.tolist()]
        named = set().union(*given, *right)
        own = np.array([row for row, word in enumerate(self._folded) if word in named])
        leads, leaders = self._best_among(own, questions, given)
        correct = np.array([[self._folded[row] in words for row, words in zip(rows, right)] for rows in leaders])
        correct &= leads > -np.inf
        for start in range(0, len(self._vectors), _WORDS_AT_ONCE):
            block, asked = slice(start, start + _WORDS_AT_ONCE), np.flatnonzero(correct.any(axis=0))
            if not len(asked):
                break
            judged = own[(own >= start) & (own < block.stop)] - start
            for part, scores in self._scores(questions[asked], block):
                scores[:, :, judged] = -np.inf
                (tops, places), some = _highest(scores), asked[part]
                comes_first = (tops == leads[:, some]) & (start + places < leaders[:, some])
                correct[:, some] &= ~((tops > leads[:, some]) | comes_first)
        return correct

    def _best_among(
        self, rows: np.ndarray, questions: np.ndarray, given: list[set[str]]
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each method and question, the best score and its row, among those `rows` that it does not give."""
        places: dict[str, list[int]] = {}
        for place, row in enumerate(rows.tolist()):
            places.setdefault(self._folded[row], []).append(place)
        found = []
        for part, scores in self._scores(questions, rows):
            for number, words in enumerate(given[part]):
                scores[:, number, [place for word in words for place in places[word]]] = -np.inf
            found.append(_highest(scores))
        leads, best = map(np.hstack, zip(*found))
        return leads, rows[best]

    def _scores(self, questions: np.ndarray, rows: slice | np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """A few questions at a time, with a score for each method, question and row (Levy and Goldberg 2014)."""
        words, places = np.unique(questions, return_inverse=True)
        shifted, places = self._cosines(words, rows), places.reshape(questions.shape)
        shifted += 1
        step = max(1, _SCORES_IN_THE_CACHE // shifted.shape[1])
        for start in range(0, len(questions), step):
            part = slice(start, start + step)
            a, b, c = shifted[places[part].T]
            scores = np.empty((len(METHODS), *a.shape), np.float32)
            np.subtract(b + c, a, out=scores[0])
            np.divide(b * c, a + 2e-6, out=scores[1])
            yield part, scores

    def _cosines(self, words: np.ndarray, rows: slice | np.ndarray) -> np.ndarray:
        """Feature vectors stay sparse, since they may have a column for each word."""
        matrix = self._vectors.matrix
        dots = (matrix[words] / self._lengths[words, None]) @ matrix[rows].T
        cosines = dots if isinstance(dots, np.ndarray) else dots.toarray()
        cosines /= self._lengths[rows]
        return np.asarray(cosines)


def _highest(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along the last axis: the highest scores, and their first places."""
    places = scores.argmax(axis=-1)
    return np.take_along_axis(scores, places[..., None], -1)[..., 0], places
