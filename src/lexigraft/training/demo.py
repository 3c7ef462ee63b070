"""A first run that needs no download."""

import logging
import tempfile
from pathlib import Path

from lexigraft.corpus.prepare import prepare
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike
from lexigraft.resources.packaged import demo_texts
from lexigraft.training.train import train
from lexigraft.vectors.vectors import Vectors

log = logging.getLogger(__name__)


_OPTIONS = {"model.dim": 100, "evaluation.tasks": ["similarity"]}


def demo(out: PathLike | None = None, *, overwrite: bool = False) -> dict[str, Vectors]:
    """Train on gensim's small samples with and without synonyms, and compare.

    Args:
        out: Keep the run with synonyms in this folder.
        overwrite: Replace a run that is already there.
    """

    if out is not None:
        RunFolder(out).check_free(resume=False, overwrite=overwrite)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        log.info("Reading the Wikipedia and news samples that come with gensim.")
        corpus = prepare(demo_texts(), Path(scratch, "corpus"))
        return {
            "text alone": train(corpus, Path(scratch, "text"), options={**_OPTIONS, "data.synonym_ratio": 0}),
            "with synonyms": train(corpus, out or Path(scratch, "synonyms"), options=_OPTIONS, overwrite=overwrite),
        }
