"""Search beside its peers, each in one run.

    python scripts/benchmark_search.py transformer COLLECTION   # fitting and indexing, beside all-MiniLM-L6-v2
    python scripts/benchmark_search.py queries TEXT             # a query's time and memory, beside bm25s
    python scripts/benchmark_search.py newsgroups FOLDER        # neighbours by `encode`, fitted without labels

COLLECTION is in BEIR's layout. TEXT has 200,000 paragraphs or more, of which each becomes a document. FOLDER is
20 Newsgroups, unpacked.
"""

import argparse
import json
import multiprocessing
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from time import perf_counter

import numpy as np

import lexigraft
from lexigraft.evaluation.judged_queries import read_judged_queries
from lexigraft.evaluation.tasks.retrieval import measures

DOCUMENTS = 200_000
NO_TASKS = {"evaluation.tasks": []}


def beside_a_transformer(collection: Path, scratch: Path) -> None:
    from sentence_transformers import SentenceTransformer

    judged = read_judged_queries(str(collection), None)
    corpus = lexigraft.prepare(collection / "corpus.jsonl", scratch / "corpus")
    trained = lexigraft.train(corpus, scratch / "run", options=NO_TASKS)
    began = perf_counter()
    fitted = lexigraft.specialize(trained, method="search", corpus=corpus)
    lexigraft.search(fitted, judged.queries[:1], corpus=corpus)
    ours = perf_counter() - began
    found = [[hit["id"] for hit in hits] for hits in lexigraft.search(fitted, judged.queries, corpus=corpus)]
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    began = perf_counter()
    rows = model.encode([f"{each.columns['title']} {each.text}" for each in judged.documents])
    theirs = perf_counter() - began
    best = np.argsort(-model.encode(judged.queries) @ rows.T)[:, :10]
    rankings = {"search": found, "all-MiniLM-L6-v2": [[judged.documents[place].id for place in row] for row in best]}
    for name, ranked in rankings.items():
        print(f"{name}: nDCG@10 {np.mean([measures(*each)[0] for each in zip(ranked, judged.grades)]):.3f}")
    print(f"Fitting and indexing: {ours:.1f} s. Encoding: {theirs:.1f} s. The ratio is {ours / theirs:.2f}.")


def in_own_process(function, *arguments):
    """Its result, and its peak memory in gigabytes."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        result = pool.submit(function, *arguments).result()
        return result, pool.submit(resource.getrusage, resource.RUSAGE_SELF).result().ru_maxrss / 1e6


def build(file: Path, run: Path) -> None:
    lexigraft.train(file, run, config="search", options=NO_TASKS | {"trainer.max_epochs": 1, "graft": False})


def index(run: Path) -> float:
    began = perf_counter()
    lexigraft.search(run, "first")
    return perf_counter() - began


def milliseconds(answer, queries: list[str]) -> float:
    answer(queries[0])
    began = perf_counter()
    for query in queries:
        answer(query)
    return 1000 * (perf_counter() - began) / len(queries)


def our_queries(run: Path, queries: list[str]) -> float:
    return milliseconds(lambda query: lexigraft.search(run, query), queries)


def their_queries(file: Path, queries: list[str]) -> float:
    import bm25s
    import Stemmer

    quiet, stemmer = {"show_progress": False}, Stemmer.Stemmer("english")
    texts = [json.loads(line)["text"] for line in file.read_text("utf-8").splitlines()]
    model = bm25s.BM25(k1=1.2, b=0.75)
    model.index(bm25s.tokenize(texts, stemmer=stemmer, **quiet), **quiet)
    return milliseconds(
        lambda query: model.retrieve(bm25s.tokenize(query, stemmer=stemmer, **quiet), k=10, **quiet), queries
    )


def beside_bm25s(text: Path, scratch: Path) -> None:
    passages = lexigraft.prepare(text, scratch / "corpus").documents.passages()
    texts = list(islice((each.text for each in passages if len(each.text.split()) >= 12), DOCUMENTS))
    file, run = scratch / "documents.jsonl", scratch / "run"
    file.write_text("".join(json.dumps({"_id": number, "text": each}) + "\n" for number, each in enumerate(texts)))
    queries = [" ".join(each.split()[2:10]) for each in texts[:: len(texts) // 500]]
    print(f"Training and fitting {len(texts):,} documents: {in_own_process(build, file, run)[1]:.2f} GB")
    print("Indexing: {:.0f} s and {:.2f} GB".format(*in_own_process(index, run)))
    (ours, memory), (theirs, _) = (
        in_own_process(our_queries, run, queries),
        in_own_process(their_queries, file, queries),
    )
    print(f"A query: {ours:.2f} ms and {memory:.2f} GB. bm25s: {theirs:.2f} ms. The ratio is {ours / theirs:.2f}.")


def on_newsgroups(folder: Path, scratch: Path) -> None:
    from lexigraft.evaluation.documents import read_documents
    from lexigraft.evaluation.tasks.document_neighbours import encode_knn, tfidf_knn

    posts = [file.read_text("latin-1") for file in sorted(folder.glob("*train/*/*"))]
    vectors = lexigraft.train(posts, scratch / "run", config="search", options=NO_TASKS)
    documents = read_documents(folder, "latin-1", 0, vectors.vocabulary)
    for row in (encode_knn(vectors, documents, documents.test), tfidf_knn(documents, documents.test)):
        print(f"{row.metric}: {row.value:.3f} [{row.low:.3f}, {row.high:.3f}]")


if __name__ == "__main__":
    kinds = {"transformer": beside_a_transformer, "queries": beside_bm25s, "newsgroups": on_newsgroups}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("path", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        kinds[arguments.kind](arguments.path, Path(folder))
