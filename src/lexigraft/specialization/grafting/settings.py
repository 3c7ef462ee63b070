"""The options of grafting."""

from dataclasses import dataclass, field

from lexigraft.errors import require_range
from lexigraft.lexicon.knowledge import WhenWordNet
from lexigraft.options import LEXICONS, check_choices
from lexigraft.specialization.step import StepSettings


@dataclass(frozen=True, kw_only=True)
class GraftSettings(StepSettings):
    """The settings of the `graft` step. A weight of 0 turns its stage off.

    Args:
        wordnet: graft: for English, add the packaged WordNet `always`, `never`, or as a `fallback` if no other
            lexicon gives links.
        whiten: graft: the strength of whitening, which evens out the variance of all directions, from 0 to 1.
        spelling: graft: how far a rare word moves toward words that are spelt like it.
        forms: graft: how far a lemma moves toward its inflected forms.
        definitions: graft: how far a word moves toward the words of its definitions.
        links: graft: how far a word moves toward its synonyms and its broader, narrower and related terms.
        gate: graft: weight each link by how similar its two words are in the text.
        senses: graft: with `gate`, favour the senses of a general lexicon that the text uses, and ignore a word's
            entry if the text uses none of them.
        keyness: graft: for a word that is far more frequent in the text than in the language, use only those links of
            a general lexicon that the text supports.
        sense_power: graft: links' weights are raised to this power, so a lower one gives rare senses more influence.
        contrast: graft: the share of each cosine similarity that comes from contrastive training on links and antonyms.
        passes: graft: the number of passes over the links in contrastive training.
        endings: graft: how far an inflected form moves toward its lemma plus the usual offset for its ending.
        trust: graft: how far the synonyms of your own lexicons are drawn together, even if the text disagrees.
    """

    lexicon: list[str] = field(default_factory=list, metadata=LEXICONS)
    wordnet: WhenWordNet = "always"
    whiten: float = 0.3
    spelling: float = 0.5
    forms: float = 0.45
    definitions: float = 0.8
    links: float = 0.2
    gate: bool = True
    senses: bool = True
    keyness: bool = True
    sense_power: float = 1.0
    contrast: float = 0.35
    passes: float = 4.0
    endings: float = 0.7
    trust: float = 0.5

    def __post_init__(self) -> None:
        check_choices(self)
        for name in ("spelling", "forms", "definitions", "links", "sense_power", "passes", "endings"):
            require_range(name, getattr(self, name), 0, 100)
        for name in ("whiten", "contrast", "trust"):
            require_range(name, getattr(self, name), 0, 1)
