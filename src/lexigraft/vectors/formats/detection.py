"""Telling a vector file's format from its content, and loading it."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

from lexigraft.errors import LexigraftError
from lexigraft.io.lines import check_encoding, head_text, read_lines
from lexigraft.io.sources import PathLike, Source, existing, files_under, plain_name, single_source
from lexigraft.vectors.formats.binary import is_binary, read_binary
from lexigraft.vectors.formats.collector import Collector
from lexigraft.vectors.formats.npz import read_npz
from lexigraft.vectors.formats.text import HEADER, join_lines, read_text
from lexigraft.vectors.vectors import Vectors

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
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
    if pair := _words_and_rows(file):
        with single_source(pair[0]) as words, single_source(pair[1]) as rows:
            keys = read_lines(words, encoding, compose=False, replace_errors=replace_errors)
            read_text(join_lines(keys, read_lines(rows), words.name, rows.name), collector)
        return collector.vectors()
    with single_source(file) as source:
        _refuse_models(source)
        if is_binary(source.head, source.suffix):
            read_binary(source, collector, encoding or "utf-8", replace_errors)
        else:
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


def _words_and_rows(path: Path) -> tuple[Path, Path] | None:
    """The two files, if `path` is a file of bare rows or the folder of one."""
    if path.is_dir():
        pairs = [pair for file in files_under(path)[:20] if (pair := _words_and_rows(file))]
        if len(pairs) != 1:
            raise LexigraftError(
                f"{path} is a folder, but neither a run nor one pair of a word list and its rows. Name a file."
            )
        return pairs[0]
    if not path.is_file() or not _holds_bare_rows(path):
        return None
    beside = {plain_name(file).stem.lower(): file for file in path.parent.iterdir() if file != path}
    for words in (word_list_for(path), *(beside[stem] for stem in _WORD_LISTS if stem in beside)):
        if words.is_file():
            return words, path
    raise LexigraftError(f"{path} holds numbers but no words. Put its word list beside it as vocab.txt.")


def _holds_bare_rows(path: Path) -> bool:
    with single_source(path) as source:
        lines = [fields for line in head_text(source).split("\n")[:20] if (fields := line.split())]
    if source.suffix == ".glove" or (lines and HEADER.fullmatch(" ".join(lines[0])) and source.suffix != ".tsv"):
        return False
    try:
        firsts = [(fields[0], float(fields[0])) for fields in lines]
    except ValueError:
        return False
    # Whole numbers may be keys, as in vectors for a graph's nodes.
    return word_list_for(path).is_file() or any(not text.lstrip("-").isdigit() for text, _ in firsts[1:])


def _refuse_models(source: Source) -> None:
    if source.head.startswith(_FASTTEXT_MAGIC):
        raise LexigraftError(
            f"{source.name} is a fastText model. Use its .vec file, or convert it with "
            "gensim.models.fasttext.load_facebook_vectors(path).save_word2vec_format(out)."
        )
    if source.head[:1] == b"\x80" and source.head[1:2] in (b"\x02", b"\x03", b"\x04", b"\x05"):
        raise LexigraftError(
            f"{source.name} is a Python pickle, such as gensim's save() writes. Loading one can run code, so "
            "lexigraft does not. If you trust it, load it in gensim and call save_word2vec_format(out)."
        )
    if source.head.startswith(b"\x93NUMPY"):
        raise LexigraftError(
            f"{source.name} is a NumPy array with no words. Use numpy.savez(out, words=..., vectors=...)."
        )
