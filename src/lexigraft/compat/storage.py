"""Saving and loading of models and vectors, as one NumPy archive of arrays and JSON. `load_vectors` opens it too."""

import io
import json
import os
import warnings
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from lexigraft.compat.refusals import refuse_if
from lexigraft.errors import LexigraftError, require
from lexigraft.io.array_archives import read_archive, write_archive
from lexigraft.io.atomic import replacing
from lexigraft.io.plain_pickles import is_pickle
from lexigraft.io.sources import existing, single_source
from lexigraft.io.upgrades import ARRAYS
from lexigraft.lexicon.cache import is_named
from lexigraft.lexicon.knowledge import Knowledge, LexiconInput
from lexigraft.lexicon.lexicon import Definition, Lexicon, LinkTable
from lexigraft.vectors.formats.detection import zip_names
from lexigraft.vectors.formats.gensim_saves import GensimSave

State = dict[str, Any]
_KINDS: dict[str, type["Saveable"]] = {}


class Saveable:
    """The base class that provides `save` and `load`.

    Subclasses implement `state`, `restore` and `restore_from_gensim`.
    """

    _GENSIM_READER: type[GensimSave] = GensimSave

    def __init_subclass__(cls) -> None:
        """Register the subclass by name, so that `load` can find the class that a file names."""
        _KINDS.setdefault(cls.__name__, cls)

    def save(self, fname_or_handle: Any, separately: list[str] | None = None, **pickle_options: Any) -> None:
        """Save this object to a path or an open binary file, as one NumPy archive without pickles.

        gensim cannot load the file. Its options for pickles, such as `separately`, are not supported.
        """
        refuse_if(separately or pickle_options, "options for pickles. A save is one file of plain arrays")
        state = {"kind": type(self).__name__, **self.state()}
        arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
        values = json.dumps({name: state[name] for name in state if name not in arrays}, default=_numpy_to_json)
        arrays |= {"format_version": np.array(ARRAYS.version), "values": np.frombuffer(values.encode(), np.uint8)}
        if hasattr(fname_or_handle, "write"):
            write_archive(arrays, fname_or_handle)
        else:
            with replacing(Path(fname_or_handle).expanduser()) as stream:
                write_archive(arrays, stream)

    @classmethod
    def load(cls, fname: Any, mmap: str | None = None) -> Self:
        """Load an object that `save` wrote, here or in gensim 4, from a path or an open binary file.

        No code in the file is run. `mmap` memory-maps the arrays that gensim stored in separate files.
        """
        file = io.BytesIO(fname.read()) if hasattr(fname, "read") else existing(os.fspath(fname))
        if theirs := _read_gensim_pickle(cls._GENSIM_READER, file, str(fname), mmap):
            loaded = cls._new_instance(theirs.kind, fname)
            with theirs.reporting_damage():
                loaded.restore_from_gensim(theirs)
            return loaded
        if mmap:
            warnings.warn("mmap has no effect: the arrays are read into memory.", stacklevel=2)
        state = _read_state(file, fname)
        loaded = cls._new_instance(state.get("kind", ""), fname)
        try:
            loaded.restore(state)
        except (KeyError, TypeError, ValueError) as error:
            raise LexigraftError(f"{fname} is damaged: {error!r}. Copy or save the model again.") from None
        return loaded

    @classmethod
    def _new_instance(cls, name: str, file: object) -> Self:
        """Create an uninitialised instance of `cls` or of the saved class `name`, whichever is the subclass.

        Raise `LexigraftError`, naming `file`, if the two classes are unrelated.
        """
        saved = _KINDS.get(name, Saveable)
        kind = saved if issubclass(saved, cls) else cls
        require(
            issubclass(kind, saved) and saved is not Saveable,
            f"{file} holds a {name}, not a {cls.__name__}. Load it with the class that saved it.",
        )
        return kind.__new__(kind)

    def restore_from_gensim(self, saved: GensimSave) -> None:
        """Fill this object from one that gensim saved."""
        raise NotImplementedError

    def state(self) -> State:
        """Return this object's contents for `save`, as a dict of arrays and values that JSON can hold."""
        raise NotImplementedError

    def restore(self, state: Mapping[str, Any]) -> None:
        """Fill this object from a dict that `state` returned."""
        raise NotImplementedError


def _numpy_to_json(value: Any) -> Any:
    """Convert a NumPy scalar to a Python value for JSON. Raise `LexigraftError` for any other object."""
    require(
        isinstance(value, np.generic), f"{value!r:.60} cannot be saved. Keys must be text, numbers or tuples of those."
    )
    return value.item()


def _read_gensim_pickle(
    kind: type[GensimSave], file: Path | io.BytesIO, name: str, mmap: str | None
) -> GensimSave | None:
    """Read `file` with `kind.read` if it is a pickle, as gensim saves. Otherwise return None."""
    if isinstance(file, io.BytesIO):
        return kind.read(file.getvalue(), None, name) if is_pickle(file.getvalue()[:2]) else None
    if zip_names(file):
        return None
    with single_source(file) as source:
        return kind.read(source.stream.read(), file, name, mmap) if is_pickle(source.head) else None


def _read_state(file: Path | io.BytesIO, given: object) -> State:
    """Read the arrays and JSON values of an archive that `save` wrote. Errors call the file `given`."""
    require(
        zipfile.is_zipfile(file),
        f"{given} is not a saved model. For a file of vectors, use KeyedVectors.load_word2vec_format, and for "
        "fastText's own, load_facebook_model.",
    )
    try:
        arrays = read_archive(file, skip=["words"])  # Only `load_vectors` needs `words`. The keys are in the JSON.
        ARRAYS.check(int(arrays["format_version"]), given)
        return {**arrays, **json.loads(arrays["values"].tobytes())}
    except (KeyError, ValueError, TypeError, OSError, EOFError, RuntimeError, zipfile.BadZipFile) as error:
        raise LexigraftError(f"{given} is damaged, or is not a saved model: {error!r}.") from None


def serialize_lexicons(given: LexiconInput | None) -> list[Any] | None:
    """Serialise a model's lexicons: a built-in one such as WordNet by its name, and any other by its contents."""
    if given is None:
        return None
    lexicons = Knowledge().with_lexicons(given).whole
    return [
        each.reading.name if each.general and is_named(each.reading.name) else _serialize_lexicon(each)
        for each in lexicons
    ]


def deserialize_lexicons(stored: list[Any] | None) -> list[Any] | None:
    """Rebuild the list of lexicons that `serialize_lexicons` serialised. Names stay names."""
    return stored and [each if isinstance(each, str) else _deserialize_lexicon(**each) for each in stored]


def _serialize_lexicon(lexicon: Lexicon) -> dict[str, Any]:
    """Return a lexicon's terms, links, definitions and word forms as values that JSON can hold."""
    forms = [[pos, form, lemma] for pos, own in lexicon.lemmas.items() for form in own for lemma in sorted(own[form])]
    return {
        "terms": lexicon.written,
        "links": [column.tolist() for column in lexicon.links],
        "definitions": lexicon.definitions,
        "forms": forms,
        "general": lexicon.general,
    }


def _deserialize_lexicon(
    terms: list[str], links: list[Any], definitions: list[Any], forms: list[Any], general: bool
) -> Lexicon:
    """Rebuild a `Lexicon` from its saved terms, links, definitions and word forms."""
    lexicon = Lexicon()
    for term in terms:
        lexicon.number(term)
    lexicon.add_links(LinkTable(*map(np.array, links)))
    lexicon.definitions, lexicon.general = [Definition(*each) for each in definitions], general
    for pos, form, lemma in forms:
        lexicon.add_forms(lemma, form, pos)
    return lexicon
