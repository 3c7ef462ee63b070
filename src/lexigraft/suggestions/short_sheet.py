"""A few hundred distinct pairs from a whole text, best first. A score is a ranking from 0 to 1, and no probability."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from functools import cache
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from lexigraft.corpus.quotes import Quote
from lexigraft.lexicon.synsets import packaged_wordnet
from lexigraft.suggestions.clues import Clues
from lexigraft.suggestions.kinds import differing, pieces
from lexigraft.text.function_words import stop_words
from lexigraft.text.inflection import lemma_candidates
from lexigraft.text.keyness import specialness
from lexigraft.vectors.nearest import neighbour_table
from lexigraft.vectors.vectors import Vectors, unit_length

_MOST_OF_A_KIND = {"abbreviation": 200, "synonym": 150, "spelling": 50}
_NAME = re.compile(r"(?=.*[^\W\d].*[^\W\d])[^()]*\w")
_WORDS_SEARCHED = 20_000
_NEIGHBOURS = 5
_FEWEST_USES = 8
_LISTED = 0.12  # Above this, two words are taken for siblings.
_A_SLIP = 0.75  # Long forms whose other words are more alike than this differ by a misprint or an ending.


class Pair(NamedTuple):
    """`quote` is the sentence that joins the two, if there is one."""

    term: str
    candidate: str
    score: float
    kind: str
    quote: Quote | None = None


def best_pairs(vectors: Vectors, clues: Clues, wanted: Callable[[Pair], Pair | None]) -> list[Pair]:
    """`wanted` drops a pair, or gives it the right way round."""
    found = [
        *_abbreviations(clues),
        *_other_names(clues),
        *_sharing_an_abbreviation(vectors, clues),
        *_spellings(vectors, clues),
        *_neighbours(vectors, clues),
    ]
    seen, taken, sheet = set(), Counter[str](), []
    for pair in sorted(filter(None, map(wanted, found)), key=lambda pair: -pair.score):
        key = frozenset("".join(clues.singular_pieces(side)) for side in pair[:2])
        if key not in seen and taken[pair.kind] < _MOST_OF_A_KIND.get(pair.kind, 0):
            seen.add(key)
            taken[pair.kind] += 1
            sheet.append(pair)
    return sheet


def _abbreviations(clues: Clues) -> Iterator[Pair]:
    """Those that more passages define come first. One with several meanings would join them all, so it comes later."""
    for definitions in clues.statements.long_forms().values():
        meanings: dict[str, list] = {}
        for each in definitions:
            meanings.setdefault("".join(clues.singular_pieces(each.first)), []).append(each)
        total = sum(len(each.passages) for each in definitions)
        for first, *others in meanings.values():
            count = sum(len(each.passages) for each in (first, *others))
            score = (1 - 0.4 / count**0.5) * (count / total) ** 0.25
            yield Pair(first.first, first.second, score, "abbreviation", first.quote)


def _other_names(clues: Clues) -> Iterator[Pair]:
    for each in clues.statements.other_names.values():
        if all(map(_NAME.fullmatch, each[:2])) and not clues.rule_out(each.first, each.second):
            kind = clues.kind_by_spelling(each.first, each.second)
            yield Pair(each.first, each.second, 0.9 - 0.15 / len(each.passages), kind, each.quote)


def _sharing_an_abbreviation(vectors: Vectors, clues: Clues) -> Iterator[Pair]:
    """`mesenchymal stem cell` and `mesenchymal stromal cell`, where the words that differ are alike too."""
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
                first, second = (unit_length(vectors.embed(side).sum(axis=0)) for side in (own, theirs))
                yield Pair(main, other, min(0.85, 0.4 + float(first @ second) / 2), kind)


def _without_plurals(own: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    both = {word.removesuffix("s") for word in own} & {word.removesuffix("s") for word in theirs}
    first, second = ([word for word in side if word.removesuffix("s") not in both] for side in (own, theirs))
    return first, second


def _spellings(vectors: Vectors, clues: Clues) -> Iterator[Pair]:
    words, frequencies = vectors.words, vectors.vocabulary.frequencies
    alike: dict[str, list[int]] = {}
    for row in _content_rows(vectors, clues):
        alike.setdefault(clues.plain(words[row]), []).append(row)
    pairs = [pair for rows in alike.values() for pair in combinations(rows[:3], 2)]
    special = specialness(vectors.vocabulary, clues.language)
    for place, (first, second) in enumerate(sorted(pairs, key=lambda pair: -frequencies[pair[1]] * special[pair[0]])):
        if (cosine := vectors.similarity(words[first], words[second])) > 0.3:
            yield Pair(words[first], words[second], 0.65 + 0.2 * cosine * 50 / (50 + place), "spelling")


def _neighbours(vectors: Vectors, clues: Clues) -> Iterator[Pair]:
    """Words that are among each other's nearest, and that the text does not list together."""
    rows = np.array(_content_rows(vectors, clues)[:_WORDS_SEARCHED], np.int64)
    if len(rows) < 3:
        return
    words, special = vectors.words, specialness(vectors.vocabulary, clues.language)
    families = list(map(str, clues.lemmas[rows].tolist()))
    nearest, cosines = neighbour_table(
        vectors.unit_rows(rows), np.arange(len(rows)), _NEIGHBOURS, shown_as="Finding neighbours", families=families
    )
    everyday = everyday_english() if clues.language == "en" else None
    for place, term in enumerate(rows.tolist()):
        for other, cosine in zip(nearest[place].tolist(), cosines[place].tolist()):
            row = int(rows[other])
            if other < place or place not in nearest[other] or clues.kind(term, row) != "synonym":
                continue
            if clues.rule_out(words[term], words[row]) or clues.differ_by_siblings(words[term], words[row]) > _LISTED:
                continue
            score = 0.5 * cosine * (1 - min(1, float(clues.listed(term, np.array([row]))[0]) / (2 * _LISTED)))
            if everyday:
                score += 0.3 * everyday.agreement(words[term], words[row])
            yield Pair(words[term], words[row], score * (0.5 + 0.5 * max(special[term], special[row])), "synonym")


def _content_rows(vectors: Vectors, clues: Clues) -> list[int]:
    """Commonest first. Rare words' vectors are noise, unless the whole text is so small that all are rare."""
    stop, counts, words = stop_words(clues.language), vectors.vocabulary.counts, vectors.words
    rows = np.argsort(-vectors.vocabulary.frequencies, kind="stable").tolist()
    rows = [row for row in rows if words[row].lower() not in stop and sum(map(str.isalpha, words[row])) > 1]
    return (
        rows if counts is None else [*islice(rows, 1000), *(row for row in rows[1000:] if counts[row] >= _FEWEST_USES)]
    )


class Thesaurus:
    """WordNet's view of two words."""

    def __init__(self) -> None:
        self._senses: dict[str, dict[int, int]] = {}
        for number, synset in enumerate(packaged_wordnet().synsets):
            for lemma, rank in zip(synset.lemmas.split(), synset.ranks.split()):
                self._senses.setdefault(lemma, {})[number] = int(rank)

    def agreement(self, first: str, second: str) -> float:
        """Return 1 if two words share their first sense, less for rarer ones, and -1 if their senses all differ."""
        own, theirs = self._senses_of(first), self._senses_of(second)
        if not (own and theirs):
            return 0
        return max((1 / (1 + (own[sense] + theirs[sense]) / 2) for sense in own.keys() & theirs.keys()), default=-1)

    def _senses_of(self, word: str) -> dict[int, int]:
        forms = [word.lower(), *lemma_candidates(word.lower(), "any", "en")]
        return next((self._senses[form] for form in forms if form in self._senses), {})


everyday_english = cache(Thesaurus)
