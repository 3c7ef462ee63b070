"""The exceptions that a user's mistake or a signal raises."""

import difflib
from collections.abc import Iterable


class LexigraftError(Exception):
    """A problem with the user's input or settings. The message names the cause and, where known, the fix."""


class Interrupted(BaseException):
    """Training was stopped by Ctrl-C or SIGTERM. Like KeyboardInterrupt, it passes `except Exception`.

    Args:
        message: What to tell the user.
        signal: The signal's number.
    """

    def __init__(self, message: str, signal: int) -> None:
        super().__init__(message)
        self.signal = signal


def require(condition: object, message: str) -> None:
    if not condition:
        raise LexigraftError(message)


def require_range(name: str, value: float, low: float, high: float | None = None) -> None:
    """Refuse a value outside `low <= value < high`. NaN is outside every range."""
    if high is None:
        require(low <= value < float("inf"), f"{name} must be at least {low}, not {value}.")
    else:
        require(low <= value < high, f"{name} must be at least {low} and below {high}, not {value}.")


def require_choice(name: str, value: object, choices: Iterable[object]) -> None:
    choices = list(choices)
    require(value in choices, f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}.")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing."""
    close = difflib.get_close_matches(name, list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""


class UsageError(LexigraftError):
    """The command line itself is wrong."""


class EncodingError(LexigraftError):
    """A file is not in the encoding that it was read in. `problem` is the message without its advice."""

    def __init__(self, name: str, cause: str, likely: str = "cp1252") -> None:
        super().__init__(name, cause, likely)
        self.name, self.problem, self.likely = name, f"{name}, {cause}.", likely

    def __str__(self) -> str:
        for_all = f"or give --encoding {self.likely} if all your files have it"
        return f"{self.problem} Name its encoding, as in {self.name}::encoding={self.likely}, {for_all}."


class MissingLibrary(LexigraftError, ImportError):
    """A feature needs a library that is not installed. The message says what to install."""


class TooLittleText(LexigraftError):
    """No word of a text reaches `min_count`."""
