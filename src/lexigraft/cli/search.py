"""The command `search` in a terminal."""

import json
import re

from lexigraft.cli.flags import Parser
from lexigraft.console import printable
from lexigraft.report.terminal import indented
from lexigraft.retrieval.search import search

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_CHARACTERS_SHOWN = 300
_LETTERS_MATCHED = 5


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
            print(indented(_excerpt(hit["passage"], query)))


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
