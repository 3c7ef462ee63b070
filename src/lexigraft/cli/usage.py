"""The commands `usage` and `compare` in a terminal."""

import json
from typing import Any

from lexigraft.analysis.compare import compare
from lexigraft.cli.flags import Parser
from lexigraft.console import printable
from lexigraft.group_usage.results import CAUTION, format_interval, matched_forms
from lexigraft.group_usage.usage import usage
from lexigraft.report.html import display_word
from lexigraft.report.terminal import indented, print_table

_WORDS_EXPLAINED = 2
_WORDS_SHOWN = 6
_SEVERAL = {"nargs": "+", "action": "extend"}
_COLUMNS = _SEVERAL | {"metavar": "COLUMN"}


def usage_shell(arguments: list[str]) -> None:
    """Run `usage` with command-line arguments, and print JSON, or a table, some words' details and the finding."""
    parser = Parser(usage, "RUN --by COLUMN [--words WORD...] [--control COLUMN...] [--json] [--report FILE.html]")
    parser.add("run", metavar="RUN")
    parser.add("--json", action="store_true", help="Print one JSON list, with an object for each word.")
    parser.add_keywords(
        by={"required": True, "action": "append", "metavar": "COLUMN"},
        unit={"action": "append", "metavar": "COLUMN|none"},
        control=_COLUMNS,
        axis={"nargs": 2, "metavar": "WORD,WORD"},
        **dict.fromkeys(("words", "cuts", "where", "corpus"), _SEVERAL),
    )
    given = parser.read(arguments)
    as_json = given.pop("json", False)
    results = usage(**given)
    if as_json:
        print(json.dumps(results, indent=1))
        return
    print_table(*results.table(results.shown))
    for record in results.shown if "words" in given else results[:_WORDS_EXPLAINED]:
        _print_groups(record)
    _print_paragraphs(f"{results.finding()} {CAUTION}", f"Methods: {results.methods}")


def _print_groups(record: dict[str, Any]) -> None:
    """Print how each group uses one word: its counts, nearest words and a passage. An untested word prints nothing."""
    if record["p"] is None:
        return
    print(printable(display_word(record["word"])))
    if "matched" in record:
        print(indented(f"It matches {matched_forms(record)}.", 2))
    if "axis_change" in record:
        print(indented(f"From first to last, it moves {format_interval(**record['axis_change'])} along the axis.", 2))
    for group in record["groups"]:
        place = f", at {format_interval(**group['axis'])} on the axis" if "axis" in group else ""
        print(indented(f"{group['group']}: {group['uses']:,} uses in {group['documents']:,} documents{place}", 2))
        for name, label in (("nearest", "nearest"), ("apart", "set apart by")):
            if group[name]:
                print(indented(f"{label}: {', '.join(map(display_word, group[name][:_WORDS_SHOWN]))}"))
        for passage in group["passages"][:1]:
            print(indented(f"{passage['id']}: {passage['text']}"))
    print()


def _print_paragraphs(*paragraphs: str) -> None:
    print("\n\n".join(indented(each, 0) for each in paragraphs))


def compare_shell(arguments: list[str]) -> None:
    """Run `compare` with command-line arguments, and print JSON, or a table with the finding and the methods."""
    parser = Parser(compare, "VECTORS VECTORS [--json] [--report FILE.html] [--aligned FILE]")
    parser.add("first", metavar="VECTORS")
    parser.add("second", metavar="VECTORS")
    parser.add("--json", action="store_true", help="Print one JSON list, with an object for each word.")
    parser.add_keywords(
        words=_SEVERAL, corpus={"nargs": 2, "metavar": "TEXT"}, control=_COLUMNS, unit={"metavar": "COLUMN|none"}
    )
    given = parser.read(arguments)
    as_json = given.pop("json", False)
    results = compare(**given)
    if as_json:
        print(json.dumps(results, indent=1))
    else:
        print_table(*results.table())
        _print_paragraphs(results.finding, f"Methods: {results.methods}")
