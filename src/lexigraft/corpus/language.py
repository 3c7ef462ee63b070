"""Checking that a corpus is in the language that it was prepared for."""

from collections import Counter

import numpy as np

from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import LexigraftError
from lexigraft.text.function_words import stop_words
from lexigraft.text.inflection import is_known
from lexigraft.text.keyness import reference_frequencies

# Function words are about 40% of English prose. German and Dutch have under 10% of English ones.
_LEAST_SHARE_OF_FUNCTION_WORDS = 0.15
_LEAST_SHARE_KNOWN = 0.7
_LEAST_AGREEMENT = 0.8
_STRETCHES, _WORDS_IN_A_STRETCH = 40, 100
_FEWEST_WORDS = 50
# Prose has many words, of which a few are very common. Lists of ids and invented words seldom have both.
_DISTINCT_WORDS_OF_PROSE = 500
_SHARE_OF_THE_COMMONEST = 0.015


class OtherLanguage(LexigraftError):
    """A text for which no language was named is surely in the `language` that was detected."""

    def __init__(self, language: str) -> None:
        super().__init__(f"The text seems to be in the language {language}. Give --language {language}.")
        self.language = language

    def announce(self, option: str) -> None:
        log.warning("The text is not English, so it is taken as %s. If that is wrong, give %s.", self.language, option)


def check_language(corpus: Corpus, named: bool) -> None:
    """Raise `OtherLanguage` if the text is surely in another language, or ask for one if it is only not English.

    A language that the user has `named` stands, with a warning if the text is surely in another.
    """
    language = corpus.settings.language
    if language == "xx" or corpus.settings.format == "pairs" or _has_the_function_words(corpus, language):
        return
    stretches = _sample(corpus)
    words = [word for stretch in stretches for word in stretch]
    if len(words) < _FEWEST_WORDS or _share_known(words, language) >= _LEAST_SHARE_KNOWN:
        return
    import py3langid

    ((guess, votes),) = Counter(py3langid.classify(" ".join(each))[0] for each in stretches).most_common(1)
    agreed = votes >= _LEAST_AGREEMENT * len(stretches)
    if guess == language and agreed:
        return
    # The detector agrees with itself on a language that it does not know too, so the words must bear it out.
    if agreed and _share_known(words, guess) >= _LEAST_SHARE_KNOWN:
        if not named:
            raise OtherLanguage(guess)
        log.warning("The text was prepared as the language %s, but it seems to be in %s.", language, guess)
    elif not (named or corpus.facts.given_tokens) and _is_prose(words):
        hint = f" It may be {guess}." if agreed else ""
        raise LexigraftError(
            f"The text does not look like English, and its language is not sure.{hint} Give its code with --language, "
            "or xx for any language that is written with spaces."
        )


def _has_the_function_words(corpus: Corpus, language: str) -> bool:
    stop = stop_words(language)
    counts = (count for word, count in zip(corpus.words[:1000], corpus.counts) if word.lower() in stop)
    return bool(sum(counts) >= _LEAST_SHARE_OF_FUNCTION_WORDS * corpus.word_count)


def _sample(corpus: Corpus) -> list[list[str]]:
    """Return stretches of words from all through the text, without its numbers and symbols."""
    tokens, count = corpus.columns["tokens"], min(_STRETCHES, max(1, corpus.word_count // _WORDS_IN_A_STRETCH))
    starts = np.linspace(0, corpus.word_count, count, endpoint=False).astype(np.int64)
    stretches = ([corpus.types[token] for token in tokens[start : start + _WORDS_IN_A_STRETCH]] for start in starts)
    return list(filter(None, ([word for word in each if word[0].isalpha()] for each in stretches)))


def _share_known(words: list[str], language: str) -> float:
    if reference := reference_frequencies(language, "small"):
        return sum(word.casefold() in reference for word in words) / len(words)
    stop = stop_words(language)
    return sum(word in stop or is_known(word, language) for word in words) / len(words)


def _is_prose(words: list[str]) -> bool:
    counts = Counter(words)
    return len(counts) >= _DISTINCT_WORDS_OF_PROSE and max(counts.values()) >= _SHARE_OF_THE_COMMONEST * len(words)
