"""The command `score` in a terminal."""

import json
import sys
from contextlib import redirect_stdout

from lexigraft.cli.flags import Parser
from lexigraft.concepts.score import score
from lexigraft.concepts.scores import (
    AGREEMENT_MEANING,
    ONLY_A_RANKING,
    Record,
    Scores,
    describe_seed_stability,
    seed_text,
)
from lexigraft.console import join_first, log, printable
from lexigraft.report.html import display_word
from lexigraft.report.terminal import indented, print_table

_SEEDS_SHOWN = 10
_MATCHES_SHOWN = 4
_WORDS_SHOWN = 10
_PASSAGES_SHOWN = 2
_CONCEPTS_IN_A_TABLE = 3


def score_shell(arguments: list[str]) -> None:
    """Run `score` with command-line arguments, and print its concepts and groups.

    With `--json`, the documents' scores go to standard output and that summary goes to standard error.
    """
    parser = Parser(score, "RUN CONCEPTS [--out FILE.csv] [--by COLUMN] [--labels COLUMN] [--report FILE.html]")
    parser.add("run", metavar="RUN")
    parser.add("concepts", metavar="CONCEPTS")
    parser.add("--json", action="store_true", help="Print one JSON list, with an object for each document.")
    several = {"nargs": "+", "action": "extend"}
    parser.add_keywords(
        poles={"nargs": 2, "action": "extend", "metavar": "CONCEPT"},
        **dict.fromkeys(("by", "control"), several | {"metavar": "COLUMN"}),
        unit={"metavar": "COLUMN"},
        labels={"metavar": "COLUMN"},
        **dict.fromkeys(("cuts", "where", "corpus"), several),
    )
    given = parser.read(arguments)
    as_json = given.pop("json", False)
    scores = score(**given)
    if as_json:
        print(json.dumps(scores, indent=1))
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        _print_scores(scores)
    if written := [given[name] for name in ("out", "report", "figure") if name in given]:
        log.info("Wrote %s.", ", ".join(written))
    if "out" not in given and not as_json:
        log.info("To keep each document's scores, give --out scores.csv.")


def _print_scores(scores: Scores) -> None:
    """Print each concept's details, the groups' tables, any agreement with labels, and a closing summary."""
    for record in scores.concepts.values():
        _print_concept(record)
    if scores.groups:
        print(f"The mean score, in {scores.unit}, with its 95% interval:")
        _print_groups(scores, shares=False)
        print("\n".join(indented(sentence, 0) for sentence in scores.findings()), end="\n\n")
    if scores.agreement:
        print_table(*scores.agreement_table())  # type: ignore[arg-type]
        print(indented(AGREEMENT_MEANING, 0), end="\n\n")
    if scores.has_shares:
        print("The share of documents, with its 95% interval:")
        _print_groups(scores, shares=True)
    for sentence in (scores.summary(), *([] if scores.agreement else [ONLY_A_RANKING])):
        print(indented(sentence, 0))


def _print_groups(scores: Scores, shares: bool) -> None:
    """Print the groups' mean scores, or their shares of documents, a few concepts at a time so that each table fits."""
    headings, lines = scores.group_table(shares)
    for start in range(2, len(headings), _CONCEPTS_IN_A_TABLE):
        some = slice(start, start + _CONCEPTS_IN_A_TABLE)
        print_table([*headings[:2], *headings[some]], [list(map(str, [*line[:2], *line[some]])) for line in lines])


def _print_concept(record: Record) -> None:
    """Print one concept's seeds, added words, most influential words and top passages."""
    seeds = sorted(record["seeds"], key=lambda seed: -seed["count"])
    lines = {
        "seeds": _join_some([seed_text(seed, _MATCHES_SHOWN) for seed in seeds if seed["count"]], "; "),
        "not in the text": _join_some([seed["seed"] for seed in seeds if not seed["count"]]),
        "too rare to have an effect": _join_some(
            [seed["seed"] for seed in seeds if seed["count"] and not seed["has_effect"]]
        ),
        "added": _join_some(list(map(display_word, record["added"]))),
        "contribute most": ", ".join(display_word(each["word"]) for each in record["words"][:_WORDS_SHOWN]),
    }
    print(printable(record["concept"]))
    for text in filter(
        None, [*(f"{name}: {text}" for name, text in lines.items() if text), describe_seed_stability(seeds)]
    ):
        print(indented(text, 2))
    for passage in record["passages"][:_PASSAGES_SHOWN]:
        print(indented(f"{passage['id']}: {passage['text']}"))
    print()


def _join_some(items: list[str], joint: str = ", ") -> str:
    """Join the first few items with `joint`, and indicate if there are more."""
    return join_first(items, _SEEDS_SHOWN, joint)
