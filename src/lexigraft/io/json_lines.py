"""JSON Lines: one object on each line."""

import json
from collections.abc import Iterator
from typing import Any

from lexigraft.errors import LexigraftError
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import Source


def json_records(source: Source, encoding: str | None) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in read_lines(source, encoding):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise LexigraftError(f"{source.name}, line {number}: not valid JSON ({error}).") from None
            if not isinstance(record, dict):
                raise LexigraftError(f"{source.name}, line {number}: expected one JSON object on each line.")
            yield number, record
