"""The entry point for reading a bilingual dictionary in any supported format."""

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
    """Read the bilingual dictionary at the path `name`, detecting its format. Raise an error if it is empty."""
    path, dictionary = Path(name).expanduser(), Dictionary(Reading(name, "dictd"))
    if is_dictd(path) or path.suffix == ".index":
        read_dictd(path, dictionary, options.encoding)
    else:
        with single_source(path, workbooks=True) as source:
            _read_source(source, dictionary, options, pivot_language)
    require(dictionary.entries, f"{name} has no translations. Write a word and its translation on each line.")
    return dictionary


def _read_source(source: Source, dictionary: Dictionary, options: FileOptions, pivot_language: str) -> None:
    """Detect the source's format and read it into `dictionary`. Raise an error for a monolingual format."""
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
            format in _TABLES,
            f"{source.name} is in the format {format}, which has no translations. Give it as a lexicon instead.",
        )
        read_sheet(source, dictionary, options, pivot_language)
