"""Word's files, and RTF."""

from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from striprtf.striprtf import rtf_to_text

from lexigraft.corpus.passages import Document
from lexigraft.corpus.readers.reading import Reading
from lexigraft.errors import LexigraftError, require
from lexigraft.io.lines import composed, read_document
from lexigraft.io.sources import Source

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Word keeps a second copy of a text box for older programs, and the old place of text that was moved.
_COPIES = ("{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback", f"{_WORD}moveFrom", f"{_WORD}del")


def read_docx(source: Source, reading: Reading) -> Iterator[Document]:
    """The body with its tables and text boxes, as if all changes were accepted, and then the notes."""

    try:
        document = docx.Document(source.stream)
        notes = [
            each.target_part for each in document.part.rels.values() if each.reltype.endswith(("footnotes", "endnotes"))
        ]
        roots = [document.element, *(parse_xml(part.blob) for part in notes)]
        paragraphs = [text for root in roots for text in _paragraphs(root) if text.strip()]
    except Exception as error:  # The library lets many kinds through, from zip, XML and its own checks.
        raise LexigraftError(f"{source.name} is not a readable Word file ({error}).") from None
    yield Document(reading.name, paragraphs)


def _paragraphs(root: Any) -> Iterator[str]:
    for copy in list(root.iter(*_COPIES)):
        copy.clear()
    runs: dict[Any, list[str]] = {}
    for run in root.iter(f"{_WORD}r"):
        runs.setdefault(next(run.iterancestors(f"{_WORD}p"), None), []).append(run.text)
    return (composed("".join(texts).replace("\n", " ")) for texts in runs.values())


def read_rtf(source: Source, reading: Reading) -> Iterator[Document]:

    markup = read_document(source, reading.encoding())
    require(markup.lstrip().startswith("{\\rtf"), f"{source.name} is not RTF. Give it its own suffix.")
    try:
        # RTF spells a rare character as two halves, which this makes one.
        text = rtf_to_text(markup).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise LexigraftError(f"{source.name} is not readable RTF ({error}).") from None
    cells = composed(text).replace("|", "\n")  # The library ends each cell of a table so.
    yield Document(reading.name, [line for line in cells.splitlines() if line.strip()])
