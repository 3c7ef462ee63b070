"""What a text states of its own terms: which it abbreviates, and which it calls by another name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.quotes import Quote, sentence_around
from lexigraft.suggestions.abbreviations import definitions_in
from lexigraft.text.function_words import stop_words
from lexigraft.text.vocabulary import MOST_TERM_WORDS, Vocabulary

_ALSO_CALLED = re.compile(
    r"\b(?:also|formerly|previously|otherwise|sometimes|originally|alternatively|now|commonly|better|often)"
    r" (?:known as|called|termed|named|referred to as|designated(?: as)?) (?:(?:an?|the) )?"
)
_OPENING = re.compile(
    r"(?:\s*\((?P<short>[^\s()]+)\))?\s*(?P<mark>[(,\[;]) ?(?:which (?:is|are) |and )?$| (?:is|are) $"
)
_OTHER_NAMES = re.compile(r"[^.;:()\[\]]{2,120}")
_WORDS_IN_BRACKETS = re.compile(r" \((?:or |i\.e\.,? )?([^\W\d][^().,;=]{2,50})\)")
_CHARACTERS_BEFORE = 100


class Statement(NamedTuple):
    """Two terms as they were written where the text first joins them, and the passages in which it does."""

    first: str
    second: str
    quote: Quote
    passages: set[int]


class Statements:
    """Each kind is kept under the two terms in lower case. A long form comes before its abbreviation.

    `bracketed` are terms of the vocabulary of which one stands in brackets after the other, which may mean anything.
    """

    def __init__(self, corpus: Corpus | None, vocabulary: Vocabulary) -> None:
        self.abbreviations: dict[tuple[str, str], Statement] = {}
        self.other_names: dict[tuple[str, str], Statement] = {}
        self.bracketed: dict[tuple[str, str], Statement] = {}
        self._vocabulary, self._stop = vocabulary, stop_words(vocabulary.tokenizer.language)
        if corpus is None or corpus.facts.documents is None:
            return
        id = ""
        for passage in corpus.documents.passages():
            id = passage.id or id
            for kind, first, second, start, end in self._in(passage.text):
                key = first.casefold(), second.casefold()
                if key not in kind:
                    kind[key] = Statement(first, second, Quote(id, sentence_around(passage.text, start, end)), set())
                kind[key].passages.add(passage.sentences.start)

    def long_forms(self) -> dict[str, list[Statement]]:
        """Under each abbreviation, in the singular, the definitions that it has, commonest first."""
        found = defaultdict(list)
        for each in sorted(self.abbreviations.values(), key=lambda each: -len(each.passages)):
            found[each.second.removesuffix("s").replace("-", "").casefold()].append(each)
        return found

    def _in(self, text: str) -> Iterator[tuple[dict[tuple[str, str], Statement], str, str, int, int]]:
        defined = list(definitions_in(text, self._stop))
        for each in defined:
            yield self.abbreviations, *each
        long_forms = {each.short: each.long for each in defined}
        for found in _ALSO_CALLED.finditer(text):
            before = text[max(0, found.start() - _CHARACTERS_BEFORE) : found.start()]
            opening, names = _OPENING.search(before), _OTHER_NAMES.match(text, found.end())
            if opening and names and (first := self._term_ending(before[: opening.start()], opening, long_forms)):
                for name in self._names(names[0], in_brackets=opening["mark"] in ("(", "[", ";")):
                    yield self.other_names, first, name, found.start(), found.end()
        for found in _WORDS_IN_BRACKETS.finditer(text):
            if found[1] in long_forms or self._vocabulary.find(found[1]) is None:
                continue
            if first := self._known_ending(text[max(0, found.start() - _CHARACTERS_BEFORE) : found.start()]):
                yield self.bracketed, first, found[1], *found.span()

    def _term_ending(self, text: str, opening: re.Match[str], long_forms: dict[str, str]) -> str | None:
        """The term with which `text` ends: a symbol, a defined long form, or all the words since a function word."""
        if opening["short"]:
            return long_forms.get(opening["short"], opening["short"])
        clause = re.split(r"[.,;:(\[]\s|[(\[]", text)[-1].split()
        if clause and _is_symbol(clause[-1]) and clause[-1][0].isalpha():
            return clause[-1]
        breaks = [place for place, word in enumerate(clause) if word.lower() in self._stop]
        words = clause[breaks[-1] + 1 if breaks else 0 :]
        return " ".join(words) if 0 < len(words) < MOST_TERM_WORDS and text[-1].isalnum() else None

    def _names(self, text: str, in_brackets: bool) -> list[str]:
        """Outside brackets a comma ends the aside. A name that runs on into a clause is dropped."""
        names = [
            name.strip(" \"“”'") for name in re.split(r",? or |,? and |, ", text if in_brackets else text.split(",")[0])
        ]
        return [
            name
            for name in names
            if len(name) > 1 and len(name.split()) < MOST_TERM_WORDS and self._stop.isdisjoint(name.lower().split())
        ]

    def _known_ending(self, text: str) -> str | None:
        words = text.split()[-MOST_TERM_WORDS:]
        endings = (" ".join(words[start:]) for start in range(len(words)))
        return next(
            (each for each in endings if self._vocabulary.exact("_".join(each.lower().split())) is not None), None
        )


def _is_symbol(word: str) -> bool:
    """As genes and compounds are named: `p53`, `NLRP3`."""
    return len(word) > 2 and any(letter.isdigit() or letter.isupper() for letter in word[1:])
