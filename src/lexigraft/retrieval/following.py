"""A search index on disk, which is updated incrementally as its texts change.

The folder holds a model and some segments, which are immutable, and a manifest that lists them with the documents that
were removed from each segment. New and edited documents go into a new segment. Writing the manifest commits a change.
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

from lexigraft.console import log, pluralize
from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import lock_folder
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
from lexigraft.runs.text import describe_changes
from lexigraft.text.stored_tokenizers import stored_tokenizer

MANIFEST = "index.json"
# A cache of the source files' states at the last search. It only avoids reading them again, and may be deleted.
_FILE_STATES = "files.json"
# Once this share of the first segment's passages has changed, the index is rebuilt and the vectors are refitted.
_MOST_CHANGED = 0.5

Builder = Callable[[list[Document], bool], tuple[Model, Segment]]
"""A function that indexes all the documents. Its second argument says whether this is a rebuild after many changes."""


class IndexParts(NamedTuple):
    """An open index: its model, its segments, and the path of each source file by its name in the index."""

    model: Model
    segments: Segments
    paths: dict[str, str]


class _StoredIndex(NamedTuple):
    """The contents of a manifest, with the parts loaded.

    `model` is (folder name, model), and each of the `segments` is (folder name, segment, removed documents). `files`
    maps each source file's name, which begins with the number of its text, to its version.
    """

    model: tuple[str, Model]
    segments: list[tuple[str, Segment, list[int]]]
    files: dict[str, str]

    def to_parts(self, paths: dict[str, str]) -> IndexParts:
        """Return the index ready for searching, with its segments combined into one view."""
        _, parts, removed = zip(*self.segments)
        return IndexParts(self.model[1], Segments(parts, removed), paths)


class _FileListing:
    """The current files of the texts, with the version, path and checksum of each.

    A text with no files keeps its entries from `before`, the manifest's versions, or else is read whole.
    """

    def __init__(self, texts: Sequence[Text], before: dict[str, str], known: Checksums) -> None:
        """List each text's files and compute their versions. A file that is in several texts counts for the last.

        `before` has the versions from the previous listing, which are kept for a text that has no files to list.
        `known` has the checksums that were computed earlier.
        """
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
        """Read the documents of the `changed` files, or of all files if `changed` is None."""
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
    """Read a JSON file of the index in `folder`. Return an empty dict if it is missing or damaged."""
    with suppress(LexigraftError):
        return SEARCH_INDEX.read(folder / name)
    return {}


def open_if_up_to_date(folder: Path, key: str, texts: Sequence[Text], states: object) -> IndexParts | None:
    """Open the index in `folder` if it matches the current texts, or return None. Nothing is written.

    `key` is a digest of the index's other inputs, such as the vectors. `states` are the states of the texts' files.
    """
    stored, seen = _load(folder, key), read_manifest(folder, _FILE_STATES)
    if stored and seen.get("state") == digest(states, stored.files):
        return stored.to_parts(seen["paths"])
    if stored and not os.access(folder, os.W_OK):
        listing = _FileListing(texts, stored.files, seen.get("checksums", {}))
        return stored.to_parts(listing.paths) if listing.versions == stored.files else None
    return None


def update_index(folder: Path, key: str, texts: Sequence[Text], states: object, build: Builder) -> IndexParts:
    """Build the index in `folder`, or update it for the files that changed, and open it.

    This waits for the write lock. `key` is a digest of the index's other inputs, and a different key forces a rebuild.
    `states` are the states of the texts' files.
    """
    with lock_folder(folder.parent, wait=True):
        stored = _load(folder, key)
        listing = _FileListing(
            texts, stored.files if stored else {}, read_manifest(folder, _FILE_STATES).get("checksums", {})
        )
        if stored is None or listing.versions != stored.files:
            if stored is None:
                stored = _build_index(folder, listing.read(), listing, build, again=False)
            else:
                stored = _apply_changes(folder, stored, listing, build, ", ".join(text.name for text in texts))
            _commit(folder, key, stored)
        seen = {"state": digest(states, stored.files), "paths": listing.paths, "checksums": listing.checksums}
        SEARCH_INDEX.write(folder / _FILE_STATES, seen)
        return stored.to_parts(listing.paths)


def _load(folder: Path, key: str) -> _StoredIndex | None:
    """Load the parts that the manifest lists. Return None if the index is missing, damaged, or built with another
    `key`.
    """
    if (manifest := read_manifest(folder)).get("key") == key:
        with suppress(OSError, KeyError, ValueError, TypeError, EOFError):
            segments = [(name, load_part(Segment, folder / name), gone) for name, gone in manifest["segments"].items()]
            return _StoredIndex(
                (manifest["model"], load_part(Model, folder / manifest["model"])), segments, manifest["files"]
            )
    return None


def _build_index(
    folder: Path, documents: list[Document], listing: _FileListing, build: Builder, again: bool
) -> _StoredIndex:
    """Build a model and a single segment from all the documents, and save them in `folder`.

    `again` tells the builder that this is a rebuild after many changes. The manifest is not written here.
    """
    require(documents, "The text has no documents, so there is nothing to search.")
    log.info("Indexing %s in %s.", pluralize(len(documents), "document"), folder)
    model, segment = build(documents, again)
    return _StoredIndex(_save_and_map(folder, model), [(*_save_and_map(folder, segment), [])], listing.versions)


def _apply_changes(
    folder: Path, stored: _StoredIndex, listing: _FileListing, build: Builder, name: str
) -> _StoredIndex:
    """Read the files that changed, mark their outdated documents as removed, and index their new or edited ones.

    Return the updated index, and warn about what changed. `name` names the texts in that warning.
    """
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
            "%s has changed since the last search: %s.", name, describe_changes(before, now) or "files were renamed"
        )
    return _add_documents(
        folder, _StoredIndex(stored.model, segments, listing.versions), [each for _, each in new], listing, build
    )


def _add_documents(
    folder: Path, stored: _StoredIndex, new: list[Document], listing: _FileListing, build: Builder
) -> _StoredIndex:
    """Save the `new` documents as a segment, and return the updated index.

    The latest segments are merged into the new one unless they are far larger, so that there are never many. If over
    half of the passages have changed since the first segment was built, the whole index is rebuilt.
    """
    segments, first = list(stored.segments), stored.segments[0][1]
    sizes = [int(np.isin(segment.owners, removed, invert=True).sum()) for _, segment, removed in segments]
    added = len(all_passages(new))
    again = len(first.owners) - sizes[0] + sum(sizes[1:]) + added > _MOST_CHANGED * len(first.owners)
    while segments and (again or (len(segments) > 1 and sizes[len(segments) - 1] <= 2 * added)):
        _, segment, removed = segments.pop()
        new, added = [*segment.read(without=removed), *new], added + sizes[len(segments)]
    if again:
        return _build_index(folder, new, listing, build, again=True)
    if new:
        model = stored.model[1]
        collection = Collection(all_passages(new), KeyReader(stored_tokenizer(model.tokenizer, folder)))
        segments.append(
            (
                *_save_and_map(
                    folder, Segment.of(new, collection, model.vectors, first.postings.mean_length, clustered=False)
                ),
                [],
            )
        )
    return stored._replace(segments=segments)


def _save_and_map(folder: Path, part: Any) -> tuple[str, Any]:
    """Write a model or a segment to a new subfolder. Return that folder's name, and the part mapped from it."""
    name = f"{type(part).__name__.lower()}-{uuid.uuid4().hex[:8]}"
    with replacing_together(folder / name, []) as staged:
        save_part(part, staged)
    return name, load_part(type(part), folder / name)


def _commit(folder: Path, key: str, stored: _StoredIndex) -> None:
    """Write the manifest, and delete the models and segments that it no longer lists."""
    segments = {name: removed for name, _, removed in stored.segments}
    SEARCH_INDEX.write(
        folder / MANIFEST, {"key": key, "model": stored.model[0], "segments": segments, "files": stored.files}
    )
    for entry in folder.iterdir():
        if entry.name not in (MANIFEST, _FILE_STATES, stored.model[0], *segments) and not entry.name.startswith(
            FOLDER_PREFIX
        ):
            with suppress(OSError):  # On Windows, another process may have it open. The next change deletes it.
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
