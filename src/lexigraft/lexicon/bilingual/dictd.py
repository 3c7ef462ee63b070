"""A reader for FreeDict's dictionaries in dictd format: an index of offsets, and a file of entries."""

import re
from binascii import a2b_base64
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from lexigraft.errors import LexigraftError, require
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import single_source
from lexigraft.lexicon.bilingual.dictionary import Dictionary, words_in
from lexigraft.lexicon.languages import short_code

_ENDINGS = (".index", ".dict.dz", ".dict")
_PRONUNCIATION = re.compile(r"\s/[^/]+/(?=\s|,|$)")
_ONE_WORD = re.compile(r"(\w+) /[^/]*/(?: <[^<>]*>)?$")
_PLURAL = re.compile(r"\(pl: \{([^{}]+)\}")
# Lines that are not translations: an example, or a label such as `see:` or `Synonyms:`.
_NO_TRANSLATION = re.compile(r'\n(?: +"| *[^\W\d][\w ]{1,15}: ).*')


def dictd_files(path: Path) -> list[Path]:
    """Return the paths of a dictd dictionary's index and entries file, given either one.

    The files need not exist. The list is empty if `path` has no dictd suffix.
    """
    for ending in _ENDINGS:
        if path.name.endswith(ending):
            index, *entries = (path.with_name(path.name.removesuffix(ending) + each) for each in _ENDINGS)
            return [index, path if path in entries else next(filter(Path.exists, entries), entries[0])]
    return []


def is_dictd(path: Path) -> bool:
    """Return whether `path` is one of a dictd dictionary's two files.

    Other programs also name files `.dict` and `.index`, so both files must exist, unless `path` ends in `.dz`.
    """
    files = dictd_files(path)
    return bool(files) and (path.suffix == ".dz" or all(map(Path.is_file, files)))


def read_dictd(path: Path, dictionary: Dictionary, encoding: str | None) -> None:
    """Add the headwords, translations and plural forms of a dictd dictionary to `dictionary`.

    `path` is either of the two files. The languages are taken from a file name such as `deu-eng`.
    """
    index, entries = dictd_files(path)
    for file in (index, entries):
        require(
            file.is_file(),
            f"{path} is one of a dictionary's two files, and {file.name} is not beside it. Put both in one folder.",
        )
    with single_source(entries) as source:
        content = source.stream.read()
    if languages := re.search(r"(?<![a-z])([a-z]{3})-([a-z]{3})$", index.stem):
        dictionary.reading.language, dictionary.pivot_language = map(short_code, languages.groups())
    places = sorted(set(_entry_spans(index, len(content), encoding)))
    dictionary.reading.counted["entries"] = len(places)
    translations_in = lru_cache(64)(words_in)  # Synonyms follow each other, with the same translations.
    for start, length in places:
        try:
            head, _, body = content[start : start + length].decode(encoding or "utf-8").lstrip("\n").partition("\n")
        except UnicodeDecodeError:
            raise LexigraftError(
                f"{entries} does not match its index, or is not UTF-8 at byte {start:,}. Download both files again."
            ) from None
        simple = _ONE_WORD.match(head)
        headwords = words_in(simple[1] if simple else _PRONUNCIATION.sub("", head))
        if headwords:
            dictionary.add(headwords, translations_in(_NO_TRANSLATION.sub("", f"\n{body}").strip()))
        if headwords and (plural := _PLURAL.search(head)):
            dictionary.forms[plural[1]] = headwords[0]


def _entry_spans(index: Path, size: int, encoding: str | None) -> Iterator[tuple[int, int]]:
    """Yield the byte offset and length of each entry in a dictd index. `size` is the length of the entries file."""
    with single_source(index) as source:
        for number, line in read_lines(source, encoding):
            if line and not line.startswith(("00database", "00-database")):
                try:
                    start, length = map(_decode_base64_int, line.split("\t")[1:3])
                except ValueError:
                    raise LexigraftError(f"{index}, line {number}: expected a word, an offset and a length.") from None
                if start + length > size:
                    raise LexigraftError(
                        f"{index}, line {number}: the entry lies past the dictionary's end. Download both files again."
                    )
                yield start, length


def _decode_base64_int(digits: str) -> int:
    """Decode an integer that a dictd index stores in base 64."""
    return int.from_bytes(a2b_base64(digits.strip().rjust(8, "A"), strict_mode=True))
