"""The command `search` in a terminal."""

import json
import os
import re
import sys
from itertools import pairwise
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from lexigraft.cli.flags import Parser
from lexigraft.console import printable
from lexigraft.retrieval.search import search

_INDENT = 5
_LONGEST_VALUE = 120
# An argument that begins with a hyphen and is not an option or a number, such as `->>`.
_SYMBOL = re.compile(r"-(?!-?[a-zA-Z]|\d+$)")
_KEPT_AS_TYPED = "\0"  # No argument can hold this, so it hides a query from the parser of options.


def search_shell(arguments: list[str]) -> None:
    """Run `search` with command-line arguments, and print each query's hits as text or JSON.

    Everything after `--` is a query.
    """
    end = arguments.index("--") if "--" in arguments else len(arguments)
    arguments, last_queries = arguments[:end], arguments[end + 1 :]
    parser = Parser(search, "RUN QUERY... [--where CONDITION...] [--passages N] [--encoder [NAME]] [--json]")
    parser.add("run", metavar="RUN")
    parser.add("queries", nargs="*" if last_queries or "--encoder" in arguments else "+", metavar="QUERY")
    parser.add("--json", action="store_true", help="Print one JSON list, with a list of hits for each query.")
    parser.add_keywords(
        corpus={"nargs": "+"},
        where={"nargs": "+", "action": "extend", "metavar": "CONDITION"},
        encoder={"action": "store", "nargs": "?", "const": True, "metavar": "NAME"},
    )
    given = parser.read(_hide_symbols(arguments))
    given["queries"] = [query.removeprefix(_KEPT_AS_TYPED) for query in given.get("queries", ())] + last_queries
    name = given.get("encoder")
    if isinstance(name, str) and (
        not given["queries"] or (" " in name and not os.path.exists(os.path.expanduser(name)))
    ):
        parser.error(f"--encoder took {name!r} as the name of a model. Put the query before --encoder.")
    if not given["queries"]:
        parser.error("give a QUERY.")
    as_json = given.pop("json", False)
    found = search(**given)
    if as_json:
        print(json.dumps(found, indent=1))
        return
    for hits in found:
        print(printable(hits.query) + ("  (nothing matches well)" if hits.weak else ""))
        rank, before = 0, None
        for hit in hits:
            same = given.get("passages", 1) > 1 and hit["id"] == before
            rank, before = rank + (not same), hit["id"]
            _print_hit(hit, "" if same else f"{rank}.")


def _hide_symbols(arguments: list[str]) -> list[str]:
    """Prefix arguments such as `->>` with a marker, so that argparse does not read them as options."""
    return [_KEPT_AS_TYPED + each if _SYMBOL.match(each) else each for each in arguments]


def _print_hit(hit: dict[str, Any], rank: str) -> None:
    """Print a hit's document and place, its snippet, and its link. A document's further passages have no `rank`."""
    columns = hit["columns"].items() if rank else ()
    facts = [f"{name}: {_truncate(value)}" for name, value in columns if value]
    if hit["section"] and hit["section"] != hit["title"]:
        facts.append(f"section: {_truncate(hit['section'])}")
    if hit["page"]:
        facts.append(f"page: {hit['page']}")
    if hit["time"] is not None:
        minutes, seconds = divmod(int(hit["time"]), 60)
        facts.append(f"time: {minutes // 60}:{minutes % 60:02}:{seconds:02}")
    print(printable("  ".join([f"{rank:>4} {hit['score']:.3f}", hit["id"], *facts])))
    if sys.stdout.isatty():
        Console().print(Padding(_snippet(hit), (0, 0, 0, _INDENT), expand=False))
    else:
        print(" " * _INDENT + _snippet(hit).plain)
    if hit["link"]:
        print(" " * _INDENT + printable(hit["link"]))


def _snippet(hit: dict[str, Any]) -> Text:
    """Return a hit's snippet as rich text on one line, with its matches highlighted and ellipses where it is cut."""
    start, passage = hit["snippet_start"], hit["passage"]
    stop = start + len(hit["snippet"])
    bounds = [start, *(min(max(each, start), stop) for match in hit["matches"] for each in match), stop]
    text = Text("… " if start else "")
    for place, (first, last) in enumerate(pairwise(bounds)):
        text.append(printable(re.sub(r"\s+", " ", passage[first:last])), "bold underline" if place % 2 else None)
    return text.append(" …" if stop < len(passage) else "")


def _truncate(text: str) -> str:
    """Collapse white space, and truncate a long text at a word boundary with an ellipsis."""
    text = " ".join(text.split())
    most = _LONGEST_VALUE
    return text if len(text) <= most else (text[:most].rpartition(" ")[0] or text[:most]) + " …"
