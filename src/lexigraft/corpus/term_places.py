"""Which terms a corpus has, and which of their occurrences become tokens. It is read a piece at a time."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from lexigraft.console import log, progress, tracked
from lexigraft.cores import map_ahead, usable_cores
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.pieces import Piece, even_sample, pieces_of
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.corpus.term_finder import Candidates, sure_phrases
from lexigraft.corpus.word_classes import fold_case, tagged_words
from lexigraft.text.collocations import recurring_runs
from lexigraft.text.function_words import stop_words
from lexigraft.text.term_matching import Matches, TermFinder, inner_places, longest_first

Words = tuple[int, ...]

# The statistics take about 50 bytes for each word that they read.
MOST_WORDS_STUDIED = 32_000_000
_MOST_THREADS = 4


class TermPlaces:
    """`terms` are all the candidates, the `listed` ones first, and `uses` counts each one's occurrences as a token.

    `listed` says of each lexicon's term whether it may cross punctuation. A `trained` one is joined however rare it
    is. Each piece's matches wait in a file in `scratch`. If a stored run's `found` terms are given, none are sought.
    """

    def __init__(
        self,
        corpus: Corpus,
        listed: dict[Words, bool],
        trained: set[Words],
        settings: CorpusSettings,
        scratch: Path,
        found: list[Words] | None,
    ) -> None:
        self.terms = list(dict.fromkeys([*listed, *(_found_terms(corpus, settings) if found is None else found)]))
        self._pieces, self._scratch = pieces_of(corpus), scratch
        finder = TermFinder(self.terms, len(corpus.types))
        may_cross = np.array([listed.get(term, False) for term in self.terms], bool)
        is_listed = np.arange(len(self.terms)) < len(listed)
        fewest = np.array([1 if term in trained else settings.min_count for term in self.terms], int)

        def find(number: int, piece: Piece) -> np.ndarray:
            matches = finder.matches(piece.tokens, piece.goes_on())
            pauses_before = np.concatenate([np.zeros(1, np.int32), np.cumsum(piece.paused(), dtype=np.int32)])
            unbroken = pauses_before[matches.stops - 1] == pauses_before[matches.starts]
            return self._keep(number, matches.where(may_cross[matches.terms] | unbroken)).terms

        def settle(number: int, piece: Piece) -> np.ndarray:
            matches, size = self._kept(number), len(piece.tokens)
            matches = matches.where(frequent[matches.terms])
            # What the statistics find may hold a lexicon's term, but may not cut one in two.
            inside = inner_places(longest_first(matches.where(is_listed[matches.terms]), size), size)
            whole = is_listed[matches.terms] | ~(inside[matches.starts] | inside[matches.stops])
            longest = longest_first(self._keep(number, matches.where(whole)), size)
            return longest.terms[piece.outside_repeats()[longest.starts]] if settings.phrase_filter else longest.terms

        def choose(number: int, piece: Piece) -> np.ndarray:
            matches = self._kept(number)
            return self._keep(number, longest_first(matches.where(wanted[matches.terms]), len(piece.tokens))).terms

        frequent = self._counted("Finding the terms", find) >= fewest
        # A found term must stand alone often enough, and not only inside longer ones.
        alone = self._counted("Counting the terms", settle)
        wanted = is_listed | (alone >= _fewest_found(settings)) | (found is not None)
        self.uses = self._counted("Choosing among the terms", choose)

    def __len__(self) -> int:
        return len(self._pieces)

    def __iter__(self) -> Iterator[tuple[Piece, Matches]]:
        return ((piece, self._kept(number)) for number, piece in enumerate(self._pieces))

    def _counted(self, description: str, terms_in: Callable[[int, Piece], np.ndarray]) -> np.ndarray:
        counts, threads = np.zeros(len(self.terms), np.int64), min(_MOST_THREADS, usable_cores())
        with ThreadPoolExecutor(threads) as pool:
            found = map_ahead(pool, lambda each: terms_in(*each), enumerate(self._pieces), threads)
            for terms in tracked(description, found, len(self)):
                counts += np.bincount(terms, minlength=len(counts))
        return counts

    def _keep(self, number: int, matches: Matches) -> Matches:
        np.save(self._scratch / f"matches-{number}.npy", np.array(matches, np.int32))
        return matches

    def _kept(self, number: int) -> Matches:
        return Matches(*np.load(self._scratch / f"matches-{number}.npy").astype(np.int64))


def _fewest_found(settings: CorpusSettings) -> int:
    return max(settings.min_count, settings.phrase_min_count)


def _found_terms(corpus: Corpus, settings: CorpusSettings) -> list[Words]:
    """Return the phrases that the text's statistics find, as the corpus's own word ids."""
    if not settings.phrases or settings.phrase_threshold > 1:
        return []
    if corpus.word_count > MOST_WORDS_STUDIED:
        log.info("Phrases are sought in an even sample of %s words, and joined in all.", f"{MOST_WORDS_STUDIED:,}")
    with progress("Seeking phrases", None):
        seek = _noun_phrases if settings.phrase_filter else _collocations
        return seek(corpus, even_sample(corpus, MOST_WORDS_STUDIED), settings)


def _noun_phrases(corpus: Corpus, sample: Piece, settings: CorpusSettings) -> list[Words]:
    """Return the sure ones of the phrases that `terms` ranks. A sentence that is repeated counts once."""
    counted, (words, folded) = sample.outside_repeats(), fold_case(corpus)
    tokens, joinable = sample.tokens[counted], (sample.goes_on() & ~sample.paused())[counted]
    candidates = Candidates(
        words, folded[tokens], joinable, settings.language, tagged_words(corpus), _fewest_found(settings), shortest=2
    )
    phrases = sure_phrases(candidates, settings.phrase_threshold)
    if corpus.settings.lowercase:
        return phrases.as_tuples()
    return list(dict.fromkeys(tuple(tokens[start:stop].tolist()) for start, stop, _ in zip(*phrases.matches)))


def _collocations(corpus: Corpus, sample: Piece, settings: CorpusSettings) -> list[Words]:
    """Return every closely bound run of words that neither begins nor ends with a function word."""
    stop, known = stop_words(settings.language), len(corpus.words)
    may_begin, may_end, is_word = np.zeros((3, len(corpus.types)), bool)
    is_word[:known] = [any(map(str.isalnum, word)) for word in corpus.words]
    may_end[:known] = is_word[:known] & [word.lower() not in stop for word in corpus.words]
    may_begin[:known] = may_end[:known] & [any(map(str.isalpha, word)) for word in corpus.words]
    runs = recurring_runs(
        sample.tokens, sample.goes_on() & ~sample.paused(), may_begin, may_end, _fewest_found(settings), shortest=2
    )
    found = runs.where(runs.bonds >= settings.phrase_threshold).as_tuples()
    return [term for term in found if is_word[list(term)].all()]
