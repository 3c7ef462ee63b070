"""Which of the phrases that the statistics find are terms: noun phrases that stand in many surroundings."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.passages import TAG_IDS
from lexigraft.lexicon.synsets import packaged_wordnet
from lexigraft.text.function_words import stop_words
from lexigraft.text.inflection import lemma_candidates
from lexigraft.text.term_matching import Matches, all_matches

Phrase = tuple[int, ...]

# All were set by reading the phrases of a medical text.
_FEWEST_SURROUNDINGS = 6
_MOST_IN_ONE_SURROUNDING = 0.6
_GRAMMAR_WORDS = 100  # The commonest words, whose place beside a phrase says what kind it is.
_SMOOTHING = 3  # Occurrences of a phrase that count as much as its edge word's habits elsewhere.
_LEAST_FIT = -0.1
_FEWEST_TO_LEARN_FROM = 200
_LEAST_SHARE_OF_TAGS = 0.5

_NOUNS = [TAG_IDS[tag] for tag in ("NOUN", "PROPN", "NUM", "X", "SYM")]
_MODIFIERS = [*_NOUNS, TAG_IDS["ADJ"]]
_ADJECTIVE_ENDINGS = ("al", "ic", "ous", "ive", "ant", "ary", "ory", "ar", "able", "ible", "free", "like")


def terms_among(
    phrases: Sequence[Phrase], corpus: Corpus, columns: Mapping[str, np.ndarray], joinable: np.ndarray
) -> list[Phrase]:
    """`columns` hold the text that is evidence, and `joinable` marks the tokens from which a phrase may go on."""
    tokens = columns["tokens"]
    matches = all_matches(tokens, joinable, phrases, len(corpus.types))
    kept = _stand_freely(matches, tokens, len(phrases))
    if "tags" in corpus.columns:
        kept &= _are_tagged_as_nouns(matches, columns["tags"], len(phrases))
    else:
        language = corpus.settings.language
        written = [[corpus.types[word].lower() for word in phrase] for phrase in phrases]
        kept &= np.array([_may_be_a_noun_phrase(words, language) for words in written], bool)
        kept &= _stand_like_the_rest(phrases, kept, matches, tokens, joinable)
    return [phrase for phrase, keep in zip(phrases, kept) if keep]


def _stand_freely(matches: Matches, tokens: np.ndarray, count: int) -> np.ndarray:
    """A piece of a stock sentence has the same two words before it, or after it, most of the time."""
    padded = np.pad(tokens.astype(np.int64), 2)
    totals, free = np.bincount(matches.terms, minlength=count), np.ones(count, bool)
    for places in (matches.starts, matches.stops + 2):
        _, surroundings = np.unique(padded[places] << 32 | padded[places + 1], return_inverse=True)
        pairs, times = np.unique(matches.terms << 32 | surroundings, return_counts=True)
        most = np.zeros(count, np.int64)
        np.maximum.at(most, pairs >> 32, times)
        free &= np.bincount(pairs >> 32, minlength=count) >= np.minimum(_FEWEST_SURROUNDINGS, totals // 2 + 1)
        free &= most <= _MOST_IN_ONE_SURROUNDING * totals
    return free


def _are_tagged_as_nouns(matches: Matches, tags: np.ndarray, count: int) -> np.ndarray:
    """Nouns and adjectives at both ends, in either order, and a noun at one of them (Justeson and Katz 1995)."""
    ends = np.stack([tags[matches.starts], tags[matches.stops - 1]])
    nominal = np.isin(ends, _MODIFIERS).all(axis=0) & np.isin(ends, _NOUNS).any(axis=0)
    totals = np.bincount(matches.terms, minlength=count)
    return np.asarray(np.bincount(matches.terms, nominal, count) >= _LEAST_SHARE_OF_TAGS * totals)


def _may_be_a_noun_phrase(words: list[str], language: str) -> bool:
    """It holds at most one function word and, in English, WordNet's parts of speech allow it."""
    inner = [word for word in words if word in stop_words(language)]
    if language != "en":
        return len(inner) < 2
    if inner not in ([], ["of"]) or any(word[0].isdigit() and "." in word for word in words):
        return False
    *modifiers, head = (english_classes(word) for word in words if word != "of")
    return "noun" in head and all(classes & {"noun", "adjective", "participle"} for classes in modifiers)


def _stand_like_the_rest(
    phrases: Sequence[Phrase], likely: np.ndarray, matches: Matches, tokens: np.ndarray, joinable: np.ndarray
) -> np.ndarray:
    """Most phrases are noun phrases, so the text itself shows which words open and close one, in any language.

    A phrase's fit on one side is the mean log ratio of its neighbour's chance beside a `likely` phrase and beside
    any other word. A rare phrase leans on the fit of its edge word, wherever that stands.
    """
    count, fits = len(phrases), np.ones(len(phrases), bool)
    if likely.sum() < _FEWEST_TO_LEARN_FROM:
        return fits
    uses = np.bincount(tokens)
    ranks = np.argsort(np.argsort(-uses, kind="stable"))
    kinds, pause = np.minimum(ranks, _GRAMMAR_WORDS).astype(np.uint8)[tokens], _GRAMMAR_WORDS + 1
    is_content = kinds == _GRAMMAR_WORDS
    before = np.roll(np.where(joinable, kinds, pause), 1)
    after = np.where(joinable, np.roll(kinds, -1), pause)
    totals = np.bincount(matches.terms, minlength=count)
    for neighbours, places, edge in ((before, matches.starts, 0), (after, matches.stops - 1, -1)):
        beside_phrases = np.bincount(neighbours[places], (likely / np.maximum(totals, 1))[matches.terms], pause + 1)
        beside_words = np.bincount(neighbours[is_content], minlength=pause + 1)
        ratios = np.log(_shares(beside_phrases) / _shares(beside_words)).astype(np.float32)[neighbours]
        of_words = (np.bincount(tokens, ratios) / np.maximum(uses, 1))[[phrase[edge] for phrase in phrases]]
        own = np.bincount(matches.terms, ratios[places], count)
        fits &= (own + _SMOOTHING * of_words) / (totals + _SMOOTHING) >= _LEAST_FIT
    return fits


def _shares(counts: np.ndarray) -> np.ndarray:
    return np.asarray((counts / counts.sum() + 1e-4) / (1 + 1e-4 * len(counts)))


@lru_cache(1 << 16)
def english_classes(word: str) -> frozenset[str]:
    """Return WordNet's parts of speech for any of the word's lemmas, and `participle`.

    An unlisted word goes by its ending.
    """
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
    """Return the parts of speech of each lemma, and of each irregular form."""
    wordnet = packaged_wordnet()
    lemmas: dict[str, set[str]] = {}
    forms: dict[str, set[str]] = {}
    for synset in wordnet.synsets:
        for lemma in synset.lemmas.split():
            lemmas.setdefault(lemma, set()).add(synset.pos)
    for pos, form, _ in wordnet.irregular_forms:
        forms.setdefault(form, set()).add(pos)
    return lemmas, forms
