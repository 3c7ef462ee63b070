"""A word's nearest words in the other language of a dictionary."""

from collections.abc import Sequence
from dataclasses import replace

from lexigraft.console import log
from lexigraft.errors import require
from lexigraft.runs.lexicons import knowledge_of
from lexigraft.runs.run import Run, knowledge_beside, load_vectors
from lexigraft.specialization.translation.settings import TranslateSettings
from lexigraft.specialization.translation.step import Translate
from lexigraft.vectors.neighbors import Scored
from lexigraft.vectors.vectors import Vectors


def nearest_across(
    run: Run | None,
    vectors: Vectors,
    words: Sequence[str],
    to_pivot: bool,
    topn: int,
    dictionary: str | None,
    pivot: str | None,
) -> dict[str, Scored]:
    """Return each word's nearest words in the other language, by a map that is fitted anew, so any vectors serve.

    `run` is where they came from.
    """
    knowledge = knowledge_beside(vectors.vocabulary, run, None)
    if run and (steps := [step for step in run.recipe.specialize if isinstance(step, TranslateSettings)]):
        knowledge = steps[0].knowledge(knowledge_of(run.recipe))
    knowledge = replace(knowledge, dictionary=dictionary or knowledge.dictionary, pivot=pivot or knowledge.pivot)
    require(knowledge.dictionary, "These vectors are not from a run with a dictionary. Name one with --dictionary.")
    translate = Translate(TranslateSettings(new_words=0, keyness=False), vectors.vocabulary, knowledge, load_vectors)
    own = vectors.with_matrix(translate.in_pivot(vectors))
    other = Vectors(translate.pivot.vocabulary.words, translate.pivot.units)
    asked, searched, row_of = (own, other, own.find) if to_pivot else (other, own, translate.pivot.row_of)
    rows = {word: row for word in words if (row := row_of(word)) is not None}
    if missing := ", ".join(word for word in words if word not in rows):
        lack = f"Not among the {'vectors' if to_pivot else 'words of the pivot'}: {missing}."
        require(rows, lack)
        log.warning("%s", lack)
    return {word: searched.most_similar(asked.matrix[row], topn) for word, row in rows.items()}
