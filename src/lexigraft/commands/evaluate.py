"""`lexigraft evaluate`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexigraft.evaluation.rows import Row
    from lexigraft.files.sources import PathLike
    from lexigraft.training.loading import VectorsInput


def evaluate(
    vectors: VectorsInput | Sequence[VectorsInput] | Mapping[str, VectorsInput],
    *,
    corpus: PathLike | None = None,
    part: str | None = None,
    own_vocabulary: bool = False,
    limit: int | None = None,
    replace_errors: bool = False,
    report: PathLike | None = None,
    overwrite: bool = False,
    **options: Any,
) -> list[Row]:
    """Score any word vectors, and compare them with the first.

    It runs the tasks whose data you give or, if you give none, every task whose data is present.

    Args:
        vectors: Vector files, runs, checkpoints or names. In Python, a mapping also names them.
        corpus: The corpus from which contextual word pairs are drawn.
        part: Score only the dimensions START:STOP, or the `first` or the `rest` of a run's partition.
        own_vocabulary: Score each set on all its words, and not only on those that all sets share.
        limit: Load only this many first rows of each file.
        replace_errors: Replace bytes that are not valid in a key.
        report: An HTML page to write.
        overwrite: Replace that page if it exists.
        options: Fields of `EvaluationSettings`, such as `similarity` and `documents`.
    """
    from lexigraft.evaluation.settings import EvaluationSettings
    from lexigraft.files.atomic import check_writable
    from lexigraft.options import build
    from lexigraft.studies.comparing import compare, named, write_comparison
    from lexigraft.training.loading import load_vectors

    settings, sources = build(EvaluationSettings, options), named(vectors)
    page = check_writable(report, overwrite) if report else None
    sets = {
        name: load_vectors(source, limit=limit, encoding=settings.encoding, replace_errors=replace_errors)
        for name, source in sources.items()
    }
    sets = {name: each._named_part(part) for name, each in sets.items()} if part else sets
    rows = compare(sets, settings, corpus, own_vocabulary)
    if page:
        write_comparison(page, rows, sets, sources, settings)
    return rows
