"""Scoring given vector sets side by side."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import yaml

from lexigraft.console import log
from lexigraft.corpus.preparing import open_corpus
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import require
from lexigraft.evaluation.comparison import differences, on_shared_vocabulary
from lexigraft.evaluation.rows import Row
from lexigraft.evaluation.settings import TASKS, EvaluationSettings
from lexigraft.evaluation.suite import Suite
from lexigraft.files.sources import PathLike
from lexigraft.training.loading import VectorsInput
from lexigraft.training.run_folder import RunFolder
from lexigraft.vectors.table import Vectors


def named(
    given: VectorsInput | Sequence[VectorsInput] | Mapping[str, VectorsInput],
) -> dict[str, VectorsInput]:
    """Each source under the name that it was given by."""
    if isinstance(given, Mapping):
        return dict(given)
    sources: dict[str, VectorsInput] = {}
    for number, source in enumerate([given] if isinstance(given, str | os.PathLike | Vectors) else given, 1):
        name = "vectors" if isinstance(source, Vectors) else os.fspath(source)
        sources[f"{name} ({number})" if name in sources else name] = source
    return sources


def compare(
    sets: dict[str, Vectors], settings: EvaluationSettings, corpus: PathLike | None, own_vocabulary: bool
) -> list[Row]:
    """Each set's scores, and then their differences from the first set's."""
    require(sets, "No vectors were given.")
    if len(sets) > 1 and not own_vocabulary:
        sets = dict(zip(sets, on_shared_vocabulary(list(sets.values()))))
        log.info("Comparing on the %s words that all sets share.", f"{len(next(iter(sets.values()))):,}")
    if settings.tasks is None and (given := [task for task in TASKS if getattr(settings, task, None)]):
        settings = replace(settings, tasks=given)
    words = min(sets.values(), key=len).words
    suite = Suite(settings, words, open_corpus(corpus, CorpusSettings()) if corpus else None, standard_data=False)
    if hint := suite.hint():
        log.info("%s", hint)
    scores = [[replace(row, vectors=name) for row in suite.run(vectors)] for name, vectors in sets.items()]
    paired = [differences(rows, scores[0], settings.seed) for rows in scores[1:]]
    return [row for rows in scores + paired for row in rows]


def write_comparison(
    page: Path,
    rows: list[Row],
    sets: dict[str, Vectors],
    sources: dict[str, VectorsInput],
    settings: EvaluationSettings,
) -> None:
    from lexigraft.report.page import lexicon_notes, write_report

    runs = {name: RunFolder(source) for name, source in sources.items() if not isinstance(source, Vectors)}
    metrics = {name: run.metrics() for name, run in runs.items() if run.started}
    notes = [f"{name}: {len(vectors):,} words, {vectors.dim:,} dimensions." for name, vectors in sets.items()]
    notes += [
        f"{name}: {note}" for name, each in metrics.items() for note in lexicon_notes(each.get("lexicon_pairs", {}))
    ]
    histories = {name: each.get("epochs", []) for name, each in metrics.items()}
    write_report(page, "Evaluation", rows, sets, histories, yaml.safe_dump(asdict(settings), allow_unicode=True), notes)
