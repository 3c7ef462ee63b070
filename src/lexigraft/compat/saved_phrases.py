"""The phrase models that gensim 3 and 4 saved, read as plain data."""

from pathlib import Path
from typing import Any

from lexigraft.errors import require
from lexigraft.io.plain_pickles import Record, read_pickle
from lexigraft.vectors.formats.gensim_saves import Saved

_KINDS = {"Phrases": "Phrases", "FrozenPhrases": "FrozenPhrases", "Phraser": "FrozenPhrases"}
_SCORERS = {"original_scorer": "default", "npmi_scorer": "npmi"}


class _AnyName:
    """A model names its scoring function, which may be the user's own. No name is ever imported or called."""

    def __contains__(self, name: object) -> bool:
        return True


class SavedPhrases(Saved):
    """One of gensim's phrase models. Its `fields` are those that our own `save` writes."""

    def __init__(self, record: Any, name: str) -> None:
        is_model = isinstance(record, Record) and record.name in _KINDS and isinstance(record.state, dict)
        require(is_model, f"{name} is a pickle, but holds none of gensim's phrase models.")
        self.kind, self._name = _KINDS[record.name], name
        with self.naming_damage():
            self.fields = _as_we_save_them(record.state)

    @classmethod
    def read(cls, data: bytes, file: Path | None, name: str, mmap: str | None = None) -> "SavedPhrases":
        return cls(read_pickle(data, name, _AnyName()), name)


def _as_we_save_them(fields: dict[str, Any]) -> dict[str, Any]:
    """Convert the fields. gensim 3 kept bytes, a phrase as a tuple of words, and a score beside its count."""
    delimiter = _text(fields["delimiter"])
    scoring = fields.get("scoring", "default")
    connectors = fields.get("connector_words", fields.get("common_terms", ()))
    if isinstance(connectors, Record):  # An older pickle names the class of a set.
        connectors = connectors.arguments[0] if connectors.arguments else ()
    plain = {
        "corpus_word_count": 0,
        **fields,
        "delimiter": delimiter,
        "scoring": scoring if isinstance(scoring, str) else _SCORERS.get(getattr(scoring, "name", "")),
        "connector_words": list(map(_text, connectors)),
    }
    if "vocab" in fields:
        return plain | {"keys": list(map(_text, fields["vocab"])), "counts": list(fields["vocab"].values())}
    phrases = fields["phrasegrams"]
    keys = [delimiter.join(map(_text, key)) if isinstance(key, tuple) else _text(key) for key in phrases]
    return plain | {"keys": keys, "scores": [each[1] if isinstance(each, tuple) else each for each in phrases.values()]}


def _text(value: Any) -> Any:
    return value.decode() if isinstance(value, bytes) else value
