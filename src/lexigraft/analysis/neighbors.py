"""The command `neighbors`, which lists each word's nearest words and answers analogies."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from lexigraft.analysis.methods import describe_methods
from lexigraft.analysis.replicates.replicates import Replicates, nanmean_or_zero, wants_replicates
from lexigraft.console import log
from lexigraft.errors import did_you_mean, require, require_choice, require_range
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.libraries import explain_missing_libraries
from lexigraft.results import Results
from lexigraft.runs.run import Run, VectorsInput, load_vectors
from lexigraft.text.inflection import families
from lexigraft.text.tokenizer import lexicon_key
from lexigraft.vectors.neighbors import SplitNeighbors, as_word_list, split_neighbors
from lexigraft.vectors.trained import Table
from lexigraft.vectors.vectors import Vectors, unit_length

# The text supports a neighbour if, in the text-only vectors, it is among this nearest share of the vocabulary.
_SHARE_SUPPORTED = 0.05
_MOST_SUPPORTED = 2000
_LETTERS_ALIKE = 5
_OPENED_RUNS: WeakKeyDictionary[Vectors, Run] = WeakKeyDictionary()

_RANKING = "The {} nearest words were found by cosine similarity."
_ACROSS = "The vectors were mapped into another language's through a bilingual dictionary."
_STABILITY = (
    "For each neighbour, the share of the bootstrap models that list it among as many is reported. Its 95% interval "
    "is the mean of their cosines, plus or minus Student's t times their standard deviation, extended to include the "
    "cosine in the whole text."
)


class _Query(NamedTuple):
    """A nearest-neighbour query: the keys, or guessed vectors, to add and to subtract."""

    positive: list[Any]
    negative: list[Any]

    @property
    def terms(self) -> list[Any]:
        return [*self.positive, *self.negative]

    def direction(self, vectors: Vectors) -> np.ndarray:
        """Return the normalised sum of the positive unit vectors minus the negative ones. All terms must be keys."""
        added, subtracted = (vectors.unit_rows(list(map(vectors.row_of, side))).sum(axis=0) for side in self)
        return unit_length(added - subtracted)


class Neighbor(tuple[str, float]):
    """A neighbouring word and its cosine, as a tuple with further attributes.

    Attributes:
        lexicon_only: Whether the word is a neighbour only because of a lexicon, and not because of the text.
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
            ranked = sorted(_all_neighbours(listing), key=lambda each: -each[1])
            for rank, each in enumerate(ranked, 1):
                row = {"word": word, "rank": rank, "neighbor": each[0], "cosine": each[1]}
                row["lexicon_only"] = each.lexicon_only
                if isinstance(listing, SplitNeighbors):
                    row["form"] = each in listing.forms
                if each.share is not None:
                    row |= {"low": each.low, "high": each.high, "share": each.share}
                rows.append(row)
        return Results(rows).to_frame()

    def plot(self, ax: Any = None) -> Any:
        """Draw each neighbour's cosine, with its interval and share if it has them, and return the matplotlib Axes."""
        with explain_missing_libraries("plot"):
            from lexigraft.report.word_plots import Dot, dot_chart

        def dot(each: Neighbor) -> Dot:
            """Return a neighbour's point in the chart, labelled with its share of replicates, or with a star if
            lexicon-only.
            """
            remark = " *" * each.lexicon_only if each.share is None else f" ({each.share:.0%})"
            return Dot(each[0].replace("_", " ") + remark, each[1], each.low, each.high)

        shown = {word: _without_forms(listing) for word, listing in self.items()}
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
    With replicates, each neighbour has `low` and `high` for its cosine's 95% interval, and `share` for the share of
    replicates that list it too.

    Args:
        vectors: A vector file, run, checkpoint or name.
        words: The words or terms to look up.
        positive: The words that an analogy adds, as in `--positive king woman --negative man`.
        negative: The words that it subtracts.
        topn: How many neighbours to list for each word.
        text_alone: Use a run's text-only vectors, from before any specialisation with a lexicon.
        replicates: Retrain the text-only vectors this many times on resampled documents, to see how stable the list
            is. 20 is usual. The results are stored with the run.
        unit: For replicates, a column whose documents are not independent and so are resampled together.
        corpus: The run's text, needed for replicates if it has moved or was passed from memory, such as a DataFrame.
        forms_apart: List a word's inflected forms separately, and then `topn` other words. A terminal always does this.
        across: Search across a bilingual dictionary. `to-pivot` lists neighbours in the other language, and
            `from-pivot` looks up words of that language.
        dictionary: The bilingual dictionary for `across`. Default: the run's own.
        pivot: For `across`, the other language's vectors. Default: the run's own, or the packaged English ones.
        table: A skip-gram run's input vectors, output vectors or their sum, before any specialisation.
        limit: Load only this many rows from the start of the vectors.
        encoding: The encoding of a file that is not UTF-8.
        replace_errors: Replace bytes that are not valid in a key.
    """
    require_range("topn", topn, 1)
    words, positive, negative = map(as_word_list, (words, positive, negative))
    require(words or positive or negative, "Give words to look up, or --positive and --negative.")
    require_choice("across", across, (None, "to-pivot", "from-pivot"))
    require(across or not (dictionary or pivot), "--dictionary and --pivot apply only with --across.")
    run, resampled = _run_of(vectors), None
    if wants_replicates(replicates, unit, corpus):
        require(not (across or table or limit), "Replicates cannot go with --across, --table or --limit.")
        resampled = Replicates.of(
            vectors, replicates, unit, "Leave out --replicates to list neighbours without intervals.", corpus
        )
        loaded, text_alone = resampled.vectors, True
    else:
        source = run if run and (text_alone or not isinstance(vectors, Vectors)) else vectors
        loaded = load_vectors(
            source, table=table, text_alone=text_alone, limit=limit, encoding=encoding, replace_errors=replace_errors
        )
    final = not (table or text_alone)
    if across:
        from lexigraft.analysis.across import nearest_across

        require(not (positive or negative), "--across cannot be combined with --positive or --negative.")
        found = nearest_across(run, loaded, words, across == "to-pivot", topn, dictionary, pivot)
        ranked = {word: SplitNeighbors([], each) if forms_apart else each for word, each in found.items()}
        lists = NeighborLists({word: _as_neighbours(each) for word, each in ranked.items()})
        lists.methods = describe_methods(run or vectors, not final, None, [_ACROSS, _RANKING.format(topn)])
        return lists
    queries, failures = _resolve_words(loaded, list(dict.fromkeys([*words, *positive, *negative])))
    asked = {word: queries[word] for word in words if word in queries}
    analogy = {}
    if (positive or negative) and all(word in queries for word in (*positive, *negative)):
        name = " - ".join([" + ".join(positive), *negative]).strip()
        analogy[name] = _Query(*([queries[word] for word in side] for side in (positive, negative)))
    ranked = _rank_neighbours(loaded, asked, analogy, topn, forms_apart)
    require(ranked, "\n".join(failures))
    for failure in failures:
        log.warning("%s", failure)
    _log_unseen_words(loaded, ranked)
    if run:
        _mark_lexicon_only(run, ranked, asked, final)
    lists = NeighborLists({word: _as_neighbours(each) for word, each in ranked.items()})
    if resampled:
        _add_stability(lists, resampled, asked, analogy, topn, forms_apart)
    lists.methods = describe_methods(
        run or vectors, not final, resampled, [_RANKING.format(topn), *[_STABILITY] * bool(resampled)]
    )
    return lists


def _run_of(source: VectorsInput) -> Run | None:
    """Return the run that `source` is or came from, or None.

    Loaded vectors get the same `Run` for as long as they exist, so that its checkpoint is not read for every query.
    """
    run = Run.of(source)
    if not (run and isinstance(source, Vectors)):
        return run
    if source not in _OPENED_RUNS:
        _OPENED_RUNS[source] = Run(run.path)  # `run` refers to the vectors, so they would never be freed.
    return _OPENED_RUNS[source]


def _rank_neighbours(
    vectors: Vectors, asked: dict[str, str | np.ndarray], analogy: dict[str, _Query], topn: int, forms_apart: bool
) -> dict[str, Any]:
    """Return the `topn` nearest words for each query in `asked` and in `analogy`, keyed by the query's name.

    `asked` maps each word to its key or guessed vector. With `forms_apart`, a word's inflected forms are listed
    separately.
    """
    ranked: dict[str, Any] = (
        split_neighbors(vectors, asked, topn)
        if forms_apart
        else dict(zip(asked, vectors.most_similar_each(asked.values(), topn)))
    )
    for name, question in analogy.items():
        answers = vectors.most_similar(positive=question.positive, negative=question.negative, topn=topn)
        ranked[name] = SplitNeighbors([], answers) if forms_apart else answers
    return ranked


def _add_stability(
    lists: NeighborLists,
    replicates: Replicates,
    asked: dict[str, str | np.ndarray],
    analogy: dict[str, _Query],
    topn: int,
    forms_apart: bool,
) -> None:
    """Repeat the queries on every replicate, and set `low`, `high` and `share` on each neighbour in `lists`.

    A query with a guessed vector is skipped, with a warning.
    """
    vectors, questions = replicates.vectors, {word: _Query([key], []) for word, key in asked.items()} | analogy
    if guessed := [name for name, each in questions.items() if not all(isinstance(key, str) for key in each.terms)]:
        log.warning(
            "These queries use a word that is not in the vocabulary, so they get no intervals: %s.", ", ".join(guessed)
        )
        questions = {name: each for name, each in questions.items() if name not in guessed}
    if not questions:
        return
    shown = {name: _all_neighbours(lists[name]) for name in questions}
    cosines = {name: np.full((len(replicates), len(own)), np.nan) for name, own in shown.items()}
    listings: dict[str, Counter[str]] = {name: Counter() for name in questions}
    for number, matrix in enumerate(replicates.matrices()):
        replicate = vectors.with_matrix(matrix)
        known = {name for name, each in questions.items() if all(replicate[key].any() for key in each.terms)}
        own_words = {word: key for word, key in asked.items() if word in known}
        own_analogy = {name: each for name, each in analogy.items() if name in known}
        for name, listing in _rank_neighbours(replicate, own_words, own_analogy, topn, forms_apart).items():
            listings[name].update(word for word, _ in _all_neighbours(listing))
            rows = replicate.unit_rows([replicate.row_of(word) for word, _ in shown[name]])
            cosines[name][number] = np.where(rows.any(axis=1), rows @ questions[name].direction(replicate), np.nan)
    for name, own in shown.items():
        # A neighbour was selected for its high cosine, which tends to be lower in another sample. So the interval is
        # centred on the replicates' mean, and is then extended to include the cosine that is shown.
        rarest = max(map(vectors.row_of, questions[name].terms))  # The rows are in the order of frequency.
        margins = replicates.margins(cosines[name], [max(rarest, vectors.row_of(word)) for word, _ in own])
        for each, mean, margin in zip(own, nanmean_or_zero(cosines[name]), margins):
            each.share = listings[name][each[0]] / len(replicates)
            if np.isfinite(margin):
                each.low = min(each[1], max(-1.0, float(mean - margin)))
                each.high = max(each[1], min(1.0, float(mean + margin)))
    log.info("These vectors are from the text alone. The intervals and shares are from %s.", replicates.summary)


def _without_forms(listing: Any) -> list[Any]:
    """Return a word's neighbours without its inflected forms, if those are listed separately."""
    return listing.others if isinstance(listing, SplitNeighbors) else listing


def _all_neighbours(listing: Any) -> list[Any]:
    """Return all of a word's neighbours as one list, including any inflected forms that are listed separately."""
    return [*listing.forms, *listing.others] if isinstance(listing, SplitNeighbors) else list(listing)


def _mark_lexicon_only(run: Run, ranked: dict[str, Any], asked: dict[str, str | np.ndarray], final: bool) -> None:
    """Log which lexicons shaped the vectors, and set `lexicon_only` on neighbours in `ranked` that the text does not
    support.

    `final` says whether the vectors are from after the run's specialisation steps.
    """
    names = run.names_of_lexicons(with_steps=final)
    if not names:
        log.info("No lexicon was used for these vectors.")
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
            others = _without_forms(ranked[word])
            unsupported = _unsupported_neighbours(run.text_vectors, key, [other for other, _ in others])
            others[:] = [Neighbor(other, cosine, other in unsupported) for other, cosine in others]


def _unsupported_neighbours(text: Vectors, key: str, others: list[str]) -> set[str]:
    """Return the words in `others` that are not near `key` in the text-only vectors `text`.

    Inflected forms of `key`, and words that are spelt like it, are never returned.
    """
    count = max(len(others), min(_MOST_SUPPORTED, int(_SHARE_SUPPORTED * len(text))))
    supported = dict(text.most_similar(key, count)) if key in text and text[key].any() else {}

    def is_spelt_alike(other: str) -> bool:
        """Return whether `other` and `key` share a substring of 5 letters, or of 3 or 4 if one word is that short."""
        shared = SequenceMatcher(None, key, other).find_longest_match().size
        return shared >= min(_LETTERS_ALIKE, max(3, min(len(key), len(other))))

    own, *lemmas = families([key, *others], text.tokenizer.language)
    return {
        other
        for other, lemma in zip(others, lemmas)
        if other not in supported and lemma != own and not is_spelt_alike(other)
    }


def _as_neighbours(listing: Any) -> Any:
    """Convert the (word, cosine) pairs of a list, or of a `SplitNeighbors`, to `Neighbor` objects."""
    if isinstance(listing, SplitNeighbors):
        return SplitNeighbors(*map(_as_neighbours, listing))
    return [each if isinstance(each, Neighbor) else Neighbor(*each) for each in listing]


def _log_unseen_words(vectors: Vectors, ranked: dict[str, Any]) -> None:
    """Log the query words and neighbours that never occur in the text.

    Such words come from a dictionary or glossary, and have a row with a count of 0.
    """
    if (counts := vectors.vocabulary.counts) is None:
        return
    shown = dict.fromkeys([*ranked, *(word for each in ranked.values() for word, _ in _without_forms(each))])
    if unseen := [word for word in shown if (row := vectors.find(word)) is not None and not counts[row]]:
        log.info("These words come from a dictionary or glossary, and are not in the text: %s.", ", ".join(unseen))


def _resolve_words(vectors: Vectors, words: list[str]) -> tuple[dict[str, str | np.ndarray], list[str]]:
    """Look up words, and return each word's key or guessed vector, and error messages for words with neither."""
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
            hint = did_you_mean(word, vectors.words[:100_000])
            failures.append(f"{word!r} has no vector, and none can be guessed from its spelling.{hint}")
    return queries, failures
