"""A folder that model2vec and sentence-transformers both load. Their embedding of a text is `encode`'s direction."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from lexigraft.io.atomic import write_json
from lexigraft.text.segmenters import SEGMENTED
from lexigraft.text.token_rules import token_pattern
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.vectors.vectors import Vectors

MODEL_FILES = frozenset(("model.safetensors", "tokenizer.json", "config.json", "modules.json"))
_UNKNOWN = "[UNK]"
_TERM = re.compile(r"[^_\s]+([_ ][^_\s]+)+")


def write_model2vec(vectors: Vectors, folder: Path) -> None:

    vectors = vectors.select([row for row, word in enumerate(vectors.words) if word != _UNKNOWN])
    rows = np.vstack([np.zeros((1, vectors.dim), np.float32), vectors.rows_in_a_text(vectors.words)])
    modules = [("", "StaticEmbedding"), ("1_Normalize", "Normalize")]
    folder.mkdir()
    (folder / "model.safetensors").write_bytes(save({"embeddings": rows}))
    write_json(folder / "tokenizer.json", _tokenizer(vectors))
    config = {"model_type": "model2vec", "architectures": ["StaticModel"], "hidden_dim": vectors.dim}
    write_json(folder / "config.json", config | {"normalize": True, "max_length": None})
    write_json(
        folder / "modules.json",
        [
            {"idx": place, "name": str(place), "path": path or ".", "type": f"sentence_transformers.models.{kind}"}
            for place, (path, kind) in enumerate(modules)
        ],
    )


def _tokenizer(vectors: Vectors) -> dict[str, Any]:
    """Terms are added tokens, which are found before the text is cut. Without spaces, so is every word."""
    tokenizer, keys = vectors.tokenizer, set(vectors.words)
    unspaced = tokenizer.language in SEGMENTED
    spelt = [word.replace("_", " ") if _TERM.fullmatch(word) else word for word in vectors.words]
    tokens = [_UNKNOWN, *(word if own != word and own in keys else own for word, own in zip(vectors.words, spelt))]
    added = [
        {"id": number, "content": token, "lstrip": False, "rstrip": False, "special": not number}
        | {"single_word": not unspaced or token.isascii(), "normalized": bool(number)}
        for number, token in enumerate(tokens)
        if not number or " " in token or (unspaced and not token.isascii())
    ]
    words = {
        "type": "Split",
        "pattern": {"Regex": token_pattern(tokenizer.language)},
        "behavior": "Removed",
        "invert": True,
    }
    return {
        "version": "1.0",
        "added_tokens": added,
        "normalizer": {"type": "Sequence", "normalizers": _normalizers(tokenizer)},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}, words]},
        "model": {"type": "WordLevel", "unk_token": _UNKNOWN, "vocab": {token: at for at, token in enumerate(tokens)}},
    }


def _normalizers(tokenizer: Tokenizer) -> list[dict[str, Any]]:
    replacements = {r"\s+": " ", "’": "'", "[\u2010\u2011]": "-", "µ": tokenizer.normalize("µ")}
    if tokenizer.lowercase:
        replacements |= {capital: tokenizer.lower(capital) for capital in "Iİ"} | {r"(?<=\p{L})Σ\b": "ς"}
    if tokenizer.mask_digits:
        replacements[r"\d"] = "#"
    replacing = [{"type": "Replace", "pattern": {"Regex": old}, "content": new} for old, new in replacements.items()]
    return [{"type": "NFC"}, *replacing, *([{"type": "Lowercase"}] if tokenizer.lowercase else [])]
