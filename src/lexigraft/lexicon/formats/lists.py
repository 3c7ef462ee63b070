"""The plain lexicon format: a headword and its neighbours on each line, under optional section headings.

Pair tables and the word lists of Faruqui et al. (2015) are cases of it.
"""

import re
from pathlib import Path

from lexigraft.console import Tally
from lexigraft.errors import LexigraftError
from lexigraft.io.atomic import write_text
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import Source
from lexigraft.io.tables import parse_number, read_table
from lexigraft.io.versions import check_version
from lexigraft.lexicon.lexicon import PARTS_OF_SPEECH, RELATIONS, Lexicon, PartOfSpeech, Relation

FORMAT_VERSION = 1

_VERSION = re.compile(r"#\s*lexigraft[- ]lexicon (\d{1,9})")
_SECTION = re.compile(r"\[\s*([a-z]+)(?:\s+([a-z]+))?\s*\]")
_INNER_SEPARATOR = re.compile(r"[,;:]\s+|\s+(?:=>?|->)\s+")
_HEADING = re.compile(
    r"((head)?words?|terms?|lemmas?|source|target|cue|synonyms?|antonyms?|neighbou?rs?|relation|type|label|"
    r"pos|score|weight|w)[ _]?[\dab]?"
)
_RELATION_LABELS: dict[str, Relation] = {
    label: relation for relation in RELATIONS for label in (relation, relation[:-1], relation[:3])
}
_POS_LABELS: dict[str, PartOfSpeech] = {
    **{pos: pos for pos in PARTS_OF_SPEECH}, "n": "noun", "v": "verb", "a": "adjective", "adj": "adjective",
    "r": "adverb", "adv": "adverb",
}  # fmt: skip


def read_lists(source: Source, lexicon: Lexicon, encoding: str | None) -> None:
    rows = list(read_table(source, encoding, fits=lambda cells: len(cells) > 1 and cells[0][:1] not in "#["))
    native = bool(rows and _VERSION.match(" ".join(rows[0].cells)))
    section, pos = "synonyms", "any"
    entries: list[tuple[int, list[str], str, str]] = []
    for line, cells in rows:
        text = " ".join(cells).lower()
        if version := _VERSION.match(text):
            check_version(int(version[1]), FORMAT_VERSION, source.name)
        elif heading := _SECTION.fullmatch(text):
            section, pos = (
                _RELATION_LABELS.get(heading[1], heading[1]),
                _POS_LABELS.get(heading[2] or "any", ""),
            )
            if section not in (*RELATIONS, "forms") or not pos:
                raise LexigraftError(
                    f"{source.name}, line {line}: {text} is no section. Use [synonyms], [antonyms] or [forms], "
                    "with noun, verb, adjective or adverb after the name if you wish."
                )
        elif not text.startswith("#"):
            words = [word.removeprefix("\\") for cell in cells for word in _INNER_SEPARATOR.split(cell) if word]
            entries.append((line, words, section, pos))
    columns: list[str] = []
    if not native:
        entries, columns = _without_header(entries)
    if not native and _has_labels([words for _, words, _, _ in entries], columns):
        _add_labelled(entries, lexicon, source.name)
        return
    for _, words, section, pos in entries:
        if section == "forms":
            lexicon.add_forms(words[0], words[1:], pos)  # type: ignore[arg-type]
        elif words:
            # A sheet's column headed "antonym" holds antonyms.
            kinds = [_RELATION_LABELS.get(name.rstrip(" _0123456789"), section) for name in columns]
            for place, word in enumerate(words[1:], 1):
                kind = kinds[min(place, len(kinds) - 1)] if len(set(kinds[1:])) == 1 else section
                lexicon.add(words[0], [word], kind, pos)  # type: ignore[arg-type]


def write_lists(lexicon: Lexicon, path: Path) -> None:
    lines = [f"# lexigraft-lexicon {FORMAT_VERSION}"]
    for pos in PARTS_OF_SPEECH:
        tables = {
            relation: {word: [other for other in others if other > word] for word, others in links[pos].items()}
            for relation, links in lexicon.links.items()
        }
        forms: dict[str, list[str]] = {}
        for form, lemmas in lexicon.lemmas[pos].items():
            for lemma in lemmas:
                forms.setdefault(lemma, []).append(form)
        for section, table in [*tables.items(), ("forms", forms)]:
            rows = [
                "\t".join(map(_escaped, [word, *sorted(others)])) for word, others in sorted(table.items()) if others
            ]
            if rows:
                lines += ["", f"[{section}]" if pos == "any" else f"[{section} {pos}]", *rows]
    write_text(path, "\n".join(lines) + "\n")


def _escaped(word: str) -> str:
    return "\\" + word if word.startswith(("#", "[", "\\", '"')) else word


def _without_header(entries: list[tuple[int, list[str], str, str]]) -> tuple[list, list[str]]:
    """The rows below a sheet's title and header, and the header's names."""
    for place, (_, words, _, _) in enumerate(entries[:5]):
        if len(words) > 1:
            names = [word.lower() for word in words]
            if all(map(_HEADING.fullmatch, names)):
                return entries[place + 1 :], names
            break
    return entries, []


def _is_label(cell: str) -> bool:
    return cell.lower() in _RELATION_LABELS or cell.lower() in _POS_LABELS or parse_number(cell) is not None


def _has_labels(rows: list[list[str]], columns: list[str]) -> bool:
    """Whether this is a table of pairs, in which further columns give a relation, a class or a score."""
    if len(columns) > 2 and {"relation", "type", "label", "pos", "score", "weight"} & set(columns):
        return True
    wide = [row for row in rows if len(row) > 2]
    labelled = sum(sum(map(_is_label, row[1:])) >= len(row) - 2 for row in wide)
    return 2 * labelled > len(wide) and 2 * len(wide) >= len(rows) and max(map(len, wide)) <= 5


def _add_labelled(entries: list[tuple[int, list[str], str, str]], lexicon: Lexicon, name: str) -> None:
    unknown = Tally("rows left out, as their label is neither synonym, antonym, a part of speech nor a number")
    for line, words, section, pos in entries:
        if len(words) > 2 and not _is_label(words[2]) and _is_label(words[1]):
            words = [words[0], words[2], words[1], *words[3:]]
        labels = [label.lower() for label in words[2:]]
        if not all(map(_is_label, labels)):
            unknown.add(f"line {line}")
        elif len(words) > 1:
            relation = next((_RELATION_LABELS[label] for label in labels if label in _RELATION_LABELS), section)
            word_class = next((_POS_LABELS[label] for label in labels if label in _POS_LABELS), pos)
            lexicon.add(words[0], [words[1]], relation, word_class)  # type: ignore[arg-type]
    unknown.warn(name)


def read_one_way(source: Source, lexicon: Lexicon, encoding: str | None) -> None:
    """A word list as the script of Faruqui et al. (2015) reads it, which their figures depend on."""
    for _, line in read_lines(source, encoding):
        if words := line.split():
            lexicon.replace_synonyms(words[0], words[1:])
