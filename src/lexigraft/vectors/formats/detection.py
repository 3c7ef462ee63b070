"""Telling a vector file's format from its content, and loading it."""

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
from lexigraft.vectors.formats.gensim_saves import Saved, read_saved_vectors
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
    """Stream a vector file, keeping its first `limit` rows or the keys that match `vocabulary` in any case."""
    file = existing(path)
    check_encoding(encoding)
    collector = Collector(str(path), limit, vocabulary)
    if any(name.endswith(".npy") for name in zip_names(file)):
        return read_npz(file, collector)
    file = _rows_in(file) if file.is_dir() else file
    companion = read_companion(file)
    if companion and companion.own_words:
        collector.stop_after(companion.own_words)
    vectors = _streamed(file, collector, encoding, replace_errors)
    return companion.restored(vectors) if companion else vectors


def finish_writing(file: Path) -> None:
    """Finish an export to this place that was killed while its files were swapped in."""
    if (real := Path(os.path.realpath(file))).name:
        finish_replacing(real, [companion_of(real)], [word_list_for(real)])


def _streamed(file: Path, collector: Collector, encoding: str | None, replace_errors: bool) -> Vectors:
    with single_source(file) as source:
        if is_pickle(source.head):
            return read_saved_vectors(Saved.read(source.stream.read(), file, source.name, mmap="r"), collector)
        format = _format_of(source, file)
        if format == "fasttext":
            return read_fasttext(source, collector, encoding or "utf-8", replace_errors).vectors
        if format == "binary":
            read_binary(source, collector, encoding or "utf-8", replace_errors)
        elif format == "rows":
            with single_source(_word_list(file)) as words:
                keys = read_lines(words, encoding, compose=False, replace_errors=replace_errors)
                read_text(join_lines(keys, read_lines(source), words.name, source.name), collector)
        else:
            _refuse_bare_array(source)
            read_text(read_lines(source, encoding, compose=False, replace_errors=replace_errors), collector)
    return collector.vectors()


def zip_names(file: Path) -> list[str]:
    """The members of a zip file, or none for anything else."""
    try:
        with zipfile.ZipFile(file if file.is_file() else "") as archive:
            return archive.namelist()
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return []


def word_list_for(rows: Path) -> Path:
    """Where the words of a file of bare rows are written."""
    return rows.with_name(f"{plain_name(rows).stem}.metadata.tsv")


def _format_of(source: Source, path: Path) -> Literal["fasttext", "binary", "rows", "text"]:
    """`rows` are numbers alone, whose words are in another file."""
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


def _rows_in(folder: Path) -> Path:
    found = []
    for file in files_under(folder)[:20]:
        with single_source(file) as source:
            if _format_of(source, file) == "rows":
                found.append(file)
    require(
        len(found) == 1,
        f"{folder} is a folder, but neither a run nor one pair of a word list and its rows. Name a file.",
    )
    return found[0]


def _word_list(rows: Path) -> Path:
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
    if source.head.startswith(b"\x93NUMPY"):
        raise LexigraftError(
            f"{source.name} is a NumPy array with no words. Use numpy.savez(out, words=..., vectors=...)."
        )
