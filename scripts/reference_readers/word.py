"""Word's files and RTF, as LibreOffice reads them."""

import subprocess
import tempfile
from pathlib import Path
from xml.etree.ElementTree import Element, parse

from reference_readers import Reference

SUFFIXES = (".docx", ".docm", ".dotx", ".rtf")

# Headers and footers, comments, charts and formulas, pictures' descriptions, and fields that the program works out.
_OPTIONAL = {"master-styles", "annotation", "object", "desc", "page-number", "page-count", "date", "time", "file-name"}
# Deleted text, phonetic guides, the marks of notes and lists, and what is not shown.
_NOT_TEXT = {"tracked-changes", "ruby-text", "note-citation", "number", "binary-data", "forms", "meta", "settings"}
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_BREAKS = {"p", "h", "s", "tab", "line-break", "note-body"}


def read(path: Path) -> Reference:
    """Convert the file to flat OpenDocument, whose XML has the notes and text boxes that a text export leaves out."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["soffice", "--headless", "--convert-to", "fodt", "--outdir", folder, path]
        subprocess.run(command, capture_output=True, check=True, timeout=300)
        return read_converted(Path(folder, f"{path.stem}.fodt"))


def read_converted(path: Path) -> Reference:
    prose: list[str] = []
    allowed: list[str] = []
    root = parse(path).getroot()
    # Deleted text may also stand in the body, between two marks that name its change.
    regions = root.iterfind(".//{*}changed-region")
    deletions = {id for each in regions if each.find("{*}deletion") is not None for id in each.attrib.values()}
    starts: dict[str, int] = {}

    def collect(element: Element, into: list[str], in_paragraph: bool) -> None:
        name = element.tag.rpartition("}")[2]
        if name in _NOT_TEXT or name.endswith("-source"):
            return
        if name in ("change-start", "change-end") and (id := element.get(f"{_TEXT}change-id", "")) in deletions:
            del prose[starts.setdefault(id, len(prose)) :]
        if is_optional := name in _OPTIONAL or element.tag.endswith("svg-compatible:1.0}title"):
            into = allowed
        gap = " " if is_optional or name in _BREAKS or "MathML" in element.tag else ""
        in_paragraph = name in ("p", "h") or (in_paragraph and name not in ("frame", "note"))
        into += [gap, element.text or "" if in_paragraph or is_optional else ""]
        for child in element:
            collect(child, into, in_paragraph or is_optional)
            into.append(child.tail or "" if in_paragraph else "")
        into.append(gap)

    collect(root, prose, False)
    return Reference("".join(prose), "".join(allowed))
