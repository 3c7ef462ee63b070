"""The storage of `KeyedVectors`: keys, their rows and their attributes."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from lexigraft.compat.refusals import refuse_if
from lexigraft.compat.storage import Saveable, State
from lexigraft.resources.extras import gensim_module
from lexigraft.vectors.cosines import length_of, lengths_of, scale_table
from lexigraft.vectors.formats.gensim_saves import GensimSave, KeyedContents
from lexigraft.vectors.vectors import Vectors, unit_length

_WHOLE_NUMBERS = (int, np.integer)
KEY_TYPES = (str, *_WHOLE_NUMBERS)
# For up to this many keys, fetching the rows one by one is faster than indexing with an array.
_FEW_KEYS = 2


class KeyedRows(Saveable):
    """The part of `KeyedVectors` that stores keys, their vectors, and attributes such as counts (`expandos`)."""

    def __init__(self, vector_size: int, count: int = 0, dtype: Any = np.float32, mapfile_path: None = None) -> None:
        """Allocate `count` rows of zeros that have no keys yet. gensim's `mapfile_path` is refused."""
        refuse_if(mapfile_path, "mapfile_path")
        self.vector_size = vector_size
        self.index_to_key: list[Any] = [None] * count
        self.key_to_index: dict[Any, int] = {}
        self.vectors = np.zeros((count, vector_size), dtype)
        self.vectors_lockf = np.array([1], np.float32)
        self.expandos: dict[str, np.ndarray] = {}
        self.norms = None

    @property
    def norms(self) -> np.ndarray | None:
        """Return each vector's length, or None until `fill_norms` is called.

        No query uses the lengths, so they are only computed when first read.
        """
        if self._norms_are_due:
            self.norms = lengths_of(self.vectors)
        return self._norms

    @norms.setter
    def norms(self, lengths: np.ndarray | None) -> None:
        self._norms, self._norms_are_due = lengths, False

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __str__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __contains__(self, key: Any) -> bool:
        """Return whether `key` is a stored key or a valid row number."""
        return key in self.key_to_index or self.has_index_for(key)

    def __getitem__(self, key_or_keys: Any) -> np.ndarray:
        """Return a key's vector or, for several keys, a matrix with a row for each."""
        if isinstance(key_or_keys, KEY_TYPES):
            return self.get_vector(key_or_keys)
        return self._stack_vectors(list(key_or_keys))

    def __setitem__(self, keys: Any, weights: Any) -> None:
        """Set the vectors of one or more keys, adding the keys that are new."""
        self.add_vectors(keys, weights, replace=True)

    def has_index_for(self, key: Any) -> bool:
        """Return whether `key` has a row: it is a stored key or a valid row number."""
        return key in self.key_to_index or (isinstance(key, _WHOLE_NUMBERS) and bool(0 <= key < len(self)))

    def get_index(self, key: Any, default: int | None = None) -> int:
        """Return a key's row number. For an unknown key, return `default`, or raise KeyError if that is None.

        An integer that is not a key is taken as a row number.
        """
        if (row := self.key_to_index.get(key)) is not None:
            return row
        if isinstance(key, _WHOLE_NUMBERS) and 0 <= key < len(self):
            return int(key)
        if default is None:
            raise KeyError(f"Key '{key}' not present")
        return default

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        """Return a key's vector as a read-only array, at unit length if `norm`. An unknown key raises KeyError."""
        row = self.key_to_index.get(key)
        vector: np.ndarray = self.vectors[self.get_index(key) if row is None else row]
        vector = np.asarray(vector) / (length_of(vector) or 1.0) if norm else np.asarray(vector)
        # This makes it read-only. Naming the argument, `write`, would take as long as the rest of the call.
        vector.setflags(False)  # type: ignore[call-arg]
        return vector

    def _stack_vectors(self, keys: Sequence[Any], norm: bool = False) -> np.ndarray:
        """Return a new matrix with the vector of each key as a row, at unit length if `norm`."""
        rows = list(map(self.key_to_index.get, keys))
        if len(rows) <= _FEW_KEYS or None in rows:
            if not rows:
                raise ValueError("Give at least one key.")
            return np.array([self.get_vector(key, norm) for key in keys])
        found = np.asarray(self.vectors)[np.array(rows)]
        return unit_length(found) if norm else found

    def word_vec(self, word: Any, use_norm: bool = False, norm: bool = False) -> np.ndarray:
        """Return a word's vector, at unit length if `use_norm` or `norm`. This is gensim 3's name for `get_vector`."""
        return self.get_vector(word, use_norm or norm)

    def get_vecattr(self, key: Any, attr: str) -> Any:
        """Return a key's value of the attribute `attr`, such as `count`."""
        return self.expandos[attr][self.get_index(key)]

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        """Set a key's value of the attribute `attr`. A new attribute starts at zero for all other keys."""
        if attr not in self.expandos:
            self.expandos[attr] = np.zeros(len(self), object if isinstance(val, str) else type(val))
        self.expandos[attr][self.get_index(key)] = val

    def add_vector(self, key: Any, vector: Any) -> int:
        """Add one key with its vector, and return its row number. An existing key keeps its vector and its row.

        Rows that the constructor's `count` reserved are filled first.
        """
        index = self.key_to_index
        place = len(index)
        if key in index or place == len(self.index_to_key):
            self.add_vectors([key], [vector])
            return index[key]
        self.vectors[place] = vector
        self.index_to_key[place], index[key] = key, place
        return place

    def add_vectors(
        self, keys: Any, weights: Any, extras: Mapping[str, Sequence[Any]] | None = None, replace: bool = False
    ) -> None:
        """Add `keys` with their vectors, the rows of `weights`. Existing keys are overwritten only with `replace`.

        `extras` maps the name of an attribute, such as `count`, to a value for each key.
        """
        keys = [keys] if isinstance(keys, KEY_TYPES) else list(keys)
        weights = np.asarray(weights, self.vectors.dtype).reshape(len(keys), self.vector_size)
        added = dict(zip(keys, itertools.count(len(self.index_to_key))))
        places: Sequence[int] = range(len(keys))
        if len(added) == len(keys) and self.key_to_index.keys().isdisjoint(added.keys()):
            self._append(added, weights)
        else:
            places = [place for place in places if replace or keys[place] not in self.key_to_index]
            self.append_keys(keys)
            self.vectors[[self.key_to_index[keys[place]] for place in places]] = weights[places]
        for attr, values in (extras or {}).items():
            for place in places:
                self.set_vecattr(keys[place], attr, values[place])

    def append_keys(self, keys: Iterable[Any]) -> None:
        """Add those of `keys` that are not stored yet, with zero vectors and zero attributes."""
        new = [key for key in dict.fromkeys(keys) if key not in self.key_to_index]
        self._append(dict(zip(new, itertools.count(len(self)))), None)

    def _append(self, added: dict[Any, int], rows: np.ndarray | None) -> None:
        """Append the keys in `added`, which maps each to its new row number, with the vectors `rows` or else zeros."""
        if added:
            self.key_to_index.update(added)
            self.index_to_key += added
            size = len(self.index_to_key)
            self.vectors = pad_rows(self.vectors, size) if rows is None else np.concatenate([self.vectors, rows])
            self.expandos = {attr: pad_rows(values, size) for attr, values in self.expandos.items()}
        self.norms = None

    def sort_by_descending_frequency(self) -> None:
        """Reorder the keys, vectors and attributes in place, from the highest `count` to the lowest."""
        order = np.argsort(self.expandos["count"], kind="stable")[::-1] if len(self) else np.zeros(0, int)
        self.index_to_key = [self.index_to_key[row] for row in order.tolist()]
        self.key_to_index = dict(zip(self.index_to_key, itertools.count()))
        self.expandos = {attr: values[order] for attr, values in self.expandos.items()}
        self.vectors, self.norms = self.vectors[order], None

    def fill_norms(self, force: bool = False) -> None:
        """Mark `norms` to be recomputed when next read, since `vectors` may have been edited. `force` does it now."""
        self._norms_are_due = True
        if force:
            self.norms = lengths_of(self.vectors)

    def get_normed_vectors(self) -> np.ndarray:
        """Return a copy of all vectors, scaled to unit length. Zero vectors stay zero."""
        return scale_table(self.vectors)

    def unit_normalize_all(self) -> None:
        """Replace all vectors with their unit-length versions."""
        self.vectors, self.norms = self.get_normed_vectors(), None

    def init_sims(self, replace: bool = False) -> None:
        """Refresh `norms` and, with `replace`, scale all vectors to unit length. No query needs this call."""
        if replace:
            self.unit_normalize_all()
        self.fill_norms()

    def to_lexigraft(self) -> Vectors:
        """Return the keys, as strings, with their vectors and counts as `lexigraft.Vectors`."""
        size = len(self.key_to_index)
        counts = self.expandos["count"][:size].astype(np.int64) if "count" in self.expandos else None
        return Vectors(map(str, self.index_to_key[:size]), np.ascontiguousarray(self.vectors[:size]), counts=counts)

    def to_gensim(self) -> Any:
        """Return a copy as gensim's own `KeyedVectors`, for libraries that accept no other class. It needs gensim."""
        size = len(self.key_to_index)
        keyed = gensim_module("gensim.models", "to_gensim()").KeyedVectors(self.vector_size)
        keyed.add_vectors(self.index_to_key[:size], self.vectors[:size].copy())
        keyed.expandos.update({attr: values[:size].copy() for attr, values in self.expandos.items()})
        return keyed

    def state(self) -> State:
        """Return the keys, vectors, attributes and training locks for `save` to write."""
        attributes = {attr: values.tolist() for attr, values in self.expandos.items()}
        words = np.array(list(map(str, self.index_to_key)), str)
        arrays = {"words": words, "vectors": self.vectors, "lockf": self.vectors_lockf}
        return {**arrays, "keys": self.index_to_key, "attributes": attributes}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Load the keys, vectors, attributes and training locks from a dict that `state` returned."""
        attributes = {attr: np.array(values) for attr, values in state["attributes"].items()}
        keys = list(state["keys"])
        keys = list(map(_lists_to_tuples, keys)) if list in set(map(type, keys)) else keys
        self._set_contents(KeyedContents(keys, state["vectors"], attributes, state["lockf"], None))

    def restore_from_gensim(self, saved: GensimSave) -> None:
        """Load the contents of `KeyedVectors` that gensim saved."""
        self._set_contents(saved.keyed())

    def _set_contents(self, keyed: KeyedContents) -> None:
        """Replace this object's keys, vectors, attributes and training locks with those of `keyed`."""
        KeyedRows.__init__(self, keyed.vectors.shape[1])
        self.index_to_key, self.vectors, self.expandos, self.vectors_lockf, _ = keyed
        self.key_to_index = dict(zip(self.index_to_key, itertools.count()))
        self.key_to_index.pop(None, None)  # None marks the reserved rows that have no key yet.


def pad_rows(array: np.ndarray, size: int) -> np.ndarray:
    """Return a copy of an array, padded with zeros to `size` rows."""
    longer = np.zeros((size, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


def _lists_to_tuples(key: Any) -> Any:
    """Turn a key that JSON returned as a list back into a tuple, at any depth."""
    return tuple(map(_lists_to_tuples, key)) if isinstance(key, list) else key
