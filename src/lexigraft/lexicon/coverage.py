"""Summaries of a lexicon, its coverage of a vocabulary, and checks that the two can be used together."""

import logging
import math
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np

from lexigraft.console import join_first, log, pluralize
from lexigraft.errors import require
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.lexicon.lexicon import RELATIONS, Lexicon, Relation, term_identity
from lexigraft.lexicon.links import link_rows, term_rows
from lexigraft.lexicon.synsets import packaged_terms
from lexigraft.text.function_words import FUNCTION_WORDS
from lexigraft.text.inflection import lemma_candidates
from lexigraft.text.keyness import reference_frequencies
from lexigraft.text.vocabulary import Vocabulary

_ENOUGH_TO_TELL_A_LANGUAGE = 1000
_SAME_LANGUAGE = 0.7
# WordNet lists about three quarters of the commonest words of an English text.
_COMMONEST, _LEAST_KNOWN = 1000, 0.3
_LEAST_KNOWN_OF_ALL = 0.1
SURELY_ENGLISH = 0.7
# Frequency ranks. The most frequent words are skipped, since they are function words, which thesauri leave out.
_EVERYDAY_RANKS = range(200, 2200)
_MOST_COVERED_BY_A_GLOSSARY = 0.25
_LEAST_COVERED_BY_A_THESAURUS = 0.45
# A list with fewer single words cannot describe any language.
_WORDS_OF_A_THESAURUS = 5000
_MOST_TERMS_SHOWN = 200


_UNJOINED_TERMS_ADVICE = {
    True: "A general lexicon's terms are joined into single tokens only with --corpus.phrases true.",
    False: "`train` gives such a term one vector if the text has it at least --corpus.min_count times. It does not for "
    "text that is already tokenised, or with --data.join_terms false.",
}


class Coverage(NamedTuple):
    """How much of a lexicon a vocabulary covers.

    `rows` has each term's vocabulary row, or -1. `terms` and `links` count the terms and the distinct links that are
    covered. `missed_terms` lists the multi-word terms that have no row.
    """

    rows: np.ndarray
    terms: int
    links: int
    missed_terms: list[str]


def link_counts(lexicon: Lexicon, kept: np.ndarray | None = None) -> dict[str, int]:
    """Count the distinct links of each relation. With the mask `kept`, count only links between marked terms."""
    links = lexicon.links
    if kept is not None:
        links = links.where(kept[links.firsts] & kept[links.seconds])
    low, high = np.minimum(links.firsts, links.seconds), np.maximum(links.firsts, links.seconds)
    codes = low.astype(np.int64) * len(lexicon.keys) + high
    in_order = {relation: np.sort(codes[links.relations == at]) for at, relation in enumerate(RELATIONS)}
    counts = {relation: int(np.count_nonzero(np.diff(own, prepend=-1))) for relation, own in in_order.items()}
    return {relation: count for relation, count in counts.items() if count}


def sample_links(lexicon: Lexicon, relation: Relation, count: int = 3) -> list[list[str]]:
    """Return up to `count` links of one relation as pairs of terms, evenly spaced through the lexicon."""
    links, written = lexicon.links, lexicon.written
    own = links.where(links.relations == RELATIONS.index(relation))
    places = np.unique(np.linspace(0, len(own.firsts) - 1, count).astype(int)) if len(own.firsts) else ()
    return [[written[own.firsts[place]], written[own.seconds[place]]] for place in places]


def summary_lines(lexicon: Lexicon) -> str:
    """Describe a lexicon for the log, with its counts of terms, links, definitions and forms.

    For a user's file, a second line says how the columns were read and gives three examples.
    """
    reading, counts = lexicon.reading, link_counts(lexicon)
    held = counts | {"definitions": lexicon.definition_count, "forms": sum(map(len, lexicon.lemmas.values()))}
    parts = ", ".join(f"{name} {count:,}" for name, count in held.items() if count) or "no links"
    line = f"Lexicon {reading.name} ({reading.format}): {pluralize(len(lexicon.keys), 'term')}; {parts}."
    if not os.path.exists(os.path.expanduser(reading.name)):
        return line
    by_relation = [
        [f"{a} ~ {b} ({name})" for a, b in sample_links(lexicon, name)] for name in RELATIONS if name in counts
    ]
    samples = [each for row in zip_longest(*by_relation) for each in row if each] or lexicon.written
    return f"{line}\n  {' '.join([*reading.notes[:3], 'Sample links:'])} {'; '.join(samples[:3])}."


def coverage(lexicon: Lexicon, vocabulary: Vocabulary) -> Coverage:
    """Find the lexicon's terms in the vocabulary, and count the terms and links that are covered."""
    rows = term_rows(lexicon, vocabulary)
    missed = [lexicon.written[term] for term in np.flatnonzero(rows < 0).tolist() if "_" in lexicon.keys[term]]
    return Coverage(rows, int((rows >= 0).sum()), sum(link_counts(lexicon, rows >= 0).values()), missed)


def check_usable(lexicon: Lexicon, vocabulary: Vocabulary) -> np.ndarray:
    """Check that a lexicon suits the vocabulary, and return each term's vocabulary row, or -1.

    Raise an error if the lexicon seems to be in another language or could have no effect. Log a note about terms that
    have no vector.
    """
    found, name, words = coverage(lexicon, vocabulary), lexicon.reading.name, vocabulary.words
    missed = ""
    if found.missed_terms and not any("_" in word or " " in word for word in words):
        missed = (
            f"{pluralize(len(found.missed_terms), 'term')} of several words, such as "
            f"{found.missed_terms[0].replace('_', ' ')!r}, have no vector. {_UNJOINED_TERMS_ADVICE[lexicon.general]}"
        )
    require(
        not in_another_language(lexicon, vocabulary),
        f"The lexicon {name} seems to be in another language than the text ({', '.join(words[:5])}, ...). "
        "Check the lexicon and --corpus.language.",
    )
    lack = "has none" if lexicon.only_lists_terms else "links no two"
    require(
        found.links or _has_other_uses(lexicon, vocabulary, found.rows),
        f"The lexicon {name} {lack} of the {len(words):,} words in the vocabulary ({', '.join(words[:5])}, ...). "
        f"{missed or 'Check its language and spelling.'}",
    )
    if missed and missed not in lexicon.reading.notes:
        lexicon.reading.notes.append(missed)
        log.log(logging.INFO if lexicon.general else logging.WARNING, "%s: %s", name, missed)
    elif lexicon.only_lists_terms and not (missed or lexicon.general):
        _warn_of_terms_without_vectors(lexicon, found.rows)
    return found.rows


def _warn_of_terms_without_vectors(lexicon: Lexicon, rows: np.ndarray) -> None:
    """Warn once about the terms of a term list that have no vector, since the list has no other purpose."""
    reading, written = lexicon.reading, lexicon.written
    lacking = [written[term] for term in np.flatnonzero(rows < 0).tolist() if written[term] not in reading.variants]
    note = (
        f"{pluralize(len(lacking), 'term')} got no vector: {join_first(lacking, _MOST_TERMS_SHOWN)}. A term needs "
        "--corpus.min_count uses in exactly that spelling. Its variants are counted separately."
    )
    if lacking and note not in reading.notes:
        reading.notes.append(note)
        log.warning("%s: %s", reading.name, note)


def english_share(terms: Iterable[str]) -> float:
    """Return the share of the terms' words that are English: function words, or forms of a word in WordNet."""
    words, known = [word for term in terms for word in term.lower().replace("_", " ").split()], packaged_terms()
    english = [
        word in FUNCTION_WORDS or not known.isdisjoint([word, *lemma_candidates(word, "any", "en")]) for word in words
    ]
    return sum(english) / max(1, len(english))


def is_general_thesaurus(lexicon: Lexicon, language: str) -> bool:
    """Return whether a word list is a general thesaurus rather than a glossary of one field.

    This depends on how many of the language's everyday words it has. If that is inconclusive, raise an error that asks
    the user to say which it is.
    """
    words, name = [key for key in lexicon.keys if key.isalpha()], lexicon.reading.name
    if lexicon.only_lists_terms or len(words) < _MOST_COVERED_BY_A_GLOSSARY * len(_EVERYDAY_RANKS):
        return False
    share = _everyday_share(lexicon, language)
    if len(words) >= _WORDS_OF_A_THESAURUS and (share or 0) < _LEAST_COVERED_BY_A_THESAURUS:
        import py3langid  # The command may not know the list's language.

        own = _everyday_share(lexicon, py3langid.classify(" ".join(words[:: len(words) // 2000]))[0])
        share = own if (own or 0) >= _LEAST_COVERED_BY_A_THESAURUS else share
    if share is None and len(words) < _WORDS_OF_A_THESAURUS:
        return False
    found = f"the everyday words of the language {language} are not known"
    require(
        share is not None and not _MOST_COVERED_BY_A_GLOSSARY < share < _LEAST_COVERED_BY_A_THESAURUS,
        f"{name} could be your field's glossary or a thesaurus of the whole language: "
        f"{found if share is None else f'it has {share:.0%} of the everyday words'}. Write "
        f"{name}{OPTION_MARK}general=false to trust its links, or {name}{OPTION_MARK}general=true to keep only "
        "the links that your text supports.",
    )
    return (share or 0) >= _LEAST_COVERED_BY_A_THESAURUS


def _everyday_share(lexicon: Lexicon, language: str) -> float | None:
    """Return the share of a language's common words that the lexicon has, directly or by their lemmas.

    Return None if there are no word frequencies for the language.
    """
    commonest = list(islice(reference_frequencies(language, "small"), _EVERYDAY_RANKS.start, _EVERYDAY_RANKS.stop))
    if not (everyday := [word for word in commonest if word.isalpha()]):
        return None
    forms = ([word, *lemma_candidates(word, "any", language)] for word in everyday)
    return sum(any(lexicon.number_of(term_identity(each)) is not None for each in own) for own in forms) / len(everyday)


def suits_vocabulary(lexicon: Lexicon, vocabulary: Vocabulary) -> bool:
    """Return whether a default lexicon has enough of the vocabulary's common words, and is in the same language."""
    words = vocabulary.sample(_COMMONEST)
    known = sum(lexicon.number_of(word.lower()) is not None for word in words)
    least = _LEAST_KNOWN if vocabulary.is_by_frequency else _LEAST_KNOWN_OF_ALL
    return known > least * len(words) and not in_another_language(lexicon, vocabulary)


def in_another_language(lexicon: Lexicon, vocabulary: Vocabulary) -> bool:
    """Return whether a general lexicon seems to be in a different language from the vocabulary.

    Spelling is compared rather than coverage, because loanwords and names give any large lexicon some matches.
    """
    if lexicon.reading.language == vocabulary.tokenizer.language != "en":  # `en` may be only the default.
        return False
    return lexicon.general and spelt_differently(lexicon.keys, vocabulary)


def spelt_differently(terms: Sequence[str], vocabulary: Vocabulary) -> bool:
    """Return whether the letter trigrams of the terms and of the vocabulary suggest two different languages.

    Return False if either has too few words to tell.
    """
    ours = [word.lower() for word in vocabulary.sample(10_000) if word.isalpha()]
    theirs = [term.lower() for term in terms if term.isalpha()]
    if min(len(ours), len(theirs)) < _ENOUGH_TO_TELL_A_LANGUAGE:
        return False
    return spelling_likeness(ours, theirs[:: len(theirs) // 20_000 + 1]) < _SAME_LANGUAGE


def spelling_likeness(first: list[str], second: list[str]) -> float:
    """Return the Bhattacharyya coefficient, from 0 to 1, of two word lists' letter trigram distributions."""
    a, b = (Counter(zip(text, text[1:], text[2:])) for text in (" ".join(first), " ".join(second)))
    return sum(math.sqrt(count * b[run]) for run, count in a.items()) / math.sqrt(a.total() * b.total())


def _has_other_uses(lexicon: Lexicon, vocabulary: Vocabulary, rows: np.ndarray) -> bool:
    """Return whether a lexicon with no direct link between two vocabulary words can still have an effect.

    It can through a listed term, a definition, a declared form, or links that match only after inflection is undone.
    `rows` has each term's vocabulary row, or -1.
    """
    if lexicon.only_lists_terms:
        return bool((rows >= 0).any())
    if lexicon.definitions_among(rows >= 0):
        return True
    forms = (pair for lemmas in lexicon.lemmas.values() for pair in lemmas.items())
    if any(
        vocabulary.find(form) is not None and vocabulary.find(lemma) is not None for form, own in forms for lemma in own
    ):
        return True
    return (
        bool((rows >= 0).any())
        and len(link_rows(lexicon, vocabulary, language=vocabulary.tokenizer.language).values) > 0
    )
