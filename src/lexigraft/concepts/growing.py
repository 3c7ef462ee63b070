"""The command `suggest --concepts`, which proposes further words for each concept, in a sheet that `score` can read."""

from typing import Any

import numpy as np

from lexigraft.concepts.definitions import Concepts
from lexigraft.concepts.passages import Part, Passages, inverse_lengths
from lexigraft.concepts.seeds import Seeds
from lexigraft.concepts.word_space import WordSpace
from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.quotes import quote_at
from lexigraft.errors import require
from lexigraft.report.html import display_word
from lexigraft.results import Results, methods_paragraph
from lexigraft.sequences import Sequences
from lexigraft.vectors.vectors import Vectors, unit_length

# A word that occurs in only one or two documents is usually a name or a typo, and would affect only their scores.
_FEWEST_DOCUMENTS = 3
# A word with this many occurrences is ranked by half its cosine, since a rare word's vector is uncertain.
_HALF_TRUSTED = 4
_MATCHES_SHOWN = 10


def suggest_for_concepts(concepts: Concepts, corpus: Corpus, vectors: Vectors, most: int) -> Results:
    """Return the rows of a review sheet: each concept's seeds, already accepted, and then up to `most` nearby words.

    A word is offered only to the concept whose mean seed vector is nearest to it. Words that were rejected in an
    earlier round are listed last, marked `no`, and are not offered again.
    """
    seeds, passages = Seeds(concepts.seeds, corpus), Passages(corpus)
    space = WordSpace(vectors, seeds)
    directions = unit_length(seeds.membership.T @ space.seed_rows)
    require(directions.any(), "No seed occurs often enough in the text to have a vector. Choose commoner words.")
    if lost := [name for name, direction in zip(seeds.concepts, directions) if not direction.any()]:
        log.warning("These concepts get no new words, as none of their seeds has a vector: %s.", ", ".join(lost)[:300])
    if absent := seeds.missing_seeds_message():
        log.warning("%s", absent)

    words, matches = passages.count_words(space.names, space.feature_of_word), seeds.by_passage(passages)
    word_documents, seed_documents = (passages.document_frequencies(each) for each in (words, matches))
    space.is_candidate &= word_documents >= min(_FEWEST_DOCUMENTS, (len(passages.document_sizes) + 1) // 3)
    space.trust = space.counts / (space.counts + _HALF_TRUSTED)
    refused = {word.casefold().replace(" ", "_") for words in concepts.rejected.values() for word in words}
    space.is_candidate &= np.array([word.casefold() not in refused for word in space.names], bool)
    word_places, seed_places = (
        _positions_by_feature(each.places, each.features, each.names) for each in (words, matches)
    )
    # Each word is quoted from the passage that is nearest to its concept, which shows the sense that is meant.
    nearness = Part(words, inverse_lengths(words.matrix, space.rows), space.rows @ directions.T).scores()

    def row(concept: int, word: str, cosine: float, places: np.ndarray, documents: int) -> dict[str, Any]:
        """Return a word's row of the review sheet, with counts and a quotation. `places` are its token positions."""
        id = text = ""
        if len(places):
            best = nearness[np.searchsorted(passages.starts, places, "right") - 1, concept].argmax()
            id, text = quote_at(corpus, int(places[best]))[:2]
        facts = {
            "cosine": round(float(cosine), 3) or None,
            "count": len(places),
            "documents": int(documents),
            "accept": "",
        }
        return {"concept": seeds.concepts[concept], "word": word, **facts, "note": "", "passage": text, "document": id}

    rows = []
    for concept, (grown, cosines) in enumerate(space.nearest_words(most)):
        for seed in seeds.of_concept[concept]:
            cosine, places = (
                space.seed_rows[seed] @ directions[concept],
                seed_places.select_by_index(np.array([seed])).values,
            )
            own = row(concept, seeds.texts[seed], cosine, places, seed_documents[seed])
            rows.append(own | {"accept": "yes", "note": _seed_note(seeds, seed, bool(cosine))})
        for word, cosine in zip(grown.tolist(), cosines):
            places = word_places.select_by_index(np.array([word])).values
            rows.append(
                row(concept, _display_spelling(space.names[word], corpus), cosine, places, word_documents[word])
            )
        for text in concepts.rejected.get(seeds.concepts[concept], ()):
            rows.append(dict.fromkeys(rows[-1]) | {"concept": seeds.concepts[concept], "word": text, "accept": "no"})
    grew = f"For each concept we listed up to {most:,} words whose vectors are nearest to the mean of its seeds."
    return Results(rows, methods_paragraph([grew], None, ["Li et al. (2021)"]))


def _positions_by_feature(places: np.ndarray, features: Sequences, names: list[str]) -> Sequences:
    """Group the corpus positions of occurrences by feature, and return one sequence for each of `names`."""
    offsets = np.append(0, np.cumsum(np.bincount(features.values, minlength=len(names))))
    return Sequences(offsets, places[np.argsort(features.values, kind="stable")])


def _display_spelling(word: str, corpus: Corpus) -> str:
    """Replace underscores with spaces if the word is a multi-word term that was joined, and otherwise return it
    unchanged.
    """
    return display_word(word) if "_" in word and any(term.key == word for term in corpus.terms) else word


def _seed_note(seeds: Seeds, seed: int, has_vector: bool) -> str:
    """Return a seed's note in the review sheet: that it is absent or too rare, or which word forms it matches."""
    forms = [form for form, _ in seeds.forms[seed].most_common()]
    if not forms:
        return "your seed, which is not in the text"
    if not has_vector:
        return "your seed, which is too rare for a vector and so gave no suggestions"
    if [form.casefold() for form in forms] == [seeds.texts[seed].casefold()]:
        return "your seed"
    return f"your seed, which matches {', '.join(forms[:_MATCHES_SHOWN])}{' and more' * bool(forms[_MATCHES_SHOWN:])}"
