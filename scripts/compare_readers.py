"""Read a folder with lexigraft and with other programs, and list its files by the share of words lost and gained.

    python scripts/compare_readers.py FOLDER [--cache FOLDER] [--sample 100] [--worst 5] [--formats web pdf]

The other programs are in `reference_readers/`. Texts are compared as bags of words, so a word that is split or glued
is both lost and gained. In scripts without spaces each character counts as a word, so a stray space there is not seen.
A file that lexigraft refuses is wholly lost. To measure another release, put its `src` on PYTHONPATH.
"""

import argparse
import hashlib
import importlib
import json
import pkgutil
import random
import shutil
import tempfile
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import reference_readers
import regex
from reference_readers import Reference

import lexigraft
from lexigraft.errors import LexigraftError

FLOOR = 0.02
WORDS_SHOWN = 8

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
_LETTER = r"[\p{L}\p{M}\p{N}]"
_WORD = regex.compile(rf"[{_LETTER}--{_UNSPACED}]+|{_LETTER}", regex.VERSION1)
# Soft hyphens and marks of direction are not printed, and part no words. A space of no width does part them.
_UNPRINTED = regex.compile(r"[\p{Default_Ignorable_Code_Point}--\u200b]", regex.VERSION1)


class Difference(NamedTuple):
    """What lexigraft lost of a file's `expected` words of prose, and what it gained among the words that it `read`."""

    path: Path
    lost: Counter[str]
    gained: Counter[str]
    expected: int
    read: int

    @property
    def lost_share(self) -> float:
        return self.lost.total() / max(1, self.expected)

    @property
    def junk_share(self) -> float:
        return self.gained.total() / max(1, self.read)

    @property
    def worse_share(self) -> float:
        return max(self.lost_share, self.junk_share)


def words(text: str) -> Counter[str]:
    """Count a text's words, whatever their case and their Unicode form."""
    return Counter(_WORD.findall(unicodedata.normalize("NFKC", _UNPRINTED.sub("", text)).casefold()))


def difference(path: Path, text: str, reference: Reference) -> Difference:
    """Compare the text that lexigraft read with the reference."""
    found, prose = words(text), words(reference.prose)
    return Difference(path, prose - found, found - prose - words(reference.allowed), prose.total(), found.total())


def lexigraft_texts(paths: list[Path]) -> dict[Path, str]:
    """Prepare the files as one corpus, and return the text that it keeps of each."""
    texts = defaultdict(list)
    with tempfile.TemporaryDirectory() as work:
        for number, path in enumerate(paths):  # A file may hold many documents, which its own folder then names.
            (folder := Path(work, "files", str(number))).mkdir(parents=True)
            shutil.copyfile(path, folder / path.name)
        try:
            corpus = lexigraft.prepare(
                Path(work, "files"),
                Path(work, "corpus"),
                language="en",
                skip_unreadable=True,
                min_count=1,
                min_sentence_length=1,
            )
        except LexigraftError as error:
            print(f"lexigraft refused all the files: {error}")
        else:
            for document in corpus.documents:
                texts[paths[int(document.columns["folder"].partition("/")[0])]].append(document.text)
    return {path: "\n".join(texts[path]) for path in paths}


def reference_of(path: Path, reader: ModuleType, cache: Path | None) -> Reference:
    """Read a file with the other program. A cached reading serves until the file or the reader's module changes."""
    if cache is None:
        return reader.read(path)
    key = hashlib.sha256(Path(reader.__file__).read_bytes() + path.read_bytes()).hexdigest()
    stored = cache / f"{key}{path.suffix}.json"
    if not stored.exists():
        cache.mkdir(parents=True, exist_ok=True)
        stored.write_text(json.dumps(reader.read(path)))
    return Reference(*json.loads(stored.read_text()))


def references_of(paths: list[Path], reader: ModuleType, cache: Path | None) -> dict[Path, Reference]:
    """Read the files with the other program, and name those that it cannot read."""
    references = {}
    for path in paths:
        try:
            references[path] = reference_of(path, reader, cache)
        except Exception as error:  # Each program fails in its own way.
            print(f"Left out, as the other program cannot read it: {path} ({str(error)[:200]!r})")
    return references


def report(name: str, differences: list[Difference], worst: int) -> None:
    """Print a format's share of files within the floor, and its worst files."""
    within = sum(each.worse_share < FLOOR for each in differences)
    lost = sum(each.lost.total() for each in differences) / max(1, sum(each.expected for each in differences))
    junk = sum(each.gained.total() for each in differences) / max(1, sum(each.read for each in differences))
    print(
        f"{name}: {within} of {len(differences)} files ({within / len(differences):.1%}) have under {FLOOR:.0%} lost "
        f"and under {FLOOR:.0%} junk. Of all words, {lost:.2%} are lost and {junk:.2%} are junk."
    )
    for each in sorted(differences, key=lambda each: -each.worse_share)[:worst]:
        print(f"  lost {each.lost_share:6.1%}  junk {each.junk_share:6.1%}  of {each.expected:,} words  {each.path}")
        for label, counts in (("lost", each.lost), ("gained", each.gained)):
            if counts:
                print(f"      {label}:", ", ".join(f"{word} {n}" for word, n in counts.most_common(WORDS_SHOWN)))


def main() -> None:
    formats = [module.name for module in pkgutil.iter_modules(reference_readers.__path__)]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the other programs' readings")
    parser.add_argument("--sample", type=int, help="compare at most this many files of each format")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the sample")
    parser.add_argument("--worst", type=int, default=5, help="list this many files of each format")
    parser.add_argument("--formats", nargs="+", choices=formats, default=formats)
    options = parser.parse_args()
    files = sorted(path for path in options.folder.rglob("*") if path.is_file())
    for name in options.formats:
        reader = importlib.import_module(f"reference_readers.{name}")
        paths = [path for path in files if path.name.lower().endswith(reader.SUFFIXES)]
        if options.sample and len(paths) > options.sample:
            paths = sorted(random.Random(options.seed).sample(paths, options.sample))
        if references := references_of(paths, reader, options.cache):
            texts = lexigraft_texts(list(references))
            report(name, [difference(path, texts[path], references[path]) for path in references], options.worst)


if __name__ == "__main__":
    main()
