"""A replacement for gensim's callback class."""

from typing import Any


class CallbackAny2Vec:
    """The base class for training callbacks. Override any of its methods. gensim's own class works too."""

    def on_train_begin(self, model: Any) -> None:
        """Override this to act once before the first epoch."""

    def on_epoch_begin(self, model: Any) -> None:
        """Override this to act before each epoch."""

    def on_epoch_end(self, model: Any) -> None:
        """Override this to act after each epoch, when `model` holds the vectors trained so far."""

    def on_train_end(self, model: Any) -> None:
        """Override this to act once after the last epoch, and after any lexicon has been grafted."""
