"""A reader for bilingual dictionaries in tables, which have two columns or one column for each language."""

import re

from lexigraft.io.sources import Source, sources
from lexigraft.io.tables import INDEX, Header, Rows, Table, TableKind, normalize_heading, read_tables
from lexigraft.lexicon.bilingual.dictionary import Dictionary, words_in
from lexigraft.lexicon.coverage import english_share
from lexigraft.lexicon.formats.cells import printed_list
from lexigraft.lexicon.languages import language_named
from lexigraft.lexicon.reading import FileOptions

_HEADWORDS = re.compile(r"(head ?)?words?|terms?|lemma|entry|source|lexeme|wort|mot|слово")
_TRANSLATIONS = re.compile(r"translations?|gloss(es)?|meanings?|target|ubersetzung|traduction|перевод")
_ASIDES = re.compile(r"pos|part of speech|notes?|comments?|examples?|gender|frequency|ipa|pronunciation|category")
_MOSTLY_ENGLISH = 0.5


def _heading_language(heading: str) -> str | None:
    """Return the code of the language that a heading of one or two words names, or None."""
    words = normalize_heading(heading).split()
    return next(filter(None, map(language_named, words)), None) if len(words) < 3 else None


def _heading_languages(cells: list[str]) -> set[str]:
    """Return the codes of the languages that the cells name, ignoring cells of up to three characters."""
    return {language for cell in cells if len(cell) > 3 and (language := _heading_language(cell))}


def _judge_header(cells: list[str], below: Rows) -> Header:
    """Rate how likely a row is to be a dictionary's header, given the rows below it.

    Headings name languages, headwords or translations. A single short code such as `de` is not enough, since it is also
    a word.
    """
    named = [cell for cell in cells if _heading_language(cell) or _HEADWORDS.fullmatch(normalize_heading(cell))]
    named += [cell for cell in cells if _TRANSLATIONS.fullmatch(normalize_heading(cell))]
    if len(_heading_languages(named)) > 1 and not any(map(_heading_languages, below)):
        return Header.SURE
    sure = len(named) > 1 or _heading_languages(named)
    return Header.LIKELY if sure and len(cells) > 1 else Header.NO


_KIND = TableKind("word,translation", ("word", "translation"), _judge_header, separators="\t;,|=: ")


def names_two_languages(source: Source, encoding: str | None) -> bool:
    """Return whether a table's headings show a bilingual dictionary.

    They do if each names a different language, or if the second of two is `translation`.
    """
    again = sources(source.file, workbooks=True)  # A source's stream can be read only once.
    same = next(each for each in again if each.name == source.name)
    names = [name for table in read_tables(same, _KIND, None, encoding) for name in table.names if name]
    return len(set(filter(None, map(language_named, names)))) == len(names) > 1 or names[1:] == ["translation"]


def read_sheet(source: Source, dictionary: Dictionary, options: FileOptions, pivot_language: str) -> None:
    """Add the headwords and translations in each row of a file's tables to `dictionary`."""
    for table in read_tables(source, _KIND, options.columns, options.encoding):
        own, other = table.named_in_order(2, 2) or _guess_columns(table, options, pivot_language)
        if table.header and max(own, other) < len(table.header):
            dictionary.reading.language, dictionary.pivot_language = (
                _heading_language(table.header[column]) for column in (own, other)
            )
        for row in table:
            head, meaning = ("".join(row.cells[column : column + 1]) for column in (own, other))
            # A line break separates translations, but in a headword it is only wrapping.
            headwords, translations = _split_cell(head.replace("\n", " ")), _split_cell(meaning)
            dictionary.reading.counted["rows"] += 1
            dictionary.add(headwords, translations)
            if not (headwords and translations):
                dictionary.reading.skip("rows with no word or short phrase on one side", f"line {row.line}")


def _split_cell(cell: str) -> list[str]:
    """Split a cell into words and short phrases. The cell may hold a printed list, such as `['a', 'b']`."""
    return words_in("\n".join(printed_list(cell) or [cell]))


def _guess_columns(table: Table, options: FileOptions, pivot_language: str) -> tuple[int, int]:
    """Guess the indices of the headword column and of the translation column, and return them in that order.

    Two columns with no helpful headings are taken from left to right. A later check swaps them if that is wrong.
    """
    width = max(map(len, table.sample), default=0)
    skipped = {*table.matching(INDEX), *table.matching(_ASIDES)}
    columns = [at for at in range(width) if at not in skipped and _holds_words(table.column(at))]
    if len(columns) < 2:
        table.refuse("a dictionary needs a column of words and one of their translations")
    languages = dict(enumerate(map(_heading_language, table.header)))
    other = table.one(
        "the translations",
        [at for at in columns if languages.get(at) == pivot_language],
        table.matching(_TRANSLATIONS, columns),
        columns[1:] if len(columns) == 2 else [],
        [at for at in columns if english_share(table.column(at)) > _MOSTLY_ENGLISH] or columns,
    )
    rest = [at for at in columns if at != other]
    in_own_language = [at for at in rest if languages.get(at) == (options.language or options.usual_language)]
    return table.one("the headwords", in_own_language, table.matching(_HEADWORDS, rest), rest), other


def _holds_words(cells: list[str]) -> bool:
    """Return whether a column holds varied words, rather than numbers or a few repeated labels."""
    filled = [cell for cell in cells if any(map(str.isalpha, cell))]
    return 4 * len(filled) > len(cells) and 5 * len(set(filled)) > min(len(filled), 100)
