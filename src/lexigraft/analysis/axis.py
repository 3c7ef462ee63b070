"""The command `axis`, which places words between two poles (Kozlowski et al. 2019)."""

import fnmatch
import math
from collections.abc import Iterable, Sequence
from textwrap import shorten
from typing import Any

import numpy as np

from lexigraft.analysis import association
from lexigraft.analysis.methods import methods_of
from lexigraft.analysis.replicates.replicates import Replicates, wants_replicates
from lexigraft.console import counted, log, some_of
from lexigraft.corpus.patterns import is_pattern
from lexigraft.errors import require, suggestion
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.libraries import naming_missing_libraries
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
    """For each word, a dict with `word`, `position`, `low` and `high`, and with `against` also its `list`.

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
        """Return each pole's first words, to label it."""
        names = [", ".join(pole).replace("_", " ") for pole in self.poles]
        return [
            shorten(name, max(_LONGEST_POLE_NAME, len(pole[0]) + 3), placeholder=" …")
            for name, pole in zip(names, self.poles)
        ]

    @property
    def finding(self) -> str:
        """Return a few sentences that say how to read the positions, and what the association shows."""
        first, second = self.pole_names
        reading = f"Above 0 is nearer to ({first}), and below 0 to ({second})."
        if not (found := self.association):
            return reading
        interval = "" if found["low"] is None else f" [{found['low']:+.2f}, {found['high']:+.2f}]"
        figures = f"{reading} Effect size {found['effect_size']:+.2f}{interval}, p = {found['p']:.2g} (two-sided)."
        leaning = f"--words lie nearer to ({first if found['effect_size'] > 0 else second}) than --against do"
        if found["p"] >= association.LEVEL:
            return f"{figures} The lists differ no more than other splits of the same words do."
        if found["low"] is None:
            return f"{figures} In these vectors, {leaning}. Nothing shows whether another sample of text would agree."
        if found["low"] <= 0 <= found["high"]:
            return f"{figures} In this text, {leaning}, but the interval holds 0, so another sample may not agree."
        return f"{figures} So {leaning}, beyond chance both in the choice of words and in the sample of text."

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

    A position is a word's cosine with the direction from the second pole to the first. A run gives its text's own
    vectors, since a lexicon would add associations of its own.

    Args:
        run: A run. Other vectors give positions without intervals.
        poles: Two lists of words, such as `war,conflict peace,calm`. Positions above 0 are nearer to the first.
        words: The words or terms to place. Here and in the other lists, a pattern such as `democra*` stands for
            all the words that fit it.
        against: A second list. The result then says whether `words` lie nearer to the first pole than these do,
            with an effect size, its interval and its p.
        replicates: How many resamples to train on. They are kept with the run. 0 gives no intervals. Default: 20.
        unit: A column whose values are resampled whole, as its documents are not independent.
        corpus: For replicates, the run's text, if that has moved or was passed from memory, as a DataFrame is.
        figure: A figure of the positions to write: a .svg, .pdf or .png file.
        overwrite: Replace that file if it exists.
    """
    if drawing := checked_outputs(None, None, figure, overwrite)[2]:
        with naming_missing_libraries("plot"):
            from lexigraft.report import plots
    ends, own, resampled = parse_poles(poles, "--poles"), Run.of(run), None
    require(ends, "Give the two ends of the axis, as in --poles peace,calm war,conflict.")
    if wants_replicates(replicates, unit, corpus) or (own and replicates is None):
        resampled = Replicates.of(run, replicates, unit, _WITHOUT_INTERVALS, corpus)
    vectors = resampled.vectors if resampled else _without_replicates(run, own)
    pole_rows = [_rows(vectors, pole, f"the {side} pole") for pole, side in zip(ends, ("first", "second"))]
    lists = {"words": _rows(vectors, words, "--words")}
    if against is not None and len(against):
        lists["against"] = _rows(vectors, against, "--against")
    _check_lists(vectors, pole_rows, lists)

    rows = [row for own_rows in lists.values() for row in own_rows]
    positions = _positions(vectors.rows(rows), *map(vectors.rows, pole_rows))
    in_replicates, margins = np.zeros((0, len(rows))), np.full(len(rows), np.nan)
    if resampled:
        in_replicates, margins = _spread(resampled, rows, pole_rows)
    found = Positions(map(_record, _keys(vectors, rows), positions.tolist(), margins.tolist()))
    found.poles = [_keys(vectors, pole) for pole in pole_rows]
    found.replicates, found.association = len(in_replicates), None
    if "against" in lists:
        for record, name in zip(found, (name for name, own_rows in lists.items() for _ in own_rows)):
            record["list"] = name
        first, second = np.split(positions, [len(lists["words"])])
        seed = own.recipe.seed if own else 0
        found.association = association.association(first, second, in_replicates, resampled, seed)
    papers = [_PAPER, *[association.PAPER] * bool(found.association)]
    found.methods = methods_of(run, True, resampled, _sentences(found), papers)
    if drawing:
        plots.write_figure(drawing, found.plot(plots.axes_for_rows(len(found))).figure)
    return found


def _without_replicates(source: VectorsInput, run: Run | None) -> Vectors:
    """Load the vectors, and say what they cannot show."""
    if run is None:
        vectors = load_vectors(source)
        log.info("These vectors are not a run, so there is no text to resample, and the positions have no intervals.")
        return vectors
    if lexicons := run.names_of_lexicons(with_steps=False):
        log.warning("%s took part in training, so the positions are not the text's alone.", " and ".join(lexicons))
    return run.text_vectors


def _rows(vectors: Vectors, given: str | Iterable[str], name: str) -> list[int]:
    """Find the distinct rows of a list's words and patterns, and name those that have none."""
    rows: list[int] = []
    missing = []
    for item in [given] if isinstance(given, str) else map(str, given):
        for word in [item] if item in vectors else split_words(item):  # A key such as 1,000 has a comma of its own.
            found = [row for row in _matching(vectors, word) if vectors.rows([row]).any()]
            rows += found
            missing += [] if found else [word]
    if missing:
        hint = "" if missing[1:] else suggestion(missing[0], vectors.words[:100_000])
        lack = f"In {name}, there is no vector for: {_some(missing)}.{hint}"
        require(rows, lack)
        log.warning("%s The rest are used.", lack)
    require(rows, f"Give some words for {name}.")
    return list(dict.fromkeys(rows))


def _matching(vectors: Vectors, word: str) -> list[int]:
    """Return a word's row, or the rows of all the words that fit a pattern. A wildcard stays within one word."""
    if word in vectors or not is_pattern(word):
        return [] if (row := vectors.find(word)) is None else [row]
    pattern, keys = lexicon_key(vectors.tokenizer.lower(word)), list(map(lexicon_key, vectors.words))
    fitting = {key for key in fnmatch.filter(keys, pattern.replace("[", "[[]")) if key.count("_") == pattern.count("_")}
    rows = [row for row, key in enumerate(keys) if key in fitting]
    if rows:
        log.info("%s stands for %s: %s.", word, counted(len(rows), "word"), _some(_keys(vectors, rows)))
    return rows


def _check_lists(vectors: Vectors, poles: list[list[int]], lists: dict[str, list[int]]) -> None:
    """Refuse lists that would make a result meaningless, and warn of a word that is placed by its own pole."""

    def shared(first: Iterable[int], second: Iterable[int]) -> str:
        return _some(_keys(vectors, sorted({*first} & {*second})))

    require(not (both := shared(*poles)), f"Both poles have {both}. Keep each word in one of them.")
    in_poles = shared(poles[0] + poles[1], (row for rows in lists.values() for row in rows))
    if "against" in lists:
        require(not (both := shared(*lists.values())), f"--words and --against both have {both}. Keep each in one.")
        require(min(map(len, lists.values())) > 1, "--words and --against each need at least two words with vectors.")
        require(
            not in_poles,
            f"A pole has {in_poles} too, which would make an association by itself. Keep each word in one list.",
        )
    elif in_poles:
        log.warning("A pole has %s too, and a pole's own words always lie toward it.", in_poles)


def _positions(words: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return each row's cosine with the axis. A row of zeros is a missing word: it gets NaN, and leaves its pole."""
    words, *poles = (unit_length(rows.astype(np.float64)) for rows in (words, first, second))
    poles = [pole[pole.any(axis=1)] for pole in poles]
    if not all(map(len, poles)):
        return np.full(len(words), np.nan)
    return np.where(words.any(axis=1), words @ direction_between(*poles), np.nan)


def _spread(replicates: Replicates, rows: list[int], poles: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
    """Return the words' positions in each replicate, and the margins of their intervals. Name the rare words."""
    used, lacking, positions = np.array([*poles[0], *poles[1], *rows]), set(), []
    for matrix in replicates.matrices():
        positions.append(_positions(matrix[rows], matrix[poles[0]], matrix[poles[1]]))
        lacking.update(used[~matrix[used].any(axis=1)].tolist())
    log.info("These are the text's own vectors. The intervals are from %s.", replicates.summary)
    if lacking:
        log.warning(
            "These words are too rare in some of the resamples to get a vector, and are left out of those: %s. What "
            "rests on so few documents may not hold for others.",
            _some(_keys(replicates.vectors, sorted(lacking))),
        )
    return np.array(positions), replicates.margins(np.array(positions), rows)


def _record(word: str, position: float, margin: float) -> dict[str, Any]:
    low, high = (None, None) if math.isnan(margin) else (max(-1.0, position - margin), min(1.0, position + margin))
    return {"word": word, "position": position, "low": low, "high": high}


def _sentences(found: Positions) -> list[str]:
    """Describe the analysis for a paper's methods."""

    def spelled(words: Iterable[str]) -> str:
        return ", ".join(words).replace("_", " ")

    first, second = map(spelled, found.poles)
    sentences = [
        f"A word's position is its cosine with the difference between the mean unit vectors of ({first}) and of "
        f"({second})."
    ]
    if found.association:
        lists = [[each["word"] for each in found if each["list"] == name] for name in ("words", "against")]
        sentences.append(
            f"The Word Embedding Association Test compared ({spelled(lists[0])}) with ({spelled(lists[1])})."
        )
        sentences.append(association.describe_test(*map(len, lists)))
    if found.replicates:
        sentences.append(
            "Each 95% interval is the estimate plus or minus Student's t times its standard deviation over the "
            "bootstrap models."
        )
    return sentences


def _keys(vectors: Vectors, rows: Iterable[int]) -> list[str]:
    return [vectors.words[row] for row in rows]


def _some(words: Sequence[str]) -> str:
    """Join the first words for a message, and count the rest."""
    return some_of(words, _WORDS_IN_A_NOTE)
