"""Choosing a corpus's multi-word terms, and the occurrences of them to join. The corpus is read in pieces."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from lexigraft.console import log, progress, with_progress
from lexigraft.cores import map_ahead, usable_cores
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.pieces import Piece, even_sample, split_into_pieces
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.corpus.term_finder import Candidates, select_reliable_phrases
from lexigraft.corpus.word_classes import fold_case, tagged_words
from lexigraft.text.collocations import recurring_runs
from lexigraft.text.function_words import stop_words
from lexigraft.text.term_matching import Matches, TermFinder, inside_match_mask, resolve_overlaps

Words = tuple[int, ...]

# The statistics take about 50 bytes for each word that they read.
MOST_WORDS_STUDIED = 32_000_000
_MOST_THREADS = 4


class TermPlaces:
    """The non-overlapping occurrences of terms that will be joined into tokens, for each piece of a corpus.

    `terms` has all the candidates, the `listed` ones first, and `uses` counts the chosen occurrences of each.

    `listed` maps each lexicon term to whether it may cross punctuation. A term in `trained` is joined however rare it
    is. Each piece's matches are kept in a file in `scratch`. If a stored run's `found` terms are given, no phrases are
    detected.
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
        """Find the terms in three passes over the corpus, save the chosen matches in `scratch`, and count their `uses`.

        `listed` maps each lexicon term to whether it may cross punctuation. Terms in `trained` need only one
        occurrence, and the others need `min_count`. `found` has phrases that are already chosen. If it is None, phrases
        are detected in the corpus.
        """
        self.terms = list(dict.fromkeys([*listed, *(_detect_phrases(corpus, settings) if found is None else found)]))
        self._pieces, self._scratch = split_into_pieces(corpus), scratch
        finder = TermFinder(self.terms, len(corpus.types))
        may_cross = np.array([listed.get(term, False) for term in self.terms], bool)
        is_listed = np.arange(len(self.terms)) < len(listed)
        fewest = np.array([1 if term in trained else settings.min_count for term in self.terms], int)

        def find(number: int, piece: Piece) -> np.ndarray:
            """Save a piece's matches, less those that wrongly cross punctuation, and return their term numbers."""
            matches = finder.matches(piece.tokens, piece.goes_on())
            pauses_before = np.concatenate([np.zeros(1, np.int32), np.cumsum(piece.paused(), dtype=np.int32)])
            unbroken = pauses_before[matches.stops - 1] == pauses_before[matches.starts]
            return self._save_matches(number, matches.where(may_cross[matches.terms] | unbroken)).terms

        def filter_matches(number: int, piece: Piece) -> np.ndarray:
            """Drop a piece's matches that are of rare terms or that split a lexicon's term, and save the rest.

            Return the term numbers of the matches that would win where they overlap.
            """
            matches, size = self._load_matches(number), len(piece.tokens)
            matches = matches.where(frequent[matches.terms])
            # A detected phrase may contain a lexicon's term, but may not split one.
            inside = inside_match_mask(resolve_overlaps(matches.where(is_listed[matches.terms]), size), size)
            whole = is_listed[matches.terms] | ~(inside[matches.starts] | inside[matches.stops])
            longest = resolve_overlaps(self._save_matches(number, matches.where(whole)), size)
            return longest.terms[piece.first_copy_mask()[longest.starts]] if settings.phrase_filter else longest.terms

        def choose(number: int, piece: Piece) -> np.ndarray:
            """Save a piece's final, non-overlapping matches of the wanted terms, and return their term numbers."""
            matches = self._load_matches(number)
            return self._save_matches(
                number, resolve_overlaps(matches.where(wanted[matches.terms]), len(piece.tokens))
            ).terms

        frequent = self._count_terms("Finding the terms", find) >= fewest
        # A detected phrase must occur alone often enough, and not only inside longer ones.
        alone = self._count_terms("Counting the terms", filter_matches)
        wanted = is_listed | (alone >= _min_phrase_count(settings)) | (found is not None)
        self.uses = self._count_terms("Choosing among the terms", choose)

    def __len__(self) -> int:
        return len(self._pieces)

    def __iter__(self) -> Iterator[tuple[Piece, Matches]]:
        """Yield each piece of the corpus with its chosen matches."""
        return ((piece, self._load_matches(number)) for number, piece in enumerate(self._pieces))

    def _count_terms(self, description: str, terms_in: Callable[[int, Piece], np.ndarray]) -> np.ndarray:
        """Call `terms_in` on every piece in a thread pool, and count how often each term number is returned."""
        counts, threads = np.zeros(len(self.terms), np.int64), min(_MOST_THREADS, usable_cores())
        with ThreadPoolExecutor(threads) as pool:
            found = map_ahead(pool, lambda each: terms_in(*each), enumerate(self._pieces), threads)
            for terms in with_progress(description, found, len(self)):
                counts += np.bincount(terms, minlength=len(counts))
        return counts

    def _save_matches(self, number: int, matches: Matches) -> Matches:
        """Save the matches of piece `number` to its scratch file, and return them."""
        np.save(self._scratch / f"matches-{number}.npy", np.array(matches, np.int32))
        return matches

    def _load_matches(self, number: int) -> Matches:
        """Load the matches that were last saved for piece `number`."""
        return Matches(*np.load(self._scratch / f"matches-{number}.npy").astype(np.int64))


def _min_phrase_count(settings: CorpusSettings) -> int:
    """Return the minimum count of a phrase that is detected from the text's statistics."""
    return max(settings.min_count, settings.phrase_min_count)


def _detect_phrases(corpus: Corpus, settings: CorpusSettings) -> list[Words]:
    """Detect phrases in a sample of the corpus, and return them as tuples of word ids. None are detected unless the
    settings ask for phrases.
    """
    if not settings.phrases or settings.phrase_threshold > 1:
        return []
    if corpus.word_count > MOST_WORDS_STUDIED:
        log.info(
            "Phrases are detected in an evenly spaced sample of %s words, and then joined in the whole text.",
            f"{MOST_WORDS_STUDIED:,}",
        )
    with progress("Detecting phrases", None):
        detect = _noun_phrases if settings.phrase_filter else _collocations
        return detect(corpus, even_sample(corpus, MOST_WORDS_STUDIED), settings)


def _noun_phrases(corpus: Corpus, sample: Piece, settings: CorpusSettings) -> list[Words]:
    """Return the sample's reliable noun phrases, as tuples of word ids. A repeated sentence counts once.

    The candidates are the same as those that the command `terms` ranks.
    """
    counted, (words, folded) = sample.first_copy_mask(), fold_case(corpus)
    tokens, joinable = sample.tokens[counted], (sample.goes_on() & ~sample.paused())[counted]
    candidates = Candidates(
        words,
        folded[tokens],
        joinable,
        settings.language,
        tagged_words(corpus),
        _min_phrase_count(settings),
        shortest=2,
    )
    phrases = select_reliable_phrases(candidates, settings.phrase_threshold)
    if corpus.settings.lowercase:
        return phrases.as_tuples()
    return list(dict.fromkeys(tuple(tokens[start:stop].tolist()) for start, stop, _ in zip(*phrases.matches)))


def _collocations(corpus: Corpus, sample: Piece, settings: CorpusSettings) -> list[Words]:
    """Return the sample's word sequences whose NPMI reaches the threshold, as tuples of word ids.

    A sequence may neither begin nor end with a function word.
    """
    stop, known = stop_words(settings.language), len(corpus.words)
    may_begin, may_end, is_word = np.zeros((3, len(corpus.types)), bool)
    is_word[:known] = [any(map(str.isalnum, word)) for word in corpus.words]
    may_end[:known] = is_word[:known] & [word.lower() not in stop for word in corpus.words]
    may_begin[:known] = may_end[:known] & [any(map(str.isalpha, word)) for word in corpus.words]
    runs = recurring_runs(
        sample.tokens, sample.goes_on() & ~sample.paused(), may_begin, may_end, _min_phrase_count(settings), shortest=2
    )
    found = runs.where(runs.bonds >= settings.phrase_threshold).as_tuples()
    return [term for term in found if is_word[list(term)].all()]
