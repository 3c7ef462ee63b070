"""Reading and writing NumPy's .npz archives of plain arrays, with fewer copies than NumPy makes."""

import io
import math
import struct
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from zlib_ng.zlib_ng import crc32

from lexigraft.errors import require
from lexigraft.io import limits

# A block of this size stays in the processor's cache until its checksum is computed.
_BYTES_AT_ONCE = 1 << 19
# The header before a zip member's data ends with the lengths of the two fields that follow it.
_MEMBER_HEADER = struct.Struct("<26x2H")


def write_archive(arrays: Mapping[str, np.ndarray], stream: IO[bytes]) -> None:
    """Write arrays to `stream` as an uncompressed .npz archive, as `np.savez` does, but without copying them whole."""
    with zipfile.ZipFile(stream, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                if array.nbytes <= _BYTES_AT_ONCE or array.dtype.hasobject:
                    np.lib.format.write_array(member, array, allow_pickle=False)
                    continue
                header = np.lib.format.header_data_from_array_1_0(array) | {"fortran_order": False}
                np.lib.format.write_array_header_1_0(member, header)
                for block in np.array_split(array, array.nbytes // _BYTES_AT_ONCE):
                    member.write(np.ascontiguousarray(block).reshape(-1).view(np.uint8).data)


def read_archive(path: Path | io.BytesIO, skip: Collection[str] = ()) -> dict[str, np.ndarray]:
    """Read an archive's arrays by name, except those in `skip`, and verify their checksums.

    An array of Python objects is refused, and so is one that claims more values than the file can hold.
    """
    with path.open("rb") if isinstance(path, Path) else path as file, zipfile.ZipFile(file) as archive:
        stored = file.seek(0, io.SEEK_END)
        budget = max(limits.FREE_EXPANSION, limits.MAX_EXPANSION_RATIO * stored)
        arrays = {}
        for entry in archive.infolist():
            name = entry.filename.removesuffix(".npy")
            if name in skip:
                continue
            with archive.open(entry) as member:
                shape, by_columns, dtype = _read_header(member)
                size = math.prod(shape) * dtype.itemsize
                require(
                    size <= min(budget, entry.file_size),
                    f"{path} is damaged: {entry.filename} declares more values than the file can hold.",
                )
                if entry.compress_type == zipfile.ZIP_STORED:
                    content = _read_stored(file, entry, stored)[member.tell() :]
                    arrays[name] = np.ndarray(shape, dtype, content, order="F" if by_columns else "C")
                else:
                    member.seek(0)
                    arrays[name] = np.lib.format.read_array(member, allow_pickle=False)
    return arrays


def _read_header(member: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """Read a .npy header, and return the shape, whether the order is Fortran's, and the dtype. Reject object arrays."""
    is_old = np.lib.format.read_magic(member) == (1, 0)
    header = (np.lib.format.read_array_header_1_0 if is_old else np.lib.format.read_array_header_2_0)(member)
    if header[2].hasobject:
        raise ValueError("an array holds Python objects, which are never loaded")
    return header


def _read_stored(file: IO[bytes], entry: zipfile.ZipInfo, file_size: int) -> np.ndarray:
    """Read the bytes of an uncompressed member straight into an array, and verify their checksum."""
    file.seek(entry.header_offset)
    start = file.seek(sum(_MEMBER_HEADER.unpack(file.read(_MEMBER_HEADER.size))), io.SEEK_CUR)
    if start + entry.file_size > file_size:
        raise zipfile.BadZipFile(f"{entry.filename} is cut short")
    content, checksum = np.empty(entry.file_size, np.uint8), 0
    for first in range(0, len(content), _BYTES_AT_ONCE):
        block = content[first : first + _BYTES_AT_ONCE].data
        file.readinto(block)  # type: ignore[attr-defined]
        checksum = crc32(block, checksum)
    if checksum != entry.CRC:
        raise zipfile.BadZipFile(f"{entry.filename} has a wrong checksum")
    return content
