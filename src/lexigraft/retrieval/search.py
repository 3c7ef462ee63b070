"""The command `search`, which finds the documents that match a query."""

from collections.abc import Sequence
from typing import Any, get_args

from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.errors import require, require_choice, require_range
from lexigraft.io.guard import guarding_inputs
from lexigraft.retrieval import By
from lexigraft.runs.run import VectorsInput


@guarding_inputs()
def search(
    run: VectorsInput,
    queries: str | Sequence[str],
    *,
    corpus: CorpusInput | Corpus | None = None,
    topn: int = 10,
    by: By = "hybrid",
) -> list[list[dict[str, Any]]]:
    """Find the documents that match each query best, with the best passage of each.

    Args:
        run: A run, or any vectors with a `corpus`.
        queries: What to look for, in plain words.
        corpus: The documents to search: a prepared corpus, or anything that `prepare` takes. Default: the run's own.
        topn: How many documents to list.
        by: Rank by the `words` themselves (BM25), by the `vectors`, or by both.
    """
    require_range("topn", topn, 1)
    require_choice("by", by, get_args(By))
    queries = [queries] if isinstance(queries, str) else list(queries)
    require(all(isinstance(query, str) for query in queries), "Each query must be a string.")
    from lexigraft.retrieval.index_cache import index_for

    found = index_for(run, corpus).search(queries, topn, by)
    for number, (query, hits) in enumerate(zip(queries, found), 1):
        if not hits:
            cause = f"({query[:60]!r}) has no word that the documents have, other than stop words"
            log.warning("Query %d %s.", number, cause if query.strip() else "is empty")
    return found
