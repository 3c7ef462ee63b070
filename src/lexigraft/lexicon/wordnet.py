"""Lexicons made from WordNet's synsets."""

import re
from collections import Counter

from lexigraft.lexicon.inflection import FUNCTION_WORDS
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.synsets import Synset, WordNet, packaged_definitions, packaged_wordnet

# Words such as "used" and "relating" appear in so many definitions that they say nothing.
_MOST_DEFINITIONS = 1000


def synonym_lexicon(wordnet: WordNet, senses: int | None = None) -> Lexicon:
    """Words that share a synset, and direct antonyms. `senses` keeps only each word's commonest ones."""
    lexicon = _with_forms(wordnet)
    for synset in wordnet.synsets:
        if " " in synset.lemmas:
            lemmas = _lemmas(synset, senses)
            for place, lemma in enumerate(lemmas):
                lexicon.link(lemma, lemmas[:place], "synonyms", synset.pos)
        for pair in synset.antonyms.split():
            word, _, opposite = pair.partition(">")
            lexicon.link(word, [opposite], "antonyms", synset.pos)
    return lexicon


def broad_lexicon(wordnet: WordNet, senses: int | None = None, similar: bool = False) -> Lexicon:
    """Synonyms with hypernyms and hyponyms, and optionally WordNet's links between similar senses."""
    lexicon = synonym_lexicon(wordnet, senses)
    lemmas = [_lemmas(synset, senses) for synset in wordnet.synsets]
    for synset, words in zip(wordnet.synsets, lemmas):
        for number in synset.hypernyms.split() + synset.similar.split() * similar:
            for word in words:
                lexicon.link(word, lemmas[int(number)], "synonyms", synset.pos)
        for number in synset.opposites.split() * similar:
            for word in words:
                lexicon.link(word, lemmas[int(number)], "antonyms", synset.pos)
    return lexicon


def definition_lexicon(senses: int | None = None) -> Lexicon:
    """Each word linked with the content words of its definitions."""
    wordnet = packaged_wordnet()
    lexicon = _with_forms(wordnet)
    # What stands in brackets is a note on usage or an aside.
    texts = (re.sub(r"\(.*?\)", " ", text.lower()) for text in packaged_definitions())
    defining = [set(re.findall("[a-z]{3,}", text)) - FUNCTION_WORDS for text in texts]
    uses = Counter(word for words in defining for word in words)
    for synset, words in zip(wordnet.synsets, defining):
        telling = [word for word in words if uses[word] <= _MOST_DEFINITIONS]
        for lemma in _lemmas(synset, senses):
            if "_" not in lemma:
                lexicon.link(lemma, telling, "synonyms", synset.pos)
    return lexicon


def _with_forms(wordnet: WordNet) -> Lexicon:
    lexicon = Lexicon()
    for pos, form, lemma in wordnet.irregular_forms:
        lexicon.add_forms(lemma, [form], pos)
    return lexicon


def _lemmas(synset: Synset, senses: int | None) -> list[str]:
    lemmas = synset.lemmas.split()
    if senses is None:
        return lemmas
    return [lemma for lemma, rank in zip(lemmas, synset.ranks.split()) if int(rank) < senses]
