"""The `demo` command: a first training run that needs no download."""

import tempfile
from pathlib import Path

from lexigraft.console import log
from lexigraft.corpus.prepare import prepare
from lexigraft.io.locations import TEMPORARY_PREFIX
from lexigraft.io.sources import PathLike
from lexigraft.libraries import require_full_install
from lexigraft.resources.packaged import DEMO_TEXT
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.run import Run
from lexigraft.training.train import train
from lexigraft.vectors.vectors import Vectors

_OPTIONS = {"model.dim": 100, "evaluation.tasks": ["similarity"]}


def demo(out: PathLike | None = None, *, overwrite: bool = False) -> dict[str, Vectors]:
    """Train on a small sample of Wikipedia, and compare the vectors before and after adding WordNet's synonyms.

    Args:
        out: Keep the run in this folder.
        overwrite: Replace a run that is already there.
    """
    require_full_install("Training the demo")
    if out is not None:
        RunFolder(out).check_free(resume=False, overwrite=overwrite)
    with tempfile.TemporaryDirectory(prefix=TEMPORARY_PREFIX, ignore_cleanup_errors=True) as scratch:
        log.info("Reading the sample of Wikipedia that comes with lexigraft.")
        corpus = prepare(DEMO_TEXT, Path(scratch, "corpus"))
        run = out or Path(scratch, "run")
        grafted = train(corpus, run, options=_OPTIONS, overwrite=overwrite)
        return {"text alone": Run(grafted).text_vectors, "with synonyms": grafted}
