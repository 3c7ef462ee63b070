"""Hellinger PCA (Lebret and Collobert 2014)."""

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import require
from lexigraft.vectors.vectors import Vectors

_SENTENCES_AT_ONCE = 100_000
_PUBLISHED_DIM = 200


def hellinger_pca(corpus: Corpus, dim: int | None, window: int, contexts: int, seed: int) -> Vectors:
    """Compute word vectors as the principal components of the square roots of P(context

    word).

    The `contexts` most frequent words serve as contexts. Without `dim`, there are up to 200 components.
    """
    roots = cooccurrences(corpus, window, min(contexts, len(corpus.words)))
    dim = dim or max(1, min(_PUBLISHED_DIM, min(roots.shape) - 1))
    require(dim < min(roots.shape), f"dim {dim} needs more than {min(roots.shape)} context words. Lower --dim.")
    roots.data = np.sqrt(roots.data / np.repeat(roots.sum(axis=1), np.diff(roots.indptr)))
    return Vectors(corpus.words, PCA(dim, svd_solver="arpack", random_state=seed).fit_transform(roots))


def cooccurrences(corpus: Corpus, window: int, contexts: int) -> sparse.csr_array:
    """Count how often each of the `contexts` most frequent words occurs within `window` tokens of each word.

    The result has a row for each word and a column for each context. Windows never cross a sentence boundary.
    """
    shape = len(corpus.words), contexts
    total = sparse.csr_array(shape, dtype=np.float32)
    for first in range(0, len(corpus), _SENTENCES_AT_ONCE):
        offsets = corpus.offsets[first : first + _SENTENCES_AT_ONCE + 1]
        tokens = corpus.columns["tokens"][offsets[0] : offsets[-1]]
        sentences = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        for distance in range(1, window + 1):
            together = sentences[distance:] == sentences[:-distance]
            for words, others in (
                (tokens[distance:], tokens[:-distance]),
                (tokens[:-distance], tokens[distance:]),
            ):
                kept = together & (words < shape[0]) & (others < contexts)
                total += sparse.csr_array((np.ones(kept.sum(), np.float32), (words[kept], others[kept])), shape)
    return total
