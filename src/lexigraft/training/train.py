"""The `train` command, which fits a model and writes a run's folder, with its scores and report."""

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
from lexigraft.runs.recipe import CURRENT_RELEASE, Origin, flatten, names_language
from lexigraft.runs.run import Run, RunInput, load_vectors
from lexigraft.runs.text import corpus_for, terms_of
from lexigraft.training.continuing import check_continuable
from lexigraft.training.idle_options import check_lexicons_used, warn_of_unused_options
from lexigraft.training.inputs import (
    check_inputs,
    corpus_options,
    explaining_corpus_options,
    fingerprints,
    original_corpus,
    text_record,
)
from lexigraft.training.launchers import is_multiprocess, sweep_options
from lexigraft.training.resume import check_resumable, recipe_for, refuse_stored_code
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
    """Train word vectors on a text, add the lexicons' knowledge, and measure how much that helps.

    Args:
        corpus: Files or folders of text, or a prepared corpus. Any input that `prepare` accepts will do.
        out: The run's folder.
        config: A recipe's name or a YAML file. Default: the run's own when resuming, and otherwise `default`.
        options: Changes to the recipe, such as `{"model.dim": 100}`.
        seed: The seed of the starting weights and of all sampling. Default: the recipe's, or that of
            Lightning's `seed_everything`, or 0.
        resume: Continue the run from its last checkpoint, or start it if there is none.
        deterministic: Give the same bytes for the same seed and number of threads.
        overwrite: Replace a run that is already there, once the new one is complete.
        continue_from: An earlier run to start from, with its recipe, weights and words. That run is not changed.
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
    """Validate the inputs, prepare the corpus, train or resume in the run's folder, and return the final vectors.

    `changes` are flat options, such as `model.dim`. `study_origin` is given only for a run that is part of a study.
    """
    origin, in_study = study_origin or CURRENT_RELEASE, study_origin is not None
    work = run.training_folder(resume, overwrite)
    if overwrite:  # The old config.yaml may be an input, since the new run's will say the same.
        note_outputs(file for file in run.files() if file != run.config)
    recipe = recipe_for(work, config, changes, resume, origin)
    if resume and work.resumable:
        asked = work.identity()["derived"] | corpus_options(corpus, None, recipe, changes, origin)
    else:
        asked = corpus_options(corpus, config, recipe, changes, origin)
    check_inputs(corpus, recipe, run)
    if resume and work.resumable and not config:
        refuse_stored_code(recipe, changes, work)
    if not is_multiprocess(recipe.trainer):
        run.check_free(resume, overwrite)
    if path := prepared_path(corpus):  # Its language decides which lexicons are read.
        recipe = replace(recipe, corpus=replace(Corpus(path).settings, **asked))
    has_language = "corpus.language" in changes or bool(
        path or recipe.continue_from or (config and names_language(config, origin))
    )
    warn_of_unused_options(recipe, changes)
    text = CorpusEvidence(corpus, recipe.corpus)
    knowledge = knowledge_of(recipe, text)
    with explaining_corpus_options():
        in_use = open_lexicons(recipe, knowledge)
    check_lexicons_used(recipe, knowledge, changes, strict=not (in_study or (resume and work.resumable)))
    given = Inputs(corpus, recipe.corpus)
    corpus, lexicons = text.given, in_use if recipe.data.join_terms else []
    if recipe.continue_from:
        check_continuable(recipe.continue_from, run, recipe.corpus)
        lexicons += terms_of(RunFolder(recipe.continue_from))

    begun_with = original_corpus(work, corpus, recipe) if resume and work.resumable else None
    with ExitStack() as stack:
        # Lightning takes seconds to import, so it comes after the checks above, and the text is tokenised meanwhile.
        if not (begun_with or is_multiprocess(recipe.trainer)) and gains_from_head_start(corpus, recipe.corpus):
            await_corpus = stack.enter_context(head_start(corpus, recipe.corpus, lexicons))
        else:
            await_corpus = partial(corpus_for, corpus, recipe, asked, lexicons)
        from lexigraft.training.fit import fit
        from lexigraft.training.recorder import RunRecorder

        recorder = stack.enter_context(RunRecorder(run, recipe, resume, overwrite))
        resuming = resume and work.resumable
        if resuming:
            check_resumable(work, recipe)
        with explaining_corpus_options():
            prepared = begun_with or await_corpus()
            if not resuming:
                check_language(prepared, named=has_language)
        fewest = recipe.corpus.min_count if recipe.continue_from else prepared.settings.min_count
        recipe = replace(
            recipe, corpus=replace(prepared.settings, min_count=fewest), lexicon_formats=knowledge.lexicon_cache.formats
        )
        inputs = fingerprints(recipe, prepared)
        if resuming:
            check_resumable(work, recipe, inputs)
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
