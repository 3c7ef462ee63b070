"""Export of vectors to other tools' formats."""

import bz2
import lzma
import os
import re
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

import numpy as np
from zlib_ng import gzip_ng

from lexigraft.console import Tally
from lexigraft.errors import LexigraftError, require, require_choice
from lexigraft.io import limits
from lexigraft.io.atomic import check_writable, replacing
from lexigraft.io.guard import note_outputs
from lexigraft.io.sources import PathLike
from lexigraft.io.swaps import replacing_together
from lexigraft.vectors.formats.collector import check_dimensions
from lexigraft.vectors.formats.companion import companion_of, write_companion
from lexigraft.vectors.formats.detection import finish_writing, word_list_for
from lexigraft.vectors.formats.fasttext import hashed_spelling
from lexigraft.vectors.formats.writers import FOLDER_WRITERS, WRITERS, Format, Writer
from lexigraft.vectors.vectors import Vectors, require_finite

_BY_SUFFIX = {suffix: format for format, writer in WRITERS.items() for suffix in writer.suffixes}
_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda stream: gzip_ng.GzipNGFile("", "wb", 6, stream, mtime=0),
    ".bz2": lambda stream: bz2.BZ2File(stream, "wb"),
    ".xz": lambda stream: lzma.LZMAFile(stream, "wb"),  # noqa: SIM115
}
# A leading byte-order mark would be taken for the file's own.
_SEPARATING = re.compile("[ \t\n\r\0]|^\ufeff")


def check_output(path: PathLike, format: Format | None = None, overwrite: bool = False) -> Format:
    """Check that vectors can be written to `path`, and return `format`, or else the one that the suffix implies.

    Call it before long work, so that a bad path raises its error early.
    """
    finish_writing(Path(path).expanduser())
    if format in FOLDER_WRITERS:
        _check_folder(Path(path).expanduser(), format, overwrite)
        return format
    target = check_writable(path, overwrite)
    compressed = target.suffix.lower() in _COMPRESSORS
    if format is None:
        suffix = Path(target.stem if compressed else target.name).suffix.lower()
        require(
            suffix in _BY_SUFFIX,
            f"The name {target.name} does not show which format to write. End it in {', '.join(_BY_SUFFIX)}, or give "
            "--format.",
        )
        format = _BY_SUFFIX[suffix]
    require_choice("format", format, [*WRITERS, *FOLDER_WRITERS])
    require(
        not (compressed and format == "numpy"),
        f"{target}: NumPy cannot open a compressed .npz. End the name in .npz alone.",
    )
    note_outputs([companion_of(target)])
    if format == "projector":
        check_writable(word_list_for(target), overwrite)
    return format


def write_vectors(
    vectors: Vectors,
    path: PathLike,
    format: Format | None = None,
    overwrite: bool = False,
    companion: bool = True,
    other_forms: Mapping[str, int] | None = None,
) -> Path:
    """Write vectors to `path` in `format`, together with any side files or not at all, and return the path.

    `companion` adds a JSON file for the tokeniser, if the format cannot store it. `other_forms` maps extra keys to the
    rows that they repeat.
    """
    format, target = check_output(path, format, overwrite), Path(path).expanduser()
    _check_readable_again(vectors, format, target)
    if format in FOLDER_WRITERS:
        with replacing_together(target, []) as folder:
            FOLDER_WRITERS[format].write(vectors, folder)
        return target
    writer, real = WRITERS[format], Path(os.path.realpath(target))
    require(real.is_file() or not real.exists(), f"{path} is not an ordinary file. Name a file to write.")
    if not writer.holds_all and (keys := _replace_separators(vectors.words, target)) != vectors.words:
        vectors = vectors.select(np.arange(len(keys)), keys)
    if writer.holds_all or not companion:
        _write_file(vectors, writer, target, target.suffix)
        return target
    with replacing_together(target, [companion_of(real), *([word_list_for(real)] * (format == "projector"))]) as new:
        _write_file(_append_forms(vectors, other_forms) if other_forms else vectors, writer, new, target.suffix)
        write_companion(vectors, new, bool(other_forms))
    return target


def _check_readable_again(vectors: Vectors, format: Format, target: Path) -> None:
    """Raise `LexigraftError` if the file could not be loaded again: for a long key, too many dimensions or NaN."""
    refusal, longest = f"{target} was not written", limits.MAX_TOKEN_LENGTH
    require(max(map(len, vectors.words), default=0) <= longest, f"{refusal}: a key is over {longest:,} characters.")
    if format != "numpy" or isinstance(vectors.matrix, np.ndarray):
        check_dimensions(vectors.dim, refusal)
    for words, rows in vectors.blocks():
        require_finite(words, rows, refusal)


def _append_forms(vectors: Vectors, forms: Mapping[str, int]) -> Vectors:
    """Append each of `forms` as a key with the count 1 and a copy of the row that it maps to.

    The n-grams are still those of the original words alone.
    """
    extended = vectors.select([*range(len(vectors)), *forms.values()], [*vectors.words, *forms])
    extended.vocabulary.counts = np.append(np.ceil(vectors.vocabulary.frequencies), [1] * len(forms)).astype(np.int64)
    extended.own_ngrams = vectors.own_ngrams or hashed_spelling(vectors)
    return extended


def _check_folder(folder: Path, format: Format, overwrite: bool) -> None:
    """Raise `LexigraftError` unless `folder` is new, empty, or an export in this format with `overwrite` set."""
    require(not folder.is_file(), f"{folder} is a file. The format {format} needs a folder.")
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("*")}
    others = sorted(names - FOLDER_WRITERS[format].files)
    require(not others, f"{folder} holds other files, such as {''.join(others[:1])}. Choose another folder.")
    note_outputs(folder.rglob("*"))
    require(overwrite or not names, f"{folder} already exists. Give --overwrite to replace it.")


def _write_file(vectors: Vectors, writer: Writer, path: Path, suffix: str) -> None:
    """Write the vectors to `path` atomically with `writer`, compressed if `suffix` is .gz, .bz2 or .xz."""
    compress = _COMPRESSORS.get(suffix.lower(), nullcontext)
    with replacing(path) as stream, compress(stream) as compressed:
        writer.write(vectors, compressed, path)


def _replace_separators(words: list[str], target: Path) -> list[str]:
    """Replace the characters that separate fields, such as spaces, with underscores in each key, and warn of it.

    Raise `LexigraftError` if two keys become the same.
    """
    if all(words) and not re.search("[ \t\n\r\0\ufeff]", "".join(words)):
        return words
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
