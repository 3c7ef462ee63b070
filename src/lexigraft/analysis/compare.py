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
from lexigraft.group_usage.results import CAUTION, Record, by_evidence, finding_of
from lexigraft.group_usage.words import as_words
from lexigraft.groups.columns import as_names
from lexigraft.io.atomic import all_or_nothing, check_writable
from lexigraft.io.file_options import distinct_tails
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.results import methods_paragraph
from lexigraft.runs.methods import Methods, describe_run
from lexigraft.runs.run import Run, VectorsInput, load_vectors
from lexigraft.specialization.spaces import normalize, require_narrow, rotation_onto, row_blocks
from lexigraft.vectors.nearest import neighbour_table, shared_share
from lexigraft.vectors.vectors import Vectors
from lexigraft.vectors.writing import check_output, write_vectors

if TYPE_CHECKING:
    from lexigraft.corpus.corpus import Corpus

FEWEST_SHARED = 20
# Frequent words' vectors are the steady ones, so they are the anchors and the neighbours.
_STEADY_WORDS, _ANCHORS = 20_000, 5000
_NEIGHBOURS, _NEIGHBOURS_SHOWN = 50, 8
_WORDS_IN_A_BAND = 500
_LEAST_SPREAD = 0.02
_ONLY_A_RANKING = "Shift is a ranking and no test: two seeds on the same text give shifts as large."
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

    For two runs that have their texts, each word is tested as `usage` does, and ranked by that. Other vectors are
    ranked by their shift, which is no test: two seeds on one text give shifts as large.

    Args:
        first: A vector file, run, checkpoint or name.
        second: The one to compare it with.
        words: List these words, and not those that differ most.
        text_alone: Refuse any vectors that a lexicon may have shaped. A run gives its text's own vectors anyway.
        with_steps: Use a run's final vectors, as for comparing two recipes.
        corpus: The two texts, each anything that `prepare` takes. Default: the runs' own.
        control: Columns of the two texts to hold fixed in the test.
        unit: A column whose documents are not independent, or `none`. The default is as for `usage`.
        topn: How many words to list. 0 lists all that the two share.
        report: An HTML page to write.
        aligned: A file for the second set's vectors, turned into the space of the first.
        limit: Load only this many first rows of each.
        encoding: The encoding of the files, if it is not UTF-8.
        overwrite: Replace those files if they exist.
    """
    require_range("topn", topn, 0)
    require(not (text_alone and with_steps), "Give --text_alone or --with_steps, not both.")
    require(
        isinstance(corpus, list | tuple) and len(corpus) in (0, 2), "corpus is a list of two texts, one for each set."
    )
    held = as_names(control)
    page = None if report is None else check_writable(report, overwrite)
    if aligned is not None:
        check_output(aligned, None, overwrite)
        require(page is None or page.resolve() != Path(aligned).resolve(), "report and aligned name the same file.")
    runs, names = [Run.of(first), Run.of(second)], _names(first, second)
    sets = [
        _loaded(run or source, text_alone, with_steps, limit, encoding) for run, source in zip(runs, (first, second))
    ]
    sides = [f"{name} {_lexicons_in(run, with_steps)}" for name, run in zip(names, runs)]
    log.info("%s", " ".join(sides))
    require_narrow(max(each.dim for each in sets), "compare")
    rows = _shared_rows(*sets)
    asked = _places(words, sets[0], rows[0]) if (words := as_words(words, sets[0].vocabulary)) else []
    log.info("Comparing the %s words that both sets have.", f"{rows.shape[1]:,}")

    units = [_centred(*each) for each in zip(sets, rows)]
    shifts = _Shifts(sets, rows, units)
    try:
        test = _test(_texts(runs, sets, corpus, with_steps), names, shifts, units, asked, unit, held)
    except LexigraftError as error:
        if corpus or held or unit is not None:
            raise
        test = _Test(f"{_ONLY_A_RANKING} {error}")
    del units
    ranked = np.argsort(-shifts.values, kind="stable").tolist()
    if test.results:
        ranked.sort(key=lambda place: by_evidence(*map(test.of(place).get, ("p", "q", "use_low"))))

    def records(places: Iterable[int]) -> list[Record]:
        return [shifts.record(place) | test.of(place) for place in places]

    results = CompareResults(
        records(asked or ranked[: topn or None]), _methods(runs, names, with_steps, shifts, test), names, test.finding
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
    """How far each shared word's vector has moved. `units` has each set's centred vectors at its `rows`."""

    def __init__(self, sets: list[Vectors], rows: np.ndarray, units: list[np.ndarray]) -> None:
        self.sets, self._rows, self.words = sets, rows, [sets[0].words[row] for row in rows[0]]
        self.neighbours, places = min(_NEIGHBOURS, max(3, len(self.words) // 10)), np.arange(len(self.words))
        self._nearest = [
            neighbour_table(each, places, self.neighbours, _STEADY_WORDS, "Comparing")[0] for each in units
        ]
        self.rotation = rotation_onto(units[1][:_ANCHORS], units[0][:_ANCHORS])
        cosines = [
            np.einsum("ij,ij->i", units[0][part], units[1][part] @ self.rotation) for part in row_blocks(len(places))
        ]
        self._overlaps, self._distances = shared_share(*self._nearest), np.maximum(0, 1 - np.concatenate(cosines))
        self.values = (_beyond_the_usual(1 - self._overlaps) + _beyond_the_usual(self._distances)) / 2

    def record(self, place: int) -> Record:
        record: Record = {"word": self.words[place]}
        for name, values in (("shift", self.values), ("overlap", self._overlaps), ("distance", self._distances)):
            record[name] = round(float(values[place]), 3)
        for side, vectors, rows in zip(SIDES, self.sets, self._rows):
            counts = vectors.vocabulary.counts
            record[f"{side}_count"] = None if counts is None else int(counts[rows[place]])
        for side, nearest in zip(SIDES, self._nearest):
            record[side] = [self.words[other] for other in nearest[place, :_NEIGHBOURS_SHOWN].tolist()]
        return record


class _Test(NamedTuple):
    """What the two texts say: a sentence, and the fields of each word that was tested, by its place."""

    finding: str
    results: Mapping[int, Record] = MappingProxyType({})
    notes: Sequence[str] = ()
    methods: Methods | None = None

    def of(self, place: int) -> Record:
        return (self.results.get(place) or _fields(note="it was not named")) if self.results else {}


def _fields(**record: Any) -> Record:
    """Return a record of `usage` under the names that it has beside the shift, whose distance is another."""
    names = {"use_distance": "distance", "use_low": "low", "use_high": "high", "p": "p", "q": "q", "note": "note"}
    return {name: record.get(own) for name, own in names.items()}


def _texts(runs: list[Run | None], sets: list[Vectors], given: Sequence[Any], with_steps: bool) -> "list[Corpus]":
    """Return the two texts, or raise an error that says why there are none to test."""
    if given:
        from lexigraft.runs.text import read_like

        options = (run.text.reading_options(text) if run else {} for run, text in zip(runs, given))
        return [read_like(text, each.vocabulary, **own) for text, each, own in zip(given, sets, options)]
    require(all(runs), "For a test, name the two texts with --corpus.")
    require(not with_steps, "The texts say nothing about what --with_steps adds to the vectors.")
    return [run.corpus for run in runs if run]


def _test(
    corpora: "list[Corpus]",
    names: list[str],
    shifts: _Shifts,
    units: list[np.ndarray],
    asked: list[int],
    unit: str | None,
    control: list[str],
) -> _Test:
    """Test the words that were `asked` for in the two texts, or else all that the sets share."""
    from lexigraft.group_usage.two_runs import design_of, tested_in

    places = asked or list(range(len(shifts.words)))
    if corpora[0].fingerprint == corpora[1].fingerprint:
        return _Test(_SAME_TEXT, dict.fromkeys(places, _fields(distance=0.0, low=0.0, high=0.0, p=1.0, q=1.0, note="")))
    grouping = design_of(corpora, names, unit, control)
    between = Vectors(shifts.words, units[0] + units[1] @ shifts.rotation)
    between.vocabulary.stored_tokenizer = shifts.sets[0].tokenizer
    records, notes, methods = tested_in(corpora, grouping, between, places)
    results = {place: _fields(**record) for place, record in zip(places, records)}
    return _Test(f"{finding_of(records)} {CAUTION}", results, notes, methods)


def _methods(runs: list[Run | None], names: list[str], with_steps: bool, shifts: _Shifts, test: _Test) -> str:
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


def _names(*sources: VectorsInput) -> list[str]:
    names = [
        os.fspath(each) if isinstance(each, str | os.PathLike) else f"the {side}" for each, side in zip(sources, SIDES)
    ]
    return distinct_tails(names)


def _loaded(
    source: VectorsInput, text_alone: bool, with_steps: bool, limit: int | None, encoding: str | None
) -> Vectors:
    if not (text_alone or with_steps) and (run := Run.of(source)):
        source = run.text_vectors
    return load_vectors(source, limit=limit, text_alone=text_alone, encoding=encoding)


def _lexicons_in(run: Run | None, with_steps: bool) -> str:
    if run is None:
        return "is not a run, so its lexicons are not known."
    if not (lexicons := run.names_of_lexicons(with_steps)):
        return "is from its text alone."
    return f"had {' and '.join(lexicons)}, which may have given some of its neighbours."


def _places(asked: Sequence[str], first: Vectors, shared: np.ndarray) -> list[int]:
    patterns = [word for word in asked if is_pattern(word) and first.vocabulary.exact(word) is None]
    require(
        not patterns,
        f"compare takes whole words, and no pattern such as {', '.join(patterns)}. Name each word, or give the "
        "pattern to `usage`.",
    )
    places = dict(zip(shared.tolist(), range(len(shared))))
    found = {word: places.get(first.find(word)) for word in asked}
    missing = ", ".join(word for word, place in found.items() if place is None)
    require(len(set(found.values()) - {None}), f"Not in both sets: {missing}.")
    if missing:
        log.warning("Not in both sets: %s.", missing)
    return [place for place in found.values() if place is not None]


def _shared_rows(first: Vectors, second: Vectors) -> np.ndarray:
    """Return the rows of the shared words in each set. They are in the order of their lower count."""
    rarest_first = reversed(list(enumerate(first.words)))
    found = {other: row for row, word in rarest_first if (other := second.find(word)) is not None}
    found |= {other: row for other in found if (row := first.vocabulary.exact(second.words[other])) is not None}
    rows = np.array([list(found.values()), list(found)], np.int64)
    rows = rows[:, (first.norms()[rows[0]] > 0) & (second.norms()[rows[1]] > 0)]
    shared = rows.shape[1]
    require(shared >= FEWEST_SHARED, f"The two sets share only {shared} words, and a comparison needs {FEWEST_SHARED}.")
    counts = np.minimum(first.vocabulary.frequencies[rows[0]], second.vocabulary.frequencies[rows[1]])
    return np.asarray(rows[:, np.lexsort((rows[0], -counts))])


def _centred(vectors: Vectors, rows: np.ndarray) -> np.ndarray:
    units = normalize(vectors.rows(rows))
    units -= units[:_STEADY_WORDS].mean(axis=0)
    return normalize(units)


def _beyond_the_usual(values: np.ndarray) -> np.ndarray:
    """Return robust z-scores within bands of frequency, since rare words' vectors differ by chance alone."""
    scores = []
    for band in np.array_split(values, max(1, len(values) // _WORDS_IN_A_BAND)):
        offsets = band - np.median(band)
        scores.append(offsets / max(_LEAST_SPREAD, 1.4826 * np.median(np.abs(offsets))))
    return np.concatenate(scores)
