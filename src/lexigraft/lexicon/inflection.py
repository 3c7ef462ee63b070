"""Finding the lemmas that an inflected word may belong to."""

from functools import cache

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
_SUFFIXES = {pos: tuple(ending for ending, _ in rules) for pos, rules in _ENDINGS.items()}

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


def lemma_candidates(word: str, pos: str, language: str) -> list[str]:
    """Possible lemmas, likeliest first. The caller keeps the first that its lexicon knows."""
    if language != "en":
        return [_dictionary_lemma(word, language)]
    if not word.endswith(_SUFFIXES[pos]) or word.endswith("ss"):
        return []
    stems = [word.removesuffix(ending) + base for ending, base in _ENDINGS[pos] if word.endswith(ending)]
    return [stem for stem in stems if len(stem) > 2]


@cache
def _dictionary_lemma(word: str, language: str) -> str:
    import simplemma

    try:
        return simplemma.lemmatize(word, lang=language).casefold()
    except ValueError:  # It has no dictionary for the language.
        return word
