"""`lexigraft export`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lexigraft.files.sources import PathLike
    from lexigraft.skipgram.settings import Table
    from lexigraft.training.loading import VectorsInput
    from lexigraft.vectors.writing import Format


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
        format: Default: by the name, which ends in .bin, .txt or .vec, .glove, .kv, .npz or .tsv.
        table: A skip-gram run's input vectors, output vectors or their sum, before any specialisation.
        limit: Keep only this many first rows.
        vocabulary: Keep only the words of this prepared corpus, or of this file with a word on each line.
        encoding: The encoding of files that are not UTF-8.
        replace_errors: Replace bytes that are not valid in a key.
        overwrite: Replace `out` if it exists.
    """
    from lexigraft.corpus.word_lists import words_of
    from lexigraft.training.loading import load_vectors
    from lexigraft.vectors.writing import check_output, write_vectors

    check_output(out, format, overwrite, source=vectors)
    words = None if vocabulary is None else words_of(vocabulary, encoding)
    loaded = load_vectors(
        vectors, limit=limit, vocabulary=words, table=table, encoding=encoding, replace_errors=replace_errors
    )
    return write_vectors(loaded, out, format, overwrite)
