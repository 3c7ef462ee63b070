"""A replacement for gensim's `KeyedVectors`, with the methods that load and save word2vec files."""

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
    """A mapping from keys to vectors, with gensim 4's methods.

    Args:
        vector_size: The number of dimensions.
        count: How many keys to make room for.
        dtype: The type of the values.
        mapfile_path: Not supported.
    """

    def vectors_for_all(
        self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        """Return new `KeyedVectors` with only the given keys, in their order. Keys without a vector are skipped.

        With `allow_inference`, FastText's unseen words get vectors from their n-grams. `copy_vecattrs` also copies
        attributes such as `count`.
        """
        index = self.key_to_index
        known = [key for key in dict.fromkeys(keys) if key in index or (allow_inference and key in self)]
        chosen = KeyedVectors(self.vector_size, dtype=self.vectors.dtype)
        if known:
            chosen.index_to_key, chosen.key_to_index = known, dict(zip(known, range(len(known))))
            chosen.vectors = self._stack_vectors(known).astype(self.vectors.dtype, copy=False)
        if copy_vecattrs:
            for key in filter(self.has_index_for, known):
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
        """Write the vectors to `fname` in word2vec's text or `binary` format, from the highest `sort_attr` down.

        `write_header=False` gives GloVe's format. `prefix` is put before each key. `fvocab` names a second file, for
        each key and its `sort_attr`. Appending is not supported.
        """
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
        """Load a vector file in word2vec's text or binary format, or in GloVe's.

        The format is detected from the content, so `binary` and `no_header` have no effect. `limit` keeps only the
        first rows. `fvocab` names a file with a word and its count on each line.
        """
        refuse_if(unicode_errors not in ("strict", "replace"), f"unicode_errors={unicode_errors!r}. Use 'replace'")
        loaded = load_vectors(fname, limit=limit, encoding=encoding, replace_errors=unicode_errors == "replace")
        keyed = KeyedVectors(loaded.dim, dtype=datatype)
        keyed.add_vectors(loaded.words, loaded.rows(slice(None)))
        counts = {line[0]: line[-1] for line in LineSentence(fvocab)} if fvocab else {}
        # As in gensim, a word without a known count gets its rank from the end.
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
        """Overwrite the vectors of existing keys with those in a word2vec file. No keys are added.

        `lockf` scales later training updates of those vectors: 0 freezes them, and 1 trains them fully.
        """
        other = self.load_word2vec_format(fname, None, binary, encoding, unicode_errors)
        if other.vector_size != self.vector_size:
            raise ValueError(
                f"{fname} has {other.vector_size} dimensions, not {self.vector_size}. "
                "Give a file with the same vector_size as these vectors."
            )
        self.vectors_lockf = np.resize(self.vectors_lockf, len(self))
        for key in self.key_to_index.keys() & other.key_to_index.keys():
            row = self.key_to_index[key]
            self.vectors[row], self.vectors_lockf[row] = other[key], lockf
