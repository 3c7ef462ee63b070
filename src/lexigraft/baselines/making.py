"""Choosing and making a baseline over a corpus's vocabulary."""

from typing import get_args

from lexigraft.baselines.liwc import read_liwc
from lexigraft.baselines.settings import BaselineKind, BaselineSettings
from lexigraft.baselines.transformer import DEFAULT_MODEL, token_table
from lexigraft.corpus.store import Corpus
from lexigraft.errors import require, require_choice
from lexigraft.vectors.pretrained import locate_vectors
from lexigraft.vectors.reading import read_vectors
from lexigraft.vectors.table import Vectors


def make_baseline(kind: BaselineKind, corpus: Corpus, settings: BaselineSettings) -> Vectors:
    require_choice("The baseline", kind, get_args(BaselineKind))
    if kind == "hellinger":
        from lexigraft.baselines.hellinger import hellinger_pca

        return hellinger_pca(corpus, settings.dim, settings.window, settings.contexts, settings.seed)
    if kind == "features":
        from lexigraft.baselines.features import feature_vectors

        liwc = read_liwc(settings.liwc, settings.encoding) if settings.liwc else None
        return feature_vectors(
            corpus.words, settings.sources, settings.model or DEFAULT_MODEL, liwc, settings.min_words
        )
    if kind == "transformer":
        return token_table(corpus.words, settings.model or DEFAULT_MODEL, settings.single_token, settings.leading_space)
    require(settings.model, "Name the pretrained vectors with --model.")
    path = locate_vectors(settings.model or "")
    return read_vectors(path, vocabulary=corpus.words, encoding=settings.encoding).crop(corpus.words)
