"""A stopwatch that times an epoch across pauses and resumed runs."""

from time import perf_counter


class Stopwatch:
    """A timer whose `seconds` is the total time counted up to the last `lap`."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._mark = perf_counter()

    def start(self) -> None:
        """Count from now, leaving out the time since the last lap."""
        self._mark = perf_counter()

    def lap(self) -> float:
        """Add the time since the last `lap` or `start` to the total, and return the total."""
        now = perf_counter()
        self.seconds += now - self._mark
        self._mark = now
        return self.seconds

    def reset(self) -> None:
        """Set the total to zero, and count from now."""
        self.seconds = 0.0
        self.start()
