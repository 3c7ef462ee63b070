"""The commands `usage` and `compare` in a terminal."""

import json
from typing import Any

from lexigraft.analysis.compare import ONLY_A_RANKING, compare, shift_table
from lexigraft.cli.flags import Parser
from lexigraft.console import printable
from lexigraft.group_usage.outputs import CAUTION, figures_of, finding, with_interval
from lexigraft.group_usage.usage import usage
from lexigraft.report.terminal import indented, print_table

_WORDS_EXPLAINED = 2


def usage_shell(arguments: list[str]) -> None:
    parser = Parser(usage, "RUN --by COLUMN [--words WORD...] [--json] [--report FILE.html]")
    parser.add("run", metavar="RUN")
    parser.add("--json", action="store_true", help="Print one JSON list, with an object for each word.")
    several = {"nargs": "+", "action": "extend"}
    parser.add_keywords(
        by={"required": True, "metavar": "COLUMN"},
        axis={"nargs": 2, "metavar": "WORD,WORD"},
        **dict.fromkeys(("words", "cuts", "where", "corpus"), several),
    )
    given = parser.read(arguments)
    as_json = given.pop("json", False)
    records = usage(**given)
    if as_json:
        print(json.dumps(records, indent=1))
        return
    shown = records if "words" in given else [each for each in records if "apart" in each["groups"][0]] or records[:20]
    lines = [[each["word"].replace("_", " "), *figures_of(each), f"{each['uses']:,}"] for each in shown]
    print_table(["word", "distance", "p", "q", "uses"], lines)
    for record in shown if "words" in given else shown[:_WORDS_EXPLAINED]:
        _print_groups(record)
    print(indented(f"{finding(records)} {CAUTION}", 0))


def _print_groups(record: dict[str, Any]) -> None:
    if record["p"] is None:
        return
    print(printable(record["word"].replace("_", " ")))
    for group in record["groups"]:
        place = f", at {with_interval(group['axis'])} on the axis" if "axis" in group else ""
        print(indented(f"{group['group']}: {group['uses']:,} uses in {group['documents']:,} documents{place}", 2))
        for name, label in (("nearest", "nearest"), ("apart", "set apart by")):
            print(indented(f"{label}: {', '.join(group[name][:6]).replace('_', ' ')}"))
        for passage in group["passages"][:1]:
            print(indented(f"{passage['id']}: {passage['text']}"))
    print()


def compare_shell(arguments: list[str]) -> None:
    parser = Parser(compare, "VECTORS VECTORS [--json] [--report FILE.html] [--aligned FILE]")
    parser.add("first", metavar="VECTORS")
    parser.add("second", metavar="VECTORS")
    parser.add("--json", action="store_true", help="Print one JSON list, with an object for each word.")
    parser.add_keywords(words={"nargs": "+", "action": "extend"})
    given = parser.read(arguments)
    as_json = given.pop("json", False)
    records = compare(**given)
    if as_json:
        print(json.dumps(records, indent=1))
    else:
        print_table(*shift_table(records, given["first"], given["second"]))
        print(ONLY_A_RANKING)
