"""Training a finished run further, on new text."""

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

# At its first rate, a model forgets much of the earlier text.
_SHARE_OF_RATE = 0.5
_OF_THE_FILES = ("format", "text_column", "encoding", "subset", "documents", "skip_unreadable")


def carried_options(source: PathLike, config: PathLike | None, given: Mapping[str, Any]) -> dict[str, object]:
    """What a new run takes from the one that it continues, beyond the recipe that it is given.

    That run may be a colleague's, so it never decides where logs go or which code runs.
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
        options |= _own_files(run, earlier, given)
        options |= {f"corpus.{name}": getattr(CorpusSettings, name) for name in _OF_THE_FILES}
        options |= {"model.freeze": False, "trainer.callbacks": [], "trainer.logger": []}
        options |= {f"wandb.{name}": value for name, value in asdict(WandbSettings()).items()}
        if earlier.trainer.callbacks:  # They may have logged the score that it selected by.
            options |= {"checkpoint.select": None, "checkpoint.direction": None}
        if not earlier.continue_from:
            options["model.learning_rate"] = earlier.model.learning_rate * _SHARE_OF_RATE
    return options


def check_continuable(source: PathLike, out: RunFolder, corpus: CorpusSettings) -> None:
    run = _continued_run(source)
    require(run.path.resolve() != out.path.resolve(), f"{source} is left as it is. Choose another --out.")
    theirs, ours = asdict(run.vocabulary([]).tokenizer), asdict(corpus.make_tokenizer())
    differences = [f"{name} {value}" for name, value in theirs.items() if ours[name] != value]
    require(not differences, f"The new text must be cut into words as that of {source} was: {', '.join(differences)}.")


def _continued_run(source: PathLike) -> Run:
    run = RunFolder(source)
    run.recover()
    require(
        run.path.exists(),
        f"{source}, the run to continue from, is not there. If it was moved, give its new place with --continue_from.",
    )
    require(run.resumable and run.last.is_file(), f"{source} is not a run with a checkpoint to continue from.")
    return Run(source)


def _own_files(run: Run, own: Recipe, given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that name the run's files, where those now are. Another file of the same name is refused."""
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


def terms_so_far(corpus: Corpus, source: PathLike | None) -> list[Term]:
    """The corpus's terms, and those of the run that is continued, which stay terms though this text lacks them."""
    if source is None or not (file := RunFolder(source).terms).is_file():
        return corpus.terms
    own = {term.key for term in corpus.terms}
    return corpus.terms + [term for term in read_terms(file) if term.key not in own]
