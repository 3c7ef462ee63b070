"""Opening lexicons by name or from files, each once, and saying what was read."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from lexigraft.console import counted, log, shows_notes
from lexigraft.errors import LexigraftError, require, suggestion
from lexigraft.io.file_options import OPTION_MARK, split_options
from lexigraft.io.fingerprint import digest
from lexigraft.io.sources import PathLike, existing, sources
from lexigraft.io.upgrades import LEXICON_RULES, encoding_under_rules, generality_under_rules, shapes_pass_under_rules
from lexigraft.lexicon.bilingual.dictd import is_dictd
from lexigraft.lexicon.bilingual.dictionary import Dictionary
from lexigraft.lexicon.bilingual.reading import read_dictionary
from lexigraft.lexicon.bilingual.sheets import names_two_languages
from lexigraft.lexicon.bilingual.sides import links_two_languages
from lexigraft.lexicon.cached_wordnet import english_wordnet
from lexigraft.lexicon.coverage import describes_a_language, summary_lines
from lexigraft.lexicon.formats.detection import format_of
from lexigraft.lexicon.formats.lists import read_one_way
from lexigraft.lexicon.framenet import framenet_lexicon
from lexigraft.lexicon.languages import short_code
from lexigraft.lexicon.lexicon import Lexicon, merged
from lexigraft.lexicon.reading import FileOptions, PathOptions, Reading
from lexigraft.lexicon.spaced_lines import Evidence, are_terms
from lexigraft.lexicon.synsets import WordNet, nltk_wordnet, packaged_wordnet
from lexigraft.lexicon.wordnet import broad_lexicon, definition_lexicon, whole_lexicon
from lexigraft.options import build
from lexigraft.resources.catalogue import downloaded, resource_folder

_MYTHES_FOLDERS = ("/usr/share/mythes", "/usr/share/myspell", "/usr/local/share/mythes")
_PLAIN_FORMATS = ("lists", "sheet", "xlsx")


# A study's runs, and a Trainer's modules and callbacks, have a shelf each, and WordNet takes seconds to read.
_named_in_use: WeakValueDictionary[tuple[str, str], Lexicon] = WeakValueDictionary()


class LexiconCache:
    """The lexicons that one command has opened. They are shared, so they must not be changed.

    `formats` says how files with spaces between their words were read, as `terms` or `lists`, under a fingerprint
    of those lines or under the file's name. It grows by what the `evidence` decides. `rules` are those by which
    a stored run read its lexicons, and `defaults` are options for every file.
    """

    def __init__(
        self,
        evidence: Evidence | None = None,
        formats: Mapping[str, str] | None = None,
        rules: int = LEXICON_RULES,
        **defaults: str | None,
    ) -> None:
        self.formats, self.rules = dict(formats or {}), rules
        self._evidence, self._defaults = evidence, defaults
        self._opened: dict[tuple[str, str, bool], Lexicon] = {}
        self._dictionaries: dict[tuple[str, str, str], Dictionary] = {}

    def open_dictionary(self, item: PathLike, language: str, pivot_language: str, encoding: str | None) -> Dictionary:
        key = os.fspath(item), language, pivot_language
        if key not in self._dictionaries:
            require(not is_named(item), f"A dictionary is a file. For {item}, name the wordnet's .tab or .xml file.")
            path, own = split_options(item)
            existing(path)
            options = FileOptions(**vars(self._stated(path, own, encoding)), usual_language=language)
            read = self._dictionaries[key] = read_dictionary(path, options, pivot_language)
            log.info("Dictionary %s (%s): %s.", path, read.reading.format, counted(len(read.entries), "headword"))
            read.reading.warn()
        return self._dictionaries[key]

    def open(self, item: PathLike, language: str, encoding: str | None, one_way: bool = False) -> Lexicon:
        key = os.fspath(item), language, one_way
        if key in self._opened:
            return self._opened[key]
        if is_named(item):
            require(not one_way, f"one_way needs files with a headword and its neighbours on each line, not {item}.")
            lexicon = _named(str(item), language)
        else:
            lexicon = self._file(item, language, encoding, one_way)
        if shows_notes():
            log.info("%s", summary_lines(lexicon))
        lexicon.reading.warn()
        return self._opened.setdefault(key, lexicon)

    def _file(self, item: PathLike, language: str, encoding: str | None, one_way: bool) -> Lexicon:
        lexicon_files([item])
        path, own = split_options(item)
        stated = self._stated(path, own, encoding)
        was_lists = self.formats.get(Path(path).name) == "lists"
        judge = partial(self._are_terms, stated.language or language, was_lists)
        as_before = was_lists or shapes_pass_under_rules(self.rules)
        options = FileOptions(**vars(stated), usual_language=language, are_terms=judge, as_before=as_before)
        names_translations = "translation" in (each.rpartition("=")[2] for each in (stated.columns or "").split(","))
        if stated.format == "dictionary" or names_translations or is_dictd(Path(path).expanduser()):
            raise IsDictionary(path)
        lexicon = _read(path, options, one_way, self.rules)
        if not stated.format and not stated.columns and language != "en" and links_two_languages(lexicon):
            raise IsDictionary(path)
        return lexicon

    def _stated(self, path: str, own: dict[str, str], encoding: str | None) -> PathOptions:
        """Return a file's options: those written after its path, or else the command's."""
        usual = {"encoding": encoding_under_rules(path, encoding, self.rules)}
        return build(PathOptions, usual | self._defaults | own, f"{path}{OPTION_MARK}")

    def _are_terms(self, language: str, was_lists: bool, lines: list[str], name: str) -> bool:
        key = digest(lines)
        if not was_lists and key not in self.formats:
            self.formats[key] = "terms" if are_terms(lines, name, language, self._evidence) else "lists"
        return self.formats.get(key) == "terms"


class IsDictionary(LexigraftError):
    """A bilingual dictionary was given as a lexicon."""

    def __init__(self, path: PathLike) -> None:
        super().__init__(
            f"{path} is a bilingual dictionary, and its translations are no synonyms. Give it to train as "
            "--data.dictionary, or to specialize as --method translate --dictionary."
        )


def lexicon_files(names: Sequence[PathLike]) -> list[Path]:
    """Those of the given lexicons that are files or folders. Any other must be a known name."""
    files = [Path(split_options(name)[0]).expanduser() for name in names if not is_named(name)]
    for file in files:
        if not os.path.exists(file):
            raise LexigraftError(
                f"The lexicon {file!s:.500} is neither a file nor one of {', '.join(_NAMED)}."
                f"{suggestion(str(file), _NAMED)}"
            )
    return files


def is_named(item: PathLike) -> bool:
    return isinstance(item, str) and item.partition(":")[0] in _NAMED


def _named(item: str, language: str) -> Lexicon:
    if (lexicon := _named_in_use.get((item, language))) is not None:
        return lexicon
    name, _, own_language = item.partition(":")
    lexicon = _named_in_use[item, language] = _NAMED[name](own_language or language)
    multilingual = name in ("wordnet", "wordnet-all", "wordnet-close", "mythes")
    lexicon.general, reading = True, lexicon.reading
    reading.name, reading.format = item, name.partition("-")[0]
    reading.language = short_code(own_language or language) if multilingual else "en"
    return lexicon


def _read(path: PathLike, options: FileOptions, one_way: bool = False, rules: int = LEXICON_RULES) -> Lexicon:
    """A file, or those of a folder or an archive. Its general lexicons and the user's own stay apart."""
    reading = Reading(os.fspath(path))
    by_trust: dict[bool, Lexicon] = {}
    for source in sources(path, workbooks=True):
        reading.format, format = format_of(source, options)
        if (
            reading.format in ("sheet", "xlsx")
            and not (options.columns or options.format)
            and names_two_languages(source, options.encoding)
        ):
            raise IsDictionary(path)
        listed = reading.format in ("lists", "sheet")
        require(
            listed or not one_way, f"one_way needs word lists, and {source.name} is in the format {reading.format}."
        )
        read = Lexicon()
        read.reading = reading
        (read_one_way if one_way else format.read)(source, read, options)
        for part in read.apart():
            general = (part.general or format.general) if options.general is None else options.general
            if part is read and reading.format in _PLAIN_FORMATS and not general and options.general is None:
                earlier = generality_under_rules(reading.format, len(part.links.firsts), rules)
                general = describes_a_language(part, options.usual_language) if earlier is None else earlier
            part.general, part.reading = general, reading
            if by_trust.setdefault(general, part) is not part:
                by_trust[general].extend(part)
    parts = [part for part in by_trust.values() if part.keys]
    left_out = "".join(f" Left out: {why} ({each.count:,})." for why, each in reading.skipped.items())
    advice = "Write a headword and its synonyms on each line."
    if "rows that are not accepted" in reading.skipped:
        advice = "Write yes under accept in the rows that you want."
    require(parts, f"{path} lists no terms and links no words. {advice}{left_out}")
    return parts[0] if len(parts) == 1 else merged(parts)


def _wordnet(language: str) -> WordNet:
    return packaged_wordnet() if language in ("en", "eng") else nltk_wordnet(language)


def _from_download(name: str) -> Lexicon:
    require(downloaded(name), f"The lexicon {name} is not in the cache. Run: lexigraft download {name}")
    return _read(resource_folder(name), FileOptions(general=True))


def _mythes(language: str) -> Lexicon:
    files = [file for folder in _MYTHES_FOLDERS for file in sorted(Path(folder).glob(f"th_{language}*.dat"))]
    require(
        files,
        f"No MyThes thesaurus for {language!r} is installed. Install your system's package (such as "
        "mythes-en-us), or pass the path of a th_*.dat file from LibreOffice.",
    )
    return _read(files[0], FileOptions())


_NAMED: dict[str, Callable[[str], Lexicon]] = {
    "wordnet": lambda language: (
        english_wordnet() if short_code(language) == "en" else whole_lexicon(_wordnet(language))
    ),
    "wordnet-all": lambda language: broad_lexicon(_wordnet(language)),
    "wordnet-close": lambda language: broad_lexicon(_wordnet(language), senses=3, similar=True),
    "wordnet-definitions": lambda language: definition_lexicon(senses=3),
    "framenet": lambda language: framenet_lexicon(),
    "ppdb": lambda language: _from_download("ppdb"),
    "usf": lambda language: _from_download("usf"),
    "mythes": _mythes,
}
