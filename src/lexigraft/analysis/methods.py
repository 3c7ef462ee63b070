"""The methods paragraph for the commands `neighbors` and `axis`."""

import os
from collections.abc import Sequence

from lexigraft.analysis.replicates.replicates import PAPER, Replicates
from lexigraft.io.file_options import file_name
from lexigraft.results import methods_paragraph
from lexigraft.runs.methods import Methods, describe_run
from lexigraft.runs.run import Run


def describe_methods(
    source: object,
    text_alone: bool,
    replicates: Replicates | None,
    sentences: Sequence[str],
    papers: Sequence[str] = (),
) -> str:
    """Return a methods paragraph: how the vectors and any replicates were made, and then `sentences` and `papers`."""
    if run := Run.of(source):
        made = describe_run(run, text_alone)
    else:
        name = f" from {file_name(os.fspath(source))}" if isinstance(source, str | os.PathLike) else ""
        made = Methods([f"Existing word vectors{name} were used."], [])
    if replicates:
        made = Methods([*made.sentences, *replicates.sentences()], [*made.papers, PAPER])
    return methods_paragraph([*made.sentences, *sentences], run.recipe.seed if run else None, [*made.papers, *papers])
