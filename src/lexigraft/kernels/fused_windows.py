"""The fused CPU updates that work straight on a text's windows, four neighbouring places at a time.

The four windows cover one stretch of words, so no pair is listed: a weight of 1 or 0 says whether a word of the
stretch is in a window. The four places share their negatives.
"""

from typing import Any

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.kernels.fused import Sharing
from lexigraft.kernels.lanes import BYTES, WIDTH, copy_sign, counting_fours, in_turn, larger, smaller, store, zeros
from lexigraft.kernels.products import GROUP, add_to_columns, score_columns, sum_columns, update_columns
from lexigraft.kernels.tiles import LINE, address_of, helper, padded_table, steps_and_loss
from lexigraft.kernels.windows import Windows

# A whole set of lanes is stored at once, so the arrays of weights need columns to spare.
_SPARE_COLUMNS = 16


@helper
def _four(values: np.ndarray, place: int, members: int) -> Any:
    """The values from `place` on, with 0 for an absent member."""
    last = place + members - 1
    return (
        np.int64(values[np.uint64(place)]),
        np.int64(values[np.uint64(min(place + 1, last))]) * (members > 1),
        np.int64(values[np.uint64(min(place + 2, last))]) * (members > 2),
        np.int64(values[np.uint64(last)]) * (members > 3),
    )


@helper
def _stretch(before: Any, after: Any, place: int) -> tuple[int, int]:
    """The first place that the four windows cover, and how many they cover."""
    first = place - max(before[0], before[1] - 1, before[2] - 2, before[3] - 3)
    last = max(
        after[0], (after[1] + 1) * (after[1] > 0), (after[2] + 2) * (after[2] > 0), (after[3] + 3) * (after[3] > 0)
    )
    last = max(last, np.int64(before[2] > 0), 2 * (before[3] > 0))
    return first, place + last + 1 - first


@helper
def _weigh_stretch(before: Any, after: Any, lead: int, count: int, scales: Any, into: int) -> None:
    """Give each member's scale to the columns in its window. The stretch begins `lead` places before the first."""
    back, forth = in_turn(before) + 1.0, in_turn(after) + 1.0
    offsets = counting_fours() - in_turn((lead, lead + 1, lead + 2, lead + 3))
    for d in range(0, 4 * GROUP * count, BYTES):
        inside = smaller(smaller(offsets + back, forth - offsets), smaller(copy_sign(offsets, 1.0), 1.0))
        store(into + d, larger(inside, 0.0) * scales)
        offsets = offsets + WIDTH // GROUP


@helper
def _divided(number: int, by: int) -> Any:
    """In 32 bits, which is several times as fast."""
    return np.int64(np.uint32(number) // np.uint32(by))


@helper
def _fill(into: int, count: int, lanes: Any) -> None:
    for d in range(0, 4 * GROUP * count, BYTES):
        store(into + d, lanes)


@helper
def _distinct(words: np.ndarray, place: int, stop: int) -> int:
    """How many of the next four words differ. Two places of one word would pull on its row together, and overshoot."""
    most = min(GROUP, stop - place)
    a, b, c, d = _four(words, place, most)
    return min(most, 1 if b == a else 2 if (c == a) | (c == b) else 3 if (d == a) | (d == b) | (d == c) else 4)


@compiled(nogil=True, error_model="numpy", _nrt=False)
def _descend_skipgram(
    input_table: np.ndarray, output_table: np.ndarray, words: np.ndarray, all_before: np.ndarray, all_after: np.ndarray,
    start: int, stop: int, widest: int, drawn: np.ndarray, count_for: np.ndarray, first_rare: int, uses: int,
    negatives: int, rate: float, spare: np.ndarray, columns: np.ndarray, coming: np.ndarray, numbers: np.ndarray,
) -> float:  # fmt: skip
    row_bytes, input_base, output_base = 4 * input_table.shape[1], address_of(input_table), address_of(output_table)
    ones, unused, steps, weights = address_of(spare), address_of(spare[1]), address_of(numbers), address_of(numbers[1])
    place, last = start, len(words) - 1
    taken = fetched = 0
    loss = 0.0
    while place < stop:
        members = _distinct(words, place, stop)
        own, before, after = (
            _four(words, place, members),
            _four(all_before, place, members),
            _four(all_after, place, members),
        )
        sizes = before[0] + after[0], before[1] + after[1], before[2] + after[2], before[3] + after[3]
        first, contexts = _stretch(before, after, place)
        wanted = 0
        for member in range(GROUP):
            wanted += count_for[np.uint64(own[member] >= first_rare), np.uint64(sizes[member])]
        wanted = max(1, _divided(wanted, members))
        # Columns go in twos, and a spare one takes a further negative.
        count, at = wanted + (contexts + wanted) % 2, _divided(taken, uses)
        width = contexts + count
        for column in range(np.uint64(contexts)):
            columns[column] = output_base + words[np.uint64(first) + column] * row_bytes
        for column in range(np.uint64(count)):
            columns[np.uint64(contexts) + column] = output_base + drawn[np.uint64(at) + column] * row_bytes
        _weigh_stretch(before, after, place - first, contexts, zeros() + 1.0, weights)
        _fill(weights + 4 * GROUP * contexts, count, in_turn(sizes) * (np.float32(-negatives) / np.float32(count)))
        store(weights + 4 * GROUP * width, zeros())
        rows = (
            input_base + own[0] * row_bytes,
            input_base + own[1] * row_bytes if members > 1 else unused,
            input_base + own[2] * row_bytes if members > 2 else unused,
            input_base + own[3] * row_bytes if members > 3 else unused,
        )

        place, taken = place + members, taken + wanted * min(uses, members)
        for member in range(GROUP):
            coming[2 * member] = input_base + words[np.uint64(min(place + member, last))] * row_bytes
            coming[2 * member + 1] = output_base + words[np.uint64(min(place + member + widest, last))] * row_bytes
        due = _divided(taken, uses) + count
        for slot in range(np.uint64(2 * GROUP), np.uint64(max(width, 2 * GROUP))):
            coming[slot] = output_base + drawn[np.uint64(fetched)] * row_bytes
            fetched += fetched < due

        score_columns(rows, columns, width, row_bytes, steps, coming)
        loss += steps_and_loss(steps, weights, GROUP * width, rate)
        update_columns(rows, rows, (ones, ones, ones, ones), columns, width, row_bytes, steps, coming[width // 2 :])
    return loss


def descend_windows(
    tables: tuple[np.ndarray, ...],
    windows: Windows,
    places: range,
    drawn: np.ndarray,
    count_for: np.ndarray,
    sharing: Sharing,
    negatives: int,
    rate: float,
) -> float:
    """Skip-gram's update for these places of the text. Returns the summed loss. Ids are not checked.

    A word with `n` pairs wants `count_for[is_rare, n]` negatives, and takes the mean of its group's wishes.
    """
    most, widest = int(count_for.max()), count_for.shape[1] // 2
    assert len(drawn) >= negatives_for_windows(len(places), count_for, sharing.uses)
    scratch = _scratch(tables, 2 * widest + most)
    shared = count_for, sharing.first_rare, sharing.uses, negatives
    arguments = *tables, *windows, places.start, places.stop, widest, drawn, *shared, np.float32(rate)
    return float(_descend_skipgram(*arguments, *scratch))


def negatives_for_windows(places: int, count_for: np.ndarray, uses: int) -> int:
    return (places // uses + 2) * max(1, int(count_for.max())) + 2


@compiled(nogil=True, error_model="numpy", _nrt=False)
def _descend_cbow(
    input_table: np.ndarray, output_table: np.ndarray, words: np.ndarray, all_before: np.ndarray, all_after: np.ndarray,
    start: int, stop: int, widest: int, drawn: np.ndarray, negatives: int, rate: float, whole_steps: bool,
    spare: np.ndarray, columns: np.ndarray, coming: np.ndarray, numbers: np.ndarray,
) -> float:  # fmt: skip
    row_bytes, input_base, output_base = 4 * input_table.shape[1], address_of(input_table), address_of(output_table)
    ones, steps, weights, shares = (
        address_of(spare),
        address_of(numbers),
        address_of(numbers[1]),
        address_of(numbers[2]),
    )
    means = ones + 2 * row_bytes, ones + 3 * row_bytes, ones + 4 * row_bytes, ones + 5 * row_bytes
    pulls = ones + 6 * row_bytes, ones + 7 * row_bytes, ones + 8 * row_bytes, ones + 9 * row_bytes
    count = negatives + negatives % 2
    width, last = GROUP + count, len(words) - 1
    inputs, coming_inputs = columns[width:], coming[width:]
    at, loss = 0, 0.0
    for place in range(start, stop, GROUP):
        members = min(GROUP, stop - place)
        own, before, after = (
            _four(words, place, members),
            _four(all_before, place, members),
            _four(all_after, place, members),
        )
        first, contexts = _stretch(before, after, place)
        for column in range(np.uint64(contexts)):
            inputs[column] = input_base + words[np.uint64(first) + column] * row_bytes
        inputs[np.uint64(contexts)] = ones
        for member in range(GROUP):
            columns[member] = output_base + own[member] * row_bytes
            coming[member] = output_base + words[np.uint64(min(place + GROUP + member, last))] * row_bytes
            coming_inputs[member] = (
                input_base + words[np.uint64(min(place + GROUP + member + widest, last))] * row_bytes
            )
        for column in range(np.uint64(count)):
            columns[np.uint64(GROUP) + column] = output_base + drawn[np.uint64(at) + column] * row_bytes
            coming[np.uint64(GROUP) + column] = output_base + drawn[np.uint64(at + count) + column] * row_bytes
        at += count
        sizes = in_turn(before) + in_turn(after)
        has_bag = smaller(sizes, 1.0)
        _weigh_stretch(before, after, place - first, contexts + 1, 1.0 / larger(sizes, 1.0), shares)
        # A member's own word is the only column that is true for it.
        offsets = counting_fours() - in_turn((0, 1, 2, 3))
        for d in range(0, 4 * GROUP * GROUP, BYTES):
            store(weights + d, larger(1.0 - copy_sign(offsets, 1.0), 0.0) * has_bag)
            offsets = offsets + WIDTH // GROUP
        _fill(weights + 4 * GROUP * GROUP, count, has_bag * (np.float32(-negatives) / np.float32(count)))
        store(weights + 4 * GROUP * width, zeros())

        sum_columns(means, inputs, contexts + contexts % 2, row_bytes, shares, coming_inputs)
        score_columns(means, columns, width, row_bytes, steps, coming)
        loss += steps_and_loss(steps, weights, GROUP * width, rate)
        for d in range(0, GROUP * row_bytes, BYTES):
            store(pulls[0] + d, zeros())
        update_columns(means, pulls, (ones, ones, ones, ones), columns, width, row_bytes, steps, coming[width // 2 :])
        if whole_steps:
            _weigh_stretch(before, after, place - first, contexts, zeros() + 1.0, shares)
        add_to_columns(pulls, inputs, contexts, row_bytes, shares)
    return loss


def descend_window_bags(
    tables: tuple[np.ndarray, ...],
    windows: Windows,
    places: range,
    widest: int,
    drawn: np.ndarray,
    negatives: int,
    rate: float,
    whole_steps: bool,
) -> float:
    """CBOW's update for these places, whose windows reach at most `widest`. Returns the summed loss."""
    assert len(drawn) >= negatives_for_bags(len(places), negatives)
    arguments = *tables, *windows, places.start, places.stop, widest, drawn, negatives, np.float32(rate), whole_steps
    return float(_descend_cbow(*arguments, *_scratch(tables, 2 * widest + negatives)))


def negatives_for_bags(places: int, negatives: int) -> int:
    return (places // GROUP + 2) * (negatives + negatives % 2)


def _scratch(tables: tuple[np.ndarray, ...], columns: int) -> tuple[np.ndarray, ...]:
    """A row of ones and spare rows; the addresses of columns and of coming rows; steps and two kinds of weights."""
    dim, columns = tables[0].shape[1], columns + _SPARE_COLUMNS
    assert 4 * dim % LINE == 0 and all(table.flags.c_contiguous for table in tables)
    spare = padded_table(2 + 2 * GROUP, dim)
    spare[0] = 1
    return spare, np.zeros(columns, np.int64), np.full(columns, spare.ctypes.data), padded_table(3, GROUP * columns)
