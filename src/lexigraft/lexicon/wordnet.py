"""Lexicons made from WordNet's synsets."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from lexigraft.lexicon.lexicon import PARTS_OF_SPEECH, RELATIONS, Lexicon, LinkTable, Relation, SenseTable
from lexigraft.lexicon.synsets import Synset, WordNet, packaged_definitions, packaged_wordnet
from lexigraft.text.function_words import FUNCTION_WORDS

# Words such as "used" and "relating" appear in so many definitions that they say nothing.
_MOST_DEFINITIONS = 1000
_OPPOSED_THROUGH_SIMILAR = 0.3


class _LinkBuilder:
    """A builder that turns WordNet's synsets into the links of `lexicon`.

    `terms`, `owners` and `weights` are parallel arrays, with the term, synset and weight of each word sense. The
    argument `senses` keeps only that many of each word's most frequent senses.
    """

    def __init__(self, wordnet: WordNet, senses: int | None = None) -> None:
        """Start a lexicon with WordNet's lemmas and irregular forms, and list each sense's term, synset and weight.

        Only each word's first `senses` senses are kept, or all of them for None. A word's nth sense weighs 1/n.
        """
        self.lexicon = lexicon = Lexicon()
        lexicon.general = True
        for pos, form, lemma in wordnet.irregular_forms:
            lexicon.add_forms(lemma, [form], pos)
        self._synsets = synsets = wordnet.synsets
        terms = np.array([lexicon.number(lemma) for synset in synsets for lemma in synset.lemmas.split()])
        ranks = np.array(" ".join(synset.ranks for synset in synsets).split(), np.int64)
        owners = np.repeat(np.arange(len(synsets)), [len(synset.lemmas.split()) for synset in synsets])
        kept = ranks < (senses or np.inf)
        self.terms, self.owners = terms[kept], owners[kept]
        # A word's later senses are rarer.
        self.weights = 1 / (1 + ranks[kept])
        self._sizes = np.bincount(self.owners, minlength=len(synsets))
        self._classes = np.array([PARTS_OF_SPEECH.index(synset.pos) for synset in synsets])

    def pointers(self, field: str) -> np.ndarray:
        """Return the pointers in one `Synset` field, such as `hypernyms`, as pairs of synset numbers."""
        at = Synset._fields.index(field)
        pairs = [(number, int(other)) for number, synset in enumerate(self._synsets) for other in synset[at].split()]
        return np.array(pairs, np.int64).reshape(-1, 2)

    def link(self, pairs: np.ndarray, relation: Relation, weight: float = 1.0) -> None:
        """Link every word of the first synset in each pair with every word of the second.

        Each link's weight is `weight` times the weights of the two word senses.
        """
        starts = np.cumsum(self._sizes) - self._sizes
        products = self._sizes[pairs[:, 0]] * self._sizes[pairs[:, 1]]
        sources, targets = np.repeat(pairs, products, axis=0).T
        steps = np.arange(len(sources)) - np.repeat(np.cumsum(products) - products, products)
        first, second = starts[sources] + steps // self._sizes[targets], starts[targets] + steps % self._sizes[targets]
        relations = np.full(len(first), RELATIONS.index(relation))
        weights = weight * self.weights[first] * self.weights[second]
        links = LinkTable(self.terms[first], self.terms[second], relations, self._classes[sources], weights)
        self.lexicon.add_links(links.where((sources != targets) | (first < second)))

    def link_synonyms_and_antonyms(self) -> None:
        """Link the words within each synset as synonyms, and add WordNet's direct antonyms."""
        self.link(np.repeat(np.flatnonzero(self._sizes > 1), 2).reshape(-1, 2), "synonyms")
        for synset in self._synsets:
            for pair in synset.antonyms.split():
                word, _, opposite = pair.partition(">")
                self.lexicon.add(word, [opposite], "antonyms", synset.pos)


def whole_lexicon(wordnet: WordNet, definitions: Sequence[str] = ()) -> Lexicon:
    """Convert a wordnet to a lexicon with synonym, antonym, broader, similar and opposed links.

    Given the synsets' `definitions`, the lexicon also gets a table of senses.
    """
    senses = _LinkBuilder(wordnet)
    senses.link_synonyms_and_antonyms()
    similar, opposite = senses.pointers("similar"), senses.pointers("opposites")
    broader = senses.pointers("hypernyms")
    senses.link(broader, "broader")
    senses.link(np.unique(np.sort(similar), axis=0), "similar")
    senses.link(np.unique(np.sort(opposite), axis=0), "opposed")
    opposite_of = dict(opposite.tolist())
    indirect = [(synset, opposite_of[other]) for synset, other in similar.tolist() if other in opposite_of]
    senses.link(np.array(indirect, np.int64).reshape(-1, 2), "opposed", _OPPOSED_THROUGH_SIMILAR)
    if definitions:
        near = np.vstack([broader, np.unique(np.sort(similar), axis=0)])
        opposed = np.unique(np.sort([*opposite.tolist(), *indirect]), axis=0)
        senses.lexicon.set_senses(SenseTable(senses.terms, senses.owners, senses.weights, definitions, near, opposed))
    return senses.lexicon


def broad_lexicon(wordnet: WordNet, senses: int | None = None, similar: bool = False) -> Lexicon:
    """Convert a wordnet to a lexicon of synonyms and antonyms, in which hypernyms and hyponyms count as synonyms.

    `senses` keeps only that many of each word's most frequent senses. With `similar`, the words of similar synsets are
    synonyms too, and those of opposite synsets are antonyms.
    """
    kept = _LinkBuilder(wordnet, senses)
    kept.link_synonyms_and_antonyms()
    kept.link(kept.pointers("hypernyms"), "synonyms")
    if similar:
        kept.link(kept.pointers("similar"), "synonyms")
        kept.link(kept.pointers("opposites"), "antonyms")
    return kept.lexicon


def definition_lexicon(senses: int | None = None) -> Lexicon:
    """Build a lexicon in which each word's synonyms are the content words of its WordNet definitions.

    `senses` keeps only that many of each word's most frequent senses.
    """
    wordnet = packaged_wordnet()
    kept = _LinkBuilder(wordnet, senses)
    # Text in brackets is a usage note or an aside, so it is dropped.
    texts = (re.sub(r"\(.*?\)", " ", text.lower()) for text in packaged_definitions())
    defining = [set(re.findall("[a-z]{3,}", text)) - FUNCTION_WORDS for text in texts]
    uses = Counter(word for words in defining for word in words)
    for term, owner in zip(kept.terms.tolist(), kept.owners.tolist()):
        if "_" not in (lemma := kept.lexicon.keys[term]):
            informative = sorted(word for word in defining[owner] if uses[word] <= _MOST_DEFINITIONS)
            kept.lexicon.add(lemma, informative, "synonyms", wordnet.synsets[owner].pos)
    return kept.lexicon
