"""Categories that have an order, as in pandas, and how a document's columns keep it when they are stored."""

import json
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any


class Category(str):
    """A value of a column whose categories have an order. `rank` is its place in that order."""

    __slots__ = ("rank",)
    rank: int

    @classmethod
    def ranked(cls, text: str, rank: int) -> "Category":
        category = cls(text)
        category.rank = rank
        return category


def in_their_order(categories: list[Any], codes: Iterable[int | None]) -> list[Any]:
    """Return the category of each code, marked with its rank. Rising numbers need no mark, and stay numbers."""
    if not all(isinstance(each, Real) for each in categories) or categories != sorted(categories):
        categories = [Category.ranked(str(each).strip(), rank) for rank, each in enumerate(categories)]
    return [None if code is None or code < 0 else categories[code] for code in codes]


def pack_columns(columns: Mapping[str, str]) -> str:
    """Write a document's columns as JSON, in which a Category is a list of its text and its rank."""
    cells = {name: [cell, cell.rank] if isinstance(cell, Category) else cell for name, cell in columns.items()}
    return json.dumps(cells, ensure_ascii=False)


def unpack_columns(packed: str) -> dict[str, str]:
    """Read what `pack_columns` wrote."""
    cells = json.loads(packed)
    return {name: Category.ranked(*cell) if isinstance(cell, list) else cell for name, cell in cells.items()}
