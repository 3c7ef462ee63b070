"""All that some lexicons say about one vocabulary, as sparse word-by-word matrices."""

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

# How much each relation says that two words are alike, or opposite.
_ALIKE = {"synonyms": 1.0, "similar": 1.0, "related": 0.3}
_OPPOSITE = {"antonyms": 2.0, "opposed": 1.0}
_TO_BROADER = 0.5
_TO_NARROWER = 0.3
# This keeps a word that has only weak links from following them all the way.
_RELUCTANCE = 0.3
# A word that this many definitions use counts for half in each.
_COMMON_IN_DEFINITIONS = 300
_ASIDE = re.compile(r"\([^()]*\)")


class LinkMatrices(NamedTuple):
    """Row `i` of each matrix weighs the words that word `i` is like, is unlike, and is defined by."""

    related: csr_array
    opposed: csr_array
    defined: csr_array

    @property
    def lists(self) -> np.ndarray:
        """Return whether each word has a link or a definition."""
        return np.asarray(sum(matrix.sum(axis=1) for matrix in self) > 0)


class Senses(NamedTuple):
    """Each matrix has a row for each sense: its words, those of its definition, and the senses near and opposite."""

    words: csr_array
    defining: csr_array
    near: csr_array
    opposite: csr_array


class Part(NamedTuple):
    """What one lexicon says."""

    links: LinkMatrices
    general: bool
    senses: Senses | None


@dataclass(frozen=True)
class Graph:
    """`trusted` holds the synonyms of the user's own lexicons. `forms` has a row for each lemma."""

    parts: list[Part]
    trusted: csr_array
    forms: csr_array

    @cached_property
    def links(self) -> LinkMatrices:
        return summed([part.links for part in self.parts], self.forms.shape[0])

    @property
    def listed(self) -> np.ndarray:
        """Whether any lexicon links or defines each word."""
        return np.asarray(self.links.defined.sum(axis=1) + self.links.related.sum(axis=1) > 0)


def lexicon_graph(lexicons: Sequence[Lexicon], vocabulary: Vocabulary, language: str, sense_power: float) -> Graph:
    """Weights are raised to `sense_power`, so a lower one gives rare senses more say."""
    size = len(vocabulary)
    forms = inflected_forms(vocabulary, language, lexicons)
    grammar = np.array([language == "en" and word.lower() in FUNCTION_WORDS for word in vocabulary.words], bool)
    parts, trusted, barred = [], _matrix([], [], 1, size), eye_array(size, dtype=np.float32)
    for lexicon in lexicons:
        rows = _rows(lexicon, vocabulary, forms, grammar)
        related, opposed, own = _link_matrices(lexicon, rows, vocabulary, sense_power)
        defined, senses = _definitions(lexicon, rows, vocabulary, grammar, sense_power)
        parts.append(Part(LinkMatrices(related, opposed, defined), lexicon.general, senses))
        trusted, barred = trusted + own, barred + _barred(lexicon, vocabulary, forms)
    # Thesauri often take antonyms for synonyms, and WordNet defines a word by its opposite.
    unlike = barred + (summed([part.links for part in parts], size).opposed > 0.5)
    unwanted = LinkMatrices(related=unlike, opposed=barred + trusted, defined=unlike)
    parts = [part._replace(links=LinkMatrices(*map(_without, part.links, unwanted))) for part in parts]
    return Graph(parts, _without(trusted, barred), _without(_pair_matrix(forms.pairs, size), barred))


def summed(each: list[LinkMatrices], size: int) -> LinkMatrices:
    nothing = _matrix([], [], 1, size)
    return LinkMatrices(
        *(csr_array(sum((links[kind] for links in each), nothing)) for kind in range(len(LinkMatrices._fields)))
    )


def averaging(links: sparray) -> csr_array:
    """The matrix that gives each row's weighted mean, or less than that where its weights are few and small."""
    return scaled(1 / (links.sum(axis=1) + _RELUCTANCE), links)


def scaled(weights: np.ndarray, links: sparray) -> csr_array:
    """Each row times its weight."""
    return csr_array(diags_array(weights.astype(np.float32)) @ links)


def _rows(lexicon: Lexicon, vocabulary: Vocabulary, forms: Forms, grammar: np.ndarray) -> np.ndarray:
    rows = term_rows(lexicon, vocabulary)
    for lemma, row in forms.stand_ins.items():
        if (term := lexicon.number_of(lemma)) is not None and rows[term] < 0:
            rows[term] = row
    # A general lexicon's "in" is the inch. In a glossary, only ALL or AS is not the common word.
    misread = np.array([lexicon.general or each.isupper() for each in lexicon.written], bool)
    return np.where(misread & grammar[rows], -1, rows)


def _link_matrices(
    lexicon: Lexicon, rows: np.ndarray, vocabulary: Vocabulary, power: float
) -> tuple[csr_array, csr_array, csr_array]:
    """The related words, the opposed ones, and the synonyms that are trusted."""
    size, links = len(vocabulary), lexicon.links
    narrower = np.bincount(links.seconds[links.relations == RELATIONS.index("broader")], minlength=len(rows))
    # Users weigh links on any scale.
    links = links._replace(weights=(links.weights / links.weights.max(initial=1e-30)) ** power)
    links = links.where((rows[links.firsts] >= 0) & (rows[links.seconds] >= 0))

    def matrix(strengths: dict[str, float], factors: np.ndarray | int = 1) -> csr_array:
        weights = links.weights * factors * np.array([strengths.get(each, 0) for each in RELATIONS])[links.relations]
        kept = weights > 0
        return _matrix(rows[links.firsts[kept]], rows[links.seconds[kept]], weights[kept], size)

    alike, opposite = matrix(_ALIKE), matrix(_OPPOSITE)
    upward = matrix({"broader": _TO_BROADER})
    downward = matrix({"broader": _TO_NARROWER}, np.maximum(1, narrower[links.seconds]) ** -0.5).T
    sure = ~_doubtful_acronyms(lexicon, rows, vocabulary) & (not lexicon.general)
    own = matrix({"synonyms": 1}, sure[links.firsts] & sure[links.seconds])
    return alike + alike.T + upward + downward, opposite + opposite.T, (own + own.T).minimum(1)


def _doubtful_acronyms(lexicon: Lexicon, rows: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """Where the text has lost its case, a short term in capitals, such as COLD, may be another word there."""
    if lexicon.general or sum(each.isupper() for each in lexicon.written) > len(rows) / 2:
        return np.zeros(len(rows), bool)
    short = np.array([each.isupper() and each.isalpha() and len(each) < 6 for each in lexicon.written], bool)
    return short & np.array([vocabulary.words[row] != each for each, row in zip(lexicon.written, rows.tolist())], bool)


def _definitions(
    lexicon: Lexicon, rows: np.ndarray, vocabulary: Vocabulary, grammar: np.ndarray, power: float
) -> tuple[csr_array, Senses | None]:
    """Each word's definitions as shares of the words that they use, and the senses, if the lexicon has them."""
    kept = lexicon.definitions_among(rows >= 0)
    numbers = {text: number for number, text in enumerate(dict.fromkeys(each.text for each in kept))}

    @lru_cache(1 << 17)
    def row_of(word: str) -> int:
        row = vocabulary.find(word) if len(word) > 2 or not word.isascii() else None
        return -1 if row is None or grammar[row] else row

    used, ends = array("i"), [0]
    for words in vocabulary.read_each(_ASIDE.sub(" ", text) for text in numbers):
        used.extend(sorted(set(map(row_of, words)) - {-1}))
        ends.append(len(used))
    columns = np.array(used, np.int32)
    telling = 1 / (1 + np.bincount(columns, minlength=1)[columns] / _COMMON_IN_DEFINITIONS)
    entries = telling.astype(np.float32), columns, np.array(ends, np.int32)
    uses = csr_array(entries, (len(numbers), len(vocabulary)))
    held_out = [row for word in lexicon.barred_words if (row := vocabulary.find(word)) is not None]
    shares = scaled(1 / np.maximum(uses.sum(axis=1), 0.5), uses)
    shares = shares @ diags_array(np.float32(~np.isin(np.arange(len(vocabulary)), held_out)))

    owners, texts = rows[[each.term for each in kept]], [numbers[each.text] for each in kept]
    weights = np.array([each.weight for each in kept]) ** power
    defined = _matrix(owners, texts, weights, len(vocabulary), len(numbers)) @ shares
    return defined, _senses(lexicon.senses, rows, numbers, shares, power) if lexicon.senses else None


def _senses(table: SenseTable, rows: np.ndarray, texts: dict[str, int], shares: csr_array, power: float) -> Senses:
    """The senses that have a word in the vocabulary. `texts` has each definition's row in `shares`."""
    known = rows[table.terms] >= 0
    present, senses = np.unique(table.senses[known], return_inverse=True)
    words = _matrix(senses, rows[table.terms[known]], table.weights[known] ** power, len(present), shares.shape[1])
    defined = [(at, texts[text]) for at, sense in enumerate(present) if (text := table.definitions[sense]) in texts]
    defining = _pair_matrix(np.array(defined).reshape(-1, 2), len(present), len(texts)) @ shares
    near, opposite = (
        _pair_matrix(each, len(table.definitions))[present][:, present] for each in (table.near, table.opposite)
    )
    return Senses(words, defining, near, opposite)


def _barred(lexicon: Lexicon, vocabulary: Vocabulary, forms: Forms) -> csr_array:
    """The pairs that are held out, with all their forms, so that no definition or inflection links them again."""
    size = len(vocabulary)
    found = [(vocabulary.find(first), vocabulary.find(second)) for first, second in lexicon.barred_pairs]
    pairs = np.array([pair for pair in found if None not in pair], np.int64).reshape(-1, 2)
    with_forms = _pair_matrix(forms.pairs, size) + eye_array(size, dtype=np.float32)
    return with_forms.T @ _pair_matrix(pairs, size) @ with_forms


def _without(links: sparray, unwanted: sparray) -> csr_array:
    kept = csr_array(links - links.multiply(unwanted > 0), dtype=np.float32)
    kept.eliminate_zeros()
    return kept


def _pair_matrix(pairs: np.ndarray, size: int, width: int | None = None) -> csr_array:
    return _matrix(pairs[:, 0], pairs[:, 1], 1, size, width)


def _matrix(rows: ArrayLike, columns: ArrayLike, values: ArrayLike, size: int, width: int | None = None) -> csr_array:
    places = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    weights = np.broadcast_to(values, len(places[0])).astype(np.float32)
    return csr_array((weights, places), (size, size if width is None else width))
