"""Which columns of a benchmark hold the two words and the score."""

import re

import numpy as np

from lexigraft.io.headings import INDEX, Headings, plain
from lexigraft.io.tables import parse_number

WORD_HEADING = re.compile(
    r"(word|term|wort|mot|palabra|w|verb|item|concept|phrase|sentence) ?([12ab]|one|two)"
    r"|(first|second|left|right) (word|term)"
)
_FILLER = "(human|scores?|ratings?|similarity|relatedness|sim|standard)"
_MEAN = re.compile(rf"({_FILLER} )*(mean|avg|average|gold)( {_FILLER})*")
_SIMILARITY = re.compile(r"(.* )?(sim|related).*")
_SCORE = re.compile(r"(.* )?(score|rating|human|judge|mean|avg|average|gold).*")
_NOT_A_SCORE = re.compile(
    r"(.* )?(n|num|count|raters|annotators|sd|std|stdev|dev|deviation|var|variance|se|rank)( .*)?"
)
_NOT_A_WORD = re.compile(r"pos( \d)?|part of speech|type|relation|category|group|notes?|comments?|source|split|cui \d")
_IDENTIFIER = re.compile(r"(\D*)\d+")


def is_pair_header(cells: list[str]) -> bool:
    return sum(bool(WORD_HEADING.fullmatch(plain(cell))) for cell in cells) >= 2


def pair_columns(headings: Headings, sample: list[list[str]]) -> list[int]:
    """By the user's word, else by heading, else by content."""
    if given := headings.given(3, 3):
        return given
    width = max(len(sample[0]), len(headings.cells))
    columns = [[cells[column] if column < len(cells) else "" for cells in sample] for column in range(width)]
    numeric = [column for column, cells in enumerate(columns) if mostly(cells, numbers=True)]
    words = _word_columns(headings, columns, numeric)
    return [*words, score_column(headings, columns, [column for column in numeric if column not in words], words[1])]


def mostly(cells: list[str], numbers: bool) -> bool:
    fitting = [bool(cell) and (parse_number(cell) is not None) == numbers for cell in cells]
    return 2 * sum(fitting) > len(cells) or (len(cells) < 3 and fitting[0])


def _word_columns(headings: Headings, columns: list[list[str]], numeric: list[int]) -> list[int]:
    words = headings.matching(WORD_HEADING)
    if len(words) < 2:
        others = headings.matching(INDEX) + headings.matching(_NOT_A_WORD)
        words = [column for column, cells in enumerate(columns) if mostly(cells, numbers=False)]
        for narrower in (
            lambda column: column not in others,
            lambda column: not _are_ids(columns[column]) and not _are_tags(columns[column]),
            lambda column: bool(headings.cells) or column < max(numeric, default=0),
        ):
            if len(words) > 2 and len(fewer := list(filter(narrower, words))) >= 2:
                words = fewer
    if len(words) != 2:
        headings.refuse("the two words", words if len(words) > 2 else [])
    return words


def _are_ids(cells: list[str]) -> bool:
    stems = {found[1] if (found := _IDENTIFIER.fullmatch(cell)) else None for cell in cells}
    return len(stems) == 1 and None not in stems and len(set(cells)) == len(cells)


def _are_tags(cells: list[str]) -> bool:
    parts_of_speech = {"", "n", "v", "a", "j", "r", "noun", "verb", "adj", "adv", "adjective", "adverb"}
    return {cell.lower() for cell in cells} <= parts_of_speech


def score_column(headings: Headings, columns: list[list[str]], numeric: list[int], after: int) -> int:
    """Without headings, a number that stands before the column `after` is taken for the row's."""
    barred = headings.matching(INDEX) + headings.matching(_NOT_A_SCORE)
    if not numeric:  # Reading the likeliest column names the line that is at fault.
        return (headings.matching(_MEAN) or headings.matching(_SIMILARITY) or headings.matching(_SCORE) or [2])[0]
    candidates = [column for column in numeric if column not in barred]
    if not headings.cells:
        candidates = [column for column in candidates if column > after] or candidates
    tiers = [headings.matching(pattern, candidates) for pattern in (_MEAN, _SIMILARITY, _SCORE)]
    found = next(filter(None, tiers), candidates)
    graded = [column for column in found if not set(columns[column]) <= {"0", "1", ""}]
    means = [column for column in candidates if _is_mean(column, candidates, columns)]
    return headings.one("the score", found if len(found) == 1 else [], graded if len(graded) == 1 else [], means, found)


def _is_mean(column: int, among: list[int], columns: list[list[str]]) -> bool:
    """Whether it is the mean of several raters' columns."""
    if len(among) < 3:
        return False
    values = {each: np.array([parse_number(cell) for cell in columns[each]], float) for each in among}
    own, others = np.ma.masked_invalid(values.pop(column)), np.ma.masked_invalid(list(values.values()))
    return bool(np.ma.mean(abs(own - others.mean(axis=0))) < 0.02 * np.ma.ptp(own))
