"""A bilingual dictionary. German `Gift` is not English `gift`, so its sides never meet in one list of terms."""

import re
from collections.abc import Iterable
from functools import cached_property

from lexigraft.io.lines import composed
from lexigraft.lexicon.formats.cells import without_stress
from lexigraft.lexicon.languages import as_in_text
from lexigraft.lexicon.reading import Reading
from lexigraft.lexicon.synsets import Synset, packaged_wordnet

_MOST_WORDS = 4
_ASIDES = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}")
_SEPARATORS = re.compile(r"[,;|\n]| / ")
# As in `to give sb. sth.` and `jdm. etw. geben`.
_FILLERS = re.compile(
    r"(?<!\S)(?:/?[^\W\d]{2,4}\.(?:['’]s)?)+(?!\S)|^\s*(?:to|an?|the) (?=\S)|^\s*\d+[.)]\s*|[!?…]|^\s*[\w ]+ of\s+:"
)

Translation = str | int
"""A word or phrase, or the number of a synset in the packaged WordNet."""


class Dictionary:
    """`entries` has each headword's translations, likeliest first. `forms` has the lemma of some inflected words."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.entries: dict[str, list[Translation]] = {}
        self.forms: dict[str, str] = {}
        self.pivot_language: str | None = None
        self.aligned = False

    def add(self, headwords: Iterable[str], translations: Iterable[Translation]) -> None:
        translations = list(translations)
        for headword in headwords if translations else ():
            for spelt in [headword] if headword.isalpha() else as_in_text(headword):
                self.entries.setdefault(spelt, []).extend(translations)

    def turned(self) -> "Dictionary":
        """With its sides swapped. A word's first translation comes before others that only mention it."""
        turned = Dictionary(self.reading)
        pairs = [(rank, str(each), word) for word, own in self.entries.items() for rank, each in enumerate(own)]
        for _, translation, headword in sorted(pairs, key=lambda pair: pair[0]):
            turned.add([translation], [headword])
        return turned

    def in_words(self, translation: Translation) -> list[str]:
        if isinstance(translation, str):
            return [translation]
        return [lemma.replace("_", " ") for lemma in self.synsets[translation].lemmas.split()]

    @cached_property
    def synsets(self) -> list[Synset]:
        return packaged_wordnet().synsets


def words_in(text: str) -> list[str]:
    """The words and short phrases that a dictionary's line or cell lists, without its notes on grammar and use."""
    if text.isalpha():
        return [composed(text)]
    text = _ASIDES.sub(" ", without_stress(text))
    listed = []
    for part in _SEPARATORS.split(composed(_ASIDES.sub(" ", text) if ")" in text or "]" in text else text)):
        words = part.split()
        if len(words) != 1 or not words[0].isalpha():
            words = _FILLERS.sub(" ", part).strip(" .:\"'").split() if 0 < len(words) <= 2 * _MOST_WORDS else []
        if 0 < len(words) <= _MOST_WORDS:
            listed.append(" ".join(words))
    return listed
