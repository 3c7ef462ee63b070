"""Search beside its peers, each in one run.

    python scripts/benchmark_search.py quality COLLECTION...   # nDCG@10, beside BM25 with all-MiniLM-L6-v2
    python scripts/benchmark_search.py update FOLDER           # a search after ten files changed, beside indexing
    python scripts/benchmark_search.py queries TEXT            # a query's time and memory, beside bm25s
    python scripts/benchmark_search.py newsgroups FOLDER       # neighbours by `encode`, fitted without labels

A COLLECTION is in BEIR's layout. The FOLDER for `update` has 1,000 files or more, and is copied first. TEXT has 200,000
paragraphs or more, of which each becomes a document. The FOLDER for `newsgroups` is 20 Newsgroups, unpacked. Times are
of the processor. With `--keep FOLDER`, runs and indexes stay there and serve again.
"""

import argparse
import json
import multiprocessing
import resource
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from time import process_time

import numpy as np

import lexigraft
from lexigraft.evaluation.judged_queries import read_judged_queries
from lexigraft.evaluation.tasks.retrieval import measures

DOCUMENTS = 200_000
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
NO_TASKS = {"evaluation.tasks": []}
BRIEFLY = NO_TASKS | {"trainer.max_epochs": 1, "graft": False}


def trained(text: Path, run: Path, options: dict, config: str = "search") -> None:
    if not run.exists():
        lexigraft.train(text, run, config=config, options=options)


def stock_scores(texts: list[str], queries: list[str]) -> dict[str, np.ndarray]:
    """Score as a user would with two libraries: BM25 plus 1.5 times MiniLM, each with a mean of 0 and a best of 1."""
    import bm25s
    import Stemmer
    from sentence_transformers import SentenceTransformer
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    options = {"stemmer": Stemmer.Stemmer("english"), "stopwords": list(ENGLISH_STOP_WORDS), "show_progress": False}
    bm25, model = bm25s.BM25(k1=1.2, b=0.75), SentenceTransformer(MINILM, device="cpu")
    bm25.index(bm25s.tokenize(texts, **options), show_progress=False)
    words = np.array([bm25.get_scores(each or [""]) for each in bm25s.tokenize(queries, return_ids=False, **options)])
    cosines = model.encode(queries) @ model.encode(texts).T

    def scaled(scores: np.ndarray) -> np.ndarray:
        centred = scores - scores.mean(axis=1, keepdims=True)
        return centred / np.maximum(centred.max(axis=1, keepdims=True), 1e-6)

    return {"BM25": words, "MiniLM": cosines, "stock": scaled(words) + 1.5 * scaled(cosines)}


def quality(collection: Path, scratch: Path) -> None:
    judged, run = read_judged_queries(str(collection), None), scratch / collection.name
    trained(collection / "corpus.jsonl", run, NO_TASKS)
    records = [json.loads(line) for line in (collection / "corpus.jsonl").read_text("utf-8").splitlines()]
    theirs = stock_scores([f"{each.get('title', '')} {each['text']}" for each in records], judged.queries)
    rankings = {
        name: [[records[place]["_id"] for place in row] for row in np.argsort(-scores)[:, :10]]
        for name, scores in theirs.items()
    }
    ways = {"words": {"by": "words"}, "vectors": {"by": "vectors"}, "search": {}, "with MiniLM": {"encoder": MINILM}}
    for name, options in ways.items():
        rankings[name] = [[hit["id"] for hit in hits] for hits in lexigraft.search(run, judged.queries, **options)]
    scores = {name: np.mean([measures(*each)[0] for each in zip(own, judged.grades)]) for name, own in rankings.items()}
    print(collection.name, ", ".join(f"{name} {score:.3f}" for name, score in scores.items()), flush=True)


def in_own_process(function, *arguments):
    """Return the function's result, and its peak memory in gigabytes."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        result = pool.submit(function, *arguments).result()
        return result, pool.submit(resource.getrusage, resource.RUSAGE_SELF).result().ru_maxrss / 1e6


def one_search(run: Path) -> float:
    search, began = lexigraft.search, process_time()
    search(run, "first table")
    return process_time() - began


def update(folder: Path, scratch: Path) -> None:
    texts = shutil.copytree(folder, scratch / "texts", dirs_exist_ok=True)
    for config in ("default", "search"):
        run = scratch / f"update-{config}"
        in_own_process(trained, texts, run, BRIEFLY, config)
        shutil.rmtree(run / "search-index", ignore_errors=True)
    building = {config: in_own_process(one_search, scratch / f"update-{config}")[0] for config in ("default", "search")}
    files = sorted(file for file in texts.rglob("*") if file.suffix in (".html", ".md", ".txt"))
    for file in files[:: len(files) // 10][:10]:
        file.write_bytes(file.read_bytes().replace(b" the ", b" the giraffe "))
    for config, built in building.items():
        changed, unchanged = (in_own_process(one_search, scratch / f"update-{config}")[0] for _ in range(2))
        print(
            f"Recipe {config}, {len(files):,} files. Indexing: {built:.2f} s. After ten changed: {changed:.2f} s. "
            f"With no change: {unchanged:.2f} s. The ratio is {changed / built:.3f}."
        )


def milliseconds(answer, queries: list[str]) -> float:
    answer(queries[0])
    began = process_time()
    for query in queries:
        answer(query)
    return 1000 * (process_time() - began) / len(queries)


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
    file, run = scratch / "documents.jsonl", scratch / "large"
    if not file.exists():
        passages = lexigraft.prepare(text, scratch / "corpus").documents.passages()
        texts = islice((each.text for each in passages if len(each.text.split()) >= 12), DOCUMENTS)
        file.write_text("".join(json.dumps({"_id": number, "text": each}) + "\n" for number, each in enumerate(texts)))
    texts = [json.loads(line)["text"] for line in file.read_text("utf-8").splitlines()]
    queries = [" ".join(each.split()[2:10]) for each in texts[:: len(texts) // 500]]
    print(f"Training and fitting {len(texts):,} documents: {in_own_process(trained, file, run, BRIEFLY)[1]:.2f} GB")
    print("The first search: {:.0f} s and {:.2f} GB".format(*in_own_process(one_search, run)))
    (ours, memory), (theirs, _) = (
        in_own_process(our_queries, run, queries),
        in_own_process(their_queries, file, queries),
    )
    print(f"A query: {ours:.2f} ms and {memory:.2f} GB. bm25s: {theirs:.2f} ms. The ratio is {ours / theirs:.2f}.")


def on_newsgroups(folder: Path, scratch: Path) -> None:
    from lexigraft.evaluation.documents import read_documents
    from lexigraft.evaluation.tasks.document_neighbours import encode_knn, tfidf_knn

    posts = [file.read_text("latin-1") for file in sorted(folder.glob("*train/*/*"))]
    vectors = lexigraft.train(posts, scratch / "newsgroups", config="search", options=NO_TASKS, overwrite=True)
    documents = read_documents(folder, "latin-1", 0, vectors.vocabulary)
    for row in (encode_knn(vectors, documents, documents.test), tfidf_knn(documents, documents.test)):
        print(f"{row.metric}: {row.value:.3f} [{row.low:.3f}, {row.high:.3f}]")


if __name__ == "__main__":
    kinds = {"quality": quality, "update": update, "queries": beside_bm25s, "newsgroups": on_newsgroups}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        (scratch := arguments.keep or Path(folder)).mkdir(exist_ok=True)
        for path in arguments.paths:
            kinds[arguments.kind](path, scratch)
