"""The language and the lexicons' formats that a command takes over from finished vectors."""

import os

from lexigraft.io.run_folder import RunFolder
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.shelf import Shelf
from lexigraft.lexicon.spaced_lines import Evidence, joined_in
from lexigraft.text.vocabulary import Vocabulary


def knowledge_beside(
    vocabulary: Vocabulary, source: object, encoding: str | None, evidence: Evidence | None = None
) -> Knowledge:
    """The vectors' language. If their `source` is a run, a file that it has read is read in the same way."""
    formats = RunFolder.holding(source).lexicon_formats() if isinstance(source, str | os.PathLike) else {}
    return Knowledge(vocabulary.tokenizer.language, encoding, Shelf(evidence or joined_in(vocabulary), formats))
