"""`lexigraft train`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexigraft.corpus.inputs import CorpusInput
    from lexigraft.corpus.store import Corpus
    from lexigraft.files.sources import PathLike
    from lexigraft.vectors.table import Vectors


def train(
    corpus: CorpusInput | Corpus,
    out: PathLike,
    *,
    config: PathLike | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int | None = None,
    resume: bool = False,
    deterministic: bool = False,
    overwrite: bool = False,
) -> Vectors:
    """Train word vectors by a recipe.

    Args:
        corpus: A prepared corpus, or anything that `prepare` takes.
        out: The run's folder.
        config: A recipe's name or a YAML file. Default: skipgram, or the run's own when resuming.
        options: Changes to the recipe, such as `{"model.dim": 100}`.
        seed: The seed of the starting weights and of all sampling.
        resume: Continue the run in `out` from its last checkpoint, or start it if there is none.
        deterministic: Give the same bytes for the same seed and number of threads.
        overwrite: Replace a run that is already there.
    """
    from lexigraft.training.launching import launch

    changes = dict(options or {})
    if seed is not None:
        changes["seed"] = seed
    if deterministic:
        changes["deterministic"] = True
    return launch(corpus, out, config, changes, resume, overwrite)
