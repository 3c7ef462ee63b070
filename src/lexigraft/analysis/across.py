"""Nearest neighbours across the two languages of a bilingual dictionary."""

from collections.abc import Sequence
from dataclasses import replace

from lexigraft.console import log
from lexigraft.errors import require
from lexigraft.runs.lexicons import knowledge_of
from lexigraft.runs.run import Run, knowledge_for_vectors, load_vectors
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
    """Return each word's `topn` nearest words in the other language, with their cosines.

    The pivot is the other language's vectors. With `to_pivot`, `words` are looked up in `vectors` and their neighbours
    come from the pivot; otherwise it is the reverse. The mapping is fitted on each call, so any vectors work. `run`,
    the run that made `vectors`, supplies the default dictionary and pivot.
    """
    knowledge = knowledge_for_vectors(vectors.vocabulary, run, None)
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
        message = f"The {'vectors' if to_pivot else 'pivot vectors'} do not have these words: {missing}."
        require(rows, message)
        log.warning("%s", message)
    return {word: searched.most_similar(asked.matrix[row], topn) for word, row in rows.items()}
