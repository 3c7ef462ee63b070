"""Stand-ins for gensim's Word2Vec and FastText, and a transformer for scikit-learn."""

from typing import TYPE_CHECKING, Any

from lexigraft.compat.callbacks import CallbackAny2Vec
from lexigraft.compat.fasttext import FastText, load_facebook_model, load_facebook_vectors, save_facebook_model
from lexigraft.compat.keyedvectors import KeyedVectors
from lexigraft.compat.sentences import LineSentence, PathLineSentences, Text8Corpus
from lexigraft.compat.word2vec import Word2Vec

if TYPE_CHECKING:
    from lexigraft.compat.text_vectorizer import TextVectorizer

__all__ = [
    "CallbackAny2Vec",
    "FastText",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Text8Corpus",
    "TextVectorizer",
    "Word2Vec",
    "load_facebook_model",
    "load_facebook_vectors",
    "save_facebook_model",
]


def __getattr__(name: str) -> Any:
    """scikit-learn takes a second to import, which gensim's users should not wait for."""
    if name != "TextVectorizer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from lexigraft.compat.text_vectorizer import TextVectorizer

    return TextVectorizer
