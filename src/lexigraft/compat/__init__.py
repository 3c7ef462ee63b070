"""Stand-ins for gensim's Word2Vec and FastText, and a transformer for scikit-learn."""

from typing import TYPE_CHECKING, Any

from lexigraft.compat.fasttext import FastText, load_facebook_vectors, save_facebook_model
from lexigraft.compat.keyed_vectors import KeyedVectors
from lexigraft.compat.sentences import LineSentence
from lexigraft.compat.word2vec import CallbackAny2Vec, Word2Vec

if TYPE_CHECKING:
    from lexigraft.compat.text_vectorizer import TextVectorizer

__all__ = [
    "CallbackAny2Vec",
    "FastText",
    "KeyedVectors",
    "LineSentence",
    "TextVectorizer",
    "Word2Vec",
    "load_facebook_vectors",
    "save_facebook_model",
]


def __getattr__(name: str) -> Any:
    """scikit-learn takes a second to import, which gensim's users should not wait for."""
    if name != "TextVectorizer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from lexigraft.compat.text_vectorizer import TextVectorizer

    return TextVectorizer
