"""The options of skip-gram's data and model."""

from dataclasses import dataclass, field, replace
from typing import Literal

from lexigraft.corpus.settings import check_split
from lexigraft.errors import require, require_range
from lexigraft.io import limits
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.options import LEXICONS, MODELS, TABLES, check_choices
from lexigraft.vectors.trained import Table
from lexigraft.vectors.vectors import check_partition


@dataclass(frozen=True, kw_only=True)
class PairSettings:
    """The options that choose skip-gram's training pairs, each of a centre (focus) word and a context.

    Args:
        contexts: Words in a window, neighbours in the dependency tree, or both.
        window: The furthest distance of a context word, within a sentence.
        window_sampling: Draw the window's size for each focus word or, as in Ramírez Echavarría (2022), for each pair.
        sample: The threshold for subsampling frequent words. 0 keeps every word.
        keep_unknown: Replace rare words with `<unk>`, as in Ramírez Echavarría (2022), instead of removing them.
        synonym_ratio: The share of all pairs whose focus word is replaced with a synonym.
        synonym_choice: Choose among synonyms evenly, or by their frequency.
        lexicon: Your glossaries and thesauri, as files or names. With none, English gets WordNet.
        lexicon_encoding: The encoding of the lexicons, if it is not the corpus's.
        dictionary: A bilingual dictionary, used to enrich the vectors from another language's vectors.
        pivot: Vectors of that other language. Default: the packaged English ones.
        join_terms: Join each multi-word term in your own lexicons into one token.
        lexicon_contexts: Also predict one sampled lexicon neighbour of each word, or all (Kiela et al. 2015).
        context_lexicon: The lexicons for `lexicon_contexts`, if they are not those of `lexicon`.
        exclude_pairs: Benchmark files whose pairs are removed from every lexicon.
        exclude_words: Benchmark files whose words are removed from every lexicon.
        context_min_count: Dependency contexts that occur less often are left out.
        collapse_prepositions: Link a preposition's object straight to its head, as `prep_with`.
        relation_weights: How often each dependency relation's pairs are used. `prep` covers all collapsed
            prepositions and `*` all relations not named. 0 leaves a relation out.
        validation: The share of sentences held out for validation. Default: the corpus's setting.
        test: The share of sentences kept for testing. Default: the corpus's setting.
        batch_words: The most words of text in one Lightning step.
    """

    contexts: Literal["window", "dependency", "both"] = "window"
    window: int = 5
    window_sampling: Literal["focus", "pair"] = "focus"
    sample: float = 1e-4
    keep_unknown: bool = False
    synonym_ratio: float = 0.0
    synonym_choice: Literal["uniform", "frequency"] = "uniform"
    lexicon: list[str] = field(default_factory=list, metadata=LEXICONS)
    lexicon_encoding: str | None = None
    dictionary: str | None = field(default=None, metadata=LEXICONS)
    pivot: str | None = field(default=None, metadata=MODELS)
    join_terms: bool = True
    lexicon_contexts: Literal["none", "sampled", "all"] = "none"
    context_lexicon: list[str] = field(default_factory=list, metadata=LEXICONS)
    exclude_pairs: list[str] = field(default_factory=list, metadata=TABLES)
    exclude_words: list[str] = field(default_factory=list, metadata=TABLES)
    context_min_count: int = 5
    collapse_prepositions: bool = True
    relation_weights: dict[str, float] = field(default_factory=dict)
    validation: float | None = None
    test: float | None = None
    batch_words: int = 250_000

    def __post_init__(self) -> None:
        check_choices(self)
        require_range("window", self.window, 1, 1001)
        require_range("sample", self.sample, 0, 1)
        require_range("synonym_ratio", self.synonym_ratio, 0, 1)
        require_range("context_min_count", self.context_min_count, 1)
        require_range("batch_words", self.batch_words, 1)
        for relation, weight in self.relation_weights.items():
            require_range(f"The weight of {relation}", weight, 0, 100)
        check_split(self.validation or 0, self.test or 0)

    def knowledge(self, of_text: Knowledge) -> Knowledge:
        """Return a copy of `of_text` with these settings' lexicons, dictionary and excluded benchmarks."""
        own = replace(of_text.with_lexicons(self.lexicon), encoding=self.lexicon_encoding or of_text.encoding)
        own = replace(own, dictionary=self.dictionary, pivot=self.pivot)
        return own.with_held_out(self.exclude_pairs, self.exclude_words)

    def for_synonyms(self, knowledge: Knowledge) -> Knowledge | None:
        """Return the lexicons for synonym replacement, by default WordNet, or None if `synonym_ratio` is 0."""
        return knowledge.with_default_wordnet() if self.synonym_ratio else None

    def for_contexts(self, knowledge: Knowledge) -> Knowledge | None:
        """Return the lexicons for `lexicon_contexts`, or None if that is off.

        They are those of `context_lexicon`, or else those of `knowledge`, or else WordNet.
        """
        return (
            None
            if self.lexicon_contexts == "none"
            else knowledge.with_lexicons(self.context_lexicon).with_default_wordnet()
        )


@dataclass(frozen=True, kw_only=True)
class SkipGramSettings:
    """The options of the skip-gram model and its optimisation.

    Args:
        dim: The number of dimensions.
        objective: `skipgram` predicts each context from the word, and `cbow` the word from its contexts' mean.
        subwords: Learn a vector for each character n-gram too, and add their mean to each word's own.
        min_ngram: With `subwords`, the fewest characters in an n-gram.
        max_ngram: With `subwords`, the most characters in an n-gram.
        negatives: Negative samples for each pair.
        noise_power: Negatives are drawn from the contexts' counts raised to this power.
        share_negatives: Let neighbouring pairs share their negative samples, which is far faster. It applies only if
            the learning rate ends at 0.01 or lower.
        learning_rate: The learning rate for one pair's gradient, like gensim's alpha.
        schedule: Keep the rate constant, or lower it in a straight line to `final_learning_rate`.
        final_learning_rate: The rate at the end of a linear schedule.
        partition: Let pairs that come from a lexicon change only this share of the dimensions, counted from the first.
        pretrained: A vector file, run or name to start the input vectors from.
        freeze: With `--continue_from`, train only the new words.
        start: `word2vec` starts the output vectors at zero. `thesis` starts them at random, and starts words
            that `pretrained` lacks at zero.
        vectors: Which vectors become the result: the input vectors, the output vectors, or their sum.
        output_share: The weight of the output vectors in the table `sum`.
        center: Subtract the mean vector from the result.
        engine: `auto` takes the Numba kernel on a CPU, and otherwise torch. `triton` is a fused kernel for CUDA.
        threads: CPU threads for each process. Default: all that the process may use.
        torch_batch: Pairs in one update of the torch engine, or of a subclass's optimiser. Default: by the device.
        sync_every: With several devices, the steps between exchanges of updates.
    """

    dim: int = 300
    objective: Literal["skipgram", "cbow"] = "skipgram"
    subwords: bool = False
    min_ngram: int = 3
    max_ngram: int = 6
    negatives: int = 5
    noise_power: float = 0.75
    share_negatives: bool = True
    learning_rate: float = 0.05
    schedule: Literal["linear", "constant"] = "linear"
    final_learning_rate: float = 1e-4
    partition: float | None = None
    pretrained: str | None = field(default=None, metadata=MODELS)
    freeze: bool = False
    start: Literal["word2vec", "thesis"] = "word2vec"
    vectors: Table = "sum"
    output_share: float = 0.5
    center: bool = True
    engine: Literal["auto", "numba", "torch", "triton"] = "auto"
    threads: int | None = None
    torch_batch: int | None = None
    sync_every: int = 2

    def __post_init__(self) -> None:
        check_choices(self)
        require_range("dim", self.dim, 1, limits.MAX_DIMENSIONS + 1)
        require_range("negatives", self.negatives, 1, 1001)
        require_range("noise_power", self.noise_power, -1, 2)
        require(0 < self.learning_rate < float("inf"), f"learning_rate must be above 0, not {self.learning_rate}.")
        require_range("final_learning_rate", self.final_learning_rate, 0)
        require_range("min_ngram", self.min_ngram, 1, 21)
        require_range("max_ngram", self.max_ngram, self.min_ngram, 21)
        require(
            not (self.freeze and self.subwords),
            "freeze cannot be used with subwords, which all words share. Turn one of them off.",
        )
        require_range("output_share", self.output_share, 0, 100)
        require_range("sync_every", self.sync_every, 1)
        for name in ("threads", "torch_batch"):
            if getattr(self, name) is not None:
                require_range(name, getattr(self, name), 1)
        check_partition(self.partition, self.dim)
