"""Exact WMD neighbours by pruning, beside solving every pair with POT, on the same threads and queries.

    python scripts/benchmark_wmd.py VECTORS DOCUMENTS [--queries 20]

The peer gets every advantage short of pruning: a query's distances to the vocabulary are computed once, and POT's
checks are turned off.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import ot
from threadpoolctl import threadpool_limits

import lexigraft
from lexigraft.cores import usable_cores
from lexigraft.evaluation.documents import document_weights, read_documents
from lexigraft.evaluation.tasks.document_neighbours import NEIGHBOURS
from lexigraft.evaluation.wmd.search import WmdIndex


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vectors")
    parser.add_argument("documents")
    parser.add_argument("--queries", type=int, default=20)
    parser.add_argument("--threads", type=int, default=usable_cores())
    arguments = parser.parse_args()
    vectors, documents = lexigraft.load_vectors(arguments.vectors), read_documents(arguments.documents)
    weights = document_weights(vectors, documents, drop_stop_words=True)
    filled = np.diff(weights.indptr) > 0
    trained, tested = (rows[filled[rows]] for rows in (documents.train, documents.test))
    queries = [weights[[row]] for row in np.random.default_rng(0).permutation(tested)[: arguments.queries]]
    training = weights[trained]
    index, matrix = WmdIndex(vectors, training), vectors.matrix.astype(np.float64)

    def pruned(query):
        return [distance for distance, _ in index.nearest(query.indices, query.data, NEIGHBOURS)]

    def every_pair(query):
        costs = ot.dist(matrix, matrix[query.indices], metric="euclidean")
        spans = map(slice, training.indptr, training.indptr[1:])
        options = {"numItermax": 10**9, "check_marginals": False, "center_dual": False}
        return sorted(ot.emd2(training.data[at], query.data, costs[training.indices[at]], **options) for at in spans)[
            :NEIGHBOURS
        ]

    pruned(queries[0])
    found, seconds = [], []
    for search in (every_pair, pruned):
        with threadpool_limits(1), ThreadPoolExecutor(arguments.threads) as pool:
            began = time.perf_counter()
            found.append(list(pool.map(search, queries)))
            seconds.append(time.perf_counter() - began)
        print(f"{search.__name__:12} {seconds[-1] / len(queries):.3f} s a query")
    np.testing.assert_allclose(*found, atol=1e-6)
    print(f"The same neighbours, {seconds[0] / seconds[1]:.0f} times as fast, on {arguments.threads} threads.")


if __name__ == "__main__":
    main()
