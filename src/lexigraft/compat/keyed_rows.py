"""The storage of `KeyedVectors`: keys, their rows and their attributes."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from lexigraft.compat.refusals import refuse_if
from lexigraft.compat.storage import State, Stored
from lexigraft.resources.extras import gensim_module
from lexigraft.vectors.cosines import length_of, lengths_of, scale_table
from lexigraft.vectors.formats.gensim_saves import Keyed, Saved
from lexigraft.vectors.vectors import Vectors, unit_length

_WHOLE_NUMBERS = (int, np.integer)
KEY_TYPES = (str, *_WHOLE_NUMBERS)
# Up to this many rows are fetched and scaled sooner one by one.
_FEW_KEYS = 2


class KeyedRows(Stored):
    def __init__(self, vector_size: int, count: int = 0, dtype: Any = np.float32, mapfile_path: None = None) -> None:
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
        """Return the rows' lengths after `fill_norms`. No query uses them, so they are computed when first read."""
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
        return key in self.key_to_index or self.has_index_for(key)

    def __getitem__(self, key_or_keys: Any) -> np.ndarray:
        if isinstance(key_or_keys, KEY_TYPES):
            return self.get_vector(key_or_keys)
        return self._stacked(list(key_or_keys))

    def __setitem__(self, keys: Any, weights: Any) -> None:
        self.add_vectors(keys, weights, replace=True)

    def has_index_for(self, key: Any) -> bool:
        return key in self.key_to_index or (isinstance(key, _WHOLE_NUMBERS) and bool(0 <= key < len(self)))

    def get_index(self, key: Any, default: int | None = None) -> int:
        """Return a key's row. A whole number that is no key stands for its own row."""
        if (row := self.key_to_index.get(key)) is not None:
            return row
        if isinstance(key, _WHOLE_NUMBERS) and 0 <= key < len(self):
            return int(key)
        if default is None:
            raise KeyError(f"Key '{key}' not present")
        return default

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        row = self.key_to_index.get(key)
        vector: np.ndarray = self.vectors[self.get_index(key) if row is None else row]
        vector = np.asarray(vector) / (length_of(vector) or 1.0) if norm else np.asarray(vector)
        # This makes it read-only. Naming the argument, `write`, would take as long as the rest of the call.
        vector.setflags(False)  # type: ignore[call-arg]
        return vector

    def _stacked(self, keys: Sequence[Any], norm: bool = False) -> np.ndarray:
        """Return what `get_vector` gives for each key, as the rows of a new matrix."""
        rows = list(map(self.key_to_index.get, keys))
        if len(rows) <= _FEW_KEYS or None in rows:
            if not rows:
                raise ValueError("Give at least one key.")
            return np.array([self.get_vector(key, norm) for key in keys])
        found = np.asarray(self.vectors)[np.array(rows)]
        return unit_length(found) if norm else found

    def word_vec(self, word: Any, use_norm: bool = False, norm: bool = False) -> np.ndarray:
        """gensim's earlier name for `get_vector`."""
        return self.get_vector(word, use_norm or norm)

    def get_vecattr(self, key: Any, attr: str) -> Any:
        return self.expandos[attr][self.get_index(key)]

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        if attr not in self.expandos:
            self.expandos[attr] = np.zeros(len(self), object if isinstance(val, str) else type(val))
        self.expandos[attr][self.get_index(key)] = val

    def add_vector(self, key: Any, vector: Any) -> int:
        """Add a key, in the first row that `count` set aside or else a new one. A key that is there keeps its row."""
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
        """Add the keys that are new, with rows and attributes of zero."""
        new = [key for key in dict.fromkeys(keys) if key not in self.key_to_index]
        self._append(dict(zip(new, itertools.count(len(self)))), None)

    def _append(self, added: dict[Any, int], rows: np.ndarray | None) -> None:
        """Add new keys, which map to the next rows' numbers, with these `rows` or else zeros."""
        if added:
            self.key_to_index.update(added)
            self.index_to_key += added
            size = len(self.index_to_key)
            self.vectors = extended(self.vectors, size) if rows is None else np.concatenate([self.vectors, rows])
            self.expandos = {attr: extended(values, size) for attr, values in self.expandos.items()}
        self.norms = None

    def sort_by_descending_frequency(self) -> None:
        order = np.argsort(self.expandos["count"], kind="stable")[::-1] if len(self) else np.zeros(0, int)
        self.index_to_key = [self.index_to_key[row] for row in order.tolist()]
        self.key_to_index = dict(zip(self.index_to_key, itertools.count()))
        self.expandos = {attr: values[order] for attr, values in self.expandos.items()}
        self.vectors, self.norms = self.vectors[order], None

    def fill_norms(self, force: bool = False) -> None:
        """Have `norms` computed afresh, because callers may have edited `vectors`. With `force`, do it now."""
        self._norms_are_due = True
        if force:
            self.norms = lengths_of(self.vectors)

    def get_normed_vectors(self) -> np.ndarray:
        return scale_table(self.vectors)

    def unit_normalize_all(self) -> None:
        self.vectors, self.norms = self.get_normed_vectors(), None

    def init_sims(self, replace: bool = False) -> None:
        if replace:
            self.unit_normalize_all()
        self.fill_norms()

    def to_lexigraft(self) -> Vectors:
        size = len(self.key_to_index)
        counts = self.expandos["count"][:size].astype(np.int64) if "count" in self.expandos else None
        return Vectors(map(str, self.index_to_key[:size]), np.ascontiguousarray(self.vectors[:size]), counts=counts)

    def to_gensim(self) -> Any:
        """A copy as gensim's own `KeyedVectors`, for libraries that take no other class."""
        size = len(self.key_to_index)
        keyed = gensim_module("gensim.models", "to_gensim()").KeyedVectors(self.vector_size)
        keyed.add_vectors(self.index_to_key[:size], self.vectors[:size].copy())
        keyed.expandos.update({attr: values[:size].copy() for attr, values in self.expandos.items()})
        return keyed

    def state(self) -> State:
        attributes = {attr: values.tolist() for attr, values in self.expandos.items()}
        words = np.array(list(map(str, self.index_to_key)), str)
        arrays = {"words": words, "vectors": self.vectors, "lockf": self.vectors_lockf}
        return {**arrays, "keys": self.index_to_key, "attributes": attributes}

    def restore(self, state: Mapping[str, Any]) -> None:
        attributes = {attr: np.array(values) for attr, values in state["attributes"].items()}
        keys = list(state["keys"])
        keys = list(map(_hashable, keys)) if list in set(map(type, keys)) else keys
        self._take(Keyed(keys, state["vectors"], attributes, state["lockf"], None))

    def adopt(self, saved: Saved) -> None:
        self._take(saved.keyed())

    def _take(self, keyed: Keyed) -> None:
        KeyedRows.__init__(self, keyed.vectors.shape[1])
        self.index_to_key, self.vectors, self.expandos, self.vectors_lockf, _ = keyed
        self.key_to_index = dict(zip(self.index_to_key, itertools.count()))
        self.key_to_index.pop(None, None)  # It marks the rows that are set aside.


def extended(array: np.ndarray, size: int) -> np.ndarray:
    """Return a copy of an array, filled up with zeros to `size` rows."""
    longer = np.zeros((size, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


def _hashable(key: Any) -> Any:
    """JSON gives a tuple back as a list."""
    return tuple(map(_hashable, key)) if isinstance(key, list) else key
