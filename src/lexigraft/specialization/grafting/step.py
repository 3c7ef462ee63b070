"""The graft, as a list of its stages."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from lexigraft.console import log, progress
from lexigraft.kernels.sparse_rows import CompiledRowSums
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.specialization.grafting import stages
from lexigraft.specialization.grafting.contrast import with_contrast
from lexigraft.specialization.grafting.graph import Graph, lexicon_graph
from lexigraft.specialization.grafting.judging import Judged, Text, judge
from lexigraft.specialization.grafting.settings import GraftSettings
from lexigraft.specialization.spaces import require_narrow, row_blocks, whitened, with_first_part
from lexigraft.specialization.step import Entries, Step
from lexigraft.text.keyness import field_membership
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.spelling import FittedSpelling
from lexigraft.vectors.vectors import Vectors, require_finite, unit_length

# The text is judged in a space that is whitened half as much as the result.
_SHARE_OF_FIRST_WHITENING = 0.5


class Graft(Step):
    """Adds what some lexicons know to vectors of this vocabulary.

    After `apply`, `set_aside` has the rows of the words that a general lexicon seemed not to describe.
    """

    def __init__(self, settings: GraftSettings, vocabulary: Vocabulary, knowledge: Knowledge) -> None:
        self.settings, self._vocabulary, self._language = settings, vocabulary, knowledge.language
        self.lexicons = knowledge.beside_wordnet(settings.wordnet, vocabulary).lexicons
        self.set_aside = np.zeros(0, np.int64)
        self._moved: list[np.ndarray] = []

    @cached_property
    def _graph(self) -> Graph:
        return lexicon_graph(self.lexicons, self._vocabulary, self._language, self.settings.sense_power)

    @cached_property
    def _membership(self) -> np.ndarray:
        is_needed = self.settings.keyness and any(each.general for each in self.lexicons)
        return field_membership(self._vocabulary, self._language) if is_needed else np.zeros(len(self._vocabulary))

    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        require_narrow(vectors.dim, "graft")
        original, width = vectors.rows(slice(None)), vectors.partition
        for words, block in vectors.blocks():
            require_finite(words, block, "The vectors cannot be grafted")
        _announce(self._graph)
        with progress("Grafting", 1) as advance:
            rows = np.empty(original[:, :width].shape, np.float32)
            for part in row_blocks(len(rows)):
                rows[part] = unit_length(original[part, :width])
            whitened(rows, _SHARE_OF_FIRST_WHITENING * self.settings.whiten, out=rows)
            advance(0.15)
            judged = judge(self._graph, Text(rows, self._vocabulary.frequencies), self._membership, self.settings)
            self.set_aside, self._moved = judged.set_aside, judged.moved
            advance(0.3)
            moved = self._through_stages(rows, judged, seed, advance)
        if width:
            moved = with_first_part(original, moved)
        moved[~original.any(axis=1)] = 0
        return vectors.with_matrix(moved, partition=width)

    def entries(self, vocabulary: Vocabulary) -> list[Entries]:
        """Say for each lexicon which words it has entries for. An inflected form has its lemma's entry."""
        listed = [part.links.lists for part in self._graph.parts]
        return [Entries(own | (self._graph.forms.T @ own > 0), moved) for own, moved in zip(listed, self._moved)]

    def _through_stages(
        self, rows: np.ndarray, judged: Judged, seed: int, advance: Callable[[float], None]
    ) -> np.ndarray:
        settings, vocabulary, links = self.settings, self._vocabulary, judged.links
        if settings.spelling:
            spelling = FittedSpelling(vocabulary, CompiledRowSums)
            spelt = stages.with_spelling(rows, spelling, vocabulary.frequencies, settings.spelling)
            rows[: len(spelt)] = spelt
        rows = stages.with_forms(rows, judged.forms, vocabulary.frequencies, settings.forms)
        drawing = links._replace(related=links.related + judged.borne_out) if judged.borne_out.nnz else links
        rows = stages.smoothed(rows, drawing, settings.definitions * judged.by_definitions, settings.links)
        advance(0.45)
        rows = whitened(rows, settings.whiten, out=rows)
        advance(0.6)
        rows = with_contrast(rows, links, settings.contrast, settings.passes, seed)
        rows = stages.with_endings(rows, judged.forms, vocabulary.words, self._graph.listed, settings.endings)
        return stages.with_trust(rows, self._graph.trusted, vocabulary.frequencies, settings.trust)


def _announce(graph: Graph) -> None:
    links = graph.links
    matrices = links.related + links.opposed, links.defined, graph.forms
    linked, defined, inflected = (f"{np.count_nonzero(np.diff(each.indptr)):,}" for each in matrices)
    log.info(
        "Grafting: of %s words, %s have links, %s definitions and %s inflected forms.",
        f"{graph.forms.shape[0]:,}", linked, defined, inflected,
    )  # fmt: skip
