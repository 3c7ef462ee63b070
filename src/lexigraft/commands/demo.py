"""`lexigraft demo`."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from lexigraft.commands.prepare import prepare
from lexigraft.commands.train import train
from lexigraft.console import log

if TYPE_CHECKING:
    from lexigraft.files.sources import PathLike
    from lexigraft.vectors.table import Vectors


_OPTIONS = {"model.dim": 100, "evaluation.tasks": ["similarity"]}


def demo(out: PathLike | None = None, *, overwrite: bool = False) -> dict[str, Vectors]:
    """Train on gensim's small samples with and without synonyms, and compare.

    Args:
        out: Keep the run with synonyms in this folder.
        overwrite: Replace a run that is already there.
    """
    from lexigraft.resources.packaged import demo_texts
    from lexigraft.training.run_folder import RunFolder

    if out is not None:
        RunFolder(out).check_free(resume=False, overwrite=overwrite)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        log.info("Reading the Wikipedia and news samples that come with gensim.")
        corpus = prepare(demo_texts(), Path(scratch, "corpus"))
        return {
            "text alone": train(corpus, Path(scratch, "text"), options={**_OPTIONS, "data.synonym_ratio": 0}),
            "with synonyms": train(corpus, out or Path(scratch, "synonyms"), options=_OPTIONS, overwrite=overwrite),
        }
