"""Words that carry grammar and little meaning."""

from functools import cache, partial
from importlib import import_module

from lexigraft.resources.word_lists import library_words

# WordNet lists many of these as rare nouns: "in" for inch, "he" for helium, "who" for the organisation.
FUNCTION_WORDS = frozenset(
    """a an the this that these those each every either neither some any no all both such another
    i me my mine we us our ours you your yours he him his she her hers it its they them their theirs
    who whom whose which what when where why how there here
    am is are was were be been being have has had having do does did will would shall should can could may
    might must ought not n't 's 're 've 'd 'll 'm
    and or but nor so yet if then than as because while although though whether unless until since
    of in on at by for with from to into onto out off up down over under about above below between among
    through during before after against within without upon via per
    one two three four five six seven eight nine ten""".split()  # noqa: SIM905
)


@cache
def stop_words(language: str) -> frozenset[str]:
    """Return the language's stop words: a built-in list for English, and spaCy's list, if any, for the others."""
    if language == "en":
        return FUNCTION_WORDS
    return library_words("spacy", language, partial(_spacy_stop_words, language)) if language.isalpha() else frozenset()


def _spacy_stop_words(language: str) -> set[str]:
    """Import spaCy's stop words for a language, or return an empty set if spaCy lacks the language."""
    try:
        return set(import_module(f"spacy.lang.{language}.stop_words").STOP_WORDS)
    except ImportError:  # spaCy lacks the language.
        return set()
