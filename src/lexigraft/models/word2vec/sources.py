"""The sources of skip-gram's training pairs: windows, dependency contexts, files of pairs, and lexicons."""

import numpy as np
import torch

from lexigraft.compiling import compiled
from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import require
from lexigraft.kernels.engine import WIDEST_BAND
from lexigraft.kernels.windows import Windows, draw_windows, keep_probabilities, keep_words, window_pairs
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import PARTS_OF_SPEECH, Lexicon
from lexigraft.lexicon.links import link_rows
from lexigraft.models.word2vec.dependencies import DependencyContexts
from lexigraft.models.word2vec.device_text import DeviceCorpus, DeviceSynonyms, Lookup
from lexigraft.models.word2vec.pairs import CLASS_OF_TAG, NaturalPairs, PairVocabulary
from lexigraft.models.word2vec.synonyms import MOST_COPIES, SynonymSampler, lexicon_context_pairs
from lexigraft.randomness import random_below, random_bits, random_fraction
from lexigraft.runs.settings.skipgram import PairSettings
from lexigraft.sequences import Sequences
from lexigraft.text.vocabulary import MOST_TERM_WORDS, Vocabulary

UNKNOWN = "<unk>"
KeptWords = tuple[np.ndarray, np.ndarray, np.ndarray]
_CHUNK = 1 << 22
# How often a multi-word term is trained as its separate words.
_SPLIT_TERM_PERCENT = 50


class PairSources:
    """Builds the vocabularies of words and contexts, and makes the training pairs of any sentences."""

    def __init__(self, corpus: Corpus, settings: PairSettings) -> None:
        """Build the vocabularies and subsampling probabilities, for windows, dependencies or the corpus's given pairs.

        Dependency contexts are counted here. No lexicon is loaded yet.
        """
        self._corpus, self._settings = corpus, settings
        self._given = GivenPairs(corpus, settings) if corpus.settings.format == "pairs" else None
        self._windows = not self._given and settings.contexts != "dependency"
        words, counts = corpus.words, corpus.counts
        if self._given:
            require(
                settings.lexicon_contexts == "none",
                "data.lexicon_contexts needs text, but this corpus holds (word, context) pairs. Set it to none.",
            )
            words, counts = self._given.words.names, self._given.words.counts
        elif settings.keep_unknown and UNKNOWN not in words:
            words, counts = [*words, UNKNOWN], np.append(counts, max(1, corpus.rare_count))
        keep = keep_probabilities(counts, settings.sample)
        self._keep = keep if len(words) > len(corpus.words) else np.append(keep, np.float32(0))

        self._dependencies = None
        if not self._given and settings.contexts != "window":
            self._dependencies = DependencyContexts(corpus, settings, self._keep)
        contexts, context_counts = (
            (words, counts) if self._windows or settings.lexicon_contexts != "none" else ([], counts[:0])
        )
        self._first_typed_context = len(contexts)
        if typed := self._dependencies or (self._given and self._given.contexts):
            contexts, context_counts = contexts + typed.names, np.concatenate([context_counts, typed.counts])
        self.words = Vocabulary(words, counts, corpus.vocabulary.tokenizer)
        self.vocabulary = PairVocabulary(words, contexts, context_counts, counts, self.words.tokenizer)
        self._parts = parts_table(corpus) if corpus.terms else None

        self.lexicons: list[Lexicon] = []
        self._synonyms: SynonymSampler | None = None
        self._neighbours: Sequences | None = None

    def link(self, knowledge: Knowledge) -> None:
        """Load the lexicon links that the settings use, for synonym substitution and as extra contexts."""
        settings, counts = self._settings, self.vocabulary.counts
        if for_synonyms := settings.for_synonyms(knowledge):
            classes = PARTS_OF_SPEECH if self._corpus.annotation != "none" else ("any",)
            links = self._links(for_synonyms, classes)
            weights = counts if settings.synonym_choice == "frequency" else None
            self._synonyms = SynonymSampler(links, len(classes), settings.synonym_ratio, weights)
        if for_contexts := settings.for_contexts(knowledge):
            self._neighbours = self._links(for_contexts, ("any",))

    def natural_pairs(self, sentences: np.ndarray, seed: int, kept: KeptWords | None = None) -> NaturalPairs:
        """Return the pairs that the sentences themselves give: window pairs, dependency pairs, or those of a pair file.

        `kept` is the subsampled text, if the caller already has it.
        """
        if self._given:
            return self._given.pairs(sentences, seed)
        parts = []
        if self._windows:
            words, places, ends = kept or self._kept_words(sentences, seed)
            tags = self._corpus.columns.get("tags")
            classes = np.full(len(words), CLASS_OF_TAG[0]) if tags is None else CLASS_OF_TAG[tags[places]]
            per_pair = self._settings.window_sampling == "pair"
            parts.append(NaturalPairs(*window_pairs(words, classes, ends, self._settings.window, per_pair, seed + 1)))
        if self._dependencies:
            typed = self._dependencies.pairs(sentences, seed + 3)
            parts.append(typed._replace(context=typed.context + self._first_typed_context))
        return parts[0] if len(parts) == 1 else NaturalPairs(*map(np.concatenate, zip(*parts)))

    def augmented(self, sentences: np.ndarray, seed: int) -> tuple[np.ndarray, ...]:
        """Return the sentences' pairs together with those that lexicons add, as focus words, contexts and flags.

        The flags mark the pairs from a lexicon.
        """
        kept = self._kept_words(sentences, seed) if self._neighbours else None
        natural = self.natural_pairs(sentences, seed, kept)
        pairs: tuple[np.ndarray, ...] = (natural.focus, natural.context, np.zeros(len(natural.focus), bool))
        if self._synonyms:
            pairs = self._synonyms.augment(natural, seed + 4)
        if self._neighbours and kept:
            use_all = self._settings.lexicon_contexts == "all"
            focus, context = lexicon_context_pairs(kept[0], *self._neighbours, use_all, seed + 6)
            pairs = tuple(map(np.concatenate, zip(pairs, (focus, context, np.ones(len(focus), bool)))))
        return pairs

    @property
    def has_only_windows(self) -> bool:
        """Return whether all the pairs come from plain windows, so that `windows` can replace `augmented`."""
        others = self._dependencies or self._synonyms or self._neighbours
        return self._windows and not others and self._settings.window_sampling == "focus"

    def windows(self, sentences: np.ndarray, seed: int) -> Windows:
        """Subsample the sentences, and draw a window around each word that remains."""
        words, _, ends = self._kept_words(sentences, seed)
        windows: Windows = draw_windows(words, ends, self._settings.window, seed + 1)
        return windows

    def why_not_on_device(self) -> str | None:
        """Return a phrase naming the feature that prevents making these pairs on a GPU, or None."""
        reasons = {
            "dependency contexts": self._dependencies,
            "lexicon_contexts": self._neighbours,
            "terms of several words": self._parts is not None,
            f"a window over {WIDEST_BAND}": self._windows and self._settings.window > WIDEST_BAND,
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    def on_device(self, device: torch.device, sample: np.ndarray) -> tuple[DeviceCorpus, DeviceSynonyms | None]:
        """Copy the corpus and the synonym sampler, if there is one, to the device, and return both.

        `sample` holds the indices of some sentences, from which the share of the text that has synonyms is estimated.
        """
        words, contexts = Lookup(np.arange(len(self._keep), dtype=np.int32), self._keep), None
        if self._given:
            words, contexts = (Lookup(each.rows, each.keep) for each in (self._given.words, self._given.contexts))
        corpus = DeviceCorpus(self._corpus.columns, self._corpus.offsets, words, contexts, device)
        if not self._synonyms:
            return corpus, None
        copies, _ = self._synonyms.copies_needed(self.natural_pairs(sample, 0))
        return corpus, DeviceSynonyms(self._synonyms, copies, device)

    def check_ratio(self, sentences: np.ndarray) -> None:
        """Warn if too few words of these sentences have synonyms to reach `synonym_ratio`."""
        reachable = self._synonyms.reachable_ratio(self.natural_pairs(sentences, 0)) if self._synonyms else 1.0
        if reachable < self._settings.synonym_ratio:
            log.warning(
                "The lexicon covers so few words that only about %.2g%% of training pairs will use a synonym, not the "
                "%.2g%% of data.synonym_ratio. Each pair from the text is copied at most %d times.",
                100 * reachable, 100 * self._settings.synonym_ratio, MOST_COPIES,
            )  # fmt: skip

    def _kept_words(self, sentences: np.ndarray, seed: int) -> KeptWords:
        """Subsample the sentences, and return the kept words, their corpus positions and the sentences' ends."""
        corpus = self._corpus
        arguments = corpus.columns["tokens"], corpus.offsets, sentences, self._keep, seed
        return keep_words(*arguments) if self._parts is None else keep_words_and_terms(*arguments, self._parts)

    def _links(self, knowledge: Knowledge, classes: tuple[str, ...]) -> Sequences:
        """Return the vocabulary rows that the lexicons link to each word, for each part of speech in `classes`.

        Add the lexicons to `self.lexicons`, and raise an error if they give no link.
        """
        lexicon, language = knowledge.synonyms_and_antonyms(self.words), knowledge.language
        self.lexicons += [each.only("synonyms", "antonyms") for each in knowledge.lexicons]
        words, names = self.vocabulary.words, ", ".join(each.reading.name for each in knowledge.open_named())
        links = link_rows(lexicon, self.words, classes=classes, language=language, skip_function_words=language == "en")
        require(
            len(links.values),
            f"The lexicon {names} links no two of the "
            f"{len(words):,} words in the vocabulary ({', '.join(words[:5])}, ...). Check its language and "
            "spelling, or train without one: --data.synonym_ratio 0.",
        )
        return links


class _Column:
    """The vocabulary of one column, the words or the contexts, of a corpus of (word, context) pairs."""

    def __init__(self, corpus: Corpus, tokens: np.ndarray, min_count: int, sample: float, option: str) -> None:
        """Count the column's `tokens`, and give a row to each that occurs `min_count` times or more, commonest first.

        `sample` is the subsampling threshold. `option` is the name of the `min_count` setting, for the error if no
        token is left.
        """
        types = corpus.types
        counts = np.zeros(len(types), np.int64)
        for start in range(0, len(tokens), _CHUNK):
            counts += np.bincount(tokens[start : start + _CHUNK], minlength=len(types))
        kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
        require(len(kept), f"{option} {min_count} filters out all the pairs in {corpus.path}. Lower it.")
        self.tokens, self.names, self.counts = tokens, [types[token] for token in kept], counts[kept]
        self.rows, self.keep = np.zeros(len(types), np.int32), np.zeros(len(types), np.float32)
        self.rows[kept], self.keep[kept] = np.arange(len(kept)), keep_probabilities(self.counts, sample)


class GivenPairs:
    """The source of pairs for a corpus in which each sentence is one (word, context) pair."""

    def __init__(self, corpus: Corpus, settings: PairSettings) -> None:
        """Build one vocabulary from the pairs' first tokens, the words, and another from their contexts."""
        tokens, sample = corpus.columns["tokens"], settings.sample
        self.words = _Column(corpus, tokens[0::2], corpus.settings.min_count, sample, "min_count")
        self.contexts = _Column(corpus, tokens[1::2], settings.context_min_count, sample, "context_min_count")

    def pairs(self, sentences: np.ndarray, seed: int) -> NaturalPairs:
        """Subsample the pairs with these sentence indices, and return them as table rows."""
        words, contexts = self.words.tokens[sentences], self.contexts.tokens[sentences]
        kept = np.random.default_rng(seed).random(len(words)) < self.words.keep[words] * self.contexts.keep[contexts]
        classes = np.full(np.count_nonzero(kept), PARTS_OF_SPEECH.index("any"), np.uint8)
        return NaturalPairs(self.words.rows[words[kept]], self.contexts.rows[contexts[kept]], classes)


@compiled(nogil=True)
def keep_words_and_terms(
    tokens: np.ndarray, offsets: np.ndarray, sentences: np.ndarray, keep: np.ndarray, seed: int, parts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Subsample as `keep_words` does, but first split each multi-word term into its parts half of the time.

    The parts then get the term's contexts too. `parts` has a row for each entry of `keep`, padded with -1. Return the
    kept words, their corpus positions and the sentences' ends.
    """
    size = 0
    for sentence in sentences:
        size += MOST_TERM_WORDS * (offsets[sentence + 1] - offsets[sentence])
    words, places = np.empty(size + 1, np.int32), np.empty(size + 1, np.int64)
    ends, waiting = np.empty(len(sentences), np.int64), np.empty(MOST_TERM_WORDS, np.int64)
    kept = draws = 0
    for number, sentence in enumerate(sentences):
        for place in range(offsets[sentence], offsets[sentence + 1]):
            waiting[0], depth = min(tokens[place], len(keep) - 1), 1
            while depth:
                depth -= 1
                draws += 1
                word, bits = waiting[depth], random_bits(seed, draws)
                if parts[word, 0] >= 0 and random_below(bits, 100) < _SPLIT_TERM_PERCENT:
                    for column in range(MOST_TERM_WORDS - 1, -1, -1):
                        if parts[word, column] >= 0 and depth < MOST_TERM_WORDS:
                            waiting[depth] = parts[word, column]
                            depth += 1
                else:
                    words[kept], places[kept] = word, place
                    kept += random_fraction(bits) < keep[word]
        ends[number] = kept
    return words[:kept], places[:kept], ends


def parts_table(corpus: Corpus) -> np.ndarray:
    """Return a table with the word ids of each multi-word term's parts, padded with -1, indexed by the term's id.

    Other words' rows are all -1. The last row stands for every word outside the vocabulary.
    """
    outside = len(corpus.words)
    rows = {word: row for row, word in enumerate(corpus.words)}
    table = np.full((outside + 1, MOST_TERM_WORDS), -1, np.int32)
    for term in corpus.terms:
        if term.key in rows:
            table[rows[term.key], : len(term.parts)] = [rows.get(part, outside) for part in term.parts]
    return table
