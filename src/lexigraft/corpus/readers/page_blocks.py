"""Cutting a parsed web page into the blocks of text that a browser shows."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from selectolax.lexbor import LexborNode

from lexigraft.corpus.passages import LONGEST_PLACE
from lexigraft.corpus.readers.superscripts import is_mark_after
from lexigraft.io.lines import composed

Measure = Callable[[range], int]

SHORTEST_PROSE = 80
END_OF_SENTENCE = tuple(".!?。！？।؟")

# A set is quicker to search than a selector. `rt`, `rp` and `rtc` hold the readings that are printed above words.
_NO_TEXT = frozenset((
    "audio", "canvas", "datalist", "iframe", "math", "noembed", "noframes", "noscript", "object", "rp", "rt", "rtc",
    "script", "select", "style", "svg", "template", "textarea", "video",
))  # fmt: skip
_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_DATA = frozenset(("dt", "dd", "td", "th"))
_CODE = frozenset(("pre", "listing", "xmp"))
_BLOCKS = _HEADINGS | _CODE | {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "dir", "div",
    "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li", "main",
    "marquee", "menu", "nav", "ol", "p", "plaintext", "search", "section", "summary", "table", "td", "th", "title",
    "tr", "ul",
}  # fmt: skip
# Without attributes, these say nothing of what they hold, so no `Box` is made for them.
_PLAIN_BOXES = frozenset(("p", "li", "dt", "dd", "tr", "td", "th"))
# These may begin or end inside a word. Any other tag parts words, as a picture does, or an unknown tag of XML.
_INSIDE_WORDS = frozenset((
    "a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "dfn", "em", "font", "i", "ins", "kbd",
    "mark", "nobr", "rb", "ruby", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u",
    "var", "wbr",
))  # fmt: skip
_UNSEEN_STYLE = re.compile(r"(?<![\w-])(display *: *none|visibility *: *hidden|mso-list *: *ignore)", re.IGNORECASE)
_BOXED_STYLE = re.compile(r"(?<![\w-])display *: *(block|flex|grid|list-item|table)", re.IGNORECASE)
_OTHER_SITE = re.compile(r"\s*([a-zA-Z][\w+.-]*:)?//|mailto:")
_SCHEME = re.compile(r"^(https?://|mailto:)")
_NOTE_MARK = re.compile(r"[\[(]?(\d{1,4}|[a-z]|[*†‡§]+)[\])]?")
_UNSPACED = r"[\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff]"  # Chinese and Japanese.
_WRAP_IN_UNSPACED = re.compile(rf"\n(?<={_UNSPACED}\n)[ \t\n]*+(?={_UNSPACED})")
_TURNS_THE_PAGE = frozenset(("next", "prev", "previous", "up", "contents", "index", "alternate"))
_CLASSES_THAT_TURN = frozenset(f"{way}{end}" for way in ("next", "prev", "previous") for end in ("", "_page", "-page"))


@dataclass(slots=True)
class Block:
    """A paragraph, a heading, a cell or a piece of code.

    `tag` is that of the innermost box around it, and `anchor` is the last one before its text. `unlinked` is the part
    of its text outside its `links`, which are their addresses. It `is_data` inside a cell or a definition.
    It `turns_the_page` if a link says that it leads to the next page, the index or the like.
    """

    text: str
    tag: str
    anchor: str | None
    unlinked: str
    links: list[str]
    is_heading: bool
    is_code: bool
    is_data: bool
    turns_the_page: bool

    @property
    def is_paragraph(self) -> bool:
        return len(self.unlinked) >= SHORTEST_PROSE and self.text.rstrip("\"'”’»)").endswith(END_OF_SENTENCE)


@dataclass(slots=True)
class Box:
    """An element that is laid out as a box, with the numbers of the blocks inside it."""

    node: LexborNode
    tag: str
    attributes: dict[str, str | None]
    blocks: range


@dataclass
class Layout:
    """A page's blocks in order, and the boxes that hold any, each after those inside it."""

    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)


def layout_of(root: LexborNode, unwanted: Collection[int]) -> Layout:
    """Cut the text under `root` into blocks. `unwanted` has the `mem_id` of more elements to leave out."""
    return _Cutter(unwanted).cut(root)


def leaves_the_site(address: str) -> bool:
    return bool(_OTHER_SITE.match(address))


def covered(parts: list[range], length: int) -> list[int]:
    """Count, for each block, the parts that hold it."""
    changes = [0] * (length + 1)
    for part in parts:
        changes[part.start] += 1
        changes[part.stop] -= 1
    return list(accumulate(changes))


def range_sums(sizes: Iterable[int]) -> Measure:
    """Return a function that sums the sizes in any range of blocks at once, however deeply the ranges are nested."""
    sums = [0, *accumulate(sizes)]
    return lambda part: sums[part.stop] - sums[part.start]


def holds(outer: range, inner: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


class _Cutter:
    """Walks a page once, without recursion, since pages may be nested deeper than Python's stack."""

    def __init__(self, unwanted: Collection[int]) -> None:
        self._unwanted = unwanted
        self._layout = Layout()
        self._pieces: list[str] = []
        self._unlinked: list[str] = []
        self._links: list[str] = []
        self._anchors_seen: set[str] = set()
        self._anchor: str | None = None
        self._link: str | None = None
        self._tag = ""
        self._in_heading = self._in_code = self._in_data = self._after_break = self._turns = False

    def cut(self, root: LexborNode) -> Layout:
        open_elements = [self._box(root, "body", root.attributes)]
        while open_elements:
            for node in open_elements[-1]:
                if (tag := node.tag) == "-text":
                    self._add(node.text_content or "")
                elif tag and node.is_element_node and (children := self._element(node, tag)):
                    open_elements.append(children)
                    break
            else:
                open_elements.pop()
        return self._layout

    def _element(self, node: LexborNode, tag: str) -> Iterator[LexborNode] | None:
        """Begin an element, and return any children still to read. Once they are exhausted, it has been ended."""
        attributes = node.attributes
        style = attributes.get("style")
        if tag in _NO_TEXT or node.mem_id in self._unwanted or (style and _UNSEEN_STYLE.search(style)):
            self._leave_out(tag)
            return None
        if tag in _BLOCKS or (style and _BOXED_STYLE.search(style)):
            return self._box(node, tag, attributes)
        if anchor := attributes.get("id") or (tag == "a" and attributes.get("name")):
            self._note_anchor(anchor)
        if tag == "a" and (address := attributes.get("href")) is not None:
            relations = (attributes.get("rel") or "").lower().split()
            self._turns |= attributes.get("class") in _CLASSES_THAT_TURN
            self._turns |= "accesskey" in attributes or not _TURNS_THE_PAGE.isdisjoint(relations)
            return self._linked(node, address)
        if tag == "sup" and not self._in_code:
            self._part_raised_mark(node)
        if tag == "br":
            self._break_line()
        elif tag not in _INSIDE_WORDS:
            return self._apart(node)
        child = node.child
        if child is None or (child.is_text_node and child.next is None):  # Most hold only text, so this saves time.
            if child is not None:
                self._add(child.text_content or "")
            return None
        return node.iter(include_text=True)

    def _box(self, node: LexborNode, tag: str, attributes: dict[str, str | None]) -> Iterator[LexborNode]:
        if self._in_code:  # Highlighters put each line in a box.
            self._end_line()
            yield from node.iter(include_text=True)
            self._end_line()
            return
        if self._pieces:
            self._end_block()
        if anchor := attributes.get("id"):
            self._note_anchor(anchor)
        start, outer = len(self._layout.blocks), (self._tag, self._in_heading, self._in_data, False)
        self._tag, self._in_heading = tag, self._in_heading or tag in _HEADINGS
        self._in_data = tag in _DATA or (self._in_data and tag in ("p", "div"))  # A list in a cell may be a menu.
        self._in_code = tag in _CODE or (attributes.get("class") == "fragment" and _has_lines(node))
        yield from node.iter(include_text=True)
        if self._pieces:
            self._end_block()
        self._tag, self._in_heading, self._in_data, self._in_code = outer
        if (attributes or tag not in _PLAIN_BOXES) and (stop := len(self._layout.blocks)) > start:
            self._layout.boxes.append(Box(node, tag, attributes, range(start, stop)))

    def _linked(self, node: LexborNode, address: str) -> Iterator[LexborNode]:
        if self._link is None and not self._in_code and _is_no_wording(node, address):
            return
        follows_a_link = self._links and self._pieces[-1:] != self._unlinked[-1:]
        if follows_a_link and self._links[-1] != address and not self._in_code:
            self._add(" ")
        outer, self._link = self._link, address
        yield from node.iter(include_text=True)
        self._link = outer

    def _apart(self, node: LexborNode) -> Iterator[LexborNode]:
        gap = "" if self._in_code else " "
        self._add(gap)
        yield from node.iter(include_text=True)
        self._add(gap)

    def _leave_out(self, tag: str) -> None:
        """Keep the words on either side of an unwanted element apart, if it stood between them."""
        if tag in _BLOCKS and not self._in_code:
            self._end_block()
        elif tag in ("svg", "math", "button", "select", "textarea", "iframe", "object", "sup"):
            self._add(" ")

    def _part_raised_mark(self, node: LexborNode) -> None:
        """Part a note's mark or a power from the word or number before it."""
        raised = node.child.text_content if node.child else None
        if raised and self._pieces and is_mark_after(self._pieces[-1], raised):
            self._add(" ")

    def _note_anchor(self, anchor: str) -> None:
        """Keep an anchor that stands before a block's text or in a heading. A repeated one opens at its first use."""
        if len(anchor) <= LONGEST_PLACE and anchor not in self._anchors_seen:
            self._anchors_seen.add(anchor)
            if not self._pieces or self._in_heading:
                self._anchor = anchor

    def _add(self, text: str) -> None:
        if text and not text.isspace():
            self._after_break = False
            if self._link is not None and (not self._links or self._links[-1] is not self._link):
                self._links.append(self._link)
        elif not (self._pieces or self._in_code):
            return
        self._pieces.append(text)
        if self._link is None:
            self._unlinked.append(text)

    def _break_line(self) -> None:
        """End a line. Two line breaks in a row end a paragraph."""
        if self._in_code:
            self._add("\n")
        elif self._after_break and not self._in_heading:
            self._end_block()
        else:
            self._add("\v")  # It is white space, but is never taken for a wrapped line of the source.
            self._after_break = True

    def _end_line(self) -> None:
        if self._pieces and not self._pieces[-1].endswith("\n"):
            self._add("\n")

    def _end_block(self) -> None:
        text = "".join(self._pieces)
        if text := composed(text.strip("\n").rstrip()) if self._in_code else one_line(text):
            unlinked = one_line("".join(self._unlinked)) if self._links else text
            kinds = self._in_heading, self._in_code, self._in_data, self._turns and bool(self._links)
            self._layout.blocks.append(Block(text, self._tag, self._anchor, unlinked, self._links, *kinds))
        self._pieces, self._unlinked, self._links, self._turns = [], [], [], False


def one_line(text: str) -> str:
    """Collapse white space. Soft hyphens go, and so do the source's line ends inside Chinese and Japanese."""
    if not text.isascii():
        text = composed(_WRAP_IN_UNSPACED.sub("", text).replace("\xad", ""))
    return " ".join(text.split())


def _has_lines(node: LexborNode) -> bool:
    """Tell whether an element is Doxygen's block of code, which has no `pre`."""
    first = next(node.iter(), None)
    return first is not None and first.attributes.get("class") == "line"


def _is_no_wording(link: LexborNode, address: str) -> bool:
    """Tell whether a link shows only its own address, a note's raised mark, or a sign such as a heading's `¶`."""
    if leaves_the_site(address):
        return _SCHEME.sub("", link.text().strip()).rstrip("/") == _SCHEME.sub("", address).rstrip("/")
    if "#" not in address:
        return False
    text = link.text().strip()
    if text in ("¶", "#", "§", "🔗", "↩", "↩︎", "↑", "^"):
        return True
    is_raised = any(each is not None and each.tag == "sup" for each in (link.parent, link.child))
    return is_raised and bool(_NOTE_MARK.fullmatch(text))
