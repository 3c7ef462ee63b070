"""A pretrained encoder's vector for each word or term on its own, as model2vec takes them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.console import counted, progress
from lexigraft.errors import LexigraftError, require
from lexigraft.resources.extras import load_encoder, load_pretrained

_MOST_PIECES = 32
_WORDS_AT_ONCE = 256


class Lesson(NamedTuple):
    """A row for each word, and the number of pieces that the teacher cut it into: 0 if it cannot spell the word."""

    rows: np.ndarray
    pieces: np.ndarray


class Teacher:
    """A pretrained encoder. It is tried on one word at once, so that a useless one is refused before any training.

    It stays on the CPU until it teaches, since ranks cannot be forked from a process that has used CUDA.
    """

    def __init__(self, name: str, device: str | None = None) -> None:
        self.name, self._device = name, _checked_device(device)
        self._tokenizer = load_pretrained("AutoTokenizer", name)
        self._model = load_encoder(name).float().eval()
        trial = self._rows([self._tokenizer("word")["input_ids"]])
        require(np.isfinite(trial).all(), f"The teacher {name} gives nan or inf. Its weights are damaged.")
        self._dim = trial.shape[1]

    def teach(self, words: Sequence[str]) -> Lesson:
        texts = [word.replace("_", " ") for word in words]
        encoded = self._tokenizer(texts, truncation=True, max_length=_MOST_PIECES)["input_ids"]
        lengths = np.array([len(ids) for ids in encoded])
        pieces = lengths - self._tokenizer.num_special_tokens_to_add()
        pieces[[self._tokenizer.unk_token_id in ids for ids in encoded]] = 0
        rows = np.zeros((len(words), self._dim), np.float32)
        self._model.to(self._device)  # Only now, as training needs the device's memory.
        with progress("Asking the teacher", len(words)) as advance:
            done = 0
            for batch in _batches(lengths, pieces > 0):
                rows[batch] = self._rows([encoded[row] for row in batch])
                advance(done := done + len(batch))
        return Lesson(rows, pieces)

    def _rows(self, pieces: list[list[int]]) -> np.ndarray:
        import torch

        ids = torch.tensor(pieces, dtype=torch.int64, device=self._model.device)
        try:
            with torch.inference_mode():
                states = self._model(input_ids=ids, attention_mask=torch.ones_like(ids)).last_hidden_state
        except (ValueError, TypeError, AttributeError, IndexError) as error:
            raise LexigraftError(f"The teacher {self.name} is not a text encoder: {error}") from None
        return np.asarray(states.mean(dim=1).cpu().numpy())


def _checked_device(name: str | None) -> str:
    """Return the named device, or else a GPU if there is one. GPUs are only counted, which does not start CUDA."""
    import torch

    gpus = torch.cuda.device_count()
    name = name or ("cuda" if gpus else "cpu")
    refusal = f"The teacher cannot run on the device {name}"
    try:
        device = torch.device(name)
        if device.type == "cuda":
            require((device.index or 0) < gpus, f"{refusal}: torch finds {counted(gpus, 'GPU')}. Set teacher_device.")
        else:
            torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:
        raise LexigraftError(f"{refusal}: {error}") from None
    return name


def _batches(lengths: np.ndarray, wanted: np.ndarray) -> list[np.ndarray]:
    """Words of one length go together, so that none is padded."""
    groups = [np.flatnonzero(wanted & (lengths == length)) for length in np.unique(lengths[wanted])]
    return [group[start : start + _WORDS_AT_ONCE] for group in groups for start in range(0, len(group), _WORDS_AT_ONCE)]
