"""The small file beside a vector file whose format has no room for the tokeniser."""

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
    """`own_words` is the number of the file's first keys, where other forms of them follow."""

    tokenizer: Tokenizer | None
    partition: int | None
    own_words: int | None
    summed: bool

    def restored(self, vectors: Vectors) -> Vectors:
        vectors.vocabulary = Vocabulary(vectors.words, vectors.vocabulary.counts, self.tokenizer)
        vectors.partition, vectors.summed = self.partition, self.summed
        return vectors


def companion_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.lexigraft.json")


def write_companion(vectors: Vectors, file: Path, with_forms: bool) -> None:
    """Write what `file` could not keep of the vectors, if they have any such thing."""
    tokenizer = vectors.vocabulary.stored_tokenizer
    if tokenizer or vectors.partition or vectors.summed:
        kept: dict[str, Any] = {"tokenizer": tokenizer and asdict(tokenizer), "partition": vectors.partition}
        kept |= {"own_words": len(vectors) if with_forms else None, "summed": vectors.summed}
        COMPANION.write(companion_of(file), {"beginning": _beginning(file), **kept})


def read_companion(file: Path) -> Companion | None:
    """The file may have been compressed since, or be a link."""
    places = (file, file.with_name(plain_name(file).name), Path(os.path.realpath(file)))
    found = next((each for each in map(companion_of, places) if os.path.isfile(each)), None)
    if found is None:
        return None
    note_inputs([found])
    content = COMPANION.read(found)
    if content.get("beginning") != _beginning(file):
        log.warning("%s was written for other vectors than those in %s, and is not used.", found, file.name)
        return None
    try:
        tokenizer = content["tokenizer"] and stored_tokenizer(content["tokenizer"], found)
        own_words = content["own_words"] and int(content["own_words"])
        return Companion(
            tokenizer, content["partition"] and int(content["partition"]), own_words, content["summed"] is True
        )
    except (KeyError, TypeError, ValueError) as error:
        raise LexigraftError(f"{found} is damaged: {error!r}.") from None


def _beginning(file: Path) -> str:
    with single_source(file) as source:
        return hashlib.sha256(source.head).hexdigest()[:16]
