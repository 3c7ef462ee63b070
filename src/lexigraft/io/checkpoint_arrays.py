"""Reading a checkpoint's tensors as NumPy arrays, so that a query need not wait for torch to be imported."""

import pickle
import struct
from collections import OrderedDict
from pathlib import Path
from typing import Any
from zipfile import ZIP_STORED, ZipFile

import numpy as np

from lexigraft.errors import LexigraftError, require
from lexigraft.io.fingerprint import is_intact_zip
from lexigraft.io.sources import existing
from lexigraft.io.upgrades import CHECKPOINT

_ELEMENT_TYPES = {
    "FloatStorage": "<f4",
    "DoubleStorage": "<f8",
    "HalfStorage": "<f2",
    "LongStorage": "<i8",
    "IntStorage": "<i4",
}
_LOCAL_HEADER = struct.Struct("<26xHH")


def read_arrays(path: Path) -> dict[str, Any]:
    """Load a checkpoint without torch, with its tensors as memory-mapped NumPy arrays.

    The checksums are verified, and an older format is upgraded. No code that the pickle names is run.
    """
    require(is_intact_zip(existing(path)), f"{path} is damaged, or is not a checkpoint: its checksums do not match.")
    try:
        with ZipFile(path) as archive:
            checkpoint = _Unpickler(archive, path).load()
    except LexigraftError:
        raise
    except Exception as error:  # A damaged pickle can raise nearly any kind.
        raise LexigraftError(f"{path} is damaged, or is not a checkpoint ({str(error)[:100]}).") from None
    return upgrade_checkpoint(checkpoint, path)


def upgrade_checkpoint(checkpoint: Any, path: Path) -> dict[str, Any]:
    """Return a checkpoint with its `lexigraft` entry upgraded to the current format. Raise an error if it has none."""
    entry = checkpoint.get("lexigraft") if isinstance(checkpoint, dict) else None
    if not isinstance(entry, dict):
        raise LexigraftError(f"{path} is a torch file, but not one of lexigraft's checkpoints.")
    return {**checkpoint, "lexigraft": CHECKPOINT.stamped(CHECKPOINT.opened(entry, path))}


class _Unpickler(pickle.Unpickler):
    """An unpickler for torch's files that builds only containers and arrays. Other torch objects become None."""

    def __init__(self, archive: ZipFile, path: Path) -> None:
        """Open the pickle in `archive`, and memory-map the archive's file, `path`, for reading the arrays."""
        name = next(name for name in archive.namelist() if name.endswith("data.pkl"))
        super().__init__(archive.open(name))
        self._archive, self._path, self._folder = archive, path, name.removesuffix("data.pkl")
        self._bytes = np.memmap(path, np.uint8, "r")

    def find_class(self, module: str, name: str) -> Any:
        """Return a harmless substitute for a class or function that the pickle names.

        Raise an error for anything but a few containers and torch's names.
        """
        if module == "collections" and name in ("OrderedDict", "Counter"):
            return OrderedDict
        if module in ("builtins", "__builtin__") and name == "set":
            return list
        require(
            module.partition(".")[0] == "torch",
            f"{self._path} holds pickled objects, which could run code, so it was not loaded.",
        )
        if name.endswith("Storage"):
            return _ELEMENT_TYPES.get(name)
        # A new function each time, since a pickle may set attributes on what it is given.
        return lambda *arguments: _array(*arguments[:4]) if name == "_rebuild_tensor_v2" else None

    def persistent_load(self, reference: Any) -> np.ndarray | None:
        """Return a tensor's storage as a flat array, memory-mapped if uncompressed, or None for an unknown dtype."""
        _, kind, key, *_ = reference
        member = self._archive.getinfo(f"{self._folder}data/{key}")
        if kind not in _ELEMENT_TYPES.values():
            return None
        if member.compress_type != ZIP_STORED:
            return np.frombuffer(self._archive.read(member), kind)
        start = (
            member.header_offset
            + _LOCAL_HEADER.size
            + sum(_LOCAL_HEADER.unpack_from(self._bytes.data, member.header_offset))
        )
        return np.asarray(self._bytes[start : start + member.file_size]).view(kind)


def _array(
    storage: np.ndarray | None, start: int, shape: tuple[int, ...], strides: tuple[int, ...]
) -> np.ndarray | None:
    """Return a strided view of `storage`, or None if that is None. `start` and `strides` count elements, not bytes."""
    if storage is None:
        return None
    size = storage.itemsize
    # NumPy refuses a shape that reaches beyond the buffer.
    return np.ndarray(shape, storage.dtype, storage.data, start * size, [step * size for step in strides])
