"""The layout of a run's folder, and the rules for locking and overwriting it."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import lock_folder, write_text
from lexigraft.io.sources import PathLike
from lexigraft.io.swaps import finish_swap, swap_in
from lexigraft.io.upgrades import METRICS, RUN, RUN_VOCABULARY
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.sources import locate_file

_REPLACEMENT = ".replacement"


class RunFolder:
    """The paths of the files in a run's folder, with methods to read and write them. The folder need not exist."""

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
    def of_checkpoint(cls, checkpoint: Path) -> "RunFolder":
        """Return the run folder above a checkpoint in `checkpoints/`. For any other file, wrap the file's own path."""
        return cls(
            checkpoint.absolute().parents[1] if checkpoint.absolute().parent.name == "checkpoints" else checkpoint
        )

    @classmethod
    def of_source(cls, source: PathLike) -> "RunFolder":
        """Return the finished run whose `vectors.bin` is `source`, or else `source` itself, which may not be a run.

        An interrupted replacement of the run is completed first.
        """
        own = cls(source)
        around = cls(own.path.parent)
        (around if own.path == around.vectors else own).recover()
        return around if own.path == around.vectors and around.finished else own

    @property
    def started(self) -> bool:
        """Return whether a run has begun here, which means that `run.json` exists."""
        return os.path.isfile(self._identity)  # Unlike pathlib, this does not raise if the name is too long.

    @property
    def finished(self) -> bool:
        """Return whether the run's metrics mark it as finished and its vector file exists."""
        return self.started and bool(self.metrics().get("finished")) and self.vectors.is_file()

    @property
    def result_checkpoint(self) -> Path:
        """Return the path of the best checkpoint if there is one, or else of the last."""
        return self.best if self.best.is_file() else self.last

    @property
    def resumable(self) -> bool:
        """Return whether the run has begun and stored its recipe. One that was killed early may not have."""
        return self.started and self.config.is_file()

    def recover(self) -> None:
        """Finish moving a completed new run into the old run's place, if a kill interrupted the move."""
        finish_swap(self.path / _REPLACEMENT, self.path, self._names())

    def training_folder(self, resume: bool, overwrite: bool) -> "RunFolder":
        """Return the folder to train in: this one or, when replacing a run, its `.replacement` subfolder.

        The old run stays intact until the new one is complete.
        """
        self.recover()
        replacement = RunFolder(self.path / _REPLACEMENT)
        return replacement if (overwrite and self.started) or (resume and replacement.resumable) else self

    @contextmanager
    def lock_for_writing(self, resume: bool, overwrite: bool) -> Iterator[None]:
        """Lock the folder for the block, after checking that a run may be written there.

        A replacement that fails before its first checkpoint is removed, and so is a new folder that stayed empty.
        """
        created, work = not self.path.exists(), self.training_folder(resume, overwrite)
        with lock_folder(self.path):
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
        """Swap the run in `work` into this folder, then delete `work` and the old run's W&B logs."""
        former = self._stored_id()
        try:
            with lock_folder(work.path):
                swap_in(work.path, self.path, self._names())
        except (OSError, LexigraftError) as error:
            raise LexigraftError(
                f"The run in {self.path} is unchanged, and the new one is in {work.path}: {error}."
            ) from None
        for folder in (work.path, *(self.path.glob(f"wandb/*run-*-{former}") if former else ())):
            shutil.rmtree(folder, ignore_errors=True)

    def identity(self) -> dict[str, Any]:
        """Return the content of `run.json` (the run's id, paths and input fingerprints), or else `{}`."""
        return RUN.read(self._identity) if self.started else {}

    def current_path(self, recorded: str, identity: dict[str, Any]) -> str:
        """Return the current location of a path that the run recorded, in case the run has been moved.

        If a file exists at the same position relative to the run, return that. Otherwise return `recorded`.
        """
        if identity["path"] and self.started:
            with suppress(ValueError):  # On Windows, the two may be on different drives.
                beside = os.path.normpath(os.path.join(self._final_path, os.path.relpath(recorded, identity["path"])))
                return beside if os.path.exists(beside) else recorded
        return recorded

    @property
    def _final_path(self) -> str:
        """Return the run's final absolute path. For a `.replacement` folder, that is its parent."""
        return os.path.abspath(self.path.parent if self.path.name == _REPLACEMENT else self.path)

    def write_vocabulary(self, vocabulary: Vocabulary) -> None:
        """Write the tokeniser and the word counts to `vocabulary.json`, since `vectors.bin` cannot store them."""
        counts = {} if vocabulary.counts is None else dict(zip(vocabulary.words, vocabulary.counts.tolist()))
        RUN_VOCABULARY.write(self.vocabulary, {"tokenizer": asdict(vocabulary.tokenizer), "counts": counts})

    def metrics(self) -> dict[str, Any]:
        """Return the content of `metrics.json`, or `{}` if there is none."""
        return METRICS.read(self._metrics) if self._metrics.is_file() else {}

    def write_metrics(self, **content: Any) -> None:
        METRICS.write(self._metrics, content)

    def check_free(self, resume: bool, overwrite: bool) -> None:
        """Raise `LexigraftError` if writing a run here would overwrite files without permission.

        An existing run needs `resume` or `overwrite`. Any other folder must have no file with the name of a run's file.
        """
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
        """Start a run: write `run.json`, with a new id and `facts`, and write the recipe's YAML `config`.

        `facts` has the fingerprints of the `inputs`, the options by which a corpus was `derived`, and the `text`. An
        earlier, unfinished replacement is deleted first.
        """
        if self.path.name == _REPLACEMENT:
            shutil.rmtree(self.path, ignore_errors=True)
        places = {"folder": os.getcwd(), "path": self._final_path}
        RUN.write(self._identity, {"id": uuid.uuid4().hex[:12], **facts, **places, "origin": {}})
        write_text(self.config, config)

    def _stored_id(self) -> str | None:
        """Return the run's id, or None if `run.json` is missing or unreadable."""
        try:
            return self.identity().get("id")
        except LexigraftError:
            return None

    def _names(self) -> list[str]:
        """Return the paths of `files`, relative to the run's folder."""
        return [file.relative_to(self.path).as_posix() for file in self.files()]

    def files(self) -> list[Path]:
        """Return the paths of the files and folders that a run writes. The last is `run.json`, which marks a run."""
        results = [self.last, self.best, self.vectors, self.vocabulary, self.terms, self.listed, self.report]
        return [*results, self.index, self.replicates, self.copies, self._metrics, self.config, self._identity]


def locate_vectors(given: PathLike) -> Path:
    """Return the vector file for a run's folder, a path, or the name of published vectors."""
    path = locate_file(given)
    return RunFolder(path).vectors if RunFolder(path).vectors.is_file() else path
