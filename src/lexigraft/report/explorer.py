"""The page that `explore` writes: its templates, with the words and numbers packed in."""

import base64
from html import escape
from pathlib import Path
from string import Template
from typing import NamedTuple

import numpy as np

from lexigraft.report import html
from lexigraft.vectors.vectors import Vectors, unit_length

# Only analogies need the vectors. A byte for each of this many axes keeps 30,000 words small enough to mail.
_MOST_AXES = 240
_SCRIPTS = ("explorer_data.js", "explorer_finding.js", "explorer_map.js", "explorer_page.js")


class Neighbours(NamedTuple):
    """For each detailed word, its neighbours' rows, their cosines, and each one's kind of link, or 0. -1 pads rows."""

    title: str
    meaning: str
    rows: np.ndarray
    cosines: np.ndarray
    links: np.ndarray


class Contents(NamedTuple):
    """The page names every word of `vectors`, and has lists for the rows that are `detailed`.

    `forms` has the rows of each of those words' own forms, `passages` a sentence and its document, if any, and
    `kinds` the name of each kind of link from 1 on. `is_whole` says that the vectors have no further words.
    """

    vectors: Vectors
    is_whole: bool
    detailed: np.ndarray
    places: np.ndarray
    columns: list[Neighbours]
    forms: list[list[int]]
    kinds: list[str]
    passages: list[tuple[str, str] | None]


def write_explorer(path: Path, title: str, contents: Contents) -> None:
    vectors, counts = contents.vectors, contents.vectors.vocabulary.counts
    data = {
        "words": vectors.words,
        "isWhole": contents.is_whole,
        "language": vectors.tokenizer.language,
        "counts": None if counts is None else _packed(np.minimum(counts, 2**32 - 1), "<u4"),
        "detailed": _packed(contents.detailed, "<i4"),
        "vectors": _packed(_small(vectors.unit_rows(contents.detailed)), "i1"),
        "places": _packed(contents.places * 65_535, "<u2"),
        "forms": contents.forms,
        "kinds": contents.kinds,
        "passages": contents.passages,
        "columns": [
            {
                "title": each.title,
                "meaning": each.meaning,
                "rows": _packed(each.rows, "<i4"),
                "cosines": _packed(each.cosines * 100, "i1"),
                "links": _packed(each.links, "u1"),
            }
            for each in contents.columns
        ],
    }
    body = Template(html.template("explorer.html")).substitute(title=escape(title))
    html.write_whole_page(path, title, body, _SCRIPTS, data, html.template("explorer.css"))


def _small(units: np.ndarray) -> np.ndarray:
    if units.shape[1] > _MOST_AXES:
        axes = np.linalg.svd(units[:5000], full_matrices=False)[2][:_MOST_AXES]
        units = unit_length(units @ axes.T)
    return np.asarray(127 * units / np.maximum(np.abs(units).max(axis=1, keepdims=True), 1e-12))


def _packed(values: np.ndarray, dtype: str) -> str:
    return base64.b64encode(np.rint(values).astype(dtype).tobytes()).decode()
