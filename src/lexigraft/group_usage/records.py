"""A record for each word: its counts in each group, its distance and test, and the evidence."""

import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from lexigraft.console import progress
from lexigraft.cores import map_ahead, usable_cores
from lexigraft.group_usage.distance import Difference, Observations, adjusted, difference_between
from lexigraft.group_usage.evidence import axis_between, evidence_for, places_on
from lexigraft.group_usage.uses import Occurrences, Uses
from lexigraft.groups.grouping import Grouping
from lexigraft.text.function_words import stop_words

Record = dict[str, Any]


class Testing(NamedTuple):
    """`unit` names what is resampled, of which a word needs the `fewest` in each group."""

    permutations: int
    fewest: int
    unit: str
    seed: int


class Comparison:
    def __init__(self, uses: Uses, grouping: Grouping, testing: Testing, poles: Sequence[Sequence[str]]) -> None:
        self._uses, self._grouping, self._testing = uses, grouping, testing
        self._axis = axis_between(poles, uses) if poles else None
        kept = grouping.groups >= 0
        self._words_in = np.bincount(grouping.groups[kept], uses.lengths[kept])

    def of_words(self, words: Sequence[str]) -> list[Record]:
        """In their order, each with its evidence."""
        found = {word: self._uses.of_term(word) for word in words}
        return [self._with_evidence(record, found[record["word"]]) for record in self._tested(found)]

    def of_vocabulary(self, limit: int, explained: int) -> list[Record]:
        """The commonest words, by the lower end of their interval. The first so many get their evidence."""
        uses, stop = self._uses, stop_words(self._uses.vectors.tokenizer.language)
        types = np.argsort(-uses.counts, kind="stable")[: np.count_nonzero(uses.counts)]
        found: dict[str, Occurrences] = {}
        for token in types.tolist():
            word = uses.types.words[token]
            if len(found) < limit and word.lower() not in stop and any(map(str.isalpha, word)):
                found[word] = uses.of_type(token)
        records = sorted(self._tested(found), key=lambda record: (record["low"] is None, -(record["low"] or 0)))
        return [self._with_evidence(each, found[each["word"]]) for each in records[:explained]] + records[explained:]

    def _tested(self, found: dict[str, Occurrences]) -> list[Record]:
        _ = self._uses.table_to_test  # Once, and not in each thread.
        records, cores = [], usable_cores()
        with threadpool_limits(1), ThreadPoolExecutor(cores) as pool, progress("Testing", len(found)) as advance:
            for record in map_ahead(pool, lambda item: self._record(*item), found.items(), 8 * cores):
                records.append(record)
                advance(len(records))
        tested = [record for record in records if record["p"] is not None]
        for record, q in zip(tested, adjusted(np.array([record["p"] for record in tested])).tolist()):
            record["q"] = q
        return records

    def _record(self, word: str, found: Occurrences) -> Record:
        names, testing, observations = (
            self._grouping.names,
            self._testing,
            self._observations(found, self._uses.sums_to_test),
        )
        groups = self._grouping.groups
        counts = (groups[found.documents], groups[np.unique(found.documents)], observations.groups)
        uses, documents, units = (np.bincount(each, minlength=len(names)).tolist() for each in counts)
        record: Record = {"word": word, **dict.fromkeys((*Difference._fields, "q")), "note": ""}
        record |= {"uses": sum(uses), "documents": sum(documents)}
        rates = (1e6 * np.array(uses) / np.maximum(self._words_in, 1)).round(1).tolist()
        record["groups"] = [
            dict(zip(("group", "uses", "documents", "per_million"), each))
            for each in zip(names, uses, documents, rates)
        ]
        if few := [f"{name} has {count}" for name, count in zip(names, units) if count < testing.fewest]:
            too_few = f"too few {testing.unit}: {', '.join(few)}, and each group needs {testing.fewest}"
            return record | {"note": too_few if sum(uses) else "it is not in these documents"}
        if self._axis is not None:
            for group, place in zip(
                record["groups"], places_on(self._axis, self._observations(found, self._uses.sums))
            ):
                group["axis"] = place
        return record | difference_between(observations, testing.permutations, self._generator(word))._asdict()

    def _with_evidence(self, record: Record, found: Occurrences) -> Record:
        if record["p"] is None:
            return record
        among_words, observations = (
            self._observations(found, sums) for sums in (self._uses.sums, self._uses.sums_to_test)
        )
        groups = self._grouping.groups[found.documents]
        for place, more in enumerate(evidence_for(record["word"], found, groups, among_words, self._uses)):
            record["groups"][place] |= more
            if place:
                pair = difference_between(
                    observations.of_groups(0, place), self._testing.permutations, self._generator(record["word"])
                )
                record["groups"][place]["from_first"] = {"value": pair.distance, "low": pair.low, "high": pair.high}
        return record

    def _observations(self, found: Occurrences, sums: Callable[..., np.ndarray]) -> Observations:
        count = len(self._grouping.names)
        cells = self._grouping.units[found.documents] * count + self._grouping.groups[found.documents]
        cells, owners, sizes = np.unique(cells, return_inverse=True, return_counts=True)
        rows = sums(found, owners, len(cells))
        rows /= sizes[:, None]
        return Observations(rows, cells % count, cells // count)

    def _generator(self, word: str) -> np.random.Generator:
        """A word's own, so that its p does not depend on which other words are tested."""
        return np.random.default_rng([self._testing.seed, zlib.crc32(word.encode(errors="replace"))])
