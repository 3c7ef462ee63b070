"""Finding the index for some vectors and documents, and building it if it is missing or out of date."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from lexigraft.console import counted, log, quiet
from lexigraft.corpus.corpus import DOCUMENTS, Corpus
from lexigraft.corpus.prepare import open_documents, settings_like
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import restrict, sole_writer
from lexigraft.io.fingerprint import digest, file_checksum
from lexigraft.io.locations import TEMPORARY_PREFIX, cache_slot
from lexigraft.io.swaps import replacing_together
from lexigraft.io.upgrades import SEARCH_INDEX
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.retrieval.fitting import FitToDocuments
from lexigraft.retrieval.index import MANIFEST, Index, write_index
from lexigraft.retrieval.synonyms import variants_in
from lexigraft.runs.lexicons import knowledge_of
from lexigraft.runs.run import Run, VectorsInput, load_vectors, run_with_text
from lexigraft.specialization.step import SearchSettings
from lexigraft.vectors.vectors import Vectors
from lexigraft.vectors.writing import write_vectors

_FITTED_COPY = "fitted.npz"


def index_for(source: VectorsInput, given: CorpusInput | Corpus | None) -> Index:
    """Return the index of a run's own text, or else of the `given` one."""
    if given is None:
        own = run_with_text(source)
        require(own.folder.finished, f"{own} is unfinished. Continue it with `lexigraft train --resume`.")
        state = own.identity["id"], own.folder.vectors.stat().st_mtime_ns, own.text.file_states()
        return _own_index(os.path.abspath(own), state)
    run, vectors = Run.of(source), load_vectors(source)
    corpus = open_documents(
        given, settings_like(vectors.vocabulary, **(run.text.reading_options(given) if run else {}))
    )
    corpus.documents  # noqa: B018 (A corpus that has none says so.)
    blocks = [digest(words, rows.sum(axis=1).tolist()) for words, rows in vectors.blocks()]
    key = digest(blocks, vectors.summed, vars(vectors.tokenizer), file_checksum(corpus.path / DOCUMENTS))
    if corpus.temporary:  # A text from memory is never stored. The open index keeps its files mapped.
        with TemporaryDirectory(prefix=TEMPORARY_PREFIX, ignore_cleanup_errors=True) as scratch:
            return _opened(Path(scratch, "index"), key, run, vectors, lambda: corpus)
    named = run or source
    slot = _slot(os.path.abspath(corpus.path), os.path.abspath(named) if isinstance(named, str | os.PathLike) else "")
    return _opened(slot, key, run, vectors, lambda: corpus)


@lru_cache(1)
def _own_index(path: str, state: object) -> Index:
    """Open a run's index. It stays open while the `state` of the run and its text lasts, so queries may come singly."""
    run = Run(path)
    change, corpus = run.text.changed()
    key = digest(run.identity["id"], run.folder.vectors.stat().st_size) + change
    in_run = _key_of(run.folder.index) == key or os.access(run.path, os.W_OK)
    folder = run.folder.index if in_run else _slot(path)
    if run.text.is_gone and _key_of(folder).startswith(key):  # The index is then the latest copy of the text.
        key = _key_of(folder)
    index = _opened(folder, key, run, run.vectors, lambda: corpus or run.text.unchanged())
    with suppress(PermissionError):  # The text may have been made private since. Another's run is theirs to close.
        restrict(folder, folder)
    return index


def _slot(*sources: str) -> Path:
    return cache_slot("search", SEARCH_INDEX.version, digest(sources)) / "index"


def _opened(folder: Path, key: str, run: Run | None, vectors: Vectors, corpus: Callable[[], Corpus]) -> Index:
    if _key_of(folder) != key:
        with sole_writer(folder.parent, wait=True):
            if _key_of(folder) != key:
                _build(folder, key, run, vectors, corpus())
    return Index(folder, vectors if vectors.summed else load_vectors(folder / _FITTED_COPY))


def _key_of(folder: Path) -> str:
    """Return what the index in `folder` was built from, or nothing if there is none."""
    with suppress(LexigraftError):
        return str(SEARCH_INDEX.read(folder / MANIFEST).get("key"))
    return ""


def _build(folder: Path, key: str, run: Run | None, vectors: Vectors, corpus: Corpus) -> None:
    """Write the index. Vectors that were not fitted to documents find few, so it fits a copy of them."""
    steps = run.recipe.specialize if run else []
    settings = next((step for step in steps if isinstance(step, SearchSettings)), SearchSettings())
    with quiet():
        knowledge = settings.knowledge(knowledge_of(run.recipe) if run else Knowledge())
        fit = FitToDocuments(settings, vectors.vocabulary, knowledge, corpus)
    log.info("Indexing %s in %s.", counted(len(corpus.documents), "document"), folder)
    with replacing_together(folder, []) as new:
        if not vectors.summed:
            vectors = fit.apply(vectors, 0)
            write_vectors(vectors, new / _FITTED_COPY)
        write_index(new, key, corpus.documents, fit.collection, variants_in(fit.collection, fit.lexicons), vectors)
