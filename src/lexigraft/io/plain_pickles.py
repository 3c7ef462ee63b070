"""Reading a pickle as plain data. Nothing that the file names is imported or called.

Each allowed class is replaced by an inert `Record`, which only stores its arguments and state. Arrays are then built
from their bytes, since NumPy's own constructors trust their arguments.
"""

import io
import math
import pickle
import re
import struct
from collections.abc import Callable, Container
from typing import Any

import numpy as np

from lexigraft.errors import LexigraftError, require

# Hashing a tuple walks all of it, so a few shared or nested ones could take forever.
_MOST_IN_A_TUPLE = 1000
_NUMPY = re.compile(r"numpy(\._?core\.(multiarray|numeric))?\.(ndarray|dtype|_reconstruct|_frombuffer|scalar)")
_PLAIN_TYPE = re.compile(r"b1|[iu][1248]|f[248]|[US][0-9]{1,5}")
_CONTAINERS: dict[str, Callable[..., Any]] = {
    "collections.defaultdict": lambda factory=None: {},
    "collections.OrderedDict": dict,
    "_codecs.encode": lambda text, encoding: str.encode(text, "latin-1"),
    "builtins.bytes": lambda: b"",
}
_DAMAGE_ERRORS = (
    pickle.UnpicklingError, EOFError, ValueError, TypeError, LookupError, AttributeError, OverflowError, MemoryError,
    RecursionError, struct.error,
)  # fmt: skip


class Record:
    """An inert substitute for a pickled object: the `name` of its class, its `arguments` and its `state`."""

    name: str
    arguments: tuple[Any, ...]
    state: Any

    def __new__(cls, *arguments: Any) -> Any:
        """Create a record that stores the arguments. For a NumPy scalar, return its Python value instead."""
        record = super().__new__(cls)
        record.arguments, record.state = arguments, None
        # A scalar may be a dict key, so it is converted at once.
        return _from_bytes(arguments[1], arguments[0], (), False).item() if cls.name == "scalar" else record

    def __setstate__(self, state: Any) -> None:
        self.state = state


def is_pickle(head: bytes) -> bool:
    """Return whether a file's first bytes are those of a pickle with protocol 2 to 5."""
    return head[:1] == b"\x80" and head[1:2] in (b"\x02", b"\x03", b"\x04", b"\x05")


def read_pickle(data: bytes, name: str, allowed: Container[str]) -> Any:
    """Unpickle bytes into numbers, strings and containers, without running any code from them.

    Each array, and each object of an `allowed` class, becomes a `Record`. Any other class is an error. `name` names the
    file in messages.
    """
    try:
        return _Unpickler(data, name, allowed).load()
    except LexigraftError:
        raise
    except _DAMAGE_ERRORS as error:
        raise LexigraftError(f"{name} is a damaged pickle: {error!r:.100}.") from None


def as_array(record: Any) -> np.ndarray:
    """Build the NumPy array that a pickled `Record` describes. Raise ValueError or TypeError if it is not one."""
    if not isinstance(record, Record) or record.name not in ("_reconstruct", "_frombuffer"):
        raise TypeError("an array is missing")
    if record.name == "_frombuffer":
        data, dtype, shape, order = record.arguments
        return _from_bytes(data, dtype, shape, order == "F")
    _, shape, dtype, by_columns, data = record.state
    if isinstance(data, list):
        return np.fromiter(data, object, len(data))
    return _from_bytes(data, dtype, shape, by_columns)


def _from_bytes(data: Any, dtype: Record, shape: tuple[int, ...], by_columns: bool) -> np.ndarray:
    """Build a C-ordered array from raw bytes and a pickled dtype, after validating the type and the shape.

    `by_columns` is true if the bytes are in Fortran order.
    """
    code, order = dtype.arguments[0], ">" if dtype.state[1] == ">" else "<"
    if not (_PLAIN_TYPE.fullmatch(code) and isinstance(data, bytes | bytearray | memoryview)):
        raise TypeError(f"an array holds values of the type {code!r:.20}")
    values = np.frombuffer(data, order + code)
    if len(values) != math.prod(map(int, shape)):
        raise ValueError("an array does not have its shape")
    return np.array(values.reshape(shape, order="F" if by_columns else "C"), code, order="C")


class _Unpickler(pickle._Unpickler):  # noqa: SLF001 (The one in C sizes a table by a number from the file.)
    """An unpickler that builds only plain data and `Record` objects, and limits the size of tuples."""

    stack: list[Any]
    dispatch: Any  # type: ignore[misc]

    def __init__(self, data: bytes, name: str, allowed: Container[str]) -> None:
        """Prepare to read `data`, with a size check on each opcode that builds a tuple.

        `allowed` has the names that may be loaded as `Record` objects. `name` is used in errors.
        """
        super().__init__(io.BytesIO(data))
        self._name, self._allowed = name, allowed
        self._nested: dict[int, tuple[int, tuple[Any, ...]]] = {}
        self.dispatch = dict(self.dispatch)
        for code in pickle.TUPLE + pickle.TUPLE1 + pickle.TUPLE2 + pickle.TUPLE3:
            self.dispatch[code] = self._limit_tuple_size(self.dispatch[code])
        self.dispatch[pickle.BYTEARRAY8[0]] = self.dispatch[pickle.BINBYTES8[0]]  # It reads before it allocates.

    def find_class(self, module: str, name: str) -> Any:
        """Return a container factory or a `Record` subclass in place of an allowed name. Raise an error for any other.

        Each substitute is new, so that one file cannot change what another gets.
        """
        full = f"{module.replace('__builtin__', 'builtins')}.{name}"
        if full in _CONTAINERS:
            return lambda *arguments: _CONTAINERS[full](*arguments)
        require(
            full in self._allowed or _NUMPY.fullmatch(full),
            f"{self._name} is a pickle that names {full!r:.80}, which is not plain data. Loading that could run code, "
            "so it was refused. Only what gensim 4 saves for Word2Vec, FastText and KeyedVectors is read.",
        )
        return type("Record", (Record,), {"name": name})

    def _limit_tuple_size(self, build: Callable[[Any], None]) -> Callable[[Any], None]:
        """Wrap the handler of a tuple opcode so that it rejects tuples with too many values, counting nested ones."""

        def build_and_measure(unpickler: Any) -> None:
            """Build a tuple, record its size including nested tuples, and raise an error if that is over the limit."""
            build(unpickler)
            made = self.stack[-1]
            size = 1 + sum(self._nested.get(id(each), (1,))[0] for each in made)
            require(
                size <= _MOST_IN_A_TUPLE,
                f"{self._name} is not safe to load: a tuple holds over {_MOST_IN_A_TUPLE:,} values.",
            )
            self._nested[id(made)] = size, made

        return build_and_measure
