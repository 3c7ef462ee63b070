"""Encoding each word or term on its own with a pretrained encoder, as model2vec does."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.console import pluralize, progress
from lexigraft.errors import LexigraftError, require
from lexigraft.resources.extras import load_encoder, load_pretrained

_MOST_PIECES = 32
_WORDS_AT_ONCE = 256


class TeacherOutput(NamedTuple):
    """The teacher's output: each word's vector, and its number of subword pieces, which is 0 if any is unknown."""

    rows: np.ndarray
    pieces: np.ndarray


class Teacher:
    """A pretrained encoder that gives vectors for single words and terms.

    It encodes one word when it is loaded, so that an unusable model fails before any training. It stays on the CPU
    until `encode` is called, since ranks cannot be forked from a process that has used CUDA.
    """

    def __init__(self, name: str, device: str | None = None) -> None:
        """Load the model `name` and its tokeniser, and encode one word to check the weights and find the dimension."""
        self.name, self._device = name, _resolve_device(device)
        self._tokenizer = load_pretrained("AutoTokenizer", name)
        self._model = load_encoder(name).float().eval()
        trial = self._encode_batch([self._tokenizer("word")["input_ids"]])
        require(np.isfinite(trial).all(), f"The teacher {name} gives nan or inf. Its weights are damaged.")
        self._dim = trial.shape[1]

    def encode(self, words: Sequence[str]) -> TeacherOutput:
        """Encode each word on its own, and return the vectors with the words' numbers of subword pieces.

        A word with an unknown token gets a zero vector and 0 pieces.
        """
        texts = [word.replace("_", " ") for word in words]
        encoded = self._tokenizer(texts, truncation=True, max_length=_MOST_PIECES)["input_ids"]
        lengths = np.array([len(ids) for ids in encoded])
        pieces = lengths - self._tokenizer.num_special_tokens_to_add()
        pieces[[self._tokenizer.unk_token_id in ids for ids in encoded]] = 0
        rows = np.zeros((len(words), self._dim), np.float32)
        self._model.to(self._device)  # Not earlier, because training needs the device's memory.
        with progress("Encoding words with the teacher", len(words)) as advance:
            done = 0
            for batch in _batches(lengths, pieces > 0):
                rows[batch] = self._encode_batch([encoded[row] for row in batch])
                advance(done := done + len(batch))
        return TeacherOutput(rows, pieces)

    def _encode_batch(self, pieces: list[list[int]]) -> np.ndarray:
        """Run the encoder on lists of token ids of equal length, and return each list's mean last hidden state."""
        import torch

        ids = torch.tensor(pieces, dtype=torch.int64, device=self._model.device)
        try:
            with torch.inference_mode():
                states = self._model(input_ids=ids, attention_mask=torch.ones_like(ids)).last_hidden_state
        except (ValueError, TypeError, AttributeError, IndexError) as error:
            raise LexigraftError(f"The teacher {self.name} is not a text encoder: {error}") from None
        return np.asarray(states.mean(dim=1).cpu().numpy())


def _resolve_device(name: str | None) -> str:
    """Validate and return the named device. The default is a GPU if there is one, and else the CPU.

    GPUs are only counted, which does not initialise CUDA.
    """
    import torch

    gpus = torch.cuda.device_count()
    name = name or ("cuda" if gpus else "cpu")
    refusal = f"The teacher cannot run on the device {name}"
    try:
        device = torch.device(name)
        if device.type == "cuda":
            require((device.index or 0) < gpus, f"{refusal}: torch finds {pluralize(gpus, 'GPU')}. Set teacher_device.")
        else:
            torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:
        raise LexigraftError(f"{refusal}: {error}") from None
    return name


def _batches(lengths: np.ndarray, wanted: np.ndarray) -> list[np.ndarray]:
    """Group the indices of the `wanted` words into batches of equal token length, so that no padding is needed."""
    groups = [np.flatnonzero(wanted & (lengths == length)) for length in np.unique(lengths[wanted])]
    return [group[start : start + _WORDS_AT_ONCE] for group in groups for start in range(0, len(group), _WORDS_AT_ONCE)]
