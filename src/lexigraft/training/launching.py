"""Everything about a run that can be checked before Lightning is imported."""

from collections.abc import Mapping
from typing import Any

from lexigraft.corpus.inputs import CorpusInput, Inputs
from lexigraft.corpus.store import Corpus
from lexigraft.errors import require
from lexigraft.files.sources import PathLike
from lexigraft.training.inputs import check_files
from lexigraft.training.recipe import flatten, load_recipe
from lexigraft.training.run_folder import RunFolder
from lexigraft.vectors.table import Vectors


def launch(
    corpus: CorpusInput | Corpus,
    out: PathLike,
    config: PathLike | None,
    options: Mapping[str, Any],
    resume: bool,
    overwrite: bool,
) -> Vectors:
    require(not (resume and overwrite), "Give --resume or --overwrite, not both.")
    run, options = RunFolder(out), flatten(options)
    recipe = load_recipe(config or run.default_recipe(resume), options)
    asked = run.identity()["derived"] if resume and run.started else {}
    asked |= {key.removeprefix("corpus."): recipe.flat()[key] for key in options if key.startswith("corpus.")}
    if not isinstance(corpus, Corpus):
        Inputs(corpus, recipe.corpus).check_outside(run.path)
    check_files(recipe)

    from lexigraft.training.running import run_recipe

    return run_recipe(corpus, recipe, run, asked, resume, overwrite)
