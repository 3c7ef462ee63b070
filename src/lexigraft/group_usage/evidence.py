"""What stands behind a distance: each group's nearest words, the words that set it apart, and its passages."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lexigraft.corpus.quotes import quote_at
from lexigraft.errors import require
from lexigraft.group_usage.distance import Observations
from lexigraft.group_usage.uses import Occurrences, Uses
from lexigraft.text.function_words import stop_words
from lexigraft.vectors.nearest import highest
from lexigraft.vectors.vectors import unit_length

_WORDS_SHOWN = 8
_PASSAGES_SHOWN = 3
_CANDIDATES = 10_000
_USES_JUDGED = 5000


def evidence_for(
    word: str, found: Occurrences, groups: np.ndarray, observations: Observations, uses: Uses
) -> list[dict[str, Any]]:
    """For each group. `groups` has that of each use."""
    vectors, means = uses.vectors, unit_length(observations.means())
    stop = stop_words(vectors.tokenizer.language)
    allowed = np.array([each.lower() not in stop for each in vectors.words])
    allowed[[row for part in (word, *word.split()) if (row := vectors.find(part)) is not None]] = False
    cosines, shares = means @ uses.units.T, _shares_of_documents(found, groups, uses, len(means))
    evidence = []
    for group, mean in enumerate(means):
        others = np.arange(len(means)) != group
        own, theirs = shares[group], shares[others].mean(axis=0)
        # Such a word stands beside this one more often in this group, and points the way that the use moved.
        apart = np.maximum(np.sqrt(own) - np.sqrt(theirs), 0) * np.maximum(
            cosines[group] - cosines[others].mean(axis=0), 0
        )
        nearest = np.where(allowed, cosines[group], -np.inf)[:_CANDIDATES]
        direction = 2 * mean - means[others].mean(axis=0)
        evidence.append(
            {
                "nearest": [vectors.words[row] for row in highest(nearest, _WORDS_SHOWN) if allowed[row]],
                "apart": [
                    vectors.words[row] for row in highest(apart * allowed, _WORDS_SHOWN) if apart[row] * allowed[row]
                ],
                "passages": _typical(found, np.flatnonzero(groups == group), direction, uses),
            }
        )
    return evidence


def axis_between(poles: Sequence[Sequence[str]], uses: Uses) -> np.ndarray:
    """The direction from the second pole's words to the first's."""
    first, second = (uses.units[list(map(uses.vectors.row_of, pole))].mean(axis=0) for pole in poles)
    require((first - second).any(), "The two ends of the axis are the same.")
    return unit_length(first - second)


def places_on(axis: np.ndarray, observations: Observations) -> list[dict[str, float]]:
    """Each group's mean cosine with the axis, and its interval over the units."""
    from scipy.special import stdtrit

    places = []
    for group in range(observations.groups.max() + 1):
        values = observations.rows[observations.groups == group] @ axis
        mean, half = (
            float(values.mean()),
            float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / len(values) ** 0.5),
        )
        places.append({"value": mean, "low": mean - half, "high": mean + half})
    return places


def _shares_of_documents(found: Occurrences, groups: np.ndarray, uses: Uses, count: int) -> np.ndarray:
    """For each group and word, the share of the documents in which it stands beside a use. One document is no share."""
    rows, of_use = uses.around(found)
    shares = np.zeros((count, len(uses.units)))
    for group in range(count):
        own = groups[of_use] == group
        pairs = np.unique(found.documents[of_use[own]] * len(uses.units) + rows[own])
        holders = np.bincount(pairs % len(uses.units), minlength=len(uses.units))
        shares[group] = holders * (holders > 1) / len(set(found.documents[groups == group].tolist()))
    return shares


def _typical(found: Occurrences, own: np.ndarray, direction: np.ndarray, uses: Uses) -> list[dict[str, str]]:
    """The uses that lie furthest in this direction, from different documents."""
    own = own[:: len(own) // _USES_JUDGED + 1]
    some = Occurrences(found.places[own], found.length, found.documents[own])
    order = np.argsort(-(uses.sums(some, np.arange(len(own)), len(own)) @ direction), kind="stable")
    best = order[np.sort(np.unique(some.documents[order], return_index=True)[1])[:_PASSAGES_SHOWN]]
    return [quote_at(uses.corpus, place)._asdict() for place in some.places[best].tolist()]
