"""NumPy's .npz: `words` with a dense `vectors`, or with the arrays of a sparse matrix and its `features`."""

import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import numpy as np

from lexigraft.errors import LexigraftError
from lexigraft.io.array_archives import read_archive
from lexigraft.io.upgrades import ARRAYS
from lexigraft.text.stored_tokenizers import stored_tokenizer
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.formats.collector import Collector, check_dimensions
from lexigraft.vectors.vectors import Vectors


def write_npz(vectors: Vectors, stream: IO[bytes]) -> None:
    """Write the words and the dense or sparse matrix as a `.npz` file, with any tokeniser and other metadata."""
    arrays: dict[str, Any] = ARRAYS.stamped({"words": np.array(vectors.words, str)})
    if vectors.summed:
        arrays["summed"] = True
    if vectors.partition:
        arrays["partition"] = vectors.partition
    if vectors.vocabulary.stored_tokenizer:
        arrays["tokenizer"] = json.dumps(asdict(vectors.tokenizer))
    if vectors.vocabulary.counts is not None:
        arrays["counts"] = vectors.vocabulary.counts
    if vectors.features is not None:
        arrays["features"] = np.array(vectors.features, str)
    matrix = vectors.matrix
    if isinstance(matrix, np.ndarray):
        np.savez(stream, vectors=matrix, **arrays)
    else:
        # SciPy's own layout, so that `scipy.sparse.load_npz` opens the file.
        parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}
        np.savez_compressed(stream, format=b"csr", shape=matrix.shape, **parts, **arrays)


def read_npz(path: Path, collector: Collector) -> Vectors:
    """Load dense or sparse vectors and their metadata from a `.npz` file, keeping the rows that `collector` selects."""
    try:
        arrays = read_archive(path)
        ARRAYS.check(int(arrays.get("format_version", 1)), path)
        words = arrays["words"].astype(str).tolist()
        if "vectors" in arrays:
            dense = Vectors(words, arrays["vectors"])
            check_dimensions(dense.dim, str(path))
            collector.add_block(words, dense.matrix)
            vectors = collector.vectors()
        else:
            from scipy.sparse import csr_array

            matrix = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), tuple(arrays["shape"]))
            matrix.check_format()
            kept = collector.select(Vectors(words, matrix).words)
            vectors = Vectors([words[i] for i in kept], matrix[kept])
        stored = json.loads(str(arrays["tokenizer"])) if "tokenizer" in arrays else None
        counts = dict(zip(words, arrays["counts"].tolist())) if "counts" in arrays else {}
        vectors.vocabulary = Vocabulary.counted(vectors.words, counts, stored and stored_tokenizer(stored, path))
        vectors.summed = "summed" in arrays
        vectors.features = arrays["features"].tolist() if "features" in arrays else None
        vectors.partition = int(arrays["partition"]) if "partition" in arrays else None
    except (KeyError, ValueError, TypeError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise LexigraftError(f"{path}: expected the plain arrays `words` and `vectors` ({error}).") from None
    return vectors
