"""From inputs to a prepared corpus."""

import logging
import os
import re
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from lexigraft.corpus.corpus import MANIFEST, STORE_FILES, Corpus, is_corpus
from lexigraft.corpus.phrases import join_terms, lexicon_of_terms, listed_terms
from lexigraft.corpus.readers.inputs import CorpusInput, Inputs
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.corpus.shard_jobs import write_shards
from lexigraft.corpus.shard_merge import merge_shards
from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import replacing, sole_writer, swap_in
from lexigraft.io.fingerprint import digest
from lexigraft.io.sources import PathLike, plain_name
from lexigraft.io.upgrades import CORPUS
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.load import LexiconInput, open_each
from lexigraft.options import build
from lexigraft.resources.cache import corpora_folder

log = logging.getLogger(__name__)

_WORK = ".unfinished"


def prepare(
    inputs: CorpusInput,
    out: PathLike | None = None,
    *,
    overwrite: bool = False,
    lexicon: LexiconInput | None = None,
    **options: Any,
) -> Corpus:
    """Tokenise text once, into a corpus that every model can use.

    Args:
        inputs: Files, folders, archives or `hf:NAME[:CONFIG[:SPLIT]]`. In Python, also an iterable of texts
            or of token lists.
        out: The corpus's folder. Default: one in the cache.
        overwrite: Replace a corpus that is already there.
        lexicon: With `phrases`, lexicons whose terms of several words become tokens.
        options: Fields of `CorpusSettings`.
    """
    settings = build(CorpusSettings, options)
    if source := prepared_path(inputs):  # It has been cut already, so its own settings stand.
        given = {name: vars(settings)[name] for name in options}
        settings = replace(Corpus(source).settings, **{"subset": 1.0, **given})
    require(lexicon is None or settings.phrases, "A lexicon has an effect on a corpus only with --phrases true.")
    lexicons = [] if lexicon is None else open_each(lexicon, settings.language, settings.encoding)
    return prepare_corpus(inputs, out, settings, overwrite, lexicons)


def prepare_corpus(
    given: CorpusInput,
    out: PathLike | None,
    settings: CorpusSettings,
    overwrite: bool,
    lexicons: Sequence[Lexicon] = (),
) -> Corpus:
    """Prepare into `out`. Without one, the corpus goes to the cache, where the same request finds it again."""
    inputs = Inputs(given, settings)
    known = inputs.fingerprint()
    if out is None and known is None:
        return _cached_by_content(_temporary(inputs, settings, lexicons))
    fingerprint = known or uuid.uuid4().hex[:16]
    if settings.phrases:
        fingerprint = digest(fingerprint, [(each.general, each.written) for each in lexicons])
    if out is None:
        folder = corpora_folder() / f"{_stem(inputs)}-v{CORPUS.version}-{fingerprint}"
    else:
        folder = Path(out).expanduser()
        _check_target(folder, inputs, overwrite)
    created = not folder.exists()
    # Several ranks may ask for one cached corpus at once: the first prepares it, and the rest wait.
    with sole_writer(folder, wait=out is None):
        if out is None and is_corpus(folder):
            log.info("Using the corpus already prepared in %s.", folder)
            return Corpus(folder)
        try:
            _build(inputs, settings, lexicons, folder, folder / _WORK / fingerprint)
        except LexigraftError:
            if created and out is not None and not any(folder.rglob("*.npz")):
                shutil.rmtree(folder, ignore_errors=True)
            raise
    corpus = Corpus(folder)
    log.info("Prepared %s: %s.", folder, corpus.summary())
    return corpus


def open_corpus(given: CorpusInput | Corpus, settings: CorpusSettings, lexicons: Sequence[Lexicon] = ()) -> Corpus:
    """A prepared corpus as it is, or raw input prepared with `settings`."""
    if isinstance(given, Corpus):
        return given
    path = prepared_path(given)
    if path:
        return Corpus(path)
    inputs = Inputs(given, settings)
    return (
        prepare_corpus(given, None, settings, False, lexicons)
        if inputs.lasting
        else _temporary(inputs, settings, lexicons)
    )


def earlier_corpus(given: CorpusInput | None, facts: dict[str, Any], settings: CorpusSettings) -> Corpus | None:
    """What an earlier release made of `given`, if that is still in the cache and its manifest has these `facts`."""
    stem, wanted = "*" if given is None else _stem(Inputs(given, settings)), facts | {"settings": vars(settings)}
    for manifest in corpora_folder().glob(f"{stem}-v[!{CORPUS.version}]-*/{MANIFEST}"):
        with suppress(LexigraftError):
            if wanted.items() <= CORPUS.read(manifest).items():
                log.info("Going on with the corpus that this began with, in %s.", manifest.parent)
                return Corpus(manifest.parent)
    return None


def _stem(inputs: Inputs) -> str:
    return re.sub(r"[^\w-]+", "_", plain_name(Path(inputs.locations[0] if inputs.locations else "text")).stem)[:40]


def _temporary(inputs: Inputs, settings: CorpusSettings, lexicons: Sequence[Lexicon]) -> Corpus:
    """A corpus whose files last as long as the object."""
    folder = Path(tempfile.mkdtemp(prefix="lexigraft-"))
    try:
        _build(inputs, settings, lexicons, folder, folder / _WORK / "shards")
        corpus = Corpus(folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(corpus, shutil.rmtree, folder, ignore_errors=True)
    return corpus


def _cached_by_content(corpus: Corpus) -> Corpus:
    folder = corpora_folder() / f"text-v{CORPUS.version}-{digest(corpus.fingerprint, vars(corpus.settings))}"
    with sole_writer(folder, wait=True):
        for name in () if is_corpus(folder) else STORE_FILES[::-1]:
            with open(corpus.path / name, "rb") as source, replacing(folder / name) as target:
                shutil.copyfileobj(source, target)
    return Corpus(folder)


def prepared_path(given: CorpusInput | Corpus) -> Path | None:
    if isinstance(given, Corpus):
        return given.path
    only = given[0] if isinstance(given, list | tuple) and len(given) == 1 else given
    if not isinstance(only, str | os.PathLike):
        return None
    path = Path(only).expanduser()
    if os.path.isdir(path / _WORK) and not is_corpus(path):
        raise LexigraftError(f"{path} is only partly prepared. Run the same `lexigraft prepare` again to finish.")
    return path if os.path.isdir(path) and is_corpus(path) else None


def _check_target(folder: Path, inputs: Inputs, overwrite: bool) -> None:
    require(not folder.is_file(), f"{folder} is a file. Name a folder for the corpus.")
    inputs.check_outside(folder)
    if is_corpus(folder):
        require(overwrite, f"{folder} already holds a corpus. Give --overwrite to replace it.")
    elif folder.exists() and not (folder / _WORK).is_dir():
        others = [entry for entry in folder.iterdir() if entry.name != ".lock"]
        require(not others, f"{folder} is not empty, and is not a corpus. Choose another folder.")


def _build(inputs: Inputs, settings: CorpusSettings, lexicons: Sequence[Lexicon], folder: Path, work: Path) -> None:

    try:
        for stale in work.parent.glob("*"):
            if stale != work:
                shutil.rmtree(stale)
        work.mkdir(parents=True, exist_ok=True)
        words: Corpus | None
        source = Corpus(path) if (path := prepared_path(inputs.locations)) else None
        if source and settings.phrases and _differs_only_in_phrases(source, settings):
            words = source
        else:
            merge_shards(write_shards(inputs, settings, work), settings, work, inputs.name, inputs.gave_tokens)
            words = Corpus(work) if settings.phrases else None
        if words:
            if source and source.terms:
                lexicons = [*lexicons, lexicon_of_terms(source.terms, ["lexicon"])]
            work = work.with_name("joined")
            join_terms(words, listed_terms(lexicons, words), settings, work)
        swap_in(work, folder, STORE_FILES[::-1])
        shutil.rmtree(work.parent)
    except OSError as error:
        raise LexigraftError(f"{folder} could not be prepared: {error}. Finished shards are kept.") from error


def _differs_only_in_phrases(source: Corpus, settings: CorpusSettings) -> bool:
    own = source.settings
    without = replace(
        settings, phrases=False, phrase_threshold=own.phrase_threshold, phrase_min_count=own.phrase_min_count
    )
    return without == replace(own, subset=1.0)
