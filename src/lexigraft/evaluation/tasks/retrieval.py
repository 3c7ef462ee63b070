"""Finding the documents that people judged relevant, with BM25 beside the vectors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from lexigraft.evaluation.items import seeded_sample
from lexigraft.evaluation.judged_queries import JudgedQueries, read_judged_queries
from lexigraft.evaluation.task import Task, TaskData, as_sample
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.retrieval.bm25 import Bm25
from lexigraft.retrieval.collection import Collection, passages_of
from lexigraft.retrieval.passage_vectors import PassageVectors
from lexigraft.retrieval.ranking import Scored, by_both, by_vectors, by_words
from lexigraft.retrieval.synonyms import variants_in
from lexigraft.scores.row import Evidence, Row, mean_of
from lexigraft.scores.statistics import bootstrap_interval
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.vectors.vectors import Vectors, unit_length

METRICS = ("ndcg10", "map", "recall100")
_DEPTH = 1000


def measures(ranked: Sequence[str], grades: Mapping[str, float]) -> tuple[float, float, float]:
    """nDCG@10, average precision and recall@100, as trec_eval has them. `grades` has the relevant documents."""
    gains = np.array([grades.get(id, 0) for id in ranked], float)
    ideal, discounts = np.sort(list(grades.values()))[::-1][:10], 1 / np.log2(np.arange(2, 12))
    ndcg = gains[:10] @ discounts[: len(gains)] / (ideal @ discounts[: len(ideal)])
    ranks = np.flatnonzero(gains) + 1
    precision = (np.arange(1, len(ranks) + 1) / ranks).sum() / len(grades)
    return float(ndcg), float(precision), np.count_nonzero(ranks <= 100) / len(grades)


class Retrieval:
    """One test collection. What needs no vectors is computed once."""

    def __init__(self, judged: JudgedQueries, tokenizer: Tokenizer, lexicons: list[Lexicon], seed: int) -> None:
        self._judged, self._tokenizer, self._lexicons, self._seed = judged, tokenizer, lexicons, seed
        self._by_words: dict[tuple[str, int], tuple[float, ...]] = {}

    def score(self, vectors: Vectors, sample: int | None) -> list[Row]:
        judged, collection = self._judged, self._collection
        asked = seeded_sample(len(judged.queries), sample, self._seed).tolist()
        passages = PassageVectors.of(vectors, passages_of(judged.documents), len(collection), clustered=False)
        queries = dict(zip(asked, unit_length(vectors.encode([judged.queries[query] for query in asked]))))
        stems = {query: collection.reader.stems.in_text(judged.queries[query]) for query in asked}
        baselines: dict[str, Callable[[int], Scored]] = {
            "bm25": lambda query: by_words(self._bm25.scores(stems[query])),
            "bm25_rm3": lambda query: by_words(self._bm25.with_feedback(stems[query], collection.counts)),
        }
        if self._lexicons:
            baselines["bm25_synonyms"] = lambda query: by_words(self._with_synonyms.scores(stems[query]))
        found = {
            "vectors": [self._measured(query, by_vectors(queries[query], passages, _DEPTH)) for query in asked],
            "hybrid": [
                self._measured(query, by_both(self._bm25.scores(stems[query]), queries[query], passages, _DEPTH))
                for query in asked
            ],
        }
        for name, rank in baselines.items():
            new = [query for query in asked if (name, query) not in self._by_words]
            self._by_words |= {(name, query): self._measured(query, rank(query)) for query in new}
            found[name] = [self._by_words[name, query] for query in asked]
        rows = self._rows({name: np.array(each) for name, each in found.items()}, np.array(asked))
        return as_sample(list(rows), sample, len(judged.queries))

    @cached_property
    def _collection(self) -> Collection:
        return Collection(passages_of(self._judged.documents), self._tokenizer)

    @cached_property
    def _bm25(self) -> Bm25:
        return Bm25.of(self._collection)

    @cached_property
    def _with_synonyms(self) -> Bm25:
        return Bm25.of(self._collection, variants_in(self._collection, self._lexicons))

    def _measured(self, query: int, scored: Scored) -> tuple[float, ...]:
        owners = self._collection.owners
        documents = owners[scored.best_of_each_document(owners, _DEPTH).passages].tolist()
        return measures([self._judged.documents[number].id for number in documents], self._judged.grades[query])

    def _rows(self, found: dict[str, np.ndarray], asked: np.ndarray) -> Iterator[Row]:
        """Only the scores that depend on the vectors keep their evidence, for comparing two sets."""
        for place, metric in enumerate(METRICS):
            for name, values in found.items():
                row = self._mean(f"{metric}_{name}", values[:, place], asked)
                yield replace(row, evidence=None) if name.startswith("bm25") else row
            for name in (name for name in found if name != "bm25"):
                gains = found[name][:, place] - found["bm25"][:, place]
                yield replace(self._mean(f"{metric}_{name}_minus_bm25", gains, asked), evidence=None)

    def _mean(self, metric: str, values: np.ndarray, asked: np.ndarray) -> Row:
        low, high = bootstrap_interval(lambda picks: values[picks].mean(axis=-1), len(values), self._seed)
        counts, evidence = (len(asked), len(self._judged.queries)), Evidence(asked, values, values, mean_of)
        return Row("retrieval", self._judged.name, metric, float(values.mean()), *counts, low, high, evidence=evidence)


def retrieval_tasks(data: TaskData) -> Iterator[Task]:
    settings = data.settings
    for folder in settings.retrieval:
        judged = read_judged_queries(folder, settings.encoding)
        lexicons = [data.lexicon] if settings.lexicon else []
        retrieval = Retrieval(judged, Tokenizer(data.language), lexicons, settings.seed)
        yield Task(f"retrieval/{judged.name}", retrieval.score, len(judged.queries))
