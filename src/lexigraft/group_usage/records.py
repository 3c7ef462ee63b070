"""Testing each word for a difference in use between groups, which gives its counts, distance and p-value."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from lexigraft.console import with_progress
from lexigraft.group_usage.results import Record
from lexigraft.group_usage.uses import AXES_TESTED, Occurrences, Text, Uses
from lexigraft.groups.grouping import Grouping
from lexigraft.groups.regression import PAPERS, Confounded, Regression, q_values
from lexigraft.runs.methods import Methods

# The assumed correlation of two uses in one document or unit. It only sets weights: the test is valid for any value.
# On the UN debates, power is highest between 0.3 and 1.
_USE_CORRELATION = 0.5


class Testing(NamedTuple):
    """The settings of a test: the most random `draws`, the `fewest` documents that a word needs in each group, and the
    seed.
    """

    draws: int = 1000
    fewest: int = 5
    seed: int = 0


class Observations(NamedTuple):
    """A word's occurrences, grouped by document.

    `documents` are those that contain the word, `uses` is the count in each, and `owners` has each occurrence's index
    in `documents`.
    """

    documents: np.ndarray
    uses: np.ndarray
    owners: np.ndarray

    @classmethod
    def from_occurrences(cls, found: Occurrences, ranks: np.ndarray) -> "Observations":
        """Group a word's occurrences by document, with the documents sorted by their `ranks`."""
        _, firsts, owners, uses = np.unique(
            ranks[found.documents], return_index=True, return_inverse=True, return_counts=True
        )
        return cls(found.documents[firsts], uses, owners)

    def means(self, found: Occurrences, sums: Callable[..., np.ndarray]) -> np.ndarray:
        """Return each document's mean context vector. `sums` is `Uses.sums` or `Uses.sums_to_test`."""
        return np.asarray(sums(found, self.owners, len(self.documents)) / self.uses[:, None].astype(np.float32))

    def regression(self, grouping: Grouping) -> Regression:
        """Build the weighted regression on these documents.

        More occurrences give a document more weight, but at most twice that of a single occurrence. The same limit
        applies to all the documents of one unit in one group.
        """
        weights = _effective_count(self.uses)
        if grouping.unit:
            cells = grouping.units[self.documents] * len(grouping.names) + grouping.groups[self.documents]
            cells = np.unique(cells, return_inverse=True)[1]
            weights *= (_effective_count(np.bincount(cells, self.uses)) / np.bincount(cells, weights))[cells]
        return Regression(grouping, self.documents, weights)


class Comparison:
    """The test of whether words are used differently between the groups of one design.

    Args:
        uses: The text.
        grouping: The design.
        testing: The settings of each test.
        axis: A direction in the words' space, along which each group is also placed.
    """

    def __init__(self, uses: Uses, grouping: Grouping, testing: Testing, axis: np.ndarray | None = None) -> None:
        if len(uses.text.copies):  # The bootstrap goes by unit numbers, so make them independent of row order.
            numbers = np.full(grouping.units.max() + 1, len(grouping.units))
            np.minimum.at(numbers, grouping.units, uses.text.ranks)
            grouping = grouping._replace(units=numbers[grouping.units])
        self._uses, self._grouping, self._testing, self._axis = uses, grouping, testing, axis
        kept = grouping.groups >= 0
        self._words_in = np.bincount(grouping.groups[kept], np.diff(uses.text.documents)[kept])
        Regression(grouping, np.flatnonzero(kept))  # This refuses controls that leave nothing to test.

    def test_words(self, found: Mapping[str, Occurrences], from_first: bool = False) -> list[Record]:
        """Test every word in `found`, and return a record for each, with q-values corrected for the number of tests.

        With `from_first`, each group also gets its distance from the first group.
        """
        _ = self._uses.table_to_test  # Compute this on all cores. One word's matrices are too small for threads.
        with threadpool_limits(1):
            records = [self.record(word, own, from_first) for word, own in with_progress("Testing", found.items())]
        for prefix in ("", "axis_"):
            tested = [record for record in records if record.get(f"{prefix}p") is not None]
            for record, q in zip(tested, q_values(np.array([record[f"{prefix}p"] for record in tested])).tolist()):
                record[f"{prefix}q"] = q
        return records

    def record(self, word: str, found: Occurrences, from_first: bool) -> Record:
        """Test one word, and return a record of its counts, distance and p-value, or with a `note` on why it cannot be
        tested.

        With `from_first`, each group also gets its distance from the first group, which takes longer.
        """
        grouping, count = self._grouping, len(self._grouping.names)
        uses = np.bincount(grouping.groups[found.documents], None, count)
        holders = np.bincount(grouping.groups[np.unique(found.documents)], None, count)
        found = self._uses.without_copies(found)
        observations = Observations.from_occurrences(found, self._uses.text.ranks)
        groups = grouping.groups[observations.documents]
        documents = np.bincount(groups, None, count)
        units = documents
        if grouping.unit:
            units = np.bincount(np.unique(grouping.units[observations.documents] * count + groups) % count, None, count)
        rates = (1e6 * uses / np.maximum(self._words_in, 1)).round(1)
        record: Record = {"word": word, **dict.fromkeys(("distance", "low", "high", "p", "q"))}
        record |= dict.fromkeys(() if self._axis is None else ("axis_p", "axis_q"))
        note = self._why_untestable(observations, documents, units)
        record["note"] = f"without repeated sentences, {note}" if note and (holders > documents).any() else note
        record |= {"uses": int(uses.sum()), "uses_tested": len(found.places), "documents": int(holders.sum())}
        record["groups"] = [
            dict(zip(("group", "uses", "documents", "per_million"), each))
            for each in zip(grouping.names, uses.tolist(), holders.tolist(), rates.tolist())
        ]
        if record["note"]:
            return record
        try:
            regression = observations.regression(grouping)
        except Confounded:
            return record | {"note": f"in its documents, {grouping.by} cannot be told apart from the controls"}
        rows = observations.means(found, self._uses.sums_to_test)
        record["distance"], record["low"], record["high"] = regression.distance(rows)
        record["p"] = regression.p(rows, self._testing.draws, self._testing.seed)
        places = None if self._axis is None else observations.means(found, self._uses.sums) @ self._axis
        if places is not None:
            record["axis_p"] = regression.p(places[:, None], self._testing.draws, self._testing.seed)
            if count == 2 or grouping.trend is not None:
                record["axis_change"] = regression.slope(places)._asdict()
        if from_first or places is not None:
            shown = (documents >= self._testing.fewest) & (units > 1)
            self._add_group_estimates(record["groups"], observations, shown, rows if from_first else None, places)
        return record

    def _add_group_estimates(
        self,
        groups: list[Record],
        observations: Observations,
        shown: np.ndarray,
        rows: np.ndarray | None,
        places: np.ndarray | None,
    ) -> None:
        """Add `from_first` (the distance from the first shown group) and `axis` to the group records in the mask
        `shown`.

        `rows` has each document's mean context vector, and `places` its position on the axis. If either is None, its
        field is skipped. Only in a trend can a group have too few documents to be shown.
        """
        kept, groups = shown[self._grouping.groups[observations.documents]], list(compress(groups, shown))
        own = observations._replace(documents=observations.documents[kept], uses=observations.uses[kept])
        if not groups:
            return
        with suppress(Confounded):
            regression = own.regression(self._grouping._replace(trend=None))
            if rows is not None:
                for group, distance in zip(groups[1:], regression.distances_from_first(rows[kept])):
                    group["from_first"] = distance._asdict()
            if places is not None:
                for group, place in zip(groups, regression.means(places[kept])):
                    group["axis"] = place._asdict()

    def _why_untestable(self, observations: Observations, documents: np.ndarray, units: np.ndarray) -> str:
        """Return the reason why a word has too little data to be tested, or "" if it has enough.

        `documents` and `units` count those that contain the word in each group.
        """
        grouping, fewest = self._grouping, self._testing.fewest
        if not documents.any():
            return "it is not in these documents"
        if grouping.trend is not None:
            if documents.sum() < 2 * fewest:
                return f"too few documents: it is in {documents.sum()}, and a trend needs {2 * fewest}"
            spread = (len(np.unique(each[observations.documents])) for each in (grouping.trend, grouping.units))
            names = (grouping.by, grouping.unit)
            return next((f"too few values of {name}: a trend needs 3" for name, n in zip(names, spread) if n < 3), "")
        for what, counts, needed in (("documents", documents, fewest), (f"values of {grouping.unit}", units, 2)):
            if few := [f"{name} has {count}" for name, count in zip(grouping.names, counts) if count < needed]:
                return f"too few {what}: {', '.join(few)}, and each group needs {needed}"
        return ""


def describe_test(text: Text, grouping: Grouping, testing: Testing, window: int, dim: int, tested: int) -> Methods:
    """Return the sentences and citations that describe the test in a methods paragraph. `tested` is the number of
    words.
    """
    sentences = [
        f"Each use of a word was represented by the weighted sum of the vectors of up to {window} words on each side "
        f"in its sentence, on {min(dim, AXES_TESTED)} principal axes and at unit length, and uses were averaged "
        "within documents.",
        grouping.description(),
        *text.repeat_notes(),
        "For each word, we regressed these means on the predictors by weighted least squares, and report the squared "
        "distance between the fitted means, corrected for sampling bias, with a 95% interval.",
        f"p-values come from a wild cluster bootstrap with up to {testing.draws:,} sign flips, and a tail fitted to "
        "them where they were too few.",
    ]
    papers = ["Khodak et al. (2018)", "Rodriguez, Spirling and Stewart (2023)", *PAPERS]
    if tested > 1:
        sentences.append(f"q-values control the false discovery rate over the {tested:,} words tested.")
        papers.append("Benjamini and Hochberg (1995)")
    return Methods(sentences, papers)


def _effective_count(uses: np.ndarray) -> np.ndarray:
    """Return the effective number of independent observations for each count of correlated occurrences."""
    return np.asarray(uses / (1 + _USE_CORRELATION * (uses - 1)))
