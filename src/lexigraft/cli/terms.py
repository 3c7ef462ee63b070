"""The commands `terms` and `suggest` in a terminal."""

from datetime import timedelta
from typing import Any

from lexigraft.cli.flags import Parser
from lexigraft.console import log, pluralize, printable
from lexigraft.report.terminal import indented
from lexigraft.suggestions.suggest import suggest
from lexigraft.terminology.terms import terms


def terms_shell(arguments: list[str]) -> None:
    """Run `terms` with command-line arguments, and print the ranked terms unless they are written to `--out`."""
    parser = Parser(terms, "TEXTS_OR_RUN... [--language L] [--topn N] [--out terms.csv] [--lexicon NAME|FILE...]")
    parser.add("texts", nargs="+", metavar="TEXTS_OR_RUN")
    parser.add("--out", metavar="FILE.csv")
    parser.add_keywords(lexicon={"nargs": "+", "action": "extend"})
    given = parser.read(arguments)
    rows = terms(**given)
    if "out" in given:
        log.info("Wrote %s to %s.", pluralize(len(rows), "term"), given["out"])
        return
    for rank, row in enumerate(rows, 1):
        print(printable(f"{rank:3}. {row['score']:.3f}  {_describe_term(row)}"))
        print(indented(f"{row['passage']} [{_format_location(row)}]" if row["document"] else row["passage"]))


def _describe_term(row: dict[str, Any]) -> str:
    """Return a term with its abbreviation, its counts and its variants, on one line."""
    name = f"{row['term']} ({row['abbreviation']})" if row["abbreviation"] else row["term"]
    uses = pluralize(row["count"], "use") + (
        f" in {pluralize(row['documents'], 'document')}" if row["documents"] else ""
    )
    variants = f"also {', '.join(row['variants'])}" if row["variants"] else ""
    return "  ".join(filter(None, [name, uses, variants, "in the glossary" if row.get("in_glossary") else ""]))


def _format_location(row: dict[str, Any]) -> str:
    """Return where a term's example passage is: its document, page, section and time, as far as they are known."""
    time = None if row["time"] is None else str(timedelta(seconds=int(row["time"])))
    return ", ".join(filter(None, [row["document"], row["page"] and f"page {row['page']}", row["section"], time]))


def suggest_shell(arguments: list[str]) -> None:
    """Run `suggest` with command-line arguments, and log how many candidates it wrote for review."""
    parser = Parser(suggest, "VECTORS --out FILE.csv [--lexicon NAME|FILE...] [--concepts FILE] [--corpus CORPUS]")
    parser.add("vectors", metavar="VECTORS")
    parser.add("--out", required=True, metavar="FILE.csv")
    parser.add_keywords(lexicon={"nargs": "+", "action": "extend"}, corpus={"nargs": "+"})
    given = parser.read(arguments)
    candidates = sum(not row["accept"] for row in suggest(**given))
    log.info(
        "Wrote %s to %s. Write yes under `accept` where you agree.", pluralize(candidates, "candidate"), given["out"]
    )
