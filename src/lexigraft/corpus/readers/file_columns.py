"""A table of file names, from which a folder's documents take their columns."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from lexigraft.console import log
from lexigraft.corpus.readers.records import column_named
from lexigraft.errors import LexigraftError, require
from lexigraft.io.sources import plain_name, single_source
from lexigraft.io.tables import Header, Rows, Table, TableKind, read_table

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx")


class FileColumns:
    """The columns that such `tables` give to files. A table names a file by its path, its name or its stem."""

    def __init__(self, files: dict[Path, str | None], text_column: str) -> None:
        """`files` has the encoding of each."""
        self.tables: list[Path] = []
        self._columns: dict[Path, dict[str, str]] = {}
        candidates = [file for file in files if plain_name(file).suffix.lower() in _TABLE_SUFFIXES]
        self._named: dict[str, list[Path]] = {}
        if candidates and len(files) > 1:
            for file in files:
                for name in set(_names(file)):
                    self._named.setdefault(name, []).append(file)
            for file in candidates:
                self._take(file, files[file], text_column)
        if self.tables and (bare := files.keys() - self._columns.keys() - set(self.tables)):
            log.info("%s has no row for %s files, such as %s.", self.tables[0], f"{len(bare):,}", min(bare))

    def of(self, file: Path) -> dict[str, str]:
        return self._columns.get(file, {})

    def _take(self, file: Path, encoding: str | None, text_column: str) -> None:
        kind, rows = TableKind("", ("text",), self._judge, separators=",;\t|", comments=False), None
        # What is no such table is read with the other files, and its faults are named there.
        with suppress(LexigraftError), single_source(file, workbooks=True) as source:
            table = read_table(source, kind, None, encoding)
            place = self._place_of_names(table.sample)
            if table.header and place is not None and not _holds_texts(table, text_column):
                rows = list(table)
        if rows is None or place is None:
            return
        self.tables.append(file)
        log.info("The documents take their columns from %s.", file)
        for line, cells in rows:
            found = self._files("".join(cells[place : place + 1]))
            require(len(found) < 2, f"{file}, line {line}: {len(found)} files have that name. Write the whole path.")
            own = {
                name: cell for at, (name, cell) in enumerate(zip(table.header, cells)) if name and cell and at != place
            }
            self._columns |= {each: self.of(each) | own for each in found}

    def _files(self, cell: str) -> list[Path]:
        return self._named.get(PurePosixPath(cell.replace("\\", "/").casefold()).as_posix().lstrip("/"), [])

    def _place_of_names(self, rows: Rows) -> int | None:
        """The column in which most cells name a file. The table may list many that are not there."""
        width = max(map(len, rows), default=0)
        counts = [sum(bool(self._files(row[at])) for row in rows if at < len(row)) for at in range(width)]
        return counts.index(max(counts)) if any(counts) else None

    def _judge(self, cells: list[str], below: Rows) -> Header:
        """The header is the first row that names no file, and is as wide as the rows that do."""
        widths = [len(row) for row in below if any(map(self._files, row))]
        fits = widths and len(cells) >= max(2, *widths) and not any(map(self._files, cells))
        return Header.LIKELY if fits else Header.NO


def _holds_texts(table: Table, text_column: str) -> bool:
    return text_column.isdecimal() or column_named(text_column, table.header) is not None


def _names(file: Path) -> Iterable[str]:
    """Each end of its path, with and without the suffix."""
    for path in (file.absolute(), file.absolute().with_name(plain_name(file).stem)):
        parts = [part.casefold() for part in path.parts[1:]]
        yield from ("/".join(parts[start:]) for start in range(len(parts)))
