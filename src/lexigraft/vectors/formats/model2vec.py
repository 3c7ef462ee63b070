"""Export to a folder that model2vec and sentence-transformers both load.

Their embedding of a text has the same direction as `Vectors.encode`'s. The exported tokenizer's normalizer splits the
text as `Vocabulary.read` does: it rewrites the text as its words, each with a space on both sides. Multi-word terms are
added tokens, of which the longest match is taken.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import regex
from safetensors.numpy import save

from lexigraft.io.atomic import write_json
from lexigraft.text.segmenters import SEGMENTED
from lexigraft.text.token_rules import token_pattern
from lexigraft.text.tokenizer import APOSTROPHE, GERSHAYIM, HYPHEN, INVISIBLE, TATWEEL, Tokenizer
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors

MODEL_FILES = frozenset(("model.safetensors", "tokenizer.json", "config.json", "modules.json"))
_UNKNOWN = "[UNK]"
_TERM = re.compile(r"[^_\s]+([_ ][^_\s]+)+")
_JOINTS = r"\-_.'&"
_PUNCTUATION = r"(?<!\S)(?!\S*\u20e3)[\p{P}\p{Cc}\p{Cf}\p{Co}\p{M}`´|]+(?!\S)"
# NFKC spells out ligatures and wide letters, as the tokeniser does, but must not make `m²` the same as `m2`.
_BEFORE_A_RAISED_FORM = r"(?=[\p{No}\p{Nl}\p{Lm}\p{So}ªº])(?![\uff70\uff9e\uff9f\u30fc\u3005\u02bb\u02bc])"
_MARK, _COMPOUND = "\ue000", "\ue001"
# The letters of which a language may have two forms, and the capitals whose lower case depends on the language.
_VARIABLE_LETTERS = "şţŞŢșțȘȚيكیک٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹Iİ"


def write_model2vec(vectors: Vectors, folder: Path) -> None:
    """Create `folder`, and write the weighted embeddings, the tokenizer and the configs of a model2vec model."""
    vectors = vectors.select([row for row, word in enumerate(vectors.words) if word != _UNKNOWN])
    words, added = _tokens(vectors.vocabulary)
    tokens = words | added
    rows = np.vstack([np.zeros((1, vectors.dim), np.float32), vectors.weighted_rows(list(tokens.values()))])
    modules = [("", "StaticEmbedding"), ("1_Normalize", "Normalize")]
    folder.mkdir()
    (folder / "model.safetensors").write_bytes(save({"embeddings": rows}))
    write_json(folder / "tokenizer.json", _tokenizer(vectors.tokenizer, [_UNKNOWN, *tokens], added))
    config = {"model_type": "model2vec", "architectures": ["StaticModel"], "hidden_dim": vectors.dim}
    write_json(folder / "config.json", config | {"normalize": True, "max_length": None})
    write_json(
        folder / "modules.json",
        [
            {"idx": place, "name": str(place), "path": path or ".", "type": f"sentence_transformers.models.{kind}"}
            for place, (path, kind) in enumerate(modules)
        ],
    )


def _tokens(vocabulary: Vocabulary) -> tuple[dict[str, str], dict[str, str]]:
    """Return two mappings to vocabulary words: from their normalised forms, and from added tokens as typed in text.

    Multi-word terms become added tokens. So does each word of a language without spaces, since no segmenter can be
    exported.
    """
    tokenizer, words, added = vocabulary.tokenizer, dict[str, str](), dict[str, str]()
    for word in vocabulary.words:
        words.setdefault(unicodedata.normalize("NFKC", regex.sub(_BEFORE_A_RAISED_FORM, _MARK, word)), word)
        if tokenizer.language in SEGMENTED and word.isalpha() and not word.isascii():
            added[word] = word
        elif _TERM.fullmatch(word):
            typed = (word.replace("#", "0") if tokenizer.mask_digits else word).replace("_", " ")
            if len(read := vocabulary.read(typed)) == 1 and vocabulary.find(read[0]) == vocabulary.exact(word):
                added[typed] = word
    return words, added


def _tokenizer(tokenizer: Tokenizer, tokens: list[str], added: dict[str, str]) -> dict[str, Any]:
    """Build the content of Hugging Face's `tokenizer.json`: a word-level model of `tokens`, with the `added` tokens."""
    listed = [
        {"id": number, "content": token, "lstrip": False, "rstrip": False, "special": not number}
        | {"single_word": tokenizer.language in SEGMENTED and token.isascii(), "normalized": bool(number)}
        for number, token in enumerate(tokens)
        if not number or token in added
    ]
    return {
        "version": "1.0",
        "added_tokens": listed,
        "normalizer": {"type": "Sequence", "normalizers": _normalizers(tokenizer, tokens)},
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": {"type": "WordLevel", "unk_token": _UNKNOWN, "vocab": {token: at for at, token in enumerate(tokens)}},
    }


def _normalizers(tokenizer: Tokenizer, tokens: list[str]) -> list[dict[str, Any]]:
    """Build the Hugging Face normalizer steps that clean and split a text as `tokenizer` does.

    Compounds that are not among `tokens` are split into their parts.
    """

    def replacing(*pairs: tuple[str, str]) -> list[dict[str, Any]]:
        """Return a `Replace` normalizer for each `(regex, replacement)` pair."""
        return [{"type": "Replace", "pattern": {"Regex": old}, "content": new} for old, new in pairs]

    marks = [(APOSTROPHE.pattern, "'"), (HYPHEN.pattern, "-"), (GERSHAYIM.pattern, "\u05f4"), (TATWEEL.pattern, "")]
    steps: list[dict[str, Any]] = [{"type": "Prepend", "prepend": " "}]  # Nothing can be inserted at the very start.
    steps += [*replacing((r"[\s\x1c-\x1f]+", " "), (INVISIBLE.pattern, "")), {"type": "NFC"}, *replacing(*marks)]
    # Where a word ends depends on capitals, so the text is split before it is put in lower case.
    # Wide letters and ligatures are spelt out only later, so here they must count as the letters that they stand for.
    token = token_pattern(tokenizer.language).replace("A-Z", "A-ZＡ-Ｚ").replace("a-z", "a-zａ-ｚﬀ-ﬆ")
    steps += replacing((rf"(?! )(?:{token})\K", " "), (_PUNCTUATION, ""))
    steps += replacing((r"\d", "#")) if tokenizer.mask_digits else []
    steps += [*replacing(("’", "'"), ("[\u2010\u2011]", "-"), (_BEFORE_A_RAISED_FORM, _MARK)), {"type": "NFKC"}]
    usual = {letter: tokenizer.normalize(letter) or letter for letter in _VARIABLE_LETTERS}
    steps += replacing(*((letter, own) for letter, own in usual.items() if own not in (letter, "#")))
    if tokenizer.lowercase:
        steps += [*replacing((r"(?<=\p{L})Σ(?!\p{Case_Ignorable}*\p{Cased})", "ς")), {"type": "Lowercase"}]
    # A compound that is not in the vocabulary is marked, and then split at each hyphen, dot or other joining mark.
    known = _any_of(token for token in tokens if re.search(f"[{_JOINTS}]", token) and " " not in token)
    steps += replacing(
        (rf" (?=[^ {_JOINTS}]*+[{_JOINTS}])(?!(?:{known})(?!\S))", f" {_COMPOUND}"),
        (rf"(?:{_COMPOUND}|\G(?!\A))[^ {_JOINTS}]*+\K[{_JOINTS}]", " "),
        (_COMPOUND, ""),
    )
    steps.append({"type": "Strip", "strip_left": True, "strip_right": True})
    if tokenizer.language in SEGMENTED:
        return [*steps, *replacing((" +", " "))]
    return [*steps, *replacing((" +", "  "), (r"(?<=\S)\z", " ")), {"type": "Prepend", "prepend": " "}]


def _any_of(words: Iterable[str]) -> str:
    """Return a regex that matches any of these words. They are grouped by their first two characters, for speed."""
    groups = groupby(sorted(words), lambda word: word[:2])
    return "|".join(f"{re.escape(start)}(?:{'|'.join(re.escape(word[2:]) for word in own)})" for start, own in groups)
