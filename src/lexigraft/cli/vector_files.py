"""The commands that write a file of vectors."""

from lexigraft.baselines.baseline import BASELINES, baseline
from lexigraft.baselines.settings import BaselineSettings
from lexigraft.cli.flags import Parser
from lexigraft.console import log, pluralize
from lexigraft.specialization.steps import STEPS
from lexigraft.vector_files.export import export
from lexigraft.vector_files.specialize import specialize
from lexigraft.vectors.vectors import Vectors


def specialize_shell(arguments: list[str]) -> None:
    """Run `specialize` with command-line arguments, and log what it wrote."""
    parser = Parser(specialize, f"VECTORS [--method {'|'.join(STEPS)}] [--lexicon NAME|FILE...] --out FILE")
    parser.add("vectors", metavar="VECTORS")
    parser.add("--out", required=True, metavar="FILE")
    parser.add_keywords(lexicon={"nargs": "+", "action": "extend"}, corpus={"nargs": "+"})
    for kind in STEPS.values():
        parser.add_settings(kind.settings, skip=["lexicon"])
    given = parser.read(arguments)
    _note_written(specialize(**given), given["out"])


def baseline_shell(arguments: list[str]) -> None:
    """Run `baseline` with command-line arguments, and log what it wrote."""
    parser = Parser(baseline, f"{'|'.join(BASELINES)} --corpus CORPUS --out FILE")
    parser.add("kind", choices=BASELINES)
    parser.add("--corpus", required=True, nargs="+")
    parser.add("--out", required=True, metavar="FILE")
    parser.add_keywords()
    parser.add_settings(BaselineSettings)
    given = parser.read(arguments)
    _note_written(baseline(**given), given["out"])


def export_shell(arguments: list[str]) -> None:
    """Run `export` with command-line arguments, and log the path that it wrote."""
    parser = Parser(export, "RUN|CHECKPOINT|VECTORS OUT")
    parser.add("vectors", metavar="VECTORS")
    parser.add("out", metavar="OUT")
    parser.add_keywords()
    log.info("Wrote %s.", export(**parser.read(arguments)))


def _note_written(vectors: Vectors, out: str) -> None:
    """Log how many vectors of how many dimensions were written to `out`."""
    log.info("Wrote %s of %d dimensions to %s.", pluralize(len(vectors), "vector"), vectors.dim, out)
