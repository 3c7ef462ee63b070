"""Finding sentences that give a term another name, such as `tuples (also called rows)`, each with a confidence."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from lexigraft.corpus.word_classes import MORE_FUNCTION_WORDS, english_classes
from lexigraft.text.function_words import stop_words
from lexigraft.text.vocabulary import MOST_TERM_WORDS

# The base confidence of each phrasing. All the numbers here were set by reading PostgreSQL's manual and a medical text.
_ASIDE = 0.75  # X (also called Y)
_EQUATED = 0.7  # X is a synonym for Y; X and Y are interchangeable
_PREDICATE = 0.65  # X is also called Y
_ENTRY = 0.45  # Below the heading X: An alias for Y
_ALTERNATIVE = 0.15  # X (or Y), which needs other evidence
# Adjustments to the confidence.
_AFTER_A_PREPOSITION = -0.2  # In `the bits in the string (also called Y)`, Y may name the bits.
_AFTER_AN_INDEFINITE = -0.6  # In `a tool like X, also called Y`, Y names the tool.
_AFTER_A_VERB = -0.05
_OTHER_NUMBER = -0.25
_SHARED_WORD = 0.05
_CUT_SHORT = -0.15  # The name may go on, as in `Y for Windows`.

_OFTEN = (
    "also|formerly|previously|otherwise|sometimes|originally|alternatively|now|commonly|better|often|usually"
    "|traditionally|historically|informally|colloquially|frequently|internally|generally"
)
_CALLED = (
    rf"(?:(?:more |most )?(?:{_OFTEN}) )+(?:simply |just )?"
    r"(?:known as|called|termed|named|referred to as|designated(?: as)?)"
    r"|a\.k\.a\.?|aka|abbreviated(?: as| to)?|short for|or (?:simply|just)"
    r"|auch bekannt als|(?:aussi|également|parfois) (?:appelée?s?|nommée?s?|dite?s?)|ook bekend als"
    r"|también (?:llamad[oa]s?|conocid[oa]s? como)|também (?:chamad[oa]s?(?: de)?|conhecid[oa]s? como)"
    r"|anche (?:dett[oaie]|chiamat[oaie]|not[oaie] come)|также (?:называем[а-я]+|известн[а-я]+ как)"
)
_SAME_AS = (
    r"(?:(?:an? |another )?(?:(?:deprecated|historical|older|old|obsolete|common|legacy) )?"
    r"(?:synonyms?|alias(?:es)?|abbreviation|shorthand|(?:alternative|alternate|another) (?:name|spelling|term|word))"
    r" (?:for|of)|synonymous with|(?:used )?interchangeabl[ey] with)"
)
_BOTH = (
    r"are (?:(?:often|usually|here) )?(?:used interchangeably|interchangeable|synonyms|synonymous)(?! (?:for|of|with))"
)

_CUES = (
    rf"{_CALLED}|[Ss]ynonym|[Aa]lias|[Aa]bbreviation|[Ss]horthand|interchangeabl|\(or "
    r"|(?:lternative|lternate|nother) (?:name|spelling|term|word)"
)

_NAMING = re.compile(rf"\b(?:(?P<called>{_CALLED})|(?P<same>(?i:{_SAME_AS}))) |\b(?P<both>{_BOTH})|(?P<other>\(or )")
_ASIDE_OPENING = re.compile(r"(?:\s*\((?P<short>[^\s()]+)\))?\s*(?P<mark>[(,\[;—]) ?(?:which (?:is|are) |and )?$")
_COPULA = re.compile(r" (?:is|are)(?: (?:now|just|simply|merely|therefore|thus|also|accepted as|in fact))* $")
_NO_SUBJECT = re.compile(r"(?:(?:This|It) is (?:just |now )?)?")
_CLAUSE_BREAK = re.compile(r"[.!?](?:\s+|$)|[,;:]\s|[(\[—]|(?<=[^\s(])\)")
_NAMES_END = re.compile(r"[.!?](?:\s|$)|[;:(\[\])—]|$")
_BETWEEN_NAMES = re.compile(r",? (?:or|and|aka|ou|o|oder|или) |, ")
_QUOTES = "\"“”‘’'«»„`"
_QUOTED = re.compile(r"[“\"‘«„]([^“”\"‘’«»„]+)[”\"’»“]$")
_NAME = re.compile(r"(?=.*[^\W\d_].*[^\W\d_])[-\\\w][-\w .'’/+&]*[\w+]")
_CODE = re.compile(r"[./_\\\d]|^-|[a-z][A-Z]")
_CALL = re.compile(r"(?<=\w)\((?!\)|s\)|\d\w?\))")  # But not `open()`, `file(s)` or `ls(1)`.
_FILLERS = frozenset(("just", "simply", "even", "merely", "sometimes", "also"))
_ARTICLES = frozenset(("a", "an", "the", "every", "each", "its", "their", "your"))
_POINTERS = frozenset(("this", "these", "that", "those", "such", "both", "which", "no", "another", "other", "same"))
_PREPOSITIONS = frozenset(
    "of in on at by for with from to into onto between through within via over under after before".split()  # noqa: SIM905
)
# These words only refer back to something that was named before.
_STAND_INS = frozenset("latter former result rest case way thing feature one ones second first last".split())  # noqa: SIM905
_LINKING_PARTICIPLES = frozenset(("using", "including", "containing", "involving"))
_MENTIONS = frozenset(("term", "terms", "word", "words", "keyword", "keywords", "name", "names"))
_CHARACTERS_AROUND = 120
_REACH = 40  # The most characters of a statement's words that come before its cue.


class OtherName(NamedTuple):
    """Two names as written, the confidence that they name the same thing, and the span of the words that link them."""

    first: str
    second: str
    confidence: float
    start: int
    end: int


class _Phrase(NamedTuple):
    """A noun phrase, the adjustment to the confidence that its context gives, and whether it begins its clause."""

    words: list[str]
    confidence: float = 0.0
    is_subject: bool = False


def find_cues(texts: list[str]) -> dict[int, list[int]]:
    """Map the index of each text that has cue phrases, such as `also called`, to their character offsets.

    Arrow searches the texts many times as fast as Python's regular expressions do.
    """
    all_texts = pa.array(texts, pa.large_string())
    numbers = pc.indices_nonzero(pc.match_substring_regex(all_texts, _CUES))
    marked = pc.replace_substring_regex(all_texts.take(numbers), _CUES, "\0\\0").to_pylist()
    return {
        number: list(accumulate(map(len, text.split("\0")[:-1]))) for number, text in zip(numbers.to_pylist(), marked)
    }


class NameReader:
    """An extractor of other names for one language. Only in English does it use parts of speech to delimit a name."""

    def __init__(self, language: str) -> None:
        self._is_english = language == "en"
        self._stop = stop_words(language) | (MORE_FUNCTION_WORDS | _POINTERS if self._is_english else frozenset())

    def names_in(self, text: str, cues: Iterable[int], heading: str) -> Iterator[OtherName]:
        """Yield the pairs of names that a passage equates near the offsets `cues`.

        `heading` is the previous passage.
        """
        near = (each for at in cues for each in _NAMING.finditer(text, max(0, at - _REACH), at + 2 * _REACH))
        for found in {each.end(): each for each in reversed(list(near))}.values():
            before = text[max(0, found.start() - _CHARACTERS_AROUND) : found.start()]
            after = text[found.end() : found.end() + _CHARACTERS_AROUND]
            for first, second, confidence in self._pairs(found.lastgroup or "", before, after, heading):
                names = " ".join(first.words), " ".join(second.words)
                # In `Makevars (or Makevars.win)`, the names of files or commands are alternatives, and no synonyms.
                are_choices = found.lastgroup == "other" and any(map(_CODE.search, names))
                if all(map(_NAME.fullmatch, names)) and not are_choices:
                    confidence += (
                        first.confidence + second.confidence + self._agreement_score(first.words, second.words)
                    )
                    yield OtherName(*names, confidence, *found.span())

    def _pairs(self, cue: str, before: str, after: str, heading: str) -> Iterator[tuple[_Phrase, _Phrase, float]]:
        """Yield (first name, second name, base confidence) from the text `before` and `after` one cue phrase.

        `cue` is the kind of phrase: `called`, `same`, `both` or `other`. `heading` supplies the first name if the
        sentence has no subject.
        """
        first, confidence, in_brackets = None, 0.0, cue == "other"
        if cue == "both":
            own, _, other = before.rpartition(" and ")
            first, second = self._trailing_noun_phrase(own), self._trailing_noun_phrase(other)
            if first and second and first.is_subject and second.is_subject:
                yield first, second, _EQUATED
            return
        if cue == "other":
            first, confidence = self._trailing_noun_phrase(before), _ALTERNATIVE
        elif (opening := _ASIDE_OPENING.search(before)) and (cue == "called" or opening["mark"] != ","):
            first = self._trailing_noun_phrase(before[: opening.start()])
            first = _Phrase([opening["short"]]) if opening["short"] else first
            confidence, in_brackets = _ASIDE, opening["mark"] in "([;"
        elif cue == "same" and _NO_SUBJECT.fullmatch(before):
            first, confidence = _Phrase(heading.strip("¶§ ").split()), _ENTRY
            # A heading in capitals, such as DESCRIPTION, names a part of the page.
            first = first if len(first.words) == 1 and not (heading.isalpha() and heading.isupper()) else None
        elif (copula := _COPULA.search(before)) and (subject := self._trailing_noun_phrase(before[: copula.start()])):
            first, confidence = subject if subject.is_subject else None, _PREDICATE if cue == "called" else _EQUATED
        if first:
            for second in self._leading_names(after, in_brackets, first):
                yield first, second, confidence

    def _trailing_noun_phrase(self, text: str) -> _Phrase | None:
        """Return the noun phrase at the end of the text, or None if there is none or it only refers back.

        `this feature` and `the latter` are phrases that only refer back.
        """
        clause = _CLAUSE_BREAK.split(text.rstrip().removesuffix("()"))[-1]
        if quoted := _QUOTED.search(clause):
            own, before = quoted[1].split(), clause[: quoted.start()].split()
        else:
            words, size = clause.split(), 0
            while size < len(words) and self._fits_noun_phrase(words[-1 - size].strip(_QUOTES), is_last=not size):
                size += 1
            own, before = [word.strip(_QUOTES) for word in words[len(words) - size :]], words[: len(words) - size]
            # A verb that could be a noun too is recognised by the words before it.
            if len(own) > 1 and (own[0].lower() in _MENTIONS or self._begins_with_verb(own[0], before)):
                own, before = own[1:], [*before, own[0]]
            # Plain words before a symbol say what kind of thing it is, as in `the gene OCT4`.
            while len(own) > 1 and _ends_in_a_symbol(own) and self._is_ordinary_word(own[0], opens=not before):
                own = own[1:]
        lead = [word.lower() for word in before if word.lower() not in _ARTICLES | _MENTIONS]
        if not 0 < len(own) < MOST_TERM_WORDS or " ".join(own).lower() in _STAND_INS:
            return None
        if before and before[-1].lower() in _POINTERS - {"that"}:
            return None
        if not lead or lead[-1] in ("that", "and", "but", "because", "since", "so", "while", "although"):
            return _Phrase(own, 0, is_subject=True) if lead[-1:] != ["and"] else _Phrase(own, _AFTER_A_PREPOSITION)
        if before[-1] in _PREPOSITIONS and not own[0].islower() and {"a", "an"} & set(before[-4:-1]):
            return _Phrase(own, _AFTER_AN_INDEFINITE)
        return _Phrase(own, _AFTER_A_PREPOSITION if lead[-1] in _PREPOSITIONS | {"or"} else _AFTER_A_VERB)

    def _leading_names(self, text: str, in_brackets: bool, first: _Phrase) -> Iterator[_Phrase]:
        """Yield the names listed at the start of the text, as other names for `first`.

        Unless the text is `in_brackets`, a comma ends the list.
        """
        listed = _NAMES_END.split(text, 1)[0]
        if _CALL.match(text, len(listed)):  # A call with arguments is not a name of its function.
            return
        parts = [part.split() for part in _BETWEEN_NAMES.split(listed if in_brackets else listed.split(",")[0])]
        for place, words in enumerate(parts):
            while words and (words[0] in _FILLERS or self._is_article(words[0])):
                words = words[1:]
            size = 0
            while size < len(words) and self._fits_noun_phrase(words[size].strip(_QUOTES), is_last=None):
                size += 1
            own, rest = [word.strip(_QUOTES) for word in words[:size]], words[size:]
            # A name ends at a mark or a preposition. Anything else shows that the words are part of a clause.
            runs_on = rest and (rest[0] not in _PREPOSITIONS or rest[0] in ("of", "to", "with", "between"))
            if not 0 < size < MOST_TERM_WORDS or runs_on or not self._fits_noun_phrase(own[-1], is_last=True):
                return
            # In `slash or backslash commands`, the first name lacks its noun.
            lacks_noun = (
                size == 1
                and place + 1 < len(parts)
                and len(parts[place + 1]) > 1
                and self._agreement_score(first.words, own) < 0
            )
            if not lacks_noun:
                yield _Phrase(own, _CUT_SHORT if rest else 0)
            if rest:
                return

    def _is_ordinary_word(self, word: str, opens: bool) -> bool:
        """Return whether a word is an ordinary lower-case word, or a verb that has a capital because it `opens` a
        clause.
        """
        is_order = opens and self._is_english and word.istitle() and "verb" in english_classes(word.lower())
        return (word.islower() or is_order) and not _is_symbol(word)

    def _is_article(self, word: str) -> bool:
        """Return whether a word is an English article or, in another language, any stop word."""
        return word in ("a", "an", "the") if self._is_english else word in self._stop

    def _fits_noun_phrase(self, word: str, is_last: bool | None) -> bool:
        """Return whether a word can be part of a noun phrase.

        `is_last` is true for the phrase's last word, false for an earlier word, and None for either.
        """
        if _is_symbol(word):
            return not word.endswith(("'s", "’s"))
        if (lower := word.lower()) in self._stop or not word[:1].isalnum():
            return len(word) == 1 and word.isupper() and is_last is not False
        if not self._is_english:
            return True
        classes = english_classes(lower)
        if lower in _LINKING_PARTICIPLES:
            return False
        if is_last:
            return "noun" in classes
        if is_last is False and (lower.endswith(("'s", "’s")) or (_is_plural(lower) and "verb" in classes)):
            return False
        return not classes.isdisjoint(("noun", "adjective", "participle"))

    def _begins_with_verb(self, word: str, before: list[str]) -> bool:
        """Return whether `word`, the first of an English phrase, is a verb here, judging by the words `before` it."""
        if not (self._is_english and before and word.islower() and "verb" in english_classes(word)):
            return False
        previous = before[-1].lower()
        opens_verb = previous in self._stop and previous not in _PREPOSITIONS - {"to"}
        opens_verb &= not (previous == "to" and "adjective" in english_classes(word))  # As in `to short names`.
        return previous not in _ARTICLES and (word.endswith("ing") or opens_verb)

    def _agreement_score(self, first: list[str], second: list[str]) -> float:
        """Return the change in confidence for two names: a bonus if they share a word, and a penalty if only one is
        plural.
        """
        shared = {word.lower().removesuffix("s") for word in first} & {
            word.lower().removesuffix("s") for word in second
        }
        differ = self._is_english and _is_plural(first[-1]) != _is_plural(second[-1])
        return _SHARED_WORD * bool(shared) + _OTHER_NUMBER * (
            differ and first[-1][1:].islower() and second[-1][1:].islower()
        )


def _is_plural(word: str) -> bool:
    """Return whether a word ends like an English plural: in s, but not in ss, us, is or ics."""
    return word.endswith("s") and not word.endswith(("ss", "us", "is", "ics"))


def _ends_in_a_symbol(words: list[str]) -> bool:
    """Return whether the last word is a symbol, or the number after one, as in `IEC 60559`."""
    return _is_symbol(words[-2] if words[-1].isdigit() else words[-1])


def _is_symbol(word: str) -> bool:
    """Return whether a word is written like a gene, command or option, such as `p53`, `NLRP3` or `--force`."""
    marked = word[:1] in "-\\" or any(
        letter.isdigit() or letter.isupper() or letter == "_" for letter in word[1:].split("-")[0]
    )
    return len(word) > 1 and marked and any(map(str.isalpha, word))
