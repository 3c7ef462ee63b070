"""A scikit-learn transformer that turns texts into vectors."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from lexigraft.corpus.prepare import CorpusEvidence, open_corpus
from lexigraft.corpus.readers.records import is_missing
from lexigraft.errors import require
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.knowledge import LexiconInput
from lexigraft.libraries import require_full_install
from lexigraft.runs.lexicons import knowledge_of, open_lexicons
from lexigraft.runs.recipe import flatten, load_recipe
from lexigraft.runs.run import VectorsInput, apply_steps, load_vectors
from lexigraft.training.idle_options import check_lexicons_used


class TextVectorizer(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer that turns each text into a vector, with `Vectors.encode`.

    `fit` trains word vectors on the texts, unless `vectors` are given.

    Args:
        vectors: Vectors, `KeyedVectors`, a file or a run. The other arguments are then not allowed.
        config: The recipe to train by.
        dim: The number of dimensions.
        epochs: Passes over the texts. Default: the recipe's.
        min_count: Words that occur less often get vectors guessed from their spelling.
        lexicon: Lexicons, or their names or files. Default: the recipe's.
        options: Further changes to the recipe, such as `{"corpus.language": "de"}`.
        random_state: The seed. With one, fitting twice gives the same vectors.
    """

    def __init__(
        self,
        vectors: VectorsInput | None = None,
        *,
        config: PathLike | None = None,
        dim: int = 100,
        epochs: int | None = None,
        min_count: int = 2,
        lexicon: LexiconInput | None = None,
        options: Mapping[str, Any] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.vectors, self.config, self.dim, self.epochs = vectors, config, dim, epochs
        self.min_count, self.lexicon, self.options, self.random_state = min_count, lexicon, options, random_state

    def fit(self, X: Iterable[Any], y: Any = None) -> "TextVectorizer":
        """Train word vectors on the texts `X`, or load the given `vectors`, and return self. `y` is ignored."""
        if self.vectors is None:
            self.vectors_ = self._train_vectors(_as_texts(X))
            return self
        defaults = TextVectorizer(self.vectors).get_params(deep=False)
        idle = [name for name, value in defaults.items() if name != "vectors" and getattr(self, name) != value]
        require(not idle, f"{', '.join(idle)} would have no effect, since vectors are given and none are trained.")
        self.vectors_ = load_vectors(self.vectors)
        return self

    def transform(self, X: Iterable[Any]) -> np.ndarray:
        """Return a matrix with one vector for each text. A missing or empty text gives zeros."""
        check_is_fitted(self)
        return self.vectors_.encode(_as_texts(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the output columns: `textvectorizer0`, `textvectorizer1` and so on."""
        check_is_fitted(self)
        return np.array([f"textvectorizer{column}" for column in range(self.vectors_.dim)], object)

    def __sklearn_tags__(self) -> Any:
        """Tell scikit-learn that the input is strings, and not a two-dimensional array."""
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _train_vectors(self, texts: list[str]) -> Any:
        """Train word vectors on `texts` by the recipe and this object's options, and return them after its steps."""
        require_full_install("Training in TextVectorizer")
        from lexigraft.training.fit import fit

        named = {
            "model.dim": self.dim,
            "trainer.max_epochs": self.epochs,
            "corpus.min_count": self.min_count,
            "seed": self.random_state,
            "deterministic": self.random_state is not None,
        }
        options = {name: value for name, value in named.items() if value is not None} | flatten(self.options or {})
        recipe = load_recipe(self.config, {"corpus.validation": 0, **options})
        text = CorpusEvidence(iter(texts), recipe.corpus)
        knowledge = knowledge_of(recipe, text).with_lexicons(self.lexicon)
        lexicons = open_lexicons(recipe, knowledge)
        check_lexicons_used(recipe, knowledge, options, strict=True)
        fitted = fit(
            open_corpus(text.given, text.settings, lexicons if recipe.data.join_terms else []), recipe, knowledge
        )
        return apply_steps(fitted.model.vectors(), recipe, fitted.steps)


def _as_texts(given: Iterable[Any]) -> list[str]:
    """Convert strings, token lists or a one-column table to a list of strings. Missing values become empty."""
    if isinstance(given, str):
        raise ValueError("Expected several texts, not one string.")
    if getattr(given, "ndim", 1) == 2:
        given = np.asarray(given)
        require(given.shape[1] == 1, f"Expected one column of texts, not {given.shape[1]}.")
        given = given[:, 0]
    return ["" if is_missing(text) else text if isinstance(text, str) else _join_tokens(text) for text in given]


def _join_tokens(tokens: Any) -> str:
    """Join a list of tokens with spaces. Raise `LexigraftError` if it is not a list, tuple or array."""
    require(isinstance(tokens, list | tuple | np.ndarray), f"Expected a text or its tokens, not {tokens!r:.40}.")
    return " ".join(map(str, tokens))
