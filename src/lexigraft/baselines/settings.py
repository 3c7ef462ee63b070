"""The options of the baselines."""

from dataclasses import dataclass, field
from typing import Literal

from lexigraft.errors import require_range
from lexigraft.options import MODELS

BaselineKind = Literal["features", "hellinger", "transformer", "pretrained"]
FeatureSource = Literal["wordpiece", "wordnet", "framenet"]


@dataclass(frozen=True, kw_only=True)
class BaselineSettings:
    """How a baseline is made.

    Args:
        model: transformer and features: a Hugging Face model's name or folder. Default: BERT base, uncased.
            pretrained: a vector file, or a name such as `glove-wiki-gigaword-300`.
        single_token: transformer: keep only the words that are one token, and do not average pieces.
        leading_space: transformer: tokenise each word as it stands in a sentence. The thesis does not.
        sources: features: where features come from.
        liwc: features: your own LIWC dictionary, a .dic file.
        min_words: features: a feature that fewer words have is dropped.
        encoding: The encoding of a LIWC dictionary or pretrained file that is not UTF-8.
        dim: hellinger: the number of components. Default: 200.
        window: hellinger: the furthest distance of a context word.
        contexts: hellinger: how many of the most frequent words serve as contexts.
        seed: hellinger: the seed of the solver's start.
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
