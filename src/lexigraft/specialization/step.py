"""What every step of specialisation has: its common settings, and how it is called."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Self

from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.options import LEXICONS, TABLES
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


class Step(ABC):
    """Made before training, so that a lexicon that cannot be used is refused first."""

    lexicons: list[Lexicon]

    @abstractmethod
    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        """New vectors, with the same keys in the same order. Only `translate` and `search` add keys, after those."""

    def get_ready(self) -> None:  # noqa: B027
        """Do now any work that needs no vectors. `apply` does what is left of it."""

    def follow(self, earlier: Self) -> None:  # noqa: B027
        """Share any work that no lexicon affects with a step that has the same settings."""
