"""The RTF parser, which reads paragraphs, tables, text boxes and notes, with all tracked changes accepted."""

import re
from copy import copy
from dataclasses import dataclass, field

from lexigraft.console import pluralize
from lexigraft.corpus.passages import LONGEST_PLACE, NOWHERE, Place, PlacedText
from lexigraft.corpus.readers.reading import Reading
from lexigraft.corpus.readers.styled_text import Run, Style, style_named, text_of
from lexigraft.errors import LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.lines import read_bytes
from lexigraft.io.sources import Source

# A control word and its number, a run of text and escaped bytes, a control symbol, or a brace.
_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)|\\(.)|([{}])", re.DOTALL
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\0\r\n]+")
_PARAGRAPH_ENDS = frozenset(("par", "cell", "nestcell", "row", "sect", "\n", "\r"))
_CHARACTERS = dict.fromkeys(("line", "tab", "page", "column", "emspace", "enspace", "qmspace", "~"), " ") | {
    "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”",
    "_": "-", "zwj": "\u200d", "zwnj": "\u200c",
}  # fmt: skip
# A group that begins with \* is skipped too, unless its word is one of `_ASIDES` or `_CONTAINERS`.
_SKIPPED = frozenset(
    """colortbl pict objdata header headerl headerr headerf footer footerl footerr footerf listtext pntext
    pntxta pntxtb xe tc sp shprslt nonshppict nonesttables annotation ftnsep ftnsepc aftnsep aftnsepc listtable
    listoverridetable list listname leveltext revtbl filetbl mmath""".split()  # noqa: SIM905
)
_ASIDES = frozenset(("footnote", "shptxt", "dptxbxtext", "title"))
_CONTAINERS = frozenset(("shpinst", "do", "ud"))
_CODE_PAGES = {
    77: "mac_roman", 128: "cp932", 129: "cp949", 130: "cp1361", 134: "cp936", 136: "cp950", 161: "cp1253",
    162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874",
    238: "cp1250", 254: "cp437", 255: "cp850",
}  # fmt: skip
_CHARACTER_SETS = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}
_BODY_LEVEL = 9
# Word writes a phonetic guide as an equation: EQ \o\ad(\s\up 9(guide),base).
_GUIDED = re.compile(r"\s*EQ [^()]*\([^()]*\([^()]*\)[,;]([^()]*)\)\s*")


@dataclass
class _Group:
    """The formatting state inside a pair of RTF braces. `runs` is the paragraph so far, shared with inner groups."""

    runs: list[Run] = field(default_factory=list)
    destination: str = "body"
    font: int | None = None
    style_number: int = 0
    is_heading: bool = False
    is_raised: bool = False
    is_deleted: bool = False
    fallback_length: int = 1


class _Parser:
    """A parser for one RTF file, which collects its `passages`, its `notes` and its `title`."""

    def __init__(self, name: str, reading: Reading) -> None:
        self._name, self._reading = name, reading
        self.passages: list[PlacedText] = []
        self.notes: list[PlacedText] = []
        self.title = ""
        self._groups = [_Group()]
        self._place = NOWHERE
        self._code_page: str | None = None
        self._default_font = 0
        self._font_code_pages: dict[int | None, str] = {}
        self._styles: dict[int, Style | None] = {}
        self._bytes = bytearray()  # The two bytes of one character may be in different tokens.
        self._to_skip = 0
        self._begins_group = self._is_starred = False

    def parse(self, data: bytes) -> None:
        """Parse RTF bytes into `passages`, `notes` and `title`. Report a loss if the braces do not balance."""
        position = 0
        while token := _TOKEN.search(data, position):
            word, number, text, symbol, brace = token.groups()
            position = token.end()
            if text:
                if self._groups[-1].destination != "skipped":
                    text = _ESCAPE.sub(
                        lambda each: bytes.fromhex(each[1].decode()) if each[1] else each[2] or b"", text
                    )
                    self._bytes += text[self._to_skip :]
                    self._to_skip = max(0, self._to_skip - len(text))
                continue
            self._decode()
            if brace == b"{":
                deepest = limits.MAX_HTML_DEPTH
                require(len(self._groups) <= deepest, f"{self._name}: RTF nested over {deepest:,} deep cannot be read.")
                self._groups.append(copy(self._groups[-1]))
            elif brace:
                self._close_group()
                if len(self._groups) == 1:
                    break
            elif word == b"bin":
                position += max(0, int(number or 0))
            else:
                self._apply_control_word((word or symbol).decode("latin-1"), int(number) if number else None)
            self._begins_group = brace == b"{"
        self._decode()
        if len(self._groups) > 1:
            self._reading.lost("its end is missing")
        elif re.search(rb"\\par\b", data[position:]):
            self._reading.lost("a stray brace ends the document too soon, so the text after it is lost")
        while len(self._groups) > 1:
            self._close_group()
        self._end_paragraph(self._groups[0])

    def _apply_control_word(self, word: str, number: int | None) -> None:
        """Apply an RTF control word, whose parameter is `number`.

        It may change where the group's text goes, end a paragraph, add a character or set a property.
        """
        group, is_starred, self._is_starred = self._groups[-1], self._is_starred, False
        if word == "*":
            self._is_starred = self._begins_group
            return
        if word in _ASIDES and (group.destination == "info") == (word == "title") and group.destination != "skipped":
            group.destination, group.runs, group.is_raised = word, [], False
        elif word == "ud" and len(self._groups) > 2 and self._groups[-2].destination == "upr":
            group.destination = self._groups[-3].destination
        elif word in ("fonttbl", "stylesheet", "info", "upr", "fldinst") and group.destination != "skipped":
            group.destination = word
            group.runs = group.runs if word == "upr" else []
        elif word in _SKIPPED or (is_starred and word not in _CONTAINERS):
            group.destination = "skipped"
        elif word in _PARAGRAPH_ENDS:
            if not group.is_deleted:
                self._end_paragraph(group)
        elif word in _CHARACTERS:
            self._add(_CHARACTERS[word])
        elif word == "u" and number is not None:
            self._add(chr(number % 0x10000))
            self._to_skip = group.fallback_length
        else:
            self._set_property(group, word, number)

    def _set_property(self, group: _Group, word: str, number: int | None) -> None:
        """Apply a control word that sets a group's or the document's property, such as a font, style or code page."""
        match word:
            case "f":
                group.font = number
            case "plain":
                group.font, group.is_raised, group.is_deleted = None, False, False
            case "pard":
                group.style_number, group.is_heading = 0, False
            case "s":
                group.style_number = number or 0
            case "outlinelevel":
                group.is_heading = number != _BODY_LEVEL
            case "super" | "sub" | "nosupersub":
                group.is_raised = word == "super" and number != 0
            case "deleted":
                group.is_deleted = number != 0
            case "uc":
                group.fallback_length = max(0, number or 0)
            case "deff":
                self._default_font = number or 0
            case "fcharset" if number in _CODE_PAGES:
                self._font_code_pages[group.font] = _CODE_PAGES[number or 0]
            case "fcharset" if number == 0:
                self._font_code_pages[group.font] = "cp1252"
            case "ansicpg" if number:
                self._code_page = "mac_roman" if number == 10000 else f"cp{number}"
            case "mac" | "pc" | "pca":
                self._code_page = _CHARACTER_SETS[word]

    def _decode(self) -> None:
        """Decode the buffered bytes in the current font's code page, and add the text to the paragraph."""
        self._to_skip = 0
        if not self._bytes:
            return
        data, self._bytes, font = self._bytes, bytearray(), self._groups[-1].font
        stated = self._font_code_pages.get(self._default_font if font is None else font, self._code_page)
        encoding = "ascii" if data.isascii() else self._reading.encoding(stated) or "cp1252"
        try:
            self._add(data.decode(encoding, "replace"))
        except LookupError:
            raise LexigraftError(
                f"{self._name} is RTF in the code page {encoding}, which is unknown. Save it as .docx."
            ) from None

    def _add(self, text: str) -> None:
        """Append text to the current paragraph, unless the current group is deleted or skipped."""
        group = self._groups[-1]
        if not group.is_deleted and group.destination not in ("skipped", "upr"):
            group.runs.append(Run(text, group.is_raised))

    def _close_group(self) -> None:
        """Close the innermost group, and store what it held: a style, title, note, text box or ruby base text."""
        group = self._groups.pop() if len(self._groups) > 1 else self._groups[0]
        if group.destination == "stylesheet":
            self._styles.setdefault(group.style_number, style_named(_pop_text(group).rstrip(";")))
        elif group.runs is not self._groups[-1].runs:
            if group.destination == "title":
                self.title = _pop_text(group)
            elif group.destination != "fldinst":
                self._end_paragraph(group)
            elif guided := _GUIDED.fullmatch(_pop_text(group)):
                self._add(guided[1])

    def _end_paragraph(self, group: _Group) -> None:
        """Store a group's collected text as a passage or a footnote. A heading also starts a new section."""
        if group.destination in ("body", "footnote", "shptxt", "dptxbxtext") and (text := _pop_text(group)):
            style = Style.HEADING if group.is_heading else self._styles.get(group.style_number)
            if style is Style.HEADING and len(text) <= LONGEST_PLACE and group.destination == "body":
                self._place = Place(section=text)
            passages = self.notes if group.destination == "footnote" else self.passages
            passages.append(PlacedText(text, self._place, style is Style.CODE))


def _pop_text(group: _Group) -> str:
    """Return a group's collected text and clear it. RTF's surrogate pairs are merged into single characters."""
    text = text_of(group.runs).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    group.runs.clear()
    return text


def paragraphs_and_title(source: Source, reading: Reading) -> tuple[list[PlacedText], str]:
    """Read an RTF file, and return its paragraphs, with the footnotes last, and its title.

    Characters that cannot be decoded are reported.
    """
    data = read_bytes(source).removeprefix(b"\xef\xbb\xbf").lstrip()
    require(data.startswith(b"{\\rtf"), f"{source.name} is not RTF. Rename it with the suffix of its real format.")
    parser = _Parser(source.name, reading)
    parser.parse(data)
    passages = parser.passages + parser.notes
    if undecoded := sum(text.count("\ufffd") for text in passages):
        reading.lost(f"{pluralize(undecoded, 'character')} that cannot be decoded")
    return passages, parser.title
