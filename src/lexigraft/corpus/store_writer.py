"""Writing the files of a prepared corpus."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraft.corpus.corpus import DATA, DOCUMENTS, MANIFEST, REPEATS, TERMS, VOCABULARY, Facts, Term, write_terms
from lexigraft.corpus.passages import TAGS
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.io.atomic import replacing, write_json, write_text
from lexigraft.io.fingerprint import file_checksum
from lexigraft.io.upgrades import CORPUS

_CHUNK = 1 << 22


def write_store(
    folder: Path,
    offsets: np.ndarray,
    columns: dict[str, np.ndarray],
    words: list[str],
    counts: list[int],
    relations: list[str],
    settings: CorpusSettings,
    facts: Facts,
    terms: Sequence[Term] = (),
    lexicons: Sequence[str] = (),
) -> None:
    """`columns["tokens"]` holds positions in `words`, and is renumbered in place, by frequency.

    `lexicons` are the fingerprints of those whose terms were joined. The documents and the repeats are in `folder`.
    """
    words, counts = _by_frequency(columns["tokens"], words, counts)
    content = hashlib.sha256()
    for array in (offsets, *columns.values()):
        content.update(array.data)
    content.update("\n".join(words + relations).encode())
    content.update(repr((settings.min_count, settings.validation, settings.test, settings.seed)).encode())
    fingerprint = content.hexdigest()[:16]

    lists = {
        name: pa.LargeListArray.from_arrays(np.asarray(offsets), np.asarray(values)) for name, values in columns.items()
    }
    batch = pa.record_batch(lists)
    with replacing(folder / DATA) as stream, pa.ipc.new_stream(stream, batch.schema) as writer:
        writer.write_batch(batch)
    write_text(folder / VOCABULARY, "".join([f"{word}\t{count}\n" for word, count in zip(words, counts)]))
    write_terms(folder / TERMS, terms)
    # What `datasets.load_from_disk` reads. `save_to_disk` itself would cut the table into many batches.
    unformatted: dict[str, Any] = {"_format_columns": None, "_format_kwargs": {}, "_format_type": None}
    state = {"_data_files": [{"filename": DATA}], "_fingerprint": fingerprint, "_split": None}
    write_json(folder / "state.json", {**state, **unformatted, "_output_all_columns": False})
    write_json(folder / "dataset_info.json", {"description": f"A lexigraft corpus. Ids are lines of {VOCABULARY}."})
    manifest = {
        "fingerprint": fingerprint,
        "sentences": len(offsets) - 1,
        "words": len(columns["tokens"]),
        "vocabulary": sum(count >= settings.min_count for count in counts),
        "tags": TAGS,
        "relations": relations,
        "settings": asdict(settings),
        **facts._asdict(),
        "lexicons": list(lexicons),
        "checksums": {
            name: file_checksum(folder / name)
            for name in (DATA, VOCABULARY, TERMS, REPEATS)
            if (folder / name).is_file()
        },
        "sizes": {name: (folder / name).stat().st_size for name in (DATA, DOCUMENTS) if (folder / name).is_file()},
    }
    CORPUS.write(folder / MANIFEST, manifest)


def _by_frequency(tokens: np.ndarray, words: list[str], counts: list[int]) -> tuple[list[str], list[int]]:
    table = pa.table({"word": pa.array(words, pa.large_string()), "count": np.array(counts, np.int64)})
    # Equal counts are ordered by spelling, so that the ids do not depend on how the text was sharded.
    order = pc.sort_indices(table, [("count", "descending"), ("word", "ascending")])[: np.count_nonzero(counts)]
    ranks = np.zeros(len(words), np.int32)
    ranks[order.to_numpy()] = np.arange(len(order))
    for start in range(0, len(tokens), _CHUNK):
        chunk = tokens[start : start + _CHUNK]
        chunk[:] = ranks.take(chunk)
    ordered = table.take(order)
    return ordered["word"].to_pylist(), ordered["count"].to_numpy().tolist()
