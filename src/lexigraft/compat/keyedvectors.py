"""A stand-in for gensim's `KeyedVectors`, and its ways to and from word2vec's files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from lexigraft.compat.keyed_benchmarks import KeyedBenchmarks
from lexigraft.compat.refusals import refuse_if
from lexigraft.compat.sentences import LineSentence
from lexigraft.io.atomic import write_text
from lexigraft.io.sources import PathLike
from lexigraft.runs.run import load_vectors
from lexigraft.vectors.formats.writers import Format
from lexigraft.vectors.writing import write_vectors


class KeyedVectors(KeyedBenchmarks):
    """Keys and their vectors, with gensim 4's methods.

    Args:
        vector_size: The number of dimensions.
        count: How many keys to make room for.
        dtype: The type of the values.
        mapfile_path: Not supported.
    """

    def vectors_for_all(
        self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        index = self.key_to_index
        known = [key for key in dict.fromkeys(keys) if key in index or (allow_inference and key in self)]
        chosen = KeyedVectors(self.vector_size, dtype=self.vectors.dtype)
        if known:
            chosen.index_to_key, chosen.key_to_index = known, dict(zip(known, range(len(known))))
            chosen.vectors = self._stacked(known).astype(self.vectors.dtype, copy=False)
        for key in filter(self.has_index_for, known) if copy_vecattrs else ():
            for attr in self.expandos:
                chosen.set_vecattr(key, attr, self.get_vecattr(key, attr))
        return chosen

    def save_word2vec_format(
        self,
        fname: PathLike,
        fvocab: PathLike | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        refuse_if(append or total_vec not in (None, len(self)), "appending to a vector file")
        refuse_if(binary and not write_header, "a binary file without its header")
        vectors = self.to_lexigraft()
        values = self.expandos.get(sort_attr, np.zeros(len(self), int))[: len(vectors)]
        order = np.argsort(-values, kind="stable")
        if prefix or (np.diff(order) < 0).any():
            vectors = vectors.select(order, [prefix + vectors.words[row] for row in order.tolist()])
        format: Format = "word2vec" if binary else "word2vec-text" if write_header else "glove"
        write_vectors(vectors, fname, format, overwrite=True)
        if fvocab is not None:
            write_text(Path(fvocab), "".join(f"{word} {value}\n" for word, value in zip(vectors.words, values[order])))

    @classmethod
    def load_word2vec_format(
        cls,
        fname: PathLike,
        fvocab: PathLike | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: Any = np.float32,
        no_header: bool = False,
    ) -> "KeyedVectors":
        """The file's content tells whether it is `binary` or has `no_header`."""
        refuse_if(unicode_errors not in ("strict", "replace"), f"unicode_errors={unicode_errors!r}. Use 'replace'")
        loaded = load_vectors(fname, limit=limit, encoding=encoding, replace_errors=unicode_errors == "replace")
        keyed = KeyedVectors(loaded.dim, dtype=datatype)
        keyed.add_vectors(loaded.words, loaded.rows(slice(None)))
        counts = {line[0]: line[-1] for line in LineSentence(fvocab)} if fvocab else {}
        # As in gensim, a word's place stands in for a count that is not known.
        ranks = enumerate(loaded.words)
        keyed.expandos["count"] = np.array([int(counts.get(word, len(loaded) - row)) for row, word in ranks])
        return keyed

    def intersect_word2vec_format(
        self,
        fname: PathLike,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take the file's vectors for the keys that are here. Training changes those only by the share `lockf`."""
        other = self.load_word2vec_format(fname, None, binary, encoding, unicode_errors)
        if other.vector_size != self.vector_size:
            raise ValueError(f"{fname} has {other.vector_size} dimensions, not {self.vector_size}.")
        self.vectors_lockf = np.resize(self.vectors_lockf, len(self))
        for key in self.key_to_index.keys() & other.key_to_index.keys():
            row = self.key_to_index[key]
            self.vectors[row], self.vectors_lockf[row] = other[key], lockf
