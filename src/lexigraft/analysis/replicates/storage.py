"""Where replicates are kept: in the run's folder or, if that is read-only, in the cache.

Each choice of unit has a folder, with a manifest and a file for each replicate. A file is whole or absent, and its
name holds the key of what it was trained on, so an interruption loses only the replicates that were under way.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexigraft.errors import LexigraftError
from lexigraft.io.atomic import make_folder, replacing, restrict, sole_writer
from lexigraft.io.fingerprint import digest
from lexigraft.io.locations import cache_slot
from lexigraft.io.upgrades import REPLICATES
from lexigraft.runs.run import Run

_MANIFEST = "replicates.json"
# Only a row's direction is used, and one byte for each number keeps a cosine to about 0.001.
_LARGEST_BYTE = 127


class Manifest(NamedTuple):
    """What a set of replicates was trained on.

    Attributes:
        text: A digest of the run and its text.
        key: A digest of that and of the units.
        changed: Whether the text differs from the one that the run was trained on.
        units: What was resampled, as in `65 documents`.
        effective_units: How many units of equal size would hold as much evidence.
        words: The word of each row.
        counts: Each word's count in the text.
    """

    text: str
    key: str
    changed: bool
    units: str
    effective_units: float
    words: list[str]
    counts: list[int]


class Storage:
    """The files of one run's replicates for one `unit`. New ones go to `home`."""

    def __init__(self, run: Run, unit: str | None) -> None:
        self._dim, own = run.recipe.model.dim, run.folder.replicates
        self._name = f"by-{digest(unit.casefold())}" if unit else "documents"
        self.home = own
        if not os.access(own if own.exists() else run.path, os.W_OK):
            self.home = cache_slot("replicates", REPLICATES.version, digest(os.path.abspath(run))) / own.name
        self._folders = [place / self._name for place in dict.fromkeys((own, self.home))]

    def manifest(self) -> Manifest | None:
        """Return the manifest of the replicates that are stored, if there are any."""
        return next(filter(None, map(_manifest_in, reversed(self._folders))), None)

    def read(self, manifest: Manifest, number: int) -> np.ndarray | None:
        """Map a replicate's rows into memory. Return None if it is missing or damaged."""
        for folder in self._folders:
            with suppress(OSError, ValueError, EOFError):
                rows: np.ndarray = np.load(folder / f"{manifest.key}-{number}.npy", mmap_mode="r")
                if rows.shape == (len(manifest.words), self._dim) and rows.dtype == np.int8:
                    return rows
        return None

    @contextmanager
    def writing(self, manifest: Manifest) -> Iterator[None]:
        """Hold the lock for `write`, and remove the replicates of an earlier text, which may hold deleted words."""
        with sole_writer(self.home, wait=True):
            for file in list(self.home.glob(f"*/{_MANIFEST}")):
                stored, is_own = _manifest_in(file.parent), file.parent.name == self._name
                if stored and (stored.text != manifest.text or (is_own and stored.key != manifest.key)):
                    shutil.rmtree(file.parent)
            make_folder(self._folders[-1])
            REPLICATES.write(self._folders[-1] / _MANIFEST, manifest._asdict())
            yield

    def write(self, manifest: Manifest, number: int, rows: np.ndarray) -> None:
        largest = np.abs(rows).max(axis=1, keepdims=True)
        scaled = np.rint(rows * (_LARGEST_BYTE / np.where(largest > 0, largest, 1)))
        with replacing(self._folders[-1] / f"{manifest.key}-{number}.npy") as stream:
            np.save(stream, scaled.astype(np.int8))

    def keep_private(self) -> None:
        """Close the files to those who may not read the text, which may have been made private since."""
        with suppress(OSError):  # There are none yet, or they are another user's to close.
            restrict(self.home, self.home)


def _manifest_in(folder: Path) -> Manifest | None:
    with suppress(LexigraftError, TypeError):
        return Manifest(**REPLICATES.read(folder / _MANIFEST))
    return None
