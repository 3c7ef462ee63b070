"""A split of the corpus held on the GPU, where it is shuffled, subsampled and cut into windows.

No shape here depends on a value on the device, so the host never waits for the device.
"""

from typing import NamedTuple

import numpy as np
import torch

from lexigraft.kernels.engine import Band
from lexigraft.models.word2vec.pairs import CLASS_OF_TAG, NO_CLASS
from lexigraft.models.word2vec.synonyms import MOST_COPIES, SynonymSampler
from lexigraft.runs.settings.skipgram import PairSettings
from lexigraft.sequences import Sequences

# A safety margin: a batch may need more synonyms than the sample from which the number of layers is estimated.
_SPARE_COPIES = 1.2
_ANY_CLASS = int(CLASS_OF_TAG[0])


def _to_device(device: torch.device, array: np.ndarray) -> torch.Tensor:
    """Copy a NumPy array to a tensor on the device."""
    return torch.tensor(array, device=device)


class Lookup(NamedTuple):
    """Two arrays indexed by token id: the token's row in a table, and its probability of surviving subsampling."""

    rows: np.ndarray
    keep: np.ndarray


class DeviceCorpus:
    """The corpus's arrays on the device, which all splits share.

    `contexts` is given for a corpus in which each sentence is one (word, context) pair.
    """

    def __init__(
        self,
        columns: dict[str, np.ndarray],
        offsets: np.ndarray,
        words: Lookup,
        contexts: Lookup | None,
        device: torch.device,
    ) -> None:
        """Copy the tokens, their word classes if tagged, and the lookup tables to `device`. `offsets` stays on the CPU.

        `contexts` is given only for a corpus of (word, context) pairs.
        """
        self.device, self.offsets = device, offsets
        self.tokens = _to_device(device, columns["tokens"])
        self.classes = _to_device(device, CLASS_OF_TAG[columns["tags"]]) if "tags" in columns else None
        self.words = [_to_device(device, each) for each in words]
        self.contexts = contexts and [_to_device(device, each) for each in contexts]
        self._host_keep = words.keep, contexts.keep if contexts else None
        self._host_tokens = columns["tokens"]

    def kept_share(self) -> float:
        """Estimate, from a random sample, the fraction of the corpus's positions that survive subsampling."""
        tokens, (words, contexts) = self._host_tokens, self._host_keep
        places = np.random.default_rng(0).integers(len(tokens), size=10_000)
        if contexts is None:
            return float(words[np.minimum(tokens[places], len(words) - 1)].mean())
        return float((words[tokens[places & ~1]] * contexts[tokens[places | 1]]).mean())


class DeviceSynonyms:
    """A `SynonymSampler` on the device, for bands. `copies` is about how many synonyms each eligible word needs."""

    def __init__(self, sampler: SynonymSampler, copies: float, device: torch.device) -> None:
        """Copy the sampler's links and weights to `device`, and choose the number of synonym `layers` from `copies`."""
        links: Sequences = sampler.links
        self._ratio, self._classes = sampler.ratio, sampler.classes
        self.layers = int(min(MOST_COPIES, max(1, np.ceil(_SPARE_COPIES * copies))))
        self._offsets, self._targets = _to_device(device, links.offsets).long(), _to_device(device, links.values).int()
        weighted = len(sampler.cumulative) > 1
        self._cumulative = _to_device(device, sampler.cumulative) if weighted else None

    def layers_for(
        self, words: torch.Tensor, classes: torch.Tensor, pairs: torch.Tensor, generator: torch.Generator
    ) -> torch.Tensor:
        """Sample a synonym id, or -1 for none, for each layer and each position in `words`.

        `classes` are the words' parts of speech, and `pairs` counts each position's pairs in the text.
        """
        entry = words.clamp(min=0).long() * self._classes + classes.clamp(max=self._classes - 1)
        first, last = self._offsets[entry], self._offsets[entry + 1]
        eligible = (last > first) & (classes != NO_CLASS) & (pairs > 0)
        copies = self._ratio / (1 - self._ratio) * pairs.sum() / (pairs * eligible).sum().clamp(min=1)
        coin, point = torch.rand((2, self.layers, len(words)), generator=generator, device=words.device)
        if self._cumulative is None:
            choice = first + (point * (last - first)).long()
        else:
            low, high = self._cumulative[first], self._cumulative[last]
            choice = torch.searchsorted(self._cumulative, low + point * (high - low), right=True) - 1
        choice = torch.minimum(choice, last - 1).clamp_(min=0)
        return torch.where(eligible & (coin < copies / self.layers), self._targets[choice], -1)


class DeviceText:
    """The sentences of one split on the device, from which batches are made as bands."""

    def __init__(
        self, corpus: DeviceCorpus, sentences: np.ndarray, settings: PairSettings, synonyms: DeviceSynonyms | None
    ) -> None:
        """Copy the starts and lengths of the sentences with the indices `sentences` to the device.

        Also precompute the distance and the mask bit of each position in a window.
        """
        self._corpus, self._synonyms, device = corpus, synonyms, corpus.device
        self._window = 0 if corpus.contexts else settings.window
        self._per_pair = settings.window_sampling == "pair"
        starts = corpus.offsets[sentences].astype(np.int64)
        lengths = np.ones_like(starts) if corpus.contexts else corpus.offsets[sentences + 1] - starts
        self._starts, self._lengths, self._size = (
            _to_device(device, starts),
            _to_device(device, lengths),
            int(lengths.sum()),
        )
        self._kept = corpus.kept_share()
        self._generator = torch.Generator(device)
        self._order: tuple[int, torch.Tensor, torch.Tensor] | None = None
        bits = torch.arange(2 * self._window + 1, dtype=torch.int32, device=device)
        self._distances, self._bits = (bits - self._window).abs(), (1 << bits) * (bits != self._window)

    def band(self, index: int, count: int, order_seed: int, seed: int) -> Band:
        """Build the `Band` for part `index` of `count` equal parts of the text: subsample it, draw windows, add
        synonyms.

        `order_seed` shuffles the sentences, and `seed` drives the sampling.
        """
        corpus, generator = self._corpus, self._generator
        ends, shifts = self._shuffle(order_seed)
        generator.manual_seed(seed)
        places = torch.arange(self._size * index // count, self._size * (index + 1) // count, device=corpus.device)
        sentences = torch.searchsorted(ends, places, right=True, out_int32=True)
        places += shifts[sentences]
        words, keep = self._look_up(corpus.words, places)
        columns = [words, sentences]
        if corpus.contexts:
            columns[1], context_keep = self._look_up(corpus.contexts, places + 1)
            keep = keep * context_keep
        if self._synonyms and corpus.classes is not None:
            columns.append(corpus.classes[places].int())
        kept = _compact(columns, torch.rand(len(keep), generator=generator, device=corpus.device) < keep)

        words = kept[0]
        if corpus.contexts:
            contexts, masks = kept[1], (words >= 0).int()
            pairs = masks
        else:
            contexts, (masks, pairs) = words, self._windows(kept[1])
        if not self._synonyms:
            flags = torch.zeros_like(words[None], dtype=torch.bool)
            return Band(words[None], contexts, masks, flags, self._window, pairs.sum(), self._kept)
        classes = kept[2] if len(kept) > 2 else torch.full_like(words, _ANY_CLASS)
        focus = torch.cat([words[None], self._synonyms.layers_for(words, classes, pairs, generator)])
        flags = torch.ones_like(focus, dtype=torch.bool)
        flags[0].zero_()
        return Band(focus, contexts, masks, flags, self._window, (pairs * (focus >= 0)).sum(), self._kept)

    def _shuffle(self, seed: int) -> tuple[torch.Tensor, torch.Tensor]:
        """Shuffle the sentences by `seed`, and return two tensors, which are cached until the seed changes.

        They hold each sentence's end in the shuffled text, and the offset from its shuffled position to its corpus
        position.
        """
        if self._order is None or self._order[0] != seed:
            generator = self._generator.manual_seed(seed)
            order = torch.randperm(len(self._starts), generator=generator, device=self._corpus.device)
            lengths = self._lengths[order]
            ends = lengths.cumsum(0)
            self._order = seed, ends, self._starts[order] - (ends - lengths)
        return self._order[1:]

    def _look_up(self, lookup: list[torch.Tensor], places: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the table row and the probability of being kept, for the token at each of these corpus positions."""
        rows, keep = lookup
        # The last entry stands for every word outside the vocabulary.
        tokens = self._corpus.tokens[places].clamp_(max=len(rows) - 1)
        return rows[tokens], keep[tokens]

    def _windows(self, sentences: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Draw a window for each position, and return the bit masks of their contexts and their numbers of contexts.

        `sentences` has each position's sentence number, or -1 for an empty position. No window leaves its sentence.
        """
        window, size = self._window, len(sentences)
        around = torch.nn.functional.pad(sentences, (window, window + 1), value=-1).unfold(0, 2 * window + 1, 1)[:size]
        shape = around.shape if self._per_pair else (size, 1)
        reach = torch.randint(
            1, window + 1, shape, generator=self._generator, device=sentences.device, dtype=torch.int32
        )
        bits = self._bits * ((around == sentences[:, None]) & (around >= 0) & (self._distances <= reach))
        return bits.sum(1, dtype=torch.int32), bits.count_nonzero(1)


def _compact(columns: list[torch.Tensor], kept: torch.Tensor) -> torch.Tensor:
    """Stack the columns, move the entries marked in `kept` to the front of each, and fill the rest with -1."""
    values, size = torch.stack(columns), len(kept)
    # Dropped values fill the far end, so that no two are written to one place.
    before = kept.cumsum(0)
    slots = torch.where(kept, before - 1, torch.arange(size - 1, -1, -1, device=kept.device) + before)
    return torch.empty_like(values).index_copy_(1, slots, torch.where(kept, values, -1))
