"""Vectors as text: word2vec's and fastText's with a header, GloVe's without, and bare rows with a word list."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

import numpy as np

from lexigraft.console import log
from lexigraft.errors import LexigraftError
from lexigraft.io.rows import parse_number
from lexigraft.vectors.formats.collector import Collector, check_dimensions
from lexigraft.vectors.vectors import Vectors

Lines = Iterator[tuple[int, str]]

HEADER = re.compile(r"[ \t]*(\d{1,18})[ \t]+(\d{1,18})[ \t]*", re.ASCII)
_BLANKS = re.compile("[ \t]+")
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity|[\d.]+e\+?\d{3,})", re.IGNORECASE)
_KEY_HEADINGS = ("", "word", "words", "token", "term", "key", "index", "unnamed: 0")
_BLOCK_VALUES = 600_000


def read_text(lines: Lines, collector: Collector) -> None:
    """Parse numbered lines, each with a word and its values, into `collector`.

    A word2vec header is checked against the rows, and a line of column names is skipped.
    """
    lines = ((number, text) for number, line in lines if (text := line.strip(" \t")))
    sample = list(islice(lines, 20))
    if not sample:
        return
    if len(sample) > 1 and _is_column_header(sample[0][1], sample[1][1]):
        log.info("%s, line %d: skipped, since it holds column names.", collector.name, sample.pop(0)[0])
    declared, dim = _shape([text for _, text in sample])
    if declared is not None:
        sample = sample[1:]
        if len(sample) > 1 and (width := min(_trailing_numbers(text) for _, text in sample)) > dim:
            raise LexigraftError(
                f"{collector.name}: the header says {dim} dimensions, but rows have {width} values. "
                "Correct the second number in the first line."
            )
    elif not dim:
        raise LexigraftError(
            f"{collector.name}, line {sample[0][0]}: expected a word followed by numbers, but found "
            f"{sample[0][1][:60]!r}. Is this a vector file?"
        )
    check_dimensions(dim, collector.name)
    lines = chain(sample, lines)
    while not collector.full and (block := list(islice(lines, max(1, _BLOCK_VALUES // dim)))):
        keys, values = zip(*(_split(text, dim) for _, text in block))
        if kept := collector.select(list(keys)):
            words = [keys[i] for i in kept]
            rows = _parse([(block[i][0], values[i]) for i in kept], words, dim, collector.name)
            collector.add(words, rows)
    collector.check_count(declared)


def join_lines(words: Lines, rows: Lines, words_name: str, rows_name: str) -> Lines:
    """Yield each numbered line of `rows` with its word from `words` before it. The counts must match.

    The published Hellinger PCA vectors come as such a pair of files.
    """
    keys = (text.strip(" \t") for _, text in words if text.strip(" \t"))
    filled = ((number, text) for number, text in rows if text.strip(" \t"))
    paired = 0
    for number, text in filled:
        key = next(keys, None)
        if key is None:
            total = paired + 1 + sum(1 for _ in filled)
            raise LexigraftError(
                f"{words_name} has {paired:,} words, but {rows_name} has {total:,} rows. "
                "Each row needs one word, in the same order."
            )
        paired += 1
        yield number, f"{key} {text}"
    if surplus := sum(1 for _ in keys):
        raise LexigraftError(
            f"{words_name} has {paired + surplus:,} words, but {rows_name} has {paired:,} rows. "
            "Each row needs one word, in the same order."
        )


def _is_column_header(line: str, following: str) -> bool:
    """Return whether `line` holds column names such as pandas writes, like `word 0 1 2` or `v1 v2 v3`.

    The `following` line gives the number of dimensions.
    """
    fields, width = _BLANKS.split(line), _trailing_numbers(following)
    key, numbers = " ".join(fields[:-width]), [re.sub(r"^[^\W\d]+", "", field) for field in fields[-width:]]
    counting = width > 1 and any(numbers == [str(n + first) for n in range(width)] for first in (0, 1))
    return counting and (width > 9 or not fields[-1].isdigit() or key.lower() in _KEY_HEADINGS)


def _shape(sample: list[str]) -> tuple[int | None, int]:
    """Return the header's number of rows, or None without a header, and the dimensions, from a file's first lines."""
    header = HEADER.fullmatch(sample[0])
    widths = [_trailing_numbers(text) for text in sample]
    # A file of one-dimensional vectors may begin with a line such as "7 3".
    if header and not (int(header[2]) != 1 and len(sample) > 2 and set(widths) == {1}):
        return int(header[1]), int(header[2])
    counts = Counter(widths)
    return None, min(counts, key=lambda width: (-counts[width], widths.index(width))) if widths[0] else 0


def _trailing_numbers(text: str) -> int:
    """Count the numeric fields at the end of a line. The first field is the key, and never counts."""
    fields = _BLANKS.split(text)[1:]
    return next((count for count, field in enumerate(reversed(fields)) if not _is_value(field)), len(fields))


def _is_value(field: str) -> bool:
    """Return whether a field is a number, including `nan` and `inf`."""
    return parse_number(field) is not None or bool(_NOT_FINITE.fullmatch(field))


def _split(text: str, dim: int) -> tuple[str, str]:
    """Split a line into its key and the text of its values.

    The last `dim` fields are the values, so a key may contain spaces.
    """
    if text.count(" ") == dim and "\t" not in text:
        key, _, values = text.partition(" ")
        return key, values
    fields = _BLANKS.split(text)
    cut = max(1, len(fields) - dim)
    # Numbers before the vector are more likely surplus values than part of a key such as "route 66".
    surplus = [field for field in fields[1:cut] if _is_value(field)]
    if surplus and (any("." in field for field in surplus) or not any("." in field for field in fields[cut:])):
        cut = 1
    return " ".join(fields[:cut]), " ".join(fields[cut:])


def _parse(values: list[tuple[int, str]], words: list[str], dim: int, name: str) -> np.ndarray:
    """Parse `(line number, text)` pairs into a matrix with `dim` columns, line by line if NumPy's fast parser fails."""
    try:
        texts = [text for _, text in values]
        if all(texts):
            rows = np.loadtxt(texts, np.float64, comments=None, delimiter=" ", ndmin=2)
            if rows.shape == (len(values), dim):
                return rows
    except ValueError:
        pass
    return np.array([_parse_line(*line, word, dim, name) for line, word in zip(values, words)])


def _parse_line(number: int, text: str, word: str, dim: int, name: str) -> list[float]:
    """Parse one line's `dim` values, accepting decimal commas. Errors name the file, the line and the word."""
    fields = [field for field in text.split(" ") if field]
    if len(fields) != dim:
        raise LexigraftError(f"{name}, line {number}: {word!r} has {len(fields)} values, not {dim}.")
    row = []
    for field in fields:
        if not _is_value(field):
            raise LexigraftError(f"{name}, line {number}: {field[:40]!r}, a value of {word!r}, is not a number.")
        value = parse_number(field)
        row.append(np.nan if value is None else value)
    return row


def write_text_rows(vectors: Vectors, stream: IO[bytes], separator: str, keys: bool) -> None:
    """Write each vector as a line of values joined by `separator`, after its word if `keys` is true."""
    # Nine significant digits bring back every float32 exactly.
    template = separator.join(["%.9g"] * vectors.dim) + "\n"
    for words, rows in vectors.blocks("Writing the vectors"):
        for word, row in zip(words, rows):
            stream.write(((word + separator if keys else "") + template % tuple(row.tolist())).encode())
