"""The fused CPU updates that work directly on a text's windows, four neighbouring positions at a time.

The four positions are the "members" of a group, and share their negatives. Their windows cover one span of words, so no
pair is listed: a weight of 1 or 0 says whether a word of the span is in a member's window.
"""

from typing import Any

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.kernels.fused import Sharing
from lexigraft.kernels.lanes import BYTES, WIDTH, column_indices, copy_sign, maximum, minimum, repeat_four, store, zeros
from lexigraft.kernels.products import GROUP, add_to_columns, score_columns, sum_columns, update_columns
from lexigraft.kernels.tiles import LINE, address_of, helper, padded_table, steps_and_loss
from lexigraft.kernels.windows import Windows

# A whole SIMD vector is stored at once, so the arrays of weights need columns to spare.
_SPARE_COLUMNS = 16


@helper
def _four_values(values: np.ndarray, place: int, members: int) -> Any:
    """Return the four values from index `place` on, as a tuple in which all but the first `members` are 0."""
    last = place + members - 1
    return (
        np.int64(values[np.uint64(place)]),
        np.int64(values[np.uint64(min(place + 1, last))]) * (members > 1),
        np.int64(values[np.uint64(min(place + 2, last))]) * (members > 2),
        np.int64(values[np.uint64(last)]) * (members > 3),
    )


@helper
def _covered_span(before: Any, after: Any, place: int) -> tuple[int, int]:
    """Return the first position and the length of the span covered by the four windows centred from `place` on."""
    first = place - max(before[0], before[1] - 1, before[2] - 2, before[3] - 3)
    last = max(
        after[0], (after[1] + 1) * (after[1] > 0), (after[2] + 2) * (after[2] > 0), (after[3] + 3) * (after[3] > 0)
    )
    last = max(last, np.int64(before[2] > 0), 2 * (before[3] > 0))
    return first, place + last + 1 - first


@helper
def _store_window_weights(before: Any, after: Any, lead: int, count: int, scales: Any, into: int) -> None:
    """Store at address `into` a weight for each of a span's `count` positions and each of its four windows.

    The weight is the window's entry in `scales` if the position is one of its contexts, and otherwise 0. The span
    starts `lead` positions before the first window's centre.
    """
    back, forth = repeat_four(before) + 1.0, repeat_four(after) + 1.0
    offsets = column_indices() - repeat_four((lead, lead + 1, lead + 2, lead + 3))
    for d in range(0, 4 * GROUP * count, BYTES):
        inside = minimum(minimum(offsets + back, forth - offsets), minimum(copy_sign(offsets, 1.0), 1.0))
        store(into + d, maximum(inside, 0.0) * scales)
        offsets = offsets + WIDTH // GROUP


@helper
def _divide32(number: int, by: int) -> Any:
    """Return `number // by`, computed in 32 bits, which is several times as fast as in 64."""
    return np.int64(np.uint32(number) // np.uint32(by))


@helper
def _fill(into: int, count: int, lanes: Any) -> None:
    """Fill the weights of `count` columns, at address `into`, by repeating the SIMD vector `lanes`."""
    for d in range(0, 4 * GROUP * count, BYTES):
        store(into + d, lanes)


@helper
def _count_until_repeat(words: np.ndarray, place: int, stop: int) -> int:
    """Return how many consecutive words from `place` on, at most four, come before a word is repeated.

    Two positions of one word in a group would update its row together, and overshoot.
    """
    most = min(GROUP, stop - place)
    a, b, c, d = _four_values(words, place, most)
    return min(most, 1 if b == a else 2 if (c == a) | (c == b) else 3 if (d == a) | (d == b) | (d == c) else 4)


@compiled(nogil=True, error_model="numpy", _nrt=False)
def _descend_skipgram(
    input_table: np.ndarray, output_table: np.ndarray, words: np.ndarray, all_before: np.ndarray, all_after: np.ndarray,
    start: int, stop: int, widest: int, drawn: np.ndarray, count_for: np.ndarray, first_rare: int, uses: int,
    negatives: int, rate: float, spare: np.ndarray, columns: np.ndarray, coming: np.ndarray, numbers: np.ndarray,
) -> float:  # fmt: skip
    """Train skip-gram in place on positions `start` to `stop`, up to four at a time, and return the summed loss.

    This is the compiled loop of `descend_windows`. The arguments from `spare` on are scratch arrays.
    """
    row_bytes, input_base, output_base = 4 * input_table.shape[1], address_of(input_table), address_of(output_table)
    ones, unused, steps, weights = address_of(spare), address_of(spare[1]), address_of(numbers), address_of(numbers[1])
    place, last = start, len(words) - 1
    taken = fetched = 0
    loss = 0.0
    while place < stop:
        members = _count_until_repeat(words, place, stop)
        own, before, after = (
            _four_values(words, place, members),
            _four_values(all_before, place, members),
            _four_values(all_after, place, members),
        )
        sizes = before[0] + after[0], before[1] + after[1], before[2] + after[2], before[3] + after[3]
        first, contexts = _covered_span(before, after, place)
        wanted = 0
        for member in range(GROUP):
            wanted += count_for[np.uint64(own[member] >= first_rare), np.uint64(sizes[member])]
        wanted = max(1, _divide32(wanted, members))
        # Columns are processed in twos, so an odd count gets one more negative.
        count, at = wanted + (contexts + wanted) % 2, _divide32(taken, uses)
        width = contexts + count
        for column in range(np.uint64(contexts)):
            columns[column] = output_base + words[np.uint64(first) + column] * row_bytes
        for column in range(np.uint64(count)):
            columns[np.uint64(contexts) + column] = output_base + drawn[np.uint64(at) + column] * row_bytes
        _store_window_weights(before, after, place - first, contexts, zeros() + 1.0, weights)
        _fill(weights + 4 * GROUP * contexts, count, repeat_four(sizes) * (np.float32(-negatives) / np.float32(count)))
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
        due = _divide32(taken, uses) + count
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
    """Train skip-gram's tables in place on the windows at the text positions `places`, and return the summed loss.

    `drawn` are the sampled negatives. A word with `n` pairs needs `count_for[is_rare, n]` of them, and a group of words
    shares the mean of those counts. Ids are not checked.
    """
    most, widest = int(count_for.max()), count_for.shape[1] // 2
    assert len(drawn) >= negatives_for_windows(len(places), count_for, sharing.uses)
    scratch = _scratch(tables, 2 * widest + most)
    shared = count_for, sharing.first_rare, sharing.uses, negatives
    arguments = *tables, *windows, places.start, places.stop, widest, drawn, *shared, np.float32(rate)
    return float(_descend_skipgram(*arguments, *scratch))


def negatives_for_windows(places: int, count_for: np.ndarray, uses: int) -> int:
    """Return how many negatives `descend_windows` may need for this many text positions."""
    return (places // uses + 2) * max(1, int(count_for.max())) + 2


@compiled(nogil=True, error_model="numpy", _nrt=False)
def _descend_cbow(
    input_table: np.ndarray, output_table: np.ndarray, words: np.ndarray, all_before: np.ndarray, all_after: np.ndarray,
    start: int, stop: int, widest: int, drawn: np.ndarray, negatives: int, rate: float, whole_steps: bool,
    spare: np.ndarray, columns: np.ndarray, coming: np.ndarray, numbers: np.ndarray,
) -> float:  # fmt: skip
    """Train CBOW in place on positions `start` to `stop`, four at a time, and return the summed loss.

    This is the compiled loop of `descend_window_bags`. The arguments from `spare` on are scratch arrays.
    """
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
            _four_values(words, place, members),
            _four_values(all_before, place, members),
            _four_values(all_after, place, members),
        )
        first, contexts = _covered_span(before, after, place)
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
        sizes = repeat_four(before) + repeat_four(after)
        has_bag = minimum(sizes, 1.0)
        _store_window_weights(before, after, place - first, contexts + 1, 1.0 / maximum(sizes, 1.0), shares)
        # Each member's only positive column is its own centre word.
        offsets = column_indices() - repeat_four((0, 1, 2, 3))
        for d in range(0, 4 * GROUP * GROUP, BYTES):
            store(weights + d, maximum(1.0 - copy_sign(offsets, 1.0), 0.0) * has_bag)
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
            _store_window_weights(before, after, place - first, contexts, zeros() + 1.0, shares)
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
    """Train CBOW's tables in place on the windows at the text positions `places`, and return the summed loss.

    No window may reach more than `widest` words to either side. `drawn` are the sampled negatives. With `whole_steps`,
    each context gets the whole gradient, as in word2vec.
    """
    assert len(drawn) >= negatives_for_bags(len(places), negatives)
    arguments = *tables, *windows, places.start, places.stop, widest, drawn, negatives, np.float32(rate), whole_steps
    return float(_descend_cbow(*arguments, *_scratch(tables, 2 * widest + negatives)))


def negatives_for_bags(places: int, negatives: int) -> int:
    """Return how many negatives `descend_window_bags` may need for this many text positions."""
    return (places // GROUP + 2) * (negatives + negatives % 2)


def _scratch(tables: tuple[np.ndarray, ...], columns: int) -> tuple[np.ndarray, ...]:
    """Allocate a window kernel's four working arrays.

    They hold a row of ones and spare rows; the columns' addresses; the addresses to prefetch; and the steps with two
    kinds of weights.
    """
    dim, columns = tables[0].shape[1], columns + _SPARE_COLUMNS
    assert 4 * dim % LINE == 0 and all(table.flags.c_contiguous for table in tables)
    spare = padded_table(2 + 2 * GROUP, dim)
    spare[0] = 1
    return spare, np.zeros(columns, np.int64), np.full(columns, spare.ctypes.data), padded_table(3, GROUP * columns)
