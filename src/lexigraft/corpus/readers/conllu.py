"""The reader for CoNLL-U and CoNLL-U Plus treebanks."""

import re
from collections.abc import Iterator
from itertools import chain

from lexigraft.corpus.passages import MAX_SENTENCE_LENGTH, Document, Sentence
from lexigraft.corpus.readers.reading import Reading
from lexigraft.errors import LexigraftError, require
from lexigraft.io.sources import Source

PLUS_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")
_RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")


def read_conllu(source: Source, reading: Reading) -> Iterator[Document]:
    """Parse a CoNLL-U file, and yield each sentence as a piece of its `Document`.

    The file is one document, unless `# newdoc` comments start others. Multiword ranges and empty nodes are skipped.
    """
    name, id, goes_on = source.name, reading.name, False
    rows: list[list[str]] = []
    label, written, first_line, count = "", None, 0, 0
    declared: list[str] = []
    for number, line in chain(reading.lines(source), [(0, "")]):
        if not line.strip():
            if rows:
                count += 1
                sentence = _build_sentence(rows, f"{name}, sentence {label or count} at line {first_line}")
                sentence.written = written
                yield Document(id, [sentence], goes_on=goes_on)
                goes_on = True
            rows, label, written = [], "", None
        elif line.startswith("#"):
            if named := re.match(r"#\s*sent_id\s*=\s*(.+)", line):
                label = named[1].strip()
            elif named := re.match(r"#\s*text\s*=\s*(.+)", line):
                written = named[1]
            elif named := re.match(r"#\s*newdoc\b(?:\s*id\s*=(.*))?", line):
                id, goes_on = (named[1] or "").strip() or reading.id_of(number), False
            elif named := PLUS_COLUMNS.match(line):
                declared = named[1].upper().split()
                require("FORM" in declared, f"{name}, line {number}: global.columns must list the column FORM.")
        else:
            fields = line.rstrip().split("\t") if "\t" in line else line.split()
            if declared:
                require(len(fields) == len(declared), f"{name}, line {number}: expected {len(declared)} columns.")
                values = {"ID": str(len(rows) + 1), **dict(zip(declared, fields))}
                fields = [values.get(column, "_") for column in _COLUMNS]
            if len(fields) < 8:
                raise LexigraftError(
                    f"{name}, line {number}: CoNLL-U has 10 columns, not {len(fields)}. Separate them with tabs."
                )
            if not _RANGE_OR_EMPTY_NODE.fullmatch(fields[0]):
                if fields[0] != str(len(rows) + 1):
                    raise LexigraftError(
                        f"{name}, line {number}: expected word {len(rows) + 1}, but found {fields[0][:20]!r}. "
                        "Is a blank line missing?"
                    )
                first_line = first_line if rows else number
                rows.append(fields)


def check_tree(heads: list[int], where: str) -> None:
    """Raise an error if a sentence's dependency heads are out of range or form a cycle.

    `heads` counts from 0, with -1 for a root. Several roots are allowed. `where` starts the error message.
    """
    for word, head in enumerate(heads):
        if not -1 <= head < len(heads):
            raise LexigraftError(f"{where}: word {word + 1} has head {head + 1}, but there are {len(heads)} words.")
    rooted = {-1}
    for start in range(len(heads)):
        path, word = set(), start
        while word not in rooted:
            if word in path:
                raise LexigraftError(
                    f"{where}: the heads form a cycle through word {word + 1}. "
                    "Following the HEAD column from any word must lead to 0."
                )
            path.add(word)
            word = heads[word]
        rooted |= path


def _build_sentence(rows: list[list[str]], where: str) -> Sentence:
    """Build a `Sentence` from CoNLL-U rows, with its tags and its validated dependency tree if the rows have them.

    `where` names the sentence in error messages.
    """
    sentence = Sentence([row[1] for row in rows])
    if any(row[3] != "_" for row in rows):
        sentence.tags = [row[3] for row in rows]
    if any(row[6] != "_" for row in rows):
        if len(rows) > MAX_SENTENCE_LENGTH:
            raise LexigraftError(
                f"{where}: a tree may have at most {MAX_SENTENCE_LENGTH:,} words. "
                "Is a blank line missing between sentences?"
            )
        for row in rows:
            if not re.fullmatch(r"[0-9]{1,9}", row[6]):
                raise LexigraftError(f"{where}: the head of word {row[0]} is {row[6][:20]!r}, not a number.")
        sentence.heads = [int(row[6]) - 1 for row in rows]
        sentence.relations = [row[7] for row in rows]
        sentence.tags = sentence.tags or ["X"] * len(rows)
        check_tree(sentence.heads, where)
    return sentence
