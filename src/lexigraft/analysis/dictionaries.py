"""A summary of a bilingual dictionary's contents, and of how much of a corpus it covers."""

from typing import Any

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.lexicon.bilingual.dictionary import Dictionary
from lexigraft.lexicon.bilingual.sides import orient_dictionary, sample_entries
from lexigraft.lexicon.coverage import english_share
from lexigraft.specialization.translation.links import link_translations
from lexigraft.specialization.translation.pivot import Pivot

_EXAMPLES = 5
_LACKING_SHOWN = 12


def describe_dictionary(dictionary: Dictionary, corpus: Corpus | None) -> dict[str, Any]:
    """Return a dictionary's numbers of headwords and translations, a few examples, and its coverage of `corpus`.

    Coverage is measured with the packaged English vectors, so it is None unless one side of the dictionary is English.
    """
    covered = None
    if corpus and max(map(english_share, sample_entries(dictionary))) > 0.5:
        pivot, language = Pivot(None), corpus.settings.language
        dictionary = orient_dictionary(dictionary, corpus.vocabulary, pivot.vocabulary, language)
        links = link_translations(dictionary, corpus.vocabulary, pivot, language, len(dictionary.entries), ())
        listed = np.diff(links.weights.indptr) > 0
        known = (listed | listed[links.lemmas])[: len(corpus.words)]
        covered = {
            "words": int(known.sum()),
            "share": float(known.mean()),
            "share_of_text": float(corpus.counts[known].sum() / corpus.counts.sum()),
            "lacking": [corpus.words[row] for row in np.flatnonzero(~known)[:_LACKING_SHOWN]],
        }
    headwords = list(dictionary.entries)
    shown = headwords[len(headwords) // (2 * _EXAMPLES) :: max(1, len(headwords) // _EXAMPLES)][:_EXAMPLES]
    return {
        "headwords": len(headwords),
        "translations": sum(map(len, dictionary.entries.values())),
        "examples": [[word, [dictionary.in_words(each)[0] for each in dictionary.entries[word][:3]]] for word in shown],
        "corpus": covered,
    }
