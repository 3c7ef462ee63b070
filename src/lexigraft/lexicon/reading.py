"""How a lexicon's file is to be read, and what was understood of it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from lexigraft.console import Tally


@dataclass(frozen=True)
class PathOptions:
    """What may follow a lexicon's path, as in `terms.csv::encoding=cp1252::columns=word,synonym`."""

    format: str | None = None
    columns: str | None = None
    encoding: str | None = None
    language: str | None = None
    general: bool | None = None
    fill_down: bool = False


@dataclass(frozen=True)
class FileOptions(PathOptions):
    """Those options, and what the command knows.

    `are_terms` judges lines of words with spaces between them, given the file's name. `as_before` is set for a file
    that a stored run of an earlier release has read, which is not refused for its shape.
    """

    usual_language: str = "en"
    are_terms: Callable[[list[str], str], bool] = field(default=lambda lines, name: False)
    as_before: bool = False


@dataclass
class Reading:
    """`counted` holds the file's own units, such as its concepts or rows. `language` is the one that it declares."""

    name: str = "given"
    format: str = "object"
    language: str | None = None
    counted: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    skipped: dict[str, Tally] = field(default_factory=dict)
    variants: set[str] = field(default_factory=set)
    """The terms that a sheet lists only as other forms of its headwords."""
    doubts: list[str] = field(default_factory=list)
    """The reasons among `skipped` that the user should hear of, since the format does not call for them."""

    def skip(self, why: str, example: str, expected: bool = False) -> None:
        if why not in self.skipped:
            self.skipped[why] = Tally(why)
            if not expected:
                self.doubts.append(why)
        self.skipped[why].add(example)

    def warn(self) -> None:
        for why in self.doubts:
            self.skipped[why].warn(self.name)
