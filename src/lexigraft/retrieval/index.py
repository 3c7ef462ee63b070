"""Building a search index in memory, and answering queries with it."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import compress
from pathlib import Path

import numpy as np

from lexigraft.console import pluralize
from lexigraft.groups.grouping import documents_meeting
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.retrieval import By
from lexigraft.retrieval.collection import Collection
from lexigraft.retrieval.confidence import GOOD_MATCH, confidence
from lexigraft.retrieval.encoder import Encoder
from lexigraft.retrieval.hits import Hits, HitWriter
from lexigraft.retrieval.keys import KeyReader
from lexigraft.retrieval.passage_vectors import StemVectors
from lexigraft.retrieval.passages import Document, all_passages
from lexigraft.retrieval.query import Query, QueryReader
from lexigraft.retrieval.ranking import Embeddings, ScoredPassages, score_passages
from lexigraft.retrieval.segments import Model, Segment, Segments
from lexigraft.specialization.step import SearchSettings
from lexigraft.vectors.nearest import top_indices
from lexigraft.vectors.vectors import Vectors

_PASSAGES_JUDGED = 10
# A document's further passages are listed only if they have this share of the score of its best.
_SHARE_OF_THE_BEST = 0.3
_FILES_NAMED = 3
# Only these kinds of file are reported when they give no text. Nobody expects text from a picture.
_DOCUMENT_FILE = re.compile(
    r"(?i).*\.(pdf|docx?|odt|rtf|epub|pptx?|xlsx?|x?html?|txt|md|eml|msg|mbox|[ct]sv|jsonl?|zip|gz)"
)


def build(
    documents: Sequence[Document], vectors: Vectors, lexicons: list[Lexicon], fit: SearchSettings | None
) -> tuple[Model, Segment]:
    """Index documents, and return the model and one segment. With settings in `fit`, first fit the vectors to them."""
    reader = KeyReader(vectors.tokenizer)
    collection = Collection(all_passages(documents), reader)
    if fit:
        from lexigraft.retrieval.fitting import fit_to

        vectors = fit_to(collection, vectors, lexicons, fit, 0)
    model = Model.of(reader, StemVectors.of(vectors, reader.stems), lexicons)
    return model, Segment.of(documents, collection, model.vectors)


class Index:
    """A searchable index, made of a model and its segments.

    Args:
        paths: The path of each source file, by its name in the index.
        encodings: Returns the folder in which an encoder's embeddings are cached, or None for no cache.
    """

    def __init__(
        self,
        model: Model,
        segments: Segments,
        paths: Mapping[str, str] | None = None,
        encodings: Callable[[], Path | None] = lambda: None,
    ) -> None:
        self.model, self.segments, self.reader = model, segments, QueryReader(model, segments)
        self._paths, self.encodings = paths or {}, encodings
        self._cached_filter, self._cached_embeddings = (
            lru_cache(8)(self._passages_meeting),
            lru_cache(1)(self._encode_passages),
        )

    def search(
        self, queries: Sequence[str], topn: int, by: By, where: Sequence[str], passages: int, encoder: Encoder | None
    ) -> list[Hits]:
        """Return the hits of each query: up to `passages` passages from each of the `topn` best documents.

        `by` chooses the ranking, and `where` has conditions on the documents' columns.
        """
        allowed = self._cached_filter(tuple(where)) if where else self.segments.alive
        read, found = list(map(self.reader.read, queries)), []
        for typed, query, encoded in zip(queries, read, self.encoded(read, encoder)):
            if query.lacks_words and (unread := self._unread_files):
                named = ", ".join(unread[:_FILES_NAMED]) + " and others" * (len(unread) > _FILES_NAMED)
                query.notes.append(f"No text could be read from {pluralize(len(unread), 'file')}: {named}.")
            scored = score_passages(query, self.segments, by, topn * passages, allowed, encoded)
            found.append(self._hits(typed, query, scored, topn, passages, encoded))
        return found

    def encoded(self, queries: Sequence[Query], encoder: Encoder | None) -> Iterator[Embeddings | None]:
        """Yield each query's embedding with those of all passages, or None if there is no encoder or the query is
        empty.
        """
        if encoder is None or not queries:
            yield from (None for _ in queries)
            return
        rows, mean = self._cached_embeddings(encoder)
        for query, row in zip(queries, encoder.queries([each.text for each in queries])):
            yield Embeddings(rows, mean, row, encoder.unrelated) if query.clauses else None

    def _hits(
        self, typed: str, query: Query, scored: ScoredPassages, topn: int, passages: int, encoded: Embeddings | None
    ) -> Hits:
        """Turn scored passages into the hits of the `topn` best documents, with up to `passages` from each.

        Scores are rescaled so that the first hit's score is the confidence that the query is matched at all.
        """
        owners, best = self.segments.owners, scored.best_of_each_document(self.segments.owners, topn)
        if not len(best.passages):
            return Hits([], typed, True, query.notes)
        leaders = scored.passages[top_indices(scored.scores, _PASSAGES_JUDGED)]
        quality = confidence(query, leaders, encoded)
        listed = list(zip(best.passages.tolist(), best.scores.tolist()))
        if passages > 1:
            listed, documents = [], owners[scored.passages]
            for passage, score in zip(*best):
                own = scored.where(
                    (documents == owners[passage]) & (scored.scores >= min(score, _SHARE_OF_THE_BEST * score))
                )
                listed += zip(*(each.tolist() for each in own.where(top_indices(own.scores, passages))))
        writer = HitWriter(query, self.segments, self._paths, self.reader.keys.tokenizer.lower)
        scale, weak = quality / max(listed[0][1], 1e-9), quality < GOOD_MATCH
        return Hits(
            [writer.hit(each, max(score, 0.0) * scale, weak) for each, score in listed], typed, weak, query.notes
        )

    @cached_property
    def _unread_files(self) -> list[str]:
        """Return the names of the non-empty document files from which no document was indexed."""
        if len(self._paths) < 2:
            return []
        unread = self._paths.keys() - set(compress(self.segments.values("file"), self.segments.present))
        paths = {name: self._paths[name] for name in sorted(unread) if _DOCUMENT_FILE.fullmatch(name)}
        return [
            name.partition(":")[2] for name, path in paths.items() if os.path.isfile(path) and os.path.getsize(path)
        ]

    def _passages_meeting(self, where: tuple[str, ...]) -> np.ndarray:
        """Return a mask of the passages whose documents meet all the `where` conditions."""
        met = np.zeros(len(self.segments.present), bool)
        met[self.segments.present] = documents_meeting(self.segments.documents, where)
        return np.asarray(met[self.segments.owners])

    def _encode_passages(self, encoder: Encoder) -> tuple[np.ndarray, np.ndarray]:
        """Return the encoder's embedding of each passage, and their mean. Passages of removed documents get zeros."""
        present = self.segments.present[self.segments.owners]
        texts = [self.segments.passage(number).with_heading for number in np.flatnonzero(present).tolist()]
        found = encoder.passages(texts, self.encodings())
        rows = np.zeros((len(present), found.shape[1]), np.float32)
        rows[present] = found
        return rows, found.mean(axis=0)
