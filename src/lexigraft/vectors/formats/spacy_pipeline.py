"""A spaCy pipeline that holds a tokenizer and the vectors."""

from pathlib import Path

import numpy as np

from lexigraft.vectors.vectors import Vectors

PIPELINE_FILES = frozenset(("config.cfg", "meta.json", "tokenizer", "vocab"))


def write_pipeline(vectors: Vectors, folder: Path) -> None:
    import spacy

    tokenizer = vectors.tokenizer
    try:
        nlp = spacy.blank(tokenizer.language)
    except ImportError:  # spaCy lacks the language, or its segmenter.
        nlp = spacy.blank("xx")
    if hasattr(nlp.tokenizer, "infix_finditer") and tokenizer.splitter != "spacy":
        # Otherwise x-ray would be three tokens, and never meet its vector.
        infixes = [rule for rule in nlp.Defaults.infixes if "-|–" not in rule]
        nlp.tokenizer.infix_finditer = spacy.util.compile_infix_regex(infixes).finditer
    for word in vectors.words:
        nlp.vocab.strings.add(word)
    nlp.vocab.vectors = spacy.vectors.Vectors(
        strings=nlp.vocab.strings,
        data=np.ascontiguousarray(vectors.rows(slice(None))),
        keys=vectors.words,
    )
    # spaCy does not save which attribute its keys are of, so other cases get keys of their own.
    for row, word in enumerate(vectors.words if tokenizer.lowercase else ()):
        for cased in (word.capitalize(), word.upper()):
            if cased not in vectors and nlp.vocab.strings.add(cased) not in nlp.vocab.vectors:
                nlp.vocab.vectors.add(cased, row=row)
    nlp.to_disk(folder)
