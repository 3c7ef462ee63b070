"""The fused CPU update for four neighbouring runs at once, as small matrix products.

Neighbouring windows have most of their contexts in common, and take the same negatives. So each output row is
loaded and stored once for four focus words. That also spares the threads most of their contention for common rows.
"""

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.kernels.fused import Runs
from lexigraft.kernels.products import GROUP, score_columns, update_columns
from lexigraft.kernels.tiles import LINE, address_of, helper, padded_table, steps_and_loss

_SLOTS = 256


@compiled(nogil=True)
def plan_groups(focus: np.ndarray, runs: Runs, uses: int) -> Runs:
    """Group up to four consecutive runs with distinct focus words, and assign each group its range of negatives.

    In the result, group `g` holds the runs from `starts[g]` to `starts[g + 1]`. A negative serves about `uses` runs.
    """
    size = len(runs.counts)
    starts, firsts, counts = np.empty(size + 1, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    groups = run = taken = 0
    while run < size:
        first, count = run, 0
        while run < min(size, first + GROUP):
            # Two runs of one word would update its row together, and overshoot.
            again = False
            for earlier in range(first, run):
                again |= focus[runs.starts[earlier]] == focus[runs.starts[run]]
            if again:
                break
            count += runs.counts[run]
            run += 1
        starts[groups], firsts[groups], counts[groups] = first, taken // uses, count // (run - first)
        taken += counts[groups] * min(uses, run - first)
        groups += 1
    starts[groups] = size
    return Runs(starts[: groups + 1], firsts[:groups], counts[:groups])


@helper
def _lay_out_contexts(
    context: np.ndarray, run_starts: np.ndarray, output_base: int, row_bytes: int,
    columns: np.ndarray, weights: np.ndarray, slots: np.ndarray,
) -> int:  # fmt: skip
    """Write the row address of each distinct context of a group to `columns`, and return how many there are.

    `weights` receives how often each run has each context. `slots` is a small hash table from word to column.
    """
    width = 0
    for member in range(len(run_starts) - 1):
        for pair in range(run_starts[member], run_starts[member + 1]):
            word = np.uint32(context[np.uint64(pair)])
            address, slot = output_base + word * row_bytes, slots[word % _SLOTS]
            known = (slot < width) & (columns[np.uint64(slot)] == address)
            slot = slot if known else width
            columns[np.uint64(slot)], slots[word % _SLOTS] = address, slot
            weights[np.uint64(GROUP * slot + member)] += 1
            width += not known
    return width


@helper
def _queue_prefetches(rows: np.ndarray, count: int, coming: np.ndarray, queued: int, recent: np.ndarray) -> int:
    """Append the first `count` row addresses to the prefetch list `coming`, and return its new length.

    Rows that are in the cache of `recent` addresses are skipped.
    """
    for place in range(count):
        slot = np.uint64(rows[place] // LINE) % np.uint64(_SLOTS)
        coming[queued] = rows[place]
        queued += recent[slot] != rows[place]
        recent[slot] = rows[place]
    return queued


@compiled(nogil=True, error_model="numpy", _nrt=False)
def _descend(
    input_table: np.ndarray, output_table: np.ndarray, focus: np.ndarray, context: np.ndarray, is_augmented: np.ndarray,
    run_starts: np.ndarray, starts: np.ndarray, firsts: np.ndarray, counts: np.ndarray,
    drawn: np.ndarray, negatives: int, rate: float, masks: np.ndarray, spare: np.ndarray,
    all_rows: np.ndarray, all_columns: np.ndarray, all_weights: np.ndarray, steps: np.ndarray, slots: np.ndarray,
    coming: np.ndarray, recent: np.ndarray,
) -> float:  # fmt: skip
    """Take one in-place gradient step of skip-gram for each group of up to four runs, and return the summed loss.

    This is the compiled loop of `descend_groups`. The arguments from `spare` on are scratch arrays.
    """
    row_bytes, input_base, output_base = 4 * input_table.shape[1], address_of(input_table), address_of(output_table)
    unused, loss, width = address_of(spare), 0.0, 0
    # Each round lays out one group, and computes the one before while the new one's rows are fetched.
    for group in range(len(counts) + 1):
        rows, columns, weights = all_rows[group % 2], all_columns[group % 2], all_weights[group % 2]
        next_width = queued = 0
        if group < len(counts):
            bounds = run_starts[starts[group] : starts[group + 1] + 1]
            for at in range(GROUP * (bounds[-1] - bounds[0] + counts[group] + 2 * GROUP)):
                weights[at] = 0
            contexts = _lay_out_contexts(context, bounds, output_base, row_bytes, columns, weights, slots)
            # Columns are processed in twos, so an odd count gets one more negative.
            count = counts[group] + (contexts + counts[group]) % 2
            for place in range(count):
                columns[contexts + place] = output_base + drawn[firsts[group] + place] * row_bytes
            for member in range(GROUP):
                rows[member], rows[GROUP + member] = unused, address_of(masks)
            for member in range(len(bounds) - 1):
                rows[member] = input_base + focus[bounds[member]] * row_bytes
                rows[GROUP + member] += row_bytes * is_augmented[bounds[member]]
                weight = np.float32((bounds[member] - bounds[member + 1]) * negatives) / np.float32(count)
                for place in range(contexts, contexts + count):
                    weights[np.uint64(GROUP * place + member)] = weight
            next_width = contexts + count
            queued = _queue_prefetches(
                columns, next_width, coming, _queue_prefetches(rows, GROUP, coming, 0, recent), recent
            )
        for place in range(queued, width):
            coming[place] = unused

        if group:
            rows, columns, weights = all_rows[1 - group % 2], all_columns[1 - group % 2], all_weights[1 - group % 2]
            members, allowed = (rows[0], rows[1], rows[2], rows[3]), (rows[4], rows[5], rows[6], rows[7])
            score_columns(members, columns, width, row_bytes, address_of(steps), coming[width // 2 :])
            loss += steps_and_loss(address_of(steps), address_of(weights), GROUP * width, rate)
            update_columns(members, members, allowed, columns, width, row_bytes, address_of(steps), coming)
        width = next_width
    return loss


def descend_groups(
    tables: tuple[np.ndarray, ...],
    pairs: list[np.ndarray],
    runs: Runs,
    groups: Runs,
    drawn: np.ndarray,
    negatives: int,
    rate: float,
    partition: int | None,
) -> float:
    """Train skip-gram's tables in place, with one step for each group of runs, and return the summed loss.

    The arguments are as in `fused.descend`, except that `drawn` needs one spare negative.
    """
    columns = tables[0].shape[1]
    assert 4 * columns % LINE == 0 and all(table.flags.c_contiguous for table in tables)
    assert len(drawn) > groups.negatives_needed
    masks, spare = padded_table(2, columns), padded_table(1, columns)
    masks[0], masks[1, :partition] = 1, 1
    widest = int((np.diff(runs.starts[groups.starts]) + groups.counts).max(initial=0)) + 2 * GROUP
    scratch = (
        np.zeros((2, 2 * GROUP), np.int64),
        np.zeros((2, widest), np.int64),
        padded_table(2, GROUP * widest),
        padded_table(1, GROUP * widest)[0],
        np.zeros(_SLOTS, np.int64),
        np.zeros(GROUP + widest, np.int64),
        np.zeros(_SLOTS, np.int64),
    )
    arguments = *tables, *pairs, runs.starts, *groups, drawn, negatives, np.float32(rate), masks, spare
    return float(_descend(*arguments, *scratch))
