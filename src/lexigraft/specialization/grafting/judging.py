"""Weighting each sense, word and link of a lexicon by how well the text's own vectors support it.

Every weight is computed in the same way. A cosine between the text's vectors goes through a sigmoid, and the result is
mixed with the lexicon's own weight. The more often the word occurs, the more the text counts, so a rare word keeps the
lexicon's weight.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.special import expit

from lexigraft.kernels.sparse_rows import paired_dots, weighted_sums
from lexigraft.specialization.grafting.graph import (
    Graph,
    LexiconMatrices,
    LinkMatrices,
    Senses,
    averaging_matrix,
    sum_links,
)
from lexigraft.specialization.grafting.settings import GraftSettings
from lexigraft.specialization.spaces import normalize, row_blocks
from lexigraft.text.keyness import FIELD_WORD
from lexigraft.vectors.nearest import neighbour_table


class Gate(NamedTuple):
    """A sigmoid that maps a cosine to a weight from 0 to `top`, and is halfway at `centre`."""

    centre: float
    width: float
    top: float = 2.0

    def __call__(self, cosines: np.ndarray) -> np.ndarray:
        """Return a weight from 0 to `top` for each cosine, by a logistic curve around `centre`."""
        return np.asarray(self.top * expit((cosines - self.centre) / self.width))


# All were tuned on Wikipedia and on scientific abstracts, by the benchmarks' development pairs and by the share of
# neighbours that the text does not support.
_SENSE_GATE = Gate(0.17, 0.06)
_WORD_GATE = Gate(0.2, 0.03, top=1.0)
_LINK_GATE = Gate(0.15, 0.05)
_DEFINITION_GATE = Gate(0.15, 0.1)  # A defining word need not agree as closely as a linked one.
# At this word count, the text and the lexicon have equal weight.
_HALF_EVIDENCE = 30
# Common words' median cosine with WordNet is 0.17 in scientific abstracts, 0.26 in medicine and 0.34 in Wikipedia.
_MEDIAN_OF_A_SPECIAL_TEXT = 0.24
_MAX_COSINE_OFFSET = 0.1
_TEXT_WEIGHT_OF_A_COMMON_WORD = 0.9
_FEWEST_COMMON_WORDS = 100
# The weights of the parts of a sense's vector, relative to 1 for the sense's own words.
_WEIGHT_OF_DEFINITION = 2.0
_WEIGHT_OF_NEIGHBOURING_SENSES = 0.5
# These were tuned on the medical text and the UN debates, by the share of the field's words' neighbours that survive,
# against the odd lines of the medical benchmarks and the development pairs on Wikipedia.
_SUPPORTING_NEIGHBOURS = 25
_SUPPORTED_LINK_WEIGHT = 0.5
_PROTECTED_NEIGHBOURS = 10
_PROTECTED_PULL = 0.3
_CANDIDATE_NEIGHBOURS = 20_000


class TextEvidence(NamedTuple):
    """The evidence from the text: its word vectors at unit length, and its words' counts."""

    rows: np.ndarray
    counts: np.ndarray

    @property
    def text_weight(self) -> np.ndarray:
        """Return how much the text counts against the lexicon for each word: `n² / (n² + 30²)` for a count of `n`."""
        squares = self.counts.astype(float) ** 2
        return np.asarray(squares / (squares + _HALF_EVIDENCE**2))


class WeightedLinks(NamedTuple):
    """The lexicons' links after weighting by the text.

    `domain_links` has the general lexicons' links that domain words keep, because the text supports them. They move
    only the domain word, and only in smoothing. `by_definitions` scales each word's pull toward its defining words.
    `moved` has a mask for each lexicon of the words that kept a link or a definition. `set_aside` has the rows of the
    words whose entries in a general lexicon were rejected: domain words, and words that kept under half of their
    weight.
    """

    links: LinkMatrices
    domain_links: csr_array
    by_definitions: np.ndarray
    forms: csr_array
    moved: list[np.ndarray]
    set_aside: np.ndarray


def weight_links(graph: Graph, text: TextEvidence, membership: np.ndarray, settings: GraftSettings) -> WeightedLinks:
    """Reweight the graph's links, definitions and forms by how well the text's vectors support them.

    `membership` says, from 0 to 1, how surely each word is specific to the text's domain.
    """
    size = len(text.rows)
    field, set_aside = FieldWords(text.rows, membership), np.zeros(size, bool)
    each, moved, domain_links = [], [], csr_array((size, size), dtype=np.float32)
    for part in graph.parts:
        links, own = part.links, csr_array(domain_links.shape, dtype=np.float32)
        if part.general and settings.gate and settings.senses:
            links, kept = _reweight_general_lexicon(part, text)
            set_aside |= kept < 0.5
        if part.general and len(field.rows):
            links, own = LinkMatrices(*map(field.drop_links, links)), field.supported_links(links.related)
            set_aside[field.rows] |= part.links.has_entry[field.rows]
        each.append(links)
        moved.append((links.has_entry | (own.sum(axis=1) > 0)) & ~(set_aside & part.general & (own.sum(axis=1) == 0)))
        domain_links += own
    links, forms = sum_links(each, size), graph.forms
    if settings.gate:
        related, domain_links = (
            gate_links(own, text, _LINK_GATE, settings.senses) for own in (links.related, domain_links)
        )
        links = LinkMatrices(related, links.opposed, gate_links(links.defined, text, _DEFINITION_GATE, settings.senses))
        forms = gate_links(forms, text, _LINK_GATE, False).minimum(1)
    return WeightedLinks(links, domain_links, field.pull_by_definitions, forms, moved, np.flatnonzero(set_aside))


class FieldWords:
    """The words that are specific to the text's domain, and the filters that shield them from general lexicons."""

    def __init__(self, units: np.ndarray, membership: np.ndarray) -> None:
        """Select the domain's words, and find their nearest neighbours among the unit vectors `units`.

        `membership` says, from 0 to 1, how specific each word is to the domain. The neighbours set the least cosine
        that a domain word's link needs, and the nearest of them are pulled less by definitions.
        """
        self._units, self.rows = units, np.flatnonzero(membership >= FIELD_WORD)
        # Domain words get a weight of exactly 0, since averaging a word's links would cancel a small one.
        self._weights = diags_array(np.where(membership >= FIELD_WORD, 0, 1 - membership).astype(np.float32))
        self._least_cosine = np.full(len(units), np.inf, np.float32)
        self.pull_by_definitions = np.ones(len(units), np.float32)
        if len(self.rows):
            nearest, cosines = neighbour_table(units, self.rows, _SUPPORTING_NEIGHBOURS, _CANDIDATE_NEIGHBOURS)
            self._least_cosine[self.rows] = cosines[:, -1]
            # Neighbours of domain words mostly have domain senses too, even if rare, so definitions pull them less.
            self.pull_by_definitions[np.setdiff1d(nearest[:, :_PROTECTED_NEIGHBOURS], self.rows)] = _PROTECTED_PULL

    def drop_links(self, links: csr_array) -> csr_array:
        """Return the links without those from or to a domain word, and with those of borderline words weakened."""
        kept = csr_array(self._weights @ links @ self._weights)
        kept.eliminate_zeros()
        return kept

    def supported_links(self, related: csr_array) -> csr_array:
        """Return, at reduced weight, the links from each domain word to its nearest neighbours in the text."""
        links = related.tocoo()
        is_near = paired_dots(self._units, links.row, self._units, links.col) >= self._least_cosine[links.row] - 1e-6
        return csr_array(
            (_SUPPORTED_LINK_WEIGHT * links.data[is_near], (links.row[is_near], links.col[is_near])),
            links.shape,
            np.float32,
        )


def _reweight_general_lexicon(part: LexiconMatrices, text: TextEvidence) -> tuple[LinkMatrices, np.ndarray]:
    """Reweight a general lexicon's links by how well each sense and each whole word agrees with the text.

    Return the new links, and the share of its weight that each word kept.
    """
    described = part.links.related + part.links.defined
    cosines, known = np.zeros(len(text.rows), np.float32), np.flatnonzero(np.diff(described.indptr))
    for block in row_blocks(len(known)):  # Each word's cosine with the sum of its linked and defining words.
        some = known[block]
        cosines[some] = np.einsum("ij,ij->i", text.rows[some], normalize(weighted_sums(described[some], text.rows)))
    text_weight = text.text_weight * (np.diff(described.indptr) > 0)
    offset = _cosine_offset(cosines[text_weight > _TEXT_WEIGHT_OF_A_COMMON_WORD])
    kept = np.asarray(text_weight * _WORD_GATE(cosines + offset) + 1 - text_weight, np.float32)
    links = (
        _reweight_by_senses(part.links, part.senses, sense_weights(part.senses, text, offset))
        if part.senses
        else part.links
    )
    return LinkMatrices(*(csr_array(diags_array(kept) @ matrix @ diags_array(kept)) for matrix in links)), kept


def _cosine_offset(cosines: np.ndarray) -> float:
    """Return an offset to add to cosines before gating, given common words' cosines with their lexicon entries.

    It grows with their median. Where most common words fit the lexicon, one that does not may just be vague.
    """
    if len(cosines) < _FEWEST_COMMON_WORDS:
        return 0.0
    return float(np.clip(np.median(cosines) - _MEDIAN_OF_A_SPECIAL_TEXT, 0, _MAX_COSINE_OFFSET))


def sense_weights(senses: Senses, text: TextEvidence, offset: float) -> csr_array:
    """Return `senses.words` reweighted by how far the text uses each word in each sense.

    The evidence is the word's cosine with the sum of the sense's other words, its definition and its neighbouring
    senses. `offset` is added to that cosine.
    """
    words, defining = senses.words, senses.defining
    neighbouring = averaging_matrix(senses.near) + averaging_matrix(senses.near.T)
    around = neighbouring @ (averaging_matrix(words) + defining)
    described = csr_array(words + _WEIGHT_OF_DEFINITION * defining + _WEIGHT_OF_NEIGHBOURING_SENSES * around)
    cosines = [
        _leave_one_out_cosines(words[block], described[block], text.rows) for block in row_blocks(words.shape[0])
    ]
    text_weight = text.text_weight[words.indices]
    weights = text_weight * _SENSE_GATE(np.concatenate(cosines) + offset) + (1 - text_weight) * words.data
    return csr_array((weights.astype(np.float32), words.indices, words.indptr), words.shape)


def gate_links(links: csr_array, text: TextEvidence, gate: Gate, both_words: bool) -> csr_array:
    """Reweight each link by the cosine of its two words in the text.

    The factor is `w * gate(cosine) + 1 - w`, where `w` is `n / (n + 30)`. `n` is the rarer word's count or, with
    `both_words`, the geometric mean of the two counts, which stops a common word's rare relatives from dragging it
    along.
    """
    firsts, seconds = np.repeat(np.arange(links.shape[0]), np.diff(links.indptr)), links.indices
    counts = text.counts[firsts], text.counts[seconds]
    seen = np.sqrt(counts[0]) * np.sqrt(counts[1]) if both_words else np.minimum(*counts)
    text_weight = seen / (seen + _HALF_EVIDENCE)
    factors = text_weight * gate(paired_dots(text.rows, firsts, text.rows, seconds)) + 1 - text_weight
    return csr_array((links.data * factors.astype(np.float32), links.indices, links.indptr), links.shape)


def _reweight_by_senses(links: LinkMatrices, senses: Senses, judged: csr_array) -> LinkMatrices:
    """Rescale the links from the new sense weights `judged`, which replace `senses.words`.

    A link changes in proportion to the two senses that it joins, and a definition in proportion to its one sense.
    """
    joined = senses.near + senses.opposite
    joined = joined + joined.T + eye_array(joined.shape[0], dtype=np.float32)
    before, after = (words.T @ joined @ words for words in (senses.words, judged))
    factors = after.multiply(before.power(-1))
    # The mask removes held-out pairs, and antonyms that occur in a word's definition.
    defined = (judged.T @ senses.defining).multiply(links.defined > 0)
    return LinkMatrices(links.related.multiply(factors), links.opposed.multiply(factors), defined)


def _leave_one_out_cosines(words: csr_array, described: csr_array, rows: np.ndarray) -> np.ndarray:
    """Return, for each stored entry of the sense-by-word matrix `words`, the cosine of that word with that sense.

    A sense's vector is its row of `described @ rows`, less the word's own contribution.
    """
    senses, members = np.repeat(np.arange(words.shape[0]), np.diff(words.indptr)), words.indices
    sums, own = weighted_sums(described, rows), described[senses, members]
    dots = paired_dots(sums, senses, rows, members)
    squares = np.einsum("ij,ij->i", sums, sums)[senses] - 2 * own * dots + own**2
    return np.asarray((dots - own) / np.sqrt(np.maximum(squares, 1e-3)))
