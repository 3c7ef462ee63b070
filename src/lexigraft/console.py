"""Notes, warnings and progress bars. They go to standard error, so that results can be piped."""

import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import length_hint
from threading import Timer
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

log = logging.getLogger(__name__)
_PACKAGE_LOG = logging.getLogger("lexigraft")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# A stage that ends sooner needs no bar.
_SECONDS_UNSHOWN = 0.5
# A stage inside another adds a line to its bar.
_SHOWN: list[Progress] = []

Item = TypeVar("Item")


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because a progress bar replaces sys.stderr while it is shown.
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


@contextmanager
def printing_notes() -> Iterator[None]:
    """What the command line does with the log. In Python, that is left to the application."""
    handler = _StandardError()
    propagated = _PACKAGE_LOG.propagate
    _PACKAGE_LOG.addHandler(handler)
    _PACKAGE_LOG.propagate = False
    try:
        with quiet(logging.INFO):
            yield
    finally:
        _PACKAGE_LOG.removeHandler(handler)
        _PACKAGE_LOG.propagate = propagated


@contextmanager
def quiet(level: int = logging.ERROR) -> Iterator[None]:
    """Drop the messages below `level`."""
    before = _PACKAGE_LOG.level
    _PACKAGE_LOG.setLevel(level)
    try:
        yield
    finally:
        _PACKAGE_LOG.setLevel(before)


@dataclass
class Tally:
    """Counts the occurrences of one oddity, to warn once with the count and the first example."""

    what: str
    count: int = 0
    example: str = ""

    def add(self, example: str, count: int = 1) -> None:
        if not self.count:
            self.example = example
        self.count += count

    def warn(self, where: object) -> None:
        if self.count:
            log.warning("%s: %s: %s (first: %s).", where, self.what, f"{self.count:,}", self.example)


@contextmanager
def progress(description: str, total: float | None, show: bool = True) -> Iterator[Callable[..., None]]:
    """Show a bar on a terminal, and yield a function that sets how much is done, and a remark beside it."""
    if not (show and sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        yield lambda done, remark="": None
        return

    outer = _SHOWN[:1]  # A copy, since another thread's stage may end meanwhile.
    bar = (
        outer[0]
        if outer
        else Progress(console=Console(stderr=True), transient=True, redirect_stdout=False, speed_estimate_period=3600)
    )
    task, waiting = bar.add_task(description, total=total), Timer(_SECONDS_UNSHOWN, bar.start)
    bar.advance(task, 0)  # So that the first step already gives the time left.
    _SHOWN.append(bar)
    if not outer:
        waiting.start()
    try:
        yield lambda done, remark="": bar.update(task, completed=done, description=f"{description}  {remark}".strip())
    finally:
        _SHOWN.pop()
        bar.remove_task(task)
        if not outer:
            waiting.cancel()
            waiting.join()
            bar.live.stop()


def tracked(description: str, items: Iterable[Item], total: int | None = None) -> Iterator[Item]:
    """The items, under a bar. Give their `total` if they have no length."""
    with progress(description, length_hint(items) if total is None else total) as advance:
        for done, item in enumerate(items, 1):
            yield item
            advance(done)


def counted(count: int, noun: str) -> str:
    """`1 thread`, `1,200 threads`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that a terminal does not obey them."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
