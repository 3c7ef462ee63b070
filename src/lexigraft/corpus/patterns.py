"""Finding words, phrases and patterns such as `sovereign*` in a corpus, as LIWC and quanteda do."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from fnmatch import translate
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexigraft.corpus.corpus import Corpus, split_term
from lexigraft.errors import require
from lexigraft.text.tokenizer import lexicon_key
from lexigraft.text.vocabulary import Vocabulary

_WILDCARD = re.compile(r"[*?]")


class PatternMatches(NamedTuple):
    """The matches of one pattern in a corpus.

    Attributes:
        places: For each match, in order, the place of its first token in `corpus.columns["tokens"]`.
        lengths: The number of tokens that each match covers.
        forms: Each word or phrase that was matched, with its count, the commonest first.
    """

    places: np.ndarray
    lengths: np.ndarray
    forms: dict[str, int]


def is_pattern(text: str) -> bool:
    """Return whether the text has a wildcard (`*` or `?`) and at least one letter or digit."""
    return bool(_WILDCARD.search(text)) and any(map(str.isalnum, text))


def match_patterns(corpus: Corpus, patterns: Sequence[str], within_terms: bool = True) -> list[PatternMatches]:
    """Find each word, phrase or pattern, in one pass over the corpus.

    In a pattern, `*` stands for any characters of one word and `?` for one character, as in `sovereign*` and
    `human right*`. Words are read by the corpus's tokeniser. A phrase lies within one sentence, and is found whether
    or not the corpus has joined its words.

    Args:
        corpus: The text.
        patterns: What to find.
        within_terms: Also find `climate` inside the joined term `climate_change`. The match is then that token.
    """
    text = _UnjoinedText(corpus)
    readings = [text.readings(pattern) for pattern in patterns]
    # Each reading is looked up by its anchor: the slot that the fewest distinct words match.
    is_anchor = np.zeros(len(text.types), bool)
    for slots in (slots for own in readings for slots in own):
        is_anchor[min(slots, key=len)] = True
    anchors = np.flatnonzero(is_anchor[text.words])
    anchors = anchors[np.argsort(text.words[anchors], kind="stable")]
    firsts = np.append(0, np.cumsum(np.bincount(text.words[anchors], minlength=len(text.types))))

    def starts_of(slots: list[np.ndarray]) -> np.ndarray:
        """Return the word positions at which a reading may start, by looking up its slot with the fewest ids."""
        step = int(np.argmin(list(map(len, slots))))
        return np.concatenate([anchors[firsts[word] : firsts[word + 1]] for word in slots[step]]) - step

    return [_merge_matches([text.matches(starts_of(slots), slots, within_terms) for slots in own]) for own in readings]


def _merge_matches(found: list[PatternMatches]) -> PatternMatches:
    """Merge the matches of a pattern's readings, with places in text order and forms by descending count."""
    places = np.concatenate([np.zeros(0, np.int64), *(each.places for each in found)])
    lengths = np.concatenate([np.zeros(0, np.int64), *(each.lengths for each in found)])
    order, forms = np.argsort(places, kind="stable"), [form for each in found for form in each.forms.items()]
    return PatternMatches(places[order], lengths[order], dict(sorted(forms, key=lambda form: -form[1])))


class _UnjoinedText:
    """A corpus's text with its joined terms split into words, for matching patterns. `words` has each word's id."""

    def __init__(self, corpus: Corpus) -> None:
        """Replace each joined term's token with the ids of its words, and record which token each word came from."""
        self._corpus, self._tokenizer = corpus, corpus.vocabulary.tokenizer
        self.words = tokens = corpus.columns["tokens"]
        parts = {term.key: term.parts for term in corpus.terms}
        spelled = {key: split_term(key, parts) for key in parts}
        # A word that occurs only inside joined terms is not among the corpus's types, so it is added here.
        names = dict.fromkeys([*corpus.types, *spelled, *(word for words in spelled.values() for word in words)])
        self.types = types = Vocabulary(names, None, self._tokenizer)
        ids = {word: id for id, word in enumerate(names)} if parts else {}
        self._parts = {ids[key]: [ids[word] for word in words] for key, words in spelled.items()}
        # For each position in `words`, the index of the corpus token that contains it.
        self._tokens: np.ndarray | None = None
        if self._parts:
            table = [self._parts.get(token, [token]) for token in range(len(types))]
            sizes, flat = np.array(list(map(len, table))), np.array([word for own in table for word in own], np.int32)
            self._tokens = np.repeat(np.arange(len(tokens)), sizes[tokens])
            shifts = np.cumsum(sizes)[tokens] - np.cumsum(sizes[tokens])
            self.words = flat[np.arange(len(self._tokens)) + shifts[self._tokens]]

    def readings(self, pattern: str) -> list[list[np.ndarray]]:
        """Return the ways to read a pattern: as one token, as a sequence of words, or both.

        Each reading is a list of slots, one for each word, and a slot is an array of the word ids that match there.
        """
        require(pattern.strip(), "A word to look for is empty.")
        if not is_pattern(pattern) and (slots := self._literal_slots(pattern)):
            return [list(map(np.array, slots))]
        # One token may hold an underscore, as `pg_upgrade` does.
        whole, slots = self._match_wildcard(pattern.strip()) if is_pattern(pattern) else [], []
        for chunk in pattern.replace("_", " ").split():
            if is_pattern(pattern) and _WILDCARD.search(chunk):
                slots.append(self._match_wildcard(chunk))
            else:
                slots += [slot for word in self.types.read(chunk) for slot in self._literal_slots(word) or [[]]]
        readings = [[whole], slots] if len(slots) > 1 else [[whole]] if whole else [slots]
        return [list(map(np.array, own)) for own in readings if own and all(own)]

    def matches(self, starts: np.ndarray, slots: list[np.ndarray], within_terms: bool) -> PatternMatches:
        """Return the matches of one reading, by keeping the `starts` from which all its `slots` match in one sentence.

        `starts` are positions in `words`, but the result is in the corpus's tokens. Without `within_terms`, a match
        that covers only part of a joined term is dropped.
        """
        size, offsets = len(slots), self._corpus.offsets
        starts = starts[(starts >= 0) & (starts + size <= len(self.words))]
        if size > 1:
            for step, allowed in enumerate(slots):
                starts = starts[np.isin(self.words[starts + step], allowed)]
        firsts, lasts, kept = starts, starts + size - 1, np.ones(len(starts), bool)
        if (tokens := self._tokens) is not None:
            firsts, lasts = tokens[firsts], tokens[lasts]
            if not within_terms:
                kept &= (starts == 0) | (tokens[starts - 1] != firsts)
                kept &= tokens[(starts + size) % len(tokens)] != lasts
        if size > 1:
            kept &= lasts < offsets[np.searchsorted(offsets, firsts, "right")]
        spelled = self.words[starts[kept, None] + np.arange(size)]
        rows, counts = np.unique(spelled, axis=0 if size > 1 else None, return_counts=True)
        forms = (" ".join(self.types.words[word] for word in row) for row in rows.reshape(-1, size).tolist())
        return PatternMatches(firsts[kept], (lasts - firsts + 1)[kept], dict(zip(forms, counts.tolist())))

    def _literal_slots(self, word: str) -> list[list[int]]:
        """Return the slots for a literal word: one with its id, or one for each word of a joined term.

        The list is empty if the corpus lacks the word.
        """
        found = self.types.find(word)
        return [] if found is None else [[part] for part in self._parts.get(found, [found])]

    def _match_wildcard(self, pattern: str) -> list[int]:
        """Return the ids of the words that match a wildcard pattern, preferring those that also match its case."""
        keys, ids = self._sorted_keys
        folded = lexicon_key(self._tokenizer.lower(self._tokenizer.visible(pattern)))
        prefix, fits = _WILDCARD.split(folded)[0], _compile_wildcard(folded).match
        places = range(bisect_left(keys, prefix), bisect_left(keys, prefix + "\U0010ffff"))
        found = [ids[place] for place in places if fits(keys[place]) and ids[place] not in self._parts]
        fits_as_written = _compile_wildcard(pattern).match
        as_written = [] if self._tokenizer.lowercase else [id for id in found if fits_as_written(self.types.words[id])]
        return as_written or found

    @cached_property
    def _sorted_keys(self) -> tuple[list[str], list[int]]:
        """Return the words' case-folded keys in sorted order, and the id of each, for searching by prefix."""
        keys = list(map(lexicon_key, self.types.words))
        ids = sorted(range(len(keys)), key=keys.__getitem__)
        return [keys[id] for id in ids], ids


def _compile_wildcard(pattern: str) -> re.Pattern[str]:
    """Compile a wildcard pattern to a regular expression, in which only `*` and `?` are special."""
    return re.compile(translate(pattern.replace("[", "[[]")))
