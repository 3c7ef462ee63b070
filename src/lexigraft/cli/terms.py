"""The commands `terms` and `suggest` in a terminal."""

from lexigraft.cli.flags import Parser
from lexigraft.console import counted, log
from lexigraft.suggestions.suggest import suggest


def suggest_shell(arguments: list[str]) -> None:
    parser = Parser(suggest, "VECTORS --out FILE.csv [--lexicon NAME|FILE...] [--corpus CORPUS]")
    parser.add("vectors", metavar="VECTORS")
    parser.add("--out", required=True, metavar="FILE.csv")
    parser.add_keywords(lexicon={"nargs": "+", "action": "extend"}, corpus={"nargs": "+"})
    given = parser.read(arguments)
    log.info("Wrote %s to %s.", counted(len(suggest(**given)), "candidate"), given["out"])
