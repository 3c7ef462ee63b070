"""Each term's spellings, count and number of documents in the whole text, and the passage that explains it best."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.pieces import split_into_pieces
from lexigraft.corpus.quotes import Citation, cite
from lexigraft.terminology.finding import FoundTerm
from lexigraft.terminology.words import CorpusWords
from lexigraft.text.function_words import stop_words
from lexigraft.text.grammar_words import defining_words
from lexigraft.text.term_matching import Matches, TermFinder
from lexigraft.text.tokenizer import term_key

# What each cue adds to an occurrence's score as an example. They were set by reading passages of PostgreSQL's manual.
_DEFINED = 4
_INDEFINITE = 1  # `A tablespace is a` defines, where `The query is a` may not.
_NAMED = 3
_ABBREVIATED = 3
_BELOW_ITS_HEADING = 2
_READABLE = 3
_WHOLE = 2
_EARLY = 1
_LANGUAGES_WITH_CASES = frozenset("bs cs de el et fi hr hu is la lt lv pl ru sk sl sr tr uk".split())  # noqa: SIM905
_LEAST_SHARE_OF_A_HEADWORD = 0.02  # Of the commonest form's uses. A rarer form may be a typo.
_READABLE_WORDS = (8, 45)
_SENTENCES_BELOW_A_HEADING = 2
_MOST_BESIDE_IN_A_HEADING = 2  # Words, such as its number.
_WEIGHT_OF_A_FORCED_CAPITAL = 0.01  # One in a heading, or at a sentence's start, says little of how a term is written.


class TermEvidence(NamedTuple):
    """What the corpus shows of one term.

    `spellings` are the forms that occur, with the headword first. `documents` counts those that contain the term, and
    is None if the corpus stores none.
    """

    spellings: list[str]
    uses: int
    documents: int | None
    citation: Citation


def gather_evidence(
    terms: Sequence[FoundTerm], corpus: Corpus, words: CorpusWords, language: str
) -> list[TermEvidence]:
    """Return each term's spellings, count, number of documents and best example sentence, from the whole corpus."""
    uses = _find_occurrences(terms, corpus, words)
    sentences = np.searchsorted(corpus.offsets, uses.starts, "right") - 1
    firsts = np.flatnonzero(np.diff(uses.terms, prepend=-1))
    documents: list[int | None] = [None] * len(terms)
    if corpus.facts.documents is not None:
        numbers = np.searchsorted(corpus.documents.first_sentences(), sentences, "right")
        is_new = (np.diff(numbers, prepend=-1) != 0) | (np.diff(uses.terms, prepend=-1) != 0)
        documents = np.bincount(uses.terms[is_new]).tolist()
    scores = _score_as_examples(terms, uses, sentences, corpus, words, language)
    is_best = scores == np.maximum.reduceat(scores, firsts)[uses.terms]
    best = uses.where(np.flatnonzero(is_best)[np.unique(uses.terms[is_best], return_index=True)[1]])
    # In the order of the text, so that each part of it is read once.
    citations = {int(term): cite(corpus, start, stop - start) for start, stop, term in sorted(zip(*best))}
    is_forced = (uses.starts == corpus.offsets[sentences]) | (np.diff(corpus.offsets)[sentences] < _READABLE_WORDS[0])
    spellings = [_headword_first(each, words, language) for each in _count_spellings(uses, is_forced, corpus, words)]
    counts = np.bincount(uses.terms).tolist()
    return [TermEvidence(spellings[at], counts[at], documents[at], citations[at]) for at in range(len(terms))]


def _find_occurrences(terms: Sequence[FoundTerm], corpus: Corpus, words: CorpusWords) -> Matches:
    """Find every occurrence of the terms in the corpus, sorted by term and then by position."""
    owners = {run: number for number, term in enumerate(terms) for run in term.runs}
    phrases = [run for run in owners if len(run) > 1]
    owner_of_phrase, owner_of_word = np.array([owners[run] for run in phrases], int), np.full(len(words.words), -1)
    for run in owners.keys() - phrases:
        owner_of_word[run[0]] = owners[run]
    finder, lemmas, found, before = TermFinder(phrases, len(words.words)), words.lemmas[words.folded], [], 0
    for piece in split_into_pieces(corpus):
        tokens = lemmas[piece.tokens]
        places = np.flatnonzero((owner_of_word >= 0)[tokens])
        starts, stops, numbers = finder.matches(tokens, words.joinable(piece))
        found.append((before + places, before + places + 1, owner_of_word[tokens[places]]))
        found.append((before + starts, before + stops, owner_of_phrase[numbers]))
        before += len(tokens)
    uses = Matches(*map(np.concatenate, zip(*found)))
    return uses.where(np.argsort(uses.terms * before + uses.starts))


def _count_spellings(uses: Matches, is_forced: np.ndarray, corpus: Corpus, words: CorpusWords) -> list[Counter[str]]:
    """Count the written forms of each term. Forms that differ only in case are counted under the usual one.

    `is_forced` marks the occurrences in headings and at the start of sentences, which say little about case.
    """
    tokens, sizes = corpus.columns["tokens"], uses.stops - uses.starts
    forms = uses.terms.astype(np.uint64)
    for step in range(sizes.max()):
        longer = sizes > step
        forms[longer] = forms[longer] * np.uint64(0x9E3779B97F4A7C15) + tokens[uses.starts[longer] + step].astype(
            np.uint64
        )
    _, examples, numbers, counts = np.unique(forms, return_index=True, return_inverse=True, return_counts=True)
    weights = np.bincount(numbers, np.where(is_forced, _WEIGHT_OF_A_FORCED_CAPITAL, 1))
    totals = [Counter[str]() for _ in range(uses.terms[-1] + 1)]
    usual: dict[tuple[int, ...], str] = {}
    for number in np.argsort(-weights, kind="stable").tolist():
        start, stop, term = (column[examples[number]] for column in uses)
        run = tokens[start:stop]
        written = usual.setdefault(tuple(words.folded[run].tolist()), _spell_run(run, corpus, words))
        totals[term][written] += int(counts[number])
    return totals


def _headword_first(uses: Counter[str], words: CorpusWords, language: str) -> list[str]:
    """Return a term's forms, commonest first. In a language with grammatical cases, the least inflected is first."""
    forms = [written for written, _ in uses.most_common()]
    if language not in _LANGUAGES_WITH_CASES:
        return forms
    usual = [form for form in forms if uses[form] >= _LEAST_SHARE_OF_A_HEADWORD * uses[forms[0]]]
    base = min(
        usual, key=lambda form: (not words.is_base_form(form.split()[-1]), sum(map(str.isalpha, form.casefold())))
    )
    return sorted(forms, key=lambda form: form != base)


def _spell_run(run: np.ndarray, corpus: Corpus, words: CorpusWords) -> str:
    """Return the text of a sequence of corpus word ids, restoring slashes that belong to the term, as in `HIV/AIDS`."""
    parts, rows = [corpus.types[run[0]]], words.folded[run].tolist()
    for token, pair in zip(run[1:], pairwise(rows)):
        parts.append(f"{parts.pop()}/{corpus.types[token]}" if pair in words.slashed else corpus.types[token])
    return _join_with_spaces(parts)


def _join_with_spaces(words: list[str]) -> str:
    """Join words with spaces, except around clitics and in scripts without spaces. Underscores in words are kept."""
    return term_key([word.replace("_", "\0") for word in words]).replace("_", " ").replace("\0", "_")


def _score_as_examples(
    terms: Sequence[FoundTerm], uses: Matches, sentences: np.ndarray, corpus: Corpus, words: CorpusWords, language: str
) -> np.ndarray:
    """Score each occurrence of a term as an example: higher if its sentence defines the term and is easy to read.

    `sentences` has the sentence number of each occurrence in `uses`.
    """
    tokens, pauses = corpus.columns["tokens"], corpus.columns.get("pauses")
    first, stop = corpus.offsets[sentences], corpus.offsets[sentences + 1]

    def word_at(places: np.ndarray) -> np.ndarray:
        """Return the index of the lower-cased word at each place, or -1 if it is outside the occurrence's sentence."""
        return np.where((places >= first) & (places < stop), words.folded[tokens.take(places, mode="clip")], -1)

    def among(rows: np.ndarray, listed: frozenset[str]) -> np.ndarray:
        """Return whether each word index in `rows` is that of a word in `listed`. An index of -1 gives false."""
        return np.append(words.among(listed), False)[rows]

    defining, function_words = defining_words(language), stop_words(language)
    before, after = word_at(uses.starts - 1), word_at(uses.stops)
    is_paused = np.zeros(len(after), bool) if pauses is None else pauses[uses.stops - 1] > 0
    has_article = among(before, defining.articles)
    is_subject = uses.starts - has_article == first
    is_explained = among(after, defining.copulas) & among(word_at(uses.stops + 1), defining.articles)
    is_defined = is_subject & ~is_paused & (is_explained | among(after, defining.meaning))
    is_named = among(np.where(has_article, word_at(uses.starts - 2), before), defining.naming)
    is_whole = (is_paused | (after < 0) | among(after, function_words)) & ((before < 0) | among(before, function_words))

    partners = np.array([(words.read(term.abbreviation or term.long_form) or (-2,))[0] for term in terms])
    is_abbreviated = is_paused & (after >= 0) & (words.lemmas[after] == partners[uses.terms])
    partners = np.array([(words.read(term.long_form) or (-2,))[-1] for term in terms])
    is_abbreviated |= (before >= 0) & (words.lemmas[before] == partners[uses.terms]) & is_paused

    is_heading = stop - first <= uses.stops - uses.starts + _MOST_BESIDE_IN_A_HEADING
    # Each term's sentences are numbered apart, so that a heading of one is not taken for the next one's.
    numbers = uses.terms * (len(corpus) + _SENTENCES_BELOW_A_HEADING + 1) + sentences
    last_heading = np.maximum.accumulate(np.where(is_heading, numbers, -_SENTENCES_BELOW_A_HEADING - 1))
    return np.asarray(
        is_defined * (_DEFINED + _INDEFINITE * (~has_article | among(before, frozenset(("a", "an")))))
        + _NAMED * (is_named & (is_paused | (after < 0) | among(after, function_words)))
        + _ABBREVIATED * is_abbreviated
        + _BELOW_ITS_HEADING * (~is_heading & (numbers - last_heading <= _SENTENCES_BELOW_A_HEADING))
        + _READABLE * ((stop - first >= _READABLE_WORDS[0]) & (stop - first <= _READABLE_WORDS[1]))
        + _WHOLE * (is_whole | is_named)
        + _EARLY * is_subject
    )
