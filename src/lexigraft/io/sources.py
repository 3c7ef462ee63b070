"""Byte streams from files, folders and archives, with compression known by content.

Archives are read in place and never unpacked, so a member's name cannot reach outside a folder.
"""

import bz2
import io
import lzma
import os
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

import indexed_bzip2
from zlib_ng import gzip_ng, zlib_ng

from lexigraft.cores import map_ahead, usable_cores
from lexigraft.errors import LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.guard import note_inputs

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PathLike = str | os.PathLike[str]
_LONGEST_SHOWN = 500  # A whole text may have been given in the place of a path.
OnError = Callable[[LexigraftError], None]

HEAD_SIZE = 1 << 16
# Every read gives up the GIL and must win it back from the tokenising threads, so reads are few and large.
_PIECE = 1 << 21
_MOST_OPENED = 8
_COMPRESSED_SUFFIXES = {".gz", ".bz2", ".xz", ".zip", ".tgz", ".tar", ".zst"}
_LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini", "__pycache__"}
WORKBOOK, WORD = "workbook", "word"
_USUAL_MAIN_PARTS = {"word/document.xml": WORD, "xl/workbook.xml": WORKBOOK}
_WORD_MAIN_TYPE = re.compile(rb"(wordprocessingml|ms-word)\.(document|template)(\.macroEnabled\w*)?\.main\+xml", re.I)
# What mail servers keep beside a Maildir's messages.
_MAILDIR_LITTER = ("dovecot", "courier", "maildirfolder", "maildirsize", "subscriptions")
# A frame, or the skippable one with which pzstd begins.
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_DAMAGE: tuple[type[Exception], ...] = (
    zstd.ZstdError,
    EOFError,
    zlib.error,
    zlib_ng.error,  # type: ignore[assignment]
    lzma.LZMAError,
    zipfile.BadZipFile,
    NotImplementedError,
    tarfile.TarError,
    UnicodeDecodeError,  # The name of a zip's member
)


@dataclass
class Source:
    """One open, decompressed file. `head` is its start, which `stream` still yields."""

    name: str
    relative: PurePosixPath
    stream: IO[bytes]
    head: bytes
    consumed: Callable[[], int]
    """How many bytes of the whole input, as stored on disk, have been read."""
    file: Path = Path()
    """The file on disk that it is, or lies in."""
    package: str | None = None
    """`WORD` or `WORKBOOK`, if it is a zip file that holds one such document."""

    @cached_property
    def suffix(self) -> str:
        return plain_name(self.relative).suffix.lower()


def plain_name(path: PathLike) -> Path:
    """The file's name without the suffixes of compression."""
    name = Path(Path(path).name or "input")
    while name.suffix.lower() in _COMPRESSED_SUFFIXES:
        name = Path(name.stem)
    return name


def existing(path: PathLike) -> Path:
    return all_existing([path])[0]


def all_existing(paths: Iterable[PathLike]) -> list[Path]:
    """Check that each path exists, and note them as inputs, which costs far less for many at once."""
    found = []
    for path in paths:
        found.append(Path(path).expanduser())
        require(
            os.fspath(path) and os.path.exists(found[-1]),
            f"{os.fspath(path)[:_LONGEST_SHOWN]}: no such file or folder.",
        )
    note_inputs(found)
    return found


def _raise(error: LexigraftError) -> None:
    raise error


def files_under(path: PathLike, on_error: OnError = _raise) -> list[Path]:
    """The file itself, or a folder's files in a fixed order, without hidden ones and system litter."""
    root = existing(path)
    if not root.is_dir():
        return [root]
    files: list[Path] = []
    visited = set()

    def unlisted(error: OSError) -> None:
        on_error(LexigraftError(f"{error.filename}: the folder cannot be listed: {error.strerror}."))

    for folder, subfolders, names in os.walk(root, onerror=unlisted, followlinks=True):
        visited.add(os.path.realpath(folder))
        is_maildir = "cur" in subfolders and "new" in subfolders
        if is_maildir:
            names = [name for name in names if not name.startswith(_MAILDIR_LITTER)]
        subfolders[:] = [
            name
            for name in subfolders
            # A Maildir's own folders have names such as `.Sent`.
            if (not _is_litter(name) or (is_maildir and os.path.isdir(Path(folder, name, "cur"))))
            and os.path.realpath(Path(folder, name)) not in visited
        ]
        files += [Path(folder, name) for name in names if not _is_litter(name)]
    note_inputs(files)
    return sorted(files)


def sources(path: PathLike, workbooks: bool = False) -> Iterator[Source]:
    """Each file in a file, folder or archive. A source is valid until the next is asked for.

    An Excel workbook is refused, or with `workbooks` is one source whose `head` is that of a zip file.
    """
    return _sources_among(existing(path), files_under(path), [WORKBOOK] if workbooks else [], _raise)


def document_sources(root: Path, files: list[Path], on_error: OnError) -> Iterator[Source]:
    """Like `sources`, for some files under `root`, with Word's and Excel's files whole. It goes on after an error."""
    return _sources_among(root, files, [WORKBOOK, WORD], on_error)


def _sources_among(root: Path, files: list[Path], packages: list[str], on_error: OnError) -> Iterator[Source]:
    """Open each file in turn. A zip file that is one of the `packages` is one source, and no archive."""

    def opened(file: Path) -> Iterator[Source | LexigraftError]:
        relative = PurePosixPath(file.relative_to(root).as_posix() if root.is_dir() else file.name)
        found = _sources_in(file, relative, packages)
        return chain(list(islice(found, 1)), found)

    # Opening a file decompresses its first piece, which other threads can do meanwhile.
    threads, finished = min(usable_cores(), _MOST_OPENED), 0
    with ThreadPoolExecutor(threads) as pool:
        for file, found in zip(files, map_ahead(pool, opened, files, threads) if root.is_dir() else map(opened, files)):
            for source in found:
                if isinstance(source, LexigraftError):
                    on_error(source)
                else:
                    yield replace(source, file=file, consumed=partial(_after, finished, source.consumed))
            finished += size_of(file)


def size_of(file: Path) -> int:
    """A broken link, or a file that cannot be reached, has none."""
    return file.stat().st_size if os.path.exists(file) else 0


def _sources_in(file: Path, relative: PurePosixPath, packages: list[str]) -> Iterator[Source | LexigraftError]:
    try:
        raw = open(file, "rb")  # noqa: SIM115
    except OSError as error:
        yield LexigraftError(f"{file}: cannot be read: {error.strerror}.")
        return
    with raw:
        yield from _Unwrapper(raw, packages).unwrap(raw, str(file), relative, depth=0)


def _after(offset: int, consumed: Callable[[], int]) -> int:
    return offset + consumed()


@contextmanager
def single_source(path: PathLike, workbooks: bool = False) -> Iterator[Source]:
    """The one file at `path`. An archive serves if it holds just one."""
    require(not existing(path).is_dir(), f"{path} is a folder, but a file is needed here.")
    if Path(path).expanduser().is_file() and zipfile.is_zipfile(Path(path).expanduser()):
        names = [str(source.relative) for source in sources(path, workbooks)]
        require(len(names) <= 1, _several(path, names))
    found = sources(path, workbooks)
    try:
        source = next(found, None)
        if source is None:
            raise LexigraftError(f"{path}: the archive is empty.")
        yield source
        another = next(found, None)
        if another:
            raise LexigraftError(_several(path, [str(source.relative), str(another.relative)]))
    finally:
        found.close()  # type: ignore[attr-defined]


def _several(path: PathLike, names: list[str]) -> str:
    return f"{path} holds several files ({', '.join(names[:4])}). Unpack it and name one."


def _is_litter(name: str) -> bool:
    return name in _LITTER or (name.startswith((".", "~$")) and name not in (".", ".."))


class _Guarded(io.RawIOBase):
    """Replays a stream's head, names the file when decompression fails, and bounds its expansion."""

    def __init__(self, stream: Any, name: str, allowance: Callable[[int], bool]) -> None:
        self._stream, self._name, self._allowance = stream, name, allowance
        self._unread = memoryview(self._read(_PIECE))
        self.head = bytes(self._unread[:HEAD_SIZE])

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        unread = self._unread or memoryview(self._read(_PIECE))
        data, self._unread = unread[: len(buffer)], unread[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)

    def _read(self, size: int) -> bytes:
        try:
            data: bytes = self._stream.read(size)
        except (*_DAMAGE, OSError, RuntimeError, ValueError) as error:
            raise LexigraftError(f"{self._name}: the file is damaged or cut short ({error}).") from None
        if not self._allowance(len(data)):
            raise LexigraftError(
                f"{self._name}: expands to over {limits.MAX_EXPANSION_RATIO} times its size, which text "
                "does not. If you trust it, unpack it yourself."
            )
        return data


class _Unwrapper:
    """Peels the layers of compression and archiving off one file on disk."""

    def __init__(self, raw: IO[bytes], packages: list[str]) -> None:
        self._raw, self._packages = raw, packages
        self._expanded = [0] * (limits.MAX_CONTAINER_DEPTH + 1)
        self._members = 0
        self._position: Callable[[], int] = raw.tell
        size = os.fstat(raw.fileno()).st_size
        self._budget = max(limits.FREE_EXPANSION, limits.MAX_EXPANSION_RATIO * size)

    def unwrap(self, inner: Any, name: str, relative: PurePosixPath, depth: int) -> Iterator[Source | LexigraftError]:
        """An error takes the place of the one file that it concerns."""
        try:
            yield from self._peel(inner, name, relative, depth)
        except LexigraftError as error:
            yield error

    def _peel(self, inner: Any, name: str, relative: PurePosixPath, depth: int) -> Iterator[Source | LexigraftError]:
        deepest = limits.MAX_CONTAINER_DEPTH
        require(depth <= deepest, f"{name}: over {deepest} layers of archives and compression. Unpack it.")
        guarded = _Guarded(inner, name, lambda size: self._allow(depth, size))
        head, stream = guarded.head, io.BufferedReader(guarded, 1 << 18)
        try:
            with ExitStack() as stack:
                if _is_bzip2(head) and depth == 0 and inner.seekable():
                    yield from self.unwrap(stack.enter_context(self._as_bzip2()), name, relative, depth + 1)
                elif decompress := _decompressor(head):
                    yield from self.unwrap(stack.enter_context(decompress(stream)), name, relative, depth + 1)
                elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                    seekable = inner if depth == 0 and inner.seekable() else io.BytesIO(stream.read())
                    archive = stack.enter_context(zipfile.ZipFile(seekable))
                    if (package := _package_of(archive)) in self._packages:
                        size = sum(info.file_size for info in archive.infolist())
                        require(
                            size <= self._budget, f"{name}: expands to {size:,} bytes. Save it as CSV or plain text."
                        )
                        yield Source(name, relative, seekable, head, self._consumed, package=package)
                    else:
                        yield from self._zip_members(archive, name, relative, depth)
                elif head[257:262] == b"ustar":
                    tar = stack.enter_context(tarfile.open(fileobj=stream, mode="r|"))
                    for entry in tar:
                        if entry.isfile():
                            yield from self._member(tar.extractfile(entry), entry.name, name, relative, depth)
                else:
                    yield Source(name, relative, stream, head, self._consumed)
        except _DAMAGE as error:
            raise LexigraftError(f"{name}: the archive is damaged or cut short ({error}).") from None

    def _as_bzip2(self) -> Any:
        """This decoder is several times as fast as Python's, but reads only a file in which it can seek."""
        self._raw.seek(0)
        decoder = indexed_bzip2.open(self._raw, parallelization=1)
        self._position = lambda: 0 if decoder.closed else decoder.tell_compressed() // 8
        return decoder

    def _zip_members(
        self, archive: zipfile.ZipFile, name: str, relative: PurePosixPath, depth: int
    ) -> Iterator[Source | LexigraftError]:
        is_document = not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.NameToInfo)
        if is_document or relative.suffix.lower() in (".docx", ".xlsx"):
            raise LexigraftError(
                f"{name} is an Office document or a book that cannot be read here. Save it as CSV or plain text."
            )
        for info in sorted(archive.infolist(), key=lambda info: info.filename):
            if info.filename and not info.is_dir():
                try:
                    member = archive.open(info)
                except (RuntimeError, OSError, ValueError) as error:
                    raise LexigraftError(f"{name}: {info.filename} cannot be read ({error}).") from None
                with member:
                    yield from self._member(member, info.filename, name, relative, depth)

    def _member(
        self, stream: Any, member: str, archive: str, relative: PurePosixPath, depth: int
    ) -> Iterator[Source | LexigraftError]:
        self._members += 1
        most = limits.MAX_ARCHIVE_MEMBERS
        require(self._members <= most, f"{archive}: over {most:,} files in one archive.")
        if not any(map(_is_litter, PurePosixPath(member).parts)):
            yield from self.unwrap(stream, f"{archive}:{member}", relative.parent / member, depth + 1)

    def _allow(self, depth: int, size: int) -> bool:
        self._expanded[depth] += size
        return depth == 0 or self._expanded[depth] <= self._budget

    def _consumed(self) -> int:
        return self._position() if not self._raw.closed and self._raw.seekable() else 0


def _package_of(archive: zipfile.ZipFile) -> str | None:
    """Tell which kind of Office document a zip file is, if any. Word's main part may have any name."""
    members = {info.filename.lower(): info for info in archive.infolist()}
    if usual := next((kind for name, kind in _USUAL_MAIN_PARTS.items() if name in members), None):
        return usual
    if "[content_types].xml" not in members:
        return None
    with suppress(RuntimeError, OSError, ValueError), archive.open(members["[content_types].xml"]) as types:
        # Without its NULs, UTF-16 spells the type as ASCII does.
        return WORD if _WORD_MAIN_TYPE.search(types.read(_PIECE).replace(b"\0", b"")) else None
    return None


def _is_bzip2(head: bytes) -> bool:
    return head.startswith(b"BZh") and head[4:10] in (b"1AY&SY", b"\x17rE8P\x90")


def _decompressor(head: bytes) -> Callable[[Any], Any] | None:
    if head.startswith(b"\x1f\x8b"):
        return lambda stream: gzip_ng.GzipNGFile(fileobj=stream)
    if _is_bzip2(head):
        return bz2.BZ2File
    if _ZSTD.match(head):  # By default, the library refuses the long windows of `zstd --long`.
        longest = zstd.DecompressionParameter.window_log_max
        return partial(zstd.ZstdFile, options={longest: longest.bounds()[1]})
    return lzma.LZMAFile if head.startswith(b"\xfd7zXZ\x00") else None
