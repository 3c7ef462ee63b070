"""Lexicons' links, definitions and forms over one vocabulary, as sparse word-by-word matrices."""

import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, diags_array, eye_array, sparray

from lexigraft.lexicon.forms import Forms, inflected_forms
from lexigraft.lexicon.lexicon import RELATIONS, Lexicon, SenseTable
from lexigraft.lexicon.links import term_rows
from lexigraft.text.function_words import FUNCTION_WORDS
from lexigraft.text.vocabulary import Vocabulary

# How strongly each relation marks two words as similar, or as opposite.
_ALIKE = {"synonyms": 1.0, "similar": 1.0, "related": 0.3}
_OPPOSITE = {"antonyms": 2.0, "opposed": 1.0}
_TO_BROADER = 0.5
_TO_NARROWER = 0.3
# Added to the denominator of each weighted mean, so that a word with only weak links moves less.
_MEAN_SMOOTHING = 0.3
# A word that this many definitions use counts for half in each.
_COMMON_IN_DEFINITIONS = 300
_ASIDE = re.compile(r"\([^()]*\)")


class LinkMatrices(NamedTuple):
    """Three sparse word-by-word matrices. Row `i` weights word `i`'s related words, opposites and defining words."""

    related: csr_array
    opposed: csr_array
    defined: csr_array

    @property
    def has_entry(self) -> np.ndarray:
        """Return a mask of the words that have a link or a definition."""
        return np.asarray(sum(matrix.sum(axis=1) for matrix in self) > 0)


class Senses(NamedTuple):
    """A lexicon's senses as sparse matrices, with one row for each sense.

    `words` weights the words that have the sense, and `defining` the words of its definition. `near` and `opposite`
    mark other senses.
    """

    words: csr_array
    defining: csr_array
    near: csr_array
    opposite: csr_array


class LexiconMatrices(NamedTuple):
    """One lexicon's link matrices, whether it is general, and its senses if it has any."""

    links: LinkMatrices
    general: bool
    senses: Senses | None


@dataclass(frozen=True)
class Graph:
    """The link matrices of all lexicons over one vocabulary.

    `parts` has one entry for each lexicon. `trusted` holds the synonyms of the user's own lexicons. In `forms`, a
    lemma's row marks its inflected forms.
    """

    parts: list[LexiconMatrices]
    trusted: csr_array
    forms: csr_array

    @cached_property
    def links(self) -> LinkMatrices:
        """Return the sum of all lexicons' link matrices."""
        return sum_links([part.links for part in self.parts], self.forms.shape[0])

    @property
    def listed(self) -> np.ndarray:
        """Return a mask of the words that have a related word or a definition in any lexicon."""
        return np.asarray(self.links.defined.sum(axis=1) + self.links.related.sum(axis=1) > 0)


def lexicon_graph(lexicons: Sequence[Lexicon], vocabulary: Vocabulary, language: str, sense_power: float) -> Graph:
    """Build the lexicons' `Graph` over a vocabulary, leaving out held-out pairs and links that contradict others.

    Weights are raised to `sense_power`, so a lower value gives rare senses more influence.
    """
    size = len(vocabulary)
    forms = inflected_forms(vocabulary, language, lexicons)
    is_function_word = np.array(
        [language == "en" and word.lower() in FUNCTION_WORDS for word in vocabulary.words], bool
    )
    parts, trusted, barred = [], _sparse_matrix([], [], 1, size), eye_array(size, dtype=np.float32)
    for lexicon in lexicons:
        rows = _graft_rows(lexicon, vocabulary, forms, is_function_word)
        related, opposed, own = _link_matrices(lexicon, rows, vocabulary, sense_power)
        defined, senses = _definition_matrices(lexicon, rows, vocabulary, is_function_word, sense_power)
        parts.append(LexiconMatrices(LinkMatrices(related, opposed, defined), lexicon.general, senses))
        trusted, barred = trusted + own, barred + _held_out_matrix(lexicon, vocabulary, forms)
    # Thesauri often take antonyms for synonyms, and WordNet defines a word by its opposite.
    unlike = barred + (sum_links([part.links for part in parts], size).opposed > 0.5)
    unwanted = LinkMatrices(related=unlike, opposed=barred + trusted, defined=unlike)
    parts = [part._replace(links=LinkMatrices(*map(_remove_entries, part.links, unwanted))) for part in parts]
    return Graph(parts, _remove_entries(trusted, barred), _remove_entries(_pair_matrix(forms.pairs, size), barred))


def sum_links(each: list[LinkMatrices], size: int) -> LinkMatrices:
    """Add up several `LinkMatrices`, kind by kind. `size` is the number of words."""
    nothing = _sparse_matrix([], [], 1, size)
    return LinkMatrices(
        *(csr_array(sum((links[kind] for links in each), nothing)) for kind in range(len(LinkMatrices._fields)))
    )


def averaging_matrix(links: sparray) -> csr_array:
    """Normalise each row of `links`, so that multiplying by the result takes weighted means.

    A constant is added to each row's total, so a row with few and weak links gives less than a full mean.
    """
    return scale_rows(1 / (links.sum(axis=1) + _MEAN_SMOOTHING), links)


def scale_rows(weights: np.ndarray, links: sparray) -> csr_array:
    """Multiply each row of a sparse matrix by its entry in `weights`."""
    return csr_array(diags_array(weights.astype(np.float32)) @ links)


def _graft_rows(lexicon: Lexicon, vocabulary: Vocabulary, forms: Forms, is_function_word: np.ndarray) -> np.ndarray:
    """Return each lexicon term's vocabulary row, or -1.

    A lemma that the vocabulary lacks takes the row of its most frequent form. A term that only looks like a function
    word, such as the acronym ALL, gets -1.
    """
    rows = term_rows(lexicon, vocabulary)
    for lemma, row in forms.stand_ins.items():
        if (term := lexicon.number_of(lemma)) is not None and rows[term] < 0:
            rows[term] = row
    # Some terms only look like function words: a general lexicon's "in" is the inch, and a glossary's ALL an acronym.
    misread = np.array([lexicon.general or each.isupper() for each in lexicon.written], bool)
    return np.where(misread & is_function_word[rows], -1, rows)


def _link_matrices(
    lexicon: Lexicon, rows: np.ndarray, vocabulary: Vocabulary, power: float
) -> tuple[csr_array, csr_array, csr_array]:
    """Return one lexicon's matrices of related words, of opposed words, and of trusted synonyms.

    `rows` has each term's vocabulary row, or -1. Weights are scaled to at most 1 and raised to `power`. A general
    lexicon has no trusted synonyms.
    """
    size, links = len(vocabulary), lexicon.links
    narrower = np.bincount(links.seconds[links.relations == RELATIONS.index("broader")], minlength=len(rows))
    # Users' weights may be on any scale, so divide by the largest.
    links = links._replace(weights=(links.weights / links.weights.max(initial=1e-30)) ** power)
    links = links.where((rows[links.firsts] >= 0) & (rows[links.seconds] >= 0))

    def matrix(strengths: dict[str, float], factors: np.ndarray | int = 1) -> csr_array:
        """Build a word-by-word matrix of the links' weights, times `factors` and their relation's strength."""
        weights = links.weights * factors * np.array([strengths.get(each, 0) for each in RELATIONS])[links.relations]
        kept = weights > 0
        return _sparse_matrix(rows[links.firsts[kept]], rows[links.seconds[kept]], weights[kept], size)

    alike, opposite = matrix(_ALIKE), matrix(_OPPOSITE)
    upward = matrix({"broader": _TO_BROADER})
    downward = matrix({"broader": _TO_NARROWER}, np.maximum(1, narrower[links.seconds]) ** -0.5).T
    sure = ~_doubtful_acronyms(lexicon, rows, vocabulary) & (not lexicon.general)
    own = matrix({"synonyms": 1}, sure[links.firsts] & sure[links.seconds])
    return alike + alike.T + upward + downward, opposite + opposite.T, (own + own.T).minimum(1)


def _doubtful_acronyms(lexicon: Lexicon, rows: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """Return a mask of the short upper-case terms, such as COLD, that match a vocabulary word only in another case.

    In the text, those may be ordinary words. None is marked in a general lexicon or a mostly upper-case one.
    """
    if lexicon.general or sum(each.isupper() for each in lexicon.written) > len(rows) / 2:
        return np.zeros(len(rows), bool)
    short = np.array([each.isupper() and each.isalpha() and len(each) < 6 for each in lexicon.written], bool)
    return short & np.array([vocabulary.words[row] != each for each, row in zip(lexicon.written, rows.tolist())], bool)


def _definition_matrices(
    lexicon: Lexicon, rows: np.ndarray, vocabulary: Vocabulary, is_function_word: np.ndarray, power: float
) -> tuple[csr_array, Senses | None]:
    """Return a matrix that weights each word's defining words, and the lexicon's `Senses` or None.

    `rows` has each term's vocabulary row, or -1. Function words are ignored, and words that many definitions use count
    for less. Definitions' weights are raised to `power`.
    """
    kept = lexicon.definitions_among(rows >= 0)
    numbers = {text: number for number, text in enumerate(dict.fromkeys(each.text for each in kept))}

    @lru_cache(1 << 17)
    def row_of(word: str) -> int:
        """Return a defining word's vocabulary row, or -1 if it is unknown, very short or a function word."""
        row = vocabulary.find(word) if len(word) > 2 or not word.isascii() else None
        return -1 if row is None or is_function_word[row] else row

    used, ends = array("i"), [0]
    for words in vocabulary.read_each(_ASIDE.sub(" ", text) for text in numbers):
        used.extend(sorted(set(map(row_of, words)) - {-1}))
        ends.append(len(used))
    columns = np.array(used, np.int32)
    informativeness = 1 / (1 + np.bincount(columns, minlength=1)[columns] / _COMMON_IN_DEFINITIONS)
    entries = informativeness.astype(np.float32), columns, np.array(ends, np.int32)
    uses = csr_array(entries, (len(numbers), len(vocabulary)))
    held_out = [row for word in lexicon.barred_words if (row := vocabulary.find(word)) is not None]
    shares = scale_rows(1 / np.maximum(uses.sum(axis=1), 0.5), uses)
    shares = shares @ diags_array(np.float32(~np.isin(np.arange(len(vocabulary)), held_out)))

    owners, texts = rows[[each.term for each in kept]], [numbers[each.text] for each in kept]
    weights = np.array([each.weight for each in kept]) ** power
    defined = _sparse_matrix(owners, texts, weights, len(vocabulary), len(numbers)) @ shares
    return defined, _sense_matrices(lexicon.senses, rows, numbers, shares, power) if lexicon.senses else None


def _sense_matrices(
    table: SenseTable, rows: np.ndarray, texts: dict[str, int], shares: csr_array, power: float
) -> Senses:
    """Build the `Senses` matrices for the senses that have a word in the vocabulary.

    `rows` has each term's vocabulary row, or -1. `texts` maps a definition to its row in `shares`, which weights the
    definition's words.
    """
    known = rows[table.terms] >= 0
    present, senses = np.unique(table.senses[known], return_inverse=True)
    words = _sparse_matrix(
        senses, rows[table.terms[known]], table.weights[known] ** power, len(present), shares.shape[1]
    )
    defined = [(at, texts[text]) for at, sense in enumerate(present) if (text := table.definitions[sense]) in texts]
    defining = _pair_matrix(np.array(defined).reshape(-1, 2), len(present), len(texts)) @ shares
    near, opposite = (
        _pair_matrix(each, len(table.definitions))[present][:, present] for each in (table.near, table.opposite)
    )
    return Senses(words, defining, near, opposite)


def _held_out_matrix(lexicon: Lexicon, vocabulary: Vocabulary, forms: Forms) -> csr_array:
    """Return a word-by-word matrix of the held-out pairs, extended to all their inflected forms.

    It is used to stop definitions and inflections from linking those pairs again.
    """
    size = len(vocabulary)
    found = [(vocabulary.find(first), vocabulary.find(second)) for first, second in lexicon.barred_pairs]
    pairs = np.array([pair for pair in found if None not in pair], np.int64).reshape(-1, 2)
    with_forms = _pair_matrix(forms.pairs, size) + eye_array(size, dtype=np.float32)
    return with_forms.T @ _pair_matrix(pairs, size) @ with_forms


def _remove_entries(links: sparray, unwanted: sparray) -> csr_array:
    """Return a copy of `links` without the entries that are positive in `unwanted`."""
    kept = csr_array(links - links.multiply(unwanted > 0), dtype=np.float32)
    kept.eliminate_zeros()
    return kept


def _pair_matrix(pairs: np.ndarray, size: int, width: int | None = None) -> csr_array:
    """Build a sparse matrix with a 1 at each pair of row and column indices. It is square unless `width` is given."""
    return _sparse_matrix(pairs[:, 0], pairs[:, 1], 1, size, width)


def _sparse_matrix(
    rows: ArrayLike, columns: ArrayLike, values: ArrayLike, size: int, width: int | None = None
) -> csr_array:
    """Build a sparse float32 matrix from coordinates and values. It is square unless `width` is given."""
    places = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    weights = np.broadcast_to(values, len(places[0])).astype(np.float32)
    return csr_array((weights, places), (size, size if width is None else width))
