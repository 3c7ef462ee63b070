"""Writing the files of a prepared corpus."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lexigraft.console import progress
from lexigraft.corpus.corpus import (
    DATA,
    DOCUMENTS,
    MANIFEST,
    REPEATS,
    TERMS,
    VOCABULARY,
    CorpusFacts,
    Term,
    write_terms,
)
from lexigraft.corpus.passages import TAGS
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.io.atomic import replacing, write_json
from lexigraft.io.fingerprint import file_checksum
from lexigraft.io.upgrades import CORPUS

if TYPE_CHECKING:
    import pyarrow as pa

_CHUNK = 1 << 22
_WORDS_AT_ONCE = 1 << 17


def write_store(
    folder: Path,
    offsets: np.ndarray,
    columns: dict[str, np.ndarray],
    words: list[str],
    counts: np.ndarray,
    relations: list[str],
    settings: CorpusSettings,
    facts: CorpusFacts,
    terms: Sequence[Term] = (),
    lexicons: Sequence[str] = (),
) -> None:
    """Write a corpus's data, vocabulary, terms and manifest into `folder`.

    `columns["tokens"]` holds indices into `words`, and is renumbered in place, by frequency. `lexicons` are the
    fingerprints of the lexicons whose terms were joined. The files of documents and repeats must already be in
    `folder`.
    """
    with progress("Writing the corpus", 4) as advance:
        vocabulary = _renumber_by_frequency(columns["tokens"], words, counts)
        advance(1)
        fingerprint = _fingerprint(offsets, columns, vocabulary, relations, settings)
        advance(2)
        _write_tables(folder, offsets, columns, vocabulary)
        write_terms(folder / TERMS, terms)
        advance(3)
        checksums = {
            name: file_checksum(folder / name)
            for name in (DATA, VOCABULARY, TERMS, REPEATS)
            if (folder / name).is_file()
        }
    # What `datasets.load_from_disk` reads. `save_to_disk` itself would cut the table into many batches.
    unformatted: dict[str, Any] = {"_format_columns": None, "_format_kwargs": {}, "_format_type": None}
    state = {"_data_files": [{"filename": DATA}], "_fingerprint": fingerprint, "_split": None}
    write_json(folder / "state.json", {**state, **unformatted, "_output_all_columns": False})
    write_json(folder / "dataset_info.json", {"description": f"A lexigraft corpus. Ids are lines of {VOCABULARY}."})
    manifest = {
        "fingerprint": fingerprint,
        "sentences": len(offsets) - 1,
        "words": len(columns["tokens"]),
        "vocabulary": int(np.count_nonzero(counts >= max(1, settings.min_count))),
        "tags": TAGS,
        "relations": relations,
        "settings": asdict(settings),
        **facts._asdict(),
        "lexicons": list(lexicons),
        "checksums": checksums,
        "sizes": {name: (folder / name).stat().st_size for name in (DATA, DOCUMENTS) if (folder / name).is_file()},
    }
    CORPUS.write(folder / MANIFEST, manifest)


def _fingerprint(
    offsets: np.ndarray,
    columns: dict[str, np.ndarray],
    vocabulary: "pa.Table",
    relations: list[str],
    settings: CorpusSettings,
) -> str:
    """Return a short hash of the corpus's content, and of the settings that decide its vocabulary and splits."""
    content = hashlib.sha256()
    for array in (offsets, *columns.values()):
        content.update(array.data)
    for number, part in enumerate(vocabulary.to_batches(_WORDS_AT_ONCE)):
        content.update("\n".join([""] * bool(number) + part["word"].to_pylist()).encode())
    content.update("".join(f"\n{relation}" for relation in relations).encode())
    content.update(repr((settings.min_count, settings.validation, settings.test, settings.seed)).encode())
    return content.hexdigest()[:16]


def _write_tables(folder: Path, offsets: np.ndarray, columns: dict[str, np.ndarray], vocabulary: "pa.Table") -> None:
    """Write the columns as one Arrow record batch, and the vocabulary as a TSV file of words and counts."""
    import pyarrow as pa

    lists = {
        name: pa.LargeListArray.from_arrays(np.asarray(offsets), np.asarray(values)) for name, values in columns.items()
    }
    batch = pa.record_batch(lists)
    with replacing(folder / DATA) as stream, pa.ipc.new_stream(stream, batch.schema) as writer:
        writer.write_batch(batch)
    with replacing(folder / VOCABULARY) as stream:
        for part in vocabulary.to_batches(_WORDS_AT_ONCE):
            entries = zip(part["word"].to_pylist(), part["count"].to_numpy().tolist())
            stream.write("".join([f"{word}\t{count}\n" for word, count in entries]).encode())


def _renumber_by_frequency(tokens: np.ndarray, words: list[str], counts: np.ndarray) -> "pa.Table":
    """Renumber `tokens` in place by descending count, and return the table of words and counts in that order.

    Words with a count of 0 are dropped.
    """
    import pyarrow as pa
    import pyarrow.compute as pc

    table = pa.table({"word": pa.array(words, pa.large_string()), "count": np.array(counts, np.int64)})
    # Equal counts are ordered by spelling, so that the ids do not depend on how the text was sharded.
    order = pc.sort_indices(table, [("count", "descending"), ("word", "ascending")])[: np.count_nonzero(counts)]
    ranks = np.zeros(len(words), np.int32)
    ranks[order.to_numpy()] = np.arange(len(order))
    for start in range(0, len(tokens), _CHUNK):
        chunk = tokens[start : start + _CHUNK]
        chunk[:] = ranks.take(chunk)
    return table.take(order)
