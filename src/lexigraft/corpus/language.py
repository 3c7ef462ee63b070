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
# Below the first share, foreign text is treated as quotations. An unidentified language is an error above the second.
_LEAST_SHARE_OF_A_PART, _SHARE_OF_MOST = 0.25, 0.6
_STRETCHES, _WORDS_IN_A_STRETCH = 40, 100
_FEWEST_WORDS = 50
# Prose has many words, of which a few are very common. Lists of ids and invented words seldom have both.
_DISTINCT_WORDS_OF_PROSE = 500
_SHARE_OF_THE_COMMONEST = 0.015


class OtherLanguage(LexigraftError):
    """The error raised when no language was specified and the text is clearly in the detected `language`."""

    def __init__(self, language: str) -> None:
        super().__init__(f"The text seems to be in the language {language}. Give --language {language}.")
        self.language = language

    def announce(self, option: str) -> None:
        """Warn that the detected language will be used, and name the `option` that overrides it."""
        log.warning(
            "The text is not English, so the detected language, %s, is used. If that is wrong, give %s.",
            self.language, option,
        )  # fmt: skip


def check_language(corpus: Corpus, named: bool) -> None:
    """Check a sample of the corpus against the language that it was prepared for.

    If the user `named` the language, a clear mismatch only logs a warning. Otherwise, raise `OtherLanguage` if the text
    is clearly in another language, or an error that asks for `--language` if it is mixed or cannot be identified.
    """
    language = corpus.settings.language
    if language == "xx" or corpus.settings.format == "pairs":
        return
    stretches, stop = _sample_stretches(corpus), stop_words(language)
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
    # The detector is consistent even for a language that it does not know, so a word list must confirm its guess.
    is_sure = agreed and _share_known(words, guess) >= _LEAST_SHARE_KNOWN
    if is_sure and share >= _LEAST_AGREEMENT:
        if not named:
            raise OtherLanguage(guess)
        log.warning(
            "The text was prepared as the language %s, but it seems to be in %s. If so, prepare it again with that "
            "language.", language, guess,
        )  # fmt: skip
    elif is_sure:
        require(
            named,
            f"About {share:.0%} of the text seems to be in the language {guess}, and the rest in English. Train on "
            f"each part separately, or give --language en, {guess}, or xx for language-neutral rules.",
        )
    elif not (named or corpus.facts.given_tokens) and share > _SHARE_OF_MOST and _is_prose(words):
        hint = f" It may be {guess}." if agreed else ""
        raise LexigraftError(
            f"The text does not look like English, and its language could not be identified.{hint} Give its code with "
            "--language, or xx for any language that is written with spaces."
        )


def _share_among(words: list[str], listed: Container[str]) -> float:
    """Return the fraction of `words` whose lower-case form is in `listed`."""
    return sum(word.lower() in listed for word in words) / len(words)


def _sample_stretches(corpus: Corpus) -> list[list[str]]:
    """Return evenly spaced stretches of the corpus as lists of words, without numbers and symbols."""
    tokens, count = corpus.columns["tokens"], min(_STRETCHES, max(1, corpus.word_count // _WORDS_IN_A_STRETCH))
    starts = np.linspace(0, corpus.word_count, count, endpoint=False).astype(np.int64)
    stretches = ([corpus.types[token] for token in tokens[start : start + _WORDS_IN_A_STRETCH]] for start in starts)
    return list(filter(None, ([word for word in each if word[0].isalpha()] for each in stretches)))


def _share_known(words: list[str], language: str) -> float:
    """Return the fraction of `words` that belong to the language, by its frequency list or else its dictionary."""
    if reference := reference_frequencies(language, "small"):
        return sum(word.casefold() in reference for word in words) / len(words)
    stop = stop_words(language)
    return sum(word in stop or is_known(word, language) for word in words) / len(words)


def _is_prose(words: list[str]) -> bool:
    """Return whether the words are distributed as in prose: many distinct ones, and at least one very common."""
    counts = Counter(words)
    return len(counts) >= _DISTINCT_WORDS_OF_PROSE and max(counts.values()) >= _SHARE_OF_THE_COMMONEST * len(words)
