"""The table of formats that vectors are written in."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import IO, Literal, NamedTuple

from lexigraft.io.atomic import replacing
from lexigraft.vectors.formats.binary import write_binary
from lexigraft.vectors.formats.detection import word_list_for
from lexigraft.vectors.formats.fasttext import write_fasttext
from lexigraft.vectors.formats.model2vec import MODEL_FILES, write_model2vec
from lexigraft.vectors.formats.npz import write_npz
from lexigraft.vectors.formats.spacy_pipeline import PIPELINE_FILES, write_pipeline
from lexigraft.vectors.formats.text import write_text_rows
from lexigraft.vectors.vectors import Vectors

Format = Literal["word2vec", "word2vec-text", "glove", "gensim", "numpy", "projector", "fasttext", "spacy", "model2vec"]


class Writer(NamedTuple):
    """A file format's suffixes, and its function `write`, which is given the vectors, the open file and its path.

    `holds_all` says that the format can store any key and the tokeniser, and so needs no companion file.
    """

    suffixes: tuple[str, ...]
    write: Callable[[Vectors, IO[bytes], Path], None]
    holds_all: bool = False


def _write_word2vec_text(vectors: Vectors, stream: IO[bytes], path: Path) -> None:
    """Write word2vec's text format: a header with the shape, then a word and its values on each line."""
    stream.write(f"{len(vectors)} {vectors.dim}\n".encode())
    write_text_rows(vectors, stream, " ", keys=True)


def _write_projector(vectors: Vectors, stream: IO[bytes], path: Path) -> None:
    """Write tab-separated rows for TensorBoard's projector, and the words to a `.metadata.tsv` file beside `path`."""
    write_text_rows(vectors, stream, "\t", keys=False)
    with replacing(word_list_for(path)) as labels:
        labels.write("".join(f"{word}\n" for word in vectors.words).encode())


def _write_keyed_vectors(vectors: Vectors, stream: IO[bytes], path: Path) -> None:
    """Write the vectors as a pickle of gensim's `KeyedVectors`."""
    pickle.dump(vectors.to_gensim(), stream, protocol=4)


WRITERS: dict[Format, Writer] = {
    "word2vec": Writer((".bin",), lambda vectors, stream, _: write_binary(vectors, stream)),
    "word2vec-text": Writer((".txt", ".vec"), _write_word2vec_text),
    "glove": Writer((".glove",), lambda vectors, stream, _: write_text_rows(vectors, stream, " ", keys=True)),
    "gensim": Writer((".kv",), _write_keyed_vectors, holds_all=True),
    "numpy": Writer((".npz",), lambda vectors, stream, _: write_npz(vectors, stream), holds_all=True),
    "projector": Writer((".tsv",), _write_projector),
    "fasttext": Writer((), lambda vectors, stream, _: write_fasttext(vectors, stream)),
}


class FolderWriter(NamedTuple):
    """A folder format's function `write`, and the names of its `files`. A folder with other files is never replaced."""

    write: Callable[[Vectors, Path], None]
    files: frozenset[str]


FOLDER_WRITERS: dict[Format, FolderWriter] = {
    "spacy": FolderWriter(write_pipeline, PIPELINE_FILES),
    "model2vec": FolderWriter(write_model2vec, MODEL_FILES),
}
