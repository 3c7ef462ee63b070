"""Matching the concepts' seed words in a corpus."""

import difflib
from collections import Counter

import numpy as np
from scipy.sparse import csr_array

from lexigraft.concepts.passages import Counts, Passages, reciprocal
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.patterns import match_patterns

_ABSENT_NAMED = 8
_NEAR_MISS = 0.8


class Seeds:
    """The matches of every distinct seed in one corpus.

    Args:
        concepts: Each concept's seeds.
        corpus: The text.
        other_forms: For some seeds, the further words that count as them, such as a plural.

    Attributes:
        texts: The distinct seeds, as the user wrote them.
        membership: A row for each seed and a column for each concept, with 1 where the concept has the seed.
        forms: For each seed, the words or phrases that it matched, with their counts.
        places: The token position of each match's first word, in order.
        lengths: The number of words in each match.
        owners: The index of each match's seed.
    """

    def __init__(
        self,
        concepts: dict[str, list[str]],
        corpus: Corpus,
        other_forms: dict[str, list[str]] | None = None,
    ) -> None:
        self.corpus, self.concepts = corpus, list(concepts)
        self.texts = list(dict.fromkeys(seed for seeds in concepts.values() for seed in seeds))
        numbers = {seed: number for number, seed in enumerate(self.texts)}
        self.of_concept = [[numbers[seed] for seed in seeds] for seeds in concepts.values()]
        self.membership = np.zeros((len(self.texts), len(concepts)), np.float32)
        for column, rows in enumerate(self.of_concept):
            self.membership[rows, column] = 1

        forms = other_forms or {}
        sought = [(number, each) for seed, number in numbers.items() for each in (seed, *forms.get(seed, ()))]
        found = match_patterns(corpus, [pattern for _, pattern in sought])
        self.forms: list[Counter[str]] = [Counter() for _ in self.texts]
        for (number, _), matched in zip(sought, found):
            self.forms[number].update(matched.forms)
        places = np.concatenate([each.places for each in found])
        order = np.argsort(places, kind="stable")
        self.places, self.lengths = places[order], np.concatenate([each.lengths for each in found])[order]
        self.owners = np.repeat([number for number, _ in sought], [len(each.places) for each in found])[order]
        self.counts: np.ndarray = np.bincount(self.owners, minlength=len(self.texts))

    def missing_seeds_message(self) -> str:
        """Return a warning that lists the seeds with no match, with spelling suggestions, or "" if all seeds match."""
        lacking = [seed for seed, count in zip(self.texts, self.counts) if not count]
        named = []
        for seed in lacking[:_ABSENT_NAMED]:
            words = [word for word in self.corpus.words if word[:1] == seed[:1].lower()]
            close = difflib.get_close_matches(seed.lower(), words, 1, _NEAR_MISS)
            named.append(f"{seed[:40]} (did you mean {close[0]}?)" if close else seed[:40])
        more = f" and {len(lacking) - len(named):,} more" if lacking[_ABSENT_NAMED:] else ""
        return f"These seeds are not in the text, and have no effect: {', '.join(named)}{more}." if lacking else ""

    def by_passage(self, passages: Passages) -> Counts:
        """Count each seed in each passage. In the result, a seed is named after its most frequent match."""
        names = [max(forms, key=forms.__getitem__, default=seed) for seed, forms in zip(self.texts, self.forms)]
        return passages.count(names, self.places, self.owners)

    def words(self, feature_of_word: np.ndarray, features: int) -> csr_array:
        """Return a sparse seed-by-feature matrix with the mean count of each word feature in a seed's matches.

        A phrase thus stands for the sum of its words, and a pattern for the mean of the words that it matched.
        `feature_of_word` maps word types to features, and `features` is the number of features.
        """
        matches, places = self.matched_tokens()
        owners, found = self.owners[matches], feature_of_word[self.corpus.columns["tokens"][places]]
        owners, found = owners[found >= 0].astype(np.int32), found[found >= 0].astype(np.int32)
        return csr_array((reciprocal(self.counts)[owners], (owners, found)), (len(self.texts), features))

    def matched_tokens(self) -> tuple[np.ndarray, np.ndarray]:
        """Return two arrays with an entry for each token of each match: the match's index, and the token's corpus
        position.
        """
        matches = np.repeat(np.arange(len(self.places)), self.lengths)
        steps = np.arange(len(matches)) - (np.cumsum(self.lengths) - self.lengths)[matches]
        return matches, self.places[matches] + steps
