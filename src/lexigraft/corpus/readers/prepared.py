"""A prepared corpus as the input of another."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.passages import Document, Sentence, in_pieces


def read_prepared(corpus: Corpus) -> Iterator[Document]:
    """Its sentences with their terms apart, in their documents and with their text as it was written."""
    sentences = corpus.annotated_sentences(terms_apart=True)
    if corpus.facts.documents is None:
        yield from in_pieces("", sentences)
        return
    lists: dict[str, Any] = {name: [] for name in ("tags", "heads", "relations", "pauses") if name in corpus.columns}
    for passage in corpus.documents.passages():
        own = list(islice(sentences, len(passage.sentences))) or [Sentence([], **lists)]
        for place, sentence in enumerate(own):
            sentence.written = "" if place else passage.text
        yield Document(passage.id or "", own, passage.columns, goes_on=passage.id is None)
