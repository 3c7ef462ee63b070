"""A pretrained sentence encoder, and its rows for the passages, which are encoded once and kept."""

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

from lexigraft.console import counted, log, progress, quiet
from lexigraft.errors import LexigraftError
from lexigraft.io.atomic import replacing
from lexigraft.io.fingerprint import digest
from lexigraft.vectors.vectors import unit_length

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "ibm-granite/granite-embedding-107m-multilingual"
FOLDER_PREFIX = "encoder-"
_PASSAGES_IN_A_FILE = 1024  # An interrupted encoding loses no more than these.
_PASSAGES_IN_A_STEP = 64
_MOST_FILES_TO_SPARE = 32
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
    """Return the model that `--encoder` names, or the default for a language. A folder is named by its whole path."""
    if isinstance(given, bool):
        return ENGLISH_ENCODER if language == "en" else MULTILINGUAL_ENCODER
    path = os.path.expanduser(given)
    return os.path.abspath(path) if os.path.exists(path) else os.fspath(given)


def open_encoder(name: str) -> "Encoder":
    """Return the encoder of a model on the Hugging Face Hub or in a folder. It stays loaded until its files change."""
    files = sorted(file for file in Path(name).rglob("*") if file.is_file()) if os.path.isabs(name) else []
    return _opened(name, digest(name, [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]))


class Encoder:
    """One model of sentence-transformers. `key` stands for its name and, in a folder, its files."""

    def __init__(self, name: str, key: str) -> None:
        self.name, self.key, self._model = name, key, _load(name)

    def queries(self, texts: Sequence[str]) -> np.ndarray:
        return _unit_rows(self._model.encode_query(list(texts), show_progress_bar=False))

    @cached_property
    def unrelated(self) -> float:
        """Return the usual cosine of texts that have nothing in common. It is 0 for some models, and 0.7 for others."""
        cosines = self.queries(_UNRELATED) @ self._documents(_UNRELATED).T
        return float(cosines[~np.eye(len(cosines), dtype=bool)].mean())

    def passages(self, texts: Sequence[str], index: Path | None) -> np.ndarray:
        """Return a row for each text. Rows are kept in the folder `index`, by their texts' hashes, if there is one."""
        hashes = [int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) for text in texts]
        folder = index and index / f"{FOLDER_PREFIX}{self.key}"
        files, known = sorted(folder.glob("*.npz")) if folder else [], dict[int, np.ndarray]()
        for file in files:
            with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(file) as stored:
                known |= zip(stored["hashes"].tolist(), stored["rows"])
        # Texts of like length are encoded together, with little padding.
        new = sorted(
            {key: text for key, text in zip(hashes, texts) if key not in known}.items(), key=lambda each: -len(each[1])
        )
        if new:
            log.info("Encoding %s with %s.", counted(len(new), "passage"), self.name)
        with progress("Encoding", len(new)) as advance:
            for start in range(0, len(new), _PASSAGES_IN_A_FILE):
                some = new[start : start + _PASSAGES_IN_A_FILE]
                for step in range(0, len(some), _PASSAGES_IN_A_STEP):
                    keys, own = zip(*some[step : step + _PASSAGES_IN_A_STEP])
                    known |= zip(keys, self._documents(own).astype(np.float16))
                    advance(start + step + len(keys))
                _keep(folder, [key for key, _ in some], known)
        if new and (
            len(known) > 2 * len(hashes) or len(files) > len(hashes) // _PASSAGES_IN_A_FILE + _MOST_FILES_TO_SPARE
        ):
            _keep(folder, list(set(hashes)), known)
            for file in files:
                file.unlink(missing_ok=True)
        return np.array([known[key] for key in hashes], np.float32)

    def _documents(self, texts: Sequence[str]) -> np.ndarray:
        return _unit_rows(self._model.encode_document(list(texts), batch_size=16, show_progress_bar=False))


_opened = lru_cache(1)(Encoder)


def _load(name: str) -> Any:
    """Load a model, and run none of its own code."""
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


def _keep(folder: Path | None, hashes: list[int], rows: dict[int, np.ndarray]) -> None:
    if folder:
        with replacing(folder / f"{uuid.uuid4().hex[:12]}.npz") as stream:
            np.savez(stream, hashes=np.array(hashes, np.uint64), rows=np.array([rows[key] for key in hashes]))
