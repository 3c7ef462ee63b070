"""Lexicons by name or from files, alone or merged."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from weakref import WeakValueDictionary

from lexigraft.errors import LexigraftError, require, suggestion
from lexigraft.io.atomic import check_writable
from lexigraft.io.lines import head_text
from lexigraft.io.sources import PathLike, Source, sources
from lexigraft.lexicon.formats import published
from lexigraft.lexicon.formats.lists import read_lists, read_one_way, write_lists
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.synsets import WordNet, nltk_wordnet, packaged_wordnet
from lexigraft.lexicon.wordnet import broad_lexicon, definition_lexicon, synonym_lexicon
from lexigraft.resources.catalogue import downloaded, resource_folder

LexiconInput = PathLike | Lexicon | Sequence[PathLike | Lexicon]

_MYTHES_FOLDERS = ("/usr/share/mythes", "/usr/share/myspell", "/usr/local/share/mythes")


# Training and evaluation ask for the same names, and building WordNet takes a second.
_in_use: WeakValueDictionary[tuple[str, str], Lexicon] = WeakValueDictionary()


def load_lexicon(given: LexiconInput = "wordnet", *, language: str = "en", encoding: str | None = None) -> Lexicon:
    """Load lexicons and merge them.

    Args:
        given: Files, folders or names: wordnet, wordnet-all, wordnet-close, wordnet-definitions, framenet,
            ppdb, usf or mythes. A name may end in a language, as in `wordnet:fr`.
        language: The language of names that give none.
        encoding: The encoding of files that are not UTF-8.
    """
    return open_lexicon(given, language, encoding) | Lexicon()


def open_lexicon(given: LexiconInput, language: str, encoding: str | None, one_way: bool = False) -> Lexicon:
    """Like `load_lexicon`, but the result may be shared, so it must not be changed."""
    items = _items(given)
    if one_way:
        return _read_one_way(items, encoding)
    if len(items) == 1 and not isinstance(items[0], Lexicon):
        return _load(items[0], language, encoding)
    merged = Lexicon()
    for item in items:
        merged.update(item if isinstance(item, Lexicon) else _load(item, language, encoding))
    return merged


def _read_one_way(items: list[PathLike | Lexicon], encoding: str | None) -> Lexicon:
    lexicon = Lexicon()
    needs = "one_way needs files with a headword and its neighbours on each line"
    for item in items:
        if isinstance(item, Lexicon) or _is_name(item):
            raise LexigraftError(f"{needs}, not {item}.")
        for source in sources(item):
            format = _format_of(head_text(source, encoding))
            require(format == "lists", f"{needs}, and {source.name} is in the format {format}.")
            read_one_way(source, lexicon, encoding)
    return lexicon


def save_lexicon(lexicon: Lexicon, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a lexicon in the plain format."""
    write_lists(lexicon, check_writable(path, overwrite))


def lexicon_files(names: Sequence[str]) -> list[Path]:
    """Those of the given lexicons that are files or folders. Any other must be a known name."""
    files = [Path(name).expanduser() for name in names if not _is_name(name)]
    for file in files:
        if not file.exists():
            raise LexigraftError(
                f"The lexicon {file} is neither a file nor one of {', '.join(_NAMED)}.{suggestion(str(file), _NAMED)}"
            )
    return files


def _items(given: LexiconInput) -> list[PathLike | Lexicon]:
    items = [given] if isinstance(given, str | os.PathLike | Lexicon) else list(given)
    require(items, "No lexicon was given.")
    return items


def _is_name(item: PathLike) -> bool:
    return isinstance(item, str) and item.partition(":")[0] in _NAMED


def _load(item: PathLike, language: str, encoding: str | None) -> Lexicon:
    if _is_name(item):
        name, _, own_language = str(item).partition(":")
        key = name, own_language or language
        if (lexicon := _in_use.get(key)) is None:
            lexicon = _in_use[key] = _NAMED[name](key[1])
        return lexicon
    if isinstance(item, str):
        lexicon_files([item])
    return _read(item, encoding)


def _read(path: PathLike, encoding: str | None = None) -> Lexicon:
    lexicon = Lexicon()
    for source in sources(path):
        _, read = FORMATS[_format_of(head_text(source, encoding))]
        read(source, lexicon, encoding)
    require(len(lexicon), f"{path} links no words. Write a headword and its synonyms on each line.")
    return lexicon


def _format_of(head: str) -> str:
    return next(name for name, (fits, _) in FORMATS.items() if fits(head))


FORMATS: dict[str, tuple[Callable[[str], object], Callable[[Source, Lexicon, str | None], None]]] = {
    "mythes": (published.MYTHES_HEAD.match, published.read_mythes),
    "ppdb": (lambda head: "|||" in head.lstrip().partition("\n")[0], published.read_ppdb),
    "usf": (lambda head: published.USF_HEAD.search(head[:2000]), published.read_usf),
    "lists": (lambda head: True, read_lists),
}


def _wordnet(language: str) -> WordNet:
    return packaged_wordnet() if language in ("en", "eng") else nltk_wordnet(language)


def _from_download(name: str) -> Lexicon:
    require(downloaded(name), f"The lexicon {name} is not in the cache. Run: lexigraft download {name}")
    return _read(resource_folder(name))


def _mythes(language: str) -> Lexicon:
    files = [file for folder in _MYTHES_FOLDERS for file in sorted(Path(folder).glob(f"th_{language}*.dat"))]
    require(
        files,
        f"No MyThes thesaurus for {language!r} is installed. Install your system's package (such as "
        "mythes-en-us), or pass the path of a th_*.dat file from LibreOffice.",
    )
    return _read(files[0])


_NAMED: dict[str, Callable[[str], Lexicon]] = {
    "wordnet": lambda language: synonym_lexicon(_wordnet(language)),
    "wordnet-all": lambda language: broad_lexicon(_wordnet(language)),
    "wordnet-close": lambda language: broad_lexicon(_wordnet(language), senses=3, similar=True),
    "wordnet-definitions": lambda language: definition_lexicon(senses=3),
    "framenet": lambda language: published.framenet_lexicon(),
    "ppdb": lambda language: _from_download("ppdb"),
    "usf": lambda language: _from_download("usf"),
    "mythes": _mythes,
}
