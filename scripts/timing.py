"""Timing a peer and lexigraft in turn."""

import time
from collections.abc import Callable

# After a product, OpenBLAS's threads spin for a while. They would take cores from the other side's turn.
SECONDS_TO_REST = 0.15


def compare(title: str, peer: Callable[[], object], ours: Callable[[], object], repeats: int = 3) -> None:
    """Time two functions in turn, and print each one's best of `repeats`, which leaves out warming up."""
    best = [float("inf")] * 2
    for _ in range(repeats):
        for place, work in enumerate((peer, ours)):
            began = time.perf_counter()
            work()
            best[place] = min(best[place], time.perf_counter() - began)
    print(f"{title}: {best[0]:.3f} s against lexigraft's {best[1]:.3f} s, {best[0] / best[1]:.1f} times as fast")
