"""Writing the HTML page of `explore`, with the words and their data embedded in it."""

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
    """Each word's neighbours: their row numbers (padded with -1), cosines, and kinds of link (0 for none)."""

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
        explanation: A sentence for the page on what `before` and `final` are.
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
    """Write the explorer as one self-contained HTML file, with the contents packed into it."""
    vectors, counts, detailed = contents.vectors, contents.vectors.vocabulary.counts, contents.is_detailed
    columns = {"Before": contents.before, "After": contents.final} if contents.before else {"Nearest": contents.final}
    stop = stop_words(vectors.tokenizer.language)
    data = {
        "words": vectors.words,
        "isWhole": contents.is_whole,
        "language": vectors.tokenizer.language,
        "counts": None if counts is None else _pack_array(np.minimum(counts, 2**32 - 1)),
        "isDetailed": _pack_array(detailed),
        "isGrammar": _pack_array(np.array([word.lower() in stop or not word[:1].isalpha() for word in vectors.words])),
        "vectors": _pack_array(_scale_to_bytes(vectors.unit_rows(np.flatnonzero(detailed)))),
        "places": _pack_array(contents.places * 65_535),
        "family": _pack_array(contents.family),
        "kinds": contents.kinds,
        "passages": contents.passages,
        "columns": [_column(name, each, detailed, None) for name, each in columns.items()],
        "shortLists": _column("Nearest", contents.final, ~detailed, _SHORT_LIST),
        "explanation": contents.explanation,
    }
    body = Template(html.template("explorer.html")).substitute(title=escape(title))
    html.write_whole_page(path, title, body, _SCRIPTS, data, html.template("explorer.css"))


def _column(title: str, neighbours: Neighbours, chosen: np.ndarray, length: int | None) -> dict[str, Any]:
    """Pack the neighbour lists of the `chosen` words for the page, each cut to `length`.

    Row numbers are counted from 1, so that the padding needs no sign.
    """
    rows, cosines, links = (each[chosen, :length] for each in neighbours)
    packed = {"rows": _pack_array(rows + 1), "cosines": _pack_array(cosines * 100), "links": _pack_array(links)}
    return {"title": title, "length": rows.shape[1], **packed}


def _scale_to_bytes(units: np.ndarray) -> np.ndarray:
    """Reduce wide unit vectors to their principal axes, and scale each vector to the range of a signed byte."""
    if units.shape[1] > _MOST_AXES:
        sample = units[:_WORDS_FOR_AXES]
        # The sample and its Gram matrix have the same axes, and the smaller one is faster to decompose.
        smaller = sample.T @ sample if len(sample) > units.shape[1] else sample
        units = unit_length(units @ np.linalg.svd(smaller, full_matrices=False)[2][:_MOST_AXES].T)
    return np.asarray(127 * units / np.maximum(np.abs(units).max(axis=1, keepdims=True), 1e-12))


def _pack_array(values: np.ndarray) -> tuple[str, str]:
    """Round an array to integers, and return the name of the smallest dtype that fits and the bytes in base64."""
    whole = np.rint(values) if values.dtype.kind == "f" else values
    kind = np.dtype(np.int8) if whole.min(initial=0) < 0 else np.min_scalar_type(int(whole.max(initial=0)))
    return kind.name, base64.b64encode(whole.astype(kind.newbyteorder("<")).tobytes()).decode()
