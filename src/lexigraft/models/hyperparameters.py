"""Hyperparameters stored as plain values, so that checkpoints load without unpickling and loggers get no vocabulary."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from types import FrameType
from typing import Any, ClassVar, TypeVar

from pytorch_lightning.core.mixins import HyperparametersMixin
from pytorch_lightning.utilities import AttributeDict

from lexigraft.errors import require
from lexigraft.options import build

Settings = TypeVar("Settings")

_OBJECTS = ("vocabulary", "pretrained", "corpus", "lexicon", "settings")


class PlainHyperparameters(HyperparametersMixin):
    """A mixin that keeps only plain values in `hparams`, and logs the settings under their names in a recipe."""

    section: ClassVar[str]
    settings: Any
    _seed: int

    def save_hyperparameters(
        self, *args: Any, ignore: Sequence[str] | str | None = None, frame: FrameType | None = None, logger: bool = True
    ) -> None:
        """Add a subclass's constructor arguments to `hparams`, skipping objects such as the vocabulary.

        The settings and the seed, which are always saved, are kept.
        """
        ignored = [ignore] if isinstance(ignore, str) else list(ignore or ())
        caller = frame or getattr(inspect.currentframe(), "f_back", None)
        own = {name: value for name, value in self.hparams.items() if name in (*_OBJECTS, "seed")}
        super().save_hyperparameters(*args, ignore=[*ignored, *_OBJECTS], frame=caller, logger=logger)
        self.hparams.update(own)

    @property
    def hparams_initial(self) -> AttributeDict:
        """Return the values for the loggers: the settings and seed as `section.name`, and a subclass's arguments."""
        own = {name: value for name, value in self.hparams.items() if name not in (*_OBJECTS, "seed", "_instantiator")}
        settings = asdict(self.settings) | {"seed": self._seed}
        return AttributeDict(own | {f"{self.section}.{name}": value for name, value in settings.items()})

    def _save_arguments(self, **others: Any) -> None:
        """Store the settings as a dict, the seed and `others` in `hparams`, and turn on their logging."""
        self.hparams.update(settings=asdict(self.settings), seed=self._seed, **others)
        self._log_hyperparams = True


def as_settings(kind: type[Settings], given: Settings | Mapping[str, Any] | None) -> Settings:
    """Return `given` as an instance of the settings class `kind`. A mapping is converted, and None gives defaults."""
    if given is None or isinstance(given, Mapping):
        return build(kind, given or {})
    require(isinstance(given, kind), f"settings must be {kind.__name__}, not {type(given).__name__}.")
    return given
