"""Finding the documents that answer each query, in each way of searching, with and without a glossary."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexigraft.errors import LexigraftError
from lexigraft.evaluation.items import seeded_sample
from lexigraft.evaluation.judged_queries import read_judged_queries
from lexigraft.evaluation.question_sheets import QuestionSheet, read_question_sheet
from lexigraft.evaluation.task import Task, TaskData, as_sample
from lexigraft.io.file_options import table_path
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.retrieval import By
from lexigraft.retrieval.bm25 import with_feedback
from lexigraft.retrieval.collection import Collection
from lexigraft.retrieval.encoder import Encoder, encoder_name, open_encoder
from lexigraft.retrieval.index import Index, build
from lexigraft.retrieval.keys import KeyReader
from lexigraft.retrieval.opening import index_for, search_settings
from lexigraft.retrieval.passage_vectors import PassageVectors, StemVectors
from lexigraft.retrieval.passages import Document, all_passages, column_of, documents_in
from lexigraft.retrieval.ranking import Scored, ranked, with_any_score
from lexigraft.retrieval.segments import Model, Segment, Segments
from lexigraft.runs.run import Run
from lexigraft.scores.differences import mark_of
from lexigraft.scores.row import FEWEST_ITEMS, ItemScores, Row, mean_of
from lexigraft.scores.statistics import bootstrap_interval
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.vectors.vectors import Vectors

METRICS = ("ndcg10", "map", "recall100")
_DEPTH = 1000
_WITH_GLOSSARY = "_synonyms"


def measures(ranked: Sequence[str], grades: Mapping[str, float]) -> tuple[float, float, float]:
    """Return nDCG@10, average precision and recall@100, as trec_eval has them. `grades` has the relevant documents."""
    gains = np.array([grades.get(id, 0) for id in ranked], float)
    ideal, discounts = np.sort(list(grades.values()))[::-1][:10], 1 / np.log2(np.arange(2, 12))
    ndcg = gains[:10] @ discounts[: len(gains)] / (ideal @ discounts[: len(ideal)])
    ranks = np.flatnonzero(gains) + 1
    precision = (np.arange(1, len(ranks) + 1) / ranks).sum() / len(grades)
    return float(ndcg), float(precision), np.count_nonzero(ranks <= 100) / len(grades)


class _Trial(NamedTuple):
    """Queries with their documents' `grades`, and the indexes without and with a glossary.

    A query is never answered with the document that has its own id, as in BEIR.
    """

    queries: list[str]
    grades: list[dict[str, float]]
    own_ids: list[str | None]
    plain: Index
    with_glossary: Index | None


class _FixedDocuments:
    """Documents that are searched with any vectors as those are. What needs no vectors is indexed once."""

    def __init__(self, documents: list[Document], language: str, lexicons: list[Lexicon]) -> None:
        self.documents, self._reader, self._lexicons = documents, KeyReader(Tokenizer(language)), lexicons

    def indexes(self, vectors: Vectors, queries: list[str]) -> tuple[Index, Index | None]:
        collection, reader = self._collection, self._reader
        words = [word for word, _ in collection.words.most_common()]
        words += [word for query in queries for word in reader.tokenizer.words(query) if word not in collection.words]
        table = StemVectors.of(vectors, reader.stems, words)
        segments = Segments([self._segment._replace(vectors=PassageVectors.of(table, collection, False))], [[]])
        plain = Index(Model.of(reader, table, []), segments)
        return plain, Index(Model.of(reader, table, self._lexicons), segments) if self._lexicons else None

    @cached_property
    def _collection(self) -> Collection:
        return Collection(all_passages(self.documents), self._reader)

    @cached_property
    def _segment(self) -> Segment:
        return Segment.of(self.documents, self._collection, StemVectors([], np.zeros((0, 1))), clustered=False)


def retrieval_tasks(data: TaskData) -> Iterator[Task]:
    lexicons = [data.lexicon] if data.settings.retrieval and data.settings.lexicon else []
    for given in data.settings.retrieval:
        make = _of_collection if table_path(given).is_dir() else _of_sheet
        name, size, trial = make(given, data, lexicons)
        encoder = open_encoder(encoder_name(data.encoder, data.language)) if data.encoder else None
        yield Task(f"retrieval/{name}", _Scorer(name, trial, encoder, data.settings.seed).score, size)


def _of_collection(given: str, data: TaskData, lexicons: list[Lexicon]) -> tuple[str, int, Callable[[Vectors], _Trial]]:
    judged = read_judged_queries(given, data.settings.encoding)
    fixed = _FixedDocuments(judged.documents, data.language, lexicons)
    # Where queries and documents are both numbered, an id in common does not make the document a copy of the query.
    texts = {each.id: " ".join(part.text for part in each.passages).split() for each in judged.documents}
    own_ids = [
        id if id in texts and id not in grades and _overlap(query.split(), texts[id]) > 0.5 else None
        for id, query, grades in zip(judged.query_ids, judged.queries, judged.grades)
    ]

    def trial(vectors: Vectors) -> _Trial:
        return _Trial(judged.queries, judged.grades, own_ids, *fixed.indexes(vectors, judged.queries))

    return judged.name, len(judged.queries), trial


def _overlap(query: list[str], document: list[str]) -> float:
    return len(set(query) & set(document)) / max(1, len(set(query) | set(document)))


def _of_sheet(given: str, data: TaskData, lexicons: list[Lexicon]) -> tuple[str, int, Callable[[Vectors], _Trial]]:
    sheet = read_question_sheet(given, data.settings.encoding)
    fixed = None
    if data.in_training and data.corpus:
        fixed = _FixedDocuments(list(documents_in(data.corpus.documents)), data.language, lexicons)
        _judged(sheet, [each.id for each in fixed.documents], [each.columns for each in fixed.documents])

    def trial(vectors: Vectors) -> _Trial:
        if fixed:
            plain, with_glossary = fixed.indexes(vectors, [each.text for each in sheet.questions])
        elif data.corpus or Run.of(vectors):
            plain, with_glossary = _own_indexes(vectors, data, lexicons)
        else:
            raise LexigraftError(f"The questions of {sheet.file} need documents. Evaluate a run, or name the --corpus.")
        documents = [plain.segments.record(number) for number in np.flatnonzero(plain.segments.present).tolist()]
        judged = _judged(sheet, [each.id for each in documents], [json.loads(each.columns) for each in documents])
        return _Trial(list(judged), list(judged.values()), [None] * len(judged), plain, with_glossary)

    return sheet.name, len({each.text for each in sheet.questions}), trial


def _judged(sheet: QuestionSheet, ids: list[str], columns: list[Mapping[str, str]]) -> dict[str, dict[str, float]]:
    return sheet.judged(ids, [column_of(each, "title") for each in columns])


def _own_indexes(vectors: Vectors, data: TaskData, lexicons: list[Lexicon]) -> tuple[Index, Index | None]:
    """Return the very index that `search` uses, and beside it one with the glossaries taken out, or put in."""
    index, run = index_for(vectors, data.corpus), Run.of(vectors)
    settings, own = search_settings(run)
    if not (own or lexicons):
        return index, None

    def rebuilt(start: Vectors, glossaries: list[Lexicon]) -> Index:
        model, segment = build(index.segments.read(), start, glossaries, settings)
        return Index(model, Segments([segment], [[]]), encodings=index.encodings)

    # A run's glossary has shaped its vectors too, so those from the text alone are fitted in their place.
    plain = rebuilt(run.text_vectors, []) if run and own else index
    return plain, rebuilt(vectors, [*own, *lexicons]) if lexicons else index


class _Scorer(NamedTuple):
    name: str
    trial: Callable[[Vectors], _Trial]
    encoder: Encoder | None
    seed: int

    def score(self, vectors: Vectors, sample: int | None) -> list[Row]:
        trial = self.trial(vectors)
        asked = seeded_sample(len(trial.queries), sample, self.seed)
        found = self._measure(trial, trial.plain, asked.tolist(), "")
        if trial.with_glossary:
            found |= self._measure(trial, trial.with_glossary, asked.tolist(), _WITH_GLOSSARY)
        return as_sample(list(self._rows(found, asked, len(trial.queries))), sample, len(trial.queries))

    def _measure(self, trial: _Trial, index: Index, asked: list[int], suffix: str) -> dict[str, np.ndarray]:
        """Return the measures of each query, for each way of searching."""
        segments, found = index.segments, dict[str, list[tuple[float, ...]]]()
        ids, queries = segments.values("id"), [index.reader.read(trial.queries[number]) for number in asked]
        ways: dict[str, By] = {"bm25": "words", "vectors": "vectors", "hybrid": "hybrid"}
        owner_ids = np.array(ids, object)[segments.owners]
        for number, query, encoded in zip(asked, queries, index.encoded(queries, self.encoder)):
            allowed = segments.alive if trial.own_ids[number] is None else owner_ids != trial.own_ids[number]
            rankings = {name: ranked(query, segments, by, _DEPTH, allowed) for name, by in ways.items()}
            if self.encoder:
                rankings["hybrid_encoder"] = ranked(query, segments, "hybrid", _DEPTH, allowed, encoded)
            if self.encoder and not suffix:
                rankings["encoder"] = ranked(query, segments, "encoder", _DEPTH, allowed, encoded)
            if not suffix:
                rankings["bm25_rm3"] = with_any_score(with_feedback(query, index.reader, segments, allowed))
            for name, scored in rankings.items():
                found.setdefault(name + suffix, []).append(
                    measures(_ids_in(scored, segments, ids), trial.grades[number])
                )
        return {name: np.array(each) for name, each in found.items()}

    def _rows(self, found: dict[str, np.ndarray], asked: np.ndarray, total: int) -> Iterator[Row]:
        """Yield each score, and its gain over BM25. Only those that depend on the vectors keep their evidence."""

        def mean(metric: str, values: np.ndarray, compared: bool = False) -> Row:
            low, high = bootstrap_interval(lambda picks: values[picks].mean(axis=-1), len(values), self.seed)
            row = Row("retrieval", self.name, metric, float(values.mean()), len(asked), total, low, high)
            return replace(row, evidence=ItemScores(asked, values, values, mean_of)) if compared else row

        def gain(name: str, control: str, subject: str) -> str:
            change = mean("", found[name][:, 0] - found[control][:, 0])
            if len(asked) < FEWEST_ITEMS:
                return f"{subject} by {change.value:+.3f}, on too few questions to tell it from chance"
            verdict = f"{mark}, beyond chance" if (mark := mark_of(change)) else "not beyond chance"
            return f"{subject} by {change.value:+.3f} [{change.low:+.3f}, {change.high:+.3f}]: {verdict}"

        suffix = _WITH_GLOSSARY * (f"hybrid{_WITH_GLOSSARY}" in found)
        comparisons = {
            "hybrid": ("bm25", "beside BM25 alone, the default search changes nDCG@10"),
            f"hybrid{_WITH_GLOSSARY}": ("hybrid", "the glossary changes the default search's nDCG@10"),
            f"hybrid_encoder{suffix}": (f"hybrid{suffix}", "the encoder changes the default search's nDCG@10"),
        }
        for place, metric in enumerate(METRICS):
            for name, values in found.items():
                row = mean(f"{metric}_{name}", values[:, place], name.startswith(("vectors", "hybrid")))
                yield replace(row, note=gain(name, *comparisons[name])) if name in comparisons and not place else row
            for name in (name for name in found if name != "bm25"):
                yield mean(f"{metric}_{name}_minus_bm25", found[name][:, place] - found["bm25"][:, place])


def _ids_in(scored: Scored, segments: Segments, ids: list[str]) -> list[str]:
    best = scored.best_of_each_document(segments.owners, _DEPTH)
    return list(dict.fromkeys(ids[number] for number in segments.owners[best.passages].tolist()))
