"""The retrieval task, which scores each search method on judged queries, with and without a glossary."""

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
from lexigraft.evaluation.task import Task, TaskData, add_sample_note
from lexigraft.io.file_options import table_path
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.retrieval import By
from lexigraft.retrieval.bm25 import rm3_scores
from lexigraft.retrieval.collection import Collection
from lexigraft.retrieval.encoder import Encoder, encoder_name, open_encoder
from lexigraft.retrieval.index import Index, build
from lexigraft.retrieval.keys import KeyReader
from lexigraft.retrieval.opening import index_for, search_settings
from lexigraft.retrieval.passage_vectors import PassageVectors, StemVectors
from lexigraft.retrieval.passages import Document, all_passages, column_of, documents_in
from lexigraft.retrieval.ranking import ScoredPassages, positive_scores, score_passages
from lexigraft.retrieval.segments import Model, Segment, Segments
from lexigraft.runs.run import Run
from lexigraft.scores.differences import change_verdict
from lexigraft.scores.row import FEWEST_ITEMS, ItemScores, Row, mean_of
from lexigraft.scores.statistics import bootstrap_interval
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.vectors.vectors import Vectors

METRICS = ("ndcg10", "map", "recall100")
_DEPTH = 1000
_WITH_GLOSSARY = "_synonyms"


def measures(ranking: Sequence[str], grades: Mapping[str, float]) -> tuple[float, float, float]:
    """Return one query's nDCG@10, average precision and recall@100, as trec_eval defines them.

    `ranking` has the document ids in order, and `grades` has the grade of each relevant document.
    """
    gains = np.array([grades.get(id, 0) for id in ranking], float)
    ideal, discounts = np.sort(list(grades.values()))[::-1][:10], 1 / np.log2(np.arange(2, 12))
    ndcg = gains[:10] @ discounts[: len(gains)] / (ideal @ discounts[: len(ideal)])
    ranks = np.flatnonzero(gains) + 1
    precision = (np.arange(1, len(ranks) + 1) / ranks).sum() / len(grades)
    return float(ndcg), float(precision), np.count_nonzero(ranks <= 100) / len(grades)


class _SearchTest(NamedTuple):
    """The inputs of a retrieval test: queries, their documents' `grades`, and the indexes without and with a glossary.

    `own_ids` has the id of any document that is a copy of the query. It is never returned as a hit, as in BEIR.
    """

    queries: list[str]
    grades: list[dict[str, float]]
    own_ids: list[str | None]
    plain: Index
    with_glossary: Index | None


class _FixedDocuments:
    """Documents to be searched with any vectors, without fitting those. What needs no vectors is indexed only once."""

    def __init__(self, documents: list[Document], language: str, lexicons: list[Lexicon]) -> None:
        self.documents, self._reader, self._lexicons = documents, KeyReader(Tokenizer(language)), lexicons

    def indexes(self, vectors: Vectors, queries: list[str]) -> tuple[Index, Index | None]:
        """Index the documents with these vectors, and return one index without and one with the glossary, or None."""
        collection, reader = self._collection, self._reader
        words = [word for word, _ in collection.words.most_common()]
        words += [word for query in queries for word in reader.tokenizer.words(query) if word not in collection.words]
        table = StemVectors.of(vectors, reader.stems, words)
        segments = Segments([self._segment._replace(vectors=PassageVectors.of(table, collection, False))], [[]])
        plain = Index(Model.of(reader, table, []), segments)
        return plain, Index(Model.of(reader, table, self._lexicons), segments) if self._lexicons else None

    @cached_property
    def _collection(self) -> Collection:
        """Tokenise the documents' passages."""
        return Collection(all_passages(self.documents), self._reader)

    @cached_property
    def _segment(self) -> Segment:
        """Index the documents once, with placeholder vectors that `indexes` replaces."""
        return Segment.of(self.documents, self._collection, StemVectors([], np.zeros((0, 1))), clustered=False)


def retrieval_tasks(data: TaskData) -> Iterator[Task]:
    """Yield a retrieval task for each test collection (a folder) or sheet of questions in the settings."""
    lexicons = [data.lexicon] if data.settings.retrieval and data.settings.lexicon else []
    for given in data.settings.retrieval:
        make = _load_collection if table_path(given).is_dir() else _load_sheet
        name, size, make_test = make(given, data, lexicons)
        encoder = open_encoder(encoder_name(data.encoder, data.language)) if data.encoder else None
        yield Task(f"retrieval/{name}", _Scorer(name, make_test, encoder, data.settings.seed).score, size)


def _load_collection(
    given: str, data: TaskData, lexicons: list[Lexicon]
) -> tuple[str, int, Callable[[Vectors], _SearchTest]]:
    """Read a test collection, and return its name, its number of queries, and a function that sets up its test."""
    judged = read_judged_queries(given, data.settings.encoding)
    fixed = _FixedDocuments(judged.documents, data.language, lexicons)
    # Where queries and documents are both numbered, an id in common does not make the document a copy of the query.
    texts = {each.id: " ".join(part.text for part in each.passages).split() for each in judged.documents}
    own_ids = [
        id if id in texts and id not in grades and _overlap(query.split(), texts[id]) > 0.5 else None
        for id, query, grades in zip(judged.query_ids, judged.queries, judged.grades)
    ]

    def make_test(vectors: Vectors) -> _SearchTest:
        """Index the collection with these vectors, and return it with its queries and grades."""
        return _SearchTest(judged.queries, judged.grades, own_ids, *fixed.indexes(vectors, judged.queries))

    return judged.name, len(judged.queries), make_test


def _overlap(query: list[str], document: list[str]) -> float:
    """Return the Jaccard similarity of a query's words and a document's words."""
    return len(set(query) & set(document)) / max(1, len(set(query) | set(document)))


def _load_sheet(
    given: str, data: TaskData, lexicons: list[Lexicon]
) -> tuple[str, int, Callable[[Vectors], _SearchTest]]:
    """Read a sheet of questions, and return its name, its number of questions, and a function that sets up its test.

    During training, the sheet's document names are validated at once.
    """
    sheet = read_question_sheet(given, data.settings.encoding)
    fixed = None
    if data.in_training and data.corpus:
        fixed = _FixedDocuments(list(documents_in(data.corpus.documents)), data.language, lexicons)
        _resolve_sheet(sheet, [each.id for each in fixed.documents], [each.columns for each in fixed.documents])

    def make_test(vectors: Vectors) -> _SearchTest:
        """Index the corpus or the run's text with these vectors, and return it with the sheet's questions."""
        if fixed:
            plain, with_glossary = fixed.indexes(vectors, [each.text for each in sheet.questions])
        elif data.corpus or Run.of(vectors):
            plain, with_glossary = _search_indexes(vectors, data, lexicons)
        else:
            raise LexigraftError(f"The questions of {sheet.file} need documents. Evaluate a run, or name the --corpus.")
        documents = [plain.segments.record(number) for number in np.flatnonzero(plain.segments.present).tolist()]
        judged = _resolve_sheet(
            sheet, [each.id for each in documents], [json.loads(each.columns) for each in documents]
        )
        return _SearchTest(list(judged), list(judged.values()), [None] * len(judged), plain, with_glossary)

    return sheet.name, len({each.text for each in sheet.questions}), make_test


def _resolve_sheet(
    sheet: QuestionSheet, ids: list[str], columns: list[Mapping[str, str]]
) -> dict[str, dict[str, float]]:
    """Return `{question: {document id: 1.0}}` for a sheet, matching its names to the documents' ids and titles."""
    return sheet.judged(ids, [column_of(each, "title") for each in columns])


def _search_indexes(vectors: Vectors, data: TaskData, lexicons: list[Lexicon]) -> tuple[Index, Index | None]:
    """Return an index without glossaries, and one with them or None if there are no glossaries.

    The index that `search` uses serves for whichever it fits. The other is built in memory.
    """
    index, run = index_for(vectors, data.corpus), Run.of(vectors)
    settings, own = search_settings(run)
    if not (own or lexicons):
        return index, None

    def rebuild(start: Vectors, glossaries: list[Lexicon]) -> Index:
        """Build an index of the same documents in memory, fitting the `start` vectors with these glossaries."""
        model, segment = build(index.segments.read(), start, glossaries, settings)
        return Index(model, Segments([segment], [[]]), encodings=index.encodings)

    # A run's glossary has shaped its vectors too, so those from the text alone are fitted in their place.
    plain = rebuild(run.text_vectors, []) if run and own else index
    return plain, rebuild(vectors, [*own, *lexicons]) if lexicons else index


class _Scorer(NamedTuple):
    """The scorer of one retrieval benchmark. `make_test` sets up its queries and indexes for a set of vectors."""

    name: str
    make_test: Callable[[Vectors], _SearchTest]
    encoder: Encoder | None
    seed: int

    def score(self, vectors: Vectors, sample: int | None) -> list[Row]:
        """Run the queries, or a sample of them, with and without the glossary, and return the score rows."""
        test = self.make_test(vectors)
        asked = seeded_sample(len(test.queries), sample, self.seed)
        found = self._measure(test, test.plain, asked.tolist(), "")
        if test.with_glossary:
            found |= self._measure(test, test.with_glossary, asked.tolist(), _WITH_GLOSSARY)
        return add_sample_note(list(self._rows(found, asked, len(test.queries))), sample, len(test.queries))

    def _measure(self, test: _SearchTest, index: Index, asked: list[int], suffix: str) -> dict[str, np.ndarray]:
        """Run the `asked` queries with each search method, and return a query-by-metric array for each method.

        `suffix` is added to the methods' names. With a suffix, RM3 and the encoder alone are skipped.
        """
        segments, found = index.segments, dict[str, list[tuple[float, ...]]]()
        ids, queries = segments.values("id"), [index.reader.read(test.queries[number]) for number in asked]
        ways: dict[str, By] = {"bm25": "words", "vectors": "vectors", "hybrid": "hybrid"}
        owner_ids = np.array(ids, object)[segments.owners]
        for number, query, encoded in zip(asked, queries, index.encoded(queries, self.encoder)):
            allowed = segments.alive if test.own_ids[number] is None else owner_ids != test.own_ids[number]
            rankings = {name: score_passages(query, segments, by, _DEPTH, allowed) for name, by in ways.items()}
            if self.encoder:
                rankings["hybrid_encoder"] = score_passages(query, segments, "hybrid", _DEPTH, allowed, encoded)
            if self.encoder and not suffix:
                rankings["encoder"] = score_passages(query, segments, "encoder", _DEPTH, allowed, encoded)
            if not suffix:
                rankings["bm25_rm3"] = positive_scores(rm3_scores(query, index.reader, segments, allowed))
            for name, scored in rankings.items():
                found.setdefault(name + suffix, []).append(
                    measures(_ranked_ids(scored, segments, ids), test.grades[number])
                )
        return {name: np.array(each) for name, each in found.items()}

    def _rows(self, found: dict[str, np.ndarray], asked: np.ndarray, total: int) -> Iterator[Row]:
        """Yield a row for each metric and method in `found`, and for each method's gain over BM25.

        Only the scores that depend on the vectors keep their per-query results.
        """

        def mean(metric: str, values: np.ndarray, compared: bool = False) -> Row:
            """Return a row with the mean of per-query values and its interval. `compared` keeps the values."""
            low, high = bootstrap_interval(lambda picks: values[picks].mean(axis=-1), len(values), self.seed)
            row = Row("retrieval", self.name, metric, float(values.mean()), len(asked), total, low, high)
            return replace(row, evidence=ItemScores(asked, values, values, mean_of)) if compared else row

        def gain(name: str, control: str, subject: str) -> str:
            """Describe how method `name` changes nDCG@10 from `control`, and whether that is beyond chance."""
            change = mean("", found[name][:, 0] - found[control][:, 0])
            if len(asked) < FEWEST_ITEMS:
                return f"{subject} by {change.value:+.3f}, on too few questions to tell it from chance"
            verdict = f"{mark}, beyond chance" if (mark := change_verdict(change)) else "not beyond chance"
            return f"{subject} by {change.value:+.3f} [{change.low:+.3f}, {change.high:+.3f}]: {verdict}"

        suffix = _WITH_GLOSSARY * (f"hybrid{_WITH_GLOSSARY}" in found)
        comparisons = {
            "hybrid": ("bm25", "compared with BM25 alone, the default search changes nDCG@10"),
            f"hybrid{_WITH_GLOSSARY}": ("hybrid", "the glossary changes the default search's nDCG@10"),
            f"hybrid_encoder{suffix}": (f"hybrid{suffix}", "the encoder changes the default search's nDCG@10"),
        }
        for place, metric in enumerate(METRICS):
            for name, values in found.items():
                row = mean(f"{metric}_{name}", values[:, place], name.startswith(("vectors", "hybrid")))
                yield replace(row, note=gain(name, *comparisons[name])) if name in comparisons and not place else row
            for name in (name for name in found if name != "bm25"):
                yield mean(f"{metric}_{name}_minus_bm25", found[name][:, place] - found["bm25"][:, place])


def _ranked_ids(scored: ScoredPassages, segments: Segments, ids: list[str]) -> list[str]:
    """Return the ids of the top documents, ordered by their best passage."""
    best = scored.best_of_each_document(segments.owners, _DEPTH)
    return list(dict.fromkeys(ids[number] for number in segments.owners[best.passages].tolist()))
