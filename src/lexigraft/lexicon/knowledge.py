"""The `Knowledge` class, which holds a command's lexicons, dictionary and language."""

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
from lexigraft.lexicon.coverage import check_usable, suits_vocabulary, summary_lines
from lexigraft.lexicon.languages import lexicon_advice
from lexigraft.lexicon.lexicon import Lexicon, merge_lexicons
from lexigraft.text.vocabulary import Vocabulary

LexiconInput = PathLike | Lexicon | Sequence[PathLike | Lexicon]
WhenWordNet = Literal["fallback", "always", "never"]


@dataclass(frozen=True)
class Knowledge:
    """The lexical resources of one command: its language, its lexicons, and the pairs and words held out of them.

    A command creates one and passes it down. Code that needs other lexicons derives a copy with `with_lexicons`.
    All copies share one `lexicon_cache`, so no file is read twice or in two ways. `named` has the lexicons as the user
    gave them. `encoding` applies to files that state none.
    """

    language: str = "en"
    encoding: str | None = None
    lexicon_cache: LexiconCache = field(default_factory=LexiconCache)
    named: tuple[PathLike | Lexicon, ...] = ()
    one_way: bool = False
    held_pairs: tuple[tuple[str, str], ...] = ()
    held_words: tuple[str, ...] = ()
    held_terms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Maps a lexicon's name to the terms that are held out of that lexicon only."""
    left_out: frozenset[str] = frozenset()
    """The names of lexicons that are not used. They still count as named, so WordNet does not take their place."""
    dictionary: str | None = None
    pivot: str | None = None
    """The vectors for the other language of the bilingual `dictionary`, if not the packaged English ones."""

    def open_dictionary(self, pivot_language: str = "en") -> Dictionary:
        """Open the command's bilingual dictionary through the cache. Raise an error if none was named."""
        require(self.dictionary, "translate needs a dictionary. Name it with --dictionary, or --data.dictionary.")
        return self.lexicon_cache.open_dictionary(self.dictionary or "", self.language, pivot_language, self.encoding)

    def with_lexicons(self, given: LexiconInput | None) -> "Knowledge":
        """Return a copy that uses the given lexicons instead of the current ones, or `self` if none are given."""
        named = (given,) if isinstance(given, str | os.PathLike | Lexicon) else tuple(given or ())
        return replace(self, named=named) if named else self

    def with_default_wordnet(self) -> "Knowledge":
        """Fall back to WordNet if no lexicon was named."""
        return self if self.named else self.with_lexicons("wordnet")

    def add_wordnet(self, when: WhenWordNet, vocabulary: Vocabulary) -> "Knowledge":
        """Check the named lexicons against the vocabulary, and return knowledge with WordNet added if `when` asks for
        it.

        `fallback` adds WordNet only if the other lexicons at most list terms. A named lexicon that does not suit the
        text raises an error. WordNet is only left out, with a note, if the text is not English.
        """
        for lexicon in self.whole:
            check_usable(lexicon, vocabulary)
        has_wordnet = any(each.reading.format == "wordnet" for each in self.whole)
        wanted = {"always": not has_wordnet, "fallback": not self.has_more_than_terms, "never": False}[when]
        if wanted and self.language == "en":
            with quiet():
                (wordnet,) = self.with_lexicons("wordnet").whole
            if suits_vocabulary(wordnet, vocabulary):
                log.info("%s", summary_lines(wordnet))
                return self.with_lexicons([*self.whole, wordnet])
            log.log(
                logging.INFO if self.has_more_than_terms else logging.WARNING,
                "The text does not look like English, so WordNet is left out. Give its --corpus.language.",
            )
        elif wanted and not (self.has_more_than_terms or self.dictionary):
            log.info(
                "No lexicon gives links, so the vectors gain only from spelling and inflection. %s",
                lexicon_advice(self.language),
            )
        return self

    def with_held_out(self, pairs_of: Iterable[PathLike], words_of: Iterable[PathLike]) -> "Knowledge":
        """Return a copy that also holds out the pairs in the benchmarks `pairs_of`, and the words in `words_of`."""
        pairs, whole = (
            [pair for file in files for pair in self._read_benchmark_pairs(file)] for files in (pairs_of, words_of)
        )
        held_words = (*self.held_words, *(word for pair in whole for word in pair))
        return replace(self, held_pairs=(*self.held_pairs, *pairs, *whole), held_words=held_words)

    @cached_property
    def whole(self) -> list[Lexicon]:
        """Open the named lexicons and return their separate parts, with nothing held out."""
        return [part for each in self.open_named() for part in each.split_parts()]

    @cached_property
    def lexicons(self) -> list[Lexicon]:
        """Return the separate lexicons to use: not those in `left_out`, and without held-out pairs and words."""
        return [self._remove_held_out(each) for each in self.whole if each.reading.name not in self.left_out]

    @property
    def has_more_than_terms(self) -> bool:
        """Return whether any lexicon has links, definitions or forms, rather than only a list of terms."""
        return not all(each.only_lists_terms for each in self.whole)

    def require_more_than_terms(self) -> None:
        """Raise an error if the named lexicons only list terms, since a term list is useful only in training."""
        require(
            self.has_more_than_terms or not self.named,
            "The lexicon only lists terms, so it cannot change existing vectors. "
            "To give its terms vectors, train with it.",
        )

    def open_named(self) -> list[Lexicon]:
        """Open and return one lexicon for each name, file or object given, without splitting merged ones."""
        return list(map(self._open, self.named))

    def merged_lexicon(self) -> Lexicon:
        """Merge `lexicons` into one, for callers that treat general lexicons and the user's own alike."""
        return self.lexicons[0] if len(self.lexicons) == 1 else merge_lexicons(self.lexicons)

    def synonyms_and_antonyms(self, vocabulary: Vocabulary) -> Lexicon:
        """Check each lexicon against the vocabulary, and merge only their synonym and antonym links into one lexicon.

        The published methods, such as retrofitting, use no other relation.
        """
        for lexicon in self.whole:
            check_usable(lexicon, vocabulary)
        return self.with_lexicons([each.only("synonyms", "antonyms") for each in self.whole]).merged_lexicon()

    def _open(self, item: PathLike | Lexicon) -> Lexicon:
        """Open a name or path through the cache, or validate and return a `Lexicon` object."""
        if not isinstance(item, Lexicon):
            return self.lexicon_cache.open(item, self.language, self.encoding, self.one_way)
        note_inputs([Path(item.reading.name)])
        require(item.keys, "The lexicon given is empty.")
        require(
            item.one_way or not self.one_way,
            "one_way needs files, and not a Lexicon. Give the lexicon's path, or turn one_way off.",
        )
        return item

    def _read_benchmark_pairs(self, file: PathLike) -> list[tuple[str, str]]:
        """Read the word pairs of a benchmark file."""
        encoding = encoding_under_rules(split_options(file)[0], self.encoding, self.lexicon_cache.rules)
        return read_benchmarks([file], encoding)[0].pairs

    def _remove_held_out(self, lexicon: Lexicon) -> Lexicon:
        """Return the lexicon without the held-out pairs and words, including the terms held out of it alone."""
        words = [*self.held_words, *self.held_terms.get(lexicon.reading.name, ())]
        return lexicon.without(self.held_pairs, words) if self.held_pairs or words else lexicon
