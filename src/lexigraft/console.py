"""Notes, warnings and progress bars. They go to standard error, so that results can be piped."""

import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from operator import length_hint
from threading import Timer
from types import MappingProxyType
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

log = logging.getLogger("lexigraft")
# Control characters, line separators, text-direction overrides, surrogates and noncharacters.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# A stage that ends sooner needs no bar.
_SECONDS_UNSHOWN = 0.5
# The progress displays in use. A nested stage adds a line to the outer one.
_ACTIVE_BARS: list[Progress] = []

# The lowest level that each package's log passes on, in this thread's current call.
_lowest_levels: ContextVar[Mapping[str, int]] = ContextVar("lowest_levels", default=MappingProxyType({}))

Item = TypeVar("Item")


class _StderrHandler(logging.Handler):
    """A logging handler that prints to the current standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        """Print the message with its control characters escaped, after `warning: ` if it is a warning or worse."""
        # Looked up each time, because a progress bar replaces sys.stderr while it is shown.
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


@contextmanager
def printing_notes() -> Iterator[None]:
    """Print lexigraft's log to standard error, from level INFO up, for the duration of the block.

    Only the command line does this. In Python, the application configures logging.
    """
    handler, level, propagated = _StderrHandler(), log.level, log.propagate
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagated


@contextmanager
def quiet(*packages: str, level: int = logging.ERROR) -> Iterator[None]:
    """Suppress this thread's log messages below `level` in the block, from `packages` or by default lexigraft.

    No logger's level is changed, so calls in other threads still log.
    """
    packages = packages or (log.name,)
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in packages:
            logger = logging.getLogger(name)
            for each in (logger, *logger.handlers):
                each.addFilter(passes_quiet_filter)
    token = _lowest_levels.set({**_lowest_levels.get(), **dict.fromkeys(packages, level)})
    try:
        yield
    finally:
        _lowest_levels.reset(token)


def passes_quiet_filter(record: logging.LogRecord) -> bool:
    """Return whether a log record reaches the level that `quiet` has set for its package in this thread."""
    return record.levelno >= _lowest_levels.get().get(record.name.partition(".")[0], 0)


def shows_notes() -> bool:
    """Return whether lexigraft's INFO messages are enabled, and not suppressed by `quiet` in this thread."""
    return log.isEnabledFor(logging.INFO) and _lowest_levels.get().get(log.name, 0) <= logging.INFO


@dataclass
class Tally:
    """A counter for one kind of problem, which gives a single warning with the count and the first example."""

    what: str
    count: int = 0
    example: str = ""

    def add(self, example: str, count: int = 1) -> None:
        """Count `count` more occurrences, and keep `example` if they are the first."""
        if not self.count:
            self.example = example
        self.count += count

    def warn(self, where: object) -> None:
        """Log one warning, prefixed with `where`, with the count and the first example, unless the count is 0."""
        if self.count:
            log.warning("%s: %s: %s (first: %s).", where, self.what, f"{self.count:,}", self.example)


@contextmanager
def progress(description: str, total: float | None, show: bool = True) -> Iterator[Callable[..., None]]:
    """Show a progress bar, and yield a function `(done, remark="")` that updates it.

    The bar appears only on a terminal, after half a second, and not if `show` is false or notes are suppressed. A
    nested call adds a line to the outer bar.
    """
    # While a bar is shown, rich replaces sys.stderr, and in its older releases `isatty` then returns False.
    if not (show and (_ACTIVE_BARS or sys.stderr.isatty()) and shows_notes()):
        yield lambda done, remark="": None
        return

    outer = _ACTIVE_BARS[:1]  # A copy, since another thread's stage may end meanwhile.
    bar = (
        outer[0]
        if outer
        else Progress(console=Console(stderr=True), transient=True, redirect_stdout=False, speed_estimate_period=3600)
    )
    task, waiting = bar.add_task(description, total=total), Timer(_SECONDS_UNSHOWN, bar.start)
    bar.advance(task, 0)  # So that the first step already gives the time left.
    _ACTIVE_BARS.append(bar)
    if not outer:
        waiting.start()
    try:
        yield lambda done, remark="": bar.update(task, completed=done, description=f"{description}  {remark}".strip())
    finally:
        _ACTIVE_BARS.pop()
        bar.remove_task(task)
        if not outer:
            waiting.cancel()
            waiting.join()
            bar.live.stop()


def with_progress(description: str, items: Iterable[Item], total: int | None = None) -> Iterator[Item]:
    """Yield the items while showing a progress bar. Give their `total` if they have no length."""
    with progress(description, length_hint(items) if total is None else total) as advance:
        for done, item in enumerate(items, 1):
            yield item
            advance(done)


def pluralize(count: int, noun: str) -> str:
    """Format a count with its noun in the singular or plural, as in `1 thread` or `1,200 threads`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def join_first(items: Sequence[str], most: int, joint: str = ", ") -> str:
    """Join the first `most` items and count the rest, as in `a, b and 3 more`."""
    return joint.join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def printable(text: str) -> str:
    """Escape the control characters in a user's text, so that a terminal shows them and does not act on them."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
