"""A run's folder: what it holds, and what may be written over or resumed."""

import shutil
import uuid
from pathlib import Path
from typing import Any

from lexigraft.errors import LexigraftError, require
from lexigraft.files.atomic import write_json, write_text
from lexigraft.files.sources import PathLike
from lexigraft.files.versions import read_versioned_json
from lexigraft.training.recipe import DEFAULT_RECIPE, Recipe, load_recipe

FORMAT_VERSION = 1

# These do not alter the weights, so they may differ when a run is resumed.
_FREE_ON_RESUME = ("checkpoint.every_seconds", "trainer.enable_progress_bar", "evaluation.full", "wandb.")


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()
        self.config = self.path / "config.yaml"
        self.last = self.path / "checkpoints" / "last.ckpt"
        self.best = self.path / "checkpoints" / "best.ckpt"
        self.vectors = self.path / "vectors.bin"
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

    def default_recipe(self, resume: bool) -> PathLike:
        """The recipe to use where none is named."""
        return self.config if resume and self.started else DEFAULT_RECIPE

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
            ours = [self.last.parent, self.vectors, self.report, self._metrics, *[self.config] * (not resume)]
            taken = [each.name for each in ours if each.exists()]
            require(
                not taken,
                f"{self.path} already holds {', '.join(taken)}. Choose another --out, or give --overwrite.",
            )

    def begin(self, recipe: Recipe, inputs: dict[str, str], derived: dict[str, Any]) -> None:
        """Start afresh. `inputs` fingerprints the data, and `derived` says how a prepared corpus was altered."""
        for file in (self._identity, self._metrics, self.last, self.best, self.vectors, self.report):
            file.unlink(missing_ok=True)
        for log in self.path.glob("wandb/*run-*"):
            shutil.rmtree(log, ignore_errors=True)
        write_text(self.config, recipe.to_yaml())
        identity = {"id": uuid.uuid4().hex[:12], "inputs": inputs, "derived": derived}
        write_json(self._identity, {"format_version": FORMAT_VERSION, **identity})

    def check_same(self, recipe: Recipe, inputs: dict[str, str] | None = None) -> None:
        """Refuse to resume with other settings or, once they are known, other inputs."""
        stored = load_recipe(self.config).flat()
        free: tuple[str, ...] = _FREE_ON_RESUME + ("model.threads",) * (not recipe.deterministic)
        # The corpus's own settings are known only once it is open.
        free += ("corpus.",) * (inputs is None)
        changes = [
            f"{key} was {stored.get(key)} and is now {value}"
            for key, value in recipe.flat().items()
            if stored.get(key) != value and not key.startswith(free)
        ]
        before = self.identity()["inputs"]
        changes += [
            f"the {name} has changed" for name, value in (inputs or {}).items() if before.get(name, value) != value
        ]
        if changes:
            raise LexigraftError(
                f"{self.path} cannot be resumed: {'; '.join(changes[:6])}. Restore what changed, or start a new run."
            )
