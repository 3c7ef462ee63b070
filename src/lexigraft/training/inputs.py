"""A run's inputs: checked before any long work, and fingerprinted so that a change is noticed."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.prepare import (
    earlier_corpus,
    explaining_options,
    open_corpus,
    prepare_corpus,
    prepared_path,
    with_terms,
)
from lexigraft.corpus.readers.inputs import CorpusInput, Inputs
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import TooLittleText, require
from lexigraft.io.file_options import table_path
from lexigraft.io.fingerprint import content_digest
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.shelf import lexicon_files
from lexigraft.options import LEXICONS, MODELS, TABLES, named_files
from lexigraft.specialization.distill import DistillSettings
from lexigraft.training.launchers import check_devices
from lexigraft.training.recipe import Origin, Recipe, stated_corpus_options
from lexigraft.vectors.pretrained import locate_vectors

# Preparing has already used these up, or has discarded what they would keep.
_SETTLED = ("tokenizer", "format", "text_column", "encoding", "word_rules", "documents", "skip_unreadable")
_LOSSY = ("lowercase", "drop_punctuation", "mask_digits", "drop_repeats")


def check_inputs(given: CorpusInput | Corpus, recipe: Recipe, run: RunFolder) -> None:
    if not isinstance(given, Corpus):
        Inputs(given, recipe.corpus).check_outside(run.path)
    check_devices(recipe.trainer)
    check_named_files(recipe)


def check_named_files(recipe: Recipe) -> None:
    recipe.evaluation.files()
    lexicon_files(recipe.evaluation.lexicon)
    knowledge_files(recipe)
    for name in _named_vectors(recipe):
        locate_vectors(name)


def _named_vectors(recipe: Recipe) -> list[str]:
    """Those that training starts from, and the pivots."""
    sections = [recipe.model, recipe.data, *(step for step in recipe.specialize if step.method == "translate")]
    return [name for section in sections for name in named_files(section, MODELS)]


def fingerprints(recipe: Recipe, corpus: Corpus) -> dict[str, str]:
    starts = list(map(locate_vectors, _named_vectors(recipe)))
    starts += [RunFolder(recipe.continue_from).result_checkpoint] if recipe.continue_from else []
    teachers = [
        Path(step.teacher).expanduser()
        for step in recipe.specialize
        if isinstance(step, DistillSettings) and step.teacher
    ]
    return {
        "corpus": corpus.fingerprint,
        "lexicon": content_digest(knowledge_files(recipe)),
        "pretrained model": content_digest([*starts, *filter(Path.exists, teachers)]),
    }


def corpus_for(given: CorpusInput | Corpus, recipe: Recipe, asked: dict[str, Any], lexicons: list[Lexicon]) -> Corpus:
    """Raw input is prepared as the recipe says. A prepared corpus changes only by the options `asked` for."""
    if not prepared_path(given):
        return (_further_text if recipe.continue_from else open_corpus)(given, recipe.corpus, lexicons)
    corpus = open_corpus(given, recipe.corpus)
    changes = {name: value for name, value in asked.items() if vars(corpus.settings)[name] != value}
    for name, value in changes.items():
        require(
            _can_change(name, value),
            f"{corpus.path} was prepared with {name} {vars(corpus.settings)[name]}. "
            "Prepare the text again to change that.",
        )
    if not changes:
        return with_terms(corpus, lexicons)
    settings = replace(corpus.settings, **{"subset": 1.0, **changes})
    return prepare_corpus(corpus.path, None, settings, False, lexicons)


def _further_text(given: Any, settings: CorpusSettings, lexicons: list[Lexicon]) -> Corpus:
    """A continued run has its words already, so its text need not bring any."""
    given = list(given) if isinstance(given, Iterator) else given
    try:
        return open_corpus(given, settings, lexicons)
    except TooLittleText:
        return open_corpus(given, replace(settings, min_count=1), lexicons)


def naming_options_as_train_does() -> AbstractContextManager[None]:
    return explaining_options("With train, write {}.", "--corpus.")


def corpus_begun_with(run: RunFolder, given: CorpusInput | Corpus, recipe: Recipe) -> Corpus | None:
    """A run's own corpus, if that is what is given or what an earlier release cached of it."""
    facts = {"fingerprint": run.identity()["inputs"]["corpus"]}
    corpus = Corpus(path) if (path := prepared_path(given)) else None
    if corpus and (corpus.fingerprint, corpus.settings) == (facts["fingerprint"], recipe.corpus):
        return corpus
    return earlier_corpus(given, facts, recipe.corpus)


def corpus_options(
    given: CorpusInput | Corpus, config: PathLike | None, recipe: Recipe, changes: Mapping[str, Any], origin: Origin
) -> dict[str, Any]:
    """What the user asks of a prepared corpus, by flags or in a recipe."""
    stated = stated_corpus_options(config, origin) if config and prepared_path(given) else {}
    values = vars(recipe.corpus)
    # A shipped recipe says how raw text is best prepared, and does not send a prepared corpus back to the parser.
    names = [name for name, own in stated.items() if own or (name == "mask_digits" and values[name])]
    names += [key.removeprefix("corpus.") for key in changes if key.startswith("corpus.")]
    names += ["phrases"] if recipe.continue_from and recipe.corpus.phrases else []
    return {name: values[name] for name in names}


def _can_change(name: str, value: Any) -> bool:
    return name not in _SETTLED and (value or name not in _LOSSY)


def knowledge_files(recipe: Recipe) -> list[PathLike]:
    files: list[PathLike] = []
    for settings in (recipe.data, *recipe.specialize):
        files += [*lexicon_files(named_files(settings, LEXICONS)), *map(table_path, named_files(settings, TABLES))]
    return files
