"""The options for reading a lexicon file, and the record of what was read and skipped."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from lexigraft.console import Tally


@dataclass(frozen=True)
class PathOptions:
    """The options that may follow a lexicon's path, as in `terms.csv::encoding=cp1252::columns=word,synonym`."""

    format: str | None = None
    columns: str | None = None
    encoding: str | None = None
    language: str | None = None
    general: bool | None = None
    fill_down: bool = False


@dataclass(frozen=True)
class FileOptions(PathOptions):
    """The path's options, plus the context that a reader needs from the command.

    `usual_language` applies if the path names none. `are_terms` takes lines of space-separated words and the file's
    name, and returns whether each line is one term. `legacy_rules` is set for a file that a run of an earlier release
    has read: it is read as it was then, without the checks of its layout.
    """

    usual_language: str = "en"
    are_terms: Callable[[list[str], str], bool] = field(default=lambda lines, name: False)
    legacy_rules: bool = False


@dataclass
class Reading:
    """A record of how a lexicon file was read: its format, counts, notes and skipped items.

    `counted` counts the file's own units, such as concepts or rows. `language` is the one that the file declares.
    """

    name: str = "given"
    format: str = "object"
    language: str | None = None
    counted: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    skipped: dict[str, Tally] = field(default_factory=dict)
    variants: set[str] = field(default_factory=set)
    """The terms that a sheet lists only as other forms of its headwords."""
    doubts: list[str] = field(default_factory=list)
    """The reasons in `skipped` to warn about, because they are not a normal part of the format."""

    def skip(self, why: str, example: str, expected: bool = False) -> None:
        """Count one skipped item under the reason `why`. Unless it is `expected`, `warn` will report that reason."""
        if why not in self.skipped:
            self.skipped[why] = Tally(why)
            if not expected:
                self.doubts.append(why)
        self.skipped[why].add(example)

    def warn(self) -> None:
        """Log one warning for each unexpected reason for skipping, with its count and first example."""
        for why in self.doubts:
            self.skipped[why].warn(self.name)
