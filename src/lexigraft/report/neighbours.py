"""The words whose neighbours are shown."""

from lexigraft.vectors.vectors import Vectors

_FAMILIAR = ("large", "begin", "car", "music", "king", "quickly", "war", "water")


def probe_words(vectors: Vectors) -> list[str]:
    """Familiar English words where they are known, and otherwise words from a range of frequencies."""
    spread = [vectors.words[int(len(vectors) ** (0.45 + 0.05 * place)) % len(vectors)] for place in range(8)]
    return list(dict.fromkeys([word for word in _FAMILIAR if word in vectors] + spread))[:8]
