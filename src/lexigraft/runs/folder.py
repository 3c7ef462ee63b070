"""A run's folder: what it holds, and what may be written over."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import sole_writer, write_text
from lexigraft.io.sources import PathLike
from lexigraft.io.swaps import finish_swap, swap_in
from lexigraft.io.upgrades import METRICS, RUN, RUN_VOCABULARY
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.sources import locate_file

_REPLACEMENT = ".replacement"


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()
        self.config = self.path / "config.yaml"
        self.last = self.path / "checkpoints" / "last.ckpt"
        self.best = self.path / "checkpoints" / "best.ckpt"
        self.vectors = self.path / "vectors.bin"
        self.vocabulary = self.path / "vocabulary.json"
        self.terms = self.path / "terms.tsv"
        self.listed = self.path / "listed.npz"
        self.index = self.path / "search-index"
        self.replicates = self.path / "replicate-vectors"
        self.copies = self.path / "lexicon-copies"
        self.report = self.path / "report.html"
        self._metrics = self.path / "metrics.json"
        self._identity = self.path / "run.json"

    @classmethod
    def around(cls, checkpoint: Path) -> "RunFolder":
        """The folder that would be a checkpoint's run, if it lies where a run keeps it."""
        return cls(
            checkpoint.absolute().parents[1] if checkpoint.absolute().parent.name == "checkpoints" else checkpoint
        )

    @classmethod
    def holding(cls, source: PathLike) -> "RunFolder":
        """The finished run whose vectors these are, or else the folder itself, which may be no run."""
        own = cls(source)
        around = cls(own.path.parent)
        (around if own.path == around.vectors else own).recover()
        return around if own.path == around.vectors and around.finished else own

    @property
    def started(self) -> bool:
        return os.path.isfile(self._identity)  # Unlike pathlib, this says no to a name that is too long.

    @property
    def finished(self) -> bool:
        return self.started and bool(self.metrics().get("finished")) and self.vectors.is_file()

    @property
    def result_checkpoint(self) -> Path:
        return self.best if self.best.is_file() else self.last

    @property
    def resumable(self) -> bool:
        """A run that was killed as it began may have no recipe yet."""
        return self.started and self.config.is_file()

    def recover(self) -> None:
        """Finish putting a whole new run in the old one's place, if a kill interrupted that."""
        finish_swap(self.path / _REPLACEMENT, self.path, self._names())

    def workplace(self, resume: bool, overwrite: bool) -> "RunFolder":
        """Where the training is done. A run that replaces another is built beside it, until it is whole."""
        self.recover()
        replacement = RunFolder(self.path / _REPLACEMENT)
        return replacement if (overwrite and self.started) or (resume and replacement.resumable) else self

    @contextmanager
    def claimed(self, resume: bool, overwrite: bool) -> Iterator[None]:
        """Hold the folder's lock, if the run may be written there."""
        created, work = not self.path.exists(), self.workplace(resume, overwrite)
        with sole_writer(self.path):
            try:
                self.check_free(resume, overwrite)
                yield
            except Exception:
                if work is not self and overwrite and not work.last.is_file():
                    shutil.rmtree(work.path, ignore_errors=True)
                raise
            finally:
                # A run that was refused leaves nothing behind.
                if created and set(os.listdir(self.path)) <= {".lock"}:
                    (self.path / ".lock").unlink(missing_ok=True)
                    self.path.rmdir()

    def replace_with(self, work: "RunFolder") -> None:
        former = self._stored_id()
        try:
            with sole_writer(work.path):
                swap_in(work.path, self.path, self._names())
        except (OSError, LexigraftError) as error:
            raise LexigraftError(
                f"The run in {self.path} is unchanged, and the new one is in {work.path}: {error}."
            ) from None
        for folder in (work.path, *(self.path.glob(f"wandb/*run-*-{former}") if former else ())):
            shutil.rmtree(folder, ignore_errors=True)

    def identity(self) -> dict[str, Any]:
        return RUN.read(self._identity) if self.started else {}

    def place_of(self, recorded: str, identity: dict[str, Any]) -> str:
        """Return where a path that the run recorded is now. A file that was moved along with the run comes first."""
        if identity["path"] and self.started:
            with suppress(ValueError):  # On Windows, the two may be on different drives.
                beside = os.path.normpath(os.path.join(self._home, os.path.relpath(recorded, identity["path"])))
                return beside if os.path.exists(beside) else recorded
        return recorded

    @property
    def _home(self) -> str:
        return os.path.abspath(self.path.parent if self.path.name == _REPLACEMENT else self.path)

    def write_vocabulary(self, vocabulary: Vocabulary) -> None:
        """Keep the tokeniser and the counts, for which `vectors.bin` has no room."""
        counts = {} if vocabulary.counts is None else dict(zip(vocabulary.words, vocabulary.counts.tolist()))
        RUN_VOCABULARY.write(self.vocabulary, {"tokenizer": asdict(vocabulary.tokenizer), "counts": counts})

    def metrics(self) -> dict[str, Any]:
        return METRICS.read(self._metrics) if self._metrics.is_file() else {}

    def write_metrics(self, **content: Any) -> None:
        METRICS.write(self._metrics, content)

    def check_free(self, resume: bool, overwrite: bool) -> None:
        require(not self.path.is_file(), f"{self.path} is a file. Name a folder for the run.")
        if self.started and (self._stored_id() or self.last.is_file()):
            require(
                resume or overwrite,
                f"{self.path} already holds a run. Give --resume to continue it, --overwrite to replace it, or "
                "another --out.",
            )
        elif not (resume and RunFolder(self.path / _REPLACEMENT).resumable):
            taken = [file.name for file in self.files() if file.exists()]
            require(not taken, f"{self.path} is not a run, and already holds {', '.join(taken)}. Choose another --out.")

    def begin(self, config: str, facts: dict[str, Any]) -> None:
        """`facts` has the fingerprints of the `inputs`, the options by which a corpus was `derived`, and the `text`."""
        if self.path.name == _REPLACEMENT:
            shutil.rmtree(self.path, ignore_errors=True)
        places = {"folder": os.getcwd(), "path": self._home}
        RUN.write(self._identity, {"id": uuid.uuid4().hex[:12], **facts, **places, "origin": {}})
        write_text(self.config, config)

    def _stored_id(self) -> str | None:
        try:
            return self.identity().get("id")
        except LexigraftError:
            return None

    def _names(self) -> list[str]:
        return [file.relative_to(self.path).as_posix() for file in self.files()]

    def files(self) -> list[Path]:
        """All that a run writes, with the one that marks it as a run last."""
        results = [self.last, self.best, self.vectors, self.vocabulary, self.terms, self.listed, self.report]
        return [*results, self.index, self.replicates, self.copies, self._metrics, self.config, self._identity]


def locate_vectors(given: PathLike) -> Path:
    """Return the file that holds the vectors of a run, a path or a published name."""
    path = locate_file(given)
    return RunFolder(path).vectors if RunFolder(path).vectors.is_file() else path
