"""The names of a table's columns, for a message about one that is not there."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import accumulate

from lexigraft.console import some_of

_LONGEST_LIST = 200


def listed_columns(wanted: str, names: Iterable[object]) -> str:
    """Join whole names. If not all fit, those most like the `wanted` one come first, and the rest are counted."""
    own, asked = list(map(str, names)), wanted.casefold()
    if len(whole := ", ".join(own)) <= _LONGEST_LIST:
        return whole or "none"
    own.sort(key=lambda name: (asked not in name.casefold(), -SequenceMatcher(None, asked, name.casefold()).ratio()))
    count = max(1, sum(end <= _LONGEST_LIST for end in accumulate(len(name) + 2 for name in own)))
    return some_of(own, count)
