"""The page that `explore` writes: its templates, with the words and numbers packed in."""

import base64
from html import escape
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import numpy as np

from lexigraft.report import html
from lexigraft.text.function_words import stop_words
from lexigraft.vectors.vectors import Vectors, unit_length

# Only analogies need the vectors. A byte for each of this many axes keeps 30,000 words small enough to mail.
_MOST_AXES = 240
_WORDS_FOR_AXES = 5000
_SHORT_LIST = 5
_SCRIPTS = ("explorer_data.js", "explorer_finding.js", "explorer_map.js", "explorer_page.js")


class Neighbours(NamedTuple):
    """For each word, its neighbours' rows, their cosines, and each one's kind of link, or 0. -1 pads the rows."""

    rows: np.ndarray
    cosines: np.ndarray
    links: np.ndarray


class Contents(NamedTuple):
    """What the explorer shows.

    Attributes:
        vectors: The words and their vectors.
        is_whole: Whether the source has no further words.
        is_detailed: Which words get full lists, a vector for analogies, and a passage. The others get a short list.
        places: Each word's place on the map, from 0 to 1.
        before: The neighbours from before a run's steps, if it has any.
        final: The neighbours in `vectors`.
        explanation: A sentence on what those two are.
        family: A number for each word, which it shares with its own inflected forms.
        kinds: The name of each kind of link, from 1 on.
        passages: For each detailed word, a document's id and a sentence of it. It is empty if none were asked for.
    """

    vectors: Vectors
    is_whole: bool
    is_detailed: np.ndarray
    places: np.ndarray
    before: Neighbours | None
    final: Neighbours
    explanation: str
    family: np.ndarray
    kinds: list[str]
    passages: list[tuple[str, str] | None]


def write_explorer(path: Path, title: str, contents: Contents) -> None:
    """Write the page as one file."""
    vectors, counts, detailed = contents.vectors, contents.vectors.vocabulary.counts, contents.is_detailed
    columns = {"Before": contents.before, "After": contents.final} if contents.before else {"Nearest": contents.final}
    stop = stop_words(vectors.tokenizer.language)
    data = {
        "words": vectors.words,
        "isWhole": contents.is_whole,
        "language": vectors.tokenizer.language,
        "counts": None if counts is None else _packed(np.minimum(counts, 2**32 - 1)),
        "isDetailed": _packed(detailed),
        "isGrammar": _packed(np.array([word.lower() in stop or not word[:1].isalpha() for word in vectors.words])),
        "vectors": _packed(_as_bytes(vectors.unit_rows(np.flatnonzero(detailed)))),
        "places": _packed(contents.places * 65_535),
        "family": _packed(contents.family),
        "kinds": contents.kinds,
        "passages": contents.passages,
        "columns": [_column(name, each, detailed, None) for name, each in columns.items()],
        "shortLists": _column("Nearest", contents.final, ~detailed, _SHORT_LIST),
        "explanation": contents.explanation,
    }
    body = Template(html.template("explorer.html")).substitute(title=escape(title))
    html.write_whole_page(path, title, body, _SCRIPTS, data, html.template("explorer.css"))


def _column(title: str, neighbours: Neighbours, chosen: np.ndarray, length: int | None) -> dict[str, Any]:
    """Pack the lists of the chosen words. Rows are counted from 1, so that the padding needs no sign."""
    rows, cosines, links = (each[chosen, :length] for each in neighbours)
    packed = {"rows": _packed(rows + 1), "cosines": _packed(cosines * 100), "links": _packed(links)}
    return {"title": title, "length": rows.shape[1], **packed}


def _as_bytes(units: np.ndarray) -> np.ndarray:
    """Keep the vectors' principal axes, and scale each vector so that its numbers fit in signed bytes."""
    if units.shape[1] > _MOST_AXES:
        sample = units[:_WORDS_FOR_AXES]
        # Both have the same axes, and the smaller is decomposed sooner.
        smaller = sample.T @ sample if len(sample) > units.shape[1] else sample
        units = unit_length(units @ np.linalg.svd(smaller, full_matrices=False)[2][:_MOST_AXES].T)
    return np.asarray(127 * units / np.maximum(np.abs(units).max(axis=1, keepdims=True), 1e-12))


def _packed(values: np.ndarray) -> tuple[str, str]:
    """Round the values, and return the name of the smallest type that holds them, and their bytes in base64."""
    whole = np.rint(values) if values.dtype.kind == "f" else values
    kind = np.dtype(np.int8) if whole.min(initial=0) < 0 else np.min_scalar_type(int(whole.max(initial=0)))
    return kind.name, base64.b64encode(whole.astype(kind.newbyteorder("<")).tobytes()).decode()
