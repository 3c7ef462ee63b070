"""How near the skip-gram kernel comes, on one core, to the bounds that arithmetic and memory set.

    python scripts/benchmark_kernel.py CORPUS [DIMENSIONS]

For AVX2 on a processor with AVX-512, set NUMBA_CPU_NAME=haswell and NUMBA_CPU_FEATURES=+avx2,+fma.
The bound of arithmetic is the kernel's multiply-adds at the core's peak rate. That of memory is the time of adding a
number to each row that a word brings in, in the same order and with the same prefetching.
"""

import sys
import time
from statistics import median

import numpy as np
from numba import njit

import lexigraft
from lexigraft.kernels.fused import negatives_by_length
from lexigraft.kernels.fused_windows import descend_windows, negatives_for_windows
from lexigraft.kernels.lanes import BYTES, WIDTH, load, prefetch, store
from lexigraft.kernels.noise import alias_table, draw_negatives, noise_distribution
from lexigraft.kernels.numba_engine import sharing_for
from lexigraft.kernels.products import GROUP
from lexigraft.kernels.tiles import padded_table
from lexigraft.kernels.windows import draw_windows, keep_probabilities, keep_words

RATE, NEGATIVES, WINDOW, SAMPLE = 0.025, 5, 5, 1e-3


@njit
def multiply_add(count, address):
    """Run `count` rounds of multiply-adds at the core's peak rate, in ten chains that hide each other's latency."""
    x, y = load(address), load(address + BYTES)
    a, b, c, d, e, f, g, h, i, j = x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7, x + 8, x + 9
    for _ in range(count // 10):
        a, b, c, d, e = a * x + y, b * x + y, c * x + y, d * x + y, e * x + y
        f, g, h, i, j = f * x + y, g * x + y, h * x + y, i * x + y, j * x + y
    store(address + 2 * BYTES, a + b + c + d + e + f + g + h + i + j)


@njit
def touch(addresses, row_bytes):
    for place in range(len(addresses) - 8):
        for d in range(0, row_bytes, BYTES):
            prefetch(addresses[place + 8] + d)
            store(addresses[place] + d, load(addresses[place] + d) + 1e-9)


corpus, dim = lexigraft.Corpus(sys.argv[1]), int("".join(sys.argv[2:]) or 300)
generator, keep = np.random.default_rng(0), np.append(keep_probabilities(corpus.counts, SAMPLE), np.float32(0))
sentences = generator.permutation(len(corpus))[:20_000]
words, _, ends = keep_words(corpus.columns["tokens"], corpus.offsets, sentences, keep, 0)
size = len(words) // GROUP * GROUP
windows, sharing = draw_windows(words, ends, WINDOW, 1), sharing_for(RATE, NEGATIVES)
count_for = negatives_by_length(NEGATIVES, sharing, 1)
noise = alias_table(noise_distribution(corpus.counts, 0.75))
drawn = draw_negatives(*noise, negatives_for_windows(size, count_for, sharing.uses), 2)
tables = tuple(padded_table(len(corpus.words), dim) for _ in range(2))
tables[0][:], tables[1][:] = generator.normal(0, 0.01, tables[0].shape), 0
row_bytes, spare = tables[0].strides[0], padded_table(1, 3 * WIDTH)

places = np.arange(size).reshape(-1, GROUP)
stretches = (places + windows.after[places]).max(axis=1) - (places - windows.before[places]).min(axis=1) + 1
wanted = count_for[(words >= sharing.first_rare).astype(int), windows.sizes][places].mean(axis=1)
# Each score takes one multiply-add for a set of lanes, and its two updates one each.
multiply_adds = int((stretches + wanted).sum() * GROUP * 3 * row_bytes // BYTES)
new_negatives = drawn[: int(wanted.sum() * GROUP / sharing.uses)]
rows = [(tables[0], words[:size]), (tables[1], words[:size]), (tables[1], new_negatives)]
order = np.argsort(np.concatenate([np.linspace(0, 1, len(ids)) for _, ids in rows]))
addresses = np.concatenate([table.ctypes.data + ids.astype(np.int64) * row_bytes for table, ids in rows])[order]

jobs = {
    "the kernel": lambda: descend_windows(tables, windows, range(size), drawn, count_for, sharing, NEGATIVES, RATE),
    "arithmetic alone": lambda: multiply_add(multiply_adds, spare.ctypes.data),
    "memory alone": lambda: touch(addresses, row_bytes),
}
seconds = {name: [] for name in jobs}
for _ in range(7):
    for name, job in jobs.items():
        began = time.perf_counter()
        job()
        seconds[name].append(time.perf_counter() - began)
print(
    f"{WIDTH} lanes, {dim} dimensions:",
    ", ".join(f"{name} {median(each) / size * 1e9:.0f} ns a word" for name, each in seconds.items()),
)
