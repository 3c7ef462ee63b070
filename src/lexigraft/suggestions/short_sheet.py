"""The short sheet of suggestions: the best few hundred distinct pairs from a whole text.

A score runs from 0 to 1 and serves for ranking. It is not a probability.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from lexigraft.suggestions.clues import SynonymEvidence
from lexigraft.suggestions.neighbours import score_neighbour_pairs
from lexigraft.suggestions.statements import Statement
from lexigraft.terminology.abbreviations import is_abbreviation
from lexigraft.terminology.spellings import differing_words, pieces
from lexigraft.text.function_words import stop_words
from lexigraft.vectors.vectors import Vectors, unit_length

_MOST_OF_A_KIND = {"abbreviation": 200, "synonym": 150, "spelling": 50}
# All were set by reading the suggestions for PostgreSQL's manual and for a medical text.
_LEAST_SCORE = 0.05
_COSINE_WEIGHT = 0.3
_USUAL_COSINE = 0.3  # A cosine above this supports a pair.
_FIRST_STATEMENT_WEIGHT = 0.9  # For the most confident sentence that gives another name.
_FURTHER_STATEMENT_WEIGHT = 0.5  # For each further such sentence.
_MOST_REPEATS = 3  # The most further sentences that count.
_SHARED_ABBREVIATION_SCORE = 0.4  # The base score of two long forms with the same abbreviation.
_MOST_LONG_FORMS = 10  # The most long forms of one abbreviation that are compared.
_TYPO_SIMILARITY = 0.75  # Long forms whose differing words are more alike than this differ by a typo or an ending.
_SINGLE_DEFINITION_PENALTY = 0.4  # For an abbreviation that is defined once. It shrinks with more definitions.
_AMBIGUITY_EXPONENT = 0.25  # The power of a meaning's share of its abbreviation's definitions.
_SPELLING_SCORE = 0.65  # The base score of two spelling variants.
_SPELLING_COSINE_WEIGHT = 0.2
_SPELLING_HALF_RANK = 50  # At this frequency rank, the cosine of two spelling variants has half its weight.
_MOST_SPELLINGS = 3  # The most variants of one word that are paired.
_ROWS_ALWAYS_KEPT = 1000  # This many of the commonest words are candidates, whatever their count.
_FEWEST_USES = 8  # The minimum count of any other candidate.
_LISTED = 0.12  # Above this list score, two words are members of one category, and not synonyms.


class Pair(NamedTuple):
    """Two terms that may be synonyms. `statement` is where the text links the two, if it does."""

    term: str
    candidate: str
    score: float
    kind: str
    statement: Statement | None = None


def best_pairs(vectors: Vectors, clues: SynonymEvidence, wanted: Callable[[Pair], Pair | None]) -> list[Pair]:
    """Return the best distinct abbreviations, synonyms and spelling variants, by descending score.

    `wanted` returns None to drop a pair, or else the pair, perhaps with its terms swapped. If several sources find a
    pair, their scores are combined as independent probabilities.
    """
    rows = _content_rows(vectors, clues)
    sources = [
        _abbreviation_pairs(clues),
        _other_name_pairs(vectors, clues),
        _shared_abbreviation_pairs(vectors, clues),
        _spelling_pairs(vectors, clues, rows),
        _neighbour_pairs(vectors, clues, rows),
    ]
    evidence: dict[frozenset[str], dict[int, Pair]] = defaultdict(dict)
    for number, source in enumerate(sources):
        for pair in sorted(filter(None, map(wanted, source)), key=lambda pair: -pair.score):
            evidence[frozenset("".join(clues.singular_pieces(side)) for side in pair[:2])].setdefault(number, pair)
    taken, sheet = Counter[str](), []
    for pair in sorted(
        (_combine_findings(list(each.values())) for each in evidence.values()), key=lambda pair: -pair.score
    ):
        if taken[pair.kind] < _MOST_OF_A_KIND.get(pair.kind, 0) and pair.score >= _LEAST_SCORE:
            taken[pair.kind] += 1
            sheet.append(pair)
    return sheet


def _combine_findings(pairs: list[Pair]) -> Pair:
    """Merge several findings of one pair into the first, combining the scores of those of its kind as probabilities."""
    return pairs[0]._replace(score=_probability_of_any(each.score for each in pairs if each.kind == pairs[0].kind))


def _probability_of_any(chances: Iterable[float]) -> float:
    """Return the probability that at least one of several independent events happens. Negative chances count as 0."""
    return 1 - math.prod(1 - max(chance, 0) for chance in chances)


def _abbreviation_pairs(clues: SynonymEvidence) -> Iterator[Pair]:
    """Yield a pair for each meaning of each abbreviation that the text defines, scored by how often it is defined.

    An abbreviation with several meanings scores less, because accepting it would link those meanings.
    """
    for definitions in clues.statements.long_forms().values():
        meanings: dict[str, list] = {}
        for each in definitions:
            meanings.setdefault("".join(clues.singular_pieces(each.first)), []).append(each)
        total = sum(len(each.sentences) for each in definitions)
        for first, *others in meanings.values():
            count = sum(len(each.sentences) for each in (first, *others))
            score = (1 - _SINGLE_DEFINITION_PENALTY / count**0.5) * (count / total) ** _AMBIGUITY_EXPONENT
            yield Pair(first.first, first.second, score, "abbreviation", first)


def _other_name_pairs(vectors: Vectors, clues: SynonymEvidence) -> Iterator[Pair]:
    """Yield the pairs of names that the text equates, scored by how confidently and often it does, and by cosine."""
    for each in clues.statements.other_names.values():
        if each.first.casefold() == each.second.casefold() or clues.is_ruled_out(each.first, each.second):
            continue
        surest, *others = sorted(each.sentences.values(), reverse=True)
        cosine = float(term_unit_vector(each.first, vectors) @ term_unit_vector(each.second, vectors))
        alike = _COSINE_WEIGHT * (cosine - _USUAL_COSINE)
        further = (_FURTHER_STATEMENT_WEIGHT * own for own in others[:_MOST_REPEATS])
        score = _probability_of_any([_FIRST_STATEMENT_WEIGHT * (surest + alike), *further])
        short, long = sorted(each[:2], key=len)
        kind = "abbreviation" if is_abbreviation(short, long) else clues.kind_by_spelling(each.first, each.second)
        yield Pair(each.first, each.second, score, kind, each)


def term_unit_vector(term: str, vectors: Vectors) -> np.ndarray:
    """Return a term's unit vector, or else the normalised sum of its known words' unit vectors, or else zeros."""
    found = [vectors.find(term)]
    if found == [None]:
        found = list(map(vectors.find, vectors.vocabulary.read(term)))
    return unit_length(vectors.unit_rows(np.array([row for row in found if row is not None], np.int64)).sum(axis=0))


def _shared_abbreviation_pairs(vectors: Vectors, clues: SynonymEvidence) -> Iterator[Pair]:
    """Yield pairs of long forms that share an abbreviation and most of their words.

    An example is `mesenchymal stem cell` and `mesenchymal stromal cell`.
    """
    for definitions in clues.statements.long_forms().values():
        main, *others = (each.first for each in definitions[:_MOST_LONG_FORMS])
        for other in others:
            own, theirs = differing_words(pieces(main), pieces(other))
            kind = clues.kind_by_spelling(main, other)
            if kind != "synonym" or not (own and theirs) or clues.is_ruled_out(main, other):
                continue
            own, theirs = _drop_shared_words(own, theirs)
            if SequenceMatcher(None, " ".join(own), " ".join(theirs)).ratio() > _TYPO_SIMILARITY:
                continue
            if own and theirs and 2 * len(own) <= len(pieces(main)) and not clues.contrast_score(main, other) > _LISTED:
                first, second = (term_unit_vector(" ".join(side), vectors) for side in (own, theirs))
                yield Pair(main, other, _SHARED_ABBREVIATION_SCORE + _COSINE_WEIGHT * float(first @ second), kind)


def _drop_shared_words(own: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    """Remove from both lists the words that they share, ignoring a final s, and return what is left of each."""
    both = {word.removesuffix("s") for word in own} & {word.removesuffix("s") for word in theirs}
    first, second = ([word for word in side if word.removesuffix("s") not in both] for side in (own, theirs))
    return first, second


def _spelling_pairs(vectors: Vectors, clues: SynonymEvidence, rows: list[int]) -> Iterator[Pair]:
    """Yield the pairs of `rows` that are spelling variants and have similar vectors, the most frequent first."""
    words, frequencies = vectors.words, vectors.vocabulary.frequencies
    alike: dict[str, list[int]] = {}
    for row in rows:
        if words[row][0].isalnum():
            alike.setdefault(clues.plain(words[row]), []).append(row)
    pairs = [pair for own in alike.values() for pair in combinations(own[:_MOST_SPELLINGS], 2)]
    for place, (first, second) in enumerate(sorted(pairs, key=lambda pair: -frequencies[pair[1]])):
        if (cosine := vectors.similarity(words[first], words[second])) > _USUAL_COSINE:
            bonus = _SPELLING_COSINE_WEIGHT * cosine * _SPELLING_HALF_RANK / (_SPELLING_HALF_RANK + place)
            yield Pair(words[first], words[second], _SPELLING_SCORE + bonus, "spelling")


def _neighbour_pairs(vectors: Vectors, clues: SynonymEvidence, rows: list[int]) -> Iterator[Pair]:
    """Yield near neighbours among `rows` as synonym pairs.

    Inflections, spelling variants, fragments and terms that the text contrasts are left out.
    """
    words = vectors.words
    for term, other, score in score_neighbour_pairs(vectors, clues, rows):
        pair = words[term], words[other]
        if clues.kind(term, other) == "synonym" and not (
            clues.is_ruled_out(*pair) or clues.contrast_score(*pair) > _LISTED
        ):
            yield Pair(*pair, score, "synonym")


def _content_rows(vectors: Vectors, clues: SynonymEvidence) -> list[int]:
    """Return the rows of the content words, commonest first.

    Rare words' vectors are noise, so after the first 1,000 rows only words with enough occurrences are kept.
    """
    stop, counts, words = stop_words(clues.language), vectors.vocabulary.counts, vectors.words
    rows = np.argsort(-vectors.vocabulary.frequencies, kind="stable").tolist()
    rows = [row for row in rows if words[row].lower() not in stop and sum(map(str.isalpha, words[row])) > 1]
    if counts is None:
        return rows
    return [*islice(rows, _ROWS_ALWAYS_KEPT), *(row for row in rows[_ROWS_ALWAYS_KEPT:] if counts[row] >= _FEWEST_USES)]
