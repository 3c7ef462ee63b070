"""An index in a folder, kept in step with its texts.

The folder holds a model and some segments, which never change, and a manifest that lists them with the documents that
were removed from each. Documents that are new or edited go into a new segment. Writing the manifest commits a change.
"""

import os
import shutil
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lexigraft.console import counted, log
from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import sole_writer
from lexigraft.io.fingerprint import digest
from lexigraft.io.swaps import replacing_together
from lexigraft.io.upgrades import SEARCH_INDEX
from lexigraft.retrieval.collection import Collection
from lexigraft.retrieval.encoder import FOLDER_PREFIX
from lexigraft.retrieval.keys import KeyReader
from lexigraft.retrieval.passages import Document, all_passages
from lexigraft.retrieval.segments import Model, Record, Segment, Segments
from lexigraft.retrieval.sources import Checksums, Text, TextFiles
from lexigraft.retrieval.stored import load_part, save_part
from lexigraft.runs.text import described_changes
from lexigraft.text.stored_tokenizers import stored_tokenizer

MANIFEST = "index.json"
# What the files looked like at the last search. It only spares reading them, and may be deleted.
_SEEN = "files.json"
# Once this share of the first segment's passages has changed, all is built again, and the vectors are fitted anew.
_MOST_CHANGED = 0.5

Builder = Callable[[list[Document], bool], tuple[Model, Segment]]
"""Indexes all the documents, and is told whether they have changed much since it first did."""


class Opened(NamedTuple):
    """An index's parts. `paths` has the file of each name that documents were read from."""

    model: Model
    segments: Segments
    paths: dict[str, str]


class _Stored(NamedTuple):
    """What a manifest lists. `files` has the version of each file, whose name begins with the number of its text."""

    model: tuple[str, Model]
    segments: list[tuple[str, Segment, list[int]]]
    files: dict[str, str]

    def opened(self, paths: dict[str, str]) -> Opened:
        _, parts, removed = zip(*self.segments)
        return Opened(self.model[1], Segments(parts, removed), paths)


class _Listing:
    """The texts' files as they are now. A text with no files keeps what the index has of it, or is read whole."""

    def __init__(self, texts: Sequence[Text], before: dict[str, str], known: Checksums) -> None:
        self._texts, self._files = texts, list(map(TextFiles.of, texts))
        self.versions: dict[str, str] = {}
        self.paths: dict[str, str] = {}
        self.checksums: Checksums = {}
        for number, files in reversed(list(enumerate(self._files))):
            if files is None:
                kept = {name: version for name, version in before.items() if name.startswith(f"{number}:")}
                self.versions |= kept or {f"{number}:": ""}
                continue
            versions, checksums = files.versions(known)
            taken = set(map(os.path.realpath, self.paths.values()))  # A later text may have the same files.
            for name, version in versions.items():
                path = os.path.abspath(files.named[name])
                if not taken or os.path.realpath(path) not in taken:
                    self.versions[f"{number}:{name}"], self.paths[f"{number}:{name}"] = version, path
            self.checksums |= checksums

    def read(self, changed: set[str] | None = None) -> list[Document]:
        """Return the documents of the `changed` files, or of all."""
        found: list[Document] = []
        for number, (text, files) in enumerate(zip(self._texts, self._files)):
            prefix = f"{number}:"
            names = {name.removeprefix(prefix) for name in changed or self.versions if name.startswith(prefix)}
            if not names or changed == set():
                continue
            if files is None:
                own = list(text.whole())
            elif changed is None and text.prepared and (prepared := files.from_prepared(text.prepared())):
                own = [each for each in prepared if each.file in names]
            else:
                own = list(files.read(names, strict=changed is None))
            found += [each._replace(file=prefix + each.file) for each in own]
        return found


def read_manifest(folder: Path, name: str = MANIFEST) -> dict[str, Any]:
    """Return a file of the index in `folder`, or nothing if it is missing or damaged."""
    with suppress(LexigraftError):
        return SEARCH_INDEX.read(folder / name)
    return {}


def if_up_to_date(folder: Path, key: str, texts: Sequence[Text], states: object) -> Opened | None:
    """Open an index that holds the texts as they are, and write nothing. `states` are those of the texts' files."""
    stored, seen = _load(folder, key), read_manifest(folder, _SEEN)
    if stored and seen.get("state") == digest(states, stored.files):
        return stored.opened(seen["paths"])
    if stored and not os.access(folder, os.W_OK):
        listing = _Listing(texts, stored.files, seen.get("checksums", {}))
        return stored.opened(listing.paths) if listing.versions == stored.files else None
    return None


def brought_up_to_date(folder: Path, key: str, texts: Sequence[Text], states: object, build: Builder) -> Opened:
    """Build the index in `folder`, or change it as the texts have. `key` stands for all else that it is made of."""
    with sole_writer(folder.parent, wait=True):
        stored = _load(folder, key)
        listing = _Listing(texts, stored.files if stored else {}, read_manifest(folder, _SEEN).get("checksums", {}))
        if stored is None or listing.versions != stored.files:
            if stored is None:
                stored = _built(folder, listing.read(), listing, build, again=False)
            else:
                stored = _changed(folder, stored, listing, build, ", ".join(text.name for text in texts))
            _commit(folder, key, stored)
        seen = {"state": digest(states, stored.files), "paths": listing.paths, "checksums": listing.checksums}
        SEARCH_INDEX.write(folder / _SEEN, seen)
        return stored.opened(listing.paths)


def _load(folder: Path, key: str) -> _Stored | None:
    """Open the parts that the manifest lists. An index that is damaged, or of other vectors, counts as none."""
    if (manifest := read_manifest(folder)).get("key") == key:
        with suppress(OSError, KeyError, ValueError, TypeError, EOFError):
            segments = [(name, load_part(Segment, folder / name), gone) for name, gone in manifest["segments"].items()]
            return _Stored(
                (manifest["model"], load_part(Model, folder / manifest["model"])), segments, manifest["files"]
            )
    return None


def _built(folder: Path, documents: list[Document], listing: _Listing, build: Builder, again: bool) -> _Stored:
    require(documents, "The text has no documents, so there is nothing to search.")
    log.info("Indexing %s in %s.", counted(len(documents), "document"), folder)
    model, segment = build(documents, again)
    return _Stored(_saved(folder, model), [(*_saved(folder, segment), [])], listing.versions)


def _changed(folder: Path, stored: _Stored, listing: _Listing, build: Builder, name: str) -> _Stored:
    """Read the files that have changed, and index only those of their documents that have."""
    changed = {file for file, version in listing.versions.items() if stored.files.get(file) != version}
    affected = changed | (stored.files.keys() - listing.versions.keys())
    documents = listing.read(changed)
    records = list(map(Record.of, documents))
    unmatched, old, segments = Counter(records), [], []
    for part, segment, removed in stored.segments:
        gone = set(removed)
        for number, record in enumerate(segment.records()):
            if record.file in affected and number not in gone:
                if unmatched[record]:
                    unmatched[record] -= 1
                else:
                    gone.add(number)
                    old.append(record)
        segments.append((part, segment, sorted(gone)))
    new = []
    for record, document in zip(records, documents):
        if unmatched[record]:
            unmatched[record] -= 1
            new.append((record, document))
    if old or new:
        before, now = (
            {each.id: (each.digest, each.columns) for each in own} for own in (old, [each for each, _ in new])
        )
        log.warning(
            "%s has changed since the last search: %s.", name, described_changes(before, now) or "files were renamed"
        )
    return _with_documents(
        folder, _Stored(stored.model, segments, listing.versions), [each for _, each in new], listing, build
    )


def _with_documents(folder: Path, stored: _Stored, new: list[Document], listing: _Listing, build: Builder) -> _Stored:
    """Add a segment. It takes in the last ones unless they are far larger, so that there are never many."""
    segments, first = list(stored.segments), stored.segments[0][1]
    sizes = [int(np.isin(segment.owners, removed, invert=True).sum()) for _, segment, removed in segments]
    added = len(all_passages(new))
    again = len(first.owners) - sizes[0] + sum(sizes[1:]) + added > _MOST_CHANGED * len(first.owners)
    while segments and (again or (len(segments) > 1 and sizes[len(segments) - 1] <= 2 * added)):
        _, segment, removed = segments.pop()
        new, added = [*segment.read(without=removed), *new], added + sizes[len(segments)]
    if again:
        return _built(folder, new, listing, build, again=True)
    if new:
        model = stored.model[1]
        collection = Collection(all_passages(new), KeyReader(stored_tokenizer(model.tokenizer, folder)))
        segments.append(
            (
                *_saved(
                    folder, Segment.of(new, collection, model.vectors, first.postings.mean_length, clustered=False)
                ),
                [],
            )
        )
    return stored._replace(segments=segments)


def _saved(folder: Path, part: Any) -> tuple[str, Any]:
    """Write a model or a segment under a new name. Return that name, and the part as it is mapped from its files."""
    name = f"{type(part).__name__.lower()}-{uuid.uuid4().hex[:8]}"
    with replacing_together(folder / name, []) as staged:
        save_part(part, staged)
    return name, load_part(type(part), folder / name)


def _commit(folder: Path, key: str, stored: _Stored) -> None:
    """Write the manifest, and delete what it no longer lists."""
    segments = {name: removed for name, _, removed in stored.segments}
    SEARCH_INDEX.write(
        folder / MANIFEST, {"key": key, "model": stored.model[0], "segments": segments, "files": stored.files}
    )
    for entry in folder.iterdir():
        if entry.name not in (MANIFEST, _SEEN, stored.model[0], *segments) and not entry.name.startswith(FOLDER_PREFIX):
            with suppress(OSError):  # On Windows, another process may have it open. The next change deletes it.
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
