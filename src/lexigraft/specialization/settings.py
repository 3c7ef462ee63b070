"""The options of specialisation."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from lexigraft.errors import require, require_choice, require_range

SpecializeMethod = Literal["retrofit", "skipgram", "attract-repel"]


@dataclass(frozen=True)
class SpecializeSettings:
    """One step of specialisation. Every method first scales the vectors to unit length.

    Args:
        method: Retrofitting (Faruqui et al. 2015), skip-gram on the lexicon's pairs (Kiela et al. 2015), or
            Attract-Repel (Mrkšić et al. 2017).
        lexicon: Names or files of lexicons, which are merged.
        language: The language of named lexicons and of inflection. Default: English, or a run's own.
        inflections: Link inflected words with their lemma and its neighbours.
        one_way: Read word lists as the script of Faruqui et al. does: a headword is drawn only to the words on
            its own line, and a later line for it replaces an earlier one.
        exclude_pairs: Benchmark files whose pairs are removed from the lexicon.
        exclude_words: Benchmark files whose words are removed from the lexicon.
        iterations: Passes over the lexicon. Default: 10 for retrofit, and otherwise 5.
        partition: Change only this share of each vector, from its start.
        keep: Join the result with the original vectors, which get this share of each cosine, and reduce the
            two to the original dimensions.
        alpha: retrofit: the weight of a word's original vector.
        beta: retrofit: the weight of all its neighbours together.
        learning_rate: skipgram and attract-repel: the step size.
        negatives: skipgram: negative samples for each pair.
        attract_margin: attract-repel: by how much a synonym should be nearer than the batch's other words.
        repel_margin: attract-repel: by how much an antonym should be further.
        regularization: attract-repel: the pull back to the original vector.
        batch_size: attract-repel: the pairs in one batch.
    """

    method: SpecializeMethod = "retrofit"
    lexicon: list[str] = field(default_factory=lambda: ["wordnet"])
    language: str | None = None
    inflections: bool = False
    exclude_pairs: list[str] = field(default_factory=list)
    exclude_words: list[str] = field(default_factory=list)
    iterations: int | None = None
    partition: float | None = None
    keep: float = 0.0
    alpha: float = 1.0
    beta: float = 1.0
    learning_rate: float = 0.05
    negatives: int = 5
    attract_margin: float = 0.6
    repel_margin: float = 0.0
    regularization: float = 1e-9
    batch_size: int = 50
    one_way: bool = False

    def __post_init__(self) -> None:
        require_choice("method", self.method, get_args(SpecializeMethod))
        require_range("iterations", self.passes, 1)
        require_range("keep", self.keep, 0, 1)
        require_range("negatives", self.negatives, 1, 1001)
        require_range("batch_size", self.batch_size, 2, 10_001)
        for name in ("alpha", "beta", "learning_rate", "attract_margin", "repel_margin", "regularization"):
            require_range(name, getattr(self, name), 0)
        require(self.alpha + self.beta, "alpha and beta cannot both be 0.")
        require(self.learning_rate, "learning_rate must be above 0.")
        require(not self.one_way or self.method != "attract-repel", "attract-repel has no direction for one_way.")
        require(not (self.keep and self.partition), "keep mixes all dimensions, so it cannot go with a partition.")

    @property
    def passes(self) -> int:
        return self.iterations if self.iterations is not None else 10 if self.method == "retrofit" else 5
