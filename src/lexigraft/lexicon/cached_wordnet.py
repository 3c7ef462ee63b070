"""The packaged WordNet as a lexicon. It is parsed once, and kept in the cache as plain arrays."""

import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from lexigraft import __version__
from lexigraft.errors import LexigraftError
from lexigraft.io.atomic import replacing
from lexigraft.io.locations import cache_folder
from lexigraft.lexicon.lexicon import Lexicon, LinkTable, SenseTable
from lexigraft.lexicon.synsets import packaged_definitions, packaged_wordnet
from lexigraft.lexicon.wordnet import whole_lexicon

_SENSE_ARRAYS = ("terms", "senses", "weights", "near", "opposite")


def english_wordnet() -> Lexicon:
    """Load the packaged English WordNet as a lexicon from the cache, or else parse it and cache it."""
    file = cache_folder() / f"wordnet-{__version__}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return _read(file)
    lexicon = whole_lexicon(packaged_wordnet(), packaged_definitions())
    with suppress(LexigraftError, OSError):  # A cache that cannot be written only costs time.
        _write(lexicon, file)
    return lexicon


def _write(lexicon: Lexicon, file: Path) -> None:
    """Save a WordNet lexicon, with its senses, as plain arrays in an `.npz` file."""
    senses = lexicon.senses
    assert senses is not None
    forms = [f"{pos}\t{form}\t{lemma}" for pos, own in lexicon.lemmas.items() for form in own for lemma in own[form]]
    texts = {"keys": lexicon.keys, "written": lexicon.written, "definitions": senses.definitions, "forms": forms}
    arrays = {name: np.frombuffer("\n".join(lines).encode(), np.uint8) for name, lines in texts.items()}
    arrays |= {f"links_{name}": column for name, column in lexicon.links._asdict().items()}
    arrays |= {name: getattr(senses, name) for name in _SENSE_ARRAYS}
    with replacing(file) as stream:
        np.savez(stream, allow_pickle=False, **arrays)


def _read(file: Path) -> Lexicon:
    """Load a WordNet lexicon from the `.npz` file that `_write` saved."""
    with np.load(file) as stored:
        arrays = dict(stored)
    keys, written, definitions, forms = (
        arrays[name].tobytes().decode().split("\n") for name in ("keys", "written", "definitions", "forms")
    )
    lexicon = Lexicon.of_terms(keys, written)
    lexicon.general = True
    lexicon.add_links(LinkTable(*(arrays[f"links_{name}"] for name in LinkTable._fields)))
    for pos, form, lemma in (line.split("\t") for line in forms):
        lexicon.lemmas[pos].setdefault(form, set()).add(lemma)
    lexicon.set_senses(SenseTable(definitions=definitions, **{name: arrays[name] for name in _SENSE_ARRAYS}))
    return lexicon
