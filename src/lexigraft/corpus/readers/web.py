"""HTML and Markdown."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape

from selectolax.lexbor import LexborHTMLParser

from lexigraft.corpus.passages import LONGEST_PLACE, NOWHERE, Document, Place, PlacedText
from lexigraft.corpus.readers.markdown_pages import markdown_page
from lexigraft.corpus.readers.page_blocks import Block, layout_of, one_line
from lexigraft.corpus.readers.page_navigation import content_of, elements
from lexigraft.corpus.readers.reading import NoText, Reading
from lexigraft.errors import LexigraftError
from lexigraft.io import limits
from lexigraft.io.lines import codec_of_label, head_text, read_document
from lexigraft.io.sources import Source

_NOT_TEXT = ", ".join((
    "button:not(h2 > *, h3 > *, h4 > *, h5 > *, dt > *, [aria-expanded][class*=accordion])",
    "[hidden]:not([hidden=until-found], [role=tabpanel]), .sr-only, .visually-hidden, .screen-reader-text, .skip-link",
    # What is printed beside the words: links to headings and to notes, and the numbers of lines.
    ".headerlink, span.permalink, .mw-editsection, .mw-jump-link, .mw-cite-backlink, .msocomanchor",
    "[role=doc-noteref], [role=doc-backlink], a.footnote-reference, sup.reference, .linenos, .lineno, div.ttc",
))  # fmt: skip

_VOID = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr")
_CLOSE_THEMSELVES = frozenset((*_VOID, "a", "p", "li", "dt", "dd", "tr", "td", "th", "option"))
_FORMATTING = frozenset(("b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"))
_FREE_COPIES = 1_000_000
_TAG = re.compile(r"<(/?)([a-z][\w:-]*+)([^<>]*+)>")
# The slash of `<a href=docs/>` belongs to the address.
_SELF_CLOSED = re.compile(r"""<([a-zA-Z][\w:-]*+)(?:/|\s[^<>]*+(?<=[\s"']/))>""")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_LABEL = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(?:meta\b[^<>]{0,300}?charset|\?xml\b[^<>]{0,100}?encoding)\s*+=\s*+["']?\s*+([\w.:-]+)""",
    re.IGNORECASE | re.DOTALL,
)


def read_html(source: Source, reading: Reading) -> Iterator[Document]:
    """Read a page as one document."""
    html = read_document(source, reading.encoding(_stated_encoding(head_text(source))))
    if source.suffix in (".xhtml", ".xml") or html.startswith("<?xml"):
        html = _CDATA.sub(lambda section: escape(section[1]), html)
    page = parsed(html, source.name)
    if not (blocks := _content(page)):
        raise NoText(source.name, "web pages that are empty or only navigation")
    title = page.css_first("title:not(svg title)")
    yield _document(reading.name, blocks, one_line(title.text()) if title else "")


def read_markdown(source: Source, reading: Reading) -> Iterator[Document]:
    """Read a Markdown file as one document."""
    html, title = markdown_page(read_document(source, reading.encoding()), source.name)
    yield _document(reading.name, _content(parsed(html, source.name)), title)


def parsed(html: str, name: str) -> LexborHTMLParser:
    """Parse HTML or XHTML. `<title/>` and its like are empty, though by HTML's rules they hold all that follows."""
    html = _SELF_CLOSED.sub(lambda tag: tag[0] if tag[1].lower() in _VOID else f"{tag[0][:-2]}></{tag[1]}>", html)
    if html.count("<") - html.count("</") > limits.MAX_HTML_DEPTH:
        _refuse_deep_nesting(html, name)
    return LexborHTMLParser(html)


def _content(page: LexborHTMLParser) -> list[Block]:
    if page.body is None:
        return []
    return content_of(page, layout_of(page.body, elements(page, _NOT_TEXT)))


def _document(id: str, blocks: list[Block], title: str) -> Document:
    """Give each block its place. Without a title of its own, the document takes its first main heading."""
    passages, section, place = [], None, NOWHERE
    for block in blocks:
        if block.is_heading and len(block.text) <= LONGEST_PLACE:
            section = block.text
            title = title or (section if block.tag == "h1" else "")
        if section is not place.section or block.anchor is not place.anchor:  # Passages share one place, for speed.
            place = Place(section=section, anchor=block.anchor)
        passages.append(PlacedText(block.text, place, block.is_code))
    return Document(id, passages, {"title": title} if title else {})


def _stated_encoding(head: str) -> str | None:
    """Return the codec for a page's charset label. One that could be read as ASCII is wrong to state UTF-16."""
    codec = codec_of_label(next(filter(None, _LABEL.findall(head)), None))
    return "utf-8" if codec and codec.lower().startswith("utf") else codec


def _refuse_deep_nesting(html: str, name: str) -> None:
    """Refuse a page with too many open tags, since the parser's work for each tag grows with their number.

    It also copies the open formatting tags into each new paragraph, up to three of those that are written alike.
    """
    unclosed, depth, deepest = Counter[str](), 0, limits.MAX_HTML_DEPTH
    formats, open_formats, copies_left = set[str](), 0, _FREE_COPIES + len(html)
    for closes, tag, attributes in _TAG.findall(html.lower()):
        if closes and tag == "ruby":  # It ends the readings inside it.
            depth -= sum(unclosed.pop(part, 0) for part in ("rb", "rp", "rt"))
        if tag not in _CLOSE_THEMSELVES and (not closes or unclosed[tag]):
            step = -1 if closes else 1
            unclosed[tag] += step
            depth += step
            if depth > deepest:
                raise LexigraftError(f"{name}: HTML nested over {deepest:,} deep.")
            if tag in _FORMATTING:
                formats.add(tag + attributes)
                open_formats += step
                continue
        if open_formats and (copies_left := copies_left - min(open_formats, 3 * len(formats))) < 0:
            raise LexigraftError(f"{name}: HTML that leaves {open_formats:,} formatting tags open over a long text.")
