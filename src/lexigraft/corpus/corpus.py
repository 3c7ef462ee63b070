"""The prepared corpus on disk: a `datasets` folder with a vocabulary and a manifest.

The Arrow file holds a single record batch, so that each column maps into memory as one flat array.
"""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from lexigraft.corpus.passages import TAGS, Sentence
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import replacing, write_json, write_text
from lexigraft.io.sources import PathLike, existing
from lexigraft.io.versions import read_versioned_json
from lexigraft.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    import datasets

FORMAT_VERSION = 1
MANIFEST = "corpus.json"
COLUMN_TYPES = {"tokens": np.int32, "tags": np.uint8, "heads": np.int16, "relations": np.uint16}
_DATA = "data-00000-of-00001.arrow"
_VOCABULARY = "vocabulary.tsv"
STORE_FILES = (MANIFEST, _DATA, _VOCABULARY, "state.json", "dataset_info.json")

SplitName = Literal["train", "validation", "test"]


class Split(NamedTuple):
    """Places `start` up to `start + size` in the seeded order of all `total` sentences."""

    start: int
    size: int
    total: int
    seed: int


def is_corpus(path: Path) -> bool:
    return (path / MANIFEST).is_file() and (path / _DATA).is_file()


class Corpus:
    """A prepared corpus. `words` and `counts` are its vocabulary, most frequent first."""

    def __init__(self, path: PathLike) -> None:
        self.path = existing(path)
        require(is_corpus(self.path), f"{path} is not a prepared corpus. Make one with `lexigraft prepare`.")
        manifest = read_versioned_json(self.path / MANIFEST, FORMAT_VERSION)
        try:
            self.settings = CorpusSettings(**manifest["settings"])
            self.fingerprint: str = manifest["fingerprint"]
            self.relation_names: list[str] = manifest["relations"]
            entries = self._entries(manifest["vocabulary"])
            batch = pa.ipc.open_stream(pa.memory_map(str(self.path / _DATA))).read_next_batch()
            self.offsets: np.ndarray = batch["tokens"].offsets.to_numpy()
            self.columns = {name: batch[name].values.to_numpy() for name in batch.schema.names}
            self.words = [word for word, _ in entries]
            self.counts = np.array([count for _, count in entries], np.int64)
            self.vocabulary = Vocabulary(self.words, self.counts)
            whole = len(self.words) == manifest["vocabulary"] and self.word_count == manifest["words"]
        except (OSError, KeyError, TypeError, ValueError, StopIteration, pa.ArrowException) as error:
            raise LexigraftError(f"{path} is damaged ({error}). Prepare it again.") from None
        require(whole, f"{path} is damaged: its files do not match {MANIFEST}. Prepare it again.")

    def __len__(self) -> int:
        """The number of sentences."""
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[str]]:
        """Each sentence's words, rare ones included, in the order of the input. gensim takes this too."""
        return (sentence.words for sentence in self.annotated_sentences())

    def __repr__(self) -> str:
        return f"Corpus({str(self.path)!r}: {self.summary()})"

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process maps the file again, and no copy of the text is sent to it.
        return Corpus, (self.path,)

    @property
    def word_count(self) -> int:
        return len(self.columns["tokens"])

    @property
    def annotation(self) -> str:
        """`none`, `pos` or `parse`."""
        return "parse" if "heads" in self.columns else "pos" if "tags" in self.columns else "none"

    def to_datasets(self) -> "datasets.DatasetDict":
        """The train, validation and test splits, as memory-mapped `datasets` tables of ids."""
        import datasets

        from lexigraft.corpus.splits import sentences_of

        table = datasets.Dataset.from_file(str(self.path / _DATA))
        names: tuple[SplitName, ...] = ("train", "validation", "test")
        return datasets.DatasetDict({name: table.select(sentences_of(self.split(name))) for name in names})

    def summary(self) -> str:
        return f"{len(self):,} sentences, {self.word_count:,} words, a vocabulary of {len(self.words):,}"

    def split(self, name: SplitName, validation: float | None = None, test: float | None = None) -> Split:
        total = len(self)
        held_out = int(total * (self.settings.validation if validation is None else validation))
        tested = int(total * (self.settings.test if test is None else test))
        trained = total - held_out - tested
        places = {"train": (0, trained), "validation": (trained, held_out), "test": (total - tested, tested)}
        return Split(*places[name], total, self.settings.seed)

    def require_parses(self, purpose: str) -> None:
        require(
            self.annotation == "parse",
            f"{purpose} dependency parses, and {self.path} has none. Prepare the text with `lexigraft prepare "
            "TEXT --annotate parse`, or use CoNLL-U files.",
        )

    def annotated_sentences(self) -> Iterator[Sentence]:
        for index in range(len(self)):
            span = slice(*self.offsets[index : index + 2])
            row = {name: column[span].tolist() for name, column in self.columns.items()}
            sentence = Sentence([self.types[token] for token in row["tokens"]])
            if "tags" in row:
                sentence.tags = [TAGS[tag] for tag in row["tags"]]
            if "heads" in row:
                sentence.heads = [at + step if step else -1 for at, step in enumerate(row["heads"])]
                sentence.relations = [self.relation_names[relation] for relation in row["relations"]]
            yield sentence

    @cached_property
    def types(self) -> list[str]:
        """Every word by id. Those past the vocabulary are rarer than `min_count`."""
        return [word for word, _ in self._entries(None)]

    def _entries(self, limit: int | None) -> list[list[str]]:
        with open(self.path / _VOCABULARY, encoding="utf-8") as lines:
            return [line.rstrip("\n").split("\t") for line in islice(lines, limit)]


def write_store(
    folder: Path,
    offsets: np.ndarray,
    columns: dict[str, np.ndarray],
    vocabulary: list[tuple[str, int]],
    relations: list[str],
    settings: CorpusSettings,
    fingerprint: str,
) -> None:
    lists = {
        name: pa.LargeListArray.from_arrays(np.asarray(offsets), np.asarray(values)) for name, values in columns.items()
    }
    batch = pa.record_batch(lists)
    with replacing(folder / _DATA) as stream, pa.ipc.new_stream(stream, batch.schema) as writer:
        writer.write_batch(batch)
    write_text(folder / _VOCABULARY, "".join([f"{word}\t{count}\n" for word, count in vocabulary]))
    # What `datasets.load_from_disk` reads. `save_to_disk` itself would cut the table into many batches.
    unformatted: dict[str, Any] = {"_format_columns": None, "_format_kwargs": {}, "_format_type": None}
    state = {"_data_files": [{"filename": _DATA}], "_fingerprint": fingerprint, "_split": None}
    write_json(folder / "state.json", {**state, **unformatted, "_output_all_columns": False})
    write_json(folder / "dataset_info.json", {"description": f"A lexigraft corpus. Ids are lines of {_VOCABULARY}."})
    manifest = {
        "format_version": FORMAT_VERSION,
        "fingerprint": fingerprint,
        "sentences": len(offsets) - 1,
        "words": len(columns["tokens"]),
        "vocabulary": sum(count >= settings.min_count for _, count in vocabulary),
        "tags": TAGS,
        "relations": relations,
        "settings": asdict(settings),
    }
    write_json(folder / MANIFEST, manifest)
