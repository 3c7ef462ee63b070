"""Lexicons by name or from files, alone or merged."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Literal
from weakref import WeakValueDictionary

from lexigraft.errors import EncodingError, LexigraftError, require, require_choice, suggestion
from lexigraft.io.atomic import check_writable
from lexigraft.io.file_options import OPTION_MARK, split_options
from lexigraft.io.fingerprint import digest, files_digest
from lexigraft.io.sources import PathLike, sources
from lexigraft.lexicon.formats.detection import FORMATS, format_of
from lexigraft.lexicon.formats.lists import read_one_way, write_lists
from lexigraft.lexicon.formats.solr_writer import write_solr
from lexigraft.lexicon.framenet import framenet_lexicon
from lexigraft.lexicon.languages import short_code
from lexigraft.lexicon.lexicon import Lexicon, merged
from lexigraft.lexicon.reading import FileOptions
from lexigraft.lexicon.synsets import WordNet, nltk_wordnet, packaged_definitions, packaged_wordnet
from lexigraft.lexicon.wordnet import broad_lexicon, definition_lexicon, whole_lexicon
from lexigraft.options import build
from lexigraft.resources.catalogue import downloaded, resource_folder

LexiconInput = PathLike | Lexicon | Sequence[PathLike | Lexicon]

_MYTHES_FOLDERS = ("/usr/share/mythes", "/usr/share/myspell", "/usr/local/share/mythes")
# Nobody writes a plain list this long for one field.
_LINKS_OF_A_GENERAL_LIST = 50_000

# A run checks its lexicons, trains with them and evaluates with them, and reads each once.
_in_use: WeakValueDictionary[str, Lexicon] = WeakValueDictionary()


def load_lexicon(
    given: LexiconInput = "wordnet",
    *,
    language: str = "en",
    encoding: str | None = None,
    format: str | None = None,
    columns: str | None = None,
) -> Lexicon:
    """Load lexicons and merge them.

    Args:
        given: Files, folders or names: wordnet, wordnet-all, wordnet-close, wordnet-definitions, framenet,
            ppdb, usf or mythes. A name may end in a language, as in `wordnet:fr`, and a file in options of its
            own, as in `terms.csv::encoding=cp1252`.
        language: The language of names that give none, and the one to read from a file that has several.
        encoding: The encoding of files that are not UTF-8.
        format: The files' format, where their content does not tell.
        columns: What a table's columns hold: `word,synonym,-,antonym`, or `Heading=word,Heading=synonym`.
    """
    return merged(open_each(given, language, encoding, format=format, columns=columns))


def save_lexicon(
    lexicon: Lexicon, path: PathLike, *, overwrite: bool = False, format: Literal["lists", "solr"] = "lists"
) -> None:
    """Write a lexicon in the plain format, or its synonyms in Solr's."""
    writers = {"lists": write_lists, "solr": write_solr}
    require_choice("format", format, writers)
    writers[format](lexicon, check_writable(path, overwrite))


def open_each(
    given: LexiconInput, language: str, encoding: str | None, one_way: bool = False, **defaults: str | None
) -> list[Lexicon]:
    """Each lexicon by itself. They may be shared, so they must not be changed."""
    items = [given] if isinstance(given, str | os.PathLike | Lexicon) else list(given)
    require(items, "No lexicon was given.")
    lexicons = []
    for item in items:
        is_file = not (isinstance(item, Lexicon) or is_named(item))
        require(
            is_file or not one_way, f"one_way needs files with a headword and its neighbours on each line, not {item}."
        )
        if isinstance(item, Lexicon):
            require(item.keys, "The lexicon given is empty.")
            lexicons.append(item)
            continue
        name, own = split_options(item) if is_file else (str(item), {})
        options = build(FileOptions, {"language": language, **defaults, **own}, f"{name}{OPTION_MARK}")
        key = digest(name, asdict(options), encoding, one_way, is_file and files_digest(lexicon_files([item])))
        if (lexicon := _in_use.get(key)) is None:
            lexicon = _in_use[key] = _read_file(name, options, encoding, one_way) if is_file else _named(name, language)
            lexicon.reading.name = name
            lexicon.reading.warn()
        lexicons.append(lexicon)
    return lexicons


def joined_lexicon(lexicons: Sequence[Lexicon]) -> Lexicon:
    """Merged, without copying a single one."""
    return lexicons[0] if len(lexicons) == 1 else merged(lexicons)


def lexicon_files(names: Sequence[PathLike]) -> list[Path]:
    """Those of the given lexicons that are files or folders. Any other must be a known name."""
    files = [Path(split_options(name)[0]).expanduser() for name in names if not is_named(name)]
    for file in files:
        if not file.exists():
            raise LexigraftError(
                f"The lexicon {file} is neither a file nor one of {', '.join(_NAMED)}.{suggestion(str(file), _NAMED)}"
            )
    return files


def is_named(item: PathLike) -> bool:
    return isinstance(item, str) and item.partition(":")[0] in _NAMED


def _named(item: str, language: str) -> Lexicon:
    name, _, own_language = item.partition(":")
    lexicon = _NAMED[name](own_language or language)
    lexicon.general, lexicon.reading.format = True, name.partition("-")[0]
    multilingual = name in ("wordnet", "wordnet-all", "wordnet-close", "mythes")
    lexicon.reading.language = short_code(own_language or language) if multilingual else "en"
    return lexicon


def _read_file(path: str, options: FileOptions, not_utf8: str | None, one_way: bool) -> Lexicon:
    """One `encoding` serves all files of a command, so it is not forced on a lexicon that is UTF-8."""
    try:
        return _read(path, options, one_way)
    except EncodingError as error:
        if options.encoding or not not_utf8:
            raise LexigraftError(f"{error} For this file alone, write {path}{OPTION_MARK}encoding=cp1252.") from None
    return _read(path, replace(options, encoding=not_utf8), one_way)


def _read(path: PathLike, options: FileOptions, one_way: bool = False) -> Lexicon:
    lexicon = Lexicon()
    for source in sources(path, workbooks=True):
        format = lexicon.reading.format = format_of(source, options)
        if one_way:
            require(
                format in ("lists", "sheet"), f"one_way needs word lists, and {source.name} is in the format {format}."
            )
            read_one_way(source, lexicon, options)
        else:
            FORMATS[format].read(source, lexicon, options)
        lexicon.general |= FORMATS[format].general
    lexicon.general |= lexicon.reading.format == "lists" and len(lexicon.links.firsts) > _LINKS_OF_A_GENERAL_LIST
    if options.general is not None:
        lexicon.general = options.general
    left_out = "".join(f" Left out: {why} ({each.count:,})." for why, each in lexicon.reading.skipped.items())
    require(
        len(lexicon) or lexicon.definitions or any(lexicon.lemmas.values()),
        f"{path} links no words. Write a headword and its synonyms on each line.{left_out}",
    )
    return lexicon


def _wordnet(language: str) -> WordNet:
    return packaged_wordnet() if language in ("en", "eng") else nltk_wordnet(language)


def _from_download(name: str) -> Lexicon:
    require(downloaded(name), f"The lexicon {name} is not in the cache. Run: lexigraft download {name}")
    return _read(resource_folder(name), FileOptions())


def _mythes(language: str) -> Lexicon:
    files = [file for folder in _MYTHES_FOLDERS for file in sorted(Path(folder).glob(f"th_{language}*.dat"))]
    require(
        files,
        f"No MyThes thesaurus for {language!r} is installed. Install your system's package (such as "
        "mythes-en-us), or pass the path of a th_*.dat file from LibreOffice.",
    )
    return _read(files[0], FileOptions())


_NAMED: dict[str, Callable[[str], Lexicon]] = {
    "wordnet": lambda language: whole_lexicon(
        _wordnet(language), packaged_definitions() if short_code(language) == "en" else ()
    ),
    "wordnet-all": lambda language: broad_lexicon(_wordnet(language)),
    "wordnet-close": lambda language: broad_lexicon(_wordnet(language), senses=3, similar=True),
    "wordnet-definitions": lambda language: definition_lexicon(senses=3),
    "framenet": lambda language: framenet_lexicon(),
    "ppdb": lambda language: _from_download("ppdb"),
    "usf": lambda language: _from_download("usf"),
    "mythes": _mythes,
}
