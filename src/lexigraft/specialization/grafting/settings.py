"""The options of grafting."""

from dataclasses import dataclass, field

from lexigraft.errors import require_range
from lexigraft.lexicon.knowledge import WhenWordNet
from lexigraft.options import LEXICONS, check_choices
from lexigraft.specialization.step import StepSettings


@dataclass(frozen=True, kw_only=True)
class GraftSettings(StepSettings):
    """Grafting. A weight of 0 leaves its stage out.

    Args:
        wordnet: graft: for English, add the packaged WordNet `always`, `never`, or as a `fallback` if no other
            lexicon gives links.
        whiten: graft: how far the directions of the space are evened out, from 0 to 1.
        spelling: graft: how much a rare word takes from words that are spelt like it.
        forms: graft: how much a lemma takes from its inflected forms.
        definitions: graft: how much a word takes from the words that define it.
        links: graft: how much it takes from its synonyms and its broader, narrower and related terms.
        gate: graft: let the text weigh each link.
        senses: graft: with `gate`, let the text choose among a general lexicon's senses, or set them all aside.
        keyness: graft: a word that is far commoner in the text than in the language takes from a general lexicon only
            the links that the text bears out.
        sense_power: graft: links' weights are raised to this power, so a lower one gives rare senses more say.
        contrast: graft: the share of each cosine that comes from a contrastive loss on links and antonyms.
        passes: graft: how often that loss goes over the links.
        endings: graft: how far an inflected form is drawn to where its lemma and its ending put it.
        trust: graft: how far the synonyms of your own lexicons are drawn together, whatever the text says.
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
