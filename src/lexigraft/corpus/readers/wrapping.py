"""Undoing hard wrapping: joining lines into paragraphs, and rejoining words hyphenated at a line's end."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import regex

from lexigraft.corpus.readers.reading import LONGEST_PASSAGE, Lines, Reading
from lexigraft.text.inflection import is_known

SPLIT = "\ufffe"
"""Stands for a hyphen at a line's end, until it is known whether it belongs to the word. PDFium writes it too."""

_SENTENCE_END = re.compile(r"[.!?:。]['\"”’)\]]*$")
_BREAK_INSIDE = re.compile(r"\w[.!?]['\"”’)]* +\w|[^\W\d]-$")
_HYPHENATED_END = re.compile(r"\n(?<=[^\W_][-\u2010\xad]\n)(?=[^\W_])")
# Chinese and Japanese have no spaces, and break a line anywhere. Korean has spaces.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー々\u3001-\u303f\uff01-\uff65]"
_UNSPACED_END = regex.compile(rf"\n(?<={_UNSPACED}[“”‘’]?\n)(?=[“”‘’]?{_UNSPACED})")
_LETTERS = re.compile(r"\w{0,60}")
# After these, a hyphen stands for a shared ending, as in "pre- and post-war".
_CONJUNCTIONS = frozenset(("and", "or", "und", "oder", "bzw", "och", "eller", "og", "ja", "или"))
# The least shares of lines that continue in lower case, and that end in a full stop, in hard-wrapped text.
# They were tuned on Reuters' news, and on text that pdftotext made of R's manuals.
_CONTINUED_LINES = 0.15
_FULL_STOPS = 0.05
_SHORTEST_PART = 3
_CHARACTERS_AT_ONCE = 2_000_000


def looks_wrapped(head: str) -> bool:
    """Return whether a text is hard-wrapped: its lines stop near one margin, in the middle of sentences.

    A text with no full stops at all looks like that too. So either sentences must also end inside lines, or the text
    must have capitals and full stops, and its unfinished lines must continue in lower case.
    """
    lines = [line.rstrip() for line in head.split("\n", 400)[:400] if line.strip()]
    margin = sorted(map(len, lines))[len(lines) * 9 // 10] if lines else 0
    if not 30 <= margin <= 130:
        return False
    is_cut = [len(line) >= 0.75 * margin and not _SENTENCE_END.search(line) for line in lines]
    mostly_cut = len(lines) > 3 and sum(is_cut) >= 0.5 * len(lines)
    if mostly_cut and sum(bool(_BREAK_INSIDE.search(line)) for line in lines) >= 0.1 * len(lines):
        return True
    going_on = sum(cut and following.lstrip()[0].islower() for cut, following in zip(is_cut, lines[1:]))
    if going_on < _CONTINUED_LINES * len(lines):
        return False
    ends = sum(line.endswith((".", '."', ".”")) for line in lines)
    return min(ends, sum(not line.islower() for line in lines)) >= _FULL_STOPS * len(lines)


def paragraphs_in(text: str, reading: Reading) -> list[str]:
    """Split a text into its non-blank lines or, if it is hard-wrapped and the settings allow, into its paragraphs."""
    lines = text.splitlines()
    if len(lines) > 1 and reading.may_unwrap and looks_wrapped("\n".join(lines[:400])):
        return [paragraph for _, paragraph in unwrap_lines(enumerate(lines), reading.settings.language)]
    return list(filter(str.strip, lines))


def unwrap_lines(lines: Iterable[tuple[int, str]], language: str) -> Lines:
    """Join each block between blank lines into a paragraph, and yield (its first line's number, paragraph).

    Words that are hyphenated at a line's end are rejoined. A very long block comes in pieces.
    """
    numbers, paragraphs, size = [], [], 0
    for number, block in _blocks(lines):
        numbers.append(number)
        paragraphs.append(join_lines(block))
        size += len(paragraphs[-1])
        if size > _CHARACTERS_AT_ONCE:
            yield from zip(numbers, dehyphenate(paragraphs, language))
            numbers, paragraphs, size = [], [], 0
    yield from zip(numbers, dehyphenate(paragraphs, language))


def join_lines(lines: list[str]) -> str:
    """Join lines with spaces, or with nothing in Chinese and Japanese. A hyphen at a line's end becomes `SPLIT`."""
    text = "\n".join(lines)
    if "\n" not in text:
        return text
    *hyphenated, last = _HYPHENATED_END.split(text if text.isascii() else _UNSPACED_END.sub("", text))
    return SPLIT.join([*(each[:-1] for each in hyphenated), last]).replace(SPLIT + "\n", SPLIT).replace("\n", " ")


def dehyphenate(paragraphs: Sequence[str], language: str) -> list[str]:
    """Resolve each `SPLIT` mark in the paragraphs: remove it (`infor-mation`) or make it a hyphen (`right-hand`).

    The word's spelling elsewhere in these paragraphs decides first, and then a dictionary.
    """
    pieces = [each.split(SPLIT) for each in paragraphs]
    halves = {_halves(*pair) for own in pieces for pair in pairwise(own)}
    if not halves:
        return list(paragraphs)
    spellings = {each.lower() for a, b in halves for each in (a, b, a + b, f"{a}-{b}")}
    seen = _count_words(spellings, paragraphs)

    def is_word(part: str) -> bool:
        """Return whether a half of a split word is a word itself: long enough, and in the text or the dictionary."""
        return len(part) >= _SHORTEST_PART and (part in seen or is_known(part, language))

    def choose_separator(first: str, second: str) -> str:
        """Return what goes between the halves of a split word: nothing, a hyphen, or "- " before a conjunction."""
        if not (first[-1:].isalpha() and second[:1].isalpha()) or first[-1].islower() != second[0].islower():
            return "-"
        first, second = first.lower(), second.lower()
        solid, hyphenated = seen[first + second], seen[f"{first}-{second}"]
        if solid or hyphenated:
            return "-" if hyphenated > solid else ""
        if is_known(first + second, language):
            return "-" if is_word(first) and is_known(f"{first}-{second}", language) else ""
        if second in _CONJUNCTIONS:
            return "- "
        return "-" if is_word(first) and is_word(second) else ""

    separators = {pair: choose_separator(*pair) for pair in halves}
    return [own[0] + "".join(separators[_halves(a, b)] + b for a, b in pairwise(own)) for own in pieces]


def _halves(before: str, after: str) -> tuple[str, str]:
    """Return the word characters at the end of `before`, and those at the start of `after`."""
    return _LETTERS.findall(before[:-61:-1])[0][::-1], _LETTERS.findall(after[:60])[0]


def _count_words(wanted: set[str], paragraphs: Sequence[str]) -> Counter[str]:
    """Count how often each `wanted` word occurs in the paragraphs, in lower case or capitalised."""
    import pyarrow as pa
    import pyarrow.compute as pc

    words = pc.ascii_split_whitespace(pa.array(paragraphs, pa.large_string())).flatten()
    words = pc.ascii_trim(words, string.punctuation)
    wanted = wanted | {word.capitalize() for word in wanted}
    found = pc.value_counts(words.filter(pc.is_in(words, pa.array(list(wanted), pa.large_string()))))
    counts = Counter[str]()
    for each in found.to_pylist():
        counts[each["values"].lower()] += each["counts"]
    return counts


def _blocks(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, list[str]]]:
    """Yield (first line's number, stripped lines) for each block between blank lines. A long block comes in pieces."""
    block: list[str] = []
    first: int | None = None
    size = 0
    for number, text in lines:
        if text := text.strip():
            first = number if first is None else first
            block.append(text)
            size += len(text)
        if block and first is not None and (not text or size > LONGEST_PASSAGE):
            yield first, block
            block, size = [], 0
        first = first if text else None
    if block and first is not None:
        yield first, block
