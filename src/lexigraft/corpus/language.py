"""Checking that a corpus is in the language that it was prepared for."""

from collections import Counter
from collections.abc import Container

import numpy as np

from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import LexigraftError, require
from lexigraft.text.function_words import stop_words
from lexigraft.text.inflection import is_known
from lexigraft.text.keyness import reference_frequencies

# Function words are about 40% of English prose. German and Dutch have under 10% of English ones.
_LEAST_SHARE_OF_FUNCTION_WORDS = 0.15
_LEAST_SHARE_KNOWN = 0.7
_LEAST_AGREEMENT = 0.8
# Less of another language than this is taken for quotations. A language that is not sure must be most of the text.
_LEAST_SHARE_OF_A_PART, _SHARE_OF_MOST = 0.25, 0.6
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
    """Raise `OtherLanguage` if the text is surely in another language, or ask for one if it is not all English.

    A language that the user has `named` stands, with a warning if the text is surely in another.
    """
    language = corpus.settings.language
    if language == "xx" or corpus.settings.format == "pairs":
        return
    stretches, stop = _sample(corpus), stop_words(language)
    doubtful = [each for each in stretches if _share_among(each, stop) < _LEAST_SHARE_OF_FUNCTION_WORDS]
    words = [word for stretch in doubtful for word in stretch]
    if len(doubtful) < _LEAST_SHARE_OF_A_PART * len(stretches) or len(words) < _FEWEST_WORDS:
        return
    if _share_known(words, language) >= _LEAST_SHARE_KNOWN:
        return
    import py3langid

    ((guess, votes),) = Counter(py3langid.classify(" ".join(each))[0] for each in doubtful).most_common(1)
    agreed, share = votes >= _LEAST_AGREEMENT * len(doubtful), len(doubtful) / len(stretches)
    if guess == language and agreed:
        return
    # The detector agrees with itself on a language that it does not know too, so the words must bear it out.
    is_sure = agreed and _share_known(words, guess) >= _LEAST_SHARE_KNOWN
    if is_sure and share >= _LEAST_AGREEMENT:
        if not named:
            raise OtherLanguage(guess)
        log.warning("The text was prepared as the language %s, but it seems to be in %s.", language, guess)
    elif is_sure:
        require(
            named,
            f"About {share:.0%} of the text seems to be in the language {guess}, and the rest in English. Train on "
            f"each apart, or give --language en, {guess}, or xx for no language's rules.",
        )
    elif not (named or corpus.facts.given_tokens) and share > _SHARE_OF_MOST and _is_prose(words):
        hint = f" It may be {guess}." if agreed else ""
        raise LexigraftError(
            f"The text does not look like English, and its language is not sure.{hint} Give its code with --language, "
            "or xx for any language that is written with spaces."
        )


def _share_among(words: list[str], listed: Container[str]) -> float:
    return sum(word.lower() in listed for word in words) / len(words)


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
