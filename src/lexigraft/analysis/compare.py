"""The command `compare`, which ranks the words whose use differs between two sets of vectors."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lexigraft.console import log
from lexigraft.errors import require, require_range
from lexigraft.io.atomic import all_or_nothing, check_writable
from lexigraft.io.file_options import distinct_tails
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.report import html
from lexigraft.runs.run import Run, VectorsInput, load_vectors
from lexigraft.specialization.spaces import normalize, require_narrow, rotation_onto, row_blocks
from lexigraft.vectors.nearest import neighbour_table, shared_share
from lexigraft.vectors.neighbors import listed
from lexigraft.vectors.vectors import Vectors
from lexigraft.vectors.writing import check_output, write_vectors

FEWEST_SHARED = 20
# Frequent words' vectors are the steady ones, so they are the anchors and the neighbours.
_STEADY_WORDS, _ANCHORS = 20_000, 5000
_NEIGHBOURS, _NEIGHBOURS_SHOWN = 50, 8
_WORDS_IN_A_BAND = 500
_LEAST_SPREAD = 0.02
_SIDES = ("first", "second")
ONLY_A_RANKING = (
    "Shift is a ranking and no test: two seeds on the same text give shifts as large. To test a change, train one "
    "run on all the text, and ask `lexigraft usage`."
)
_MEANING = (
    "Shift is how far a word has moved, in standard deviations beyond what is usual for words as frequent. Overlap is "
    "the share of its neighbours that it kept, and distance its cosine distance once the two spaces are aligned."
)


@guarding_inputs()
def compare(
    first: VectorsInput,
    second: VectorsInput,
    *,
    words: str | Sequence[str] = (),
    topn: int = 50,
    text_alone: bool = False,
    with_steps: bool = False,
    report: PathLike | None = None,
    aligned: PathLike | None = None,
    limit: int | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """List the words whose use differs most between two periods, domains or recipes, largest shift first.

    This is a ranking and no test: two seeds on one text give shifts as large. `usage` tests a difference.

    Args:
        first: A vector file, run, checkpoint or name.
        second: The one to compare it with.
        words: List these words, and not those with the largest shift.
        text_alone: Refuse any vectors that a lexicon may have shaped. A run gives its text's own vectors anyway.
        with_steps: Use a run's final vectors, as for comparing two recipes.
        topn: How many words to list. 0 lists all that the two share.
        report: An HTML page to write.
        aligned: A file for the second set's vectors, turned into the space of the first.
        limit: Load only this many first rows of each.
        encoding: The encoding of the files, if it is not UTF-8.
        overwrite: Replace those files if they exist.
    """
    require_range("topn", topn, 0)
    require(not (text_alone and with_steps), "Give --text_alone or --with_steps, not both.")
    page = None if report is None else check_writable(report, overwrite)
    if aligned is not None:
        check_output(aligned, None, overwrite)
        require(page is None or page.resolve() != Path(aligned).resolve(), "report and aligned name the same file.")
    sets = [_loaded(source, text_alone, with_steps, limit, encoding) for source in (first, second)]
    sides = [
        f"{name} {_lexicons_in(source, with_steps)}" for name, source in zip(_names(first, second), (first, second))
    ]
    log.info("%s", " ".join(sides))
    require_narrow(max(each.dim for each in sets), "compare")
    rows = _shared_rows(*sets)
    asked, words, units = (
        listed(words),
        [sets[0].words[row] for row in rows[0]],
        [_centred(*each) for each in zip(sets, rows)],
    )
    log.info("Comparing the %s words that both sets have.", f"{len(words):,}")

    count = min(_NEIGHBOURS, max(3, len(words) // 10))
    nearest = [neighbour_table(each, np.arange(len(words)), count, _STEADY_WORDS, "Comparing")[0] for each in units]
    overlaps, distances = shared_share(*nearest), _aligned_distances(*units)
    shifts = (_beyond_the_usual(1 - overlaps) + _beyond_the_usual(distances)) / 2
    records = [
        {
            "word": words[row],
            "shift": round(float(shifts[row]), 3),
            "overlap": round(float(overlaps[row]), 3),
            "distance": round(float(distances[row]), 3),
            "first_count": _count(sets[0], rows[0][row]),
            "second_count": _count(sets[1], rows[1][row]),
            "first": [words[other] for other in nearest[0][row, :_NEIGHBOURS_SHOWN]],
            "second": [words[other] for other in nearest[1][row, :_NEIGHBOURS_SHOWN]],
        }
        for row in (_places(asked, sets[0], rows[0]) if asked else np.argsort(-shifts, kind="stable")[: topn or None])
    ]
    del units
    with all_or_nothing():
        if page:
            _write_page(page, shift_table(records, first, second), sides, bool(asked))
        if aligned is not None:
            rotation = rotation_onto(sets[1].unit_rows(rows[1][:_ANCHORS]), sets[0].unit_rows(rows[0][:_ANCHORS]))
            write_vectors(
                sets[1].with_matrix(sets[1].matrix @ rotation, summed=sets[1].summed), aligned, overwrite=overwrite
            )
    return records


def _write_page(page: Path, table: tuple[list[str], list[list[str]]], sides: list[str], asked: bool) -> None:
    headings, lines = table
    # On a page, the counts stand below their word.
    cells: list[list[Any]] = [
        [html.Cell(html.spelt(line[0]), f"counts {line[4]}"), *line[1:4], *line[5:]] for line in lines
    ]
    shown = html.table(headings[:4] + headings[5:], cells)
    listing = html.section(
        "The words" if asked else "The largest shifts", shown, html.paragraphs([_MEANING], faint=True)
    )
    html.write_page(page, "What changed", [html.paragraphs([ONLY_A_RANKING, *sides]), listing])


def shift_table(records: list[dict[str, Any]], *sources: VectorsInput) -> tuple[list[str], list[list[str]]]:
    def counts(record: dict[str, Any]) -> str:
        return " / ".join("?" if (count := record[f"{side}_count"]) is None else f"{count:,}" for side in _SIDES)

    numbers = ("shift", "overlap", "distance")
    lines = [
        [
            each["word"],
            *(f"{each[name]:.2f}" for name in numbers),
            counts(each),
            *(", ".join(each[side]) for side in _SIDES),
        ]
        for each in records
    ]
    return ["word", *numbers, "counts", *(f"neighbours in {name}" for name in _names(*sources))], lines


def _names(*sources: VectorsInput) -> list[str]:
    names = [
        os.fspath(each) if isinstance(each, str | os.PathLike) else f"the {side}" for each, side in zip(sources, _SIDES)
    ]
    return distinct_tails(names)


def _loaded(
    source: VectorsInput, text_alone: bool, with_steps: bool, limit: int | None, encoding: str | None
) -> Vectors:
    if not (text_alone or with_steps) and (run := Run.of(source)):
        source = run.text_vectors
    return load_vectors(source, limit=limit, text_alone=text_alone, encoding=encoding)


def _lexicons_in(source: VectorsInput, with_steps: bool) -> str:
    if (run := Run.of(source)) is None:
        return "is not a run, so its lexicons are not known."
    if not (lexicons := run.names_of_lexicons(with_steps)):
        return "is from its text alone."
    return f"had {' and '.join(lexicons)}, which may have given some of its neighbours."


def _count(vectors: Vectors, row: int) -> int | None:
    return None if vectors.vocabulary.counts is None else int(vectors.vocabulary.counts[row])


def _places(asked: Sequence[str], first: Vectors, shared: np.ndarray) -> list[int]:
    places = dict(zip(shared.tolist(), range(len(shared))))
    found = {word: places.get(first.find(word)) for word in asked}
    missing = ", ".join(word for word, place in found.items() if place is None)
    require(len(set(found.values()) - {None}), f"Not in both sets: {missing}.")
    if missing:
        log.warning("Not in both sets: %s.", missing)
    return [place for place in found.values() if place is not None]


def _shared_rows(first: Vectors, second: Vectors) -> np.ndarray:
    """A row of row numbers for each set. Words come in the order of their count where they are rarer."""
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


def _aligned_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """After Procrustes alignment (Hamilton et al. 2016)."""
    rotation = rotation_onto(second[:_ANCHORS], first[:_ANCHORS])
    cosines = [np.einsum("ij,ij->i", first[part], second[part] @ rotation) for part in row_blocks(len(first))]
    return np.asarray(np.maximum(0, 1 - np.concatenate(cosines)))


def _beyond_the_usual(values: np.ndarray) -> np.ndarray:
    """Robust z-scores within bands of frequency, since rare words' vectors differ by chance alone."""
    scores = []
    for band in np.array_split(values, max(1, len(values) // _WORDS_IN_A_BAND)):
        offsets = band - np.median(band)
        scores.append(offsets / max(_LEAST_SPREAD, 1.4826 * np.median(np.abs(offsets))))
    return np.concatenate(scores)
