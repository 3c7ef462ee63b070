"""What a text states of its own terms: which it abbreviates, and which it calls by another name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.quotes import Quote, sentence_around
from lexigraft.suggestions.other_names import NameReader, find_cues
from lexigraft.terminology.abbreviations import definitions_in, has_brackets
from lexigraft.text.function_words import stop_words
from lexigraft.text.vocabulary import MOST_TERM_WORDS, Vocabulary

_WORDS_IN_BRACKETS = re.compile(r" \((?:or |i\.e\.,? )?([^\W\d][^().,;=]{2,50})\)")
_CHARACTERS_BEFORE = 100
_PASSAGES_AT_ONCE = 10_000


class Statement(NamedTuple):
    """Two terms as they were written where the text first joins them, and the distinct sentences in which it does.

    `sentences` has how surely each one says that they are the same, from 0 to 1.
    """

    first: str
    second: str
    document: str
    passage: str
    span: tuple[int, int]
    sentences: dict[str, float]

    @property
    def quote(self) -> Quote:
        return Quote(self.document, sentence_around(self.passage, *self.span))


Stated = dict[tuple[str, str], Statement]


class Statements:
    """A text's statements. Each kind is kept under the two terms in lower case, a long form before its abbreviation.

    `bracketed` are terms of the vocabulary of which one stands in brackets after the other, which may mean anything.
    They are sought only `with_brackets`.
    """

    def __init__(self, corpus: Corpus | None, vocabulary: Vocabulary, language: str, with_brackets: bool) -> None:
        self.abbreviations: Stated = {}
        self.other_names: Stated = {}
        self.bracketed: Stated = {}
        self._vocabulary, self._stop, self._reader = vocabulary, stop_words(language), NameReader(language)
        self._with_brackets = with_brackets
        if corpus is None or corpus.facts.documents is None:
            return
        id, heading, passages = "", "", corpus.documents.passages()
        while some := list(islice(passages, _PASSAGES_AT_ONCE)):
            cues = find_cues([each.text for each in some])
            for number, passage in enumerate(some):
                id = passage.id or id
                if not passage.is_code and (number in cues or has_brackets(passage.text)):
                    self._read(passage.text, id, heading, cues.get(number, []))
                heading = passage.text

    def long_forms(self) -> dict[str, list[Statement]]:
        """Return, under each abbreviation in the singular, the definitions that it has, commonest first."""
        found = defaultdict(list)
        for each in sorted(self.abbreviations.values(), key=lambda each: -len(each.sentences)):
            found[each.second.removesuffix("s").replace("-", "").casefold()].append(each)
        return found

    def _read(self, text: str, id: str, heading: str, cues: list[int]) -> None:
        def note(kind: Stated, first: str, second: str, sureness: float, start: int, end: int) -> None:
            key = first.casefold(), second.casefold()
            if (known := kind.get(key)) is None:
                known = kind[key] = Statement(first, second, id, text, (start, end), {})
            known.sentences[text[max(0, start - _CHARACTERS_BEFORE) : end]] = sureness

        long_forms = {}
        for long, short, start, end in definitions_in(text, self._stop):
            note(self.abbreviations, long, short, 1, start, end)
            long_forms[short] = long
        if cues:
            for each in self._reader.names_in(text, cues, heading):
                note(self.other_names, long_forms.get(each.first, each.first), *each[1:])
        if self._with_brackets:
            for first, second, start, end in self._in_brackets(text):
                if second not in long_forms:
                    note(self.bracketed, first, second, 0, start, end)

    def _in_brackets(self, text: str) -> Iterator[tuple[str, str, int, int]]:
        for found in _WORDS_IN_BRACKETS.finditer(text):
            if self._vocabulary.find(found[1]) is None:
                continue
            words = text[max(0, found.start() - _CHARACTERS_BEFORE) : found.start()].split()[-MOST_TERM_WORDS:]
            for start in range(len(words)):
                if self._vocabulary.exact("_".join(words[start:]).lower()) is not None:
                    yield " ".join(words[start:]), found[1], *found.span()
                    break
