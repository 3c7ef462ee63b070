"""Matching a query word to the documents' words despite accents, compounds and typing errors."""

from collections.abc import Iterator, Mapping
from itertools import islice

from lexigraft.retrieval.keys import KeyReader
from lexigraft.retrieval.segments import Segments
from lexigraft.retrieval.spellings import Spelling
from lexigraft.text.inflection import is_known
from lexigraft.text.stems import without_accents

# The weight of a match, relative to 1 for the word as it was typed.
_SHARE_OF_OTHER_ACCENTS = 0.8
_SHARE_OF_A_COMPOUND = 0.6
# These languages normally write compounds as one word. In other languages, both parts must be known words.
_COMPOUNDING = frozenset(("af", "da", "de", "et", "fi", "fo", "fy", "hu", "is", "lb", "nb", "nl", "nn", "no", "sv"))
_SHORTEST_PART = 4
_SHORTEST_REST = 3
_MOST_COMPOUNDS = 50
# In a compounding language, a shorter remainder needs this frequency in ordinary text. `See` has it, `kom` does not.
_SHORTEST_UNCHECKED_REST = 5
_LEAST_SHARE_OF_A_REST = 5e-6
_ENOUGH_PASSAGES = 300  # In a non-compounding language, a word in more passages is not looked for in compounds.
_SHORTEST_CORRECTED = 4
_SHORTEST_WITH_TWO_EDITS = 7
# A word in the frequency list, such as `seperate`, is corrected only if this long, and only to a far commoner one.
_SHORTEST_COMMON_TYPO = 6
_TIMES_COMMONER = 20


class WordMatcher:
    """A finder of the indexed words that a query word may stand for: accent variants, compounds and corrections."""

    def __init__(self, segments: Segments, reader: KeyReader, frequencies: Mapping[str, float]) -> None:
        self._segments, self._stem, self._frequencies = segments, reader.stems.stem, frequencies
        self._language = reader.tokenizer.language
        self._compounding = self._language in _COMPOUNDING

    def other_keys(self, key: str, word: str) -> dict[str, float]:
        """Return the keys of a word's accent variants and of compounds that contain it, each with a relative weight.

        `key` is the word's own key, which has the weight 1 and is not returned.
        """
        plain = without_accents(word)
        accented = [self._stem(plain)] if plain != word else []
        for part in self._segments.parts:
            for form in {plain, without_accents(key)}:
                found = part.spellings.find_unaccented(form, part.postings.keys)
                accented += [each.key for each in found if each.word != form or plain != word]
        shares = {each: _SHARE_OF_OTHER_ACCENTS for each in accented if each != key and self._segments.has(each)}
        if not self._compounding and len(self._segments.holders((key,)).passages) > _ENOUGH_PASSAGES:
            return shares
        compounds = (each for own in (key, *shares) for each in self._compounds(own))
        return dict.fromkeys(islice(compounds, _MOST_COMPOUNDS), _SHARE_OF_A_COMPOUND) | shares

    def keys_with_prefix(self, start: str) -> list[str]:
        """Return the keys of the indexed words with the prefix `start`, ignoring accents, the most frequent first."""
        plain = without_accents(start)
        found = (each for part in self._segments.parts for each in part.spellings.beginning(plain, part.postings.keys))
        return list(dict.fromkeys(each.key for each in sorted(found, key=lambda each: -each.uses)))

    def correct_word(self, word: str) -> list[tuple[str, str]]:
        """Correct a word that the documents lack, and return the replacement as (key, spelling) pairs.

        The replacement is the nearest indexed spelling, or the parts of a compound. The list is empty if none fits.
        """
        if not word.isalpha() or len(word) < _SHORTEST_CORRECTED:
            return []
        share = self._frequencies.get(word.casefold(), 0)
        if share and len(word) < _SHORTEST_COMMON_TYPO:
            return []
        nearest = [
            (distance, each)
            for distance, each in self._nearest_spellings(
                word, 1 if share or len(word) < _SHORTEST_WITH_TWO_EDITS else 2
            )
            if self._frequencies.get(each.word, 0) >= _TIMES_COMMONER * share
        ]
        if nearest and not share and is_known(word, self._language) and self._is_far(word, *nearest[0]):
            nearest = []
        corrected = [(each.key, each.word) for _, each in nearest[:1]]
        if nearest and nearest[0][0] < 2:
            return corrected
        return (self._split_compound(word) if self._compounding or not share else []) or corrected

    def _is_far(self, word: str, edits: int, nearest: Spelling) -> bool:
        """Return whether `nearest` differs from the word by more than one swap of letters or one repeated letter."""
        return edits > 1 or set(word) != set(nearest.word)

    def _nearest_spellings(self, word: str, edits: int) -> list[tuple[int, Spelling]]:
        """Return (distance, spelling) for the indexed words within `edits` edits of a word.

        They are sorted by distance, then by whether the first letter is the same, and then by frequency.
        """
        plain = without_accents(word)
        found = (
            each for part in self._segments.parts for each in part.spellings.near(plain, edits, part.postings.keys)
        )
        present = [(distance, each) for distance, each in found if each.word.isalpha() and self._segments.has(each.key)]
        return sorted(present, key=lambda each: (each[0], each[1].word[0] != word[0], -each[1].uses))

    def _compounds(self, key: str) -> Iterator[str]:
        """Yield the keys of compounds that begin or end with `key`.

        In a compounding language, a `key` that is not indexed itself may also be in the middle.
        """
        if len(key) < _SHORTEST_PART or not key.isalpha():
            return
        for part in self._segments.parts:
            keys = part.postings.keys
            for longer, rest in part.spellings.around(key, keys):
                if len(rest) >= _SHORTEST_REST and rest.isalpha() and self._is_compound(longer, rest):
                    yield longer
            if self._compounding and not self._segments.has(key):
                inner = slice(_SHORTEST_REST, -_SHORTEST_REST)
                found = (each for each in keys if key in each and key in each[inner] and each.isalpha())
                yield from (each for each in found if all(map(self._may_be_a_word, each.split(key, 1))))

    def _is_compound(self, key: str, rest: str) -> bool:
        """Return whether `key` is a real compound of the query word and `rest`.

        `autovacuum` is a compound of `vacuum`, but `portable` is a word of its own and no compound of `table`.
        """
        if self._compounding:
            return self._may_be_a_word(rest)
        if key in self._frequencies:
            return False
        if not ((len(rest) >= _SHORTEST_PART and rest in self._frequencies) or self._segments.has(rest)):
            return False
        return not any(each.word in self._frequencies for each in self._segments.spellings_of(key))

    def _may_be_a_word(self, rest: str) -> bool:
        """Return whether a compound's remainder is plausible: it is long, or a word apart from a linking letter."""
        if len(rest) >= _SHORTEST_UNCHECKED_REST or not self._frequencies:
            return True
        words = (rest, rest + "e", rest.removeprefix("s"), rest.removesuffix("s"), rest.removesuffix("n"))
        return any(
            self._frequencies.get(each, 0) > _LEAST_SHARE_OF_A_REST
            or (len(each) >= _SHORTEST_PART and self._segments.has(each))
            for each in words
            if len(each) >= _SHORTEST_REST
        )

    def _split_compound(self, word: str) -> list[tuple[str, str]]:
        """Split a compound into two indexed words, and return them as (key, spelling) pairs, or an empty list.

        In a compounding language, the longest indexed part alone is enough.
        """
        best: list[tuple[str, str]] = []
        for cut in range(_SHORTEST_REST, len(word) - _SHORTEST_REST + 1):
            first, last = word[:cut], word[cut:]
            known = [(self._stem(part), part) for part in (first, last) if self._segments.has(self._stem(part))]
            if len(known) == 2:
                return known
            if (
                self._compounding
                and known
                and len(known[0][1]) > max(_SHORTEST_PART, *(len(each) for _, each in best), 0)
            ):
                best = known
        return best
