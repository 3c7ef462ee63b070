"""Listing a table's column names in the error message for a missing column."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import accumulate

from lexigraft.console import join_first

_LONGEST_LIST = 200


def format_column_names(wanted: str, names: Iterable[object]) -> str:
    """Return the column `names` as a comma-separated list for an error message.

    If the list is too long, it shows the names most similar to `wanted`, and says how many others there are.
    """
    own, asked = list(map(str, names)), wanted.casefold()
    if len(whole := ", ".join(own)) <= _LONGEST_LIST:
        return whole or "none"
    own.sort(key=lambda name: (asked not in name.casefold(), -SequenceMatcher(None, asked, name.casefold()).ratio()))
    count = max(1, sum(end <= _LONGEST_LIST for end in accumulate(len(name) + 2 for name in own)))
    return join_first(own, count)
