"""Each command's arguments, and how its result is printed."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, get_args

from lexigraft.cli.flags import Parser
from lexigraft.commands import queries
from lexigraft.commands.baseline import baseline
from lexigraft.commands.demo import demo
from lexigraft.commands.download import download
from lexigraft.commands.evaluate import evaluate
from lexigraft.commands.export import export
from lexigraft.commands.prepare import prepare
from lexigraft.commands.specialize import specialize
from lexigraft.commands.study import study
from lexigraft.commands.train import train
from lexigraft.console import log

Run = Callable[[Parser, list[str]], None]


class Shell(NamedTuple):
    function: Callable[..., Any]
    usage: str
    body: Run

    def run(self, arguments: list[str]) -> None:
        parser = Parser(self.function)
        parser.usage = f"{parser.prog} {self.usage} [options]"
        self.body(parser, arguments)


SHELLS: dict[str, Shell] = {}


def _shell(function: Callable[..., Any], usage: str) -> Callable[[Run], Run]:
    def register(body: Run) -> Run:
        SHELLS[function.__name__] = Shell(function, usage, body)
        return body

    return register


@_shell(demo, "[--out RUN]")
def _demo(parser: Parser, arguments: list[str]) -> None:
    from lexigraft.report.terminal import print_scores, print_table

    parser.add("--out", metavar="RUN")
    parser.add_keywords()
    sets = demo(**parser.read(arguments))
    print_scores([row for row in evaluate(sets, tasks=["similarity"]) if "cosine" in row.metric])
    nearest = [
        queries.neighbors(vectors, ["large", "begin", "car", "war", "quickly"], topn=4) for vectors in sets.values()
    ]
    print_table(
        ["nearest to", *sets],
        [[word, *(", ".join(dict(each[word])) for each in nearest)] for word in nearest[0]],
    )


@_shell(prepare, "INPUT... --out CORPUS")
def _prepare(parser: Parser, arguments: list[str]) -> None:
    from lexigraft.corpus.settings import CorpusSettings

    parser.add("inputs", nargs="+", metavar="INPUT")
    parser.add("--out", metavar="CORPUS")
    parser.add_keywords()
    parser.add_settings(CorpusSettings)
    print(prepare(**parser.read(arguments)).path)


@_shell(train, "CORPUS --out RUN [--config RECIPE|FILE.yaml] [--SECTION.NAME VALUE]")
def _train(parser: Parser, arguments: list[str]) -> None:
    from lexigraft.cli.recipe_flags import add_recipe_flags, read_with_options, recipe_named_in
    from lexigraft.evaluation.rows import Row
    from lexigraft.report.terminal import print_curves, print_scores
    from lexigraft.training.run_folder import RunFolder

    parser.add("corpus", nargs="+", metavar="CORPUS")
    parser.add("--out", required=True, metavar="RUN")
    parser.add_keywords(config={"metavar": "RECIPE"})
    add_recipe_flags(parser, recipe_named_in(arguments))
    given = read_with_options(parser, arguments)
    train(**given)
    if _is_first_rank():
        metrics = RunFolder(given["out"]).metrics()
        print_curves(metrics["epochs"])
        print_scores([Row(**row) for row in metrics["final"]])


@_shell(evaluate, "VECTORS... [--similarity FILE...] [--documents PATH] [--json] [--report FILE.html]")
def _evaluate(parser: Parser, arguments: list[str]) -> None:
    from lexigraft.evaluation.settings import EvaluationSettings
    from lexigraft.report.terminal import print_scores

    parser.add("vectors", nargs="+", metavar="VECTORS")
    parser.add("--json", action="store_true", help="Print the rows as one JSON list.")
    parser.add_keywords()
    parser.add_settings(EvaluationSettings, skip=["full"])
    given = parser.read(arguments)
    as_json = given.pop("json", False)
    rows = evaluate(**given)
    if as_json:
        print(json.dumps([row.as_dict() for row in rows], indent=1))
    else:
        print_scores(rows)


@_shell(specialize, "VECTORS --method retrofit|skipgram|attract-repel [--lexicon NAME|FILE...] --out FILE")
def _specialize(parser: Parser, arguments: list[str]) -> None:
    from lexigraft.specialization.settings import SpecializeSettings

    parser.add("vectors", metavar="VECTORS")
    parser.add("--out", required=True, metavar="FILE")
    parser.add_keywords(lexicon={"nargs": "+", "action": "extend"}, format=_formats())
    parser.add_settings(SpecializeSettings, skip=["lexicon"])
    given = parser.read(arguments)
    log.info("Wrote %r to %s.", specialize(**given), given["out"])


@_shell(baseline, "features|hellinger|transformer|pretrained --corpus CORPUS --out FILE")
def _baseline(parser: Parser, arguments: list[str]) -> None:
    from lexigraft.baselines.settings import BaselineKind, BaselineSettings

    parser.add("kind", choices=get_args(BaselineKind))
    parser.add("--corpus", required=True, nargs="+")
    parser.add("--out", required=True, metavar="FILE")
    parser.add_keywords(format=_formats())
    parser.add_settings(BaselineSettings)
    given = parser.read(arguments)
    log.info("Wrote %r to %s.", baseline(**given), given["out"])


@_shell(export, "RUN|CHECKPOINT|VECTORS OUT")
def _export(parser: Parser, arguments: list[str]) -> None:
    from lexigraft.skipgram.settings import Table

    parser.add("vectors", metavar="VECTORS")
    parser.add("out", metavar="OUT")
    parser.add_keywords(format=_formats(), table={"choices": get_args(Table)})
    log.info("Wrote %s.", export(**parser.read(arguments)))


@_shell(queries.neighbors, "VECTORS WORD...")
def _neighbors(parser: Parser, arguments: list[str]) -> None:
    parser.add("vectors", metavar="VECTORS")
    _print_ranked(queries.neighbors, parser, arguments)


@_shell(queries.contexts, "RUN WORD...")
def _contexts(parser: Parser, arguments: list[str]) -> None:
    parser.add("run", metavar="RUN")
    _print_ranked(queries.contexts, parser, arguments)


@_shell(queries.encode, "RUN SENTENCE...")
def _encode(parser: Parser, arguments: list[str]) -> None:
    for row in queries.encode(**_run_and_sentences(parser, arguments)):
        print(" ".join(f"{value:.6g}" for value in row))


@_shell(queries.reconstruct, "RUN SENTENCE...")
def _reconstruct(parser: Parser, arguments: list[str]) -> None:
    print("\n".join(queries.reconstruct(**_run_and_sentences(parser, arguments))))


@_shell(study, "FILE.yaml --corpus CORPUS --out DIR [--SECTION.NAME VALUE]")
def _study(parser: Parser, arguments: list[str]) -> None:
    from lexigraft.cli.recipe_flags import add_recipe_flags, read_with_options

    parser.add("file", metavar="FILE.yaml")
    parser.add("--corpus", nargs="+", default=None)
    parser.add("--out", required=True, metavar="DIR")
    add_recipe_flags(parser, None)
    print(Path(study(**read_with_options(parser, arguments)), "results.md").read_text("utf-8"))


@_shell(download, "NAME...")
def _download(parser: Parser, arguments: list[str]) -> None:
    parser.add("names", nargs="+", metavar="NAME")
    for name, folder in download(**parser.read(arguments)).items():
        print(f"{name}\t{folder}")


def _formats() -> dict[str, Any]:
    from lexigraft.vectors.writing import Format

    return {"choices": get_args(Format)}


def _print_ranked(query: Callable[..., queries.Ranked], parser: Parser, arguments: list[str]) -> None:
    parser.add("words", nargs="+", metavar="WORD")
    parser.add_keywords()
    for word, ranked in query(**parser.read(arguments)).items():
        print(word, *(f"  {score:6.3f}  {other}" for other, score in ranked), sep="\n")


def _run_and_sentences(parser: Parser, arguments: list[str]) -> dict[str, Any]:
    from lexigraft.files.sources import single_source
    from lexigraft.files.text import read_lines

    parser.add("run", metavar="RUN")
    parser.add("sentences", nargs="*", metavar="SENTENCE")
    parser.add("--file", help="A file with a sentence on each line.")
    given = parser.read(arguments)
    sentences = given.get("sentences", [])
    if "file" in given:
        with single_source(given["file"]) as source:
            sentences += [line for _, line in read_lines(source) if line.strip()]
    return {"run": given["run"], "sentences": sentences}


def _is_first_rank() -> bool:
    from pytorch_lightning.utilities import rank_zero_only

    return not getattr(rank_zero_only, "rank", 0)
