"""Running a generator in another process, since a damaged PDF can crash or hang compiled code.

The process is a plain child with two pipes. Unlike a pool's worker, it can be started from a daemonic process, and
what it has yielded is not lost when it dies.
"""

import atexit
import os
import pickle
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from threading import Timer
from typing import IO, Any, TypeVar, cast

from lexigraft.cores import exit_with_parent

Item = TypeVar("Item")

_IDLE_SECONDS = 10
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(int(sys.argv[1]))"


class WorkerFailed(Exception):
    """An error for a worker process that crashed, or was stopped for taking too long."""


class _Worker:
    """A child Python process that runs `serve`, with its request and reply pipes and one timer."""

    def __init__(self) -> None:
        """Start the child process, with this process's import path and one BLAS thread."""
        command = [sys.executable, "-c", _START, str(os.getpid()), *map(str, sys.path)]
        env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env)
        self.requests, self.replies = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        self._timer: Timer | None = None

    def set_alarm(self, seconds: float, action: Callable[[], None]) -> None:
        """Schedule `action` to run after `seconds`, cancelling any action that was scheduled before."""
        if self._timer:
            self._timer.cancel()
        self._timer = Timer(seconds, action)
        self._timer.daemon = True
        self._timer.start()
        self.alarm_set_at = time.monotonic()

    def stop(self) -> None:
        """Cancel the timer, kill the process, and wait for it to end."""
        if self._timer:
            self._timer.cancel()
        self.process.kill()
        with suppress(OSError), self.process:  # Leaving it closes the pipes and waits.
            pass

    def stop_if_idle(self) -> None:
        """Remove this worker from the idle pool and stop it. Do nothing if it is in use."""
        with suppress(ValueError):
            _idle[os.getpid()].remove(self)
            self.stop()


# By the id of the process that started them, so that a forked process does not take its parent's.
_idle: dict[int, list[_Worker]] = defaultdict(list)


def run_in_worker(function: Callable[..., Iterator[Item]], *arguments: Any, seconds: float) -> Iterator[Item]:
    """Run the generator `function(*arguments)` in a worker process, and yield its items.

    Raise `WorkerFailed` if the worker crashes, or takes over about `seconds` for one item. Idle workers are reused.
    """
    try:
        worker = _idle[os.getpid()].pop()
    except IndexError:
        worker = _Worker()
    try:
        worker.set_alarm(seconds, worker.process.kill)
        _send((function, arguments), worker.requests)
        while (item := pickle.load(worker.replies)) is not None:
            if time.monotonic() > worker.alarm_set_at + seconds / 10:  # Each alarm costs a thread.
                worker.set_alarm(seconds, worker.process.kill)
            yield item
    except BaseException as error:
        worker.stop()
        if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
            raise WorkerFailed from None
        raise
    worker.set_alarm(_IDLE_SECONDS, worker.stop_if_idle)
    _idle[os.getpid()].append(worker)


def serve(parent_id: int) -> None:
    """Run the worker's loop until the parent ends: read a pickled call from stdin, and send back what it yields.

    None is sent after the last item of each call.
    """
    exit_with_parent(parent_id)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the replies.
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            for item in function(*arguments):
                _send(item, replies)
            _send(None, replies)


def _send(message: Any, pipe: IO[bytes]) -> None:
    """Pickle a message to a pipe, and flush it."""
    pickle.dump(message, pipe)
    pipe.flush()


@atexit.register
def _stop_idle_workers() -> None:
    for worker in list(_idle[os.getpid()]):
        worker.stop_if_idle()
