"""The table of lexicon formats, and the detection of a file's format from its suffix and first lines."""

import re
from collections.abc import Callable
from typing import NamedTuple

from lexigraft.errors import LexigraftError, require_choice
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.io.lines import head_text
from lexigraft.io.rows import parse_number
from lexigraft.io.sources import Source, plain_name
from lexigraft.io.tables import refuse_binary_table
from lexigraft.io.workbooks import is_workbook
from lexigraft.lexicon.formats.cells import without_stress
from lexigraft.lexicon.formats.dictionaries import OMW_LINE, is_kaikki, read_kaikki, read_lmf, read_omw
from lexigraft.lexicon.formats.lists import TABLE_SUFFIXES, read_glossary, read_workbook
from lexigraft.lexicon.formats.mappings import JSON_HEAD, YAML_HEAD, YAML_LINE, read_json, read_yaml_mapping
from lexigraft.lexicon.formats.ontologies import MRCONSO_HEAD, OBO_HEAD, RDF_HEAD, read_mrconso, read_obo, read_skos
from lexigraft.lexicon.formats.solr import NOTICE, is_solr, read_solr
from lexigraft.lexicon.formats.stored import VERSION_LINE, read_stored
from lexigraft.lexicon.formats.thesauri import (
    MYTHES_HEAD,
    USF_HEAD,
    is_openthesaurus,
    read_mythes,
    read_openthesaurus,
    read_ppdb,
    read_usf,
)
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.reading import FileOptions

# A file that begins like this is markup, JSON, PDF or a dictd dictionary, and not a glossary.
_NO_GLOSSARY = ("<", "{", "%PDF", "00-database", "00database")

# These formats have no header or markup to confirm them, so their terms are checked after reading.
_LOOSE_FORMATS = ("solr", "lists", "terms")
_SYNTAX = re.compile(r"""[={}\\`]|</?\w+[ >]|://|^[\[(]?['"].*['"][\])]?[;.]?$|^"[^"]*$|[;:]$|\w\(['"\d]{2}""")
_BARE_SYNTAX = re.compile(r"[{}()\[\];=]+|=>|/[*/]+|\*+/")
_SAMPLE = 2000
# The share of links that may hold syntax. Real synonym files have almost none, and programs have a fifth or far more.
_MOST_CODE = 0.2

Reader = Callable[[Source, Lexicon, FileOptions], None]


class _FileHead(NamedTuple):
    """The beginning of a file, as text and as non-blank lines."""

    source: Source
    text: str
    lines: list[str]

    def most_lines_match(self, pattern: re.Pattern[str], share: float = 0.5) -> bool:
        """Return whether over `share` of the lines, not counting comments, contain a match of `pattern`."""
        lines = [line for line in self.lines if not line.startswith("#")]
        return sum(bool(pattern.search(line)) for line in lines) > share * len(lines)

    @property
    def is_table(self) -> bool:
        """Return whether the file's suffix is `.csv` or `.tsv`."""
        return self.source.suffix in TABLE_SUFFIXES


class LexiconFormat(NamedTuple):
    """A lexicon format: a test of a file's beginning, and a reader. A `general` format describes a whole language."""

    fits: Callable[[_FileHead], object]
    read: Reader
    general: bool = False


def _is_yaml(start: _FileHead) -> object:
    """Return a true value if the file has a YAML suffix, or is not a table and nearly all its lines look like YAML."""
    shaped = not start.is_table and YAML_HEAD.search(start.text[:5000]) and start.most_lines_match(YAML_LINE, 0.9)
    return start.source.suffix in (".yaml", ".yml") or shaped


def _is_solr(start: _FileHead) -> bool:
    """Return whether the file looks like Solr's synonym rules.

    A `.csv` or `.tsv` file qualifies only if most lines have an arrow, or a comma is escaped.
    """
    possible = not start.is_table or start.most_lines_match(re.compile("=>")) or "\\," in start.text
    return possible and is_solr(start.lines, plain_name(start.source.name).name)


# The first format that matches is used. `read_glossary` itself distinguishes a sheet, word lists and a term list.
FORMATS = {
    "xlsx": LexiconFormat(lambda start: is_workbook(start.source), read_workbook),
    "obo": LexiconFormat(lambda start: OBO_HEAD.search(start.text), read_obo),
    "wn-lmf": LexiconFormat(lambda start: re.match(r"\s*<(?s:.*)LexicalResource", start.text), read_lmf, general=True),
    "skos": LexiconFormat(lambda start: RDF_HEAD.match(start.text), read_skos),
    "mrconso": LexiconFormat(lambda start: start.most_lines_match(MRCONSO_HEAD), read_mrconso),
    "omw": LexiconFormat(lambda start: start.most_lines_match(OMW_LINE), read_omw, general=True),
    "kaikki": LexiconFormat(lambda start: is_kaikki(start.text), read_kaikki, general=True),
    "json": LexiconFormat(lambda start: JSON_HEAD.match(start.text), read_json),
    "mythes": LexiconFormat(lambda start: MYTHES_HEAD.match(start.text), read_mythes, general=True),
    "ppdb": LexiconFormat(lambda start: start.most_lines_match(re.compile(r"\] \|\|\| ")), read_ppdb, general=True),
    "usf": LexiconFormat(lambda start: USF_HEAD.search(start.text[:2000]), read_usf, general=True),
    "yaml": LexiconFormat(_is_yaml, read_yaml_mapping),
    "openthesaurus": LexiconFormat(lambda start: is_openthesaurus(start.lines), read_openthesaurus, general=True),
    "solr": LexiconFormat(_is_solr, read_solr),
    "sheet": LexiconFormat(lambda start: not start.text.lstrip().startswith(_NO_GLOSSARY), read_glossary),
    "lists": LexiconFormat(lambda start: False, read_glossary),
    "terms": LexiconFormat(lambda start: False, read_glossary),
}


def format_of(source: Source, options: FileOptions) -> tuple[str, LexiconFormat]:
    """Return the name and the `LexiconFormat` of a file, as stated in `options` or else detected from its content."""
    refuse_binary_table(source)
    text = head_text(source, options.encoding)
    if VERSION_LINE.match(text):
        return "lists", FORMATS["lists"]._replace(read=read_stored)
    if options.format:
        require_choice("A lexicon's format", options.format, FORMATS)
        name = "xlsx" if options.format in ("sheet", "lists", "terms") and is_workbook(source) else options.format
        return name, _with_cleanup(FORMATS[name], is_guess=False)
    if text.startswith(NOTICE):
        return "solr", _with_cleanup(FORMATS["solr"], is_guess=False)
    start = _FileHead(source, text, [line for line in text.split("\n") if line.strip()])
    for name in ("xlsx", "sheet") if options.columns else FORMATS:
        if FORMATS[name].fits(start):
            return name, _with_cleanup(FORMATS[name], is_guess=not options.legacy_rules)
    raise _unknown_format(source.name)


def _with_cleanup(format: LexiconFormat, is_guess: bool) -> LexiconFormat:
    """Wrap a format's reader so that it also removes stress marks and, with `is_guess`, rejects terms that are code."""

    def read(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
        """Read the file into `lexicon`, check that a guessed format gave real words, and remove stress marks."""
        format.read(source, lexicon, options)
        if is_guess and lexicon.reading.format in _LOOSE_FORMATS:
            _check_words(lexicon, source.name)
        if without_stress(terms := "\n".join(lexicon.written)) != terms:
            lexicon.respell(without_stress)

    return format._replace(read=read)


def _check_words(lexicon: Lexicon, name: str) -> None:
    """Raise an error if many of the lexicon's terms are code, markup or numbers.

    Nearly any text can be split at commas or spaces, so a successful read does not show that a file is a lexicon.
    """
    links, written = lexicon.links, lexicon.written
    links = links.where(slice(None, None, len(links.firsts) // _SAMPLE + 1))
    pairs = [(written[first], written[second]) for first, second in zip(links.firsts, links.seconds)]
    sample = pairs or [(term,) for term in written[:: len(written) // _SAMPLE + 1]]
    code = [next(filter(_is_code, terms)) for terms in sample if any(map(_is_code, terms))]
    numbers = [terms[0] for terms in sample if None not in map(parse_number, terms)]
    # A single odd term is not enough to reject a short list.
    if len(code) > max(_MOST_CODE * len(sample), len(sample) > 1) or 2 * len(numbers) > len(sample):
        shown = ", ".join(repr(term[:30]) for term in list(dict.fromkeys(code + numbers))[:3])
        raise _unknown_format(name, f": it would give terms that are not words, such as {shown}")


def _is_code(term: str) -> bool:
    """Return whether a term looks like a piece of code or markup. Symbols such as `->` or `:)` may be real terms."""
    unbalanced = term.count("(") != term.count(")") or term.count("[") != term.count("]")
    return bool(_BARE_SYNTAX.fullmatch(term) or (any(map(str.isalnum, term)) and (unbalanced or _SYNTAX.search(term))))


def _unknown_format(name: str, reason: str = "") -> LexigraftError:
    """Build the error for a file whose lexicon format was not recognised."""
    return LexigraftError(
        f"{name} is in no lexicon format that lexigraft knows{reason}. Save it as a table with the columns word and "
        f"synonym, or name its format, as in {name}{OPTION_MARK}format=lists: {', '.join(FORMATS)}."
    )
