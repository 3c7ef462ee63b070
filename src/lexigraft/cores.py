"""Helpers that count the usable CPU cores and run work on threads and processes."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from threading import Thread
from typing import TypeVar

import psutil
from loky import ProcessPoolExecutor, cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")

# SLURM gives step ids from this value up to batch scripts and interactive shells.
_FIRST_SPECIAL_STEP = 0xFFFFFFF0
_IDLE_SECONDS = 10
_SECONDS_BETWEEN_CHECKS = 0.2


@cache
def usable_cores() -> int:
    """Return the number of cores that this process may use, given its affinity and its container's CPU quota."""

    return int(cpu_count())


def threads_per_process(requested: int | None, processes: int = 1) -> int:
    """Return how many threads one process trains on: `requested`, or else its cores, capped by OMP_NUM_THREADS."""
    if requested:
        return requested
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()  # Later items are for nested loops.
    cores = cores_per_process(processes)
    return min(cores, int(limit) or cores) if limit.isdecimal() else cores


def cores_per_process(processes: int) -> int:
    """Return how many cores each of `processes` on this machine gets: an equal share, or what SLURM assigned."""
    own = os.environ.get("SLURM_CPUS_PER_TASK", "")
    # Lightning and torchrun set LOCAL_RANK for the ranks that they start inside one task.
    if own.isdecimal() and started_by_srun() and "LOCAL_RANK" not in os.environ:
        return max(1, min(int(own), usable_cores()))
    return max(1, usable_cores() // processes)


def started_by_srun() -> bool:
    """Return whether `srun` started this process as a task, as opposed to a batch script or an interactive shell."""
    step, task = (os.environ.get(name, "") for name in ("SLURM_STEP_ID", "SLURM_PROCID"))
    if task not in ("", "0"):
        return True
    return step.isdecimal() and int(step) < _FIRST_SPECIAL_STEP and not _task_has_terminal()


def _task_has_terminal() -> bool:
    """Return whether the SLURM task is a shell from `srun --pty`. Other tasks may inherit its variables."""
    if "SLURM_PTY_PORT" in os.environ:
        with suppress(KeyError, ValueError, psutil.Error):
            return psutil.Process(int(os.environ["SLURM_TASK_PID"])).terminal() is not None
    return False


def map_on_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Call `function` on all items at once, each on its own thread. The first item runs on the caller's thread.

    The other threads are kept between calls, because starting one takes a tenth of a millisecond. `function` must not
    call this function again.
    """
    others = [_thread_pool().submit(function, item) for item in items[1:]]
    try:
        first = function(items[0])
    finally:
        wait(others)
    return [first, *(other.result() for other in others)]


@cache
def _thread_pool() -> ThreadPoolExecutor:
    """Return the shared thread pool, which has a thread for each usable core and is created on first use."""
    return ThreadPoolExecutor(usable_cores())


if hasattr(os, "register_at_fork"):  # A forked child has none of its parent's threads.
    os.register_at_fork(after_in_child=_thread_pool.cache_clear)


def map_ahead(
    executor: Executor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """Yield `function(item)` in order, like `executor.map`, but submit at most `ahead` items in advance.

    This keeps memory bounded. Pending calls are cancelled if the caller stops early.
    """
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


def worker_processes(count: int, env: dict[str, str] | None = None) -> ProcessPoolExecutor:
    """Return a pool of `count` worker processes that exit when this process does, even if it is killed.

    Unlike multiprocessing, loky needs no `if __name__ == "__main__"` guard in the user's script.
    """
    return ProcessPoolExecutor(
        count, timeout=_IDLE_SECONDS, initializer=exit_with_parent, initargs=(os.getpid(),), env=env
    )


def exit_with_parent(parent_id: int) -> None:
    """Start a daemon thread that ends this process once the process `parent_id` has ended."""

    def watch() -> None:
        """Poll the parent process until it has ended, then exit this process at once."""
        with suppress(psutil.Error):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_SECONDS_BETWEEN_CHECKS)
        os._exit(1)

    Thread(target=watch, daemon=True).start()
