"""The parts of speech that an English word may have, by the packaged WordNet."""

from functools import cache, lru_cache

from lexigraft.lexicon.synsets import packaged_wordnet
from lexigraft.text.inflection import lemma_candidates

_ADJECTIVE_ENDINGS = ("al", "ic", "ous", "ive", "ant", "ary", "ory", "ar", "able", "ible", "free", "like")


@lru_cache(1 << 16)
def english_classes(word: str) -> frozenset[str]:
    """WordNet's parts of speech for any of the word's lemmas, and `participle`. An unlisted word goes by its ending."""
    listed, irregular = _listed()
    classes = set(listed.get(word, ())) | set(irregular.get(word, ()))
    for pos in ("noun", "verb", "adjective"):
        if any(pos in listed.get(lemma, ()) for lemma in lemma_candidates(word, pos, "en")):
            classes.add(pos)
    if not classes:
        last = word.rpartition("-")[2]
        return english_classes(last) | {"adjective"} if last != word and len(last) > 3 else _by_ending(word)
    if "verb" in classes and word.endswith(("ed", "ing")):
        classes.add("participle")
    return frozenset(classes)


def _by_ending(word: str) -> frozenset[str]:
    if word.endswith("ly") and not word.endswith("galy"):
        return frozenset({"adverb"})
    return frozenset({"adjective" if word.endswith(("ed", *_ADJECTIVE_ENDINGS)) else "noun"})


@cache
def _listed() -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """The parts of speech of each lemma, and of each irregular form."""
    wordnet = packaged_wordnet()
    lemmas: dict[str, set[str]] = {}
    forms: dict[str, set[str]] = {}
    for synset in wordnet.synsets:
        for lemma in synset.lemmas.split():
            lemmas.setdefault(lemma, set()).add(synset.pos)
    for pos, form, _ in wordnet.irregular_forms:
        forms.setdefault(form, set()).add(pos)
    return lemmas, forms
