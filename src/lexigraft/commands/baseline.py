"""`lexigraft baseline`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexigraft.baselines.settings import BaselineKind
    from lexigraft.corpus.inputs import CorpusInput
    from lexigraft.corpus.store import Corpus
    from lexigraft.files.sources import PathLike
    from lexigraft.vectors.table import Vectors
    from lexigraft.vectors.writing import Format


def baseline(
    kind: BaselineKind,
    corpus: CorpusInput | Corpus,
    out: PathLike | None = None,
    *,
    format: Format | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Vectors:
    """Make vectors to compare with, over a corpus's vocabulary.

    Args:
        kind: Engineered features, Hellinger PCA, a transformer's token table, or cropped pretrained vectors.
        corpus: A prepared corpus, or anything that `prepare` takes.
        out: The file to write. Only .npz keeps feature vectors sparse, with their features' names.
        format: The format of `out`, if its name does not tell.
        overwrite: Replace `out` if it exists.
        options: Fields of `BaselineSettings`, such as `model`.
    """
    from lexigraft.baselines.making import make_baseline
    from lexigraft.baselines.settings import BaselineSettings
    from lexigraft.corpus.preparing import open_corpus
    from lexigraft.corpus.settings import CorpusSettings
    from lexigraft.options import build
    from lexigraft.vectors.writing import check_output, write_vectors

    settings = build(BaselineSettings, options)
    if out is not None:
        check_output(out, format, overwrite, source=settings.model)
    vectors = make_baseline(kind, open_corpus(corpus, CorpusSettings()), settings)
    if out is not None:
        write_vectors(vectors, out, format, overwrite)
    return vectors
