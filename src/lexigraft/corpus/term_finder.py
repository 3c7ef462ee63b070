"""Finding a text's recurring noun phrases and measuring their contexts, for `terms` and `--corpus.phrases`."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from lexigraft.corpus.word_classes import TagShares, WordClasses, english_lemmas
from lexigraft.text.collocations import NO_WORD, Runs, recurring_runs
from lexigraft.text.keyness import keyness
from lexigraft.text.vocabulary import Vocabulary

# All were set by reading the phrases of a medical text and of PostgreSQL's manual.
_LEAST_SHARE_OF_TAGS = 0.3
_LEAST_BOND_OF_A_LABEL = 0.3
_LEAST_SHARE_CLOSED = 0.15  # Of the uses of `vitamin A`, where `A` might be an article.
_FEWEST_SURROUNDINGS = 6
_MOST_IN_ONE_SURROUNDING = 0.6
_GRAMMAR_WORDS = 100  # This many of the commonest words serve as evidence of what kind of phrase they border.
_SMOOTHING = 3  # The weight, in occurrences, of the prior that a phrase takes from its first or last word.
_LEAST_FIT = -0.1
_FEWEST_TO_LEARN_FROM = 200
# The words of a field, such as `foreign` and `key`, combine with many others, so their NPMI is lower.
_KEYNESS_OF_FIELD_WORDS = 0.6
_SHARE_OF_THRESHOLD_FOR_FIELD_WORDS = 0.8


class Candidates:
    """The word sequences ("runs") that recur in a text and may be noun phrases (Justeson and Katz 1995).

    Args:
        words: The text's distinct words in lower case, roughly by descending count.
        tokens: The text, as positions in `words`.
        joinable: For each token, whether the next one follows with no punctuation between them.
        language: The text's language.
        tagged: How often each word is tagged as a noun or modifier, if the text has tags.
        fewest: The minimum count of a run.
        shortest: The minimum number of words in a run.
        lemmas: For each word, the index of the word under which it is counted. Default: its own index.
    """

    def __init__(
        self,
        words: Sequence[str],
        tokens: np.ndarray,
        joinable: np.ndarray,
        language: str,
        tagged: TagShares | None,
        fewest: int,
        shortest: int,
        lemmas: np.ndarray | None = None,
    ) -> None:
        self.words, self.joinable, self.language = words, joinable, language
        self._own_counts = np.bincount(tokens, minlength=len(words))
        self.tokens = tokens if lemmas is None else lemmas[tokens]
        self.classes = classes = WordClasses(words, self.tokens, language, tagged, fewest)
        is_letter = classes.is_label & ~classes.among(frozenset("0123456789"))
        inside = (classes.is_content | classes.is_label | classes.is_link | classes.is_article)[self.tokens]
        may_begin = classes.is_content | (is_letter & ~classes.is_function)
        may_end = classes.is_content | (is_letter & ~classes.is_link)
        self.runs = recurring_runs(
            self.tokens, joinable & inside & np.roll(inside, -1), may_begin, may_end, fewest, shortest
        )
        self.runs = self.runs.where(self._are_noun_phrases())

    @cached_property
    def word_keyness(self) -> np.ndarray | None:
        """Return each word's keyness as a base-10 logarithm, or None if the language has no reference frequencies."""
        rows = np.argsort(-self._own_counts, kind="stable")[: np.count_nonzero(self._own_counts)]
        found = keyness(Vocabulary([self.words[row] for row in rows.tolist()], self._own_counts[rows]), self.language)
        if found is None:
            return None
        values = np.zeros(len(self.words))
        values[rows] = found[0]
        return values

    def content_word_values(self, values: np.ndarray) -> np.ma.MaskedArray:
        """Look up per-word `values` for each run's words, as a masked array with a row for each run.

        All entries but those of content words are masked.
        """
        return np.ma.masked_array(values[self.runs.words], ~self._run_word_mask(self.classes.is_content))

    def mean_over_matches(self, values: np.ndarray, prior: np.ndarray | float = 0.0, weight: float = 0.0) -> np.ndarray:
        """Average `values`, which has an entry for each match, over the matches of each run.

        The mean is smoothed as if each run had `weight` more matches with the value `prior`.
        """
        sums = np.bincount(self.runs.matches.terms, values, len(self.runs.counts))
        return np.asarray((sums + weight * prior) / (self.runs.counts + weight))

    def precedes(self, is_wanted: np.ndarray) -> np.ndarray:
        """Return a mask of the tokens that are directly followed by a word that the per-word mask `is_wanted` marks."""
        return np.asarray(self.joinable & np.roll(is_wanted[self.tokens], -1))

    def follows(self, is_wanted: np.ndarray) -> np.ndarray:
        """Return a mask of the tokens that directly follow a word that the per-word mask `is_wanted` marks."""
        return np.roll(self.joinable & is_wanted[self.tokens], 1)

    def surroundings(self) -> tuple[np.ndarray, np.ndarray]:
        """Measure how varied each run's contexts are. A context is the two words before it, or the two after it.

        Return, for each run, the number of distinct contexts on its less varied side, and the count of its commonest
        context. A fragment of a boilerplate sentence has the same context most of the time.
        """
        matches, count = self.runs.matches, len(self.runs.counts)
        padded = np.pad(self.tokens, 2).astype(np.uint32)
        distinct, most = self.runs.counts, np.zeros(count, np.int64)
        for places in (matches.starts, matches.stops + 2):
            hashes = padded[places] * np.uint32(0x9E3779B1) + padded[places + 1]
            pairs, times = np.unique(matches.terms.astype(np.int64) << 32 | hashes, return_counts=True)
            np.maximum.at(most, pairs >> 32, times)
            distinct = np.minimum(distinct, np.bincount(pairs >> 32, minlength=count))
        return distinct, most

    def fits(self, likely: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Score how well the word before each run, and the word after it, suit a noun phrase, in any language.

        Return the scores for the left side and for the right. The runs that the mask `likely` marks as terms show which
        common words come before and after a term. A run's score is the mean log ratio of its neighbour's probability
        next to those runs and next to any other word. A rare run's score is smoothed towards that of its first or last
        word. A content word after a run is neutral, since `amino acid` is a term in `amino acid sequence` too.
        """
        runs, tokens, uses = self.runs, self.tokens, self.classes.counts
        ranks = np.argsort(np.argsort(-uses, kind="stable"))
        is_grammar = (ranks < _GRAMMAR_WORDS) & (self.classes.is_function | ~self.classes.is_function.any())
        kinds, pause = np.where(is_grammar, ranks, _GRAMMAR_WORDS).astype(np.uint8)[tokens], _GRAMMAR_WORDS + 1
        before = np.roll(np.where(self.joinable, kinds, pause), 1)
        after = np.where(self.joinable, np.roll(kinds, -1), pause)
        weights, found = (likely / runs.counts)[runs.matches.terms], []
        for neighbours, places, edges in (
            (before, runs.matches.starts, runs.words[:, 0]),
            (after, runs.matches.stops - 1, runs.last_words),
        ):
            beside_terms = np.bincount(neighbours[places], weights, pause + 1)
            beside_words = np.bincount(neighbours[kinds == _GRAMMAR_WORDS], minlength=pause + 1)
            ratios = np.log(_smoothed_probabilities(beside_terms) / _smoothed_probabilities(beside_words)).astype(
                np.float32
            )
            if neighbours is after:
                ratios[_GRAMMAR_WORDS] = 0
            of_words = np.bincount(tokens, ratios[neighbours], len(uses)) / np.maximum(uses, 1)
            found.append(self.mean_over_matches(ratios[neighbours[places]], of_words[edges], _SMOOTHING))
        return found[0], found[1]

    def _run_word_mask(self, is_wanted: np.ndarray) -> np.ndarray:
        """Look up the per-word mask `is_wanted` for each word of each run. Padding gives false."""
        return np.asarray(is_wanted[self.runs.words] & (self.runs.words != NO_WORD))

    def _are_noun_phrases(self) -> np.ndarray:
        """Return a mask of the runs that can be noun phrases: nouns and adjectives, with at most one link or label.

        A link is a word such as `of`, and a label is a single letter or digit.
        """
        runs, classes = self.runs, self.classes
        content, links = self._run_word_mask(classes.is_content), self._run_word_mask(classes.is_link)
        labels, articles = (
            self._run_word_mask(classes.is_label) & ~links,
            self._run_word_mask(classes.is_article) & ~links,
        )
        kept = content.any(axis=1) & ((links | labels).sum(axis=1) <= 1)
        kept &= ~(articles & ~np.roll(links, 1, axis=1)).any(axis=1)
        is_last = np.arange(runs.words.shape[1]) == runs.sizes[:, None] - 1
        # A letter that is also a function word is a label only at the end, and only if punctuation often follows.
        doubtful = labels & self._run_word_mask(classes.is_function)
        often_closed = self.mean_over_matches(~self.joinable[runs.matches.stops - 1]) >= _LEAST_SHARE_CLOSED
        sure = np.where(doubtful, is_last & often_closed[:, None], runs.bonds[:, None] >= _LEAST_BOND_OF_A_LABEL)
        kept &= ~(labels & ~sure).any(axis=1)
        misfits = content & (classes.modifier[runs.words] < _LEAST_SHARE_OF_TAGS)
        if self.language == "en":  # After an article, a verb modifies a noun, as in `the write barrier`.
            after_article = self.follows(classes.among(frozenset(("a", "an", "the"))))[runs.matches.starts]
            is_verb = classes.among(english_lemmas()["verb"])[runs.words[:, 0]] & (runs.sizes > 1)
            misfits[:, 0] &= ~(is_verb & (self.mean_over_matches(after_article) >= _LEAST_SHARE_OF_TAGS))
        kept &= ~misfits.any(axis=1)
        nouns = labels | (content & (classes.noun[runs.words] >= _LEAST_SHARE_OF_TAGS))
        # In other languages, the noun may come before its adjectives.
        has_head = (nouns & is_last).any(axis=1) | (nouns[:, 0] & (self.language != "en"))
        return np.asarray(kept & (has_head | (runs.sizes == 1)))


def select_reliable_phrases(candidates: Candidates, threshold: float) -> Runs:
    """Return the candidate runs that are reliable enough to be joined into single tokens.

    A run's NPMI must reach `threshold`, or somewhat less if all its words are keywords of the text. It must also occur
    in varied contexts, and next to the words that usually surround noun phrases.
    """
    runs = candidates.runs
    if not len(runs.counts):
        return runs
    kept = runs.bonds >= threshold
    if candidates.word_keyness is not None:
        are_key = candidates.content_word_values(candidates.word_keyness).min(axis=1).data >= _KEYNESS_OF_FIELD_WORDS
        kept |= are_key & (runs.bonds >= _SHARE_OF_THRESHOLD_FOR_FIELD_WORDS * threshold)
    distinct, most = candidates.surroundings()
    kept &= distinct >= np.minimum(_FEWEST_SURROUNDINGS, runs.counts // 2 + 1)
    kept &= most <= _MOST_IN_ONE_SURROUNDING * runs.counts
    if kept.sum() >= _FEWEST_TO_LEARN_FROM:
        kept &= np.minimum(*candidates.fits(kept)) >= _LEAST_FIT
    return runs.where(kept)


def _smoothed_probabilities(counts: np.ndarray) -> np.ndarray:
    """Convert counts to probabilities, with slight smoothing so that none is zero."""
    return np.asarray((counts / max(counts.sum(), 1e-9) + 1e-4) / (1 + 1e-4 * len(counts)))
