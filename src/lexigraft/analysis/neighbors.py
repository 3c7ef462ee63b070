"""A word's nearest words."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from lexigraft.analysis.methods import methods_of
from lexigraft.analysis.replicates.replicates import Replicates, mean_of, wants_replicates
from lexigraft.console import log
from lexigraft.errors import require, require_choice, require_range, suggestion
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.libraries import naming_missing_libraries
from lexigraft.results import Results
from lexigraft.runs.run import Run, VectorsInput, load_vectors
from lexigraft.text.inflection import families
from lexigraft.text.tokenizer import lexicon_key
from lexigraft.vectors.neighbors import FormsApart, listed, with_forms_apart
from lexigraft.vectors.trained import Table
from lexigraft.vectors.vectors import Vectors, unit_length

# The text supports a neighbour that is among this share of all words that lie nearest in the text's own vectors.
_SHARE_SUPPORTED = 0.05
_MOST_SUPPORTED = 2000
_LETTERS_ALIKE = 5

_RANKING = "The {} nearest words were found by cosine similarity."
_ACROSS = "The vectors were mapped into another language's through a bilingual dictionary."
_STABILITY = (
    "For each neighbour, the share of the bootstrap models that list it among as many is reported. Its 95% interval "
    "is the mean of their cosines, plus or minus Student's t times their standard deviation, extended to include the "
    "cosine in the whole text."
)


class _Question(NamedTuple):
    """The keys, or guessed vectors, that a query adds and subtracts."""

    positive: list[Any]
    negative: list[Any]

    @property
    def terms(self) -> list[Any]:
        return [*self.positive, *self.negative]

    def direction(self, vectors: Vectors) -> np.ndarray:
        """Return the query's unit vector, if all its terms are keys."""
        added, subtracted = (vectors.unit_rows(list(map(vectors.row_of, side))).sum(axis=0) for side in self)
        return unit_length(added - subtracted)


class Neighbor(tuple[str, float]):
    """A word and its cosine.

    Attributes:
        lexicon_only: Whether only a lexicon supports it, and not the text.
        low: With replicates, the lower end of the cosine's 95% interval. None if most of them lack either word.
        high: The upper end.
        share: With replicates, the share of them that list this neighbour too.
    """

    lexicon_only: bool
    low: float | None = None
    high: float | None = None
    share: float | None = None

    def __new__(cls, word: str, cosine: float, lexicon_only: bool = False) -> Self:
        neighbor = super().__new__(cls, (word, cosine))
        neighbor.lexicon_only = lexicon_only
        return neighbor

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)


class NeighborLists(dict[str, Any]):
    """A plain dict of each word's neighbours, which can also become a DataFrame or a figure.

    Attributes:
        methods: What was done, in a few sentences that a paper can use.
    """

    methods = ""

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with a row for each neighbour of each word."""
        rows = []
        for word, listing in self.items():
            ranked = sorted(_all_in(listing), key=lambda each: -each[1])
            for rank, each in enumerate(ranked, 1):
                row = {"word": word, "rank": rank, "neighbor": each[0], "cosine": each[1]}
                row["lexicon_only"] = each.lexicon_only
                if isinstance(listing, FormsApart):
                    row["form"] = each in listing.forms
                if each.share is not None:
                    row |= {"low": each.low, "high": each.high, "share": each.share}
                rows.append(row)
        return Results(rows).to_frame()

    def plot(self, ax: Any = None) -> Any:
        """Draw each neighbour's cosine, with its interval and share if it has them, and return the matplotlib Axes."""
        with naming_missing_libraries("plot"):
            from lexigraft.report.word_plots import Dot, dot_chart

        def dot(each: Neighbor) -> Dot:
            remark = " *" * each.lexicon_only if each.share is None else f" ({each.share:.0%})"
            return Dot(each[0].replace("_", " ") + remark, each[1], each.low, each.high)

        shown = {word: _others(listing) for word, listing in self.items()}
        has_shares = any(each.share is not None for own in shown.values() for each in own)
        measure = "cosine (in brackets, the share of replicates that list it)" if has_shares else "cosine"
        return dot_chart(
            {word: list(map(dot, own)) for word, own in shown.items()}, measure, ax, has_intervals=has_shares
        )


@guarding_inputs()
def neighbors(
    vectors: VectorsInput,
    words: str | Sequence[str] = (),
    *,
    positive: str | Sequence[str] = (),
    negative: str | Sequence[str] = (),
    topn: int = 10,
    text_alone: bool = False,
    replicates: int | None = None,
    unit: str | None = None,
    corpus: PathLike | Iterable[Any] | None = None,
    forms_apart: bool = False,
    across: Literal["to-pivot", "from-pivot"] | None = None,
    dictionary: str | None = None,
    pivot: str | None = None,
    table: Table | None = None,
    limit: int | None = None,
    encoding: str | None = None,
    replace_errors: bool = False,
) -> NeighborLists:
    """List each word's nearest words, with their cosines. An unseen word's vector is guessed from its spelling.

    For a run, a neighbour that only a lexicon supports has `lexicon_only` set, and is printed with a star.
    With replicates, each has `low` and `high` for its cosine's 95% interval, and the `share` of them that list it.

    Args:
        vectors: A vector file, run, checkpoint or name.
        words: The words or terms to look up.
        positive: The words that an analogy adds, as in `--positive king woman --negative man`.
        negative: The words that it subtracts.
        topn: How many to list.
        text_alone: Use a run's vectors from before its steps, in which no lexicon has a part.
        replicates: Train the text's own vectors this many times on resampled documents, to see how stable the list
            is. 20 is usual. They are kept with the run.
        unit: For replicates, a column whose values are resampled whole, as its documents are not independent.
        corpus: For replicates, the run's text, if that has moved or was passed from memory, as a DataFrame is.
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
    require_choice("across", across, (None, "to-pivot", "from-pivot"))
    require(across or not (dictionary or pivot), "A dictionary and a pivot are for --across.")
    run, resampled = Run.of(vectors), None
    if wants_replicates(replicates, unit, corpus):
        require(not (across or table or limit), "Replicates cannot go with --across, --table or --limit.")
        resampled = Replicates.of(vectors, replicates, unit, "The neighbours alone need no replicates.", corpus)
        loaded, text_alone = resampled.vectors, True
    else:
        source = run if run and isinstance(vectors, str | os.PathLike) else vectors
        loaded = load_vectors(
            source, table=table, text_alone=text_alone, limit=limit, encoding=encoding, replace_errors=replace_errors
        )
    final = not (table or text_alone)
    if across:
        from lexigraft.analysis.across import nearest_across

        require(not (positive or negative), "--across takes words, and no analogy.")
        found = nearest_across(run, loaded, words, across == "to-pivot", topn, dictionary, pivot)
        ranked = {word: FormsApart([], each) if forms_apart else each for word, each in found.items()}
        lists = NeighborLists({word: _as_neighbours(each) for word, each in ranked.items()})
        lists.methods = methods_of(run or vectors, not final, None, [_ACROSS, _RANKING.format(topn)])
        return lists
    queries, failures = _queries(loaded, list(dict.fromkeys([*words, *positive, *negative])))
    asked = {word: queries[word] for word in words if word in queries}
    analogy = {}
    if (positive or negative) and all(word in queries for word in (*positive, *negative)):
        name = " - ".join([" + ".join(positive), *negative]).strip()
        analogy[name] = _Question(*([queries[word] for word in side] for side in (positive, negative)))
    ranked = _ranked(loaded, asked, analogy, topn, forms_apart)
    require(ranked, "\n".join(failures))
    for failure in failures:
        log.warning("%s", failure)
    _name_unseen(loaded, ranked)
    if run:
        _mark_lexicons(run, ranked, asked, final)
    lists = NeighborLists({word: _as_neighbours(each) for word, each in ranked.items()})
    if resampled:
        _add_stability(lists, resampled, asked, analogy, topn, forms_apart)
    lists.methods = methods_of(
        run or vectors, not final, resampled, [_RANKING.format(topn), *[_STABILITY] * bool(resampled)]
    )
    return lists


def _ranked(
    vectors: Vectors, asked: dict[str, str | np.ndarray], analogy: dict[str, _Question], topn: int, forms_apart: bool
) -> dict[str, Any]:
    """List the nearest words to each word that is `asked` for, and to the analogy if there is one."""
    ranked: dict[str, Any] = (
        with_forms_apart(vectors, asked, topn)
        if forms_apart
        else dict(zip(asked, vectors.most_similar_each(asked.values(), topn)))
    )
    for name, question in analogy.items():
        answers = vectors.most_similar(positive=question.positive, negative=question.negative, topn=topn)
        ranked[name] = FormsApart([], answers) if forms_apart else answers
    return ranked


def _add_stability(
    lists: NeighborLists,
    replicates: Replicates,
    asked: dict[str, str | np.ndarray],
    analogy: dict[str, _Question],
    topn: int,
    forms_apart: bool,
) -> None:
    """Ask every replicate the same, and give each neighbour its interval and its share."""
    vectors, questions = replicates.vectors, {word: _Question([key], []) for word, key in asked.items()} | analogy
    if guessed := [name for name, each in questions.items() if not all(isinstance(key, str) for key in each.terms)]:
        log.warning("A guessed vector is in no replicate, so these have no intervals: %s.", ", ".join(guessed))
        questions = {name: each for name, each in questions.items() if name not in guessed}
    if not questions:
        return
    shown = {name: _all_in(lists[name]) for name in questions}
    cosines = {name: np.full((len(replicates), len(own)), np.nan) for name, own in shown.items()}
    listings: dict[str, Counter[str]] = {name: Counter() for name in questions}
    for number, matrix in enumerate(replicates.matrices()):
        replicate = vectors.with_matrix(matrix)
        known = {name for name, each in questions.items() if all(replicate[key].any() for key in each.terms)}
        own_words = {word: key for word, key in asked.items() if word in known}
        own_analogy = {name: each for name, each in analogy.items() if name in known}
        for name, listing in _ranked(replicate, own_words, own_analogy, topn, forms_apart).items():
            listings[name].update(word for word, _ in _all_in(listing))
            rows = replicate.unit_rows([replicate.row_of(word) for word, _ in shown[name]])
            cosines[name][number] = np.where(rows.any(axis=1), rows @ questions[name].direction(replicate), np.nan)
    for name, own in shown.items():
        # A neighbour was chosen for its high cosine, which is lower in another sample. The replicates' mean shows by
        # how much, so the interval is laid around that, and is then stretched to hold the cosine that is shown.
        rarest = max(map(vectors.row_of, questions[name].terms))  # The rows are in the order of frequency.
        margins = replicates.margins(cosines[name], [max(rarest, vectors.row_of(word)) for word, _ in own])
        for each, mean, margin in zip(own, mean_of(cosines[name]), margins):
            each.share = listings[name][each[0]] / len(replicates)
            if np.isfinite(margin):
                each.low = min(each[1], max(-1.0, float(mean - margin)))
                each.high = max(each[1], min(1.0, float(mean + margin)))
    log.info("These are the text's own vectors. The intervals and shares are from %s.", replicates.summary)


def _others(listing: Any) -> list[Any]:
    """Return a word's neighbours without its own forms, if those were set apart."""
    return listing.others if isinstance(listing, FormsApart) else listing


def _all_in(listing: Any) -> list[Any]:
    """Return a word's neighbours with its own forms."""
    return [*listing.forms, *listing.others] if isinstance(listing, FormsApart) else list(listing)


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
            others = _others(ranked[word])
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
    """Say which of the listed words the text lacks. A dictionary's headwords have a row, and a count of 0."""
    if (counts := vectors.vocabulary.counts) is None:
        return
    shown = dict.fromkeys([*ranked, *(word for each in ranked.values() for word, _ in _others(each))])
    if unseen := [word for word in shown if (row := vectors.find(word)) is not None and not counts[row]]:
        log.info("Only a dictionary or glossary has these, and not the text: %s.", ", ".join(unseen))


def _queries(vectors: Vectors, words: list[str]) -> tuple[dict[str, str | np.ndarray], list[str]]:
    """Return each word's key or guessed vector, and a message for each word that has neither."""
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
