"""Tasks that are the user's own functions."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from lexigraft.errors import LexigraftError
from lexigraft.evaluation.task import Task
from lexigraft.scores.row import Row
from lexigraft.vectors.vectors import Vectors


def own_task(function: Callable[[Vectors], Any]) -> Task:
    """A function that gives a number, which takes the function's name, or one or several `Row`s."""
    named = getattr(function, "func", function)
    name = getattr(named, "__name__", type(named).__name__)

    def run(vectors: Vectors, sample: int | None) -> list[Row]:
        result = function(vectors)
        rows = list(result) if isinstance(result, Iterable) and not hasattr(result, "ndim") else [result]
        if all(isinstance(row, Row) for row in rows):
            return [replace(row, vectors="") for row in rows]
        try:
            return [Row("", name, "", float(result), len(vectors), len(vectors))]
        except (TypeError, ValueError):
            raise LexigraftError(f"The task {name} must give a number or Rows, not {result!r:.60}.") from None

    return Task(name, run)
