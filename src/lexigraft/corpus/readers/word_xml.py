"""The parser for Word files, in transitional and strict Office Open XML. Elements are matched by local name."""

import io
import lzma
import posixpath
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from lexigraft.corpus.passages import LONGEST_PLACE, NOWHERE, Place, PlacedText
from lexigraft.corpus.readers.kinds import format_of, reader_of
from lexigraft.corpus.readers.reading import Reading
from lexigraft.corpus.readers.styled_text import Run, Style, style_named, text_of
from lexigraft.errors import LexigraftError, require
from lexigraft.io.lines import read_bytes
from lexigraft.io.sources import HEAD_SIZE, Source
from lexigraft.io.xml_streams import elements, local_name

_BLOCKS = ("p", "AlternateContent", "altChunk", "del", "moveFrom", "footnote", "endnote")
# Text that was deleted or moved away, phonetic guides, and properties.
_SKIPPED = frozenset(("del", "moveFrom", "rt", "pPr", "rPr", "sdtPr"))
_CHARACTERS = dict.fromkeys(("tab", "ptab", "br", "cr", "sym", "oMath"), " ") | {"noBreakHyphen": "-"}
# Notes of another type than "normal" are rules, and notices such as "continued on the next page".
_NOTES = ("footnote", "endnote")
_NOTE_MARKS = {"footnoteReference": "footnote", "endnoteReference": "endnote"}
_BODY_LEVEL = "9"
_LONGEST_CHAIN_OF_STYLES = 20
_DAMAGE_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, OSError, ValueError)


class _Relationship(NamedTuple):
    """A reference from one part of a Word file to another: its type, such as "styles", and the target's name."""

    kind: str
    part: str


class _Package:
    """A Word file's zip archive, whose parts are looked up by their names in lower case."""

    def __init__(self, source: Source) -> None:
        """Open `source` as a zip archive and index its parts. Raise an error if the archive is damaged."""
        self._source = source
        stream = source.stream if source.package else io.BytesIO(read_bytes(source))
        try:
            self._archive = zipfile.ZipFile(stream)
        except _DAMAGE_ERRORS as error:
            raise LexigraftError(f"{source.name} is not a readable Word file ({error}).") from None
        self._members = {unquote(each.filename).replace("\\", "/").lower(): each for each in self._archive.infolist()}

    @contextmanager
    def open(self, part: str) -> Iterator[Source]:
        """Open a part of the archive as a `Source`. A missing or damaged part raises an error."""
        name = self._source.name
        require(part in self._members, f"{name} is not a readable Word file (it has no part {part}).")
        try:
            with self._archive.open(self._members[part]) as stream:
                head = stream.read(HEAD_SIZE)
                stream.seek(0)
                yield Source(f"{name}:{part}", PurePosixPath(part), stream, head, self._source.consumed)
        except _DAMAGE_ERRORS as error:
            raise LexigraftError(f"{name} is not a readable Word file ({error}).") from None

    def elements(self, part: str, *wanted: str) -> Iterator[Element]:
        """Stream the XML elements of a part whose local names are among `wanted`."""
        with self.open(part) as source:
            yield from elements(source, *wanted)

    def relationships(self, part: str) -> dict[str, _Relationship]:
        """Return a part's references to other parts, by relationship id. Pass "" for those of the whole package."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        found = {}
        if listing not in self._members:
            return {}
        for each in self.elements(listing, "Relationship"):
            target = posixpath.normpath(posixpath.join("/", folder, unquote(each.get("Target", "")).replace("\\", "/")))
            found[each.get("Id", "")] = _Relationship(each.get("Type", "").rpartition("/")[2], target[1:].lower())
        return found


class _Body:
    """The `passages` and `title` of a Word document, read on construction with all tracked changes accepted."""

    def __init__(self, package: _Package, main: str, reading: Reading) -> None:
        """Read the document's part named `main`, and then its footnotes, endnotes and diagrams."""
        self._package, self._reading = package, reading
        self._related = package.relationships(main)
        self.passages: list[PlacedText] = []
        self.title = ""
        self._place = NOWHERE
        self._styles: dict[str, Style] | None = None
        self._note_places: dict[tuple[str, str], Place] = {}
        self._carried: list[Run] = []
        self._fields: list[bool] = []  # For each open field, whether its instruction is still going on.
        self._read_part(main)
        self._read_each(("footnotes", "endnotes", "diagramData"), self._read_part)

    def _read_each(self, kinds: tuple[str, ...], read: Callable[[str], None]) -> None:
        """Call `read` on each related part of the given kinds. A part that fails is reported and skipped."""
        for part in dict.fromkeys(part for kind in kinds for own, part in self._related.values() if own == kind):
            with _skip_part_on_error(part, self._reading):
                read(part)

    def _style(self, id: str) -> Style:
        """Return the kind of paragraph for a style id, or `Style.BODY` if it is unknown.

        The styles are often the largest part of the file, so they are loaded on first use.
        """
        if id and self._styles is None:
            self._styles = {}
            self._read_each(("styles",), self._read_styles)
        return (self._styles or {}).get(id) or style_named(id) or Style.BODY

    def _read_styles(self, part: str) -> None:
        """Load the styles part, and store each style id's kind of paragraph, which may be inherited by `basedOn`."""
        own, parents = {}, {}
        for style in self._package.elements(part, "style"):
            id = _attribute(style, "styleId")
            own[id] = _outline_style(_child(style, "pPr")) or style_named(_child_value(style, "name"))
            parents[id] = _child_value(style, "basedOn")
        self._styles = {}
        for id in own:
            ancestor = id
            for _ in range(_LONGEST_CHAIN_OF_STYLES):
                ancestor = ancestor if own.get(ancestor) else parents.get(ancestor, "")
            self._styles[id] = own.get(ancestor) or Style.BODY

    def _read_part(self, part: str) -> None:
        """Append the paragraphs of one XML part, such as the body or the footnotes, to `passages`."""
        self._place = NOWHERE
        for element in self._package.elements(part, *_BLOCKS):
            self._walk(element, [])
        self._add(self._carried, Style.BODY)
        self._carried = []

    def _walk(self, element: Element, runs: list[Run], is_raised: bool = False) -> None:
        """Append the text under an element to `runs`, skipping deleted text and field instructions.

        A paragraph inside the element, as in a text box, becomes a separate passage. `is_raised` is true inside a
        superscript.
        """
        name = local_name(element)
        if name == "t":
            if not any(self._fields[-2:]):
                runs.append(Run(element.text or "", is_raised))
        elif name in _CHARACTERS:
            runs.append(Run(_CHARACTERS[name]))
        elif name == "p":
            self._read_paragraph(element)
        elif name == "fldChar":
            kind = _attribute(element, "fldCharType")
            self._fields[len(self._fields) - (kind != "begin") :] = [] if kind == "end" else [kind == "begin"]
        elif name == "AlternateContent":  # Its children are alternatives, so only the first with text is read.
            before = len(runs), len(self.passages)
            for child in element:
                if before == (len(runs), len(self.passages)):
                    self._walk(child, runs, is_raised)
        elif name == "altChunk":
            if related := self._related.pop(_attribute(element, "id"), None):
                self._read_chunk(related.part)
        elif name in _NOTE_MARKS:
            self._note_places[_NOTE_MARKS[name], _attribute(element, "id")] = self._place
        elif name not in _SKIPPED and not (name in _NOTES and _attribute(element, "type") not in ("", "normal")):
            if name == "r" and len(element) > 1:
                is_raised = _child_value(_child(element, "rPr"), "vertAlign") == "superscript"
            elif name in _NOTES:
                self._place = self._note_places.get((name, _attribute(element, "id")), NOWHERE)
            for child in element:
                self._walk(child, runs, is_raised)

    def _read_paragraph(self, paragraph: Element) -> None:
        """Add a paragraph element's text as a passage.

        A drop cap, or a paragraph whose end mark was deleted, is carried over into the next paragraph instead.
        """
        runs, fields, self._carried, self._fields = self._carried, self._fields, [], []
        for child in paragraph:
            self._walk(child, runs)
        self._fields = fields
        properties = _child(paragraph, "pPr")
        mark = _child(properties, "rPr")
        is_drop_cap = _attribute(_child(properties, "framePr"), "dropCap") in ("drop", "margin")
        if is_drop_cap or _child(mark, "del") is not None or _child(mark, "moveFrom") is not None:
            runs += self._carried
            self._carried = runs  # This text starts the next paragraph.
        else:
            self._add(runs, _outline_style(properties) or self._style(_child_value(properties, "pStyle")))

    def _add(self, runs: list[Run], style: Style) -> None:
        """Append the runs as one passage, unless they are blank. A heading starts a section, and a title is stored."""
        if text := text_of(runs):
            if style is Style.HEADING and len(text) <= LONGEST_PLACE:
                self._place = Place(section=text)
            elif style is Style.TITLE:
                self.title = self.title or text
            self.passages.append(PlacedText(text, self._place, style is Style.CODE))

    def _read_chunk(self, part: str) -> None:
        """Append the passages of an embedded file in another format, such as HTML (an `altChunk`), or report a loss."""
        with _skip_part_on_error(part, self._reading), self._package.open(part) as source:
            require(
                not source.head.startswith(b"PK"), "an embedded Word file cannot be read. Resave the document in Word."
            )
            for document in reader_of(format_of(source, self._reading))(source, self._reading):
                for text in document.passages:
                    self.passages.append(PlacedText(str(text), self._place, getattr(text, "is_code", False)))


def paragraphs_and_title(source: Source, reading: Reading) -> tuple[list[PlacedText], str]:
    """Read a Word file, and return its paragraphs, with the notes and diagrams last, and its title.

    A damaged part other than the body is reported and skipped.
    """
    package = _Package(source)
    parts = dict(package.relationships("").values())
    body = _Body(package, parts.get("officeDocument", "word/document.xml"), reading)
    title = ""
    if "core-properties" in parts:
        with suppress(LexigraftError):  # A damaged properties part loses no body text.
            title = text_of([Run(each.text or "") for each in package.elements(parts["core-properties"], "title")])
    return body.passages, title or body.title


@contextmanager
def _skip_part_on_error(part: str, reading: Reading) -> Iterator[None]:
    """Catch a `LexigraftError` in the `with` block, and report it as the loss of `part`, so that reading continues."""
    try:
        yield
    except LexigraftError as error:
        reading.lost(f"{part}: {str(error).rpartition(f'{part}: ')[2].rstrip('.')}")


def _outline_style(properties: Element | None) -> Style | None:
    """Return `Style.HEADING` or `Style.BODY` by a paragraph's outline level, or None if `properties` has none."""
    level = _child_value(properties, "outlineLvl")
    return None if not level else Style.BODY if level == _BODY_LEVEL else Style.HEADING


def _child(element: Element | None, name: str) -> Element | None:
    """Find the first child with this name in the element's own namespace."""
    return None if element is None else element.find(element.tag[: element.tag.find("}") + 1] + name)


def _attribute(element: Element | None, name: str) -> str:
    """Return the value of an element's attribute in any namespace, or "" if the element or attribute is missing."""
    pairs = [] if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


def _child_value(element: Element | None, child: str) -> str:
    """Return the `val` attribute of the element's first child called `child`, or "" if there is none."""
    return _attribute(_child(element, child), "val")
