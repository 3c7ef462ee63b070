"""Loading 50,000 vectors of 300 dimensions, beside gensim."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from timing import compare

import lexigraft


def main() -> None:
    keyed = KeyedVectors(300)
    keyed.add_vectors([f"word{n}" for n in range(50_000)], np.random.default_rng(0).normal(0, 0.2, (50_000, 300)))
    with tempfile.TemporaryDirectory() as folder:
        for name, binary in (("text", False), ("binary", True)):
            path = Path(folder, name)
            keyed.save_word2vec_format(path, binary=binary)
            np.testing.assert_array_equal(lexigraft.load_vectors(path).matrix, keyed.vectors)
            peer = partial(KeyedVectors.load_word2vec_format, path, binary=binary)
            compare(f"gensim, {name}", peer, partial(lexigraft.load_vectors, path))


if __name__ == "__main__":
    main()
