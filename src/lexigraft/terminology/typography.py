"""Evidence from a text's headings, brackets and slashes, which tokenising discards."""

import re
from collections import Counter

from lexigraft.corpus.corpus import Corpus
from lexigraft.terminology.abbreviations import definitions_in
from lexigraft.text.function_words import stop_words

_WITH_A_SLASH = re.compile(r"(?<![\w.-])[\w.-]*+(?:[/\\][\w.-]*+)++")
_TWO_NAMES = re.compile(r"([^\W\d_][^\W_]+)/([^\W\d_][^\W_]+)")
_PATH = re.compile(r"^/|/$|[\\._]|/.*/")


class Typography:
    """The abbreviations, headings and slashes in a corpus's original text. All are empty if it stores no documents.

    Attributes:
        definitions: How often each long form and its abbreviation are given together.
        headings: The distinct headings.
        slashed: How often a slash joins an acronym with another name, as in `HIV/AIDS`.
        in_paths: How often each word, in lower case, is a part of a path or follows a backslash.
    """

    def __init__(self, corpus: Corpus, language: str) -> None:
        """Scan the stored passages for headings and, outside code, for abbreviations and words joined by slashes."""
        self.definitions, self.slashed = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        self.headings: set[str] = set()
        self.in_paths = Counter[str]()
        stop = stop_words(language)
        if corpus.facts.documents is None:
            return
        for passage in corpus.documents.passages():
            if passage.place.section:
                self.headings.add(passage.place.section)
            if not passage.is_code:
                self.definitions.update((each.long, each.short) for each in definitions_in(passage.text, stop))
                if "/" in passage.text or "\\" in passage.text:
                    self._read_slashes(passage.text)

    def _read_slashes(self, text: str) -> None:
        """Count the text's words that are parts of paths, and its pairs of names such as `HIV/AIDS`."""
        for chunk in (chunk for chunk in text.split() if "/" in chunk or "\\" in chunk):
            for found in _WITH_A_SLASH.findall(chunk):
                if _PATH.search(found := found.rstrip(".")):
                    self.in_paths.update(re.split(r"[/\\]", found.lower()))
                elif (names := _TWO_NAMES.fullmatch(found)) and any(map(str.isupper, names.groups())):
                    self.slashed[names[1], names[2]] += 1
