"""How many cores there are to use, and running work on them."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from loky import cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")
Chore = Callable[[], object]

# SLURM numbers a batch script's and an interactive shell's step from here on.
_FIRST_SPECIAL_STEP = 0xFFFFFFF0
# A thread that needs the GIL between short kernels would by default wait 5 ms for it each time.
_SECONDS_OF_A_TURN = 0.0003


@cache
def usable_cores() -> int:
    """The cores that this process may use, given its affinity and its container's CPU quota."""

    return int(cpu_count())


def threads_per_process(requested: int | None, processes: int = 1) -> int:
    """The threads for one of several processes that share this machine."""
    if requested:
        return requested
    own = os.environ.get("SLURM_CPUS_PER_TASK", "")
    # Lightning and torchrun set LOCAL_RANK for the ranks that they start inside one task.
    if own.isdecimal() and started_by_srun() and "LOCAL_RANK" not in os.environ:
        return max(1, min(int(own), usable_cores()))
    return max(1, usable_cores() // processes)


def started_by_srun() -> bool:
    """Whether this is one of a SLURM job's tasks, and not its batch script or its shell."""
    step, task = (os.environ.get(name, "") for name in ("SLURM_STEP_ID", "SLURM_PROCID"))
    return (step.isdecimal() and int(step) < _FIRST_SPECIAL_STEP) or task not in ("", "0")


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


@contextmanager
def meanwhile(chores: Iterable[Chore]) -> Iterator[None]:
    """Do chores that only fill caches on another thread. One that fails here fails again where it is needed."""
    usual_turn, pool = sys.getswitchinterval(), ThreadPoolExecutor(1)
    try:
        for chore in chores:
            sys.setswitchinterval(_SECONDS_OF_A_TURN)
            pool.submit(chore)
        yield
        pool.shutdown()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        sys.setswitchinterval(usual_turn)
