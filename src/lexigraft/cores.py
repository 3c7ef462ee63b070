"""How many cores there are to use, and running work on them."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from functools import cache
from typing import TypeVar

from loky import cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def usable_cores() -> int:
    """The cores that this process may use, given its affinity and its container's CPU quota."""

    return int(cpu_count())


def threads_per_process(requested: int | None, processes: int = 1) -> int:
    """The threads for one of several processes that share this machine."""
    if requested:
        return requested
    # SLURM has already confined each task to its own cores.
    return max(1, usable_cores() // (1 if "SLURM_CPUS_PER_TASK" in os.environ else processes))


def map_ahead(
    executor: Executor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """Like `executor.map`, but with at most `ahead` results waiting, so that memory stays bounded."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
