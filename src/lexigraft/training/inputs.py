"""A run's inputs: checked before any long work, and fingerprinted so that a change is noticed."""

from dataclasses import replace
from typing import Any

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.prepare import open_corpus, prepare_corpus, prepared_path
from lexigraft.corpus.readers.inputs import CorpusInput, Inputs
from lexigraft.errors import require
from lexigraft.io.fingerprint import content_digest
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike, existing
from lexigraft.lexicon.load import lexicon_files
from lexigraft.training.recipe import Recipe
from lexigraft.vectors.pretrained import locate_vectors

# Preparing has already used these up, or has discarded what they would keep.
_SETTLED = ("tokenizer", "format", "text_column", "encoding")
_LOSSY = ("lowercase", "drop_punctuation", "mask_digits")


def check_inputs(given: CorpusInput | Corpus, recipe: Recipe, run: RunFolder) -> None:
    if not isinstance(given, Corpus):
        Inputs(given, recipe.corpus).check_outside(run.path)
    scoring = recipe.evaluation
    for path in (*scoring.similarity, *scoring.ranking, *scoring.analogies, *scoring.synonyms):
        existing(path)
    lexicon_files(scoring.lexicon)
    _knowledge_files(recipe)
    if recipe.model.pretrained:
        locate_vectors(recipe.model.pretrained)


def fingerprints(recipe: Recipe, corpus: Corpus) -> dict[str, str]:
    return {"corpus": corpus.fingerprint, "lexicon": content_digest(_knowledge_files(recipe))}


def corpus_for(given: CorpusInput | Corpus, recipe: Recipe, asked: dict[str, Any]) -> Corpus:
    """Raw input is prepared as the recipe says. A prepared corpus changes only by the options `asked` for."""
    corpus = open_corpus(given, recipe.corpus)
    if not prepared_path(given):
        return corpus
    changes = {name: value for name, value in asked.items() if getattr(corpus.settings, name) != value}
    for name, value in changes.items():
        require(
            name not in _SETTLED and (value or name not in _LOSSY),
            f"{corpus.path} was prepared with {name} {getattr(corpus.settings, name)}. "
            "Prepare the text again to change that.",
        )
    if not changes:
        return corpus
    return prepare_corpus(corpus.path, None, replace(corpus.settings, **{"subset": 1.0, **changes}), overwrite=False)


def _knowledge_files(recipe: Recipe) -> list[PathLike]:
    files: list[PathLike] = []
    for settings in (recipe.data, *recipe.specialize):
        for name in ("lexicon", "context_lexicon"):
            files += lexicon_files(getattr(settings, name, []))
        for name in ("exclude_pairs", "exclude_words"):
            files += map(existing, getattr(settings, name, []))
    return files
