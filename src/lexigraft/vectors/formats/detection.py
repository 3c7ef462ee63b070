"""Loading of vector files, whose format is detected from their content."""

import os
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from lexigraft.errors import LexigraftError, require
from lexigraft.io.lines import check_encoding, head_text, read_lines
from lexigraft.io.plain_pickles import is_pickle
from lexigraft.io.rows import parse_number
from lexigraft.io.sources import PathLike, Source, existing, files_under, plain_name, single_source
from lexigraft.io.swaps import finish_replacing
from lexigraft.vectors.formats.binary import is_binary, read_binary
from lexigraft.vectors.formats.collector import Collector
from lexigraft.vectors.formats.companion import companion_of, read_companion
from lexigraft.vectors.formats.fasttext import is_fasttext, read_fasttext
from lexigraft.vectors.formats.gensim_saves import GensimSave, read_saved_vectors
from lexigraft.vectors.formats.npz import read_npz
from lexigraft.vectors.formats.text import HEADER, join_lines, read_text
from lexigraft.vectors.vectors import Vectors

_WORD_LISTS = ("vocab", "words", "metadata", "target_words")


def read_vectors(
    path: PathLike,
    *,
    limit: int | None = None,
    vocabulary: Iterable[str] | None = None,
    encoding: str | None = None,
    replace_errors: bool = False,
) -> Vectors:
    """Load a vector file of any format, keeping its first `limit` rows or the keys in `vocabulary`, ignoring case."""
    file = existing(path)
    check_encoding(encoding)
    collector = Collector(str(path), limit, vocabulary)
    if any(name.endswith(".npy") for name in zip_names(file)):
        return read_npz(file, collector)
    file = _find_rows_file(file) if file.is_dir() else file
    companion = read_companion(file)
    if companion and companion.own_words:
        collector.stop_after(companion.own_words)
    vectors = _read_any_format(file, collector, encoding, replace_errors)
    return companion.apply_to(vectors) if companion else vectors


def finish_writing(file: Path) -> None:
    """Complete an export to `file` that was killed while its files were being moved into place, if there is one."""
    if (real := Path(os.path.realpath(file))).name:
        finish_replacing(real, [companion_of(real)], [word_list_for(real)])


def _read_any_format(file: Path, collector: Collector, encoding: str | None, replace_errors: bool) -> Vectors:
    """Detect a file's format, stream it through `collector` with the matching reader, and return the vectors."""
    with single_source(file) as source:
        if is_pickle(source.head):
            return read_saved_vectors(GensimSave.read(source.stream.read(), file, source.name, mmap="r"), collector)
        format = _format_of(source, file)
        if format == "fasttext":
            return read_fasttext(source, collector, encoding or "utf-8", replace_errors).vectors
        if format == "binary":
            read_binary(source, collector, encoding or "utf-8", replace_errors)
        elif format == "rows":
            with single_source(_find_word_list(file)) as words:
                keys = read_lines(words, encoding, compose=False, replace_errors=replace_errors)
                read_text(join_lines(keys, read_lines(source), words.name, source.name), collector)
        else:
            _refuse_bare_array(source)
            read_text(read_lines(source, encoding, compose=False, replace_errors=replace_errors), collector)
    return collector.vectors()


def zip_names(file: Path) -> list[str]:
    """Return the names of a zip file's members, or `[]` for anything else."""
    try:
        with zipfile.ZipFile(file if file.is_file() else "") as archive:
            return archive.namelist()
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return []


def word_list_for(rows: Path) -> Path:
    """Return the path of the word list, `STEM.metadata.tsv`, that goes with a file of rows without keys."""
    return rows.with_name(f"{plain_name(rows).stem}.metadata.tsv")


def _format_of(source: Source, path: Path) -> Literal["fasttext", "binary", "rows", "text"]:
    """Detect a vector file's format from its first bytes. `rows` means numbers alone, with a separate word list."""
    if is_fasttext(source.head):
        return "fasttext"
    lines = [fields for line in head_text(source).split("\n")[:20] if (fields := line.split())]
    # Our projector's rows may look like a header, and GloVe's keys like numbers.
    has_words = source.suffix == ".glove" or (
        lines and HEADER.fullmatch(" ".join(lines[0])) and source.suffix != ".tsv"
    )
    if has_words or not lines or any(parse_number(fields[0]) is None for fields in lines):
        return "binary" if is_binary(source.head, source.suffix) else "text"
    # Whole numbers may be keys, as in vectors for a graph's nodes.
    keyed = all(fields[0].lstrip("-").isdigit() for fields in lines[1:])
    return "text" if keyed and not word_list_for(path).is_file() else "rows"


def _find_rows_file(folder: Path) -> Path:
    """Return the one file in `folder` that holds rows without keys. Raise `LexigraftError` for none or several."""
    found = []
    for file in files_under(folder)[:20]:
        with single_source(file) as source:
            if _format_of(source, file) == "rows":
                found.append(file)
    require(
        len(found) == 1,
        f"{folder} is a folder, but not a run, and not one file of vectors with its word list. Name the vector file.",
    )
    return found[0]


def _find_word_list(rows: Path) -> Path:
    """Find the word list next to a file of rows without keys, such as `vocab.txt`, or raise `LexigraftError`."""
    beside = {plain_name(file).stem.lower(): file for file in rows.parent.iterdir() if file != rows}
    for words in (
        word_list_for(rows),
        word_list_for(rows.resolve()),
        *(beside[stem] for stem in _WORD_LISTS if stem in beside),
    ):
        if words.is_file():
            return words
    raise LexigraftError(f"{rows} holds numbers but no words. Put its word list beside it as vocab.txt.")


def _refuse_bare_array(source: Source) -> None:
    """Raise `LexigraftError` if the file is a NumPy `.npy` array, since that has no words."""
    if source.head.startswith(b"\x93NUMPY"):
        raise LexigraftError(
            f"{source.name} is a NumPy array with no words. Use numpy.savez(out, words=..., vectors=...)."
        )
