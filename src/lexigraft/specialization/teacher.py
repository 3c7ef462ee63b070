"""A pretrained encoder's vector for each word or term on its own, as model2vec takes them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.console import progress
from lexigraft.errors import LexigraftError
from lexigraft.resources.extras import load_pretrained

_MOST_PIECES = 32
_WORDS_AT_ONCE = 256


class Lesson(NamedTuple):
    """A row for each word, and the number of pieces that the teacher cut it into: 0 if it cannot spell the word."""

    rows: np.ndarray
    pieces: np.ndarray


class Teacher:
    def __init__(self, name: str) -> None:
        self.name = name
        self._tokenizer = load_pretrained("AutoTokenizer", name)
        self._model = load_pretrained("AutoModel", name, use_safetensors=True).float().eval()

    def teach(self, words: Sequence[str]) -> Lesson:
        import torch

        texts = [word.replace("_", " ") for word in words]
        encoded = self._tokenizer(texts, truncation=True, max_length=_MOST_PIECES)["input_ids"]
        lengths = np.array([len(ids) for ids in encoded])
        pieces = lengths - self._tokenizer.num_special_tokens_to_add()
        pieces[[self._tokenizer.unk_token_id in ids for ids in encoded]] = 0
        rows = np.zeros((len(words), self._model.config.hidden_size), np.float32)
        model = self._model.to("cuda" if torch.cuda.is_available() else "cpu")
        with progress("Asking the teacher", len(words)) as advance, torch.inference_mode():
            done = 0
            for batch in _batches(lengths, pieces > 0):
                ids = torch.tensor([encoded[row] for row in batch], device=model.device)
                try:
                    states = model(input_ids=ids, attention_mask=torch.ones_like(ids)).last_hidden_state
                except (ValueError, TypeError, AttributeError) as error:
                    raise LexigraftError(f"The teacher {self.name} is not a text encoder: {error}") from None
                rows[batch] = states.mean(dim=1).cpu().numpy()
                advance(done := done + len(batch))
        return Lesson(rows, pieces)


def _batches(lengths: np.ndarray, wanted: np.ndarray) -> list[np.ndarray]:
    """Words of one length go together, so that none is padded."""
    groups = [np.flatnonzero(wanted & (lengths == length)) for length in np.unique(lengths[wanted])]
    return [group[start : start + _WORDS_AT_ONCE] for group in groups for start in range(0, len(group), _WORDS_AT_ONCE)]
