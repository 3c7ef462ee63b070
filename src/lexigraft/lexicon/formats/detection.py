"""The table of lexicon formats, and telling them apart by content."""

from collections.abc import Callable
from typing import NamedTuple

from lexigraft.errors import LexigraftError, require_choice
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.io.lines import head_text
from lexigraft.io.sources import Source, plain_name
from lexigraft.lexicon.formats.dictionaries import OMW_HEAD, is_kaikki, read_kaikki, read_lmf, read_omw
from lexigraft.lexicon.formats.lists import VERSION_LINE
from lexigraft.lexicon.formats.mappings import JSON_HEAD, YAML_HEAD, read_json, read_yaml_mapping
from lexigraft.lexicon.formats.ontologies import MRCONSO_HEAD, OBO_HEAD, RDF_HEAD, read_mrconso, read_obo, read_skos
from lexigraft.lexicon.formats.tables import read_table_or_lists, read_workbook
from lexigraft.lexicon.formats.thesauri import (
    MYTHES_HEAD,
    USF_HEAD,
    is_openthesaurus,
    is_solr,
    read_mythes,
    read_openthesaurus,
    read_ppdb,
    read_solr,
    read_usf,
)
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.reading import FileOptions


class LexiconFormat(NamedTuple):
    """`fits` is given the start of the file as text, and the file. A `general` format describes a whole language."""

    fits: Callable[[str, Source], object]
    read: Callable[[Source, Lexicon, FileOptions], None]
    general: bool = False


def _is_yaml(head: str, source: Source) -> object:
    return source.suffix in (".yaml", ".yml") or YAML_HEAD.search(head[:5000])


# The first that fits is taken. A table and a list are told apart by their reader.
FORMATS = {
    "xlsx": LexiconFormat(lambda head, source: source.head.startswith(b"PK\x03\x04"), read_workbook),
    "lists": LexiconFormat(lambda head, _: VERSION_LINE.match(head), read_table_or_lists),
    "obo": LexiconFormat(lambda head, _: OBO_HEAD.search(head), read_obo),
    "wn-lmf": LexiconFormat(lambda head, _: "<LexicalResource" in head, read_lmf, general=True),
    "skos": LexiconFormat(lambda head, _: RDF_HEAD.search(head), read_skos),
    "mrconso": LexiconFormat(lambda head, _: MRCONSO_HEAD.match(head.lstrip()), read_mrconso),
    "omw": LexiconFormat(lambda head, _: OMW_HEAD.search(head), read_omw, general=True),
    "kaikki": LexiconFormat(lambda head, _: is_kaikki(head), read_kaikki, general=True),
    "json": LexiconFormat(lambda head, _: JSON_HEAD.match(head), read_json),
    "mythes": LexiconFormat(lambda head, _: MYTHES_HEAD.match(head), read_mythes, general=True),
    "ppdb": LexiconFormat(lambda head, _: "|||" in head.lstrip().partition("\n")[0], read_ppdb, general=True),
    "usf": LexiconFormat(lambda head, _: USF_HEAD.search(head[:2000]), read_usf, general=True),
    "yaml": LexiconFormat(_is_yaml, read_yaml_mapping),
    "openthesaurus": LexiconFormat(lambda head, _: is_openthesaurus(head), read_openthesaurus, general=True),
    "solr": LexiconFormat(lambda head, source: is_solr(head, plain_name(source.name).name), read_solr),
    "sheet": LexiconFormat(lambda head, _: not head.lstrip().startswith(("<", "{", "%PDF")), read_table_or_lists),
}


def format_of(source: Source, options: FileOptions) -> str:
    if options.format:
        require_choice("A lexicon's format", options.format, FORMATS)
        return options.format
    head = head_text(source, options.encoding)
    candidates = ("xlsx", "sheet") if options.columns else FORMATS
    for name in candidates:
        if FORMATS[name].fits(head, source):
            return name
    raise LexigraftError(
        f"{source.name} is in no lexicon format that lexigraft knows. Save it as a table with the columns word and "
        f"synonym, or name its format, as in {source.name}{OPTION_MARK}format=lists: {', '.join(FORMATS)}."
    )
