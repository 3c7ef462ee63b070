"""Readers for JSON and YAML lexicons: a mapping from each term to its synonyms, or a list of sets or of records."""

import json
import re
from collections.abc import Iterable
from typing import Any

import yaml

from lexigraft.errors import LexigraftError, require
from lexigraft.io.lines import read_lines
from lexigraft.io.rows import parse_number
from lexigraft.io.sources import Source
from lexigraft.lexicon.formats.cells import terms_in
from lexigraft.lexicon.formats.labels import add_related, relation_of, role_of
from lexigraft.lexicon.lexicon import RELATIONS, Lexicon
from lexigraft.lexicon.reading import FileOptions

YAML_HEAD = re.compile(
    r"\A\s*---\s*\n|^[^\s#\[][^\t\n]*: *(\[.*|\{.*|\n(#.*\n)* *- .*|\n +\S.*:.*)$|\A- \S", re.MULTILINE
)
YAML_LINE = re.compile(r"^(\s|- |---|[^\t]*:(\s|$))")
JSON_HEAD = re.compile(r'\s*(\{\s*["}]|\[\s*["\[{\]])')

_SHAPES = "Expected each term with a list of its synonyms, or with lists named synonyms, antonyms, broader or related."


def read_json(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read a JSON or JSON Lines file into `lexicon`. JSON-LD is rejected."""
    lines = [line for _, line in read_lines(source, options.encoding)]
    decoder = json.JSONDecoder(object_pairs_hook=_Pairs, parse_int=str, parse_float=str)
    filled = [line for line in lines if line.strip()]
    require(
        not any(re.search(r'"@(context|graph|id)"\s*:', line) for line in filled),
        f"{source.name} is JSON-LD, whose contexts may have to be fetched. Save it as Turtle or RDF/XML.",
    )
    try:
        one_on_each_line = len(filled) > 1 and all(line[0] == "{" and line.rstrip()[-1] == "}" for line in filled)
        content = list(map(decoder.decode, filled)) if one_on_each_line else decoder.decode("\n".join(lines))
    except (ValueError, RecursionError) as error:
        raise LexigraftError(f"{source.name}: not valid JSON ({error}).") from None
    _add_content(content, lexicon, source.name)


def read_yaml_mapping(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read a YAML file into `lexicon`, treating every scalar as a string."""
    text = "\n".join(line for _, line in read_lines(source, options.encoding))
    try:
        content = _build_from_events(yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)), source.name)
    except yaml.YAMLError as error:
        raise LexigraftError(f"{source.name}: not valid YAML: {' '.join(str(error).split())[:200]}.") from None
    _add_content(content, lexicon, source.name)


class _Pairs(list):
    """A mapping stored as a list of key and value pairs, so that a repeated headword is not overwritten."""


def _build_from_events(events: Iterable[Any], name: str) -> Any:
    """Build nested lists and `_Pairs` from a YAML parser's events, rejecting aliases and deep nesting.

    Every scalar stays a string, since `no` and `1.10` are terms here.
    """
    open_lists: list[list[Any]] = [[]]
    for event in events:
        require(not isinstance(event, yaml.AliasEvent), f"{name}: YAML aliases are not supported. Write out each list.")
        if isinstance(event, yaml.ScalarEvent):
            open_lists[-1].append(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_lists.append([])
            require(len(open_lists) < 10, f"{name} is nested too deeply. {_SHAPES}")
        elif isinstance(event, yaml.CollectionEndEvent):
            items = open_lists.pop()
            is_mapping = isinstance(event, yaml.MappingEndEvent)
            open_lists[-1].append(_Pairs(zip(items[::2], items[1::2])) if is_mapping else items)
    return open_lists[0][0] if len(open_lists[0]) == 1 else open_lists[0]


def _add_content(content: Any, lexicon: Lexicon, name: str, relation: str = "synonyms") -> None:
    """Add parsed JSON or YAML to `lexicon`, recursing into sections such as `antonyms`.

    `content` is a mapping of terms or sections, or a list of records or sets. `name` is the file's name for errors.
    """
    require(isinstance(content, list), f"{name} is not a lexicon. {_SHAPES}")
    for item in content:
        if isinstance(content, _Pairs):
            key, value = item
            is_section = isinstance(key, str) and key.lower() in (*RELATIONS, "narrower", "forms", "definitions")
            if is_section and isinstance(value, list) and not any(isinstance(each, str) for each in value):
                _add_content(value, lexicon, name, key.lower())
            else:
                _add_entry(key, value, lexicon, name, relation)
        elif isinstance(item, _Pairs):
            heads = [value for key, value in item if role_of(str(key)) == "word"]
            if len(heads) == 1 and len(item) > 1:
                _add_entry(
                    heads[0], _Pairs(each for each in item if role_of(str(each[0])) != "word"), lexicon, name, relation
                )
            else:
                require(len(item) == 1, f"{name}: a record needs exactly one field such as word or term. {_SHAPES}")
                _add_content(item, lexicon, name, relation)
        else:
            terms = _parse_terms(item, name, item)
            lexicon.reading.counted["entries"] += 1
            if relation == "synonyms":
                lexicon.add_set(terms)
            elif terms:
                add_related(lexicon, terms[0], terms[1:], relation)


def _add_entry(word: Any, value: Any, lexicon: Lexicon, name: str, relation: str) -> None:
    """Add one headword's entry from JSON or YAML to `lexicon`.

    `value` holds the terms to link by `relation`, or maps terms to weights, or maps fields such as `antonyms` and
    `definition` to their contents.
    """
    require(isinstance(word, str), f"{name}: {word!r:.40} is not a term. {_SHAPES}")
    lexicon.reading.counted["entries"] += 1
    if not isinstance(value, _Pairs):
        add_related(lexicon, word, [value] if relation == "definitions" else _parse_terms(value, name, word), relation)
        return
    roles = [role_of(str(key)) for key, _ in value]
    known = [role if role and (relation_of(role) or role in ("forms", "definitions")) else None for role in roles]
    if value and not any(known) and all(isinstance(each, str) and parse_number(each) is not None for _, each in value):
        for other, weight in value:
            add_related(lexicon, word, [str(other)], relation, weight=max(0.0, parse_number(weight) or 0))
        return
    for role, (key, each) in zip(known, value):
        if role == "definitions" and isinstance(each, str):
            lexicon.add_definition(word, each)
        elif role:
            add_related(lexicon, word, _parse_terms(each, name, word, sentences=role == "definitions"), role)
        else:
            lexicon.reading.skip("fields that name no relation", f"{key!r:.40} of {word!r:.40}")


def _parse_terms(value: Any, name: str, owner: Any, sentences: bool = False) -> list[str]:
    """Convert a JSON or YAML value to a list of terms, splitting a string at its separators.

    Any other shape raises an error that cites the file `name` and the entry `owner`. So does an item of ten or more
    words, unless `sentences` is set.
    """
    terms = [] if value is None else terms_in(value) if isinstance(value, str) else value
    fits = isinstance(terms, list) and all(isinstance(each, str) for each in terms)
    require(
        fits and (sentences or all(len(each.split()) < 10 for each in terms)),
        f"{name}: the entry {owner!r:.40} holds {value!r:.60}. {_SHAPES}",
    )
    return terms
