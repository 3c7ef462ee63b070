"""The phrase models that gensim 3 and 4 saved, read as plain data."""

from pathlib import Path
from typing import Any

from lexigraft.errors import require
from lexigraft.io.plain_pickles import Record, read_pickle
from lexigraft.vectors.formats.gensim_saves import GensimSave

_KINDS = {"Phrases": "Phrases", "FrozenPhrases": "FrozenPhrases", "Phraser": "FrozenPhrases"}
_SCORERS = {"original_scorer": "default", "npmi_scorer": "npmi"}


class _AnyName:
    """A container of all names, which lets a pickle name any scoring function. No name is imported or called."""

    def __contains__(self, name: object) -> bool:
        return True


class SavedPhrases(GensimSave):
    """A phrase model that gensim saved. Its `fields` are converted to the layout that our own `save` writes."""

    def __init__(self, record: Any, name: str) -> None:
        """Check that the unpickled `record` is a gensim phrase model, and convert its fields. `name` is for errors."""
        is_model = isinstance(record, Record) and record.name in _KINDS and isinstance(record.state, dict)
        require(is_model, f"{name} is a pickle, but holds none of gensim's phrase models.")
        self.kind, self._name = _KINDS[record.name], name
        with self.reporting_damage():
            self.fields = _convert_fields(record.state)

    @classmethod
    def read(cls, data: bytes, file: Path | None, name: str, mmap: str | None = None) -> "SavedPhrases":
        """Parse the pickle `data` as a phrase model, without running any of its code. `name` is used in errors.

        `file` and `mmap` are unused. They are there to match `GensimSave.read`.
        """
        return cls(read_pickle(data, name, _AnyName()), name)


def _convert_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Convert the fields of a gensim phrase model to the layout that our own `save` writes.

    gensim 3 stored words as bytes, a phrase as a tuple of words, and a score together with its count.
    """
    delimiter = _decode(fields["delimiter"])
    scoring = fields.get("scoring", "default")
    connectors = fields.get("connector_words", fields.get("common_terms", ()))
    if isinstance(connectors, Record):  # An older pickle names the class of a set.
        connectors = connectors.arguments[0] if connectors.arguments else ()
    plain = {
        "corpus_word_count": 0,
        **fields,
        "delimiter": delimiter,
        "scoring": scoring if isinstance(scoring, str) else _SCORERS.get(getattr(scoring, "name", "")),
        "connector_words": list(map(_decode, connectors)),
    }
    if "vocab" in fields:
        return plain | {"keys": list(map(_decode, fields["vocab"])), "counts": list(fields["vocab"].values())}
    phrases = fields["phrasegrams"]
    keys = [delimiter.join(map(_decode, key)) if isinstance(key, tuple) else _decode(key) for key in phrases]
    return plain | {"keys": keys, "scores": [each[1] if isinstance(each, tuple) else each for each in phrases.values()]}


def _decode(value: Any) -> Any:
    """Decode bytes as UTF-8, and return any other value unchanged."""
    return value.decode() if isinstance(value, bytes) else value
