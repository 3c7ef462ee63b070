"""What every step of specialisation has: its common settings, and how it is called."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from lexigraft.errors import require_range
from lexigraft.io import limits
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.links import linked_pairs, term_rows
from lexigraft.options import LEXICONS, TABLES
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors


@dataclass(frozen=True, kw_only=True)
class StepSettings:
    """One step of specialisation.

    Args:
        method: `graft`, in which the text weighs each link; `retrofit` (Faruqui et al. 2015); `skipgram` on the
            lexicon's pairs (Kiela et al. 2015); `attract-repel` (Mrkšić et al. 2017); `distill`, from a pretrained
            encoder; `translate`, through a bilingual dictionary; or `search`, which fits them to a corpus's documents.
        lexicon: Names or files of lexicons, which are merged.
        language: The language of named lexicons and of inflection. Default: English, or a run's own.
        exclude_pairs: Benchmark files whose pairs are removed from the lexicon.
        exclude_words: Benchmark files whose words are removed from the lexicon.
    """

    method: str = "graft"
    lexicon: list[str] = field(default_factory=lambda: ["wordnet"], metadata=LEXICONS)
    language: str | None = None
    exclude_pairs: list[str] = field(default_factory=list, metadata=TABLES)
    exclude_words: list[str] = field(default_factory=list, metadata=TABLES)

    @property
    def takes_lexicon(self) -> bool:
        return True

    def knowledge(self, of_command: Knowledge) -> Knowledge:
        """The command's knowledge, with what this step says otherwise."""
        own = replace(of_command.naming(self.lexicon), language=self.language or of_command.language)
        return own.holding_out(self.exclude_pairs, self.exclude_words)


class Entries(NamedTuple):
    """For each word of the text, whether a lexicon has an entry for it, and whether the step used that entry."""

    listed: np.ndarray
    used: np.ndarray


class Step(ABC):
    """Made before training, so that a lexicon that cannot be used is refused first."""

    lexicons: list[Lexicon]

    @abstractmethod
    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        """New vectors, with the same keys in the same order. Only `translate` and `search` add keys, after those."""

    def entries(self, vocabulary: Vocabulary) -> list[Entries]:
        """Say for each of `lexicons` which words it has entries for. Call this after `apply`."""
        linked = (linked_pairs(lexicon, term_rows(lexicon, vocabulary)) for lexicon in self.lexicons)
        return [Entries(own := np.isin(np.arange(len(vocabulary)), pairs), own) for pairs in linked]


@dataclass(frozen=True, kw_only=True)
class SearchSettings(StepSettings):
    """Fitting to documents.

    Args:
        width: search: the dimensions of the result.
        prior: search: the weight of the given vectors at the start, beside 1 for the documents' own statistics.
        rounds: search: passes over the documents, within 80 to 1,000 steps.
    """

    method: str = "search"
    lexicon: list[str] = field(default_factory=list, metadata=LEXICONS)
    width: int = 512
    prior: float = 0.2
    rounds: int = 25

    def __post_init__(self) -> None:
        require_range("width", self.width, 2, limits.MAX_ROTATED_DIMENSIONS + 1)
        require_range("prior", self.prior, 0, 100)
        require_range("rounds", self.rounds, 1)
