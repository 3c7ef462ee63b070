"""Downloading into the cache. A file appears there only once its checksum has matched."""

import hashlib
import logging
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from lexigraft.console import log, passes_quiet_filter, progress, quiet
from lexigraft.errors import LexigraftError, did_you_mean, require
from lexigraft.io.atomic import replacing
from lexigraft.io.sources import sources
from lexigraft.resources.catalogue import CATALOGUE, GROUPS, RemoteFile, resource_folder
from lexigraft.resources.nltk_data import nltk_folder

_TIMEOUT_SECONDS = 60
_LARGEST_DOWNLOAD = 4_000_000_000
_RETRIES = 2
_PROXY_HINT = "Behind a proxy, which NLTK may refuse, fetch the package's zip file by hand and put it under"


class _DownloadProgress:
    """A progress bar with the interface that pooch expects. It also aborts a download that grows too large."""

    def __init__(self, url: str, name: str, bars: ExitStack) -> None:
        self._url, self._name, self._bars = url, name, bars
        self.total = self._received = 0
        self._advance: Callable[[float], None] | None = None

    def update(self, size: int) -> None:
        """Advance the progress bar by `size` bytes, and raise an error once the download exceeds the size limit."""
        self._advance = self._advance or self._bars.enter_context(
            progress(f"Downloading {self._name}", self.total or None)
        )
        self._received += size
        self._advance(self._received)
        require(
            self._received <= _LARGEST_DOWNLOAD,
            f"{self._url} sent far more data than {self._name} should have, so the download was stopped.",
        )

    def reset(self) -> None:
        self._received = 0

    close = reset


def fetch(name: str) -> Path:
    """Download any missing or damaged files of a resource, and return its folder."""
    resource = CATALOGUE[name]
    for package in resource.nltk_packages:
        _fetch_nltk(package)
    folder = resource_folder(name)
    missing = [file for file in resource.files if not _is_intact(folder / file.name, file)]
    failures = []
    for url in dict.fromkeys(file.url for file in missing):
        try:
            _fetch_files([file for file in missing if file.url == url], folder, name)
        except LexigraftError as error:
            failures.append(str(error))
    require(not failures, " ".join(failures))
    log.info("%s is ready. Credit: %s.", name, resource.credit)
    return folder if resource.files else nltk_folder()


def _fetch_files(files: list[RemoteFile], folder: Path, name: str) -> None:
    """Download the URL that all the `files` share, once, and verify and install each of them in `folder`."""
    with tempfile.TemporaryDirectory() as scratch:
        received = Path(scratch, "download")
        _download_url(files[0].url, received, name)
        for file in files:
            _install(file, received, folder)


def _fetch_nltk(package: str) -> None:
    """Download an NLTK data package into lexigraft's cache."""
    import nltk

    try:
        nltk_folder().mkdir(parents=True, exist_ok=True, mode=0o755)
        succeeded = nltk.download(package, download_dir=str(nltk_folder()), quiet=True, raise_on_error=True)
    except (ValueError, OSError) as error:
        raise LexigraftError(f"NLTK could not download {package}: {error} {_PROXY_HINT} {nltk_folder()}.") from None
    require(succeeded, f"NLTK could not download {package}. {_PROXY_HINT} {nltk_folder()}.")


def _download_url(url: str, target: Path, name: str) -> None:
    """Download `url` to `target`, with retries and a progress bar labelled `name`.

    No checksum is verified here, because the catalogue's checksums are those of the files inside an archive.
    """
    import pooch

    pooch.get_logger().addFilter(passes_quiet_filter)  # Its logger is not among those that `quiet` can find.
    remote = pooch.Pooch(target.parent, "", {target.name: None}, {target.name: url}, retry_if_failed=_RETRIES)
    options = {"chunk_size": 1 << 18, "timeout": _TIMEOUT_SECONDS, "headers": {"User-Agent": "lexigraft"}}
    try:
        with ExitStack() as bars, quiet("pooch", level=logging.WARNING):
            remote.fetch(target.name, downloader=pooch.HTTPDownloader(_DownloadProgress(url, name, bars), **options))
    except (OSError, ValueError) as error:
        message = f"{url} could not be downloaded: {error}. If you have a copy of the file, pass its path instead."
        raise LexigraftError(message) from None


def _install(file: RemoteFile, received: Path, folder: Path) -> None:
    """Copy `file` into `folder` from the download `received`, which may be an archive, and verify its checksum."""
    if not file.text:
        with open(received, "rb") as stream:
            return _copy_checked(stream, file, folder)
    for source in sources(received):
        if source.relative.name in (file.name, received.name):
            return _copy_checked(source.stream, file, folder)
    raise LexigraftError(f"The archive at {file.url} does not hold {file.name}.")


def _copy_checked(stream: IO[bytes], file: RemoteFile, folder: Path) -> None:
    """Write the stream to the file's place in `folder`. If its checksum is wrong, raise an error and keep nothing."""
    with replacing(folder / file.name) as target:
        found = _checksum(stream, file, target)
        require(
            found == file.sha256,
            f"{file.name} from {file.url} has the checksum {found}, not {file.sha256}, so it was not kept. "
            "If you trust your own copy, pass its path.",
        )


def _is_intact(path: Path, file: RemoteFile) -> bool:
    """Return whether `path` exists and has the checksum that is expected of `file`."""
    if not path.is_file():
        return False
    with open(path, "rb") as stream:
        return _checksum(stream, file) == file.sha256


def _checksum(stream: IO[bytes], file: RemoteFile, copy: IO[bytes] | None = None) -> str:
    """Return the stream's SHA-256, and also write its bytes to `copy` if that is given.

    A text file is normalised for hashing, by removing carriage returns and replacing the byte 0xA5 as `file` says.
    """
    content = hashlib.sha256()
    for chunk in _chunks(stream):
        content.update(chunk.replace(b"\r", b"").replace(b"\xa5", file.for_0xa5) if file.text else chunk)
        if copy:
            copy.write(chunk)
    return content.hexdigest()


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    """Read a stream in chunks of 256 KiB."""
    return iter(lambda: stream.read(1 << 18), b"")


def download(names: str | Sequence[str]) -> dict[str, Path]:
    """Download benchmarks and lexicons into the cache, verify their checksums, and return the folder of each.

    Args:
        names: benchmarks (the next six), wordsim353, simlex999, simverb3500, men, rg65, 20newsgroups, ppdb,
            usf, wordnet, omw, framenet or google-news-sample.
    """

    names, known = [names] if isinstance(names, str) else names, [*GROUPS, *CATALOGUE]
    for name in names:
        require(name in known, f"{name} is not one of {', '.join(known)}.{did_you_mean(name, known)}")
    folders, failures = {}, []
    # If one site is down, the other resources are still downloaded.
    for name in dict.fromkeys(each for given in names for each in GROUPS.get(given, [given])):
        try:
            log.info("Fetching %s.", name)
            folders[name] = fetch(name)
        except LexigraftError as error:
            failures.append(f"{name}: {error}")
    require(not failures, "\n".join(failures))
    return folders
