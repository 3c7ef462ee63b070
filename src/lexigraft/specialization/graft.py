"""Grafting: the text's vectors take in spelling, forms, definitions and links, and the text chooses among senses."""

import logging

import numpy as np

from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.specialization.contrast import contrasted
from lexigraft.specialization.graft_settings import GraftSettings
from lexigraft.specialization.graph import lexicon_graph
from lexigraft.specialization.inflections import regularized
from lexigraft.specialization.smoothing import averaging, bound, gated, pulled, scaled
from lexigraft.specialization.spaces import joined, normalize, whitened, with_first_part
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.spelling import FittedSpelling
from lexigraft.vectors.vectors import Vectors, require_finite, unit_length

log = logging.getLogger(__name__)

# The widths of the gates: a link must agree with the text more closely than a defining word.
_LINK_GATE, _DEFINITION_GATE, _FORM_GATE = 0.05, 0.1, 0.05
# A word that was seen this often takes half as much from its spelling as an unseen one.
_SPELT_COUNT = 100
_FIRST_WHITENING = 0.5
# A form that a lexicon lists, such as `building`, has a meaning of its own.
_SHARE_OF_A_LISTED_FORM = 0.3


class Graft:
    def __init__(self, settings: GraftSettings, vocabulary: Vocabulary, knowledge: Knowledge) -> None:
        self.settings, self._vocabulary, self._counts = settings, vocabulary, vocabulary.frequencies
        self.lexicons = knowledge.beside_wordnet(settings.wordnet, vocabulary).lexicons
        self._graph = lexicon_graph(self.lexicons, vocabulary, knowledge.language, settings.sense_power)

    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        original, width = vectors.rows(slice(None)), vectors.partition
        require_finite(vectors.words, original, "The vectors cannot be grafted")
        self._announce()
        moved = self._moved(original[:, :width], seed)
        if width:
            moved = with_first_part(original, moved)
        moved[~original.any(axis=1)] = 0
        return vectors.with_matrix(moved, partition=width)

    def _moved(self, original: np.ndarray, seed: int) -> np.ndarray:
        settings, graph, counts = self.settings, self._graph, self._counts
        rows = whitened(unit_length(original), _FIRST_WHITENING * settings.whiten)
        related, defined, forms = graph.related, graph.defined, graph.forms
        if settings.gate:
            related = gated(related, rows, counts, _LINK_GATE)
            defined = gated(defined, rows, counts, _DEFINITION_GATE)
            forms = gated(forms, rows, counts, _FORM_GATE).minimum(1)
        if settings.spelling:
            self._add_spelling(rows)
        weights = np.log1p(counts).astype(np.float32)
        rows = pulled(rows, scaled(settings.forms / weights, scaled(weights, forms.T).T), rows)
        pull = settings.definitions * (averaging(defined) + averaging(defined.T))
        pull += settings.links * averaging(related)
        # A second round reaches the words that define the defining words.
        rows = pulled(rows, pull, pulled(rows, pull, rows), in_place=True)
        rows = whitened(rows, settings.whiten)
        if settings.contrast and related.nnz:
            sharp = contrasted(rows, related, graph.opposed, settings.passes, seed)
            rows = normalize(joined(rows, sharp, 1 - settings.contrast, out=sharp))
        if settings.endings and forms.nnz:
            listed = graph.defined.sum(axis=1) + graph.related.sum(axis=1) > 0
            shares = settings.endings * np.where(listed, _SHARE_OF_A_LISTED_FORM, 1)
            rows = regularized(rows, forms, self._vocabulary.words, shares)
        return bound(rows, graph.trusted, counts, settings.trust) if graph.trusted.nnz else rows

    def _add_spelling(self, rows: np.ndarray) -> None:
        spelt = FittedSpelling(self._vocabulary).respelt(rows)
        spelt *= (self.settings.spelling / (1 + self._counts[: len(spelt), None] / _SPELT_COUNT)).astype(np.float32)
        rows[: len(spelt)] += spelt
        normalize(rows)

    def _announce(self) -> None:
        graph = self._graph
        matrices = graph.related + graph.opposed, graph.defined, graph.forms
        linked, defined, inflected = (f"{np.count_nonzero(np.diff(each.indptr)):,}" for each in matrices)
        log.info(
            "Grafting: of %s words, %s have links, %s definitions and %s inflected forms.",
            f"{len(self._counts):,}", linked, defined, inflected,
        )  # fmt: skip
