"""`lexigraft prepare`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexigraft.corpus.inputs import CorpusInput
    from lexigraft.corpus.store import Corpus
    from lexigraft.files.sources import PathLike


def prepare(inputs: CorpusInput, out: PathLike | None = None, *, overwrite: bool = False, **options: Any) -> Corpus:
    """Tokenise text once, into a corpus that every model can use.

    Args:
        inputs: Files, folders, archives or `hf:NAME[:CONFIG[:SPLIT]]`. In Python, also an iterator of texts
            or any iterable of token lists.
        out: The corpus's folder. Default: one in the cache.
        overwrite: Replace a corpus that is already there.
        options: Fields of `CorpusSettings`.
    """
    from lexigraft.corpus.preparing import prepare_corpus
    from lexigraft.corpus.settings import CorpusSettings
    from lexigraft.options import build

    return prepare_corpus(inputs, out, build(CorpusSettings, options), overwrite)
