"""What a text's headings, brackets and slashes show, which its tokens do not."""

import re
from collections import Counter

from lexigraft.corpus.corpus import Corpus
from lexigraft.terminology.abbreviations import definitions_in
from lexigraft.text.function_words import stop_words

_WITH_A_SLASH = re.compile(r"(?<![\w.-])[\w.-]*+(?:[/\\][\w.-]*+)++")
_TWO_NAMES = re.compile(r"([^\W\d_][^\W_]+)/([^\W\d_][^\W_]+)")
_PATH = re.compile(r"^/|/$|[\\._]|/.*/")


class Typography:
    """The result of one pass over a corpus's prose as it was written. All is empty if the corpus keeps no documents.

    Attributes:
        definitions: How often each long form and its abbreviation are given together.
        headings: The distinct headings.
        slashed: How often a slash joins an acronym with another name, as in `HIV/AIDS`.
        in_paths: How often each word, in lower case, is a part of a path or follows a backslash.
    """

    def __init__(self, corpus: Corpus, language: str) -> None:
        self.definitions, self.slashed = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        self.headings: set[str] = set()
        self.in_paths = Counter[str]()
        stop = stop_words(language)
        for passage in corpus.documents.passages() if corpus.facts.documents is not None else ():
            if passage.place.section:
                self.headings.add(passage.place.section)
            if not passage.is_code:
                self.definitions.update((each.long, each.short) for each in definitions_in(passage.text, stop))
                if "/" in passage.text or "\\" in passage.text:
                    self._read_slashes(passage.text)

    def _read_slashes(self, text: str) -> None:
        for chunk in (chunk for chunk in text.split() if "/" in chunk or "\\" in chunk):
            for found in _WITH_A_SLASH.findall(chunk):
                if _PATH.search(found := found.rstrip(".")):
                    self.in_paths.update(re.split(r"[/\\]", found.lower()))
                elif (names := _TWO_NAMES.fullmatch(found)) and any(map(str.isupper, names.groups())):
                    self.slashed[names[1], names[2]] += 1
