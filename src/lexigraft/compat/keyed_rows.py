"""The storage of `KeyedVectors`: keys, their rows and their attributes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from lexigraft.compat.refusals import refuse_if
from lexigraft.compat.storage import State, Stored
from lexigraft.resources.extras import gensim_module
from lexigraft.vectors.formats.gensim_saves import Keyed, Saved
from lexigraft.vectors.vectors import Vectors, unit_length

KEY_TYPES = (str, int, np.integer)


class KeyedRows(Stored):
    def __init__(self, vector_size: int, count: int = 0, dtype: Any = np.float32, mapfile_path: None = None) -> None:
        refuse_if(mapfile_path, "mapfile_path")
        self.vector_size = vector_size
        self.index_to_key: list[Any] = [None] * count
        self.key_to_index: dict[Any, int] = {}
        self.vectors = np.zeros((count, vector_size), dtype)
        self.vectors_lockf = np.ones(1, np.float32)
        self.expandos: dict[str, np.ndarray] = {}
        self.norms: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __str__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __contains__(self, key: Any) -> bool:
        return self.has_index_for(key)

    def __getitem__(self, key_or_keys: Any) -> np.ndarray:
        if isinstance(key_or_keys, KEY_TYPES):
            return self.get_vector(key_or_keys)
        return np.vstack([self.get_vector(key) for key in key_or_keys])

    def __setitem__(self, keys: Any, weights: Any) -> None:
        self.add_vectors(keys, weights, replace=True)

    def has_index_for(self, key: Any) -> bool:
        return self.get_index(key, -1) >= 0

    def get_index(self, key: Any, default: int | None = None) -> int:
        """A whole number that is no key stands for its own row."""
        if key in self.key_to_index:
            return self.key_to_index[key]
        if isinstance(key, int | np.integer) and 0 <= key < len(self):
            return int(key)
        if default is None:
            raise KeyError(f"Key '{key}' not present")
        return default

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        vector = self.vectors[self.get_index(key)]
        vector = unit_length(vector) if norm else vector
        vector.setflags(write=False)
        return np.asarray(vector)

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
        place = len(self.key_to_index)
        if key in self.key_to_index or place == len(self):
            self.add_vectors([key], [vector])
        else:
            self.index_to_key[place], self.key_to_index[key], self.vectors[place] = key, place, vector
        return self.key_to_index[key]

    def add_vectors(
        self, keys: Any, weights: Any, extras: Mapping[str, Sequence[Any]] | None = None, replace: bool = False
    ) -> None:
        keys = [keys] if isinstance(keys, KEY_TYPES) else list(keys)
        weights = np.asarray(weights, self.vectors.dtype).reshape(len(keys), self.vector_size)
        places = [place for place, key in enumerate(keys) if replace or key not in self.key_to_index]
        self.append_keys(keys)
        self.vectors[[self.key_to_index[keys[place]] for place in places]] = weights[places]
        for attr, values in (extras or {}).items():
            for place in places:
                self.set_vecattr(keys[place], attr, values[place])

    def append_keys(self, keys: Iterable[Any]) -> None:
        """Those that are new get rows and attributes of zero."""
        new = [key for key in dict.fromkeys(keys) if key not in self.key_to_index]
        if new:
            self.key_to_index.update((key, row) for row, key in enumerate(new, len(self)))
            self.index_to_key += new
            self.vectors = np.pad(self.vectors, ((0, len(new)), (0, 0)))
            self.expandos = {attr: np.pad(values, (0, len(new))) for attr, values in self.expandos.items()}
        self.norms = None

    def sort_by_descending_frequency(self) -> None:
        order = np.argsort(self.expandos["count"], kind="stable")[::-1] if len(self) else np.zeros(0, int)
        self.index_to_key = [self.index_to_key[row] for row in order]
        self.key_to_index = {key: row for row, key in enumerate(self.index_to_key)}
        self.expandos = {attr: values[order] for attr, values in self.expandos.items()}
        self.vectors, self.norms = self.vectors[order], None

    def fill_norms(self, force: bool = False) -> None:
        """They are computed each time, so that changed vectors never meet stale lengths."""
        self.norms = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))

    def get_normed_vectors(self) -> np.ndarray:
        return unit_length(self.vectors)

    def unit_normalize_all(self) -> None:
        self.vectors, self.norms = unit_length(self.vectors), None

    def init_sims(self, replace: bool = False) -> None:
        if replace:
            self.unit_normalize_all()
        self.fill_norms()

    def to_lexigraft(self) -> Vectors:
        size = len(self.key_to_index)
        counts = self.expandos["count"][:size].astype(np.int64) if "count" in self.expandos else None
        return Vectors(map(str, self.index_to_key[:size]), self.vectors[:size], counts=counts)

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
        self._take(Keyed(list(map(_hashable, state["keys"])), state["vectors"], attributes, state["lockf"], None))

    def adopt(self, saved: Saved) -> None:
        self._take(saved.keyed())

    def _take(self, keyed: Keyed) -> None:
        KeyedRows.__init__(self, keyed.vectors.shape[1])
        self.index_to_key, self.vectors, self.expandos, self.vectors_lockf, _ = keyed
        self.key_to_index = {key: row for row, key in enumerate(self.index_to_key) if key is not None}


def _hashable(key: Any) -> Any:
    """JSON gives a tuple back as a list."""
    return tuple(map(_hashable, key)) if isinstance(key, list) else key
