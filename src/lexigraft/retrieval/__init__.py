"""The `search` command: cutting documents into passages, indexing them, and ranking them by BM25 and vectors.

Two terms recur. A key is a string under which passages are indexed, usually a word's stem. A word's keyness is how much
more frequent it is in the documents than in ordinary text, as a power of ten.
"""

from typing import Literal

By = Literal["hybrid", "vectors", "words", "encoder"]
