"""Splitting a parsed web page into the blocks of text that a browser shows."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from selectolax.lexbor import LexborNode

from lexigraft.corpus.passages import LONGEST_PLACE
from lexigraft.corpus.readers.superscripts import is_mark_after
from lexigraft.io.lines import normalize_nfc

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
# Without attributes, these tags say nothing about their content, so no `Box` is made for them.
_PLAIN_BOXES = frozenset(("p", "li", "dt", "dd", "tr", "td", "th"))
# These tags may begin or end inside a word. Any other, such as `img` or an unknown XML tag, separates words.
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
_PAGING_RELATIONS = frozenset(("next", "prev", "previous", "up", "contents", "index", "alternate"))
_PAGING_CLASSES = frozenset(f"{way}{end}" for way in ("next", "prev", "previous") for end in ("", "_page", "-page"))


@dataclass(slots=True)
class Block:
    """One block of a web page's text: a paragraph, a heading, a table cell or a piece of code.

    `tag` is the tag of the innermost box around it, and `anchor` is the last id before its text. `links` has the
    addresses of its links, and `unlinked` is its text outside them. `is_data` is true inside a cell or a definition.
    `has_paging_link` is true if a link is marked as leading to the next page, the index or the like.
    """

    text: str
    tag: str
    anchor: str | None
    unlinked: str
    links: list[str]
    is_heading: bool
    is_code: bool
    is_data: bool
    has_paging_link: bool

    @property
    def is_paragraph(self) -> bool:
        """Return whether the block is prose: it has enough text outside links, and ends like a sentence."""
        return len(self.unlinked) >= SHORTEST_PROSE and self.text.rstrip("\"'”’»)").endswith(END_OF_SENTENCE)


@dataclass(slots=True)
class Box:
    """A block-level HTML element, with the range of indices of the blocks inside it."""

    node: LexborNode
    tag: str
    attributes: dict[str, str | None]
    blocks: range


@dataclass
class Layout:
    """A page's text blocks in order, and the boxes that contain any. Inner boxes come before outer ones."""

    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)


def layout_of(root: LexborNode, unwanted: Collection[int]) -> Layout:
    """Split the text under `root` into blocks and boxes. Elements whose `mem_id` is in `unwanted` are left out."""
    return _LayoutBuilder(unwanted).build(root)


def is_external_link(address: str) -> bool:
    """Return whether a link's address is external: it names a host, or is a `mailto:` link."""
    return bool(_OTHER_SITE.match(address))


def coverage_counts(parts: list[range], length: int) -> list[int]:
    """Count, for each index up to `length`, how many of the ranges in `parts` contain it."""
    changes = [0] * (length + 1)
    for part in parts:
        changes[part.start] += 1
        changes[part.stop] -= 1
    return list(accumulate(changes))


def range_sums(sizes: Iterable[int]) -> Measure:
    """Return a function that gives the sum of `sizes` over any range of indices in constant time."""
    sums = [0, *accumulate(sizes)]
    return lambda part: sums[part.stop] - sums[part.start]


def contains_range(outer: range, inner: range) -> bool:
    """Return whether the range `outer` contains all of `inner`."""
    return outer.start <= inner.start and inner.stop <= outer.stop


class _LayoutBuilder:
    """A builder of a page's `Layout`. It does not recurse, since pages may be nested deeper than Python's stack."""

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
        self._in_heading = self._in_code = self._in_data = self._after_break = self._has_paging_link = False

    def build(self, root: LexborNode) -> Layout:
        """Walk the elements under `root` depth first, and return the layout of their text."""
        open_elements = [self._walk_box(root, "body", root.attributes)]
        while open_elements:
            for node in open_elements[-1]:
                if (tag := node.tag) == "-text":
                    self._add(node.text_content or "")
                elif tag and node.is_element_node and (children := self._start_element(node, tag)):
                    open_elements.append(children)
                    break
            else:
                open_elements.pop()
        return self._layout

    def _start_element(self, node: LexborNode, tag: str) -> Iterator[LexborNode] | None:
        """Start reading an element, and return an iterator over its children, or None if none remain to be read.

        Hidden and unwanted elements are skipped. Exhausting the iterator ends the element.
        """
        attributes = node.attributes
        style = attributes.get("style")
        if tag in _NO_TEXT or node.mem_id in self._unwanted or (style and _UNSEEN_STYLE.search(style)):
            self._skip_element(tag)
            return None
        if tag in _BLOCKS or (style and _BOXED_STYLE.search(style)):
            return self._walk_box(node, tag, attributes)
        if anchor := attributes.get("id") or (tag == "a" and attributes.get("name")):
            self._note_anchor(anchor)
        if tag == "a" and (address := attributes.get("href")) is not None:
            relations = (attributes.get("rel") or "").lower().split()
            self._has_paging_link |= attributes.get("class") in _PAGING_CLASSES
            self._has_paging_link |= "accesskey" in attributes or not _PAGING_RELATIONS.isdisjoint(relations)
            return self._walk_link(node, address)
        if tag == "sup" and not self._in_code:
            self._separate_superscript(node)
        if tag == "br":
            self._break_line()
        elif tag not in _INSIDE_WORDS:
            return self._walk_with_spaces(node)
        child = node.child
        if child is None or (child.is_text_node and child.next is None):  # Most hold only text, so this saves time.
            if child is not None:
                self._add(child.text_content or "")
            return None
        return node.iter(include_text=True)

    def _walk_box(self, node: LexborNode, tag: str, attributes: dict[str, str | None]) -> Iterator[LexborNode]:
        """Yield a block-level element's children, ending the current block before and after, and record its `Box`.

        Inside code, the element only starts a new line.
        """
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
        self._in_code = tag in _CODE or (attributes.get("class") == "fragment" and _is_doxygen_code(node))
        yield from node.iter(include_text=True)
        if self._pieces:
            self._end_block()
        self._tag, self._in_heading, self._in_data, self._in_code = outer
        if (attributes or tag not in _PLAIN_BOXES) and (stop := len(self._layout.blocks)) > start:
            self._layout.boxes.append(Box(node, tag, attributes, range(start, stop)))

    def _walk_link(self, node: LexborNode, address: str) -> Iterator[LexborNode]:
        """Yield a link's children, marking their text as linked to `address`.

        A link that shows only its URL or a footnote mark is skipped. Adjacent links are separated by a space.
        """
        if self._link is None and not self._in_code and _is_wordless_link(node, address):
            return
        follows_a_link = self._links and self._pieces[-1:] != self._unlinked[-1:]
        if follows_a_link and self._links[-1] != address and not self._in_code:
            self._add(" ")
        outer, self._link = self._link, address
        yield from node.iter(include_text=True)
        self._link = outer

    def _walk_with_spaces(self, node: LexborNode) -> Iterator[LexborNode]:
        """Yield an element's children, with a space before and after its text, except inside code."""
        gap = "" if self._in_code else " "
        self._add(gap)
        yield from node.iter(include_text=True)
        self._add(gap)

    def _skip_element(self, tag: str) -> None:
        """End the block or add a space in place of a skipped element, so that the words around it stay separate."""
        if tag in _BLOCKS and not self._in_code:
            self._end_block()
        elif tag in ("svg", "math", "button", "select", "textarea", "iframe", "object", "sup"):
            self._add(" ")

    def _separate_superscript(self, node: LexborNode) -> None:
        """Add a space before a `sup` element that is a footnote mark or an exponent after a word or number."""
        raised = node.child.text_content if node.child else None
        if raised and self._pieces and is_mark_after(self._pieces[-1], raised):
            self._add(" ")

    def _note_anchor(self, anchor: str) -> None:
        """Make an id the current anchor, if it comes before a block's text or inside a heading.

        An overlong id is ignored. So is a repeated one, since a browser jumps to its first use.
        """
        if len(anchor) <= LONGEST_PLACE and anchor not in self._anchors_seen:
            self._anchors_seen.add(anchor)
            if not self._pieces or self._in_heading:
                self._anchor = anchor

    def _add(self, text: str) -> None:
        """Append text to the current block, tracking whether it is in a link. Leading space is dropped outside code."""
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
        """Handle a `br` element: add a line break, or end the block if it is the second in a row."""
        if self._in_code:
            self._add("\n")
        elif self._after_break and not self._in_heading:
            self._end_block()
        else:
            self._add("\v")  # It is white space, but is never taken for a wrapped line of the source.
            self._after_break = True

    def _end_line(self) -> None:
        """Add a newline to the current block of code, unless it is empty or already ends in one."""
        if self._pieces and not self._pieces[-1].endswith("\n"):
            self._add("\n")

    def _end_block(self) -> None:
        """Add the collected text to the layout as a `Block`, unless it is blank, and start a new block."""
        text = "".join(self._pieces)
        if text := normalize_nfc(text.strip("\n").rstrip()) if self._in_code else collapse_spaces(text):
            unlinked = collapse_spaces("".join(self._unlinked)) if self._links else text
            kinds = self._in_heading, self._in_code, self._in_data, self._has_paging_link and bool(self._links)
            self._layout.blocks.append(Block(text, self._tag, self._anchor, unlinked, self._links, *kinds))
        self._pieces, self._unlinked, self._links, self._has_paging_link = [], [], [], False


def collapse_spaces(text: str) -> str:
    """Collapse white space to single spaces. Remove soft hyphens, and line breaks inside Chinese and Japanese."""
    if not text.isascii():
        text = normalize_nfc(_WRAP_IN_UNSPACED.sub("", text).replace("\xad", ""))
    return " ".join(text.split())


def _is_doxygen_code(node: LexborNode) -> bool:
    """Return whether an element's first child has the class `line`, as in Doxygen's code blocks, which lack `pre`."""
    first = next(node.iter(), None)
    return first is not None and first.attributes.get("class") == "line"


def _is_wordless_link(link: LexborNode, address: str) -> bool:
    """Return whether a link's text is only its own URL, a footnote mark, or a symbol such as a heading's `¶`."""
    if is_external_link(address):
        return _SCHEME.sub("", link.text().strip()).rstrip("/") == _SCHEME.sub("", address).rstrip("/")
    if "#" not in address:
        return False
    text = link.text().strip()
    if text in ("¶", "#", "§", "🔗", "↩", "↩︎", "↑", "^"):
        return True
    is_raised = any(each is not None and each.tag == "sup" for each in (link.parent, link.child))
    return is_raised and bool(_NOTE_MARK.fullmatch(text))
