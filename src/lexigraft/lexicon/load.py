"""Loading and saving a lexicon."""

from pathlib import Path
from typing import Literal

from lexigraft.errors import require, require_choice
from lexigraft.io.atomic import check_writable
from lexigraft.io.privacy import note_privacy, tracking_privacy
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.cache import LexiconCache
from lexigraft.lexicon.formats.solr import write_solr
from lexigraft.lexicon.formats.stored import write_lists
from lexigraft.lexicon.knowledge import Knowledge, LexiconInput
from lexigraft.lexicon.lexicon import Lexicon, merge_lexicons


def load_lexicon(
    given: LexiconInput = "wordnet",
    *,
    language: str = "en",
    encoding: str | None = None,
    format: str | None = None,
    columns: str | None = None,
) -> Lexicon:
    """Load lexicons and merge them into one, which remembers which are general and which are your own.

    Args:
        given: Files, folders or names: wordnet, wordnet-all, wordnet-close, wordnet-definitions, framenet,
            ppdb, usf or mythes. A name may end in a language, as in `wordnet:fr`, and a file in options of its
            own, as in `terms.csv::encoding=cp1252`.
        language: The language of names that give none, and the one to read from a file that has several.
        encoding: The encoding of the files, if it is not UTF-8.
        format: The files' format, if it cannot be detected from their content.
        columns: What a table's columns hold: `word,synonym,-,antonym`, or `Heading=word,Heading=synonym`.
    """
    knowledge = Knowledge(language, encoding, LexiconCache(format=format, columns=columns)).with_lexicons(given)
    require(knowledge.named, "No lexicon was given.")
    return merge_lexicons([each.snapshot() if each in knowledge.named else each for each in knowledge.open_named()])


def save_lexicon(
    lexicon: Lexicon, path: PathLike, *, overwrite: bool = False, format: Literal["lists", "solr"] = "lists"
) -> None:
    """Write a lexicon to a file.

    Args:
        lexicon: The lexicon.
        path: The file.
        overwrite: Replace a file that is already there.
        format: `lists` is lexigraft's plain format. `solr` holds only the synonyms, for a search engine.
    """
    writers = {"lists": write_lists, "solr": write_solr}
    require_choice("format", format, writers)
    with tracking_privacy():
        note_privacy([file for part in lexicon.split_parts() if (file := Path(part.reading.name)).is_file()])
        writers[format](lexicon, check_writable(path, overwrite))
