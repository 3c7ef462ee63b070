"""Making a baseline over a corpus's vocabulary."""

from typing import Any

from lexigraft.baselines.features import feature_vectors
from lexigraft.baselines.liwc import read_liwc
from lexigraft.baselines.settings import BaselineKind, BaselineSettings
from lexigraft.baselines.transformer import DEFAULT_MODEL, token_table
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.prepare import open_without_options
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import require, require_choice
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.options import build
from lexigraft.runs.run import load_vectors
from lexigraft.vectors.formats.writers import Format
from lexigraft.vectors.vectors import Vectors
from lexigraft.vectors.writing import check_output, write_vectors


@guarding_inputs()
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

    settings = build(BaselineSettings, options)
    if out is not None:
        check_output(out, format, overwrite)
    vectors = make_baseline(kind, open_without_options(corpus, CorpusSettings()), settings)
    if out is not None:
        write_vectors(vectors, out, format, overwrite)
    return vectors


def make_baseline(kind: BaselineKind, corpus: Corpus, settings: BaselineSettings) -> Vectors:
    require_choice("The baseline", kind, BASELINES)
    return BASELINES[kind](corpus, settings)


def _features(corpus: Corpus, settings: BaselineSettings) -> Vectors:
    liwc = read_liwc(settings.liwc, settings.encoding) if settings.liwc else None
    return feature_vectors(corpus.words, settings.sources, settings.model or DEFAULT_MODEL, liwc, settings.min_words)


def _hellinger(corpus: Corpus, settings: BaselineSettings) -> Vectors:
    from lexigraft.baselines.hellinger import hellinger_pca

    return hellinger_pca(corpus, settings.dim, settings.window, settings.contexts, settings.seed)


def _transformer(corpus: Corpus, settings: BaselineSettings) -> Vectors:
    return token_table(corpus.words, settings.model or DEFAULT_MODEL, settings.single_token, settings.leading_space)


def _pretrained(corpus: Corpus, settings: BaselineSettings) -> Vectors:
    require(settings.model, "Name the pretrained vectors with --model.")
    return load_vectors(settings.model or "", vocabulary=corpus.words, encoding=settings.encoding).crop(corpus.words)


BASELINES = {"features": _features, "hellinger": _hellinger, "transformer": _transformer, "pretrained": _pretrained}
