"""The command `axis`, which places words between two poles (Kozlowski et al. 2019)."""

import fnmatch
import math
from collections.abc import Iterable, Sequence
from textwrap import shorten
from typing import Any

import numpy as np

from lexigraft.analysis import association
from lexigraft.analysis.methods import describe_methods
from lexigraft.analysis.replicates.replicates import Replicates, wants_replicates
from lexigraft.console import join_first, log, pluralize
from lexigraft.corpus.patterns import is_pattern
from lexigraft.errors import did_you_mean, require
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.libraries import explain_missing_libraries
from lexigraft.report.outputs import checked_outputs
from lexigraft.results import Results
from lexigraft.runs.run import Run, VectorsInput, load_vectors
from lexigraft.text.tokenizer import lexicon_key
from lexigraft.vectors.poles import direction_between, parse_poles, split_words
from lexigraft.vectors.vectors import Vectors, unit_length

_PAPER = "Kozlowski et al. (2019)"
_WITHOUT_INTERVALS = "Give --replicates 0 for positions without intervals."
_LONGEST_POLE_NAME = 30
_WORDS_IN_A_NOTE = 20


class Positions(Results):
    """The result of `axis`: a dict for each word, with `word`, `position`, `low` and `high`.

    With `against`, each dict also has `list`, which says whether the word is from `words` or `against`.

    Attributes:
        poles: The words of the two poles that have vectors. Positions above 0 are nearer to the first.
        replicates: The number of replicates behind the intervals.
        association: With `against`, a dict with `effect_size`, `low`, `high`, `p` and `p_one_sided`. Otherwise None.
        methods: What was done, in a few sentences that a paper can use.
    """

    poles: list[list[str]]
    replicates: int
    association: dict[str, Any] | None

    @property
    def pole_names(self) -> list[str]:
        """Return a short label for each pole, made of its first words."""
        names = [", ".join(pole).replace("_", " ") for pole in self.poles]
        return [
            shorten(name, max(_LONGEST_POLE_NAME, len(pole[0]) + 3), placeholder=" …")
            for name, pole in zip(names, self.poles)
        ]

    @property
    def finding(self) -> str:
        """Return a few sentences that say how to read the positions, and what the association test found."""
        first, second = self.pole_names
        reading = f"Above 0 is nearer to ({first}), and below 0 to ({second})."
        if not (found := self.association):
            return reading
        interval = "" if found["low"] is None else f" [{found['low']:+.2f}, {found['high']:+.2f}]"
        figures = f"{reading} Effect size {found['effect_size']:+.2f}{interval}, p = {found['p']:.2g} (two-sided)."
        leaning = f"the first list lies nearer to ({first if found['effect_size'] > 0 else second}) than the second"
        if found["p"] >= association.LEVEL:
            return f"{figures} The difference between the two lists is not significant, and may be chance."
        if found["low"] is None:
            return f"{figures} In these vectors, {leaning}. Without an interval, this may not hold for other text."
        if found["low"] <= 0 <= found["high"]:
            return f"{figures} In this text, {leaning}, but the interval includes 0, so other text may not agree."
        return f"{figures} So {leaning}. This is significant, and it holds across resamples of the text."

    def plot(self, ax: Any = None) -> Any:
        """Draw each word's position with its interval, highest first, and return the matplotlib Axes."""
        from lexigraft.report.word_plots import Dot, dot_chart

        series: dict[str, list[Dot]] = {record.get("list", ""): [] for record in self}
        for record in sorted(self, key=lambda record: -record["position"]):
            dot = Dot(record["word"].replace("_", " "), record["position"], record["low"], record["high"])
            series[record.get("list", "")].append(dot)
        first, second = self.pole_names
        return dot_chart(
            series, f"← {second}      position      {first} →", ax, mark_zero=True, has_intervals=self.replicates > 0
        )


@guarding_inputs()
def axis(
    run: VectorsInput,
    *,
    poles: Sequence[str | Sequence[str]],
    words: str | Sequence[str],
    against: str | Sequence[str] = (),
    replicates: int | None = None,
    unit: str | None = None,
    corpus: PathLike | Iterable[Any] | None = None,
    figure: PathLike | None = None,
    overwrite: bool = False,
) -> Positions:
    """Place words between two poles, with 95% intervals from vectors that are trained again on resampled documents.

    A position is a word's cosine with the direction from the second pole to the first. For a run, the text-only
    vectors are used, since a lexicon would add associations that are not in the text.

    Args:
        run: A training run. Other vectors give positions without intervals.
        poles: Two lists of words, such as `war,conflict peace,calm`. Positions above 0 are nearer to the first.
        words: The words or terms to place. Here and in the other lists, a pattern such as `democra*` stands for
            all the words that match it.
        against: A second list. The result then says whether `words` lie nearer to the first pole than these do,
            with an effect size, its interval and its p.
        replicates: How many times to retrain on resampled documents. The results are stored with the run. 0 gives no
            intervals. Default: 20.
        unit: A column, such as the speaker, whose documents are not independent and so are resampled together.
        corpus: The run's text, needed for replicates if it has moved or was passed from memory, such as a DataFrame.
        figure: A figure of the positions to write: a .svg, .pdf or .png file.
        overwrite: Replace that file if it exists.
    """
    if drawing := checked_outputs(None, None, figure, overwrite)[2]:
        with explain_missing_libraries("plot"):
            from lexigraft.report import plots
    ends, own, resampled = parse_poles(poles, "--poles"), Run.of(run), None
    require(ends, "Give the two ends of the axis, as in --poles peace,calm war,conflict.")
    if wants_replicates(replicates, unit, corpus) or (own and replicates is None):
        resampled = Replicates.of(run, replicates, unit, _WITHOUT_INTERVALS, corpus)
    vectors = resampled.vectors if resampled else _load_without_replicates(run, own)
    pole_rows = [_find_rows(vectors, pole, f"the {side} pole") for pole, side in zip(ends, ("first", "second"))]
    lists = {"words": _find_rows(vectors, words, "--words")}
    if against is not None and len(against):
        lists["against"] = _find_rows(vectors, against, "--against")
    _check_lists(vectors, pole_rows, lists)

    rows = [row for own_rows in lists.values() for row in own_rows]
    positions = _positions(vectors.rows(rows), *map(vectors.rows, pole_rows))
    in_replicates, margins = np.zeros((0, len(rows))), np.full(len(rows), np.nan)
    if resampled:
        in_replicates, margins = _bootstrap_positions(resampled, rows, pole_rows)
    found = Positions(map(_record, _words_at_rows(vectors, rows), positions.tolist(), margins.tolist()))
    found.poles = [_words_at_rows(vectors, pole) for pole in pole_rows]
    found.replicates, found.association = len(in_replicates), None
    if "against" in lists:
        for record, name in zip(found, (name for name, own_rows in lists.items() for _ in own_rows)):
            record["list"] = name
        first, second = np.split(positions, [len(lists["words"])])
        seed = own.recipe.seed if own else 0
        found.association = association.association(first, second, in_replicates, resampled, seed)
    papers = [_PAPER, *[association.PAPER] * bool(found.association)]
    found.methods = describe_methods(run, True, resampled, _methods_sentences(found), papers)
    if drawing:
        plots.write_figure(drawing, found.plot(plots.axes_for_rows(len(found))).figure)
    return found


def _load_without_replicates(source: VectorsInput, run: Run | None) -> Vectors:
    """Load the vectors for an analysis without intervals: a run's text-only vectors, or else `source` itself.

    Logs a note if `source` is not a run, and a warning if a lexicon was used in the run's training.
    """
    if run is None:
        vectors = load_vectors(source)
        log.info("These vectors are not a run, so there is no text to resample, and the positions have no intervals.")
        return vectors
    if lexicons := run.names_of_lexicons(with_steps=False):
        log.warning("Training used %s, so the positions reflect more than your text.", " and ".join(lexicons))
    return run.text_vectors


def _find_rows(vectors: Vectors, given: str | Iterable[str], name: str) -> list[int]:
    """Return the distinct row indices of the words and wildcard patterns in `given`.

    Warns of words that have no vector, and raises an error if none has one. `name` names the list in those messages.
    """
    rows: list[int] = []
    missing = []
    for item in [given] if isinstance(given, str) else map(str, given):
        for word in [item] if item in vectors else split_words(item):  # Do not split a key such as 1,000.
            found = [row for row in _matching_rows(vectors, word) if vectors.rows([row]).any()]
            rows += found
            missing += [] if found else [word]
    if missing:
        hint = "" if missing[1:] else did_you_mean(missing[0], vectors.words[:100_000])
        message = f"In {name}, there is no vector for: {_join_words(missing)}.{hint}"
        require(rows, message)
        log.warning("%s The other words are used.", message)
    require(rows, f"Give some words for {name}.")
    return list(dict.fromkeys(rows))


def _matching_rows(vectors: Vectors, word: str) -> list[int]:
    """Return a list with a word's row, or with the rows of all words that match a pattern.

    A wildcard never matches across the words of a multi-word term.
    """
    if word in vectors or not is_pattern(word):
        return [] if (row := vectors.find(word)) is None else [row]
    pattern, keys = lexicon_key(vectors.tokenizer.lower(word)), list(map(lexicon_key, vectors.words))
    fitting = {key for key in fnmatch.filter(keys, pattern.replace("[", "[[]")) if key.count("_") == pattern.count("_")}
    rows = [row for row, key in enumerate(keys) if key in fitting]
    if rows:
        log.info(
            "%s stands for %s: %s.", word, pluralize(len(rows), "word"), _join_words(_words_at_rows(vectors, rows))
        )
    return rows


def _check_lists(vectors: Vectors, poles: list[list[int]], lists: dict[str, list[int]]) -> None:
    """Raise an error if the poles or word lists overlap, or if a list is too short for the association test.

    Without an `against` list, a word that is also in a pole gives only a warning.
    """

    def shared_words(first: Iterable[int], second: Iterable[int]) -> str:
        """Return the words whose rows are in both lists, joined for a message."""
        return _join_words(_words_at_rows(vectors, sorted({*first} & {*second})))

    require(not (both := shared_words(*poles)), f"Both poles have {both}. Keep each word in one of them.")
    in_poles = shared_words(poles[0] + poles[1], (row for rows in lists.values() for row in rows))
    if "against" in lists:
        require(
            not (both := shared_words(*lists.values())), f"--words and --against both have {both}. Keep each in one."
        )
        require(min(map(len, lists.values())) > 1, "--words and --against each need at least two words with vectors.")
        require(
            not in_poles,
            f"A pole has {in_poles} too, which would bias the test. Keep each word in only one list.",
        )
    elif in_poles:
        log.warning(
            "A pole has %s too. Such a word always lies toward its pole, so its position means little.", in_poles
        )


def _positions(words: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the cosine of each row of `words` with the direction from the `second` pole to the `first`.

    A zero row is a missing word: it gets NaN, and is dropped from a pole. If a pole is left empty, all results are NaN.
    """
    words, *poles = (unit_length(rows.astype(np.float64)) for rows in (words, first, second))
    poles = [pole[pole.any(axis=1)] for pole in poles]
    if not all(map(len, poles)):
        return np.full(len(words), np.nan)
    return np.where(words.any(axis=1), words @ direction_between(*poles), np.nan)


def _bootstrap_positions(
    replicates: Replicates, rows: list[int], poles: list[list[int]]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the words' positions in each replicate, and the half-width of each word's 95% interval.

    Warns of words that are too rare to get a vector in some replicates.
    """
    used, lacking, positions = np.array([*poles[0], *poles[1], *rows]), set(), []
    for matrix in replicates.matrices():
        positions.append(_positions(matrix[rows], matrix[poles[0]], matrix[poles[1]]))
        lacking.update(used[~matrix[used].any(axis=1)].tolist())
    log.info("These vectors are from the text alone. The intervals are from %s.", replicates.summary)
    if lacking:
        log.warning(
            "These words are too rare in some of the resamples to get a vector, and are left out of those: %s. "
            "Results for them depend on few documents, so treat them with caution.",
            _join_words(_words_at_rows(replicates.vectors, sorted(lacking))),
        )
    return np.array(positions), replicates.margins(np.array(positions), rows)


def _record(word: str, position: float, margin: float) -> dict[str, Any]:
    """Return a word's result dict. Its interval is `position ± margin` clipped to [-1, 1], or None if that is NaN."""
    low, high = (None, None) if math.isnan(margin) else (max(-1.0, position - margin), min(1.0, position + margin))
    return {"word": word, "position": position, "low": low, "high": high}


def _methods_sentences(found: Positions) -> list[str]:
    """Return the sentences that describe this analysis in a methods paragraph."""

    def join_words(words: Iterable[str]) -> str:
        """Join words with commas, and replace underscores with spaces."""
        return ", ".join(words).replace("_", " ")

    first, second = map(join_words, found.poles)
    sentences = [
        f"A word's position is its cosine with the difference between the mean unit vectors of ({first}) and of "
        f"({second})."
    ]
    if found.association:
        lists = [[each["word"] for each in found if each["list"] == name] for name in ("words", "against")]
        sentences.append(
            f"The Word Embedding Association Test compared ({join_words(lists[0])}) with ({join_words(lists[1])})."
        )
        sentences.append(association.describe_test(*map(len, lists)))
    if found.replicates:
        sentences.append(
            "Each 95% interval is the estimate plus or minus Student's t times its standard deviation over the "
            "bootstrap models."
        )
    return sentences


def _words_at_rows(vectors: Vectors, rows: Iterable[int]) -> list[str]:
    return [vectors.words[row] for row in rows]


def _join_words(words: Sequence[str]) -> str:
    """Join the first 20 words for a message, and count the rest."""
    return join_first(words, _WORDS_IN_A_NOTE)
