"""Drop-in replacements for gensim's word vectors and phrases, and a transformer for scikit-learn.

This package stands for both `gensim` and `gensim.models`, so a script may replace either name with `lexigraft.compat`.
"""

import sys
from importlib import metadata
from typing import TYPE_CHECKING, Any

from lexigraft.compat import callbacks, fasttext, keyedvectors, matutils, phrases, utils, word2vec
from lexigraft.compat.callbacks import CallbackAny2Vec
from lexigraft.compat.fasttext import FastText, load_facebook_model, load_facebook_vectors, save_facebook_model
from lexigraft.compat.keyedvectors import KeyedVectors
from lexigraft.compat.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases
from lexigraft.compat.refusals import refuse_name, refusing_modules
from lexigraft.compat.sentences import LineSentence, PathLineSentences, Text8Corpus
from lexigraft.compat.utils import simple_preprocess
from lexigraft.compat.word2vec import Word2Vec
from lexigraft.libraries import IS_CORE, explain_missing_libraries

if TYPE_CHECKING:
    from lexigraft.compat.text_vectorizer import TextVectorizer

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "CallbackAny2Vec",
    "FastText",
    "FrozenPhrases",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Phraser",
    "Phrases",
    "Text8Corpus",
    "Word2Vec",
    "load_facebook_model",
    "load_facebook_vectors",
    "matutils",
    "save_facebook_model",
    "simple_preprocess",
    "utils",
]
if not IS_CORE:  # lexigraft-core lacks scikit-learn, so `import *` would fail there.
    __all__ += ["TextVectorizer"]
__version__ = "4.4.0"
"""The gensim release that this package imitates. Scripts choose between gensim's interfaces by this number."""

models = sys.modules[__name__]


def version(distribution_name: str) -> str:
    """Return a package's version like `importlib.metadata.version`, but for gensim the release that we imitate."""
    return __version__ if distribution_name == "gensim" else metadata.version(distribution_name)


def __getattr__(name: str) -> Any:
    """Import `TextVectorizer` on first use, and raise an error for any other missing name.

    Importing scikit-learn takes a second, which scripts that only replace gensim should not have to wait.
    """
    if name != "TextVectorizer":
        refuse_name(__name__, name)
    with explain_missing_libraries(name):
        from lexigraft.compat.text_vectorizer import TextVectorizer

    return TextVectorizer


def _add_gensims_module_names() -> None:
    """Register aliases in `sys.modules`, so that imports such as `lexigraft.compat.models.phrases` work.

    gensim's modules for documents and topics get placeholders, which raise a helpful error.
    """
    own = {each.__name__.rpartition(".")[2]: each for each in (callbacks, fasttext, keyedvectors, phrases, word2vec)}
    sys.modules[f"{__name__}.models"] = models
    for name, module in (own | refusing_modules()).items():
        sys.modules[f"{__name__}.{name}"] = sys.modules[f"{__name__}.models.{name}"] = module


_add_gensims_module_names()
