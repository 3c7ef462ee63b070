"""Weighing each sense, word and link of a lexicon by how well the text's own vectors support it.

Every judgement has one form. A cosine in the text goes through a sigmoid, and the result replaces the lexicon's own
weight as far as the text has seen the word. A rare word therefore takes the lexicon on trust.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.special import expit

from lexigraft.kernels.sparse_rows import paired_dots, weighted_sums
from lexigraft.specialization.grafting.graph import Graph, LinkMatrices, Part, Senses, averaging, summed
from lexigraft.specialization.grafting.settings import GraftSettings
from lexigraft.specialization.spaces import normalize, row_blocks
from lexigraft.text.keyness import FIELD_WORD
from lexigraft.vectors.nearest import neighbour_table


class Gate(NamedTuple):
    """A sigmoid of a cosine, from 0 to `top`, which is halfway at `centre`."""

    centre: float
    width: float
    top: float = 2.0

    def __call__(self, cosines: np.ndarray) -> np.ndarray:
        return np.asarray(self.top * expit((cosines - self.centre) / self.width))


# All were tuned on Wikipedia and on scientific abstracts, by the benchmarks' development pairs and by the share of
# neighbours that the text does not support.
_SENSE_GATE = Gate(0.17, 0.06)
_WORD_GATE = Gate(0.2, 0.03, top=1.0)
_LINK_GATE = Gate(0.15, 0.05)
_DEFINITION_GATE = Gate(0.15, 0.1)  # A defining word need not agree as closely as a linked one.
# For a word that was seen this often, the text and the lexicon have an equal say.
_HALF_EVIDENCE = 30
# Common words' median cosine with WordNet is 0.17 in scientific abstracts, 0.26 in medicine and 0.34 in Wikipedia.
_MEDIAN_OF_A_SPECIAL_TEXT = 0.24
_MOST_LENIENCE = 0.1
_TEXT_WEIGHT_OF_A_COMMON_WORD = 0.9
_FEWEST_COMMON_WORDS = 100
# What describes a sense, beside its own words, which weigh 1.
_WEIGHT_OF_DEFINITION = 2.0
_WEIGHT_OF_NEIGHBOURING_SENSES = 0.5
# These were tuned on the medical text and the UN debates, by the share of the field's words' neighbours that survive,
# against the odd lines of the medical benchmarks and the development pairs on Wikipedia.
_NEIGHBOURS_THAT_BEAR_OUT = 25
_BORNE_OUT = 0.5
_NEIGHBOURS_SHELTERED = 10
_SHELTERED_PULL = 0.3
_CANDIDATE_NEIGHBOURS = 20_000


class Text(NamedTuple):
    """The text's rows, of unit length, and its words' counts."""

    rows: np.ndarray
    counts: np.ndarray

    @property
    def text_weight(self) -> np.ndarray:
        """How far the text decides about each word's senses: `n² / (n² + 30²)`."""
        squares = self.counts.astype(float) ** 2
        return np.asarray(squares / (squares + _HALF_EVIDENCE**2))


class Judged(NamedTuple):
    """The lexicons' links, as the text has weighed them.

    `borne_out` has the general links that the field's own words keep. They draw only that word, and only in smoothing.
    `by_definitions` has each word's share of the usual pull to its defining words. `moved` says for each lexicon which
    words kept a link or a definition. `set_aside` has the rows of the words that kept under half of their weight in a
    general lexicon.
    """

    links: LinkMatrices
    borne_out: csr_array
    by_definitions: np.ndarray
    forms: csr_array
    moved: list[np.ndarray]
    set_aside: np.ndarray


def judge(graph: Graph, text: Text, membership: np.ndarray, settings: GraftSettings) -> Judged:
    """Weigh every link. `membership` says how surely each word is one of the field's own."""
    size = len(text.rows)
    field, set_aside = FieldWords(text.rows, membership), np.zeros(size, bool)
    each, moved, borne_out = [], [], csr_array((size, size), dtype=np.float32)
    for part in graph.parts:
        links, own = part.links, csr_array(borne_out.shape, dtype=np.float32)
        if part.general and settings.gate and settings.senses:
            links, kept = _as_the_text_means_it(part, text)
            set_aside |= kept < 0.5
        if part.general and len(field.rows):
            links, own = LinkMatrices(*map(field.without, links)), field.borne_out(links.related)
            set_aside[field.rows] |= part.links.lists[field.rows]
        each.append(links)
        moved.append((links.lists | (own.sum(axis=1) > 0)) & ~(set_aside & part.general & (own.sum(axis=1) == 0)))
        borne_out += own
    links, forms = summed(each, size), graph.forms
    if settings.gate:
        related, borne_out = (gated(own, text, _LINK_GATE, settings.senses) for own in (links.related, borne_out))
        links = LinkMatrices(related, links.opposed, gated(links.defined, text, _DEFINITION_GATE, settings.senses))
        forms = gated(forms, text, _LINK_GATE, False).minimum(1)
    return Judged(links, borne_out, field.pull_by_definitions, forms, moved, np.flatnonzero(set_aside))


class FieldWords:
    """The field's own words, with their nearest words in the text, and what a general lexicon may do to them."""

    def __init__(self, units: np.ndarray, membership: np.ndarray) -> None:
        self._units, self.rows = units, np.flatnonzero(membership >= FIELD_WORD)
        # A small weight would not do for the field's words, since the graft averages each word's links.
        self._weights = diags_array(np.where(membership >= FIELD_WORD, 0, 1 - membership).astype(np.float32))
        self._least_cosine = np.full(len(units), np.inf, np.float32)
        self.pull_by_definitions = np.ones(len(units), np.float32)
        if len(self.rows):
            nearest, cosines = neighbour_table(units, self.rows, _NEIGHBOURS_THAT_BEAR_OUT, _CANDIDATE_NEIGHBOURS)
            self._least_cosine[self.rows] = cosines[:, -1]
            # The words next to the field's own are mostly used in its senses too, however rare they are.
            self.pull_by_definitions[np.setdiff1d(nearest[:, :_NEIGHBOURS_SHELTERED], self.rows)] = _SHELTERED_PULL

    def without(self, links: csr_array) -> csr_array:
        """Return the links without those from or to the field's words."""
        kept = csr_array(self._weights @ links @ self._weights)
        kept.eliminate_zeros()
        return kept

    def borne_out(self, related: csr_array) -> csr_array:
        """Return the links from each of the field's words to those that the text has near it too."""
        links = related.tocoo()
        is_near = paired_dots(self._units, links.row, self._units, links.col) >= self._least_cosine[links.row] - 1e-6
        return csr_array(
            (_BORNE_OUT * links.data[is_near], (links.row[is_near], links.col[is_near])), links.shape, np.float32
        )


def _as_the_text_means_it(part: Part, text: Text) -> tuple[LinkMatrices, np.ndarray]:
    """A general lexicon's links, judged by sense and by word, and the share of its weight that each word kept."""
    described = part.links.related + part.links.defined
    cosines, known = np.zeros(len(text.rows), np.float32), np.flatnonzero(np.diff(described.indptr))
    for block in row_blocks(len(known)):  # Of each word, with the sum of its linked and its defining words.
        some = known[block]
        cosines[some] = np.einsum("ij,ij->i", text.rows[some], normalize(weighted_sums(described[some], text.rows)))
    text_weight = text.text_weight * (np.diff(described.indptr) > 0)
    lenience = _lenience(cosines[text_weight > _TEXT_WEIGHT_OF_A_COMMON_WORD])
    kept = np.asarray(text_weight * _WORD_GATE(cosines + lenience) + 1 - text_weight, np.float32)
    links = (
        _by_senses(part.links, part.senses, sense_weights(part.senses, text, lenience)) if part.senses else part.links
    )
    return LinkMatrices(*(csr_array(diags_array(kept) @ matrix @ diags_array(kept)) for matrix in links)), kept


def _lenience(cosines: np.ndarray) -> float:
    """What is added to every cosine. Where most common words fit the lexicon, one that does not may just be vague."""
    if len(cosines) < _FEWEST_COMMON_WORDS:
        return 0.0
    return float(np.clip(np.median(cosines) - _MEDIAN_OF_A_SPECIAL_TEXT, 0, _MOST_LENIENCE))


def sense_weights(senses: Senses, text: Text, lenience: float) -> csr_array:
    """`senses.words`, with each weight replaced by how far the text uses that word in that sense.

    The cosine is that of the word with the sum of the sense's other words, its definition and its neighbouring senses.
    """
    words, defining = senses.words, senses.defining
    neighbouring = averaging(senses.near) + averaging(senses.near.T)
    around = neighbouring @ (averaging(words) + defining)
    described = csr_array(words + _WEIGHT_OF_DEFINITION * defining + _WEIGHT_OF_NEIGHBOURING_SENSES * around)
    cosines = [
        _cosines_with_the_rest(words[block], described[block], text.rows) for block in row_blocks(words.shape[0])
    ]
    text_weight = text.text_weight[words.indices]
    weights = text_weight * _SENSE_GATE(np.concatenate(cosines) + lenience) + (1 - text_weight) * words.data
    return csr_array((weights.astype(np.float32), words.indices, words.indptr), words.shape)


def gated(links: csr_array, text: Text, gate: Gate, both_words: bool) -> csr_array:
    """Each link times `say * gate(cosine) + 1 - say`, where `text_weight` is `n / (n + 30)`.

    `n` is the rarer word's count or, with `both_words`, the geometric mean of the two. Otherwise a common word's rare
    relatives drag it along.
    """
    firsts, seconds = np.repeat(np.arange(links.shape[0]), np.diff(links.indptr)), links.indices
    counts = text.counts[firsts], text.counts[seconds]
    seen = np.sqrt(counts[0]) * np.sqrt(counts[1]) if both_words else np.minimum(*counts)
    text_weight = seen / (seen + _HALF_EVIDENCE)
    factors = text_weight * gate(paired_dots(text.rows, firsts, text.rows, seconds)) + 1 - text_weight
    return csr_array((links.data * factors.astype(np.float32), links.indices, links.indptr), links.shape)


def _by_senses(links: LinkMatrices, senses: Senses, judged: csr_array) -> LinkMatrices:
    """A link gains or loses as the two senses that it joins do, and a definition as its one sense does."""
    joined = senses.near + senses.opposite
    joined = joined + joined.T + eye_array(joined.shape[0], dtype=np.float32)
    before, after = (words.T @ joined @ words for words in (senses.words, judged))
    factors = after.multiply(before.power(-1))
    # The mask keeps out what was held out, and the opposites by which words are defined.
    defined = (judged.T @ senses.defining).multiply(links.defined > 0)
    return LinkMatrices(links.related.multiply(factors), links.opposed.multiply(factors), defined)


def _cosines_with_the_rest(words: csr_array, described: csr_array, rows: np.ndarray) -> np.ndarray:
    """For each entry of `words`, its word's cosine with that row of `described @ rows`, less the word itself."""
    senses, members = np.repeat(np.arange(words.shape[0]), np.diff(words.indptr)), words.indices
    sums, own = weighted_sums(described, rows), described[senses, members]
    dots = paired_dots(sums, senses, rows, members)
    squares = np.einsum("ij,ij->i", sums, sums)[senses] - 2 * own * dots + own**2
    return np.asarray((dots - own) / np.sqrt(np.maximum(squares, 1e-3)))
