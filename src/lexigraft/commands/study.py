"""`lexigraft study`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexigraft.corpus.inputs import CorpusInput
    from lexigraft.corpus.store import Corpus
    from lexigraft.files.sources import PathLike


def study(
    file: PathLike,
    corpus: CorpusInput | Corpus | None,
    out: PathLike,
    *,
    options: Mapping[str, Any] | None = None,
) -> Path:
    """Run a grid of recipes, seeds and baselines, and write tables and a report.

    It runs only what is not yet done, so the same command continues after an interruption.

    Args:
        file: A YAML file, or a shipped study such as studies/demo.
        corpus: A prepared corpus, or anything that `prepare` takes. Default: the demo's text.
        out: The study's folder.
        options: Changes to every run's recipe. Those of `evaluation` change the study's tasks.
    """
    from lexigraft.resources.packaged import demo_texts
    from lexigraft.studies.plan import load_plan
    from lexigraft.studies.running import run_study

    return run_study(load_plan(file, options or {}), demo_texts() if corpus is None else corpus, Path(out).expanduser())
