"""Finding the index for some vectors and documents, and building it if there is none."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from lexigraft.console import counted, quiet
from lexigraft.corpus.corpus import DOCUMENTS, Corpus
from lexigraft.corpus.prepare import open_documents
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import sole_writer
from lexigraft.io.fingerprint import digest, file_checksum
from lexigraft.io.privacy import as_private_as
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.swaps import replacing_together
from lexigraft.io.upgrades import SEARCH_INDEX
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.resources.cache import private_corpus_folder
from lexigraft.retrieval.index import MANIFEST, Index, write_index
from lexigraft.retrieval.synonyms import variants_in
from lexigraft.specialization.fitting.settings import SearchSettings
from lexigraft.specialization.fitting.step import FitToDocuments
from lexigraft.training.knowledge import knowledge_of
from lexigraft.training.resume import recipe_of
from lexigraft.training.run_text import corpus_of
from lexigraft.vectors.export import write_vectors
from lexigraft.vectors.load import VectorsInput, load_vectors
from lexigraft.vectors.vectors import Vectors

log = logging.getLogger(__name__)

_FITTED_COPY = "fitted.npz"


def index_for(source: VectorsInput, given: CorpusInput | Corpus | None) -> Index:
    run = RunFolder.holding(source) if isinstance(source, str | os.PathLike) else None
    if given is None:
        require(run and run.started, f"{source} is not a run, so its documents are not known. Name the --corpus.")
        assert run is not None
        require(run.finished, f"{run.path} is unfinished. Continue it with `lexigraft train --resume`.")
        return _own_index(os.path.abspath(run.path), run.identity()["id"], run.vectors.stat().st_mtime_ns)
    vectors = load_vectors(source)
    corpus = open_documents(given, vectors.tokenizer.language)
    corpus.documents  # noqa: B018 (A corpus that has none says so.)
    blocks = [digest(words, rows.sum(axis=1).tolist()) for words, rows in vectors.blocks()]
    key = digest(blocks, vectors.summed, vars(vectors.tokenizer), file_checksum(corpus.path / DOCUMENTS))
    return _opened(_in_the_cache(key), key, source, vectors, lambda: corpus)


@lru_cache(1)
def _own_index(path: str, run_id: str, written: int) -> Index:
    """It stays open, so that queries may come one at a time."""
    run = RunFolder(path)
    key = digest(run_id, run.vectors.stat().st_size)
    folder = run.index if _is_built(run.index, key) or os.access(run.path, os.W_OK) else _in_the_cache(key)
    return _opened(folder, key, path, load_vectors(path), partial(corpus_of, path))


def _in_the_cache(key: str) -> Path:
    return private_corpus_folder(f"search-{digest(key, getattr(os, 'getuid', int)())}") / "index"


def _opened(folder: Path, key: str, source: VectorsInput, vectors: Vectors, corpus: Callable[[], Corpus]) -> Index:
    if not _is_built(folder, key):
        with sole_writer(folder.parent, wait=True):
            if not _is_built(folder, key):
                _build(folder, key, source, vectors, corpus())
    return Index(folder, vectors if vectors.summed else load_vectors(folder / _FITTED_COPY))


def _is_built(folder: Path, key: str) -> bool:
    with suppress(LexigraftError):
        return SEARCH_INDEX.read(folder / MANIFEST).get("key") == key
    return False


def _build(folder: Path, key: str, source: VectorsInput, vectors: Vectors, corpus: Corpus) -> None:
    """Vectors that were not fitted to documents find few, so the index fits a copy of them."""
    recipe = recipe_of(source)
    own = next(
        (step for step in (recipe.specialize if recipe else ()) if isinstance(step, SearchSettings)), SearchSettings()
    )
    with quiet():
        fit = FitToDocuments(
            own, vectors.vocabulary, own.knowledge(knowledge_of(recipe) if recipe else Knowledge()), corpus
        )
    log.info("Indexing %s in %s. This is done once.", counted(len(corpus.documents), "document"), folder)
    with as_private_as([corpus.path / DOCUMENTS], None), replacing_together(folder, []) as new:
        if not vectors.summed:
            vectors = fit.apply(vectors, 0)
            write_vectors(vectors, new / _FITTED_COPY)
        write_index(new, key, corpus.documents, fit.collection, variants_in(fit.collection, fit.lexicons), vectors)
