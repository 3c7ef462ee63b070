"""word2vec's binary format: a header line, then a key, a space and the raw values for each word."""

import re
from typing import IO

import numpy as np

from lexigraft.console import Tally, with_progress
from lexigraft.errors import LexigraftError
from lexigraft.io import limits
from lexigraft.io.sources import Source
from lexigraft.vectors.formats.collector import Collector, check_dimensions
from lexigraft.vectors.vectors import Vectors

_HEADER = re.compile(rb"[ \t]*(\d{1,18})[ \t]+(\d{1,18})[ \t]*\r?\n")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_READ_SIZE = 1 << 22


def is_binary(head: bytes, suffix: str) -> bool:
    """Return whether a file's first bytes are a word2vec header followed by binary values, and not by text.

    The file's `suffix` decides only when the content could be either.
    """
    header = _HEADER.match(head)
    if not header:
        return False
    body = head[header.end() :].lstrip(b"\r\n")
    fields = re.split(rb"[\r\n]", body, maxsplit=1)[0].split()
    values = fields[1:][-int(header[2]) :]
    if values and all(re.fullmatch(rb"[-+\d.,eE]+|[-+]?(nan|inf)", value, re.IGNORECASE) for value in values):
        return len(values) < int(header[2]) and suffix == ".bin" and len(body) > sum(map(len, fields)) * 2
    if suffix == ".bin" or _CONTROL.search(body):
        return True
    return "\ufffd" in body.partition(b" ")[2][: 4 * int(header[2])].decode(errors="replace")


def read_binary(source: Source, collector: Collector, encoding: str, replace_errors: bool) -> None:
    """Stream a binary word2vec file into `collector`, and check the number of records against the header."""
    declared, dim = map(int, source.stream.readline().split())
    check_dimensions(dim, source.name)
    dtype = _value_type(source.head, dim, declared)
    width = dim * dtype.itemsize
    replaced = Tally("keys with bytes that were replaced")
    buffer = b""
    chunks = iter(lambda: b"" if collector.full else source.stream.read(_READ_SIZE), b"")
    for chunk in with_progress(
        "Reading the vectors", chunks, collector.records_to_read(declared) * width // _READ_SIZE + 1
    ):
        buffer += chunk
        keys, rows, position = _records(buffer, width)
        words = []
        for number, key in enumerate(keys, collector.seen + 1):
            try:
                words.append(key.decode(encoding))
            except UnicodeDecodeError:
                if not replace_errors:
                    raise LexigraftError(
                        f"{source.name}, record {number:,}: the key {key[:60]!r} is not valid {encoding}. "
                        "Give --replace_errors to replace such bytes, or name the --encoding."
                    ) from None
                words.append(key.decode(encoding, "replace"))
                replaced.add(f"record {number:,}")
        collector.add_block(words, np.frombuffer(b"".join(rows), dtype).reshape(-1, dim))
        buffer = buffer[position:]
        if len(buffer) > width + 4 * limits.MAX_TOKEN_LENGTH:
            raise LexigraftError(
                f"{source.name}, record {collector.seen + 1:,}: its key is too long, so the file is probably damaged."
            )
    if buffer.strip() and not collector.full:
        raise LexigraftError(
            f"{source.name} is cut short inside record {collector.seen + 1:,}; the header says {declared:,} records. "
            "Copy or download it again."
        )
    collector.check_count(declared)
    replaced.warn(source.name)


def _records(buffer: bytes, width: int) -> tuple[list[bytes], list[memoryview], int]:
    """Split `buffer` into complete records, and return their keys, their `width` value bytes, and the end offset."""
    view, position = memoryview(buffer), 0
    keys, rows = [], []
    while 0 <= (space := buffer.find(b" ", position)) < len(buffer) - width:
        keys.append(buffer[position:space].lstrip(b"\n"))
        position = space + 1 + width
        rows.append(view[space + 1 : position])
    return keys, rows, position


def _value_type(head: bytes, dim: int, declared: int) -> np.dtype:
    """Return the dtype of a file's values: float32, unless the records in `head` line up only as float16.

    gensim can write both.
    """
    body = head.partition(b"\n")[2]

    def lines_up(width: int) -> bool:
        """Return whether the file's first bytes parse as plausible records with `width` bytes of values each."""
        keys, _, end = _records(body, width)
        if len(head) < 1 << 16:
            return len(keys) == declared and not body[end:].strip()
        texts = [key.decode(errors="replace") for key in keys if not _CONTROL.search(key)]
        return bool(keys) and sum("\ufffd" not in text for text in texts) > 0.9 * len(keys)

    return np.dtype("<f2" if not lines_up(4 * dim) and lines_up(2 * dim) else "<f4")


def write_binary(vectors: Vectors, stream: IO[bytes]) -> None:
    """Write the vectors in word2vec's binary format, as float32."""
    stream.write(f"{len(vectors)} {vectors.dim}\n".encode())
    for words, rows in vectors.blocks("Writing the vectors"):
        values = rows.astype("<f4", copy=False)
        stream.write(b"".join([b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in zip(words, values)]))
