"""The options of the step `translate`."""

from dataclasses import dataclass, field, replace

from lexigraft.errors import require, require_range
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.options import LEXICONS, MODELS
from lexigraft.specialization.step import StepSettings


@dataclass(frozen=True, kw_only=True)
class TranslateSettings(StepSettings):
    """The settings of the `translate` step, which borrows from another language through a bilingual dictionary.

    Args:
        dictionary: translate: a bilingual dictionary, or a wordnet that is aligned with the English one.
        pivot: translate: vectors of the dictionary's other language. Default: the packaged English ones.
        borrow: translate: the share of each cosine similarity that comes from the other language's vectors. It is
            reduced if the dictionary lacks many of the text's common words.
        new_words: translate: the maximum number of headwords that get a vector although the text lacks them.
        follow: translate: how far a word with no dictionary entry moves with its nearest words that have one.
        keyness: translate: for a word that is far more frequent in the text than in the language, use its translation
            only if the text supports it.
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
        require(not self.lexicon, "translate takes no lexicon. Give a bilingual file as its dictionary instead.")
        require_range("borrow", self.borrow, 0, 1)
        require_range("follow", self.follow, 0, 1)
        require_range("new_words", self.new_words, 0)

    @property
    def takes_lexicon(self) -> bool:
        return False

    def knowledge(self, command_knowledge: Knowledge) -> Knowledge:
        """Return the knowledge for this step, in which its own dictionary and pivot override the command's."""
        own = super().knowledge(command_knowledge)
        return replace(own, dictionary=self.dictionary or own.dictionary, pivot=self.pivot or own.pivot)
