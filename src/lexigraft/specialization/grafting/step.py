"""The `graft` step, which runs the grafting stages in order."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from lexigraft.console import log, progress
from lexigraft.kernels.sparse_rows import CompiledRowSums
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.specialization.grafting import stages
from lexigraft.specialization.grafting.contrast import with_contrast
from lexigraft.specialization.grafting.graph import Graph, lexicon_graph
from lexigraft.specialization.grafting.judging import TextEvidence, WeightedLinks, weight_links
from lexigraft.specialization.grafting.settings import GraftSettings
from lexigraft.specialization.spaces import replace_first_columns, require_narrow, row_blocks, whiten_rows
from lexigraft.specialization.step import EntryMasks, Step
from lexigraft.text.keyness import field_membership
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.spelling import FittedSpelling
from lexigraft.vectors.vectors import Vectors, require_finite, unit_length

# Links are weighted in a space that is whitened half as much as the result.
_SHARE_OF_FIRST_WHITENING = 0.5


class Graft(Step):
    """The `graft` step, which adds lexicons' links, definitions and forms to the vectors of one vocabulary.

    After `apply`, `set_aside` has the rows of the words whose use in the text does not match a general lexicon.
    """

    def __init__(self, settings: GraftSettings, vocabulary: Vocabulary, knowledge: Knowledge) -> None:
        """Load the lexicons, adding WordNet if `settings.wordnet` calls for it."""
        self.settings, self._vocabulary, self._language = settings, vocabulary, knowledge.language
        self.lexicons = knowledge.add_wordnet(settings.wordnet, vocabulary).lexicons
        self.set_aside = np.zeros(0, np.int64)
        self._moved: list[np.ndarray] = []

    @cached_property
    def _graph(self) -> Graph:
        """Build the lexicons' link matrices over the vocabulary, on first use."""
        return lexicon_graph(self.lexicons, self._vocabulary, self._language, self.settings.sense_power)

    @cached_property
    def _membership(self) -> np.ndarray:
        """Score how surely each word is specific to the text's domain.

        All scores are 0 if `keyness` is off or no lexicon is general.
        """
        is_needed = self.settings.keyness and any(each.general for each in self.lexicons)
        return field_membership(self._vocabulary, self._language) if is_needed else np.zeros(len(self._vocabulary))

    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        """Weight the lexicons' links by the text's vectors, run the grafting stages, and return new vectors.

        Zero vectors stay zero. If the vectors have a partition, only its columns change.
        """
        require_narrow(vectors.dim, "graft")
        original, width = vectors.rows(slice(None)), vectors.partition
        for words, block in vectors.blocks():
            require_finite(words, block, "The vectors cannot be grafted")
        _log_coverage(self._graph)
        with progress("Grafting", 1) as advance:
            rows = np.empty(original[:, :width].shape, np.float32)
            for part in row_blocks(len(rows)):
                rows[part] = unit_length(original[part, :width])
            whiten_rows(rows, _SHARE_OF_FIRST_WHITENING * self.settings.whiten, out=rows)
            advance(0.15)
            judged = weight_links(
                self._graph, TextEvidence(rows, self._vocabulary.frequencies), self._membership, self.settings
            )
            self.set_aside, self._moved = judged.set_aside, judged.moved
            advance(0.3)
            moved = self._run_stages(rows, judged, seed, advance)
        if width:
            moved = replace_first_columns(original, moved)
        moved[~original.any(axis=1)] = 0
        return vectors.with_matrix(moved, partition=width)

    def entries(self, vocabulary: Vocabulary) -> list[EntryMasks]:
        """Return, for each lexicon, masks of the words that it lists and that were used.

        An inflected form counts as listed if its lemma is.
        """
        listed = [part.links.has_entry for part in self._graph.parts]
        return [EntryMasks(own | (self._graph.forms.T @ own > 0), moved) for own, moved in zip(listed, self._moved)]

    def _run_stages(
        self, rows: np.ndarray, judged: WeightedLinks, seed: int, advance: Callable[[float], None]
    ) -> np.ndarray:
        """Run the stages on the unit rows, which may be overwritten, and return the result.

        The order is spelling, forms, smoothing, whitening, contrast, endings and trusted synonyms. `advance` reports
        progress.
        """
        settings, vocabulary, links = self.settings, self._vocabulary, judged.links
        if settings.spelling:
            spelling = FittedSpelling(vocabulary, CompiledRowSums)
            spelt = stages.with_spelling(rows, spelling, vocabulary.frequencies, settings.spelling)
            rows[: len(spelt)] = spelt
        rows = stages.with_forms(rows, judged.forms, vocabulary.frequencies, settings.forms)
        drawing = links._replace(related=links.related + judged.domain_links) if judged.domain_links.nnz else links
        rows = stages.smooth_rows(rows, drawing, settings.definitions * judged.by_definitions, settings.links)
        advance(0.45)
        rows = whiten_rows(rows, settings.whiten, out=rows)
        advance(0.6)
        rows = with_contrast(rows, links, settings.contrast, settings.passes, seed)
        rows = stages.with_endings(rows, judged.forms, vocabulary.words, self._graph.listed, settings.endings)
        return stages.with_trust(rows, self._graph.trusted, vocabulary.frequencies, settings.trust)


def _log_coverage(graph: Graph) -> None:
    """Log how many words have links, definitions and inflected forms."""
    links = graph.links
    matrices = links.related + links.opposed, links.defined, graph.forms
    linked, defined, inflected = (f"{np.count_nonzero(np.diff(each.indptr)):,}" for each in matrices)
    log.info(
        "Adjusting the vectors. Of %s words, %s have links in a lexicon, %s definitions and %s inflected forms.",
        f"{graph.forms.shape[0]:,}", linked, defined, inflected,
    )  # fmt: skip
