"""A user's own test of search: a sheet with a question and its right document on each row."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from lexigraft.console import Tally
from lexigraft.errors import LexigraftError, did_you_mean, require
from lexigraft.io.file_options import split_options
from lexigraft.io.sources import existing, plain_name, single_source
from lexigraft.io.tables import Header, Rows, TableKind, normalize_heading, read_table

_QUESTION = re.compile(r"(search |the )?(questions?|quer(y|ies)|search|q)( text)?")
_DOCUMENT = re.compile(
    r"((right|correct|expected|relevant|best|gold|target|answer) )?"
    r"(documents?|docs?|files?|pages?)( ?(id|name|title|path))?( \d+)?"
)
_OTHER_DOCUMENT = re.compile(
    r"((right|correct|expected) )?(answer|result)s?|expected|relevant|target|path|title|url|link|source"
)
_SEVERAL = re.compile(r"[|;\n]")


class Question(NamedTuple):
    """One row of a sheet: its line number, the question, and the cells that name its right documents."""

    line: int
    text: str
    documents: list[str]


class QuestionSheet(NamedTuple):
    """The questions of one sheet, with the sheet's name and the path of its file."""

    name: str
    file: str
    questions: list[Question]

    def judged(self, ids: Sequence[str], titles: Sequence[str]) -> dict[str, dict[str, float]]:
        """Resolve the sheet's document names, and return `{question: {document id: 1.0}}`.

        A document may be named by its id, the end of its path, or its title. An unknown or ambiguous name is an error.
        """
        names = _DocumentNames(ids, titles)
        judged: dict[str, dict[str, float]] = {}
        for line, text, cells in self.questions:
            for cell in cells:
                for name in [cell] if names.find(cell) else filter(None, map(str.strip, _SEVERAL.split(cell))):
                    found = names.find(name)
                    if not found:
                        raise LexigraftError(
                            f"{self.file}, line {line}: no document is named {name!r}.{did_you_mean(name, ids)} "
                            f"Write the id that `lexigraft search` prints, such as {ids[0]!r}, or the title."
                        )
                    require(
                        len(found) == 1,
                        f"{self.file}, line {line}: {name!r} could be {' or '.join(found[:3])}. Write the whole id.",
                    )
                    judged.setdefault(text, {})[found[0]] = 1.0
        return judged


def read_question_sheet(given: str, encoding: str | None) -> QuestionSheet:
    """Read a sheet of questions and their right documents, skipping incomplete rows with a warning.

    It uses the columns `question` and `document`, or the two columns of a sheet with no headings.
    """
    path, options = split_options(given)
    require(options.keys() <= {"columns", "encoding"}, f"{path}: a sheet's options are columns= and encoding=.")

    def judge(cells: list[str], below: Rows) -> Header:
        """Decide whether a row is the header: it is if it has several cells and one names the question."""
        return (
            Header.SURE
            if len(cells) > 1 and any(_QUESTION.fullmatch(normalize_heading(cell)) for cell in cells)
            else Header.NO
        )

    kind = TableKind("QUESTION,DOCUMENT", ("question", "document"), judge, separators="\t;,", comments=False)
    questions, incomplete = [], Tally("rows with no question or no document, which were left out")
    with single_source(existing(path), workbooks=True) as source:
        table = read_table(source, kind, options.get("columns"), options.get("encoding", encoding))
        if not (columns := table.named_in_order(2, 100)):
            if not table.header and max(map(len, table.sample), default=0) != 2:
                table.refuse("no row has the headings question and document")
            asked = table.one("the question", table.matching(_QUESTION)) if table.header else 0
            others = [column for column in range(len(table.header) or 2) if column != asked]
            answers = table.matching(_DOCUMENT)
            if len({re.sub(r" \d+$", "", table.names[column]) for column in answers}) > 1:  # A file, and a page in it.
                answers = [column for column in answers if "page" not in table.names[column]]
            columns = [asked, *(answers or [table.one("the document", table.matching(_OTHER_DOCUMENT), others)])]
        for line, cells in table:
            text, *named = (cells[column].strip() if column < len(cells) else "" for column in columns)
            if text and any(named):
                questions.append(Question(line, text, list(filter(None, named))))
            else:
                incomplete.add(f"line {line}")
    incomplete.warn(path)
    require(
        questions,
        f"{path} has no row with a question and its document. "
        "Write a question, then the id or title of the document that answers it.",
    )
    return QuestionSheet(plain_name(existing(path)).stem, path, questions)


class _DocumentNames:
    """A lookup from the names that people give to documents (id, end of the path, title) to document ids."""

    def __init__(self, ids: Sequence[str], titles: Sequence[str]) -> None:
        """Index each document by its whole id, by each ending of its path with and without the suffix, and by title."""
        self._ids, self._whole, self._loose = set(ids), dict[str, dict[str, None]](), dict[str, dict[str, None]]()
        for id, title in zip(ids, titles):
            parts = _normalize_name(id).split("/")
            self._whole.setdefault(_normalize_name(id), {})[id] = None
            ends = ["/".join(parts[start:]) for start in range(len(parts))]
            for name in filter(
                None, [*ends, *(end.removesuffix(PurePosixPath(end).suffix) for end in ends), _normalize_name(title)]
            ):
                self._loose.setdefault(name, {})[id] = None

    def find(self, name: str) -> list[str]:
        """Return the ids of the documents that a name may refer to. It may also be a longer path, or a hit's link."""
        if name in self._ids:
            return [name]
        if found := self._whole.get(_normalize_name(name)) or self._loose.get(_normalize_name(name)):
            return list(found)
        if _SEVERAL.search(name):
            return []
        parts = _normalize_name(unquote(name.partition("#")[0])).removesuffix(".0").split("/")
        ends = ("/".join(parts[start:]) for start in range(len(parts)))
        return list(next(filter(None, map(self._whole.get, ends)), ()))


def _normalize_name(name: str) -> str:
    """Normalise a document's name for comparison: fold case, collapse spaces, and use forward slashes."""
    return " ".join(name.replace("\\", "/").casefold().split())
