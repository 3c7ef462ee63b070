"""From inputs to a prepared corpus."""

import logging
import os
import re
import shutil
import uuid
from pathlib import Path
from typing import Any

from lexigraft.corpus.corpus import FORMAT_VERSION, MANIFEST, STORE_FILES, Corpus, is_corpus
from lexigraft.corpus.readers.inputs import CorpusInput, Inputs
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.corpus.shard_jobs import write_shards
from lexigraft.corpus.shard_merge import merge_shards
from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import sole_writer
from lexigraft.io.sources import PathLike, plain_name
from lexigraft.options import build
from lexigraft.resources.cache import corpora_folder

log = logging.getLogger(__name__)

_WORK = ".unfinished"


def prepare(inputs: CorpusInput, out: PathLike | None = None, *, overwrite: bool = False, **options: Any) -> Corpus:
    """Tokenise text once, into a corpus that every model can use.

    Args:
        inputs: Files, folders, archives or `hf:NAME[:CONFIG[:SPLIT]]`. In Python, also an iterator of texts
            or any iterable of token lists.
        out: The corpus's folder. Default: one in the cache.
        overwrite: Replace a corpus that is already there.
        options: Fields of `CorpusSettings`.
    """

    return prepare_corpus(inputs, out, build(CorpusSettings, options), overwrite)


def prepare_corpus(given: CorpusInput, out: PathLike | None, settings: CorpusSettings, overwrite: bool) -> Corpus:
    """Prepare into `out`. Without one, the corpus goes to the cache, where the same request finds it again."""
    inputs = Inputs(given, settings)
    fingerprint = inputs.fingerprint() or uuid.uuid4().hex[:16]
    if out is None:
        stem = re.sub(r"[^\w-]+", "_", plain_name(Path(inputs.locations[0] if inputs.locations else "text")).stem)
        folder = corpora_folder() / f"{stem[:40]}-v{FORMAT_VERSION}-{fingerprint}"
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
            _build(inputs, settings, folder, folder / _WORK / fingerprint)
        except LexigraftError:
            if created and out is not None and not any(folder.rglob("*.npz")):
                shutil.rmtree(folder, ignore_errors=True)
            raise
    corpus = Corpus(folder)
    log.info("Prepared %s: %s.", folder, corpus.summary())
    return corpus


def open_corpus(given: CorpusInput | Corpus, settings: CorpusSettings) -> Corpus:
    """A prepared corpus as it is, or raw input prepared with `settings`."""
    if isinstance(given, Corpus):
        return given
    path = prepared_path(given)
    return Corpus(path) if path else prepare_corpus(given, None, settings, overwrite=False)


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


def _build(inputs: Inputs, settings: CorpusSettings, folder: Path, work: Path) -> None:

    try:
        for stale in work.parent.glob("*"):
            if stale != work:
                shutil.rmtree(stale)
        work.mkdir(parents=True, exist_ok=True)
        merge_shards(write_shards(inputs, settings, work), settings, work, inputs.name)
        # The manifest goes first and returns last, so that a mixture of two corpora never opens.
        (folder / MANIFEST).unlink(missing_ok=True)
        for name in reversed(STORE_FILES):
            os.replace(work / name, folder / name)
        shutil.rmtree(work.parent)
    except OSError as error:
        raise LexigraftError(f"{folder} could not be prepared: {error}. Finished shards are kept.") from error
