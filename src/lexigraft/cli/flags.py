"""Flags made from a function's signature or a settings class, with help from their docstrings."""

import argparse
import inspect
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import fields
from types import NoneType
from typing import Any, Literal, NoReturn, get_args, get_origin, get_type_hints

import yaml

from lexigraft.errors import UsageError, did_you_mean
from lexigraft.options import describe_type, takes_list, union_members, whole_number

# These arguments are never parsed as YAML, so that `[MASK]` is a word and not a list.
_TYPED_TEXT = ("words", "queries", "sentences", "positive", "negative")


class Parser(argparse.ArgumentParser):
    """An argument parser for one function. It returns only the given arguments, so the function's defaults apply."""

    def __init__(self, function: Callable[..., Any], usage: str, name: str | None = None) -> None:
        """Set up the help from `function`'s docstring.

        `usage` shows the positional arguments. `name` is the command's name, by default that of the function.
        """
        description = (inspect.getdoc(function) or "").partition("\nArgs:")[0]
        super().__init__(
            f"lexigraft {name or function.__name__}",
            usage=f"%(prog)s {usage} [options]",
            description=description,
            allow_abbrev=False,
            argument_default=argparse.SUPPRESS,
        )
        self._function, self._help = function, _help_for(function)
        self._groups: dict[str, Any] = {}
        self._settings: set[str] = set()
        self._unset: dict[str, Any] = {}
        self.suggest: Callable[[str, list[str]], str] = did_you_mean

    def add(self, name: str, **options: Any) -> None:
        """Add an argument for the function's parameter of that name, with its help from the function's docstring."""
        options.setdefault("help", self._help.get(name.lstrip("-")))
        self.add_argument(name, **options)

    def add_keywords(self, **special: dict[str, Any]) -> None:
        """Add a flag for each keyword-only parameter, typed by its annotation. `special` has extra argparse options by
        name.
        """
        for name, parameter in inspect.signature(self._function).parameters.items():
            if parameter.kind is parameter.KEYWORD_ONLY and name != "options":
                self.add(f"--{name}", **_flag_for(parameter) | special.get(name, {}))

    def add_settings(self, kind: Any, prefix: str = "", skip: Collection[str] = (), values: Any = None) -> None:
        """Add a flag `--PREFIXfield` for each field of the settings class `kind`, unless it is in `skip` or already
        added.

        `values` has the defaults that the help shows. Parsed values stay text, for `options.build` to convert.
        """
        group = self._groups.get(prefix) or self.add_argument_group(prefix.rstrip(".") or "settings")
        self._groups[prefix] = group
        values = values or kind()
        hints = get_type_hints(kind)
        described: dict[str, str] = {}
        for ancestor in reversed(kind.__mro__):
            described |= _help_for(ancestor)
        for field in fields(kind):
            if field.name not in skip and prefix + field.name not in self._settings:
                self._settings.add(prefix + field.name)
                hint = hints[field.name]
                default = getattr(values, field.name)
                if NoneType in union_members(hint) or takes_list(hint):
                    self._unset[prefix + field.name] = None if NoneType in union_members(hint) else []
                choices = re.findall(r"one of (.*?)(?: or |$)", describe_type(hint))
                shown = [f"One of {each}." for each in choices]
                if default not in (None, [], {}):
                    shown.append(f"[{default}]")
                options: dict[str, Any] = {"nargs": "*", "action": "extend"} if takes_list(hint) else {}
                if hint is bool:
                    options = {"nargs": "?", "const": True}
                group.add_argument(
                    f"--{prefix}{field.name}",
                    dest=prefix + field.name,
                    metavar="true|false" if hint is bool else field.name.rpartition("_")[2].upper(),
                    help=" ".join([described[field.name], *shown]),
                    **options,
                )

    def shorten_help(self, common: Sequence[str], arguments: list[str]) -> None:
        """Make `--help` show only the `common` flags, in that order, and `--help-all` every one."""
        self.add_argument("--help-all", action="help", help="Show every option.")
        if {"-h", "--help"}.isdisjoint(arguments):
            return
        for group in self._action_groups:
            group._group_actions = [each for each in group._group_actions if not each.option_strings]  # noqa: SLF001
        self._optionals._group_actions = [self._option_string_actions[flag] for flag in common]  # noqa: SLF001
        self.epilog = f"`{self.prog} --help-all` shows every option."

    def leave_out_of_help(self, prefix: str) -> None:
        """Hide the group of settings with this prefix from `--help`. Its flags still work."""
        self._action_groups.remove(self._groups[prefix])

    def read(self, arguments: list[str]) -> dict[str, Any]:
        """Parse the arguments, and return a dict of those that were given. Raise `UsageError` for unknown ones."""
        plain, nulls = self._plain_arguments(arguments)
        given, unknown = self.parse_known_args(plain)
        if flag := next((each.partition("=")[0] for each in unknown if each.startswith("-")), None):
            known = [name for action in self._actions for name in action.option_strings[:1]]
            self.error(f"there is no option {flag}.{self.suggest(flag, known)}")
        if unknown:
            self.error(f"unexpected arguments: {' '.join(unknown)}.")
        return nulls | {name: value if name in _TYPED_TEXT else _as_list(value) for name, value in vars(given).items()}

    def _plain_arguments(self, arguments: list[str]) -> tuple[list[str], dict[str, Any]]:
        """Normalise arguments for argparse. Return them, and a dict of the settings that `--name=None` clears.

        Hyphens in flags become underscores, and `--switch=True` becomes `--switch`. A W&B sweep's agent needs this, as
        it writes every flag as `--name=value` with Python's spelling of the value.
        """
        actions = {name: action for action in self._actions for name in action.option_strings}
        parameters = inspect.signature(self._function).parameters
        plain, nulls = [], {}
        for argument in arguments:
            argument = argument if argument.partition("=")[0] in actions else _with_underscores(argument)
            flag, _, value = argument.partition("=")
            action = actions.get(flag)
            if action and action.nargs == 0 and value.lower() in ("true", "false", "none"):
                plain += [flag] if value.lower() == "true" else []
            elif action and value == "None" and action.dest in self._unset:
                nulls[action.dest] = self._unset[action.dest]
            elif action and value == "None":
                if action.dest not in parameters or parameters[action.dest].default is not None:
                    self.error(f"{flag} cannot be None. Give it a value, or leave it out.")
            else:
                plain.append(argument)
        return plain, nulls

    def error(self, message: str) -> NoReturn:
        """Raise a `UsageError` that points to `--help`, instead of exiting as argparse does."""
        raise UsageError(f"{message.rstrip('.')}{'' if message.endswith('?') else '.'} See: {self.prog} --help")


def _flag_for(parameter: inspect.Parameter) -> dict[str, Any]:
    """Return the argparse options that a parameter's default and type imply: a switch, an integer, choices, or none."""
    if parameter.default is False:
        return {"action": "store_true"}
    hint = union_members(parameter.annotation)[0]
    if hint is int:
        return {"type": whole_number, "metavar": "N"}
    if get_origin(hint) is Literal:
        return {"choices": get_args(hint)}
    return {}


def _with_underscores(argument: str) -> str:
    """Replace the hyphens in a flag's name with underscores, so that `--min-count` means `--min_count`."""
    return re.sub(r"^--([\w.-]+)", lambda flag: "--" + flag[1].replace("-", "_"), argument)


def _as_list(value: Any) -> Any:
    """Parse a single argument written as a YAML list, such as `[a, b]`. Return any other value unchanged."""
    if isinstance(value, list) and len(value) == 1 and re.fullmatch(r"\[.*\]", value[0]):
        try:
            return yaml.safe_load(value[0])
        except (yaml.YAMLError, RecursionError):
            pass
    return value


def argument_descriptions(subject: Any) -> dict[str, str]:
    """Return the description of each name in a docstring's `Args` or `Attributes` section."""
    entries = re.findall(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", inspect.getdoc(subject) or "", re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}


def _help_for(subject: Any) -> dict[str, str]:
    """Return the argument descriptions in a docstring as argparse help, with `%` escaped and backticks removed."""
    return {name: text.replace("%", "%%").replace("`", "") for name, text in argument_descriptions(subject).items()}
