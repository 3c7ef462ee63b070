"""A search index on disk. Its arrays and passages are mapped, so opening it reads little."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from lexigraft.errors import LexigraftError
from lexigraft.io.upgrades import SEARCH_INDEX
from lexigraft.retrieval import By
from lexigraft.retrieval.bm25 import Bm25, Postings
from lexigraft.retrieval.collection import Collection, Document, passages_of
from lexigraft.retrieval.passage_vectors import PassageVectors
from lexigraft.retrieval.ranking import by_both, by_vectors
from lexigraft.retrieval.synonyms import Variant
from lexigraft.text.stems import stems_for
from lexigraft.vectors.vectors import Vectors, unit_length

MANIFEST = "index.json"
_PASSAGES = "passages.arrow"
_SCHEMA = pa.schema([(name, pa.large_string()) for name in ("id", "columns", "text")])
_PASSAGES_IN_A_BATCH = 4096


def write_index(
    folder: Path,
    key: str,
    documents: Iterable[Document],
    collection: Collection,
    variants: list[Variant],
    vectors: Vectors,
) -> None:
    """`key` stands for all that the index is made of. `documents` are read several times."""
    folder.mkdir(exist_ok=True)
    bm25 = Bm25.of(collection, variants)
    np.save(folder / "owners.npy", collection.owners)
    _save(folder, "postings", bm25.postings)
    manifest = {"key": key, "stems": bm25.stems, "synonyms": list(bm25.synonyms.items())}
    del bm25
    _save(folder, "vectors", PassageVectors.of(vectors, passages_of(documents), len(collection)))
    rows = (
        (document.id, json.dumps(document.columns), passage.text)
        for document in documents
        for passage in passages_of([document])
    )
    with pa.OSFile(str(folder / _PASSAGES), "wb") as file, pa.ipc.new_file(file, _SCHEMA) as writer:
        while some := list(islice(rows, _PASSAGES_IN_A_BATCH)):
            writer.write_batch(pa.record_batch(list(map(list, zip(*some))), schema=_SCHEMA))
    SEARCH_INDEX.write(folder / MANIFEST, manifest)


class Index:
    """`vectors` are those that it was written with."""

    def __init__(self, folder: Path, vectors: Vectors) -> None:
        manifest = SEARCH_INDEX.read(folder / MANIFEST)
        try:
            self._owners = np.load(folder / "owners.npy")
            self._rows = PassageVectors(*_load(folder, "vectors", PassageVectors._fields))
            synonyms = {tuple(term): list(map(tuple, others)) for term, others in manifest["synonyms"]}
            postings = Postings(*_load(folder, "postings", Postings._fields))
            self._bm25 = Bm25(postings, manifest["stems"], len(self._owners), synonyms)
            self._batches = pa.ipc.open_file(pa.memory_map(str(folder / _PASSAGES))).read_all().to_batches()
        except (OSError, KeyError, ValueError, TypeError, EOFError) as error:
            raise LexigraftError(f"{folder} is damaged ({error}). Delete it, and it is built again.") from None
        self._vectors, self._stems = vectors, stems_for(vectors.tokenizer)

    def search(self, queries: Sequence[str], topn: int, by: By) -> list[list[dict[str, Any]]]:
        rows = unit_length(self._vectors.encode(queries)) if by != "words" else np.zeros((len(queries), 0))
        return [self._hits(query, row, topn, by) for query, row in zip(queries, rows)]

    def _hits(self, query: str, row: np.ndarray, topn: int, by: By) -> list[dict[str, Any]]:
        if by == "vectors":
            scored = by_vectors(row, self._rows, topn)
        else:
            scored = by_both(self._bm25.scores(self._stems.in_text(query)), row, self._rows, topn)
        best = scored.best_of_each_document(self._owners, topn)
        return list(map(self._hit, best.passages.tolist(), best.scores.tolist()))

    def _hit(self, passage: int, score: float) -> dict[str, Any]:
        batch, place = divmod(passage, _PASSAGES_IN_A_BATCH)
        id, columns, text = (column[place].as_py() for column in self._batches[batch].columns)
        return {"id": id, "score": round(score, 4), "passage": text, "columns": json.loads(columns)}


def _save(folder: Path, name: str, arrays: Postings | PassageVectors) -> None:
    for field, values in arrays._asdict().items():
        np.save(folder / f"{name}-{field}.npy", values)


def _load(folder: Path, name: str, fields: Sequence[str]) -> list[np.ndarray]:
    return [np.asarray(np.load(folder / f"{name}-{field}.npy", mmap_mode="r")) for field in fields]
