"""The `baseline` command, which builds comparison vectors for a corpus's vocabulary."""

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
    """Build baseline vectors for a corpus's vocabulary, to compare with trained ones.

    Args:
        kind: Engineered features, Hellinger PCA, a transformer's token table, or cropped pretrained vectors.
        corpus: A prepared corpus, or anything that `prepare` takes.
        out: The file to write. Only .npz keeps feature vectors sparse, with their features' names.
        format: The format of `out`, if its file extension does not show it.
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
    """Build the baseline of the given `kind` for the corpus's vocabulary, without writing a file."""
    require_choice("The baseline", kind, BASELINES)
    return BASELINES[kind](corpus, settings)


def _feature_baseline(corpus: Corpus, settings: BaselineSettings) -> Vectors:
    """Build the sparse feature baseline, with LIWC's categories if the settings name a dictionary."""
    liwc = read_liwc(settings.liwc, settings.encoding) if settings.liwc else None
    return feature_vectors(corpus.words, settings.sources, settings.model or DEFAULT_MODEL, liwc, settings.min_words)


def _hellinger_baseline(corpus: Corpus, settings: BaselineSettings) -> Vectors:
    """Build the Hellinger PCA baseline from the corpus's co-occurrence counts."""
    from lexigraft.baselines.hellinger import hellinger_pca

    return hellinger_pca(corpus, settings.dim, settings.window, settings.contexts, settings.seed)


def _transformer_baseline(corpus: Corpus, settings: BaselineSettings) -> Vectors:
    """Build the baseline that takes each word's vector from a transformer's input embeddings."""
    return token_table(corpus.words, settings.model or DEFAULT_MODEL, settings.single_token, settings.leading_space)


def _pretrained_baseline(corpus: Corpus, settings: BaselineSettings) -> Vectors:
    """Load the pretrained vectors that `settings.model` names, keeping only the corpus's words."""
    require(settings.model, "Name the pretrained vectors with --model.")
    return load_vectors(settings.model or "", vocabulary=corpus.words, encoding=settings.encoding).crop(corpus.words)


BASELINES = {
    "features": _feature_baseline,
    "hellinger": _hellinger_baseline,
    "transformer": _transformer_baseline,
    "pretrained": _pretrained_baseline,
}
