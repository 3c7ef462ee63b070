"""Word lists, for some languages, that mark the boundaries of noun phrases and the sentences that define terms."""

from typing import NamedTuple


class Grammar(NamedTuple):
    """Some of a language's function words, by what they do.

    Attributes:
        links: Words that may occur inside a term, as in `quality of life`.
        articles: Words that may follow a link inside a term, as in `droit de la famille`.
        conjunctions: Words that join the members of a list.
        before_verbs: Words that are usually followed by a verb.
    """

    links: frozenset[str]
    articles: frozenset[str]
    conjunctions: frozenset[str]
    before_verbs: frozenset[str]


_LISTS = {
    "en": (
        "of 's", "", "and or",
        "to be is are was were been can may shall should must will would not has have it which that we you they",
    ),
    "fr": ("de d' du des à en", "la l'", "et ou", "est sont être été a ont se s' ne qui il on nous peut doit pas"),
    "nl": ("van", "de het", "en of", "te worden wordt zijn is niet kan kunnen moet moeten werd we hij"),
    "de": ("der des von", "", "und oder", "zu werden wird ist sind nicht kann können muss wurde er wir man sich"),
    "es": ("de del", "la los las", "y e o u", "se es son ser ha han no que puede debe fue está"),
    "pt": ("de do da dos das", "", "e ou", "se é são ser foi não que pode deve tem está"),
    "it": ("di d' del della dei delle dell' a", "", "e ed o", "si è sono essere ha hanno non che può deve viene"),
    "ca": ("de d' del dels", "la l' les", "i o", "es s' és són ser ha han no que pot"),
    "ro": ("de", "", "și sau", "se să este sunt fi fost au nu care poate"),
    "sv": ("", "", "och eller", "att är var har kan ska inte som vi det"),
    "da": ("", "", "og eller", "at er var har kan skal ikke som der vi"),
    "nb": ("", "", "og eller", "å er var har kan skal ikke som vi"),
    "pl": ("", "", "i oraz lub albo", "się nie jest są być może można należy który która które"),
    "cs": ("", "", "a nebo", "se je jsou být není může lze který která které"),
    "ru": ("", "", "и или", "не он она они мы я был была было были быть может можно который"),
    "uk": ("", "", "і й та або", "не він вона вони ми я був була було бути може можна який"),
    "fi": ("", "", "ja tai sekä", "on ovat oli ei voi joka jotka hän"),
}  # fmt: skip
_LISTS["no"] = _LISTS["nb"]


def grammar_of(language: str) -> Grammar | None:
    """Return the language's links, articles, conjunctions and words before verbs, or None if it has no lists."""
    return Grammar(*(frozenset(each.split()) for each in _LISTS[language])) if language in _LISTS else None


class DefinitionCues(NamedTuple):
    """The cue words of a definition: a copula and an article (`X is a`), `X means`, and `called X`."""

    copulas: frozenset[str]
    articles: frozenset[str]
    meaning: frozenset[str]
    naming: frozenset[str]


_DEFINING = {
    "en": ("is are", "a an the defined", "means refers denotes consists", "called termed term named"),
    "fr": ("est sont", "un une le la l' défini définie", "désigne signifie consiste", "appelé appelée appelés terme"),
    "nl": ("is zijn", "een de het", "betekent", "zogenaamde zogeheten term begrip"),
    "de": ("ist sind", "ein eine der die das", "bezeichnet bedeutet", "sogenannte sogenannten sogenannter begriff"),
    "es": ("es son", "un una el la", "significa consiste designa", "llamado llamada denominado denominada término"),
    "pt": ("é são", "um uma o a", "significa consiste designa", "chamado chamada denominado denominada termo"),
    "it": ("è sono", "un una uno un' il la", "significa indica consiste", "detto detta chiamato chiamata termine"),
    "ru": ("", "", "это означает представляет", "называется называют называемый термин"),
}


def defining_words(language: str) -> DefinitionCues:
    """Return the language's cue words for definitions. The sets are empty for a language that is not covered."""
    return DefinitionCues(
        *(frozenset(each.split()) for each in _DEFINING.get(language, ("",) * len(DefinitionCues._fields)))
    )
