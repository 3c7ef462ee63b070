"""A piece of a corpus as flat arrays, with ids that refer to its own list of word types."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lexigraft.corpus.passages import MAX_SENTENCE_LENGTH, TAG_IDS, Sentence
from lexigraft.io.atomic import replacing

_TOKEN_COLUMNS = ("tokens", "tags", "heads", "relations", "pauses")


@dataclass
class Shard:
    """A part of a corpus as flat arrays, whose `tokens` are indices into its own list of `types`.

    `lengths` and `passages` have each sentence's length and passage number. `heads` has the signed distance from each
    token to its head, or 0 for a root.
    """

    types: list[str]
    tokens: np.ndarray
    lengths: np.ndarray
    passages: np.ndarray
    tags: np.ndarray | None = None
    heads: np.ndarray | None = None
    relations: np.ndarray | None = None
    relation_names: list[str] | None = None
    pauses: np.ndarray | None = None

    @classmethod
    def from_sentences(cls, sentences: list[Sentence]) -> "Shard":
        """Build a shard from sentences. Each kind of annotation is kept only if every sentence has it."""
        types: dict[str, int] = {}
        tokens = [types.setdefault(word, len(types)) for each in sentences for word in each.words]
        lengths = np.array([len(each.words) for each in sentences], np.int64)
        shard = cls(list(types), np.array(tokens, np.int32), lengths, np.arange(len(lengths)))
        if all(each.tags is not None for each in sentences):
            shard.tags = np.array([TAG_IDS.get(tag, 0) for each in sentences for tag in each.tags or ()], np.uint8)
        if all(each.pauses is not None for each in sentences):
            shard.pauses = np.array([pause for each in sentences for pause in each.pauses or ()], np.uint8)
        if all(each.heads is not None for each in sentences):
            names: dict[str, int] = {}
            relations = [names.setdefault(name, len(names)) for each in sentences for name in each.relations or ()]
            distances = [0 if head < 0 else head - at for each in sentences for at, head in enumerate(each.heads or ())]
            shard.heads, shard.relations = np.array(distances, np.int16), np.array(relations, np.uint16)
            shard.relation_names = list(names)
        return shard

    @property
    def starts(self) -> np.ndarray:
        """Return the index of each sentence's first token."""
        return np.cumsum(self.lengths) - self.lengths

    def keep_sentences(self, kept: np.ndarray) -> "Shard":
        """Return a shard with only the sentences for which the mask `kept` is true."""
        if kept.all():
            return self
        return replace(
            self,
            lengths=self.lengths[kept],
            passages=self.passages[kept],
            **self._select_columns(np.repeat(kept, self.lengths)),
        )

    def keep_tokens(self, kept: np.ndarray) -> "Shard":
        """Return a shard with only the tokens for which the mask `kept` is true.

        A removed token's dependents move up to the nearest kept ancestor, and each sentence keeps one root.
        """
        if self.heads is None and kept.all():
            return self
        kept_before = np.zeros(len(kept) + 1, np.int32)
        np.cumsum(kept, out=kept_before[1:])
        lengths = np.diff(kept_before[np.cumsum(self.lengths)], prepend=0)
        shard = replace(self, lengths=lengths, **self._select_columns(kept))
        if self.heads is not None:
            heads = np.where(self.heads == 0, -1, np.arange(len(kept)) + self.heads)
            while (orphans := np.flatnonzero((heads >= 0) & ~kept[heads])).size:
                heads[orphans] = heads[heads[orphans]]
            heads = np.where(heads < 0, -1, kept_before[heads])[kept]
            shard.set_heads(heads)
        return shard

    def cut_long_sentences(self) -> "Shard":
        """Return a shard in which sentences longer than `MAX_SENTENCE_LENGTH` are split into several."""
        if self.lengths.max(initial=0) <= MAX_SENTENCE_LENGTH:
            return self
        lengths, pieces = split_lengths(MAX_SENTENCE_LENGTH, self.lengths)
        return replace(self, lengths=lengths, passages=np.repeat(self.passages, pieces))

    def save(self, path: Path) -> None:
        """Write the shard atomically to an `.npz` file."""
        names = json.dumps([self.types, self.relation_names], ensure_ascii=False).encode()
        with replacing(path) as stream:
            np.savez(
                stream,
                names=np.frombuffer(names, np.uint8),
                lengths=self.lengths,
                passages=self.passages,
                **self._select_columns(slice(None)),
            )

    @classmethod
    def load(cls, path: Path) -> "Shard":
        """Read a shard that `save` wrote."""
        with np.load(path) as file:
            arrays = dict(file)
        types, relation_names = json.loads(arrays.pop("names").tobytes())
        return cls(types, relation_names=relation_names, **arrays)

    def _select_columns(self, kept: Any) -> dict[str, Any]:
        """Return each per-token column that the shard has, by name, indexed by the mask or slice `kept`."""
        return {name: column[kept] for name in _TOKEN_COLUMNS if (column := getattr(self, name)) is not None}

    def set_heads(self, heads: np.ndarray) -> None:
        """Set the shard's heads from absolute token indices, in which -1 marks a root.

        If a sentence has several roots, the later ones are attached to the first, with the relation `dep`.
        """
        assert self.relations is not None and self.relation_names is not None
        roots = np.flatnonzero(heads < 0)
        sentences = np.repeat(np.arange(len(self.lengths)), self.lengths)[roots]
        heads[roots] = roots[np.searchsorted(sentences, sentences)]
        further = roots[heads[roots] != roots]
        if further.size:
            self.relation_names = list(dict.fromkeys([*self.relation_names, "dep"]))
            self.relations[further] = self.relation_names.index("dep")
        self.heads = (heads - np.arange(len(heads))).astype(np.int16)


def split_lengths(longest: int, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split sentence lengths so that none exceeds `longest`.

    Return the new lengths, and the number of pieces that each original sentence became.
    """
    pieces = np.maximum(1, -(-lengths // longest))
    cut = np.full(pieces.sum(), longest)
    cut[np.cumsum(pieces) - 1] = lengths - (pieces - 1) * longest
    return cut, pieces
