"""The records of a training run: the folder's files, the scores, the report and the W&B log."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from dataclasses import asdict, replace
from typing import Any

import torch

from lexigraft.console import log, progress, quiet
from lexigraft.corpus.corpus import write_terms
from lexigraft.io.checkpoints import read_checkpoint, write_checkpoint
from lexigraft.io.file_options import file_name
from lexigraft.io.upgrades import RUN
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.models.queries import load_model
from lexigraft.report.neighbours import probe_words
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.lexicons import keep_copies
from lexigraft.runs.recipe import Recipe
from lexigraft.runs.run import Run, apply_steps
from lexigraft.scores.row import Row
from lexigraft.specialization.translation.step import Translate
from lexigraft.training.callbacks.evaluation import Evaluation, logged_scores
from lexigraft.training.callbacks.history import History
from lexigraft.training.callbacks.saving import Saving, check_selectable
from lexigraft.training.continuing import combined_terms
from lexigraft.training.dashboard import log_media, log_summary, log_vectors, logging_to_wandb
from lexigraft.training.fit import TrainingResult
from lexigraft.training.trainer import make_trainer, tidy_lightning
from lexigraft.vectors.vectors import Vectors
from lexigraft.vectors.writing import write_vectors
from lexigraft.verdict.ablation import Findings, Gain, LexiconAblation, Sources, Stages
from lexigraft.verdict.report import write_run_report
from lexigraft.verdict.verdict import changes_between, judge

_NO_LEXICON_LABEL = "vectors with no lexicon"


class RunRecorder(ExitStack):
    """A context manager that owns a run's Trainer and writes the run's files.

    Every rank has one, but only rank 0 locks the folder, evaluates and writes.
    """

    def __init__(self, run: RunFolder, recipe: Recipe, resume: bool, overwrite: bool) -> None:
        """Build the Trainer and its callbacks. Rank 0 also locks the run's folder, and the other ranks are silenced."""
        super().__init__()
        self._home, self._run = run, run.training_folder(resume, overwrite)
        self._scoring = Evaluation(recipe.evaluation)
        self._history = History(self._run, recipe.trainer.enable_progress_bar)
        self._saving = Saving(self._run, recipe.checkpoint)
        with ExitStack() as stack:
            stack.enter_context(tidy_lightning())
            self.trainer = make_trainer(recipe, [self._scoring, self._history, self._saving])
            stack.callback(self._wait_for_ranks)
            stack.enter_context(run.lock_for_writing(resume, overwrite) if self.trainer.is_global_zero else quiet())
            self.push(stack.pop_all())

    def _wait_for_ranks(self) -> None:
        """Wait at a barrier for all ranks, if they stopped together on a signal.

        Lightning kills the first rank when another exits with an error status, even while it is uploading to W&B.
        """
        if self._saving.stopped_together:
            torch.distributed.barrier()

    def begin(self, recipe: Recipe, identity: dict[str, Any] | None, fitted: TrainingResult) -> None:
        """Load the evaluation data, write the run's first files, and start its loggers. Only rank 0 does anything.

        `identity` is the record of a new run's inputs for `RunFolder.begin`, or None for a run that is resumed.
        """
        if not self.trainer.is_global_zero:
            return
        self._scoring.read_data(fitted.data.words, fitted.data.corpus, fitted.knowledge.lexicon_cache)
        select, model = recipe.checkpoint.select, fitted.model
        # The user's own callbacks may log anything.
        if select and select not in model.logged_names and not recipe.trainer.callbacks:
            check_selectable(select, [*model.logged_names, *self._scoring.logged_names(model.vectors())])
        if identity:
            self._run.begin(recipe.to_yaml(), identity)
            keep_copies(self._run, identity["files"])
        if (terms := combined_terms(fitted.data.corpus, recipe.continue_from)) or recipe.corpus.phrases:
            write_terms(self._run.terms, terms)
        self._saving.run_entry = {"recipe": recipe.stored(), "identity": RUN.stamped(self._run.identity())}
        self._history.furthest_step = logged = 0 if identity else self._run.metrics().get("furthest_step", 0)
        if recipe.wandb.mode != "disabled":
            run_id = self._run.identity().get("id")
            self.enter_context(logging_to_wandb(self.trainer, recipe, self._home, run_id, logged))
        for logger in self.trainer.loggers:
            logger.log_hyperparams(recipe.flat() | fitted.data.text_facts() | {"lexicons": _lexicon_names(fitted)})

    def finish(self, recipe: Recipe, fitted: TrainingResult) -> Vectors:
        """Apply the post-training steps, write the vectors, scores and report, and return the final vectors.

        Ranks other than 0 only return the model's vectors.
        """
        if not self.trainer.is_global_zero:
            return fitted.model.vectors()
        run = self._run
        with progress("Extracting the vectors", None):
            trained = (load_model(run.best) if recipe.checkpoint.select else fitted.model).vectors()
        fitted.model.release_weights()
        vectors = apply_steps(trained, recipe, fitted.steps)
        with ThreadPoolExecutor(1) as pool:  # The checkpoint is written while the vectors are scored.
            kept = pool.submit(copy_context().run, self._keep_in_checkpoint, vectors, trained)
            run.write_vocabulary(vectors.vocabulary)
            write_vectors(vectors, run.vectors, overwrite=True, companion=False)
            metrics = self._report(recipe, fitted, trained, vectors)
            kept.result()
        run.write_metrics(**metrics)
        if recipe.wandb.artifact:
            log_vectors(self.trainer, run)
        if run is not self._home:
            self._home.replace_with(run)
        log.info("Wrote %s and %s.", self._home.vectors, self._home.report)
        return Run(self._home.path).attach_to_vectors(vectors)

    def _report(self, recipe: Recipe, fitted: TrainingResult, trained: Vectors, vectors: Vectors) -> dict[str, Any]:
        """Score the vectors, judge what the steps and lexicons did, write the report, and return metrics.json's
        content.

        `trained` are the vectors before the post-training steps, and `vectors` are the final ones.
        """
        # If the ranks were forked, this process has no history, so the epochs are read from the folder.
        run, epochs = self._run, self._history.epochs or self._run.metrics().get("epochs", [])
        name, name_before = self._home.path.resolve().name, recipe.name_before_steps
        assert self._scoring.suite is not None
        sources = Sources(fitted.data.corpus, fitted.data.words, fitted.data.lexicons, fitted.steps, fitted.knowledge)
        trial = LexiconAblation(
            recipe, sources, trained, self._scoring.suite.data.benchmarks, self._scoring.final_scores
        )
        stages = trial.stages(vectors)
        effects = (
            trial.neighbourhoods.effects(fitted.steps, trained, vectors)
            if fitted.steps and not vectors.summed
            else None
        )
        found = next((step.found for step in fitted.steps if isinstance(step, Translate)), None)
        changes = changes_between(stages.final, stages.text, recipe.seed)
        has_field = bool(stages.lexicons and len(trial.neighbourhoods.field_words))
        verdict = judge(stages, changes, effects, recipe, has_field, found)
        if len(trial.listed.codes):
            trial.listed.write(run.listed)
        self._log_result(vectors, stages, verdict.lines)
        before, bare, rows = (
            _label_rows(stages.text, name_before),
            _label_rows(stages.bare, _NO_LEXICON_LABEL),
            _label_rows(stages.final, name),
        )
        sets = {name_before: trained, name: vectors} if fitted.steps else {name: vectors}
        changed = effects.most_changed if effects else []
        held = {
            dataset: {"held": int(listed.sum()), "total": len(listed)}
            for dataset, listed in trial.listed_by_benchmark.items()
        }
        changes = [replace(row, vectors=f"{name} - {name_before}") for row in changes]
        metrics: dict[str, Any] = {
            "finished": True,
            "epochs": epochs,
            "final": [row.as_dict() for row in rows],
            "before_steps": [row.as_dict() for row in before],
            "without_lexicons": [row.as_dict() for row in bare],
            "credit": [{"lexicon": each.name} | _gain_record(gain) for each in stages.lexicons for gain in each.gains],
            "lexicon_effects": list(map(_effects_record, stages.lexicons)),
            "summary": [each.text for each in verdict.summary],
            "verdicts": verdict.lines,
            "translations": found._asdict() if found else None,
            "set_aside": effects.set_aside if effects else [],
            "unsupported": effects.unsupported if effects else None,
            "most_changed": changed,
            "text": fitted.data.corpus.size | {"documents": fitted.data.corpus.facts.documents},
            "words_per_epoch": fitted.data.training_words,
            "starting_val_loss": fitted.model.starting_loss,
            "partition": vectors.partition,
            "summed": vectors.summed,
            "lexicons": _lexicon_names(fitted),
            "lexicon_pairs": held,
            "changes": [row.as_dict() for row in changes],
        }
        words = probe_words(trained.vocabulary, _lexicons(fitted))
        write_run_report(run, recipe, metrics, verdict, before + bare + rows + changes, sets, words)
        return metrics

    def _log_result(self, vectors: Vectors, stages: Stages, judged: list[str]) -> None:
        """Send each stage's scores to the loggers, and the plots and the verdict's lines, `judged`, to W&B."""
        by_stage = {"before_steps": stages.text, "without_lexicons": stages.bare, "final": stages.final}
        step = max(self.trainer.global_step, self._history.furthest_step)
        scores = {
            name: value for stage, rows in by_stage.items() for name, value in logged_scores(rows, f"{stage}/").items()
        }
        for logger in self.trainer.loggers:
            logger.log_metrics(scores, step)
            logger.save()
        log_media(self.trainer, vectors, stages.final, step, "final/")
        log_summary(self.trainer, by_stage, judged)

    def _keep_in_checkpoint(self, vectors: Vectors, trained: Vectors) -> None:
        """Add the final `vectors` to the run's checkpoint, if the post-training steps changed the `trained` ones.

        Loading the checkpoint then gives the same vectors as loading the run.
        """
        if vectors is trained:
            return
        checkpoint = read_checkpoint(self._run.result_checkpoint)
        specialized: dict[str, Any] = {"matrix": torch.from_numpy(vectors.matrix), "partition": vectors.partition}
        if vectors.vocabulary is not trained.vocabulary:
            specialized |= {"words": "\n".join(vectors.words), "tokenizer": asdict(vectors.tokenizer)}
            specialized |= {"counts": torch.from_numpy(vectors.vocabulary.frequencies).long(), "summed": vectors.summed}
        checkpoint["lexigraft"]["specialized"] = specialized
        write_checkpoint(checkpoint, self._run.result_checkpoint)


def _lexicons(fitted: TrainingResult) -> list[Lexicon]:
    """Return the lexicons used in training, followed by those of the post-training steps."""
    return [*fitted.data.lexicons, *(lexicon for step in fitted.steps for lexicon in step.lexicons)]


def _lexicon_names(fitted: TrainingResult) -> list[str]:
    """Return the distinct file names of the lexicons used in training or in the post-training steps."""
    return list(dict.fromkeys(file_name(lexicon.reading.name) for lexicon in _lexicons(fitted)))


def _effects_record(found: Findings) -> dict[str, Any]:
    """Convert one lexicon's findings to a dict for metrics.json: its coverage, the words it moved, and its gains."""
    by_kind = {kind: list(map(_gain_record, getattr(found, kind))) for kind in ("with_entry", "without_entry")}
    counts = {name: getattr(found, name) for name in ("entries", "share", "moved", "examples", "kept")}
    return {"lexicon": found.name, "joined": len(found.joined), **counts, **by_kind}


def _gain_record(gain: Gain) -> dict[str, Any]:
    """Convert one benchmark's gain from a lexicon to a dict for metrics.json, with its confidence interval."""
    row = gain.change
    names = {"dataset": row.dataset, "metric": row.metric.removesuffix("_difference")}
    return names | {"value": row.value, "low": row.low, "high": row.high, "items": row.covered, "without": gain.without}


def _label_rows(rows: list[Row], name: str) -> list[Row]:
    """Return copies of the score rows labelled with the vector set's `name`, with any earlier label in parentheses."""
    return [replace(row, vectors=f"{name} ({row.vectors})" if row.vectors else name) for row in rows]
