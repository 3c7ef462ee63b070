"""Writing vectors in other tools' formats."""

import bz2
import gzip
import lzma
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from lexigraft.console import Tally
from lexigraft.corpus.word_lists import words_of
from lexigraft.errors import LexigraftError, require, require_choice
from lexigraft.io.atomic import check_writable, replacing, replacing_folder
from lexigraft.io.sources import PathLike
from lexigraft.vectors.formats.detection import word_list_for
from lexigraft.vectors.formats.writers import FOLDER_WRITERS, WRITERS, Format
from lexigraft.vectors.load import VectorsInput, load_vectors
from lexigraft.vectors.trained import Table
from lexigraft.vectors.vectors import Vectors, require_finite

_BY_SUFFIX = {suffix: format for format, writer in WRITERS.items() for suffix in writer.suffixes}
_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda stream: gzip.GzipFile("", "wb", 6, stream, mtime=0),
    ".bz2": lambda stream: bz2.BZ2File(stream, "wb"),
    ".xz": lambda stream: lzma.LZMAFile(stream, "wb"),  # noqa: SIM115
}
# A leading byte-order mark would be taken for the file's own.
_SEPARATING = re.compile("[ \t\n\r\0]|^\ufeff")


def export(
    vectors: VectorsInput,
    out: PathLike,
    *,
    format: Format | None = None,
    table: Table | None = None,
    limit: int | None = None,
    vocabulary: PathLike | Iterable[str] | None = None,
    encoding: str | None = None,
    replace_errors: bool = False,
    overwrite: bool = False,
) -> Path:
    """Write vectors in another tool's format, or crop a large file.

    Args:
        vectors: A run, checkpoint, vector file or name.
        out: The file to write. Its name may end in .gz, .bz2 or .xz.
        format: Default: by the name, which ends in .bin, .txt or .vec, .glove, .kv, .npz or .tsv. fasttext and
            spacy, which writes a folder, must be named.
        table: A skip-gram run's input vectors, output vectors or their sum, before any specialisation.
        limit: Keep only this many first rows.
        vocabulary: Keep only the words of this prepared corpus, or of this file with a word on each line.
        encoding: The encoding of files that are not UTF-8.
        replace_errors: Replace bytes that are not valid in a key.
        overwrite: Replace `out` if it exists.
    """

    check_output(out, format, overwrite, source=vectors)
    words = None if vocabulary is None else words_of(vocabulary, encoding)
    loaded = load_vectors(
        vectors, limit=limit, vocabulary=words, table=table, encoding=encoding, replace_errors=replace_errors
    )
    return write_vectors(loaded, out, format, overwrite)


def check_output(
    path: PathLike, format: Format | None = None, overwrite: bool = False, source: object = None
) -> Format:
    """The format that `path` will have. Raises now what writing would raise after the work."""
    if isinstance(source, str | os.PathLike):
        origin = Path(source).expanduser().resolve()
        is_input = Path(path).expanduser().resolve() in (origin, origin / "vectors.bin")
        require(not is_input, f"{path} is the input, which is never changed. Name another file.")
    if format in FOLDER_WRITERS:
        _check_folder(Path(path).expanduser(), format, overwrite)
        return format
    target = check_writable(path, overwrite)
    compressed = target.suffix.lower() in _COMPRESSORS
    if format is None:
        suffix = Path(target.stem if compressed else target.name).suffix.lower()
        require(
            suffix in _BY_SUFFIX,
            f"The name {target.name} gives no format. End it in {', '.join(_BY_SUFFIX)}, or give --format.",
        )
        format = _BY_SUFFIX[suffix]
    require_choice("format", format, [*WRITERS, *FOLDER_WRITERS])
    require(not (compressed and format == "numpy"), f"{target}: NumPy cannot open a compressed .npz.")
    if format == "projector":
        check_writable(word_list_for(target), overwrite)
    return format


def write_vectors(vectors: Vectors, path: PathLike, format: Format | None = None, overwrite: bool = False) -> Path:
    format = check_output(path, format, overwrite)
    target = Path(path).expanduser()
    for words, rows in vectors.blocks():
        require_finite(words, rows, f"{target} was not written")
    if format in FOLDER_WRITERS:
        with replacing_folder(target) as folder:
            FOLDER_WRITERS[format].write(vectors, folder)
        return target
    if not WRITERS[format].keeps_spaces and (keys := _separable_keys(vectors.words, target)) != vectors.words:
        vectors = vectors.select(np.arange(len(keys)), keys)
    with _output(target) as stream:
        WRITERS[format].write(vectors, stream, target)
    return target


def _check_folder(folder: Path, format: Format, overwrite: bool) -> None:
    require(not folder.is_file(), f"{folder} is a file. The format {format} needs a folder.")
    names = set(os.listdir(folder)) if folder.is_dir() else set()
    require(names <= FOLDER_WRITERS[format].files, f"{folder} holds other files. Choose another folder.")
    require(overwrite or not names, f"{folder} already exists. Give --overwrite to replace it.")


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
