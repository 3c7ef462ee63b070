"""A word's nearest words."""

from collections.abc import Sequence

from lexigraft.errors import require_range
from lexigraft.vectors.load import VectorsInput, load_vectors

Ranked = dict[str, list[tuple[str, float]]]


def neighbors(
    vectors: VectorsInput,
    words: str | Sequence[str],
    *,
    topn: int = 10,
    limit: int | None = None,
    encoding: str | None = None,
    replace_errors: bool = False,
) -> Ranked:
    """List each word's nearest words, with their cosines.

    Args:
        vectors: A vector file, run, checkpoint or name.
        words: The words to look up.
        topn: How many to list.
        limit: Load only this many first rows.
        encoding: The encoding of a file that is not UTF-8.
        replace_errors: Replace bytes that are not valid in a key.
    """

    require_range("topn", topn, 1)
    loaded = load_vectors(vectors, limit=limit, encoding=encoding, replace_errors=replace_errors)
    return {word: loaded.most_similar(word, topn) for word in listed(words)}


def listed(words: str | Sequence[str]) -> Sequence[str]:
    return [words] if isinstance(words, str) else words
