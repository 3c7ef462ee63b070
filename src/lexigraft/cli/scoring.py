"""The command that scores vectors."""

import json

from lexigraft.cli.flags import Parser
from lexigraft.evaluation.evaluate import evaluate
from lexigraft.report.terminal import print_scores
from lexigraft.runs.settings.evaluation import EvaluationSettings


def evaluate_shell(arguments: list[str]) -> None:
    """Run `evaluate` with command-line arguments, and print the scores as tables or JSON."""
    parser = Parser(evaluate, "VECTORS... [--similarity FILE...] [--documents PATH] [--json] [--report FILE.html]")
    parser.add("vectors", nargs="+", metavar="VECTORS")
    parser.add("--json", action="store_true", help="Print the rows as one JSON list.")
    parser.add_keywords(encoder={"action": "store", "nargs": "?", "const": True, "metavar": "NAME"})
    parser.add_settings(EvaluationSettings, skip=["full"])
    given = parser.read(arguments)
    as_json = given.pop("json", False)
    rows = evaluate(**given)
    if as_json:
        print(json.dumps([row.as_dict() for row in rows], indent=1))
    else:
        print_scores(rows, "--json and --report")
