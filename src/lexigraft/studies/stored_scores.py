"""Scores kept on disk with their evidence, so that a study never computes one twice."""

from pathlib import Path
from typing import Any

import numpy as np

from lexigraft.io.upgrades import SCORES
from lexigraft.scores.kinds import kind_of
from lexigraft.scores.row import Evidence, Row


def save_scores(path: Path, key: str, rows: list[Row]) -> None:
    """`key` stands for everything that the scores depend on."""
    stored = [
        {**row.as_dict(), "evidence": row.evidence and [each.tolist() for each in row.evidence[:3]]} for row in rows
    ]
    SCORES.write(path, {"key": key, "rows": stored})


def load_scores(path: Path, key: str) -> list[Row] | None:
    content = SCORES.read(path) if path.is_file() else {}
    return [_row(**each) for each in content["rows"]] if content.get("key") == key else None


def _row(evidence: list[list[float]] | None, **fields: Any) -> Row:
    if evidence is None:
        return Row(**fields)
    items, values, gold = map(np.array, evidence)
    return Row(**fields, evidence=Evidence(items, values, gold, kind_of(fields["task"]).statistic_of(fields["metric"])))
