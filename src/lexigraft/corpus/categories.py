"""Ordered categories, as in pandas, and the JSON form of a document's columns that preserves their order."""

import json
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any


class Category(str):
    """A value of a column whose categories are ordered. `rank` is its position in that order."""

    __slots__ = ("rank",)
    rank: int

    @classmethod
    def ranked(cls, text: str, rank: int) -> "Category":
        """Create a category with the given text and rank."""
        category = cls(text)
        category.rank = rank
        return category


def decode_categories(categories: list[Any], codes: Iterable[int | None]) -> list[Any]:
    """Convert category codes to values, each a `Category` that carries its rank.

    A missing or negative code gives None. Categories that are numbers in ascending order need no rank, and stay
    numbers.
    """
    if not all(isinstance(each, Real) for each in categories) or categories != sorted(categories):
        categories = [Category.ranked(str(each).strip(), rank) for rank, each in enumerate(categories)]
    return [None if code is None or code < 0 else categories[code] for code in codes]


def pack_columns(columns: Mapping[str, str]) -> str:
    """Serialise a document's columns as JSON. A `Category` is stored as a list of its text and its rank."""
    cells = {name: [cell, cell.rank] if isinstance(cell, Category) else cell for name, cell in columns.items()}
    return json.dumps(cells, ensure_ascii=False)


def unpack_columns(packed: str) -> dict[str, str]:
    """Parse the JSON that `pack_columns` wrote, and restore each `Category` with its rank."""
    cells = json.loads(packed)
    return {name: Category.ranked(*cell) if isinstance(cell, list) else cell for name, cell in cells.items()}
