"""The command `export`, which writes vectors in another tool's format."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import LexigraftError, MissingLibrary
from lexigraft.io.file_options import split_encoding
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import PathLike, existing, single_source
from lexigraft.runs.run import Run, VectorsInput, load_vectors
from lexigraft.vectors.formats.writers import Format
from lexigraft.vectors.trained import Table
from lexigraft.vectors.vectors import Vectors
from lexigraft.vectors.writing import check_output, write_vectors

_COUNT = re.compile(r"[ \t,;]\d+$")


@guarding_inputs()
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
        format: The format to write. Default: from the extension of `out`: .bin, .txt or .vec, .glove, .kv, .npz or
            .tsv. fasttext must be named, and so must spacy and model2vec, which write a folder.
        table: A skip-gram run's input vectors, output vectors or their sum, before any specialisation.
        limit: Keep only this many words, from the start of the file.
        vocabulary: Keep only the words of this prepared corpus, or of this file with a word on each line.
        encoding: The encoding of the files, if it is not UTF-8.
        replace_errors: Replace bytes in a word that cannot be decoded, instead of failing.
        overwrite: Replace `out` if it exists.
    """

    format = check_output(out, format, overwrite)
    words = None if vocabulary is None else _read_word_list(vocabulary, encoding)
    loaded = load_vectors(
        vectors, limit=limit, vocabulary=words, table=table, encoding=encoding, replace_errors=replace_errors
    )
    forms = _written_forms(loaded, run) if format == "fasttext" and (run := Run.of(vectors)) else {}
    return write_vectors(loaded, out, format, overwrite, other_forms=forms)


def _read_word_list(given: PathLike | Iterable[str] | Corpus, encoding: str | None) -> list[str]:
    """Return the words to keep, from a prepared corpus, an iterable, or a file with one word on each line.

    A line may end in a count, so it is returned both with and without a final number, and both with spaces and with
    underscores.
    """
    if isinstance(given, Corpus):
        return given.words
    if not isinstance(given, str | os.PathLike):
        return list(given)
    given, encoding = split_encoding(given, encoding)
    if existing(given).is_dir():
        return Corpus(given).words
    with single_source(given) as source:
        lines = [line.strip(" \t") for _, line in read_lines(source, encoding)]
    return [
        form
        for line in lines
        if line
        for word in (line, _COUNT.sub("", line))
        for form in (word, word.replace(" ", "_"))
    ]


def _written_forms(vectors: Vectors, run: Run) -> dict[str, int]:
    """Map each spelling in the run's text that is not a key, such as `mRNA`, to the row of its normalised form."""
    chunks: set[str] = set()
    try:
        for passage in run.corpus.documents.passages():
            chunks.update(passage.text.split())
    except MissingLibrary:
        raise
    except LexigraftError:  # The run's text is not available.
        pass
    tokenizer = vectors.tokenizer
    tokens = sorted({token for chunk in chunks for token in tokenizer.tokens(chunk) if token not in vectors})
    rows = {token: vectors.vocabulary.exact(tokenizer.normalize(token) or "") for token in tokens}
    return {token: row for token, row in rows.items() if row is not None}
