"""What a search returns: each hit with its place, a link, and a snippet that shows the match."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from lexigraft.corpus.passages import Place
from lexigraft.results import Results
from lexigraft.retrieval.keys import UNSPACED
from lexigraft.retrieval.passages import column_of
from lexigraft.retrieval.query import Query
from lexigraft.retrieval.segments import Segments

_SNIPPET = 300  # Characters.
_LONGEST_LEAD = 120  # A snippet begins with its match's sentence, unless that begins further back than this.
_SENTENCE_END = re.compile(r"[.!?]\s+|[。！？\n]")
# A word is marked by itself if it says this much beside the query's other words, and otherwise only beside a neighbour.
_SHARE_MARKED = 0.3
_WEB_ADDRESS = re.compile(r"https?://\S+")


class Hits(list[dict[str, Any]]):
    """The hits of one query, best first.

    Attributes:
        query: The query as it was typed.
        weak: Whether nothing matches it well.
        notes: How it was read, where that differs from how it was typed.
    """

    def __init__(self, hits: Iterable[dict[str, Any]], query: str, weak: bool, notes: list[str]) -> None:
        super().__init__(hits)
        self.query, self.weak, self.notes = query, weak, notes


class SearchResults(Results):
    """A list with the `Hits` of each query."""

    def long_rows(self) -> list[dict[str, Any]]:
        """Return a row for each hit, with its query, its rank and its document's columns."""
        rows = []
        for hits in self:
            for rank, hit in enumerate(hits, 1):
                own = {"query": hits.query, "rank": rank} | {name: hit[name] for name in hit if name != "columns"}
                rows.append(own | {name: value for name, value in hit["columns"].items() if name not in own})
        return rows


class _Mark(NamedTuple):
    """A stretch of a passage that matches the query's part with this `number`."""

    start: int
    stop: int
    number: int


class HitWriter:
    """Describes the hits of one query. `paths` has the file of each name that a document may be read from."""

    def __init__(self, query: Query, segments: Segments, paths: Mapping[str, str], lower: Callable[[str], str]) -> None:
        self._segments, self._paths, self._lower = segments, paths, lower
        self._weights: list[float] = []
        self._words: dict[str, int] = {}
        self._phrases: list[tuple[int, re.Pattern[str]]] = []
        words = [word for clause in query.clauses for word in clause.words if word.matches]
        least = _SHARE_MARKED * max((word.in_language for word in words), default=0)
        alone = {match.keys[0] for word in words if word.in_language >= least for match in word.matches}
        for clause in query.clauses:
            for word in clause.words:
                self._add(word.weight, [match.keys for match in word.matches if match.keys[0] in alone])
            self._add(clause.weight, [match.keys for match in clause.alternatives])
        for pair in query.pairs:
            self._add(pair.weight, [] if alone.issuperset(pair.keys) else [pair.keys])
        self._literals = dict(enumerate((literal for literal, _ in query.literals), len(self._weights)))
        for literal, match in query.literals:
            self._phrases.append((len(self._weights), literal.pattern))
            self._weights.append(match.weight + sum(self._weights))

    def hit(self, number: int, score: float, weak: bool) -> dict[str, Any]:
        passage, record = self._segments.passage(number), self._segments.record(int(self._segments.owners[number]))
        text, columns = passage.text, json.loads(record.columns)
        marks = sorted([*self._marks(text), *self._marks_across_the_cut(number, len(text))])
        first, last = self._densest(marks) if marks else (0, 0)
        start, stop = _snippet(text, first, last)
        exact = (mark.start for mark in marks if mark.number in self._literals and first <= mark.start < last)
        place = passage.place_at(next(exact, first))
        return {
            "id": record.id,
            "score": round(score, 4),
            "weak": weak,
            "title": column_of(columns, "title") or None,
            "section": place.section,
            "page": place.page,
            "time": place.time,
            "link": self._link(record.id, record.file, columns, place),
            "passage": text,
            "matches": _merged(marks),
            "snippet": text[start:stop],
            "snippet_start": start,
            "columns": columns,
        }

    def _add(self, weight: float, terms: list[tuple[str, ...]]) -> None:
        """Note one part of the query, which any of these terms matches, in any of the documents' spellings."""
        number = len(self._weights)
        self._weights.append(weight)
        for term in terms:
            spellings = [[each.word for each in self._segments.spellings_of(key)] or [key] for key in term]
            if len(term) == 1:
                self._words |= dict.fromkeys(spellings[0], number)
            else:
                body = r"[\W_]{0,3}".join(f"(?:{'|'.join(map(re.escape, each))})" for each in spellings)
                ends = ("", "") if UNSPACED.match(term[0]) else (r"(?<![^\W_])", r"(?![^\W_])")
                self._phrases.append((number, re.compile(f"(?i){ends[0]}{body}{ends[1]}")))

    def _marks(self, text: str) -> Iterator[_Mark]:
        lower = text.lower() if text.isascii() else self._lower(text)
        if len(lower) != len(text):
            lower = "".join(self._lower(each)[0] for each in text)
        for word, number in self._words.items():
            if word not in (searched := text if word.isupper() else lower):
                continue
            start = searched.find(word)
            while start >= 0:
                stop = start + len(word)
                if (text[start - 1] == " " or _is_edge(text, start)) and (
                    text[stop : stop + 1] == " " or _is_edge(text, stop)
                ):
                    yield _Mark(start, stop, number)
                start = searched.find(word, stop)
        for number, pattern in self._phrases:
            yield from (_Mark(found.start(), found.end(), number) for found in pattern.finditer(text))

    def _marks_across_the_cut(self, passage: int, end: int) -> Iterator[_Mark]:
        for number, literal in self._literals.items():
            if literal.quoted and (start := self._segments.across_the_cut(literal.pattern, passage)) is not None:
                yield _Mark(start, end, number)

    def _densest(self, marks: list[_Mark]) -> tuple[int, int]:
        """Return the shortest stretch that has as much of the query's weight as a snippet can hold."""
        best, span = (0.0, 0), (marks[0].start, marks[0].stop)
        if marks[-1].stop - marks[0].start <= _SNIPPET - _LONGEST_LEAD:
            return marks[0].start, marks[-1].stop
        for place, first in enumerate(marks):
            numbers, weight, stop = set[int](), 0.0, first.stop
            for mark in marks[place:]:
                if mark.stop - first.start > _SNIPPET - _LONGEST_LEAD and numbers:
                    break
                if mark.number not in numbers:
                    numbers.add(mark.number)
                    weight, stop = weight + self._weights[mark.number], mark.stop
            if (round(weight, 6), first.start - stop) > best:
                best, span = (round(weight, 6), first.start - stop), (first.start, stop)
        return span

    def _link(self, id: str, file: str, columns: Mapping[str, str], place: Place) -> str | None:
        """Return the address in a document's column `url` or `link`, or else its file's, with the page or anchor."""
        address = column_of(columns, "url", "link").strip()
        if not _WEB_ADDRESS.fullmatch(address):
            if file.partition(":")[2] != id or file not in self._paths:  # It is a row, a message or in an archive.
                return None
            address = Path(self._paths[file]).as_uri()
        fragment = f"page={place.page}" if place.page else quote(place.anchor or "", safe="/:@!$&'()*+,;=")
        return f"{address.partition('#')[0]}#{fragment}" if fragment else address


def _is_edge(text: str, place: int) -> bool:
    """Return whether a word may begin or end here, as it does at a capital in `getElement`."""
    pair = text[place - 1 : place + 1] if place else ""
    if len(pair) < 2 or not pair.isalnum():
        return True
    return (pair[1].isupper() and (pair[0].islower() or text[place + 1 : place + 3].islower())) or bool(
        UNSPACED.search(pair)
    )


def _merged(marks: list[_Mark]) -> list[list[int]]:
    spans: list[list[int]] = []
    for start, stop, _ in marks:
        if spans and start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], stop)
        else:
            spans.append([start, stop])
    return spans


def _snippet(text: str, first: int, last: int) -> tuple[int, int]:
    """Return where a snippet starts and stops that holds the stretch from `first` to `last`, and cuts no word."""
    if len(text) <= _SNIPPET:
        return 0, len(text)
    earliest = max(0, first - _LONGEST_LEAD)
    ends = [found.end() for found in _SENTENCE_END.finditer(text, earliest, first)]
    start = ends[-1] if ends else earliest and (text.find(" ", earliest, first) + 1 or earliest)
    stop = max(last, start + _SNIPPET)
    return start, len(text) if stop >= len(text) else max(text.rfind(" ", last, stop), 0) or stop
