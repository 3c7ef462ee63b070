"""Building a study's vector sets. Finished ones are reused, and one failure does not stop the rest."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from lexigraft.baselines.baseline import make_baseline
from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import LexigraftError
from lexigraft.evaluation.suite import Suite
from lexigraft.io.fingerprint import content_digest, digest
from lexigraft.options import MODELS, named_files
from lexigraft.runs.folder import RunFolder, locate_vectors
from lexigraft.runs.recipe import load_recipe
from lexigraft.studies.plan import Plan, Variant
from lexigraft.training.inputs import check_named_files
from lexigraft.training.resume import ChangedKnowledge
from lexigraft.training.train import run_recipe
from lexigraft.vectors.writing import write_vectors


class VectorSet(NamedTuple):
    """A finished vector set: its variant, and the path of the run's folder or the baseline's file."""

    variant: Variant
    path: Path

    @property
    def vector_file(self) -> Path:
        return self.path if self.variant.baseline else RunFolder(self.path).vectors

    @property
    def score_file(self) -> Path:
        return self.path.with_suffix(".json") if self.variant.baseline else self.path / "scores.json"


@contextmanager
def record_failure(name: str, failures: list[str]) -> Iterator[None]:
    """Catch any exception in the block, log it as a failure of `name`, and append the message to `failures`."""
    try:
        yield
    except Exception as error:
        failures.append(f"{name} failed: {error}")
        log.warning("%s", failures[-1])


def make_all(plan: Plan, corpus: Corpus, suite: Suite, out: Path, failures: list[str]) -> list[VectorSet]:
    """Train each variant with each seed and build each baseline, reusing finished ones, and return the successes.

    Error messages are appended to `failures`.
    """
    _warn_of_missing_files(plan)
    made = []
    for number, variant in enumerate(plan.variants, 1):
        for seed in plan.seeds[:1] if variant.baseline else plan.seeds:
            name = variant.name if variant.baseline else f"{variant.name}, seed {seed}"
            log.info("[%d/%d] %s", number, len(plan.variants), name)
            with record_failure(name, failures):
                if variant.baseline:
                    made.append(VectorSet(variant, _build_baseline(variant, corpus, out)))
                else:
                    made.append(VectorSet(variant, _train_variant(variant, seed, plan, corpus, suite, out)))
    return made


def _warn_of_missing_files(plan: Plan) -> None:
    """Warn at the start about later entries whose files are missing, since hours may pass before they run.

    This is not an error, because an earlier run may write the file.
    """
    waiting: dict[str, list[str]] = {}
    for variant in plan.variants[1:]:
        try:
            if variant.recipe:
                check_named_files(load_recipe(variant.recipe, variant.options, plan.origin))
            elif variant.baseline and variant.baseline[0] == "pretrained" and variant.baseline[1].model:
                locate_vectors(variant.baseline[1].model)
        except LexigraftError as error:
            waiting.setdefault(str(error), []).append(variant.entry)
    for cause, entries in waiting.items():
        log.warning(
            "Unless this is fixed before its turn comes, %s will fail: %s", " and ".join(dict.fromkeys(entries)), cause
        )


def _build_baseline(variant: Variant, corpus: Corpus, out: Path) -> Path:
    """Build and write a baseline, unless a file for the same settings and inputs exists, and return its path."""
    assert variant.baseline is not None
    kind, settings = variant.baseline
    files = [name for name in named_files(settings, MODELS) if os.path.exists(os.path.expanduser(name))]
    key = digest(kind, asdict(settings), corpus.fingerprint, *(content_digest([file]) for file in files))
    path = out / "baselines" / f"{variant.folder}-{key[:8]}.npz"
    return path if path.is_file() else write_vectors(make_baseline(kind, corpus, settings), path)


def _train_variant(variant: Variant, seed: int, plan: Plan, corpus: Corpus, suite: Suite, out: Path) -> Path:
    """Train or resume one variant with one seed, and return its run folder.

    If its lexicon or pretrained model has changed, it is trained again from the start.
    """
    # Each epoch gets only the quick similarity curves. The study itself runs the other tasks, once.
    options = {
        "evaluation.tasks": ["similarity"] if suite.data.benchmarks else [],
        "evaluation.similarity": plan.evaluation.similarity,
        "evaluation.encoding": plan.evaluation.encoding,
        "wandb.group": plan.title,
        "wandb.entry": variant.name,
        "wandb.name": f"{variant.name}, seed {seed}",
        **({"data.exclude_pairs": suite.data.benchmark_files} if variant.hold_out else {}),
        **variant.options,
        "seed": seed,
    }
    folder = out / "runs" / f"{variant.folder}-seed{seed}"
    try:
        run_recipe(corpus, RunFolder(folder), variant.recipe, options, True, False, plan.origin)
    except ChangedKnowledge:
        log.info("A lexicon or a pretrained model has changed, so %s is trained again.", folder.name)
        run_recipe(corpus, RunFolder(folder), variant.recipe, options, False, True, plan.origin)
    return folder
