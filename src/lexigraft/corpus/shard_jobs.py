"""Tokenising and annotating a corpus in shards, on all cores. Finished shards survive an interruption."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lexigraft.console import log, progress
from lexigraft.cores import map_ahead, usable_cores, worker_processes
from lexigraft.corpus.annotation import annotate
from lexigraft.corpus.passages import Document, Passage, PlacedText, Sentence
from lexigraft.corpus.readers.inputs import Inputs
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.corpus.shard import Shard
from lexigraft.io.fingerprint import is_intact_zip
from lexigraft.text.sentences import needs_spacy, split_sentences

if TYPE_CHECKING:
    from lexigraft.corpus.documents import PassageBatch

# A shard is a few seconds of work, and the cost of a character depends on what is done to it.
SHARD_CHARACTERS = {"whitespace": 8_000_000, "terms": 16_000_000, "spacy": 2_000_000, "annotated": 500_000}
_ANNOTATION_DEPTH = {"none": 0, "pos": 1, "parse": 2}


class _Job(NamedTuple):
    """The work for one shard: its number, its passages, the settings, and the file to write."""

    number: int
    written: "PassageBatch"
    settings: CorpusSettings
    path: Path

    @property
    def passages(self) -> list[Passage]:
        return self.written.passages

    @property
    def needs_model(self) -> bool:
        """Return whether a spaCy model must run, because the passages lack the annotation that was asked for."""
        return _ANNOTATION_DEPTH[self.settings.annotate] > max(0, _annotation_level(self.passages[0]))

    @property
    def needs_spacy(self) -> bool:
        """Return whether the job uses spaCy, to annotate or to tokenise."""
        return self.needs_model or (
            needs_spacy(self.settings.make_tokenizer()) and _annotation_level(self.passages[0]) < 0
        )


def write_shards(inputs: Inputs, settings: CorpusSettings, folder: Path) -> Generator[Path, None, None]:
    """Tokenise and annotate the inputs in parallel, and yield each shard's path, in order, once it is written.

    Shards that an earlier, interrupted call finished in `folder` are reused.
    """
    paths: list[Path] = []
    begun: deque[int] = deque()

    def unfinished_jobs() -> Iterator[_Job]:
        """Yield a job for each shard whose files are missing or incomplete, and record every shard's path."""
        for number, written in enumerate(_batch_passages(inputs.documents(), settings)):
            paths.append(folder / f"{number:06}.npz")
            if not is_intact_zip(paths[-1]) or not (
                settings.format == "pairs" or paths[-1].with_suffix(".arrow").is_file()
            ):
                begun.append(number)
                yield _Job(number, written, settings, paths[-1])

    if finished := len(list(folder.glob("*.npz"))):
        log.info("Keeping the %d shards that an earlier preparation finished.", finished)
    jobs = unfinished_jobs()
    with progress("Preparing", inputs.size or None) as advance:
        first = list(islice(jobs, 3))
        # Starting processes costs seconds, and only spaCy, which holds the GIL, needs them.
        heavy = any(job.needs_spacy for job in first)
        executor, workers = _make_executor(processes=heavy and len(first) == 3, threads=not heavy)
        try:
            given = 0
            for _ in map_ahead(executor, _process_job, chain(first, jobs), ahead=workers + 1):
                advance(inputs.consumed)
                whole = begun.popleft() + 1
                yield from paths[given:whole]
                given = whole
            yield from paths[given:]
        except BaseException:
            if not isinstance(executor, ThreadPoolExecutor):
                executor.shutdown(kill_workers=True)  # type: ignore[call-arg]
            raise
        finally:
            executor.shutdown()


def _make_executor(processes: bool, threads: bool) -> tuple[Executor, int]:
    """Return a pool and its number of workers: processes or several threads if asked for, and else one thread."""
    cores = usable_cores()
    if processes and cores > 1:
        return worker_processes(cores, {"OMP_NUM_THREADS": "1"}), cores
    workers = min(cores, 8) if threads else 1
    return ThreadPoolExecutor(workers), workers


def _annotation_level(passage: Passage) -> int:
    """Return how far a passage is annotated: -1 for raw text, 0 for tokens, 1 with tags and 2 with a parse."""
    return (passage.tags is not None) + (passage.heads is not None) if isinstance(passage, Sentence) else -1


def _batch_passages(documents: Iterable[Document], settings: CorpusSettings) -> Iterator["PassageBatch"]:
    """Group the documents' passages into shard-sized batches, each with one level of annotation.

    A document may continue in the next batch.
    """
    from lexigraft.corpus.documents import PassageBatch

    limit = SHARD_CHARACTERS["annotated" if settings.annotate != "none" else settings.tokenizer]
    batch, size, depth = PassageBatch([], [], [], []), 0, -1
    for document in documents:
        # A document with no text still keeps its id and its place.
        passages = document.passages or [_empty_passage(depth)]
        starts = document.starts if document.starts is not None else {} if document.goes_on else {0: document.id}
        first = 0
        for place, passage in enumerate(passages):
            if isinstance(passage, str):
                own_depth, own_size, may_cut = -1, len(passage), True
            else:  # Never separate a sentence from the earlier one that holds its original text.
                own_depth, own_size, may_cut = (
                    _annotation_level(passage),
                    20 + 10 * len(passage.words),
                    passage.written != "",
                )
            if own_depth != depth or (size >= limit and may_cut):
                batch.add(passages, range(first, place), starts, document.columns)
                if batch.passages:
                    yield batch
                batch, size, depth, first = PassageBatch([], [], [], []), 0, own_depth, place
            size += own_size
        batch.add(passages, range(first, len(passages)), starts, document.columns)
    if batch.passages:
        yield batch


def _empty_passage(depth: int) -> Passage:
    """Return an empty passage with the annotation level `depth`, as a placeholder for a document without text."""
    trees: list[int] | None = [] if depth > 1 else None
    return "" if depth < 0 else Sentence([], [] if depth else None, trees)


def _process_job(job: _Job) -> None:
    """Tokenise, subsample and annotate one job's passages, and save the shard and its original text."""
    settings = job.settings
    if _annotation_level(job.passages[0]) >= 0:
        shard = Shard.from_sentences(job.passages)  # type: ignore[arg-type]
    else:
        prose = ["" if type(each) is PlacedText and each.is_code else each for each in job.passages]
        shard = Shard(*split_sentences(prose, settings.make_tokenizer()))  # type: ignore[arg-type]
    shard = shard.cut_long_sentences()
    # The subset is drawn before annotation, which is the costly step.
    draws = np.random.default_rng([settings.seed, job.number]).random(len(shard.lengths))
    shard = shard.keep_sentences((draws < settings.subset) & (shard.lengths > 0))
    if job.needs_model:
        shard = replace(annotate(shard, settings), pauses=shard.pauses, passages=shard.passages)
    if settings.format != "pairs":
        job.written.save(job.path.with_suffix(".arrow"))
    shard.save(job.path)
