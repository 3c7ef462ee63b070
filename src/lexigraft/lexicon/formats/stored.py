"""The plain format that lexigraft writes.

A line gives the version and says whether the lexicon is general. Sections of tab-separated terms follow.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from lexigraft.errors import require
from lexigraft.io.atomic import write_text
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import Source
from lexigraft.io.upgrades import LEXICON
from lexigraft.lexicon.formats.cells import terms_in
from lexigraft.lexicon.formats.labels import add_related
from lexigraft.lexicon.formats.sections import Section, parse_section
from lexigraft.lexicon.lexicon import PARTS_OF_SPEECH, RELATIONS, Lexicon
from lexigraft.lexicon.reading import FileOptions

VERSION_LINE = re.compile(r"#\s*lexigraft[- ]lexicon (\d{1,9})( general)?")
_SOLR_RULE = "# Solr's rule: "


def read_stored(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read a file that `write_lists` wrote into `lexicon`. Each version line begins a part, which may be general."""
    parts, section = [], Section()
    for line, text in read_lines(source, options.encoding):
        if version := VERSION_LINE.match(text):
            LEXICON.check(int(version[1]), source.name)
            parts.append(Lexicon())
            parts[-1].general, section = bool(version[2]), Section()
        elif text.startswith(_SOLR_RULE) and parts:
            parts[-1].solr_rules.append(text.removeprefix(_SOLR_RULE))
        elif begun := parse_section(text, source.name, line):
            section = begun
        elif cells := _split_line(text, section):
            require(parts, f"{source.name}, line {line}: the line `# lexigraft-lexicon` must come first.")
            word, *others = (cell.removeprefix("\\") for cell in cells)
            parts[-1].number(word)
            if others:
                add_related(parts[-1], word, others, *section)
    lexicon.reading.format = "lists"
    lexicon.fill_from_parts(parts)


def _split_line(text: str, section: Section) -> list[str]:
    """Split a line into its headword and the other cells. A comment gives an empty list.

    A line that was added by hand may lack tabs, so it is split at a colon, list separators or spaces.
    """
    if text.lstrip().startswith("#"):
        return []
    if "\t" in text or section.relation == "word":
        return [cell for cell in text.split("\t") if cell.strip()]
    head, *rest = re.split(r":\s+", text.partition(" # ")[0], maxsplit=1)
    if section.relation == "definitions":
        return [head, *rest] if rest else []
    terms = [term for part in (head, *rest) for term in terms_in(part)]
    return terms if len(terms) > 1 else head.split()


def write_lists(lexicon: Lexicon, path: Path) -> None:
    """Write each part of the lexicon to one file in lexigraft's plain format."""
    write_text(path, "".join(f"{line}\n" for part in lexicon.split_parts() for line in _format_lines(part)))


def _format_lines(lexicon: Lexicon) -> Iterator[str]:
    """Yield one lexicon's lines in the plain format: the version line, any Solr rules, and then the sections."""
    sections: dict[str, dict[str, list[str]]] = {}

    def add(section: str, pos: str, weight: float, word: str, other: str) -> None:
        """Append `other` to the line of `word`, in the section for this relation, part of speech and weight."""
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
    used = {each for rows in sections.values() for word, others in rows.items() for each in (word, *others)}
    if alone := [term for term in written if term not in used]:
        sections["terms"] = {term: [] for term in alone}
    yield f"# lexigraft-lexicon {LEXICON.version}{' general' if lexicon.general else ''}"
    yield from (_SOLR_RULE + rule for rule in lexicon.solr_rules)
    for heading, rows in sections.items():
        yield from ["", f"[{heading}]", *("\t".join(map(_escape, [word, *others])) for word, others in rows.items())]


def _escape(word: str) -> str:
    """Prefix a backslash to a word that would otherwise be read as a comment, a heading, a quotation or an escape."""
    return "\\" + word if word.startswith(("#", "[", "\\", '"')) else word
