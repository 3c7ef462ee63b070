"""Stand-ins for gensim's Word2Vec and FastText, and a transformer for scikit-learn."""

from lexigraft.compat.fasttext import FastText, load_facebook_vectors, save_facebook_model
from lexigraft.compat.keyed_vectors import KeyedVectors
from lexigraft.compat.sentences import LineSentence
from lexigraft.compat.text_vectorizer import TextVectorizer
from lexigraft.compat.word2vec import CallbackAny2Vec, Word2Vec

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
