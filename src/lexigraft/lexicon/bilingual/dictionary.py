"""The bilingual dictionary type.

German `Gift` is not English `gift`, so headwords and translations never share one list of terms.
"""

import re
from collections.abc import Iterable
from functools import cached_property

from lexigraft.io.lines import normalize_nfc
from lexigraft.lexicon.formats.cells import without_stress
from lexigraft.lexicon.languages import text_spellings
from lexigraft.lexicon.reading import Reading
from lexigraft.lexicon.synsets import Synset, packaged_wordnet

_MOST_WORDS = 4
_ASIDES = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}")
_SEPARATORS = re.compile(r"[,;|\n]| / ")
# Placeholders, articles and numbering around a translation, as in `to give sb. sth.` and `jdm. etw. geben`.
_FILLERS = re.compile(
    r"(?<!\S)(?:/?[^\W\d]{2,4}\.(?:['’]s)?)+(?!\S)|^\s*(?:to|an?|the) (?=\S)|^\s*\d+[.)]\s*|[!?…]|^\s*[\w ]+ of\s+:"
)

Translation = str | int
"""A word or phrase, or the number of a synset in the packaged WordNet."""


class Dictionary:
    """A bilingual dictionary, which maps headwords to translations.

    `entries` has each headword's translations, likeliest first. `forms` maps some inflected words to their lemma.
    `aligned` is set if the translations are numbers of English WordNet synsets.
    """

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.entries: dict[str, list[Translation]] = {}
        self.forms: dict[str, str] = {}
        self.pivot_language: str | None = None
        self.aligned = False

    def add(self, headwords: Iterable[str], translations: Iterable[Translation]) -> None:
        """Append the translations to each headword's entry, spelling the headword as ordinary text does."""
        translations = list(translations)
        if not translations:
            return
        for headword in headwords:
            for spelt in [headword] if headword.isalpha() else text_spellings(headword):
                self.entries.setdefault(spelt, []).extend(translations)

    def inverted(self) -> "Dictionary":
        """Return a new dictionary that translates in the opposite direction.

        A new entry lists first the words that had it as their first translation, then those that had it second, and so
        on.
        """
        inverse = Dictionary(self.reading)
        pairs = [(rank, str(each), word) for word, own in self.entries.items() for rank, each in enumerate(own)]
        for _, translation, headword in sorted(pairs, key=lambda pair: pair[0]):
            inverse.add([translation], [headword])
        return inverse

    def in_words(self, translation: Translation) -> list[str]:
        """Return a translation as a list of strings: the word or phrase itself, or the lemmas of a numbered synset."""
        if isinstance(translation, str):
            return [translation]
        return [lemma.replace("_", " ") for lemma in self.synsets[translation].lemmas.split()]

    @cached_property
    def synsets(self) -> list[Synset]:
        """Load the synsets of the packaged WordNet, which integer translations index."""
        return packaged_wordnet().synsets


def words_in(text: str) -> list[str]:
    """Split a dictionary's line or cell into words and short phrases, dropping notes on grammar and usage."""
    if text.isalpha():
        return [normalize_nfc(text)]
    text = _ASIDES.sub(" ", without_stress(text))
    listed = []
    for part in _SEPARATORS.split(normalize_nfc(_ASIDES.sub(" ", text) if ")" in text or "]" in text else text)):
        words = part.split()
        if len(words) != 1 or not words[0].isalpha():
            words = _FILLERS.sub(" ", part).strip(" .:\"'").split() if 0 < len(words) <= 2 * _MOST_WORDS else []
        if 0 < len(words) <= _MOST_WORDS:
            listed.append(" ".join(words))
    return listed
