"""The commands whose answers are documents and passages."""

import json
import re
import shutil
import sys
import textwrap
from typing import Any

from lexigraft.cli.flags import Parser
from lexigraft.console import printable
from lexigraft.group_usage.outputs import CAUTION, figures_of, finding, with_interval
from lexigraft.group_usage.usage import usage
from lexigraft.report.terminal import print_table
from lexigraft.retrieval.search import search

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_CHARACTERS_SHOWN = 300
_LETTERS_MATCHED = 5
_WORDS_EXPLAINED = 2


def search_shell(arguments: list[str]) -> None:
    parser = Parser(search, "RUN QUERY... [--corpus CORPUS] [--topn N] [--by hybrid|vectors|words] [--json]")
    parser.add("run", metavar="RUN")
    parser.add("queries", nargs="+", metavar="QUERY")
    parser.add("--json", action="store_true", help="Print one JSON list, with a list of hits for each query.")
    parser.add_keywords(corpus={"nargs": "+"})
    given = parser.read(arguments)
    as_json = given.pop("json", False)
    found = search(**given)
    if as_json:
        print(json.dumps(found, indent=1))
        return
    for query, hits in zip(given["queries"], found):
        print(printable(query))
        for rank, hit in enumerate(hits, 1):
            columns = "".join(f"  {name}: {_short(value, 120)}" for name, value in hit["columns"].items() if value)
            print(printable(f"{rank:3}. {hit['score']:.3f}  {hit['id']}{columns}"))
            print(_indented(_excerpt(hit["passage"], query)))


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
    print(_indented(f"{finding(records)} {CAUTION}", 0))


def _print_groups(record: dict[str, Any]) -> None:
    if record["p"] is None:
        return
    print(printable(record["word"].replace("_", " ")))
    for group in record["groups"]:
        place = f", at {with_interval(group['axis'])} on the axis" if "axis" in group else ""
        print(_indented(f"{group['group']}: {group['uses']:,} uses in {group['documents']:,} documents{place}", 2))
        for name, label in (("nearest", "nearest"), ("apart", "set apart by")):
            print(_indented(f"{label}: {', '.join(group[name][:6]).replace('_', ' ')}"))
        for passage in group["passages"][:1]:
            print(_indented(f"{passage['id']}: {passage['text']}"))
    print()


def _excerpt(passage: str, query: str) -> str:
    """The passage from the sentence that shares most with the query, as far as a few lines hold."""

    def beginnings(text: str) -> set[str]:
        return {word[:_LETTERS_MATCHED] for word in re.findall(r"\w{2,}", text.casefold())}

    sentences, asked = _SENTENCE_END.split(passage), beginnings(query)
    shared = [sum(map(len, asked & beginnings(sentence))) for sentence in sentences]
    first = shared.index(max(shared)) if len(passage) > _CHARACTERS_SHOWN else 0
    return ("… " if first else "") + _short(" ".join(sentences[first:]), _CHARACTERS_SHOWN)


def _short(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else (text[:most].rpartition(" ")[0] or text[:most]) + " …"


def _indented(text: str, depth: int = 5) -> str:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    return textwrap.fill(printable(text), width, initial_indent=" " * depth, subsequent_indent=" " * depth)
