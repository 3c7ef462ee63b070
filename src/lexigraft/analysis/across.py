"""A word's nearest words in the other language of a dictionary."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from lexigraft.errors import require
from lexigraft.specialization.translation.settings import TranslateSettings
from lexigraft.specialization.translation.step import Translate
from lexigraft.training.knowledge import knowledge_of
from lexigraft.training.resume import recipe_of
from lexigraft.vectors.knowledge import knowledge_beside
from lexigraft.vectors.load import VectorsInput
from lexigraft.vectors.neighbors import Scored
from lexigraft.vectors.vectors import Vectors

log = logging.getLogger(__name__)


def nearest_across(
    source: VectorsInput,
    vectors: Vectors,
    words: Sequence[str],
    to_pivot: bool,
    topn: int,
    dictionary: str | None,
    pivot: str | None,
) -> dict[str, Scored]:
    """The map is fitted anew, so any vectors serve. `source` is where they came from."""
    recipe, knowledge = recipe_of(source), knowledge_beside(vectors.vocabulary, source, None)
    for step in recipe.specialize if recipe else ():
        if recipe and isinstance(step, TranslateSettings):
            knowledge = step.knowledge(knowledge_of(recipe))
    knowledge = replace(knowledge, dictionary=dictionary or knowledge.dictionary, pivot=pivot or knowledge.pivot)
    require(knowledge.dictionary, "These vectors are not from a run with a dictionary. Name one with --dictionary.")
    translate = Translate(TranslateSettings(new_words=0), vectors.vocabulary, knowledge)
    own = vectors.with_matrix(translate.in_pivot(vectors))
    other = Vectors(translate.pivot.vocabulary.words, translate.pivot.units)
    asked, searched, row_of = (own, other, own.find) if to_pivot else (other, own, translate.pivot.row_of)
    rows = {word: row for word in words if (row := row_of(word)) is not None}
    if missing := ", ".join(word for word in words if word not in rows):
        lack = f"Not among the {'vectors' if to_pivot else 'words of the pivot'}: {missing}."
        require(rows, lack)
        log.warning("%s", lack)
    return {word: searched.most_similar(asked.matrix[row], topn) for word, row in rows.items()}
