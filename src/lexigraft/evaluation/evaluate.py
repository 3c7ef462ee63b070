"""The `evaluate` command, which scores sets of vectors side by side."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path
from typing import Any

from lexigraft import __version__
from lexigraft.console import log
from lexigraft.corpus.prepare import open_without_options, settings_like
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import require
from lexigraft.evaluation.items import crop_to_shared_vocabulary, find_rows
from lexigraft.evaluation.listed_pairs import ListedPairs, add_unlisted_scores, listed_pair_masks
from lexigraft.evaluation.suite import Suite
from lexigraft.evaluation.tasks.sentences import encoder_similarity
from lexigraft.io.atomic import check_writable
from lexigraft.io.file_options import distinct_tails, file_name
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.models.queries import tree_model
from lexigraft.options import build, map_file_names
from lexigraft.report import html
from lexigraft.report.neighbours import probe_words
from lexigraft.report.page import figures_section, lexicon_notes, neighbours_section, scores_section, settings_list
from lexigraft.runs.run import Run, VectorsInput, knowledge_for_vectors, load_vectors
from lexigraft.runs.settings.evaluation import EvaluationSettings
from lexigraft.scores.differences import differences
from lexigraft.scores.kinds import TASKS, kind_of
from lexigraft.scores.row import Row
from lexigraft.vectors.vectors import Vectors

_LEXICON_TASKS = ("synonyms", "distances")


@guarding_inputs()
def evaluate(
    vectors: VectorsInput | Sequence[VectorsInput] | Mapping[str, VectorsInput],
    *,
    corpus: PathLike | None = None,
    part: str | None = None,
    own_vocabulary: bool = False,
    limit: int | None = None,
    replace_errors: bool = False,
    encoder: bool | PathLike = False,
    report: PathLike | None = None,
    overwrite: bool = False,
    **options: Any,
) -> list[Row]:
    """Score any word vectors, and compare them with the first.

    It runs the tasks whose data you give or, if you give none, every task whose data is present.

    Args:
        vectors: Vector files, runs, checkpoints or names. In Python, a mapping also names them.
        corpus: A corpus, for the adjacent word pairs of `distances` and as the documents for a sheet of questions.
        part: Score only the dimensions START:STOP, or the `first` or the `rest` of a run's partition.
        own_vocabulary: Score each set on all its words, and not only on those that all sets share.
        limit: Load only this many words from the start of each file.
        replace_errors: Replace invalid bytes in a file's words, instead of stopping with an error.
        encoder: In retrieval, also search with a sentence encoder: this one, or else the default of `search`.
        report: An HTML page to write.
        overwrite: Replace that page if it exists.
        options: Fields of `EvaluationSettings`, such as `similarity` and `documents`.
    """

    settings, sources = _settings_of(options), _name_sources(vectors)
    require(not encoder or settings.retrieval, "--encoder would have no effect. It is used only with --retrieval.")
    page = check_writable(report, overwrite) if report else None
    sets = {
        name: load_vectors(source, limit=limit, encoding=settings.encoding, replace_errors=replace_errors)
        for name, source in sources.items()
    }
    sets = {name: each.named_part(part) for name, each in sets.items()} if part else sets
    rows, shared = _compare(sets, {} if part else sources, settings, corpus, own_vocabulary, encoder)
    if page:
        _write_comparison(page, rows, sets, sources, settings, shared)
    return rows


def _settings_of(options: dict[str, Any]) -> EvaluationSettings:
    """Build `EvaluationSettings` from keyword options. Functions among the `tasks` bypass the conversion."""
    tasks = options.get("tasks")
    tasks = [tasks] if callable(tasks) else tasks
    if not isinstance(tasks, list | tuple) or not any(map(callable, tasks)):
        return build(EvaluationSettings, options)
    return replace(build(EvaluationSettings, options | {"tasks": None}), tasks=list(tasks))


def _name_sources(
    given: VectorsInput | Sequence[VectorsInput] | Mapping[str, VectorsInput],
) -> dict[str, VectorsInput]:
    """Return the sources as a dict keyed by name: a mapping's own keys, or else paths, numbered if they repeat."""
    if isinstance(given, Mapping):
        return dict(given)
    sources: dict[str, VectorsInput] = {}
    several = isinstance(given, Iterable) and not isinstance(given, str | Vectors)
    listed: Any = given if several else [given]
    for number, source in enumerate(listed, 1):
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "vectors"
        sources[f"{name} ({number})" if name in sources else name] = source
    return sources


def _compare(
    sets: dict[str, Vectors],
    sources: dict[str, VectorsInput],
    settings: EvaluationSettings,
    corpus: PathLike | None,
    own_vocabulary: bool,
    encoder: bool | PathLike,
) -> tuple[list[Row], int | None]:
    """Run the tasks on each set of vectors, and compare each set with the first.

    Return the score rows followed by the difference rows, and the size of the shared vocabulary that the sets were
    cropped to, or None if they were not cropped.
    """
    require(sets, "No vectors were given.")
    settings = _choose_tasks(settings)
    shared = sets
    only_texts = settings.tasks and all(kind_of(str(task)).reads_texts for task in settings.tasks)
    if len(sets) > 1 and not own_vocabulary and settings.unknown == "skip" and not only_texts:
        shared = dict(zip(sets, crop_to_shared_vocabulary(list(sets.values()))))
        log.info("Comparing on the %s words that all sets share.", f"{len(next(iter(shared.values()))):,}")
    words = min(shared.values(), key=len).vocabulary
    text = open_without_options(corpus, settings_like(words, min_count=CorpusSettings.min_count)) if corpus else None
    knowledge = knowledge_for_vectors(
        words, Run.of(next(iter(sources.values()), None)), None, text.side_by_side if text else None
    )
    suite = Suite(settings, words, text, standard_data=False, lexicon_cache=knowledge.lexicon_cache, encoder=encoder)
    if hint := suite.hint():
        log.info("%s", hint)
    listed = listed_pair_masks(suite.data.benchmarks, list(_listed_by_runs(sets, sources)))
    scores = []
    for name, vectors in sets.items():
        rows = add_unlisted_scores(suite.run(vectors, shared[name]), listed) + _encoder_rows(sources.get(name), suite)
        if len(sets) > 1:  # Search's notes are about one set each, and are printed below the table of all.
            rows = [replace(r, note=f"with {name}, {r.note}") if r.task == "retrieval" and r.note else r for r in rows]
        scores.append([replace(row, vectors=name) for row in rows])
    paired = [differences(rows, scores[0], settings.seed) for rows in scores[1:]]
    return [row for rows in scores + paired for row in rows], None if shared is sets else len(words)


def _listed_by_runs(sets: dict[str, Vectors], sources: dict[str, VectorsInput]) -> Iterator[ListedPairs]:
    """Yield the word pairs that the lexicons link, for each source that is a run and has stored them."""
    for name, source in sources.items():
        if (run := Run.of(source)) and run.folder.listed.is_file():
            yield ListedPairs.read(run.folder.listed, sets[name].vocabulary)


def _choose_tasks(settings: EvaluationSettings) -> EvaluationSettings:
    """Return the settings with `tasks` set to those whose data was given, unless tasks were named.

    A lexicon alone does not narrow the tasks. Raise an error if no chosen task would use the lexicon.
    """
    tasks = settings.tasks
    if tasks is None and (given := [task for task in TASKS if vars(settings).get(task)]):
        tasks = list(dict.fromkeys([*given, *(_LEXICON_TASKS if settings.lexicon and not settings.retrieval else ())]))
    require(
        not settings.lexicon
        or tasks is None
        or "distances" in tasks
        or "retrieval" in tasks
        or ("synonyms" in tasks and not settings.synonyms),
        "--lexicon would have no effect. It is used only by the tasks distances and retrieval, and by synonyms if no "
        "file gives the questions.",
    )
    return replace(settings, tasks=tasks)


def _encoder_rows(source: VectorsInput | None, suite: Suite) -> list[Row]:
    """Return the sentence similarity scores of a Struct2Seq model's encoder, or no rows for other sources."""
    asked = any(task.name.startswith("sentences/") for task in suite.tasks)
    model = tree_model(source) if asked else None
    return [encoder_similarity(model.encode, each) for each in suite.data.sentence_pairs] if model else []


def _shared_probe_words(sets: list[Vectors]) -> list[str]:
    """Choose example words for the report among those that all sets have, or from the first set if they share none."""
    first, *others = sets
    words = [
        word
        for word, *rows in zip(first.words, *(find_rows(each, first.words) for each in others))
        if min(rows, default=0) >= 0
    ]
    return probe_words((first.crop(words) if 0 < len(words) < len(first) else first).vocabulary)


def _write_comparison(
    page: Path,
    rows: list[Row],
    sets: dict[str, Vectors],
    sources: dict[str, VectorsInput],
    settings: EvaluationSettings,
    shared: int | None,
) -> None:
    """Write the HTML report of an evaluation, with its scores, nearest words, figures and settings.

    `shared` is the size of the shared vocabulary, or None if the sets were not cropped.
    """

    names = dict(zip(sets, distinct_tails(list(sets))))
    names |= {f"{name} - {next(iter(sets))}": f"{own} - {next(iter(names.values()))}" for name, own in names.items()}
    rows = [replace(row, vectors=names[row.vectors]) for row in rows]
    sets, sources = {names[name]: sets[name] for name in sets}, {names[name]: sources[name] for name in sources}
    metrics = {name: run.metrics for name, source in sources.items() if (run := Run.of(source))}
    opening = [f"{name} has {len(vectors):,} words of {vectors.dim:,} dimensions." for name, vectors in sets.items()]
    if shared is not None:
        opening.append(
            f"Scores on words are cropped to the {shared:,} words that all sets share, so they may differ from each "
            "set's own. --own_vocabulary scores each on all its words."
        )
    notes = [
        f"{name}: {note}" for name, each in metrics.items() for note in lexicon_notes(each.get("lexicon_pairs", {}))
    ]
    named = replace(settings, tasks=settings.tasks and [task for task in settings.tasks if not callable(task)])
    facts = {"Date": str(date.today()), "Version of lexigraft": __version__}
    parts = [
        html.paragraphs([" ".join(opening)]),
        scores_section(rows, notes),
        neighbours_section("Nearest words", _shared_probe_words(list(sets.values())), sets),
        figures_section({name: each.get("epochs", []) for name, each in metrics.items()}, rows),
        html.section("To repeat this", html.facts(facts), settings_list(asdict(map_file_names(named, file_name)))),
    ]
    html.write_page(page, "Evaluation", parts)
