"""The exceptions for bad input and for interrupts, and the helpers that validate values."""

import difflib
from collections.abc import Iterable


class LexigraftError(Exception):
    """A problem with the user's input or settings. The message names the cause and, where known, the fix."""


class Interrupted(BaseException):
    """The exception raised when Ctrl-C or SIGTERM stops training.

    Like KeyboardInterrupt, it is not caught by `except Exception`.

    Args:
        message: What to tell the user.
        signal: The signal's number.
    """

    def __init__(self, message: str, signal: int) -> None:
        super().__init__(message)
        self.signal = signal


def require(condition: object, message: str) -> None:
    """Raise `LexigraftError` with `message` unless `condition` is true."""
    if not condition:
        raise LexigraftError(message)


def require_range(name: str, value: float, low: float, high: float | None = None) -> None:
    """Raise `LexigraftError` unless `low <= value < high`. NaN and infinity are outside every range."""
    if high is None:
        require(low <= value < float("inf"), f"{name} must be at least {low}, not {value}.")
    else:
        require(low <= value < high, f"{name} must be at least {low} and below {high}, not {value}.")


def require_choice(name: str, value: object, choices: Iterable[object]) -> None:
    """Raise `LexigraftError`, listing the `choices`, unless `value` is one of them."""
    choices = list(choices)
    require(value in choices, f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}.")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return ` Did you mean X?` for the known name closest to `name`, or an empty string if none is close."""
    close = difflib.get_close_matches(name, list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""


class UsageError(LexigraftError):
    """An error in the command line's arguments."""


class EncodingError(LexigraftError):
    """An error for a file that cannot be decoded. `problem` is the message without its advice."""

    def __init__(self, name: str, cause: str, likely: str = "cp1252") -> None:
        super().__init__(name, cause, likely)
        self.name, self.problem, self.likely = name, f"{name}, {cause}.", likely

    def __str__(self) -> str:
        for_all = f"or give --encoding {self.likely} if all your files use it"
        return f"{self.problem} Name its encoding, as in {self.name}::encoding={self.likely}, {for_all}."


class MissingLibrary(LexigraftError, ImportError):
    """An error for a feature whose library is not installed. The message says what to install."""


class TooLittleText(LexigraftError):
    """An error for a text in which no word occurs `min_count` times."""
