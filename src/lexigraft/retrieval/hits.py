"""Search results: each hit with its location, a link, and a snippet that shows the match."""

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
# A word is highlighted alone if it has this share of the heaviest query word's weight, and otherwise only in a pair.
_SHARE_MARKED = 0.3
_WEB_ADDRESS = re.compile(r"https?://\S+")


class Hits(list[dict[str, Any]]):
    """The hits of one query, best first.

    Attributes:
        query: The query as it was typed.
        weak: Whether no passage matches the query well.
        notes: Notes on how the query was interpreted, such as spelling corrections.
    """

    def __init__(self, hits: Iterable[dict[str, Any]], query: str, weak: bool, notes: list[str]) -> None:
        super().__init__(hits)
        self.query, self.weak, self.notes = query, weak, notes


class SearchResults(Results):
    """A list with the `Hits` of each query."""

    def long_rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each hit, with its query, its rank and its document's columns."""
        rows = []
        for hits in self:
            for rank, hit in enumerate(hits, 1):
                own = {"query": hits.query, "rank": rank} | {name: hit[name] for name in hit if name != "columns"}
                rows.append(own | {name: value for name, value in hit["columns"].items() if name not in own})
        return rows


class _Highlight(NamedTuple):
    """A character range of a passage to highlight. `number` identifies the part of the query that it matches."""

    start: int
    stop: int
    number: int


class HitWriter:
    """A builder of one query's hits, with their highlights, snippets and links.

    `paths` maps each source file's name in the index to its path, and `lower` lowercases text for the language.
    """

    def __init__(self, query: Query, segments: Segments, paths: Mapping[str, str], lower: Callable[[str], str]) -> None:
        """Collect the query's words, phrases and literals to highlight, each with its weight.

        Words that are far commoner than the query's rarest are not highlighted alone. `paths` gives the path of each
        source file, and `lower` is the function that lower-cases text.
        """
        self._segments, self._paths, self._lower = segments, paths, lower
        self._weights: list[float] = []
        self._words: dict[str, int] = {}
        self._phrases: list[tuple[int, re.Pattern[str]]] = []
        words = [word for clause in query.clauses for word in clause.words if word.matches]
        least = _SHARE_MARKED * max((word.language_weight for word in words), default=0)
        alone = {match.keys[0] for word in words if word.language_weight >= least for match in word.matches}
        for clause in query.clauses:
            for word in clause.words:
                self._add_query_part(word.weight, [match.keys for match in word.matches if match.keys[0] in alone])
            self._add_query_part(clause.weight, [match.keys for match in clause.alternatives])
        for pair in query.pairs:
            self._add_query_part(pair.weight, [] if alone.issuperset(pair.keys) else [pair.keys])
        self._literals = dict(enumerate((literal for literal, _ in query.literals), len(self._weights)))
        for literal, match in query.literals:
            self._phrases.append((len(self._weights), literal.pattern))
            self._weights.append(match.weight + sum(self._weights))

    def hit(self, number: int, score: float, weak: bool) -> dict[str, Any]:
        """Return the result dict for passage `number`: its document, location, link, text, highlights and snippet."""
        passage, record = self._segments.passage(number), self._segments.record(int(self._segments.owners[number]))
        text, columns = passage.text, json.loads(record.columns)
        marks = sorted([*self._find_highlights(text), *self._highlights_across_passages(number, len(text))])
        first, last = self._densest_range(marks) if marks else (0, 0)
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
            "matches": _merge_ranges(marks),
            "snippet": text[start:stop],
            "snippet_start": start,
            "columns": columns,
        }

    def _add_query_part(self, weight: float, terms: list[tuple[str, ...]]) -> None:
        """Register one part of the query for highlighting. Any of the `terms` matches it, in any indexed spelling."""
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

    def _find_highlights(self, text: str) -> Iterator[_Highlight]:
        """Yield the ranges of `text` that match the query's words, phrases and symbols."""
        lower = text.lower() if text.isascii() else self._lower(text)
        if len(lower) != len(text):
            lower = "".join(self._lower(each)[0] for each in text)
        for word, number in self._words.items():
            if word not in (searched := text if word.isupper() else lower):
                continue
            start = searched.find(word)
            while start >= 0:
                stop = start + len(word)
                if (text[start - 1] == " " or _is_word_boundary(text, start)) and (
                    text[stop : stop + 1] == " " or _is_word_boundary(text, stop)
                ):
                    yield _Highlight(start, stop, number)
                start = searched.find(word, stop)
        for number, pattern in self._phrases:
            yield from (_Highlight(found.start(), found.end(), number) for found in pattern.finditer(text))

    def _highlights_across_passages(self, passage: int, end: int) -> Iterator[_Highlight]:
        """Yield a range up to `end` for each quoted phrase that begins in this passage and ends in the next."""
        for number, literal in self._literals.items():
            if literal.quoted and (start := self._segments.match_across_passages(literal.pattern, passage)) is not None:
                yield _Highlight(start, end, number)

    def _densest_range(self, marks: list[_Highlight]) -> tuple[int, int]:
        """Return the start and stop of the shortest range that covers the most query weight and fits in a snippet."""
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
        """Return a document's URL with the page or anchor as its fragment, or None if it has no URL.

        The URL is that in the column `url` or `link`, or else the `file:` URL of the document's file.
        """
        address = column_of(columns, "url", "link").strip()
        if not _WEB_ADDRESS.fullmatch(address):
            if file.partition(":")[2] != id or file not in self._paths:  # It is a row, a message or in an archive.
                return None
            address = Path(self._paths[file]).as_uri()
        fragment = f"page={place.page}" if place.page else quote(place.anchor or "", safe="/:@!$&'()*+,;=")
        return f"{address.partition('#')[0]}#{fragment}" if fragment else address


def _is_word_boundary(text: str, place: int) -> bool:
    """Return whether index `place` of the text is a word boundary. The capital in `getElement` begins a word too."""
    pair = text[place - 1 : place + 1] if place else ""
    if len(pair) < 2 or not pair.isalnum():
        return True
    return (pair[1].isupper() and (pair[0].islower() or text[place + 1 : place + 3].islower())) or bool(
        UNSPACED.search(pair)
    )


def _merge_ranges(marks: list[_Highlight]) -> list[list[int]]:
    """Merge sorted marks that overlap or touch into `[start, stop]` ranges."""
    spans: list[list[int]] = []
    for start, stop, _ in marks:
        if spans and start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], stop)
        else:
            spans.append([start, stop])
    return spans


def _snippet(text: str, first: int, last: int) -> tuple[int, int]:
    """Return the start and stop of a snippet that contains the range from `first` to `last` and cuts no word."""
    if len(text) <= _SNIPPET:
        return 0, len(text)
    earliest = max(0, first - _LONGEST_LEAD)
    ends = [found.end() for found in _SENTENCE_END.finditer(text, earliest, first)]
    start = ends[-1] if ends else earliest and (text.find(" ", earliest, first) + 1 or earliest)
    stop = max(last, start + _SNIPPET)
    return start, len(text) if stop >= len(text) else max(text.rfind(" ", last, stop), 0) or stop
