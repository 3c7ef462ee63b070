"""spaCy's tokenizers: for scripts without spaces, and for corpora that ask for spaCy's rules."""

import re
from functools import cache
from typing import Any

from lexigraft.errors import LexigraftError
from lexigraft.libraries import explain_missing_libraries

SEGMENTED = {"zh": "jieba", "ja": "sudachipy sudachidict_core", "th": "pythainlp"}
"""Each language that needs a segmenter, and the packages that hold it."""

# Sudachi refuses more than 49,149 bytes.
_PIECE = re.compile(r".{1,12000}$|.{1,12000}[。！？\s]|.{1,12000}", re.DOTALL)
# spaCy takes marks off a chunk one by one, in time that grows with the square of their number.
_MANY_MARKS = re.compile(r"[^\w\s]{40}(?=[^\w\s])")


def segment(text: str, language: str) -> list[str]:
    """Split text into words with spaCy's segmenter for the language, dropping white space."""
    return [token.text for doc in spacy_documents(text, language, True) for token in doc if not token.is_space]


def spacy_documents(text: str, language: str, whole_words: bool) -> list[Any]:
    """Tokenise text and mark its sentences with spaCy, and return a list of `Doc`s.

    There is one `Doc`, unless long Japanese text has to be split. Without `whole_words`, Chinese is split into
    characters.
    """
    text = _MANY_MARKS.sub(r"\g<0> ", " ".join(text.split()))
    return list(map(_load_pipeline(language, whole_words), _PIECE.findall(text) if language == "ja" else [text]))


def blank_pipeline(language: str, whole_words: bool) -> Any:
    """Create a spaCy pipeline that has only a tokeniser. With `whole_words`, Chinese is segmented by jieba."""
    import spacy

    config = {"nlp": {"tokenizer": {"segmenter": "jieba"}}} if language == "zh" and whole_words else {}
    return spacy.blank(language, config=config)


@cache
def _load_pipeline(language: str, whole_words: bool) -> Any:
    """Build and cache a spaCy tokeniser and sentence splitter, or raise an error that says what to install."""
    with explain_missing_libraries(f"Splitting text in the language {language} into words"):
        import spacy  # noqa: F401 (Without it, the advice below would be wrong.)

    try:
        nlp = blank_pipeline(language, whole_words)
    except ImportError as error:
        if language in SEGMENTED:
            raise LexigraftError(
                f"Splitting text in the language {language} into words needs a segmenter. Run: pip install "
                f"{SEGMENTED[language]}. If the text already has spaces between its words, give --tokenizer whitespace."
            ) from None
        raise LexigraftError(
            f"spaCy cannot tokenise the language {language!r} here. Use a code such as en or de, or xx for "
            f"any language written with spaces. spaCy says: {error}"
        ) from None
    nlp.add_pipe("sentencizer")
    nlp.max_length = 1 << 30  # The limit guards the parser's memory, and this pipeline has no parser.
    if hasattr(nlp.tokenizer, "max_cache_size"):
        nlp.tokenizer.max_cache_size = 1_000_000
    return nlp
