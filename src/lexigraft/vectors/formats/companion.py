"""The companion file, `NAME.lexigraft.json`, which stores what a vector file's format cannot, such as the tokeniser."""

import hashlib
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from lexigraft.console import log
from lexigraft.errors import LexigraftError
from lexigraft.io.guard import note_inputs
from lexigraft.io.sources import plain_name, single_source
from lexigraft.io.upgrades import COMPANION
from lexigraft.text.stored_tokenizers import stored_tokenizer
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors


class Companion(NamedTuple):
    """The metadata in a companion file.

    If extra forms of the words were appended to the vector file, `own_words` is the number of keys before those.
    """

    tokenizer: Tokenizer | None
    partition: int | None
    own_words: int | None
    summed: bool

    def apply_to(self, vectors: Vectors) -> Vectors:
        """Set the tokeniser, `partition` and `summed` on `vectors` in place, and return them."""
        vectors.vocabulary = Vocabulary(vectors.words, vectors.vocabulary.counts, self.tokenizer)
        vectors.partition, vectors.summed = self.partition, self.summed
        return vectors


def companion_of(file: Path) -> Path:
    """Return the path of a vector file's companion: its name with `.lexigraft.json` appended."""
    return file.with_name(f"{file.name}.lexigraft.json")


def write_companion(vectors: Vectors, file: Path, with_forms: bool) -> None:
    """Write the companion of `file`, if the vectors have a stored tokeniser or a partition, or are `summed`.

    `with_forms` says that `file` has extra forms of the words after the words themselves.
    """
    tokenizer = vectors.vocabulary.stored_tokenizer
    if tokenizer or vectors.partition or vectors.summed:
        kept: dict[str, Any] = {"tokenizer": tokenizer and asdict(tokenizer), "partition": vectors.partition}
        kept |= {"own_words": len(vectors) if with_forms else None, "summed": vectors.summed}
        COMPANION.write(companion_of(file), {"beginning": _head_digest(file), **kept})


def read_companion(file: Path) -> Companion | None:
    """Read a vector file's companion. Return None if there is none or, with a warning, if it is for other vectors.

    It is also found if the file has since been compressed, or is reached through a symbolic link.
    """
    places = (file, file.with_name(plain_name(file).name), Path(os.path.realpath(file)))
    found = next((each for each in map(companion_of, places) if os.path.isfile(each)), None)
    if found is None:
        return None
    note_inputs([found])
    content = COMPANION.read(found)
    if content.get("beginning") != _head_digest(file):
        log.warning(
            "%s was written for other vectors than those in %s, and is not used. Delete it, or save the vectors again.",
            found,
            file.name,
        )
        return None
    try:
        tokenizer = content["tokenizer"] and stored_tokenizer(content["tokenizer"], found)
        own_words = content["own_words"] and int(content["own_words"])
        return Companion(
            tokenizer, content["partition"] and int(content["partition"]), own_words, content["summed"] is True
        )
    except (KeyError, TypeError, ValueError) as error:
        raise LexigraftError(
            f"{found} is damaged: {error!r}. Delete it to load the vectors alone, or save them again."
        ) from None


def _head_digest(file: Path) -> str:
    """Return a short SHA-256 digest of a file's first bytes, after any decompression."""
    with single_source(file) as source:
        return hashlib.sha256(source.head).hexdigest()[:16]
