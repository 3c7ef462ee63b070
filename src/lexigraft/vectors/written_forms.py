"""How a run's words are written in its text, for tools that look a word up as it is typed."""

import os
from pathlib import Path

from lexigraft.corpus.corpus import Corpus, is_corpus
from lexigraft.io.run_folder import RunFolder
from lexigraft.vectors.vectors import Vectors


def written_forms(vectors: Vectors, source: object) -> dict[str, int]:
    """The row of each form, such as `mRNA`, that is no key itself. Empty unless `source` is a run with its corpus."""
    identity = RunFolder.holding(source).identity() if isinstance(source, str | os.PathLike) else {}
    path = identity.get("text", {}).get("corpus")
    if not (path and is_corpus(Path(path))) or (corpus := Corpus(path)).facts.documents is None:
        return {}
    chunks: set[str] = set()
    for passage in corpus.documents.passages():
        chunks.update(passage.text.split())
    tokenizer = vectors.tokenizer
    tokens = sorted({token for chunk in chunks for token in tokenizer.tokens(chunk) if token not in vectors})
    rows = {token: vectors.vocabulary.exact(tokenizer.normalize(token) or "") for token in tokens}
    return {token: row for token, row in rows.items() if row is not None}
