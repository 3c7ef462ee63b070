"""Skip-gram's weight tables, their initialisation, and their conversion to `Vectors`."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from lexigraft.errors import require
from lexigraft.kernels.memory import require_room
from lexigraft.kernels.subwords import SubwordTables
from lexigraft.kernels.tiles import padded_table
from lexigraft.kernels.torch_subwords import TorchSubwords
from lexigraft.models.hyperparameters import as_settings
from lexigraft.models.module import VectorModule
from lexigraft.models.pretrained import pretrained_rows
from lexigraft.models.word2vec.pairs import PairVocabulary
from lexigraft.runs.settings.skipgram import SkipGramSettings
from lexigraft.text.ngrams import NgramIndex
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.trained import (
    Table,
    check_table,
    skipgram_vectors,
    stored_counts_and_tokenizer,
    table_keys,
    table_vocabulary,
)
from lexigraft.vectors.vectors import Vectors, check_partition


class SkipGramTables(VectorModule):
    """The weights of a skip-gram model, without the training logic.

    `inputs` has a row for each word and `outputs` for each context, padded with zeros to whole cache lines. With
    subwords, `own` and `ngrams` are learned, and `inputs` is composed from them.
    """

    method = "skipgram"
    settings_class = SkipGramSettings
    settings: SkipGramSettings

    def __init__(
        self,
        vocabulary: PairVocabulary,
        settings: SkipGramSettings | None,
        pretrained: Vectors | None,
        seed: int | None,
    ) -> None:
        """Validate the settings, check that the tables fit in memory, and create them, from `pretrained` if given."""
        super().__init__(seed)
        self.vocabulary, self.settings = vocabulary, as_settings(SkipGramSettings, settings)
        self._save_arguments()
        self._partition = check_partition(self.settings.partition, self.settings.dim)
        check_table(self.settings.vectors, vocabulary.words, vocabulary.contexts)
        require(
            self.settings.objective != "cbow" or vocabulary.contexts == vocabulary.words,
            "CBOW needs a window's words as its contexts. For other contexts, set model.objective to skipgram.",
        )
        require_room(torch.device("cpu"), len(vocabulary.words) + len(vocabulary.contexts), self.settings.dim)
        inputs, outputs = self._starting_tables(pretrained)
        self.inputs, self.outputs = (torch.nn.Parameter(torch.from_numpy(table)) for table in (inputs, outputs))
        self._subwords: TorchSubwords | None = None
        self._stale = self._sparse = False
        self._labels: Vocabulary | None = None
        if self.settings.subwords:
            self._add_subwords(inputs)

    def vectors(self, table: Table | None = None) -> Vectors:
        """Return a copy of the word vectors. `table` is `input`, `output` or `sum`. Default: the setting `vectors`."""
        self._compose_all()
        settings, words, contexts = self.settings, self.vocabulary.words, self.vocabulary.contexts
        inputs, outputs = (each.detach()[:, : settings.dim].cpu().numpy() for each in (self.inputs, self.outputs))
        vectors = skipgram_vectors(
            table or settings.vectors, words, contexts, inputs, outputs, settings.center, settings.output_share
        )
        vectors.vocabulary, vectors.partition = self.labels(table), self._partition
        return vectors

    def labels(self, table: Table | None = None) -> Vocabulary:
        """Return the vocabulary of `vectors(table)`, which is cached between calls."""
        words = self.vocabulary.words
        keys = table_keys(table or self.settings.vectors, words, self.vocabulary.contexts)
        if self._labels is None or self._labels.words != keys:  # Cached, since its word index is slow to build.
            self._labels = table_vocabulary(keys, words, self.vocabulary.counts, self.vocabulary.tokenizer)
        return self._labels

    def word_rows(self, ids: torch.Tensor) -> torch.Tensor:
        """Return the input vectors of the words with these `ids`, with gradients."""
        if not self._subwords:
            return functional.embedding(ids, self.inputs, sparse=self._sparse)[..., : self.settings.dim]
        self._stale |= torch.is_grad_enabled()
        words, places = ids.long().unique(return_inverse=True)
        rows = self._subwords.rows_of(self._subword_tables, words.cpu().numpy(), self._sparse)
        return functional.embedding(places, rows[:, : self.settings.dim])

    def context_rows(self, ids: torch.Tensor) -> torch.Tensor:
        """Return the output vectors of the contexts with these `ids`, with gradients."""
        return functional.embedding(ids, self.outputs, sparse=self._sparse)[..., : self.settings.dim]

    def activated_contexts(self, word: str, topn: int = 10) -> list[tuple[str, float]]:
        """Return the `topn` contexts whose output vectors have the largest dot product with the word's, with the
        scores.
        """
        row = self.vectors("input").row_of(word)
        best = (self.outputs.detach() @ self.inputs.detach()[row]).topk(min(topn, len(self.outputs)))
        return [(self.vocabulary.contexts[n], score) for n, score in zip(best.indices.tolist(), best.values.tolist())]

    def settle_own_rows(self, rows: np.ndarray) -> None:
        """Adjust these words' own rows so that, with their n-grams, they add up to their current input vectors.

        Call this after setting the input vectors and the n-grams directly.
        """
        assert self._subwords is not None
        self._subwords.settle(self._subword_tables, rows)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Add the model's description to the checkpoint, and bring the composed input vectors up to date."""
        super().on_save_checkpoint(checkpoint)
        self._compose_all()  # The checkpoint shares the tables' memory, and `inputs` is what readers take.

    @property
    def _subword_tables(self) -> SubwordTables:
        return SubwordTables(self.inputs, self.own, self.ngrams)

    def _learned_tables(self) -> list[torch.Tensor]:
        """Return the tables that training updates: own rows, n-grams and outputs with subwords, or else inputs and
        outputs.
        """
        return [self.own, self.ngrams, self.outputs] if self.settings.subwords else [self.inputs, self.outputs]

    def _compose_all(self) -> None:
        """Recompute the input table from the own rows and the n-grams, if it is out of date."""
        if self._subwords and self._stale:
            self._subwords.compose_all(self._subword_tables)
            self._stale = False

    def _starting_tables(self, pretrained: Vectors | None) -> tuple[np.ndarray, np.ndarray]:
        """Return the initial input and output tables: small random inputs, or pretrained ones, and zero outputs.

        With `start` set to `thesis`, the outputs are random too, and words that the pretrained vectors lack start at
        zero.
        """
        dim, thesis = self.settings.dim, self.settings.start == "thesis"
        inputs, outputs = (padded_table(len(rows), dim) for rows in (self.vocabulary.words, self.vocabulary.contexts))
        generator = np.random.default_rng(self._seed)
        for table in (inputs, outputs) if thesis else (inputs,):
            generator.random(out=table, dtype=np.float32)
            table -= 0.5
            table *= 2 / dim
            table[:, dim:] = 0
        if start := pretrained or self.settings.pretrained:
            rows, values = pretrained_rows(start, self.vocabulary.words, dim)
            if thesis:
                inputs[:] = 0
            inputs[rows, :dim] = values
        return inputs, outputs

    def _add_subwords(self, inputs: np.ndarray) -> None:
        """Create the n-gram index, a zero n-gram table, and the words' own rows as a copy of `inputs`.

        `inputs` is then composed from those tables, and gets no gradient itself.
        """
        self.ngram_index = NgramIndex(self.vocabulary.words, self.settings.min_ngram, self.settings.max_ngram)
        sizes = len(inputs), max(1, len(self.ngram_index))
        require_room(torch.device("cpu"), sum(sizes), self.settings.dim)
        own, ngrams = (padded_table(size, self.settings.dim) for size in sizes)
        own[:] = inputs
        self.own, self.ngrams = (torch.nn.Parameter(torch.from_numpy(table)) for table in (own, ngrams))
        self.inputs.requires_grad_(False)
        self._subwords = TorchSubwords(self.ngram_index.own, 1, fused=True)

    def _vocabulary_entry(self) -> dict[str, Any]:
        """Return the words, contexts, counts and tokeniser as plain values for a checkpoint."""
        vocabulary = self.vocabulary
        return {
            # One string loads far faster than a list through torch's restricted unpickler.
            "words": "\n".join(vocabulary.words),
            "contexts": "\n".join(vocabulary.contexts),
            "context_counts": torch.from_numpy(vocabulary.context_counts.astype(np.float64)),
            "counts": None if vocabulary.counts is None else torch.from_numpy(vocabulary.counts.astype(np.int64)),
            "tokenizer": None if vocabulary.tokenizer is None else asdict(vocabulary.tokenizer),
        }

    @classmethod
    def _vocabulary_from_entry(cls, entry: dict[str, Any]) -> PairVocabulary:
        """Rebuild the `PairVocabulary` from a checkpoint's `lexigraft` entry."""
        words, contexts = entry["words"].split("\n"), entry["contexts"].split("\n")
        return PairVocabulary(words, contexts, entry["context_counts"].numpy(), *stored_counts_and_tokenizer(entry))
