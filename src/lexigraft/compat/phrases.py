"""Stand-ins for gensim 4's `Phrases` and `FrozenPhrases`, which join words that often occur together."""

import inspect
import math
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Self

import numpy as np

from lexigraft.compat.phrase_counts import PhraseCounts, WatchedDict
from lexigraft.compat.saved_phrases import SavedPhrases
from lexigraft.compat.storage import State, Stored
from lexigraft.errors import LexigraftError
from lexigraft.vectors.formats.gensim_saves import Saved

__all__ = ["ENGLISH_CONNECTOR_WORDS", "FrozenPhrases", "Phraser", "Phrases", "npmi_scorer", "original_scorer"]

ENGLISH_CONNECTOR_WORDS = frozenset(
    ("a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without")
)

Scorer = Callable[..., float]
Scored = tuple[str, float] | tuple[None, None]

# Indexing this many of a model's keys takes about as long as scoring one pair.
_KEYS_FOR_A_PAIR = 10


def original_scorer(
    worda_count: int, wordb_count: int, bigram_count: int, len_vocab: int, min_count: float, corpus_word_count: int
) -> float:
    """Score a pair by how far its count, less `min_count`, exceeds chance (Mikolov et al. 2013)."""
    if not (worda_count and wordb_count):
        return -math.inf
    return (bigram_count - min_count) / (worda_count * wordb_count) * len_vocab


def npmi_scorer(
    worda_count: int, wordb_count: int, bigram_count: int, len_vocab: int, min_count: float, corpus_word_count: int
) -> float:
    """Score a pair by its normalised pointwise mutual information, from -1 to 1 (Bouma 2009)."""
    if bigram_count < min_count:
        return -math.inf
    first, second, both = (count / corpus_word_count for count in (worda_count, wordb_count, bigram_count))
    return math.log(both / (first * second)) / -math.log(both)


def _unsaved_scorer(**counts: float) -> float:
    raise LexigraftError(
        "This model was scored by a function of your own, and no code is loaded from a file. "
        "Set it again, as in: model.scoring = your_function"
    )


_SCORERS: dict[str, Scorer] = {"default": original_scorer, "npmi": npmi_scorer}


class _Everything:
    """An index that rules no pair out."""

    def get(self, word: str, default: Any) -> "_Everything":
        return self

    def __contains__(self, word: object) -> bool:
        return True


class _PhraseModel(Stored):
    """What both models share: joining the phrases of a sentence, from left to right."""

    _GENSIMS = SavedPhrases
    _SETTINGS: tuple[str, ...] = ("min_count", "threshold", "delimiter")
    min_count: float
    threshold: float
    delimiter: str
    scoring: Scorer
    connector_words: frozenset[str]
    _indexed: tuple[Any, Any] = (None, None)
    _words_without_index = 0

    def score_candidate(self, word_a: str, word_b: str, in_between: Sequence[str]) -> Scored:
        """Return the phrase of two words and the connectors between them, with its score, or else two Nones."""
        raise NotImplementedError

    def __getitem__(self, sentence: Iterable[Any]) -> Any:
        """Join the phrases in a list of tokens. Many sentences give an iterable that joins each when it is read."""
        items = iter(sentence)
        try:
            first = next(items)
        except StopIteration:
            return []
        whole = chain([first], items) if items is sentence else sentence
        return self.joined(whole) if isinstance(first, str) else _JoinedSentences(self, whole)

    def joined(self, sentence: Iterable[str]) -> list[str]:
        """Return a sentence's tokens, with each phrase as one."""
        words = list(sentence)
        for start, stop, phrase, _ in reversed(self._phrases_in(words)):
            words[start:stop] = (phrase,)
        return words if all(words) else list(filter(self._is_kept, words))

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Yield each phrase of a sentence with its score, and each other word with None."""
        words = list(sentence)
        scored: list[tuple[str, float | None]] = [(word, None) for word in words]
        for start, stop, phrase, score in reversed(self._phrases_in(words)):
            scored[start:stop] = [(phrase, score)]
        yield from (each for each in scored if self._is_kept(each[0]))

    def find_phrases(self, sentences: Iterable[Iterable[str]]) -> dict[str, float]:
        """Return the phrases that are joined in these sentences, with their scores."""
        return {phrase: score for each in sentences for _, _, phrase, score in self._phrases_in(list(each))}

    def _is_kept(self, word: str) -> bool:
        """Drop an empty token, such as `split(" ")` gives, as gensim does. It begins no phrase either."""
        return bool(word) or word in self.connector_words

    def _phrases_in(self, words: list[str]) -> list[tuple[int, int, str, float]]:
        """Return the start, the stop, the key and the score of each phrase. A word is in one phrase at most."""
        endings_after, connectors = self._index(len(words)).get, self.connector_words
        found, start = [], 0
        endings: Container[str] = ()
        for place, word in enumerate(words):
            if connectors and word in connectors:
                continue
            if word in endings and words[start]:
                phrase, score = self.score_candidate(words[start], word, words[start + 1 : place])
                if score is not None:
                    found.append((start, place + 1, phrase, score))
                    endings = ()
                    continue
            start, endings = place, endings_after(word, ())
        return found  # type: ignore[return-value]

    def _index(self, words: int) -> Any:
        """Return the words with which a phrase may end, for each word that may begin one.

        It only saves scoring the other pairs. So it is built once enough words have come to repay that, and a model
        that changes between sentences is not indexed each time.
        """
        basis, size = self._basis()
        if self._indexed[0] != basis:
            self._indexed, self._words_without_index = (basis, None), 0
        if self._indexed[1] is None:
            self._words_without_index += words
            if self._words_without_index * _KEYS_FOR_A_PAIR < size or not self.delimiter:
                return _Everything()
            self._indexed = basis, self._build_index()
        return self._indexed[1]

    def _basis(self) -> tuple[object, int]:
        """Return all that the index depends on, and the number of keys."""
        raise NotImplementedError

    def _build_index(self) -> Any:
        raise NotImplementedError

    def _readings(self, key: str) -> Iterator[tuple[str, str, list[str]]]:
        """Yield each first and last word that may have been joined into this key, and what stood between them."""
        delimiter, size = self.delimiter, len(self.delimiter)
        cuts, cut = [], key.find(delimiter)
        while cut >= 0:
            cuts.append(cut)
            cut = key.find(delimiter, cut + 1)
        for number, first in enumerate(cuts):
            yield key[:first], key[first + size :], []
            if self.connector_words:
                for last in cuts[number + 1 :]:
                    yield key[:first], key[last + size :], [key[first + size : last]]

    def __getstate__(self) -> dict[str, Any]:
        """Leave the index out of a copy or a pickle."""
        return {name: value for name, value in vars(self).items() if name != "_indexed"}

    @classmethod
    def _empty(cls, name: str, file: object) -> Self:
        """Open either model through either class, as gensim does."""
        kinds = {kind.__name__: kind for kind in (Phrases, FrozenPhrases)}
        if cls in kinds.values() and name in kinds:
            return object.__new__(kinds[name])  # type: ignore[return-value]
        return super()._empty(name, file)

    def state(self) -> State:
        scoring = next((name for name, scorer in _SCORERS.items() if scorer is self.scoring), None)
        settings = {name: getattr(self, name) for name in self._SETTINGS}
        return {**settings, "scoring": scoring, "connector_words": sorted(self.connector_words)}

    def restore(self, state: Mapping[str, Any]) -> None:
        for name in self._SETTINGS:
            if not isinstance(state[name], str if name == "delimiter" else int | float):
                raise TypeError(f"{name} is no plain value")
            setattr(self, name, state[name])
        self.scoring = _SCORERS.get(state["scoring"], _unsaved_scorer)
        self.connector_words = frozenset(state["connector_words"])

    def adopt(self, saved: Saved) -> None:
        self.restore(saved.fields)


class Phrases(_PhraseModel):
    """Finds phrases by counting a text, with gensim 4's arguments and results. `model[tokens]` joins them.

    Args:
        sentences: Lists of tokens. They are read once.
        min_count: A pair that occurs less often is no phrase.
        threshold: The score that a phrase exceeds.
        max_vocab_size: With more words and pairs than this, the rarest are forgotten.
        delimiter: What stands between a phrase's words.
        progress_per: Has no effect, since nothing is logged.
        scoring: `default`, `npmi`, or a function with the arguments of `original_scorer`.
        connector_words: Words such as `of`, which may stand inside a phrase, but at neither end.
    """

    _SETTINGS = (*_PhraseModel._SETTINGS, "max_vocab_size", "progress_per", "min_reduce", "corpus_word_count")  # noqa: SLF001

    def __init__(
        self,
        sentences: Iterable[Iterable[str]] | None = None,
        min_count: float = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | Scorer = "default",
        connector_words: Iterable[str] = frozenset(),
    ) -> None:
        if min_count <= 0:
            raise ValueError(f"min_count must be at least 1, not {min_count}.")
        if not isinstance(delimiter, str):
            raise TypeError(f"delimiter must be a string, such as '_', not {delimiter!r}.")
        self.scoring = _checked_scorer(scoring, threshold)
        self.min_count, self.threshold, self.max_vocab_size = min_count, threshold, max_vocab_size
        self.delimiter, self.progress_per, self.connector_words = delimiter, progress_per, frozenset(connector_words)
        self.min_reduce, self.corpus_word_count = 1, 0
        self._counts = PhraseCounts()
        if sentences is not None:
            self.add_vocab(sentences)

    def __str__(self) -> str:
        settings = f"min_count={self.min_count}, threshold={self.threshold}, max_vocab_size={self.max_vocab_size}"
        return f"{type(self).__name__}<{len(self._counts)} vocab, {settings}>"

    @property
    def vocab(self) -> dict[str, int]:
        """Return the count of each word and of each pair."""
        return self._counts.whole()

    @vocab.setter
    def vocab(self, counts: Mapping[str, int]) -> None:
        self._counts = PhraseCounts(counts)

    def add_vocab(self, sentences: Iterable[Iterable[str]]) -> None:
        """Count more sentences."""
        new = PhraseCounts.of(sentences, self.delimiter, self.connector_words, self.min_count, self.max_vocab_size)
        self.corpus_word_count += new.words_read
        if not len(self._counts):
            self._counts = new
            return
        self._counts.add(new.whole().items())
        self.min_reduce = max(self.min_reduce, new.pruning_bar)
        if len(self._counts) > self.max_vocab_size:
            self._counts.prune(self.min_reduce)
            self.min_reduce += 1

    def score_candidate(self, word_a: str, word_b: str, in_between: Sequence[str]) -> Scored:
        counts, delimiter = self._counts, self.delimiter
        phrase = delimiter.join([word_a, *in_between, word_b])
        together = counts.with_at_least(self._fewest).get(phrase, 0)
        if together <= 0 or together < self._fewest:
            return None, None
        first, second = counts.of_word(word_a, delimiter), counts.of_word(word_b, delimiter)
        if first <= 0 or second <= 0:
            return None, None
        score = self.scoring(
            worda_count=first,
            wordb_count=second,
            bigram_count=together,
            len_vocab=len(counts),
            min_count=self.min_count,
            corpus_word_count=self.corpus_word_count,
        )
        return (phrase, score) if score > self.threshold else (None, None)

    def export_phrases(self) -> dict[str, float]:
        """Return every phrase with its score. As in gensim, a key is scored by its first and its last part."""
        parts = (key.split(self.delimiter) for key in self._candidates())
        scored = (self.score_candidate(each[0], each[-1], each[1:-1]) for each in parts)
        return {phrase: score for phrase, score in scored if phrase is not None and score is not None}

    def freeze(self) -> "FrozenPhrases":
        """Return a small model that holds only the phrases, and cannot count more."""
        return FrozenPhrases(self)

    @property
    def _fewest(self) -> float:
        """Return the count below which no pair can be a phrase. Nothing is known of a user's own scorer."""
        is_bounded = self.scoring is npmi_scorer or (self.scoring is original_scorer and self.threshold >= 0)
        return self.min_count if is_bounded else 0

    def _candidates(self) -> list[str]:
        fewest, delimiter = self._fewest, self.delimiter
        counts = self._counts.with_at_least(fewest)
        return [key for key, count in counts.items() if count >= fewest and delimiter in key]

    def _basis(self) -> tuple[object, int]:
        counts, size = self._counts, len(self._counts)
        settings = self.min_count, self.threshold, self.delimiter, self.scoring, self.connector_words
        return (counts, counts.writes, size, self.corpus_word_count, settings), size

    def _build_index(self) -> Any:
        if not self._fewest:
            return _Everything()
        known = self._counts.with_at_least(self._fewest)

        def may_be_a_phrase(first: str, last: str, between: list[str]) -> bool:
            # To score a word that is not known, all the rare pairs would have to be spelt.
            return first not in known or last not in known or self.score_candidate(first, last, between)[1] is not None

        readings = (reading for key in self._candidates() for reading in self._readings(key))
        return _endings_by_first_word(each for each in readings if may_be_a_phrase(*each))

    def state(self) -> State:
        counts = self.vocab
        return {**super().state(), "keys": list(counts), "counts": np.fromiter(counts.values(), np.int64, len(counts))}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self._counts = PhraseCounts(_entries(state["keys"], np.asarray(state["counts"], np.int64)))


class FrozenPhrases(_PhraseModel):
    """The phrases of a `Phrases` model, without its counts. `model[tokens]` joins them.

    Args:
        phrases_model: The model whose phrases are kept.
    """

    def __init__(self, phrases_model: Phrases) -> None:
        for name in (*self._SETTINGS, "scoring", "connector_words"):
            setattr(self, name, getattr(phrases_model, name))
        self.phrasegrams = phrases_model.export_phrases()

    def __str__(self) -> str:
        settings = f"min_count={self.min_count}, threshold={self.threshold}"
        return f"{type(self).__name__}<{len(self._scores)} phrases, {settings}>"

    @property
    def phrasegrams(self) -> dict[str, float]:
        """Return each phrase's score. Add a phrase to have it joined, or delete one to keep its words apart."""
        return self._scores

    @phrasegrams.setter
    def phrasegrams(self, scores: Mapping[str, float]) -> None:
        self._scores, self._indexed = WatchedDict(scores), (None, None)

    def score_candidate(self, word_a: str, word_b: str, in_between: Sequence[str]) -> Scored:
        phrase = self.delimiter.join([word_a, *in_between, word_b])
        score = self._scores.get(phrase, -math.inf)
        return (phrase, score) if score > self.threshold else (None, None)

    def _basis(self) -> tuple[object, int]:
        size = len(self._scores)
        return (self._scores.writes, size, self.delimiter, self.connector_words), size * _KEYS_FOR_A_PAIR

    def _build_index(self) -> Any:
        return _endings_by_first_word(reading for key in self._scores for reading in self._readings(key))

    def state(self) -> State:
        return {**super().state(), "keys": list(self._scores), "scores": np.array(list(self._scores.values()), float)}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self.phrasegrams = dict(_entries(state["keys"], np.asarray(state["scores"], float)))


Phraser = FrozenPhrases


class _JoinedSentences:
    """The sentences of `corpus`, with their phrases joined as they are read. It can be read as often as `corpus`."""

    def __init__(self, model: _PhraseModel, corpus: Any) -> None:
        self.obj, self.corpus = model, corpus

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.obj.joined, self.corpus)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, place: Any) -> Any:
        return self.obj[self.corpus[place]]


def _checked_scorer(scoring: str | Scorer, threshold: float) -> Scorer:
    if scoring == "default" and threshold <= 0:
        raise ValueError(f"With the default scoring, threshold must be above 0, not {threshold}.")
    if scoring == "npmi" and not -1 <= threshold <= 1:
        raise ValueError(f"With npmi, threshold must lie between -1 and 1, such as 0.5, and not be {threshold}.")
    scorer = _SCORERS.get(scoring) if isinstance(scoring, str) else scoring
    if not callable(scorer):
        raise ValueError(f"scoring must be 'default', 'npmi' or a function, not {scoring!r}.")
    taken = inspect.signature(scorer).parameters
    if missing := [name for name in inspect.signature(original_scorer).parameters if name not in taken]:
        raise ValueError(f"The scoring function lacks the arguments {', '.join(missing)}.")
    return scorer


def _endings_by_first_word(readings: Iterable[tuple[str, str, list[str]]]) -> dict[str, set[str]]:
    index = defaultdict(set)
    for first, last, _ in readings:
        index[first].add(last)
    return dict(index)


def _entries(keys: list[str], values: np.ndarray) -> Iterator[tuple[str, Any]]:
    if not set(map(type, keys)) <= {str} or values.ndim != 1:
        raise TypeError("its phrases are not texts with numbers")
    return zip(keys, values.tolist(), strict=True)
