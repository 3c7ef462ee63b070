"""The LightningDataModule that serves batches of trees."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np
from torch_geometric.data import Batch

from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus, SplitName
from lexigraft.corpus.splits import token_positions, words_only_in
from lexigraft.errors import require
from lexigraft.io.sources import PathLike
from lexigraft.models.datamodule import CorpusDataModule
from lexigraft.models.hyperparameters import as_settings
from lexigraft.models.loader import StepLoader, placeholder_loader
from lexigraft.models.struct2seq.sentences import Trees, batches_of
from lexigraft.models.struct2seq.trees import TreeVocabulary, tree_batch
from lexigraft.randomness import derive_seed, permute
from lexigraft.runs.settings.struct2seq import TreeSettings
from lexigraft.text.vocabulary import Vocabulary

# Sentences are sorted by length within pools of this many batches.
_POOL = 32
_SENTENCES_AT_ONCE = 1_000_000


class TreeDataModule(CorpusDataModule):
    """A DataModule that serves a parsed corpus's trees as torch-geometric batches of sentences of similar length.

    `skipped` counts the sentences that are longer than `max_length`.

    Args:
        corpus: A corpus that was prepared with parses, or its folder.
        settings: The batch size, the longest sentence and the held-out splits.
        seed: The seed of the sentences' order. Default: that of `seed_everything`, or 0.
    """

    def __init__(
        self, corpus: Corpus | PathLike, settings: TreeSettings | None = None, *, seed: int | None = None
    ) -> None:
        """Store the corpus, the settings and the seed. The corpus's dependency trees are not read yet."""
        super().__init__(corpus, as_settings(TreeSettings, settings), seed)

    @cached_property
    def vocabulary(self) -> TreeVocabulary:
        """Build the corpus's `TreeVocabulary`, marking the words that no training sentence contains."""
        corpus = self.corpus
        others = np.setdiff1d(np.arange(len(corpus)), self._sentences["train"])
        untrained = words_only_in(others, corpus.columns["tokens"], corpus.offsets, len(corpus.words))
        return TreeVocabulary(
            corpus.words,
            np.append(corpus.counts, [max(1, corpus.rare_count), 1, len(corpus)]),
            corpus.settings,
            tuple(corpus.relation_names),
            tuple(untrained.tolist()),
        )

    @cached_property
    def words(self) -> Vocabulary:  # type: ignore[override]
        """Return the vocabulary of the words that occur in the training sentences."""
        return self.corpus.vocabulary.subset(np.setdiff1d(np.arange(len(self.corpus.words)), self.vocabulary.untrained))

    @property
    def skipped(self) -> int:
        """Return the number of sentences that are left out for being longer than `max_length`."""
        return len(self.corpus) - sum(map(len, self._sentences.values()))

    def setup(self, stage: str) -> None:
        """Choose the seed, and select each split's sentences, which checks that the corpus is usable."""
        super().setup(stage)
        _ = self._sentences

    def train_dataloader(self) -> StepLoader[Batch]:
        return self._loader("train")

    def val_dataloader(self) -> StepLoader[Batch]:
        return self._loader("validation")

    def test_dataloader(self) -> StepLoader[Batch]:
        return self._loader("test")

    def predict_dataloader(self) -> Iterator[Trees]:
        """Return batches of every sentence of the corpus, in order."""
        return batches_of(self.corpus, self.vocabulary)

    @property
    def training_words(self) -> int:
        return int(self._lengths(self._sentences["train"]).sum())

    @cached_property
    def _sentences(self) -> dict[SplitName, np.ndarray]:
        """Return the indices of each split's sentences that fit `max_length`, and log how many are skipped.

        Raise an error if the corpus has no parses, or if no training sentence is left.
        """
        self.corpus.require_parses("Struct2Seq needs")
        sentences, longest = {name: self._short_sentences(name) for name in self._splits}, self.settings.max_length
        require(len(sentences["train"]), f"Every training sentence is over {longest} words. Raise data.max_length.")
        if skipped := len(self.corpus) - sum(map(len, sentences.values())):
            log.info("Skipping %s sentences of over %d words (data.max_length).", f"{skipped:,}", longest)
        return sentences

    def _short_sentences(self, name: SplitName) -> np.ndarray:
        """Return the indices of the split's sentences that have at most `max_length` words."""
        count = self._splits[name].size // _SENTENCES_AT_ONCE + 1
        shares = (self._splits[name].sentences(index, count) for index in range(count))
        return np.concatenate(
            [each[self._lengths(each) <= self.settings.max_length].astype(np.uint32) for each in shares]
        )

    def _lengths(self, sentences: np.ndarray) -> np.ndarray:
        """Return the number of words in each of the sentences with these indices."""
        return np.asarray(self.corpus.offsets[sentences + 1] - self.corpus.offsets[sentences])

    def _loader(self, name: SplitName) -> StepLoader[Batch]:
        """Return a loader of a split's trees, shuffled and batched by length, or a placeholder if it has none."""
        sentences, columns, unknown = self._sentences[name], self.corpus.columns, self.vocabulary.unknown
        if not len(sentences):
            return placeholder_loader(self.trainer)

        @lru_cache(2)
        def pool(epoch: int, first: int, count: int) -> list[np.ndarray]:
            """Return the sentence indices of a pool of batches, starting at batch `first` of the epoch's `count`.

            The pool's sentences are sorted by length and cut into batches, and the batches are shuffled.
            """
            batches, seed = min(_POOL, count - first), derive_seed(self._seed, epoch)
            start, stop = len(sentences) * first // count, len(sentences) * (first + batches) // count
            # With fewer sentences than batches, one is used twice, so that every rank has a batch.
            places = np.arange(start, max(stop, start + batches)) % len(sentences)
            chosen = sentences[permute(places, len(sentences), seed)]
            buckets = np.array_split(chosen[np.argsort(self._lengths(chosen), kind="stable")], batches)
            return [buckets[place] for place in np.random.default_rng([seed, first]).permutation(batches)]

        def make(epoch: int, index: int, count: int) -> Batch:
            """Build the trees of batch `index` of the epoch's `count` batches."""
            chosen = pool(epoch, index - index % _POOL, count)[index % _POOL]
            places, lengths = token_positions(self.corpus.offsets, chosen)
            tokens = columns["tokens"][places]
            words, relations = np.minimum(tokens, unknown), columns["relations"][places] + 1
            return tree_batch(words, columns["heads"][places], lengths, chosen, relation=relations, spelling=tokens)

        return StepLoader(make, -(-len(sentences) // self.settings.batch_size), self.trainer, training=name == "train")
