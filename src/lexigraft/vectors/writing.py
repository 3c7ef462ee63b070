"""Writing vectors in other tools' formats."""

import bz2
import gzip
import lzma
import os
import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal, get_args

from lexigraft.console import Tally
from lexigraft.errors import LexigraftError, require, require_choice
from lexigraft.files.atomic import check_writable, replacing
from lexigraft.files.sources import PathLike
from lexigraft.vectors.npz import write_npz
from lexigraft.vectors.reading import word_list_for
from lexigraft.vectors.table import Vectors, require_finite

Format = Literal["word2vec", "word2vec-text", "glove", "gensim", "numpy", "projector"]

_BY_SUFFIX: dict[str, Format] = {
    ".bin": "word2vec",
    ".txt": "word2vec-text",
    ".vec": "word2vec-text",
    ".glove": "glove",
    ".kv": "gensim",
    ".npz": "numpy",
    ".tsv": "projector",
}
_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda stream: gzip.GzipFile("", "wb", 6, stream, mtime=0),
    ".bz2": lambda stream: bz2.BZ2File(stream, "wb"),
    ".xz": lambda stream: lzma.LZMAFile(stream, "wb"),  # noqa: SIM115
}
# A leading byte-order mark would be taken for the file's own.
_SEPARATING = re.compile("[ \t\n\r\0]|^\ufeff")


def check_output(
    path: PathLike, format: Format | None = None, overwrite: bool = False, source: object = None
) -> Format:
    """The format that `path` will have. Raises now what writing would raise after the work."""
    if isinstance(source, str | os.PathLike):
        origin = Path(source).expanduser().resolve()
        is_input = Path(path).expanduser().resolve() in (origin, origin / "vectors.bin")
        require(not is_input, f"{path} is the input, which is never changed. Name another file.")
    target = check_writable(path, overwrite)
    compressed = target.suffix.lower() in _COMPRESSORS
    if format is None:
        suffix = Path(target.stem if compressed else target.name).suffix.lower()
        require(
            suffix in _BY_SUFFIX,
            f"The name {target.name} gives no format. End it in {', '.join(_BY_SUFFIX)}, or give --format.",
        )
        format = _BY_SUFFIX[suffix]
    require_choice("format", format, get_args(Format))
    require(not (compressed and format == "numpy"), f"{target}: NumPy cannot open a compressed .npz.")
    if format == "projector":
        check_writable(word_list_for(target), overwrite)
    return format


def write_vectors(vectors: Vectors, path: PathLike, format: Format | None = None, overwrite: bool = False) -> Path:
    format = check_output(path, format, overwrite)
    target = Path(path).expanduser()
    for words, rows in vectors._blocks():
        require_finite(words, rows, f"{target} was not written")
    if format not in ("numpy", "gensim"):
        vectors = Vectors(_separable_keys(vectors.words, target), vectors.matrix)
    with _output(target) as stream:
        if format == "numpy":
            write_npz(vectors, stream)
        elif format == "gensim":
            _write_keyed_vectors(vectors, stream)
        elif format == "word2vec":
            _write_binary(vectors, stream)
        elif format == "projector":
            _write_text(vectors, stream, "\t", keys=False)
            with replacing(word_list_for(target)) as labels:
                labels.write("".join(f"{word}\n" for word in vectors.words).encode())
        else:
            if format == "word2vec-text":
                stream.write(f"{len(vectors)} {vectors.dim}\n".encode())
            _write_text(vectors, stream, " ", keys=True)
    return target


@contextmanager
def _output(path: Path) -> Iterator[IO[bytes]]:
    with replacing(path) as stream:
        if compress := _COMPRESSORS.get(path.suffix.lower()):
            with compress(stream) as compressed:
                yield compressed
        else:
            yield stream


def _separable_keys(words: list[str], target: Path) -> list[str]:
    """Keys without the characters that separate fields."""
    rewritten = Tally("keys whose spaces became underscores")
    originals: dict[str, str] = {}
    for word in words:
        key = _SEPARATING.sub("_", word) or "_"
        if key != word:
            rewritten.add(f"{word!r} to {key!r}")
        if key in originals:
            raise LexigraftError(
                f"{target} was not written: {originals[key]!r} and {word!r} would both be the key {key!r}. "
                "The numpy and gensim formats keep keys as they are."
            )
        originals[key] = word
    rewritten.warn(target)
    return list(originals)


def _write_binary(vectors: Vectors, stream: IO[bytes]) -> None:
    stream.write(f"{len(vectors)} {vectors.dim}\n".encode())
    for words, rows in vectors._blocks():
        values = rows.astype("<f4", copy=False)
        stream.write(b"".join([b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in zip(words, values)]))


def _write_text(vectors: Vectors, stream: IO[bytes], separator: str, keys: bool) -> None:
    # Nine significant digits bring back every float32 exactly.
    template = separator.join(["%.9g"] * vectors.dim) + "\n"
    for words, rows in vectors._blocks():
        for word, row in zip(words, rows):
            stream.write(((word + separator if keys else "") + template % tuple(row.tolist())).encode())


def _write_keyed_vectors(vectors: Vectors, stream: IO[bytes]) -> None:
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(vectors.dim)
    keyed.add_vectors(vectors.words, vectors.rows(slice(None)))
    pickle.dump(keyed, stream, protocol=4)
