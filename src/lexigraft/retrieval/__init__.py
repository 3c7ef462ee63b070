"""Finding documents: their passages and stems, BM25, their vectors, and the index that keeps all of it."""

from typing import Literal

By = Literal["hybrid", "vectors", "words"]
