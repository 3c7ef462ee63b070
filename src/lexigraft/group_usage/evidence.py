"""The evidence for a difference in use: each group's nearest words, distinctive words and example passages."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.quotes import quote_at
from lexigraft.group_usage.records import Observations
from lexigraft.group_usage.uses import Occurrences, Uses
from lexigraft.groups.grouping import Grouping
from lexigraft.text.function_words import stop_words
from lexigraft.vectors.nearest import top_indices
from lexigraft.vectors.vectors import unit_length

_WORDS_SHOWN = 8
_PASSAGES_SHOWN = 3
_CANDIDATES = 10_000
_USES_JUDGED = 5000


class UsageEvidence:
    """The words and passages that describe a word's use in each group. They are not adjusted for controls."""

    def __init__(self, corpus: Corpus, uses: Uses, grouping: Grouping) -> None:
        """Build a mask of the content words, and a mask of the words that each group uses."""
        self._corpus, self._uses, self._grouping = corpus, uses, grouping
        stop = stop_words(uses.vectors.tokenizer.language)
        self._is_content = np.array([word.lower() not in stop for word in uses.vectors.words])
        # The last row is for the documents that are left out, and the last column for tokens with no vector.
        self._is_used = np.zeros((len(grouping.names) + 1, len(uses.directions) + 1), bool)
        self._is_used[np.repeat(grouping.groups.astype(np.int8), np.diff(uses.text.documents)), uses.rows] = True

    def describe_groups(self, found: Occurrences, spellings: Iterable[str]) -> list[dict[str, Any]]:
        """Return a dict for each group, with the `nearest` words, the distinctive words (`apart`) and typical
        `passages`.

        `found` has the occurrences of one word. Its own `spellings` are never listed, nor is a word that the group does
        not use.
        """
        found = self._uses.without_copies(found)
        vectors, observations = self._uses.vectors, Observations.from_occurrences(found, self._uses.text.ranks)
        groups = self._grouping.groups[found.documents]
        present = np.unique(groups)
        members = self._grouping.groups[observations.documents] == present[:, None]
        means = unit_length(members.astype(np.float32) @ observations.means(found, self._uses.sums))
        allowed = self._is_content.copy()
        parts = (part for each in spellings for part in (each, *each.replace("_", " ").split()))
        allowed[[row for part in parts if (row := vectors.find(part)) is not None]] = False
        cosines = means @ self._uses.directions.T
        shares = np.array([self._cooccurrence_shares(found.select(groups == group)) for group in present])
        evidence: list[dict[str, Any]] = [{"nearest": [], "apart": [], "passages": []} for _ in self._grouping.names]
        for place, group in enumerate(present.tolist()):
            others = (present != group) | (len(present) == 1)
            # A distinctive word co-occurs with the target more in this group, and is nearer to this group's mean use.
            commoner = np.maximum(np.sqrt(shares[place]) - np.sqrt(shares[others].mean(axis=0)), 0)
            apart = allowed * commoner * np.maximum(cosines[place] - cosines[others].mean(axis=0), 0)
            nearest = np.where(allowed & self._is_used[group, :-1], cosines[place], -np.inf)[:_CANDIDATES]
            evidence[group] = {
                "nearest": [vectors.words[row] for row in top_indices(nearest, _WORDS_SHOWN) if nearest[row] > -np.inf],
                "apart": [vectors.words[row] for row in top_indices(apart, _WORDS_SHOWN) if apart[row]],
                "passages": self._typical_passages(
                    found.select(groups == group), 2 * means[place] - means[others].mean(axis=0)
                ),
            }
        return evidence

    def _cooccurrence_shares(self, found: Occurrences) -> np.ndarray:
        """Return, for each vocabulary word, the share of `found`'s documents where it occurs in the context of an
        occurrence.

        A word that does so in only one document gets 0.
        """
        (rows, of_use), size = self._uses.context_words(found), len(self._uses.directions)
        holders = np.bincount(np.unique(found.documents[of_use] * size + rows) % size, minlength=size)
        return np.asarray(holders * (holders > 1) / len(np.unique(found.documents)))

    def _typical_passages(self, found: Occurrences, direction: np.ndarray) -> list[dict[str, str]]:
        """Quote up to three occurrences, from different documents, whose context vectors lie furthest along
        `direction`.
        """
        some = found.select(np.arange(0, len(found.places), len(found.places) // _USES_JUDGED + 1))
        count = len(some.places)
        order = np.argsort(-(self._uses.sums(some, np.arange(count), count) @ direction), kind="stable")
        best = order[np.sort(np.unique(some.documents[order], return_index=True)[1])[:_PASSAGES_SHOWN]]
        return [quote_at(self._corpus, place)._asdict() for place in some.places[best].tolist()]
