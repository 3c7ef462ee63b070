"""All that some lexicons say about one vocabulary, as sparse word-by-word matrices."""

import re
from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lexigraft.lexicon.forms import Forms, inflected_forms
from lexigraft.lexicon.lexicon import RELATIONS, Lexicon
from lexigraft.lexicon.links import term_rows
from lexigraft.text.function_words import FUNCTION_WORDS
from lexigraft.text.vocabulary import Vocabulary

# How much each relation says that two words are alike, or opposite.
_ALIKE = {"synonyms": 1.0, "similar": 1.0, "related": 0.3}
_OPPOSITE = {"antonyms": 2.0, "opposed": 1.0}
_TO_BROADER, _TO_NARROWER = 0.5, 0.3
# A word that this many definitions use counts for half in each.
_COMMON_IN_DEFINITIONS = 300
_ASIDE = re.compile(r"\([^()]*\)")


class Graph(NamedTuple):
    """Row `i` of each matrix weighs the words that word `i` is linked with.

    `trusted` holds the synonyms of the user's own lexicons. `forms` has a row for each lemma.
    """

    related: Any
    opposed: Any
    defined: Any
    trusted: Any
    forms: Any


def lexicon_graph(lexicons: Sequence[Lexicon], vocabulary: Vocabulary, language: str, sense_power: float) -> Graph:
    """Weights are raised to `sense_power`, so a lower one gives rare senses more say."""
    size = len(vocabulary)
    forms = inflected_forms(vocabulary, language, lexicons)
    grammar = np.array([language == "en" and word.lower() in FUNCTION_WORDS for word in vocabulary.words], bool)
    related = opposed = defined = trusted = barred = _matrix([], [], 1, size)
    for lexicon in lexicons:
        rows = _rows(lexicon, vocabulary, forms, grammar)
        alike, opposite, own = _link_matrices(lexicon, rows, vocabulary, sense_power)
        related, opposed, trusted = related + alike, opposed + opposite, trusted + own
        defined = defined + _definitions(lexicon, rows, vocabulary, grammar, sense_power)
        barred = barred + _barred(lexicon, vocabulary, forms)
        unlisted = [row for word in lexicon.barred_words if (row := vocabulary.find(word)) is not None]
        defined = defined @ sparse.diags_array(np.float32(~np.isin(np.arange(size), unlisted)))
    # Thesauri often take antonyms for synonyms, and WordNet defines a word by its opposite.
    unlike = opposed > 0.5
    related, defined = (_without(each, unlike) for each in (related, defined))
    matrices = related, _without(opposed, trusted), defined, trusted, _pair_matrix(forms.pairs, size)
    return Graph(*(_without(each, barred + sparse.eye_array(size, dtype=np.float32)) for each in matrices))


def _rows(lexicon: Lexicon, vocabulary: Vocabulary, forms: Forms, grammar: np.ndarray) -> np.ndarray:
    rows = term_rows(lexicon, vocabulary)
    for lemma, row in forms.stand_ins.items():
        if (term := lexicon.number_of(lemma)) is not None and rows[term] < 0:
            rows[term] = row
    # A general lexicon's "in" is the inch. In a glossary, only ALL or AS is not the common word.
    misread = np.array([lexicon.general or each.isupper() for each in lexicon.written], bool)
    return np.where(misread & grammar[rows], -1, rows)


def _link_matrices(lexicon: Lexicon, rows: np.ndarray, vocabulary: Vocabulary, power: float) -> tuple[Any, Any, Any]:
    size, links = len(vocabulary), lexicon.links
    narrower = np.bincount(links.seconds[links.relations == RELATIONS.index("broader")], minlength=len(rows))
    # Users weigh links on any scale.
    links = links._replace(weights=(links.weights / links.weights.max(initial=1e-30)) ** power)
    links = links.where((rows[links.firsts] >= 0) & (rows[links.seconds] >= 0))

    def matrix(strengths: dict[str, float], factors: Any = 1) -> Any:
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


def _definitions(lexicon: Lexicon, rows: np.ndarray, vocabulary: Vocabulary, grammar: np.ndarray, power: float) -> Any:
    """Each word's definitions as shares of the words that they use."""
    kept = [each for each in lexicon.definitions if rows[each.term] >= 0]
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
    uses = sparse.csr_array(entries, (len(numbers), len(vocabulary)))
    owners, texts = rows[[each.term for each in kept]], np.array([numbers[each.text] for each in kept], np.int64)
    weights = np.array([each.weight for each in kept]) ** power / np.maximum(uses.sum(axis=1), 0.5)[texts]
    return _matrix(owners, texts, weights, len(vocabulary), len(numbers)) @ uses


def _barred(lexicon: Lexicon, vocabulary: Vocabulary, forms: Forms) -> Any:
    """The pairs that are held out, with all their forms, so that no definition or inflection links them again."""
    size = len(vocabulary)
    found = [(vocabulary.find(first), vocabulary.find(second)) for first, second in lexicon.barred_pairs]
    pairs = np.array([pair for pair in found if None not in pair], np.int64).reshape(-1, 2)
    with_forms = _pair_matrix(forms.pairs, size) + sparse.eye_array(size, dtype=np.float32)
    return with_forms.T @ _pair_matrix(pairs, size) @ with_forms


def _without(links: Any, unwanted: Any) -> Any:
    kept = sparse.csr_array(links - links.multiply(unwanted > 0), dtype=np.float32)
    kept.eliminate_zeros()
    return kept


def _pair_matrix(pairs: np.ndarray, size: int) -> Any:
    return _matrix(pairs[:, 0], pairs[:, 1], 1, size)


def _matrix(rows: Any, columns: Any, values: Any, size: int, width: int | None = None) -> Any:
    places = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    weights = np.broadcast_to(values, len(places[0])).astype(np.float32)
    return sparse.csr_array((weights, places), (size, size if width is None else width))
