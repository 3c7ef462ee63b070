"""Opening files, folders and archives as byte streams, with compression detected from the content.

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
_READ_SIZE = 1 << 21
_MOST_OPENED = 8
_COMPRESSED_SUFFIXES = {".gz", ".bz2", ".xz", ".zip", ".tgz", ".tar", ".zst"}
_SYSTEM_FILES = {"__MACOSX", "Thumbs.db", "desktop.ini", "__pycache__"}
WORKBOOK, WORD = "workbook", "word"
_USUAL_MAIN_PARTS = {"word/document.xml": WORD, "xl/workbook.xml": WORKBOOK}
_WORD_MAIN_TYPE = re.compile(rb"(wordprocessingml|ms-word)\.(document|template)(\.macroEnabled\w*)?\.main\+xml", re.I)
# What mail servers keep beside a Maildir's messages.
_MAILDIR_SYSTEM_FILES = ("dovecot", "courier", "maildirfolder", "maildirsize", "subscriptions")
# A frame, or the skippable one with which pzstd begins.
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_DAMAGE_ERRORS: tuple[type[Exception], ...] = (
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
_READ_ERRORS: tuple[type[Exception], ...] = (*_DAMAGE_ERRORS, OSError, RuntimeError, ValueError)


@dataclass
class Source:
    """One open, decompressed file. `head` is a copy of its first bytes, which `stream` still yields."""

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
        """Return the file's suffix in lower case, ignoring compression suffixes such as `.gz`."""
        return plain_name(self.relative).suffix.lower()


def plain_name(path: PathLike) -> Path:
    """Return a path's file name without compression and archive suffixes, as `a.csv` for `dir/a.csv.gz`."""
    name = Path(Path(path).name or "input")
    while name.suffix.lower() in _COMPRESSED_SUFFIXES:
        name = Path(name.stem)
    return name


def existing(path: PathLike) -> Path:
    """Check that a path exists, record it as an input of the command, and return it with `~` expanded."""
    return all_existing([path])[0]


def all_existing(paths: Iterable[PathLike]) -> list[Path]:
    """Check that each path exists, record them as inputs of the command, and return them with `~` expanded.

    This is much faster than calling `existing` for each.
    """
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
    """List a folder's files recursively and sorted, without hidden and system files. A file gives just itself.

    The files are recorded as inputs of the command. `on_error` gets the error for a folder that cannot be listed.
    """
    root = existing(path)
    if not root.is_dir():
        return [root]
    files: list[Path] = []
    visited = set()

    def report_unlistable(error: OSError) -> None:
        """Pass the error for a folder that cannot be listed to `on_error`."""
        on_error(LexigraftError(f"{error.filename}: the folder cannot be listed: {error.strerror}."))

    for folder, subfolders, names in os.walk(root, onerror=report_unlistable, followlinks=True):
        visited.add(os.path.realpath(folder))
        is_maildir = "cur" in subfolders and "new" in subfolders
        if is_maildir:
            names = [name for name in names if not name.startswith(_MAILDIR_SYSTEM_FILES)]
        subfolders[:] = [
            name
            for name in subfolders
            # A Maildir's own folders have names such as `.Sent`.
            if (not _is_ignored_name(name) or (is_maildir and os.path.isdir(Path(folder, name, "cur"))))
            and os.path.realpath(Path(folder, name)) not in visited
        ]
        files += [Path(folder, name) for name in names if not _is_ignored_name(name)]
    note_inputs(files)
    return sorted(files)


def sources(path: PathLike, workbooks: bool = False) -> Iterator[Source]:
    """Open each file in a file, folder or archive in turn. A source is valid only until the next is requested.

    An Excel workbook is an error or, with `workbooks`, one source whose `head` is that of a zip file.
    """
    return _open_files(existing(path), files_under(path), [WORKBOOK] if workbooks else [], _raise)


def document_sources(root: Path, files: list[Path], on_error: OnError) -> Iterator[Source]:
    """Open each of the `files` under `root` in turn, expanding archives but keeping Word and Excel files whole.

    An error is passed to `on_error`, and reading continues.
    """
    return _open_files(root, files, [WORKBOOK, WORD], on_error)


def _open_files(root: Path, files: list[Path], packages: list[str], on_error: OnError) -> Iterator[Source]:
    """Yield a source for each of the `files` and each archive member, opening a folder's files ahead in threads.

    A zip file whose kind is in `packages`, such as a Word file, is one source. Errors are passed to `on_error`.
    """

    def open_ahead(file: Path) -> Iterator[Source | LexigraftError]:
        """Return an iterator over a file's sources, with the first one already opened."""
        relative = PurePosixPath(file.relative_to(root).as_posix() if root.is_dir() else file.name)
        found = _open_file(file, relative, packages)
        return chain(list(islice(found, 1)), found)

    # Opening a file decompresses its first piece, which other threads can do meanwhile.
    threads, finished = min(usable_cores(), _MOST_OPENED), 0
    with ThreadPoolExecutor(threads) as pool:
        for file, found in zip(
            files, map_ahead(pool, open_ahead, files, threads) if root.is_dir() else map(open_ahead, files)
        ):
            for source in found:
                if isinstance(source, LexigraftError):
                    on_error(source)
                else:
                    yield replace(source, file=file, consumed=partial(_total_consumed, finished, source.consumed))
            finished += size_of(file)


def size_of(file: Path) -> int:
    """Return a file's size in bytes, or 0 for a broken link or an unreachable file."""
    return file.stat().st_size if os.path.exists(file) else 0


def _open_file(file: Path, relative: PurePosixPath, packages: list[str]) -> Iterator[Source | LexigraftError]:
    """Open one file on disk, and yield it decompressed, or its members if it is an archive.

    Errors are yielded and not raised.
    """
    try:
        raw = open(file, "rb")  # noqa: SIM115
    except OSError as error:
        yield LexigraftError(f"{file}: cannot be read: {error.strerror}.")
        return
    with raw:
        yield from _Unwrapper(raw, packages).unwrap(raw, str(file), relative, depth=0)


def _total_consumed(offset: int, consumed: Callable[[], int]) -> int:
    """Return the total bytes read: `offset` for the earlier files, plus `consumed()` for the current one."""
    return offset + consumed()


@contextmanager
def single_source(path: PathLike, workbooks: bool = False) -> Iterator[Source]:
    """Open the one file at `path`, decompressed. An archive is accepted only if it holds exactly one file."""
    require(not existing(path).is_dir(), f"{path} is a folder, but a file is needed here.")
    if Path(path).expanduser().is_file() and zipfile.is_zipfile(Path(path).expanduser()):
        names = [str(source.relative) for source in sources(path, workbooks)]
        require(len(names) <= 1, _several_files_message(path, names))
    found = sources(path, workbooks)
    try:
        source = next(found, None)
        if source is None:
            raise LexigraftError(f"{path}: the archive is empty.")
        yield source
        another = next(found, None)
        if another:
            raise LexigraftError(_several_files_message(path, [str(source.relative), str(another.relative)]))
    finally:
        found.close()  # type: ignore[attr-defined]


def _several_files_message(path: PathLike, names: list[str]) -> str:
    """Return the error message for an archive that holds several files where one is needed."""
    return f"{path} holds several files ({', '.join(names[:4])}). Unpack it and name one."


def _is_ignored_name(name: str) -> bool:
    """Return whether a file or folder name is hidden, or is a system or lock file such as `Thumbs.db`."""
    return name in _SYSTEM_FILES or (name.startswith((".", "~$")) and name not in (".", ".."))


class _GuardedStream(io.RawIOBase):
    """A stream wrapper that exposes the first bytes as `head`, names the file in errors, and limits expansion.

    `allowance` is called with the size of each read, and returns whether the total is still within the limit.
    """

    def __init__(self, stream: Any, name: str, allowance: Callable[[int], bool]) -> None:
        """Read the first block of `stream`, to fill `head`.

        `allowance` is called with the size of each block read, and returns False once the stream has expanded too far.
        """
        self._stream, self._name, self._allowance = stream, name, allowance
        self._unread = memoryview(self._read(_READ_SIZE))
        self.head = bytes(self._unread[:HEAD_SIZE])

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        """Fill `buffer` from the bytes read ahead, reading more if none are left, and return the number copied."""
        unread = self._unread or memoryview(self._read(_READ_SIZE))
        data, self._unread = unread[: len(buffer)], unread[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)

    def _read(self, size: int) -> bytes:
        """Read up to `size` bytes. Raise an error that names the file if it is damaged or expands past the limit."""
        try:
            data: bytes = self._stream.read(size)
        except _READ_ERRORS as error:
            raise LexigraftError(f"{self._name}: the file is damaged or cut short ({error}).") from None
        if not self._allowance(len(data)):
            raise LexigraftError(
                f"{self._name}: expands to over {limits.MAX_EXPANSION_RATIO} times its size, which is too much "
                "for normal text. If you trust it, unpack it yourself."
            )
        return data


class _Unwrapper:
    """An opener for the nested layers of compression and archives in one file on disk."""

    def __init__(self, raw: IO[bytes], packages: list[str]) -> None:
        """Set the limit on expanded bytes from the size of the open file `raw`.

        `packages` has the kinds of zip file, such as `WORD`, that are passed on whole and not unpacked.
        """
        self._raw, self._packages = raw, packages
        self._expanded = [0] * (limits.MAX_CONTAINER_DEPTH + 1)
        self._members = 0
        self._position: Callable[[], int] = raw.tell
        size = os.fstat(raw.fileno()).st_size
        self._budget = max(limits.FREE_EXPANSION, limits.MAX_EXPANSION_RATIO * size)

    def unwrap(self, inner: Any, name: str, relative: PurePosixPath, depth: int) -> Iterator[Source | LexigraftError]:
        """Yield the files inside the stream `inner`, at nesting level `depth`. A file that fails is yielded as its
        error.
        """
        try:
            yield from self._open_layer(inner, name, relative, depth)
        except LexigraftError as error:
            yield error

    def _open_layer(
        self, inner: Any, name: str, relative: PurePosixPath, depth: int
    ) -> Iterator[Source | LexigraftError]:
        """Detect one layer of compression, zip or tar in the stream `inner`, and yield the sources inside it.

        A stream with no such layer, or an accepted Office file, is itself the source.
        """
        deepest = limits.MAX_CONTAINER_DEPTH
        require(depth <= deepest, f"{name}: over {deepest} layers of archives and compression. Unpack it.")
        guarded = _GuardedStream(inner, name, lambda size: self._count_expansion(depth, size))
        head, stream = guarded.head, io.BufferedReader(guarded, 1 << 18)
        try:
            with ExitStack() as stack:
                if _is_bzip2(head) and depth == 0 and inner.seekable():
                    yield from self.unwrap(stack.enter_context(self._open_bzip2()), name, relative, depth + 1)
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
                            yield from self._member_sources(tar.extractfile(entry), entry.name, name, relative, depth)
                else:
                    yield Source(name, relative, stream, head, self._consumed)
        except _DAMAGE_ERRORS as error:
            raise LexigraftError(f"{name}: the archive is damaged or cut short ({error}).") from None

    def _open_bzip2(self) -> Any:
        """Open the file on disk with `indexed_bzip2`, and track progress by that decoder's position.

        It is several times as fast as Python's decoder, but needs a seekable file.
        """
        self._raw.seek(0)
        decoder = indexed_bzip2.open(self._raw, parallelization=1)
        self._position = lambda: 0 if decoder.closed else decoder.tell_compressed() // 8
        return decoder

    def _zip_members(
        self, archive: zipfile.ZipFile, name: str, relative: PurePosixPath, depth: int
    ) -> Iterator[Source | LexigraftError]:
        """Yield the sources of a zip archive's members in name order. An Office file or e-book raises an error."""
        is_document = not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.NameToInfo)
        if is_document or relative.suffix.lower() in (".docx", ".xlsx"):
            raise LexigraftError(
                f"{name} is an Office document or an e-book that cannot be read here. Save it as CSV or plain text."
            )
        for info in sorted(archive.infolist(), key=lambda info: info.filename):
            if info.filename and not info.is_dir():
                try:
                    member = archive.open(info)
                except (RuntimeError, OSError, ValueError) as error:
                    raise LexigraftError(f"{name}: {info.filename} cannot be read ({error}).") from None
                with member:
                    yield from self._member_sources(member, info.filename, name, relative, depth)

    def _member_sources(
        self, stream: Any, member: str, archive: str, relative: PurePosixPath, depth: int
    ) -> Iterator[Source | LexigraftError]:
        """Yield the sources in one archive member, unless it is a hidden or system file. Enforce the member limit."""
        self._members += 1
        most = limits.MAX_ARCHIVE_MEMBERS
        require(self._members <= most, f"{archive}: over {most:,} files in one archive. Unpack it.")
        if not any(map(_is_ignored_name, PurePosixPath(member).parts)):
            yield from self.unwrap(stream, f"{archive}:{member}", relative.parent / member, depth + 1)

    def _count_expansion(self, depth: int, size: int) -> bool:
        """Count `size` more bytes read at layer `depth`, and return whether it is within the expansion limit."""
        self._expanded[depth] += size
        return depth == 0 or self._expanded[depth] <= self._budget

    def _consumed(self) -> int:
        """Return how many bytes of the file on disk have been read, or 0 if it is closed or not seekable."""
        return self._position() if not self._raw.closed and self._raw.seekable() else 0


def _package_of(archive: zipfile.ZipFile) -> str | None:
    """Return `WORD` or `WORKBOOK` if a zip file is such an Office document, or else None.

    Word's main part may have any name, so the list of content types is checked too.
    """
    members = {info.filename.lower(): info for info in archive.infolist()}
    if usual := next((kind for name, kind in _USUAL_MAIN_PARTS.items() if name in members), None):
        return usual
    if "[content_types].xml" not in members:
        return None
    with suppress(RuntimeError, OSError, ValueError), archive.open(members["[content_types].xml"]) as types:
        # Without its NULs, UTF-16 spells the type as ASCII does.
        return WORD if _WORD_MAIN_TYPE.search(types.read(_READ_SIZE).replace(b"\0", b"")) else None
    return None


def _is_bzip2(head: bytes) -> bool:
    return head.startswith(b"BZh") and head[4:10] in (b"1AY&SY", b"\x17rE8P\x90")


def _decompressor(head: bytes) -> Callable[[Any], Any] | None:
    """Return a function that decompresses a stream starting with `head`, or None if it is not compressed.

    gzip, bzip2, Zstandard and xz are recognised.
    """
    if head.startswith(b"\x1f\x8b"):
        return lambda stream: gzip_ng.GzipNGFile(fileobj=stream)
    if _is_bzip2(head):
        return bz2.BZ2File
    if _ZSTD.match(head):  # By default, the library refuses the long windows of `zstd --long`.
        longest = zstd.DecompressionParameter.window_log_max
        return partial(zstd.ZstdFile, options={longest: longest.bounds()[1]})
    return lzma.LZMAFile if head.startswith(b"\xfd7zXZ\x00") else None
