"""The commands that ask about some words or sentences."""

import json
import sys
from collections.abc import Callable
from itertools import compress
from typing import Any

from lexigraft.analysis.axis import Positions, axis
from lexigraft.analysis.neighbors import NeighborLists, neighbors
from lexigraft.cli.flags import Parser
from lexigraft.console import log, printable
from lexigraft.io.file_options import split_encoding
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import single_source
from lexigraft.models.queries import contexts, encode, reconstruct
from lexigraft.report.terminal import indented, print_table
from lexigraft.vectors.neighbors import SplitNeighbors

_REPLICATE_FLAGS: dict[str, dict[str, Any]] = {
    "unit": {"metavar": "COLUMN"},
    "corpus": {"nargs": "+", "action": "extend"},
}


def neighbors_shell(arguments: list[str]) -> None:
    """Run `neighbors` with command-line arguments, and print each word's nearest words."""
    parser = Parser(neighbors, "VECTORS WORD... [--positive WORD... --negative WORD...]")
    parser.add("vectors", metavar="VECTORS")
    _print_ranked(neighbors, parser, arguments)


def axis_shell(arguments: list[str]) -> None:
    """Run `axis` with command-line arguments, and print the words' positions as a table or JSON."""
    parser = Parser(axis, "RUN --poles WORD,WORD WORD,WORD --words WORD... [--against WORD...]")
    parser.add("run", metavar="RUN")
    parser.add("--json", action="store_true", help="Print one JSON object, with words, association and methods.")
    several = {"nargs": "+", "action": "extend", "metavar": "WORD"}
    parser.add_keywords(
        poles={"nargs": "+", "action": "extend", "required": True, "metavar": "WORD,WORD"},
        words=several | {"required": True},
        against=several,
        **_REPLICATE_FLAGS,
    )
    given = parser.read(arguments)
    as_json = given.pop("json", False)
    found = axis(**given)
    if as_json:
        print(json.dumps({"words": found, "association": found.association, "methods": found.methods}, indent=1))
    else:
        _print_positions(found)


def contexts_shell(arguments: list[str]) -> None:
    """Run `contexts` with command-line arguments, and print each word's top contexts."""
    parser = Parser(contexts, "RUN WORD...")
    parser.add("run", metavar="RUN")
    _print_ranked(contexts, parser, arguments)


def encode_shell(arguments: list[str]) -> None:
    """Run `encode` with command-line arguments, and print each sentence's vector on a line."""
    for row in encode(**_run_and_sentences(Parser(encode, "RUN SENTENCE..."), arguments)):
        print(" ".join(f"{value:.6g}" for value in row))


def reconstruct_shell(arguments: list[str]) -> None:
    """Run `reconstruct` with command-line arguments, and print each rebuilt sentence."""
    for sentence in reconstruct(**_run_and_sentences(Parser(reconstruct, "RUN SENTENCE..."), arguments)):
        print(printable(sentence))


def _print_ranked(query: Callable[..., dict[str, Any]], parser: Parser, arguments: list[str]) -> None:
    """Add the shared flags to `parser`, run `query` (`neighbors` or `contexts`), and print each word's ranked list."""
    several = {"nargs": "+", "action": "extend", "metavar": "WORD"}
    parser.add("words", nargs="*" if query is neighbors else "+", metavar="WORD")
    parser.add_keywords(positive=several, negative=several, **_REPLICATE_FLAGS)
    given = parser.read(arguments)
    if query is neighbors and sys.stdout.isatty():
        given["forms_apart"] = True
    found = query(**given)
    for word, ranked in found.items():
        forms, others = ranked if isinstance(ranked, SplitNeighbors) else ([], ranked)
        print(printable(word))
        if forms:
            print(f"   forms  {printable(', '.join(dict(forms)))}")
        if others and getattr(others[0], "share", None) is not None:
            _print_with_shares(others)
            continue
        for each in others:
            print(f"  {each[1]:6.3f}  {printable(each[0])}{' *' if getattr(each, 'lexicon_only', False) else ''}")
    if isinstance(found, NeighborLists) and any(map(given.get, ("replicates", *_REPLICATE_FLAGS))):
        log.info("Methods: %s", found.methods)


def _print_with_shares(others: list[Any]) -> None:
    """Print neighbours with their cosines, their intervals, and the share of replicates that list each."""
    print(f"  cosine  {'95% interval':16}  share")
    for each in others:
        interval = "too rare" if each.low is None else f"[{each.low:.3f}, {each.high:.3f}]"
        print(f"  {each[1]:6.3f}  {interval:16}  {each.share:5.0%}  {printable(each[0])}")
    print(f"  On average, a replicate lists {sum(each.share for each in others):.1f} of these {len(others)}.")


def _print_positions(found: Positions) -> None:
    """Print a table of the words' positions on an axis, then the finding, and log the methods."""
    first, second = found.pole_names
    headings = ["word", "list", "position", "95% interval", "nearer to"]

    def cells(record: dict[str, Any]) -> list[str]:
        """Return one word's table cells: the word, its list, its position, its interval, and the nearer pole."""
        interval, side = "too rare", ""
        if record["low"] is not None:
            interval = f"[{record['low']:+.3f}, {record['high']:+.3f}]"
            side = first if record["low"] > 0 else second if record["high"] < 0 else ""
        return [record["word"].replace("_", " "), record.get("list", ""), f"{record['position']:+.3f}", interval, side]

    shown = [True, bool(found.association), True, *[found.replicates > 0] * 2]
    print_table(list(compress(headings, shown)), [list(compress(cells(record), shown)) for record in found])
    print(indented(found.finding, 0))
    log.info("Methods: %s", found.methods)


def _run_and_sentences(parser: Parser, arguments: list[str]) -> dict[str, Any]:
    """Parse a run and some sentences into keyword arguments, adding the non-blank lines of `--file` as sentences."""
    parser.add("run", metavar="RUN")
    parser.add("sentences", nargs="*", metavar="SENTENCE")
    parser.add("--file", help="A file with a sentence on each line.")
    parser.add_keywords()
    given = parser.read(arguments)
    sentences = given.pop("sentences", [])
    if "file" in given:
        path, encoding = split_encoding(given.pop("file"))
        with single_source(path) as source:
            sentences += [line for _, line in read_lines(source, encoding) if line.strip()]
    return {**given, "sentences": sentences}
