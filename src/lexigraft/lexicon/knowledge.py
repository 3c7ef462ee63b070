"""What a command knows beside its text."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from lexigraft.console import log, quiet
from lexigraft.errors import require
from lexigraft.io.file_options import split_options
from lexigraft.io.guard import note_inputs
from lexigraft.io.sources import PathLike
from lexigraft.io.upgrades import encoding_under_rules
from lexigraft.io.word_pairs import read_benchmarks
from lexigraft.lexicon.bilingual.dictionary import Dictionary
from lexigraft.lexicon.cache import LexiconCache
from lexigraft.lexicon.coverage import check_usable, fits, summary_lines
from lexigraft.lexicon.languages import lexicon_advice
from lexigraft.lexicon.lexicon import Lexicon, merged
from lexigraft.text.vocabulary import Vocabulary

LexiconInput = PathLike | Lexicon | Sequence[PathLike | Lexicon]
WhenWordNet = Literal["fallback", "always", "never"]


@dataclass(frozen=True)
class Knowledge:
    """A command's language, its lexicons, each with its own trust, and the pairs and words that are held out of them.

    One is made for a command and passed down. A part that needs other lexicons derives its own with `naming`, and all
    share one `lexicon_cache`, so no file is read twice or in two ways. `encoding` is that of files that state none.
    """

    language: str = "en"
    encoding: str | None = None
    lexicon_cache: LexiconCache = field(default_factory=LexiconCache)
    named: tuple[PathLike | Lexicon, ...] = ()
    one_way: bool = False
    held_pairs: tuple[tuple[str, str], ...] = ()
    held_words: tuple[str, ...] = ()
    held_terms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Under a lexicon's name, the terms that lose their links in that one alone."""
    left_out: frozenset[str] = frozenset()
    """The names of lexicons that are not used. They still count as named, so WordNet does not take their place."""
    dictionary: str | None = None
    pivot: str | None = None
    """A bilingual dictionary, and the vectors of its other language if they are not the packaged ones."""

    def open_dictionary(self, pivot_language: str = "en") -> Dictionary:
        require(self.dictionary, "translate needs a dictionary. Name it with --dictionary, or --data.dictionary.")
        return self.lexicon_cache.open_dictionary(self.dictionary or "", self.language, pivot_language, self.encoding)

    def naming(self, given: LexiconInput | None) -> "Knowledge":
        """With these lexicons in the place of the command's, if any are given."""
        named = (given,) if isinstance(given, str | os.PathLike | Lexicon) else tuple(given or ())
        return replace(self, named=named) if named else self

    def or_wordnet(self) -> "Knowledge":
        """For a use that needs links."""
        return self if self.named else self.naming("wordnet")

    def beside_wordnet(self, when: WhenWordNet, vocabulary: Vocabulary) -> "Knowledge":
        """Lexicons that are named must fit the text. WordNet, which nobody named, is left out if it does not."""
        for lexicon in self.whole:
            check_usable(lexicon, vocabulary)
        has_wordnet = any(each.reading.format == "wordnet" for each in self.whole)
        wanted = {"always": not has_wordnet, "fallback": not self.says_something, "never": False}[when]
        if wanted and self.language == "en":
            with quiet():
                (wordnet,) = self.naming("wordnet").whole
            if fits(wordnet, vocabulary):
                log.info("%s", summary_lines(wordnet))
                return self.naming([*self.whole, wordnet])
            log.log(
                logging.INFO if self.says_something else logging.WARNING,
                "The text does not look like English, so WordNet is left out. Give its --corpus.language.",
            )
        elif wanted and not (self.says_something or self.dictionary):
            log.info("No lexicon gives links, so only spelling and forms are added. %s", lexicon_advice(self.language))
        return self

    def holding_out(self, pairs_of: Iterable[PathLike], words_of: Iterable[PathLike]) -> "Knowledge":
        """Also without some benchmarks' pairs, and without other benchmarks' words."""
        pairs, whole = ([pair for file in files for pair in self._pairs_in(file)] for files in (pairs_of, words_of))
        held_words = (*self.held_words, *(word for pair in whole for word in pair))
        return replace(self, held_pairs=(*self.held_pairs, *pairs, *whole), held_words=held_words)

    @cached_property
    def whole(self) -> list[Lexicon]:
        """Each lexicon by itself, with nothing held out."""
        return [part for each in self.as_given() for part in each.apart()]

    @cached_property
    def lexicons(self) -> list[Lexicon]:
        """Each lexicon by itself, without what is held out."""
        return [self._without_held_out(each) for each in self.whole if each.reading.name not in self.left_out]

    @property
    def says_something(self) -> bool:
        """Whether any lexicon does more than list terms."""
        return not all(each.only_lists_terms for each in self.whole)

    def require_more_than_terms(self) -> None:
        """For a use with no text to join terms in."""
        require(
            self.says_something or not self.named,
            "The lexicon only lists terms, and so cannot move vectors. To give its terms vectors, train with it.",
        )

    def as_given(self) -> list[Lexicon]:
        """One lexicon for each name, file or object, which may itself be merged from several."""
        return list(map(self._open, self.named))

    def as_one(self) -> Lexicon:
        """Merged, for a use that trusts all alike."""
        return self.lexicons[0] if len(self.lexicons) == 1 else merged(self.lexicons)

    def synonyms_and_antonyms(self, vocabulary: Vocabulary) -> Lexicon:
        """What the published methods use of the lexicons, each of which must fit the vocabulary."""
        for lexicon in self.whole:
            check_usable(lexicon, vocabulary)
        return self.naming([each.only("synonyms", "antonyms") for each in self.whole]).as_one()

    def _open(self, item: PathLike | Lexicon) -> Lexicon:
        if not isinstance(item, Lexicon):
            return self.lexicon_cache.open(item, self.language, self.encoding, self.one_way)
        note_inputs([Path(item.reading.name)])
        require(item.keys, "The lexicon given is empty.")
        require(item.one_way or not self.one_way, "one_way needs files, and not a Lexicon.")
        return item

    def _pairs_in(self, file: PathLike) -> list[tuple[str, str]]:
        encoding = encoding_under_rules(split_options(file)[0], self.encoding, self.lexicon_cache.rules)
        return read_benchmarks([file], encoding)[0].pairs

    def _without_held_out(self, lexicon: Lexicon) -> Lexicon:
        words = [*self.held_words, *self.held_terms.get(lexicon.reading.name, ())]
        return lexicon.without(self.held_pairs, words) if self.held_pairs or words else lexicon
