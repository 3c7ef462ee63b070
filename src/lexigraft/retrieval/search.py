"""The `search` command, which finds the documents that match a query."""

from collections.abc import Iterable
from typing import get_args

from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.errors import require, require_choice, require_range
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.results import methods_paragraph
from lexigraft.retrieval import By
from lexigraft.retrieval.encoder import encoder_name, open_encoder
from lexigraft.retrieval.hits import Hits, SearchResults
from lexigraft.retrieval.opening import index_for
from lexigraft.runs.run import VectorsInput

_LONGEST_QUERY = 20_000


@guarding_inputs()
def search(
    run: VectorsInput,
    queries: str | Iterable[str],
    *,
    corpus: CorpusInput | Corpus | None = None,
    topn: int = 10,
    by: By = "hybrid",
    where: str | Iterable[str] = (),
    passages: int = 1,
    encoder: bool | PathLike = False,
) -> SearchResults:
    """Find the documents that match each query best, and say where in them the match is.

    Args:
        run: A run, or any vectors with a `corpus`.
        queries: What to look for, in plain words. A phrase in quotes must be there as it is written.
        corpus: The documents to search: a prepared corpus, or anything that `prepare` takes. Default: the run's own.
        topn: How many documents to list.
        by: Rank by the `words` themselves (BM25), by the `vectors`, by the `encoder`, or by a `hybrid` of all.
        where: Search only the documents that meet these conditions, such as `year>=1990` or `path=guides/*`.
        passages: List up to this many passages of each document.
        encoder: Add a pretrained sentence encoder, for questions that are worded unlike the documents. Name a
            sentence-transformers model or its folder, or leave the name out for the default of the text's language.
    """
    require_range("topn", topn, 1)
    require_range("passages", passages, 1)
    require_choice("by", by, get_args(By))
    require(
        not encoder or by in ("hybrid", "encoder"), f"--by {by} uses no encoder. Leave out one of --by and --encoder."
    )
    queries = [queries] if isinstance(queries, str) else list(queries)
    where = [where] if isinstance(where, str) else list(where or ())
    for number, query in enumerate(queries, 1):
        require(isinstance(query, str), f"Query {number} is {query!r:.40}. Each query must be a string.")
        require(len(query) <= _LONGEST_QUERY, f"Query {number} has over {_LONGEST_QUERY:,} characters. Shorten it.")
    index = index_for(run, corpus)
    name = encoder_name(encoder or True, index.model.tokenizer["language"]) if encoder or by == "encoder" else None
    found = index.search(queries, topn, by, where, passages, open_encoder(name) if name else None)
    for number, hits in enumerate(found, 1):
        _warn_about_query(hits, f"Query {number}: " if len(found) > 1 else "")
    return SearchResults(found, _methods(by, name))


def _warn_about_query(hits: Hits, prefix: str) -> None:
    """Log one warning with the notes on how a query was interpreted, and on whether it is empty or matched poorly."""
    notes = list(hits.notes)
    if not hits.query.strip():
        notes.append("The query is empty.")
    elif hits.weak:
        notes.append(f"Nothing matches {hits.query[:80]!r}{' well. The hits shown may be unrelated' if hits else ''}.")
    if notes:
        log.warning("%s%s", prefix, " ".join(notes))


def _methods(by: By, encoder: str | None) -> str:
    """Return a paragraph for a paper's methods section that describes the ranking used, with its citations."""
    scores = {
        "words": ("BM25 on stems and pairs of stems", "Robertson and Zaragoza (2009)"),
        "vectors": ("the cosine of word vectors that were fitted to the documents", "Lee et al. (2019)"),
    } | (
        {"encoder": (f"the cosine under the sentence encoder {encoder}", "Reimers and Gurevych (2019)")}
        if encoder
        else {}
    )
    used = [each for name, each in scores.items() if by in (name, "hybrid")]
    ranking = f"Passages were ranked by {' and by '.join(how for how, _ in used)}, and documents by their best passage."
    return methods_paragraph([ranking], None, [paper for _, paper in used])
