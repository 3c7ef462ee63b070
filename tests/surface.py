"""The public surface as plain values. Run it at a release, to record that release in `fixtures`."""

import contextlib
import inspect
import io
import json
import re

import lexigraft
from lexigraft.cli.main import main
from lexigraft.resources.recipes import shipped

# The members of each class that docs/api.md promises, besides its constructor.
MEMBERS = {
    "Vectors": "dim find most_similar similarity rows crop part features_of",
    "Corpus": "word_count annotation to_datasets",
    "Lexicon": "add add_forms synonyms antonyms",
    "Row": "key as_dict",
    "SkipGram": "vectors activated_contexts load_from_checkpoint",
    "Struct2Seq": "vectors encode reconstruct load_from_checkpoint",
}


def parameters(subject):
    """Each parameter's name, kind and default. A property has none."""
    if not callable(subject) or subject is lexigraft.LexigraftError:
        return []
    found = inspect.signature(subject).parameters.values()
    return [[each.name, each.kind.name, _default(each)] for each in found if not each.name.startswith("_")]


def signatures():
    found = {name: parameters(getattr(lexigraft, name)) for name in lexigraft.__all__}
    for name, members in MEMBERS.items():
        kind = getattr(lexigraft, name)
        found |= {f"{name}.{member}": parameters(getattr(kind, member)) for member in members.split()}
    return found


def flags():
    commands = re.findall(r"^  (\w+) ", _printed(["--help"]), re.MULTILINE)
    lines = [*commands, "train --config struct2seq"]
    return {line: re.findall(r"^  (--[\w.]+)", _printed([*line.split(), "--help"]), re.MULTILINE) for line in lines}


def recipes():
    return [*shipped(), *shipped(studies=True)]


def _default(parameter):
    return "required" if parameter.default is parameter.empty else repr(parameter.default)


def _printed(arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
        main(arguments)
    return out.getvalue()


if __name__ == "__main__":
    print(json.dumps({"signatures": signatures(), "flags": flags(), "recipes": recipes()}))
