"""A word's nearest words."""

import os
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any, Literal, Self

import numpy as np

from lexigraft.console import log
from lexigraft.errors import require, require_choice, require_range, suggestion
from lexigraft.runs.run import Run, VectorsInput, load_vectors
from lexigraft.text.inflection import families
from lexigraft.text.tokenizer import lexicon_key
from lexigraft.vectors.neighbors import FormsApart, listed, with_forms_apart
from lexigraft.vectors.trained import Table
from lexigraft.vectors.vectors import Vectors

# The text supports a neighbour that is among this share of all words that lie nearest in the text's own vectors.
_SHARE_SUPPORTED = 0.05
_MOST_SUPPORTED = 2000
_LETTERS_ALIKE = 5


class Neighbor(tuple[str, float]):
    """A word and its cosine. `lexicon_only` says whether only a lexicon supports it, and not the text."""

    lexicon_only: bool

    def __new__(cls, word: str, cosine: float, lexicon_only: bool = False) -> Self:
        neighbor = super().__new__(cls, (word, cosine))
        neighbor.lexicon_only = lexicon_only
        return neighbor

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)


def neighbors(
    vectors: VectorsInput,
    words: str | Sequence[str] = (),
    *,
    positive: str | Sequence[str] = (),
    negative: str | Sequence[str] = (),
    topn: int = 10,
    text_alone: bool = False,
    forms_apart: bool = False,
    across: Literal["to-pivot", "from-pivot"] | None = None,
    dictionary: str | None = None,
    pivot: str | None = None,
    table: Table | None = None,
    limit: int | None = None,
    encoding: str | None = None,
    replace_errors: bool = False,
) -> dict[str, Any]:
    """List each word's nearest words, with their cosines. An unseen word's vector is guessed from its spelling.

    For a run, a neighbour that only a lexicon supports has `lexicon_only` set, and is printed with a star.

    Args:
        vectors: A vector file, run, checkpoint or name.
        words: The words or terms to look up.
        positive: The words that an analogy adds, as in `--positive king woman --negative man`.
        negative: The words that it subtracts.
        topn: How many to list.
        text_alone: Use a run's vectors from before its steps, in which no lexicon has a part.
        forms_apart: Give each word's own inflected forms, and then `topn` other words. A terminal shows them so anyway.
        across: List each word's nearest in the dictionary's other language, or take words of that language.
        dictionary: For `across`. Default: the run's own.
        pivot: For `across`, the other language's vectors. Default: the run's own, or the packaged English ones.
        table: A skip-gram run's input vectors, output vectors or their sum, before any specialisation.
        limit: Load only this many first rows.
        encoding: The encoding of a file that is not UTF-8.
        replace_errors: Replace bytes that are not valid in a key.
    """
    require_range("topn", topn, 1)
    words, positive, negative = map(listed, (words, positive, negative))
    require(words or positive or negative, "Give words to look up, or --positive and --negative.")
    run = Run.of(vectors)
    source = run if run and isinstance(vectors, str | os.PathLike) else vectors
    loaded = load_vectors(
        source, table=table, text_alone=text_alone, limit=limit, encoding=encoding, replace_errors=replace_errors
    )
    require_choice("across", across, (None, "to-pivot", "from-pivot"))
    require(across or not (dictionary or pivot), "A dictionary and a pivot are for --across.")
    if across:
        from lexigraft.analysis.across import nearest_across

        require(not (positive or negative), "--across takes words, and no analogy.")
        found = nearest_across(run, loaded, words, across == "to-pivot", topn, dictionary, pivot)
        return {word: FormsApart([], each) if forms_apart else each for word, each in found.items()}
    queries, failures = _queries(loaded, list(dict.fromkeys([*words, *positive, *negative])))
    asked = {word: queries[word] for word in words if word in queries}
    ranked: dict[str, Any] = (
        with_forms_apart(loaded, asked, topn)
        if forms_apart
        else dict(zip(asked, loaded.most_similar_each(asked.values(), topn)))
    )
    if (positive or negative) and all(word in queries for word in (*positive, *negative)):
        added, subtracted = ([queries[word] for word in side] for side in (positive, negative))
        name = " - ".join([" + ".join(positive), *negative]).strip()
        answers = loaded.most_similar(positive=added, negative=subtracted, topn=topn)
        ranked[name] = FormsApart([], answers) if forms_apart else answers
    require(ranked, "\n".join(failures))
    for failure in failures:
        log.warning("%s", failure)
    _name_unseen(loaded, ranked)
    if run:
        _mark_lexicons(run, ranked, asked, final=not (table or text_alone))
    return {word: _as_neighbours(each) for word, each in ranked.items()}


def _mark_lexicons(run: Run, ranked: dict[str, Any], asked: dict[str, str | np.ndarray], final: bool) -> None:
    """Say which lexicons shaped the vectors, and mark in `ranked` the neighbours that only they support."""
    names = run.names_of_lexicons(with_steps=final)
    if not names:
        log.info("No lexicon had a part in these vectors.")
        return
    if run.recipe.trains_with_lexicon or not run.folder.last.is_file():
        log.info("These vectors were shaped by %s.", " and ".join(names))
        return
    log.info(
        "These vectors were shaped by %s. A star marks a neighbour that only a lexicon supports, and --text_alone "
        "leaves the lexicons out.",
        " and ".join(names),
    )
    for word, key in asked.items():
        if isinstance(key, str):
            others = ranked[word].others if isinstance(ranked[word], FormsApart) else ranked[word]
            unsupported = _unsupported(run.text_vectors, key, [other for other, _ in others])
            others[:] = [Neighbor(other, cosine, other in unsupported) for other, cosine in others]


def _unsupported(text: Vectors, key: str, others: list[str]) -> set[str]:
    """Return those of `others` that the text does not have near the word, and that its spelling does not explain."""
    count = max(len(others), min(_MOST_SUPPORTED, int(_SHARE_SUPPORTED * len(text))))
    supported = dict(text.most_similar(key, count)) if key in text and text[key].any() else {}

    def is_spelt_alike(other: str) -> bool:
        shared = SequenceMatcher(None, key, other).find_longest_match().size
        return shared >= min(_LETTERS_ALIKE, max(3, min(len(key), len(other))))

    own, *lemmas = families([key, *others], text.tokenizer.language)
    return {
        other
        for other, lemma in zip(others, lemmas)
        if other not in supported and lemma != own and not is_spelt_alike(other)
    }


def _as_neighbours(listing: Any) -> Any:
    if isinstance(listing, FormsApart):
        return FormsApart(*map(_as_neighbours, listing))
    return [each if isinstance(each, Neighbor) else Neighbor(*each) for each in listing]


def _name_unseen(vectors: Vectors, ranked: dict[str, Any]) -> None:
    """A dictionary's headwords have a row, and a count of 0."""
    if (counts := vectors.vocabulary.counts) is None:
        return
    lists = (each.others if isinstance(each, FormsApart) else each for each in ranked.values())
    shown = dict.fromkeys([*ranked, *(word for each in lists for word, _ in each)])
    if unseen := [word for word in shown if (row := vectors.find(word)) is not None and not counts[row]]:
        log.info("Only a dictionary or glossary has these, and not the text: %s.", ", ".join(unseen))


def _queries(vectors: Vectors, words: list[str]) -> tuple[dict[str, str | np.ndarray], list[str]]:
    """Each word's key or guessed vector, and a message for each word that has neither."""
    queries: dict[str, str | np.ndarray] = {}
    failures = []
    for word in words:
        if (row := vectors.find(word)) is not None:
            queries[word] = key = vectors.words[row]
            if lexicon_key(key) not in (lexicon_key(word), vectors.tokenizer.lower(word)):
                log.info("%r is read as %s.", word, key)
    unseen = [word for word in words if word not in queries]
    for word, guessed in zip(unseen, vectors.embed(unseen)):
        if guessed.any():
            queries[word] = guessed
            source = "its words" if len(word.split()) > 1 else "its spelling"
            log.warning("%r is not in the vocabulary, so its vector is guessed from %s.", word, source)
        else:
            hint = suggestion(word, vectors.words[:100_000])
            failures.append(f"{word!r} has no vector, and no known word shares a run of its characters.{hint}")
    return queries, failures
