"""The `study` command, which builds the vectors, scores them, and writes the tables and the report."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.prepare import find_older_corpus, open_corpus
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.errors import require
from lexigraft.evaluation.items import find_rows
from lexigraft.evaluation.suite import Suite
from lexigraft.io.atomic import all_or_nothing, lock_folder
from lexigraft.io.file_options import file_name, table_path
from lexigraft.io.fingerprint import content_digest, digest
from lexigraft.io.guard import guarding_inputs, note_outputs
from lexigraft.io.sources import PathLike
from lexigraft.io.upgrades import SCORES, STUDY_FOLDER
from lexigraft.lexicon.cache import lexicon_files
from lexigraft.resources.packaged import DEMO_TEXT
from lexigraft.runs.run import load_vectors
from lexigraft.scores.kinds import kind_of
from lexigraft.scores.row import ItemScores, Row
from lexigraft.studies.plan import Plan, load_plan
from lexigraft.studies.study_report import write_study_report
from lexigraft.studies.summary import Result, summarize
from lexigraft.studies.tables import write_tables
from lexigraft.studies.vector_sets import VectorSet, make_all, record_failure

# Maps the name of a variant, or of a part of its vectors, to a list of score rows for each seed.
Scores = dict[str, list[list[Row]]]


@guarding_inputs()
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
        options: Overrides for every run's recipe. Options under `evaluation` change the study's tasks.
    """

    out = Path(out).expanduser()
    marker = out / "study.json"
    stored = STUDY_FOLDER.read(marker) if marker.is_file() else {}
    if not stored:
        taken = [each.name for pattern in ("results.*", "report.html") for each in out.glob(pattern)]
        require(not taken, f"{out} is not a study, and already holds {', '.join(taken)}. Choose another --out.")
    note_outputs([*out.glob("results.*"), out / "report.html"])
    plan = load_plan(file, options or {}, stored)
    corpus = _open_study_corpus(corpus, plan, stored, out)
    suite = Suite(plan.evaluation, corpus.vocabulary, corpus, standard_data=False)
    failures: list[str] = []
    with lock_folder(out):
        STUDY_FOLDER.write(marker, stored | {"title": plan.title, "corpus": corpus.size})
        made = make_all(plan, corpus, suite, out, failures)
        words = _shared_words(made, corpus) if plan.shared_vocabulary else None
        by_variant: dict[str, Scores] = {}
        for each in made:
            with record_failure(f"Scoring {each.variant.name}", failures):
                rows = _score_vector_set(each, plan, suite, words)
                for name in dict.fromkeys(row.vectors for row in rows):
                    seeds = by_variant.setdefault(each.variant.name, {}).setdefault(name, [])
                    seeds.append([row for row in rows if row.vectors == name])
        files = ", ".join(map(file_name, corpus.facts.sources)) or "a text"
        notes = [f"This study was made on {files}: {corpus.summary()}.", *failures]
        notes += [f"All sets are scored on the {len(words):,} words that they share."] if words else []
        _write_results(plan, made, by_variant, notes, out)
    require(
        not failures,
        "\n".join([f"The results in {out} are incomplete. Run the study again to retry.", *failures]),
    )
    return out


def _open_study_corpus(given: CorpusInput | Corpus | None, plan: Plan, stored: dict[str, Any], out: Path) -> Corpus:
    """Open the study's corpus, which is the demo's text by default.

    If the study already has runs, raise an error if the corpus has changed, since their scores would not be comparable.
    """
    begun = stored["corpus"] if any(out.glob("runs/*")) and stored else None
    corpus = begun and find_older_corpus(given, begun, plan.corpus)
    corpus = corpus or open_corpus(DEMO_TEXT if given is None else given, plan.corpus)
    require(
        begun in (None, corpus.size),
        f"The corpus has changed since {out} began: it now has {corpus.summary()}. Restore it, or give a new --out.",
    )
    return corpus


def _shared_words(made: list[VectorSet], corpus: Corpus) -> list[str]:
    """Return the corpus's words that have a vector in every one of the vector sets."""
    words = corpus.words
    for each in made:
        words = [word for word, row in zip(words, find_rows(load_vectors(each.path), words)) if row >= 0]
    return words


def _score_vector_set(made: VectorSet, plan: Plan, suite: Suite, words: list[str] | None) -> list[Row]:
    """Score one vector set and each of its parts, reusing the saved scores if none of their inputs has changed.

    `words` is the shared vocabulary to score on, if the study uses one.
    """
    name = made.variant.name
    key = digest(
        name,
        asdict(plan.evaluation),
        words,
        [task.name for task in suite.tasks],
        content_digest([made.vector_file, *map(table_path, suite.data.benchmark_files)]),
        content_digest([*plan.evaluation.files(), *lexicon_files(plan.evaluation.lexicon)]),
        suite.data.corpus and suite.data.corpus.fingerprint,
    )
    if (stored := load_scores(made.score_file, key)) is not None:
        return stored
    log.info("Scoring %s.", made.path.name)
    vectors = load_vectors(made.path)
    sets = {name: vectors} | {f"{name} ({label})": part for label, part in vectors.parts().items()}
    rows = [
        replace(row, vectors=label)
        for label, each in sets.items()
        for row in suite.run(each, None if words is None else each.crop(words))
    ]
    save_scores(made.score_file, key, rows)
    return rows


def _write_results(
    plan: Plan, made: list[VectorSet], by_variant: dict[str, Scores], notes: list[str], out: Path
) -> None:
    """Summarise each variant's scores over its seeds and against its control, and write the tables and the report."""
    results: list[Result] = []
    for variant in plan.variants:
        control = getattr(plan.control_of(variant), "name", "")
        for seeds in by_variant.get(variant.name, {}).values():
            results += summarize(seeds, by_variant.get(control, {}).get(control, []), control, plan.evaluation.seed)
    first_seeds = [row for scores in by_variant.values() for seeds in scores.values() for row in seeds[0]]
    with all_or_nothing():
        write_tables(out, results)
        write_study_report(out / "report.html", plan, made, results, first_seeds, notes)
    log.info("Wrote the tables and the report in %s.", out)


def save_scores(path: Path, key: str, rows: list[Row]) -> None:
    """Save score rows with their per-item evidence, under a `key` that is a digest of everything they depend on."""
    stored = [
        {**row.as_dict(), "evidence": row.evidence and [each.tolist() for each in row.evidence[:3]]} for row in rows
    ]
    SCORES.write(path, {"key": key, "rows": stored})


def load_scores(path: Path, key: str) -> list[Row] | None:
    """Load saved score rows. Return None if the file is missing or was saved under another `key`."""
    content = SCORES.read(path) if path.is_file() else {}
    return [_restore_row(**each) for each in content["rows"]] if content.get("key") == key else None


def _restore_row(evidence: list[list[float]] | None, **fields: Any) -> Row:
    """Rebuild a score `Row`, with its per-item evidence, from the fields that `save_scores` wrote."""
    if evidence is None:
        return Row(**fields)
    items, values, gold = map(np.array, evidence)
    return Row(
        **fields, evidence=ItemScores(items, values, gold, kind_of(fields["task"]).statistic_of(fields["metric"]))
    )
