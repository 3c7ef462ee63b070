"""Opening lexicons by name or from files, with a cache so that each is read and reported only once."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from lexigraft.console import log, pluralize, shows_notes
from lexigraft.errors import LexigraftError, did_you_mean, require
from lexigraft.io.file_options import OPTION_MARK, split_options
from lexigraft.io.fingerprint import digest
from lexigraft.io.sources import PathLike, existing, sources
from lexigraft.io.upgrades import LEXICON_RULES, encoding_under_rules, generality_under_rules, skips_shape_checks
from lexigraft.lexicon.bilingual.dictd import is_dictd
from lexigraft.lexicon.bilingual.dictionary import Dictionary
from lexigraft.lexicon.bilingual.reading import read_dictionary
from lexigraft.lexicon.bilingual.sheets import names_two_languages
from lexigraft.lexicon.bilingual.sides import links_two_languages
from lexigraft.lexicon.cached_wordnet import english_wordnet
from lexigraft.lexicon.coverage import is_general_thesaurus, summary_lines
from lexigraft.lexicon.formats.detection import format_of
from lexigraft.lexicon.formats.lists import read_one_way
from lexigraft.lexicon.framenet import framenet_lexicon
from lexigraft.lexicon.languages import short_code
from lexigraft.lexicon.lexicon import Lexicon, merge_lexicons
from lexigraft.lexicon.reading import FileOptions, PathOptions, Reading
from lexigraft.lexicon.spaced_lines import Evidence, are_terms
from lexigraft.lexicon.synsets import WordNet, nltk_wordnet, packaged_wordnet
from lexigraft.lexicon.wordnet import broad_lexicon, definition_lexicon, whole_lexicon
from lexigraft.options import build
from lexigraft.resources.catalogue import downloaded_files, resource_folder

_MYTHES_FOLDERS = ("/usr/share/mythes", "/usr/share/myspell", "/usr/local/share/mythes")
_PLAIN_FORMATS = ("lists", "sheet", "xlsx")


# Built-in lexicons are shared between caches, because WordNet takes seconds to read, and each of a study's runs and
# each of a Trainer's modules and callbacks has its own cache.
_loaded_builtins: WeakValueDictionary[tuple[str, str], Lexicon] = WeakValueDictionary()


class LexiconCache:
    """A cache of the lexicons that one command has opened. They are shared, so callers must not modify them.

    A line of space-separated words may be one term, or a headword and its synonyms. `formats` records which was chosen
    for each file, as `terms` or `lists`, keyed by a digest of those lines or by the file's name. `evidence` checks such
    lines against the text when a new file needs that choice. `rules` is the version of the reading rules, which is
    older for a run stored by an earlier release. `defaults` are options for every file.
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
        """Return the bilingual dictionary in the file `item`. Read it and log its size only the first time."""
        key = os.fspath(item), language, pivot_language
        if key not in self._dictionaries:
            require(
                not is_named(item),
                f"The dictionary must be a file, not the name {item}. Give the wordnet's .tab or .xml file.",
            )
            path, own = split_options(item)
            existing(path)
            options = FileOptions(**vars(self._path_options(path, own, encoding)), usual_language=language)
            read = self._dictionaries[key] = read_dictionary(path, options, pivot_language)
            log.info("Dictionary %s (%s): %s.", path, read.reading.format, pluralize(len(read.entries), "headword"))
            read.reading.warn()
        return self._dictionaries[key]

    def open(self, item: PathLike, language: str, encoding: str | None, one_way: bool = False) -> Lexicon:
        """Return the lexicon for a built-in name or a path. Read it and log a summary only the first time.

        With `one_way`, a headword is linked to the words on its line, but they are not linked back to it.
        """
        key = os.fspath(item), language, one_way
        if key in self._opened:
            return self._opened[key]
        if is_named(item):
            require(not one_way, f"one_way needs files with a headword and its neighbours on each line, not {item}.")
            lexicon = _load_builtin(str(item), language)
        else:
            lexicon = self._read_file(item, language, encoding, one_way)
        if shows_notes():
            log.info("%s", summary_lines(lexicon))
        lexicon.reading.warn()
        return self._opened.setdefault(key, lexicon)

    def _read_file(self, item: PathLike, language: str, encoding: str | None, one_way: bool) -> Lexicon:
        """Read a lexicon from a path, which may end in options. Raise `IsDictionary` if the file is bilingual."""
        lexicon_files([item])
        path, own = split_options(item)
        stated = self._path_options(path, own, encoding)
        was_lists = self.formats.get(Path(path).name) == "lists"
        judge = partial(self._are_terms, stated.language or language, was_lists)
        legacy_rules = was_lists or skips_shape_checks(self.rules)
        options = FileOptions(**vars(stated), usual_language=language, are_terms=judge, legacy_rules=legacy_rules)
        names_translations = "translation" in (each.rpartition("=")[2] for each in (stated.columns or "").split(","))
        if stated.format == "dictionary" or names_translations or is_dictd(Path(path).expanduser()):
            raise IsDictionary(path)
        lexicon = _read_lexicon(path, options, one_way, self.rules)
        if not stated.format and not stated.columns and language != "en" and links_two_languages(lexicon):
            raise IsDictionary(path)
        return lexicon

    def _path_options(self, path: str, own: dict[str, str], encoding: str | None) -> PathOptions:
        """Merge the options written after a file's path (`own`) over the command's defaults and encoding."""
        usual = {"encoding": encoding_under_rules(path, encoding, self.rules)}
        return build(PathOptions, usual | self._defaults | own, f"{path}{OPTION_MARK}")

    def _are_terms(self, language: str, was_lists: bool, lines: list[str], name: str) -> bool:
        """Return whether each line of space-separated words is one term, and record a new decision in `formats`.

        `was_lists` means that a stored run read the file `name` as word lists, so no new decision is made.
        """
        key = digest(lines)
        if not was_lists and key not in self.formats:
            self.formats[key] = "terms" if are_terms(lines, name, language, self._evidence) else "lists"
        return self.formats.get(key) == "terms"


class IsDictionary(LexigraftError):
    """The error raised when a bilingual dictionary is given as a lexicon."""

    def __init__(self, path: PathLike) -> None:
        super().__init__(
            f"{path} is a bilingual dictionary, so it cannot be used as a lexicon. Give it to train as "
            "--data.dictionary, or to specialize as --method translate --dictionary."
        )


def lexicon_files(names: Sequence[PathLike]) -> list[Path]:
    """Return the paths of the given lexicons, leaving out built-in names. Raise an error if a path is missing."""
    files = [Path(split_options(name)[0]).expanduser() for name in names if not is_named(name)]
    for file in files:
        if not os.path.exists(file):
            raise LexigraftError(
                f"The lexicon {file!s:.500} is neither a file nor one of {', '.join(_BUILTIN_LEXICONS)}."
                f"{did_you_mean(str(file), _BUILTIN_LEXICONS)}"
            )
    return files


def is_named(item: PathLike) -> bool:
    """Return whether `item` names a built-in lexicon, such as `wordnet` or `wordnet:fr`, rather than a file."""
    return isinstance(item, str) and item.partition(":")[0] in _BUILTIN_LEXICONS


def _load_builtin(item: str, language: str) -> Lexicon:
    """Load a built-in lexicon such as `wordnet` or `wordnet:fr`, reusing it if it is still in memory."""
    if (lexicon := _loaded_builtins.get((item, language))) is not None:
        return lexicon
    name, _, own_language = item.partition(":")
    lexicon = _loaded_builtins[item, language] = _BUILTIN_LEXICONS[name](own_language or language)
    multilingual = name in ("wordnet", "wordnet-all", "wordnet-close", "mythes")
    lexicon.general, reading = True, lexicon.reading
    reading.name, reading.format = item, name.partition("-")[0]
    reading.language = short_code(own_language or language) if multilingual else "en"
    return lexicon


def _read_lexicon(path: PathLike, options: FileOptions, one_way: bool = False, rules: int = LEXICON_RULES) -> Lexicon:
    """Read a lexicon from a file, or from all files in a folder or an archive.

    General lexicons and the user's own are kept as separate parts of the result. Raise `IsDictionary` for a bilingual
    table, and an error if no terms were found.
    """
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
            listed or not one_way,
            f"one_way needs word lists, and {source.name} is in the format {reading.format}. "
            "Turn one_way off to use it.",
        )
        read = Lexicon()
        read.reading = reading
        (read_one_way if one_way else format.read)(source, read, options)
        for part in read.split_parts():
            general = (part.general or format.general) if options.general is None else options.general
            if part is read and reading.format in _PLAIN_FORMATS and not general and options.general is None:
                earlier = generality_under_rules(reading.format, len(part.links.firsts), rules)
                general = is_general_thesaurus(part, options.usual_language) if earlier is None else earlier
            part.general, part.reading = general, reading
            if by_trust.setdefault(general, part) is not part:
                by_trust[general].extend(part)
    parts = [part for part in by_trust.values() if part.keys]
    left_out = "".join(f" Left out: {why} ({each.count:,})." for why, each in reading.skipped.items())
    advice = "Write a headword and its synonyms on each line."
    if "rows that are not accepted" in reading.skipped:
        advice = "Write yes under accept in the rows that you want."
    require(parts, f"{path} lists no terms and links no words. {advice}{left_out}")
    return parts[0] if len(parts) == 1 else merge_lexicons(parts)


def _load_wordnet(language: str) -> WordNet:
    """Load the packaged WordNet for English, or NLTK's Open Multilingual Wordnet for another language."""
    return packaged_wordnet() if language in ("en", "eng") else nltk_wordnet(language)


def _read_download(name: str) -> Lexicon:
    """Read a general lexicon that `lexigraft download` has fetched. Raise an error if it is missing."""
    require(downloaded_files(name), f"The lexicon {name} is not in the cache. Run: lexigraft download {name}")
    return _read_lexicon(resource_folder(name), FileOptions(general=True))


def _read_installed_mythes(language: str) -> Lexicon:
    """Read the MyThes thesaurus that the system has installed for a language. Raise an error if there is none."""
    files = [file for folder in _MYTHES_FOLDERS for file in sorted(Path(folder).glob(f"th_{language}*.dat"))]
    require(
        files,
        f"No MyThes thesaurus for {language!r} is installed. Install your system's package (such as "
        "mythes-en-us), or pass the path of a th_*.dat file from LibreOffice.",
    )
    return _read_lexicon(files[0], FileOptions())


_BUILTIN_LEXICONS: dict[str, Callable[[str], Lexicon]] = {
    "wordnet": lambda language: (
        english_wordnet() if short_code(language) == "en" else whole_lexicon(_load_wordnet(language))
    ),
    "wordnet-all": lambda language: broad_lexicon(_load_wordnet(language)),
    "wordnet-close": lambda language: broad_lexicon(_load_wordnet(language), senses=3, similar=True),
    "wordnet-definitions": lambda language: definition_lexicon(senses=3),
    "framenet": lambda language: framenet_lexicon(),
    "ppdb": lambda language: _read_download("ppdb"),
    "usf": lambda language: _read_download("usf"),
    "mythes": _read_installed_mythes,
}
