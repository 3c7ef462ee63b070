"""A reader for LIWC's `.dic` format: numbered categories between two lines of %, then words with their numbers."""

import re
from dataclasses import dataclass, field

from lexigraft.errors import require
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import PathLike, single_source

# Conditions on neighbouring words, such as "(02 134)125/464" and "<of>131/125".
_CONDITION = re.compile(r"\([^)]*\)|<[^>]*>")
_ENTRY = re.compile(r"(.+?)\s+([\d\s/]+)")


@dataclass
class Liwc:
    """A LIWC dictionary, which maps word patterns to category names.

    A pattern that ends in * matches every word that begins with the rest of the pattern.
    """

    patterns: dict[str, list[str]] = field(default_factory=dict)

    def categories(self, word: str) -> list[str]:
        """Return the categories of the word's exact entry, or else of the longest matching wildcard pattern."""
        word = word.lower()
        candidates = [word, *(word[:length] + "*" for length in range(len(word), 0, -1))]
        return next((self.patterns[each] for each in candidates if each in self.patterns), [])


def read_liwc(path: PathLike, encoding: str | None = None) -> Liwc:
    """Parse a LIWC `.dic` file, raising an error that names the first malformed line."""
    names: dict[str, str] = {}
    liwc, marks = Liwc(), 0
    with single_source(path) as source:
        for number, line in read_lines(source, encoding):
            where, fields = f"{source.name}, line {number}", line.split()
            if fields == ["%"]:
                marks += 1
            elif fields and marks < 2:
                require(
                    marks and len(fields) > 1 and fields[0].isdecimal(),
                    f"{where}: expected % or a number and a category.",
                )
                names[fields[0].lstrip("0")] = fields[1]
            elif fields:
                entry = _ENTRY.fullmatch(
                    " ".join([fields[0], *_CONDITION.sub(" ", " ".join(fields[1:])).split()])[:1000]
                )
                numbers = [each.lstrip("0") for each in re.findall(r"\d+", entry[2])] if entry else []
                require(
                    numbers and set(numbers) <= set(names),
                    f"{where}: expected a word and the numbers of listed categories.",
                )
                liwc.patterns[entry[1].lower() if entry else ""] = [names[each] for each in numbers]
    require(
        liwc.patterns,
        f"{path} lists no words. After the second % line, each line needs a word and its category numbers.",
    )
    return liwc
