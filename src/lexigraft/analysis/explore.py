"""One page on which to look through some vectors."""

import logging
import os
from pathlib import Path

import numpy as np

from lexigraft.analysis.projection import map_places
from lexigraft.console import quiet
from lexigraft.errors import LexigraftError, require, require_range
from lexigraft.io.atomic import check_writable
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.knowledge import LexiconInput
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.links import linked_pairs, term_rows
from lexigraft.report.explorer import Neighbours, write_explorer
from lexigraft.specialization.grafting.settings import GraftSettings
from lexigraft.text.inflection import families
from lexigraft.training.knowledge import knowledge_of, name_before_steps, open_lexicons
from lexigraft.training.recipe import Recipe
from lexigraft.training.resume import recipe_of
from lexigraft.vectors.knowledge import knowledge_beside
from lexigraft.vectors.load import VectorsInput, load_vectors
from lexigraft.vectors.nearest import neighbour_table
from lexigraft.vectors.vectors import Vectors

log = logging.getLogger(__name__)

_NEIGHBOURS = 10
# The page numbers words in two bytes.
_MOST_WORDS = 65_535


@guarding_inputs()
def explore(
    vectors: VectorsInput,
    out: PathLike,
    *,
    lexicon: LexiconInput | None = None,
    limit: int = 30_000,
    encoding: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Write one page, which works offline, with a search box, neighbours, analogies and a map.

    Args:
        vectors: A vector file, run, checkpoint or name. A run also shows the neighbours from before its steps.
        out: The HTML file to write.
        lexicon: Names or files of lexicons whose links are marked. Default: a run's own.
        limit: Show this many of the commonest words. The terms of your own lexicons come first.
        encoding: The encoding of files that are not UTF-8.
        overwrite: Replace `out` if it exists.
    """
    require_range("limit", limit, 3, _MOST_WORDS + 1)
    target, name = check_writable(out, overwrite), "Word vectors"
    if isinstance(vectors, str | os.PathLike):
        vectors = RunFolder.holding(vectors).path if os.path.exists(vectors) else vectors
        name = Path(vectors).resolve().name
    recipe = recipe_of(vectors)
    whole = load_vectors(vectors, limit=None if recipe or lexicon else limit, encoding=encoding)
    lexicons = knowledge_beside(whole.vocabulary, vectors, encoding).naming(lexicon).whole or _lexicons_of(
        recipe, whole
    )

    rows = _rows_shown(whole, lexicons, limit)
    rows = rows[whole.norms(rows) > 0]
    require(len(rows) > 2, f"A page needs at least 3 words whose vectors are not zero, and these have {len(rows)}.")
    shown = whole.select(rows)
    links, units = _link_codes(shown, lexicons), shown.unit_rows(slice(None))
    forms = families(shown.words, shown.tokenizer.language)
    columns = [_neighbours("final", units, links, forms)]
    if recipe and recipe.specialize and recipe.method == "skipgram":
        before = load_vectors(vectors, table=vars(recipe.model)["vectors"]).unit_rows(rows)
        columns.append(_neighbours(name_before_steps(recipe), before, links, forms))
    log.info("Laying out %s words.", f"{len(shown):,}")
    write_explorer(target, name, shown, len(whole), map_places(units), columns, forms)
    return target


def _lexicons_of(recipe: Recipe | None, vectors: Vectors) -> list[Lexicon]:
    if recipe is None:
        return []
    try:
        knowledge = knowledge_of(recipe)
        lexicons = open_lexicons(recipe, knowledge)
        for step in recipe.specialize:
            if isinstance(step, GraftSettings):
                with quiet():
                    lexicons += step.knowledge(knowledge).beside_wordnet(step.wordnet, vectors.vocabulary).lexicons
    except LexigraftError as error:
        log.warning("No links are marked. Name the --lexicon: %s", error)
        return []
    return list(dict.fromkeys(lexicons))


def _rows_shown(vectors: Vectors, lexicons: list[Lexicon], limit: int) -> np.ndarray:
    own = np.zeros(len(vectors) + 1, bool)
    for lexicon in lexicons:
        own[term_rows(lexicon, vectors.vocabulary)] |= not lexicon.general
    return np.sort(np.argsort(~own[:-1], kind="stable")[:limit])


def _link_codes(vectors: Vectors, lexicons: list[Lexicon]) -> np.ndarray:
    codes = [np.zeros(0, np.int64)]
    for lexicon in lexicons:
        pairs = linked_pairs(lexicon, term_rows(lexicon, vectors.vocabulary))
        codes += [pairs @ [len(vectors), 1], pairs @ [1, len(vectors)]]
    return np.concatenate(codes)


def _neighbours(title: str, units: np.ndarray, links: np.ndarray, forms: list[str]) -> Neighbours:
    asked = np.arange(len(units))
    rows, cosines = neighbour_table(units, asked, _NEIGHBOURS, shown_as="Finding neighbours", families=forms)
    return Neighbours(title, rows, cosines, np.isin(asked[:, None] * len(units) + rows, links))
