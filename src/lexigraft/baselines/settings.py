"""The options of the baselines."""

from dataclasses import dataclass, field
from typing import Literal

from lexigraft.errors import require_range
from lexigraft.options import MODELS

BaselineKind = Literal["features", "hellinger", "transformer", "pretrained"]
FeatureSource = Literal["wordpiece", "wordnet", "framenet"]


@dataclass(frozen=True, kw_only=True)
class BaselineSettings:
    """The settings for building a baseline.

    Args:
        model: transformer and features: a Hugging Face model's name or folder. Default: BERT base, uncased.
            pretrained: a vector file, or a name such as `glove-wiki-gigaword-300`.
        single_token: transformer: keep only the words that are one token, and do not average pieces.
        leading_space: transformer: tokenise each word with a space before it, as in a sentence.
            Ramírez Echavarría (2022) does not.
        sources: features: the resources that features are taken from.
        liwc: features: your own LIWC dictionary, a .dic file.
        min_words: features: drop any feature that fewer than this many words have.
        encoding: The encoding of a LIWC dictionary or pretrained file that is not UTF-8.
        dim: hellinger: the number of components. Default: 200.
        window: hellinger: the greatest distance, in tokens, between a word and its context.
        contexts: hellinger: how many of the most frequent words serve as contexts.
        seed: hellinger: the random seed of the PCA solver.
    """

    model: str | None = field(default=None, metadata=MODELS)
    single_token: bool = False
    leading_space: bool = True
    sources: list[FeatureSource] = field(default_factory=lambda: ["wordpiece", "wordnet", "framenet"])
    liwc: str | None = field(default=None, metadata=MODELS)
    min_words: int = 5
    encoding: str | None = None
    dim: int | None = None
    window: int = 5
    contexts: int = 10_000
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("min_words", "window", "contexts"):
            require_range(name, getattr(self, name), 1)
        require_range("dim", 1 if self.dim is None else self.dim, 1)
        require_range("seed", self.seed, 0, 2**32)
