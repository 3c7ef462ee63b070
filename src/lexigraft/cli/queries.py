"""The commands that ask about some words or sentences."""

import sys
from collections.abc import Callable
from typing import Any

from lexigraft.analysis.neighbors import neighbors
from lexigraft.cli.flags import Parser
from lexigraft.console import printable
from lexigraft.io.file_options import with_encoding
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import single_source
from lexigraft.models.queries import contexts, encode, reconstruct
from lexigraft.vectors.neighbors import FormsApart


def neighbors_shell(arguments: list[str]) -> None:
    parser = Parser(neighbors, "VECTORS WORD... [--positive WORD... --negative WORD...]")
    parser.add("vectors", metavar="VECTORS")
    _print_ranked(neighbors, parser, arguments)


def contexts_shell(arguments: list[str]) -> None:
    parser = Parser(contexts, "RUN WORD...")
    parser.add("run", metavar="RUN")
    _print_ranked(contexts, parser, arguments)


def encode_shell(arguments: list[str]) -> None:
    for row in encode(**_run_and_sentences(Parser(encode, "RUN SENTENCE..."), arguments)):
        print(" ".join(f"{value:.6g}" for value in row))


def reconstruct_shell(arguments: list[str]) -> None:
    for sentence in reconstruct(**_run_and_sentences(Parser(reconstruct, "RUN SENTENCE..."), arguments)):
        print(printable(sentence))


def _print_ranked(query: Callable[..., dict[str, Any]], parser: Parser, arguments: list[str]) -> None:
    several = {"nargs": "+", "action": "extend", "metavar": "WORD"}
    parser.add("words", nargs="*" if query is neighbors else "+", metavar="WORD")
    parser.add_keywords(positive=several, negative=several)
    given = parser.read(arguments)
    if query is neighbors and sys.stdout.isatty():
        given["forms_apart"] = True
    for word, ranked in query(**given).items():
        forms, others = ranked if isinstance(ranked, FormsApart) else ([], ranked)
        print(printable(word))
        if forms:
            print(f"   forms  {printable(', '.join(dict(forms)))}")
        for each in others:
            print(f"  {each[1]:6.3f}  {printable(each[0])}{' *' if getattr(each, 'lexicon_only', False) else ''}")


def _run_and_sentences(parser: Parser, arguments: list[str]) -> dict[str, Any]:
    parser.add("run", metavar="RUN")
    parser.add("sentences", nargs="*", metavar="SENTENCE")
    parser.add("--file", help="A file with a sentence on each line.")
    parser.add_keywords()
    given = parser.read(arguments)
    sentences = given.pop("sentences", [])
    if "file" in given:
        path, encoding = with_encoding(given.pop("file"))
        with single_source(path) as source:
            sentences += [line for _, line in read_lines(source, encoding) if line.strip()]
    return {**given, "sentences": sentences}
