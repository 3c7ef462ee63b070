"""The command `search`, with its passages, BM25, the fit of vectors to documents, and the index."""

from typing import Literal

By = Literal["hybrid", "vectors", "words", "encoder"]
