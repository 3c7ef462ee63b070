"""Synonym candidates from nearest neighbours, with support from WordNet and from shortenings such as `dict`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from lexigraft.corpus.word_classes import english_lemmas, parsed_wordnet
from lexigraft.suggestions.clues import SynonymEvidence
from lexigraft.text.inflection import lemma_candidates
from lexigraft.vectors.english import packaged_english
from lexigraft.vectors.nearest import neighbour_table
from lexigraft.vectors.vectors import Vectors

# All were set by reading the suggestions for PostgreSQL's and R's manuals and for a medical text.
_WORDS_SEARCHED = 6000
_FEWEST_USES = 5
_NEIGHBOURS = 50
_MUTUAL = 5  # With no other evidence, each word must be among this many nearest of the other.
_BY_THESAURUS = 0.7
_BY_EVERYDAY_COSINE, _USUAL_COSINE = 1.0, 0.75
_BY_SHORTENING = 0.65
_BY_VECTORS_ALONE = 0.25
_FOR_EACH_DOUBLING_OF_RANK = 0.02
_FOR_EACH_DOUBLING_OF_SENSE = 0.08
_FOR_EACH_DOUBLING_OF_MEANINGS = 0.03  # Of the word that has fewer. A field may give such words senses of its own.
# At this count, a word's score is halved. Rare words from one example or bibliography are neighbours by chance.
_USES_WITH_SUPPORT, _USES_BY_VECTORS_ALONE = 4, 30
_LISTED = 0.5  # From this list score on, words are members of one category, as `hour` and `minute` are.
_SHORTEST_SHORTENING, _LETTERS_DROPPED = 3, 3
_LETTERS_OF_A_STEM = 4
_ENDINGS = ("ing", "ed", "s", "ship", "ly", "ness", "ment", "able", "er")


def score_neighbour_pairs(
    vectors: Vectors, clues: SynonymEvidence, rows: list[int]
) -> Iterator[tuple[int, int, float]]:
    """Yield (row, other row, score) for the pairs of `rows` that are near neighbours and may be synonyms.

    `rows` must be commonest first. Nearness alone is weak evidence, since words of one category and the names in one
    example are as near as synonyms. So a pair scores more with support from WordNet or a shortening, and is dropped if
    the text often lists its words together.
    """
    frequencies = vectors.vocabulary.frequencies
    rows = [row for row in rows[:_WORDS_SEARCHED] if frequencies[row] >= _FEWEST_USES]
    if len(rows) < 3:
        return
    words, uses = [vectors.words[row].lower() for row in rows], frequencies[rows]
    families = list(map(str, clues.lemmas[rows].tolist()))
    nearest, cosines = neighbour_table(
        vectors.unit_rows(np.array(rows)), np.arange(len(rows)), _NEIGHBOURS, None, "Finding neighbours", families
    )

    def rank(place: int, other: int) -> int:
        """Return the rank, from 1, of `other` among the neighbours of `place`, or a large rank if it is not one."""
        found = np.flatnonzero(nearest[place] == other)
        return int(found[0]) + 1 if len(found) else 4 * _NEIGHBOURS

    scores: dict[tuple[int, int], float] = {}
    thesaurus = Thesaurus() if clues.language == "en" else None
    for place, near in enumerate(nearest[:, :_MUTUAL].tolist()):
        for other, cosine in zip(near, cosines[place].tolist()):
            if other > place and place in nearest[other, :_MUTUAL] and _are_alphabetic(words[place], words[other]):
                known = thesaurus and thesaurus.has(words[place]) and thesaurus.has(words[other])
                scores[place, other] = _BY_VECTORS_ALONE * cosine * (0.5 if known else 1)
    supported = _supported_pairs(words, thesaurus, clues) if thesaurus else {}
    for (place, other), score in supported.items():
        ranks = rank(place, other), rank(other, place)
        if min(ranks) <= _NEIGHBOURS:
            scores[place, other] = score - _FOR_EACH_DOUBLING_OF_RANK * np.log2(ranks[0] * ranks[1])
    for (place, other), score in scores.items():
        listed = float(clues.listed(rows[place], np.array([rows[other]]))[0])
        if listed < _LISTED and score > 0 and not clues.share_sentences(rows[place], rows[other]):
            half = _USES_WITH_SUPPORT if (place, other) in supported else _USES_BY_VECTORS_ALONE
            yield rows[place], rows[other], float(score * (1 - listed / _LISTED) * uses[other] / (uses[other] + half))


def _supported_pairs(words: list[str], thesaurus: "Thesaurus", clues: SynonymEvidence) -> dict[tuple[int, int], float]:
    """Score the pairs of English words that are a word and its shortening, or that WordNet lists as synonyms.

    The keys are pairs of indices into `words`. WordNet has many rare senses, so a pair scores less if its words are far
    apart in everyday English.
    """
    long_forms, everyday = _long_forms(words, thesaurus), packaged_english()
    code = clues.written_as_code([words[short] for short in long_forms])
    scores = {(min(pair), max(pair)): _BY_SHORTENING for pair in long_forms.items() if words[pair[0]] not in code}
    for pair, sense in thesaurus.synonyms_among(words).items():
        first, second = (words[place] for place in pair)
        if not _share_a_stem(first, second):
            cosine = everyday.similarity(first, second) if first in everyday and second in everyday else _USUAL_COSINE
            rarity = _FOR_EACH_DOUBLING_OF_SENSE * np.log2(1 + sense)
            rarity += _FOR_EACH_DOUBLING_OF_MEANINGS * np.log2(
                min(thesaurus.meanings[first], thesaurus.meanings[second])
            )
            scores[pair] = _BY_THESAURUS - rarity + _BY_EVERYDAY_COSINE * (cosine - _USUAL_COSINE)
    return scores


def _are_alphabetic(*words: str) -> bool:
    """Return whether all the words consist of letters, apart from underscores, hyphens and apostrophes."""
    return all(word.replace("_", "").replace("-", "").replace("'", "").isalpha() for word in words)


def _share_a_stem(first: str, second: str) -> bool:
    """Return whether either word begins with the other's first four letters, as `compare` and `comparison` do."""
    return first.startswith(second[:_LETTERS_OF_A_STEM]) or second.startswith(first[:_LETTERS_OF_A_STEM])


def _long_forms(words: list[str], thesaurus: "Thesaurus") -> dict[int, int]:
    """Map the index of each shortening, such as `dict`, to the index of the commonest noun that begins with it.

    A shortening is a word that WordNet lacks.
    """
    places, nouns = {word: place for place, word in enumerate(words)}, english_lemmas()["noun"]
    found: dict[int, int] = {}
    for place, word in enumerate(words):
        if not (word.isalpha() and word in nouns) or word.endswith(_ENDINGS):
            continue
        for size in range(_SHORTEST_SHORTENING, len(word) - _LETTERS_DROPPED + 1):
            if (other := places.get(word[:size])) is not None and not thesaurus.has(word[:size]):
                found.setdefault(other, place)
    return found


class Thesaurus:
    """A view of WordNet for looking up words and synonyms. `meanings` counts each word's senses."""

    def __init__(self) -> None:
        """Load WordNet's synsets and lemmas, and count the senses."""
        self._synsets = parsed_wordnet().synsets
        self.meanings = Counter(" ".join(synset.lemmas for synset in self._synsets).split())
        self._lemmas = frozenset().union(*english_lemmas().values())

    def lists(self, word: str) -> bool:
        """Return whether the word is a headword."""
        return word in self._lemmas

    def has(self, word: str) -> bool:
        """Return whether the word is a headword, or a form of one."""
        return not self._lemmas.isdisjoint([word, *lemma_candidates(word, "any", "en")])

    def _is_headword(self, word: str) -> bool:
        """Return whether the word is an alphabetic WordNet headword, and not the plural of another.

        A plural such as `days` has a sense of its own, which a text seldom means.
        """
        return (
            _are_alphabetic(word)
            and self.lists(word)
            and not any(map(self.lists, lemma_candidates(word, "noun", "en")))
        )

    def synonyms_among(self, words: list[str]) -> dict[tuple[int, int], int]:
        """Map each pair of indices of `words` that share a WordNet sense to how rare that sense is.

        The value is the sum of the sense's ranks, from 0, for the two words. Of several shared senses, the lowest
        counts.
        """
        places = {word: place for place, word in reversed(list(enumerate(words))) if self._is_headword(word)}
        found: dict[tuple[int, int], list[int]] = defaultdict(list)
        for synset in self._synsets:
            if " " in synset.lemmas and synset.pos != "adverb" and len(places.keys() & synset.lemmas.split()) > 1:
                senses = zip(synset.lemmas.split(), synset.ranks.split())
                members = sorted((places[lemma], int(rank)) for lemma, rank in senses if lemma in places)
                for (first, own), (second, theirs) in combinations(members, 2):
                    found[first, second].append(own + theirs)
        return {pair: min(ranks) for pair, ranks in found.items()}
