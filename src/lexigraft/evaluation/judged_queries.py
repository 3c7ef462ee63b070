"""A test collection: documents, queries, and which documents people judged relevant to each."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lexigraft.corpus.passages import NOWHERE
from lexigraft.errors import LexigraftError, require
from lexigraft.io.file_options import split_options
from lexigraft.io.json_lines import json_records
from lexigraft.io.lines import read_lines
from lexigraft.io.rows import parse_number
from lexigraft.io.sources import Source, existing, files_under, plain_name, single_source
from lexigraft.io.tables import Header, Rows, TableKind, normalize_heading, read_table
from lexigraft.retrieval.passages import Document, cut_document

_HEADINGS = {
    "query": re.compile(r"(query|topic|q) ?(id)?"),
    "document": re.compile(r"(corpus|doc|document|passage|p) ?(id|no)?"),
    "grade": re.compile(r"score|rel|relevance|grade|label|judge?ment"),
}


class Text(NamedTuple):
    """A document or a query as it is read from a test collection's file."""

    id: str
    text: str
    columns: dict[str, str]


class JudgedQueries(NamedTuple):
    """A test collection with only the queries that have a relevant document.

    `grades` has a dict for each query, from the ids of its relevant documents to their relevance grades.
    """

    name: str
    documents: list[Document]
    query_ids: list[str]
    queries: list[str]
    grades: list[dict[str, float]]


def read_judged_queries(given: str, encoding: str | None) -> JudgedQueries:
    """Read a test collection from a folder with `corpus`, `queries` and `qrels`, and check that they agree.

    `qrels` is a file, or a folder with a file for each split.
    """
    path, options = split_options(given)
    require(options.keys() <= {"split", "encoding"}, f"{path}: a collection's options are split= and encoding=.")
    folder, encoding = existing(path), options.get("encoding", encoding)
    documents, queries = (
        _read_texts(_find_file(folder, names), encoding) for names in (["corpus", "collection"], ["queries"])
    )
    judged = _read_qrels(file := _find_qrels_file(folder, options.get("split")), encoding)
    asked = {each.id: each.text for each in queries}
    unknown = [query for query in judged if query not in asked]
    require(
        not unknown,
        f"{file} judges {len(unknown):,} queries that the queries file lacks, such as {unknown[:1]}. "
        "Check that both files use the same ids.",
    )
    ids = {each.id for each in documents}
    require(
        any(ids & grades.keys() for grades in judged.values()),
        f"{file} names no relevant document of the corpus. Check that it uses the corpus's ids, with grades above 0.",
    )
    name = os.path.basename(os.path.abspath(folder)) + (f"-{options['split']}" if "split" in options else "")
    cut = [cut_document(each.id, each.columns, [(each.text, NOWHERE)]) for each in documents]
    return JudgedQueries(name, cut, list(judged), [asked[query] for query in judged], list(judged.values()))


def _find_file(folder: Path, stems: list[str]) -> Path:
    """Return the one file in the folder whose name without extension is among `stems`, or raise an error."""
    found = [file for file in sorted(folder.iterdir()) if plain_name(file).stem.lower() in stems]
    require(len(found) == 1, f"{folder} must hold one file named {stems[0]}, and holds {len(found)}.")
    return found[0]


def _find_qrels_file(folder: Path, split: str | None) -> Path:
    """Return the folder's qrels file for `split`. With no split, take the test file or else the only file."""
    files = [file for file in files_under(folder) if "qrels" in file.relative_to(folder).as_posix().lower()]
    require(files, f"{folder} has no judgements. Put them in qrels/test.tsv, or in qrels.txt.")
    wanted = [file for file in files if (split or "test") in re.split(r"[\W_]", file.name.lower())]
    found = wanted or ([] if split else files)
    names = ", ".join(file.name for file in files)
    require(len(found) == 1, f"{folder} has the judgements {names}. Choose one with ::split= after its path.")
    return found[0]


def _read_texts(file: Path, encoding: str | None) -> list[Text]:
    """Read documents or queries from a TSV or JSON Lines file, and raise an error if an id repeats."""
    with single_source(file) as source:
        texts = list((_read_tsv_texts if source.suffix == ".tsv" else _read_json_texts)(source, encoding))
    require(
        len({each.id for each in texts}) == len(texts), f"{file} has two texts with the same id. Give each its own."
    )
    return texts


def _read_json_texts(source: Source, encoding: str | None) -> Iterator[Text]:
    """Yield a `Text` for each JSON Lines record, which needs an `_id` or `id` and a `text`, and may have a title."""
    for number, record in json_records(source, encoding):
        id, text = record.get("_id", record.get("id")), record.get("text")
        if id is None or not isinstance(text, str):
            raise LexigraftError(f"{source.name}, line {number}: expected an _id and a text.")
        yield Text(str(id), text, {"title": str(record.get("title") or "")})


def _read_tsv_texts(source: Source, encoding: str | None) -> Iterator[Text]:
    """Yield a `Text` for each non-blank line, which must be an id, a tab and a text."""
    for number, line in read_lines(source, encoding):
        id, tab, text = line.partition("\t")
        if line.strip():
            require(tab, f"{source.name}, line {number}: expected an id, a tab and a text.")
            yield Text(id.strip(), text, {})


def _read_qrels(file: Path, encoding: str | None) -> dict[str, dict[str, float]]:
    """Read a qrels file into `{query id: {document id: grade}}`, keeping only positive grades.

    Columns are found by their headings. Without any, the layout is BEIR's three columns or TREC's four.
    """

    def judge(cells: list[str], below: Rows) -> Header:
        """Decide whether a row is the header: it is if it names the query, the document and the grade."""
        headed = all(
            any(heading.fullmatch(normalize_heading(cell)) for cell in cells) for heading in _HEADINGS.values()
        )
        return Header.SURE if headed else Header.NO

    kind = TableKind("QUERY,DOCUMENT,GRADE", tuple(_HEADINGS), judge, lambda cells: len(cells) in (3, 4), "\t;, ")
    judged: dict[str, dict[str, float]] = {}
    with single_source(file, workbooks=True) as source:
        table = read_table(source, kind, None, encoding)
        columns = (
            [table.one(f"the {name}", table.matching(each)) for name, each in _HEADINGS.items()]
            if table.header
            else [0, -2, -1]
        )
        for line, cells in table:
            whole = len(cells) > max(columns) if table.header else kind.is_data(cells)
            if not whole or (grade := parse_number(cells[columns[2]])) is None:
                raise LexigraftError(f"{source.name}, line {line}: expected a query's id, a document's id and a grade.")
            if grade > 0:
                judged.setdefault(cells[columns[0]], {})[cells[columns[1]]] = grade
    return judged
