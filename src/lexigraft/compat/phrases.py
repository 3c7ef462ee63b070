"""Replacements for gensim 4's `Phrases` and `FrozenPhrases`, which join words that often occur together."""

import inspect
import math
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Self

import numpy as np

from lexigraft.compat.phrase_counts import PhraseCounts, WatchedDict
from lexigraft.compat.saved_phrases import SavedPhrases
from lexigraft.compat.storage import Saveable, State
from lexigraft.errors import LexigraftError
from lexigraft.vectors.formats.gensim_saves import GensimSave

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
    """Raise an error that asks the user to set their scoring function again, since it was not saved."""
    raise LexigraftError(
        "This model was saved with a scoring function of your own, and no code is loaded from a file. "
        "Set it again, as in: model.scoring = your_function"
    )


_SCORERS: dict[str, Scorer] = {"default": original_scorer, "npmi": npmi_scorer}


class _AllPairs:
    """A placeholder for the phrase index, which allows every pair of words."""

    def get(self, word: str, default: Any) -> "_AllPairs":
        """Return this object, which contains every word, whatever `word` is."""
        return self

    def __contains__(self, word: object) -> bool:
        return True


class _PhraseModel(Saveable):
    """The base of `Phrases` and `FrozenPhrases`, which joins the phrases in a sentence from left to right."""

    _GENSIM_READER = SavedPhrases
    _SETTINGS: tuple[str, ...] = ("min_count", "threshold", "delimiter")
    min_count: float
    threshold: float
    delimiter: str
    scoring: Scorer
    connector_words: frozenset[str]
    _indexed: tuple[Any, Any] = (None, None)
    _words_without_index = 0

    def score_candidate(self, word_a: str, word_b: str, in_between: Sequence[str]) -> Scored:
        """Return `(phrase, score)` if two words and the connectors between them form a phrase, or `(None, None)`."""
        raise NotImplementedError

    def __getitem__(self, sentence: Iterable[Any]) -> Any:
        """Join the phrases in a list of tokens. For many sentences, return an iterable that joins them lazily."""
        items = iter(sentence)
        try:
            first = next(items)
        except StopIteration:
            return []
        whole = chain([first], items) if items is sentence else sentence
        return self.join_phrases(whole) if isinstance(first, str) else _JoinedSentences(self, whole)

    def join_phrases(self, sentence: Iterable[str]) -> list[str]:
        """Return a sentence's tokens, with each phrase joined into one token."""
        words = list(sentence)
        for start, stop, phrase, _ in reversed(self._phrases_in(words)):
            words[start:stop] = (phrase,)
        return words if all(words) else list(filter(self._is_kept, words))

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Yield `(phrase, score)` for each phrase in a sentence and `(word, None)` for each other word, in order."""
        words = list(sentence)
        scored: list[tuple[str, float | None]] = [(word, None) for word in words]
        for start, stop, phrase, score in reversed(self._phrases_in(words)):
            scored[start:stop] = [(phrase, score)]
        yield from (each for each in scored if self._is_kept(each[0]))

    def find_phrases(self, sentences: Iterable[Iterable[str]]) -> dict[str, float]:
        """Return a dict of the phrases that occur in these sentences, with their scores."""
        return {phrase: score for each in sentences for _, _, phrase, score in self._phrases_in(list(each))}

    def _is_kept(self, word: str) -> bool:
        """Return whether a token stays in the output. As in gensim, empty ones go unless they are connectors."""
        return bool(word) or word in self.connector_words

    def _phrases_in(self, words: list[str]) -> list[tuple[int, int, str, float]]:
        """Find the phrases in `words` from left to right, without overlaps, as `(start, stop, phrase, score)`."""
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
        """Return a mapping from each word that may begin a phrase to the words that may end it.

        `words` is the current sentence's length. The index only saves time, so it is built once enough words have been
        processed to repay the cost. Until then, a placeholder allows every pair. So a model that changes between
        sentences is not indexed each time.
        """
        basis, size = self._index_version()
        if self._indexed[0] != basis:
            self._indexed, self._words_without_index = (basis, None), 0
        if self._indexed[1] is None:
            self._words_without_index += words
            if self._words_without_index * _KEYS_FOR_A_PAIR < size or not self.delimiter:
                return _AllPairs()
            self._indexed = basis, self._build_index()
        return self._indexed[1]

    def _index_version(self) -> tuple[object, int]:
        """Return a value that changes whenever the index becomes stale, and the cost of building it, in keys."""
        raise NotImplementedError

    def _build_index(self) -> Any:
        """Build the mapping from each word that may begin a phrase to the words that may end it."""
        raise NotImplementedError

    def _split_key(self, key: str) -> Iterator[tuple[str, str, list[str]]]:
        """Yield each way to split a phrase's key at delimiters, as `(first word, last word, text between them)`."""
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
    def _new_instance(cls, name: str, file: object) -> Self:
        """Create an uninitialised model of the saved class `name`. As in gensim, each phrase class loads the other."""
        kinds = {kind.__name__: kind for kind in (Phrases, FrozenPhrases)}
        if cls in kinds.values() and name in kinds:
            return object.__new__(kinds[name])  # type: ignore[return-value]
        return super()._new_instance(name, file)

    def state(self) -> State:
        """Return the settings, the scorer's name and the connector words for `save`. A custom scorer is not saved."""
        scoring = next((name for name, scorer in _SCORERS.items() if scorer is self.scoring), None)
        settings = {name: getattr(self, name) for name in self._SETTINGS}
        return {**settings, "scoring": scoring, "connector_words": sorted(self.connector_words)}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Validate and load the settings, the scorer and the connector words from a dict that `state` returned."""
        for name in self._SETTINGS:
            if not isinstance(state[name], str if name == "delimiter" else int | float):
                raise TypeError(
                    f"{name} has the wrong type: delimiter must be a string, and the other settings numbers"
                )
            setattr(self, name, state[name])
        self.scoring = _SCORERS.get(state["scoring"], _unsaved_scorer)
        self.connector_words = frozenset(state["connector_words"])

    def restore_from_gensim(self, saved: GensimSave) -> None:
        """Load the contents of a phrase model that gensim saved."""
        self.restore(saved.fields)


class Phrases(_PhraseModel):
    """A model that finds phrases by counting a text, with gensim 4's arguments and results.

    `model[tokens]` joins the phrases in a sentence.

    Args:
        sentences: Lists of tokens. They are read once.
        min_count: A pair that occurs less often is never a phrase.
        threshold: A pair is a phrase if its score is above this. A higher value gives fewer phrases.
        max_vocab_size: With more words and pairs than this, the rarest are dropped from the counts.
        delimiter: The string that joins a phrase's words.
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
        """Return the dict of the counts of all words and pairs. Editing it changes the model."""
        return self._counts.all_counts()

    @vocab.setter
    def vocab(self, counts: Mapping[str, int]) -> None:
        self._counts = PhraseCounts(counts)

    def add_vocab(self, sentences: Iterable[Iterable[str]]) -> None:
        """Add the words and pairs of more sentences to the counts. Beyond `max_vocab_size`, the rarest are dropped."""
        new = PhraseCounts.of(sentences, self.delimiter, self.connector_words, self.min_count, self.max_vocab_size)
        self.corpus_word_count += new.words_read
        if not len(self._counts):
            self._counts = new
            return
        self._counts.add(new.all_counts().items())
        self.min_reduce = max(self.min_reduce, new.prune_threshold)
        if len(self._counts) > self.max_vocab_size:
            self._counts.prune(self.min_reduce)
            self.min_reduce += 1

    def score_candidate(self, word_a: str, word_b: str, in_between: Sequence[str]) -> Scored:
        """Score two words and the connectors between them by their counts.

        Return `(phrase, score)` if the score exceeds `threshold`, and otherwise `(None, None)`.
        """
        counts, delimiter = self._counts, self.delimiter
        phrase = delimiter.join([word_a, *in_between, word_b])
        together = counts.with_at_least(self._min_phrase_count).get(phrase, 0)
        if together <= 0 or together < self._min_phrase_count:
            return None, None
        first, second = counts.count_of_word(word_a, delimiter), counts.count_of_word(word_b, delimiter)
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
        """Return a dict of all phrases and their scores. As in gensim, a key is scored by its first and last word."""
        parts = (key.split(self.delimiter) for key in self._candidates())
        scored = (self.score_candidate(each[0], each[-1], each[1:-1]) for each in parts)
        return {phrase: score for phrase, score in scored if phrase is not None and score is not None}

    def freeze(self) -> "FrozenPhrases":
        """Return a smaller `FrozenPhrases` model that holds only the phrases, and cannot count more text."""
        return FrozenPhrases(self)

    @property
    def _min_phrase_count(self) -> float:
        """Return the count below which no pair can be a phrase: `min_count`, or 0 if the scorer gives no such bound."""
        is_bounded = self.scoring is npmi_scorer or (self.scoring is original_scorer and self.threshold >= 0)
        return self.min_count if is_bounded else 0

    def _candidates(self) -> list[str]:
        """Return the keys that contain the delimiter and are frequent enough to be phrases."""
        fewest, delimiter = self._min_phrase_count, self.delimiter
        counts = self._counts.with_at_least(fewest)
        return [key for key, count in counts.items() if count >= fewest and delimiter in key]

    def _index_version(self) -> tuple[object, int]:
        """Return the counts and settings on which the index depends, and the number of keys."""
        counts, size = self._counts, len(self._counts)
        settings = self.min_count, self.threshold, self.delimiter, self.scoring, self.connector_words
        return (counts, counts.writes, size, self.corpus_word_count, settings), size

    def _build_index(self) -> Any:
        """Map each word that may begin a phrase to the words that may end it.

        If the scorer could accept a pair of any count, return a placeholder that allows all pairs.
        """
        if not self._min_phrase_count:
            return _AllPairs()
        known = self._counts.with_at_least(self._min_phrase_count)

        def may_be_a_phrase(first: str, last: str, between: list[str]) -> bool:
            """Return whether the pair scores as a phrase, or has a word whose count is not in `known`."""
            # Scoring a word outside `known` would mean building the keys of all the rare pairs.
            return first not in known or last not in known or self.score_candidate(first, last, between)[1] is not None

        readings = (reading for key in self._candidates() for reading in self._split_key(key))
        return _endings_by_first_word(each for each in readings if may_be_a_phrase(*each))

    def state(self) -> State:
        """Return the settings, and all keys with their counts, for `save` to write."""
        counts = self.vocab
        return {**super().state(), "keys": list(counts), "counts": np.fromiter(counts.values(), np.int64, len(counts))}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Load the settings and the counts from a dict that `state` returned."""
        super().restore(state)
        self._counts = PhraseCounts(_zip_entries(state["keys"], np.asarray(state["counts"], np.int64)))


class FrozenPhrases(_PhraseModel):
    """The phrases of a `Phrases` model, without its counts. `model[tokens]` joins the phrases in a sentence.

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
        """Return the dict of phrases and scores. Add a phrase to have it joined, or delete one to keep it apart."""
        return self._scores

    @phrasegrams.setter
    def phrasegrams(self, scores: Mapping[str, float]) -> None:
        self._scores, self._indexed = WatchedDict(scores), (None, None)

    def score_candidate(self, word_a: str, word_b: str, in_between: Sequence[str]) -> Scored:
        """Return `(phrase, score)` if the joined words have a stored score above `threshold`, or `(None, None)`."""
        phrase = self.delimiter.join([word_a, *in_between, word_b])
        score = self._scores.get(phrase, -math.inf)
        return (phrase, score) if score > self.threshold else (None, None)

    def _index_version(self) -> tuple[object, int]:
        """Return the values on which the index depends, and the cost of building it, in keys."""
        size = len(self._scores)
        return (self._scores.writes, size, self.delimiter, self.connector_words), size * _KEYS_FOR_A_PAIR

    def _build_index(self) -> Any:
        """Map the first word of each stored phrase to the words that may end it."""
        return _endings_by_first_word(reading for key in self._scores for reading in self._split_key(key))

    def state(self) -> State:
        """Return the settings, and the phrases with their scores, for `save` to write."""
        return {**super().state(), "keys": list(self._scores), "scores": np.array(list(self._scores.values()), float)}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Load the settings and the phrases from a dict that `state` returned."""
        super().restore(state)
        self.phrasegrams = dict(_zip_entries(state["keys"], np.asarray(state["scores"], float)))


Phraser = FrozenPhrases


class _JoinedSentences:
    """The sentences of `corpus`, with their phrases joined as they are read. It can be read as often as `corpus`."""

    def __init__(self, model: _PhraseModel, corpus: Any) -> None:
        self.obj, self.corpus = model, corpus

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.obj.join_phrases, self.corpus)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, place: Any) -> Any:
        """Return the sentence, or slice of sentences, at `place`, with its phrases joined."""
        return self.obj[self.corpus[place]]


def _checked_scorer(scoring: str | Scorer, threshold: float) -> Scorer:
    """Return the scoring function for a name or a callable, after validating its arguments and the `threshold`."""
    if scoring == "default" and threshold <= 0:
        raise ValueError(f"With the default scoring, threshold must be above 0, not {threshold}.")
    if scoring == "npmi" and not -1 <= threshold <= 1:
        raise ValueError(f"With npmi, threshold must be between -1 and 1, not {threshold}. Try 0.5.")
    scorer = _SCORERS.get(scoring) if isinstance(scoring, str) else scoring
    if not callable(scorer):
        raise ValueError(f"scoring must be 'default', 'npmi' or a function, not {scoring!r}.")
    taken = inspect.signature(scorer).parameters
    if missing := [name for name in inspect.signature(original_scorer).parameters if name not in taken]:
        raise ValueError(f"The scoring function lacks the arguments {', '.join(missing)}.")
    return scorer


def _endings_by_first_word(readings: Iterable[tuple[str, str, list[str]]]) -> dict[str, set[str]]:
    """Group `(first, last, between)` triples into a mapping from each first word to the set of its last words."""
    index = defaultdict(set)
    for first, last, _ in readings:
        index[first].add(last)
    return dict(index)


def _zip_entries(keys: list[str], values: np.ndarray) -> Iterator[tuple[str, Any]]:
    """Pair saved keys with their numbers. Raise TypeError unless the keys are strings and `values` is a vector."""
    if not set(map(type, keys)) <= {str} or values.ndim != 1:
        raise TypeError("its phrases are not strings with one number each")
    return zip(keys, values.tolist(), strict=True)
