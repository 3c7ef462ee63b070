"""FrameNet's frames, through NLTK."""

import re

from lexigraft.lexicon.formats.labels import POS_LABELS
from lexigraft.lexicon.lexicon import Lexicon, PartOfSpeech
from lexigraft.resources.nltk_data import framenet_reader


def frame_members() -> dict[str, list[tuple[str, PartOfSpeech]]]:
    """Map each FrameNet frame's name to the words that evoke it, with their parts of speech."""
    members: dict[str, list[tuple[str, PartOfSpeech]]] = {}
    reader = framenet_reader()
    for frame in reader.frames():
        units = (name.rpartition(".") for name in frame.lexUnit)
        words = [(re.sub(r"[ _]*[(\[].*?[)\]]", "", word), POS_LABELS.get(label, "any")) for word, _, label in units]
        members[frame.name] = words
    return members


def framenet_lexicon() -> Lexicon:
    """Build a lexicon in which words that evoke the same frame are synonyms, as in Faruqui et al. (2015)."""
    lexicon = Lexicon()
    lexicon.general = True
    for members in frame_members().values():
        for place, (word, _) in enumerate(members):
            lexicon.add(word, [other for other, _ in members[:place]])
    return lexicon
