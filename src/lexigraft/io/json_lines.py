"""Streaming JSON one record at a time: an object on each line, or the items of an array."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lexigraft.errors import LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import Source

# Accepts a raw tab or line break inside a string, which programs that write JSON by hand leave there.
_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")
_CHARACTERS_AT_ONCE = 1 << 18


def json_records(source: Source, encoding: str | None) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield (line number, object) for each non-blank line of a JSON Lines file. Any other value is an error."""
    for number, line in read_lines(source, encoding):
        if line.strip():
            try:
                record = _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                raise _json_error(error, source.name, number) from None
            if not isinstance(record, dict):
                raise LexigraftError(f"{source.name}, line {number}: expected one JSON object on each line.")
            if _is_too_deep(record, line):
                raise _json_error(RecursionError(), source.name, number)
            yield number, record


def json_items(source: Source, encoding: str | None) -> Iterator[Any]:
    """Stream the items of a file's JSON array or, if it does not start with one, its top-level values."""
    buffer = _JsonBuffer(source, encoding)
    if buffer.take("["):
        while not buffer.take("]"):
            yield buffer.value(depth=1)
            if not (buffer.take(",") or buffer.next_character() == "]"):
                raise buffer.parse_error(ValueError("Expecting ',' or ']'"))
        if buffer.next_character():
            raise buffer.parse_error(ValueError("Extra data after the array"))
    while buffer.next_character():
        yield buffer.value(depth=0)


class _JsonBuffer:
    """A buffer over the part of a JSON file that is being parsed. It grows until it holds a whole value."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self._name, self._lines = source.name, read_lines(source, encoding, compose=False, cut_at=_CHARACTERS_AT_ONCE)
        self._text, self._at, self._last_line = "", 0, 1

    def next_character(self) -> str:
        """Skip white space, and return the next character without consuming it, or "" at the end of the file."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._grow():
                return self._text[self._at : self._at + 1]

    def take(self, mark: str) -> bool:
        """Consume the character `mark` if it comes next after any white space, and return whether it did."""
        found = self.next_character() == mark
        self._at += found
        return found

    def value(self, depth: int) -> Any:
        """Parse and return the next JSON value, reading more of the file as needed. `depth` is its nesting level."""
        self.next_character()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                break
            except json.JSONDecodeError as error:
                parse_error = self.parse_error(error, error.pos)
                # Only an error near the buffer's end, or in an open string, can be fixed by reading more.
                is_cut = error.msg.startswith("Unterminated") or len(self._text) - error.pos < len("-Infinity")
                if not (is_cut and self._grow()):
                    raise parse_error from None
            except (ValueError, RecursionError) as error:
                raise self.parse_error(error) from None
        if _is_too_deep(value, self._text[self._at : end], depth):
            raise self.parse_error(RecursionError())
        self._at = end
        return value

    def parse_error(self, error: Exception, at: int | None = None) -> LexigraftError:
        """Build the user's error for a parse failure, with the line of buffer position `at` or of the current one."""
        return _json_error(error, self._name, self._last_line - self._text.count("\n", self._at if at is None else at))

    def _grow(self) -> bool:
        """Drop the parsed text from the buffer, and read enough to at least double the rest. Return whether any was
        read.
        """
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
    """Return whether a value at nesting level `depth` goes past the nesting limit.

    `written` is its JSON text, whose count of brackets rules most values out quickly.
    """
    if depth + written.count("[") + written.count("{") <= limits.MAX_MARKUP_DEPTH:
        return False
    level = [value]
    while level := [each for each in level if isinstance(each, list | dict)]:
        level = [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)]
        depth += 1
    return depth > limits.MAX_MARKUP_DEPTH


def _json_error(error: Exception, name: str, line: int) -> LexigraftError:
    """Build the user's error for JSON that is invalid or, after a `RecursionError`, nested too deeply."""
    if isinstance(error, RecursionError):
        return LexigraftError(f"{name}, line {line}: JSON nested over {limits.MAX_MARKUP_DEPTH} deep cannot be read.")
    return LexigraftError(f"{name}, line {line}: not valid JSON ({getattr(error, 'msg', error)}).")
