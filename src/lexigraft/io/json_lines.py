"""JSON, a record at a time: one object on each line, or the items of an array."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lexigraft.errors import LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import Source

# It takes a tab or a line break inside a string, which programs that write JSON by hand leave there.
_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")
_CHARACTERS_AT_ONCE = 1 << 18


def json_records(source: Source, encoding: str | None) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the object on each line of JSON Lines, with the line's number."""
    for number, line in read_lines(source, encoding):
        if line.strip():
            try:
                record = _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                raise _refusal(error, source.name, number) from None
            if not isinstance(record, dict):
                raise LexigraftError(f"{source.name}, line {number}: expected one JSON object on each line.")
            if _is_too_deep(record, line):
                raise _refusal(RecursionError(), source.name, number)
            yield number, record


def json_items(source: Source, encoding: str | None) -> Iterator[Any]:
    """Yield the items of a JSON array without holding it whole, or else the file's values one after another."""
    window = _Window(source, encoding)
    if window.take("["):
        while not window.take("]"):
            yield window.value(depth=1)
            if not (window.take(",") or window.next_character() == "]"):
                raise window.refusal(ValueError("Expecting ',' or ']'"))
        if window.next_character():
            raise window.refusal(ValueError("Extra data after the array"))
    while window.next_character():
        yield window.value(depth=0)


class _Window:
    """The part of a JSON file that is being parsed. It grows until it holds a whole value."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self._name, self._lines = source.name, read_lines(source, encoding, compose=False, cut_at=_CHARACTERS_AT_ONCE)
        self._text, self._at, self._last_line = "", 0, 1

    def next_character(self) -> str:
        """Skip white space, and return the character after it, or nothing at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._grow():
                return self._text[self._at : self._at + 1]

    def take(self, mark: str) -> bool:
        """Pass this character if it comes next."""
        found = self.next_character() == mark
        self._at += found
        return found

    def value(self, depth: int) -> Any:
        """Parse the next value, which lies inside `depth` others."""
        self.next_character()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                break
            except json.JSONDecodeError as error:
                refusal = self.refusal(error, error.pos)
                # A fault that lies far from the window's end is not caused by that end.
                is_cut = error.msg.startswith("Unterminated") or len(self._text) - error.pos < len("-Infinity")
                if not (is_cut and self._grow()):
                    raise refusal from None
            except (ValueError, RecursionError) as error:
                raise self.refusal(error) from None
        if _is_too_deep(value, self._text[self._at : end], depth):
            raise self.refusal(RecursionError())
        self._at = end
        return value

    def refusal(self, error: Exception, at: int | None = None) -> LexigraftError:
        return _refusal(error, self._name, self._last_line - self._text.count("\n", self._at if at is None else at))

    def _grow(self) -> bool:
        """Drop what has been parsed, and read as much again as is left. Return whether there was more."""
        pieces, size = [rest := self._text[self._at :]], 0
        most = limits.MAX_LINE_LENGTH
        require(len(rest) <= most, f"{self._name}: over {most:,} characters in one record. Save it as JSON Lines.")
        for number, line in self._lines:
            pieces.append(line if number == self._last_line else f"\n{line}")  # A long line comes in pieces.
            self._last_line, size = number, size + len(pieces[-1])
            if size > max(_CHARACTERS_AT_ONCE, len(rest)):
                break
        self._text, self._at = "".join(pieces), 0
        return size > 0


def _is_too_deep(value: Any, written: str, depth: int = 0) -> bool:
    """Tell whether a value, inside `depth` others, is nested past the limit. Most have too few brackets for that."""
    if depth + written.count("[") + written.count("{") <= limits.MAX_MARKUP_DEPTH:
        return False
    level = [value]
    while level := [each for each in level if isinstance(each, list | dict)]:
        level = [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)]
        depth += 1
    return depth > limits.MAX_MARKUP_DEPTH


def _refusal(error: Exception, name: str, line: int) -> LexigraftError:
    if isinstance(error, RecursionError):
        return LexigraftError(f"{name}, line {line}: JSON nested over {limits.MAX_MARKUP_DEPTH} deep.")
    return LexigraftError(f"{name}, line {line}: not valid JSON ({getattr(error, 'msg', error)}).")
