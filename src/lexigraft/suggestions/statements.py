"""Collecting the places where a text defines an abbreviation or gives a term another name."""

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
    """Two terms that the text links, as written, with the document, passage and span where it first does so.

    `sentences` maps each distinct sentence that links them to the confidence, from 0 to 1, that they mean the same.
    """

    first: str
    second: str
    document: str
    passage: str
    span: tuple[int, int]
    sentences: dict[str, float]

    @property
    def quote(self) -> Quote:
        """Return the sentence in which the text first links the two terms, with its document's id."""
        return Quote(self.document, sentence_around(self.passage, *self.span))


StatementTable = dict[tuple[str, str], Statement]


class Statements:
    """The abbreviations and other names that a corpus states, each keyed by its two case-folded terms.

    A long form comes before its abbreviation. `bracketed` has pairs of vocabulary terms of which one follows the other
    in brackets, which may mean anything. Those are collected only if `with_brackets` is true.
    """

    def __init__(self, corpus: Corpus | None, vocabulary: Vocabulary, language: str, with_brackets: bool) -> None:
        """Scan the corpus's stored passages, except code, for statements. Without stored documents, none is found.

        With `with_brackets`, other words in brackets after a term are collected too, in `bracketed`.
        """
        self.abbreviations: StatementTable = {}
        self.other_names: StatementTable = {}
        self.bracketed: StatementTable = {}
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
                    self._read_passage(passage.text, id, heading, cues.get(number, []))
                heading = passage.text

    def long_forms(self) -> dict[str, list[Statement]]:
        """Group the definitions of abbreviations by their normalised singular short form, commonest first."""
        found = defaultdict(list)
        for each in sorted(self.abbreviations.values(), key=lambda each: -len(each.sentences)):
            found[each.second.removesuffix("s").replace("-", "").casefold()].append(each)
        return found

    def _read_passage(self, text: str, id: str, heading: str, cues: list[int]) -> None:
        """Record the abbreviations, other names and bracketed terms in one passage of the document `id`.

        `heading` is the previous passage, and `cues` are the offsets of phrases such as `also called`.
        """

        def record(kind: StatementTable, first: str, second: str, confidence: float, start: int, end: int) -> None:
            """Record in the table `kind` that this passage links two terms, with the confidence `confidence`."""
            key = first.casefold(), second.casefold()
            if (known := kind.get(key)) is None:
                known = kind[key] = Statement(first, second, id, text, (start, end), {})
            known.sentences[text[max(0, start - _CHARACTERS_BEFORE) : end]] = confidence

        long_forms = {}
        for long, short, start, end in definitions_in(text, self._stop):
            record(self.abbreviations, long, short, 1, start, end)
            long_forms[short] = long
        if cues:
            for each in self._reader.names_in(text, cues, heading):
                record(self.other_names, long_forms.get(each.first, each.first), *each[1:])
        if self._with_brackets:
            for first, second, start, end in self._find_bracketed_terms(text):
                if second not in long_forms:
                    record(self.bracketed, first, second, 0, start, end)

    def _find_bracketed_terms(self, text: str) -> Iterator[tuple[str, str, int, int]]:
        """Yield each vocabulary term that another follows in brackets, as (term, bracketed term, start, end)."""
        for found in _WORDS_IN_BRACKETS.finditer(text):
            if self._vocabulary.find(found[1]) is None:
                continue
            words = text[max(0, found.start() - _CHARACTERS_BEFORE) : found.start()].split()[-MOST_TERM_WORDS:]
            for start in range(len(words)):
                if self._vocabulary.exact("_".join(words[start:]).lower()) is not None:
                    yield " ".join(words[start:]), found[1], *found.span()
                    break
