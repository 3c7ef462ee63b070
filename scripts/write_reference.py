"""Write the manual's lists of commands, options and Python names from the code: python scripts/write_reference.py"""

import argparse
import contextlib
import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from unittest import mock

import lexigraft
from lexigraft import compat
from lexigraft.cli.commands import COMMANDS, JOBS
from lexigraft.cli.flags import Parser, argument_descriptions
from lexigraft.errors import UsageError
from lexigraft.runs.recipe import load_recipe, sections_of
from lexigraft.specialization.steps import STEPS

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
MARK = "<!-- What follows is written by scripts/write_reference.py. -->\n"

# The commands whose further flags are those of a recipe, and what is said in their place.
SHARED_FLAGS = {
    "train": "It also takes [every option of a recipe](options.md), such as `--data.lexicon` and `--model.dim`.",
    "study": "It also takes [every option of a recipe](options.md), for all its runs.",
    "prepare": "It also takes [the options of the corpus](options.md#corpus), without `corpus.` before them.",
    "evaluate": "It also takes [the options of evaluation](options.md#evaluation), without `evaluation.` before them.",
    "specialize": "It also takes [the options of its method](options.md#steps), without the method's name before them.",
}
# The members that are promised, beside those that Lightning's own classes have.
MEMBERS = {
    "Corpus": "documents annotation to_datasets",
    "Lexicon": "add add_forms add_definition synonyms antonyms linked definitions_of",
    "Run": "vectors text_vectors corpus recipe lexicons metrics",
    "SkipGram": "vectors forward loss word_rows context_rows load_from_checkpoint",
    "Struct2Seq": "vectors forward loss encode reconstruct teacher_forcing",
    "Vectors": "words dim find similarity most_similar most_similar_each embed encode rows crop part features_of "
    "to_gensim",
}
SETTINGS_AT = {
    "EvaluationSettings": "evaluation",
    "PairSettings": "data",
    "SkipGramSettings": "model",
    "Struct2SeqSettings": "model-for-struct2seq",
    "TreeSettings": "data-for-struct2seq",
}


def table(heading: str, rows: list[tuple[str, str]]) -> str:
    def cell(text: str) -> str:
        return text.replace("%%", "%").replace("|", "\\|")

    lines = [f"| `{name}` | {cell(text)} |" for name, text in rows]
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *lines]) if rows else ""


def flag_rows(actions: list[argparse.Action]) -> list[tuple[str, str]]:
    def meaning(action: argparse.Action) -> str:
        choices = f" One of {', '.join(action.choices)}." if action.choices else ""
        text = re.sub(r" \[([^ ]+)\]$", r" Default: `\1`.", action.help or "") + choices
        return text.replace("<", "&lt;").replace("*", "\\*")

    shown = [action for action in actions if action.help != argparse.SUPPRESS and "help" not in action.dest]
    return [
        ((action.option_strings or [action.metavar or action.dest])[0].replace("|", " or "), meaning(action))
        for action in shown
    ]


def parser_of(command: str) -> Parser:
    shell = resolve_name(f"lexigraft.cli.{COMMANDS[command].shell}")
    with mock.patch.object(Parser, "read", autospec=True, side_effect=UsageError) as read:
        with contextlib.suppress(UsageError):
            shell([])
        return read.call_args.args[0]


def commands() -> Iterator[str]:
    for job, names in JOBS.items():
        yield f"## {job}"
        for name in names:
            parser = parser_of(name)
            groups = parser._action_groups[:2] if name in SHARED_FLAGS else parser._action_groups  # noqa: SLF001
            yield f"### {name}"
            yield parser.description.strip()
            yield f"```text\n{parser.format_usage().removeprefix('usage: ')}```"
            yield table("Argument", flag_rows([each for group in groups for each in group._group_actions]))  # noqa: SLF001
            yield SHARED_FLAGS.get(name, "")


def settings_section(title: str, kind: type, prefix: str, values: object = None) -> Iterator[str]:
    parser = Parser(kind, "")
    parser.add_settings(kind, prefix, skip=["method"] if prefix[:-1] in STEPS else [], values=values)
    yield title
    yield parser.description.strip()
    yield table("Option", flag_rows(parser._actions))  # noqa: SLF001


def options() -> Iterator[str]:
    usual, of_trees = sections_of("skipgram"), sections_of("struct2seq")
    for section, kind in usual.items():
        yield from settings_section(f"## {section}", kind, f"{section}.", vars(load_recipe("default"))[section])
    for section, kind in of_trees.items():
        if kind is not usual[section]:
            values = vars(load_recipe("struct2seq"))[section]
            yield from settings_section(f"## {section}, for Struct2Seq", kind, f"{section}.", values)
    yield "## Steps"
    yield "A step follows training. `--graft false` removes that one from a recipe, and `--distill true` adds that."
    for method, step in STEPS.items():
        yield from settings_section(f"### {method}", step.settings, f"{method}.")


def call_of(name: str, subject: object) -> str:
    """Write a function's signature without annotations, which would bury the names."""
    signature = inspect.signature(subject)
    bare = [
        each.replace(annotation=each.empty)
        for each in signature.parameters.values()
        if each.name not in ("self", "cls")
    ]
    return name + str(signature.replace(parameters=bare, return_annotation=signature.empty))


def entry(title: str, name: str, subject: object) -> Iterator[str]:
    yield title
    if name in SETTINGS_AT:
        yield f"Takes [these options](options.md#{SETTINGS_AT[name]}) as keywords."
        return
    if isinstance(subject, frozenset):
        yield f"The words {', '.join(f'`{word}`' for word in sorted(subject))}."
        return
    if callable(subject) and name not in ("LexigraftError", "CallbackAny2Vec"):
        shown = re.sub(r"<built-in function (\w+)>|<class '([\w.]+)'>", r"\1\2", call_of(name, subject))
        yield f"```text\n{shown}\n```"
    yield inspect.getdoc(subject).partition("\nArgs:")[0].strip()
    yield table("Argument", list(argument_descriptions(subject).items()))


def api() -> Iterator[str]:
    public = {name: getattr(lexigraft, name) for name in sorted(lexigraft.__all__, key=str.lower)}
    for heading, wanted in (("Functions", inspect.isfunction), ("Classes", inspect.isclass)):
        yield f"## {heading}"
        for name, subject in public.items():
            if wanted(subject):
                yield from entry(f"### {name}", name, subject)
                for member in MEMBERS.get(name, "").split():
                    yield from entry(f"#### {name}.{member}", member, getattr(subject, member))
    yield "## lexigraft.compat"
    for name in compat.__all__:
        yield from entry(f"### {name}", name, getattr(compat, name))


PAGES = {FOLDER / "commands.md": commands, FOLDER / "options.md": options, FOLDER / "api.md": api}


def regenerated(page: Path) -> str:
    introduction = page.read_text("utf-8").partition(MARK)[0]
    return introduction + MARK + "\n" + "\n\n".join(filter(None, PAGES[page]())) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(regenerated(page), "utf-8")
