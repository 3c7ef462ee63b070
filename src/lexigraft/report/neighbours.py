"""The words whose neighbours are shown."""

from collections.abc import Sequence

import numpy as np

from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.links import linked_pairs, term_rows
from lexigraft.text.function_words import stop_words
from lexigraft.text.keyness import specialness
from lexigraft.text.vocabulary import Vocabulary

_SHOWN = 8
_CANDIDATES = 5000


def probe_words(vocabulary: Vocabulary, lexicons: Sequence[Lexicon] = ()) -> list[str]:
    """The commonest terms that the user's own lexicons link, and then words that are special to the text."""
    stop = stop_words(language := vocabulary.tokenizer.language)
    linked = [linked_pairs(each, term_rows(each, vocabulary), "synonyms") for each in lexicons if not each.general]
    own = np.unique(np.concatenate([np.zeros((0, 2), np.int64), *linked]))
    common = vocabulary.subset(np.arange(min(len(vocabulary), _CANDIDATES)))
    special = np.argsort(-specialness(common, language) * np.log1p(common.frequencies), kind="stable")
    words = (vocabulary.words[row] for row in (*own[: 10 * _SHOWN], *special[: 10 * _SHOWN]))
    telling = [word for word in words if word.lower() not in stop and (len(word) > 2 or not word.isascii())]
    return list(dict.fromkeys(telling or vocabulary.words[:_SHOWN]))[:_SHOWN]
