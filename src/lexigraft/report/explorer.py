"""The page that `explore` writes: its templates, with the words and numbers packed in."""

import base64
import hashlib
import json
from html import escape
from pathlib import Path
from string import Template
from typing import NamedTuple

import numpy as np

from lexigraft.io.atomic import write_text
from lexigraft.vectors.vectors import Vectors, unit_length

_TEMPLATES = Path(__file__).parent / "templates"
# Only analogies need the vectors. A byte for each of this many axes keeps 30,000 words small enough to mail.
_MOST_AXES = 240


class Neighbours(NamedTuple):
    """For each word, a row of its neighbours, their cosines, and whether a lexicon links them with it."""

    title: str
    rows: np.ndarray
    cosines: np.ndarray
    linked: np.ndarray


def write_explorer(
    path: Path,
    title: str,
    vectors: Vectors,
    total: int,
    places: np.ndarray,
    columns: list[Neighbours],
    families: list[str],
) -> None:
    """Words with one name in `families` are forms of each other."""
    data = {
        "words": vectors.words,
        "total": total,
        "language": vectors.tokenizer.language,
        "vectors": _packed(_small(vectors.unit_rows(slice(None))), "i1"),
        "families": _packed(np.unique(families, return_inverse=True)[1], "<u2"),
        "places": _packed(places * 65_535, "<u2"),
        "columns": [
            {
                "title": each.title,
                "rows": _packed(each.rows, "<u2"),
                "cosines": _packed(each.cosines * 100, "i1"),
                "linked": _packed(np.packbits(each.linked, bitorder="little"), "u1"),
            }
            for each in columns
        ],
    }
    script = "".join(_template(name) for name in ("explorer_data.js", "explorer_map.js", "explorer_page.js"))
    page = Template(_template("explorer.html")).substitute(
        title=escape(title),
        style=_template("explorer.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # No word can then end the element that holds it.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
    write_text(path, page)


def _template(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")


def _small(units: np.ndarray) -> np.ndarray:
    if units.shape[1] > _MOST_AXES:
        axes = np.linalg.svd(units[:5000], full_matrices=False)[2][:_MOST_AXES]
        units = unit_length(units @ axes.T)
    return np.asarray(127 * units / np.maximum(np.abs(units).max(axis=1, keepdims=True), 1e-12))


def _packed(values: np.ndarray, dtype: str) -> str:
    return base64.b64encode(np.rint(values).astype(dtype).tobytes()).decode()
