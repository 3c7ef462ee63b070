"""Finding, building or updating the search index of a run, or of any vectors with a text."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from contextvars import Context
from functools import lru_cache, partial
from pathlib import Path

from lexigraft.console import log, quiet
from lexigraft.corpus.corpus import DOCUMENTS, Corpus
from lexigraft.corpus.prepare import explaining_options, prepared_path, settings_like
from lexigraft.corpus.readers.inputs import CorpusInput, Inputs
from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import restrict_permissions
from lexigraft.io.fingerprint import digest, file_checksum
from lexigraft.io.locations import cache_slot
from lexigraft.io.upgrades import SEARCH_INDEX
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.retrieval.following import Builder, open_if_up_to_date, read_manifest, update_index
from lexigraft.retrieval.glossary import glossaries_among
from lexigraft.retrieval.index import Index, build
from lexigraft.retrieval.passages import Document, documents_in
from lexigraft.retrieval.segments import Model, Segment, Segments
from lexigraft.retrieval.sources import Text, TextFiles, read_passage_table, whole_documents
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.lexicons import knowledge_of
from lexigraft.runs.run import Run, VectorsInput, load_vectors, run_with_text
from lexigraft.runs.text import RunText, file_states
from lexigraft.specialization.step import SearchSettings
from lexigraft.vectors.vectors import Vectors


def index_for(source: VectorsInput, given: CorpusInput | Corpus | None) -> Index:
    """Return an up-to-date index of the `given` text or, if that is None, of the run's own text."""
    if given is not None:
        with explaining_options("For {}, run `lexigraft prepare` first, and give its corpus."):
            return _index_of_text(source, given)
    stamp = _run_cache_key(source)
    which = _identify_run_cached(*stamp) if stamp else _identify_run(source)
    # A fresh context keeps these files from being registered with the input guard, which would slow down each query.
    # They are registered when something is written.
    return _index_of_run(which, tuple(Context().run(text.file_states) for text in _texts_of(which)))


def search_settings(run: Run | None) -> tuple[SearchSettings, list[Lexicon]]:
    """Return a run's settings for fitting to documents, and the glossaries that its search uses.

    The settings are the defaults if there is no run, or if it has no `search` step.
    """
    steps = run.recipe.specialize if run else []
    settings = next((step for step in steps if isinstance(step, SearchSettings)), SearchSettings())
    with quiet():
        return settings, glossaries_among(settings.knowledge(knowledge_of(run.recipe) if run else Knowledge()).lexicons)


def _identify_run(source: VectorsInput) -> tuple[str, str, int]:
    """Return a run's absolute path, its id, and its vectors' modification time. Raise if it is unfinished."""
    run = run_with_text(source)
    require(run.folder.finished, f"{run} is unfinished. Continue it with `lexigraft train --resume`.")
    return os.path.abspath(run), run.identity["id"], run.folder.vectors.stat().st_mtime_ns


def _run_cache_key(source: VectorsInput) -> tuple[str, str, int] | None:
    """Return a cache key for a run's path: the path as given, its absolute form, and its vectors' change time.

    Return None if `source` is not the path of a folder with vectors. The key avoids opening the run for each query.
    """
    if isinstance(source, str | os.PathLike):
        with suppress(OSError):
            return os.fspath(source), os.path.abspath(source), _folder(os.fspath(source)).vectors.stat().st_ctime_ns
    return None


@lru_cache(1)
def _identify_run_cached(path: str, whole_path: str, changed: int) -> tuple[str, str, int]:
    """Return the run's absolute path, id and vectors' modification time. The last two arguments only key the cache."""
    return _identify_run(path)


_folder = lru_cache(1)(RunFolder)


@lru_cache(1)
def _texts_of(which: tuple[str, str, int]) -> list[RunText]:
    """Return the texts of the run that `which` identifies, including those of the runs that it continues."""
    return Run(which[0]).text.with_earlier_texts()


@lru_cache(1)
def _index_of_run(which: tuple[str, str, int], states: tuple[object, ...]) -> Index:
    """Open a run's index, updating it if needed. `which` is the run's path, id and vectors' modification time.

    The index is cached while the `states` of the texts' files are unchanged, so single queries stay fast.
    """
    run, texts = Run(which[0]), _texts_of(which)
    key, folder = digest(run.identity["id"], run.folder.vectors.stat().st_size), run.folder.index
    for text in texts:
        if text.is_gone:
            text.changed()  # Called for its message that the text is gone.
    sources = [
        Text(each.names, each.paths, each.settings, partial(_stored_documents, each, texts, folder), each.current)
        for each in texts
    ]

    def writable_folder() -> Path:
        """Return the folder to write the index to: the run's own or, if the run is read-only, one in the cache."""
        _register_inputs(run, texts)
        return folder if os.access(run.path, os.W_OK) else _cache_folder(which[0])

    # A continued run was fitted to its last text alone.
    builder = _builder(run, run.read_vectors, must_fit=len(texts) > 1)
    index = _open_or_update(folder, writable_folder, key, sources, states, builder)
    _register_inputs(run, texts)
    with suppress(PermissionError):  # The text may have become private. Another user's run cannot be changed.
        restrict_permissions(folder, folder)
    return index


def _register_inputs(run: Run, texts: list[RunText]) -> None:
    """Register the run's and the texts' files as inputs, so that what is written next is as private as they are."""
    run.note_files()
    for text in texts:
        text.file_states()


def _stored_documents(text: RunText, texts: list[RunText], index: Path) -> Iterable[Document]:
    """Return the documents of a text that has no files, from the run's corpus or an earlier release's index.

    If the text of an earlier run is unavailable, warn and return no documents.
    """
    try:
        return documents_in(text.unchanged().documents)
    except LexigraftError as error:
        if text is not texts[-1]:
            log.warning("The text of an earlier run is not available, so it is not searched: %s", error)
            return []
        if passages := read_manifest(index).get("only_passages"):
            return read_passage_table(index / passages)
        raise


def _index_of_text(source: VectorsInput, given: CorpusInput | Corpus) -> Index:
    """Return an index of the `given` text with the vectors of `source`.

    It is stored in the user's cache and kept up to date, unless the text exists only in memory.
    """
    run, vectors = Run.of(source), load_vectors(source)
    settings = settings_like(vectors.vocabulary, **(run.text.reading_options(given) if run else {}))
    if path := prepared_path(given):
        corpus = (given if isinstance(given, Corpus) else Corpus(path)).register_as_input()
        text = Text(str(path), [], settings, partial(documents_in, corpus.documents))
        origin, version = [os.path.abspath(path)], None if corpus.temporary else file_checksum(path / DOCUMENTS)
    else:
        inputs = Inputs(given, settings)
        origin = inputs.absolute
        text = Text(inputs.name, origin, settings, lambda: whole_documents((each, "") for each in inputs.documents()))
        version = "files" if TextFiles.of(text) else inputs.fingerprint()
    builder = _builder(run, lambda: vectors)
    if version is None:  # A text from memory is never stored.
        documents = list(text.whole())
        require(documents, "The text has no documents, so there is nothing to search.")
        model, segment = builder(documents, False)
        return Index(model, Segments([segment], [[]]))
    blocks = [digest(words, rows.sum(axis=1).tolist()) for words, rows in vectors.blocks()]
    key, named = digest(blocks, vectors.summed, vars(vectors.tokenizer), version), run or source
    folder = _cache_folder(*origin, os.path.abspath(named) if isinstance(named, str | os.PathLike) else "")
    return _open_or_update(folder, lambda: folder, key, [text], file_states(text.paths), builder)


def _open_or_update(
    folder: Path, writable: Callable[[], Path], key: str, texts: Sequence[Text], states: object, builder: Builder
) -> Index:
    """Open the index in `folder` if it is up to date, and otherwise build or update the one in `writable()`."""
    opened = open_if_up_to_date(folder, key, texts, states) or update_index(writable(), key, texts, states, builder)
    return Index(*opened, writable)


def _builder(run: Run | None, vectors: Callable[[], Vectors], must_fit: bool = False) -> Builder:
    """Return a function that builds an index from documents with `vectors()` and the run's search settings.

    A copy of the vectors is fitted to the documents if they were never fitted, since such vectors search poorly. It is
    also fitted with `must_fit`, or if the documents have changed much.
    """

    def build_index(documents: list[Document], changed_much: bool) -> tuple[Model, Segment]:
        """Index the documents, first fitting the vectors to them if needed, and return the model and the segment."""
        given, (settings, lexicons) = vectors(), search_settings(run)
        return build(documents, given, lexicons, settings if must_fit or changed_much or not given.summed else None)

    return build_index


def _cache_folder(*sources: str) -> Path:
    """Return the folder in the user's cache for the index of these source paths."""
    return cache_slot("search", SEARCH_INDEX.version, digest(sources)) / "index"
