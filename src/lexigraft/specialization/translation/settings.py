"""The options of the step `translate`."""

from dataclasses import dataclass, field, replace

from lexigraft.errors import require, require_range
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.options import LEXICONS, MODELS
from lexigraft.specialization.step import StepSettings


@dataclass(frozen=True, kw_only=True)
class TranslateSettings(StepSettings):
    """Borrowing through a bilingual dictionary.

    Args:
        dictionary: translate: a bilingual dictionary, or a wordnet that is aligned with the English one.
        pivot: translate: vectors of the dictionary's other language. Default: the packaged English ones.
        borrow: translate: the share of each cosine that comes from the pivot, if the dictionary covers the text.
        new_words: translate: the most headwords that get a row though the text lacks them.
        follow: translate: how far a word with no entry goes along with its nearest words that have one.
        keyness: translate: a word that is far commoner in the text than in the language takes only a translation that
            the text bears out.
    """

    method: str = "translate"
    lexicon: list[str] = field(default_factory=list, metadata=LEXICONS)
    dictionary: str | None = field(default=None, metadata=LEXICONS)
    pivot: str | None = field(default=None, metadata=MODELS)
    borrow: float = 0.75
    new_words: int = 50_000
    follow: float = 0.7
    keyness: bool = True

    def __post_init__(self) -> None:
        require(not self.lexicon, "translate takes no lexicon. Name its dictionary.")
        require_range("borrow", self.borrow, 0, 1)
        require_range("follow", self.follow, 0, 1)
        require_range("new_words", self.new_words, 0)

    @property
    def takes_lexicon(self) -> bool:
        return False

    def knowledge(self, of_command: Knowledge) -> Knowledge:
        own = super().knowledge(of_command)
        return replace(own, dictionary=self.dictionary or own.dictionary, pivot=self.pivot or own.pivot)
