"""Finding the lemmas that an inflected word may belong to."""

from collections.abc import Container, Sequence
from functools import lru_cache

# The regular English endings. Irregular forms come from WordNet's lists or a lexicon's [forms] section.
_ENDINGS = {
    "noun": (
        ("s", ""),
        ("ses", "s"),
        ("xes", "x"),
        ("zes", "z"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("ies", "y"),
        ("men", "man"),
    ),
    "verb": (("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ied", "y"), ("ing", "e"), ("ing", "")),
    "adjective": (("er", "e"), ("er", ""), ("est", "e"), ("est", "")),
    "adverb": (),
}
_ENDINGS["any"] = _ENDINGS["noun"] + _ENDINGS["verb"]
_SIMPLEMMA_CODES = {"hr": "hbs", "sr": "hbs", "bs": "hbs", "no": "nb"}
_SUFFIXES = {pos: tuple(ending for ending, _ in rules) for pos, rules in _ENDINGS.items()}


def lemma_candidates(word: str, pos: str, language: str) -> list[str]:
    """Return a word's possible lemmas, likeliest first. The caller keeps the first that its lexicon has.

    In English, they come from removing the regular endings of the part of speech `pos`. Other languages have one lemma,
    from simplemma.
    """
    if language != "en":
        return [_dictionary_lemma(word, language)]
    if not word.endswith(_SUFFIXES[pos]) or word.endswith("ss"):
        return []
    stems = [word.removesuffix(ending) + base for ending, base in _ENDINGS[pos] if word.endswith(ending)]
    return [stem for stem in stems if len(stem) > 2]


@lru_cache(1 << 18)
def _dictionary_lemma(word: str, language: str) -> str:
    """Return simplemma's lemma of a word in lower case, or the word itself if the language has no dictionary."""
    import simplemma

    try:
        return simplemma.lemmatize(word, lang=_SIMPLEMMA_CODES.get(language, language)).lower()
    except ValueError:  # It has no dictionary for the language.
        return word


def families(words: Sequence[str], language: str, vocabulary: Container[str] | None = None) -> list[str]:
    """Return a lemma for each word, so that the inflected forms of one word get the same string.

    Where an English lemma must be guessed from the word's ending, it has to be in `vocabulary`, which defaults to
    `words`.
    """
    present = {word.lower() for word in words} if vocabulary is None else vocabulary

    def family(word: str) -> str:
        """Return the dictionary's lemma of a word or, where that fails in English, a guessed lemma that is present."""
        lemma = _dictionary_lemma(word, language)
        # The dictionary lacks a field's own words, and has `showing` as a noun.
        if language == "en" and lemma == word and (word.endswith(("ing", "ed")) or not is_known(word, "en")):
            return next((each for each in lemma_candidates(word, "any", "en") if each in present), word)
        return lemma

    return [family(word.lower()) if word[-1:].isalpha() else word for word in words]


def is_known(word: str, language: str) -> bool:
    """Return whether simplemma's dictionary has this word form. It is false if the language has no dictionary."""
    import simplemma

    try:
        return simplemma.is_known(word, lang=_SIMPLEMMA_CODES.get(language, language))
    except ValueError:
        return False
