"""Saved models and vectors: one NumPy archive of plain arrays and JSON, which `load_vectors` opens too."""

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
from lexigraft.vectors.formats.gensim_saves import Saved

State = dict[str, Any]
_KINDS: dict[str, type["Stored"]] = {}


class Stored:
    """`state` gives arrays and values that JSON can hold, and `restore` takes them back. `adopt` takes gensim's."""

    _GENSIMS: type[Saved] = Saved

    def __init_subclass__(cls) -> None:
        _KINDS.setdefault(cls.__name__, cls)

    def save(self, fname_or_handle: Any, separately: list[str] | None = None, **pickle_options: Any) -> None:
        refuse_if(separately or pickle_options, "options for pickles. A save is one file of plain arrays")
        state = {"kind": type(self).__name__, **self.state()}
        arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
        values = json.dumps({name: state[name] for name in state if name not in arrays}, default=_plain)
        arrays |= {"format_version": np.array(ARRAYS.version), "values": np.frombuffer(values.encode(), np.uint8)}
        if hasattr(fname_or_handle, "write"):
            write_archive(arrays, fname_or_handle)
        else:
            with replacing(Path(fname_or_handle).expanduser()) as stream:
                write_archive(arrays, stream)

    @classmethod
    def load(cls, fname: Any, mmap: str | None = None) -> Self:
        """Open what `save` wrote, here or in gensim 4. Nothing in the file is run. `mmap` maps gensim's arrays."""
        file = io.BytesIO(fname.read()) if hasattr(fname, "read") else existing(os.fspath(fname))
        if theirs := _saved_by_gensim(cls._GENSIMS, file, str(fname), mmap):
            loaded = cls._empty(theirs.kind, fname)
            with theirs.naming_damage():
                loaded.adopt(theirs)
            return loaded
        if mmap:
            warnings.warn("mmap has no effect: the arrays are read into memory.", stacklevel=2)
        state = _read(file, fname)
        loaded = cls._empty(state.get("kind", ""), fname)
        try:
            loaded.restore(state)
        except (KeyError, TypeError, ValueError) as error:
            raise LexigraftError(f"{fname} is damaged: {error!r}.") from None
        return loaded

    @classmethod
    def _empty(cls, name: str, file: object) -> Self:
        saved = _KINDS.get(name, Stored)
        kind = saved if issubclass(saved, cls) else cls
        require(issubclass(kind, saved) and saved is not Stored, f"{file} holds no {cls.__name__}, but a {name}.")
        return kind.__new__(kind)

    def adopt(self, saved: Saved) -> None:
        raise NotImplementedError

    def state(self) -> State:
        raise NotImplementedError

    def restore(self, state: Mapping[str, Any]) -> None:
        raise NotImplementedError


def _plain(value: Any) -> Any:
    require(
        isinstance(value, np.generic), f"{value!r:.60} cannot be saved. Keys must be text, numbers or tuples of those."
    )
    return value.item()


def _saved_by_gensim(kind: type[Saved], file: Path | io.BytesIO, name: str, mmap: str | None) -> Saved | None:
    if isinstance(file, io.BytesIO):
        return kind.read(file.getvalue(), None, name) if is_pickle(file.getvalue()[:2]) else None
    if zip_names(file):
        return None
    with single_source(file) as source:
        return kind.read(source.stream.read(), file, name, mmap) if is_pickle(source.head) else None


def _read(file: Path | io.BytesIO, given: object) -> State:
    require(
        zipfile.is_zipfile(file),
        f"{given} is not a saved model. For a file of vectors, use KeyedVectors.load_word2vec_format, and for "
        "fastText's own, load_facebook_model.",
    )
    try:
        arrays = read_archive(file, skip=["words"])  # Those are for `load_vectors`. The keys are among the values.
        ARRAYS.check(int(arrays["format_version"]), given)
        return {**arrays, **json.loads(arrays["values"].tobytes())}
    except (KeyError, ValueError, TypeError, OSError, EOFError, RuntimeError, zipfile.BadZipFile) as error:
        raise LexigraftError(f"{given} is damaged, or is not a saved model: {error!r}.") from None


def stored_lexicons(given: LexiconInput | None) -> list[Any] | None:
    if given is None:
        return None
    lexicons = Knowledge().naming(given).whole
    return [each.reading.name if each.general and is_named(each.reading.name) else _values(each) for each in lexicons]


def restored_lexicons(stored: list[Any] | None) -> list[Any] | None:
    return stored and [each if isinstance(each, str) else _lexicon(**each) for each in stored]


def _values(lexicon: Lexicon) -> dict[str, Any]:
    forms = [[pos, form, lemma] for pos, own in lexicon.lemmas.items() for form in own for lemma in sorted(own[form])]
    return {
        "terms": lexicon.written,
        "links": [column.tolist() for column in lexicon.links],
        "definitions": lexicon.definitions,
        "forms": forms,
        "general": lexicon.general,
    }


def _lexicon(terms: list[str], links: list[Any], definitions: list[Any], forms: list[Any], general: bool) -> Lexicon:
    lexicon = Lexicon()
    for term in terms:
        lexicon.number(term)
    lexicon.add_links(LinkTable(*map(np.array, links)))
    lexicon.definitions, lexicon.general = [Definition(*each) for each in definitions], general
    for pos, form, lemma in forms:
        lexicon.add_forms(lemma, form, pos)
    return lexicon
