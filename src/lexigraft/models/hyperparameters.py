"""Hyperparameters as plain values, so that a checkpoint loads without unpickling and a logger gets no word."""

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
    """`hparams` has the constructor's arguments. Loggers get the settings under their names in a recipe."""

    section: ClassVar[str]
    settings: Any
    _seed: int

    def save_hyperparameters(
        self, *args: Any, ignore: Sequence[str] | str | None = None, frame: FrameType | None = None, logger: bool = True
    ) -> None:
        """Save a subclass's own arguments beside those that are always saved."""
        ignored = [ignore] if isinstance(ignore, str) else list(ignore or ())
        caller = frame or getattr(inspect.currentframe(), "f_back", None)
        own = {name: value for name, value in self.hparams.items() if name in (*_OBJECTS, "seed")}
        super().save_hyperparameters(*args, ignore=[*ignored, *_OBJECTS], frame=caller, logger=logger)
        self.hparams.update(own)

    @property
    def hparams_initial(self) -> AttributeDict:
        """What Lightning gives to the loggers."""
        own = {name: value for name, value in self.hparams.items() if name not in (*_OBJECTS, "seed", "_instantiator")}
        settings = asdict(self.settings) | {"seed": self._seed}
        return AttributeDict(own | {f"{self.section}.{name}": value for name, value in settings.items()})

    def _save_arguments(self, **others: Any) -> None:
        self.hparams.update(settings=asdict(self.settings), seed=self._seed, **others)
        self._log_hyperparams = True


def as_settings(kind: type[Settings], given: Settings | Mapping[str, Any] | None) -> Settings:
    """Settings from an object, or from the mapping that `hparams` keeps."""
    if given is None or isinstance(given, Mapping):
        return build(kind, given or {})
    require(isinstance(given, kind), f"settings must be {kind.__name__}, not {type(given).__name__}.")
    return given
