"""Checks of which language each side of a dictionary is in."""

from collections.abc import Sequence

from lexigraft.console import log
from lexigraft.errors import require
from lexigraft.lexicon.bilingual.dictionary import Dictionary
from lexigraft.lexicon.coverage import SURELY_ENGLISH, english_share, spelt_differently
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.text.vocabulary import Vocabulary

_SAMPLE = 5000
_FEWEST_TO_TELL = 10


def links_two_languages(lexicon: Lexicon) -> bool:
    """Return whether a glossary looks bilingual: one side of its links is mostly English, and the other is not."""
    links = lexicon.links
    if len(links.firsts) < _FEWEST_TO_TELL or lexicon.reading.format not in ("lists", "sheet", "xlsx", "solr"):
        return False
    step = len(links.firsts) // _SAMPLE + 1
    low, high = sorted(
        english_share(lexicon.keys[term] for term in side[::step]) for side in (links.firsts, links.seconds)
    )
    return high > SURELY_ENGLISH and low < high / 2


def sample_entries(dictionary: Dictionary) -> tuple[list[str], list[str]]:
    """Return an evenly spaced sample of the headwords, and a list with the first translation of each."""
    headwords = list(dictionary.entries)[:: len(dictionary.entries) // _SAMPLE + 1]
    return headwords, [dictionary.in_words(dictionary.entries[word][0])[0] for word in headwords]


def orient_dictionary(dictionary: Dictionary, own: Vocabulary, pivot: Vocabulary, language: str) -> Dictionary:
    """Return the dictionary with the text's language as its headwords, reversing it if necessary.

    `own` is the text's vocabulary, and `pivot` is that of the vectors in the other language. Raise an error if either
    side of the dictionary seems to be in a third language.
    """
    name, (heads, translations) = dictionary.reading.name, sample_entries(dictionary)
    stated = dictionary.reading.language
    as_it_is = _known_share(heads, own) + _known_share(translations, pivot)
    if not dictionary.aligned and _known_share(translations, own) + _known_share(heads, pivot) > as_it_is:
        log.info("%s translates into the text's language, so it is used in reverse.", name)
        stated, heads, translations = dictionary.pivot_language, translations, heads
        dictionary = dictionary.inverted()
    # Codes are not compared if the text's is `en`, which may be only the default, or the dictionary's is unknown here.
    another = stated and len(stated) == 2 and language not in ("en", "xx", stated)
    require(
        stated == language != "en" or not (another or spelt_differently(heads, own)),
        f"The dictionary {name} ({', '.join(heads[:4])}, ...) seems to be for another language than the text "
        f"({', '.join(own.words[:4])}, ...). Check the dictionary and the text's language.",
    )
    require(
        _known_share(translations, pivot) and not spelt_differently(translations, pivot),
        f"The translations in {name} ({', '.join(translations[:4])}, ...) are not in the language of the pivot "
        f"({', '.join(pivot.words[:4])}, ...). Give vectors for the translations' language as the pivot.",
    )
    return dictionary


def _known_share(terms: Sequence[str], vocabulary: Vocabulary) -> float:
    """Return the share of the terms' words that are in the vocabulary."""
    words = [word for term in terms for word in term.split()]
    return sum(vocabulary.find(word) is not None for word in words) / max(1, len(words))
