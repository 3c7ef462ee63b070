"""Finding the index for a run, or for some vectors and a text."""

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
from lexigraft.io.atomic import restrict
from lexigraft.io.fingerprint import digest, file_checksum
from lexigraft.io.locations import cache_slot
from lexigraft.io.upgrades import SEARCH_INDEX
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.retrieval.following import Builder, brought_up_to_date, if_up_to_date, read_manifest
from lexigraft.retrieval.glossary import glossaries_among
from lexigraft.retrieval.index import Index, build
from lexigraft.retrieval.passages import Document, documents_in
from lexigraft.retrieval.segments import Model, Segment, Segments
from lexigraft.retrieval.sources import Text, TextFiles, documents_among_passages, whole_documents
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.lexicons import knowledge_of
from lexigraft.runs.run import Run, VectorsInput, load_vectors, run_with_text
from lexigraft.runs.text import RunText, file_states
from lexigraft.specialization.step import SearchSettings
from lexigraft.vectors.vectors import Vectors


def index_for(source: VectorsInput, given: CorpusInput | Corpus | None) -> Index:
    """Return the index of a run's own text, or else of the `given` one, as that text is now."""
    if given is not None:
        with explaining_options("For {}, run `lexigraft prepare` first, and give its corpus."):
            return _index_of_text(source, given)
    stamp = _stamp(source)
    which = _finished_run(*stamp) if stamp else _identified(source)
    # The guard on inputs is told of the files only when something is written, which spares each query that cost.
    return _index_of_run(which, tuple(Context().run(text.file_states) for text in _texts_of(which)))


def search_settings(run: Run | None) -> tuple[SearchSettings, list[Lexicon]]:
    """Return how a run's vectors are fitted to documents, and the glossaries that its search uses."""
    steps = run.recipe.specialize if run else []
    settings = next((step for step in steps if isinstance(step, SearchSettings)), SearchSettings())
    with quiet():
        return settings, glossaries_among(settings.knowledge(knowledge_of(run.recipe) if run else Knowledge()).lexicons)


def _identified(source: VectorsInput) -> tuple[str, str, int]:
    """Return a finished run's path, its id, and when its vectors were written."""
    run = run_with_text(source)
    require(run.folder.finished, f"{run} is unfinished. Continue it with `lexigraft train --resume`.")
    return os.path.abspath(run), run.identity["id"], run.folder.vectors.stat().st_mtime_ns


def _stamp(source: VectorsInput) -> tuple[str, str, int] | None:
    """Return a path, where it leads, and when its vectors last changed, so that a run is not opened each time."""
    if isinstance(source, str | os.PathLike):
        with suppress(OSError):
            return os.fspath(source), os.path.abspath(source), _folder(os.fspath(source)).vectors.stat().st_ctime_ns
    return None


@lru_cache(1)
def _finished_run(path: str, whole_path: str, changed: int) -> tuple[str, str, int]:
    return _identified(path)


_folder = lru_cache(1)(RunFolder)


@lru_cache(1)
def _texts_of(which: tuple[str, str, int]) -> list[RunText]:
    return Run(which[0]).text.with_earlier()


@lru_cache(1)
def _index_of_run(which: tuple[str, str, int], states: tuple[object, ...]) -> Index:
    """Open a run's index. It stays open while the `states` of its files last, so queries may come singly."""
    run, texts = Run(which[0]), _texts_of(which)
    key, folder = digest(run.identity["id"], run.folder.vectors.stat().st_size), run.folder.index
    for text in texts:
        if text.is_gone:
            text.changed()  # It says so.
    sources = [
        Text(each.names, each.paths, each.settings, partial(_stored, each, texts, folder), each.current)
        for each in texts
    ]

    def own() -> Path:
        _note_inputs(run, texts)
        return folder if os.access(run.path, os.W_OK) else _slot(which[0])

    # A continued run was fitted to its last text alone.
    builder = _builder(run, run.read_vectors, must_fit=len(texts) > 1)
    index = _followed(folder, own, key, sources, states, builder)
    _note_inputs(run, texts)
    with suppress(PermissionError):  # The text may have been made private since. Another's run is theirs to close.
        restrict(folder, folder)
    return index


def _note_inputs(run: Run, texts: list[RunText]) -> None:
    """Make what is written next as private as the run and its texts."""
    run.note_files()
    for text in texts:
        text.file_states()


def _stored(text: RunText, texts: list[RunText], index: Path) -> Iterable[Document]:
    """Return the documents of a text that has no files, from the run's corpus or an earlier release's index."""
    try:
        return documents_in(text.unchanged().documents)
    except LexigraftError as error:
        if text is not texts[-1]:
            log.warning("The text of an earlier run is not at hand, so it is not searched: %s", error)
            return []
        if passages := read_manifest(index).get("only_passages"):
            return documents_among_passages(index / passages)
        raise


def _index_of_text(source: VectorsInput, given: CorpusInput | Corpus) -> Index:
    run, vectors = Run.of(source), load_vectors(source)
    settings = settings_like(vectors.vocabulary, **(run.text.reading_options(given) if run else {}))
    if path := prepared_path(given):
        corpus = (given if isinstance(given, Corpus) else Corpus(path)).noted()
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
    folder = _slot(*origin, os.path.abspath(named) if isinstance(named, str | os.PathLike) else "")
    return _followed(folder, lambda: folder, key, [text], file_states(text.paths), builder)


def _followed(
    folder: Path, writable: Callable[[], Path], key: str, texts: Sequence[Text], states: object, builder: Builder
) -> Index:
    """Open the index in `folder` if it is up to date, and otherwise update the one in the `writable` folder."""
    opened = if_up_to_date(folder, key, texts, states) or brought_up_to_date(writable(), key, texts, states, builder)
    return Index(*opened, writable)


def _builder(run: Run | None, vectors: Callable[[], Vectors], must_fit: bool = False) -> Builder:
    """Return what builds an index. Vectors that were not fitted to documents find few, so it fits a copy of them."""

    def built(documents: list[Document], changed_much: bool) -> tuple[Model, Segment]:
        given, (settings, lexicons) = vectors(), search_settings(run)
        return build(documents, given, lexicons, settings if must_fit or changed_much or not given.summed else None)

    return built


def _slot(*sources: str) -> Path:
    return cache_slot("search", SEARCH_INDEX.version, digest(sources)) / "index"
