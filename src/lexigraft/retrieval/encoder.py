"""A pretrained sentence encoder, with a disk cache of the passages' embeddings."""

import hashlib
import os
import uuid
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from lexigraft.console import log, pluralize, progress, quiet
from lexigraft.errors import LexigraftError
from lexigraft.io.atomic import replacing
from lexigraft.io.fingerprint import digest
from lexigraft.vectors.vectors import unit_length

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "ibm-granite/granite-embedding-107m-multilingual"
FOLDER_PREFIX = "encoder-"
_PASSAGES_IN_A_FILE = 1024  # An interrupted encoding loses at most this many.
_PASSAGES_IN_A_STEP = 64
_MAX_EXTRA_FILES = 32
_UNRELATED = (
    "how long to roast a chicken",
    "The court dismissed the appeal in March.",
    "where do penguins breed",
    "Tighten the bolts of the rear axle.",
    "Her second novel is set in Lisbon.",
    "Bond yields fell after the announcement.",
    "Le médicament se prend avant les repas.",
    "Das Spiel endete unentschieden.",
)


def encoder_name(given: bool | str | os.PathLike[str], language: str) -> str:
    """Return the model that `--encoder` names or, for a bare flag, the default model for the language.

    A local folder is returned as an absolute path.
    """
    if isinstance(given, bool):
        return ENGLISH_ENCODER if language == "en" else MULTILINGUAL_ENCODER
    path = os.path.expanduser(given)
    return os.path.abspath(path) if os.path.exists(path) else os.fspath(given)


def open_encoder(name: str) -> "Encoder":
    """Load a model from the Hugging Face Hub or a folder. The last one is cached until its files change."""
    files = sorted(file for file in Path(name).rglob("*") if file.is_file()) if os.path.isabs(name) else []
    return _cached_encoder(name, digest(name, [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]))


class Encoder:
    """A sentence-transformers model. `key` is a digest of its name and, for a local folder, of its files' states."""

    def __init__(self, name: str, key: str) -> None:
        """Load the model `name`."""
        self.name, self.key, self._model = name, key, _load(name)

    def queries(self, texts: Sequence[str]) -> np.ndarray:
        """Encode queries as unit vectors."""
        return _unit_rows(self._model.encode_query(list(texts), show_progress_bar=False))

    @cached_property
    def unrelated(self) -> float:
        """Return the model's mean cosine for unrelated texts. It is 0 for some models, and 0.7 for others."""
        cosines = self.queries(_UNRELATED) @ self._documents(_UNRELATED).T
        return float(cosines[~np.eye(len(cosines), dtype=bool)].mean())

    def passages(self, texts: Sequence[str], index: Path | None) -> np.ndarray:
        """Return an embedding for each text, encoding only the texts that are not yet cached.

        The cache is in the folder `index`, keyed by each text's hash, and is compacted when it has many stale rows or
        files. With no folder, nothing is cached.
        """
        hashes = [int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) for text in texts]
        folder = index and index / f"{FOLDER_PREFIX}{self.key}"
        files, known = sorted(folder.glob("*.npz")) if folder else [], dict[int, np.ndarray]()
        for file in files:
            with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(file) as stored:
                known |= zip(stored["hashes"].tolist(), stored["rows"])
        # Texts of similar length are encoded together, to reduce padding.
        new = sorted(
            {key: text for key, text in zip(hashes, texts) if key not in known}.items(), key=lambda each: -len(each[1])
        )
        if new:
            log.info("Encoding %s with %s.", pluralize(len(new), "passage"), self.name)
        with progress("Encoding", len(new)) as advance:
            for start in range(0, len(new), _PASSAGES_IN_A_FILE):
                some = new[start : start + _PASSAGES_IN_A_FILE]
                for step in range(0, len(some), _PASSAGES_IN_A_STEP):
                    keys, own = zip(*some[step : step + _PASSAGES_IN_A_STEP])
                    known |= zip(keys, self._documents(own).astype(np.float16))
                    advance(start + step + len(keys))
                _save_embeddings(folder, [key for key, _ in some], known)
        if new and (len(known) > 2 * len(hashes) or len(files) > len(hashes) // _PASSAGES_IN_A_FILE + _MAX_EXTRA_FILES):
            _save_embeddings(folder, list(set(hashes)), known)
            for file in files:
                file.unlink(missing_ok=True)
        return np.array([known[key] for key in hashes], np.float32)

    def _documents(self, texts: Sequence[str]) -> np.ndarray:
        """Encode passages as unit vectors, without the cache."""
        return _unit_rows(self._model.encode_document(list(texts), batch_size=16, show_progress_bar=False))


_cached_encoder = lru_cache(1)(Encoder)


def _load(name: str) -> Any:
    """Load a sentence-transformers model without running any code that comes with it, or raise a `LexigraftError`."""
    try:
        from sentence_transformers import SentenceTransformer
        from transformers import logging
    except ImportError:
        raise LexigraftError("An encoder needs sentence-transformers. Run: pip install sentence-transformers") from None
    bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        with quiet("sentence_transformers", "transformers", "huggingface_hub"):
            model = SentenceTransformer(name, trust_remote_code=False)
    except Exception as error:  # The Hub, transformers and safetensors each have errors of their own.
        raise LexigraftError(
            f"The encoder {name} could not be loaded: {next(iter(str(error).splitlines()), '')} Name a model of "
            "sentence-transformers on the Hugging Face Hub, or a folder that holds one."
        ) from None
    finally:
        if bars:
            logging.enable_progress_bar()
    return model.float() if model.device.type == "cpu" else model  # Most processors are slow with 16 bits.


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    return unit_length(rows.astype(np.float32))


def _save_embeddings(folder: Path | None, hashes: list[int], rows: dict[int, np.ndarray]) -> None:
    """Write the embeddings with these `hashes` to a new cache file in `folder`. Do nothing if there is no folder."""
    if folder:
        with replacing(folder / f"{uuid.uuid4().hex[:12]}.npz") as stream:
            np.savez(stream, hashes=np.array(hashes, np.uint64), rows=np.array([rows[key] for key in hashes]))
