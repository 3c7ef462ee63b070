"""Metadata for a folder's documents, read from a table in the input that has one row per file."""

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
    """The metadata columns of each input file, read from those inputs that are tables of file names.

    A table may name a file by its path, its name or its stem. `tables` lists the metadata tables that were found.
    """

    def __init__(self, files: dict[Path, str | None], text_column: str) -> None:
        """Find and read the metadata tables among `files`, which maps each input file to its encoding."""
        self.tables: list[Path] = []
        self._columns: dict[Path, dict[str, str]] = {}
        candidates = [file for file in files if plain_name(file).suffix.lower() in _TABLE_SUFFIXES]
        self._files_by_name: dict[str, list[Path]] = {}
        if candidates and len(files) > 1:
            for file in files:
                for name in set(_possible_names(file)):
                    self._files_by_name.setdefault(name, []).append(file)
            for file in candidates:
                self._read_metadata_table(file, files[file], text_column)
        if self.tables and (unlisted := files.keys() - self._columns.keys() - set(self.tables)):
            log.info(
                "%s has no row for %s files, such as %s, so they get no columns from it.",
                self.tables[0],
                f"{len(unlisted):,}",
                min(unlisted),
            )

    def of(self, file: Path) -> dict[str, str]:
        """Return a file's metadata by column name, or an empty dict if no table lists the file."""
        return self._columns.get(file, {})

    def _read_metadata_table(self, file: Path, encoding: str | None, text_column: str) -> None:
        """Read `file` as a metadata table, and store each row's other cells for the file that the row names.

        Do nothing unless the table has a header and a column of file names, and no text column. A name that matches
        several files is an error.
        """
        kind, rows = TableKind("", ("text",), self._rate_header, separators=",;\t|", comments=False), None
        # A file that is not a metadata table is read as text later, and its errors are reported then.
        with suppress(LexigraftError), single_source(file, workbooks=True) as source:
            table = read_table(source, kind, None, encoding)
            place = self._file_name_column(table.sample)
            if table.header and place is not None and not _has_text_column(table, text_column):
                rows = list(table)
        if rows is None or place is None:
            return
        self.tables.append(file)
        log.info("%s lists the files, so it is read as their metadata columns and not as text.", file)
        for line, cells in rows:
            found = self._files_named_by("".join(cells[place : place + 1]))
            require(len(found) < 2, f"{file}, line {line}: {len(found)} files have that name. Write the whole path.")
            own = {
                name: cell for at, (name, cell) in enumerate(zip(table.header, cells)) if name and cell and at != place
            }
            self._columns |= {each: self.of(each) | own for each in found}

    def _files_named_by(self, cell: str) -> list[Path]:
        """Return the input files that a cell names by path, name or stem, ignoring case and the kind of slash."""
        return self._files_by_name.get(PurePosixPath(cell.replace("\\", "/").casefold()).as_posix().lstrip("/"), [])

    def _file_name_column(self, rows: Rows) -> int | None:
        """Return the index of the column with the most cells that name an input file, or None if no cell does.

        One match is enough, because the table may list many files that are not among the inputs.
        """
        width = max(map(len, rows), default=0)
        counts = [sum(bool(self._files_named_by(row[at])) for row in rows if at < len(row)) for at in range(width)]
        return counts.index(max(counts)) if any(counts) else None

    def _rate_header(self, cells: list[str], below: Rows) -> Header:
        """Rate a row as a likely header if it names no file, and is as wide as the rows `below` that do."""
        widths = [len(row) for row in below if any(map(self._files_named_by, row))]
        fits = widths and len(cells) >= max(2, *widths) and not any(map(self._files_named_by, cells))
        return Header.LIKELY if fits else Header.NO


def _has_text_column(table: Table, text_column: str) -> bool:
    """Return whether the table has the text column. A column that is given by number is assumed to exist."""
    return text_column.isdecimal() or column_named(text_column, table.header) is not None


def _possible_names(file: Path) -> Iterable[str]:
    """Yield each name by which a table may refer to a file: every tail of its path, with and without the suffix.

    The names are case-folded.
    """
    for path in (file.absolute(), file.absolute().with_name(plain_name(file).stem)):
        parts = [part.casefold() for part in path.parts[1:]]
        yield from ("/".join(parts[start:]) for start in range(len(parts)))
