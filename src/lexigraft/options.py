"""Conversion of plain values, from YAML, flags or keywords, into settings dataclasses."""

import os
import re
from argparse import ArgumentError
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from datetime import date
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from jsonargparse import ArgumentParser

from lexigraft.errors import LexigraftError, did_you_mean, require_choice

Settings = TypeVar("Settings")

_INTEGRAL_FLOAT = re.compile(r"-?[0-9]{1,18}\.0+")
_TYPE_NAMES = {int: "a whole number", float: "a number", bool: "true or false", str: "text", NoneType: "null"}


# Field metadata that marks a string, or a list of strings, as possible paths of this kind.
LEXICONS, TABLES, MODELS = ({"file": kind} for kind in ("lexicons", "tables", "models"))


def named_files(settings: Any, kind: Mapping[str, str]) -> list[str]:
    """Return the file names in those fields of `settings` whose metadata is `kind`, such as `LEXICONS`."""
    values = [getattr(settings, each.name) for each in fields(settings) if each.metadata == kind]
    return [name for value in values for name in ([value] if isinstance(value, str) else value or ())]


def map_file_names(settings: Any, change: Callable[[str], str], is_file: bool = False) -> Any:
    """Copy a settings dataclass, or a list of them, applying `change` to every file name at any depth.

    `is_file` is for the recursion: it says that `settings` is the value of a field that holds file names.
    """
    if isinstance(settings, list):
        return [map_file_names(each, change, is_file) for each in settings]
    if is_dataclass(settings) and not isinstance(settings, type):
        own = {each.name: "file" in each.metadata for each in fields(settings)}
        return replace(settings, **{name: map_file_names(getattr(settings, name), change, own[name]) for name in own})
    return change(settings) if is_file and isinstance(settings, str) else settings


def check_choices(settings: Any) -> None:
    """Raise `LexigraftError` if a `Literal` field of `settings` has a value that is not listed.

    Also replace NumPy values with Python's in place, so that the settings can be stored.
    """
    for each in fields(settings):
        if type(value := getattr(settings, each.name)).__module__ == "numpy":
            object.__setattr__(settings, each.name, _to_python(value))
        if get_origin(each.type) is Literal:
            require_choice(each.name, getattr(settings, each.name), get_args(each.type))


def build(kind: type[Settings], values: Mapping[str, Any], prefix: str = "") -> Settings:
    """Build the settings dataclass `kind` from `values`, converting each value to its field's type.

    An unknown name or an invalid value raises `LexigraftError`, which names the option with `prefix` before it.
    """
    hints = get_type_hints(kind)
    for name in values:
        if name not in hints:
            raise LexigraftError(f"There is no option {prefix}{name}.{did_you_mean(str(name), hints)}")
    return kind(**{name: convert(value, hints[name], prefix + name) for name, value in values.items()})


def convert(value: Any, hint: Any, name: str) -> Any:
    """Convert an option's value to the type `hint`, or raise `LexigraftError` that names the option `name`.

    A single value becomes a list, a number becomes text, and `100.0` becomes an integer, where the type needs it.
    """
    value = _to_python(value)
    if type(value) in (bool, int, float, NoneType) and type(value) in union_members(hint):
        return value  # The parser would take a tenth of a millisecond to say the same.
    if takes_list(hint) and value is not None:
        value = [_to_python(item) for item in (value if isinstance(value, list | tuple) else [value])]
    if str in union_members(hint) and isinstance(value, int | float | date) and not isinstance(value, bool):
        value = str(value)
    if int in union_members(hint) and float not in union_members(hint) and _INTEGRAL_FLOAT.fullmatch(str(value)):
        value = whole_number(str(value))
    try:
        converted = _parser(hint).parse_object({"value": value}, defaults=False).value
        if converted is None and NoneType not in union_members(hint):
            raise ValueError
    except (ArgumentError, TypeError, ValueError, RecursionError):
        raise LexigraftError(f"{name} must be {describe_type(hint)}, not {value!r:.80}.") from None
    return converted


def whole_number(text: str) -> int:
    """Parse an integer. Accept `100.0` too, since sweeps and spreadsheets write 100 that way."""
    return int(text.partition(".")[0] if _INTEGRAL_FLOAT.fullmatch(text) else text)


def union_members(hint: Any) -> tuple[Any, ...]:
    """Return the members of a union type, or a tuple of just `hint` if it is not a union."""
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def takes_list(hint: Any) -> bool:
    """Return whether a type is a list, or a union whose first member is a list."""
    return get_origin(union_members(hint)[0]) is list


def describe_type(hint: Any) -> str:
    """Describe a type in plain words for an error message, as in `a whole number or null`."""
    if len(union_members(hint)) > 1:
        return " or ".join(map(describe_type, union_members(hint)))
    if get_origin(hint) is Literal:
        return f"one of {', '.join(get_args(hint))}"
    if get_origin(hint) is list:
        return f"a list, each item {describe_type(get_args(hint)[0])}"
    return _TYPE_NAMES.get(hint, "a mapping of names to values")


def _to_python(value: Any) -> Any:
    """Convert NumPy values to Python's and paths to strings, also among a dict's values."""
    if type(value).__module__ == "numpy":
        return value.tolist()
    if isinstance(value, dict):
        return {name: _to_python(each) for name, each in value.items()}
    return value.__fspath__() if hasattr(value, "__fspath__") else value


@cache
def _parser(hint: Any) -> Any:
    """Return a cached jsonargparse parser with one argument, `--value`, of the type `hint`."""
    parser = ArgumentParser(exit_on_error=False, add_help=False)
    parser.add_argument("--value", type=hint)
    return parser


def chosen_seed(given: int | None = None) -> int:
    """Return the seed `given`, or else the one that Lightning's `seed_everything` set, or else 0."""
    return int(os.environ.get("PL_GLOBAL_SEED", 0) if given is None else given)
