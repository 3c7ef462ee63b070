"""Word classes for finding terms: which words are content or function words, nouns or modifiers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.passages import TAG_IDS
from lexigraft.lexicon.synsets import WordNet, packaged_wordnet
from lexigraft.text.function_words import stop_words
from lexigraft.text.grammar_words import grammar_of
from lexigraft.text.inflection import lemma_candidates

_NOUN_TAGS = [TAG_IDS[tag] for tag in ("NOUN", "PROPN", "NUM", "X", "SYM")]
_ADJECTIVE_ENDINGS = ("al", "ic", "ous", "ive", "ant", "ary", "ory", "ar", "able", "ible", "free", "like")
# The short list of function words lacks these, and WordNet would let them pass for nouns or adjectives.
MORE_FUNCTION_WORDS = frozenset(
    """more most less least many much few fewer several other others same own various certain following above also
    only just even very well however therefore thus now still like etc et al cannot whereas whereby itself
    themselves himself herself toward towards across along around beyond despite throughout versus""".split()  # noqa: SIM905
)
# A word begins with a letter, or is like `5-fluorouracil`. URLs, e-mail addresses and `e.g.` are not words.
_WORD = re.compile(r"(?!.*(://|@|\.$))([^\W\d_]|\d-[^\W\d_]{3}|_+[^\W_])")
FIRST_IDEOGRAPH = "\u2e80"

# Where a language has no list, its function words are taken to be common, short, and spread evenly over the text.
_FEWEST_WORDS_TO_GUESS_FROM = 1000
_COMMON_SHARE = 0.0005
_VERY_SHORT, _SHORT = 3, 6
_EVEN_SPREAD = 0.15
_WORDS_IN_A_STRETCH = 200


class TagShares(NamedTuple):
    """For each word, the fraction of its occurrences tagged as a noun, and as either a noun or an adjective."""

    nouns: dict[str, float]
    modifiers: dict[str, float]


def tagged_words(corpus: Corpus) -> TagShares | None:
    """Compute how often each lower-cased word is tagged as a noun or modifier, or return None if there are no tags."""
    if "tags" not in corpus.columns:
        return None
    words, folded = fold_case(corpus)
    tokens, tags = folded[corpus.columns["tokens"]], corpus.columns["tags"]
    uses = np.bincount(tokens, minlength=len(words))

    def shares(wanted: list[int]) -> dict[str, float]:
        """Return, for each word, the fraction of its occurrences whose tag id is in `wanted`."""
        found = np.bincount(tokens[np.isin(tags, wanted)], minlength=len(words))
        return {words[row]: found[row] / uses[row] for row in np.flatnonzero(uses).tolist()}

    return TagShares(shares(_NOUN_TAGS), shares([*_NOUN_TAGS, TAG_IDS["ADJ"]]))


def fold_case(corpus: Corpus) -> tuple[list[str], np.ndarray]:
    """Return the corpus's distinct lower-cased words, and an array that maps each word id to its index among them."""
    if corpus.settings.lowercase:
        return corpus.types, np.arange(len(corpus.types), dtype=np.int32)
    numbers: dict[str, int] = {}
    lower = corpus.vocabulary.tokenizer.lower
    folded = [
        numbers.setdefault(word.lower() if word.isascii() else lower(word), len(numbers)) for word in corpus.types
    ]
    return list(numbers), np.array(folded, np.int32)


class WordClasses:
    """The grammatical classes of a text's `words`, as arrays with an entry for each word.

    Words that occur fewer than `fewest` times are in no class.

    Attributes:
        is_function: Whether the word is a function word, which carries grammar and little meaning.
        is_content: Whether the word is a content word.
        is_label: Whether the word is a single letter or digit, as in `hepatitis B`.
        is_link: Whether the word may link two parts of a term, as `of` does.
        is_article: Whether the word is an article that may follow a link.
        noun: The confidence, from 0 to 1, that the word can be a noun: by the text's tags, or else in English by
            WordNet. With neither, it is 1.
        modifier: The confidence, found in the same way, that the word can be a noun or an adjective.
    """

    def __init__(
        self, words: Sequence[str], tokens: np.ndarray, language: str, tagged: TagShares | None, fewest: int
    ) -> None:
        """Classify the words that occur at least `fewest` times in `tokens`, which are indices into `words`.

        `tagged` has the share of each word's uses as a noun and as a modifier, if the text has tags. Without it,
        English words are looked up, and in other languages any word may be either.
        """
        self._words, self.counts = words, np.bincount(tokens, minlength=len(words))
        self.grammar, self._rows = grammar_of(language), np.flatnonzero(self.counts >= fewest)
        self._common = common = [words[row] for row in self._rows.tolist()]
        if stop := stop_words(language):
            stop = stop.union(*self.grammar or (), MORE_FUNCTION_WORDS if language == "en" else ())
            # An elided word, such as `lorsqu'`, is a function word too.
            self.is_function = self._expand_to_all_words([word in stop or word.endswith("'") for word in common])
        else:
            self.is_function = _guess_function_words(words, tokens, self.counts)
        self.is_label = self._expand_to_all_words(
            [len(word) == 1 and word.isalnum() and word < FIRST_IDEOGRAPH for word in common]
        )
        self.is_content = (
            self._expand_to_all_words([bool(_WORD.match(word)) for word in common]) & ~self.is_function & ~self.is_label
        )
        self.is_link = self.among(self.grammar.links) if self.grammar else self.is_function
        self.is_article = self.among(self.grammar.articles if self.grammar else frozenset())
        self.noun = self.modifier = np.ones(len(words))
        if tagged:
            self.noun, self.modifier = (
                self._expand_to_all_words([each.get(word, 1.0) for word in common], float) for each in tagged
            )
        elif language == "en":
            classes = list(map(english_classes, common))
            self.noun = self._expand_to_all_words(["noun" in each for each in classes], float)
            self.modifier = self._expand_to_all_words(
                [bool(each & {"noun", "adjective", "participle"}) for each in classes], float
            )

    def among(self, listed: frozenset[str]) -> np.ndarray:
        """Return a mask of the words that are in `listed` and occur at least `fewest` times."""
        return self._expand_to_all_words([word in listed for word in self._common])

    def _expand_to_all_words(self, values: Sequence[float], kind: type = bool) -> np.ndarray:
        """Expand `values`, given for the frequent words only, to an array over all words, with zeros for the rest."""
        array: np.ndarray = np.zeros(len(self._words), kind)
        array[self._rows] = values
        return array


def burstiness(numbers: np.ndarray, places: np.ndarray, count: int, length: int, stretch: int) -> np.ndarray:
    """Measure how much each of `count` items clusters in a text of `length` tokens (Church and Gale 1995).

    Item `numbers[i]` occurs at `places[i]`. The text is divided into stretches of `stretch` tokens. The result is the
    log ratio of the number of stretches that would contain the item by chance to the number that do. It is near 0 for a
    word that belongs to no topic.
    """
    stretches = length // stretch + 1
    pairs = np.sort(numbers.astype(np.int64) * stretches + places // stretch)
    seen = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] // stretches, minlength=count)
    expected = stretches * (1 - (1 - 1 / stretches) ** np.bincount(numbers, minlength=count))
    return np.asarray(np.log((expected + 1) / (seen + 1)))


def _guess_function_words(words: Sequence[str], tokens: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return a mask of the likely function words: those that are common, and very short or short and evenly spread.

    If the vocabulary is too small to judge, no word is marked.
    """
    if np.count_nonzero(counts) < _FEWEST_WORDS_TO_GUESS_FROM:
        return np.zeros(len(words), bool)
    is_common, lengths = counts >= _COMMON_SHARE * len(tokens), np.array(list(map(len, words)))
    places = np.flatnonzero(is_common[tokens])
    is_even = burstiness(tokens[places], places, len(words), len(tokens), _WORDS_IN_A_STRETCH) < _EVEN_SPREAD
    return np.asarray(is_common & ((lengths <= _VERY_SHORT) | (is_even & (lengths <= _SHORT))))


@lru_cache(1 << 16)
def english_classes(word: str) -> frozenset[str]:
    """Return the parts of speech that WordNet has for any lemma of a word, and `participle` where that applies.

    A word that WordNet lacks is classed by its last hyphenated part, or by its suffix.
    """
    listed = english_lemmas()
    classes = {pos for pos, lemmas in listed.items() if word in lemmas or (pos, word) in _irregular_forms()}
    for pos in ("noun", "verb", "adjective"):
        if not listed[pos].isdisjoint(lemma_candidates(word, pos, "en")):
            classes.add(pos)
    if not classes:
        last = word.rpartition("-")[2]
        return english_classes(last) | {"adjective"} if last != word and len(last) > 3 else _guess_class_by_suffix(word)
    if "verb" in classes and word.endswith(("ed", "ing")):
        classes.add("participle")
    return frozenset(classes)


def _guess_class_by_suffix(word: str) -> frozenset[str]:
    """Guess from its suffix whether an English word is an adverb, an adjective or a noun."""
    if word.endswith("ly") and not word.endswith("galy"):
        return frozenset({"adverb"})
    return frozenset({"adjective" if word.endswith(("ed", *_ADJECTIVE_ENDINGS)) else "noun"})


@cache
def parsed_wordnet() -> WordNet:
    """Return the packaged WordNet, which is parsed only once."""
    return packaged_wordnet()


@cache
def english_lemmas() -> dict[str, frozenset[str]]:
    """Return WordNet's headwords of each part of speech."""
    lemmas = defaultdict(list)
    for synset in parsed_wordnet().synsets:
        lemmas[synset.pos].append(synset.lemmas)
    return {pos: frozenset(" ".join(own).split()) for pos, own in lemmas.items()}


@cache
def _irregular_forms() -> frozenset[tuple[str, str]]:
    """Return WordNet's irregular inflections as (part of speech, form) pairs."""
    return frozenset((pos, form) for pos, form, _ in parsed_wordnet().irregular_forms)
