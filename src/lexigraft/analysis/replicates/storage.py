"""Storage for replicates, in the run's folder or, if that is read-only, in the cache.

Each choice of unit has a folder, with a manifest and a file for each replicate. Files are written atomically, and a
file's name includes a digest of its training data, so an interruption loses only the replicates in progress.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexigraft.errors import LexigraftError
from lexigraft.io.atomic import lock_folder, make_folder, replacing, restrict_permissions
from lexigraft.io.fingerprint import digest
from lexigraft.io.locations import cache_slot
from lexigraft.io.upgrades import REPLICATES
from lexigraft.runs.run import Run

_MANIFEST = "replicates.json"
# Only a row's direction is used, and one byte for each number keeps a cosine to about 0.001.
_LARGEST_BYTE = 127


class Manifest(NamedTuple):
    """A record of the text and the units that a set of replicates was trained on.

    Attributes:
        text: A digest of the run and its text.
        key: A digest of `text` and of the resampling units.
        changed: Whether the text differs from the one that the run was trained on.
        units: What was resampled, as in `65 documents`.
        effective_units: The number of equal-sized units that would be as informative (Kish's effective sample size).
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
    """The files of one run's replicates for one `unit`. New files are written under `home`."""

    def __init__(self, run: Run, unit: str | None) -> None:
        """Choose the folder for new replicates: the run's own if it is writable, and otherwise one in the cache.

        `unit` is the column whose values are resampled, or None for documents.
        """
        self._dim, own = run.recipe.model.dim, run.folder.replicates
        self._name = f"by-{digest(unit.casefold())}" if unit else "documents"
        self.home = own
        if not os.access(own if own.exists() else run.path, os.W_OK):
            self.home = cache_slot("replicates", REPLICATES.version, digest(os.path.abspath(run))) / own.name
        self._folders = [place / self._name for place in dict.fromkeys((own, self.home))]

    def manifest(self) -> Manifest | None:
        """Return the manifest of the stored replicates, or None if there is none."""
        return next(filter(None, map(_read_manifest, reversed(self._folders))), None)

    def read(self, manifest: Manifest, number: int) -> np.ndarray | None:
        """Return a replicate's int8 matrix as a memory map, or None if its file is missing or damaged."""
        for folder in self._folders:
            with suppress(OSError, ValueError, EOFError):
                rows: np.ndarray = np.load(folder / f"{manifest.key}-{number}.npy", mmap_mode="r")
                if rows.shape == (len(manifest.words), self._dim) and rows.dtype == np.int8:
                    return rows
        return None

    @contextmanager
    def writing(self, manifest: Manifest) -> Iterator[None]:
        """Hold the lock that `write` needs, after deleting outdated replicates and saving `manifest`.

        Replicates of an earlier text are deleted because they may contain words that the user has since removed.
        """
        with lock_folder(self.home, wait=True):
            for file in list(self.home.glob(f"*/{_MANIFEST}")):
                stored, is_own = _read_manifest(file.parent), file.parent.name == self._name
                if stored and (stored.text != manifest.text or (is_own and stored.key != manifest.key)):
                    shutil.rmtree(file.parent)
            make_folder(self._folders[-1])
            REPLICATES.write(self._folders[-1] / _MANIFEST, manifest._asdict())
            yield

    def write(self, manifest: Manifest, number: int, rows: np.ndarray) -> None:
        """Quantise each row to int8, keeping only its direction, and save the matrix as replicate `number`."""
        largest = np.abs(rows).max(axis=1, keepdims=True)
        scaled = np.rint(rows * (_LARGEST_BYTE / np.where(largest > 0, largest, 1)))
        with replacing(self._folders[-1] / f"{manifest.key}-{number}.npy") as stream:
            np.save(stream, scaled.astype(np.int8))

    def keep_private(self) -> None:
        """Restrict the files' permissions to match the text's, which may have been made private since they were
        written.
        """
        with suppress(OSError):  # There are no files yet, or another user owns them.
            restrict_permissions(self.home, self.home)


def _read_manifest(folder: Path) -> Manifest | None:
    """Read the manifest in a folder, or return None if it is missing or invalid."""
    with suppress(LexigraftError, TypeError):
        return Manifest(**REPLICATES.read(folder / _MANIFEST))
    return None
