"""Downloading into the cache. A file appears there only once its checksum has matched."""

import hashlib
import logging
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from lexigraft.console import is_wanted, log, progress, quiet
from lexigraft.errors import LexigraftError, require, suggestion
from lexigraft.io.atomic import replacing
from lexigraft.io.sources import sources
from lexigraft.resources.catalogue import CATALOGUE, GROUPS, RemoteFile, resource_folder
from lexigraft.resources.nltk_data import nltk_folder

_TIMEOUT_SECONDS = 60
_LARGEST_DOWNLOAD = 4_000_000_000
_RETRIES = 2
_PROXY_HINT = "Behind a proxy, which NLTK may refuse, fetch the package's zip file by hand and put it under"


class _Meter:
    """What pooch takes for a progress bar. It also stops a download that does not end."""

    def __init__(self, url: str, name: str, bars: ExitStack) -> None:
        self._url, self._name, self._bars = url, name, bars
        self.total = self._received = 0
        self._advance: Callable[[float], None] | None = None

    def update(self, size: int) -> None:
        self._advance = self._advance or self._bars.enter_context(
            progress(f"Downloading {self._name}", self.total or None)
        )
        self._received += size
        self._advance(self._received)
        require(self._received <= _LARGEST_DOWNLOAD, f"{self._url} sends far more than {self._name} holds.")

    def reset(self) -> None:
        self._received = 0

    close = reset


def fetch(name: str) -> Path:
    """Download what is missing of a resource, and return its folder."""
    resource = CATALOGUE[name]
    for package in resource.nltk_packages:
        _fetch_nltk(package)
    folder = resource_folder(name)
    missing = [file for file in resource.files if not _is_whole(folder / file.name, file)]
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
    """They share one address."""
    with tempfile.TemporaryDirectory() as scratch:
        received = Path(scratch, "download")
        _receive(files[0].url, received, name)
        for file in files:
            _install(file, received, folder)


def _fetch_nltk(package: str) -> None:
    import nltk

    try:
        nltk_folder().mkdir(parents=True, exist_ok=True, mode=0o755)
        succeeded = nltk.download(package, download_dir=str(nltk_folder()), quiet=True, raise_on_error=True)
    except (ValueError, OSError) as error:
        raise LexigraftError(f"NLTK could not download {package}: {error} {_PROXY_HINT} {nltk_folder()}.") from None
    require(succeeded, f"NLTK could not download {package}. {_PROXY_HINT} {nltk_folder()}.")


def _receive(url: str, target: Path, name: str) -> None:
    """Pooch checks no checksum here, since ours are those of an archive's members."""
    import pooch

    pooch.get_logger().addFilter(is_wanted)  # Its logger is not among those that `quiet` can find.
    remote = pooch.Pooch(target.parent, "", {target.name: None}, {target.name: url}, retry_if_failed=_RETRIES)
    options = {"chunk_size": 1 << 18, "timeout": _TIMEOUT_SECONDS, "headers": {"User-Agent": "lexigraft"}}
    try:
        with ExitStack() as bars, quiet("pooch", level=logging.WARNING):
            remote.fetch(target.name, downloader=pooch.HTTPDownloader(_Meter(url, name, bars), **options))
    except (OSError, ValueError) as error:
        message = f"{url} could not be downloaded: {error}. Any copy of the file serves too: pass its path."
        raise LexigraftError(message) from None


def _install(file: RemoteFile, received: Path, folder: Path) -> None:
    if not file.text:
        with open(received, "rb") as stream:
            return _copy_checked(stream, file, folder)
    for source in sources(received):
        if source.relative.name in (file.name, received.name):
            return _copy_checked(source.stream, file, folder)
    raise LexigraftError(f"The archive at {file.url} does not hold {file.name}.")


def _copy_checked(stream: IO[bytes], file: RemoteFile, folder: Path) -> None:
    with replacing(folder / file.name) as target:
        found = _checksum(stream, file, target)
        require(
            found == file.sha256,
            f"{file.name} from {file.url} has the checksum {found}, not {file.sha256}, so it was not kept. "
            "If you trust your own copy, pass its path.",
        )


def _is_whole(path: Path, file: RemoteFile) -> bool:
    if not path.is_file():
        return False
    with open(path, "rb") as stream:
        return _checksum(stream, file) == file.sha256


def _checksum(stream: IO[bytes], file: RemoteFile, copy: IO[bytes] | None = None) -> str:
    content = hashlib.sha256()
    for chunk in _chunks(stream):
        content.update(chunk.replace(b"\r", b"").replace(b"\xa5", file.for_0xa5) if file.text else chunk)
        if copy:
            copy.write(chunk)
    return content.hexdigest()


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(1 << 18), b"")


def download(names: str | Sequence[str]) -> dict[str, Path]:
    """Fetch benchmarks and lexicons into the cache, checking their checksums.

    Args:
        names: benchmarks (the next six), wordsim353, simlex999, simverb3500, men, rg65, 20newsgroups, ppdb,
            usf, wordnet, omw, framenet or google-news-sample.
    """

    names, known = [names] if isinstance(names, str) else names, [*GROUPS, *CATALOGUE]
    for name in names:
        require(name in known, f"{name} is not one of {', '.join(known)}.{suggestion(name, known)}")
    folders, failures = {}, []
    # One site that is down should not cost the rest.
    for name in dict.fromkeys(each for given in names for each in GROUPS.get(given, [given])):
        try:
            log.info("Fetching %s.", name)
            folders[name] = fetch(name)
        except LexigraftError as error:
            failures.append(f"{name}: {error}")
    require(not failures, "\n".join(failures))
    return folders
