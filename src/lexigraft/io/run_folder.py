"""A run's folder: what it holds, and what may be written over."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lexigraft.errors import require
from lexigraft.io.atomic import sole_writer, write_json, write_text
from lexigraft.io.sources import PathLike
from lexigraft.io.versions import read_versioned_json

FORMAT_VERSION = 2


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()
        self.config = self.path / "config.yaml"
        self.last = self.path / "checkpoints" / "last.ckpt"
        self.best = self.path / "checkpoints" / "best.ckpt"
        self.vectors = self.path / "vectors.bin"
        self.vocabulary = self.path / "vocabulary.json"
        self.terms = self.path / "terms.tsv"
        self.report = self.path / "report.html"
        self._metrics = self.path / "metrics.json"
        self._identity = self.path / "run.json"

    @property
    def started(self) -> bool:
        return self._identity.is_file()

    @property
    def finished(self) -> bool:
        return self.started and bool(self.metrics().get("finished")) and self.vectors.is_file()

    @property
    def result_checkpoint(self) -> Path:
        return self.best if self.best.is_file() else self.last

    @contextmanager
    def claimed(self, resume: bool, overwrite: bool) -> Iterator[None]:
        """Hold the folder's lock, if the run may be written there."""
        created = not self.path.exists()
        with sole_writer(self.path):
            try:
                self.check_free(resume, overwrite)
                yield
            finally:
                # A run that was refused leaves nothing behind.
                if created and set(os.listdir(self.path)) <= {".lock"}:
                    (self.path / ".lock").unlink(missing_ok=True)
                    self.path.rmdir()

    def identity(self) -> dict[str, Any]:
        return read_versioned_json(self._identity, FORMAT_VERSION) if self.started else {}

    def metrics(self) -> dict[str, Any]:
        return read_versioned_json(self._metrics, FORMAT_VERSION) if self._metrics.is_file() else {}

    def write_metrics(self, **content: Any) -> None:
        write_json(self._metrics, {"format_version": FORMAT_VERSION, **content})

    def check_free(self, resume: bool, overwrite: bool) -> None:
        require(not self.path.is_file(), f"{self.path} is a file. Name a folder for the run.")
        if self.started:
            require(
                resume or overwrite,
                f"{self.path} already holds a run. Give --resume to continue it, --overwrite to replace it, or "
                "another --out.",
            )
        elif self.path.is_dir() and not overwrite:
            # A run that was killed as it began has only its config.
            ours = [self.last.parent, self.vectors, self.vocabulary, self.terms, self.report, self._metrics]
            if not resume:
                ours.append(self.config)
            taken = [each.name for each in ours if each.exists()]
            require(
                not taken,
                f"{self.path} already holds {', '.join(taken)}. Choose another --out, or give --overwrite.",
            )

    def begin(self, config: str, inputs: dict[str, str], derived: dict[str, Any]) -> None:
        """Start afresh. `inputs` fingerprints the data, and `derived` says how a prepared corpus was altered."""
        for file in (
            self._identity,
            self._metrics,
            self.last,
            self.best,
            self.vectors,
            self.vocabulary,
            self.terms,
            self.report,
        ):
            file.unlink(missing_ok=True)
        for log in self.path.glob("wandb/*run-*"):
            shutil.rmtree(log, ignore_errors=True)
        write_text(self.config, config)
        identity = {"id": uuid.uuid4().hex[:12], "inputs": inputs, "derived": derived}
        write_json(self._identity, {"format_version": FORMAT_VERSION, **identity})
