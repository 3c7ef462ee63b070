"""A vocabulary that a user names."""

import os
import re
from collections.abc import Iterable

from lexigraft.corpus.corpus import Corpus
from lexigraft.io.file_options import with_encoding
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import PathLike, existing, single_source

_COUNT = re.compile(r"[ \t,;]\d+$")


def words_of(given: PathLike | Iterable[str] | Corpus, encoding: str | None) -> list[str]:
    """A prepared corpus's words, or a file's: one on each line, perhaps followed by its count."""
    if isinstance(given, Corpus):
        return given.words
    if not isinstance(given, str | os.PathLike):
        return list(given)
    given, encoding = with_encoding(given, encoding)
    if existing(given).is_dir():
        return Corpus(given).words
    with single_source(given) as source:
        lines = [line.strip(" \t") for _, line in read_lines(source, encoding)]
    return [
        form
        for line in lines
        if line
        for word in (line, _COUNT.sub("", line))
        for form in (word, word.replace(" ", "_"))
    ]
