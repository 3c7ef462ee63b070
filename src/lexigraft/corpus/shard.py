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
    """`passages` has the number of each sentence's passage, and `heads` each head's distance, or 0 for a root."""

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
        """Keeps the annotation that every sentence has."""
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
        return np.cumsum(self.lengths) - self.lengths

    def keep_sentences(self, kept: np.ndarray) -> "Shard":
        if kept.all():
            return self
        return replace(
            self,
            lengths=self.lengths[kept],
            passages=self.passages[kept],
            **self._columns(np.repeat(kept, self.lengths)),
        )

    def keep_tokens(self, kept: np.ndarray) -> "Shard":
        """Remove tokens. Their dependents move up to the nearest kept head, and each sentence keeps one root."""
        if self.heads is None and kept.all():
            return self
        kept_before = np.zeros(len(kept) + 1, np.int32)
        np.cumsum(kept, out=kept_before[1:])
        lengths = np.diff(kept_before[np.cumsum(self.lengths)], prepend=0)
        shard = replace(self, lengths=lengths, **self._columns(kept))
        if self.heads is not None:
            heads = np.where(self.heads == 0, -1, np.arange(len(kept)) + self.heads)
            while (orphans := np.flatnonzero((heads >= 0) & ~kept[heads])).size:
                heads[orphans] = heads[heads[orphans]]
            heads = np.where(heads < 0, -1, kept_before[heads])[kept]
            shard.attach(heads)
        return shard

    def cut_long_sentences(self) -> "Shard":
        if self.lengths.max(initial=0) <= MAX_SENTENCE_LENGTH:
            return self
        lengths, pieces = cut_to(MAX_SENTENCE_LENGTH, self.lengths)
        return replace(self, lengths=lengths, passages=np.repeat(self.passages, pieces))

    def save(self, path: Path) -> None:
        names = json.dumps([self.types, self.relation_names], ensure_ascii=False).encode()
        with replacing(path) as stream:
            np.savez(
                stream,
                names=np.frombuffer(names, np.uint8),
                lengths=self.lengths,
                passages=self.passages,
                **self._columns(slice(None)),
            )

    @classmethod
    def load(cls, path: Path) -> "Shard":
        with np.load(path) as file:
            arrays = dict(file)
        types, relation_names = json.loads(arrays.pop("names").tobytes())
        return cls(types, relation_names=relation_names, **arrays)

    def _columns(self, kept: Any) -> dict[str, Any]:
        return {name: column[kept] for name in _TOKEN_COLUMNS if (column := getattr(self, name)) is not None}

    def attach(self, heads: np.ndarray) -> None:
        """Set the heads from positions in the shard, hanging further roots on each sentence's first."""
        assert self.relations is not None and self.relation_names is not None
        roots = np.flatnonzero(heads < 0)
        sentences = np.repeat(np.arange(len(self.lengths)), self.lengths)[roots]
        heads[roots] = roots[np.searchsorted(sentences, sentences)]
        further = roots[heads[roots] != roots]
        if further.size:
            self.relation_names = list(dict.fromkeys([*self.relation_names, "dep"]))
            self.relations[further] = self.relation_names.index("dep")
        self.heads = (heads - np.arange(len(heads))).astype(np.int16)


def cut_to(longest: int, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sentences' lengths once those over `longest` are cut, and the number of pieces that each became."""
    pieces = np.maximum(1, -(-lengths // longest))
    cut = np.full(pieces.sum(), longest)
    cut[np.cumsum(pieces) - 1] = lengths - (pieces - 1) * longest
    return cut, pieces
