"""The options and checks for training a finished run further on new text (`--continue_from`)."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from lexigraft.corpus.corpus import Corpus, Term, read_terms
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import require
from lexigraft.io.fingerprint import content_digest
from lexigraft.io.sources import PathLike
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.lexicons import knowledge_names
from lexigraft.runs.recipe import Recipe, load_recipe
from lexigraft.runs.run import Run
from lexigraft.runs.settings.trainer import WandbSettings

# At its original learning rate, a continued model would forget much of the earlier text.
_SHARE_OF_RATE = 0.5
# These describe how the earlier run's files were read, so a continued run resets them to their defaults.
_FILE_READING_OPTIONS = ("format", "text_column", "encoding", "subset", "documents", "skip_unreadable")


def inherited_options(source: PathLike, config: PathLike | None, given: Mapping[str, Any]) -> dict[str, object]:
    """Return the recipe options that a new run inherits from `source`, the run that it continues.

    These include the tokeniser and the dimension. Without a `config`, they also locate the earlier run's files and, on
    a first continuation, halve the learning rate. `given` are the user's own options. The earlier run may be a
    colleague's, so its loggers, callbacks and W&B settings are never inherited.
    """
    run = _continued_run(source)
    earlier = run.recipe
    require(
        earlier.method == "skipgram" and earlier.corpus.format != "pairs",
        f"{source} cannot be continued: only skip-gram and CBOW runs on text can.",
    )
    cutting = asdict(run.vocabulary([]).tokenizer)
    cutting["tokenizer"] = cutting.pop("splitter")
    options = {f"corpus.{name}": value for name, value in cutting.items()}
    options |= {"corpus.phrases": earlier.corpus.phrases, "model.dim": earlier.model.dim, "model.pretrained": None}
    options |= {"lexicon_formats": earlier.lexicon_formats, "lexicon_rules": earlier.lexicon_rules}
    if config is None:
        options |= _run_file_options(run, earlier, given)
        options |= {f"corpus.{name}": getattr(CorpusSettings, name) for name in _FILE_READING_OPTIONS}
        options |= {"model.freeze": False, "trainer.callbacks": [], "trainer.logger": []}
        options |= {f"wandb.{name}": value for name, value in asdict(WandbSettings()).items()}
        if earlier.trainer.callbacks:  # They may have logged the metric that selected its best checkpoint.
            options |= {"checkpoint.select": None, "checkpoint.direction": None}
        if not earlier.continue_from:
            options["model.learning_rate"] = earlier.model.learning_rate * _SHARE_OF_RATE
    return options


def check_continuable(source: PathLike, out: RunFolder, corpus: CorpusSettings) -> None:
    """Raise an error unless the run `source` can be continued: in another folder `out`, with the same tokeniser."""
    run = _continued_run(source)
    require(
        run.path.resolve() != out.path.resolve(), f"A continued run cannot overwrite {source}. Choose another --out."
    )
    theirs, ours = asdict(run.vocabulary([]).tokenizer), asdict(corpus.make_tokenizer())
    differences = [f"{name} {value}" for name, value in theirs.items() if ours[name] != value]
    require(not differences, f"The new text must be tokenised with the settings of {source}: {', '.join(differences)}.")


def _continued_run(source: PathLike) -> Run:
    """Open the run to continue from, and raise an error if it is missing or has no checkpoint."""
    run = RunFolder(source)
    run.recover()
    require(
        run.path.exists(),
        f"{source}, the run to continue from, is not there. If it was moved, give its new place with --continue_from.",
    )
    require(run.resumable and run.last.is_file(), f"{source} is not a run with a checkpoint to continue from.")
    return Run(source)


def _run_file_options(run: Run, own: Recipe, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that point to the current locations of the run's files. `own` is the run's recipe.

    Raise an error if a lexicon that is still in use is gone or has changed, unless the user has `given` other lexicons.
    """
    stored = load_recipe(run.folder.config).flat()
    options = {name: value for name, value in own.flat().items() if value != stored[name] and name != "continue_from"}
    names = knowledge_names(own)
    still_used = set(names) & set(knowledge_names(load_recipe(run.folder.config, {**options, **given})))
    if still_used and "data.lexicon" not in given:
        same = all(os.path.exists(os.path.expanduser(name)) for name in names)
        require(
            same and content_digest(names) == run.identity["inputs"]["lexicon"],
            f"{run.path} keeps no copy of {', '.join(dict.fromkeys(names))}, which is gone or has changed. Name the "
            "lexicons to use with --data.lexicon, or give a --config.",
        )
    return options


def combined_terms(corpus: Corpus, source: PathLike | None) -> list[Term]:
    """Return the corpus's multi-word terms, followed by any others from `source`, the run that is being continued."""
    if source is None or not (file := RunFolder(source).terms).is_file():
        return corpus.terms
    own = {term.key for term in corpus.terms}
    return corpus.terms + [term for term in read_terms(file) if term.key not in own]
