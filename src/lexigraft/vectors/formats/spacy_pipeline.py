"""Export to a spaCy pipeline that holds a tokenizer and the vectors."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from lexigraft.text.segmenters import blank_pipeline
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.vectors.vectors import Vectors

_VOCAB_FILES = ("key2row", "lookups.bin", "strings.json", "vectors", "vectors.cfg")
PIPELINE_FILES = frozenset(
    ("config.cfg", "meta.json", "tokenizer", "vocab", *(f"vocab/{name}" for name in _VOCAB_FILES))
)


def write_pipeline(vectors: Vectors, folder: Path) -> None:
    """Write a blank spaCy pipeline with the vectors to `folder`. Other spellings of a key share its row."""
    import spacy

    tokenizer = vectors.tokenizer
    try:
        nlp = blank_pipeline(tokenizer.language, whole_words=tokenizer.word_rules > 1)
    except ImportError:  # spaCy lacks the language, or its segmenter.
        nlp = spacy.blank("xx")
    if hasattr(nlp.tokenizer, "infix_finditer") and tokenizer.splitter != "spacy":
        _keep_whole(nlp, vectors.words)
    forms = {
        form: row
        for row, word in enumerate(vectors.words)
        for form in _other_spellings(word, tokenizer)
        if form not in vectors
    }
    table = spacy.vectors.Vectors(strings=nlp.vocab.strings, data=np.ascontiguousarray(vectors.rows(slice(None))))
    # `most_similar` names a row by its last key.
    for key, row in (*forms.items(), *zip(vectors.words, range(len(vectors)))):
        table.add(nlp.vocab.strings.add(key), row=row)
    nlp.vocab.vectors = table
    nlp.to_disk(folder)
    if tokenizer.lowercase:  # spaCy reads which attribute the keys are of, but does not write it.
        settings = folder / "vocab" / "vectors.cfg"
        settings.write_text(json.dumps(json.loads(settings.read_text()) | {"attr": int(spacy.attrs.LOWER)}))


def _keep_whole(nlp: Any, words: list[str]) -> None:
    """Change spaCy's tokenizer so that it keeps keys such as x-ray or cd4+, and multi-word terms, as one token."""
    import spacy

    infixes = [rule for rule in nlp.Defaults.infixes if "-|–" not in rule]
    nlp.tokenizer.infix_finditer = spacy.util.compile_infix_regex(infixes).finditer
    if cut := [word for word in words if not word.isalpha() and len(nlp.tokenizer(word)) > 1]:
        usual = (
            [f"(?:{nlp.tokenizer.token_match.__self__.pattern.removeprefix('(?iu)')})"]
            if nlp.tokenizer.token_match
            else []
        )
        nlp.tokenizer.token_match = re.compile(
            "(?i)" + "|".join([f"(?:{'|'.join(map(re.escape, cut))})$", *usual])
        ).match
    terms = [" ".join(word.split("_")) for word in words if re.fullmatch(r"[^_\s]+(_[^_\s]+)+", word)]
    cased = {form for term in terms for form in (term, term.capitalize(), term.title())}
    nlp.tokenizer.rules = {
        **(nlp.tokenizer.rules or {}),
        **{form: [{spacy.attrs.ORTH: form}] for form in sorted(cased)},
    }


def _other_spellings(word: str, tokenizer: Tokenizer) -> set[str]:
    """Return the other spellings under which spaCy may look a key up: with spaces, curly apostrophes or Turkish i."""
    forms = {word, word.replace("_", " "), word.replace("'", "’")}
    if tokenizer.lowercase and tokenizer.lower("I") != "i":  # Python lowers the Turkish I and İ in its own way.
        as_capital = str.maketrans({"ı": "i", "i": "İ".lower()})
        forms |= {word.translate(as_capital), word[:1].translate(as_capital) + word[1:]}
    return forms - {word}
