"""Opening a bilingual dictionary, whatever its format."""

from pathlib import Path

from lexigraft.errors import require
from lexigraft.io.sources import Source, single_source
from lexigraft.lexicon.bilingual.dictd import is_dictd, read_dictd
from lexigraft.lexicon.bilingual.dictionary import Dictionary
from lexigraft.lexicon.bilingual.published import read_aligned_lmf, read_aligned_table, read_wiktionary
from lexigraft.lexicon.bilingual.sheets import read_sheet
from lexigraft.lexicon.formats.detection import format_of
from lexigraft.lexicon.reading import FileOptions, Reading

_TABLES = ("sheet", "xlsx", "lists", "solr", "openthesaurus", "yaml", "dictionary")


def read_dictionary(name: str, options: FileOptions, pivot_language: str) -> Dictionary:
    path, dictionary = Path(name).expanduser(), Dictionary(Reading(name, "dictd"))
    if is_dictd(path) or path.suffix == ".index":
        read_dictd(path, dictionary, options.encoding)
    else:
        with single_source(path, workbooks=True) as source:
            _read(source, dictionary, options, pivot_language)
    require(dictionary.entries, f"{name} translates no word. Write a word and its translation on each line.")
    return dictionary


def _read(source: Source, dictionary: Dictionary, options: FileOptions, pivot_language: str) -> None:
    format = options.format if options.format in _TABLES else format_of(source, options)[0]
    dictionary.reading.format = "sheet" if format in _TABLES else format
    if format == "omw":
        read_aligned_table(source, dictionary, options)
    elif format == "wn-lmf":
        read_aligned_lmf(source, dictionary, options)
    elif format == "kaikki":
        read_wiktionary(source, dictionary, options, pivot_language)
    else:
        require(
            format in _TABLES, f"{source.name} is in the format {format}, which is for one language. It is a lexicon."
        )
        read_sheet(source, dictionary, options, pivot_language)
