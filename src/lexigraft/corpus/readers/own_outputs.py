"""Recognising what lexigraft wrote into a folder of texts, so that it is not read back as text."""

import os
import re
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

_COMPANION = ".lexigraft.json"
_FOLDER_MARKERS = ("run.json", "corpus.json", "study.json")
_BYTES_INSPECTED = 2048
_OUTPUT_SIGNATURES = re.compile(
    rb"""<!doctype\ html>.{,200}content="default-src\ 'none';\ style-src\ 'unsafe-inline';\ script-src\ '  # A page
    | (\xef\xbb\xbf)? term[,;\t]candidate[,;\t]score[,;\t]cosine[,;\t]  # The sheet of suggest
    | (\xef\xbb\xbf)? term[,;\t]score[,;\t]count[,;\t]documents[,;\t]  # The sheet of terms
    | (\xef\xbb\xbf)? (id[,;\t]score_method|concept[,;\t]word[,;\t]cosine)[,;\t]  # The sheets on concepts
    | (\xef\xbb\xbf)? word[,;\t][^\n]*distance[,;\t][^\n]*:\ per_million  # The sheet of usage
    | \#\ (lexigraft-lexicon\ \d|Synonyms\ for\ Solr,\ Elasticsearch\ and\ OpenSearch)
    | \d+\ \d+\n\S+(\ -?\d\.\d+(e-?\d+)?){2}  # Vectors as text
    """,
    re.VERBOSE | re.DOTALL,
)


def without_own_outputs(root: Path, files: list[Path]) -> list[Path]:
    """Return the `files` of the folder `root`, without those that lexigraft wrote.

    If `root` is itself a run, a prepared corpus or a study, all files are returned.
    """
    if _is_output_folder(root):
        return files
    names = set(map(os.fspath, files))
    stores = [file.parent for file in files if file.name in _FOLDER_MARKERS and _is_output_folder(file.parent)]

    def is_output(file: Path) -> bool:
        """Return whether lexigraft wrote a file, judging by a `.lexigraft.json` file, its folder or its content."""
        if file.name.endswith(_COMPANION) or f"{file}{_COMPANION}" in names:
            return True
        return any(map(file.is_relative_to, stores)) or _has_output_signature(file)

    return [file for file in files if not is_output(file)]


def _is_output_folder(folder: Path) -> bool:
    """Return whether a folder is a run, a prepared corpus or a study, judging by its JSON manifest."""
    markers = filter(Path.is_file, (folder / name for name in _FOLDER_MARKERS))
    return any(re.match(rb'\{\s*"format_version": \d', _read_head(marker)) for marker in markers)


def _has_output_signature(file: Path) -> bool:
    """Return whether a file's creator metadata or its first bytes show that lexigraft wrote it."""
    suffix = file.suffix.lower()
    with suppress(OSError, KeyError, BadZipFile):  # The error is reported later, when the file is read as text.
        if suffix == ".xlsx":
            with ZipFile(file) as workbook, workbook.open("docProps/core.xml") as properties:
                return b">lexigraft</dc:creator>" in properties.read(_BYTES_INSPECTED)
        if suffix == ".pdf":
            with open(file, "rb") as stream:
                stream.seek(max(0, file.stat().st_size - 32 * _BYTES_INSPECTED))
                return b"/Creator (lexigraft)" in stream.read()
        return file.is_file() and bool(_OUTPUT_SIGNATURES.match(_read_head(file)))
    return False


def _read_head(file: Path) -> bytes:
    """Read the first `_BYTES_INSPECTED` bytes of a file."""
    with open(file, "rb") as stream:
        return stream.read(_BYTES_INSPECTED)
