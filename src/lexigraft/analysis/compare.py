"""The command `compare`, which ranks the words whose use differs between two sets of vectors."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lexigraft.analysis.compare_results import SIDES, CompareResults
from lexigraft.console import log
from lexigraft.corpus.patterns import is_pattern
from lexigraft.errors import LexigraftError, require, require_range
from lexigraft.group_usage.results import CAUTION, Record, significance_sort_key, summarise_tests
from lexigraft.group_usage.words import parse_words
from lexigraft.groups.columns import as_column_names
from lexigraft.io.atomic import all_or_nothing, check_writable
from lexigraft.io.file_options import distinct_tails
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.results import methods_paragraph
from lexigraft.runs.methods import Methods, describe_run
from lexigraft.runs.run import Run, VectorsInput, load_vectors
from lexigraft.specialization.spaces import normalize, require_narrow, rotation_onto, row_blocks
from lexigraft.vectors.nearest import neighbour_table, row_overlap
from lexigraft.vectors.vectors import Vectors
from lexigraft.vectors.writing import check_output, write_vectors

if TYPE_CHECKING:
    from lexigraft.corpus.corpus import Corpus

FEWEST_SHARED = 20
# Frequent words have the most stable vectors, so only they serve as neighbours and as anchors for the alignment.
_STABLE_WORDS, _ANCHORS = 20_000, 5000
_NEIGHBOURS, _NEIGHBOURS_SHOWN = 50, 8
_WORDS_IN_A_BAND = 500
_LEAST_SPREAD = 0.02
_ONLY_A_RANKING = "Shift only ranks words, and is not a test: two runs on the same text give shifts just as large."
_SAME_TEXT = "Both runs have the same text, so no word's use differs. The shifts come from the seeds and the recipes."


@guarding_inputs()
def compare(
    first: VectorsInput,
    second: VectorsInput,
    *,
    words: str | Sequence[str] = (),
    topn: int = 50,
    text_alone: bool = False,
    with_steps: bool = False,
    corpus: Sequence[Any] = (),
    control: str | Sequence[str] = (),
    unit: str | None = None,
    report: PathLike | None = None,
    aligned: PathLike | None = None,
    limit: int | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> CompareResults:
    """List the words whose use differs most between two periods, domains or recipes.

    If both are runs whose texts are available, each word is tested as in `usage`, and ranked by the result. Otherwise
    words are ranked by their shift, which is how far their vectors moved. A shift is not a statistical test: two runs
    on the same text with different seeds give shifts just as large.

    Args:
        first: A vector file, run, checkpoint or name.
        second: The vectors to compare it with.
        words: List these words, and not those that differ most.
        text_alone: Refuse vectors that a lexicon may have shaped. For a run, the text-only vectors are the default.
        with_steps: Use a run's final vectors, after specialisation, for example to compare two recipes.
        corpus: The two texts, each in any form that `prepare` takes. Default: the runs' training texts.
        control: Columns of the two texts to control for in the test.
        unit: A column whose documents are not independent, or `none`. The default is as for `usage`.
        topn: How many words to list. 0 lists all that the two share.
        report: An HTML page to write.
        aligned: A file for the second set's vectors, rotated into the space of the first.
        limit: Load only this many rows from the start of each set.
        encoding: The encoding of the files, if it is not UTF-8.
        overwrite: Replace those files if they exist.
    """
    require_range("topn", topn, 0)
    require(not (text_alone and with_steps), "Give --text_alone or --with_steps, not both.")
    require(
        isinstance(corpus, list | tuple) and len(corpus) in (0, 2),
        "Give corpus as a list of two texts, one for each set of vectors.",
    )
    controls = as_column_names(control)
    page = None if report is None else check_writable(report, overwrite)
    if aligned is not None:
        check_output(aligned, None, overwrite)
        require(
            page is None or page.resolve() != Path(aligned).resolve(),
            "--report and --aligned name the same file. Give each its own.",
        )
    runs, names = [Run.of(first), Run.of(second)], _display_names(first, second)
    sets = [
        _load_set(run or source, text_alone, with_steps, limit, encoding) for run, source in zip(runs, (first, second))
    ]
    sides = [f"{name} {_describe_lexicon_use(run, with_steps)}" for name, run in zip(names, runs)]
    log.info("%s", " ".join(sides))
    require_narrow(max(each.dim for each in sets), "compare")
    rows = _shared_rows(*sets)
    asked = _find_shared_indices(words, sets[0], rows[0]) if (words := parse_words(words, sets[0].vocabulary)) else []
    log.info("Comparing the %s words that both sets have.", f"{rows.shape[1]:,}")

    units = [_centred_unit_rows(*each) for each in zip(sets, rows)]
    shifts = _Shifts(sets, rows, units)
    try:
        test = _test_usage(_load_corpora(runs, sets, corpus, with_steps), names, shifts, units, asked, unit, controls)
    except LexigraftError as error:
        if corpus or controls or unit is not None:
            raise
        test = _TestResult(f"{_ONLY_A_RANKING} {error}")
    del units
    ranked = np.argsort(-shifts.values, kind="stable").tolist()
    if test.results:
        ranked.sort(key=lambda place: significance_sort_key(*map(test.fields_at(place).get, ("p", "q", "use_low"))))

    def records(places: Iterable[int]) -> list[Record]:
        """Return the shift and the test result of the shared words with these indices, as one record each."""
        return [shifts.record(place) | test.fields_at(place) for place in places]

    results = CompareResults(
        records(asked or ranked[: topn or None]),
        _describe_methods(runs, names, with_steps, shifts, test),
        names,
        test.finding,
    )
    with all_or_nothing():
        if page:
            results.write_page(page, records(ranked), [*sides, *test.notes], bool(asked))
        if aligned is not None:
            rotation = rotation_onto(sets[1].unit_rows(rows[1][:_ANCHORS]), sets[0].unit_rows(rows[0][:_ANCHORS]))
            write_vectors(
                sets[1].with_matrix(sets[1].matrix @ rotation, summed=sets[1].summed), aligned, overwrite=overwrite
            )
    return results


class _Shifts:
    """How far each shared word's vector moved between two sets, by neighbour overlap and aligned cosine distance.

    `rows` has the shared words' rows in each set, and `units` has each set's centred unit vectors for those rows.
    """

    def __init__(self, sets: list[Vectors], rows: np.ndarray, units: list[np.ndarray]) -> None:
        """Find each shared word's neighbours in both sets, rotate the second set onto the first, and score the shifts.

        `rows` has the shared words' row numbers in each set, and `units` has their unit vectors in each set.
        """
        self.sets, self._rows, self.words = sets, rows, [sets[0].words[row] for row in rows[0]]
        self.neighbours, places = min(_NEIGHBOURS, max(3, len(self.words) // 10)), np.arange(len(self.words))
        self._nearest = [
            neighbour_table(each, places, self.neighbours, _STABLE_WORDS, "Comparing")[0] for each in units
        ]
        self.rotation = rotation_onto(units[1][:_ANCHORS], units[0][:_ANCHORS])
        cosines = [
            np.einsum("ij,ij->i", units[0][part], units[1][part] @ self.rotation) for part in row_blocks(len(places))
        ]
        self._overlaps, self._distances = row_overlap(*self._nearest), np.maximum(0, 1 - np.concatenate(cosines))
        self.values = (_z_scores_by_frequency(1 - self._overlaps) + _z_scores_by_frequency(self._distances)) / 2

    def record(self, place: int) -> Record:
        """Return the shift, overlap and distance of the shared word at this index, with its count and neighbours in
        each set.
        """
        record: Record = {"word": self.words[place]}
        for name, values in (("shift", self.values), ("overlap", self._overlaps), ("distance", self._distances)):
            record[name] = round(float(values[place]), 3)
        for side, vectors, rows in zip(SIDES, self.sets, self._rows):
            counts = vectors.vocabulary.counts
            record[f"{side}_count"] = None if counts is None else int(counts[rows[place]])
        for side, nearest in zip(SIDES, self._nearest):
            record[side] = [self.words[other] for other in nearest[place, :_NEIGHBOURS_SHOWN].tolist()]
        return record


class _TestResult(NamedTuple):
    """The result of testing words in the two texts: a summary sentence, and each tested word's fields by its index."""

    finding: str
    results: Mapping[int, Record] = MappingProxyType({})
    notes: Sequence[str] = ()
    methods: Methods | None = None

    def fields_at(self, place: int) -> Record:
        """Return the test fields of the shared word at this index, or an empty dict if no test was run.

        A word that the test left out gets empty fields and a note.
        """
        return (
            (self.results.get(place) or _test_fields(note="not tested, as it is not in --words"))
            if self.results
            else {}
        )


def _test_fields(**record: Any) -> Record:
    """Pick the test fields from a `usage` record, and prefix `distance`, `low` and `high` with `use_`.

    The prefix is needed because a shift record has a `distance` too.
    """
    names = {"use_distance": "distance", "use_low": "low", "use_high": "high", "p": "p", "q": "q", "note": "note"}
    return {name: record.get(own) for name, own in names.items()}


def _load_corpora(
    runs: list[Run | None], sets: list[Vectors], given: Sequence[Any], with_steps: bool
) -> "list[Corpus]":
    """Return the two corpora to test: those `given`, or else the runs' own. Raise an error if no test is possible."""
    if given:
        from lexigraft.runs.text import open_like_vocabulary

        options = (run.text.reading_options(text) if run else {} for run, text in zip(runs, given))
        return [open_like_vocabulary(text, each.vocabulary, **own) for text, each, own in zip(given, sets, options)]
    require(all(runs), "For a test, name the two texts with --corpus.")
    require(not with_steps, "To test the words in the texts, leave out --with_steps.")
    return [run.corpus for run in runs if run]


def _test_usage(
    corpora: "list[Corpus]",
    names: list[str],
    shifts: _Shifts,
    units: list[np.ndarray],
    asked: list[int],
    unit: str | None,
    control: list[str],
) -> _TestResult:
    """Test whether the shared words are used differently in the two corpora.

    `asked` has the indices of the words to test, or is empty for all. Identical corpora give p = 1 without a test.
    """
    from lexigraft.group_usage.two_runs import compare_usage, group_by_corpus

    places = asked or list(range(len(shifts.words)))
    if corpora[0].fingerprint == corpora[1].fingerprint:
        return _TestResult(
            _SAME_TEXT, dict.fromkeys(places, _test_fields(distance=0.0, low=0.0, high=0.0, p=1.0, q=1.0, note=""))
        )
    grouping = group_by_corpus(corpora, names, unit, control)
    between = Vectors(shifts.words, units[0] + units[1] @ shifts.rotation)
    between.vocabulary.stored_tokenizer = shifts.sets[0].tokenizer
    records, notes, methods = compare_usage(corpora, grouping, between, places)
    results = {place: _test_fields(**record) for place, record in zip(places, records)}
    return _TestResult(f"{summarise_tests(records)} {CAUTION}", results, notes, methods)


def _describe_methods(
    runs: list[Run | None], names: list[str], with_steps: bool, shifts: _Shifts, test: _TestResult
) -> str:
    """Return the methods paragraph, which describes the runs, the shift measure and, if one was run, the test."""
    sentences: list[str] = []
    papers: list[str] = []
    for run, name in zip(runs, names):
        if run:
            own = describe_run(run, text_alone=not with_steps)
            new = [sentence for sentence in own.sentences if sentence not in sentences]
            alike = ["Its other settings were the same."] * (len(new) < len(own.sentences))
            sentences, papers = [*sentences, f"The run {name}:", *new, *alike], papers + own.papers
    sentences.append(
        f"For each of the {len(shifts.words):,} shared words, the shift is the mean of two robust z-scores "
        f"among words of like frequency: of the share of its {shifts.neighbours} nearest neighbours that it lost, and "
        "of its cosine distance after Procrustes alignment."
    )
    papers += ["Gonen et al. (2020)", "Hamilton et al. (2016)"]
    if test.methods is None:
        return methods_paragraph([*sentences, "Shifts were not tested."], None, papers)
    sentences.append(
        "Words were then tested in the two texts, with vectors that were induced from both texts together and the mean "
        "of the two aligned sets."
    )
    return methods_paragraph(sentences + test.methods.sentences, 0, papers + test.methods.papers)


def _display_names(*sources: VectorsInput) -> list[str]:
    """Return a short, distinct display name for each source: the end of its path, or "the first" or "the second"."""
    names = [
        os.fspath(each) if isinstance(each, str | os.PathLike) else f"the {side}" for each, side in zip(sources, SIDES)
    ]
    return distinct_tails(names)


def _load_set(
    source: VectorsInput, text_alone: bool, with_steps: bool, limit: int | None, encoding: str | None
) -> Vectors:
    """Load one of the two sets of vectors. A run gives its text-only vectors unless `with_steps` is set."""
    if not (text_alone or with_steps) and (run := Run.of(source)):
        source = run.text_vectors
    return load_vectors(source, limit=limit, text_alone=text_alone, encoding=encoding)


def _describe_lexicon_use(run: Run | None, with_steps: bool) -> str:
    """Return the end of a sentence that says which lexicons shaped a set of vectors. The caller puts the set's name
    first.
    """
    if run is None:
        return "is not a run, so it is unknown whether a lexicon shaped it."
    if not (lexicons := run.names_of_lexicons(with_steps)):
        return "is from its text alone."
    return f"used {' and '.join(lexicons)}, so some of its neighbours may not come from its text."


def _find_shared_indices(asked: Sequence[str], first: Vectors, shared: np.ndarray) -> list[int]:
    """Return the index of each requested word in `shared`, which has the shared words' rows in `first`.

    Warns of words that are not shared. Raises an error if none is shared, or if one is a wildcard pattern.
    """
    patterns = [word for word in asked if is_pattern(word) and first.vocabulary.exact(word) is None]
    require(
        not patterns,
        f"compare does not accept a pattern such as {', '.join(patterns)}. Name each word, or give the "
        "pattern to `usage`.",
    )
    places = dict(zip(shared.tolist(), range(len(shared))))
    found = {word: places.get(first.find(word)) for word in asked}
    missing = ", ".join(word for word, place in found.items() if place is None)
    require(
        len(set(found.values()) - {None}), f"Not in both sets: {missing}. Name words that have a vector in each set."
    )
    if missing:
        log.warning("Not in both sets: %s.", missing)
    return [place for place in found.values() if place is not None]


def _shared_rows(first: Vectors, second: Vectors) -> np.ndarray:
    """Return an array of shape (2, n) with the rows, in each set, of the words that have a nonzero vector in both.

    Words are sorted by the lower of their two frequencies, most frequent first. Too few shared words are an error.
    """
    rarest_first = reversed(list(enumerate(first.words)))
    found = {other: row for row, word in rarest_first if (other := second.find(word)) is not None}
    found |= {other: row for other in found if (row := first.vocabulary.exact(second.words[other])) is not None}
    rows = np.array([list(found.values()), list(found)], np.int64)
    rows = rows[:, (first.norms()[rows[0]] > 0) & (second.norms()[rows[1]] > 0)]
    shared = rows.shape[1]
    require(
        shared >= FEWEST_SHARED,
        f"The two sets share only {shared} words, and a comparison needs {FEWEST_SHARED}. "
        "Check that they are in the same language, or train on more text.",
    )
    counts = np.minimum(first.vocabulary.frequencies[rows[0]], second.vocabulary.frequencies[rows[1]])
    return np.asarray(rows[:, np.lexsort((rows[0], -counts))])


def _centred_unit_rows(vectors: Vectors, rows: np.ndarray) -> np.ndarray:
    """Return these rows as unit vectors, centred on the mean of the most frequent words and normalised again."""
    units = normalize(vectors.rows(rows))
    units -= units[:_STABLE_WORDS].mean(axis=0)
    return normalize(units)


def _z_scores_by_frequency(values: np.ndarray) -> np.ndarray:
    """Return robust z-scores of `values`, which are in frequency order, within bands of about 500 words.

    Bands are needed because rare words' vectors differ more by chance alone.
    """
    scores = []
    for band in np.array_split(values, max(1, len(values) // _WORDS_IN_A_BAND)):
        offsets = band - np.median(band)
        scores.append(offsets / max(_LEAST_SPREAD, 1.4826 * np.median(np.abs(offsets))))
    return np.concatenate(scores)
