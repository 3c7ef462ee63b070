"""A headword and its neighbours on each line, under optional section headings.

Pair tables without a header and the word lists of Faruqui et al. (2015) are cases of it.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import write_text
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import Source
from lexigraft.io.tables import Record, parse_number, split_cells
from lexigraft.io.upgrades import LEXICON
from lexigraft.lexicon.formats.labels import (
    OTHER_HEADINGS,
    POS_LABELS,
    UNCERTAIN_HEADINGS,
    add_related,
    plain_heading,
    relation_of,
    role_of,
)
from lexigraft.lexicon.formats.sheets import HEADER_ROWS, IN_CELL, terms_in
from lexigraft.lexicon.lexicon import PARTS_OF_SPEECH, RELATIONS, Lexicon, PartOfSpeech
from lexigraft.lexicon.reading import FileOptions, Reading
from lexigraft.text.function_words import FUNCTION_WORDS
from lexigraft.text.tokenizer import lexicon_key

VERSION_LINE = re.compile(r"#\s*lexigraft[- ]lexicon (\d{1,9})( general)?")

_SECTION = re.compile(r"\[\s*([a-z]+)(?:\s+([a-z]+))?(?:\s+(\d+(?:\.\d+)?(?:e[-+]\d\d?)?))?\s*\][\s,;]*")
_COMMENT = re.compile(r"(?:^\"?|\s)#(?:\s.*)?$|^\"?#.*")
_AFTER_HEADWORD = re.compile(r":\s+|\s+(?:=|->|<->)\s+")
_SEPARATORS = {"\t": "\t", ";": ";", ",": r",(?!\d)|(?<!\d),", "|": r"\|", ":": r":(?!\s)"}
_CODE = re.compile(r"[+-]?[\d.,:/-]*\d[\d.,:/-]*(e[-+]?\d+)?|[A-Za-z]+[:_-]\d{3,}|[A-Za-z]{1,2}\d{5,}|https?://.*")
_SAMPLE = 200


class _Entry(NamedTuple):
    line: int
    cells: list[str]
    section: str = "synonyms"
    pos: PartOfSpeech = "any"
    weight: float = 1.0


def has_sections(lines: list[tuple[int, str]]) -> bool:
    return any(VERSION_LINE.match(text) or _SECTION.fullmatch(text.strip().lower()) for _, text in lines[:HEADER_ROWS])


def read_lists(lines: list[tuple[int, str]], lexicon: Lexicon, name: str, certain: bool) -> None:
    """Unless the format is `certain`, what looks like another kind of table is refused."""
    version = VERSION_LINE.match(lines[0][1]) if lines else None
    if version:
        LEXICON.check(int(version[1]), name)
        lexicon.general = bool(version[2])
    entries = _entries(lines, lexicon.reading, name, stored=bool(version))
    if version:
        for _, (word, *others), *kind in entries:
            add_related(lexicon, word, others, *kind)  # type: ignore[arg-type]
    else:
        _add_entries(entries, lexicon, name, certain)


def read_rows(rows: Iterable[Record], lexicon: Lexicon, name: str, certain: bool) -> None:
    """The same, for the rows of a workbook."""
    _add_entries((_Entry(*row) for row in rows), lexicon, name, certain)


def read_one_way(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """A word list as the script of Faruqui et al. (2015) reads it, which their figures depend on."""
    rows = (line.split() for _, line in read_lines(source, options.encoding))
    lexicon.one_way = True
    for word, others in {lexicon_key(words[0]): words[1:] for words in rows if words}.items():
        lexicon.add(word, others)


def write_lists(lexicon: Lexicon, path: Path) -> None:
    sections: dict[str, dict[str, list[str]]] = {}

    def add(section: str, pos: str, weight: float, word: str, other: str) -> None:
        heading = [section, "" if pos == "any" else pos, "" if weight == 1 else f"{weight:.6g}"]
        sections.setdefault(" ".join(filter(None, heading)), {}).setdefault(word, []).append(other)

    written = lexicon.written
    for first, second, relation, pos, weight in zip(*(column.tolist() for column in lexicon.links)):
        add(RELATIONS[relation], PARTS_OF_SPEECH[pos], weight, written[first], written[second])
    for pos, lemmas in lexicon.lemmas.items():
        for form, own in lemmas.items():
            for lemma in sorted(own):
                add("forms", pos, 1, written[lexicon.number(lemma)], written[lexicon.number(form)])
    for term, text, weight in lexicon.definitions:
        add("definitions", "any", weight, written[term], text)
    lines = [f"# lexigraft-lexicon {LEXICON.version}{' general' if lexicon.general else ''}"]
    for heading, rows in sections.items():
        lines += ["", f"[{heading}]", *("\t".join(map(_escaped, [word, *others])) for word, others in rows.items())]
    write_text(path, "\n".join(lines) + "\n")


def _escaped(word: str) -> str:
    return "\\" + word if word.startswith(("#", "[", "\\", '"')) else word


def _entries(lines: list[tuple[int, str]], reading: Reading, name: str, stored: bool) -> Iterator[_Entry]:
    separator = _usual_separator([text for _, text in lines[: 5 * _SAMPLE] if text.strip()[:1] not in "#["])
    kind: tuple[Any, ...] = ()
    for line, text in lines:
        if not (stored and "\t" in text and text[0] != "#") and "#" in text:
            text = _COMMENT.sub("", text)
        if text.lstrip().startswith("[") and (heading := _SECTION.fullmatch(text.strip().lower())):
            kind = _section(heading, f"{name}, line {line}")
        elif kind[:1] == ("definitions",) and text.strip():
            cells = text.split("\t") if "\t" in text else _AFTER_HEADWORD.split(text, 1)
            require(len(cells) > 1, f"{name}, line {line}: expected a term, a tab and its definition.")
            yield _Entry(line, [cell.removeprefix("\\") for cell in cells], *kind)
        elif text.strip():
            cells = text.split("\t") if stored and "\t" in text else _cells(text, separator, stored)
            if separator and len(cells) > 1 and separator not in text and cells == text.split():
                reading.skip("lines that lack the file's separator, and were split at spaces", f"line {line}")
            if any(cells):
                yield _Entry(line, [cell.removeprefix("\\") for cell in cells], *kind)


def _section(heading: re.Match[str], where: str) -> tuple[str, PartOfSpeech, float]:
    section, pos = role_of(heading[1]), POS_LABELS.get(heading[2] or "any")
    if not (section and pos and (relation_of(section) or section in ("forms", "definitions"))):
        raise LexigraftError(
            f"{where}: {heading[0]} is no section. Use [synonyms], [antonyms], [broader], [related], [definitions] "
            "or [forms], with noun, verb, adjective or adverb after the name if you wish."
        )
    return section, pos, float(heading[3] or 1)


def _usual_separator(lines: list[str]) -> str | None:
    """The one that at least half of the lines hold."""
    held = {each: sum(bool(re.search(pattern, line)) for line in lines) for each, pattern in _SEPARATORS.items()}
    best = max(held, key=held.__getitem__)
    return best if 2 * held[best] >= max(1, len(lines)) else None


def _cells(text: str, usual: str | None, flat: bool) -> list[str]:
    separator = "\t" if "\t" in text.strip() else usual if usual and usual in text else None
    if separator is None and not (IN_CELL.search(text) or _AFTER_HEADWORD.search(text)):
        return next(csv.reader([text.strip()], delimiter=" ", skipinitialspace=True)) if '"' in text else text.split()
    head, *rest = split_cells(text, separator or "\0") or [""]
    heads = _AFTER_HEADWORD.split(head) if not rest or separator != "\t" else [head]
    if separator != "\t":
        heads = [term for each in heads for term in terms_in(each)] or [""]
    return [*heads, *([term for cell in rest for term in terms_in(cell)] if flat else rest)]


def _add_entries(entries: Iterator[_Entry], lexicon: Lexicon, name: str, certain: bool) -> None:
    sample = list(islice(entries, _SAMPLE))
    margin = min((at for each in sample for at, cell in enumerate(each.cells) if cell), default=0)
    rows = [each.cells[margin:] for each in sample if each.section != "definitions"]
    labelled = _has_labels(rows)
    if not certain and (reason := _other_shape(rows, labelled)):
        raise LexigraftError(
            f"{name} is not read as a list of headwords and their synonyms, since {reason}. Name its columns, as in "
            f"{name}{OPTION_MARK}columns=word,synonym (or Heading=word,Heading=synonym), or its format, as in "
            f"{name}{OPTION_MARK}format=lists."
        )
    word = ""
    for entry in chain(sample, entries):
        lexicon.reading.counted["rows"] += 1
        first, *cells = entry.cells[margin * (not any(entry.cells[:margin])) :]
        # Of cells that were merged down a column, only the first holds the word.
        word = first or word
        require(word, f"{name}, line {entry.line}: the row has no headword.")
        if entry.section == "definitions":
            add_related(lexicon, word, cells, "definitions", weight=entry.weight)
        elif labelled and len(cells) > 1:
            _add_labelled(word, cells, entry, lexicon, name)
        elif others := [term for cell in cells for term in terms_in(cell)]:
            add_related(lexicon, word, others, entry.section, entry.pos, entry.weight)
        else:
            lexicon.number(word)
            lexicon.reading.skip("rows with one term only", f"line {entry.line}", expected=len(sample) == _SAMPLE)


def _is_label(cell: str) -> bool:
    return parse_number(cell) is not None or cell.lower() in POS_LABELS or _is_relation(cell)


def _is_relation(cell: str) -> bool:
    """Only a relation's own name counts here, since `parent` or `same` may well be a word of the list."""
    name = cell.lower().removesuffix("s")
    return (name.endswith("nym") and bool(relation_of(name))) or name in (
        "syn",
        "ant",
        "broader",
        "narrower",
        "related",
    )


def _has_labels(rows: list[list[str]]) -> bool:
    """Whether this is a table of pairs, in which further columns give a relation, a class or a weight."""
    wide = [row for row in rows if len(row) > 2]
    labelled = sum(sum(map(_is_label, row[1:])) >= len(row) - 2 for row in wide)
    return 2 * labelled > len(wide) and max(map(len, wide)) <= 5


def _add_labelled(word: str, cells: list[str], entry: _Entry, lexicon: Lexicon, name: str) -> None:
    if _is_label(cells[0]) and not _is_label(cells[1]):
        cells = [cells[1], cells[0], *cells[2:]]
    labels = [label.lower() for label in cells[1:] if label]
    weights = [number for label in labels if (number := parse_number(label)) is not None]
    require(len(weights) < 2, f"{name}, line {entry.line}: two numbers could be the weight. Quote a decimal comma.")
    if not all(map(_is_label, labels)):
        why = "rows left out, as their label is neither a relation, a part of speech nor a number"
        lexicon.reading.skip(why, f"line {entry.line}")
    elif weights and weights[0] <= 0:
        lexicon.reading.skip("rows with a weight of 0 or less", f"line {entry.line}", expected=True)
    else:
        relation = next((relation_of(label) for label in labels if _is_relation(label)), entry.section)
        pos = next((POS_LABELS[label] for label in labels if label in POS_LABELS), entry.pos)
        add_related(lexicon, word, terms_in(cells[0]), relation, pos, weights[0] if weights else entry.weight)


def _other_shape(rows: list[list[str]], labelled: bool) -> str | None:
    """Why these rows are not words and their synonyms, if they are not."""
    rows = [row for row in rows if len(row) > 1]
    if not rows:
        return None
    names = list(map(plain_heading, rows[0]))
    headings = [name for name in names if role_of(name) or name in UNCERTAIN_HEADINGS | OTHER_HEADINGS]
    is_table = len(rows) > 1 and max(map(len, rows)) == len(rows[0])
    if not labelled and (2 * len(headings) > len(names) or (is_table and {"id", "word", "term"} & set(headings))):
        return f"its first row ({', '.join(rows[0])[:80]}) looks like a header that names no word and link columns"
    if 3 * sum(any(len(term.split()) > 9 for cell in row for term in terms_in(cell)) for row in rows) > len(rows):
        return "its cells hold sentences"
    cells = [cell for row in rows for cell in row]
    stops = sum(len(row) > 3 and row[-1][-1:] in (".", "!", "?") for row in rows)
    if 2 * stops > len(rows) or (len(cells) > 20 and 5 * sum(cell in FUNCTION_WORDS for cell in cells) > len(cells)):
        return "it looks like running text"
    if labelled and 2 * sum(sum(parse_number(cell) is not None for cell in row[1:]) > 2 for row in rows) > len(rows):
        return "its rows hold vectors"
    for place in range(1 if labelled else min(12, max(map(len, rows)))):
        column = [row[place] for row in rows if place < len(row) and row[place]]
        if 2 * sum(bool(_CODE.fullmatch(cell)) for cell in column) > len(rows):
            return f"its column {place + 1} holds numbers or ids"
        if place > 1 and len(column) == len(rows) and 3 * len(set(column)) <= len(column):
            return f"its column {place + 1} repeats a few values, as categories do"
    return None
