"""Testing each word's uses, which gives a record with its counts, its distance and its p."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from lexigraft.console import tracked
from lexigraft.group_usage.results import Record
from lexigraft.group_usage.uses import AXES_TESTED, Occurrences, Text, Uses
from lexigraft.groups.grouping import Grouping
from lexigraft.groups.regression import PAPERS, Confounded, Regression, adjusted
from lexigraft.runs.methods import Methods

# How alike two uses in one document or unit are taken to be. It sets the weights, and the test holds whatever it is.
# On the UN debates, power is highest between 0.3 and 1.
_USES_ALIKE = 0.5


class Testing(NamedTuple):
    """The most `draws` for one test, the `fewest` documents that a word needs in each group, and the seed."""

    draws: int = 1000
    fewest: int = 5
    seed: int = 0


class Observations(NamedTuple):
    """The `documents` that use a word, the number of `uses` in each, and each use's place among them."""

    documents: np.ndarray
    uses: np.ndarray
    owners: np.ndarray

    @classmethod
    def of(cls, found: Occurrences, ranks: np.ndarray) -> "Observations":
        """Gather the uses by document, in the order of the documents' `ranks`."""
        _, firsts, owners, uses = np.unique(
            ranks[found.documents], return_index=True, return_inverse=True, return_counts=True
        )
        return cls(found.documents[firsts], uses, owners)

    def means(self, found: Occurrences, sums: Callable[..., np.ndarray]) -> np.ndarray:
        """Return the mean use in each document, by one of the `sums` of `Uses`."""
        return np.asarray(sums(found, self.owners, len(self.documents)) / self.uses[:, None].astype(np.float32))

    def regression(self, grouping: Grouping) -> Regression:
        """Return the regression on these documents. More uses give more weight, but at most twice that of one."""
        weights = _effective(self.uses)
        if grouping.unit:
            cells = grouping.units[self.documents] * len(grouping.names) + grouping.groups[self.documents]
            cells = np.unique(cells, return_inverse=True)[1]
            weights *= (_effective(np.bincount(cells, self.uses)) / np.bincount(cells, weights))[cells]
        return Regression(grouping, self.documents, weights)


class Comparison:
    """Tests words in one design.

    Args:
        uses: The text.
        grouping: The design.
        testing: The settings of each test.
        axis: A direction in the words' space, along which each group is also placed.
    """

    def __init__(self, uses: Uses, grouping: Grouping, testing: Testing, axis: np.ndarray | None = None) -> None:
        if len(uses.text.copies):  # Units are dealt and flipped by their numbers, which must not follow the rows.
            numbers = np.full(grouping.units.max() + 1, len(grouping.units))
            np.minimum.at(numbers, grouping.units, uses.text.ranks)
            grouping = grouping._replace(units=numbers[grouping.units])
        self._uses, self._grouping, self._testing, self._axis = uses, grouping, testing, axis
        kept = grouping.groups >= 0
        self._words_in = np.bincount(grouping.groups[kept], np.diff(uses.text.documents)[kept])
        Regression(grouping, np.flatnonzero(kept))  # This refuses controls that leave nothing to test.

    def tested(self, found: Mapping[str, Occurrences], from_first: bool = False) -> list[Record]:
        """Return a record for each word, with q corrected for all of them. `from_first` is as for `record`."""
        _ = self._uses.table_to_test  # All cores may work on this. The matrices of one word are too small to share.
        with threadpool_limits(1):
            records = [self.record(word, own, from_first) for word, own in tracked("Testing", found.items())]
        for prefix in ("", "axis_"):
            tested = [record for record in records if record.get(f"{prefix}p") is not None]
            for record, q in zip(tested, adjusted(np.array([record[f"{prefix}p"] for record in tested])).tolist()):
                record[f"{prefix}q"] = q
        return records

    def record(self, word: str, found: Occurrences, from_first: bool) -> Record:
        """Test one word. With `from_first`, also give each group its distance from the first, which takes longer."""
        grouping, count = self._grouping, len(self._grouping.names)
        uses = np.bincount(grouping.groups[found.documents], None, count)
        holders = np.bincount(grouping.groups[np.unique(found.documents)], None, count)
        found = self._uses.without_copies(found)
        observations = Observations.of(found, self._uses.text.ranks)
        groups = grouping.groups[observations.documents]
        documents = np.bincount(groups, None, count)
        units = documents
        if grouping.unit:
            units = np.bincount(np.unique(grouping.units[observations.documents] * count + groups) % count, None, count)
        rates = (1e6 * uses / np.maximum(self._words_in, 1)).round(1)
        record: Record = {"word": word, **dict.fromkeys(("distance", "low", "high", "p", "q"))}
        record |= dict.fromkeys(() if self._axis is None else ("axis_p", "axis_q"))
        note = self._lack(observations, documents, units)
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
            self._place_groups(record["groups"], observations, shown, rows if from_first else None, places)
        return record

    def _place_groups(
        self,
        groups: list[Record],
        observations: Observations,
        shown: np.ndarray,
        rows: np.ndarray | None,
        places: np.ndarray | None,
    ) -> None:
        """Give the `shown` groups their distance from the first of them, and their place on the axis.

        Only in a trend can a group have too few documents, and then it is not shown.
        """
        kept, groups = shown[self._grouping.groups[observations.documents]], list(compress(groups, shown))
        own = observations._replace(documents=observations.documents[kept], uses=observations.uses[kept])
        if not groups:
            return
        with suppress(Confounded):
            regression = own.regression(self._grouping._replace(trend=None))
            for group, distance in zip(groups[1:], () if rows is None else regression.distances_from_first(rows[kept])):
                group["from_first"] = distance._asdict()
            for group, place in zip(groups, () if places is None else regression.means(places[kept])):
                group["axis"] = place._asdict()

    def _lack(self, observations: Observations, documents: np.ndarray, units: np.ndarray) -> str:
        """Say why a word with so many documents and units in each group cannot be tested, or nothing if it can."""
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
    """Describe how words were tested, for a methods paragraph."""
    sentences = [
        f"Each use of a word was represented by the weighted sum of the vectors of up to {window} words on each side "
        f"in its sentence, on {min(dim, AXES_TESTED)} principal axes and at unit length, and uses were averaged "
        "within documents.",
        grouping.description(),
        *text.on_repeats(),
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


def _effective(uses: np.ndarray) -> np.ndarray:
    """Return how many independent uses so many alike ones are worth."""
    return np.asarray(uses / (1 + _USES_ALIKE * (uses - 1)))
