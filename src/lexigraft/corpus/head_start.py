"""Preparing raw text in another process, while this one is busy with imports."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from io import StringIO
from logging.handlers import QueueHandler
from pathlib import Path
from queue import SimpleQueue

from lexigraft.console import log, progress
from lexigraft.cores import usable_cores, worker_processes
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.prepare import lexicons_to_join, open_corpus, prepared_path
from lexigraft.corpus.readers.inputs import CorpusInput, Inputs
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.io.guard import guarding_inputs
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.text.sentences import needs_spacy

# The input sizes that gain from a worker. Smaller inputs take almost no time, and larger ones need a real progress bar.
_WORTHWHILE_BYTES = range(100_000, 250_000_000)


def gains_from_head_start(given: CorpusInput | Corpus, settings: CorpusSettings) -> bool:
    """Return whether a text should be prepared in another process while this one imports Lightning."""
    if "pytorch_lightning" in sys.modules:
        return False
    if isinstance(given, Corpus) or prepared_path(given) or usable_cores() == 1:
        return False
    inputs = Inputs(given, settings)
    slow = settings.annotate != "none" or needs_spacy(settings.make_tokenizer())
    return inputs.is_rereadable and inputs.size in _WORTHWHILE_BYTES and not slow


@contextmanager
def head_start(
    given: CorpusInput, settings: CorpusSettings, lexicons: Sequence[Lexicon]
) -> Iterator[Callable[[], Corpus]]:
    """Start preparing the corpus in a worker process, and yield a function that waits for it and returns it.

    Leaving the block before the corpus is ready kills the worker.
    """
    executor = worker_processes(1)

    def wait() -> Corpus:
        """Wait for the worker, log its messages in this process, and return the corpus."""
        with progress("Preparing", None):
            path, notes = future.result()
        executor.shutdown(wait=False)
        for note in notes:
            log.log(note.levelno, "%s", note.getMessage())
        return Corpus(path)

    future = executor.submit(_prepare_in_worker, given, settings, lexicons_to_join(lexicons, settings))
    try:
        yield wait
    finally:
        executor.shutdown(wait=False, kill_workers=not future.done())


def _prepare_in_worker(
    given: CorpusInput, settings: CorpusSettings, lexicons: Sequence[Lexicon]
) -> tuple[Path, list[logging.LogRecord]]:
    """Prepare the corpus inside the worker process, and return its folder and the log records that were emitted."""
    notes: SimpleQueue[logging.LogRecord] = SimpleQueue()
    log.addHandler(QueueHandler(notes))  # The handler needs no removal, since the worker ends with this call.
    log.setLevel(logging.INFO)
    with guarding_inputs(), redirect_stderr(StringIO()):  # The parent process draws the progress bar.
        path = open_corpus(given, settings, lexicons).path
    return path, [notes.get() for _ in range(notes.qsize())]
