"""A few hundred distinct pairs from a whole text, best first. A score is a ranking from 0 to 1, and no probability."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from lexigraft.suggestions.clues import Clues
from lexigraft.suggestions.neighbours import used_alike
from lexigraft.suggestions.statements import Statement
from lexigraft.terminology.abbreviations import is_abbreviation
from lexigraft.terminology.spellings import differing, pieces
from lexigraft.text.function_words import stop_words
from lexigraft.vectors.vectors import Vectors, unit_length

_MOST_OF_A_KIND = {"abbreviation": 200, "synonym": 150, "spelling": 50}
# All were set by reading the suggestions for PostgreSQL's manual and for a medical text.
_LEAST_SCORE = 0.05
_BY_COSINE, _USUAL_COSINE = 0.3, 0.3
_SAID_ONCE, _SAID_AGAIN = 0.9, 0.5  # The weights of the surest sentence that gives a name, and of each further one.
_MOST_REPEATS = 3
_ONE_ABBREVIATION = 0.4
_FEWEST_USES = 8
_LISTED = 0.12  # Above this, two words are taken for siblings.
_A_SLIP = 0.75  # Long forms whose other words are more alike than this differ by a misprint or an ending.


class Pair(NamedTuple):
    """Two terms that may be synonyms. `statement` is where the text joins the two, if it does."""

    term: str
    candidate: str
    score: float
    kind: str
    statement: Statement | None = None


def best_pairs(vectors: Vectors, clues: Clues, wanted: Callable[[Pair], Pair | None]) -> list[Pair]:
    """Return the distinct pairs of each kind, best first. `wanted` drops a pair, or gives it the right way round.

    A synonym that has evidence of several sorts scores as if each had its own chance of being right.
    """
    rows = _content_rows(vectors, clues)
    sources = [
        _abbreviations(clues),
        _other_names(vectors, clues),
        _sharing_an_abbreviation(vectors, clues),
        _spellings(vectors, clues, rows),
        _neighbours(vectors, clues, rows),
    ]
    evidence: dict[frozenset[str], dict[int, Pair]] = defaultdict(dict)
    for number, source in enumerate(sources):
        for pair in sorted(filter(None, map(wanted, source)), key=lambda pair: -pair.score):
            evidence[frozenset("".join(clues.singular_pieces(side)) for side in pair[:2])].setdefault(number, pair)
    taken, sheet = Counter[str](), []
    for pair in sorted((_combined(list(each.values())) for each in evidence.values()), key=lambda pair: -pair.score):
        if taken[pair.kind] < _MOST_OF_A_KIND.get(pair.kind, 0) and pair.score >= _LEAST_SCORE:
            taken[pair.kind] += 1
            sheet.append(pair)
    return sheet


def _combined(pairs: list[Pair]) -> Pair:
    """Return the first of several findings of one pair, with the chance that any of those of its kind is right."""
    return pairs[0]._replace(score=_any_of(each.score for each in pairs if each.kind == pairs[0].kind))


def _any_of(chances: Iterable[float]) -> float:
    return 1 - math.prod(1 - max(chance, 0) for chance in chances)


def _abbreviations(clues: Clues) -> Iterator[Pair]:
    """Score abbreviations by how often they are defined. One with several meanings would join them, so it is later."""
    for definitions in clues.statements.long_forms().values():
        meanings: dict[str, list] = {}
        for each in definitions:
            meanings.setdefault("".join(clues.singular_pieces(each.first)), []).append(each)
        total = sum(len(each.sentences) for each in definitions)
        for first, *others in meanings.values():
            count = sum(len(each.sentences) for each in (first, *others))
            score = (1 - 0.4 / count**0.5) * (count / total) ** 0.25
            yield Pair(first.first, first.second, score, "abbreviation", first)


def _other_names(vectors: Vectors, clues: Clues) -> Iterator[Pair]:
    """Score the names that the text gives by how surely and how often it does, and by how alike it uses the two."""
    for each in clues.statements.other_names.values():
        if each.first.casefold() == each.second.casefold() or clues.rule_out(each.first, each.second):
            continue
        surest, *others = sorted(each.sentences.values(), reverse=True)
        cosine = float(direction_of(each.first, vectors) @ direction_of(each.second, vectors))
        alike = _BY_COSINE * (cosine - _USUAL_COSINE)
        score = _any_of([_SAID_ONCE * (surest + alike), *(_SAID_AGAIN * own for own in others[:_MOST_REPEATS])])
        short, long = sorted(each[:2], key=len)
        kind = "abbreviation" if is_abbreviation(short, long) else clues.kind_by_spelling(each.first, each.second)
        yield Pair(each.first, each.second, score, kind, each)


def direction_of(term: str, vectors: Vectors) -> np.ndarray:
    """Return a term's own vector, or else the sum of its known words' vectors, at unit length or as zeros."""
    found = [vectors.find(term)]
    if found == [None]:
        found = list(map(vectors.find, vectors.vocabulary.read(term)))
    return unit_length(vectors.unit_rows(np.array([row for row in found if row is not None], np.int64)).sum(axis=0))


def _sharing_an_abbreviation(vectors: Vectors, clues: Clues) -> Iterator[Pair]:
    """Pair the long forms of one abbreviation, as `mesenchymal stem cell` and `mesenchymal stromal cell`."""
    for definitions in clues.statements.long_forms().values():
        main, *others = (each.first for each in definitions[:10])
        for other in others:
            own, theirs = differing(pieces(main), pieces(other))
            kind = clues.kind_by_spelling(main, other)
            if kind != "synonym" or not (own and theirs) or clues.rule_out(main, other):
                continue
            own, theirs = _without_plurals(own, theirs)
            if SequenceMatcher(None, " ".join(own), " ".join(theirs)).ratio() > _A_SLIP:
                continue
            if (
                own
                and theirs
                and 2 * len(own) <= len(pieces(main))
                and not clues.differ_by_siblings(main, other) > _LISTED
            ):
                first, second = (direction_of(" ".join(side), vectors) for side in (own, theirs))
                yield Pair(main, other, _ONE_ABBREVIATION + _BY_COSINE * float(first @ second), kind)


def _without_plurals(own: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    both = {word.removesuffix("s") for word in own} & {word.removesuffix("s") for word in theirs}
    first, second = ([word for word in side if word.removesuffix("s") not in both] for side in (own, theirs))
    return first, second


def _spellings(vectors: Vectors, clues: Clues, rows: list[int]) -> Iterator[Pair]:
    """Pair the words that are spelt alike and used alike, with the commonest first."""
    words, frequencies = vectors.words, vectors.vocabulary.frequencies
    alike: dict[str, list[int]] = {}
    for row in rows:
        if words[row][0].isalnum():
            alike.setdefault(clues.plain(words[row]), []).append(row)
    pairs = [pair for own in alike.values() for pair in combinations(own[:3], 2)]
    for place, (first, second) in enumerate(sorted(pairs, key=lambda pair: -frequencies[pair[1]])):
        if (cosine := vectors.similarity(words[first], words[second])) > _USUAL_COSINE:
            yield Pair(words[first], words[second], 0.65 + 0.2 * cosine * 50 / (50 + place), "spelling")


def _neighbours(vectors: Vectors, clues: Clues, rows: list[int]) -> Iterator[Pair]:
    """Pair the words that the text uses alike, unless they are forms of one word, or siblings."""
    words = vectors.words
    for term, other, score in used_alike(vectors, clues, rows):
        pair = words[term], words[other]
        if clues.kind(term, other) == "synonym" and not (
            clues.rule_out(*pair) or clues.differ_by_siblings(*pair) > _LISTED
        ):
            yield Pair(*pair, score, "synonym")


def _content_rows(vectors: Vectors, clues: Clues) -> list[int]:
    """Return the content words, commonest first. Rare words' vectors are noise, so only a small text keeps those."""
    stop, counts, words = stop_words(clues.language), vectors.vocabulary.counts, vectors.words
    rows = np.argsort(-vectors.vocabulary.frequencies, kind="stable").tolist()
    rows = [row for row in rows if words[row].lower() not in stop and sum(map(str.isalpha, words[row])) > 1]
    return (
        rows if counts is None else [*islice(rows, 1000), *(row for row in rows[1000:] if counts[row] >= _FEWEST_USES)]
    )
