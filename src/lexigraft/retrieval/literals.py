"""The parts of a query that must match exactly: quoted phrases, and symbols such as `->>`."""

import re
from typing import NamedTuple

from lexigraft.retrieval.keys import OPERATORS, UNSPACED

_QUOTED = re.compile(r'(?<![^\W_])"([^"]+)"|[“„]([^“”]+)[”“]|«([^»]+)»|»([^«]+)«|「([^」]+)」|"([^"]+)"(?![^\W_])')
# A word that begins with a symbol, as an option does, or that has one inside which prose does not use.
_WITH_SYMBOL = re.compile(r"^[-+/#&:.]+\w|[~^@$%=<>|*\\]|::")
_PROSE_MARK = re.compile(r"""[.,;:!?¿¡&/"'“”„«»‘’()\-–—…。，、？！]{1,3}|\[|][.,;]?""")
_GAP = "[\\s\u2010\u2011-]+"
# A longer query is prose that quotes something, and its phrases count without being required.
MOST_WORDS_BESIDE_A_PHRASE = 12


class Literal(NamedTuple):
    """A query's quoted phrase or symbol, with the `pattern` that finds it. A `required` one must be in every hit."""

    text: str
    pattern: re.Pattern[str]
    quoted: bool
    required: bool


def literals_in(query: str) -> list[Literal]:
    """Return a query's quoted phrases and symbols. Ordinary punctuation between words is ignored."""
    phrases = [text for found in _QUOTED.finditer(query) if (text := found[found.lastindex or 0].strip())]
    chunks = _QUOTED.sub(" ", query).split()
    has_words = any(map(str.isalnum, query))
    symbols = []
    for chunk in chunks:
        if any(map(str.isalnum, chunk)):
            core = chunk.lstrip("(['`").rstrip(")]'`.,;:?!")
            symbols += [core] if _WITH_SYMBOL.search(core) else []
        elif not (has_words and _PROSE_MARK.fullmatch(chunk) and chunk not in ("::", "&&", "//")):
            # The mark that ends a question is no part of the symbol before it.
            symbols.append(chunk[:-1] if has_words and len(chunk) > 2 and chunk[-1] in "?.," else chunk)
    is_short = len(chunks) <= MOST_WORDS_BESIDE_A_PHRASE
    return [
        *(Literal(text, re.compile(_pattern(text), re.IGNORECASE), True, is_short) for text in phrases),
        *(Literal(text, re.compile(_pattern(text)), False, not has_words) for text in dict.fromkeys(symbols)),
    ]


def _pattern(text: str) -> str:
    """Return a regex that matches the text, except inside a longer word or operator. A space also matches a hyphen."""

    def continuation(character: str) -> str:
        """Return a regex for the characters that would extend a word or operator if they stood next to `character`."""
        if UNSPACED.match(character):
            return "(?!)"
        return r"\w" if character.isalnum() else f"[{OPERATORS}{re.escape(character)}]"

    def escape_word(word: str) -> str:
        """Escape a word for a regex, letting straight and curly apostrophes match each other."""
        return re.sub("['’]", "['’]", re.escape(word))

    # A pattern that begins with a character, and only then looks behind it, is found several times as fast.
    rest = _GAP.join(map(escape_word, re.split(r"\s+", text[1:])))
    return f"{escape_word(text[0])}(?<!{continuation(text[0])}.){rest}(?!{continuation(text[-1])})"
