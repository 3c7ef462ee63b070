"""Word's files, in the transitional and the strict form of Office Open XML. Elements are known by their local names."""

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
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, OSError, ValueError)


class _Relationship(NamedTuple):
    kind: str
    part: str


class _Package:
    """The parts of a zip file, whose names are compared without their case."""

    def __init__(self, source: Source) -> None:
        self._source = source
        stream = source.stream if source.package else io.BytesIO(read_bytes(source))
        try:
            self._archive = zipfile.ZipFile(stream)
        except _DAMAGE as error:
            raise LexigraftError(f"{source.name} is not a readable Word file ({error}).") from None
        self._members = {unquote(each.filename).replace("\\", "/").lower(): each for each in self._archive.infolist()}

    @contextmanager
    def open(self, part: str) -> Iterator[Source]:
        name = self._source.name
        require(part in self._members, f"{name} is not a readable Word file (it has no part {part}).")
        try:
            with self._archive.open(self._members[part]) as stream:
                head = stream.read(HEAD_SIZE)
                stream.seek(0)
                yield Source(f"{name}:{part}", PurePosixPath(part), stream, head, self._source.consumed)
        except _DAMAGE as error:
            raise LexigraftError(f"{name} is not a readable Word file ({error}).") from None

    def elements(self, part: str, *wanted: str) -> Iterator[Element]:
        with self.open(part) as source:
            yield from elements(source, *wanted)

    def relationships(self, part: str) -> dict[str, _Relationship]:
        """Return the parts that a part refers to, by their ids. The package's own have the name ""."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        found = {}
        for each in self.elements(listing, "Relationship") if listing in self._members else []:
            target = posixpath.normpath(posixpath.join("/", folder, unquote(each.get("Target", "")).replace("\\", "/")))
            found[each.get("Id", "")] = _Relationship(each.get("Type", "").rpartition("/")[2], target[1:].lower())
        return found


class _Body:
    """Turns the elements of a document's parts into passages, as if all tracked changes were accepted."""

    def __init__(self, package: _Package, main: str, reading: Reading) -> None:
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
        for part in dict.fromkeys(part for kind in kinds for own, part in self._related.values() if own == kind):
            with _costing_only(part, self._reading):
                read(part)

    def _style(self, id: str) -> Style:
        """Return the kind of a style. The styles are often the largest part, and are read only if one is used."""
        if id and self._styles is None:
            self._styles = {}
            self._read_each(("styles",), self._read_styles)
        return (self._styles or {}).get(id) or style_named(id) or Style.BODY

    def _read_styles(self, part: str) -> None:
        own, parents = {}, {}
        for style in self._package.elements(part, "style"):
            id = _attribute(style, "styleId")
            own[id] = _outline_style(_child(style, "pPr")) or style_named(_value(style, "name"))
            parents[id] = _value(style, "basedOn")
        self._styles = {}
        for id in own:
            ancestor = id
            for _ in range(_LONGEST_CHAIN_OF_STYLES):
                ancestor = ancestor if own.get(ancestor) else parents.get(ancestor, "")
            self._styles[id] = own.get(ancestor) or Style.BODY

    def _read_part(self, part: str) -> None:
        self._place = NOWHERE
        for element in self._package.elements(part, *_BLOCKS):
            self._walk(element, [])
        self._add(self._carried, Style.BODY)
        self._carried = []

    def _walk(self, element: Element, runs: list[Run], is_raised: bool = False) -> None:
        """Add an element's text to `runs`. A paragraph inside it, as in a text box, becomes a passage of its own."""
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
        elif name == "AlternateContent":  # Its children say the same thing for different programs.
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
                is_raised = _value(_child(element, "rPr"), "vertAlign") == "superscript"
            elif name in _NOTES:
                self._place = self._note_places.get((name, _attribute(element, "id")), NOWHERE)
            for child in element:
                self._walk(child, runs, is_raised)

    def _read_paragraph(self, paragraph: Element) -> None:
        runs, fields, self._carried, self._fields = self._carried, self._fields, [], []
        for child in paragraph:
            self._walk(child, runs)
        self._fields = fields
        properties = _child(paragraph, "pPr")
        mark = _child(properties, "rPr")
        is_drop_cap = _attribute(_child(properties, "framePr"), "dropCap") in ("drop", "margin")
        if is_drop_cap or _child(mark, "del") is not None or _child(mark, "moveFrom") is not None:
            runs += self._carried
            self._carried = runs  # The next paragraph goes on from it.
        else:
            self._add(runs, _outline_style(properties) or self._style(_value(properties, "pStyle")))

    def _add(self, runs: list[Run], style: Style) -> None:
        if text := text_of(runs):
            if style is Style.HEADING and len(text) <= LONGEST_PLACE:
                self._place = Place(section=text)
            elif style is Style.TITLE:
                self.title = self.title or text
            self.passages.append(PlacedText(text, self._place, style is Style.CODE))

    def _read_chunk(self, part: str) -> None:
        """Read a file of another format that a program has put into the document for Word to convert."""
        with _costing_only(part, self._reading), self._package.open(part) as source:
            require(not source.head.startswith(b"PK"), "a Word file inside another is not read. Save it with Word.")
            for document in reader_of(format_of(source, self._reading))(source, self._reading):
                for text in document.passages:
                    self.passages.append(PlacedText(str(text), self._place, getattr(text, "is_code", False)))


def paragraphs_and_title(source: Source, reading: Reading) -> tuple[list[PlacedText], str]:
    """Read the body, and then the notes and diagrams. A damaged part other than the body costs only its own text."""
    package = _Package(source)
    parts = dict(package.relationships("").values())
    body = _Body(package, parts.get("officeDocument", "word/document.xml"), reading)
    title = ""
    if "core-properties" in parts:
        with suppress(LexigraftError):  # No text is lost with it.
            title = text_of([Run(each.text or "") for each in package.elements(parts["core-properties"], "title")])
    return body.passages, title or body.title


@contextmanager
def _costing_only(part: str, reading: Reading) -> Iterator[None]:
    try:
        yield
    except LexigraftError as error:
        reading.lost(f"{part}: {str(error).rpartition(f'{part}: ')[2].rstrip('.')}")


def _outline_style(properties: Element | None) -> Style | None:
    level = _value(properties, "outlineLvl")
    return None if not level else Style.BODY if level == _BODY_LEVEL else Style.HEADING


def _child(element: Element | None, name: str) -> Element | None:
    """Find the first child with this name in the element's own namespace."""
    return None if element is None else element.find(element.tag[: element.tag.find("}") + 1] + name)


def _attribute(element: Element | None, name: str) -> str:
    pairs = [] if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


def _value(element: Element | None, child: str) -> str:
    return _attribute(_child(element, child), "val")
