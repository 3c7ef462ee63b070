"""The base class of specialisation steps, and the settings that they share."""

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
    """The settings that all specialisation steps share.

    Args:
        method: `graft`, which weights each link by how well the text supports it; `retrofit` (Faruqui et al. 2015);
            `skipgram` on the lexicon's pairs (Kiela et al. 2015); `attract-repel` (Mrkšić et al. 2017); `distill`,
            from a pretrained encoder; `translate`, through a bilingual dictionary; or `search`, which fits the
            vectors to a corpus's documents.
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
        """Return whether this step accepts a lexicon."""
        return True

    def knowledge(self, command_knowledge: Knowledge) -> Knowledge:
        """Return the command's knowledge with this step's own lexicons, language and exclusions applied."""
        own = replace(
            command_knowledge.with_lexicons(self.lexicon), language=self.language or command_knowledge.language
        )
        return own.with_held_out(self.exclude_pairs, self.exclude_words)


class EntryMasks(NamedTuple):
    """Two masks over the vocabulary: the words that a lexicon has an entry for, and those whose entry the step used."""

    listed: np.ndarray
    used: np.ndarray


class Step(ABC):
    """The base class of specialisation steps.

    A step is built before training starts, so that an unusable lexicon fails early.
    """

    lexicons: list[Lexicon]

    @abstractmethod
    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        """Return new, specialised vectors with the same keys in the same order.

        Only `translate` and `search` add keys, which come after the existing ones.
        """

    def entries(self, vocabulary: Vocabulary) -> list[EntryMasks]:
        """Return, for each of `lexicons`, masks of the words that it lists and that were used. Call this after `apply`.

        By default, both mark the words that are linked to another word in the vocabulary.
        """
        linked = (linked_pairs(lexicon, term_rows(lexicon, vocabulary)) for lexicon in self.lexicons)
        return [EntryMasks(own := np.isin(np.arange(len(vocabulary)), pairs), own) for pairs in linked]


@dataclass(frozen=True, kw_only=True)
class SearchSettings(StepSettings):
    """The settings of the `search` step, which fits vectors to a corpus's documents.

    Args:
        width: search: the dimensions of the result.
        prior: search: the initial weight of the given vectors, relative to 1 for the documents' own statistics.
        rounds: search: passes over the documents, limited to between 80 and 1,000 training steps.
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
