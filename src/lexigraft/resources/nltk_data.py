"""Finding and opening NLTK's WordNet, Open Multilingual Wordnet and FrameNet."""

from functools import cache
from pathlib import Path
from typing import Any

from lexigraft.errors import LexigraftError
from lexigraft.io.locations import cache_folder


def nltk_folder() -> Path:
    """Return the folder in lexigraft's cache that holds NLTK's data."""
    return cache_folder() / "nltk_data"


def find(*packages: str) -> Any | None:
    """Locate the first of these NLTK packages that is installed, zipped or not, or return None.

    lexigraft's cache is searched as well as NLTK's own folders.
    """
    import nltk

    if str(nltk_folder()) not in nltk.data.path:
        nltk.data.path.insert(0, str(nltk_folder()))
    for package in packages:
        for name in (f"{package}/", f"{package}.zip/{Path(package).name}/"):
            try:
                return nltk.data.find(name)
            except (LookupError, OSError):
                continue
    return None


def _require_package(download: str, *packages: str) -> Any:
    """Locate the first of these NLTK packages that is installed, or raise an error that names the `download` to run."""
    found = find(*packages)
    if found is None:
        raise LexigraftError(
            f"NLTK's {Path(packages[0]).name} was not found. Run: lexigraft download {download}. (NLTK also "
            "refuses files that are group-writable or hard-linked, as conda's are; a private copy loads.)"
        )
    return found


@cache
def wordnet_reader(multilingual: bool = False) -> Any:
    """Return NLTK's reader for WordNet 3.0, with the Open Multilingual Wordnet added if `multilingual`."""
    from nltk.corpus.reader import CorpusReader, WordNetCorpusReader

    class WordNet30(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Skip NLTK's mapping between WordNet versions, which takes seconds.

            Open Multilingual Wordnet refers to version 3.0, so there is nothing to map.
            """

    root = _require_package("wordnet", "corpora/wordnet")
    others = CorpusReader(root, [])  # With no reader of other languages, NLTK warns.
    if multilingual:
        found = _require_package("omw", "corpora/omw-2.0", "corpora/omw-1.4")
        others = CorpusReader(found, r".*/wn-data-.*\.tab", encoding="utf8")
    reader = WordNet30(root, others)
    if multilingual:
        reader.add_omw()
    return reader


@cache
def framenet_reader() -> Any:
    """Return NLTK's reader for FrameNet 1.7."""
    from nltk.corpus.reader import FramenetCorpusReader

    return FramenetCorpusReader(_require_package("framenet", "corpora/framenet_v17"), r".*\.xml")
