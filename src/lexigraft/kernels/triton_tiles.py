"""The fused GPU update: a tile of neighbouring focus words against their contexts and some shared negatives.

The scores and both gradients are three small matrix products, and rows move by atomic adds.
`torch_engine.py` states the same update readably.
"""

import triton
import triton.language as tl

# 2 ** 32 over the golden ratio. Its multiples cover the range more evenly than random numbers do.
_GOLDEN = tl.constexpr(2654435769)


@triton.jit(do_not_specialize=["places", "layers"])
def count_visits(  # type: ignore[no-untyped-def]
    focus, contexts, masks, input_visits, output_visits, places, layers,
    WINDOW: tl.constexpr, BLOCK: tl.constexpr,
):  # fmt: skip
    """Add to `input_visits` and `output_visits` the number of a band's pairs that each row is in.

    A position is assumed to be a context as often as it is a focus.
    """
    place = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    mask = tl.load(masks + place, place < places, 0)
    pairs = tl.zeros((BLOCK,), tl.float32)
    for bit in tl.static_range(2 * WINDOW + 1):
        pairs += ((mask >> bit) & 1).to(tl.float32)
    total = tl.zeros((BLOCK,), tl.float32)
    for layer in range(layers):
        words = tl.load(focus + layer * places + place, mask != 0, -1)
        tl.atomic_add(input_visits + words, pairs, words >= 0, sem="relaxed")
        total += tl.where(words >= 0, pairs, 0.0)
    tl.atomic_add(output_visits + tl.load(contexts + place, total > 0, 0), total, total > 0, sem="relaxed")


@triton.jit
def _load_slice(rows, at, lane, used, DIM: tl.constexpr):  # type: ignore[no-untyped-def]
    """Load a slice of columns, starting at `at`, of the rows marked `used`, as float16. The rest is zero."""
    # Other programs write these rows, so the multiprocessor's own cache is bypassed.
    values = tl.load(rows + at, used[:, None] & (at + lane < DIM)[None, :], 0.0, cache_modifier=".cg")
    return values.to(tl.float16)


@triton.jit(do_not_specialize=["places", "layers", "passes", "rows", "partition", "seed"])
def descend(  # type: ignore[no-untyped-def]
    inputs, outputs, focus, contexts, masks, is_augmented, chances, aliases, input_visits, output_visits, losses,
    places, layers, passes, rows, partition, seed, rate, negatives, most_visits,
    DIM: tl.constexpr, WINDOW: tl.constexpr, FOCUS: tl.constexpr, COLUMNS: tl.constexpr, SLICE: tl.constexpr,
    LEARN: tl.constexpr,
):  # fmt: skip
    """Train skip-gram's tables in place on a band, tile by tile, and add the loss to `losses`.

    Each tile is visited `passes` times, each time with new negatives and an equal share of the rate and the loss. A row
    in more than `most_visits` pairs takes a shorter step, since many programs update it at once from the same value.
    Unless `LEARN`, only the loss is computed.
    """
    SPAN: tl.constexpr = FOCUS + 2 * WINDOW
    entry, column, lane = tl.arange(0, FOCUS), tl.arange(0, COLUMNS), tl.arange(0, SLICE)
    is_context = column < SPAN
    bit = column[None, :] - entry[:, None]
    in_window = (bit >= 0) & (bit <= 2 * WINDOW)
    loss = tl.zeros((FOCUS,), tl.float32)
    for tile in range(tl.program_id(0), tl.cdiv(places, FOCUS) * layers, tl.num_programs(0)):
        start, layer = tile // layers * FOCUS, tile % layers
        place = start + entry
        mask = tl.load(masks + place, place < places, 0)
        words = tl.load(focus + layer * places + place, mask != 0, -1)
        live = words >= 0
        if tl.max(words) >= 0:
            paired = in_window & live[:, None] & ((mask[:, None] >> tl.where(in_window, bit, 0)) & 1 != 0)
            used = ~is_context | (tl.max(paired.to(tl.int32), 0) > 0)
            near = tl.load(contexts + start - WINDOW + column, is_context & used, 0)
            # A word with n pairs needs n * negatives draws, and spreads them over the tile's negative columns.
            owed = tl.sum(paired.to(tl.float32), 1) * (negatives / (COLUMNS - SPAN))
            weights = tl.where(is_context[None, :], paired.to(tl.float32), owed[:, None])
            free = tl.where(tl.load(is_augmented + layer * places + place, live, 0) != 0, partition, DIM)
            focus_rows = inputs + words.to(tl.int64)[:, None] * DIM + lane[None, :]

            for turn in range(passes):
                draw = ((tile * passes + turn) * (COLUMNS - SPAN) + column - SPAN).to(tl.uint32)
                bits = (seed.to(tl.uint32) + draw) * tl.full((), _GOLDEN, tl.uint32)
                point = bits.to(tl.int64) * rows
                pick, coin = (point >> 32).to(tl.int32), ((point >> 8) & 0xFFFFFF).to(tl.float32) / 0x1000000
                drawn = tl.where(coin < tl.load(chances + pick), pick, tl.load(aliases + pick))
                targets = tl.where(is_context, near, drawn)
                target_rows = outputs + targets.to(tl.int64)[:, None] * DIM + lane[None, :]

                scores = tl.zeros((FOCUS, COLUMNS), tl.float32)
                for at in range(0, DIM, SLICE):
                    u = _load_slice(focus_rows, at, lane, live, DIM)
                    v = _load_slice(target_rows, at, lane, used, DIM)
                    scores = tl.dot(u, tl.trans(v), scores)
                error = tl.where(is_context[None, :], -scores, scores)
                loss += tl.sum(weights * (tl.maximum(error, 0) + tl.log(1 + tl.exp(-tl.abs(error)))), 1)
                if LEARN:
                    # The rate comes after the products, so that half precision cannot round a step to zero.
                    steps = (tl.where(is_context[None, :], weights, -weights) * tl.sigmoid(error)).to(tl.float16)
                    focus_visits = tl.load(input_visits + words, live, 0.0)
                    focus_rate = rate / passes * most_visits / tl.maximum(focus_visits, most_visits)
                    target_visits = tl.load(output_visits + targets)
                    target_rate = rate / passes * most_visits / tl.maximum(target_visits, most_visits)
                    for at in range(0, DIM, SLICE):
                        u = _load_slice(focus_rows, at, lane, live, DIM)
                        v = _load_slice(target_rows, at, lane, used, DIM)
                        inside = (at + lane < DIM)[None, :]
                        pull = tl.where((at + lane)[None, :] < free[:, None], tl.dot(steps, v), 0.0)
                        tl.atomic_add(focus_rows + at, pull * focus_rate[:, None], live[:, None] & inside, "relaxed")
                        push = tl.dot(tl.trans(steps), u) * target_rate[:, None]
                        tl.atomic_add(target_rows + at, push, used[:, None] & inside, "relaxed")
    tl.atomic_add(losses, tl.sum(loss) / passes, sem="relaxed")
