"""A run's vectors from before its steps, and the lexicons that its final ones had."""

import os

from lexigraft.io.file_options import file_name
from lexigraft.io.run_folder import RunFolder
from lexigraft.models.word2vec.settings import SkipGramSettings
from lexigraft.training.knowledge import augments
from lexigraft.training.resume import recipe_of
from lexigraft.vectors.formats.checkpoint import checkpoint_vectors
from lexigraft.vectors.load import VectorsInput, load_vectors
from lexigraft.vectors.vectors import Vectors


def before_steps(source: VectorsInput, limit: int | None = None) -> Vectors | None:
    """What training itself gave, if `source` is a finished run that has steps."""
    recipe = recipe_of(source)
    if not (recipe and recipe.specialize and isinstance(source, str | os.PathLike)):
        return None
    run = RunFolder.holding(source)
    if isinstance(recipe.model, SkipGramSettings):
        return load_vectors(run.path, table=recipe.model.vectors, limit=limit)
    from lexigraft.io.checkpoints import read_checkpoint

    checkpoint = read_checkpoint(run.result_checkpoint)
    checkpoint["lexigraft"].pop("specialized", None)
    return load_vectors(checkpoint_vectors(checkpoint, None, run.result_checkpoint), limit=limit)


def lexicons_of(source: VectorsInput) -> list[str] | None:
    """The names of the lexicons that shaped a run's vectors, or None if `source` is no finished run."""
    recipe = recipe_of(source)
    if not (recipe and isinstance(source, str | os.PathLike)):
        return None
    if (recorded := RunFolder.holding(source).metrics().get("lexicons")) is not None:
        return list(recorded)
    users = [step for step in recipe.specialize if step.takes_lexicon] + ([recipe.data] if augments(recipe) else [])
    named = [name for each in users for name in vars(each)["lexicon"] or vars(recipe.data).get("lexicon", [])]
    by_default = ["wordnet"] if users and recipe.corpus.language == "en" else []
    return list(dict.fromkeys(map(file_name, named))) or by_default
