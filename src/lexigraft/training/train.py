"""The command `train`, which fits a model and keeps its folder, its scores and its report."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.head_start import gains_from_head_start, head_start
from lexigraft.corpus.language import OtherLanguage, check_language
from lexigraft.corpus.prepare import CorpusEvidence, can_be_read_again, prepared_path
from lexigraft.corpus.readers.inputs import CorpusInput, Inputs
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, require
from lexigraft.io.guard import guarding_inputs, note_outputs
from lexigraft.io.sources import PathLike
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.lexicons import file_fingerprints, knowledge_of, open_lexicons
from lexigraft.runs.recipe import TODAY, Origin, flatten, names_language
from lexigraft.runs.run import Run, RunInput, load_vectors
from lexigraft.runs.text import corpus_for, terms_of
from lexigraft.training.continuing import check_continuable
from lexigraft.training.idle_options import check_lexicons_used, warn_of_idle_options
from lexigraft.training.inputs import (
    check_inputs,
    corpus_begun_with,
    corpus_options,
    fingerprints,
    naming_options_as_train_does,
    text_record,
)
from lexigraft.training.launchers import several_processes, sweep_options
from lexigraft.training.resume import check_same, recipe_for, refuse_stored_code
from lexigraft.vectors.vectors import Vectors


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
    continue_from: RunInput | None = None,
) -> Vectors:
    """Train word vectors on a text, add what the lexicons know, and measure what that bought.

    Args:
        corpus: Files or folders of text, or a prepared corpus. Anything that `prepare` takes serves.
        out: The run's folder.
        config: A recipe's name or a YAML file. Default: the run's own when resuming, and otherwise `default`.
        options: Changes to the recipe, such as `{"model.dim": 100}`.
        seed: The seed of the starting weights and of all sampling. Default: the recipe's, or that of
            Lightning's `seed_everything`, or 0.
        resume: Continue the run from its last checkpoint, or start it if there is none.
        deterministic: Give the same bytes for the same seed and number of threads.
        overwrite: Replace a run that is already there, once the new one is whole.
        continue_from: A run whose recipe, tables and words this one starts from. That run is left as it is.
    """

    require(not (resume and overwrite), "Give --resume or --overwrite, not both.")
    changes = sweep_options() | flatten(options or {})
    continue_from = Run(continue_from) if isinstance(continue_from, Vectors) else continue_from
    named = {"seed": seed, "deterministic": deterministic or None, "continue_from": continue_from}
    changes |= {name: value for name, value in named.items() if value is not None}
    try:
        return run_recipe(corpus, RunFolder(out), config, changes, resume, overwrite)
    except OtherLanguage as found:
        if not can_be_read_again(corpus, CorpusSettings()):
            raise LexigraftError(f"{found} With train, write --corpus.language.") from None
        found.announce("--corpus.language")
        changes["corpus.language"] = found.language
    return run_recipe(corpus, RunFolder(out), config, changes, resume, overwrite)


@guarding_inputs()
def run_recipe(
    corpus: CorpusInput | Corpus,
    run: RunFolder,
    config: PathLike | None,
    changes: Mapping[str, Any],
    resume: bool,
    overwrite: bool,
    study_origin: Origin | None = None,
) -> Vectors:
    """Train into a run's folder. `changes` are flat options, as `model.dim`. A study gives its origin."""
    origin, in_study = study_origin or TODAY, study_origin is not None
    work = run.workplace(resume, overwrite)
    if overwrite:  # Its recipe may be read, since the new run's says the same.
        note_outputs(file for file in run.files() if file != run.config)
    recipe = recipe_for(work, config, changes, resume, origin)
    if resume and work.resumable:
        asked = work.identity()["derived"] | corpus_options(corpus, None, recipe, changes, origin)
    else:
        asked = corpus_options(corpus, config, recipe, changes, origin)
    check_inputs(corpus, recipe, run)
    if resume and work.resumable and not config:
        refuse_stored_code(recipe, changes, work)
    if not several_processes(recipe.trainer):
        run.check_free(resume, overwrite)
    if path := prepared_path(corpus):  # Its language decides which lexicons are read.
        recipe = replace(recipe, corpus=replace(Corpus(path).settings, **asked))
    has_language = "corpus.language" in changes or bool(
        path or recipe.continue_from or (config and names_language(config, origin))
    )
    warn_of_idle_options(recipe, changes)
    text = CorpusEvidence(corpus, recipe.corpus)
    knowledge = knowledge_of(recipe, text)
    with naming_options_as_train_does():
        in_use = open_lexicons(recipe, knowledge)
    check_lexicons_used(recipe, knowledge, changes, strict=not (in_study or (resume and work.resumable)))
    given = Inputs(corpus, recipe.corpus)
    corpus, lexicons = text.given, in_use if recipe.data.join_terms else []
    if recipe.continue_from:
        check_continuable(recipe.continue_from, run, recipe.corpus)
        lexicons += terms_of(RunFolder(recipe.continue_from))

    begun_with = corpus_begun_with(work, corpus, recipe) if resume and work.resumable else None
    with ExitStack() as stack:
        # Lightning takes seconds to import, so it waits for the checks that need none of it, and text is cut meanwhile.
        if not (begun_with or several_processes(recipe.trainer)) and gains_from_head_start(corpus, recipe.corpus):
            await_corpus = stack.enter_context(head_start(corpus, recipe.corpus, lexicons))
        else:
            await_corpus = partial(corpus_for, corpus, recipe, asked, lexicons)
        from lexigraft.training.fit import fit
        from lexigraft.training.recorder import RunRecorder

        recorder = stack.enter_context(RunRecorder(run, recipe, resume, overwrite))
        resuming = resume and work.resumable
        if resuming:
            check_same(work, recipe)
        with naming_options_as_train_does():
            prepared = begun_with or await_corpus()
            if not resuming:
                check_language(prepared, named=has_language)
        fewest = recipe.corpus.min_count if recipe.continue_from else prepared.settings.min_count
        recipe = replace(
            recipe, corpus=replace(prepared.settings, min_count=fewest), lexicon_formats=knowledge.lexicon_cache.formats
        )
        inputs = fingerprints(recipe, prepared)
        if resuming:
            check_same(work, recipe, inputs)
        if resuming and work is run and run.finished:
            log.info("%s is already finished.", run.path)
            return load_vectors(run.path)
        checkpoint = work.last if resuming and work.last.is_file() else None
        identity = None
        if not resuming:
            record = text_record(given, prepared, run, config, changes)
            identity = {"inputs": inputs, "derived": asked, "text": record, "files": file_fingerprints(recipe)}
        fitted = fit(
            prepared, recipe, knowledge, recorder.trainer, checkpoint, partial(recorder.begin, recipe, identity)
        )
        return recorder.finish(recipe, fitted)
