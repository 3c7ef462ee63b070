"""Adjusting existing vectors by one step."""

from typing import Any

from lexigraft.errors import require_range
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.load import LexiconInput
from lexigraft.specialization.step import StepInputs
from lexigraft.specialization.steps import make_step, step_settings
from lexigraft.vectors.export import check_output, write_vectors
from lexigraft.vectors.formats.writers import Format
from lexigraft.vectors.load import VectorsInput, load_vectors
from lexigraft.vectors.vectors import Vectors


def specialize(
    vectors: VectorsInput,
    out: PathLike | None = None,
    *,
    lexicon: LexiconInput | None = None,
    format: Format | None = None,
    seed: int = 0,
    limit: int | None = None,
    encoding: str | None = None,
    replace_errors: bool = False,
    overwrite: bool = False,
    **options: Any,
) -> Vectors:
    """Adjust existing vectors with a lexicon or a teacher, keeping every key and their order.

    Args:
        vectors: A vector file, run, checkpoint or name. It is never changed.
        out: The file to write.
        lexicon: Names or files of lexicons, which are merged. Default: WordNet, which `graft` takes only in English.
        format: The format of `out`, if its name does not tell.
        seed: The seed of all sampling.
        limit: Load only this many first rows.
        encoding: The encoding of files that are not UTF-8.
        replace_errors: Replace bytes that are not valid in a key.
        overwrite: Replace `out` if it exists.
        options: The `method`, which is `graft` unless another is named, and its settings.
    """

    settings = step_settings({"method": "graft", **options})
    require_range("seed", seed, 0, 2**32)
    if out is not None:
        check_output(out, format, overwrite, source=vectors)
    original = load_vectors(vectors, limit=limit, encoding=encoding, replace_errors=replace_errors)
    step = make_step(settings, StepInputs(original.vocabulary, lexicon, encoding))
    result = step.apply(original, seed)
    if out is not None:
        write_vectors(result, out, format, overwrite)
    return result
